/* Structured control flow, as blocks and edges.
 *
 * What a branch carries becomes the parameters of its target. A block that nothing branches to
 * costs no IR block, and unreachable code is never built. */
#include "wasm/translate/control.h"

weft_block wasm_block_taking(translator *t, type_list types)
{
    vector_reserve(t->scratch, &t->types, types.count);
    for (uint32_t i = 0; i < types.count; i++)
        t->types.items[i] = ir_type(types.types[i]);
    return weft_block_new(t->builder, t->types.items, types.count);
}

void wasm_begin_taking(translator *t, weft_block block, type_list types)
{
    weft_begin(t->builder, block);
    for (uint32_t i = 0; i < types.count; i++)
        push_typed(t, weft_block_parameter(t->builder, block, i), types.types[i]);
}

static weft_block label_block(translator *t, control_frame *frame)
{
    if (!frame->label.exists)
        frame->label = (lazy_block){wasm_block_taking(t, label_of(frame)), true};
    return frame->label.block;
}

void wasm_jump_to(translator *t, control_frame *frame)
{
    const weft_value *values = top(t, label_of(frame).count);
    if (frame == t->frames.items)
        weft_return(t->builder, values);
    else
        weft_jump(t->builder, label_block(t, frame), values);
}

static void begin_label(translator *t, const control_frame *frame)
{
    t->is_reachable = true;
    t->operands.count = frame->height;
    wasm_begin_taking(t, frame->label.block, label_of(frame));
}

/* ---- Blocks ---- */

control_frame *wasm_open_frame(translator *t, wasm_form form)
{
    const function_type *type = wasm_read_block_type(t->module, &t->reader, t->scratch);
    uint32_t handler = vector_last(&t->frames).handler;
    uint32_t height = t->operands.count - type->parameters.count;
    vector_push(
        t->scratch, &t->frames,
        (control_frame){.type = type, .form = (uint8_t)form, .height = height, .handler = handler});
    return &vector_last(&t->frames);
}

static void translate_loop(translator *t)
{
    control_frame *frame = wasm_open_frame(t, FORM_LOOP);
    t->compares_bounds = false;
    wasm_jump_to(t, frame);
    begin_label(t, frame);
}

static void open_if(translator *t, weft_block then, weft_block otherwise)
{
    control_frame *frame = wasm_open_frame(t, FORM_IF);
    uint32_t count = frame->type->parameters.count;
    vector_append(t->scratch, &t->if_parameters, top(t, count), count);
    frame->otherwise = otherwise;
    weft_begin(t->builder, then);
}

static void translate_if(translator *t)
{
    weft_block then = plain_block(t);
    weft_block otherwise = plain_block(t);
    weft_branch(t->builder, pop(t), then, otherwise);
    open_if(t, then, otherwise);
}

static void translate_else(translator *t)
{
    control_frame *frame = &vector_last(&t->frames);
    if (t->is_reachable)
        wasm_jump_to(t, frame);
    weft_begin(t->builder, frame->otherwise);
    t->is_reachable = true;
    frame->form = FORM_ELSE;

    uint32_t count = frame->type->parameters.count;
    t->operands.count = frame->height;
    t->if_parameters.count -= count;
    for (uint32_t i = 0; i < count; i++)
        push_typed(t, t->if_parameters.items[t->if_parameters.count + i],
                   frame->type->parameters.types[i]);
}

void wasm_close_frame(translator *t)
{
    control_frame *frame = &vector_last(&t->frames);
    if (frame->form == FORM_IF) {
        if (!frame->label.exists && frame->type->results.count == 0)
            frame->label = (lazy_block){frame->otherwise, true};
        else
            translate_else(t);
    } else if (frame->form >= FORM_TRY_TABLE) {
        wasm_finish_try(t);
    }

    if (frame->label.exists && frame->form != FORM_LOOP) {
        if (t->is_reachable)
            wasm_jump_to(t, frame);
        begin_label(t, frame);
    }
    if (--t->frames.count == 0 && t->is_reachable)
        weft_return(t->builder, top(t, frame->type->results.count));
}

void wasm_skip_unreachable(translator *t)
{
    for (uint32_t depth = 0;;) {
        const wasm_opcode *opcode = read_opcode(&t->reader);
        wasm_form form = opcode->form;
        if (depth == 0 && (form == FORM_ELSE || form == FORM_END)) {
            wasm_translate_control(t, form);
            return;
        }
        if (depth == 0 && form >= FORM_CATCH && form <= FORM_DELEGATE) {
            wasm_translate_exception_handling(t, form);
            return;
        }
        depth +=
            (form >= FORM_BLOCK && form <= FORM_IF) || form == FORM_TRY || form == FORM_TRY_TABLE;
        depth -= form == FORM_END || form == FORM_DELEGATE;
        wasm_skip_immediates(&t->reader, opcode);
    }
}

/* ---- Branches ---- */

void wasm_branch_to(translator *t, control_frame *frame, weft_value condition)
{
    bool carries_values = label_of(frame).count > 0;
    weft_block taken = carries_values ? plain_block(t) : label_block(t, frame);
    weft_block next = plain_block(t);
    weft_branch(t->builder, condition, taken, next);
    if (carries_values) {
        weft_begin(t->builder, taken);
        wasm_jump_to(t, frame);
    }
    weft_begin(t->builder, next);
}

bool wasm_branch_on_outcome(translator *t, weft_block if_true, weft_block if_false)
{
    wasm_reader ahead = t->reader;
    const wasm_opcode *next = read_opcode(&ahead);
    if (next->form == FORM_EQZ) {
        SWAP(if_true, if_false);
        next = read_opcode(&ahead);
    }
    if (next->form != FORM_IF && next->form != FORM_BR_IF)
        return false;
    t->reader = ahead;
    if (next->form == FORM_IF) {
        open_if(t, if_true, if_false);
    } else {
        weft_begin(t->builder, if_true);
        wasm_jump_to(t, read_label(t));
        weft_begin(t->builder, if_false);
    }
    return true;
}

/* A target that takes values is reached through one block, however often the table names it. */
static weft_block table_target(translator *t, control_frame *frame, uint32_t table)
{
    if (label_of(frame).count == 0)
        return label_block(t, frame);
    if (frame->last_table != table) {
        frame->last_table = table;
        frame->table_target = plain_block(t);
        vector_push(t->scratch, &t->edges, (uint32_t)(frame - t->frames.items));
    }
    return frame->table_target;
}

static void translate_branch_table(translator *t)
{
    uint32_t table = reader_offset(&t->reader);
    uint32_t count = read_u32(&t->reader);
    vector_reserve(t->scratch, &t->targets, count + 1);
    for (uint32_t i = 0; i <= count; i++)
        t->targets.items[i] = table_target(t, read_label(t), table);
    weft_switch(t->builder, pop(t), t->targets.items, count, t->targets.items[count]);

    for (uint32_t i = 0; i < t->edges.count; i++) {
        control_frame *frame = &t->frames.items[t->edges.items[i]];
        weft_begin(t->builder, frame->table_target);
        wasm_jump_to(t, frame);
    }
    t->edges.count = 0;
}

static void translate_exit(translator *t, wasm_form form)
{
    if (form == FORM_UNREACHABLE)
        weft_trap(t->builder, WEFT_TRAP_UNREACHABLE);
    else if (form == FORM_BR_TABLE)
        translate_branch_table(t);
    else
        wasm_jump_to(t, form == FORM_RETURN ? t->frames.items : read_label(t));
    t->is_reachable = false;
}

void wasm_translate_control(translator *t, wasm_form form)
{
    switch (form) {
    case FORM_BLOCK:
        wasm_open_frame(t, FORM_BLOCK);
        break;
    case FORM_LOOP:
        translate_loop(t);
        break;
    case FORM_IF:
        translate_if(t);
        break;
    case FORM_ELSE:
        translate_else(t);
        break;
    case FORM_END:
        wasm_close_frame(t);
        break;
    case FORM_BR_IF:
        wasm_branch_to(t, read_label(t), pop(t));
        break;
    default:
        translate_exit(t, form);
        break;
    }
}
