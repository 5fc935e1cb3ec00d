/* Lists every decoration with its target, and finds one in constant time. */

#include "spirv/facts.h"

typedef struct group_table {
    number_map places;          /* of each group's list, by its id */
    VECTOR(index_vector) lists; /* of decorations, one of each kind */
} group_table;

static uint64_t key_of(spirv_id id, uint32_t member, uint32_t kind)
{
    return (uint64_t)id << 40 | (uint64_t)MIN(member + 1, UINT16_MAX) << 24 | kind;
}

const spirv_decoration *spirv_member_decoration(const spirv_facts *facts, spirv_id id,
                                                uint32_t member, uint32_t kind)
{
    if (id >= facts->module->definitions.count || !bitset_has(facts->decorated, id))
        return NULL;
    uint32_t index = number_map_get(&facts->first_decorations, key_of(id, member, kind));
    return index == NO_INDEX ? NULL : &facts->decorations.items[index];
}

spirv_decoration spirv_decoration_in(const spirv_instruction *annotation)
{
    const uint32_t *words = annotation->operands;
    if (annotation->opcode == SpvOpMemberDecorate ||
        annotation->opcode == SpvOpMemberDecorateString ||
        annotation->opcode == SpvOpMemberDecorateIdEXT)
        return (spirv_decoration){annotation, words + 3, words[0],
                                  MIN(words[1], SPIRV_NO_MEMBER - 1), words[2]};
    return (spirv_decoration){annotation, words + 2, words[0], SPIRV_NO_MEMBER, words[1]};
}

/* Says whether it is the first of its kind on its target. */
static bool add(arena *memory, spirv_facts *facts, spirv_decoration decoration)
{
    if (!spirv_definition(facts->module, decoration.target))
        return false;
    bitset_add(facts->decorated, decoration.target);
    uint32_t *first = number_map_at(memory, &facts->first_decorations,
                                    key_of(decoration.target, decoration.member, decoration.kind));
    bool is_first = *first == NO_INDEX;
    if (is_first)
        *first = facts->decorations.count;
    vector_push(memory, &facts->decorations, decoration);
    return is_first;
}

static void add_own(arena *memory, spirv_facts *facts, group_table *groups,
                    const spirv_instruction *annotation)
{
    spirv_decoration decoration = spirv_decoration_in(annotation);
    if (!add(memory, facts, decoration) || decoration.member != SPIRV_NO_MEMBER ||
        !spirv_definition_as(facts->module, decoration.target, SpvOpDecorationGroup))
        return;
    uint32_t *place = number_map_at(memory, &groups->places, decoration.target);
    if (*place == NO_INDEX) {
        *place = groups->lists.count;
        vector_push(memory, &groups->lists, (index_vector){0});
    }
    vector_push(memory, &groups->lists.items[*place], facts->decorations.count - 1);
}

static void add_from_group(arena *memory, spirv_facts *facts, const group_table *groups,
                           const spirv_instruction *use)
{
    uint32_t place = number_map_get(&groups->places, use->operands[0]);
    bool is_of_members = use->opcode == SpvOpGroupMemberDecorate;
    for (uint32_t i = 1; place != NO_INDEX && i < use->count; i += is_of_members ? 2 : 1) {
        const index_vector *list = &groups->lists.items[place];
        for (uint32_t k = 0; k < list->count; k++) {
            spirv_decoration copy = facts->decorations.items[list->items[k]];
            copy.target = use->operands[i];
            if (is_of_members)
                copy.member = MIN(use->operands[i + 1], SPIRV_NO_MEMBER - 1);
            add(memory, facts, copy);
        }
    }
}

void spirv_gather_decorations(arena *memory, spirv_facts *facts)
{
    facts->decorated = bitset_new(memory, facts->module->definitions.count);
    group_table groups = {0};
    for_each_in_list (annotation, &facts->module->sections[SPIRV_ANNOTATIONS]) {
        if (annotation->opcode == SpvOpGroupDecorate ||
            annotation->opcode == SpvOpGroupMemberDecorate)
            add_from_group(memory, facts, &groups, annotation);
        else if (!annotation->result)
            add_own(memory, facts, &groups, annotation);
    }
}
