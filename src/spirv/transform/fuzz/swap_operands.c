/* swap-operands ID: swaps the two operands of a commutative operation, or of a comparison, which
 * turns into its mirror image. Sums and products of floats stay: their order chooses the NaN. */
#include "spirv/transform/fuzz/steps.h"

static const uint16_t mirrors[][2] = {
    {SpvOpIAdd, SpvOpIAdd},
    {SpvOpIMul, SpvOpIMul},
    {SpvOpBitwiseAnd, SpvOpBitwiseAnd},
    {SpvOpBitwiseOr, SpvOpBitwiseOr},
    {SpvOpBitwiseXor, SpvOpBitwiseXor},
    {SpvOpLogicalAnd, SpvOpLogicalAnd},
    {SpvOpLogicalOr, SpvOpLogicalOr},
    {SpvOpLogicalEqual, SpvOpLogicalEqual},
    {SpvOpLogicalNotEqual, SpvOpLogicalNotEqual},
    {SpvOpIEqual, SpvOpIEqual},
    {SpvOpINotEqual, SpvOpINotEqual},
    {SpvOpULessThan, SpvOpUGreaterThan},
    {SpvOpULessThanEqual, SpvOpUGreaterThanEqual},
    {SpvOpSLessThan, SpvOpSGreaterThan},
    {SpvOpSLessThanEqual, SpvOpSGreaterThanEqual},
    {SpvOpFOrdEqual, SpvOpFOrdEqual},
    {SpvOpFOrdNotEqual, SpvOpFOrdNotEqual},
    {SpvOpFOrdLessThan, SpvOpFOrdGreaterThan},
    {SpvOpFOrdLessThanEqual, SpvOpFOrdGreaterThanEqual},
    {SpvOpFUnordEqual, SpvOpFUnordEqual},
    {SpvOpFUnordNotEqual, SpvOpFUnordNotEqual},
    {SpvOpFUnordLessThan, SpvOpFUnordGreaterThan},
    {SpvOpFUnordLessThanEqual, SpvOpFUnordGreaterThanEqual},
};

/* OpNop if there is none. */
static uint16_t mirror_of(uint16_t opcode)
{
    for (uint32_t i = 0; i < COUNT_OF(mirrors); i++)
        if (mirrors[i][0] == opcode || mirrors[i][1] == opcode)
            return mirrors[i][mirrors[i][0] == opcode];
    return SpvOpNop;
}

static bool has_mirror(const spirv_instruction *instruction)
{
    return mirror_of(instruction->opcode) != SpvOpNop;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_instruction *operation = spirv_draw(subject, random, has_mirror);
    if (operation)
        spirv_propose(subject, operands, operation->result);
    return operation;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_instruction *operation = spirv_definition(subject->module, step.operands[0]);
    return operation && has_mirror(operation)
               ? NULL
               : "there is no such comparison or commutative operation";
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_instruction *operation = spirv_definition(subject->module, step.operands[0]);
    operation->opcode = mirror_of(operation->opcode);
    SWAP(operation->operands[0], operation->operands[1]);
}

const transformation spirv_step_swap_operands = {
    .name = "swap-operands",
    .operand_count = 1,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
