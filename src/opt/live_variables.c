/* The textbook's iteration over bit sets. It takes blocks times variables, so it has a budget. */
#include "opt/live_variables.h"

#include "base/bitset.h"

enum { WORDS_PER_INSTRUCTION = 4, MOST_ROUNDS = 16 };

static bitset set_of(live_variables sets, block_id id)
{
    return (bitset){sets.words + (size_t)id * sets.width};
}

static void survey_block(const function *fn, block_id id, bitset read, bitset written)
{
    for (value_id value = block_at(fn, id)->first; value < block_at(fn, id)->end; value++) {
        const instruction *ins = instruction_at(fn, value);
        if (ins->op == WEFT_OP_SET)
            bitset_add(written, ins->immediate);
        else if (ins->op == WEFT_OP_GET && !bitset_has(written, ins->immediate))
            bitset_add(read, ins->immediate);
    }
}

/* Returns whether any set has grown. */
static bool spread(const analysis *facts, live_variables live, live_variables written)
{
    uint64_t growth = 0;
    for (uint32_t i = facts->order.count; i-- > 0;) {
        block_id id = facts->order.reverse_postorder[i];
        uint64_t *own = set_of(live, id).words;
        for_each_neighbour (successor, facts->flow.successors, id) {
            for (uint32_t k = 0; k < live.width; k++) {
                uint64_t passed = set_of(live, successor).words[k] & ~set_of(written, id).words[k];
                growth |= passed & ~own[k];
                own[k] |= passed;
            }
        }
    }
    return growth != 0;
}

live_variables find_live_variables(const function *fn, const analysis *facts)
{
    uint32_t width = fn->variable_types.count / 64 + 1;
    size_t size = (size_t)width * fn->blocks.count;
    if (size + (size_t)width * fn->edges.count > (size_t)WORDS_PER_INSTRUCTION * fn->code.count)
        return (live_variables){0};

    live_variables live = {arena_zeroed(fn->memory, uint64_t, size), width};
    live_variables written = {arena_zeroed(fn->memory, uint64_t, size), width};
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.preorder[i];
        survey_block(fn, id, set_of(live, id), set_of(written, id));
    }
    for (uint32_t round = 0; round < MOST_ROUNDS; round++)
        if (!spread(facts, live, written))
            return live;
    return (live_variables){0};
}

index_vector variables_live_at(arena *memory, live_variables live, block_id id)
{
    index_vector found = {0};
    for (uint32_t k = 0; k < live.width; k++)
        for_each_bit (bit, set_of(live, id).words[k])
            vector_push(memory, &found, 64 * k + (uint32_t)bit);
    return found;
}
