/* What the tests of weft/js.h share. */
#pragma once

#include "test.h"
#include "weft/js.h"

#include <string.h>

#define ok(call) succeeds(call, __LINE__)

static inline void succeeds(weft_error *error, int line)
{
    if (error)
        fail_msg("line %d: %s", line, weft_error_message(error));
}

static inline void fails(weft_error *error, weft_status status, const char *message)
{
    assert_non_null(error);
    assert_string_equal(weft_error_message(error), message);
    assert_int_equal(weft_error_status(error), status);
    weft_error_free(error);
}

static inline weft_error *run(weft_js *js, const char *source)
{
    return weft_js_evaluate(js, "test.js", source, strlen(source), NULL);
}

static inline weft_js_value value_of(weft_js *js, const char *source)
{
    weft_js_value value;
    ok(weft_js_evaluate(js, "test.js", source, strlen(source), &value));
    return value;
}

static inline const char *text_of(weft_js *js, weft_js_value value)
{
    const char *text;
    ok(weft_js_to_text(js, value, &text, NULL));
    return text;
}

#define gives(js, source, expected) assert_string_equal(text_of(js, value_of(js, source)), expected)

#define CALLBACK(name)                                                              \
    static weft_error *name(weft_js *js, __attribute__((unused)) void *data,        \
                            __attribute__((unused)) weft_js_value this_value,       \
                            __attribute__((unused)) const weft_js_value *arguments, \
                            __attribute__((unused)) uint32_t count,                 \
                            __attribute__((unused)) weft_js_value *result)

static inline void define(weft_js *js, const char *name, weft_js_callback *callback, void *data)
{
    ok(weft_js_define_function(js, weft_js_global(js), name, 2, callback, data));
}
