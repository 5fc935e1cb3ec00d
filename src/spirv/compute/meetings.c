/* Brings the invocations of a subgroup together, although they run one at a time.
 *
 * A subgroup operation is a meeting: a stop, like a barrier, at which an invocation posts its
 * operand and waits. When all of the subgroup have stopped, those at the earliest meeting go on,
 * and each sees what the others among them have posted. "Earliest" is in structured order, with
 * calls inlined, where a construct comes before its merge block. So those that have skipped an `if`
 * or left a loop wait for the rest.
 *
 * That order cannot tell one turn of a loop from the next:
 *
 *     loop { a = subgroupAdd(x); if (odd) b = subgroupAdd(y); }
 *
 * The even invocations would be back at `a`, the earliest, while the odd ones wait at `b`. So a
 * loop that holds a meeting has another on its back edge, which comes after all of its body. */
#include "spirv/compute/translator.h"

/* ---- Translating ---- */

void translate_meeting(translator *t)
{
    segment_id after = segment_after(t, t->segment);
    weft_block leave = weft_block_new(t->b, NULL, 0);
    t->segments.items[after].leave = leave;
    t->segments.items[after].follows_meeting = true;
    edge_to(t, after);
    weft_jump(t->b, leave, NULL);
    segment_begin(t, after);
}

weft_block edge_back_to(translator *t, segment_id header)
{
    segment_id latch = segment_after(t, t->segment);
    t->segments.items[latch].header = header;
    return edge_to(t, latch);
}

void finish_meetings(translator *t, segment_id first)
{
    uint32_t *counts =
        arena_array(t->memory, uint32_t, t->segments.count); /* of earlier meetings */
    uint32_t barrier_count = t->barriers.count;
    for (segment_id each = first; each != NO_INDEX; each = t->segments.items[each].next) {
        segment_id header = t->segments.items[each].header;
        uint32_t count = t->barriers.count - barrier_count;
        if (t->segments.items[each].follows_meeting) {
            vector_push(t->memory, &t->barriers, (barrier){each, t->segments.items[each].leave});
            continue;
        }
        counts[each] = count;
        if (header == NO_INDEX)
            continue;
        segment_begin(t, each);
        if (count > counts[header])
            translate_meeting(t);
        weft_jump(t->b, edge_to(t, header), NULL);
    }
}

/* ---- Running ---- */

/* Gives the earliest meeting at which a lane waits, or 0 if all are at a barrier or at the end. */
static uint32_t convene(subgroup *group, uint32_t barrier_count)
{
    uint32_t earliest = UINT32_MAX;
    for (uint32_t lane = 0; lane < SUBGROUP_SIZE; lane++)
        if (group->stops[lane] > barrier_count)
            earliest = MIN(earliest, group->stops[lane]);
    if (earliest == UINT32_MAX)
        return 0;
    group->present = 0;
    for (uint32_t lane = 0; lane < SUBGROUP_SIZE; lane++) {
        bool is_present = group->stops[lane] == earliest;
        group->present |= (uint32_t)is_present << lane;
        group->shown[lane] = is_present ? group->posted[lane] : (lane_value){0};
    }
    return earliest;
}

weft_value lane_of(translator *t)
{
    return with_integer(t, WEFT_OP_AND, weft_get(t->b, t->invocation), SUBGROUP_SIZE - 1);
}

weft_value lane_address(translator *t, weft_value lane, uint32_t stride)
{
    weft_value distance = with_integer(t, WEFT_OP_MUL, resized(t, lane, WEFT_I64, false), stride);
    return op2(t, WEFT_OP_ADD, weft_context(t->b), distance);
}

weft_value present_lanes(translator *t)
{
    return load_scalar(t, KIND_I32, weft_context(t->b), SUBGROUP_FIELD(present), SAVED_CLASS);
}

/* Runs the lanes in `pending`, lowest first, from the stop `origin`. */
static void build_lane(translator *t, weft_value first, weft_variable pending, weft_variable origin,
                       const weft_block *entries)
{
    weft_value invocation =
        op2(t, WEFT_OP_ADD, first, op1(t, WEFT_OP_CTZ, weft_get(t->b, pending)));
    enter_invocation(t, invocation);
    weft_switch(t->b, weft_get(t->b, origin), entries, t->barriers.count,
                entries[t->barriers.count]);
}

void build_subgroup(translator *t, weft_value origin_stop, const weft_block *entries,
                    weft_block done)
{
    weft_block lane = weft_block_new(t->b, NULL, 0);
    weft_block settled = weft_block_new(t->b, NULL, 0);
    weft_variable pending = weft_variable_new(t->b, WEFT_I32);
    weft_variable origin = weft_variable_new(t->b, WEFT_I32);
    leave_if(t, lane_of(t), settled, 1 - 1.0F / SUBGROUP_SIZE);

    weft_value first = weft_get(t->b, t->invocation);
    weft_value left =
        op2(t, WEFT_OP_SUB, integer_like(t, first, t->interface->invocation_count), first);
    left = keep_if(t, (application){WEFT_OP_LT_U, .x = left, integer_like(t, left, SUBGROUP_SIZE)});
    weft_set(t->b, pending,
             with_integer(t, WEFT_OP_SUB, op2(t, WEFT_OP_SHL, integer_like(t, left, 1), left), 1));
    weft_set(t->b, origin, origin_stop);
    weft_jump(t->b, lane, NULL);
    weft_begin(t->b, lane);
    build_lane(t, first, pending, origin, entries);

    weft_begin(t->b, t->stop);
    store_scalar(t, KIND_I32, lane_address(t, lane_of(t), sizeof(uint32_t)), SUBGROUP_FIELD(stops),
                 weft_block_parameter(t->b, t->stop, 0), SAVED_CLASS);
    weft_value lanes = weft_get(t->b, pending);
    lanes = op2(t, WEFT_OP_AND, lanes, with_integer(t, WEFT_OP_SUB, lanes, 1));
    weft_set(t->b, pending, lanes);
    leave_if(t, lanes, lane, 1 - 1.0F / SUBGROUP_SIZE);

    const weft_value arguments[] = {
        with_integer(t, WEFT_OP_ADD, weft_context(t->b), offsetof(workspace, subgroup)),
        weft_i32(t->b, (int32_t)t->interface->barrier_places.count)};
    weft_value meeting =
        call_out(t, (c_callee){"convene", (weft_c_function *)convene, WEFT_I32, SAVED_CLASS},
                 arguments, COUNT_OF(arguments));
    weft_set(t->b, origin, meeting);
    weft_set(t->b, pending, present_lanes(t));
    leave_if(t, meeting, lane, 0.75F);
    enter_invocation(t, first);
    weft_jump(t->b, settled, NULL);

    weft_begin(t->b, settled);
    weft_value stop = load_scalar(t, KIND_I32, lane_address(t, lane_of(t), sizeof(uint32_t)),
                                  SUBGROUP_FIELD(stops), SAVED_CLASS);
    weft_jump(t->b, done, &stop);
}
