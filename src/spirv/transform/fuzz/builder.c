#include "spirv/transform/fuzz/builder.h"

#include "base/random.h"

spirv_id spirv_build(spirv_builder *builder, uint32_t opcode, spirv_id type,
                     const uint32_t *operands, uint32_t count)
{
    spirv_id result = type ? builder->next++ : 0;
    spirv_insert_before(builder->place, spirv_instruction_new(builder->module, opcode, type, result,
                                                              operands, count));
    return result;
}

spirv_id spirv_build_global(spirv_builder *builder, uint32_t opcode, spirv_id type,
                            const uint32_t *operands, uint32_t count)
{
    spirv_module *module = builder->module;
    spirv_id result = builder->next++;
    if (opcode != SpvOpTypeArray && opcode != SpvOpTypeStruct)
        return spirv_find_or_add(module, opcode, type, operands, count, result);
    spirv_append(&module->sections[SPIRV_GLOBALS],
                 spirv_instruction_new(module, opcode, type, result, operands, count));
    return result;
}

spirv_id spirv_build_null(spirv_builder *builder, spirv_id type)
{
    return spirv_build_global(builder, SpvOpConstantNull, type, NULL, 0);
}

/* A narrow number fills its word with its sign, if it has one, and else with zeros. */
static spirv_id build_scalar(spirv_builder *builder, const spirv_instruction *type, uint64_t bits)
{
    if (type->opcode == SpvOpTypeBool)
        return spirv_build_global(builder, bits & 1 ? SpvOpConstantTrue : SpvOpConstantFalse,
                                  type->result, NULL, 0);
    uint32_t width = type->operands[0];
    uint64_t mask = UINT64_MAX >> (64 - width);
    bool is_negative = type->opcode == SpvOpTypeInt && type->operands[1] && bits >> (width - 1) & 1;
    bits = is_negative ? bits | ~mask : bits & mask;
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> SPIRV_WORD_BITS)};
    return spirv_build_global(builder, SpvOpConstant, type->result, words,
                              width > SPIRV_WORD_BITS ? 2 : 1);
}

static const spirv_id *repeated(spirv_builder *builder, spirv_id id, uint32_t count)
{
    spirv_id *ids = arena_array(builder->module->memory, spirv_id, count);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = id;
    return ids;
}

static uint32_t component_count(const spirv_builder *builder, spirv_id type)
{
    return spirv_part_count(builder->module, spirv_definition(builder->module, type));
}

spirv_id spirv_build_constant(spirv_builder *builder, spirv_id type, uint64_t bits)
{
    spirv_id scalar = build_scalar(builder, spirv_scalar_of(builder->module, type), bits);
    uint32_t count = component_count(builder, type);
    if (count > 0)
        return spirv_build_global(builder, SpvOpConstantComposite, type,
                                  repeated(builder, scalar, count), count);
    builder->next++;
    return scalar;
}

spirv_id spirv_build_word(spirv_builder *builder, uint32_t word)
{
    spirv_id type = SPIRV_BUILD_TYPE(builder, SpvOpTypeInt, SPIRV_WORD_BITS, false);
    return spirv_build_constant(builder, type, word);
}

spirv_id spirv_build_shaped_type(spirv_builder *builder, spirv_id scalar, spirv_id shape)
{
    uint32_t count = component_count(builder, shape);
    if (count > 0)
        return SPIRV_BUILD_TYPE(builder, SpvOpTypeVector, scalar, count);
    builder->next++;
    return scalar;
}

/* Before SPIR-V 1.4, a vector needs a condition for each component. */
spirv_id spirv_build_select(spirv_builder *builder, spirv_id condition, spirv_id if_true,
                            spirv_id if_false)
{
    spirv_id type = spirv_definition(builder->module, if_true)->type;
    uint32_t count = component_count(builder, type);
    if (count > 0 && builder->module->version < SPIRV_VERSION(1, 4)) {
        spirv_id boolean = spirv_definition(builder->module, condition)->type;
        spirv_id booleans = spirv_build_shaped_type(builder, boolean, type);
        condition = spirv_build(builder, SpvOpCompositeConstruct, booleans,
                                repeated(builder, condition, count), count);
    }
    return SPIRV_BUILD(builder, SpvOpSelect, type, condition, if_true, if_false);
}

uint64_t spirv_key_for(const spirv_module *module, spirv_id type, uint32_t seed)
{
    uint64_t key = random_next(&(random_source){seed}) | 1;
    const spirv_instruction *scalar = spirv_scalar_of(module, type);
    if (scalar->opcode == SpvOpTypeFloat)
        key &= ~(UINT64_C(1) << (scalar->operands[0] - 2)); /* the exponent's top bit */
    return key;
}
