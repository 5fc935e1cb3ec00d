#include "ir/function.h"

wide_datum constant_wide(const function *fn, const instruction *constant)
{
    wide_datum datum = {0};
    if (is_vector_type(constant->type))
        memcpy(datum.bytes, fn->pool.items + constant->immediate, type_size(constant->type));
    else
        datum.halves[0].i64 = (int64_t)constant_bits(constant);
    return datum;
}

bool is_filled_with(const function *fn, value_id value, uint8_t byte)
{
    const instruction *ins = instruction_at(fn, value);
    if (ins->op != WEFT_OP_CONST || !is_vector_type(ins->type))
        return false;
    const uint8_t *bytes = (const uint8_t *)(fn->pool.items + ins->immediate);
    return bytes[0] == byte && memcmp(bytes, bytes + 1, type_size(ins->type) - 1) == 0;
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
