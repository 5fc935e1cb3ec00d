/* Turns each v256 into two v128s, for a CPU whose registers hold no more.
 *
 * Nearly every operation works on each half by itself, so it is made twice; a join and the taking
 * of a half become nothing. Blocks and edges stay as they are, and the code is written anew, in
 * reverse postorder so that operands come before their users. */
#include "ir/analysis.h"
#include "ir/builder.h"
#include "opt/passes.h"

enum { HALF_SIZE = 16 };

typedef struct halver {
    function old;
    weft_builder *b;
    value_id (*halves)[2];       /* by old value; any other than a v256 has its copy in both */
    variable_id *high_variables; /* by variable */
} halver;

static bool is_wide(const halver *h, value_id value)
{
    return type_of(&h->old, value) == WEFT_V256;
}

static value_id unary(halver *h, weft_op op, value_id x)
{
    return build_unary(h->b, op, x);
}

static void copy_floating(halver *h, value_id value)
{
    instruction ins = *instruction_at(&h->old, value);
    value_id *made = h->halves[value];
    if (ins.op == WEFT_OP_CONST && ins.type == WEFT_V256) {
        wide_datum datum = constant_wide(&h->old, &ins);
        for (uint32_t half = 0; half < 2; half++)
            made[half] = build_datum(h->b, WEFT_V128, datum.halves[half]);
    } else if (ins.op != WEFT_OP_PARAMETER && ins.op != WEFT_OP_NOP) {
        made[0] = made[1] = build_instruction(h->b, ins);
    }
}

static void copy_parameters(halver *h, block_id id)
{
    function *fn = h->b->fn;
    pool_list *parameters = &block_at(fn, id)->parameters;
    pool_list old = *parameters;
    *parameters = (pool_list){fn->pool.count, 0};
    for (uint32_t i = 0; i < old.count; i++) {
        value_id value = fn->pool.items[old.start + i];
        instruction ins = *instruction_at(&h->old, value);
        for (uint32_t half = 0; half <= is_wide(h, value); half++) {
            ins.type = is_wide(h, value) ? WEFT_V128 : ins.type;
            ins.immediate = parameters->count++;
            h->halves[value][half] = h->halves[value][1] = build_instruction(h->b, ins);
            vector_push(fn->memory, &fn->pool, h->halves[value][half]);
        }
    }
}

static value_id copy_with_list(halver *h, instruction ins)
{
    function *fn = h->b->fn;
    pool_list old = ins.list;
    ins.list = (pool_list){fn->pool.count, 0};
    for (uint32_t i = 0; i < old.count; i++) {
        value_id value = fn->pool.items[old.start + i];
        ins.list.count += 1U + is_wide(h, value);
        vector_append(fn->memory, &fn->pool, h->halves[value], 1U + is_wide(h, value));
    }
    return build_instruction(h->b, ins);
}

/* The instruction on one half of each operand. */
static instruction on_half(const halver *h, instruction ins, uint32_t half)
{
    for (uint32_t i = 0; i < operations[ins.op].operand_count; i++)
        ins.operands[i] = h->halves[ins.operands[i]][half];
    ins.type = ins.type == WEFT_V256 ? WEFT_V128 : ins.type;
    return ins;
}

static value_id advanced(halver *h, value_id address, int64_t distance)
{
    if (type_of(h->b->fn, address) == WEFT_REF)
        address = unary(h, WEFT_OP_REF_BITS, address);
    return build_binary(h->b, WEFT_OP_ADD, address,
                        build_constant(h->b, WEFT_I64, (uint64_t)distance));
}

/* The third bit of an index chooses the half. */
static value_id permute_half(halver *h, const instruction *ins, uint32_t half)
{
    const value_id *lanes = h->halves[ins->operands[0]];
    value_id indices = h->halves[ins->operands[1]][half];
    instruction blend = {WEFT_OP_I32X4_BLEND, WEFT_V128, .operands = {NO_VALUE}};
    blend.operands[0] = build_binary(h->b, ins->op, lanes[1], indices);
    blend.operands[1] = build_binary(h->b, ins->op, lanes[0], indices);
    blend.operands[2] =
        build_binary(h->b, WEFT_OP_I32X4_SHL, indices, build_constant(h->b, WEFT_I32, 29));
    return build_instruction(h->b, blend);
}

static value_id copy_half(halver *h, const instruction *old, uint32_t half)
{
    if (old->op == WEFT_OP_I32X4_PERMUTE)
        return permute_half(h, old, half);
    instruction ins = on_half(h, *old, half);
    if (half == 0)
        return build_instruction(h->b, ins);

    int32_t size = (int32_t)access_size(ins.op, WEFT_V128);
    if (ins.op == WEFT_OP_GET || ins.op == WEFT_OP_SET)
        ins.immediate = h->high_variables[ins.immediate];
    else if (op_is(ins.op, IS_LOAD | IS_STORE) && ins.offset <= INT32_MAX - size)
        ins.offset += size;
    else if (op_is(ins.op, IS_LOAD | IS_STORE | IS_MASKED) && ins.op != WEFT_OP_GATHER)
        ins.operands[0] = advanced(h, ins.operands[0], size);
    return build_instruction(h->b, ins);
}

/* Of any_true, all_true and bitmask. */
static value_id reduce(halver *h, const instruction *ins)
{
    const value_id *halves = h->halves[ins->operands[0]];
    if (ins->op == WEFT_OP_V128_ANY_TRUE)
        return unary(h, ins->op, build_binary(h->b, WEFT_OP_V128_OR, halves[0], halves[1]));
    value_id low = unary(h, ins->op, halves[0]);
    value_id high = unary(h, ins->op, halves[1]);
    if (ins->op == WEFT_OP_I8X16_ALL_TRUE || ins->op == WEFT_OP_I16X8_ALL_TRUE ||
        ins->op == WEFT_OP_I32X4_ALL_TRUE || ins->op == WEFT_OP_I64X2_ALL_TRUE)
        return build_binary(h->b, WEFT_OP_AND, low, high);
    value_id count = build_constant(h->b, WEFT_I32, HALF_SIZE / operations[ins->op].lane_size);
    return build_binary(h->b, WEFT_OP_OR, low, build_binary(h->b, WEFT_OP_SHL, high, count));
}

static bool touches_wide(const halver *h, const instruction *ins)
{
    bool touches = ins->type == WEFT_V256;
    for (uint32_t i = 0; i < operations[ins->op].operand_count; i++)
        touches |= is_wide(h, ins->operands[i]);
    return touches;
}

static void copy_instruction(halver *h, value_id value)
{
    const instruction *ins = instruction_at(&h->old, value);
    value_id *made = h->halves[value];
    h->b->position = h->old.positions.items[value];
    if (op_is(ins->op, HAS_LIST)) {
        made[0] = made[1] = copy_with_list(h, *ins);
    } else if (!touches_wide(h, ins)) {
        made[0] = made[1] = build_instruction(h->b, on_half(h, *ins, 0));
    } else if (ins->op == WEFT_OP_V256_JOIN) {
        made[0] = h->halves[ins->operands[0]][0];
        made[1] = h->halves[ins->operands[1]][0];
    } else if (class_of(ins->op) == CLASS_HALVES) {
        made[0] = made[1] = h->halves[ins->operands[0]][ins->op == WEFT_OP_V256_HIGH];
    } else if (ins->type == WEFT_I32) {
        made[0] = made[1] = reduce(h, ins);
    } else {
        /* A store that runs past the end of memory must write nothing, so its high half goes first.
         */
        uint32_t first = op_is(ins->op, IS_STORE);
        made[first] = copy_half(h, ins, first);
        made[!first] = copy_half(h, ins, !first);
    }
}

static bool has_wide_vectors(const function *fn)
{
    for (value_id value = 0; value < fn->code.count; value++)
        if (type_of(fn, value) == WEFT_V256)
            return true;
    return false;
}

function *halve_vectors(function *fn)
{
    if (!has_wide_vectors(fn))
        return fn;
    analysis facts = analyze_order(fn);
    halver h = {*fn, builder_resume(fn), NULL, NULL};
    h.halves = (value_id(*)[2])arena_zeroed(fn->memory, value_id, 2 * (size_t)fn->code.count);
    h.high_variables = arena_array(fn->memory, variable_id, fn->variable_types.count);
    for (variable_id variable = 0; variable < h.old.variable_types.count; variable++) {
        if (fn->variable_types.items[variable] == WEFT_V256) {
            fn->variable_types.items[variable] = WEFT_V128;
            h.high_variables[variable] = build_variable(h.b, WEFT_V128);
        }
    }

    memset(&fn->code, 0, sizeof fn->code);
    memset(&fn->positions, 0, sizeof fn->positions);
    build_instruction(h.b, (instruction){.op = WEFT_OP_NOP});
    for (block_id id = 0; id < fn->blocks.count; id++)
        copy_parameters(&h, id);
    for (value_id value = 0; value < h.old.code.count; value++)
        if (op_is(instruction_at(&h.old, value)->op, IS_FLOATING))
            copy_floating(&h, value);
    for (uint32_t i = 0; i < facts.order.count; i++) {
        block_id id = h.b->current = facts.order.reverse_postorder[i];
        value_id first = fn->code.count;
        for_each_instruction (value, &h.old, id)
            copy_instruction(&h, value);
        block_at(fn, id)->first = first;
        block_at(fn, id)->end = fn->code.count;
    }
    return fn;
}
