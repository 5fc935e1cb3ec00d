/* Running scripts, and calls in both directions. */

#include "base/text.h"
#include "js/api/api.h"
#include "js/api/realm.h"
#include "js/objects/realm.h"
#include "js/parse/compile.h"

js_string *js_source_of(js_vm *vm, const js_request *request)
{
    size_t mark = byte_order_mark_size(request->text, request->size);
    js_poll(vm);
    return js_string_from_utf8(vm, mark ? request->text + mark : request->text,
                               request->size - mark);
}

static js_code *compile(js_vm *vm, const js_request *request)
{
    js_string *source = js_source_of(vm, request);
    return js_compile_script(vm, js_string_from_text(vm, request->name), source);
}

static js_value check(js_vm *vm, js_request *request)
{
    compile(vm, request);
    return JS_UNDEFINED;
}

static js_value evaluate(js_vm *vm, js_request *request)
{
    js_closure *script = js_closure_new(vm, compile(vm, request), JS_UNDEFINED);
    js_value global = js_object_value(vm->intrinsics[JS_GLOBAL_OBJECT]);
    return js_call(vm, js_object_value(&script->object), global, NULL, 0);
}

weft_error *weft_js_check(weft_js *js, const char *name, const char *source, size_t size)
{
    return js_serve(check, &(js_request){js, .name = name, .text = source, .size = size}, NULL);
}

weft_error *weft_js_evaluate(weft_js *js, const char *name, const char *source, size_t size,
                             weft_js_value *result)
{
    return js_serve(evaluate, &(js_request){js, .name = name, .text = source, .size = size},
                    result);
}

static js_value make_realm(js_vm *vm, js_request *request)
{
    (void)request;
    return js_object_value(js_realm_new(vm));
}

weft_error *weft_js_realm(weft_js *js, weft_js_value *global)
{
    return js_serve(make_realm, &(js_request){.js = js}, global);
}

static void evaluate_to_value(js_vm *vm, void *context)
{
    js_request *request = context;
    request->value = js_export(evaluate(vm, request));
}

static js_value evaluate_in_realm(js_vm *vm, js_request *request)
{
    for (uint32_t realm = 0; realm < MAX(vm->realms.count, 1); realm++) {
        js_object *global = js_intrinsic_of_realm(vm, realm, JS_GLOBAL_OBJECT);
        if (!global || !js_identical(js_import(request->subject), js_object_value(global)))
            continue;
        if (!js_protect_in_realm(vm, realm, evaluate_to_value, request))
            js_rethrow(vm);
        return js_import(request->value);
    }
    js_throw_type_error(vm, "%s is not the global object of a realm",
                        js_describe(vm, js_import(request->subject)));
}

weft_error *weft_js_evaluate_in(weft_js *js, weft_js_value global, const char *name,
                                const char *source, size_t size, weft_js_value *result)
{
    return js_serve(evaluate_in_realm,
                    &(js_request){js, global, .name = name, .text = source, .size = size}, result);
}

/* ---- From C ---- */

static const js_value *import_arguments(js_vm *vm, const js_request *request)
{
    if (request->size > JS_MAX_ARGUMENTS)
        js_throw_range_error(vm, "too many arguments");
    js_value *values = js_allocate_values(vm, request->size);
    for (size_t i = 0; i < request->size; i++)
        values[i] = js_import(request->values[i]);
    return values;
}

static js_value call(js_vm *vm, js_request *request)
{
    return js_call(vm, js_import(request->subject), js_import(request->value),
                   import_arguments(vm, request), (uint32_t)request->size);
}

static js_value construct(js_vm *vm, js_request *request)
{
    return js_object_value(js_construct(vm, js_import(request->subject),
                                        import_arguments(vm, request), (uint32_t)request->size,
                                        NULL));
}

weft_error *weft_js_call(weft_js *js, weft_js_value function, weft_js_value this_value,
                         const weft_js_value *arguments, uint32_t count, weft_js_value *result)
{
    js_request request = {js, function, .value = this_value, .values = arguments, .size = count};
    return js_serve(call, &request, result);
}

weft_error *weft_js_construct(weft_js *js, weft_js_value constructor,
                              const weft_js_value *arguments, uint32_t count, weft_js_value *result)
{
    js_request request = {js, constructor, .values = arguments, .size = count};
    return js_serve(construct, &request, result);
}

/* ---- To C ---- */

typedef struct host_function {
    js_cell cell;
    weft_js *js;
    weft_js_callback *callback;
    void *data;
} host_function;

/* The collector does not recognize exported values, so all of them are held. */
static js_value call_host(js_vm *vm, const js_arguments *arguments)
{
    host_function host = *(const host_function *)js_as_cell(arguments->callee->data);
    uint32_t count = MAX(arguments->count, arguments->callee->length);
    js_value *held = js_allocate_values(vm, (size_t)count + 2);
    weft_js_value *exported = js_allocate_bytes(vm, MAX(count, 1) * sizeof *exported);
    for (uint32_t i = 0; i < count; i++) {
        held[i] = js_argument(arguments, i);
        exported[i] = js_export(held[i]);
    }
    held[count] = arguments->this_value;
    held[count + 1] = js_internal_value((js_cell *)exported - 1);
    size_t mark = weft_js_mark(host.js);
    js_hold(vm, js_internal_value(js_values_of(held)));

    js_value *outer_ticket = host.js->latest_ticket;
    js_value ticket = JS_UNDEFINED;
    host.js->latest_ticket = &ticket;
    weft_js_value result = weft_js_undefined();
    weft_set_float_mode(WEFT_FLOATS_HOST);
    weft_error *error = host.callback(host.js, host.data, js_export(arguments->this_value),
                                      exported, arguments->count, &result);
    weft_set_float_mode(WEFT_FLOATS_STANDARD);
    if (error)
        js_take_from_host(host.js, error);
    host.js->latest_ticket = outer_ticket;
    weft_js_release(host.js, mark);
    if (error)
        js_rethrow(vm);
    return js_import(result);
}

static js_value make_function(js_vm *vm, js_request *request)
{
    if (request->size > JS_MAX_ARGUMENTS)
        js_throw_range_error(vm, "too many arguments");
    host_function *host = js_allocate_cell(vm, JS_KIND_BYTES, sizeof *host);
    *host = (host_function){host->cell, request->js, request->callback, request->data};
    js_native_entry entry = METHOD(request->name, call_host, (uint32_t)request->size);
    js_native *native = js_native_new(vm, &entry);
    native->data = js_internal_value(host);
    return js_object_value(&native->object);
}

static js_value define_function(js_vm *vm, js_request *request)
{
    js_value holder = js_import(request->subject);
    if (!js_is_object(holder))
        js_throw_type_error(vm, "%s cannot have methods of its own", js_describe(vm, holder));
    js_define(vm, js_as_object(holder), js_key_from_text(vm, request->name),
              make_function(vm, request), JS_HIDDEN);
    return JS_UNDEFINED;
}

weft_error *weft_js_function(weft_js *js, const char *name, uint32_t length,
                             weft_js_callback *callback, void *data, weft_js_value *result)
{
    js_request request = {js, .name = name, .size = length, .callback = callback, .data = data};
    return js_serve(make_function, &request, result);
}

weft_error *weft_js_define_function(weft_js *js, weft_js_value object, const char *name,
                                    uint32_t length, weft_js_callback *callback, void *data)
{
    js_request request = {js,          object, .name = name, .size = length, .callback = callback,
                          .data = data};
    return js_serve(define_function, &request, NULL);
}
