/* Back edges: each goes to a loop header, which has exactly one, from a block that the continue
 * target dominates and that post-dominates the continue target. */

#include "spirv/check/structure.h"

typedef struct root_search {
    arena *memory;
    adjacency successors;
    bitset is_covered;
    index_vector pending;
    index_vector targets; /* those of `successors`, and then the roots */
} root_search;

static void add_root(root_search *search, uint32_t root)
{
    if (!bitset_insert(search->is_covered, root))
        return;
    vector_push(search->memory, &search->targets, root);
    vector_push(search->memory, &search->pending, root);
    while (search->pending.count) {
        uint32_t node = vector_pop(&search->pending);
        for_each_neighbour (successor, search->successors, node) {
            if (bitset_insert(search->is_covered, successor))
                vector_push(search->memory, &search->pending, successor);
        }
    }
}

/* The graph, or its reverse, with one more node from which all are reachable. That leads to each
 * node that has no way in, and then to one of each cycle that is left: the first in the function,
 * or in the reverse the last. */
static graph with_root(arena *memory, const graph *flow, bool is_reversed)
{
    uint32_t count = flow->node_count;
    adjacency successors = is_reversed ? flow->predecessors : flow->successors;
    adjacency predecessors = is_reversed ? flow->successors : flow->predecessors;
    root_search search = {memory, successors, bitset_new(memory, count), {0}, {0}};
    vector_append(memory, &search.targets, successors.items, successors.starts[count]);
    for (uint32_t node = 0; node < count; node++) {
        if (adjacency_count(predecessors, node) == 0)
            add_root(&search, node);
    }
    for (uint32_t i = 0; i < count; i++)
        add_root(&search, is_reversed ? count - 1 - i : i);

    uint32_t *starts = arena_array(memory, uint32_t, count + 2);
    memcpy(starts, successors.starts, (count + 1) * sizeof *starts);
    starts[count + 1] = search.targets.count;
    return graph_new(memory, count + 1, count, (adjacency){starts, search.targets.items});
}

static void check_back_edge(spirv_structure *shape, uint32_t latch, uint32_t header)
{
    if (shape->continue_target[header] == NO_INDEX)
        reject_block(latch, "the back edge from block %s goes to %s, which is no loop header",
                     BLOCK(latch), BLOCK(header));
    if (shape->latch[header] != NO_INDEX && is_reachable(&shape->cfg.order, header))
        reject_block(latch, "loop header %s has back edges from both %s and %s", BLOCK(header),
                     BLOCK(shape->latch[header]), BLOCK(latch));
    shape->latch[header] = latch;
}

static void find_back_edges(spirv_structure *shape)
{
    graph_order order = shape->cfg.order;
    if (order.count < shape->branches.node_count) {
        graph whole = with_root(&shape->checker->memory, &shape->cfg.flow, false);
        order = graph_walk(&shape->checker->memory, &whole);
    }
    for (uint32_t node = 0; node < shape->branches.node_count; node++) {
        for_each_neighbour (target, shape->branches.successors, node) {
            if (is_retreating(&order, node, target))
                check_back_edge(shape, node, target);
        }
    }
}

static dominator_tree find_post_dominators(const spirv_structure *shape)
{
    arena *memory = &shape->checker->memory;
    graph reverse = with_root(memory, &shape->cfg.flow, true);
    graph_order order = graph_walk(memory, &reverse);
    return graph_dominators(memory, &reverse, &order);
}

static void check_latch(const spirv_structure *shape, const dominator_tree *post_dominators,
                        uint32_t header)
{
    uint32_t latch = shape->latch[header], target = shape->continue_target[header];
    if (latch == NO_INDEX)
        reject_block(header, "loop header %s has no back edge", BLOCK(header));
    if (!dominates(&shape->cfg.dominators, target, latch))
        reject_block(latch,
                     "continue target %s does not dominate the back-edge block %s of loop %s",
                     BLOCK(target), BLOCK(latch), BLOCK(header));
    if (!dominates(post_dominators, latch, target))
        reject_block(latch,
                     "back-edge block %s does not post-dominate the continue target %s of loop %s",
                     BLOCK(latch), BLOCK(target), BLOCK(header));
    if (latch != header && shape->merge[latch] != NO_INDEX)
        reject_block(latch,
                     "header %s lies in the continue construct of loop %s, but its merge block %s "
                     "does not",
                     BLOCK(latch), BLOCK(header), BLOCK(shape->merge[latch]));
}

void spirv_check_loops(spirv_structure *shape)
{
    find_back_edges(shape);
    dominator_tree post_dominators = {0};
    for (uint32_t node = 0; node < shape->branches.node_count; node++) {
        if (shape->continue_target[node] == NO_INDEX || !is_reachable(&shape->cfg.order, node))
            continue;
        if (!post_dominators.parent)
            post_dominators = find_post_dominators(shape);
        check_latch(shape, &post_dominators, node);
    }
}
