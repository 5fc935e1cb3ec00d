/* Cells, and which of them each barrier must save and restore.
 *
 * One cell at a time, a walk back from its reads finds where it is live, and a walk on from its
 * sets, which ends at barriers, finds where the frame's copy of it is stale. */
#include "spirv/compute/translator.h"

uint32_t cell_new(translator *t, weft_type type)
{
    vector_push(t->memory, &t->cells,
                (cell){weft_variable_new(t->b, type), type, NO_INDEX, NO_INDEX});
    return t->cells.count - 1;
}

uint32_t cells_new(translator *t, const data_type *type)
{
    uint32_t first = t->cells.count;
    const scalar_place *places = scalars_of_type(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        cell_new(t, machine_type(places[i].kind));
    return first;
}

weft_value cell_get(translator *t, uint32_t index)
{
    cell *read = &t->cells.items[index];
    if (t->has_barriers && read->set_in != t->segment && read->read_in != t->segment)
        vector_push(t->memory, &t->reads, (index_pair){index, t->segment});
    read->read_in = t->segment;
    return weft_get(t->b, read->variable);
}

void cell_set(translator *t, uint32_t index, weft_value scalar)
{
    cell *written = &t->cells.items[index];
    if (t->has_barriers && written->set_in != t->segment)
        vector_push(t->memory, &t->sets, (index_pair){index, t->segment});
    written->set_in = t->segment;
    weft_set(t->b, written->variable, scalar);
}

/* For each fact, the last cell of which it held. */
typedef struct segment_facts {
    uint32_t sets;
    uint32_t live_in;
    uint32_t stale_out;
    uint32_t resumes; /* the barrier that it follows, or NO_INDEX */
} segment_facts;

typedef struct analysis {
    arena *memory;
    graph flow;
    adjacency sets;
    adjacency reads;
    segment_facts *segments;
    index_vector stack;
    pair_vector restored;
    pair_vector saved;
} analysis;

static void visit(analysis *a, uint32_t *mark, uint32_t index, segment_id id)
{
    if (*mark != index)
        vector_push(a->memory, &a->stack, id);
    *mark = index;
}

static void find_live(analysis *a, uint32_t index)
{
    for_each_neighbour (id, a->sets, index)
        a->segments[id].sets = index;
    for_each_neighbour (id, a->reads, index)
        visit(a, &a->segments[id].live_in, index, id);
    while (a->stack.count) {
        segment_id id = vector_pop(&a->stack);
        if (a->segments[id].resumes != NO_INDEX)
            vector_push(a->memory, &a->restored, (index_pair){a->segments[id].resumes, index});
        for_each_neighbour (earlier, a->flow.predecessors, id) {
            if (a->segments[earlier].sets != index)
                visit(a, &a->segments[earlier].live_in, index, earlier);
        }
    }
}

static void find_stale(analysis *a, uint32_t index)
{
    for_each_neighbour (id, a->sets, index)
        visit(a, &a->segments[id].stale_out, index, id);
    while (a->stack.count) {
        segment_id id = vector_pop(&a->stack);
        for_each_neighbour (later, a->flow.successors, id) {
            segment_facts *facts = &a->segments[later];
            if (facts->live_in == index && facts->resumes != NO_INDEX)
                vector_push(a->memory, &a->saved, (index_pair){facts->resumes, index});
            else if (facts->live_in == index)
                visit(a, &facts->stale_out, index, later);
        }
    }
}

void find_kept_cells(translator *t, adjacency *restored, adjacency *saved)
{
    uint32_t count = t->segments.count;
    analysis a = {
        t->memory,
        graph_new(t->memory, count, 0, adjacency_from_pairs(t->memory, count, &t->edges)),
        adjacency_from_pairs(t->memory, t->cells.count, &t->sets),
        adjacency_from_pairs(t->memory, t->cells.count, &t->reads),
        .segments = arena_unset(t->memory, segment_facts, count),
    };
    for (uint32_t i = 0; i < t->barriers.count; i++)
        a.segments[t->barriers.items[i].after].resumes = i;
    for (uint32_t index = 0; index < t->cells.count; index++) {
        uint32_t known = a.restored.count;
        find_live(&a, index);
        spend(t, a.restored.count - known);
        if (a.restored.count > known)
            find_stale(&a, index);
    }
    *restored = adjacency_from_pairs(t->memory, t->barriers.count, &a.restored);
    *saved = adjacency_from_pairs(t->memory, t->barriers.count, &a.saved);
}
