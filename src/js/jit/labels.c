/* The places that jumps go to, and what is known when they are reached.
 *
 * Labels are built in the order of the bytecode, and only a `loop` is jumped back to. So all the
 * ways into a label have been built before it, and it keeps each register's term, the facts and the
 * frame state on which they agree. Only the other registers go through variables. A loop's header
 * keeps the registers that the loop does not write.
 *
 * The exception is a loop that is entered from the side: by a unit that starts within it, or by a
 * coroutine that has waited there. Until its header has been built, more ways into its labels may
 * turn up, so those keep nothing. */

#include "base/bitset.h"
#include "js/jit/translator.h"

static js_instruction *instruction_at(const js_activation *f, uint32_t offset)
{
    return js_instruction_at(f->code->instructions, (int32_t)offset);
}

static js_label_state *label_at(const js_activation *f, uint32_t offset)
{
    return &f->labels[js_number_at(&f->facts, offset)];
}

void js_find_loops(js_translator *t)
{
    js_activation *f = t->now;
    for (uint32_t offset = 0; offset < js_body_of(f->code)->size;) {
        const js_instruction *each = instruction_at(f, offset);
        if (each->opcode == OP_loop)
            vector_push(&t->memory, &f->loops, offset);
        else if (js_opcode_formats[each->opcode][0] == 'j' && each->operands[0] < 0)
            label_at(f, offset + (uint32_t)each->operands[0])->loop_end = offset;
        offset += js_instruction_size(each);
    }
}

static bool loop_contains(const js_activation *f, uint32_t header, uint32_t offset)
{
    return header < offset && offset <= label_at(f, header)->loop_end;
}

static bool is_entered_from_side(const js_translator *t, uint32_t header)
{
    const js_activation *f = t->now;
    return js_code_is_coroutine(f->code) || (!f->caller && loop_contains(f, header, t->unit->loop));
}

static bool may_gain_ways(const js_translator *t, uint32_t offset)
{
    const js_activation *f = t->now;
    if (!js_code_is_coroutine(f->code) && (f->caller || t->unit->loop == NO_INDEX))
        return false;
    for (uint32_t i = f->loops.count; i-- > 0;)
        if (loop_contains(f, f->loops.items[i], offset))
            return !label_at(f, f->loops.items[i])->has_header;
    return false;
}

/* ---- Ways in --------------------------------------------------------------------------------- */

void js_note_way(js_translator *t, js_meeting *meeting, weft_state state)
{
    if (meeting->ways++ == 0) {
        *meeting = (js_meeting){1, state, t->facts, t->is_assumption_checked};
        return;
    }
    if (meeting->state.id != state.id)
        meeting->state = NO_STATE;
    meeting->facts = js_common_facts(t, meeting->facts, t->facts);
    meeting->is_assumption_checked &= t->is_assumption_checked;
}

void js_meet(js_translator *t, const js_meeting *meeting)
{
    t->state = meeting->state;
    t->facts = meeting->facts;
    t->is_assumption_checked = meeting->is_assumption_checked;
}

static void note_registers(js_translator *t, js_label_state *label, const uint64_t *live)
{
    const js_activation *f = t->now;
    bool is_first = label->meeting.ways == 0;
    uint32_t count = 0;
    for (uint32_t word = 0; is_first && word < f->facts.words; word++)
        count += (uint32_t)__builtin_popcountll(live[word]);
    if (is_first)
        label->terms = arena_array(&t->memory, const js_term *, count);
    const js_term **agreed = label->terms;
    for_each_register (number, &f->facts, live) {
        const js_term *term = f->registers[number].term;
        if (is_first)
            *agreed = term;
        else if (*agreed && (!term || term->boxed.id != (*agreed)->boxed.id))
            *agreed = NULL;
        agreed++;
    }
}

static weft_block way_to(js_translator *t, uint32_t offset, weft_state state)
{
    js_activation *f = t->now;
    js_label_state *label = label_at(f, offset);
    js_save_registers(t, offset);
    if (label->has_header && f->at && offset <= js_offset_of(f, f->at))
        return label->calls == t->calls ? label->header : label->wiper;
    assert(!label->is_closed);
    if (label->meeting.ways == 0) {
        label->block = js_plain_block(t, false);
        label->offset = offset;
        label->is_pending = true;
        f->pending_count++;
        f->first_pending = MIN(f->first_pending, js_number_at(&f->facts, offset));
    }
    note_registers(t, label, js_live_at(&f->facts, offset));
    js_note_way(t, &label->meeting, state);
    return label->block;
}

weft_block js_block_for(js_translator *t, uint32_t offset)
{
    return way_to(t, offset, NO_STATE);
}

static uint32_t target_of(const js_translator *t, js_instruction *jump)
{
    return js_offset_of(t->now, js_instruction_at(jump, jump->operands[0]));
}

void js_jump(js_translator *t, js_instruction *at)
{
    weft_jump(t->b, js_block_for(t, target_of(t, at)), NULL);
}

void js_go_to(js_translator *t, uint32_t offset)
{
    weft_jump(t->b, way_to(t, offset, t->state), NULL);
    t->is_open = false;
}

void js_branch(js_translator *t, js_instruction *at, weft_value is_taken)
{
    uint64_t decision;
    if (weft_is_constant(t->b, is_taken, &decision)) {
        if (decision)
            js_go_to(t, target_of(t, at));
        return;
    }
    weft_block taken = way_to(t, target_of(t, at), t->state);
    weft_block next = js_plain_block(t, false);
    weft_branch(t->b, is_taken, taken, next);
    weft_begin(t->b, next);
}

/* ---- Beginning a label ----------------------------------------------------------------------- */

uint32_t js_begin_label(js_translator *t)
{
    js_activation *f = t->now;
    while (!f->labels[f->first_pending].is_pending)
        f->first_pending++;
    js_label_state *label = &f->labels[f->first_pending];
    uint32_t offset = label->offset;
    label->is_pending = false;
    f->pending_count--;
    label->is_closed = !may_gain_ways(t, offset);
    weft_begin(t->b, label->block);
    js_forget_registers(t);
    js_meet(t, label->is_closed ? &label->meeting : &(js_meeting){0});
    const js_term **agreed = label->terms;
    for_each_register (number, &f->facts, js_live_at(&f->facts, offset)) {
        js_restore_register(t, number, label->is_closed ? *agreed : NULL);
        agreed++;
    }
    return offset;
}

static bitset written_in_loop(js_translator *t, uint32_t header)
{
    const js_activation *f = t->now;
    bitset written = bitset_new(&t->memory, f->code->frame_size);
    for (uint32_t offset = header; offset <= label_at(f, header)->loop_end;) {
        const js_instruction *at = instruction_at(f, offset);
        const char *format = js_opcode_formats[at->opcode];
        for (uint32_t i = 0; format[i]; i++) {
            js_register_range range = js_registers_of(at, i);
            for (uint32_t k = 0; range.is_written && k < range.count; k++)
                bitset_add(written, range.first + k);
            if (format[i] == 'w')
                bitset_add(written, OPERAND_AT(i));
        }
        offset += js_instruction_size(at);
    }
    return written;
}

static uint64_t wipe_stack(js_vm *vm)
{
    js_wipe_for_loop(vm);
    return 0;
}

static void build_wiper(js_translator *t, js_label_state *label)
{
    weft_builder *b = t->b;
    weft_block due = js_plain_block(t, true);
    label->wiper = js_plain_block(t, false);
    label->calls = t->calls;
    weft_begin(b, label->wiper);
    weft_value is_due = weft_load(b, WEFT_OP_LOAD8_U, WEFT_I32, weft_context(b),
                                  FIELD(js_vm, is_wipe_due), OF_THE_HEAP);
    weft_branch(b, is_due, due, label->header);
    weft_begin(b, due);
    js_call_quietly(b, t->vm->jit->on_words[1], C_FUNCTION(wipe_stack), VALUES(weft_context(b)));
    weft_jump(b, label->header, NULL);
}

/* The block that has been begun is for the ways into the loop; backward jumps go to another. */
bool js_build_loop(js_translator *t, js_instruction *at)
{
    js_activation *f = t->now;
    uint32_t offset = js_offset_of(f, at);
    js_label_state *label = label_at(f, offset);
    t->state = NO_STATE;
    if (js_may_guess(at))
        weft_guard_loop(t->b, js_state(t));
    label->header = js_plain_block(t, false);
    label->has_header = true;
    js_save_registers(t, offset);
    weft_jump(t->b, label->header, NULL);
    build_wiper(t, label);
    weft_begin(t->b, label->header);

    bool keeps = !is_entered_from_side(t, offset);
    bitset written = written_in_loop(t, offset);
    for_each_register (number, &f->facts, js_live_at(&f->facts, offset))
        js_restore_register(
            t, number, keeps && !bitset_has(written, number) ? f->registers[number].term : NULL);
    t->facts = keeps ? t->facts : NULL;
    t->is_assumption_checked = false;
    js_note_effect(t);
    js_count_quiet_time(t);
    return true;
}
