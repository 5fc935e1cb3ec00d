/* `$262`, through which the conformance tests reach the host. */

#include "cli/kinds/js.h"

static weft_error *evaluate_script(weft_js *js, void *data, weft_js_value this_value,
                                   const weft_js_value *arguments, uint32_t count,
                                   weft_js_value *result)
{
    (void)data, (void)count;
    const char *text;
    size_t size;
    weft_error *error = weft_js_to_text(js, arguments[0], &text, &size);
    return error ? error : weft_js_evaluate_in(js, this_value, "<evalScript>", text, size, result);
}

static weft_error *collect(weft_js *js, void *data, weft_js_value this_value,
                           const weft_js_value *arguments, uint32_t count, weft_js_value *result)
{
    (void)data, (void)this_value, (void)arguments, (void)count, (void)result;
    weft_js_collect(js);
    return NULL;
}

static weft_error *furnish_realm(weft_js *js, weft_js_value global, weft_js_value *host);

static weft_error *create_realm(weft_js *js, void *data, weft_js_value this_value,
                                const weft_js_value *arguments, uint32_t count,
                                weft_js_value *result)
{
    (void)data, (void)this_value, (void)arguments, (void)count;
    weft_js_value global;
    weft_error *error = weft_js_realm(js, &global);
    return error ? error : furnish_realm(js, global, result);
}

static weft_error *furnish_realm(weft_js *js, weft_js_value global, weft_js_value *host)
{
    static const char source[] =
        "(evalScript, gc, createRealm) => Object.defineProperty(this, '$262', {"
        "  writable: true, configurable: true, value: {"
        "    global: this, evalScript: evalScript.bind(this), gc, createRealm,"
        "    detachArrayBuffer(buffer) {"
        "      if (!buffer.detached) ArrayBuffer.prototype.transfer.call(buffer, 0);"
        "    },"
        "}}).$262";
    weft_js_callback *const callbacks[] = {evaluate_script, collect, create_realm};
    weft_js_value functions[COUNT_OF(callbacks)];
    weft_js_value define;
    weft_error *error =
        weft_js_evaluate_in(js, global, "<$262>", source, sizeof source - 1, &define);
    for (uint32_t i = 0; i < COUNT_OF(callbacks) && !error; i++)
        error = weft_js_function(js, "", 1, callbacks[i], NULL, &functions[i]);
    return error ? error : weft_js_call(js, define, global, functions, COUNT_OF(functions), host);
}

weft_error *define_test262(weft_js *js)
{
    weft_js_ignore_rejections(js, true);
    return furnish_realm(js, weft_js_global(js), NULL);
}
