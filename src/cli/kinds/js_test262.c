/* `$262`, through which the conformance tests reach the host. */

#include "cli/kinds/js.h"

static weft_error *evaluate_script(weft_js *js, void *data, weft_js_value this_value,
                                   const weft_js_value *arguments, uint32_t count,
                                   weft_js_value *result)
{
    (void)data, (void)this_value, (void)count;
    const char *text;
    size_t size;
    weft_error *error = weft_js_to_text(js, arguments[0], &text, &size);
    return error ? error : weft_js_evaluate(js, "<evalScript>", text, size, result);
}

static weft_error *collect(weft_js *js, void *data, weft_js_value this_value,
                           const weft_js_value *arguments, uint32_t count, weft_js_value *result)
{
    (void)data, (void)this_value, (void)arguments, (void)count, (void)result;
    weft_js_collect(js);
    return NULL;
}

weft_error *define_test262(weft_js *js)
{
    static const char source[] =
        "Object.defineProperty(this, '$262', {writable: true, configurable: true, value: {"
        "  global: this,"
        "  detachArrayBuffer(buffer) {"
        "    if (!buffer.detached) ArrayBuffer.prototype.transfer.call(buffer, 0);"
        "  },"
        "}}).$262";
    weft_js_ignore_rejections(js, true);
    weft_js_value host;
    weft_error *error = weft_js_evaluate(js, "<$262>", source, sizeof source - 1, &host);
    if (!error)
        error = weft_js_define_function(js, host, "evalScript", 1, evaluate_script, NULL);
    return error ? error : weft_js_define_function(js, host, "gc", 0, collect, NULL);
}
