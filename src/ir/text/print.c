#include "ir/text/print.h"

#include "graph/order.h"
#include "ir/text/printer.h"
#include "ir/text/spelling.h"
#include "ir/types.h"
#include "os/locale.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void print_function_name(printer *p, const weft_function *named)
{
    print_name(p, &p->functions, (uintptr_t)named, named->name);
}

/* With the fewest digits that read back as the same number. */
static void print_float(printer *p, double number, uint32_t type)
{
    char digits[32];
    locale_t host = uselocale(os_c_locale());
    for (int precision = 6;; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, number);
        if ((type == WEFT_F32 ? strtof(digits, NULL) : strtod(digits, NULL)) == number)
            break;
    }
    uselocale(host);
    put(p, "%s", digits);
}

static void print_constant(printer *p, const instruction *constant)
{
    wide_datum wide = constant_wide(p->fn, constant);
    weft_datum datum = wide.halves[0];
    put(p, "%s ", type_name(constant->type));
    if (is_vector_type(constant->type)) {
        put(p, "0x");
        for (uint32_t i = type_size(constant->type); i-- > 0;)
            put(p, "%02x", wide.bytes[i]);
    } else if (constant->type == WEFT_F32 || constant->type == WEFT_F64) {
        double number = constant->type == WEFT_F32 ? datum.f32 : datum.f64;
        if (isnan(number))
            put(p, "bits 0x%" PRIx64, constant_bits(constant));
        else
            print_float(p, number, constant->type);
    } else {
        put(p, "%" PRId64, constant_signed(constant));
    }
}

static void print_value(printer *p, value_id value)
{
    const instruction *ins = instruction_at(p->fn, value);
    switch (ins->op) {
    case WEFT_OP_CONST:
        print_constant(p, ins);
        break;
    case WEFT_OP_CONTEXT:
        put(p, "context");
        break;
    case WEFT_OP_SYMBOL:
        put(p, "symbol ");
        print_name(p, &p->symbols, p->fn->symbols.items[ins->immediate].address,
                   p->fn->symbols.items[ins->immediate].name);
        break;
    case WEFT_OP_FUNCTION:
        put(p, "function ");
        print_function_name(p, p->fn->symbols.items[ins->immediate].function);
        break;
    case WEFT_OP_SLOT:
        put(p, "%%slot%u", ins->immediate);
        break;
    default:
        put(p, "%%%u", p->value_names ? p->value_names[value] : value);
    }
}

static void print_values(printer *p, const value_id *values, uint32_t count, bool with_types)
{
    for (uint32_t i = 0; i < count; i++) {
        put(p, "%s", i ? ", " : "");
        print_value(p, values[i]);
        if (with_types)
            put(p, ": %s", type_name(type_of(p->fn, values[i])));
    }
}

static void print_list(printer *p, const value_id *values, uint32_t count, bool with_types)
{
    put(p, "(");
    print_values(p, values, count, with_types);
    put(p, ")");
}

static void print_types(printer *p, const char *before, const uint8_t *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        put(p, "%s%s", i ? ", " : before, type_name(types[i]));
}

static void print_results(printer *p, value_id value)
{
    const instruction *ins = instruction_at(p->fn, value);
    value_id first = value + op_is(ins->op, IS_CALL);
    value_id end = value + 1;
    while (first != value && end < p->fn->code.count &&
           instruction_at(p->fn, end)->op == WEFT_OP_RESULT)
        end++;
    if (first == end || !gives_value(instruction_at(p->fn, first)->op))
        return;
    for (value_id result = first; result < end; result++) {
        print_values(p, &result, 1, needs_annotation(ins->op));
        put(p, "%s", result + 1 < end ? ", " : " = ");
    }
}

static void print_call(printer *p, const instruction *call)
{
    value_span operands = operands_of(p->fn, call);
    uint32_t prefix = call_prefix(call->op);
    put(p, " ");
    if (prefix == 0)
        print_function_name(p, call_symbol(p->fn, call)->function);
    print_values(p, operands.items, prefix, false);
    print_list(p, operands.items + prefix, operands.count - prefix, false);
    if (call->op == WEFT_OP_CALL && call->guard != WEFT_GUARD_NONE)
        put(p, ", guard %s", SPELLED(guard_spellings, call->guard));
    if (call->op == WEFT_OP_CALL_C && call->access != WEFT_ALIAS_ANY)
        put(p, ", alias %u", call->access);
}

/* The function that an inlined frame state describes, or NULL for an outermost one. */
static const weft_function *owner_of_state(const function *fn, value_id state)
{
    return instruction_at(fn, state)->has_parent
               ? fn->inlined_frames.items[fn->positions.items[state].frame].function
               : NULL;
}

static void print_frame_state(printer *p, value_id value)
{
    const instruction *state = instruction_at(p->fn, value);
    value_span values = values_of_state(p->fn, state);
    put(p, " %u", state->tag);
    print_list(p, values.items, values.count, false);
    if (!state->has_parent)
        return;
    put(p, ", of ");
    print_function_name(p, owner_of_state(p->fn, value));
    put(p, ", parent ");
    print_value(p, parent_of_state(p->fn, state));
}

static void print_policy_operation(printer *p, const instruction *ins)
{
    const weft_type_system *types = p->fn->declaration->types;
    put(p, " ");
    if (is_box(ins->op)) {
        print_representation(p, types, ins->representation);
        print_list(p, ins->operands, 1, false);
        return;
    }
    print_dynamic_operation(p, types, ins->dynamic_operation);
    print_list(p, ins->operands, types->operations[ins->dynamic_operation].policies[1] ? 2 : 1,
               false);
    put(p, ", ");
    print_value(p, ins->operands[2]);
}

static void print_assumption(printer *p, const instruction *assume)
{
    uint32_t count = p->assumptions.count;
    uint32_t *number = number_map_at(p->memory, &p->assumptions, constant_bits(assume));
    *number = MIN(*number, count);
    put(p, " %u", *number);
}

static uint32_t successor_name(printer *p, block_id id, uint32_t place)
{
    block_id target = block_edges(p->fn, id)[place].target;
    return p->value_names ? p->block_names[target] : target;
}

static void print_successors(printer *p, block_id id, const instruction *ins)
{
    if (ins->op == WEFT_OP_SWITCH) {
        const uint32_t *places = pool_items(p->fn, ins->list);
        put(p, ", [");
        for (uint32_t i = 0; i + 1 < ins->list.count; i++)
            put(p, "%sb%u", i ? ", " : "", successor_name(p, id, places[i]));
        put(p, "], b%u", successor_name(p, id, places[ins->list.count - 1]));
        return;
    }
    put(p, "%s b%u, b%u", ins->op == WEFT_OP_BRANCH ? "," : "", successor_name(p, id, 0),
        successor_name(p, id, 1));
    float probability = block_edges(p->fn, id)->probability;
    if (ins->op == WEFT_OP_BRANCH && probability >= 0) {
        put(p, ", probability ");
        print_float(p, probability, WEFT_F32);
    }
    if (ins->op == WEFT_OP_BRANCH && ins->failure_side != NOT_A_GUARD)
        put(p, ", fails_to b%u", successor_name(p, id, ins->failure_side == FAILS_IF_FALSE));
}

static void print_trap_code(printer *p, const instruction *trap)
{
    put(p, "%s", trap->op == WEFT_OP_TRAP ? " " : ", ");
    const char *word = SPELLED(trap_spellings, trap->immediate);
    if (word)
        put(p, "%s", word);
    else
        put(p, "%u", trap->immediate);
}

static void print_attributes(printer *p, const instruction *ins)
{
    if (lane_limit(ins->op))
        put(p, ", lane %u", ins->lane);
    if (class_of(ins->op) == CLASS_COUNTER && !ins->counts_failures)
        put(p, "%s counter %u", ins->op == WEFT_OP_COUNT_TARGET ? "," : "", ins->immediate);
    if (op_is(ins->op, IS_LOAD | IS_STORE) && ins->offset != 0)
        put(p, ", offset %d", ins->offset);
    if (!has_access(ins->op))
        return;
    if (ins->access & WEFT_ALIAS_MASK)
        put(p, ", alias %u", ins->access & WEFT_ALIAS_MASK);
    for (uint32_t i = 0; i < COUNT_OF(access_spellings); i++)
        if (ins->access & access_spellings[i].number)
            put(p, ", %s", access_spellings[i].word);
}

static void print_operands(printer *p, block_id id, const instruction *ins)
{
    value_span operands = operands_of(p->fn, ins);
    if (ins->op == WEFT_OP_JUMP) {
        put(p, " b%u", successor_name(p, id, 0));
        if (operands.count > 0)
            print_list(p, operands.items, operands.count, false);
        return;
    }
    if (ins->op == WEFT_OP_GET || ins->op == WEFT_OP_SET)
        put(p, " $%u%s", ins->immediate, operands.count ? "," : "");
    put(p, "%s", operands.count ? " " : "");
    print_values(p, operands.items, operands.count, false);
    print_attributes(p, ins);
    if (ins->op == WEFT_OP_TRAP || ins->op == WEFT_OP_TRAP_IF)
        print_trap_code(p, ins);
    else if (op_is(ins->op, IS_TERMINATOR) && block_at(p->fn, id)->edge_count > 0)
        print_successors(p, id, ins);
}

static void print_block(printer *p, block_id id)
{
    const block *printed = block_at(p->fn, id);
    if (id != ENTRY_BLOCK) {
        put(p, "b%u", p->value_names ? p->block_names[id] : id);
        if (printed->parameters.count > 0)
            print_list(p, block_parameters(p->fn, id), printed->parameters.count, true);
        put(p, ":%s\n", printed->is_cold ? " cold" : "");
    }
    for_each_instruction (value, p->fn, id) {
        const instruction *ins = instruction_at(p->fn, value);
        if (ins->op == WEFT_OP_RESULT)
            continue;
        put(p, "    ");
        print_results(p, value);
        put(p, "%s", operations[ins->op].name);
        if (op_is(ins->op, IS_CALL) || is_tail_call(ins->op))
            print_call(p, ins);
        else if (ins->op == WEFT_OP_FRAME_STATE)
            print_frame_state(p, value);
        else if (is_box(ins->op) || ins->op == WEFT_OP_APPLY)
            print_policy_operation(p, ins);
        else if (ins->op == WEFT_OP_ASSUME)
            print_assumption(p, ins);
        else
            print_operands(p, id, ins);
        put(p, "\n");
    }
}

static void print_results_and_flags(printer *p, const weft_function *declaration)
{
    print_types(p, " -> ", declaration->signature->results, declaration->signature->result_count);
    for (uint32_t i = 0; i < COUNT_OF(flag_spellings); i++)
        if (declaration->flags & flag_spellings[i].number)
            put(p, " %s", flag_spellings[i].word);
}

static void print_body(printer *p)
{
    const function *fn = p->fn;
    put(p, "function ");
    print_function_name(p, fn->inlined_frames.items[0].function);
    print_list(p, block_parameters(fn, ENTRY_BLOCK), block_at(fn, ENTRY_BLOCK)->parameters.count,
               true);
    print_results_and_flags(p, fn->declaration);
    put(p, "%s {\n", fn->needs_specializing ? " has_types" : "");
    for (uint32_t i = 0; i < fn->variable_types.count; i++)
        put(p, "    variable $%u: %s\n", i, type_name(fn->variable_types.items[i]));
    for (uint32_t i = 0; i < fn->slot_sizes.count; i++)
        put(p, "    %%slot%u = slot %u\n", i, fn->slot_sizes.items[i]);
    for (block_id id = 0; id < fn->blocks.count; id++)
        if (p->block_names[id] != NO_INDEX)
            print_block(p, id);
    put(p, "}\n");
}

static void number_in_order(printer *p)
{
    const function *fn = p->fn;
    graph flow = function_graph(p->memory, fn);
    graph_order order = graph_walk(p->memory, &flow);
    p->value_names = arena_unset(p->memory, uint32_t, fn->code.count);
    p->block_names = arena_unset(p->memory, uint32_t, fn->blocks.count);
    uint32_t value_count = 0;
    uint32_t block_count = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        if (!is_reachable(&order, id))
            continue;
        p->block_names[id] = block_count++;
        for (uint32_t i = 0; i < block_at(fn, id)->parameters.count; i++)
            p->value_names[block_parameters(fn, id)[i]] = value_count++;
        for_each_instruction (value, fn, id)
            if (gives_value(instruction_at(fn, value)->op))
                p->value_names[value] = value_count++;
    }
}

static void declare(printer *p, const weft_function *callee)
{
    if (!callee || has_name(&p->functions, (uintptr_t)callee))
        return;
    put(p, "declare ");
    print_function_name(p, callee);
    put(p, "(");
    print_types(p, "", callee->signature->parameters, callee->signature->parameter_count);
    put(p, ")");
    print_results_and_flags(p, callee);
    put(p, "\n");
}

static void declare_callees(printer *p)
{
    const function *fn = p->fn;
    for (uint32_t i = 0; i < fn->symbols.count; i++)
        declare(p, fn->symbols.items[i].function);
    for (value_id value = 0; value < fn->code.count; value++)
        if (instruction_at(fn, value)->op == WEFT_OP_FRAME_STATE &&
            p->value_names[value] != NO_INDEX)
            declare(p, owner_of_state(fn, value));
}

void print_functions(arena *memory, text_buffer *text, const function *const *functions,
                     uint32_t count)
{
    printer p = {.memory = memory, .text = text};
    const weft_function *typed = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const weft_function *defined = functions[i]->inlined_frames.items[0].function;
        name_in(&p, &p.functions, (uintptr_t)defined, defined->name);
        typed = functions[i]->needs_specializing ? defined : typed;
    }
    if (typed)
        print_type_system(&p, typed);
    for (uint32_t i = 0; i < count; i++) {
        p.fn = functions[i];
        put(&p, "%s", i ? "\n" : "");
        number_in_order(&p);
        declare_callees(&p);
        print_body(&p);
    }
}

void print_function_ids(arena *memory, text_buffer *text, const function *fn)
{
    printer p = {memory, text, .fn = fn,
                 .block_names = arena_array(memory, uint32_t, fn->blocks.count)};
    for (block_id id = 0; id < fn->blocks.count; id++)
        p.block_names[id] = block_at(fn, id)->first < block_at(fn, id)->end ? id : NO_INDEX;
    print_body(&p);
}

void print_block_ids(arena *memory, text_buffer *text, const function *fn, block_id id)
{
    print_block(&(printer){.memory = memory, .text = text, .fn = fn}, id);
}
