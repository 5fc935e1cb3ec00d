/* Where paths of the code meet. Each jump first goes to an empty block, and is remembered with all
 * that was known there. Once all jumps to a place have been seen, they agree on what holds of each
 * slot, and each fills its block with the loads and stores that bring that about. A slot whose
 * values differ becomes a parameter, so this makes the SSA form too.
 *
 * Cold edges have no say. After a rare call, it is the cold path that loads the registers again. */
#include "translate/translator.h"

static void add_edge(translator *t, junction *target, weft_block block, bool is_cold)
{
    size_t size = (size_t)t->slot_count * sizeof(slot);
    edge *added = allocate(t, sizeof *added + size);
    *added = (edge){target->edges, block, t->now, t->slot_count};
    added->now.is_cold |= is_cold;
    memcpy(added->slots, t->slots, size);
    target->edges = added;
}

void jump_to(translator *t, junction *target)
{
    if (!t->is_reachable)
        return;
    weft_block block = new_block(t);
    weft_jump(t->builder, block, NULL);
    add_edge(t, target, block, false);
    t->is_reachable = false;
}

void branch_to(translator *t, weft_value condition, junction *target, float probability)
{
    weft_block taken = new_block(t);
    weft_block next = new_block(t);
    weft_branch_likely(t->builder, condition, taken, next, probability);
    add_edge(t, target, taken, probability <= RARELY);
    weft_begin(t->builder, next);
    t->now.is_cold |= probability >= 1 - RARELY;
}

static void restore(translator *t, situation now, const slot *slots, int32_t count)
{
    t->now = now;
    memcpy(t->slots, slots, (size_t)count * sizeof(slot));
    forget_slots(t, count, t->slot_count);
    t->is_reachable = true;
}

void follow_edge(translator *t, const edge *followed)
{
    weft_begin(t->builder, followed->block);
    restore(t, followed->now, followed->slots, followed->slot_count);
}

/* ---- Agreements ---- */

agreement new_agreement(translator *t)
{
    size_t count = (size_t)t->slot_count;
    agreement agreed = {
        .now = {.top = t->now.top, .pushed = t->now.pushed, .is_cold = t->now.is_cold},
        .slot_count = t->slot_count,
        .slots = allocate(t, count * sizeof(slot)),
        .is_parameter = allocate(t, count)};
    memcpy(agreed.slots, t->slots, count * sizeof(slot));
    return agreed;
}

void make_block(translator *t, agreement *agreed)
{
    weft_type types[2 * MOST_SLOTS];
    uint32_t count = 0;
    for (int32_t i = 0; i < agreed->slot_count; i++) {
        kinds set = agreed->slots[i].value.kinds;
        if (agreed->is_parameter[i] && !is_single(set))
            types[count++] = WEFT_I32;
        if (agreed->is_parameter[i] && has_payload(set))
            types[count++] = set == FLOAT ? WEFT_F64 : WEFT_I64;
    }
    agreed->block = weft_block_new(t->builder, types, count);
    count = 0;
    for (int32_t i = 0; i < agreed->slot_count; i++) {
        if (!agreed->is_parameter[i])
            continue;
        value *v = &agreed->slots[i].value;
        *v = simple_value(v->kinds);
        if (!is_single(v->kinds))
            v->tag = weft_block_parameter(t->builder, agreed->block, count++);
        if (has_payload(v->kinds))
            v->payload = weft_block_parameter(t->builder, agreed->block, count++);
    }
}

/* Only on the way into a loop's header can a slot have more kinds than were agreed. */
void jump_as_agreed(translator *t, const agreement *agreed)
{
    for (int32_t i = 0; i < agreed->slot_count; i++)
        if (agreed->is_parameter[i])
            expect(t, i, agreed->slots[i].value.kinds);
    if (t->now.top != agreed->now.top)
        store_top(t);
    set_pushed(t, agreed->now.pushed);

    weft_value arguments[2 * MOST_SLOTS];
    uint32_t count = 0;
    for (int32_t i = 0; i < agreed->slot_count; i++) {
        const slot *wanted = &agreed->slots[i];
        if (wanted->is_stored ||
            (wanted->stored_tag != UNKNOWN_TAG && wanted->stored_tag != t->slots[i].stored_tag))
            store_slot(t, i);
        if (!agreed->is_parameter[i])
            continue;
        value v = convert(t, get(t, i), wanted->value.kinds);
        if (v.tag.id)
            arguments[count++] = v.tag;
        if (v.payload.id)
            arguments[count++] = v.payload;
    }
    weft_jump(t->builder, agreed->block, arguments);
    t->is_reachable = false;
}

void begin_as_agreed(translator *t, const agreement *agreed)
{
    weft_begin(t->builder, agreed->block);
    restore(t, agreed->now, agreed->slots, agreed->slot_count);
}

/* ---- Merging ---- */

static bool is_same(value a, value b)
{
    return a.kinds == b.kinds && a.tag.id == b.tag.id && a.payload.id == b.payload.id &&
           a.fresh == b.fresh;
}

static situation agree_on_situation(const edge *edges, bool *tops_differ)
{
    situation agreed = {
        .top = edges->now.top, .pushed = UINT32_MAX, .has_paid_collector = true, .is_cold = true};
    for (const edge *e = edges; e; e = e->next)
        agreed.is_cold &= e->now.is_cold;
    for (const edge *e = edges; e; e = e->next) {
        *tops_differ |= e->now.top != agreed.top;
        agreed.has_paid_collector &= e->now.has_paid_collector;
        if (e->now.is_cold == agreed.is_cold && e->now.pushed < agreed.pushed)
            agreed.pushed = e->now.pushed;
    }
    if (*tops_differ)
        agreed.top = TOP_IN_STATE;
    return agreed;
}

static void agree_on_slot(const edge *edges, agreement *agreed, int32_t index, bool must_store)
{
    slot result = {.is_held = !must_store, .is_stored = true, .stored_tag = UNKNOWN_TAG};
    bool all_hold_same = true;
    for (const edge *e = edges; e; e = e->next) {
        slot s = index < e->slot_count ? e->slots[index] : unknown_slot;
        if (e == edges) {
            result.value = s.value;
            result.stored_tag = s.stored_tag;
        }
        all_hold_same &= s.is_held && is_same(s.value, result.value);
        result.value.kinds |= s.value.kinds;
        result.stored_tag = s.stored_tag == result.stored_tag ? s.stored_tag : UNKNOWN_TAG;
        if (e->now.is_cold == agreed->now.is_cold && !must_store) {
            result.is_stored &= s.is_stored;
            result.is_held &= s.is_held;
        }
    }
    result.is_held |= !result.is_stored;
    if (result.is_stored)
        result.stored_tag =
            is_single(result.value.kinds) ? tag_of_kind(result.value.kinds) : UNKNOWN_TAG;
    if (!result.is_held)
        result.value = simple_value(result.value.kinds);
    agreed->slots[index] = result;
    agreed->is_parameter[index] = result.is_held && !all_hold_same;
}

bool arrive_at(translator *t, junction *target)
{
    if (!target->edges)
        return t->is_reachable;
    jump_to(t, target);
    const edge *edges = target->edges;
    target->edges = NULL;
    if (!edges->next) {
        follow_edge(t, edges);
        return true;
    }

    agreement agreed = new_agreement(t);
    bool tops_differ = false;
    agreed.now = agree_on_situation(edges, &tops_differ);
    for (int32_t i = 0; i < agreed.slot_count; i++)
        agree_on_slot(edges, &agreed, i, tops_differ);
    make_block(t, &agreed);
    for (const edge *e = edges; e; e = e->next) {
        follow_edge(t, e);
        jump_as_agreed(t, &agreed);
    }
    begin_as_agreed(t, &agreed);
    return true;
}
