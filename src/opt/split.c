/* Static splitting, after Chambers and Ungar, "Iterative Type Analysis and Extended Message
 * Splitting" (1990). Two guarded calls on one receiver look like this:
 *
 *     guard A --fails--> cold call 1            guard A --fails--> cold call 1
 *     body 1                 |                  body 1                 |
 *     merge <----------------+          ==>     merge              copy of merge
 *     guard A --fails--> cold call 2            guard A --fails--> cold call 2
 *     body 2                                    body 2
 *
 * On the left the second guard must stay, because the cold path joins in and nothing is known at
 * the merge. So the cold path gets a copy of the merge, which drops the guard and goes straight to
 * its failure side. That is right only if the failure side ends in a call, which handles every
 * case. The first guard then dominates the second, and the next copy of the function folds it away.
 *
 * What is copied may be several small blocks in a row, with side exits that end the function. */
#include "base/bitset.h"
#include "opt/demote.h"
#include "opt/speculation.h"
#include "opt/surgery.h"

enum { LARGEST_COPY = 32, LONGEST_PATH = 6, FARTHEST_CALL = 32 };

typedef struct split_path {
    block_id blocks[LONGEST_PATH]; /* from the merge to the guard */
    uint32_t count;
} split_path;

static bool is_guard(const instruction *terminator)
{
    return terminator->op == WEFT_OP_BRANCH && terminator->failure_side != NOT_A_GUARD;
}

static block_id failure_block(const function *fn, block_id guard)
{
    return block_edges(fn, guard)[block_terminator(fn, guard)->failure_side == FAILS_IF_FALSE]
        .target;
}

/* ---- Finding the paths ---- */

/* Whether the way on from here makes a call, and cannot deoptimize before it. */
static bool ends_in_call(const function *fn, block_id start)
{
    block_id pending[FARTHEST_CALL] = {start};
    uint32_t count = 1;
    bool has_call = false;
    for (uint32_t next = 0; next < count; next++) {
        block_id id = pending[next];
        bool calls = false;
        for_each_instruction (value, fn, id) {
            uint32_t op = instruction_at(fn, value)->op;
            if (op == WEFT_OP_CHECK && !calls)
                return false;
            calls |= op == WEFT_OP_CALL || op == WEFT_OP_CALL_INDIRECT;
        }
        has_call |= calls;
        for (uint32_t i = 0; !calls && i < block_at(fn, id)->edge_count; i++) {
            block_id target = block_edges(fn, id)[i].target;
            if (is_guard(block_terminator(fn, id)) && target != failure_block(fn, id))
                continue;
            if (count == FARTHEST_CALL)
                return false;
            pending[count++] = target;
        }
    }
    return has_call;
}

static bool is_cold_meeting_hot(const function *fn, const analysis *facts, block_id id)
{
    bool has_cold = false;
    for_each_neighbour (predecessor, facts->flow.predecessors, id)
        has_cold |= block_at(fn, predecessor)->is_cold;
    return has_cold && !block_at(fn, id)->is_cold && !is_loop_header(&facts->loops, id);
}

/* The one successor that goes on, if nothing else enters it; else NO_BLOCK. */
static block_id next_on_path(const function *fn, const analysis *facts, block_id id)
{
    uint32_t op = block_terminator(fn, id)->op;
    const edge *edges = block_edges(fn, id);
    if (op != WEFT_OP_JUMP && op != WEFT_OP_BRANCH)
        return NO_BLOCK;
    block_id next = edges[0].target;
    if (op == WEFT_OP_BRANCH) {
        block_id exit = edges[1].target;
        if (block_at(fn, exit)->edge_count)
            SWAP(next, exit);
        if (block_at(fn, exit)->edge_count)
            return NO_BLOCK;
    }
    return predecessor_count(facts, next) == 1 ? next : NO_BLOCK;
}

/* A frame state cannot be demoted, so a path on which one is made for another block stays. */
static bool find_path(const function *fn, const analysis *facts, bitset shared, block_id id,
                      split_path *path)
{
    uint32_t size = 0;
    for (; id != NO_BLOCK && path->count < LONGEST_PATH; id = next_on_path(fn, facts, id)) {
        path->blocks[path->count++] = id;
        for_each_instruction (value, fn, id) {
            uint32_t op = instruction_at(fn, value)->op;
            size += op != WEFT_OP_GET && op != WEFT_OP_SET;
            if (size > LARGEST_COPY || (op == WEFT_OP_FRAME_STATE && bitset_has(shared, value)))
                return false;
        }
        if (is_guard(block_terminator(fn, id)))
            return ends_in_call(fn, failure_block(fn, id));
    }
    return false;
}

static bitset find_shared_values(const function *fn, const analysis *facts, const block_id *homes)
{
    bitset shared = bitset_new(fn->memory, fn->code.count);
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.preorder[i];
        for_each_instruction (value, fn, id)
            for_each_operand (used, fn, instruction_at(fn, value))
                if (homes[used] != id && homes[used] != NO_BLOCK)
                    bitset_add(shared, used);
    }
    return shared;
}

/* ---- Copying them ---- */

static block_id add_twin(weft_builder *b, block_id id, value_id *map)
{
    const function *fn = b->fn;
    uint32_t count = block_at(fn, id)->parameters.count;
    uint8_t *types = arena_array(b->memory, uint8_t, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = type_of(fn, block_parameters(fn, id)[i]);
    block_id twin = build_block(b, types, count);
    block_at(fn, twin)->is_cold = true;
    for (uint32_t i = 0; i < count; i++)
        map[block_parameters(fn, id)[i]] = block_parameters(fn, twin)[i];
    return twin;
}

static void redirect(const function *fn, block_id source, block_id from, block_id to)
{
    for (uint32_t i = 0; i < block_at(fn, source)->edge_count; i++)
        if (block_edges(fn, source)[i].target == from)
            block_edges(fn, source)[i].target = to;
}

static block_id copy_path(weft_builder *b, const split_path *path, value_id *map)
{
    function *fn = b->fn;
    block_id twins[LONGEST_PATH] = {0};
    for (uint32_t i = 0; i < path->count; i++)
        twins[i] = add_twin(b, path->blocks[i], map);
    for (uint32_t i = 0; i < path->count; i++) {
        block_id id = path->blocks[i];
        build_begin(b, twins[i]);
        for_each_instruction (value, fn, id)
            map[value] = append_mapped(b, value, map);

        uint32_t edge_count = block_at(fn, id)->edge_count;
        close_block(b, fn->edges.count, edge_count);
        vector_reserve(b->memory, &fn->edges, edge_count);
        vector_append(b->memory, &fn->edges, block_edges(fn, id), edge_count);
        if (i + 1 < path->count)
            redirect(fn, twins[i], path->blocks[i + 1], twins[i + 1]);
        else
            replace_with_jump(b, twins[i], failure_block(fn, id), (pool_list){0});
    }
    return twins[0];
}

static bool has_guards(const function *fn)
{
    for (block_id id = 0; id < fn->blocks.count; id++)
        if (block_at(fn, id)->end != NO_VALUE && is_guard(block_terminator(fn, id)))
            return true;
    return false;
}

uint32_t split_guards(function *fn)
{
    if (!has_guards(fn))
        return 0;
    const analysis facts = *known_facts(fn);
    const block_id *homes = find_homes(fn, &facts.order);
    bitset shared = find_shared_values(fn, &facts, homes);
    bitset copied = bitset_new(fn->memory, fn->blocks.count);
    VECTOR(split_path) paths = {0};
    for (uint32_t i = 0; i < facts.order.count; i++) {
        block_id id = facts.order.reverse_postorder[i];
        split_path path = {0};
        if (!is_cold_meeting_hot(fn, &facts, id) || !find_path(fn, &facts, shared, id, &path))
            continue;
        vector_push(fn->memory, &paths, path);
        for (uint32_t k = 0; k < path.count; k++)
            bitset_add(copied, path.blocks[k]);
    }
    if (paths.count == 0)
        return 0;

    weft_builder *b = builder_resume(fn);
    variable_id *variables = arena_unset(fn->memory, variable_id, fn->code.count);
    for (value_id value = 0; value < fn->code.count; value++)
        if (bitset_has(shared, value) && bitset_has(copied, homes[value]))
            variables[value] = build_variable(b, type_of(fn, value));
    demote(b, &facts.order, variables);

    value_id *map = arena_zeroed(fn->memory, value_id, fn->code.count);
    uint32_t copied_count = 0;
    for (uint32_t p = 0; p < paths.count; p++) {
        const split_path *path = &paths.items[p];
        block_id twin = copy_path(b, path, map);
        for_each_neighbour (predecessor, facts.flow.predecessors, path->blocks[0])
            if (block_at(fn, predecessor)->is_cold)
                redirect(fn, predecessor, path->blocks[0], twin);
        copied_count += path->count;
    }
    return copied_count;
}
