#include "ir/text/print.h"

#include "base/map.h"
#include "graph/order.h"
#include "ir/text/spelling.h"
#include "ir/types.h"
#include "os/locale.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct printer {
    arena *memory;
    text_buffer *text;
    const function *fn;
    uint32_t *value_names; /* NULL where ids are the names */
    uint32_t *block_names; /* NO_INDEX for a block that is left out */
} printer;

#define put(p, ...) text_print((p)->memory, (p)->text, __VA_ARGS__)

static void print_name(const printer *p, const char *name)
{
    bool is_plain = *name;
    for (const char *at = name; *at; at++)
        is_plain = is_plain && is_word_character(*at) && strncmp(at, "->", 2) != 0;
    if (is_plain) {
        put(p, "@%s", name);
        return;
    }
    put(p, "@\"");
    for (const char *at = name; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            put(p, "\\%02x", (uint8_t)*at);
        else
            put(p, "%c", *at);
    }
    put(p, "\"");
}

/* With the fewest digits that read back as the same number. */
static void print_float(const printer *p, double number, uint32_t type)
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

static void print_constant(const printer *p, const instruction *constant)
{
    weft_datum datum = constant_datum(p->fn, constant);
    put(p, "%s ", type_name(constant->type));
    if (constant->type == WEFT_V128) {
        put(p, "0x");
        for (uint32_t i = sizeof datum.v128; i-- > 0;)
            put(p, "%02x", datum.v128[i]);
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

static void print_value(const printer *p, value_id value)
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
        print_name(p, p->fn->symbols.items[ins->immediate].name);
        break;
    case WEFT_OP_FUNCTION:
        put(p, "function ");
        print_name(p, p->fn->symbols.items[ins->immediate].function->name);
        break;
    case WEFT_OP_SLOT:
        put(p, "%%slot%u", ins->immediate);
        break;
    default:
        put(p, "%%%u", p->value_names ? p->value_names[value] : value);
    }
}

static void print_values(const printer *p, const value_id *values, uint32_t count, bool with_types)
{
    for (uint32_t i = 0; i < count; i++) {
        put(p, "%s", i ? ", " : "");
        print_value(p, values[i]);
        if (with_types)
            put(p, ": %s", type_name(type_of(p->fn, values[i])));
    }
}

static void print_list(const printer *p, const value_id *values, uint32_t count, bool with_types)
{
    put(p, "(");
    print_values(p, values, count, with_types);
    put(p, ")");
}

static void print_types(const printer *p, const char *before, const uint8_t *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        put(p, "%s%s", i ? ", " : before, type_name(types[i]));
}

static void print_results(const printer *p, value_id value)
{
    const instruction *ins = instruction_at(p->fn, value);
    value_id first = value + op_is(ins->op, IS_CALL);
    value_id end = value + 1;
    while (first != value && end < p->fn->code.count &&
           instruction_at(p->fn, end)->op == WEFT_OP_RESULT)
        end++;
    if (first == end || (type_of(p->fn, first) == TYPE_NONE && ins->op != WEFT_OP_FRAME_STATE))
        return;
    for (value_id result = first; result < end; result++) {
        print_values(p, &result, 1, needs_annotation(ins->op));
        put(p, "%s", result + 1 < end ? ", " : " = ");
    }
}

static void print_call(const printer *p, const instruction *call)
{
    value_span operands = operands_of(p->fn, call);
    uint32_t prefix = call_prefix(call->op);
    put(p, " ");
    if (prefix == 0)
        print_name(p, call_symbol(p->fn, call)->function->name);
    print_values(p, operands.items, prefix, false);
    print_list(p, operands.items + prefix, operands.count - prefix, false);
}

static uint32_t successor_name(const printer *p, block_id id, uint32_t place)
{
    block_id target = block_edges(p->fn, id)[place].target;
    return p->value_names ? p->block_names[target] : target;
}

static void print_successors(const printer *p, block_id id, const instruction *ins)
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
}

static void print_trap_code(const printer *p, const instruction *trap)
{
    put(p, "%s", trap->op == WEFT_OP_TRAP ? " " : ", ");
    for (uint32_t i = 0; i < COUNT_OF(trap_spellings); i++) {
        if (trap_spellings[i].number == trap->immediate) {
            put(p, "%s", trap_spellings[i].word);
            return;
        }
    }
    put(p, "%u", trap->immediate);
}

static void print_attributes(const printer *p, const instruction *ins)
{
    if (lane_limit(ins->op))
        put(p, ", lane %u", ins->lane);
    const weft_type_system *types = p->fn->declaration->types;
    if (types && (ins->op == WEFT_OP_BOX || ins->op == WEFT_OP_APPLY))
        put(p, ", %s",
            ins->op == WEFT_OP_BOX ? types->representations[ins->representation].name
                                   : types->operations[ins->dynamic_operation].name);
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

static void print_operands(const printer *p, block_id id, const instruction *ins)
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

static void print_block(const printer *p, block_id id)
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
        else
            print_operands(p, id, ins);
        put(p, "\n");
    }
}

static void print_results_and_flags(const printer *p, const weft_function *declaration)
{
    print_types(p, " -> ", declaration->signature->results, declaration->signature->result_count);
    if (declaration->flags & WEFT_FUNCTION_LEAVES_CONTEXT)
        put(p, " leaves_context");
}

static void print_body(const printer *p)
{
    const function *fn = p->fn;
    put(p, "function ");
    print_name(p, fn->declaration->name);
    print_list(p, block_parameters(fn, ENTRY_BLOCK), block_at(fn, ENTRY_BLOCK)->parameters.count,
               true);
    print_results_and_flags(p, fn->declaration);
    put(p, " {\n");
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
            if (type_of(fn, value) != TYPE_NONE ||
                instruction_at(fn, value)->op == WEFT_OP_FRAME_STATE)
                p->value_names[value] = value_count++;
    }
}

/* Whether the name was not known before. */
static bool make_known(arena *memory, string_map *known, const char *name)
{
    uint32_t *mark = string_map_at(memory, known, name, strlen(name));
    bool is_new = *mark == NO_INDEX;
    *mark = 0;
    return is_new;
}

static void declare_callees(const printer *p, string_map *known)
{
    for (uint32_t i = 0; i < p->fn->symbols.count; i++) {
        const weft_function *callee = p->fn->symbols.items[i].function;
        if (!callee || !make_known(p->memory, known, callee->name))
            continue;
        put(p, "declare ");
        print_name(p, callee->name);
        put(p, "(");
        print_types(p, "", callee->signature->parameters, callee->signature->parameter_count);
        put(p, ")");
        print_results_and_flags(p, callee);
        put(p, "\n");
    }
}

void print_functions(arena *memory, text_buffer *text, const function *const *functions,
                     uint32_t count)
{
    string_map known = {0};
    for (uint32_t i = 0; i < count; i++)
        make_known(memory, &known, functions[i]->declaration->name);
    for (uint32_t i = 0; i < count; i++) {
        printer p = {.memory = memory, .text = text, .fn = functions[i]};
        put(&p, "%s", i ? "\n" : "");
        declare_callees(&p, &known);
        number_in_order(&p);
        print_body(&p);
    }
}

void print_function_ids(arena *memory, text_buffer *text, const function *fn)
{
    printer p = {memory, text, fn, NULL, arena_array(memory, uint32_t, fn->blocks.count)};
    for (block_id id = 0; id < fn->blocks.count; id++)
        p.block_names[id] = block_at(fn, id)->first < block_at(fn, id)->end ? id : NO_INDEX;
    print_body(&p);
}

void print_block_ids(arena *memory, text_buffer *text, const function *fn, block_id id)
{
    print_block(&(printer){.memory = memory, .text = text, .fn = fn}, id);
}
