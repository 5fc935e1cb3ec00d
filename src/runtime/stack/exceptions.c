/* Throwing walks the frames of the innermost run for a call that has a handler. */
#include "ir/checked.h"
#include "runtime/stack/walk.h"

#include <inttypes.h>

void weft_throw_from_c(uint64_t exception)
{
    for (stack_frame frame = calling_frame(); frame.code; frame = frame_caller(&frame)) {
        if (frame.site->handler) {
            this_thread.words.exception = exception;
            weft_set_float_mode(WEFT_FLOATS_STANDARD);
            target_land(frame.base, frame.code->start + frame.site->handler);
        }
    }
    weft_error *error = weft_error_new(WEFT_EXCEPTION, "uncaught exception 0x%" PRIx64, exception);
    weft_raise(weft_error_set_code(error, exception));
}

void weft_throw(weft_builder *builder, weft_value exception)
{
    BUILDER_CALL(builder, );
    require_block(builder);
    value_id word = checked_value(builder, exception);
    word = type_of(builder->fn, word) == WEFT_REF ? build_unary(builder, WEFT_OP_REF_BITS, word)
                                                  : checked_typed(builder, exception, WEFT_I64);
    const runtime_hook *hook = &record_of(builder->fn->declaration)->engine->hooks[HOOK_THROW];
    value_id operands[] = {build_symbol(builder, hook->name, hook->address), word};
    finish_call(builder, WEFT_OP_CALL_C, NULL, hook->signature, operands, &(weft_value){0});
    build_trap(builder, WEFT_TRAP_UNREACHABLE);
}
