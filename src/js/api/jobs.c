/* Jobs and promises, for the embedder. */

#include "js/api/api.h"
#include "js/objects/promise.h"

static js_value run_jobs(js_vm *vm, js_request *request)
{
    js_run_jobs(vm);
    for (js_promise *promise; (promise = js_take_unhandled_rejection(vm));)
        if (!request->js->ignores_rejections)
            js_throw_rejection(vm, promise);
    return JS_UNDEFINED;
}

weft_error *weft_js_run_jobs(weft_js *js)
{
    return js_serve(run_jobs, &(js_request){.js = js}, NULL);
}

bool weft_js_has_jobs(const weft_js *js)
{
    return js->vm->first_job;
}

void weft_js_ignore_rejections(weft_js *js, bool ignores)
{
    js->ignores_rejections = ignores;
}

static js_value enqueue(js_vm *vm, js_request *request)
{
    js_value function = js_import(request->subject);
    if (!js_is_callable(function))
        js_throw_type_error(vm, "%s is not a function", js_describe(vm, function));
    js_enqueue_call(vm, function);
    return JS_UNDEFINED;
}

weft_error *weft_js_enqueue(weft_js *js, weft_js_value function)
{
    return js_serve(enqueue, &(js_request){js, .subject = function}, NULL);
}

static js_value make_promise(js_vm *vm, js_request *request)
{
    (void)request;
    js_promise *promise = js_promise_new(vm, NULL);
    promise->is_from_host = true;
    return js_promise_value(promise);
}

weft_error *weft_js_promise(weft_js *js, weft_js_value *result)
{
    return js_serve(make_promise, &(js_request){.js = js}, result);
}

static js_value settle(js_vm *vm, js_request *request)
{
    js_capability own = {js_import(request->subject), JS_UNDEFINED, JS_UNDEFINED};
    if (!js_has_class(own.promise, &js_promise_class) || !js_as_promise(own.promise)->is_from_host)
        js_throw_type_error(vm, "only a promise of weft_js_promise can be settled from C");
    return js_settle_capability(vm, &own, (js_promise_state)request->size,
                                js_import(request->value));
}

weft_error *weft_js_resolve(weft_js *js, weft_js_value promise, weft_js_value value)
{
    return js_serve(settle, &(js_request){js, promise, .value = value, .size = JS_FULFILLED}, NULL);
}

weft_error *weft_js_reject(weft_js *js, weft_js_value promise, weft_js_value reason)
{
    return js_serve(settle, &(js_request){js, promise, .value = reason, .size = JS_REJECTED}, NULL);
}

bool weft_js_is_pending(weft_js_value value)
{
    js_value inner = js_import(value);
    return js_has_class(inner, &js_promise_class) && js_as_promise(inner)->state == JS_PENDING;
}

static js_value take_outcome(js_vm *vm, js_request *request)
{
    js_value value = js_import(request->subject);
    if (!js_has_class(value, &js_promise_class))
        return value;
    js_promise *promise = js_as_promise(value);
    if (promise->state == JS_PENDING)
        js_throw_type_error(vm, "the promise is still pending");
    if (promise->state == JS_REJECTED)
        js_throw_rejection(vm, promise);
    return promise->result;
}

weft_error *weft_js_outcome(weft_js *js, weft_js_value promise, weft_js_value *result)
{
    return js_serve(take_outcome, &(js_request){js, .subject = promise}, result);
}
