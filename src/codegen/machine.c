#include "codegen/machine.h"

graph machine_graph(arena *memory, const machine_function *fn)
{
    adjacency successors = {arena_array(memory, uint32_t, fn->blocks.count + 1),
                            arena_array(memory, uint32_t, fn->edges.count)};
    uint32_t count = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        successors.starts[id] = count;
        for (uint32_t i = 0; i < fn->blocks.items[id].edge_count; i++)
            successors.items[count++] = machine_edges(fn, id)[i].target;
    }
    successors.starts[fn->blocks.count] = count;
    return graph_new(memory, fn->blocks.count, ENTRY_BLOCK, successors);
}
