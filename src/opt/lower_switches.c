/* Turns a switch with few cases into branches, and tests a case that is far likelier than all the
 * others before the jump through the table. A case is a run of indices with the same successor. */
#include "ir/fold.h"
#include "opt/passes.h"

enum { MOST_TESTED = 3 };
#define DOMINANT 0.7F

typedef struct switch_case {
    uint32_t first;
    uint32_t count;
    edge out;
} switch_case;

typedef struct case_list {
    switch_case items[MOST_TESTED];
    uint32_t count;
    bool is_complete;
} case_list;

/* Gives the likeliest first. The default is no case. */
static case_list choose_cases(const function *fn, block_id id)
{
    pool_list table = block_terminator(fn, id)->list;
    const uint32_t *places = pool_items(fn, table);
    case_list chosen = {0};
    uint32_t total = 0;
    uint32_t dominant_count = 0;
    for (uint32_t first = 0, end = 1; end < table.count; first = end++) {
        while (end + 1 < table.count && places[end] == places[first])
            end++;
        if (places[first] == places[table.count - 1])
            continue;
        switch_case next = {first, end - first, block_edges(fn, id)[places[first]]};
        dominant_count += next.out.probability >= DOMINANT;
        for (uint32_t i = 0; i < MIN(total, MOST_TESTED); i++)
            if (next.out.probability > chosen.items[i].out.probability)
                SWAP(next, chosen.items[i]);
        if (total < MOST_TESTED)
            chosen.items[total] = next;
        total++;
    }
    chosen.is_complete = total <= MOST_TESTED;
    chosen.count = chosen.is_complete ? total : dominant_count == 1;
    return chosen;
}

static value_id is_in_case(weft_builder *b, value_id index, switch_case tested)
{
    if (tested.count == 1)
        return build_with(b, WEFT_OP_EQ, index, tested.first);
    if (tested.first > 0)
        index = build_with(b, WEFT_OP_SUB, index, tested.first);
    return build_with(b, WEFT_OP_LT_U, index, tested.count);
}

/* `remaining` is the probability of getting as far as this test. */
static void add_test(weft_builder *b, value_id index, switch_case tested, float *remaining)
{
    edge otherwise = {build_block(b, NULL, 0), UNKNOWN_PROBABILITY};
    if (tested.out.probability != UNKNOWN_PROBABILITY) {
        tested.out.probability = MIN(tested.out.probability / MAX(*remaining, 1e-6F), 1 - 1e-6F);
        otherwise.probability = 1 - tested.out.probability;
        *remaining *= otherwise.probability;
    }
    build_branch(b, is_in_case(b, index, tested), tested.out, otherwise);
    build_begin(b, otherwise.target);
}

static void add_remaining_switch(weft_builder *b, instruction choice, const edge *edges,
                                 block_id tested, float remaining)
{
    function *fn = b->fn;
    const uint32_t *places = pool_items(fn, choice.list);
    block_id otherwise = edges[places[choice.list.count - 1]].target;
    block_id *table = arena_array(b->memory, block_id, choice.list.count);
    for (uint32_t i = 0; i < choice.list.count; i++)
        table[i] = edges[places[i]].target == tested ? otherwise : edges[places[i]].target;

    block_id id = b->current;
    build_switch(b, choice.operands[0], table, choice.list.count);
    const uint32_t *new_places = pool_items(fn, block_terminator(fn, id)->list);
    for (uint32_t i = 0; i < choice.list.count; i++)
        if (edges[places[i]].target != tested)
            block_edges(fn, id)[new_places[i]].probability =
                MIN(edges[places[i]].probability / remaining, 1);
}

static void lower_switch(weft_builder *b, block_id id, const case_list *cases)
{
    function *fn = b->fn;
    instruction choice = *block_terminator(fn, id);
    const edge *edges =
        arena_copy(b->memory, block_edges(fn, id), block_at(fn, id)->edge_count * sizeof(edge));
    block_id tests = build_block(b, NULL, 0);
    *block_terminator(fn, id) = (instruction){.op = WEFT_OP_JUMP};
    block_edges(fn, id)[0] = (edge){tests, 1};
    block_at(fn, id)->edge_count = 1;

    b->position = fn->positions.items[block_at(fn, id)->end - 1];
    build_begin(b, tests);
    float remaining = 1;
    for (uint32_t i = 0; i < cases->count; i++)
        add_test(b, choice.operands[0], cases->items[i], &remaining);
    if (cases->is_complete)
        build_jump(b, edges[pool_items(fn, choice.list)[choice.list.count - 1]].target, NULL);
    else
        add_remaining_switch(b, choice, edges, cases->items[0].out.target, remaining);
}

function *lower_switches(function *fn)
{
    weft_builder *b = NULL;
    for (block_id id = 0, count = fn->blocks.count; id < count; id++) {
        if (block_at(fn, id)->edge_count < 2 || block_terminator(fn, id)->op != WEFT_OP_SWITCH)
            continue;
        case_list cases = choose_cases(fn, id);
        if (cases.count == 0)
            continue;
        b = b ? b : builder_resume(fn);
        lower_switch(b, id, &cases);
    }
    return fn;
}
