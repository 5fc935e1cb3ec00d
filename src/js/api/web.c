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
