/* What scripts expect of a browser or of node. */

#include "js/builtins/web/web.h"

#include "js/api/api.h"

static js_value define_globals(js_vm *vm, js_request *request)
{
    (void)request;
    js_define_web_globals(vm);
    return JS_UNDEFINED;
}

weft_error *weft_js_define_web_globals(weft_js *js)
{
    return js_serve(define_globals, &(js_request){.js = js}, NULL);
}

static js_value format(js_vm *vm, js_request *request)
{
    js_list values = {0};
    for (size_t i = 0; i < request->size; i++)
        js_list_push(vm, &values, js_import(request->values[i]));
    return js_string_value(js_format(vm, values.items, values.count));
}

weft_error *weft_js_format(weft_js *js, const weft_js_value *values, uint32_t count,
                           weft_js_value *result)
{
    return js_serve(format, &(js_request){js, .values = values, .size = count}, result);
}

static js_value inspect(js_vm *vm, js_request *request)
{
    uint32_t depth = (uint32_t)MIN(request->size, INT32_MAX);
    return js_string_value(js_inspect(vm, js_import(request->value), depth));
}

weft_error *weft_js_inspect(weft_js *js, weft_js_value value, uint32_t depth, weft_js_value *result)
{
    return js_serve(inspect, &(js_request){js, .value = value, .size = depth}, result);
}
