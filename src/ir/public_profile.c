/* The public calls of the builder with which a front end gives counts of its own. */
#include "ir/checked.h"
#include "ir/counters.h"

void weft_count_entries(weft_builder *builder, uint64_t count)
{
    BUILDER_CALL(builder, );
    if (builder->position.frame == 0)
        builder->fn->entry_count = count;
}

void weft_count_edge(weft_builder *builder, weft_block target, uint64_t count)
{
    BUILDER_CALL(builder, );
    counted_edge counted = {checked_target(builder, target), count};
    vector_push(builder->memory, &builder->next_counts, counted);
}

void weft_count_call(weft_builder *builder, weft_function *target, uint64_t count)
{
    BUILDER_CALL(builder, );
    vector_push(builder->memory, &builder->next_advice,
                (call_advice){.target = target, .count = count});
}

void weft_inline_next_call(weft_builder *builder)
{
    BUILDER_CALL(builder, );
    vector_push(builder->memory, &builder->next_advice, (call_advice){.asks_to_inline = true});
}

void take_advice(weft_builder *b, value_id call)
{
    for (uint32_t i = 0; call && i < b->next_advice.count; i++) {
        b->next_advice.items[i].call = call;
        vector_push(b->memory, &b->fn->advice, b->next_advice.items[i]);
    }
    b->next_advice.count = 0;
}

/* A count for a block that is no successor is that of an edge which folding has removed. */
void take_edge_counts(weft_builder *b, block_id source)
{
    uint32_t count = block_at(b->fn, source)->edge_count;
    edge *edges = block_edges(b->fn, source);
    number_map places = {0};
    for (uint32_t i = 0; i < count; i++)
        *number_map_at(b->memory, &places, edges[i].target) = i;
    double *taken = arena_zeroed(b->memory, double, count);

    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    double total = 0;
    while (b->next_counts.count) {
        counted_edge counted = vector_pop(&b->next_counts);
        uint32_t place = number_map_get(&places, counted.target);
        if (place != NO_INDEX) {
            taken[place] += (double)counted.count;
            total += (double)counted.count;
        }
    }
    for (uint32_t i = 0; total > 0 && i < count; i++)
        edges[i].probability = counted_probability(taken[i], total, count);
    weft_set_float_mode(former);
}
