#include "graph/graph.h"

/* Turns the count of list n, held in starts[n + 1], into the start of that list. Appending an item
 * then advances starts[n + 1], which thus ends as the start of the next list. */
static void counts_to_starts(uint32_t *starts, uint32_t list_count)
{
    uint32_t total = 0;
    for (uint32_t list = 0; list < list_count; list++) {
        uint32_t count = starts[list + 1];
        starts[list + 1] = total;
        total += count;
    }
}

adjacency adjacency_from_pairs(arena *memory, uint32_t key_count, const pair_vector *pairs)
{
    adjacency lists = {arena_zeroed(memory, uint32_t, key_count + 1),
                       arena_array(memory, uint32_t, pairs->count)};
    for (uint32_t i = 0; i < pairs->count; i++)
        lists.starts[pairs->items[i].key + 1]++;
    counts_to_starts(lists.starts, key_count);
    for (uint32_t i = 0; i < pairs->count; i++)
        lists.items[lists.starts[pairs->items[i].key + 1]++] = pairs->items[i].item;
    return lists;
}

graph graph_new(arena *memory, uint32_t node_count, uint32_t entry, adjacency successors)
{
    uint32_t edge_count = successors.starts[node_count];
    adjacency predecessors = {arena_zeroed(memory, uint32_t, node_count + 1),
                              arena_array(memory, uint32_t, edge_count)};
    for (uint32_t edge = 0; edge < edge_count; edge++)
        predecessors.starts[successors.items[edge] + 1]++;
    counts_to_starts(predecessors.starts, node_count);
    for (uint32_t node = 0; node < node_count; node++)
        for_each_neighbour (successor, successors, node)
            predecessors.items[predecessors.starts[successor + 1]++] = node;
    return (graph){node_count, entry, successors, predecessors};
}
