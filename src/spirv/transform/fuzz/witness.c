/* Compilers treat a branch on what differs between invocations as divergent, even if it never is.
 * So in a module with collective operations, a witness is the same for a whole workgroup. */
#include "spirv/transform/fuzz/witness.h"

#include "spirv/operands.h"
#include "spirv/transform/types.h"

enum { DEEPEST_CONDITION = 8, ONE_IN_FOR_CONDITIONS = 3 };

static bool holds_words(const spirv_module *module, spirv_id type_id)
{
    const spirv_instruction *type = spirv_definition(module, type_id);
    if (type && type->opcode == SpvOpTypeVector)
        type = spirv_definition(module, type->operands[0]);
    return type && (type->opcode == SpvOpTypeInt || type->opcode == SpvOpTypeFloat) &&
           type->operands[0] == SPIRV_WORD_BITS;
}

/* ---- Built-in variables ---- */

static bool is_usable_built_in(const fuzz_subject *subject, uint32_t which)
{
    if (which == SpvBuiltInWorkgroupId || which == SpvBuiltInNumWorkgroups)
        return true;
    return !subject->editor->has_collectives &&
           (which == SpvBuiltInGlobalInvocationId || which == SpvBuiltInLocalInvocationId ||
            which == SpvBuiltInLocalInvocationIndex);
}

/* Then any function may load it, whoever calls that. */
static bool is_in_every_interface(const spirv_module *module, spirv_id variable)
{
    for_each_in_list (entry, &module->sections[SPIRV_ENTRY_POINTS]) {
        bool is_listed = false;
        for_each_id (id, module, entry)
            is_listed |= *id == variable;
        if (!is_listed || entry->operands[0] != SpvExecutionModelGLCompute)
            return false;
    }
    return !spirv_declares(module, SpvCapabilityLinkage);
}

static bool is_input_of_words(const spirv_module *module, spirv_id id)
{
    const spirv_instruction *variable = spirv_definition_as(module, id, SpvOpVariable);
    const spirv_instruction *pointer = spirv_type_of(module, id);
    return variable && variable->operands[0] == SpvStorageClassInput && !variable->list->function &&
           pointer && pointer->opcode == SpvOpTypePointer &&
           holds_words(module, pointer->operands[1]);
}

void spirv_find_built_ins(fuzz_subject *subject)
{
    const spirv_module *module = subject->module;
    uint32_t seen = 0; /* a bit for each kind, of which the first variable is enough */
    for_each_in_list (note, &module->sections[SPIRV_ANNOTATIONS]) {
        if (note->opcode != SpvOpDecorate || note->operands[1] != SpvDecorationBuiltIn ||
            !is_usable_built_in(subject, note->operands[2]) || seen >> note->operands[2] & 1)
            continue;
        seen |= 1U << note->operands[2];
        spirv_id variable = note->operands[0];
        if (is_input_of_words(module, variable) && is_in_every_interface(module, variable))
            vector_push(module->memory, &subject->built_ins, variable);
    }
}

static bool is_built_in(const fuzz_subject *subject, spirv_id id)
{
    for (uint32_t i = 0; i < subject->built_ins.count; i++)
        if (subject->built_ins.items[i] == id)
            return true;
    return false;
}

/* ---- Loads ---- */

static bool is_suitable_load(const fuzz_subject *subject, const spirv_instruction *load)
{
    const spirv_module *module = subject->module;
    if (load->opcode != SpvOpLoad || !holds_words(module, load->type))
        return false;

    bool has_constant_indices = true;
    const spirv_instruction *pointer = spirv_definition(module, load->operands[0]);
    while (spirv_is_access_chain(pointer)) {
        for (uint32_t i = 1; i < pointer->count; i++)
            if (!spirv_definition_as(module, pointer->operands[i], SpvOpConstant))
                has_constant_indices = false;
        pointer = spirv_definition(module, pointer->operands[0]);
    }
    if (pointer->opcode != SpvOpVariable)
        return false;
    uint32_t storage = pointer->operands[0];
    if (storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant ||
        is_built_in(subject, pointer->result))
        return has_constant_indices || !subject->editor->has_collectives;
    return (storage == SpvStorageClassInput || storage == SpvStorageClassStorageBuffer) &&
           !subject->editor->has_collectives;
}

/* ---- Conditions whose outcome is known ---- */

/* Whether it is plain arithmetic on constants and suitable loads, as a hidden condition is. */
static bool is_uniform(const fuzz_subject *subject, spirv_id id, uint32_t depth)
{
    const spirv_instruction *value = spirv_definition(subject->module, id);
    if (spirv_makes_constant(value) || is_suitable_load(subject, value))
        return true;
    bool is_plain = value->opcode == SpvOpCompositeExtract || value->opcode == SpvOpBitcast ||
                    (value->opcode >= SpvOpSNegate && value->opcode <= SpvOpBitCount);
    if (!is_plain || value->count > 2 || depth == DEEPEST_CONDITION)
        return false;
    for_each_id (operand, subject->module, value)
        if (!is_uniform(subject, *operand, depth + 1))
            return false;
    return true;
}

static spirv_witness known_condition(const fuzz_subject *subject, spirv_id condition, bool holds)
{
    const spirv_instruction *type = spirv_type_of(subject->module, condition);
    if (!type || type->opcode != SpvOpTypeBool ||
        spirv_definition_as(subject->module, condition, SpvOpUndef) ||
        (subject->editor->has_collectives && !is_uniform(subject, condition, 0)))
        return (spirv_witness){0};
    return (spirv_witness){holds ? SPIRV_TRUE_CONDITION : SPIRV_FALSE_CONDITION, condition};
}

/* What the only way into the block says of a condition, if anything. */
static spirv_witness condition_on_entry(const fuzz_subject *subject,
                                        const spirv_structure *structure, uint32_t node)
{
    const spirv_cfg *cfg = &structure->branches;
    if (spirv_predecessor_count(structure, node) != 1)
        return (spirv_witness){0};
    const spirv_instruction *branch = spirv_terminator(cfg->blocks[cfg->dominators.parent[node]]);
    if (branch->opcode != SpvOpBranchConditional || branch->operands[1] == branch->operands[2])
        return (spirv_witness){0};
    return known_condition(subject, branch->operands[0],
                           branch->operands[1] == cfg->blocks[node]->id);
}

/* The other operand, if `value` is this operation on that and the constant 1. */
static const spirv_instruction *with_one(const spirv_module *module, const spirv_instruction *value,
                                         uint32_t opcode)
{
    if (!value || value->opcode != opcode)
        return NULL;
    const spirv_instruction *one = spirv_definition_as(module, value->operands[1], SpvOpConstant);
    return one && one->count == 1 && one->operands[0] == 1
               ? spirv_definition(module, value->operands[0])
               : NULL;
}

/* Whether it asks if x * (x + k) is odd, or is not, as the conditions of values.c do. */
static bool tests_parity(const spirv_module *module, const spirv_instruction *test)
{
    if (test->opcode != SpvOpIEqual && test->opcode != SpvOpINotEqual)
        return false;
    const spirv_instruction *product =
        with_one(module, with_one(module, test, test->opcode), SpvOpBitwiseAnd);
    if (!product || product->opcode != SpvOpIMul)
        return false;
    spirv_id x = product->operands[0];
    const spirv_instruction *sum = spirv_definition_as(module, product->operands[1], SpvOpIAdd);
    if (!sum || sum->operands[0] != x || spirv_definition_as(module, x, SpvOpUndef))
        return false;
    const spirv_instruction *k = spirv_definition_as(module, sum->operands[1], SpvOpConstant);
    return k && k->operands[0] % 2 == 1;
}

/* ---- Witnesses ---- */

/* What is known for the instructions that this one dominates. A label stands for the way in. */
static spirv_witness witness_from(const fuzz_subject *subject, const spirv_structure *structure,
                                  const spirv_instruction *instruction)
{
    if (instruction->opcode == SpvOpLabel)
        return condition_on_entry(subject, structure, instruction->list->block->index);
    if (tests_parity(subject->module, instruction))
        return known_condition(subject, instruction->result, instruction->opcode == SpvOpINotEqual);
    if (is_suitable_load(subject, instruction))
        return (spirv_witness){SPIRV_LOADED_NUMBER, instruction->result};
    return (spirv_witness){0};
}

/* A condition, or else a load. Gives 0 if there is none. */
static spirv_id draw(fuzz_subject *subject, random_source *random, const spirv_instruction *place,
                     bool wants_condition)
{
    const spirv_structure *structure = spirv_structure_around(subject, place->list->block);
    spirv_id drawn = 0;
    uint32_t count = 0;
    while ((place = spirv_dominating(structure, place)) != NULL) {
        spirv_witness found = witness_from(subject, structure, place);
        if (found.id && spirv_is_condition(found) == wants_condition &&
            random_below(random, ++count) == 0)
            drawn = found.id;
    }
    return drawn;
}

/* Having none comes last, since a compiler that knows the specialization folds the condition. */
void spirv_propose_witness(fuzz_subject *subject, random_source *random,
                           const spirv_instruction *place, index_vector *operands)
{
    spirv_id drawn = 0;
    if (random_below(random, ONE_IN_FOR_CONDITIONS) == 0)
        drawn = draw(subject, random, place, true);
    if (!drawn)
        drawn = draw(subject, random, place, false);
    if (!drawn && subject->built_ins.count > 0)
        drawn = subject->built_ins.items[random_below(random, subject->built_ins.count)];
    spirv_propose(subject, operands, drawn);
}

spirv_witness spirv_witness_at(fuzz_subject *subject, spirv_id id, const spirv_instruction *place)
{
    if (id == 0)
        return (spirv_witness){0};
    if (is_built_in(subject, id))
        return (spirv_witness){SPIRV_BUILT_IN_VARIABLE, id};

    const spirv_structure *structure = spirv_structure_around(subject, place->list->block);
    while ((place = spirv_dominating(structure, place)) != NULL) {
        spirv_witness found = witness_from(subject, structure, place);
        if (found.id == id)
            return found;
    }
    return (spirv_witness){0};
}

const char *spirv_witness_obstacle(fuzz_subject *subject, spirv_id id,
                                   const spirv_instruction *place)
{
    return spirv_witness_at(subject, id, place).id == id
               ? NULL
               : "its witness is no suitable load, built-in or condition, or does not dominate "
                 "the new branch";
}
