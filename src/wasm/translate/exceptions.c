/* Throwing and catching, in both encodings.
 *
 * Entering a try costs nothing: each call inside it only names the try's landing block, which the
 * runtime finds by the return address. The landing block jumps to the try's dispatch block, which
 * takes the exception and tests its tag against each clause in turn:
 *
 *     call f, or else landing            landing:      jump dispatch(caught)
 *     ...                                dispatch(e):  branch e is of tag A, clause, next
 *     jump dispatch(new exception)       next:         jump outer dispatch(e), or throw e
 *
 * A throw within the function that catches it is thus a jump. Both blocks are made when they are
 * first needed, so the clauses of a try in which nothing can throw are never built.
 *
 * Beside the exception goes its origin: the position of the throw that jumped, or else FROM_CALL.
 * One that passes every clause of the function is thrown at that position, for the backtrace. */
#include "wasm/translate/control.h"
#include "wasm/translate/objects.h"
#include "weft/speculate.h"

/* ---- Throwing ---- */

enum { FROM_CALL = 0 };

typedef struct local_throw {
    uint32_t position;
    bool is_new;
    struct local_throw *next;
} local_throw;

static weft_block dispatch_block(const translator *t, control_frame *frame)
{
    static const weft_type types[] = {WEFT_REF, WEFT_I32};
    if (!frame->dispatch.exists)
        frame->dispatch = (lazy_block){weft_block_new(t->builder, types, COUNT_OF(types)), true};
    return frame->dispatch.block;
}

void wasm_set_handler(translator *t)
{
    if (vector_last(&t->frames).handler == NO_INDEX)
        return;
    control_frame *frame = &t->frames.items[vector_last(&t->frames).handler];
    dispatch_block(t, frame);
    weft_set_handler(t->builder, block_of(t, &frame->landing));
}

static void jump_to_dispatch(const translator *t, control_frame *frame, weft_value exception,
                             weft_value origin)
{
    weft_jump(t->builder, dispatch_block(t, frame), (weft_value[]){exception, origin});
}

static void add_throws(control_frame *frame, local_throw *first, local_throw *last)
{
    if (!first)
        return;
    last->next = frame->first_throw;
    frame->first_throw = first;
    if (!frame->last_throw)
        frame->last_throw = last;
}

static void throw_out(const translator *t, weft_value exception, bool is_new)
{
    (is_new ? weft_throw : weft_rethrow)(t->builder, exception);
}

static void throw_here(translator *t, weft_value exception, bool is_new)
{
    uint32_t handler = vector_last(&t->frames).handler;
    t->is_reachable = false;
    if (handler == NO_INDEX) {
        throw_out(t, exception, is_new);
        return;
    }
    local_throw *here = arena_array(t->scratch, local_throw, 1);
    *here = (local_throw){t->position, is_new, NULL};
    add_throws(&t->frames.items[handler], here, here);
    jump_to_dispatch(t, &t->frames.items[handler], exception,
                     weft_i32(t->builder, (int32_t)t->position));
}

/* Throws the exception of `frame` on, as the code directly within `outer` would. */
static void pass_on(translator *t, const control_frame *frame, const control_frame *outer)
{
    if (outer->handler != NO_INDEX) {
        control_frame *next = &t->frames.items[outer->handler];
        add_throws(next, frame->first_throw, frame->last_throw);
        jump_to_dispatch(t, next, frame->exception, frame->origin);
        return;
    }
    for (const local_throw *each = frame->first_throw; each; each = each->next) {
        weft_block from_there = plain_block(t);
        weft_block from_elsewhere = plain_block(t);
        weft_value position = weft_i32(t->builder, (int32_t)each->position);
        weft_branch(t->builder, binary(t, WEFT_OP_EQ, frame->origin, position), from_there,
                    from_elsewhere);
        weft_begin(t->builder, from_there);
        weft_set_position(t->builder, each->position);
        throw_out(t, frame->exception, each->is_new);
        weft_begin(t->builder, from_elsewhere);
    }
    weft_set_position(t->builder, t->position);
    throw_out(t, frame->exception, false);
}

static weft_value pop_exception(translator *t, wasm_form form)
{
    if (form == FORM_THROW_REF)
        return wasm_pop_non_null(t);
    if (form == FORM_RETHROW)
        return read_label(t)->exception;
    uint32_t tag = read_u32(&t->reader);
    return wasm_new_struct(t, type_of_tag(t->module, tag), t->module->tags.items[tag].slot, true);
}

/* ---- Catching ---- */

/* Leaves the body of a try, or one of its clauses. From here on, the frame catches nothing. */
static void leave_arm(translator *t, control_frame *frame)
{
    if (t->is_reachable)
        wasm_jump_to(t, frame);
    t->is_reachable = false;
    frame->handler = frame[-1].handler;
}

/* Goes to where the exception has passed all clauses so far. */
static void begin_undecided(translator *t, control_frame *frame)
{
    t->is_reachable = true;
    if (frame->form == FORM_CATCH) {
        weft_begin(t->builder, frame->otherwise);
        return;
    }
    if (frame->landing.exists) {
        weft_begin(t->builder, frame->landing.block);
        weft_value caught = weft_caught(t->builder, WEFT_REF);
        jump_to_dispatch(t, frame, caught, weft_i32(t->builder, FROM_CALL));
    }
    weft_begin(t->builder, frame->dispatch.block);
    frame->exception = weft_block_parameter(t->builder, frame->dispatch.block, 0);
    frame->origin = weft_block_parameter(t->builder, frame->dispatch.block, 1);
}

/* Goes on with the values of an exception that has the tag. Any other goes to `frame->otherwise`.
 */
static void begin_clause(translator *t, control_frame *frame, uint32_t tag)
{
    t->operands.count = frame->height;
    if (tag == NO_INDEX)
        return;
    weft_block matched = plain_block(t);
    frame->otherwise = plain_block(t);
    weft_branch(t->builder, differs_from_slot(t, frame->exception, t->module->tags.items[tag].slot),
                frame->otherwise, matched);
    weft_begin(t->builder, matched);

    const defined_type *type = type_of_tag(t->module, tag);
    for (uint32_t i = 0; i < type->fields.count; i++) {
        value_type field = type->fields.types[i];
        push_typed(t,
                   load_field(t, ir_type(field), (ir_place){frame->exception, 0},
                              (int32_t)type->offsets[i], ACCESS_CONSTANT),
                   field);
    }
}

/* Gives whether an exception can pass them all. */
static bool translate_clauses(translator *t, control_frame *frame)
{
    wasm_reader clauses = {frame->clauses, t->reader.end, t->reader.source};
    for (uint32_t count = read_u32(&clauses); count > 0; count--) {
        catch_clause clause = wasm_read_catch_clause(t->module, &clauses);
        begin_clause(t, frame, clause.tag);
        if (clause.gives_exception)
            push(t, frame->exception);
        wasm_jump_to(t, frame_of_label(t, clause.label + 1));
        if (clause.tag == NO_INDEX)
            return false;
        weft_begin(t->builder, frame->otherwise);
    }
    return true;
}

/* What no clause catches is thrown again within `outer`. */
static void finish(translator *t, const control_frame *outer)
{
    control_frame *frame = &vector_last(&t->frames);
    if (frame->dispatch.exists && frame->form != FORM_CATCH_ALL) {
        leave_arm(t, frame);
        begin_undecided(t, frame);
        if (frame->form != FORM_TRY_TABLE || translate_clauses(t, frame))
            pass_on(t, frame, outer);
        t->is_reachable = false;
    }
    frame->form = FORM_BLOCK;
}

void wasm_finish_try(translator *t)
{
    finish(t, frame_of_label(t, 1));
}

static void translate_try(translator *t, wasm_form form)
{
    control_frame *frame = wasm_open_frame(t, form);
    frame->handler = t->frames.count - 1;
    frame->clauses = t->reader.next;
    for (uint32_t count = form == FORM_TRY_TABLE ? read_u32(&t->reader) : 0; count > 0; count--)
        wasm_read_catch_clause(t->module, &t->reader);
}

static void translate_catch(translator *t, wasm_form form)
{
    control_frame *frame = &vector_last(&t->frames);
    uint32_t tag = form == FORM_CATCH ? read_u32(&t->reader) : NO_INDEX;
    leave_arm(t, frame);
    if (frame->dispatch.exists) {
        begin_undecided(t, frame);
        begin_clause(t, frame, tag);
    }
    frame->form = (uint8_t)form;
}

void wasm_translate_exception_handling(translator *t, wasm_form form)
{
    switch (form) {
    case FORM_TRY:
    case FORM_TRY_TABLE:
        translate_try(t, form);
        break;
    case FORM_CATCH:
    case FORM_CATCH_ALL:
        translate_catch(t, form);
        break;
    case FORM_DELEGATE:
        finish(t, frame_of_label(t, read_u32(&t->reader) + 1));
        wasm_close_frame(t);
        break;
    default:
        throw_here(t, pop_exception(t, form), form == FORM_THROW);
    }
}
