/* Checks, and the snapshots from which the interpreter goes on when one fails.
 *
 * A snapshot serves all checks up to the next effect, since the interpreter can simply do the
 * instructions in between again. So an instruction must make its checks before its effects. */
#include "translate/translator.h"

enum { MOST_SURPRISES = 3 };

static uint32_t keep_snapshot(translator *t, snapshot *kept)
{
    unit *owner = t->unit;
    uint32_t count = owner->snapshot_count;
    if (kept && !(count & (count - 1))) {
        snapshot **grown = realloc(owner->snapshots, (count ? 2 * count : 1) * sizeof *grown);
        if (grown) {
            owner->snapshots = grown;
        } else {
            free(kept);
            kept = NULL;
        }
    }
    if (!kept)
        give_up(t, "memory ran out");
    owner->snapshots[count] = kept;
    return owner->snapshot_count++;
}

weft_state snapshot_here(translator *t)
{
    if (t->now.snapshot.id)
        return t->now.snapshot;
    size_t unstored = 0;
    for (int32_t i = 0; i < t->slot_count; i++)
        unstored += !t->slots[i].is_stored;
    snapshot *saved = malloc(sizeof *saved + unstored * sizeof(saved_slot));
    uint32_t tag = keep_snapshot(t, saved);
    *saved = (snapshot){
        .frame_count = t->frame->depth + 1, .pushed_count = t->now.pushed, .top = t->now.top};
    for (const frame *f = t->frame; f; f = f->caller)
        saved->frames[f->depth] =
            (saved_frame){f->function, f == t->frame ? f->pc : f->next_pc, f->base, f->extra_count,
                          call_mode(f->wanted, f->status)};

    weft_value values[SAVED_SLOTS + 2 * MOST_SLOTS];
    values[SAVED_ORIGIN] = t->origin;
    values[SAVED_MODE] = t->now.pushed ? i32(t, 0) : t->mode;
    values[SAVED_EXTRA_COUNT] = t->now.pushed ? i32(t, 0) : t->extra_count;
    uint32_t count = SAVED_SLOTS;
    for (int32_t i = 0; i < t->slot_count; i++) {
        value v = t->slots[i].value;
        if (t->slots[i].is_stored)
            continue;
        saved->slots[saved->slot_count++] = (saved_slot){
            (uint16_t)i, v.tag.id ? DYNAMIC_TAG : tag_of_kind(v.kinds), v.payload.id != 0};
        if (v.tag.id)
            values[count++] = v.tag;
        if (v.payload.id)
            values[count++] = v.payload;
    }
    return t->now.snapshot = weft_frame_state(t->builder, (weft_state){0}, tag, values, count);
}

static void set_position(translator *t)
{
    weft_set_position(t->builder, t->frame->index << PC_BITS | t->frame->pc);
}

void check(translator *t, weft_value holds)
{
    int64_t known;
    if (is_constant(t, holds, &known) && known)
        return;
    if (t->fallback) {
        branch_to(t, negate(t, holds), t->fallback, RARELY);
        return;
    }
    set_position(t);
    weft_check(t->builder, holds, snapshot_here(t));
}

void fail(translator *t)
{
    if (t->fallback) {
        t->now.is_cold = true;
        jump_to(t, t->fallback);
        return;
    }
    set_position(t);
    weft_deoptimize(t->builder, snapshot_here(t));
    t->is_reachable = false;
}

void leave(translator *t)
{
    weft_set_position(t->builder, EXPECTED_EXIT);
    weft_deoptimize(t->builder, snapshot_here(t));
    t->is_reachable = false;
}

void poll_hooks(translator *t)
{
    weft_value address = WITH(t, ADD, t->L, offsetof(lua_State, hookmask));
    weft_value mask = weft_atomic(t->builder, WEFT_OP_PEEK, WEFT_I32, &address, IN_FRAMES);
    weft_set_position(t->builder, EXPECTED_EXIT);
    weft_check(t->builder, negate(t, mask), snapshot_here(t));
}

/* A check keeps failing, although the profile has nothing more to learn. */
bool has_failed(const translator *t)
{
    return t->site->surprises >= MOST_SURPRISES;
}

void with_fallback(translator *t, Instruction i, instruction_part *fast, instruction_part *slow)
{
    junction fallback = {0};
    junction done = {0};
    if (!has_seen(t, SAW_RUN)) {
        slow(t, i);
        return;
    }
    bool is_needed = has_seen(t, SAW_SLOW_CASE | SAW_NEW_KEY) || has_failed(t);
    t->fallback = is_needed ? &fallback : NULL;
    fast(t, i);
    t->fallback = NULL;
    if (!fallback.edges)
        return;
    bool is_only_way = !t->is_reachable;
    bool was_cold = t->now.is_cold;
    jump_to(t, &done);
    arrive_at(t, &fallback);
    if (is_only_way)
        t->now.is_cold = was_cold;
    slow(t, i);
    arrive_at(t, &done);
}
