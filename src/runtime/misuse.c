#include "runtime/misuse.h"

#include "base/error.h"
#include "ir/checked.h"
#include "runtime/functions.h"

/* ---- Calls that cannot fail ---- */

static struct {
    weft_error_callback *callback;
    void *data;
} handler;

void weft_set_misuse_handler(weft_error_callback *callback, void *data)
{
    handler.callback = callback;
    handler.data = data;
}

void report_misuse(const char *format, ...)
{
    if (!handler.callback)
        return;
    va_list arguments;
    va_start(arguments, format);
    weft_error *error = error_from_list(WEFT_INVALID, format, arguments);
    va_end(arguments);
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_HOST);
    handler.callback(error, handler.data);
    weft_set_float_mode(former);
}

void engine_wait_for_lock(weft_engine *engine)
{
    if (engine->calling_back == &this_thread)
        stop_for_misuse("a callback that must not use the engine has used it");
    pthread_mutex_lock(&engine->lock);
}

void set_calling_back(weft_engine *engine, bool is_calling)
{
    engine->calling_back = is_calling ? &this_thread : NULL;
}

/* ---- Build callbacks ---- */

static weft_error *complaint(const weft_builder *builder, const char *deed)
{
    return weft_error_new(WEFT_INVALID, "the callback that builds %s must not %s a function",
                          builder->fn->declaration->name, deed);
}

weft_error *refuse_in_callback(const weft_engine *engine, const char *deed)
{
    const running_callback *callback = current_callback();
    if (!callback || record_of(callback->builder->fn->declaration)->engine != engine)
        return NULL;
    weft_fail(callback->builder, complaint(callback->builder, deed));
    return complaint(callback->builder, deed);
}

bool is_refused_in_callback(const weft_engine *engine, const char *deed)
{
    weft_error *error = refuse_in_callback(engine, deed);
    bool is_refused = error;
    weft_error_free(error);
    return is_refused;
}

bool is_directly_in_callback(void)
{
    const running_callback *callback = current_callback();
    const activation *run = callback ? current_run() : NULL;
    return callback && (!run || callback_frame() < run->entry_frame);
}

void abandon_callback(weft_error *error)
{
    weft_fail(current_callback()->builder, error);
    longjmp(current_callback()->abandoned, 1);
}

static bool is_on_current_stack(uintptr_t address)
{
    const run_stack *stack = this_thread.current;
    return stack && address - stack->bounds.lowest < stack->bounds.size;
}

void require_callback_above(uintptr_t here)
{
    if (callback_frame() < here &&
        is_on_current_stack(callback_frame()) == is_on_current_stack(here))
        stop_for_misuse("a build callback was left by longjmp");
}
