/* obscure-constant ID OFFSET OPERAND FORM WITNESS FRESH: computes a constant operand from a hidden
 * condition, so that a compiler no longer knows it. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/use.h"
#include "spirv/transform/fuzz/values.h"

enum { WITNESS = SPIRV_STEP_FORM + 1, IDS_NEEDED = SPIRV_CONDITION_IDS + 8 };
enum { SELECT_FIRST, SELECT_SECOND, ADD_ZERO, FORM_COUNT };

static bool is_suitable(const fuzz_subject *subject, const spirv_use *use)
{
    (void)subject;
    return spirv_makes_constant(use->value) && spirv_is_scalar_or_vector(use->type);
}

static uint32_t form_count(const fuzz_subject *subject, const spirv_use *use)
{
    bool is_integer = spirv_scalar_of(subject->module, use->type->result)->opcode == SpvOpTypeInt;
    return is_integer ? FORM_COUNT : ADD_ZERO;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_use use;
    if (!spirv_propose_use(subject, random, is_suitable, operands, &use))
        return false;
    spirv_propose(subject, operands, random_below(random, form_count(subject, &use)));
    spirv_propose_witness(subject, random, use.place, operands);
    spirv_propose_fresh(subject, operands, IDS_NEEDED);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    spirv_use use;
    const char *reason = spirv_use_obstacle(subject, step, IDS_NEEDED, &use);
    if (reason)
        return reason;
    if (!is_suitable(subject, &use))
        return "the operand is no constant scalar or vector";
    if (step.operands[SPIRV_STEP_FORM] >= form_count(subject, &use))
        return SPIRV_WRONG_FORM;
    return spirv_witness_obstacle(subject, step.operands[WITNESS], use.place);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_builder builder;
    spirv_use use = spirv_begin_at_use(subject, step, &builder);
    uint32_t form = step.operands[SPIRV_STEP_FORM];
    spirv_id type = use.type->result;
    spirv_id fresh = spirv_step_fresh(step);
    spirv_witness witness = spirv_witness_at(subject, step.operands[WITNESS], use.place);
    spirv_id condition =
        spirv_hidden_condition(subject->module, use.place, witness, form == SELECT_FIRST, fresh);
    builder.next += SPIRV_CONDITION_IDS;

    spirv_id wrong =
        spirv_build_constant(&builder, type, spirv_key_for(subject->module, type, fresh));
    spirv_id right = form == ADD_ZERO ? spirv_build_constant(&builder, type, 0) : *use.operand;
    spirv_id chosen = form == SELECT_FIRST ? spirv_build_select(&builder, condition, right, wrong)
                                           : spirv_build_select(&builder, condition, wrong, right);
    *use.operand =
        form == ADD_ZERO ? SPIRV_BUILD(&builder, SpvOpIAdd, type, *use.operand, chosen) : chosen;
}

const transformation spirv_step_obscure_constant = {
    .name = "obscure-constant",
    .operand_count = 6,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
