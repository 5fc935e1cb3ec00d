/* Operations of a subgroup or a workgroup. */

#include "spirv/check/instructions/instructions.h"

enum {
    BALLOT = UINT | VEC | OF4,
    PLAIN = BOOL | INT | FLOAT,
};

static void check_lane(spirv_checker *checker)
{
    require(checker->minor_version >= 5 || is_constant_at(checker, 2),
            "before SPIR-V 1.5, %s must be a constant", OPERAND(2));
}

static void check_bit_count(spirv_checker *checker)
{
    require_in_vulkan("OpGroupNonUniformBallotBitCount-04685",
                      operand(checker, 1) <= SpvGroupOperationExclusiveScan,
                      "its operation must be Reduce, InclusiveScan or ExclusiveScan");
}

static void check_reduction(spirv_checker *checker)
{
    uint32_t operation = operand(checker, 1);
    bool is_partitioned = operation > SpvGroupOperationClusteredReduce;
    require(checker->count > 3 || operation < SpvGroupOperationClusteredReduce, "%s needs %s",
            ENUMERANT(GroupOperation, operation), is_partitioned ? "a ballot" : "a ClusterSize");
    spirv_require_term(checker, 3, is_partitioned ? INT | VEC | OF4 : ONE_UINT | CONSTANT);
}

static void check_rotation(spirv_checker *checker)
{
    uint64_t size;
    require(!is_known_at(checker, 3, &size) || is_power_of_two(size), "%s must be a power of two",
            OPERAND(3));
}

static void check_async_copy(spirv_checker *checker)
{
    const spirv_type *target = type_at(checker, 1), *source = type_at(checker, 2);
    require(is_one_of(target->storage, SpvStorageClassWorkgroup, SpvStorageClassCrossWorkgroup),
            "%s must point into Workgroup or CrossWorkgroup", OPERAND(1));
    require(source->element == target->element, "its two pointers must point to one type");
    uint32_t other = target->storage == SpvStorageClassWorkgroup ? SpvStorageClassCrossWorkgroup
                                                                 : SpvStorageClassWorkgroup;
    require(source->storage == other, "%s must point into %s", OPERAND(2),
            ENUMERANT(StorageClass, other));
    spirv_require_term(checker, 3, spirv_size_term(checker));
    spirv_require_term(checker, 4, spirv_size_term(checker));
}

static void check_clock(spirv_checker *checker)
{
    spirv_check_scope(checker, 0);
    uint64_t scope;
    if (is_known_at(checker, 0, &scope)) {
        bool is_usual = scope == SpvScopeSubgroup || scope == SpvScopeDevice;
        require_in_vulkan("OpReadClockKHR-04652", is_usual, "its scope must be Subgroup or Device");
        require_in_opencl(is_usual || scope == SpvScopeWorkgroup,
                          "its scope must be Subgroup, Workgroup or Device");
    }
    require(spirv_fits(checker->result, ONE_UINT | BITS64) ||
                spirv_fits(checker->result, UINT | BITS32 | VEC | OF2),
            "the result must be an unsigned integer of 64 bits, or two of 32, not %s",
            TYPE(checker->result));
}

// clang-format off
#define REDUCES(scalars) {scalars, EXECUTION_SCOPE, NONE, SAME}
#define MOVES {PLAIN, EXECUTION_SCOPE, SAME, ONE_UINT}
// clang-format on

static const spirv_rule rules[] = {
    {SpvOpGroupNonUniformElect, {ONE_BOOL, EXECUTION_SCOPE}},
    {SpvOpGroupNonUniformAll, {ONE_BOOL, EXECUTION_SCOPE, ONE_BOOL}},
    {SpvOpGroupNonUniformAny, {ONE_BOOL, EXECUTION_SCOPE, ONE_BOOL}},
    {SpvOpGroupNonUniformAllEqual, {ONE_BOOL, EXECUTION_SCOPE, PLAIN}},
    {SpvOpGroupNonUniformQuadAllKHR, {ONE_BOOL, ONE_BOOL}},
    {SpvOpGroupNonUniformQuadAnyKHR, {ONE_BOOL, ONE_BOOL}},
    {SpvOpGroupNonUniformBallot, {BALLOT, EXECUTION_SCOPE, ONE_BOOL}},
    {SpvOpGroupNonUniformInverseBallot, {ONE_BOOL, EXECUTION_SCOPE, BALLOT}},
    {SpvOpGroupNonUniformBallotBitExtract, {ONE_BOOL, EXECUTION_SCOPE, BALLOT, ONE_UINT}},
    {SpvOpGroupNonUniformBallotBitCount,
     {ONE_UINT, EXECUTION_SCOPE, NONE, BALLOT},
     check_bit_count},
    {SpvOpGroupNonUniformBallotFindLSB, {ONE_UINT, EXECUTION_SCOPE, BALLOT}},
    {SpvOpGroupNonUniformBallotFindMSB, {ONE_UINT, EXECUTION_SCOPE, BALLOT}},
    {SpvOpGroupNonUniformBroadcastFirst, MOVES},
    {SpvOpGroupNonUniformBroadcast, MOVES, check_lane},
    {SpvOpGroupNonUniformQuadBroadcast, MOVES, check_lane},
    {SpvOpGroupNonUniformQuadSwap, {PLAIN, EXECUTION_SCOPE, SAME, ONE_UINT | CONSTANT}},
    {SpvOpGroupNonUniformShuffle, MOVES},
    {SpvOpGroupNonUniformShuffleXor, MOVES},
    {SpvOpGroupNonUniformShuffleUp, MOVES},
    {SpvOpGroupNonUniformShuffleDown, MOVES},
    {SpvOpGroupNonUniformRotateKHR,
     {PLAIN, EXECUTION_SCOPE, SAME, ONE_UINT, ONE_UINT | CONSTANT},
     check_rotation},
    {SpvOpGroupNonUniformIAdd, REDUCES(INT), check_reduction},
    {SpvOpGroupNonUniformIMul, REDUCES(INT), check_reduction},
    {SpvOpGroupNonUniformSMin, REDUCES(INT), check_reduction},
    {SpvOpGroupNonUniformSMax, REDUCES(INT), check_reduction},
    {SpvOpGroupNonUniformBitwiseAnd, REDUCES(INT), check_reduction},
    {SpvOpGroupNonUniformBitwiseOr, REDUCES(INT), check_reduction},
    {SpvOpGroupNonUniformBitwiseXor, REDUCES(INT), check_reduction},
    {SpvOpGroupNonUniformUMin, REDUCES(UINT), check_reduction},
    {SpvOpGroupNonUniformUMax, REDUCES(UINT), check_reduction},
    {SpvOpGroupNonUniformFAdd, REDUCES(FLOAT), check_reduction},
    {SpvOpGroupNonUniformFMul, REDUCES(FLOAT), check_reduction},
    {SpvOpGroupNonUniformFMin, REDUCES(FLOAT), check_reduction},
    {SpvOpGroupNonUniformFMax, REDUCES(FLOAT), check_reduction},
    {SpvOpGroupNonUniformLogicalAnd, REDUCES(BOOL), check_reduction},
    {SpvOpGroupNonUniformLogicalOr, REDUCES(BOOL), check_reduction},
    {SpvOpGroupNonUniformLogicalXor, REDUCES(BOOL), check_reduction},

    {SpvOpGroupAsyncCopy,
     {EVENT, INT32, POINTER_TO | NUMBER, POINTER, NONE, NONE, EVENT},
     check_async_copy},
    {SpvOpGroupWaitEvents, {NONE, INT32, INT32, POINTER_TO | EVENT}},
    {SpvOpGroupAll, {ONE_BOOL, INT32, ONE_BOOL}},
    {SpvOpGroupAny, {ONE_BOOL, INT32, ONE_BOOL}},
    {SpvOpGroupBroadcast, {PLAIN, INT32, SAME, INT}},
    {SpvOpGroupIAdd, {INT, INT32, NONE, SAME}},
    {SpvOpGroupUMin, {INT, INT32, NONE, SAME}},
    {SpvOpGroupSMin, {INT, INT32, NONE, SAME}},
    {SpvOpGroupUMax, {INT, INT32, NONE, SAME}},
    {SpvOpGroupSMax, {INT, INT32, NONE, SAME}},
    {SpvOpGroupFAdd, {FLOAT, INT32, NONE, SAME}},
    {SpvOpGroupFMin, {FLOAT, INT32, NONE, SAME}},
    {SpvOpGroupFMax, {FLOAT, INT32, NONE, SAME}},
    {SpvOpReadClockKHR, .check = check_clock},
};
RULE_TABLE(spirv_group_rules, rules);
