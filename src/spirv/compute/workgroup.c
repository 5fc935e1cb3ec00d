/* The loop that runs a workgroup's invocations, around the shader's own code.
 *
 * A round runs each invocation in turn up to its next stop: a barrier, or the end. At a barrier it
 * saves its cells in its frame. If all have stopped at the same barrier, the next round restores
 * them and goes on from there. These blocks are filled last, when the cells are known. */
#include "spirv/compute/translator.h"

/* ---- Sizes and built-ins ---- */

static void read_execution_mode(translator *t, uint64_t size[AXES])
{
    switch (literal(t, 1)) {
    case SpvExecutionModeLocalSize:
        for (uint32_t axis = 0; axis < AXES; axis++)
            size[axis] = literal(t, 2 + axis);
        break;
    case SpvExecutionModeLocalSizeId:
        for (uint32_t axis = 0; axis < AXES; axis++)
            size[axis] = constant_named(t, literal(t, 2 + axis));
        break;
    case SpvExecutionModeDenormFlushToZero:
        refuse(t, "the execution mode DenormFlushToZero");
    case SpvExecutionModeRoundingModeRTZ:
        refuse(t, "the execution mode RoundingModeRTZ");
    default:
        break;
    }
}

static void read_size_constant(translator *t, uint64_t size[AXES])
{
    value constant = read_value(t, t->at->result);
    require(t, is_of(constant.type, KIND_I32) && constant.type->length == AXES,
            "WorkgroupSize is not a vector of three integers");
    for (uint32_t axis = 0; axis < AXES; axis++)
        weft_is_constant(t->b, constant.scalars[axis], &size[axis]);
}

/* A constant that is decorated as the size overrides the execution mode. */
static void find_size(translator *t)
{
    uint64_t size[AXES] = {0};
    for_each_in_list (mode, &t->module->sections[SPIRV_EXECUTION_MODES]) {
        look_at(t, mode);
        if (mode->operands[0] == t->source->entry_point->operands[1])
            read_execution_mode(t, size);
    }
    for_each_in_list (global, &t->module->sections[SPIRV_GLOBALS]) {
        t->at = global;
        if (global->opcode != SpvOpVariable &&
            decoration(t, global->result, SpvDecorationBuiltIn) == SpvBuiltInWorkgroupSize)
            read_size_constant(t, size);
    }

    look_at(t, t->source->entry_point);
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        require(t, size[axis] > 0, "the size of a workgroup is missing, or zero");
        if (size[axis] > MOST_INVOCATIONS || (count *= size[axis]) > MOST_INVOCATIONS)
            past_limit(t, "the number of invocations in a workgroup", MOST_INVOCATIONS);
        t->interface->size[axis] = (uint32_t)size[axis];
    }
    t->interface->invocation_count = (uint32_t)count;
}

uint32_t built_in_length(uint32_t which)
{
    if (which >= SpvBuiltInNumWorkgroups && which <= SpvBuiltInGlobalInvocationId)
        return AXES;
    if (which >= SpvBuiltInSubgroupEqMask && which <= SpvBuiltInSubgroupLtMask)
        return MOST_COMPONENTS;
    return which == SpvBuiltInLocalInvocationIndex || which == SpvBuiltInDeviceIndex ||
           which == SpvBuiltInSubgroupSize || which == SpvBuiltInNumSubgroups ||
           which == SpvBuiltInSubgroupId || which == SpvBuiltInSubgroupLocalInvocationId;
}

static weft_value local_id(translator *t, uint32_t axis)
{
    const uint32_t *size = t->interface->size;
    uint32_t step = (axis > 0 ? size[0] : 1) * (axis > 1 ? size[1] : 1);
    weft_value id = with_integer(t, WEFT_OP_DIV_U, weft_get(t->b, t->invocation), step);
    bool is_outermost = step * size[axis] == t->interface->invocation_count && size[axis] > 1;
    return is_outermost ? id : with_integer(t, WEFT_OP_REM_U, id, size[axis]);
}

static weft_value group_id(translator *t, uint32_t axis)
{
    return workspace_field(t, WEFT_I32, offsetof(workspace, group) + axis * sizeof(uint32_t));
}

weft_value built_in(translator *t, uint32_t which, uint32_t axis)
{
    uint32_t size = t->interface->size[axis % AXES];
    switch (which) {
    case SpvBuiltInNumWorkgroups:
        return workspace_field(t, WEFT_I32,
                               offsetof(workspace, group_count) + axis * sizeof(uint32_t));
    case SpvBuiltInWorkgroupSize:
        return weft_i32(t->b, (int32_t)size);
    case SpvBuiltInDeviceIndex:
        return weft_i32(t->b, 0);
    case SpvBuiltInWorkgroupId:
        return group_id(t, axis);
    case SpvBuiltInLocalInvocationId:
        return local_id(t, axis);
    case SpvBuiltInGlobalInvocationId:
        return op2(t, WEFT_OP_ADD, with_integer(t, WEFT_OP_MUL, group_id(t, axis), size),
                   local_id(t, axis));
    case SpvBuiltInLocalInvocationIndex:
        return weft_get(t->b, t->invocation);
    default:
        return subgroup_built_in(t, which, axis);
    }
}

/* ---- Stopping and resuming ---- */

void stop_invocation(translator *t, uint32_t stop)
{
    weft_jump(t->b, t->stop, (weft_value[]){weft_i32(t->b, (int32_t)stop)});
}

void translate_barrier(translator *t)
{
    barrier made = {.after = segment_after(t, t->segment)};
    made.leave = weft_block_new(t->b, NULL, 0);
    vector_push(t->memory, &t->barriers, made);
    vector_push(t->memory, &t->interface->barrier_places, t->at->place);
    edge_to(t, made.after);
    weft_jump(t->b, made.leave, NULL);
    segment_begin(t, made.after);
}

/* Gives the blocks at which the rounds begin, by stop. */
static weft_block *build_barriers(translator *t, weft_block start)
{
    weft_block *entries = arena_array(t->memory, weft_block, t->barriers.count + 1);
    entries[0] = start;
    if (!t->barriers.count)
        return entries;

    adjacency restored;
    adjacency saved;
    find_kept_cells(t, &restored, &saved);
    uint32_t *offsets = arena_unset(t->memory, uint32_t, t->cells.count);
    for (uint32_t i = 0; i < t->barriers.count; i++) {
        entries[i + 1] = weft_block_new(t->b, NULL, 0);
        weft_begin(t->b, entries[i + 1]);
        for_each_neighbour (index, restored, i) {
            if (offsets[index] == NO_INDEX)
                offsets[index] = reserve_in_frame(t, sizeof(uint64_t));
            cell kept = t->cells.items[index];
            weft_set(t->b, kept.variable,
                     weft_load(t->b, WEFT_OP_LOAD, kept.type, weft_get(t->b, t->frame),
                               (int32_t)offsets[index], SAVED_CLASS));
        }
        weft_jump(t->b, t->segments.items[t->barriers.items[i].after].block, NULL);

        weft_begin(t->b, t->barriers.items[i].leave);
        for_each_neighbour (index, saved, i)
            weft_store(t->b, WEFT_OP_STORE, weft_get(t->b, t->frame), (int32_t)offsets[index],
                       weft_get(t->b, t->cells.items[index].variable), SAVED_CLASS);
        stop_invocation(t, i + 1);
    }
    return entries;
}

/* ---- The loop ---- */

typedef struct rounds {
    weft_block round;
    weft_block turn;
    weft_block turn_end;  /* takes the stop that the invocation has reached */
    weft_variable origin; /* the stop from which this round goes on */
    weft_variable goal;   /* that at which its first invocation stopped */
} rounds;

static void report(translator *t, size_t offset, weft_value word)
{
    weft_store(t->b, WEFT_OP_STORE, weft_context(t->b), (int32_t)offset, word, SAVED_CLASS);
}

void enter_invocation(translator *t, weft_value index)
{
    weft_value distance =
        with_integer(t, WEFT_OP_MUL, resized(t, index, WEFT_I64, false), t->interface->frame_size);
    weft_set(t->b, t->invocation, index);
    weft_set(
        t->b, t->frame,
        op2(t, WEFT_OP_ADD, workspace_field(t, WEFT_I64, offsetof(workspace, frames)), distance));
    report(t, offsetof(workspace, invocation), index);
}

void leave_if(translator *t, weft_value condition, weft_block target, float probability)
{
    weft_block onward = weft_block_new(t->b, NULL, 0);
    weft_branch_likely(t->b, condition, target, onward, probability);
    weft_begin(t->b, onward);
}

static void build_turn(translator *t, const rounds *loop, const weft_block *entries)
{
    weft_begin(t->b, loop->round);
    weft_set(t->b, t->invocation, weft_i32(t->b, 0));
    weft_set(t->b, t->frame, workspace_field(t, WEFT_I64, offsetof(workspace, frames)));
    weft_jump(t->b, loop->turn, NULL);

    weft_begin(t->b, loop->turn);
    report(t, offsetof(workspace, invocation), weft_get(t->b, t->invocation));
    if (t->has_meetings)
        build_subgroup(t, weft_get(t->b, loop->origin), entries, loop->turn_end);
    else
        weft_switch(t->b, weft_get(t->b, loop->origin), entries, t->barriers.count,
                    entries[t->barriers.count]);
}

static void check_agreement(translator *t, const rounds *loop, weft_value stop)
{
    weft_value goal = choose(t, weft_get(t->b, t->invocation), weft_get(t->b, loop->goal), stop);
    weft_set(t->b, loop->goal, goal);
    weft_block agreed = weft_block_new(t->b, NULL, 0);
    leave_if(t, op2(t, WEFT_OP_EQ, goal, stop), agreed, 1);
    report(t, offsetof(workspace, stops[0]), goal);
    report(t, offsetof(workspace, stops[1]), stop);
    weft_trap(t->b, TRAP_DIVERGED);
    weft_begin(t->b, agreed);
}

static void build_stop(translator *t, const rounds *loop)
{
    uint32_t count = t->interface->invocation_count;
    weft_begin(t->b, loop->turn_end);
    weft_value stop = weft_block_parameter(t->b, loop->turn_end, 0);
    if (t->interface->barrier_places.count)
        check_agreement(t, loop, stop);

    weft_value next = with_integer(t, WEFT_OP_ADD, weft_get(t->b, t->invocation), 1);
    weft_set(t->b, t->invocation, next);
    weft_set(t->b, t->frame,
             with_integer(t, WEFT_OP_ADD, weft_get(t->b, t->frame), t->interface->frame_size));
    leave_if(t, with_integer(t, WEFT_OP_LT_U, next, count), loop->turn, 1 - 1 / (float)count);
    if (t->interface->barrier_places.count) {
        weft_set(t->b, loop->origin, stop);
        leave_if(t, stop, loop->round, 0.75F);
    }
    weft_return(t->b, NULL);
}

static segment_id translate_invocation(translator *t)
{
    segment_id start = t->segment = segment_after(t, NO_INDEX);
    const activation *entry = activation_new(t, t->source->entry_point->operands[1]);
    translate_activations(t);
    if (t->has_meetings && !weft_failed(t->b))
        finish_meetings(t, start);

    segment_begin(t, start);
    for (uint32_t i = 0; i < t->privates.count; i++) {
        look_at(t, t->privates.items[i]->variable);
        initialize_variable(t, t->privates.items[i]);
    }
    weft_jump(t->b, edge_to(t, entry->first_segment), NULL);
    return start;
}

void translate_workgroup(translator *t)
{
    find_size(t);
    t->invocation = weft_variable_new(t->b, WEFT_I32);
    t->frame = weft_variable_new(t->b, WEFT_I64);
    t->stop = weft_block_new(t->b, (weft_type[]){WEFT_I32}, 1);
    rounds loop;
    loop.round = weft_block_new(t->b, NULL, 0);
    loop.turn = weft_block_new(t->b, NULL, 0);
    loop.turn_end = t->has_meetings ? weft_block_new(t->b, (weft_type[]){WEFT_I32}, 1) : t->stop;
    loop.origin = weft_variable_new(t->b, WEFT_I32);
    loop.goal = weft_variable_new(t->b, WEFT_I32);
    weft_jump(t->b, loop.round, NULL);

    segment_id start = translate_invocation(t);
    look_at(t, t->source->entry_point);
    build_turn(t, &loop, build_barriers(t, t->segments.items[start].block));
    build_stop(t, &loop);
}
