/* The textbook's iteration over bit sets. It takes blocks times variables, so it has a budget. */
#include "opt/live_variables.h"

enum { WORDS_PER_INSTRUCTION = 4, MOST_ROUNDS = 16 };

/* It goes backwards and has no branches: any other instruction changes no bit of the first word. */
static void survey_block(const function *fn, block_id id, uint64_t *read, uint64_t *written)
{
    for (value_id value = block_at(fn, id)->end, first = block_at(fn, id)->first;
         value-- > first;) {
        const instruction *ins = instruction_at(fn, value);
        uint64_t gets = ins->op == WEFT_OP_GET;
        uint64_t sets = ins->op == WEFT_OP_SET;
        variable_id variable = ins->immediate * (uint32_t)(gets | sets);
        written[variable / 64] |= sets << variable % 64;
        read[variable / 64] =
            (read[variable / 64] & ~(sets << variable % 64)) | gets << variable % 64;
    }
}

/* For one word of each set. Returns whether any has grown. */
static bool spread(const analysis *facts, uint64_t *live, const uint64_t *written, size_t width)
{
    uint64_t growth = 0;
    for (uint32_t i = facts->order.count; i-- > 0;) {
        block_id id = facts->order.reverse_postorder[i];
        uint64_t passed = 0;
        for_each_neighbour (successor, facts->flow.successors, id)
            passed |= live[successor * width];
        passed &= ~written[id * width];
        growth |= passed & ~live[id * width];
        live[id * width] |= passed;
    }
    return growth != 0;
}

live_variables find_live_variables(const function *fn, const analysis *facts)
{
    uint32_t width = fn->variable_types.count / 64 + 1;
    size_t size = (size_t)width * fn->blocks.count;
    if (size + (size_t)width * fn->edges.count > (size_t)WORDS_PER_INSTRUCTION * fn->code.count)
        return (live_variables){0};

    live_variables live = {arena_zeroed(fn->memory, uint64_t, size),
                           arena_zeroed(fn->memory, uint64_t, size), width};
    for (uint32_t i = 0; i < facts->order.count; i++) {
        size_t id = facts->order.preorder[i];
        survey_block(fn, (block_id)id, live.words + id * width, live.written + id * width);
    }
    for (uint32_t k = 0; k < width; k++)
        for (uint32_t round = 0; spread(facts, live.words + k, live.written + k, width); round++)
            if (round == MOST_ROUNDS)
                return (live_variables){0};
    return live;
}

index_vector variables_live_at(arena *memory, live_variables live, block_id id)
{
    index_vector found = {0};
    for (uint32_t k = 0; k < live.width; k++)
        for_each_bit (bit, live.words[(size_t)id * live.width + k])
            vector_push(memory, &found, 64 * k + (uint32_t)bit);
    return found;
}
