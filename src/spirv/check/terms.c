/* Holds an instruction to the terms of its rule. */

#include "base/text.h"
#include "spirv/check/instructions/instructions.h"

static uint32_t width_bit(uint32_t width)
{
    return width >= 8 && width <= 64 && is_power_of_two(width) ? BITS8 * (width / 8) : 0;
}

static uint32_t length_bit(uint32_t length)
{
    if (length >= 2 && length <= 4)
        return (uint32_t)OF2 << (length - 2);
    return length == 8 || length == 16 ? OF8_OR_16 : length == 0 ? ANY_LENGTH : 0;
}

bool spirv_fits(const spirv_type *type, spirv_term term)
{
    if (!(term & (ANY_CLASS | ANY_SHAPE)))
        return true;
    return (type->shape & spirv_shapes_of(term)) &&
           (!(term & ANY_CLASS) || (type->scalar_class & term)) &&
           (!(term & ANY_WIDTH) || (width_bit(type->width) & term)) &&
           (!(term & ANY_LENGTH) || type->shape == SCALAR || (length_bit(type->length) & term));
}

bool spirv_values_differ(const spirv_checker *checker, spirv_id first, spirv_id second)
{
    uint64_t x, y;
    return spirv_integer_value(&checker->facts, first, &x) &&
           spirv_integer_value(&checker->facts, second, &y) && x != y;
}

void spirv_require_fit(spirv_checker *checker, const char *what, const spirv_type *type,
                       spirv_term term)
{
    require(spirv_fits(type, term), "%s must be %s, not %s", what, spirv_term_text(checker, term),
            TYPE(type));
}

void spirv_require_type(spirv_checker *checker, uint32_t index, const spirv_type *type,
                        const char *why)
{
    require(type_at(checker, index) == type || (index != RESULT && index >= checker->count),
            "%s must have the type of %s, %s, not %s", OPERAND(index), why, TYPE(type),
            TYPE(type_at(checker, index)));
}

static const char *subject(const spirv_checker *checker, uint32_t index, spirv_term term)
{
    return term & POINTER_TO
               ? text_format(checker->module->memory, "what %s points to", OPERAND(index))
               : OPERAND(index);
}

static void require_relations(spirv_checker *checker, uint32_t index, const spirv_type *type,
                              spirv_term term)
{
    uint32_t other_index = term & AS_FIRST ? 0 : RESULT;
    const spirv_type *other = type_at(checker, other_index);
    const char *lacking = NULL;
    if ((term & SAME) && type != other)
        lacking = "the type of";
    else if ((term & SAME_LENGTH) && ((type->shape == COOP) != (other->shape == COOP) ||
                                      !lengths_agree(type->length, other->length)))
        lacking = "as many components as";
    else if ((term & SAME_WIDTH) && type->width != other->width)
        lacking = "the bit width of";
    else if ((term & SAME_SCALAR) && type->scalar != other->scalar)
        lacking = "the type of scalar of";
    else if ((term & OTHER_WIDTH) && (type->scalar_class & INT ? type->width == other->width
                                                               : type->scalar == other->scalar))
        lacking = "another bit width than";
    require(!lacking, "%s must have %s %s, %s, but has %s", subject(checker, index, term), lacking,
            OPERAND(other_index), TYPE(other), TYPE(type));
    if ((term & SAME_LENGTH) && type->shape == COOP)
        spirv_require_same_cooperative_shape(checker, type, other);
}

static uint32_t opcode_asked_by(spirv_term special)
{
    static const uint16_t opcodes[] = {
        [VOID / FIRST_SPECIAL] = SpvOpTypeVoid,
        [IMAGE / FIRST_SPECIAL] = SpvOpTypeImage,
        [SAMPLER / FIRST_SPECIAL] = SpvOpTypeSampler,
        [SAMPLED_IMAGE / FIRST_SPECIAL] = SpvOpTypeSampledImage,
        [ARRAY / FIRST_SPECIAL] = SpvOpTypeArray,
        [STRUCT / FIRST_SPECIAL] = SpvOpTypeStruct,
        [EVENT / FIRST_SPECIAL] = SpvOpTypeEvent,
        [PIPE / FIRST_SPECIAL] = SpvOpTypePipe,
        [PIPE_STORAGE / FIRST_SPECIAL] = SpvOpTypePipeStorage,
        [RESERVE_ID / FIRST_SPECIAL] = SpvOpTypeReserveId,
        [NAMED_BARRIER / FIRST_SPECIAL] = SpvOpTypeNamedBarrier,
        [ACCELERATION_STRUCTURE / FIRST_SPECIAL] = SpvOpTypeAccelerationStructureKHR,
        [RAY_QUERY / FIRST_SPECIAL] = SpvOpTypeRayQueryKHR,
        [HIT_OBJECT_NV / FIRST_SPECIAL] = SpvOpTypeHitObjectNV,
        [HIT_OBJECT_EXT / FIRST_SPECIAL] = SpvOpTypeHitObjectEXT,
        [TENSOR / FIRST_SPECIAL] = SpvOpTypeTensorARM,
        [TENSOR_LAYOUT / FIRST_SPECIAL] = SpvOpTypeTensorLayoutNV,
        [TENSOR_VIEW / FIRST_SPECIAL] = SpvOpTypeTensorViewNV,
        [GRAPH / FIRST_SPECIAL] = SpvOpTypeGraphARM,
    };
    return opcodes[special / FIRST_SPECIAL];
}

static void require_value(spirv_checker *checker, uint32_t index, spirv_term term)
{
    const spirv_type *type = type_at(checker, index);
    require(type->id, "%s is no value", OPERAND(index));
    if (term & POINTER_TO) {
        require(spirv_is_pointer(type), "%s must be a pointer, not %s", OPERAND(index), TYPE(type));
        if (type->opcode == SpvOpTypeUntypedPointerKHR)
            return;
        type = type->element;
    }
    require(term < FIRST_SPECIAL || type->opcode == opcode_asked_by(term),
            "%s must be of an %s, not %s", subject(checker, index, term),
            spirv_opcode_name(opcode_asked_by(term)), TYPE(type));
    require(type->scalar_class != SPIRV_ENCODED_FLOAT || (term & ANY_FLOAT) != FLOAT,
            "%s cannot be of %s: only floats without an encoding will do",
            subject(checker, index, term), TYPE(type));
    require(spirv_fits(type, term), "%s must be %s, not %s", subject(checker, index, term),
            spirv_term_text(checker, term), TYPE(type));
    if (term & (SAME | SAME_LENGTH | SAME_WIDTH | SAME_SCALAR | OTHER_WIDTH))
        require_relations(checker, index, type, term);
    require(!(term & CONSTANT) || is_constant_at(checker, index), "%s must be a constant",
            OPERAND(index));
}

void spirv_require_term(spirv_checker *checker, uint32_t index, spirv_term term)
{
    if (term == NONE || (index != RESULT && index >= checker->count))
        return;
    if (term == EXECUTION_SCOPE)
        spirv_check_execution_scope(checker, index);
    else if (term == MEMORY_SCOPE)
        spirv_check_memory_scope(checker, index);
    else if (term == SEMANTICS)
        spirv_check_semantics(checker, index);
    else if (term == A_TYPE)
        require(type_named_at(checker, index)->id, "%s is no type", OPERAND(index));
    else
        require_value(checker, index, term);
}

void spirv_apply_rule(spirv_checker *checker, const spirv_rule *rule)
{
    spirv_require_term(checker, RESULT, rule->terms[0]);
    for (uint32_t i = 0; i < MIN(checker->count, COUNT_OF(rule->terms) - 1); i++)
        spirv_require_term(checker, i, rule->terms[i + 1]);
    if (rule->check)
        rule->check(checker);
    if (rule->stages)
        spirv_require_stages(checker, NULL, rule->stages, "it");
}

void spirv_index_rules(spirv_checker *checker)
{
    static const spirv_rule_table *const tables[] = {
        &spirv_annotation_rules, &spirv_arithmetic_rules, &spirv_atomic_rules,
        &spirv_chain_rules,      &spirv_composite_rules,  &spirv_constant_rules,
        &spirv_control_rules,    &spirv_conversion_rules, &spirv_cooperative_rules,
        &spirv_extended_rules,   &spirv_graph_rules,      &spirv_group_rules,
        &spirv_image_rules,      &spirv_memory_rules,     &spirv_mode_rules,
        &spirv_pipe_rules,       &spirv_ray_rules,        &spirv_stage_rules,
        &spirv_tensor_rules,     &spirv_type_rules,       &spirv_variable_rules,
        &spirv_qualcomm_rules,
    };
    assert(spirv_kinds[SPIRV_KIND_Op].first == 0);
    checker->rules =
        arena_zeroed(checker->lasting, const spirv_rule *, spirv_kinds[SPIRV_KIND_Op].count);
    for (uint32_t i = 0; i < COUNT_OF(tables); i++) {
        for (uint32_t k = 0; k < tables[i]->count; k++) {
            const spirv_entry *entry = spirv_opcode_entry(tables[i]->rules[k].opcode);
            assert(!entry || !checker->rules[entry - spirv_entries]);
            if (entry) /* an older grammar lacks some */
                checker->rules[entry - spirv_entries] = &tables[i]->rules[k];
        }
    }
}

void spirv_check_instruction(spirv_checker *checker)
{
    if (checker->entry->family == SPIRV_FAMILY_TYPE)
        spirv_check_type_is_unique(checker);
    const spirv_rule *rule = checker->rules[checker->entry - spirv_entries];
    if (rule)
        spirv_apply_rule(checker, rule);
}
