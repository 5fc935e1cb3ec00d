/* Joins parameters with their arguments, hottest edge first, unless both webs are live at once. */
#include "base/ranking.h"
#include "codegen/allocate/allocator.h"

enum { BUDGET_BASE = 1 << 16, BUDGET_PER_OCCURRENCE = 64 }; /* in occurrences compared */

typedef struct weaver {
    allocator *a;
    uint32_t *sizes;  /* by leader, in occurrences */
    uint64_t *births; /* by block: the webs with a member born there; a bit stands for many */
    int64_t budget;
} weaver;

static uint64_t bit_of(virtual_register leader)
{
    return UINT64_C(1) << leader % 64;
}

/* Two values that are ever live at once are so where one of them is born. When the budget has run
 * out, all webs seem to meet. */
static bool meet(weaver *w, virtual_register smaller, virtual_register larger)
{
    const allocator *a = w->a;
    for_each_occurrence_of_web (index, a, smaller) {
        const occurrence *own = &a->occurrences.items[index];
        if (--w->budget < 0)
            return true;
        if (own->is_live_in && !(w->births[own->block] & bit_of(larger)))
            continue;
        w->budget -= adjacency_count(a->occurrences_in, own->block);
        for_each_occurrence_in (other, a, own->block)
            if (a->values[other->value].web == larger && overlap(own, other))
                return true;
    }
    return false;
}

static void join(weaver *w, virtual_register smaller, virtual_register larger)
{
    allocator *a = w->a;
    if (w->sizes[smaller] > w->sizes[larger])
        SWAP(smaller, larger);
    w->births[a->values[larger].block] |= bit_of(larger);
    if (smaller == larger || meet(w, smaller, larger))
        return;

    virtual_register last = smaller;
    for (virtual_register member = smaller; member; member = a->next_in_web[member]) {
        a->values[member].web = larger;
        w->births[a->values[member].block] |= bit_of(larger);
        last = member;
    }
    a->next_in_web[last] = a->next_in_web[larger];
    a->next_in_web[larger] = smaller;
    a->values[larger].hint = MIN(a->values[larger].hint, a->values[smaller].hint);
    w->sizes[larger] += w->sizes[smaller];
}

static void join_across(weaver *w, block_id from)
{
    const allocator *a = w->a;
    const machine_function *fn = a->fn;
    pool_list arguments = fn->blocks.items[from].arguments;
    pool_list parameters = fn->blocks.items[machine_edges(fn, from)[0].target].parameters;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const value_record *argument = &a->values[machine_list(fn, arguments)[i]];
        const value_record *parameter = &a->values[machine_list(fn, parameters)[i]];
        if (argument->kind == VALUE_TRACKED && parameter->kind == VALUE_TRACKED)
            join(w, argument->web, parameter->web);
    }
}

void join_webs(allocator *a)
{
    const machine_function *fn = a->fn;
    a->next_in_web = arena_zeroed(a->memory, virtual_register, fn->registers.count);
    block_id *jumps = arena_array(a->memory, block_id, fn->blocks.count);
    float *frequencies = arena_array(a->memory, float, fn->blocks.count);
    uint32_t count = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        jumps[count] = id;
        frequencies[count] = frequency_of(a, id);
        count += fn->blocks.items[id].arguments.count > 0;
    }
    if (count == 0)
        return;

    weaver w = {a, arena_array(a->memory, uint32_t, fn->registers.count),
                arena_zeroed(a->memory, uint64_t, fn->blocks.count),
                BUDGET_BASE + (int64_t)BUDGET_PER_OCCURRENCE * a->occurrences.count};
    for (virtual_register value = 0; value < fn->registers.count; value++)
        w.sizes[value] = adjacency_count(a->occurrences_of, value);
    const uint32_t *order = rank_by_weight(a->memory, frequencies, count);
    for (uint32_t i = 0; i < count; i++)
        join_across(&w, jumps[order[i]]);
}
