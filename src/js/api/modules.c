/* Modules, for the embedder. */

#include "js/modules/modules.h"

#include "js/api/api.h"
#include "js/parse/compile.h"

static js_value check(js_vm *vm, js_request *request)
{
    js_string *source = js_source_of(vm, request);
    js_compile_module(vm, js_string_from_text(vm, request->name), source);
    return JS_UNDEFINED;
}

weft_error *weft_js_check_module(weft_js *js, const char *name, const char *source, size_t size)
{
    return js_serve(check, &(js_request){js, .name = name, .text = source, .size = size}, NULL);
}

static js_value evaluate(js_vm *vm, js_request *request)
{
    js_string *source = js_source_of(vm, request);
    js_module *module = js_define_module(vm, js_string_from_text(vm, request->name), source);
    js_promise *promise = js_run_module(vm, module);
    if (promise->state == JS_REJECTED)
        js_throw_rejection(vm, promise);
    return js_promise_value(promise);
}

weft_error *weft_js_evaluate_module(weft_js *js, const char *name, const char *source, size_t size,
                                    weft_js_value *promise)
{
    return js_serve(evaluate, &(js_request){js, .name = name, .text = source, .size = size},
                    promise);
}

static js_value import(js_vm *vm, js_request *request)
{
    return js_import_dynamically(vm, vm->empty_string, js_text_value(vm, request->name),
                                 JS_UNDEFINED);
}

weft_error *weft_js_import(weft_js *js, const char *specifier, weft_js_value *promise)
{
    return js_serve(import, &(js_request){js, .name = specifier}, promise);
}

/* ---- The loader, whose functions are called as any others of the host ---- */

static weft_error *text_of(weft_js *js, weft_js_value value, const char **text)
{
    size_t size;
    weft_error *error = weft_js_to_text(js, value, text, &size);
    if (!error && strlen(*text) != size)
        return weft_error_new(WEFT_INVALID, "the name of a module cannot have a null character");
    return error;
}

static weft_error *resolve(weft_js *js, void *data, weft_js_value this_value,
                           const weft_js_value *arguments, uint32_t count, weft_js_value *name)
{
    (void)this_value, (void)count;
    const char *specifier;
    const char *referrer;
    *name = arguments[0];
    if (!js->loader.resolve)
        return NULL;
    weft_error *error = text_of(js, arguments[0], &specifier);
    if (!error)
        error = text_of(js, arguments[1], &referrer);
    return error ? error : js->loader.resolve(js, data, specifier, referrer, name);
}

static weft_error *load(weft_js *js, void *data, weft_js_value this_value,
                        const weft_js_value *arguments, uint32_t count, weft_js_value *source)
{
    (void)this_value, (void)count;
    const char *name;
    weft_error *error = text_of(js, arguments[0], &name);
    return error ? error
                 : js->loader.load(js, data, name, weft_js_to_boolean(arguments[1]), source);
}

weft_error *weft_js_set_loader(weft_js *js, const weft_js_loader *loader, void *data)
{
    size_t mark = weft_js_mark(js);
    weft_js_value resolver;
    weft_js_value reader;
    weft_error *error = weft_js_function(js, "resolve", 2, resolve, data, &resolver);
    if (!error)
        error = weft_js_function(js, "load", 2, load, data, &reader);
    if (error)
        return error;
    js->loader = *loader;
    js->vm->module_resolver = js_as_object(js_import(resolver));
    js->vm->module_loader = js_as_object(js_import(reader));
    weft_js_release(js, mark);
    return NULL;
}
