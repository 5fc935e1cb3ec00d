/* Loops. What holds at a header must be settled before the body is seen, so the kinds of the
 * registers that the loop changes come from the profile, and each jump back checks them.
 *
 * A small loop has its first turn translated in front of it. That turn makes the checks and loads
 * that do not change, and weft then drops them from the loop itself. It also lets `sum = 0` become
 * a float before the loop begins. The same is done for a loop that is entered in the middle, as the
 * outer loops of a running frame are, so the graph is always reducible. */
#include "translate/translator.h"

enum { LONGEST_PEELED_LOOP = 160 }; /* instructions that have run, those of callees included */

typedef struct survey {
    bool is_innermost;
    bool is_entered_inside;
    bool escapes;
    int32_t length;
} survey;

static survey survey_loop(const translator *t, uint32_t header)
{
    const frame *f = t->frame;
    survey found = {.is_innermost = true};
    found.length = length_with_callees(f->function, header, f->function->flow[header].loop_end,
                                       LONGEST_PEELED_LOOP, 0);
    for (uint32_t pc = header; pc < f->function->flow[header].loop_end; pc++) {
        const profile *seen = &f->function->sites[pc].seen;
        found.is_entered_inside |= pc > header && f->junctions[pc].edges;
        if (!(seen->sightings & SAW_RUN))
            continue;
        found.is_innermost &= pc == header || !f->function->flow[pc].loop_end;

        found.escapes |= GET_OPCODE(f->proto->code[pc]) == OP_CONCAT ||

                         (seen->c_callee && !is_intrinsic(t->jit, seen->c_callee));
    }
    found.escapes |= found.length > LONGEST_PEELED_LOOP;
    return found;
}

/* Kinds are worth a check only if they make a value cheaper to hold. */
static kinds useful_kinds(kinds set)
{
    return is_single(set) || is_within(set, NUMBER) || is_within(set, NIL | BOOLEAN) ? set : ANY;
}

static kinds seen_at_header(const translator *t, int32_t index, bool is_peeled)
{
    const loop_kinds *seen = &t->site->loop[index - t->frame->base];
    return has_failed(t) ? ANY : seen->after_turn | (is_peeled ? 0 : seen->always);
}

/* What the loop only reads is checked and loaded once. */
static void prepare_invariant(translator *t, int32_t index, bool is_read, const survey *loop)
{
    kinds likely = likely_kinds(t, index, seen_at_header(t, index, false));
    if (is_read && is_single(likely))
        expect(t, index, likely);
    if (is_read && loop->is_innermost)
        get(t, index);
}

static agreement agree_on_header(translator *t, uint32_t header, const survey *loop, bool is_peeled)
{
    const frame *f = t->frame;
    const flow *facts = &f->function->flow[header];
    register_use use = use_of_range(f->proto, header, facts->loop_end);
    kinds changing[MOST_SLOTS] = {0};
    for (int32_t i = f->base; i < frame_top(f); i++) {
        int index = i - f->base;
        kinds known = t->slots[i].value.kinds;
        if (!has_register(&facts->live, index) || has_register(&facts->shared, index))
            continue;
        if (!has_register(&use.written, index)) {
            prepare_invariant(t, i, has_register(&use.read, index), loop);
            continue;
        }
        kinds seen = seen_at_header(t, i, is_peeled);
        changing[i] = useful_kinds(is_single(known) || !(known & seen) ? known | seen : seen);
        expect(t, i, changing[i]);
    }

    store_all(t);
    set_pushed(t, loop->escapes ? f->depth + 1 : t->now.pushed);
    agreement agreed = new_agreement(t);
    for (int32_t i = 0; i < agreed.slot_count; i++) {
        slot *s = &agreed.slots[i];
        s->value.fresh = NULL;
        if (changing[i]) {
            *s = (slot){simple_value(changing[i]), true, false,
                        is_single(changing[i]) ? s->stored_tag : UNKNOWN_TAG};
            agreed.is_parameter[i] = true;
        } else if (!is_single(s->value.kinds)) {
            s->stored_tag = UNKNOWN_TAG;
        }
    }
    make_block(t, &agreed);
    return agreed;
}

/* A value that waits in the stack during the loop takes no register. */
static void release_unread(translator *t, agreement *agreed, uint32_t header, const survey *loop)
{
    const frame *f = t->frame;
    register_use use = use_of_range(f->proto, header, f->function->flow[header].loop_end);
    for (int32_t i = 0; i < agreed->slot_count; i++) {
        bool is_read = i == f->base - 1 ||
                       (i >= f->base && i < frame_top(f) && has_register(&use.read, i - f->base));
        if (!agreed->is_parameter[i] && (!is_read || loop->escapes))
            release_slot(t, i);
    }
}

/* The variable of a numeric `for` starts each turn as a copy of its index. */
static void identify_variable(translator *t, uint32_t header)
{
    const frame *f = t->frame;
    uint32_t last = f->function->flow[header].loop_end - 1;
    Instruction i = f->proto->code[last];
    if (GET_OPCODE(i) != OP_FORLOOP || jump_target(f->proto, last) != header)
        return;
    for (uint32_t pc = header; pc < last; pc++)
        if (jump_target(f->proto, pc) == header)
            return;
    const slot *index = &t->slots[slot_a(t, i)];
    slot *variable = &t->slots[slot_a(t, i) + 3];
    if (index->is_held && variable->is_held && index->value.kinds == variable->value.kinds)
        variable->value = index->value;
}

static void close_loop(translator *t, uint32_t header, const agreement *agreed)
{
    move_to(t, header);
    if (arrive_at(t, &t->frame->junctions[header])) {
        tidy_slots(t, header);
        poll_hooks(t);
        jump_as_agreed(t, agreed);
    }
}

void translate_loop(translator *t, uint32_t header)
{
    const frame *f = t->frame;
    uint32_t end = f->function->flow[header].loop_end;
    survey loop = survey_loop(t, header);
    if (!t->is_reachable && !f->junctions[header].edges && !loop.is_entered_inside)
        return;
    bool is_peeled =
        loop.is_innermost && !loop.escapes && loop.length < t->budget && !t->now.is_cold;
    if (is_peeled || loop.is_entered_inside) {
        t->budget -= loop.length;
        translate_range(t, header, end, header);
        jump_to_pc(t, end);
        move_to(t, header);
    }
    if (t->is_reachable)
        tidy_slots(t, header);
    if (arrive_at(t, &f->junctions[header])) {
        tidy_slots(t, header);
        agreement agreed = agree_on_header(t, header, &loop, is_peeled);
        jump_as_agreed(t, &agreed);
        begin_as_agreed(t, &agreed);
        release_unread(t, &agreed, header, &loop);
        identify_variable(t, header);
        translate_range(t, header, end, header);
        jump_to_pc(t, end);
        close_loop(t, header, &agreed);
    }
}
