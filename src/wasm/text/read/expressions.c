/* Reads sequences of instructions, flat or folded, and keeps track of their labels.
 *
 * Each open block or parenthesis is a frame on a stack of our own, so that no depth of nesting can
 * exhaust the thread's. A folded instruction is written before its operands and emitted after them:
 *
 *     (i32.add (local.get 0) (i32.const 1))        local.get 0  i32.const 1  i32.add
 *
 * so its bytes wait, on a second stack, until its parenthesis closes. Those of a folded `if` wait
 * for its `(then`. */
#include "wasm/text/read/assembler.h"

typedef enum frame_kind {
    FRAME_FLAT_BLOCK,   /* instructions, and the keywords that part and end them */
    FRAME_FOLDED_BLOCK, /* instructions */
    FRAME_OPERANDS,     /* folded instructions */
    FRAME_CLAUSES,      /* of a folded `if` or `try` */
    FRAME_CLAUSE,       /* instructions */
} frame_kind;

typedef struct wat_frame {
    frame_kind kind;
    wasm_form form; /* of the instruction, or of the latest keyword that parted its block */
    wat_token token;
    uint32_t deferred; /* where its bytes wait */
    weft_wasm_name label;
    uint32_t shadowed; /* what the label meant outside */
} wat_frame;

/* ---- Labels ---- */

static uint32_t *binding_of(wat_assembler *a, weft_wasm_name label)
{
    return string_map_at(a->memory, &a->scopes[SPACE_LABEL].ids, label.text, label.length);
}

static void enter_label(wat_assembler *a, wat_frame *frame)
{
    uint32_t *binding = binding_of(a, frame->label);
    frame->shadowed = *binding;
    *binding = a->label_depth++;
}

static void leave_label(wat_assembler *a, const wat_frame *frame)
{
    *binding_of(a, frame->label) = frame->shadowed;
    a->label_depth--;
}

/* A keyword that parts a flat block may repeat its label. That comes before any immediate. */
static void read_repeated_label(wat_lexer *lexer, const wat_frame *frame)
{
    wat_lexer ahead = *lexer;
    weft_wasm_name label = wat_read_id(&ahead);
    bool needs_index = frame->form == FORM_CATCH || frame->form == FORM_DELEGATE;
    if (!label.length || (needs_index && !wat_at_index(&ahead)))
        return;
    if (label.length != frame->label.length ||
        memcmp(label.text, frame->label.text, label.length) != 0)
        wat_fail(lexer, lexer->token, "mismatching label %.*s", WAT_SHOWN(lexer->token));
    *lexer = ahead;
}

/* ---- Frames ---- */

static void emit_deferred(wat_assembler *a, wat_fragment *to, const wat_frame *frame)
{
    byte_vector *bytes = &a->deferred.bytes;
    emit_place(to, frame->token);
    emit_bytes(to, bytes->items + frame->deferred, bytes->count - frame->deferred);
    bytes->count = frame->deferred;
}

static void open_instruction(wat_assembler *a, wat_fragment *to, wat_token token,
                             const wasm_opcode *opcode)
{
    wat_frame frame = {.form = opcode->form, .token = token, .deferred = a->deferred.bytes.count};
    bool is_block = wat_opens_block(frame.form);
    if (is_block)
        frame.label = wat_read_id(a->lexer);
    if (token.kind == WAT_OPEN && (!is_block || frame.form == FORM_IF)) {
        frame.kind = FRAME_OPERANDS;
        wat_read_immediates(a, &a->deferred, opcode);
        vector_push(a->memory, &a->frames, frame);
        return;
    }

    emit_place(to, token);
    wat_read_immediates(a, to, opcode);
    if (!is_block)
        return;
    frame.kind = token.kind == WAT_WORD   ? FRAME_FLAT_BLOCK
                 : frame.form == FORM_TRY ? FRAME_CLAUSES
                                          : FRAME_FOLDED_BLOCK;
    enter_label(a, &frame);
    vector_push(a->memory, &a->frames, frame);
    if (frame.kind == FRAME_CLAUSES) {
        wat_open(a->lexer, "do");
        vector_push(a->memory, &a->frames, (wat_frame){.kind = FRAME_CLAUSE});
    }
}

static void open_then(wat_assembler *a, wat_fragment *to)
{
    wat_frame *frame = &vector_last(&a->frames);
    emit_deferred(a, to, frame);
    enter_label(a, frame);
    frame->kind = FRAME_CLAUSES;
    vector_push(a->memory, &a->frames, (wat_frame){.kind = FRAME_CLAUSE});
}

static void part_block(wat_assembler *a, wat_fragment *to, wat_token token,
                       const wasm_opcode *opcode)
{
    wasm_form form = opcode->form;
    bool is_flat = token.kind == WAT_WORD;
    wat_frame *frame = a->frames.count ? &vector_last(&a->frames) : NULL;
    if (!frame || frame->kind != (is_flat ? FRAME_FLAT_BLOCK : FRAME_CLAUSES) ||
        !wat_may_follow(frame->form, form) || (form == FORM_END && !is_flat))
        wat_fail(a->lexer, token, "unexpected token '%s': it fits no open block", opcode->name);

    frame->form = form;
    if (is_flat)
        read_repeated_label(a->lexer, frame);
    bool is_last = wat_ends_block(form);
    if (is_last) {
        leave_label(a, frame);
        a->frames.count--;
    }
    emit_place(to, token);
    wat_read_immediates(a, to, opcode);
    if (is_flat)
        return;
    if (is_last) {
        wat_close(a->lexer);
        wat_close(a->lexer);
    } else {
        vector_push(a->memory, &a->frames, (wat_frame){.kind = FRAME_CLAUSE});
    }
}

static void emit_end(wat_assembler *a, wat_fragment *to)
{
    emit_place(to, a->lexer->token);
    emit_byte(to, WAT_END_OPCODE);
}

static void close_frame(wat_assembler *a, wat_fragment *to)
{
    wat_frame frame = vector_pop(&a->frames);
    if (frame.kind == FRAME_FLAT_BLOCK)
        wat_fail(a->lexer, frame.token, "this '%.*s' has no 'end'", WAT_SHOWN(frame.token));
    if (frame.kind == FRAME_OPERANDS && frame.form == FORM_IF)
        wat_unexpected(a->lexer, "'(then'");

    if (frame.kind == FRAME_OPERANDS) {
        emit_deferred(a, to, &frame);
    } else if (frame.kind != FRAME_CLAUSE) {
        leave_label(a, &frame);
        emit_end(a, to);
    }
    wat_advance(a->lexer);
}

/* Takes a closing parenthesis, or one keyword with what belongs to it. */
static void step(wat_assembler *a, wat_fragment *to)
{
    wat_lexer *lexer = a->lexer;
    wat_token token = lexer->token;
    const wat_frame *frame = a->frames.count ? &vector_last(&a->frames) : &(wat_frame){0};
    if (token.kind == WAT_CLOSE) {
        close_frame(a, to);
        return;
    }
    if (frame->kind == FRAME_OPERANDS && token.kind != WAT_OPEN)
        wat_unexpected(lexer, "a folded instruction or ')'");
    if (frame->kind == FRAME_OPERANDS && frame->form == FORM_IF &&
        wat_accept(lexer, WAT_OPEN, "then")) {
        open_then(a, to);
        return;
    }

    const wasm_opcode *opcode = wat_read_opcode(a);
    if (wat_parts_block(opcode->form))
        part_block(a, to, token, opcode);
    else if (frame->kind == FRAME_CLAUSES)
        wat_fail(lexer, token, "unexpected token '%s': expected a clause or ')'", opcode->name);
    else
        open_instruction(a, to, token, opcode);
}

void wat_read_expression(wat_assembler *a, wat_fragment *to)
{
    while (a->frames.count > 0 || !wat_at_close(a->lexer))
        step(a, to);
    emit_end(a, to);
}

void wat_read_folded_expression(wat_assembler *a, wat_fragment *to)
{
    if (a->lexer->token.kind != WAT_OPEN)
        wat_unexpected(a->lexer, "a folded instruction");
    do
        step(a, to);
    while (a->frames.count > 0);
    emit_byte(to, WAT_END_OPCODE);
}
