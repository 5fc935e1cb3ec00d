/* What an embedder sees of the library: the web's globals, and buffers that scripts change. */
#include "test.h"

#include "weft/js.h"

#include <string.h>

static weft_js_value evaluated(weft_js *js, const char *source)
{
    weft_js_value result;
    assert_null(weft_js_evaluate(js, "test.js", source, strlen(source), &result));
    return result;
}

static void assert_shown(weft_js *js, const char *source, const char *expected)
{
    weft_js_value value = evaluated(js, source);
    const char *text;
    assert_null(weft_js_format(js, &value, 1, &value));
    assert_null(weft_js_to_text(js, value, &text, NULL));
    assert_string_equal(text, expected);
}

static void the_globals_of_the_web_come_only_when_asked_for(void **state)
{
    (void)state;
    weft_js *js;
    assert_null(weft_js_new(NULL, &js));
    assert_shown(js, "var TextDecoder = 5; [typeof atob, typeof TextEncoder]",
                 "[ 'undefined', 'undefined' ]");
    assert_null(weft_js_define_web_globals(js));
    assert_shown(js, "[new TextEncoder().encode(atob('QQ==')), TextDecoder]",
                 "[ Uint8Array(1) [ 65 ], 5 ]");
    weft_js_free(js);
}

static void an_address_outlives_what_a_script_does_to_its_buffer(void **state)
{
    (void)state;
    static const char *const changes[] = {"a.buffer.transfer(1)", "a.buffer.resize(1)",
                                          "a.buffer.resize(9e6)"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        weft_js *js;
        assert_null(weft_js_new(NULL, &js));
        weft_js_value array = evaluated(
            js, "var a = new Uint8Array(new ArrayBuffer(1e6, { maxByteLength: 9e6 })).fill(7); a");
        size_t size;
        const uint8_t *bytes = weft_js_bytes_of(array, &size);
        evaluated(js, changes[i]);
        weft_js_collect(js);
        evaluated(js, "for (var all = []; all.length < 8;) all.push(new Uint8Array(1e6).fill(1))");
        assert_int_equal(bytes[size - 1], 7);
        weft_js_bytes_of(array, &size);
        assert_int_equal(size, (size_t)(i == 2 ? 9000000 : i));
        weft_js_free(js);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_globals_of_the_web_come_only_when_asked_for),
        cmocka_unit_test(an_address_outlives_what_a_script_does_to_its_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
