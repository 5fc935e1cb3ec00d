/* Removes members of structs that no instruction selects. The others keep their offsets. */
#include "spirv/transform/shrink/passes.h"

enum { REMOVED = NO_INDEX - 1 };

typedef struct member_table {
    spirv_module *module;
    bool is_renumbering;
    number_map places; /* by struct and member: at first 0 if it is selected, then its new place */
} member_table;

static uint32_t *place_of(member_table *table, spirv_id type, uint32_t member)
{
    return number_map_at(table->module->memory, &table->places, (uint64_t)type << 32 | member);
}

/* Notes or renumbers the members on the path of indexes that starts at this operand. */
static void follow(member_table *table, spirv_instruction *user, const spirv_instruction *type,
                   uint32_t operand, bool has_literals)
{
    spirv_module *module = table->module;
    for (; type && operand < user->count; operand++) {
        uint32_t *word = &user->operands[operand];
        uint32_t index = has_literals ? *word : spirv_constant_word(module, *word);
        uint32_t *place =
            type->opcode == SpvOpTypeStruct ? place_of(table, type->result, index) : NULL;
        if (place && !table->is_renumbering)
            *place = 0;
        else if (place && *place != index && has_literals)
            *word = *place;
        else if (place && *place != index)
            *word = spirv_find_or_add(module, SpvOpConstant, spirv_definition(module, *word)->type,
                                      place, 1, spirv_unused_id(module));
        type = spirv_type_of_part(module, type, index);
    }
}

static void follow_paths(void *context, spirv_instruction *user)
{
    member_table *table = context;
    const spirv_module *module = table->module;
    switch (user->opcode) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        follow(table, user, spirv_pointee_of(module, user->operands[0]), 1, false);
        break;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        follow(table, user, spirv_pointee_of(module, user->operands[0]), 2, false);
        break;
    case SpvOpArrayLength:
        follow(table, user, spirv_pointee_of(module, user->operands[0]), 1, true);
        break;
    case SpvOpCompositeExtract:
        follow(table, user, spirv_type_of(module, user->operands[0]), 1, true);
        break;
    case SpvOpCompositeInsert:
        follow(table, user, spirv_definition(module, user->type), 2, true);
        break;
    default:
        break;
    }
}

/* One member always stays. */
static void choose_members(spirv_reducer *reducer, member_table *table,
                           const spirv_instruction *type)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t *place = place_of(table, type->result, i);
        bool is_chosen = *place == NO_INDEX && type->count > 1 && spirv_cuts_next(reducer);
        *place = is_chosen && (kept > 0 || i + 1 < type->count) ? REMOVED : kept++;
    }
}

static void drop_operands(member_table *table, spirv_instruction *list, spirv_id type)
{
    uint16_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (*place_of(table, type, i) != REMOVED)
            list->operands[kept++] = list->operands[i];
    list->count = kept;
}

static void drop_members(void *context, spirv_instruction *user)
{
    member_table *table = context;
    switch (user->opcode) {
    case SpvOpTypeStruct:
        drop_operands(table, user, user->result);
        break;
    case SpvOpCompositeConstruct:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        drop_operands(table, user, user->type);
        break;
    case SpvOpMemberName:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
        user->operands[1] = *place_of(table, user->operands[0], user->operands[1]);
        if (user->operands[1] == REMOVED)
            spirv_delete(table->module, user);
        break;
    default:
        break;
    }
}

void spirv_remove_members(spirv_reducer *reducer)
{
    spirv_module *module = reducer->module;
    member_table table = {.module = module};
    spirv_visit(module, follow_paths, &table);
    for_each_in_list (global, &module->sections[SPIRV_GLOBALS])
        if (global->opcode == SpvOpTypeStruct)
            choose_members(reducer, &table, global);
    table.is_renumbering = true;
    spirv_visit(module, follow_paths, &table);
    spirv_visit(module, drop_members, &table);
}
