/* add-synonym ID OFFSET OPERAND FORM FRESH: sends the operand through operations that change no bit
 * of it. Floats take no arithmetic, which might flush a denormal or change a NaN. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/use.h"

enum { IDS_NEEDED = 8 }; /* by a select on a vector */

/* The types that a form suits. All but ANY are scalars or vectors. */
typedef enum domain { ANY, SELECTABLE, BOOLEANS, INTEGERS, SHADER_WORDS, CASTABLE } domain;

/* The second operand. KEY is an odd number that differs from step to step. */
typedef enum partner { NONE, ITSELF, ZERO, ONE, ALL_ONES, KEY, INVERSE_OF_KEY } partner;

typedef struct operation {
    uint16_t opcode;
    partner with;
} operation;

/* Logs hold a form's place in this table, so new ones go at the end. */
static const struct form {
    domain suits;
    operation operations[2];
} forms[] = {
    {ANY, {{SpvOpCopyObject, NONE}}},
    {SELECTABLE, {{SpvOpSelect, KEY}}},
    {CASTABLE, {{SpvOpBitcast, NONE}}},
    {INTEGERS, {{SpvOpIAdd, ZERO}}},
    {INTEGERS, {{SpvOpIMul, ONE}}},
    {INTEGERS, {{SpvOpSDiv, ONE}}},
    {INTEGERS, {{SpvOpBitwiseOr, ITSELF}}},
    {INTEGERS, {{SpvOpBitwiseAnd, ALL_ONES}}},
    {INTEGERS, {{SpvOpShiftRightArithmetic, ZERO}}},
    {INTEGERS, {{SpvOpIAdd, KEY}, {SpvOpISub, KEY}}},
    {INTEGERS, {{SpvOpBitwiseXor, KEY}, {SpvOpBitwiseXor, KEY}}},
    {INTEGERS, {{SpvOpIMul, KEY}, {SpvOpIMul, INVERSE_OF_KEY}}},
    {INTEGERS, {{SpvOpNot, NONE}, {SpvOpNot, NONE}}},
    {INTEGERS, {{SpvOpSNegate, NONE}, {SpvOpSNegate, NONE}}},
    {SHADER_WORDS, {{SpvOpBitReverse, NONE}, {SpvOpBitReverse, NONE}}},
    {BOOLEANS, {{SpvOpLogicalAnd, ONE}}},
    {BOOLEANS, {{SpvOpLogicalOr, ZERO}}},
    {BOOLEANS, {{SpvOpLogicalEqual, ONE}}},
    {BOOLEANS, {{SpvOpLogicalNotEqual, ONE}, {SpvOpLogicalNot, NONE}}},
};

static bool suits(const fuzz_subject *subject, domain wanted, const spirv_instruction *type)
{
    const spirv_instruction *scalar = spirv_scalar_of(subject->module, type->result);
    bool is_integer = scalar->opcode == SpvOpTypeInt;
    bool is_word =
        (is_integer || scalar->opcode == SpvOpTypeFloat) && scalar->operands[0] == SPIRV_WORD_BITS;
    switch (wanted) {
    case SELECTABLE:
        return spirv_is_scalar_or_vector(type);
    case BOOLEANS:
        return scalar->opcode == SpvOpTypeBool;
    case INTEGERS:
        return is_integer;
    case SHADER_WORDS:
        return is_integer && is_word && subject->editor->is_structured;
    case CASTABLE: /* to unsigned words */
        return is_word && (!is_integer || scalar->operands[1]);
    default:
        return true;
    }
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_use use;
    if (!spirv_propose_use(subject, random, NULL, operands, &use))
        return false;
    uint32_t form;
    do
        form = random_below(random, COUNT_OF(forms));
    while (!suits(subject, forms[form].suits, use.type));
    spirv_propose(subject, operands, form);
    spirv_propose_fresh(subject, operands, IDS_NEEDED);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    spirv_use use;
    const char *reason = spirv_use_obstacle(subject, step, IDS_NEEDED, &use);
    uint32_t form = step.operands[SPIRV_STEP_FORM];
    if (!reason && (form >= COUNT_OF(forms) || !suits(subject, forms[form].suits, use.type)))
        return SPIRV_WRONG_FORM;
    return reason;
}

/* Modulo 2^64, by Newton's method: an odd number is its own inverse to three bits. */
static uint64_t inverse_of(uint64_t odd)
{
    uint64_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    return inverse;
}

static spirv_id perform(spirv_builder *builder, operation what, spirv_id value, uint64_t key)
{
    const uint64_t bits[] = {
        [ONE] = 1, [ALL_ONES] = UINT64_MAX, [KEY] = key, [INVERSE_OF_KEY] = inverse_of(key)};
    spirv_id type = spirv_definition(builder->module, value)->type;
    spirv_id other =
        what.with <= ITSELF ? value : spirv_build_constant(builder, type, bits[what.with]);
    if (what.opcode == SpvOpSelect) {
        spirv_id boolean = spirv_build_global(builder, SpvOpTypeBool, 0, NULL, 0);
        return spirv_build_select(builder, spirv_build_constant(builder, boolean, 1), value, other);
    }
    if (what.opcode == SpvOpBitcast) {
        spirv_id word = SPIRV_BUILD_TYPE(builder, SpvOpTypeInt, SPIRV_WORD_BITS, false);
        spirv_id words = spirv_build_shaped_type(builder, word, type);
        value = SPIRV_BUILD(builder, SpvOpBitcast, words, value);
    }
    return spirv_build(builder, what.opcode, type, (const spirv_id[]){value, other},
                       what.with == NONE ? 1 : 2);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_builder builder;
    spirv_use use = spirv_begin_at_use(subject, step, &builder);
    const struct form *form = &forms[step.operands[SPIRV_STEP_FORM]];
    uint64_t key = spirv_key_for(subject->module, use.type->result, spirv_step_fresh(step));
    for (uint32_t i = 0; i < COUNT_OF(form->operations) && form->operations[i].opcode; i++)
        *use.operand = perform(&builder, form->operations[i], *use.operand, key);
}

const transformation spirv_step_add_synonym = {
    .name = "add-synonym",
    .operand_count = 5,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
