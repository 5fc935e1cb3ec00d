/* set-function-control FUNCTION CONTROL: sets None, Inline or DontInline. Pure and Const stay. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/calls.h"

enum { HINTS = SpvFunctionControlInlineMask | SpvFunctionControlDontInlineMask };

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_instruction *call = spirv_draw(subject, random, spirv_is_call);
    if (!call)
        return false;
    spirv_propose(subject, operands, call->operands[0]);
    spirv_propose(subject, operands, random_below(random, HINTS));
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    if (!spirv_function_of(subject->module, step.operands[0]))
        return "there is no such function with a body";
    return step.operands[1] < HINTS ? NULL : "the control is not 0, 1 or 2";
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    uint32_t *control = &spirv_definition(subject->module, step.operands[0])->operands[0];
    *control = (*control & ~(uint32_t)HINTS) | step.operands[1];
}

const transformation spirv_step_set_function_control = {
    .name = "set-function-control",
    .operand_count = 2,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
