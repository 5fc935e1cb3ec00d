/* Atomics and barriers. One thread runs a whole workgroup, so only buffers need the real thing. */
#include "spirv/compute/translator.h"

typedef struct update {
    uint16_t opcode;
    uint16_t op; /* gives the new contents, or if it is a comparison, says to keep the old */
    int8_t step; /* the operand, if the instruction has none */
} update;

static const update updates[] = {
    {SpvOpAtomicLoad, WEFT_OP_NOP, 0},       {SpvOpAtomicStore, WEFT_OP_NOP, 0},
    {SpvOpAtomicExchange, WEFT_OP_NOP, 0},   {SpvOpAtomicCompareExchange, WEFT_OP_NOP, 0},
    {SpvOpAtomicIIncrement, WEFT_OP_ADD, 1}, {SpvOpAtomicIDecrement, WEFT_OP_ADD, -1},
    {SpvOpAtomicIAdd, WEFT_OP_ADD, 0},       {SpvOpAtomicISub, WEFT_OP_SUB, 0},
    {SpvOpAtomicAnd, WEFT_OP_AND, 0},        {SpvOpAtomicOr, WEFT_OP_OR, 0},
    {SpvOpAtomicXor, WEFT_OP_XOR, 0},        {SpvOpAtomicSMin, WEFT_OP_LT_S, 0},
    {SpvOpAtomicUMin, WEFT_OP_LT_U, 0},      {SpvOpAtomicSMax, WEFT_OP_GT_S, 0},
    {SpvOpAtomicUMax, WEFT_OP_GT_U, 0},      {SpvOpAtomicFAddEXT, WEFT_OP_FADD, 0},
    {SpvOpAtomicFMinEXT, WEFT_OP_FMIN, 0},   {SpvOpAtomicFMaxEXT, WEFT_OP_FMAX, 0},
};

typedef struct request {
    const update *how;
    weft_type type;
    weft_value given;
    weft_value expected; /* by a compare-exchange */
} request;

static weft_value updated(translator *t, const request *wanted, weft_value old)
{
    weft_op op = wanted->how->op;
    if (t->opcode == SpvOpAtomicCompareExchange)
        return choose(t, op2(t, WEFT_OP_EQ, old, wanted->expected), wanted->given, old);
    if (op == WEFT_OP_NOP)
        return wanted->given;
    application contest = {op, wanted->type, .x = old, wanted->given};
    if (op == WEFT_OP_FMIN || op == WEFT_OP_FMAX)
        return number_extreme(t, contest);
    bool is_comparison =
        op == WEFT_OP_LT_S || op == WEFT_OP_LT_U || op == WEFT_OP_GT_S || op == WEFT_OP_GT_U;
    return is_comparison ? keep_if(t, contest) : op2(t, op, old, wanted->given);
}

static weft_value update_plainly(translator *t, const request *wanted, value pointer)
{
    weft_value old = load_through(t, pointer)[0];
    if (t->opcode != SpvOpAtomicLoad)
        store_through(t, pointer, (weft_value[]){updated(t, wanted, old)});
    return old;
}

static weft_value atomic(translator *t, weft_op op, weft_type type, weft_value address,
                         weft_value first, weft_value second)
{
    return weft_atomic(t->b, op, type, (weft_value[]){address, first, second}, WEFT_ALIAS_ANY);
}

static weft_value update_by_retrying(translator *t, const request *wanted, weft_type word,
                                     weft_value address)
{
    weft_block attempt = weft_block_new(t->b, NULL, 0);
    weft_block done = weft_block_new(t->b, NULL, 0);
    weft_jump(t->b, attempt, NULL);
    weft_begin(t->b, attempt);
    weft_value old = weft_atomic(t->b, WEFT_OP_ATOMIC_LOAD, word, &address, WEFT_ALIAS_ANY);
    weft_value next = bits_of(t, updated(t, wanted, from_bits(t, old, wanted->type)));
    weft_value found = atomic(t, WEFT_OP_ATOMIC_COMPARE_SWAP, word, address, old, next);
    weft_branch_likely(t->b, op2(t, WEFT_OP_EQ, found, old), done, attempt, 0.99F);
    weft_begin(t->b, done);
    return old;
}

/* Gives the bits of the old contents. */
static weft_value update_atomically(translator *t, const request *wanted, weft_type word,
                                    weft_value address)
{
    weft_value bits = bits_of(t, wanted->given);
    if (t->opcode == SpvOpAtomicLoad)
        return weft_atomic(t->b, WEFT_OP_ATOMIC_LOAD, word, &address, WEFT_ALIAS_ANY);
    if (t->opcode == SpvOpAtomicCompareExchange)
        return atomic(t, WEFT_OP_ATOMIC_COMPARE_SWAP, word, address, wanted->expected, bits);
    if (wanted->how->op == WEFT_OP_NOP)
        return atomic(t, WEFT_OP_ATOMIC_SWAP, word, address, bits, bits);
    if (wanted->how->op == WEFT_OP_ADD)
        return atomic(t, WEFT_OP_ATOMIC_ADD, word, address, bits, bits);
    return update_by_retrying(t, wanted, word, address);
}

/* The operands are the pointer, the scope, one or two memory semantics, and the values. */
static void translate_update(translator *t, const update *how)
{
    value pointer = operand(t, 0);
    const object *storage = pointer.location->object;
    const data_type *type = pointer.location->type;
    if (type->form != FORM_SCALAR || type->kind & NARROW)
        refuse(t, "atomics of fewer than 32 bits");
    request wanted = {how, .type = machine_type(type->kind)};
    if (t->opcode == SpvOpAtomicCompareExchange) {
        wanted.given = operand(t, 4).scalars[0];
        wanted.expected = operand(t, 5).scalars[0];
    } else if (how->step || t->opcode == SpvOpAtomicLoad) {
        wanted.given = weft_constant(t->b, wanted.type, (uint64_t)how->step);
    } else {
        wanted.given = operand(t, 3).scalars[0];
    }

    weft_value old;
    if (storage->home == IN_BUFFER && !storage->is_read_only) {
        weft_type word = size_of_kind(type->kind) == 8 ? WEFT_I64 : WEFT_I32;
        old = update_atomically(t, &wanted, word, checked_address(t, pointer));
        old = from_bits(t, old, wanted.type);
    } else {
        old = update_plainly(t, &wanted, pointer);
    }
    if (t->opcode != SpvOpAtomicStore)
        define_scalar(t, old);
}

/* The scope stands at `first`, and the semantics after it. */
static void order_memory(translator *t, uint32_t first)
{
    uint64_t scope = constant_named(t, literal(t, first));
    uint64_t semantics = constant_named(t, literal(t, first + 1));
    bool is_wide = scope <= SpvScopeDevice || scope == SpvScopeQueueFamily;
    if (is_wide && semantics & SpvMemorySemanticsUniformMemoryMask)
        weft_atomic(t->b, WEFT_OP_FENCE, WEFT_I32, NULL, WEFT_ALIAS_ANY);
}

static void translate_control_barrier(translator *t)
{
    uint64_t scope = constant_named(t, literal(t, 0));
    require(t, scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup,
            "the execution scope is neither Workgroup nor Subgroup");
    order_memory(t, 1);
    if (scope == SpvScopeSubgroup)
        translate_meeting(t);
    else
        translate_barrier(t);
}

bool translate_atomic(translator *t)
{
    if (t->opcode == SpvOpControlBarrier) {
        translate_control_barrier(t);
        return true;
    }
    if (t->opcode == SpvOpMemoryBarrier) {
        order_memory(t, 0);
        return true;
    }
    for (const update *how = updates; how < updates + COUNT_OF(updates); how++) {
        if (how->opcode == t->opcode) {
            translate_update(t, how);
            return true;
        }
    }
    return false;
}
