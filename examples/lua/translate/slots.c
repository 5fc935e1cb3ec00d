/* The slots of Lua's stack, whose values are loaded and stored as late as possible. */
#include "translate/translator.h"

enum { LONGEST_GUESSED_LIST = 10 };

const slot unknown_slot = {.value.kinds = ANY, .is_stored = true, .stored_tag = UNKNOWN_TAG};

weft_value address_of_slot(translator *t, int32_t index)
{
    return WITH(t, ADD, t->origin, index * (int32_t)sizeof(StackValue));
}

static bool is_shared(const translator *t, int32_t index)
{
    const frame *f = t->frame;
    while (f->caller && index < f->base)
        f = f->caller;
    return index >= f->base && index < frame_top(f) &&
           has_register(&f->function->flow[f->pc].shared, index - f->base);
}

location location_of_slot(translator *t, int32_t index)
{
    return (location){t->origin, index * (int32_t)sizeof(StackValue),
                      .alias = is_shared(t, index) ? IN_UPVALUES : IN_STACK};
}

void reach_slot(translator *t, int32_t end)
{
    if (end > MOST_SLOTS)
        give_up(t, "its frames are too large");
    while (t->slot_count < end)
        t->slots[t->slot_count++] = unknown_slot;
    if (t->unit->extent < end)
        t->unit->extent = end;
}

/* ---- Reading and writing ---- */

value get(translator *t, int32_t index)
{
    slot *s = &t->slots[index];
    if (!s->is_held)
        s->value = read_known(t, location_of_slot(t, index), s->value.kinds);
    s->is_held = true;
    return s->value;
}

const value *get_all(translator *t, int32_t first, int32_t count)
{
    value *values = allocate(t, (size_t)count * sizeof *values);
    for (int32_t i = 0; i < count; i++)
        values[i] = get(t, first + i);
    return values;
}

void set(translator *t, int32_t index, value v)
{
    reach_slot(t, index + 1);
    t->slots[index] = (slot){v, .is_held = true, .stored_tag = t->slots[index].stored_tag};
}

kinds likely_kinds(const translator *t, int32_t index, kinds seen)
{
    kinds known = t->slots[index].value.kinds;
    return known & seen ? known & seen : known;
}

void learn_kinds(translator *t, int32_t index, kinds set)
{
    slot *s = &t->slots[index];
    set = s->value.kinds & set ? s->value.kinds & set : set;
    if (set == s->value.kinds)
        return;
    if (s->is_stored && (!s->is_held || set == FLOAT)) /* a float is best loaded as one */
        *s = (slot){.value.kinds = set, .is_stored = true, .stored_tag = s->stored_tag};
    else
        s->value = convert(t, s->value, set);
    if (s->is_stored && is_single(set))
        s->stored_tag = tag_of_kind(set);
}

value expect(translator *t, int32_t index, kinds set)
{
    const slot *s = &t->slots[index];
    value known = s->value;
    if (!s->is_held && !is_single(known.kinds))
        known.tag = read_tag(t, location_of_slot(t, index));
    check(t, is_among(t, known, set));
    learn_kinds(t, index, set);
    return get(t, index);
}

void store_slot(translator *t, int32_t index)
{
    slot *s = &t->slots[index];
    if (s->is_stored)
        return;
    write_value(t, location_of_slot(t, index), s->value, s->stored_tag);
    s->is_stored = true;
    s->stored_tag = is_single(s->value.kinds) ? tag_of_kind(s->value.kinds) : UNKNOWN_TAG;
}

void store_all(translator *t)
{
    for (int32_t i = 0; i < t->slot_count; i++)
        store_slot(t, i);
}

/* ---- Forgetting ---- */

void release_slot(translator *t, int32_t index)
{
    slot *s = &t->slots[index];
    assert(s->is_stored);
    if (s->is_held &&
        !(is_single(s->value.kinds) && is_constant(t, s->value.payload, &(int64_t){0})))
        *s = (slot){.value.kinds = s->value.kinds, .is_stored = true, .stored_tag = s->stored_tag};
}

void forget_slots(translator *t, int32_t first, int32_t end)
{
    for (int32_t i = first; i < end && i < t->slot_count; i++)
        t->slots[i] = unknown_slot;
}

/* A shared register may change at any call or store through an upvalue, so the translator keeps no
 * knowledge of it from one instruction to the next. weft still drops the needless loads. */
void tidy_slots(translator *t, uint32_t pc)
{
    const frame *f = t->frame;
    const flow *facts = &f->function->flow[pc];
    for (int32_t i = f->base; i < frame_top(f); i++) {
        slot *s = &t->slots[i];
        if (has_register(&facts->shared, i - f->base)) {
            if (!s->is_stored)
                write_value(
                    t, (location){t->origin, i * (int32_t)sizeof(StackValue), .alias = IN_UPVALUES},
                    s->value, UNKNOWN_TAG);
            *s = unknown_slot;
        } else if (!has_register(&facts->live, i - f->base) ||
                   (t->now.top >= 0 && i >= t->now.top)) {
            *s = (slot){.value.kinds = ANY, .is_stored = true, .stored_tag = s->stored_tag};
        }
    }
    if (t->now.top == TOP_CLOSED)
        forget_slots(t, frame_top(f), t->slot_count);
}

/* ---- Open lists ---- */

void store_top(translator *t)
{
    if (t->now.top < 0)
        return;
    store_all(t);
    STORE(t, t->L, lua_State, top, address_of_slot(t, t->now.top), IN_FRAMES);
    t->now.top = TOP_IN_STATE;
}

void guess_top(translator *t, int32_t first)
{
    const profile *seen = &t->site->seen;
    if (t->now.top != TOP_IN_STATE || seen->count_certainty != FIXED ||
        seen->count > LONGEST_GUESSED_LIST || has_failed(t))
        return;
    int32_t top = first + (int32_t)seen->count;
    check(t, BINARY(t, EQ, LOAD(t, t->L, lua_State, top, IN_FRAMES), address_of_slot(t, top)));
    reach_slot(t, top);
    t->now.top = top;
}
