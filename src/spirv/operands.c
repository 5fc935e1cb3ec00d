#include "spirv/operands.h"

void spirv_cursor_start(spirv_cursor *cursor, const spirv_module *module,
                        const spirv_instruction *instruction)
{
    cursor->module = module;
    cursor->instruction = instruction;
    cursor->words = instruction->operands;
    cursor->count = 0;
    cursor->fault = NULL;
    spirv_pattern_start(&cursor->pattern, spirv_opcode_entry(instruction->opcode));
}

static const char *read_number(spirv_cursor *cursor, uint32_t left)
{
    const spirv_instruction *instruction = cursor->instruction;
    bool is_switch = instruction->opcode == SpvOpSwitch;
    const spirv_instruction *type = is_switch
                                        ? spirv_type_of(cursor->module, instruction->operands[0])
                                        : spirv_definition(cursor->module, instruction->type);
    if (is_switch && (!type || type->opcode != SpvOpTypeInt))
        return "has a selector that is not an integer defined earlier";
    if (!type || (type->opcode != SpvOpTypeInt && type->opcode != SpvOpTypeFloat))
        return "has a type that is not an integer or float type defined earlier";
    if (type->operands[0] == 0 || type->operands[0] > 64)
        return "has a literal whose type is not from 1 to 64 bits wide";
    cursor->number_type = type;
    cursor->count = type->operands[0] > 32 ? 2 : 1;
    return cursor->count > left ? "ends in the middle of a number" : NULL;
}

static const char *read_string(spirv_cursor *cursor, uint32_t left)
{
    size_t length = strnlen((const char *)cursor->words, left * sizeof(uint32_t));
    cursor->count = (uint32_t)(length / sizeof(uint32_t)) + 1;
    return cursor->count > left ? "has a string without an end" : NULL;
}

static const char *read_extended(spirv_cursor *cursor)
{
    const char *name = spirv_set_of(cursor->module, cursor->instruction);
    if (!name)
        return "has a set that is not the result of an earlier OpExtInstImport";
    uint32_t set = spirv_set_named(name);
    cursor->entry = set == NO_INDEX ? NULL : spirv_entry_of(set, cursor->words[0]);
    if (spirv_set_is_non_semantic(name))
        return NULL;
    if (!cursor->entry)
        return "has the unknown %s %u";
    spirv_pattern_start(&cursor->pattern, cursor->entry);
    return NULL;
}

static const char *read_enumerant(spirv_cursor *cursor, uint32_t kind)
{
    cursor->entry = spirv_entry_of(kind, cursor->words[0]);
    if (!cursor->entry)
        return "has the unknown %s %u";
    spirv_pattern_push(&cursor->pattern, cursor->entry);
    return NULL;
}

static const char *read_operation(spirv_cursor *cursor)
{
    if (spirv_is_constant_operation(cursor->words[0]))
        return read_enumerant(cursor, SPIRV_KIND_Op);
    cursor->kind = SPIRV_KIND_Op;
    return "has the %s %u, which is no operation on constants";
}

static const char *read_operand(spirv_cursor *cursor, uint32_t left)
{
    switch (cursor->category) {
    case SPIRV_NUMBER:
        return read_number(cursor, left);
    case SPIRV_STRING:
        return read_string(cursor, left);
    case SPIRV_EXTENDED:
        return read_extended(cursor);
    case SPIRV_ENUMERATION:
        return read_enumerant(cursor, cursor->kind);
    case SPIRV_OPCODE:
        return read_operation(cursor);
    case SPIRV_MASK:
        return spirv_pattern_push_mask(&cursor->pattern, cursor->kind, cursor->words[0])
                   ? NULL
                   : "has unknown bits in its %s 0x%x";
    default:
        return NULL;
    }
}

bool spirv_next_operand(spirv_cursor *cursor)
{
    cursor->words += cursor->count;
    const spirv_instruction *instruction = cursor->instruction;
    uint32_t left = (uint32_t)(instruction->operands + instruction->count - cursor->words);
    spirv_form form = spirv_pattern_peek(&cursor->pattern);
    if (left == 0 || form.quantity == SPIRV_END) {
        cursor->count = 0;
        cursor->kind = form.kind;
        cursor->fault = left                         ? "has too many operands"
                        : form.quantity == SPIRV_ONE ? "lacks an operand of the kind %s"
                                                     : NULL;
        return false;
    }
    cursor->count = 1;
    cursor->kind = spirv_pattern_take(&cursor->pattern);
    cursor->category = (spirv_category)spirv_kinds[cursor->kind].category;
    if (cursor->category == SPIRV_ID)
        return true;
    cursor->fault = read_operand(cursor, left);
    return !cursor->fault;
}

spirv_id *spirv_next_id(spirv_cursor *cursor)
{
    while (spirv_next_operand(cursor)) {
        if (cursor->category == SPIRV_ID)
            return cursor->words;
    }
    return NULL;
}
