/* split-block ID OFFSET FRESH: starts a new block at the instruction that stands OFFSET places
 * after the definition of ID. */
#include "spirv/transform/fuzz/steps.h"

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_instruction *place = spirv_draw(subject, random, spirv_may_start_block);
    if (!place)
        return false;
    spirv_propose_place(subject, operands, place);
    spirv_propose_fresh(subject, operands, 1);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_instruction *place = spirv_step_place(subject, step);
    if (!place)
        return "no block has such an instruction";
    const char *reason = spirv_cut_obstacle(subject, place);
    return reason ? reason : spirv_fresh_obstacle(subject, step, 1);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_cut(subject, spirv_step_place(subject, step), spirv_step_fresh(step));
}

const transformation spirv_step_split_block = {
    .name = "split-block",
    .operand_count = 3,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
