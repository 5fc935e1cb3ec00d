/* Hands the frames of compiled code over to the interpreter. */
#include "runtime/runtime.h"

#include <stdio.h>

enum { WATCHED_ARRIVALS = 4 };

void jit_abort(weft_error *error)
{
    fprintf(stderr, "weft-lua: internal error: %s\n", weft_error_message(error));
    abort();
}

/* Every frame that compiled code makes is marked CIST_FRESH, so the interpreter returns at its end.
 * The caller's instruction is then completed just as it is after a yield. Code that was entered in
 * the middle of a frame leaves that frame to the interpreter which is already waiting for it. */
int32_t finish_frames(lua_State *L, const unit *running, uint32_t count)
{
    bool leaves_outermost = !running->is_call;
    if (L->status == LUA_YIELD)
        return false;
    if (count & AWAITS_METAMETHOD) {
        L->top = L->ci->top + 1;
        luaV_finishOp(L);
        count -= AWAITS_METAMETHOD;
    }
    for (; count > leaves_outermost; count--) {
        luaV_execute(L, L->ci);
        if (L->status == LUA_YIELD)
            return false;
        if (count > 1)
            luaV_finishOp(L);
    }
    return leaves_outermost;
}

static void restore_slots(const snapshot *saved, StkId origin, const weft_datum *values)
{
    for (uint32_t i = 0; i < saved->slot_count; i++) {
        saved_slot slot = saved->slots[i];
        TValue *target = s2v(origin + slot.index);
        settt_(target, slot.tag == DYNAMIC_TAG ? (lu_byte)values++->i32 : slot.tag);
        if (slot.has_payload)
            target->value_.i = values++->i64;
    }
}

static void push_frame(lua_State *L, const saved_frame *saved, StkId origin)
{
    CallInfo *ci = L->ci->next ? L->ci->next : extend_frames(L);
    ci->func = origin + saved->base - 1;
    ci->top = ci->func + 1 + saved->function->proto->maxstacksize;
    ci->u.l.trap = 0;
    ci->u.l.nextraargs = saved->extra_count;
    ci->nresults = (int16_t)saved->mode;
    ci->callstatus = (uint16_t)(saved->mode >> 16);
    L->ci = ci;
}

static void restore_frames(lua_State *L, const snapshot *saved, const weft_datum *values)
{
    for (uint32_t i = saved->pushed_count; i < saved->frame_count; i++) {
        saved_frame frame = saved->frames[i];
        if (i == 0) {
            frame.mode = values[SAVED_MODE].i32;
            frame.extra_count = values[SAVED_EXTRA_COUNT].i32;
        } else {
            L->ci->u.l.savedpc =
                saved->frames[i - 1].function->proto->code + saved->frames[i - 1].pc;
        }
        push_frame(L, &frame, values[SAVED_ORIGIN].pointer);
    }
    const saved_frame *innermost = &saved->frames[saved->frame_count - 1];
    L->ci->u.l.savedpc = innermost->function->proto->code + innermost->pc;
}

void deoptimize(const weft_frame *frames, uint32_t count, void *context, weft_datum *results)
{
    assert(count == 1); /* a snapshot describes the inlined frames itself */
    (void)count;
    lua_State *L = context;
    unit *running = frames->data;
    const snapshot *saved = running->snapshots[frames->tag];
    StkId origin = frames->values[SAVED_ORIGIN].pointer;

    restore_slots(saved, origin, frames->values + SAVED_SLOTS);
    restore_frames(L, saved, frames->values);
    if (saved->top != TOP_IN_STATE)
        L->top = saved->top == TOP_CLOSED ? L->ci->top : origin + saved->top;

    uint32_t position = frames->check->position;
    if (frames->check->is_real && position != EXPECTED_EXIT)
        jit_count_failure(running, running->inlined[position >> PC_BITS],
                          position % (1 << PC_BITS));
    for (uint32_t i = 0; i < saved->frame_count; i++)
        jit_watch(saved->frames[i].function, WATCHED_ARRIVALS);
    G(L)->jit->must_interpret = true;
    results->i32 = finish_frames(L, running, saved->frame_count);
}
