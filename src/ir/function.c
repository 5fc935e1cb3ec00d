#include "ir/function.h"

weft_datum constant_datum(const function *fn, const instruction *constant)
{
    weft_datum datum = {0};
    if (constant->type == WEFT_V128)
        memcpy(datum.v128, fn->pool.items + constant->immediate, sizeof datum.v128);
    else
        datum.i64 = (int64_t)constant_bits(constant);
    return datum;
}

graph function_graph(arena *memory, const function *fn)
{
    adjacency successors = {arena_array(memory, uint32_t, fn->blocks.count + 1),
                            arena_array(memory, uint32_t, fn->edges.count)};
    uint32_t count = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        successors.starts[id] = count;
        for (uint32_t i = 0; i < block_at(fn, id)->edge_count; i++)
            successors.items[count++] = block_edges(fn, id)[i].target;
    }
    successors.starts[fn->blocks.count] = count;
    return graph_new(memory, fn->blocks.count, ENTRY_BLOCK, successors);
}
