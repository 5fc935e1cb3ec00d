/* Subgroup operations, made of ballots and shuffles. A subgroup is a vector, so a shader that has
 * any always runs in lanes. */
#include "spirv/compute/translate/translator.h"

#include <math.h>

enum { QUAD_SIZE = 4, BALLOT_WORDS = 4 };

/* ---- What lanes can see of each other ---- */

void translate_meeting(translator *t)
{
    t->p->has_meetings = true;
    program_add(t->p, (node){.op = NODE_MEETING});
}

static scalar_id lane_of(translator *t)
{
    return with_integer(t, WEFT_OP_AND, local_index(t), LANES - 1);
}

static scalar_id ballot_on(translator *t, scalar_id truth)
{
    return program_add(t->p, (node){NODE_BALLOT, WEFT_I32, .operand_count = 1, &truth});
}

static scalar_id first_present(translator *t)
{
    return op1(t, WEFT_OP_CTZ, ballot_on(t, i32_constant(t, 1)));
}

/* The lane is taken modulo their number. */
static scalar_id in_lane(translator *t, scalar_id x, scalar_id lane)
{
    return program_add(t->p, (node){NODE_SHUFFLE, (uint8_t)type_of(t, x), .operand_count = 2,
                                    (scalar_id[]){x, lane}});
}

static scalar_id if_active(translator *t, scalar_id x, scalar_id otherwise)
{
    return choose(t, program_add(t->p, (node){NODE_ACTIVE, .type = WEFT_I32}), x, otherwise);
}

/* ---- Sets of lanes ---- */

static scalar_id has_lane(translator *t, scalar_id lanes, scalar_id lane)
{
    return with_integer(t, WEFT_OP_AND, op2(t, WEFT_OP_SHR_U, lanes, lane), 1);
}

/* Those below the invocation's own, which is included if `is_inclusive`. */
static scalar_id lanes_before(translator *t, bool is_inclusive)
{
    scalar_id next = op2(t, WEFT_OP_SHL, i32_constant(t, is_inclusive ? 2 : 1), lane_of(t));
    return with_integer(t, WEFT_OP_SUB, next, 1);
}

static uint32_t cluster_size(translator *t, uint32_t index)
{
    uint64_t size = index < t->operand_count ? constant_named(t, literal(t, index)) : LANES;
    require(t, is_power_of_two(size), "the size of a cluster is no power of two");
    if (size > LANES)
        past_limit(t, "the size of a cluster", LANES);
    return (uint32_t)size;
}

static scalar_id cluster_start(translator *t, uint32_t size)
{
    return with_integer(t, WEFT_OP_AND, lane_of(t), ~(size - 1));
}

/* It stands at operand 1. */
static uint32_t group_operation(translator *t)
{
    uint32_t operation = literal(t, 1);
    if (operation > SpvGroupOperationClusteredReduce)
        refuse(t, spirv_name_of(SPIRV_KIND_GroupOperation, operation));
    return operation;
}

static bool is_scan(uint32_t operation)
{
    return operation == SpvGroupOperationInclusiveScan ||
           operation == SpvGroupOperationExclusiveScan;
}

static scalar_id lanes_in_reach(translator *t)
{
    uint32_t operation = group_operation(t);
    return is_scan(operation) ? lanes_before(t, operation == SpvGroupOperationInclusiveScan)
                              : i32_constant(t, ALL_LANES);
}

scalar_id subgroup_built_in(translator *t, uint32_t which, uint32_t component)
{
    switch (component ? 0 : which) {
    case SpvBuiltInSubgroupSize:
        return i32_constant(t, LANES);
    case SpvBuiltInNumSubgroups:
        return i32_constant(t, (int32_t)(t->interface->invocation_count - 1) / LANES + 1);
    case SpvBuiltInSubgroupId:
        return with_integer(t, WEFT_OP_DIV_U, local_index(t), LANES);
    case SpvBuiltInSubgroupLocalInvocationId:
        return lane_of(t);
    case SpvBuiltInSubgroupEqMask:
        return op2(t, WEFT_OP_SHL, i32_constant(t, 1), lane_of(t));
    case SpvBuiltInSubgroupLtMask:
    case SpvBuiltInSubgroupLeMask:
        return lanes_before(t, which == SpvBuiltInSubgroupLeMask);
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
        return with_integer(t, WEFT_OP_XOR, lanes_before(t, which == SpvBuiltInSubgroupGtMask),
                            ALL_LANES);
    default:
        return i32_constant(t, 0);
    }
}

/* ---- Votes and ballots ---- */

static void elect(translator *t)
{
    scalar_id first = first_present(t);
    define_scalar(t, op2(t, WEFT_OP_EQ, lane_of(t), first));
}

static scalar_id holds_nowhere(translator *t, scalar_id truth)
{
    return with_integer(t, WEFT_OP_EQ, ballot_on(t, truth), 0);
}

static void vote(translator *t)
{
    scalar_id truth = scalar_operand(t, 1);
    define_scalar(t, t->opcode == SpvOpGroupNonUniformAll
                         ? holds_nowhere(t, with_integer(t, WEFT_OP_EQ, truth, 0))
                         : with_integer(t, WEFT_OP_NE, ballot_on(t, truth), 0));
}

static void all_equal(translator *t)
{
    value given = operand(t, 1);
    weft_op differs = given.type->kind & FLOATS ? WEFT_OP_FNE : WEFT_OP_NE;
    scalar_id first = first_present(t);
    scalar_id dissents = i32_constant(t, 0);
    for (uint32_t i = 0; i < given.type->scalar_count; i++) {
        scalar_id x = widened(t, given.scalars[i], given.type->kind, false);
        dissents = op2(t, WEFT_OP_OR, dissents, op2(t, differs, x, in_lane(t, x, first)));
    }
    define_scalar(t, holds_nowhere(t, dissents));
}

static void ballot(translator *t)
{
    scalar_id lanes = ballot_on(t, scalar_operand(t, 1));
    scalar_id *words = scalars_new(t, result_type(t));
    for (uint32_t i = 0; i < BALLOT_WORDS; i++)
        words[i] = i ? i32_constant(t, 0) : lanes;
    define(t, words);
}

static scalar_id lane_operand(translator *t, uint32_t index)
{
    return resized(t, scalar_operand(t, index), WEFT_I32, false);
}

/* These need no meeting. */
static void read_ballot(translator *t)
{
    value given = operand(t, t->opcode == SpvOpGroupNonUniformBallotBitCount ? 2 : 1);
    scalar_id lanes = with_integer(t, WEFT_OP_AND, given.scalars[0], ALL_LANES);
    scalar_id answer;
    if (t->opcode == SpvOpGroupNonUniformInverseBallot)
        answer = has_lane(t, lanes, lane_of(t));
    else if (t->opcode == SpvOpGroupNonUniformBallotBitExtract)
        answer = has_lane(t, lanes, lane_operand(t, 2));
    else if (t->opcode == SpvOpGroupNonUniformBallotBitCount)
        answer = op1(t, WEFT_OP_POPCNT, op2(t, WEFT_OP_AND, lanes, lanes_in_reach(t)));
    else if (t->opcode == SpvOpGroupNonUniformBallotFindLSB)
        answer = op1(t, WEFT_OP_CTZ, lanes);
    else
        answer = with_integer(t, WEFT_OP_XOR, op1(t, WEFT_OP_CLZ, lanes), 31);
    scalar_kind kind = result_type(t)->kind;
    define_scalar(t, narrowed(t, resized(t, answer, machine_type(kind), false), kind));
}

/* ---- Values from one other lane ---- */

static scalar_id within_cluster(translator *t, scalar_id index, uint32_t size)
{
    scalar_id start = cluster_start(t, size);
    return op2(t, WEFT_OP_OR, start, with_integer(t, WEFT_OP_AND, index, size - 1));
}

static scalar_id source_lane(translator *t)
{
    if (t->opcode == SpvOpGroupNonUniformBroadcastFirst)
        return first_present(t);
    scalar_id given = lane_operand(t, 2);
    switch (t->opcode) {
    case SpvOpGroupNonUniformShuffleXor:
        return op2(t, WEFT_OP_XOR, lane_of(t), given);
    case SpvOpGroupNonUniformShuffleUp:
        return op2(t, WEFT_OP_SUB, lane_of(t), given);
    case SpvOpGroupNonUniformShuffleDown:
        return op2(t, WEFT_OP_ADD, lane_of(t), given);
    case SpvOpGroupNonUniformQuadBroadcast:
        return within_cluster(t, given, QUAD_SIZE);
    case SpvOpGroupNonUniformQuadSwap: /* horizontally, vertically or diagonally */
        given = with_integer(t, WEFT_OP_ADD, given, 1);
        return op2(t, WEFT_OP_XOR, lane_of(t), given);
    case SpvOpGroupNonUniformRotateKHR:
        return within_cluster(t, op2(t, WEFT_OP_ADD, lane_of(t), given), cluster_size(t, 3));
    default:
        return given;
    }
}

static void shuffle(translator *t)
{
    value given = operand(t, 1);
    scalar_id lane = source_lane(t);
    scalar_id *scalars = scalars_new(t, given.type);
    for (uint32_t i = 0; i < given.type->scalar_count; i++) {
        scalar_id x = given.scalars[i];
        scalars[i] = in_lane(t, if_active(t, x, integer_like(t, x, 0)), lane);
    }
    define(t, scalars);
}

/* ---- Reductions and scans ---- */

typedef enum identity { ZERO, ONE, ALL_ONES, GREATEST, LEAST } identity;

static const struct reduction {
    uint16_t op;
    identity start;
    scalar_id (*combine)(translator *t, application of); /* NULL to apply `op` */
} reductions[] = {
    {WEFT_OP_ADD, ZERO, NULL},
    {WEFT_OP_FADD, ZERO, NULL},
    {WEFT_OP_MUL, ONE, NULL},
    {WEFT_OP_FMUL, ONE, NULL},
    {WEFT_OP_LT_S, GREATEST, keep_if},
    {WEFT_OP_LT_U, ALL_ONES, keep_if},
    {WEFT_OP_FMIN, GREATEST, number_extreme},
    {WEFT_OP_GT_S, LEAST, keep_if},
    {WEFT_OP_GT_U, ZERO, keep_if},
    {WEFT_OP_FMAX, LEAST, number_extreme},
    {WEFT_OP_AND, ALL_ONES, NULL},
    {WEFT_OP_OR, ZERO, NULL},
    {WEFT_OP_XOR, ZERO, NULL},
    {WEFT_OP_AND, ONE, NULL},
    {WEFT_OP_OR, ZERO, NULL},
    {WEFT_OP_XOR, ZERO, NULL},
};
_Static_assert(COUNT_OF(reductions) ==
                   SpvOpGroupNonUniformLogicalXor - SpvOpGroupNonUniformIAdd + 1,
               "there is one for each opcode, in their order");

/* Widened, as `like` is. */
static scalar_id identity_like(translator *t, scalar_id like, scalar_kind kind, identity which)
{
    uint64_t greatest = mask_of_kind(kind) >> 1;
    const uint64_t integers[] = {0, 1, UINT64_MAX, greatest, ~greatest};
    const double floats[] = {[ONE] = 1, [GREATEST] = INFINITY, [LEAST] = -INFINITY};
    return kind & FLOATS ? float_like(t, like, floats[which])
                         : integer_like(t, like, integers[which]);
}

static scalar_id combined(translator *t, const struct reduction *how, scalar_id x, scalar_id y)
{
    return how->combine ? how->combine(t, (application){how->op, .x = x, y})
                        : op2(t, how->op, x, y);
}

static scalar_id from_below(translator *t, scalar_id x, uint32_t gap, scalar_id neutral)
{
    scalar_id lower = in_lane(t, x, with_integer(t, WEFT_OP_SUB, lane_of(t), gap));
    return choose(t, with_integer(t, WEFT_OP_GE_U, lane_of(t), gap), lower, neutral);
}

/* In a tree of pairs. Lanes that are not active help, with the neutral element for their own. */
static scalar_id reduced(translator *t, const struct reduction *how, scalar_id x, scalar_id neutral)
{
    uint32_t operation = group_operation(t);
    uint32_t size = cluster_size(t, 3);
    x = if_active(t, x, neutral);
    if (operation == SpvGroupOperationExclusiveScan)
        x = from_below(t, x, 1, neutral);
    for (uint32_t gap = 1; gap < size; gap *= 2)
        x = combined(t, how,
                     is_scan(operation)
                         ? from_below(t, x, gap, neutral)
                         : in_lane(t, x, with_integer(t, WEFT_OP_XOR, lane_of(t), gap)),
                     x);
    return is_scan(operation) || size < LANES ? x : in_lane(t, x, i32_constant(t, 0));
}

static void reduce(translator *t)
{
    const struct reduction *how = &reductions[t->opcode - SpvOpGroupNonUniformIAdd];
    value given = operand(t, 2);
    scalar_kind kind = given.type->kind;
    scalar_id *totals = scalars_new(t, given.type);
    spend(t, given.type->scalar_count * LANES);
    for (uint32_t i = 0; i < given.type->scalar_count; i++) {
        scalar_id x = widened(t, given.scalars[i], kind, is_signed_op(how->op));
        totals[i] = reduced(t, how, x, identity_like(t, x, kind, how->start));
    }
    define_narrowed(t, totals);
}

static void (*handler_of(uint32_t opcode))(translator *t)
{
    if (opcode >= SpvOpGroupNonUniformIAdd && opcode <= SpvOpGroupNonUniformLogicalXor)
        return reduce;
    if (opcode >= SpvOpGroupNonUniformInverseBallot && opcode <= SpvOpGroupNonUniformBallotFindMSB)
        return read_ballot;
    switch (opcode) {
    case SpvOpGroupNonUniformElect:
        return elect;
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
        return vote;
    case SpvOpGroupNonUniformAllEqual:
        return all_equal;
    case SpvOpGroupNonUniformBallot:
        return ballot;
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
    case SpvOpGroupNonUniformQuadBroadcast:
    case SpvOpGroupNonUniformQuadSwap:
    case SpvOpGroupNonUniformRotateKHR:
        return shuffle;
    default:
        return NULL;
    }
}

bool translate_subgroup(translator *t)
{
    if (!handler_of(t->opcode))
        return false;
    if (constant_named(t, literal(t, 0)) != SpvScopeSubgroup)
        refuse_named(t, "a group other than a subgroup", spirv_opcode_name(t->opcode));
    if (handler_of(t->opcode) != read_ballot)
        translate_meeting(t);
    handler_of(t->opcode)(t);
    return true;
}
