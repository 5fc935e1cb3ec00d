/* A variable becomes a parameter of those blocks of its iterated dominance frontier at which it is
 * live. There are two ways to find them, which give the same answer.
 *
 * The first handles 64 variables at once, and is the quicker on nearly all functions. But it visits
 * every block for every 64, and long paths of the dominator tree many times, so it has a budget.
 *
 * The second is that of Sreedhar and Gao, "A Linear Time Algorithm for Placing Phi-nodes" (1995),
 * by a walk that keeps within one variable's life. Once the lives add up to more than its own
 * budget, the long-lived variables that remain stay in the frame. */
#include "opt/placement.h"

#include "base/heap.h"
#include "opt/live_variables.h"

/* ---- Many variables at once ---- */

enum { STEPS_PER_INSTRUCTION = 8 };

/* The variables that are given a value on some path from the block's dominator to the block. */
static uint64_t defined_on_the_way(const analysis *facts, const uint64_t *defined, block_id id,
                                   int64_t *budget)
{
    const block_id *dominator = facts->dominators.parent;
    uint64_t found = 0;
    for_each_neighbour (predecessor, facts->flow.predecessors, id)
        for (block_id at = predecessor; (at != dominator[id]) & (--*budget >= 0);
             at = dominator[at])
            found |= defined[at];
    return found;
}

/* For the variables of word `k`. A parameter defines its variable too, which may call for more. */
static bool place_word(const function *fn, live_variables live, uint32_t k, index_vector merges,
                       int64_t *budget, pair_vector *parameters)
{
    uint64_t *defined = arena_array(fn->memory, uint64_t, fn->blocks.count);
    uint64_t *placed = arena_zeroed(fn->memory, uint64_t, merges.count);
    for (block_id id = 0; id < fn->blocks.count; id++)
        defined[id] = live.written[(size_t)id * live.width + k];
    for (uint64_t growth = 1; growth && *budget >= 0; *budget -= merges.count) {
        growth = 0;
        for (uint32_t i = 0; i < merges.count; i++) {
            block_id id = merges.items[i];
            uint64_t added = live.words[(size_t)id * live.width + k] & ~placed[i];
            if (added)
                added &= defined_on_the_way(fn->facts, defined, id, budget);
            placed[i] |= added;
            growth |= added & ~defined[id];
            defined[id] |= added;
        }
    }
    for (uint32_t i = 0; i < merges.count; i++)
        for_each_bit (bit, placed[i])
            vector_push(fn->memory, parameters,
                        (index_pair){merges.items[i], 64 * k + (uint32_t)bit});
    return *budget >= 0;
}

static bool place_all(const function *fn, pair_vector *parameters)
{
    const analysis *facts = fn->facts;
    index_vector merges = {0};
    vector_reserve(fn->memory, &merges, facts->order.count);
    for (uint32_t i = 0; i < facts->order.count; i++) {
        merges.items[merges.count] = facts->order.reverse_postorder[i];
        merges.count += predecessor_count(facts, merges.items[merges.count]) > 1;
    }
    if (merges.count == 0)
        return true;

    live_variables live = find_live_variables(fn, facts);
    int64_t budget = (int64_t)STEPS_PER_INSTRUCTION * fn->code.count;
    for (uint32_t k = 0; k < live.width; k++)
        if (!place_word(fn, live, k, merges, &budget, parameters))
            return false;
    return live.words;
}

/* ---- One variable at a time ---- */

enum { BUDGET_BASE = 1 << 18, BUDGET_PER_INSTRUCTION = 32, BUDGET_PER_VARIABLE = 32 }; /* edges */

/* Each is the latest variable of which that holds. */
typedef struct block_marks {
    variable_id is_set;
    variable_id is_live;
    variable_id is_visited;
    variable_id is_parameter;
} block_marks;

typedef struct placer {
    const function *fn;
    const analysis *facts;
    adjacency setters; /* by variable, the blocks */
    adjacency readers; /* likewise, those that get it before they set it */
    block_marks *marks;
    index_vector work;
    heap roots;
    pair_vector parameters; /* of a block and a variable */
    int64_t budget;
} placer;

static void find_mentions(placer *p)
{
    const function *fn = p->fn;
    block_id *last_mentioned = arena_unset(fn->memory, block_id, fn->variable_types.count);
    pair_vector sets = {0};
    pair_vector gets = {0};
    for (uint32_t i = 0; i < p->facts->order.count; i++) {
        block_id id = p->facts->order.reverse_postorder[i];
        for (value_id value = block_at(fn, id)->first; value < block_at(fn, id)->end; value++) {
            const instruction *ins = instruction_at(fn, value);
            if (ins->op == WEFT_OP_SET)
                vector_push(fn->memory, &sets, (index_pair){ins->immediate, id});
            else if (ins->op != WEFT_OP_GET)
                continue;
            else if (last_mentioned[ins->immediate] != id)
                vector_push(fn->memory, &gets, (index_pair){ins->immediate, id});
            last_mentioned[ins->immediate] = id;
        }
    }
    p->setters = adjacency_from_pairs(fn->memory, fn->variable_types.count, &sets);
    p->readers = adjacency_from_pairs(fn->memory, fn->variable_types.count, &gets);
}

/* Marks the blocks at whose start the variable is live. Returns false if the budget runs out. */
static bool mark_life(placer *p, variable_id variable)
{
    const graph *flow = &p->facts->flow;
    p->work.count = 0;
    for_each_neighbour (id, p->readers, variable) {
        p->marks[id].is_live = variable;
        vector_push(p->fn->memory, &p->work, id);
    }
    p->budget = MAX(p->budget, BUDGET_PER_VARIABLE);
    /* Placing will scan the edges out of each setter, which counts where that is a switch. */
    for_each_neighbour (id, p->setters, variable)
        p->budget -= adjacency_count(flow->successors, id) / 4;
    while (p->work.count > 0) {
        block_id id = vector_pop(&p->work);
        p->budget -=
            adjacency_count(flow->predecessors, id) + adjacency_count(flow->successors, id) / 2;
        if (p->budget < 0)
            return false;
        for_each_neighbour (predecessor, flow->predecessors, id) {
            block_marks *marks = &p->marks[predecessor];
            if (marks->is_live != variable && marks->is_set != variable) {
                marks->is_live = variable;
                vector_push(p->fn->memory, &p->work, predecessor);
            }
        }
    }
    return true;
}

static bool is_live_out(const placer *p, block_id id, variable_id variable)
{
    for_each_neighbour (successor, p->facts->flow.successors, id)
        if (p->marks[successor].is_live == variable)
            return true;
    return false;
}

static void add_root(placer *p, block_id id, variable_id variable)
{
    if (p->marks[id].is_visited != variable)
        heap_push(p->fn->memory, &p->roots, p->facts->dominators.depth[id], id);
    p->marks[id].is_visited = variable;
}

/* Follows the value that `root` gives the variable, to the blocks that `root` does not dominate. */
static void flood(placer *p, block_id root, variable_id variable)
{
    const uint32_t *depth = p->facts->dominators.depth;
    vector_push(p->fn->memory, &p->work, root);
    while (p->work.count > 0) {
        block_id id = vector_pop(&p->work);
        for_each_neighbour (successor, p->facts->flow.successors, id) {
            block_marks *marks = &p->marks[successor];
            if (marks->is_live != variable || marks->is_parameter == variable)
                continue;
            if (depth[successor] <= depth[root]) {
                marks->is_parameter = variable;
                vector_push(p->fn->memory, &p->parameters, (index_pair){successor, variable});
                add_root(p, successor, variable);
            } else if (marks->is_visited != variable) {
                marks->is_visited = variable;
                vector_push(p->fn->memory, &p->work, successor);
            }
        }
    }
}

static bool place_variable(placer *p, variable_id variable)
{
    bool is_set_past_entry = false;
    for_each_neighbour (id, p->setters, variable) {
        p->marks[id].is_set = variable;
        is_set_past_entry |= id != ENTRY_BLOCK;
    }
    if (!is_set_past_entry || adjacency_count(p->readers, variable) == 0)
        return true;
    if (!mark_life(p, variable))
        return false;
    for_each_neighbour (id, p->setters, variable)
        if (is_live_out(p, id, variable))
            add_root(p, id, variable);
    while (p->roots.count > 0)
        flood(p, heap_pop(&p->roots).index, variable);
    return true;
}

static pair_vector place_each(const function *fn, bool *stays)
{
    placer p = {
        .fn = fn,
        .facts = fn->facts,
        .marks = arena_unset(fn->memory, block_marks, fn->blocks.count),
        .budget = BUDGET_BASE + (int64_t)BUDGET_PER_INSTRUCTION * fn->code.count,
    };
    find_mentions(&p);
    for (variable_id variable = 0; variable < fn->variable_types.count; variable++)
        stays[variable] = !place_variable(&p, variable);
    return p.parameters;
}

placement place_parameters(function *fn)
{
    known_facts(fn);
    bool *stays = arena_zeroed(fn->memory, bool, fn->variable_types.count);
    pair_vector parameters = {0};
    if (!place_all(fn, &parameters))
        parameters = place_each(fn, stays);
    return (placement){adjacency_from_pairs(fn->memory, fn->blocks.count, &parameters), stays};
}
