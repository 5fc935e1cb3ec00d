/* Leaving optimized code: its frames are written to the engine's stack, and interpreted.
 *
 * The interpreter then meets the case that was not foreseen, and notes it. So the code is discarded
 * after a few failures, and compiled again later. Where that has not helped, no more is guessed. */

#include "js/interpreter/operation.h"
#include "js/jit/types.h"
#include "js/jit/unit.h"

enum { TOLERATED_FAILURES = 6 };

static js_frame *rebuild(const js_unit *unit, const weft_frame *state, js_frame *outermost,
                         js_frame *caller)
{
    const js_resume_point *point = &unit->resume_points.items[state->tag];
    js_frame *frame = (js_frame *)(js_registers(outermost) + point->base);
    for (uint32_t i = 0, at = !caller; i < point->register_count; i++, at++)
        js_registers(frame)[unit->registers.items[point->first_register + i]] =
            js_value_of_datum(state->values[at], weft_representation_in(state, at));
    if (caller) {
        frame->caller = caller;
        frame->argument_count = point->argument_count;
        frame->flags = point->flags;
    }
    frame->scope = frame->callee->scope;
    frame->instruction =
        js_instruction_at(frame->callee->code->instructions, (int32_t)point->offset);
    return frame;
}

static void mark_range_failed(const js_code *code, uint32_t start, uint32_t end)
{
    for (uint32_t offset = start; offset < end;) {
        js_instruction *each = js_instruction_at(code->instructions, (int32_t)offset);
        if (!js_has_never_run(each))
            each->feedback |=
                each->feedback & JS_GUESS_FAILED_ONCE ? JS_GUESS_FAILED : JS_GUESS_FAILED_ONCE;
        offset += js_instruction_size(each);
    }
}

/* Marks the instructions that have this position. */
static void mark_failed(const js_code *code, uint32_t position)
{
    const js_body *body = js_body_of(code);
    const js_position *all = body->positions;
    uint32_t count = body->position_count;
    if (position == code->source_start)
        mark_range_failed(code, 0, count ? all[0].offset : body->size);
    for (uint32_t i = 0; i < count; i++)
        if (all[i].position == position)
            mark_range_failed(code, all[i].offset, i + 1 < count ? all[i + 1].offset : body->size);
}

void js_deoptimize(const weft_frame *frames, uint32_t count, void *context, weft_datum *results)
{
    js_vm *vm = context;
    js_unit *unit = frames[count - 1].data;
    js_frame *outermost = frames[count - 1].values[0].pointer;
    js_frame *frame = NULL;
    for (uint32_t i = count; i-- > 0;)
        frame = rebuild(unit, &frames[i], outermost, frame);
    vm->frame = frame;

    const weft_failed_check *failure = frames[0].check;
    if (unit->assumption && js_is_cautious(unit) && unit->quiet_countdown <= 0) {
        js_recover(unit);
    } else if (failure->is_real && unit->assumption && ++unit->failures > TOLERATED_FAILURES) {
        if (!unit->resume_points.items[frames[0].tag].has_never_run)
            mark_failed(((const js_unit *)failure->data)->code, failure->position);
        js_discard_unit(unit);
    }
    /* A loop was entered from the interpreter, which goes on by itself. */
    js_value result =
        unit->loop == NO_INDEX ? js_interpret(vm, outermost, JS_FROM_SCRIPT) : JS_HOLE;
    results[0].i64 = (int64_t)result.bits;
}
