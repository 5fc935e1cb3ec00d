/* Atomics and barriers. */
#include "spirv/compute/translate/translator.h"

typedef struct update {
    uint16_t opcode;
    uint16_t op; /* as an access has it */
    int8_t step; /* the operand, if the instruction has none */
} update;

static const update updates[] = {
    {SpvOpAtomicLoad, WEFT_OP_ATOMIC_LOAD, 0},
    {SpvOpAtomicStore, WEFT_OP_ATOMIC_SWAP, 0},
    {SpvOpAtomicExchange, WEFT_OP_ATOMIC_SWAP, 0},
    {SpvOpAtomicCompareExchange, WEFT_OP_ATOMIC_COMPARE_SWAP, 0},
    {SpvOpAtomicIIncrement, WEFT_OP_ADD, 1},
    {SpvOpAtomicIDecrement, WEFT_OP_ADD, -1},
    {SpvOpAtomicIAdd, WEFT_OP_ADD, 0},
    {SpvOpAtomicISub, WEFT_OP_SUB, 0},
    {SpvOpAtomicAnd, WEFT_OP_AND, 0},
    {SpvOpAtomicOr, WEFT_OP_OR, 0},
    {SpvOpAtomicXor, WEFT_OP_XOR, 0},
    {SpvOpAtomicSMin, WEFT_OP_LT_S, 0},
    {SpvOpAtomicUMin, WEFT_OP_LT_U, 0},
    {SpvOpAtomicSMax, WEFT_OP_GT_S, 0},
    {SpvOpAtomicUMax, WEFT_OP_GT_U, 0},
    {SpvOpAtomicFAddEXT, WEFT_OP_FADD, 0},
    {SpvOpAtomicFMinEXT, WEFT_OP_FMIN, 0},
    {SpvOpAtomicFMaxEXT, WEFT_OP_FMAX, 0},
};

/* The operands are the pointer, the scope, one or two memory semantics, and the values. */
static void translate_update(translator *t, const update *how)
{
    location where = pointer_operand(t, 0);
    if (where.type->form != FORM_SCALAR || where.type->kind & NARROW)
        refuse(t, "atomics of fewer than 32 bits");
    if (where.object->home != IN_BUFFER && where.object->home != IN_WORKGROUP)
        refuse(t, "atomics on an invocation's own variables");
    if (where.object->is_read_only && t->opcode == SpvOpAtomicLoad) {
        define(t, load_through(t, where));
        return;
    }

    bool compares = t->opcode == SpvOpAtomicCompareExchange;
    scalar_id given =
        how->step || t->opcode == SpvOpAtomicLoad
            ? program_constant(t->p, machine_type(where.type->kind), (uint64_t)how->step)
            : scalar_operand(t, compares ? 4 : 3);
    weft_op op = how->op;
    if (op == WEFT_OP_SUB) {
        given = op2(t, WEFT_OP_SUB, integer_like(t, given, 0), given);
        op = WEFT_OP_ADD;
    }
    scalar_id old = update_through(t, where, op, given, compares ? scalar_operand(t, 5) : given);
    if (t->opcode != SpvOpAtomicStore)
        define_scalar(t, old);
}

/* The scope stands at `first`, and the semantics after it. */
static void order_memory(translator *t, uint32_t first)
{
    uint64_t scope = constant_named(t, literal(t, first));
    uint64_t semantics = constant_named(t, literal(t, first + 1));
    bool spans_workgroups = scope <= SpvScopeDevice || scope == SpvScopeQueueFamily;
    if (spans_workgroups &&
        semantics & (SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask))
        program_add(t->p, (node){.op = NODE_FENCE});
}

static void translate_control_barrier(translator *t)
{
    uint64_t scope = constant_named(t, literal(t, 0));
    require(t, scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup,
            "the execution scope is neither Workgroup nor Subgroup");
    order_memory(t, 1);
    if (scope == SpvScopeSubgroup) {
        translate_meeting(t);
        return;
    }
    block_id after = program_block(t->p, t->p->block);
    program_end(t->p, END_BARRIER, after);
    t->p->block = after;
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
