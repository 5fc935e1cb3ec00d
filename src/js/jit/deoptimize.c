/* Leaving optimized code: its frames are written to the engine's stack, and interpreted.
 *
 * The interpreter then meets the case that was not foreseen, and notes it. So the code is discarded
 * after a few failures, and compiled again later. Where that has not helped, no more is guessed. */

#include "js/interpreter/operation.h"
#include "js/jit/tier.h"
#include "js/jit/types.h"
#include "js/jit/unit.h"
#include "js/objects/call_profile.h"
#include "js/parse/liveness.h"

enum { TOLERATED_FAILURES = 6, BYTES_PER_TOLERATED_FAILURE = 24, FORGIVEN_COMPILATIONS = 8 };

static void *allocate_now(uint64_t header, size_t size, void *context)
{
    js_vm *vm = context;
    void *cell = weft_heap_allocate_now(vm->heap, header, size);
    if (!cell)
        weft_raise(js_describe_exhaustion(weft_heap_failure(vm->heap), vm));
    return cell;
}

static uint64_t box_now(weft_datum value, uint32_t representation, void *context)
{
    (void)context;
    return js_value_of_datum(value, representation).bits;
}

const weft_object_maker js_object_maker = {allocate_now, box_now};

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

typedef uint64_t instruction_visitor(js_instruction *instruction);

static uint64_t visit_range(const js_code *code, uint32_t start, uint32_t end,
                            instruction_visitor *visit)
{
    uint64_t digest = 0;
    for (uint32_t offset = start; offset < end;) {
        js_instruction *each = js_instruction_at(code->instructions, (int32_t)offset);
        digest = digest * 31 + visit(each);
        offset += js_instruction_size(each);
    }
    return digest;
}

/* Visits the instructions that have this position, and gives a digest of the results. */
static uint64_t visit_position(const js_code *code, uint32_t position, instruction_visitor *visit)
{
    const js_body *body = js_body_of(code);
    const js_position *all = body->positions;
    uint32_t count = body->position_count;
    uint64_t digest = 0;
    if (position == code->source_start)
        digest = visit_range(code, 0, count ? all[0].offset : body->size, visit);
    for (uint32_t i = 0; i < count; i++)
        if (all[i].position == position)
            digest += visit_range(code, all[i].offset,
                                  i + 1 < count ? all[i + 1].offset : body->size, visit);
    return digest;
}

static uint64_t mark_failed(js_instruction *instruction)
{
    if (!js_has_never_run(instruction))
        instruction->feedback |=
            instruction->feedback & JS_GUESS_FAILED_ONCE ? JS_GUESS_FAILED : JS_GUESS_FAILED_ONCE;
    return 0;
}

/* A number that changes when the instruction meets something new. */
static uint64_t extent_of_profile(js_instruction *instruction)
{
    if (js_is_call(instruction)) {
        js_call_profile seen = js_read_call_profile(instruction);
        uint64_t extent = instruction->feedback & ~(uint32_t)JS_CALL_COUNT_BITS;
        for (uint32_t i = 0; i < seen.count; i++)
            extent += (seen.targets[i].function ? 1U : JS_PROFILED_TARGETS + 1U) << 16;
        return extent;
    }
    const char *format = js_opcode_formats[instruction->opcode];
    const char *cache = strchr(format, 'c');
    uint64_t misses = cache ? js_cache_operand(instruction, (uint32_t)(cache - format))->misses : 0;
    return misses << 16 | instruction->feedback;
}

/* Failures may cost a fraction of what it takes to compile again, and each teaches the profile. */
static uint32_t tolerated_failures(const js_unit *unit)
{
    return TOLERATED_FAILURES +
           (js_is_eager(unit->vm) ? 0 : unit->size / BYTES_PER_TOLERATED_FAILURE);
}

/* A guess is blamed only if the interpreter has learned nothing from its failures. */
static void count_failure(js_unit *unit, const weft_failed_check *failure, bool has_never_run)
{
    const js_code *code = ((const js_unit *)failure->data)->code;
    bool is_repeated = code == unit->failed_code && failure->position == unit->failed_position;
    bool is_last = ++unit->failures > tolerated_failures(unit);
    if (!has_never_run && !is_repeated) {
        unit->failed_code = code;
        unit->failed_position = failure->position;
        unit->failed_profile = visit_position(code, failure->position, extent_of_profile);
    }
    if (!is_last)
        return;
    if (!has_never_run &&
        (unit->compilations > FORGIVEN_COMPILATIONS ||
         unit->failed_profile == visit_position(code, failure->position, extent_of_profile)))
        visit_position(code, failure->position, mark_failed);
    js_discard_unit(unit);
}

static void note_handler(const js_frame *frame)
{
    const js_body *body = js_body_of(frame->callee->code);
    for (uint32_t i = 0; i < body->handler_count; i++)
        body->handlers[i].has_run |= body->handlers[i].target == js_frame_offset(frame);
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
    note_handler(frame);

    const weft_failed_check *failure = frames[0].check;
    if (unit->assumption && js_is_cautious(unit) && unit->quiet_countdown <= 0) {
        js_recover(unit);
    } else if (unit->assumption && unit->frugal_countdown <= 0) {
        unit->is_bold = true;
        unit->compilations--;
        js_discard_unit(unit);
    } else if (unit->assumption && failure->is_real) {
        count_failure(unit, failure, unit->resume_points.items[frames[0].tag].has_never_run);
    }
    /* A loop was entered from the interpreter, which goes on by itself. */
    js_value result =
        unit->loop == NO_INDEX ? js_interpret(vm, outermost, JS_FROM_SCRIPT) : JS_HOLE;
    results[0].i64 = (int64_t)result.bits;
}
