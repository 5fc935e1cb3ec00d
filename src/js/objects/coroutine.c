/* Making and resuming coroutines, and the queue of requests of an async generator. */

#include "js/objects/coroutine.h"

static void mark_generator(js_vm *vm, js_object *object)
{
    js_mark_value(vm, ((js_generator *)object)->coroutine);
}

static void mark_async_generator(js_vm *vm, js_object *object)
{
    mark_generator(vm, object);
    js_mark_value(vm, ((js_async_generator *)object)->first_request);
    js_mark_value(vm, ((js_async_generator *)object)->last_request);
}

const js_class js_generator_class = {
    .name = "Generator", .size = sizeof(js_generator), .mark = mark_generator};
const js_class js_async_generator_class = {
    .name = "AsyncGenerator", .size = sizeof(js_async_generator), .mark = mark_async_generator};

static js_value generator_new(js_vm *vm, js_closure *function, bool is_async, js_value coroutine)
{
    js_object *usual =
        js_intrinsic_object(vm, is_async ? JS_ASYNC_GENERATOR_PROTOTYPE : JS_GENERATOR_PROTOTYPE);
    js_object *object =
        js_instance_new(vm, is_async ? &js_async_generator_class : &js_generator_class,
                        js_prototype_for(vm, &function->object, usual));
    ((js_generator *)object)->coroutine = coroutine;
    if (is_async)
        ((js_async_generator *)object)->first_request = JS_UNDEFINED;
    return js_object_value(object);
}

js_value js_coroutine_new(js_vm *vm, js_closure *function, uint32_t register_count)
{
    js_value *items = js_allocate_values(vm, JS_COROUTINE_REGISTERS + register_count);
    js_value coroutine = js_internal_value(js_values_of(items));
    js_function_kind kind = js_function_kind_of(function->code);
    items[JS_COROUTINE_POINT] = js_int32(JS_IS_RUNNING);
    items[JS_COROUTINE_FUNCTION] = js_object_value(&function->object);
    js_value owner = JS_UNDEFINED;
    if (kind == JS_FUNCTION_ASYNC)
        owner = js_promise_value(js_promise_new(vm, NULL));
    else if (kind != JS_FUNCTION_PLAIN)
        owner = generator_new(vm, function, kind == JS_FUNCTION_ASYNC_GENERATOR, coroutine);
    js_store(vm, &items[JS_COROUTINE_OWNER], owner);
    return coroutine;
}

js_value js_resume_coroutine(js_vm *vm, js_value coroutine, js_resumption mode, js_value sent)
{
    js_value *items = js_as_items(coroutine);
    assert(js_point_of(coroutine) >= 0);
    js_poll(vm);
    items[JS_COROUTINE_MODE] = js_int32((int32_t)mode);
    js_store(vm, &items[JS_COROUTINE_SENT], sent);
    return vm->hooks.call_closure(vm, js_as_cell(items[JS_COROUTINE_FUNCTION]), coroutine, NULL, 0,
                                  NULL);
}

/* ---- Generators ------------------------------------------------------------------------------ */

static bool has_ended(js_value coroutine)
{
    return js_point_of(coroutine) <= JS_HAS_RETURNED;
}

static js_value idle_coroutine(js_vm *vm, const js_generator *generator)
{
    if (js_point_of(generator->coroutine) == JS_IS_RUNNING)
        js_throw_type_error(vm, "the generator is already running");
    return generator->coroutine;
}

js_value js_generator_resume(js_vm *vm, const js_generator *generator, js_resumption mode,
                             js_value sent)
{
    js_value coroutine = idle_coroutine(vm, generator);
    if (has_ended(coroutine) && mode == JS_RESUME_THROW)
        js_throw(vm, sent);
    if (has_ended(coroutine))
        return js_iterator_result(vm, mode == JS_RESUME_RETURN ? sent : JS_UNDEFINED, true);
    return js_generator_result(vm, coroutine, js_resume_coroutine(vm, coroutine, mode, sent));
}

js_value js_generator_result(js_vm *vm, js_value coroutine, js_value returned)
{
    if (!has_ended(coroutine) && js_suspension_of(coroutine) == JS_YIELDS_RESULT)
        return returned;
    return js_iterator_result(vm, returned, has_ended(coroutine));
}

js_value js_generator_value(js_vm *vm, js_value coroutine, js_value returned)
{
    if (has_ended(coroutine))
        return JS_HOLE;
    return js_suspension_of(coroutine) == JS_YIELDS ? returned : js_value_of_result(vm, returned);
}

js_value js_generator_step(js_vm *vm, const js_generator *generator)
{
    js_value coroutine = idle_coroutine(vm, generator);
    if (has_ended(coroutine))
        return JS_HOLE;
    return js_generator_value(vm, coroutine,
                              js_resume_coroutine(vm, coroutine, JS_RESUME_NEXT, JS_UNDEFINED));
}

/* ---- Async generators -------------------------------------------------------------------------
 *
 * The first request of the queue is being served; a generator without requests is idle. */

enum { REQUEST_NEXT, REQUEST_MODE, REQUEST_SENT, REQUEST_PROMISE, REQUEST_ITEMS };

/* The request stays queued while its promise is resolved, which may run a script that adds more. */
static void answer_request(js_vm *vm, js_async_generator *generator, js_promise_state state,
                           js_value value, bool done)
{
    js_value *request = js_as_items(generator->first_request);
    js_promise *promise = js_as_promise(request[REQUEST_PROMISE]);
    if (state == JS_REJECTED)
        js_reject_promise(vm, promise, value);
    else
        js_resolve_promise(vm, promise, js_iterator_result(vm, value, done));
    js_store(vm, &generator->first_request, request[REQUEST_NEXT]);
    request[REQUEST_NEXT] = JS_UNDEFINED;
    if (js_is_undefined(generator->first_request))
        generator->last_request = JS_UNDEFINED;
}

/* Resumes it, and says whether that has answered the first request. */
static bool advance(js_vm *vm, js_async_generator *generator, js_resumption mode, js_value sent)
{
    js_value coroutine = generator->generator.coroutine;
    js_value value = js_resume_coroutine(vm, coroutine, mode, sent);
    if (!has_ended(coroutine) && js_suspension_of(coroutine) == JS_AWAITS)
        return false;
    answer_request(vm, generator,
                   js_point_of(coroutine) == JS_HAS_THROWN ? JS_REJECTED : JS_FULFILLED, value,
                   has_ended(coroutine));
    return true;
}

static void serve_requests(js_vm *vm, js_async_generator *generator);

static js_value finish_return(js_vm *vm, const js_arguments *arguments)
{
    js_async_generator *generator = js_as_cell(arguments->callee->data);
    answer_request(vm, generator, (js_promise_state)arguments->variant, js_argument(arguments, 0),
                   true);
    serve_requests(vm, generator);
    return JS_UNDEFINED;
}

static void await_return(js_vm *vm, void *context)
{
    js_async_generator *generator = context;
    js_value sent = js_as_items(generator->first_request)[REQUEST_SENT];
    js_promise_then_in_c(vm, js_as_promise(js_promise_resolve(vm, JS_UNDEFINED, sent)),
                         finish_return, js_object_value(context), NULL);
}

/* Says whether the first request has been answered. */
static bool serve_request(js_vm *vm, js_async_generator *generator)
{
    const js_value *request = js_as_items(generator->first_request);
    js_resumption mode = (js_resumption)js_as_int32(request[REQUEST_MODE]);
    js_value coroutine = generator->generator.coroutine;
    bool was_cut_short = js_point_of(coroutine) == JS_IS_RUNNING; /* past its own handler */
    if (was_cut_short || (js_point_of(coroutine) == 0 && mode != JS_RESUME_NEXT))
        js_as_items(coroutine)[JS_COROUTINE_POINT] = js_int32(JS_HAS_RETURNED);
    if (!has_ended(coroutine))
        return advance(vm, generator, mode, request[REQUEST_SENT]);
    if (mode == JS_RESUME_NEXT)
        answer_request(vm, generator, JS_FULFILLED, JS_UNDEFINED, true);
    else if (mode == JS_RESUME_THROW)
        answer_request(vm, generator, JS_REJECTED, request[REQUEST_SENT], true);
    else if (js_try(vm, await_return, generator))
        return false;
    else
        answer_request(vm, generator, JS_REJECTED, vm->exception, true);
    return true;
}

static void serve_all(js_vm *vm, void *context)
{
    js_async_generator *generator = context;
    while (!js_is_undefined(generator->first_request) && serve_request(vm, generator))
        js_poll(vm);
}

/* If the stack has no room to resume it, the request fails and the generator stays as it was. */
static void serve_requests(js_vm *vm, js_async_generator *generator)
{
    while (!js_is_undefined(generator->first_request) && !js_try(vm, serve_all, generator) &&
           !js_is_undefined(generator->first_request))
        answer_request(vm, generator, JS_REJECTED, vm->exception, true);
}

void js_async_generator_enqueue(js_vm *vm, js_async_generator *generator, js_resumption mode,
                                js_value sent, js_promise *promise)
{
    js_value items[REQUEST_ITEMS] = {JS_UNDEFINED, js_int32((int32_t)mode), sent,
                                     js_promise_value(promise)};
    js_value request = js_record_new(vm, items, REQUEST_ITEMS);
    bool is_idle = js_is_undefined(generator->first_request);
    js_store(vm,
             is_idle ? &generator->first_request
                     : &js_as_items(generator->last_request)[REQUEST_NEXT],
             request);
    js_store(vm, &generator->last_request, request);
    if (is_idle)
        serve_requests(vm, generator);
}

void js_resume_awaiting(js_vm *vm, js_value coroutine, js_resumption mode, js_value sent)
{
    js_value owner = js_as_items(coroutine)[JS_COROUTINE_OWNER];
    if (!js_has_class(owner, &js_async_generator_class))
        js_resume_coroutine(vm, coroutine, mode, sent);
    else if (advance(vm, js_as_cell(owner), mode, sent))
        serve_requests(vm, js_as_cell(owner));
}
