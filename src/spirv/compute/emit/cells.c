/* The variables in which values pass from block to block, and which of them each barrier must save
 * and restore.
 *
 * One cell at a time, a walk back from its reads finds where it is live, and a walk on from its
 * sets, which ends at barriers, finds where the frame's copy of it is stale. */
#include "spirv/compute/emit/emitter.h"

uint32_t cell_new(emitter *e, weft_type type)
{
    vector_push(e->memory, &e->cells,
                (kept_cell){weft_variable_new(e->b, type), type, NO_INDEX, NO_INDEX});
    return e->cells.count - 1;
}

weft_value cell_get(emitter *e, uint32_t index)
{
    kept_cell *read = &e->cells.items[index];
    if (e->p->has_barriers && read->set_in != e->segment && read->read_in != e->segment)
        vector_push(e->memory, &e->reads, (index_pair){index, e->segment});
    read->read_in = e->segment;
    return weft_get(e->b, read->variable);
}

void cell_set(emitter *e, uint32_t index, weft_value contents)
{
    kept_cell *written = &e->cells.items[index];
    if (e->p->has_barriers && written->set_in != e->segment)
        vector_push(e->memory, &e->sets, (index_pair){index, e->segment});
    written->set_in = e->segment;
    weft_set(e->b, written->variable, contents);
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

void find_kept_cells(emitter *e, adjacency *restored, adjacency *saved)
{
    uint32_t count = e->segments.count;
    analysis a = {
        e->memory,
        graph_new(e->memory, count, 0, adjacency_from_pairs(e->memory, count, &e->edges)),
        adjacency_from_pairs(e->memory, e->cells.count, &e->sets),
        adjacency_from_pairs(e->memory, e->cells.count, &e->reads),
        .segments = arena_unset(e->memory, segment_facts, count),
    };
    for (uint32_t i = 0; i < e->barriers.count; i++)
        a.segments[e->barriers.items[i].after].resumes = i;
    for (uint32_t index = 0; index < e->cells.count; index++) {
        uint32_t known = a.restored.count;
        find_live(&a, index);
        program_spend(e->p, a.restored.count - known);
        if (a.restored.count > known)
            find_stale(&a, index);
    }
    *restored = adjacency_from_pairs(e->memory, e->barriers.count, &a.restored);
    *saved = adjacency_from_pairs(e->memory, e->barriers.count, &a.saved);
}
