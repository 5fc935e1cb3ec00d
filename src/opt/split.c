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
 * What is copied may be several small blocks in a row, along the likelier side of each branch. */
#include "opt/clone.h"
#include "opt/speculation.h"
#include "opt/surgery.h"

enum { LARGEST_COPY = 32, LONGEST_PATH = 20, FARTHEST_CALL = 32 };

typedef struct split_path {
    block_id blocks[LONGEST_PATH]; /* from the merge to the last guard */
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

/* The likeliest successor that goes on, if nothing else enters it; else NO_BLOCK. */
static block_id next_on_path(const function *fn, const analysis *facts, block_id id)
{
    uint32_t op = block_terminator(fn, id)->op;
    const edge *edges = block_edges(fn, id);
    if (op != WEFT_OP_JUMP && op != WEFT_OP_BRANCH)
        return NO_BLOCK;
    bool takes_second =
        op == WEFT_OP_BRANCH && block_at(fn, edges[1].target)->edge_count > 0 &&
        (edges[1].probability > edges[0].probability || !block_at(fn, edges[0].target)->edge_count);
    block_id next = edges[takes_second].target;
    return predecessor_count(facts, next) == 1 ? next : NO_BLOCK;
}

/* Adds blocks up to the next guard, and returns whether it has come to one that can be dropped. */
static bool extend_path(const function *fn, const analysis *facts, block_id id, split_path *path)
{
    uint32_t size = 0;
    for (uint32_t count = path->count; id != NO_BLOCK && count < LONGEST_PATH;
         id = next_on_path(fn, facts, id)) {
        path->blocks[count++] = id;
        for_each_instruction (value, fn, id) {
            uint32_t op = instruction_at(fn, value)->op;
            size += op != WEFT_OP_GET && op != WEFT_OP_SET && op != WEFT_OP_JUMP;
            if (size > LARGEST_COPY)
                return false;
        }
        if (!is_guard(block_terminator(fn, id)))
            continue;
        if (!ends_in_call(fn, failure_block(fn, id)))
            return false;
        path->count = count;
        return true;
    }
    return false;
}

/* It goes on through the further links of a chain, or the cold path would join a hot one there. */
static bool find_path(const function *fn, const analysis *facts, block_id id, split_path *path)
{
    while (extend_path(fn, facts, id, path)) {
        id = failure_block(fn, path->blocks[path->count - 1]);
        if (block_at(fn, id)->is_cold || predecessor_count(facts, id) > 1)
            break;
    }
    return path->count > 0;
}

/* ---- Copying them ---- */

static void split(const cloner *c, const analysis *facts, const split_path *path)
{
    const function *fn = c->b->fn;
    block_id merge = path->blocks[0];
    block_id twin = clone_region(c, path->blocks, path->count);
    for (uint32_t i = 0; i < path->count; i++) {
        block_id id = path->blocks[i];
        block_at(fn, c->twins[id])->is_cold = true;
        if (is_guard(block_terminator(fn, id)))
            replace_with_jump(c->b, c->twins[id], failure_block(fn, c->twins[id]), (pool_list){0});
    }
    for_each_neighbour (predecessor, facts->flow.predecessors, merge)
        if (block_at(fn, predecessor)->is_cold)
            redirect(fn, predecessor, merge, twin);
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
    block_id *regions = arena_unset(fn->memory, block_id, fn->blocks.count);
    VECTOR(split_path) paths = {0};
    for (uint32_t i = 0; i < facts.order.count; i++) {
        block_id id = facts.order.reverse_postorder[i];
        split_path path = {0};
        if (!is_cold_meeting_hot(fn, &facts, id) || !find_path(fn, &facts, id, &path))
            continue;
        vector_push(fn->memory, &paths, path);
        for (uint32_t k = 0; k < path.count; k++)
            regions[path.blocks[k]] = id;
    }
    if (paths.count == 0)
        return 0;

    cloner c = cloner_new(fn, &facts, find_outliving_values(fn, &facts, regions));
    uint32_t copied_count = 0;
    for (uint32_t i = 0; i < paths.count; i++) {
        if (regions[paths.items[i].blocks[0]] != NO_BLOCK) {
            split(&c, &facts, &paths.items[i]);
            copied_count += paths.items[i].count;
        }
    }
    return copied_count;
}
