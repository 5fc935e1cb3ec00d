/* Promises and jobs.
 *
 * A reaction and the job that runs it are one record. It waits in its promise's list, and then
 * moves to the engine's queue. `await` adds a reaction that resumes a coroutine, with no function
 * and no promise in between. */

#include "js/objects/promise.h"

#include "js/objects/coroutine.h"
#include "js/objects/weak_ref.h"
#include "os/stack.h"

typedef enum job_kind { JOB_FULFILL, JOB_REJECT, JOB_THENABLE, JOB_CALL } job_kind;

typedef struct job {
    js_cell cell; /* of a js_values */
    js_value next;
    js_value kind;
    js_value handler; /* a function, a coroutine or undefined; while it waits, for fulfilment */
    js_value
        operand; /* a value, a rejected promise or a thenable; while it waits, the other handler */
    js_value derived; /* a js_promise, a js_capability as an internal value, or undefined */
} job;

static void mark_promise(js_vm *vm, js_object *object)
{
    js_mark_value(vm, ((js_promise *)object)->result);
    js_mark_cell(vm, ((js_promise *)object)->script);
}

const js_class js_promise_class = {
    .name = "Promise", .size = sizeof(js_promise), .mark = mark_promise};

js_promise *js_promise_new(js_vm *vm, js_object *prototype)
{
    js_promise *promise = (js_promise *)js_instance_new(
        vm, &js_promise_class,
        prototype ? prototype : js_intrinsic_object(vm, JS_PROMISE_PROTOTYPE));
    promise->result = JS_UNDEFINED;
    return promise;
}

js_value js_anonymous_native(js_vm *vm, js_native_function *function, uint32_t length,
                             int32_t variant, js_value data)
{
    js_native *native =
        js_native_new(vm, &(js_native_entry){"", function, length, variant, JS_METHOD});
    native->data = data;
    return js_object_value(&native->object);
}

/* ---- The queue ------------------------------------------------------------------------------- */

static job *job_new(js_vm *vm, js_value handler, js_value operand, js_value derived)
{
    job *made = (job *)js_values_of(
        js_allocate_values(vm, (sizeof(job) - sizeof(js_cell)) / sizeof(js_value)));
    made->handler = handler;
    made->operand = operand;
    made->derived = derived;
    return made;
}

static void enqueue(js_vm *vm, job *added, job_kind kind)
{
    added->kind = js_int32((int32_t)kind);
    added->next = JS_UNDEFINED;
    if (vm->last_job)
        js_store(vm, &((job *)vm->last_job)->next, js_internal_value(added));
    else
        vm->first_job = &added->cell;
    vm->last_job = &added->cell;
}

void js_enqueue_call(js_vm *vm, js_value function)
{
    enqueue(vm, job_new(vm, function, JS_UNDEFINED, JS_UNDEFINED), JOB_CALL);
}

static void enqueue_reaction(js_vm *vm, job *reaction, const js_promise *settled)
{
    bool is_fulfilled = settled->state == JS_FULFILLED;
    if (!is_fulfilled)
        js_store(vm, &reaction->handler, reaction->operand);
    js_store(vm, &reaction->operand, is_fulfilled ? settled->result : js_promise_value(settled));
    enqueue(vm, reaction, is_fulfilled ? JOB_FULFILL : JOB_REJECT);
}

/* ---- Settling -------------------------------------------------------------------------------- */

static void settle(js_vm *vm, js_promise *promise, js_promise_state state, js_value result)
{
    assert(promise->state == JS_PENDING);
    js_value oldest = JS_UNDEFINED;
    for (js_value each = promise->result, next; !js_is_undefined(each); each = next) {
        job *reaction = js_as_cell(each);
        next = reaction->next;
        js_store(vm, &reaction->next, oldest);
        oldest = each;
    }
    promise->state = (uint8_t)state;
    js_store(vm, &promise->result, result);
    while (!js_is_undefined(oldest)) {
        job *reaction = js_as_cell(oldest);
        oldest = reaction->next;
        enqueue_reaction(vm, reaction, promise);
    }
}

/* Those that have got a handler since are dropped whenever the list is full. */
static void note_unhandled(js_vm *vm, const js_promise *promise)
{
    js_list *list = &vm->rejections;
    if (list->items && list->count == js_values_of(list->items)->cell.length) {
        js_list kept = {0};
        for (uint32_t i = 0; i < list->count; i++)
            if (js_is_object(list->items[i]) && !js_as_promise(list->items[i])->is_handled)
                js_list_push(vm, &kept, list->items[i]);
        if (kept.count <= list->count / 2) {
            *list = kept;
            vm->rejections_taken = 0;
        }
    }
    js_list_push(vm, list, js_promise_value(promise));
}

/* Most get their handler within the job that rejects them, and should not keep their reasons. */
static void drop_latest_handled(js_vm *vm)
{
    js_list *list = &vm->rejections;
    while (list->count > vm->rejections_taken &&
           js_as_promise(list->items[list->count - 1])->is_handled)
        list->items[--list->count] = JS_UNDEFINED;
}

js_promise *js_take_unhandled_rejection(js_vm *vm)
{
    js_list *list = &vm->rejections;
    while (vm->rejections_taken < list->count) {
        js_promise *promise = js_as_promise(list->items[vm->rejections_taken]);
        list->items[vm->rejections_taken++] = JS_UNDEFINED;
        if (!promise->is_handled)
            return promise;
    }
    list->count = vm->rejections_taken = 0;
    return NULL;
}

void js_reject_promise(js_vm *vm, js_promise *promise, js_value reason)
{
    js_place place =
        js_identical(vm->exception, reason) ? vm->throw_place : js_place_in_file(vm->frame);
    JS_STORE(vm, promise->script, place.script);
    promise->position = place.position;
    settle(vm, promise, JS_REJECTED, reason);
    if (!promise->is_handled)
        note_unhandled(vm, promise);
}

/* Makes it the latest exception, so that what passes the reason on passes its place on too. */
static js_value recall_rejection(js_vm *vm, const js_promise *promise)
{
    vm->throw_place = (js_place){promise->script, promise->position};
    return vm->exception = promise->result;
}

void js_throw_rejection(js_vm *vm, js_promise *promise)
{
    promise->is_handled = true;
    recall_rejection(vm, promise);
    js_rethrow(vm);
}

typedef struct resolving {
    js_promise *promise;
    js_value resolution;
    js_value then;
} resolving;

static void find_then(js_vm *vm, void *context)
{
    resolving *r = context;
    if (js_identical(r->resolution, js_promise_value(r->promise)))
        js_throw_type_error(vm, "a promise cannot be resolved with itself");
    r->then = js_get(vm, js_as_object(r->resolution), vm->names.then);
}

void js_resolve_promise(js_vm *vm, js_promise *promise, js_value resolution)
{
    resolving r = {promise, resolution, JS_UNDEFINED};
    if (js_is_object(resolution) && !js_try(vm, find_then, &r))
        js_reject_promise(vm, promise, vm->exception);
    else if (js_is_callable(r.then))
        enqueue(vm, job_new(vm, r.then, resolution, js_promise_value(promise)), JOB_THENABLE);
    else
        settle(vm, promise, JS_FULFILLED, resolution);
}

static void resolve_or_reject(js_vm *vm, js_promise *promise, js_promise_state state,
                              js_value value)
{
    (state == JS_FULFILLED ? js_resolve_promise : js_reject_promise)(vm, promise, value);
}

/* ---- Capabilities ---------------------------------------------------------------------------- */

/* The two functions share a box, which holds the promise until one of them is called. */
static js_value resolving_function(js_vm *vm, const js_arguments *arguments)
{
    js_value *box = js_as_items(arguments->callee->data);
    js_value promise = *box;
    *box = JS_UNDEFINED;
    if (!js_is_undefined(promise))
        resolve_or_reject(vm, js_as_promise(promise), (js_promise_state)arguments->variant,
                          js_argument(arguments, 0));
    return JS_UNDEFINED;
}

js_capability js_capability_of(js_vm *vm, js_promise *promise)
{
    js_value box = js_record_new(vm, (const js_value[]){js_promise_value(promise)}, 1);
    js_value resolve = js_anonymous_native(vm, resolving_function, 1, JS_FULFILLED, box);
    return (js_capability){js_promise_value(promise), resolve,
                           js_anonymous_native(vm, resolving_function, 1, JS_REJECTED, box)};
}

static js_value capture_functions(js_vm *vm, const js_arguments *arguments)
{
    js_capability *capability = (js_capability *)js_as_items(arguments->callee->data);
    if (!js_is_undefined(capability->resolve) || !js_is_undefined(capability->reject))
        js_throw_type_error(vm, "the promise's executor was called twice");
    js_store(vm, &capability->resolve, js_argument(arguments, 0));
    js_store(vm, &capability->reject, js_argument(arguments, 1));
    return JS_UNDEFINED;
}

static js_value capability_value(js_vm *vm, const js_capability *capability)
{
    js_value items[] = {capability->promise, capability->resolve, capability->reject};
    return js_record_new(vm, items, COUNT_OF(items));
}

static bool is_promise_constructor(js_vm *vm, js_value constructor)
{
    return js_identical(constructor,
                        js_object_value(js_intrinsic_object(vm, JS_PROMISE_CONSTRUCTOR)));
}

js_capability js_capability_new(js_vm *vm, js_value constructor, bool needs_functions)
{
    js_capability capability = {JS_UNDEFINED, JS_UNDEFINED, JS_UNDEFINED};
    if (is_promise_constructor(vm, constructor)) {
        js_promise *promise = js_promise_new(vm, NULL);
        capability.promise = js_promise_value(promise);
        return needs_functions ? js_capability_of(vm, promise) : capability;
    }
    js_value captured = capability_value(vm, &capability);
    js_value executor = js_anonymous_native(vm, capture_functions, 2, 0, captured);
    js_object *promise = js_construct(vm, constructor, &executor, 1, NULL);
    capability = *(const js_capability *)js_as_items(captured);
    capability.promise = js_object_value(promise);
    if (!js_is_callable(capability.resolve) || !js_is_callable(capability.reject))
        js_throw_type_error(vm, "the promise's executor was not given two functions");
    return capability;
}

js_value js_settle_capability(js_vm *vm, const js_capability *capability, js_promise_state state,
                              js_value value)
{
    if (!js_is_undefined(capability->resolve))
        return js_call(vm, state == JS_FULFILLED ? capability->resolve : capability->reject,
                       JS_UNDEFINED, &value, 1);
    js_promise *promise = js_as_promise(capability->promise);
    if (!promise->is_resolved) {
        promise->is_resolved = true;
        resolve_or_reject(vm, promise, state, value);
    }
    return JS_UNDEFINED;
}

void js_reject_if_thrown(js_vm *vm, const js_capability *capability,
                         void (*body)(js_vm *vm, void *context), void *context)
{
    if (!js_try(vm, body, context))
        js_settle_capability(vm, capability, JS_REJECTED, vm->exception);
}

js_value js_promise_resolve(js_vm *vm, js_value constructor, js_value value)
{
    if (js_is_undefined(constructor))
        constructor = js_object_value(js_intrinsic_object(vm, JS_PROMISE_CONSTRUCTOR));
    if (js_has_class(value, &js_promise_class) &&
        js_identical(js_get(vm, js_as_object(value), vm->names.constructor), constructor))
        return value;
    js_capability capability = js_capability_new(vm, constructor, false);
    js_settle_capability(vm, &capability, JS_FULFILLED, value);
    return capability.promise;
}

/* ---- Reactions ------------------------------------------------------------------------------- */

void js_promise_then(js_vm *vm, js_promise *promise, js_value on_fulfilled, js_value on_rejected,
                     const js_capability *derived)
{
    js_value target = JS_UNDEFINED;
    if (derived)
        target =
            js_is_undefined(derived->resolve) ? derived->promise : capability_value(vm, derived);
    job *reaction = job_new(vm, on_fulfilled, on_rejected, target);
    promise->is_handled = true;
    if (promise->state != JS_PENDING) {
        enqueue_reaction(vm, reaction, promise);
        return;
    }
    reaction->next = promise->result;
    js_store(vm, &promise->result, js_internal_value(reaction));
}

void js_promise_then_in_c(js_vm *vm, js_promise *promise, js_native_function *function,
                          js_value data, const js_capability *derived)
{
    js_value on_fulfilled = js_anonymous_native(vm, function, 1, JS_FULFILLED, data);
    js_promise_then(vm, promise, on_fulfilled,
                    js_anonymous_native(vm, function, 1, JS_REJECTED, data), derived);
}

void js_await(js_vm *vm, js_value coroutine, js_value value)
{
    if (js_is_object(value))
        js_promise_then(vm, js_as_promise(js_promise_resolve(vm, JS_UNDEFINED, value)), coroutine,
                        coroutine, NULL);
    else
        enqueue(vm, job_new(vm, coroutine, value, JS_UNDEFINED), JOB_FULFILL);
}

typedef struct handler_call {
    js_value function;
    js_value this_value;
    js_value arguments[2];
    uint32_t count;
    js_value result;
} handler_call;

static void call_handler(js_vm *vm, void *context)
{
    handler_call *call = context;
    call->result = js_call(vm, call->function, call->this_value, call->arguments, call->count);
}

static void run_reaction(js_vm *vm, const job *reaction, js_promise_state state)
{
    js_value value = state == JS_FULFILLED ? reaction->operand
                                           : recall_rejection(vm, js_as_promise(reaction->operand));
    if (js_tag_of(reaction->handler) == JS_TAG_INTERNAL) {
        js_resume_awaiting(vm, reaction->handler,
                           state == JS_FULFILLED ? JS_RESUME_NEXT : JS_RESUME_THROW, value);
        return;
    }
    handler_call call = {reaction->handler, JS_UNDEFINED, {value}, 1, JS_UNDEFINED};
    if (js_is_undefined(reaction->derived)) {
        if (js_is_object(call.function))
            call_handler(vm, &call);
        return;
    }
    if (js_is_object(call.function)) {
        state = js_try(vm, call_handler, &call) ? JS_FULFILLED : JS_REJECTED;
        value = state == JS_FULFILLED ? call.result : vm->exception;
    }
    if (js_is_object(reaction->derived))
        resolve_or_reject(vm, js_as_promise(reaction->derived), state, value);
    else
        js_settle_capability(vm, (const js_capability *)js_as_items(reaction->derived), state,
                             value);
}

static void run_thenable(js_vm *vm, const job *adoption)
{
    js_capability own = js_capability_of(vm, js_as_promise(adoption->derived));
    handler_call call = {
        adoption->handler, adoption->operand, {own.resolve, own.reject}, 2, JS_UNDEFINED};
    js_reject_if_thrown(vm, &own, call_handler, &call);
}

static __attribute__((noinline)) void run_first_job(js_vm *vm)
{
    job *first = (job *)vm->first_job;
    vm->first_job = js_is_undefined(first->next) ? NULL : js_as_cell(first->next);
    if (!vm->first_job)
        vm->last_job = NULL;
    first->next = JS_UNDEFINED; /* or a dead job would keep all later ones */
    job_kind kind = (job_kind)js_as_int32(first->kind);
    if (kind == JOB_THENABLE)
        run_thenable(vm, first);
    else if (kind == JOB_CALL)
        js_call(vm, first->handler, JS_UNDEFINED, NULL, 0);
    else
        run_reaction(vm, first, kind == JOB_FULFILL ? JS_FULFILLED : JS_REJECTED);
}

void js_run_jobs(js_vm *vm)
{
    for (;;) {
        js_poll(vm);
        drop_latest_handled(vm);
        if (!vm->frame)
            js_end_job(vm);
        if (!vm->first_job)
            js_queue_cleanups(vm);
        if (!vm->first_job)
            return;
        os_wipe_stack(JS_WIPED_FOR_CALL);
        run_first_job(vm);
    }
}
