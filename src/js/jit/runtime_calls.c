/* Calls into the runtime, and choices within an instruction.
 *
 * Optimized code keeps its registers to itself, and has no frames for what it has inlined. Only
 * before a call does it write the few fields that others read: callee, caller and instruction. */

#include "js/jit/translator.h"

int32_t js_register_offset(const js_translator *t, uint32_t number)
{
    return (int32_t)((t->now->base + number) * sizeof(js_value));
}

weft_value js_frame_address(js_translator *t, uint32_t base)
{
    weft_builder *b = t->b;
    return BINARY(ADD, t->frame, I64(base * sizeof(js_value)));
}

void js_store_register(js_translator *t, uint32_t number, js_term term)
{
    weft_store(t->b, WEFT_OP_STORE, t->frame, js_register_offset(t, number), term.boxed, OF_FRAMES);
}

/* Only an operation asks more of a frame's callee than its code. Naming a stand-in spares a closure
 * that has been made in this unit from having to exist. */
static weft_value described_callee(js_translator *t, const js_activation *f, bool is_needed)
{
    weft_builder *b = t->b;
    if (is_needed || !f->callee.made)
        return f->callee.boxed;
    return ADDRESS(&js_unit_of(t->vm, f->code, JS_INLINED)->stand_in);
}

static void describe_frames(js_translator *t, bool is_for_operation)
{
    weft_builder *b = t->b;
    for (const js_activation *f = t->now; f; f = f->caller) {
        int32_t start = (int32_t)(f->base * sizeof(js_value));
        STORE(t->frame, start + FIELD(js_frame, instruction), ADDRESS(f->at), OF_FRAMES);
        if (!f->caller)
            break;
        STORE(t->frame, start + FIELD(js_frame, callee),
              described_callee(t, f, is_for_operation && f == t->now), OF_FRAMES);
        STORE(t->frame, start + FIELD(js_frame, caller), js_frame_address(t, f->caller->base),
              OF_FRAMES);
        STORE(t->frame, start + FIELD(js_frame, argument_count),
              I64((uint64_t)JS_FRAME_INLINED << 32 | f->argument_count), OF_FRAMES);
    }
}

void js_describe_frames(js_translator *t)
{
    describe_frames(t, false);
}

static void publish_frames(js_translator *t, bool is_for_operation)
{
    weft_builder *b = t->b;
    describe_frames(t, is_for_operation);
    STORE(weft_context(b), FIELD(js_vm, frame), js_frame_address(t, t->now->base), OF_FRAMES);
}

void js_publish_frames(js_translator *t)
{
    publish_frames(t, false);
}

/* The caller of an inlined function has prepared for its own handlers. */
void js_prepare_to_throw(js_translator *t)
{
    const js_activation *f = t->now;
    const js_handler *handler = js_handler_at(f->code, js_offset_of(f, f->at));
    if (handler)
        js_save_registers(t, handler->target);
}

static void note_passing_operands(js_translator *t, bool passes)
{
    weft_builder *b = t->b;
    int32_t last_byte = FIELD(js_frame, flags) + (int32_t)sizeof(uint32_t) - 1;
    weft_store(b, WEFT_OP_STORE8, t->frame, js_register_offset(t, 0) + last_byte, I32(passes),
               OF_FRAMES);
}

weft_value js_call_runtime(js_translator *t, weft_value function, const weft_value *arguments,
                           uint32_t count, js_runtime_call kind)
{
    weft_builder *b = t->b;
    weft_value all[JS_MAX_C_ARGUMENTS] = {weft_context(b)};
    memcpy(all + 1, arguments, count * sizeof *arguments);
    const weft_signature *signature = t->vm->jit->on_words[count + 1];
    publish_frames(t, kind == JS_CALL_OPERATION);
    js_prepare_to_throw(t);
    t->calls++;
    if (kind == JS_CALL_QUIETLY)
        return js_call_quietly(b, signature, function, all);
    weft_value result;
    if (kind == JS_CALL_OPERATION)
        note_passing_operands(t, true);
    weft_call_c(b, signature, function, all, &result);
    if (kind == JS_CALL_OPERATION)
        note_passing_operands(t, false);
    js_note_effect(t);
    t->is_assumption_checked = false;
    return result;
}

js_register_range js_registers_of(const js_instruction *at, uint32_t operand)
{
    char letter = js_opcode_formats[at->opcode][operand];
    if (letter == 'f')
        return js_range_of(at, operand);
    return (js_register_range){OPERAND_AT(operand), letter == 'r' || letter == 'm', true,
                               letter == 'm'};
}

weft_value js_call_operation(js_translator *t, js_instruction *at)
{
#define OPERATION_NAME(name, format) [OP_##name] = "js_do_" #name,
    static const char *const names[JS_OPCODE_COUNT] = {JS_OPCODES(OPERATION_NAME)};
    weft_builder *b = t->b;
    const char *format = js_opcode_formats[at->opcode];
    for (uint32_t i = 0; js_needs_all_arguments(t->now) && i < t->now->argument_count; i++)
        js_store_register(t, JS_REGISTER_ARGUMENTS + i, t->now->arguments[i]);
    for (uint32_t i = 0; format[i]; i++) {
        js_register_range range = js_registers_of(at, i);
        for (uint32_t k = 0; range.is_read && k < range.count; k++)
            js_store_register(t, range.first + k, js_read(t, range.first + k));
    }
    if (at->opcode == OP_iterator_take || at->opcode == OP_iterator_rest) /* in case it throws */
        js_write(t, OPERAND_AT(at->opcode == OP_iterator_take ? 2 : 1) + JS_ITERATOR_DONE,
                 js_constant_term(t, JS_TRUE));

    weft_value function = weft_symbol(b, names[at->opcode], (uintptr_t)js_operations[at->opcode]);
    weft_value result = js_call_runtime(t, function, VALUES(js_frame_address(t, t->now->base)), 1,
                                        JS_CALL_OPERATION);
    for (uint32_t i = 0; format[i]; i++) {
        js_register_range range = js_registers_of(at, i);
        for (uint32_t k = 0; range.is_written && k < range.count; k++)
            js_write(t, range.first + k,
                     js_boxed_term(LOAD(WEFT_I64, t->frame, js_register_offset(t, range.first + k),
                                        OF_FRAMES)));
    }
    return result;
}

weft_block js_plain_block(js_translator *t, bool is_cold)
{
    weft_block block = weft_block_new(t->b, NULL, 0);
    if (is_cold)
        weft_block_set_cold(t->b, block);
    return block;
}

void js_split_to(js_translator *t, weft_value holds, weft_block otherwise)
{
    weft_block next = js_plain_block(t, false);
    weft_branch(t->b, holds, next, otherwise);
    weft_begin(t->b, next);
}

weft_block js_split(js_translator *t, weft_value holds, bool is_other_cold)
{
    weft_block otherwise = js_plain_block(t, is_other_cold);
    js_split_to(t, holds, otherwise);
    return otherwise;
}

js_choice js_open_choice(js_translator *t, weft_type type)
{
    js_choice choice = {weft_block_new(t->b, &type, 1), .effects = t->effects};
    js_note_way(t, &choice.before, js_state(t));
    return choice;
}

/* The next way starts as the first did. */
void js_join_term(js_translator *t, js_choice *choice, js_term term)
{
    if (t->is_open) {
        weft_jump(t->b, choice->join, &term.boxed);
        bool agrees = choice->after.ways == 0 || choice->agreed.boxed.id == term.boxed.id;
        choice->agreed = agrees ? term : NO_TERM;
        js_note_way(t, &choice->after, choice->before.state);
    }
    js_meet(t, &choice->before);
    t->is_open = true;
}

js_term js_close_term_choice(js_translator *t, js_choice *choice, js_term last)
{
    js_join_term(t, choice, last);
    t->is_open = choice->after.ways > 0;
    if (!t->is_open)
        return NO_TERM;
    weft_begin(t->b, choice->join);
    js_meet(t, &choice->after);
    if (t->effects != choice->effects)
        t->state = NO_STATE;
    return choice->agreed.boxed.id ? choice->agreed
                                   : js_boxed_term(weft_block_parameter(t->b, choice->join, 0));
}

void js_join(js_translator *t, js_choice *choice, weft_value value)
{
    js_join_term(t, choice, js_boxed_term(value));
}

weft_value js_close_choice(js_translator *t, js_choice *choice, weft_value last)
{
    return js_close_term_choice(t, choice, js_boxed_term(last)).boxed;
}
