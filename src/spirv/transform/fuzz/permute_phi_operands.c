/* permute-phi-operands PHI PLACE...: reorders a phi's pairs. Each PLACE, counted from 0, says which
 * of the old pairs comes next. */
#include "spirv/transform/fuzz/steps.h"

static bool is_choice(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpPhi && instruction->count > 2;
}

/* Sattolo's shuffle, which leaves no pair where it was. */
static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_instruction *phi = spirv_draw(subject, random, is_choice);
    if (!phi)
        return false;
    spirv_propose(subject, operands, phi->result);
    for (uint32_t i = 0; i < phi->count / 2U; i++) {
        spirv_propose(subject, operands, i);
        uint32_t other = random_below(random, i);
        SWAP(operands->items[1 + i], operands->items[1 + other]);
    }
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_instruction *phi = spirv_definition_as(subject->module, step.operands[0], SpvOpPhi);
    if (!phi)
        return "there is no such phi";
    uint32_t pairs = phi->count / 2U;
    if (step.operand_count != 1 + pairs)
        return "the phi has another number of pairs";
    arena_reset(&subject->editor->scratch);
    bitset seen = bitset_new(&subject->editor->scratch, pairs);
    for (uint32_t i = 1; i <= pairs; i++)
        if (step.operands[i] >= pairs || !bitset_insert(seen, step.operands[i]))
            return "the places are no permutation";
    return NULL;
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_instruction *phi = spirv_definition(subject->module, step.operands[0]);
    const uint32_t *old =
        arena_copy(&subject->editor->scratch, phi->operands, phi->count * sizeof *old);
    for (uint32_t i = 0; i < phi->count; i++)
        phi->operands[i] = old[2 * step.operands[1 + i / 2] + i % 2];
}

const transformation spirv_step_permute_phi_operands = {
    .name = "permute-phi-operands",
    .operand_count = 2,
    .takes_more = true,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
