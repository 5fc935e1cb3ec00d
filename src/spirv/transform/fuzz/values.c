#include "spirv/transform/fuzz/values.h"

#include "spirv/transform/types.h"

enum { UNSIGNED = 0 };

/* ---- Types and constants ---- */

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
                     (is_number(inner) && inner->operands[0] >= SPIRV_WORD_BITS));
}

spirv_id spirv_zero(spirv_module *module, spirv_id type, spirv_id fresh)
{
    return spirv_find_or_add(module, SpvOpConstantNull, type, NULL, 0, fresh);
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
    const spirv_instruction *type = spirv_type_of(module, value);
    spirv_id scalar = type->opcode == SpvOpTypeVector ? type->operands[0] : type->result;
    if (type->result != scalar)
        value =
            emit(place, SPIRV_NEW(module, SpvOpCompositeExtract, scalar, fresh + LANE, value, 0));
    return scalar == word ? value
                          : emit(place, SPIRV_NEW(module, SpvOpBitcast, word, fresh + BITS, value));
}

static spirv_id unknown_word(spirv_module *module, spirv_instruction *place, spirv_witness witness,
                             spirv_id word, spirv_id fresh)
{
    if (witness.kind == SPIRV_NO_WITNESS)
        return spirv_find_or_add(module, SpvOpSpecConstant, word, &(uint32_t){SPIRV_MAGIC}, 1,
                                 fresh + UNKNOWN);
    spirv_id number = witness.id;
    if (witness.kind == SPIRV_BUILT_IN_VARIABLE) {
        spirv_id type = spirv_type_of(module, witness.id)->operands[1];
        number = emit(place, SPIRV_NEW(module, SpvOpLoad, type, fresh + UNKNOWN, witness.id));
    }
    return bits_of(module, place, number, word, fresh);
}

/* k differs from step to step, so that one condition does not settle the next. */
static spirv_id test_parity(spirv_module *module, spirv_instruction *place, spirv_witness witness,
                            bool outcome, spirv_id fresh)
{
    static const uint32_t word_type[] = {SPIRV_WORD_BITS, UNSIGNED};
    spirv_id boolean = spirv_find_or_add(module, SpvOpTypeBool, 0, NULL, 0, fresh + BOOL);
    spirv_id word = spirv_find_or_add(module, SpvOpTypeInt, 0, word_type, 2, fresh + WORD);
    spirv_id one = spirv_find_or_add(module, SpvOpConstant, word, &(uint32_t){1}, 1, fresh + ONE);
    spirv_id k =
        spirv_find_or_add(module, SpvOpConstant, word, &(uint32_t){fresh | 1}, 1, fresh + ODD);
    spirv_id x = unknown_word(module, place, witness, word, fresh);

    spirv_id sum = emit(place, SPIRV_NEW(module, SpvOpIAdd, word, fresh + SUM, x, k));
    spirv_id product = emit(place, SPIRV_NEW(module, SpvOpIMul, word, fresh + PRODUCT, x, sum));
    spirv_id parity =
        emit(place, SPIRV_NEW(module, SpvOpBitwiseAnd, word, fresh + PARITY, product, one));
    uint32_t test = outcome ? SpvOpINotEqual : SpvOpIEqual;
    return emit(place, SPIRV_NEW(module, test, boolean, fresh + CONDITION, parity, one));
}

spirv_id spirv_hidden_condition(spirv_module *module, spirv_instruction *place,
                                spirv_witness witness, bool outcome, spirv_id fresh)
{
    if (!spirv_is_condition(witness))
        return test_parity(module, place, witness, outcome, fresh);
    if (outcome == (witness.kind == SPIRV_TRUE_CONDITION))
        return witness.id;
    spirv_id boolean = spirv_definition(module, witness.id)->type;
    return emit(place, SPIRV_NEW(module, SpvOpLogicalNot, boolean, fresh + CONDITION, witness.id));
}
