#include "spirv/transform/fuzz/values.h"

enum { WORD_BITS = 32, UNSIGNED = 0 };

/* ---- Types and constants ---- */

static spirv_id find_or_add(spirv_module *module, uint32_t opcode, spirv_id type,
                            const uint32_t *operands, uint32_t count, spirv_id fresh)
{
    spirv_list *globals = &module->sections[SPIRV_GLOBALS];
    for_each_in_list (global, globals)
        if (global->opcode == opcode && global->type == type && global->count == count &&
            (count == 0 || memcmp(global->operands, operands, count * sizeof *operands) == 0))
            return global->result;
    spirv_append(globals, spirv_instruction_new(module, opcode, type, fresh, operands, count));
    return fresh;
}

static bool is_number(const spirv_instruction *type)
{
    return type->opcode == SpvOpTypeInt || type->opcode == SpvOpTypeFloat;
}

/* Narrow numbers may be declared for storage alone. */
bool spirv_has_zero(const spirv_module *module, spirv_id type)
{
    const spirv_instruction *inner = spirv_definition(module, type);
    while (inner && (inner->opcode == SpvOpTypeVector || inner->opcode == SpvOpTypeMatrix))
        inner = spirv_definition(module, inner->operands[0]);
    return inner && (inner->opcode == SpvOpTypeBool ||
                     (is_number(inner) && inner->operands[0] >= WORD_BITS));
}

spirv_id spirv_zero(spirv_module *module, spirv_id type, spirv_id fresh)
{
    return find_or_add(module, SpvOpConstantNull, type, NULL, 0, fresh);
}

/* ---- Witnesses ---- */

/* The type of the value, or of its lanes. */
static const spirv_instruction *scalar_type_of(const spirv_module *module, spirv_id value)
{
    const spirv_instruction *type = spirv_type_of(module, value);
    return type && type->opcode == SpvOpTypeVector ? spirv_definition(module, type->operands[0])
                                                   : type;
}

/* Compilers treat a branch on what differs between invocations as divergent, even if it never is.
 * So near collective operations a witness is the same for all. */
static bool is_witness(const fuzz_subject *subject, const spirv_instruction *load)
{
    const spirv_module *module = subject->module;
    const spirv_instruction *type =
        load->opcode == SpvOpLoad ? scalar_type_of(module, load->result) : NULL;
    if (!type || !is_number(type) || type->operands[0] != WORD_BITS)
        return false;

    bool is_uniform = true;
    const spirv_instruction *pointer = spirv_definition(module, load->operands[0]);
    while (pointer->opcode == SpvOpAccessChain || pointer->opcode == SpvOpInBoundsAccessChain) {
        for (uint32_t i = 1; i < pointer->count; i++)
            is_uniform =
                is_uniform && spirv_definition_as(module, pointer->operands[i], SpvOpConstant);
        pointer = spirv_definition(module, pointer->operands[0]);
    }
    if (pointer->opcode != SpvOpVariable)
        return false;
    uint32_t storage = pointer->operands[0];
    if (storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant)
        return is_uniform || !subject->editor->has_collectives;
    return (storage == SpvStorageClassInput || storage == SpvStorageClassStorageBuffer) &&
           !subject->editor->has_collectives;
}

/* The instruction that runs last before this one on every path, or NULL. */
static const spirv_instruction *dominating(const spirv_cfg *cfg, const spirv_instruction *place)
{
    if (place->previous)
        return place->previous;
    uint32_t above = cfg->dominators.parent[place->list->block->index];
    return above == NO_INDEX ? NULL : spirv_terminator(cfg->blocks[above]);
}

void spirv_propose_witness(fuzz_subject *subject, random_source *random,
                           const spirv_instruction *place, index_vector *operands)
{
    const spirv_cfg *cfg = &spirv_structure_around(subject, place->list->block)->branches;
    spirv_id drawn = 0;
    uint32_t count = 0;
    while ((place = dominating(cfg, place)) != NULL)
        if (is_witness(subject, place) && random_below(random, ++count) == 0)
            drawn = place->result;
    spirv_propose(subject, operands, drawn);
}

const char *spirv_witness_obstacle(fuzz_subject *subject, spirv_id witness,
                                   const spirv_instruction *place)
{
    if (witness == 0)
        return NULL;
    const spirv_cfg *cfg = &spirv_structure_around(subject, place->list->block)->branches;
    while ((place = dominating(cfg, place)) != NULL)
        if (place->result == witness)
            return is_witness(subject, place) ? NULL : "its witness is not a suitable load";
    return "its witness does not dominate the new branch";
}

/* ---- Conditions ---- */

/* Each piece has its own place in the run of ids. */
enum { BOOL, WORD, ONE, ODD, UNKNOWN, LANE, BITS, SUM, PRODUCT, PARITY, CONDITION };
_Static_assert(CONDITION + 1 == SPIRV_CONDITION_IDS, "the run holds every piece");

static spirv_id emit(spirv_instruction *place, spirv_instruction *instruction)
{
    spirv_insert_before(place, instruction);
    return instruction->result;
}

static spirv_id bits_of(spirv_module *module, spirv_instruction *place, spirv_id value,
                        spirv_id word, spirv_id fresh)
{
    spirv_id scalar = scalar_type_of(module, value)->result;
    if (spirv_definition(module, value)->type != scalar)
        value =
            emit(place, SPIRV_NEW(module, SpvOpCompositeExtract, scalar, fresh + LANE, value, 0));
    return scalar == word ? value
                          : emit(place, SPIRV_NEW(module, SpvOpBitcast, word, fresh + BITS, value));
}

/* k differs from step to step, so that one condition does not settle the next. */
spirv_id spirv_hidden_condition(spirv_module *module, spirv_instruction *place, spirv_id witness,
                                bool outcome, spirv_id fresh)
{
    static const uint32_t word_type[] = {WORD_BITS, UNSIGNED};
    spirv_id boolean = find_or_add(module, SpvOpTypeBool, 0, NULL, 0, fresh + BOOL);
    spirv_id word = find_or_add(module, SpvOpTypeInt, 0, word_type, 2, fresh + WORD);
    spirv_id one = find_or_add(module, SpvOpConstant, word, &(uint32_t){1}, 1, fresh + ONE);
    spirv_id k = find_or_add(module, SpvOpConstant, word, &(uint32_t){fresh | 1}, 1, fresh + ODD);
    spirv_id x = witness ? bits_of(module, place, witness, word, fresh)
                         : find_or_add(module, SpvOpSpecConstant, word, &(uint32_t){SPIRV_MAGIC}, 1,
                                       fresh + UNKNOWN);

    spirv_id sum = emit(place, SPIRV_NEW(module, SpvOpIAdd, word, fresh + SUM, x, k));
    spirv_id product = emit(place, SPIRV_NEW(module, SpvOpIMul, word, fresh + PRODUCT, x, sum));
    spirv_id parity =
        emit(place, SPIRV_NEW(module, SpvOpBitwiseAnd, word, fresh + PARITY, product, one));
    uint32_t test = outcome ? SpvOpINotEqual : SpvOpIEqual;
    return emit(place, SPIRV_NEW(module, test, boolean, fresh + CONDITION, parity, one));
}
