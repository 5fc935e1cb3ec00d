/* pass-through-composite ID OFFSET OPERAND FORM POSITION FRESH: puts the operand into a new
 * composite, at that position and among zeros, and takes it out again. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/use.h"

enum { POSITION = SPIRV_STEP_FORM + 1, MOST_PARTS = 4, IDS_NEEDED = 8 };

typedef enum method { CONSTRUCT, INSERT, INSERT_DYNAMIC } method;

/* Logs hold a form's place in this table. The forms of larger types come first. */
static const struct form {
    uint16_t type;
    method fill;
} forms[] = {
    {SpvOpTypeStruct, CONSTRUCT},      {SpvOpTypeStruct, INSERT},    {SpvOpTypeArray, CONSTRUCT},
    {SpvOpTypeArray, INSERT},          {SpvOpTypeVector, CONSTRUCT}, {SpvOpTypeVector, INSERT},
    {SpvOpTypeVector, INSERT_DYNAMIC},
};
enum { FORMS_WITHOUT_VECTORS = 4 };

/* An array or a struct is left out, since each step could make it four times as large. */
static bool is_suitable(const fuzz_subject *subject, const spirv_use *use)
{
    (void)subject;
    return use->type->opcode != SpvOpTypeArray && use->type->opcode != SpvOpTypeStruct;
}

static uint32_t form_count(const fuzz_subject *subject, const spirv_use *use)
{
    return spirv_part_count(subject->module, use->type) ? FORMS_WITHOUT_VECTORS : COUNT_OF(forms);
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_use use;
    if (!spirv_propose_use(subject, random, is_suitable, operands, &use))
        return false;
    spirv_propose(subject, operands, random_below(random, form_count(subject, &use)));
    spirv_propose(subject, operands, random_below(random, MOST_PARTS));
    spirv_propose_fresh(subject, operands, IDS_NEEDED);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    spirv_use use;
    const char *reason = spirv_use_obstacle(subject, step, IDS_NEEDED, &use);
    if (reason)
        return reason;
    if (!is_suitable(subject, &use) || step.operands[SPIRV_STEP_FORM] >= form_count(subject, &use))
        return SPIRV_WRONG_FORM;
    return step.operands[POSITION] < MOST_PARTS ? NULL : "the position is not from 0 to 3";
}

static spirv_id build_type(spirv_builder *builder, uint32_t opcode, spirv_id part, uint32_t count)
{
    if (opcode == SpvOpTypeStruct)
        return spirv_build_global(builder, opcode, 0,
                                  (const spirv_id[MOST_PARTS]){part, part, part, part}, count);
    uint32_t length = opcode == SpvOpTypeArray ? spirv_build_word(builder, count) : count;
    return SPIRV_BUILD_TYPE(builder, opcode, part, length);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_builder builder;
    spirv_use use = spirv_begin_at_use(subject, step, &builder);
    const struct form *form = &forms[step.operands[SPIRV_STEP_FORM]];
    uint32_t position = step.operands[POSITION];
    uint32_t count = MAX(position + 1, 2);
    spirv_id part = use.type->result;
    spirv_id type = build_type(&builder, form->type, part, count);
    spirv_id zero = spirv_build_null(&builder, form->fill == CONSTRUCT ? part : type);

    spirv_id whole;
    if (form->fill == CONSTRUCT) {
        spirv_id parts[MOST_PARTS] = {zero, zero, zero, zero};
        parts[position] = *use.operand;
        whole = spirv_build(&builder, SpvOpCompositeConstruct, type, parts, count);
    } else if (form->fill == INSERT) {
        whole = SPIRV_BUILD(&builder, SpvOpCompositeInsert, type, *use.operand, zero, position);
    } else {
        position = spirv_build_word(&builder, position);
        whole = SPIRV_BUILD(&builder, SpvOpVectorInsertDynamic, type, zero, *use.operand, position);
    }
    uint32_t extract =
        form->fill == INSERT_DYNAMIC ? SpvOpVectorExtractDynamic : SpvOpCompositeExtract;
    *use.operand = SPIRV_BUILD(&builder, extract, part, whole, position);
}

const transformation spirv_step_pass_through_composite = {
    .name = "pass-through-composite",
    .operand_count = 6,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
