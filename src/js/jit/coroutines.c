/* Suspending and resuming, and stepping through a generator.
 *
 * A coroutine's optimized code has one entry, which switches to the place where it waited. */

#include "js/jit/translator.h"
#include "js/objects/coroutine.h"

static weft_value cell_of(weft_builder *b, js_term coroutine)
{
    return BINARY(SUB, coroutine.boxed, I64(JS_TAG_BITS(JS_TAG_INTERNAL)));
}

static weft_value load_item(weft_builder *b, weft_value cell, uint32_t item)
{
    return LOAD(WEFT_I64, cell, js_item_offset(item), js_class_of_variable(item));
}

/* For a value that is no reference. */
static void store_plain(weft_builder *b, weft_value cell, uint32_t item, js_value value)
{
    STORE(cell, js_item_offset(item), I64(value.bits), js_class_of_variable(item));
}

bool js_build_enter_coroutine(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_values *offsets = js_as_cell(*js_constant_operand(at, 2));
    uint32_t count = offsets->cell.length;
    js_term coroutine = READ(1);
    if (count == 0)
        return true;
    WRITE(0, coroutine);
    weft_block *targets = arena_array(&t->memory, weft_block, count);
    for (uint32_t i = 0; i < count; i++)
        targets[i] = js_block_for(t, (uint32_t)js_as_int32(offsets->items[i]));
    weft_block fresh = js_split(t, js_has_tag(b, coroutine.boxed, JS_TAG_INTERNAL), false);
    js_split_to(t, BINARY(EQ, js_kind_in(t, cell_of(b, coroutine)), I32(JS_KIND_VALUES)), fresh);
    weft_value point = UNARY(WRAP, load_item(b, cell_of(b, coroutine), JS_COROUTINE_POINT));
    weft_switch(b, point, targets, count - 1, targets[count - 1]);
    weft_begin(b, fresh);
    return true;
}

bool js_build_suspend(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    weft_value cell = cell_of(b, READ(0));
    const js_values *saved = js_as_cell(*js_constant_operand(at, 3));
    for (uint32_t i = 0; i < saved->cell.length; i++) {
        uint32_t item = JS_COROUTINE_REGISTERS + i;
        js_store_term(t, cell, js_item_offset(item),
                      js_read(t, (uint32_t)js_as_int32(saved->items[i])),
                      js_class_of_variable(item));
    }
    store_plain(b, cell, JS_COROUTINE_POINT, js_int32(at->operands[2]));
    store_plain(b, cell, JS_COROUTINE_MODE, js_int32(at->operands[4]));
    weft_return(b, VALUES(READ(1).boxed));
    t->is_open = false;
    return true;
}

bool js_build_resume(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    weft_value cell = cell_of(b, READ(2));
    const js_values *saved = js_as_cell(*js_constant_operand(at, 3));
    for (uint32_t i = 0; i < saved->cell.length; i++) {
        js_write(t, (uint32_t)js_as_int32(saved->items[i]),
                 js_boxed_term(load_item(b, cell, JS_COROUTINE_REGISTERS + i)));
        store_plain(b, cell, JS_COROUTINE_REGISTERS + i, JS_UNDEFINED);
    }
    weft_value sent = load_item(b, cell, JS_COROUTINE_SENT);
    weft_value mode = UNARY(WRAP, load_item(b, cell, JS_COROUTINE_MODE));
    store_plain(b, cell, JS_COROUTINE_SENT, JS_UNDEFINED);
    store_plain(b, cell, JS_COROUTINE_POINT, js_int32(JS_IS_RUNNING));

    weft_block goes_on = js_plain_block(t, false);
    weft_block abrupt = js_plain_block(t, true);
    weft_branch(b, BINARY(EQ, mode, I32(JS_RESUME_NEXT)), goes_on, abrupt);
    weft_begin(b, abrupt);
    weft_block returns = js_split(t, BINARY(EQ, mode, I32(JS_RESUME_THROW)), true);
    RUNTIME(js_throw_again, sent);
    weft_trap(b, WEFT_TRAP_UNREACHABLE);
    weft_begin(b, returns);
    WRITE(1, js_boxed_term(sent));
    if (at->operands[0] == SIZE_OF_resume) /* an `await`, which is never told to return */
        weft_trap(b, WEFT_TRAP_UNREACHABLE);
    else
        js_jump(t, at);
    weft_begin(b, goes_on);
    js_note_effect(t);
    return true;
}

/* ---- Generators, from outside ---------------------------------------------------------------- */

/* Checks that the value is a generator that waits, and gives the cell of its coroutine. */
static weft_value waiting_coroutine(js_translator *t, js_term generator)
{
    weft_builder *b = t->b;
    weft_value object = js_apply(t, NEED_OBJECT, generator);
    js_check(t, BINARY(EQ, js_kind_in(t, object), I32(JS_KIND_INSTANCE)));
    weft_value class = LOAD(WEFT_I64, object, FIELD(js_instance, class), OF_THE_ENGINE);
    js_check(t, BINARY(EQ, class, ADDRESS(&js_generator_class)));
    weft_value cell = cell_of(
        b, js_boxed_term(LOAD(WEFT_I64, object, FIELD(js_generator, coroutine), OF_THE_ENGINE)));
    js_check(t, BINARY(GE_S, UNARY(WRAP, load_item(b, cell, JS_COROUTINE_POINT)), I32(0)));
    return cell;
}

/* Calls its function straight from this code. */
static js_term resume_directly(js_translator *t, js_instruction *at, weft_value cell, js_term sent)
{
    weft_builder *b = t->b;
    store_plain(b, cell, JS_COROUTINE_MODE, js_int32(JS_RESUME_NEXT));
    js_store_term(t, cell, js_item_offset(JS_COROUTINE_SENT), sent,
                  js_class_of_variable(JS_COROUTINE_SENT));
    js_call_site site = {.at = at,
                         .callee = js_boxed_term(load_item(b, cell, JS_COROUTINE_FUNCTION)),
                         .receiver =
                             js_boxed_term(BINARY(ADD, cell, I64(JS_TAG_BITS(JS_TAG_INTERNAL))))};
    return js_call_unknown(t, &site);
}

static weft_value has_yielded_plainly(weft_builder *b, weft_value cell)
{
    weft_value point = UNARY(WRAP, load_item(b, cell, JS_COROUTINE_POINT));
    weft_value how = UNARY(WRAP, load_item(b, cell, JS_COROUTINE_MODE));
    return BINARY(AND, BINARY(GE_S, point, I32(0)), BINARY(EQ, how, I32(JS_YIELDS)));
}

/* The instruction has had its effect, so neither way may deoptimize. */
static weft_value finish_step(js_translator *t, weft_value cell, js_term returned,
                              bool wants_result)
{
    weft_builder *b = t->b;
    weft_value coroutine = BINARY(ADD, cell, I64(JS_TAG_BITS(JS_TAG_INTERNAL)));
    weft_block done = weft_block_new(b, (const weft_type[]){WEFT_I64}, 1);
    weft_block other = js_split(t, has_yielded_plainly(b, cell), false);
    weft_jump(b, done, VALUES(wants_result ? js_build_result(t, returned).boxed : returned.boxed));
    weft_begin(b, other);
    weft_jump(b, done,
              VALUES(wants_result ? QUIET_RUNTIME(js_generator_result, coroutine, returned.boxed)
                                  : RUNTIME(js_generator_value, coroutine, returned.boxed)));
    weft_begin(b, done);
    return weft_block_parameter(b, done, 0);
}

js_term js_call_generator_next(js_translator *t, js_instruction *at, js_term generator,
                               js_term sent)
{
    weft_value cell = waiting_coroutine(t, generator);
    return js_boxed_term(finish_step(t, cell, resume_directly(t, at, cell, sent), true));
}

weft_value js_step_generator(js_translator *t, js_instruction *at, js_term generator, uint32_t done)
{
    weft_value cell = waiting_coroutine(t, generator);
    js_write(t, done, js_constant_term(t, JS_TRUE));
    js_term returned = resume_directly(t, at, cell, js_constant_term(t, JS_UNDEFINED));
    return finish_step(t, cell, returned, false);
}
