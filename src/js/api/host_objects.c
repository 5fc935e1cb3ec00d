/* Objects that carry a pointer of the embedder's. */

#include "js/api/api.h"

typedef struct host_object {
    js_instance instance;
    const weft_js_class *class;
    void *data;
} host_object;

static void finalize(js_object *object)
{
    const host_object *host = (host_object *)object;
    if (!host->class || !host->class->finalize)
        return;
    weft_float_mode outer = weft_set_float_mode(WEFT_FLOATS_HOST);
    host->class->finalize(host->data);
    weft_set_float_mode(outer);
}

static const js_class host_class = {
    .name = "host object", .size = sizeof(host_object), .finalize = finalize};

static js_value make(js_vm *vm, js_request *request)
{
    js_value prototype = js_import(request->subject);
    if (!js_is_object(prototype) && !js_is_nullish(prototype))
        js_throw_type_error(vm, "%s cannot be a prototype", js_describe(vm, prototype));
    js_object *parent = js_is_null(prototype) ? NULL : vm->intrinsics[JS_OBJECT_PROTOTYPE];
    return js_object_value(js_instance_new(
        vm, &host_class, js_is_object(prototype) ? js_as_object(prototype) : parent));
}

/* The data is attached last, so that after a failure it is still the caller's alone. */
weft_error *weft_js_host_object(weft_js *js, const weft_js_class *kind, void *data,
                                weft_js_value prototype, weft_js_value *result)
{
    weft_js_value made;
    weft_error *error = js_serve(make, &(js_request){js, .subject = prototype}, &made);
    if (!error) {
        host_object *host = js_as_cell(js_import(made));
        host->class = kind;
        host->data = data;
    }
    if (result)
        *result = made;
    return error;
}

void *weft_js_host_data(weft_js_value value, const weft_js_class *kind)
{
    const host_object *host =
        js_has_class(js_import(value), &host_class) ? js_as_cell(js_import(value)) : NULL;
    return host && host->class == kind ? host->data : NULL;
}
