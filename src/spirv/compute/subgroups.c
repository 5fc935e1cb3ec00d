/* Subgroup operations. After a meeting, each invocation works out its own result from what the
 * lanes have shown. A lane that is not present shows zeros. */
#include "spirv/compute/translator.h"

#include <math.h>

enum { ALL_LANES = (1 << SUBGROUP_SIZE) - 1, QUAD_SIZE = 4, BALLOT_WORDS = 4 };

/* ---- Meetings ---- */

static uint32_t component_offset(uint32_t index)
{
    return index * (uint32_t)sizeof(uint64_t);
}

/* Posts that operand, waits for the others, and gives its type. */
static const data_type *show(translator *t, uint32_t index)
{
    value shown = operand(t, index);
    weft_value address = lane_address(t, lane_of(t), sizeof(lane_value));
    for (uint32_t i = 0; i < shown.type->scalar_count; i++)
        store_scalar(t, shown.type->kind, address, SUBGROUP_FIELD(posted) + component_offset(i),
                     shown.scalars[i], SAVED_CLASS);
    translate_meeting(t);
    return shown.type;
}

static weft_value shown_by(translator *t, weft_value lane, scalar_kind kind, uint32_t component)
{
    return load_scalar(t, kind, lane_address(t, lane, sizeof(lane_value)),
                       SUBGROUP_FIELD(shown) + component_offset(component), SAVED_CLASS);
}

static weft_value first_present(translator *t)
{
    return op1(t, WEFT_OP_CTZ, present_lanes(t));
}

/* ---- Sets of lanes ---- */

static weft_value has_lane(translator *t, weft_value lanes, weft_value lane)
{
    return with_integer(t, WEFT_OP_AND, op2(t, WEFT_OP_SHR_U, lanes, lane), 1);
}

/* Those below the invocation's own, which is included if `is_inclusive`. */
static weft_value lanes_before(translator *t, bool is_inclusive)
{
    weft_value next = op2(t, WEFT_OP_SHL, weft_i32(t->b, is_inclusive ? 2 : 1), lane_of(t));
    return with_integer(t, WEFT_OP_SUB, next, 1);
}

static uint32_t cluster_size(translator *t, uint32_t index)
{
    uint64_t size = index < t->operand_count ? constant_named(t, literal(t, index)) : SUBGROUP_SIZE;
    require(t, is_power_of_two(size), "the size of a cluster is no power of two");
    if (size > SUBGROUP_SIZE)
        past_limit(t, "the size of a cluster", SUBGROUP_SIZE);
    return (uint32_t)size;
}

static weft_value cluster_start(translator *t, uint32_t size)
{
    return with_integer(t, WEFT_OP_AND, lane_of(t), ~(size - 1));
}

/* The lanes that the group operation, which stands at operand 1, takes in. */
static weft_value lanes_in_reach(translator *t)
{
    uint32_t operation = literal(t, 1);
    if (operation == SpvGroupOperationInclusiveScan || operation == SpvGroupOperationExclusiveScan)
        return lanes_before(t, operation == SpvGroupOperationInclusiveScan);
    if (operation > SpvGroupOperationClusteredReduce)
        refuse(t, spirv_name_of(SPIRV_KIND_GroupOperation, operation));
    uint32_t size = cluster_size(t, 3);
    return op2(t, WEFT_OP_SHL, weft_i32(t->b, (1 << size) - 1), cluster_start(t, size));
}

weft_value subgroup_built_in(translator *t, uint32_t which, uint32_t component)
{
    switch (component ? 0 : which) {
    case SpvBuiltInSubgroupSize:
        return weft_i32(t->b, SUBGROUP_SIZE);
    case SpvBuiltInNumSubgroups:
        return weft_i32(t->b, (int32_t)(t->interface->invocation_count - 1) / SUBGROUP_SIZE + 1);
    case SpvBuiltInSubgroupId:
        return with_integer(t, WEFT_OP_DIV_U, weft_get(t->b, t->invocation), SUBGROUP_SIZE);
    case SpvBuiltInSubgroupLocalInvocationId:
        return lane_of(t);
    case SpvBuiltInSubgroupEqMask:
        return op2(t, WEFT_OP_SHL, weft_i32(t->b, 1), lane_of(t));
    case SpvBuiltInSubgroupLtMask:
    case SpvBuiltInSubgroupLeMask:
        return lanes_before(t, which == SpvBuiltInSubgroupLeMask);
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
        return with_integer(t, WEFT_OP_XOR, lanes_before(t, which == SpvBuiltInSubgroupGtMask),
                            ALL_LANES);
    default:
        return weft_i32(t->b, 0);
    }
}

/* ---- Votes and ballots ---- */

/* The lanes that have shown true. */
static weft_value ballot_on(translator *t, uint32_t index)
{
    show(t, index);
    weft_value lanes = weft_i32(t->b, 0);
    for (int32_t lane = 0; lane < SUBGROUP_SIZE; lane++) {
        weft_value vote = shown_by(t, weft_i32(t->b, lane), KIND_BOOL, 0);
        lanes = op2(t, WEFT_OP_OR, lanes, with_integer(t, WEFT_OP_SHL, vote, (uint32_t)lane));
    }
    return lanes;
}

static void elect(translator *t)
{
    translate_meeting(t);
    weft_value first = first_present(t);
    define_scalar(t, op2(t, WEFT_OP_EQ, lane_of(t), first));
}

static void vote(translator *t)
{
    weft_value lanes = ballot_on(t, 1);
    define_scalar(t, t->opcode == SpvOpGroupNonUniformAll
                         ? op2(t, WEFT_OP_EQ, lanes, present_lanes(t))
                         : with_integer(t, WEFT_OP_NE, lanes, 0));
}

static void all_equal(translator *t)
{
    const data_type *type = show(t, 1);
    weft_op equal = type->kind & FLOATS ? WEFT_OP_FEQ : WEFT_OP_EQ;
    weft_value first = first_present(t);
    weft_value dissent = weft_i32(t->b, 0); /* a set of lanes */
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        weft_value wanted = widened(t, shown_by(t, first, type->kind, i), type->kind, false);
        for (int32_t lane = 0; lane < SUBGROUP_SIZE; lane++) {
            weft_value x =
                widened(t, shown_by(t, weft_i32(t->b, lane), type->kind, i), type->kind, false);
            weft_value differs = with_integer(t, WEFT_OP_EQ, op2(t, equal, x, wanted), 0);
            dissent =
                op2(t, WEFT_OP_OR, dissent, with_integer(t, WEFT_OP_SHL, differs, (uint32_t)lane));
        }
    }
    define_scalar(t,
                  with_integer(t, WEFT_OP_EQ, op2(t, WEFT_OP_AND, dissent, present_lanes(t)), 0));
}

static void ballot(translator *t)
{
    weft_value lanes = ballot_on(t, 1);
    weft_value *words = scalars_new(t, result_type(t));
    for (uint32_t i = 0; i < BALLOT_WORDS; i++)
        words[i] = i ? weft_i32(t->b, 0) : lanes;
    define(t, words);
}

static weft_value lane_operand(translator *t, uint32_t index)
{
    return resized(t, scalar_operand(t, index), WEFT_I32, false);
}

/* These need no meeting. */
static void read_ballot(translator *t)
{
    value given = operand(t, t->opcode == SpvOpGroupNonUniformBallotBitCount ? 2 : 1);
    weft_value lanes = with_integer(t, WEFT_OP_AND, given.scalars[0], ALL_LANES);
    weft_value answer;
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

static weft_value within_cluster(translator *t, weft_value index, uint32_t size)
{
    weft_value start = cluster_start(t, size);
    return op2(t, WEFT_OP_OR, start, with_integer(t, WEFT_OP_AND, index, size - 1));
}

static weft_value source_lane(translator *t)
{
    if (t->opcode == SpvOpGroupNonUniformBroadcastFirst)
        return first_present(t);
    weft_value given = lane_operand(t, 2);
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
    const data_type *type = show(t, 1);
    weft_value lane = with_integer(t, WEFT_OP_AND, source_lane(t), SUBGROUP_SIZE - 1);
    weft_value *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = shown_by(t, lane, type->kind, i);
    define(t, scalars);
}

/* ---- Reductions and scans ---- */

typedef enum identity { ZERO, ONE, ALL_ONES, GREATEST, LEAST } identity;

static const struct reduction {
    uint16_t op;
    identity start;
    weft_value (*combine)(translator *t, application of); /* NULL to apply `op` */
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
static weft_value identity_like(translator *t, weft_value like, scalar_kind kind, identity which)
{
    uint64_t greatest = mask_of_kind(kind) >> 1;
    const uint64_t integers[] = {0, 1, UINT64_MAX, greatest, ~greatest};
    const double floats[] = {[ONE] = 1, [GREATEST] = INFINITY, [LEAST] = -INFINITY};
    return kind & FLOATS ? float_like(t, like, floats[which])
                         : integer_like(t, like, integers[which]);
}

/* Takes the lanes in rising order. */
static void reduce(translator *t)
{
    const struct reduction *how = &reductions[t->opcode - SpvOpGroupNonUniformIAdd];
    const data_type *type = show(t, 2);
    weft_value reach = lanes_in_reach(t);
    weft_value lanes = op2(t, WEFT_OP_AND, present_lanes(t), reach);
    weft_value *totals = scalars_new(t, type);
    spend(t, type->scalar_count * SUBGROUP_SIZE);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        for (int32_t index = 0; index < SUBGROUP_SIZE; index++) {
            weft_value lane = weft_i32(t->b, index);
            weft_value x =
                widened(t, shown_by(t, lane, type->kind, i), type->kind, is_signed_op(how->op));
            weft_value neutral = identity_like(t, x, type->kind, how->start);
            x = choose(t, has_lane(t, lanes, lane), x, neutral);
            totals[i] = index == 0     ? x
                        : how->combine ? how->combine(t, (application){how->op, .x = totals[i], x})
                                       : op2(t, how->op, totals[i], x);
        }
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

bool is_meeting(const translator *t, const spirv_instruction *instruction)
{
    if (instruction->opcode != SpvOpControlBarrier)
        return handler_of(instruction->opcode) && handler_of(instruction->opcode) != read_ballot;
    const spirv_instruction *scope =
        spirv_definition_as(t->module, instruction->operands[0], SpvOpConstant);
    return !scope || scope->operands[0] == SpvScopeSubgroup;
}

bool translate_subgroup(translator *t)
{
    if (!handler_of(t->opcode))
        return false;
    if (constant_named(t, literal(t, 0)) != SpvScopeSubgroup)
        refuse_named(t, "a group other than a subgroup", spirv_opcode_name(t->opcode));
    handler_of(t->opcode)(t);
    return true;
}
