/* weft_function_text: shows an embedder what its callback builds. */
#include "base/error.h"
#include "ir/builder.h"
#include "ir/text/print.h"
#include "runtime/functions.h"

typedef struct printout {
    arena memory;
    text_buffer text;
} printout;

static weft_error *build_and_print(printout *out, weft_function *declaration)
{
    jmp_buf exhausted;
    out->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();
    function *fn;
    weft_error *error = build_function(&out->memory, declaration, false, &fn);
    if (!error)
        print_functions(&out->memory, &out->text, (const function *[]){fn}, 1);
    return error;
}

weft_error *weft_function_text(weft_function *declaration, char **text)
{
    weft_engine *engine = record_of(declaration)->engine;
    printout out = {0};
    pthread_mutex_lock(&engine->callback_lock);
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    weft_error *error = build_and_print(&out, declaration);
    weft_set_float_mode(former);
    pthread_mutex_unlock(&engine->callback_lock);
    *text = error ? NULL : strdup(out.text.items);
    arena_free(&out.memory);
    return error || *text ? error : error_out_of_memory();
}
