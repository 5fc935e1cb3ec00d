/* Opening an iterator for `for await` or an async `yield*`, which may have to wrap one that is not
 * asynchronous. No script sees the wrapper, so it is a plain object that holds its three methods.
 */

#include "js/objects/coroutine.h"

typedef struct request {
    js_iterator *inner;
    const js_arguments *arguments;
    js_capability answer;
} request;

static js_value wrap_value(js_vm *vm, const js_arguments *arguments)
{
    return js_iterator_result(vm, js_argument(arguments, 0), arguments->variant);
}

static _Noreturn void close_and_rethrow(js_vm *vm, const js_iterator *inner)
{
    js_iterator_abandon(vm, &(js_iterator){inner->source, inner->next, JS_FALSE});
    js_rethrow(vm);
}

static js_value close_on_rejection(js_vm *vm, const js_arguments *arguments)
{
    vm->exception = js_argument(arguments, 0);
    close_and_rethrow(vm, (const js_iterator *)js_as_items(arguments->callee->data));
}

static void make_promise(js_vm *vm, void *context)
{
    js_value *value = context;
    *value = js_promise_resolve(vm, JS_UNDEFINED, *value);
}

/* The standard's AsyncFromSyncIteratorContinuation. */
static void await_result(js_vm *vm, const request *r, js_value result)
{
    js_object *object = js_require_result(vm, result);
    bool done = js_to_boolean(js_get(vm, object, vm->names.done));
    js_value value = js_get(vm, object, vm->names.value);
    bool closes = !done && r->arguments->variant != JS_RESUME_RETURN;
    if (!closes)
        make_promise(vm, &value);
    else if (!js_try(vm, make_promise, &value))
        close_and_rethrow(vm, r->inner);
    js_value on_fulfilled = js_anonymous_native(vm, wrap_value, 1, done, JS_UNDEFINED);
    js_value on_rejected =
        closes ? js_anonymous_native(vm, close_on_rejection, 1, 0, r->arguments->callee->data)
               : JS_UNDEFINED;
    js_promise_then(vm, js_as_promise(value), on_fulfilled, on_rejected, &r->answer);
}

static void pass_request_on(js_vm *vm, void *context)
{
    const request *r = context;
    js_resumption mode = (js_resumption)r->arguments->variant;
    js_value method = r->inner->next;
    if (mode != JS_RESUME_NEXT)
        method = js_get_method(vm, r->inner->source,
                               mode == JS_RESUME_THROW ? vm->names.throw_ : vm->names.return_);
    if (mode == JS_RESUME_NEXT || !js_is_undefined(method)) {
        await_result(
            vm, r,
            js_call(vm, method, r->inner->source, r->arguments->values, r->arguments->count));
    } else if (mode == JS_RESUME_RETURN) {
        js_settle_capability(vm, &r->answer, JS_FULFILLED,
                             js_iterator_result(vm, js_argument(r->arguments, 0), true));
    } else {
        js_iterator_close(vm, &(js_iterator){r->inner->source, r->inner->next, JS_FALSE});
        js_throw_type_error(vm, "the iterator has no method 'throw'");
    }
}

static js_value wrapper_method(js_vm *vm, const js_arguments *arguments)
{
    request r = {(js_iterator *)js_as_items(arguments->callee->data),
                 arguments,
                 {js_promise_value(js_promise_new(vm, NULL)), JS_UNDEFINED, JS_UNDEFINED}};
    js_reject_if_thrown(vm, &r.answer, pass_request_on, &r);
    return r.answer.promise;
}

js_iterator js_async_iterator_open(js_vm *vm, js_value iterable)
{
    js_value method = js_is_nullish(iterable)
                          ? JS_UNDEFINED
                          : js_get_method(vm, iterable, vm->symbols.asyncIterator);
    if (!js_is_undefined(method))
        return js_iterator_open_by_calls(vm, iterable, method);
    return js_make_asynchronous(
        vm, js_iterator_open_by_calls(vm, iterable, js_iterator_method(vm, iterable)));
}

js_iterator js_make_asynchronous(js_vm *vm, js_iterator inner)
{
    js_value data = js_record_new(vm, (const js_value[]){inner.source, inner.next, inner.done},
                                  JS_ITERATION_REGISTERS);
    js_object *wrapper = js_object_with_prototype(vm, NULL);
    js_define(vm, wrapper, vm->names.throw_,
              js_anonymous_native(vm, wrapper_method, 1, JS_RESUME_THROW, data), JS_PLAIN);
    js_define(vm, wrapper, vm->names.return_,
              js_anonymous_native(vm, wrapper_method, 1, JS_RESUME_RETURN, data), JS_PLAIN);
    return (js_iterator){js_object_value(wrapper),
                         js_anonymous_native(vm, wrapper_method, 1, JS_RESUME_NEXT, data),
                         JS_FALSE};
}
