#include "spirv/transform/types.h"

#include "spirv/operands.h"

enum { MOST_PARTS = 128 };

spirv_id spirv_find_or_add(spirv_module *module, uint32_t opcode, spirv_id type,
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

/* ---- Plain types ---- */

static bool has_arithmetic(const spirv_module *module, const spirv_instruction *number)
{
    bool is_integer = number->opcode == SpvOpTypeInt;
    if (!is_integer && number->count > 1) /* it names an encoding other than IEEE's */
        return false;
    switch (number->operands[0]) {
    case 8:
        return is_integer && spirv_declares(module, SpvCapabilityInt8);
    case 16:
        return spirv_declares(module, is_integer ? SpvCapabilityInt16 : SpvCapabilityFloat16);
    default:
        return number->operands[0] == 32 || number->operands[0] == 64;
    }
}

static bool is_made_of_numbers(const spirv_editor *editor, spirv_id id, bool allows_marks,
                               uint32_t *parts)
{
    const spirv_instruction *type = spirv_definition(editor->module, id);
    if (!type || ++*parts > MOST_PARTS || (!allows_marks && spirv_is_marked(editor, id)))
        return false;
    switch (type->opcode) {
    case SpvOpTypeBool:
        return true;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return has_arithmetic(editor->module, type);
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
        return is_made_of_numbers(editor, type->operands[0], allows_marks, parts);
    case SpvOpTypeStruct:
        for (uint32_t i = 0; i < type->count; i++)
            if (!is_made_of_numbers(editor, type->operands[i], allows_marks, parts))
                return false;
        return type->count > 0;
    default:
        return false;
    }
}

bool spirv_has_null(const spirv_editor *editor, spirv_id type)
{
    return is_made_of_numbers(editor, type, true, &(uint32_t){0});
}

bool spirv_is_plain_type(const spirv_editor *editor, spirv_id type)
{
    return is_made_of_numbers(editor, type, false, &(uint32_t){0});
}

bool spirv_is_plain_value(const spirv_editor *editor, spirv_id id)
{
    const spirv_instruction *value = spirv_definition(editor->module, id);
    return value && value->opcode != SpvOpFunction && !spirv_is_marked(editor, id) &&
           spirv_is_plain_type(editor, value->type);
}

/* ---- Parts ---- */

const spirv_instruction *spirv_scalar_of(const spirv_module *module, spirv_id type)
{
    const spirv_instruction *vector = spirv_definition_as(module, type, SpvOpTypeVector);
    return spirv_definition(module, vector ? vector->operands[0] : type);
}

uint32_t spirv_constant_word(const spirv_module *module, spirv_id id)
{
    const spirv_instruction *constant = spirv_definition_as(module, id, SpvOpConstant);
    if (constant)
        return constant->operands[0];
    return spirv_definition_as(module, id, SpvOpConstantNull) ? 0 : NO_INDEX;
}

uint32_t spirv_part_count(const spirv_module *module, const spirv_instruction *type)
{
    switch (type->opcode) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return type->operands[1];
    case SpvOpTypeArray: {
        const spirv_instruction *length =
            spirv_definition_as(module, type->operands[1], SpvOpConstant);
        return length && length->count == 1 ? length->operands[0] : 0;
    }
    case SpvOpTypeStruct:
        return type->count;
    default:
        return 0;
    }
}

const spirv_instruction *spirv_type_of_part(const spirv_module *module,
                                            const spirv_instruction *type, uint32_t index)
{
    switch (type->opcode) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return spirv_definition(module, type->operands[0]);
    case SpvOpTypeStruct:
        return index < type->count ? spirv_definition(module, type->operands[index]) : NULL;
    default:
        return NULL;
    }
}

const spirv_instruction *spirv_pointee_of(const spirv_module *module, spirv_id pointer)
{
    const spirv_instruction *type = spirv_type_of(module, pointer);
    return type && type->opcode == SpvOpTypePointer ? spirv_definition(module, type->operands[1])
                                                    : NULL;
}

/* ---- Operands ---- */

/* A struct's index is a constant. So may have to be that of an input, an output, or an array of
 * buffers, which is one that no struct encloses. */
static bool takes_any_index(const spirv_module *module, const spirv_instruction *chain,
                            uint32_t operand)
{
    const spirv_instruction *type = spirv_pointee_of(module, chain->operands[0]);
    bool is_in_struct = false;
    for (uint32_t i = 1; type && i < operand; i++) {
        is_in_struct |= type->opcode == SpvOpTypeStruct;
        type = spirv_type_of_part(module, type, spirv_constant_word(module, chain->operands[i]));
    }
    if (operand == 0 || !type || type->opcode == SpvOpTypeStruct)
        return false;
    switch (spirv_type_of(module, chain->operands[0])->operands[0]) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return is_in_struct;
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassPushConstant:
    case SpvStorageClassPhysicalStorageBuffer:
        return true;
    default:
        return false;
    }
}

static bool takes_any_coordinate(const spirv_module *module, spirv_id image)
{
    const spirv_instruction *type = spirv_type_of(module, image);
    return type && (type->opcode != SpvOpTypeImage || type->operands[1] != SpvDimSubpassData);
}

static bool is_id_of_value(const spirv_module *module, const spirv_instruction *user,
                           uint32_t operand)
{
    for_each_id (id, module, user)
        if (id == &user->operands[operand])
            return id_cursor.kind == SPIRV_KIND_IdRef && spirv_definition(module, *id)->type;
    return false;
}

static bool is_between(uint32_t opcode, uint32_t first, uint32_t last)
{
    return opcode >= first && opcode <= last;
}

bool spirv_takes_any_value(const spirv_module *module, const spirv_instruction *user,
                           uint32_t operand)
{
    if (operand >= user->count || !is_id_of_value(module, user, operand))
        return false;
    switch (user->opcode) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return takes_any_index(module, user, operand);
    case SpvOpExtInst:
        return strcmp(spirv_set_of(module, user), "GLSL.std.450") == 0 ||
               strcmp(spirv_set_of(module, user), "OpenCL.std") == 0;
    case SpvOpFunctionCall:
        return operand > 0;
    case SpvOpStore:
        return operand == 1;
    case SpvOpPhi:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturnValue:
        return true;
    default:
        break;
    }
    spirv_family family = spirv_family_of(user->opcode);
    if (family == SPIRV_FAMILY_IMAGE)
        return operand == 1 && takes_any_coordinate(module, user->operands[0]);
    return family == SPIRV_FAMILY_ATOMIC || family == SPIRV_FAMILY_DERIVATIVE ||
           is_between(user->opcode, SpvOpVectorExtractDynamic, SpvOpTranspose) ||
           is_between(user->opcode, SpvOpConvertFToU, SpvOpBitCount);
}
