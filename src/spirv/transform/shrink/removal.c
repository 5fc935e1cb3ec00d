/* First all that must go is found, then the survivors get their substitutes, and only then is
 * anything deleted. So no null is made for a user that goes anyway. */
#include "spirv/operands.h"
#include "spirv/transform/shrink/passes.h"

spirv_id spirv_unused_id(spirv_module *module)
{
    if (module->bound < SPIRV_MOST_BOUND)
        return module->bound;
    spirv_drop_orphans(module);
    spirv_id id = 1;
    while (id < SPIRV_MOST_BOUND && spirv_definition(module, id))
        id++;
    if (id == SPIRV_MOST_BOUND)
        arena_exhausted(module->memory);
    return id;
}

spirv_id spirv_null_of(spirv_reducer *reducer, spirv_id type)
{
    spirv_module *module = reducer->module;
    spirv_id *null = number_map_at(module->memory, &reducer->nulls, type);
    if (*null == NO_INDEX)
        *null =
            spirv_find_or_add(module, SpvOpConstantNull, type, NULL, 0, spirv_unused_id(module));
    return *null;
}

static bool is_removed(const spirv_reducer *reducer, spirv_id id)
{
    return number_map_get(&reducer->substitutes, id) != NO_INDEX;
}

void spirv_remove(spirv_reducer *reducer, spirv_instruction *instruction, spirv_id substitute)
{
    arena *memory = reducer->module->memory;
    if (spirv_is_terminator(instruction->opcode)) {
        instruction->opcode = SpvOpUnreachable;
        instruction->count = 0;
        return;
    }
    if (is_removed(reducer, instruction->result))
        return;
    if (instruction->result)
        *number_map_at(memory, &reducer->substitutes, instruction->result) = substitute;
    vector_push(memory, &reducer->removals, instruction);
}

/* ---- Users ---- */

typedef struct use_index {
    spirv_module *module;
    spirv_instructions all;
    pair_vector uses; /* an id, and its user's place in `all` */
} use_index;

static void index_uses(void *context, spirv_instruction *user)
{
    use_index *index = context;
    arena *memory = index->module->memory;
    if (user->type)
        vector_push(memory, &index->uses, (index_pair){user->type, index->all.count});
    for_each_id (id, index->module, user)
        vector_push(memory, &index->uses, (index_pair){*id, index->all.count});
    vector_push(memory, &index->all, user);
}

static bool survives(const spirv_reducer *reducer, const spirv_instruction *user,
                     const spirv_instruction *removed)
{
    if (user->opcode == SpvOpEntryPoint)
        return removed->opcode != SpvOpFunction;
    if (user->opcode == SpvOpGroupDecorate)
        return true;
    if (!user->list->block || removed->opcode == SpvOpFunction)
        return false;
    return number_map_get(&reducer->substitutes, removed->result) != 0 ||
           spirv_has_null(reducer->editor, removed->type);
}

static void remove_dependents(spirv_reducer *reducer, const use_index *index)
{
    spirv_module *module = reducer->module;
    adjacency users = adjacency_from_pairs(module->memory, module->bound, &index->uses);
    for (uint32_t i = 0; i < reducer->removals.count; i++) {
        const spirv_instruction *removed = reducer->removals.items[i];
        for_each_neighbour (user, users, removed->result)
            if (!survives(reducer, index->all.items[user], removed))
                spirv_remove(reducer, index->all.items[user], 0);
    }
}

/* Phis may be one another's substitutes, so the walk has a limit. */
static spirv_id substitute_for(spirv_reducer *reducer, spirv_id id)
{
    for (uint32_t left = reducer->removals.count; is_removed(reducer, id); left--) {
        spirv_id substitute = number_map_get(&reducer->substitutes, id);
        if (!substitute || left == 0)
            return spirv_null_of(reducer, spirv_definition(reducer->module, id)->type);
        id = substitute;
    }
    return id;
}

static void prune_interface(const spirv_reducer *reducer, spirv_instruction *entry)
{
    uint32_t gone = 0;
    for_each_id (id, reducer->module, entry) {
        if (is_removed(reducer, *id))
            gone++;
        else
            *(id - gone) = *id;
    }
    entry->count = (uint16_t)(entry->count - gone);
}

/* ---- Deletion ---- */

static void delete_function(spirv_module *module, spirv_function *function)
{
    for_each_block (block, function)
        spirv_block_delete(module, block);
    for_each_in_list (each, &function->header)
        spirv_delete(module, each);
    for_each_in_list (each, &function->footer)
        spirv_delete(module, each);
}

static void delete_functions(spirv_reducer *reducer)
{
    spirv_module *module = reducer->module;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        spirv_function *function = module->functions.items[i];
        if (is_removed(reducer, function->header.first->result))
            delete_function(module, function);
        else
            module->functions.items[kept++] = function;
    }
    module->functions.count = kept;
}

void spirv_finish_removals(spirv_reducer *reducer)
{
    spirv_module *module = reducer->module;
    if (reducer->removals.count == 0)
        return;
    use_index index = {.module = module};
    spirv_visit(module, index_uses, &index);
    remove_dependents(reducer, &index);

    /* What is on its way out leaves its list, but stays defined for the sake of its type. */
    delete_functions(reducer);
    spirv_list leaving = {0};
    for (uint32_t i = 0; i < reducer->removals.count; i++)
        if (reducer->removals.items[i]->list)
            spirv_append(&leaving, reducer->removals.items[i]);
    for (uint32_t i = 0; i < index.all.count; i++) {
        spirv_instruction *user = index.all.items[i];
        if (user->list && user->list->block)
            for_each_id (id, module, user)
                *id = substitute_for(reducer, *id);
    }
    for_each_in_list (entry, &module->sections[SPIRV_ENTRY_POINTS])
        prune_interface(reducer, entry);
    for_each_in_list (each, &leaving)
        spirv_delete(module, each);
    reducer->removals.count = 0;
    reducer->substitutes = (number_map){0};
    spirv_forget_structure(reducer->editor);
}
