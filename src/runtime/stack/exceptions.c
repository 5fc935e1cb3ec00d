/* Throwing walks the frames of the innermost run for a call that has a handler.
 *
 * By the time that an exception turns out to be uncaught, cleanups may have caught it and thrown it
 * again many times, and the frames where it began are gone. So the walk notes the frames that it
 * passes in a trail, which a rethrow goes on with. */
#include "base/error.h"
#include "ir/checked.h"
#include "runtime/misuse.h"
#include "runtime/stack/walk.h"

static void extend_trail(exception_trail *trail, stack_frame frame)
{
    source_position position = frame.site->position;
    for (bool is_due = position.offset != HIDDEN_POSITION;
         is_due && trail->count < LONGEST_TRAIL;) {
        const inlined_frame *inlined = &frame.code->frames[position.frame];
        trail->frames[trail->count].function = inlined->function;
        trail->frames[trail->count++].position = position.offset;
        is_due = position.frame != 0;
        position = inlined->call_site;
    }
}

/* The first `inherited` frames of the trail are from earlier throws, and end with `thrower`. */
static _Noreturn void give_up(uint64_t exception, const exception_trail *trail, uint32_t inherited,
                              stack_frame thrower)
{
    weft_error *error = error_uncaught(exception);
    for (uint32_t i = 0; i < inherited; i++)
        weft_error_add_frame(error, trail->frames[i].function->name, trail->frames[i].position);
    if (inherited)
        thrower = inherited < LONGEST_TRAIL ? frame_caller(&thrower) : (stack_frame){0};
    abandon_run(error, thrower);
}

static _Noreturn void unwind(uint64_t exception, bool is_rethrown)
{
    stack_frame thrower = calling_frame();
    weft_thread *handle = this_thread.innermost->handle;
    exception_trail *trail = handle ? &handle->trail : NULL;
    uint32_t destroyed_count = PEEK(PEEK(this_thread.innermost->engine)->destroyed_count);
    bool goes_on = is_rethrown && trail && trail->exception == exception &&
                   trail->catcher == thrower.base && trail->destroyed_count == destroyed_count;
    uint32_t inherited = goes_on ? trail->count : 0;
    if (trail)
        trail->count = inherited;

    for (stack_frame frame = thrower; frame.code; frame = frame_caller(&frame)) {
        if (trail && !(inherited && frame.base == thrower.base))
            extend_trail(trail, frame);
        if (!frame.site->handler)
            continue;
        if (trail) {
            trail->exception = exception;
            trail->catcher = frame.base;
            trail->destroyed_count = destroyed_count;
        }
        this_thread.words.exception = exception;
        weft_set_float_mode(WEFT_FLOATS_STANDARD);
        target_land(frame.base, frame.code->start + frame.site->handler);
    }
    give_up(exception, trail, inherited, thrower);
}

void weft_throw_from_c(uint64_t exception)
{
    if (is_directly_in_callback())
        abandon_callback(error_uncaught(exception));
    if (!current_run())
        stop_for_misuse("weft_throw_from_c was called outside a run");
    unwind(exception, false);
}

void runtime_rethrow_hook(uint64_t exception)
{
    unwind(exception, true);
}

static void add_throw(weft_builder *builder, weft_value exception, hook_id thrower)
{
    BUILDER_CALL(builder, );
    require_block(builder);
    value_id word = checked_value(builder, exception);
    word = type_of(builder->fn, word) == WEFT_REF ? build_unary(builder, WEFT_OP_REF_BITS, word)
                                                  : checked_typed(builder, exception, WEFT_I64);
    const runtime_hook *hook = &record_of(builder->fn->declaration)->engine->hooks[thrower];
    value_id operands[] = {build_symbol(builder, hook->name, hook->address), word};
    finish_call(builder, WEFT_OP_CALL_C, NULL, hook->signature, operands, &(weft_value){0});
    build_trap(builder, WEFT_TRAP_UNREACHABLE);
}

void weft_throw(weft_builder *builder, weft_value exception)
{
    add_throw(builder, exception, HOOK_THROW);
}

void weft_rethrow(weft_builder *builder, weft_value exception)
{
    add_throw(builder, exception, HOOK_RETHROW);
}
