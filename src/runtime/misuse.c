#include "runtime/misuse.h"

#include "ir/checked.h"
#include "runtime/functions.h"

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
    return callback && (!run || callback->frame < run->entry_frame);
}

void abandon_callback(weft_error *error)
{
    weft_fail(current_callback()->builder, error);
    longjmp(current_callback()->abandoned, 1);
}
