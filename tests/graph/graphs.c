#include "graphs.h"

void add_edge(arena *memory, pair_vector *edges, uint32_t from, uint32_t to)
{
    vector_push(memory, edges, (index_pair){from, to});
}

graph graph_of_edges(arena *memory, uint32_t node_count, const pair_vector *edges)
{
    return graph_new(memory, node_count, 0, adjacency_from_pairs(memory, node_count, edges));
}

graph random_graph(arena *memory, uint64_t seed)
{
    random_source random = {seed};
    uint32_t node_count = 1 + random_below(&random, MOST_RANDOM_NODES);
    uint32_t reach = 1 + random_below(&random, node_count); /* short edges give deep nests */
    pair_vector edges = {0};
    for (uint32_t left = random_below(&random, 2 * node_count); left > 0; left--) {
        uint32_t from = random_below(&random, node_count);
        uint32_t to = from + node_count - reach + random_below(&random, 2 * reach + 1);
        add_edge(memory, &edges, from, to % node_count);
    }
    for (uint32_t node = 1; node < node_count; node++)
        if (random_below(&random, 8) != 0)
            add_edge(memory, &edges, node - 1, node);
    graph flow = graph_of_edges(memory, node_count, &edges);
    if (seed % 4 == 0)
        flow.entry = random_below(&random, node_count);
    return flow;
}
