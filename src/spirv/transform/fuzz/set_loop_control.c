/* set-loop-control HEADER CONTROL PEEL PARTIAL: replaces a loop's control with hints. The last two
 * are the counts for PeelCount and PartialCount. Controls that make a promise are never set. */
#include "spirv/transform/fuzz/steps.h"

enum { HEADER, CONTROL, PEEL, PARTIAL };
enum {
    COUNTS = SpvLoopControlPeelCountMask | SpvLoopControlPartialCountMask,
    HINTS = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask | COUNTS,
    HIGHEST_PROPOSED_COUNT = 8,
};

static bool has_counts(const fuzz_subject *subject)
{
    return subject->module->version >= SPIRV_VERSION(1, 4);
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    static const uint32_t controls[] = {0, SpvLoopControlUnrollMask, SpvLoopControlDontUnrollMask};
    if (!spirv_propose_block(subject, random, spirv_labels_loop, operands))
        return false;
    uint32_t control = controls[random_below(random, COUNT_OF(controls))];
    if (has_counts(subject) && control != SpvLoopControlDontUnrollMask)
        control |= (uint32_t)random_next(random) & COUNTS;
    spirv_propose(subject, operands, control);
    for (uint32_t i = PEEL; i <= PARTIAL; i++)
        spirv_propose(subject, operands,
                      control & COUNTS ? 1 + random_below(random, HIGHEST_PROPOSED_COUNT) : 0);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *header = spirv_step_block(subject, step, HEADER);
    uint32_t control = step.operands[CONTROL];
    if (!header || !spirv_heads(header, SpvOpLoopMerge))
        return "there is no such loop header";
    if (control & ~(uint32_t)HINTS)
        return "only Unroll, DontUnroll, PeelCount and PartialCount can be set";
    if (control & SpvLoopControlDontUnrollMask && control != SpvLoopControlDontUnrollMask)
        return "DontUnroll goes with no other hint";
    if (control & COUNTS && !has_counts(subject))
        return "PeelCount and PartialCount need SPIR-V 1.4";
    return NULL;
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_instruction *merge = spirv_merge(spirv_step_block(subject, step, HEADER));
    uint32_t operands[5] = {merge->operands[0], merge->operands[1], step.operands[CONTROL]};
    uint32_t count = 3;
    if (step.operands[CONTROL] & SpvLoopControlPeelCountMask)
        operands[count++] = step.operands[PEEL];
    if (step.operands[CONTROL] & SpvLoopControlPartialCountMask)
        operands[count++] = step.operands[PARTIAL];
    spirv_set_operands(subject->module, merge, operands, count);
}

const transformation spirv_step_set_loop_control = {
    .name = "set-loop-control",
    .operand_count = 4,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
