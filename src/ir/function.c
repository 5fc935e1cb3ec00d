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

void function_take_over(function *fn, const function *made)
{
    function old = *fn;
    *fn = *made;
    fn->memory = old.memory;
    fn->facts = NULL;
#define TAKE_OVER(field)                                                             \
    if (made->field.items != old.field.items) {                                      \
        fn->field = old.field;                                                       \
        fn->field.count = 0;                                                         \
        vector_append(fn->memory, &fn->field, made->field.items, made->field.count); \
    }
    TAKE_OVER(code)
    TAKE_OVER(positions)
    TAKE_OVER(blocks)
    TAKE_OVER(edges)
    TAKE_OVER(pool)
    TAKE_OVER(symbols)
    TAKE_OVER(variable_types)
    TAKE_OVER(slot_sizes)
    TAKE_OVER(inlined_frames)
#undef TAKE_OVER
}
