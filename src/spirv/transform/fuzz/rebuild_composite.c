/* rebuild-composite ID OFFSET OPERAND FORM FRESH: takes the operand apart, and puts it together. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/use.h"

enum { CONSTRUCT, INSERT, SHUFFLE, FORM_COUNT };
enum { MOST_PARTS = 16, IDS_NEEDED = 2 * MOST_PARTS + 1 };

static bool is_suitable(const fuzz_subject *subject, const spirv_use *use)
{
    uint32_t count = spirv_part_count(subject->module, use->type);
    return count > 0 && count <= MOST_PARTS;
}

static uint32_t form_count(const spirv_use *use)
{
    return use->type->opcode == SpvOpTypeVector ? FORM_COUNT : SHUFFLE;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_use use;
    if (!spirv_propose_use(subject, random, is_suitable, operands, &use))
        return false;
    spirv_propose(subject, operands, random_below(random, form_count(&use)));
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
        return "the operand is no composite of at most 16 parts";
    return step.operands[SPIRV_STEP_FORM] < form_count(&use) ? NULL : SPIRV_WRONG_FORM;
}

/* Turns the vector by one place, and then takes its components from that and the original in turn.
 */
static spirv_id shuffle(spirv_builder *builder, spirv_id vector, spirv_id type, uint32_t count)
{
    uint32_t words[2 + MOST_PARTS] = {vector, vector};
    for (uint32_t i = 0; i < count; i++)
        words[2 + i] = i + 1;
    words[0] = spirv_build(builder, SpvOpVectorShuffle, type, words, 2 + count);
    for (uint32_t i = 0; i < count; i++)
        words[2 + i] = i % 2 ? count + i : (i + count - 1) % count;
    return spirv_build(builder, SpvOpVectorShuffle, type, words, 2 + count);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_builder builder;
    spirv_use use = spirv_begin_at_use(subject, step, &builder);
    uint32_t form = step.operands[SPIRV_STEP_FORM];
    uint32_t count = spirv_part_count(subject->module, use.type);
    spirv_id type = use.type->result;
    if (form == SHUFFLE) {
        *use.operand = shuffle(&builder, *use.operand, type, count);
        return;
    }
    spirv_id parts[MOST_PARTS];
    for (uint32_t i = 0; i < count; i++) {
        spirv_id part = spirv_type_of_part(subject->module, use.type, i)->result;
        parts[i] = SPIRV_BUILD(&builder, SpvOpCompositeExtract, part, *use.operand, i);
    }
    if (form == CONSTRUCT) {
        *use.operand = spirv_build(&builder, SpvOpCompositeConstruct, type, parts, count);
        return;
    }
    *use.operand = spirv_build_null(&builder, type);
    for (uint32_t i = count; i-- > 0;)
        *use.operand = SPIRV_BUILD(&builder, SpvOpCompositeInsert, type, parts[i], *use.operand, i);
}

const transformation spirv_step_rebuild_composite = {
    .name = "rebuild-composite",
    .operand_count = 5,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
