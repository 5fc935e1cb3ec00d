/* The loop that runs a workgroup's invocations, around the shader's own code.
 *
 * A turn runs one invocation, or a subgroup in lanes, up to its next stop: a barrier, or the end.
 * At a barrier it saves its cells in its frame. A round gives each a turn. If all have stopped at
 * the same barrier, the next round restores them and goes on from there. These blocks are filled
 * last, when the cells are known. */
#include "spirv/compute/emit/emitter.h"

typedef struct rounds {
    weft_block round;
    weft_block turn;
    weft_variable origin; /* the stop from which this round goes on */
    uint32_t turn_count;
    uint64_t frame_size;
} rounds;

weft_value first_invocation(emitter *e)
{
    return e->interface->invocation_count > e->how->width ? weft_get(e->b, e->invocation)
                                                          : weft_i32(e->b, 0);
}

static weft_value first_frame(emitter *e)
{
    return with_constant(e, WEFT_OP_ADD, weft_context(e->b),
                         offsetof(workspace, variables) + e->interface->variables_size);
}

/* Without barriers each turn ends before the next begins, and all can use the same frame. */
weft_value frame_address(emitter *e)
{
    return e->p->has_barriers ? weft_get(e->b, e->frame) : first_frame(e);
}

weft_value present_lanes(emitter *e)
{
    uint32_t count = e->interface->invocation_count;
    if (count % LANES == 0)
        return word_in_all(e, UINT32_MAX);
    weft_value left = binary(e, WEFT_OP_SUB, weft_i32(e->b, (int32_t)count), first_invocation(e));
    return binary(e, WEFT_OP_I32X4_GT_S, splat(e, left).low, lane_numbers_times(e, 1));
}

void stop_invocations(emitter *e, uint32_t stop)
{
    weft_jump(e->b, e->stop, (weft_value[]){weft_i32(e->b, (int32_t)stop)});
}

void leave_if(emitter *e, weft_value condition, weft_block target, float probability)
{
    weft_block onward = weft_block_new(e->b, NULL, 0);
    weft_branch_likely(e->b, condition, target, onward, probability);
    weft_begin(e->b, onward);
}

static uint32_t reserve_in_frame(emitter *e, rounds *loop, uint32_t size)
{
    uint64_t start = align_up(loop->frame_size, MAX(size, 1));
    loop->frame_size = start + size;
    if (loop->frame_size * (e->p->has_barriers ? loop->turn_count : 1) > MOST_BYTES)
        program_past_limit(e->p, "the size of a workgroup's variables, in bytes,", MOST_BYTES);
    return (uint32_t)start;
}

/* Gives the blocks at which the rounds begin, by stop. */
static weft_block *build_barriers(emitter *e, rounds *loop)
{
    weft_block *entries = arena_array(e->memory, weft_block, e->barriers.count + 1);
    entries[0] = e->segments.items[0];
    if (!e->barriers.count)
        return entries;

    adjacency restored;
    adjacency saved;
    find_kept_cells(e, &restored, &saved);
    uint32_t *offsets = arena_unset(e->memory, uint32_t, e->cells.count);
    for (uint32_t i = 0; i < e->barriers.count; i++) {
        entries[i + 1] = weft_block_new(e->b, NULL, 0);
        weft_begin(e->b, entries[i + 1]);
        for_each_neighbour (index, restored, i) {
            kept_cell kept = e->cells.items[index];
            if (offsets[index] == NO_INDEX)
                offsets[index] = reserve_in_frame(
                    e, loop, kept.type == WEFT_V256 ? VECTOR_SIZE : sizeof(uint64_t));
            weft_set(e->b, kept.variable,
                     weft_load(e->b, WEFT_OP_LOAD, kept.type, frame_address(e),
                               (int32_t)offsets[index], SAVED_CLASS));
        }
        weft_jump(e->b, e->segments.items[e->barriers.items[i].after], NULL);

        weft_begin(e->b, e->barriers.items[i].leave);
        for_each_neighbour (index, saved, i)
            weft_store(e->b, WEFT_OP_STORE, frame_address(e), (int32_t)offsets[index],
                       weft_get(e->b, e->cells.items[index].variable), SAVED_CLASS);
        stop_invocations(e, i + 1);
    }
    return entries;
}

static void build_turn(emitter *e, const rounds *loop, const weft_block *entries)
{
    weft_begin(e->b, loop->round);
    weft_set(e->b, e->invocation, weft_i32(e->b, 0));
    weft_set(e->b, e->frame, first_frame(e));
    weft_jump(e->b, loop->turn, NULL);

    weft_begin(e->b, loop->turn);
    store_field(e, FIELD(invocation), first_invocation(e), SAVED_CLASS);
    weft_switch(e->b, weft_get(e->b, loop->origin), entries, e->barriers.count,
                entries[e->barriers.count]);
}

static void check_stop(emitter *e, weft_value stop)
{
    weft_value trouble = e->interface->sites.count ? retired_lanes(e) : weft_i32(e->b, 0);
    if (e->barriers.count) {
        weft_value goal = selected(e, first_invocation(e),
                                   load_field(e, WEFT_I32, FIELD(goal), SAVED_CLASS), stop);
        store_field(e, FIELD(goal), goal, SAVED_CLASS);
        trouble = binary(e, WEFT_OP_OR, trouble, binary(e, WEFT_OP_XOR, goal, stop));
    }
    stop_if(e, trouble, stop);
}

static void build_stop(emitter *e, const rounds *loop)
{
    weft_begin(e->b, e->stop);
    weft_value stop = weft_block_parameter(e->b, e->stop, 0);
    check_stop(e, stop);

    weft_value next = with_constant(e, WEFT_OP_ADD, first_invocation(e), e->how->width);
    weft_set(e->b, e->invocation, next);
    weft_set(e->b, e->frame, with_constant(e, WEFT_OP_ADD, frame_address(e), loop->frame_size));
    leave_if(e, with_constant(e, WEFT_OP_LT_U, next, e->interface->invocation_count), loop->turn,
             1 - 1 / (float)loop->turn_count);
    if (e->barriers.count) {
        weft_set(e->b, loop->origin, stop);
        leave_if(e, stop, loop->round, 0.75F);
    }
    weft_return(e->b, NULL);
}

void emit_workgroup(program *p, const plan *how)
{
    emitter e = {p->memory, p->b, p, how, p->interface, .block = 0};
    e.invocation = weft_variable_new(e.b, WEFT_I32);
    e.frame = weft_variable_new(e.b, WEFT_I64);
    e.stop = weft_block_new(e.b, (weft_type[]){WEFT_I32}, 1);
    rounds loop = {.turn_count = (e.interface->invocation_count - 1) / how->width + 1,
                   .frame_size = (uint64_t)p->private_size * how->width};
    loop.round = weft_block_new(e.b, NULL, 0);
    loop.turn = weft_block_new(e.b, NULL, 0);
    loop.origin = weft_variable_new(e.b, WEFT_I32);
    e.interface->width = how->width;
    e.interface->largest_buffer = UINT64_MAX;
    e.interface->variables_size = (uint32_t)align_up(e.interface->variables_size, VECTOR_SIZE);
    reserve_in_frame(&e, &loop, 0);
    weft_jump(e.b, loop.round, NULL);

    emit_blocks(&e);
    p->place = p->source->entry_point->place;
    weft_set_position(e.b, p->place);
    const weft_block *entries = build_barriers(&e, &loop);
    loop.frame_size = align_up(loop.frame_size, how->width * sizeof(uint32_t));
    e.interface->frames_size = (uint32_t)loop.frame_size * (p->has_barriers ? loop.turn_count : 1);
    build_turn(&e, &loop, entries);
    build_stop(&e, &loop);
}
