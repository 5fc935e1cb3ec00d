#include "tools/ir_reader/read.h"

#include "base/error.h"
#include "ir/verify.h"
#include "tools/ir_reader/reader.h"

static void check_mentions(reader *r)
{
    for (uint32_t i = 0; i < r->mentioned.count; i++) {
        const text_function *mentioned = r->mentioned.items[i];
        if (!mentioned->declaration.signature)
            fail_at(&r->input, mentioned->place, "@%s is not defined", mentioned->declaration.name);
    }
}

/* The builder's rule, which passes may bend. */
static void check_tail_calls(reader *r, const draft *body)
{
    const function *fn = body->fn;
    if (fn->declaration->flags & WEFT_FUNCTION_LEAVES_CONTEXT)
        return;
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = instruction_at(fn, value);
        if (ins->op == WEFT_OP_TAIL_CALL_INDIRECT ||
            (ins->op == WEFT_OP_TAIL_CALL &&
             call_symbol(fn, ins)->function->flags & WEFT_FUNCTION_LEAVES_CONTEXT))
            fail_at(&r->input, body->places.items[value],
                    "this tail call needs leaves_context on its caller");
    }
}

static void verify_draft(reader *r, const draft *body)
{
    ir_fault fault = find_fault(body->fn, r->memory, true);
    if (fault.message)
        fail_at(&r->input,
                fault.value ? body->places.items[fault.value]
                            : body->block_places.items[fault.block],
                "%s", fault.message);
    check_tail_calls(r, body);
    graph flow = function_graph(r->memory, body->fn);
    body->owner->order = graph_walk(r->memory, &flow);
}

/* Apart from its caller, whose variables a longjmp would leave undefined. */
static void read_or_escape(reader *r, const char *text, size_t size)
{
    if (setjmp(r->input.escape)) {
        if (!r->input.error)
            r->input.error = error_out_of_memory();
        return;
    }
    lexer_start(&r->input, text, size);
    parse_file(r);
    check_mentions(r);
    for (uint32_t i = 0; i < r->drafts.count; i++) {
        resolve_draft(r, &r->drafts.items[i]);
        verify_draft(r, &r->drafts.items[i]);
    }
}

weft_error *read_text(arena *memory, const char *text, size_t size, text_module *module)
{
    if (size > TEXT_SIZE_LIMIT)
        return weft_error_new(WEFT_LIMIT, "IR text is limited to %d MiB", TEXT_SIZE_LIMIT >> 20);
    reader r = {.input = {.memory = memory}, .memory = memory};
    jmp_buf *outer = memory->on_exhausted;
    memory->on_exhausted = &r.input.escape;
    read_or_escape(&r, size ? text : "", size);
    memory->on_exhausted = outer;
    *module = r.input.error ? (text_module){0} : r.defined;
    return r.input.error;
}
