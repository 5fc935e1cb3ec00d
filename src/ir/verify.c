/* Trusts nothing: each index is checked before it is followed. Takes near-linear time. */
#include "ir/verify.h"

#include "base/text.h"
#include "graph/dominators.h"
#include "ir/types.h"

typedef struct verifier {
    const function *fn;
    arena *scratch;
    dominator_tree dominators;
    block_id *home;       /* by value: its block, if it is a parameter or code of a checked one */
    block_id *entered_by; /* by block: the last that was seen to have an edge to it */
    ir_fault fault;       /* the place is kept current */
} verifier;

/* Like every check below, returns whether all is well. */
WEFT_PRINTF(2, 3) static bool reject(verifier *v, const char *format, ...)
{
    text_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(v->scratch, &message, format, arguments);
    va_end(arguments);
    v->fault.message = message.items;
    return false;
}

static bool is_in_pool(const function *fn, pool_list list)
{
    return (uint64_t)list.start + list.count <= fn->pool.count;
}

static bool is_operation(uint32_t op)
{
    return op < OPERATION_LIMIT && operations[op].name[0];
}

static const char *name_of(const instruction *ins)
{
    return operations[ins->op].name;
}

/* ---- What must hold before the graph can be walked ---- */

static bool check_tables(verifier *v)
{
    const function *fn = v->fn;
    if (fn->blocks.count == 0 || fn->positions.count != fn->code.count)
        return reject(v, "the entry block or some source positions are missing");
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = instruction_at(fn, value);
        v->fault.value = value;
        if (!is_operation(ins->op) || ins->type >= TYPE_LIMIT)
            return reject(v, "there is no operation %u of type %u", ins->op, ins->type);
    }
    v->fault.value = NO_VALUE;

    uint64_t edge_total = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const block *checked = block_at(fn, id);
        v->fault.block = id;
        edge_total += checked->edge_count;
        if (MAX(edge_total, (uint64_t)checked->first_edge + checked->edge_count) >
                fn->edges.count ||
            !is_in_pool(fn, checked->parameters))
            return reject(v, "the block's edges or parameters lie outside their table");
        for (uint32_t i = 0; i < checked->edge_count; i++)
            if (block_edges(fn, id)[i].target >= fn->blocks.count)
                return reject(v, "an edge leads to no block");
    }
    return true;
}

/* ---- Blocks ---- */

static bool claim(verifier *v, block_id id, value_id value)
{
    if (v->home[value] != NO_BLOCK)
        return reject(v, "a value belongs to two blocks");
    v->home[value] = id;
    return true;
}

static bool check_parameters(verifier *v, block_id id)
{
    const function *fn = v->fn;
    const weft_signature *signature = fn->declaration->signature;
    uint32_t count = block_at(fn, id)->parameters.count;
    if (id == ENTRY_BLOCK && count != signature->parameter_count)
        return reject(v, "the entry block does not have the function's parameters");
    for (uint32_t i = 0; i < count; i++) {
        value_id value = block_parameters(fn, id)[i];
        const instruction *ins = value < fn->code.count ? instruction_at(fn, value) : NULL;
        if (!ins || ins->op != WEFT_OP_PARAMETER || ins->block != id || ins->immediate != i)
            return reject(v, "parameter %u does not know its block and place", i + 1);
        if (!is_type(ins->type) || (id == ENTRY_BLOCK && ins->type != signature->parameters[i]))
            return reject(v, "parameter %u has the wrong type", i + 1);
        v->home[value] = id;
    }
    return true;
}

static bool check_outline(verifier *v, block_id id)
{
    const function *fn = v->fn;
    const block *checked = block_at(fn, id);
    if (checked->first >= checked->end || checked->end > fn->code.count ||
        !op_is(block_terminator(fn, id)->op, IS_TERMINATOR))
        return reject(v, "the block does not end in a terminator");
    if (!check_parameters(v, id))
        return false;
    for_each_instruction (value, fn, id) {
        const instruction *ins = instruction_at(fn, value);
        v->fault.value = value;
        if (op_is(ins->op, IS_TERMINATOR) && value + 1 != checked->end)
            return reject(v, "%s is not the last of its block", name_of(ins));
        if (!claim(v, id, value))
            return false;
    }
    return true;
}

/* ---- Operands ---- */

static bool is_sound_floating(const function *fn, const instruction *ins)
{
    if (!operation_accepts(ins->op, ins->type, (uint8_t[3]){0}))
        return false;
    switch (ins->op) {
    case WEFT_OP_CONST:
        return is_vector_type(ins->type)
                   ? is_in_pool(fn, (pool_list){ins->immediate, type_size(ins->type) / 4})
                   : constant_bits(ins) <= type_mask(ins->type);
    case WEFT_OP_SYMBOL:
        return ins->immediate < fn->symbols.count;
    case WEFT_OP_FUNCTION:
        return ins->immediate < fn->symbols.count && fn->symbols.items[ins->immediate].function;
    case WEFT_OP_SLOT:
        return ins->immediate < fn->slot_sizes.count;
    default:
        return ins->op == WEFT_OP_CONTEXT;
    }
}

static bool is_available(const verifier *v, value_id value)
{
    const instruction *ins = instruction_at(v->fn, value);
    bool is_parameter = ins->op == WEFT_OP_PARAMETER;
    if (op_is(ins->op, IS_FLOATING) && !is_parameter)
        return true;
    block_id home = v->home[value];
    if (home == v->fault.block)
        return is_parameter || value < v->fault.value;
    bool is_use_reachable = v->dominators.size[v->fault.block] > 0;
    return home != NO_BLOCK &&
           (!is_use_reachable || dominates(&v->dominators, home, v->fault.block));
}

static bool check_operands(verifier *v, const instruction *ins)
{
    const function *fn = v->fn;
    if ((op_is(ins->op, HAS_LIST) || ins->op == WEFT_OP_SWITCH) && !is_in_pool(fn, ins->list))
        return reject(v, "the list of %s lies outside the pool", name_of(ins));
    value_span operands = operands_of(fn, ins);
    for (uint32_t i = 0; i < operands.count; i++) {
        value_id value = operands.items[i];
        const instruction *definition = value < fn->code.count ? instruction_at(fn, value) : NULL;
        if (!definition ||
            (op_is(definition->op, IS_FLOATING) && definition->op != WEFT_OP_PARAMETER &&
             !is_sound_floating(fn, definition)))
            return reject(v, "operand %u of %s is not a value", i + 1, name_of(ins));
        if (!is_available(v, value))
            return reject(v, "the definition of operand %u of %s does not dominate this use", i + 1,
                          name_of(ins));
    }
    return true;
}

static bool check_count(verifier *v, const instruction *ins, uint32_t wanted)
{
    return ins->list.count == wanted ||
           reject(v, "%s has %u operand%s, but needs %u", name_of(ins), ins->list.count,
                  ins->list.count == 1 ? "" : "s", wanted);
}

static bool check_type(verifier *v, const instruction *ins, uint32_t place, uint32_t wanted)
{
    uint32_t type = type_of(v->fn, operands_of(v->fn, ins).items[place]);
    return type == wanted || reject(v, "operand %u of %s is %s, but must be %s", place + 1,
                                    name_of(ins), type_name(type), type_name(wanted));
}

/* A list of `prefix` addresses, and then values of the given types. */
static bool check_list(verifier *v, const instruction *ins, uint32_t prefix, const uint8_t *types,
                       uint32_t count)
{
    if (!check_count(v, ins, prefix + count))
        return false;
    for (uint32_t i = 0; i < prefix + count; i++)
        if (!check_type(v, ins, i, i < prefix ? WEFT_I64 : types[i - prefix]))
            return false;
    return true;
}

static bool check_row(verifier *v, const instruction *ins)
{
    const operation *row = &operations[ins->op];
    uint8_t types[3] = {0};
    for (uint32_t i = 0; i < row->operand_count; i++)
        types[i] = type_of(v->fn, ins->operands[i]);
    if (op_is(ins->op, NAMES_LANE) && ins->lane >= lane_limit(ins->op))
        return reject(v, "%s has no lane %u", row->name, ins->lane);
    if (op_is(ins->op, IS_MASKED) && ins->access & WEFT_MAY_FAULT)
        return reject(v, "%s may not fault", row->name);
    if (operation_accepts(ins->op, ins->type, types))
        return true;

    text_buffer taken = {0};
    for (uint32_t i = 0; i < row->operand_count; i++)
        text_print(v->scratch, &taken, "%s%s", i ? ", " : "", type_name(types[i]));
    return reject(v, "%s cannot take (%s)%s%s", row->name, taken.count ? taken.items : "",
                  ins->type ? " and give " : "", ins->type ? type_name(ins->type) : "");
}

/* ---- Calls ---- */

static bool check_results(verifier *v, const weft_signature *signature)
{
    value_id call = v->fault.value;
    for (uint32_t i = 0; i < signature->result_count; i++) {
        /* The terminator ends this before the code does. */
        const instruction *result = instruction_at(v->fn, call + 1 + i);
        if (result->op != WEFT_OP_RESULT || result->immediate != i ||
            result->type != signature->results[i])
            return reject(v, "the call is not followed by its result %u, of type %s", i + 1,
                          type_name(signature->results[i]));
    }
    return true;
}

static bool has_same_results(const weft_signature *a, const weft_signature *b)
{
    return a->result_count == b->result_count &&
           (a->result_count == 0 || memcmp(a->results, b->results, a->result_count) == 0);
}

static bool check_call(verifier *v, const instruction *call)
{
    const function *fn = v->fn;
    uint32_t prefix = call_prefix(call->op);
    const symbol *callee = call->symbol < fn->symbols.count ? call_symbol(fn, call) : NULL;
    if (!callee || (prefix == 0 ? !callee->function : !callee->signature))
        return reject(v, "%s has no callee or signature", name_of(call));
    const weft_signature *signature = prefix ? callee->signature : callee->function->signature;
    if (!check_list(v, call, prefix, signature->parameters, signature->parameter_count))
        return false;
    if (signature->parameter_count > 0 &&
        memchr(signature->parameters, WEFT_V256, signature->parameter_count))
        return reject(v, "a call takes a v256 as its two halves");
    if (call->op == WEFT_OP_CALL_C && !c_can_return(signature))
        return reject(v, "a C function has at most two results, or on AArch64 four f32s");
    if (!is_tail_call(call->op))
        return check_results(v, signature);
    return has_same_results(signature, fn->declaration->signature) ||
           reject(v, "the callee of a tail call must have the results of its caller");
}

/* The call has checked the results that it has: this finds those beyond them. */
static bool check_result(verifier *v, const instruction *result)
{
    const function *fn = v->fn;
    if (result->immediate < v->fault.value - block_at(fn, v->fault.block)->first) {
        const instruction *call = instruction_at(fn, v->fault.value - result->immediate - 1);
        if (op_is(call->op, IS_CALL)) {
            const symbol *callee = call_symbol(fn, call);
            const weft_signature *signature =
                call_prefix(call->op) ? callee->signature : callee->function->signature;
            if (result->immediate < signature->result_count)
                return true;
        }
    }
    return reject(v, "no call gives this result");
}

static bool check_catch(verifier *v)
{
    value_id before = v->fault.value;
    while (before-- > block_at(v->fn, v->fault.block)->first) {
        uint32_t op = instruction_at(v->fn, before)->op;
        if (op_is(op, IS_CALL))
            return true;
        if (op != WEFT_OP_RESULT && !op_is(op, IS_FLOATING))
            break;
    }
    return reject(v, "catch does not follow a call");
}

/* ---- Terminators ---- */

static bool check_edges(verifier *v, const instruction *ins)
{
    const function *fn = v->fn;
    block_id id = v->fault.block;
    uint32_t count = block_at(fn, id)->edge_count;
    uint32_t wanted = ins->op == WEFT_OP_BRANCH || ins->op == WEFT_OP_CATCH ? 2
                      : ins->op == WEFT_OP_SWITCH                           ? MAX(count, 1)
                                                  : ins->op == WEFT_OP_JUMP;
    if (count != wanted)
        return reject(v, "%s has %u successors, but needs %u", name_of(ins), count, wanted);
    for (uint32_t i = 0; i < count; i++) {
        edge out = block_edges(fn, id)[i];
        if (out.target == ENTRY_BLOCK)
            return reject(v, "nothing may enter the entry block");
        if (v->entered_by[out.target] == id)
            return reject(v, "%s has the same successor twice", name_of(ins));
        if (ins->op != WEFT_OP_JUMP && block_at(fn, out.target)->parameters.count > 0)
            return reject(v, "only a jump may enter a block with parameters");
        if (out.probability != UNKNOWN_PROBABILITY &&
            !(out.probability >= 0 && out.probability <= 1))
            return reject(v, "a probability is not between 0 and 1");
        v->entered_by[out.target] = id;
    }
    return true;
}

static bool check_jump(verifier *v, const instruction *jump)
{
    const function *fn = v->fn;
    block_id target = block_edges(fn, v->fault.block)->target;
    if (!check_count(v, jump, block_at(fn, target)->parameters.count))
        return false;
    for (uint32_t i = 0; i < jump->list.count; i++)
        if (!check_type(v, jump, i, type_of(fn, block_parameters(fn, target)[i])))
            return false;
    return true;
}

static bool check_switch(verifier *v, const instruction *ins)
{
    if (ins->list.count == 0)
        return reject(v, "switch has no default");
    for (uint32_t i = 0; i < ins->list.count; i++)
        if (pool_items(v->fn, ins->list)[i] >= block_at(v->fn, v->fault.block)->edge_count)
            return reject(v, "entry %u of the switch names no successor", i);
    return true;
}

/* ---- Instructions ---- */

static bool check_variable(verifier *v, const instruction *ins)
{
    if (ins->immediate >= v->fn->variable_types.count)
        return reject(v, "%s names no variable", name_of(ins));
    uint32_t type = v->fn->variable_types.items[ins->immediate];
    if (ins->op == WEFT_OP_SET)
        return check_type(v, ins, 0, type);
    return ins->type == type || reject(v, "the variable is %s", type_name(type));
}

static bool check_shuffle(verifier *v, const instruction *shuffle)
{
    enum { LANES_OF_BOTH = 32 };
    const instruction *mask = instruction_at(v->fn, shuffle->operands[2]);
    if (mask->op != WEFT_OP_CONST)
        return reject(v, "the lanes of a shuffle must be a constant");
    wide_datum lanes = constant_wide(v->fn, mask);
    for (uint32_t i = 0; i < sizeof lanes.bytes; i++)
        if (lanes.bytes[i] >= LANES_OF_BOTH)
            return reject(v, "a shuffle has no lane %u", lanes.bytes[i]);
    return true;
}

static bool is_frame_state(const function *fn, value_id value)
{
    return instruction_at(fn, value)->op == WEFT_OP_FRAME_STATE;
}

static bool check_frame_state(verifier *v, const instruction *state)
{
    if (state->has_parent &&
        (state->list.count == 0 || !is_frame_state(v->fn, parent_of_state(v->fn, state))))
        return reject(v, "the parent of a frame state must be a frame state");
    value_span values = values_of_state(v->fn, state);
    for (uint32_t i = 0; i < values.count; i++)
        if (type_of(v->fn, values.items[i]) == TYPE_NONE)
            return reject(v, "value %u of the frame state has no type", i + 1);
        else if (!is_datum_type(type_of(v->fn, values.items[i])))
            return reject(v, "a frame state takes a v256 as its two halves");
    return true;
}

static bool check_dynamic_operands(verifier *v, const instruction *apply)
{
    const weft_function *typed = v->fn->declaration;
    weft_type boxed = type_represented(typed, WEFT_BOXED);
    const instruction *rest = instruction_at(v->fn, apply->operands[1]);
    if (!policy_of(typed, apply->dynamic_operation, 2))
        return check_type(v, apply, 0, boxed) && check_type(v, apply, 1, boxed);
    if (rest->op != WEFT_OP_OPERANDS)
        return reject(v, "an operation of three operands takes the last two from `operands`");
    return check_type(v, apply, 0, boxed) && check_type(v, rest, 0, boxed) &&
           check_type(v, rest, 1, boxed);
}

static bool check_policy_operation(verifier *v, const instruction *ins)
{
    const weft_type_system *types = v->fn->declaration->types;
    if (!v->fn->needs_specializing)
        return reject(v, "%s is in a function that has no types, or has been specialized",
                      name_of(ins));
    if (ins->op == WEFT_OP_OPERANDS)
        return true;
    if (is_box(ins->op) && ins->type != type_represented(v->fn->declaration, WEFT_BOXED))
        return reject(v, "types with pairs have box_pair, and others have box");
    if (is_box(ins->op))
        return ins->representation != WEFT_BOXED &&
                       ins->representation < types->representation_count
                   ? check_type(v, ins, 0,
                                type_represented(v->fn->declaration, ins->representation))
                   : reject(v, "box needs a representation that is not boxed");
    if (ins->dynamic_operation >= types->operation_count)
        return reject(v, "apply names no operation");
    weft_type result = types->operations[ins->dynamic_operation].result;
    return ins->type == result ? check_dynamic_operands(v, ins)
                               : reject(v, "the operation gives %s", type_name(result));
}

static bool check_instruction(verifier *v, const instruction *ins)
{
    if (!check_operands(v, ins) || !check_row(v, ins) ||
        (op_is(ins->op, IS_TERMINATOR) && !check_edges(v, ins)))
        return false;
    if (op_is(ins->op, IS_CALL) || is_tail_call(ins->op))
        return check_call(v, ins);

    const weft_signature *own = v->fn->declaration->signature;
    switch (ins->op) {
    case WEFT_OP_JUMP:
        return check_jump(v, ins);
    case WEFT_OP_SWITCH:
        return check_switch(v, ins);
    case WEFT_OP_RETURN:
        return check_list(v, ins, 0, own->results, own->result_count);
    case WEFT_OP_CATCH:
        return check_catch(v);
    case WEFT_OP_RESULT:
        return check_result(v, ins);
    case WEFT_OP_GET:
    case WEFT_OP_SET:
        return check_variable(v, ins);
    case WEFT_OP_FRAME_STATE:
        return check_frame_state(v, ins);
    case WEFT_OP_BOX:
    case WEFT_OP_BOX_PAIR:
    case WEFT_OP_OPERANDS:
    case WEFT_OP_APPLY:
        return check_policy_operation(v, ins);
    case WEFT_OP_EXCEPTION:
        return ins->type == WEFT_I64 || ins->type == WEFT_REF ||
               reject(v, "an exception is an i64 or a ref");
    case WEFT_OP_I8X16_SHUFFLE:
        return check_shuffle(v, ins);
    case WEFT_OP_TRAP:
    case WEFT_OP_TRAP_IF:
        return ins->immediate != 0 || reject(v, "the code of a trap cannot be 0");
    default:
        return true;
    }
}

static bool check_code(verifier *v, block_id id)
{
    for_each_instruction (value, v->fn, id) {
        v->fault.value = value;
        if (!check_instruction(v, instruction_at(v->fn, value)))
            return false;
    }
    return true;
}

static bool check_blocks(verifier *v, bool checks_unreachable, bool (*check)(verifier *, block_id))
{
    for (block_id id = 0; id < v->fn->blocks.count; id++) {
        v->fault = (ir_fault){.block = id};
        if ((checks_unreachable || v->dominators.size[id] > 0) && !check(v, id))
            return false;
    }
    return true;
}

ir_fault find_fault(const function *fn, arena *scratch, bool checks_unreachable)
{
    verifier v = {
        .fn = fn,
        .scratch = scratch,
        .home = arena_unset(scratch, block_id, fn->code.count),
        .entered_by = arena_unset(scratch, block_id, fn->blocks.count),
    };
    if (!check_tables(&v))
        return v.fault;
    graph flow = function_graph(scratch, fn);
    graph_order order = graph_walk(scratch, &flow);
    v.dominators = graph_dominators(scratch, &flow, &order);
    if (check_blocks(&v, checks_unreachable, check_outline))
        check_blocks(&v, checks_unreachable, check_code);
    return v.fault;
}

weft_error *verify_function(const function *fn, arena *scratch)
{
    ir_fault fault = find_fault(fn, scratch, false);
    if (!fault.message)
        return NULL;
    if (fault.value == NO_VALUE)
        return weft_error_new(WEFT_INVALID, "invalid IR in %s, b%u: %s", fn->declaration->name,
                              fault.block, fault.message);
    return weft_error_new(WEFT_INVALID, "invalid IR in %s, b%u, %%%u: %s", fn->declaration->name,
                          fault.block, fault.value, fault.message);
}
