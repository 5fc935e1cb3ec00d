/* Array.fromAsync: an async function written as its steps. Each ends by waiting for a value, and
 * names the step that is to take it. */
#include "js/builtins/array_like.h"
#include "js/objects/coroutine.h"

typedef struct task task;
typedef void task_step(js_vm *vm, task *t, js_value value);

struct task {
    js_instance instance;
    js_capability answer;
    js_value constructor;
    js_value mapper; /* or undefined */
    js_value receiver;
    js_value source; /* an iterator, or with `next` as JS_HOLE an object that has a length */
    js_value next;
    uint64_t length;
    js_object *array;
    uint64_t index;
    task_step *step;
    bool must_close; /* if it fails now */
    js_value reason; /* for which it is closing; else JS_HOLE */
};

static void mark_task(js_vm *vm, js_object *object)
{
    const task *t = (task *)object;
    const js_value held[] = {t->answer.promise, t->constructor, t->mapper, t->receiver,
                             t->source,         t->next,        t->reason};
    for (uint32_t i = 0; i < COUNT_OF(held); i++)
        js_mark_value(vm, held[i]);
    js_mark_cell(vm, t->array);
}

static const js_class task_class = {"Array.fromAsync", sizeof(task), mark_task, NULL};

static js_native_function resume;
static task_step fetch;

static void wait_for(js_vm *vm, task *t, js_value value, task_step *step)
{
    t->step = step;
    js_promise_then_in_c(vm, js_as_promise(js_promise_resolve(vm, JS_UNDEFINED, value)), resume,
                         js_object_value(&t->instance.object), NULL);
}

static void finish(js_vm *vm, task *t)
{
    js_set(vm, t->array, vm->names.length, js_integer((int64_t)t->index));
    js_settle_capability(vm, &t->answer, JS_FULFILLED, js_object_value(t->array));
}

static void take_mapped(js_vm *vm, task *t, js_value value)
{
    js_define_index(vm, t->array, t->index++, value);
    fetch(vm, t, JS_UNDEFINED);
}

static void take_value(js_vm *vm, task *t, js_value value)
{
    t->must_close = !js_is_hole(t->next);
    if (js_is_undefined(t->mapper))
        take_mapped(vm, t, value);
    else
        wait_for(vm, t,
                 js_call(vm, t->mapper, t->receiver,
                         (js_value[]){value, js_integer((int64_t)t->index)}, 2),
                 take_mapped);
}

static void take_result(js_vm *vm, task *t, js_value result)
{
    js_value value = js_value_of_result(vm, result);
    if (js_is_hole(value))
        finish(vm, t);
    else
        take_value(vm, t, value);
}

static void fetch(js_vm *vm, task *t, js_value unused)
{
    (void)unused;
    t->must_close = false;
    if (!js_is_hole(t->next))
        wait_for(vm, t, js_call(vm, t->next, t->source, NULL, 0), take_result);
    else if (t->index < t->length)
        wait_for(vm, t, js_element(vm, js_as_object(t->source), t->index), take_value);
    else
        finish(vm, t);
}

static void begin(js_vm *vm, task *t, js_value items)
{
    if (!js_is_undefined(t->mapper) && !js_is_callable(t->mapper))
        js_throw_type_error(vm, "fromAsync needs a function, not %s", js_describe(vm, t->mapper));
    js_value own = js_get_method(vm, items, vm->symbols.asyncIterator);
    js_value method = js_is_undefined(own) ? js_get_method(vm, items, vm->symbols.iterator) : own;
    if (js_is_undefined(method)) {
        js_array_like list = js_to_array_like(vm, items);
        js_store(vm, &t->source, js_object_value(list.object));
        t->length = list.length;
        JS_STORE(vm, t->array, js_array_construct(vm, t->constructor, list.length));
    } else {
        JS_STORE(vm, t->array,
                 js_is_constructor(t->constructor) ? js_construct(vm, t->constructor, NULL, 0, NULL)
                                                   : js_array_new(vm));
        js_iterator iterator = js_iterator_open_by_calls(vm, items, method);
        if (js_is_undefined(own))
            iterator = js_make_asynchronous(vm, iterator);
        js_store(vm, &t->source, iterator.source);
        js_store(vm, &t->next, iterator.next);
    }
    fetch(vm, t, JS_UNDEFINED);
}

static void give_up(js_vm *vm, task *t, js_value unused)
{
    (void)unused;
    js_settle_capability(vm, &t->answer, JS_REJECTED, t->reason);
}

static void close_source(js_vm *vm, task *t, js_value unused)
{
    js_value method = js_get_method(vm, t->source, vm->names.return_);
    if (js_is_undefined(method))
        give_up(vm, t, unused);
    else
        wait_for(vm, t, js_call(vm, method, t->source, NULL, 0), give_up);
}

typedef struct turn {
    task *task;
    task_step *step;
    js_value value;
} turn;

static void take_turn(js_vm *vm, void *context)
{
    const turn *t = context;
    t->step(vm, t->task, t->value);
}

/* The first reason stands, whatever closing the source gives. */
static void fail(js_vm *vm, task *t, js_value reason)
{
    bool closes = t->must_close && js_is_hole(t->reason);
    if (js_is_hole(t->reason))
        js_store(vm, &t->reason, reason);
    if (!closes || !js_try(vm, take_turn, &(turn){t, close_source, JS_UNDEFINED}))
        give_up(vm, t, reason);
}

static void run(js_vm *vm, task *t, task_step *step, js_value value)
{
    if (!js_try(vm, take_turn, &(turn){t, step, value}))
        fail(vm, t, vm->exception);
}

static js_value resume(js_vm *vm, const js_arguments *arguments)
{
    task *t = (task *)js_as_object(arguments->callee->data);
    if (arguments->variant == JS_FULFILLED)
        run(vm, t, t->step, js_argument(arguments, 0));
    else
        fail(vm, t, js_argument(arguments, 0));
    return JS_UNDEFINED;
}

js_value js_array_from_async(js_vm *vm, const js_arguments *arguments)
{
    js_value promise = js_promise_value(js_promise_new(vm, NULL));
    task *t = (task *)js_instance_new(vm, &task_class, NULL);
    t->answer = (js_capability){promise, JS_UNDEFINED, JS_UNDEFINED};
    t->constructor = arguments->this_value;
    t->mapper = js_argument(arguments, 1);
    t->receiver = js_argument(arguments, 2);
    t->next = t->reason = JS_HOLE;
    run(vm, t, begin, js_argument(arguments, 0));
    return promise;
}
