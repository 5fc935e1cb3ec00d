/* Atomics. No other thread can reach an engine's buffers, so each step is atomic as it is, and
 * nobody can end a `wait` but its time or an interrupt. */
#include "js/builtins/collection.h"
#include "js/builtins/typed_array.h"
#include "js/objects/promise.h"

#include <math.h>
#include <time.h>

typedef struct place {
    js_typed_array *array;
    js_kind kind;
    uint32_t index;
} place;

typedef enum demand { ANY_INTEGERS, WAITABLE, WAITABLE_AND_SHARED } demand;

static bool suits(const js_typed_array *array, demand wanted)
{
    js_kind kind = js_kind_of(&array->object);
    if (wanted == ANY_INTEGERS)
        return js_kind_holds_bigints(kind) ||
               (kind <= JS_KIND_UINT32_ARRAY && kind != JS_KIND_UINT8_CLAMPED_ARRAY);
    return (kind == JS_KIND_INT32_ARRAY || kind == JS_KIND_BIGINT64_ARRAY) &&
           (wanted == WAITABLE || array->view.buffer->is_shared);
}

static void require_index(js_vm *vm, uint64_t index, uint32_t length)
{
    if (index >= length)
        js_throw_range_error(vm, "the index lies outside the array's %u elements", length);
}

static place place_arguments(js_vm *vm, const js_arguments *arguments, demand wanted)
{
    static const char *const descriptions[] = {
        "a typed array of integers", "an Int32Array or a BigInt64Array",
        "an Int32Array or a BigInt64Array on a shared buffer"};
    js_typed_array *array = js_as_typed_array(js_argument(arguments, 0));
    if (!array || !suits(array, wanted))
        js_throw_type_error(vm, "%s needs %s", js_callee_name(vm, arguments), descriptions[wanted]);
    js_require_in_bounds(vm, &array->view);
    uint32_t length = js_typed_length(array);
    uint64_t index = js_to_index(vm, js_argument(arguments, 1));
    require_index(vm, index, length);
    return (place){array, js_kind_of(&array->object), (uint32_t)index};
}

static js_value integer_argument(js_vm *vm, const js_arguments *arguments, uint32_t index, place at)
{
    js_value value = js_argument(arguments, index);
    return js_kind_holds_bigints(at.kind) ? js_to_element(vm, at.kind, value)
                                          : js_number(js_to_integer(vm, value));
}

/* An element's bits are the low ones of these, on a little-endian machine. */
static uint64_t bits_of(place at, js_value integer)
{
    uint64_t bits = 0;
    js_element_store(at.kind, (uint8_t *)&bits, 0, integer);
    return bits;
}

/* Converting the operands may have taken the place away. */
static uint8_t *locate(js_vm *vm, place at)
{
    js_require_in_bounds(vm, &at.array->view);
    require_index(vm, at.index, js_typed_length(at.array));
    return js_typed_bytes(at.array) + (size_t)at.index * js_element_size(at.kind);
}

static uint64_t load_bits(js_vm *vm, place at)
{
    uint64_t bits = 0;
    memcpy(&bits, locate(vm, at), js_element_size(at.kind));
    return bits;
}

enum { LOAD, STORE, EXCHANGE, ADD, SUBTRACT, AND, OR, XOR, COMPARE_EXCHANGE };

static js_value atomics_update(js_vm *vm, const js_arguments *arguments)
{
    place at = place_arguments(vm, arguments, ANY_INTEGERS);
    if (arguments->variant == LOAD)
        return js_element_load(vm, at.kind, locate(vm, at), 0);
    js_value given = integer_argument(vm, arguments, 2, at);
    uint64_t operand = bits_of(at, given);
    uint64_t replacement = arguments->variant == COMPARE_EXCHANGE
                               ? bits_of(at, integer_argument(vm, arguments, 3, at))
                               : 0;
    uint64_t old = load_bits(vm, at);
    const uint64_t results[] = {
        [STORE] = operand,     [EXCHANGE] = operand,
        [ADD] = old + operand, [SUBTRACT] = old - operand,
        [AND] = old & operand, [OR] = old | operand,
        [XOR] = old ^ operand, [COMPARE_EXCHANGE] = old == operand ? replacement : old,
    };
    memcpy(locate(vm, at), &results[arguments->variant], js_element_size(at.kind));
    return arguments->variant == STORE ? given
                                       : js_element_load(vm, at.kind, (const uint8_t *)&old, 0);
}

static js_value atomics_is_lock_free(js_vm *vm, const js_arguments *arguments)
{
    double size = js_to_integer(vm, js_argument(arguments, 0));
    return js_boolean(size == 1 || size == 2 || size == 4 || size == 8);
}

/* What `wait` and `waitAsync` are given. */
typedef struct wait {
    place at;
    bool is_equal;
    double milliseconds;
} wait;

static wait wait_arguments(js_vm *vm, const js_arguments *arguments)
{
    place at = place_arguments(vm, arguments, WAITABLE_AND_SHARED);
    uint64_t expected = bits_of(at, integer_argument(vm, arguments, 2, at));
    double time = js_number_argument(vm, arguments, 3);
    return (wait){at, load_bits(vm, at) == expected,
                  isnan(time) ? (double)INFINITY : fmax(time, 0)};
}

static double now_in_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static js_value atomics_wait(js_vm *vm, const js_arguments *arguments)
{
    enum { MILLISECONDS_BETWEEN_POLLS = 10 };
    wait w = wait_arguments(vm, arguments);
    if (!w.is_equal)
        return js_text_value(vm, "not-equal");
    double end = now_in_milliseconds() + w.milliseconds;
    for (double left; (left = end - now_in_milliseconds()) > 0;) {
        js_poll(vm);
        nanosleep(
            &(struct timespec){.tv_nsec = (long)(fmin(left, MILLISECONDS_BETWEEN_POLLS) * 1e6)},
            NULL);
    }
    return js_text_value(vm, "timed-out");
}

/* ---- Waiting without blocking. The engine has no clock that could end such a wait, so it asks the
 * host's `setTimeout`, if there is one. ---- */

typedef struct waiter {
    js_instance instance;
    const js_array_buffer *buffer;
    uint32_t offset;
    js_promise *promise;
    js_value timer; /* or undefined */
} waiter;

static void mark_waiter(js_vm *vm, js_object *object)
{
    js_mark_cell(vm, ((waiter *)object)->buffer);
    js_mark_cell(vm, ((waiter *)object)->promise);
    js_mark_value(vm, ((waiter *)object)->timer);
}

static const js_class waiter_class = {"waiter", sizeof(waiter), mark_waiter, NULL};

/* A set, with the oldest first. */
static js_ordered_table *waiters(js_vm *vm)
{
    if (!vm->intrinsics[JS_WAITERS])
        vm->intrinsics[JS_WAITERS] = &js_collection_new(vm, JS_SET)->instance.object;
    return &((js_collection *)vm->intrinsics[JS_WAITERS])->table;
}

static uint32_t offset_of(place at)
{
    return at.array->view.offset + at.index * js_element_size(at.kind);
}

static js_value call_host(js_vm *vm, const char *name, const js_value *values, uint32_t count)
{
    js_value function = js_get_named(vm, vm->intrinsics[JS_GLOBAL_OBJECT], name);
    return js_is_callable(function) ? js_call(vm, function, JS_UNDEFINED, values, count)
                                    : JS_UNDEFINED;
}

static void end_wait(js_vm *vm, js_value sleeper, const char *outcome)
{
    if (js_ordered_delete(vm, waiters(vm), sleeper))
        js_resolve_promise(vm, ((waiter *)js_as_object(sleeper))->promise,
                           js_text_value(vm, outcome));
}

static js_value time_out(js_vm *vm, const js_arguments *arguments)
{
    end_wait(vm, arguments->callee->data, "timed-out");
    return JS_UNDEFINED;
}

static js_value begin_wait(js_vm *vm, wait w)
{
    js_promise *promise = js_promise_new(vm, NULL);
    waiter *sleeper = (waiter *)js_instance_new(vm, &waiter_class, NULL);
    js_value value = js_object_value(&sleeper->instance.object);
    sleeper->buffer = w.at.array->view.buffer;
    sleeper->offset = offset_of(w.at);
    sleeper->promise = promise;
    sleeper->timer = JS_UNDEFINED;
    js_ordered_put(vm, waiters(vm), value, JS_UNDEFINED);
    if (w.milliseconds <= INT32_MAX)
        js_store(vm, &sleeper->timer,
                 call_host(vm, "setTimeout",
                           (js_value[]){js_anonymous_native(vm, time_out, 0, 0, value),
                                        js_number(w.milliseconds)},
                           2));
    return js_promise_value(promise);
}

static js_value atomics_wait_async(js_vm *vm, const js_arguments *arguments)
{
    wait w = wait_arguments(vm, arguments);
    bool is_async = w.is_equal && w.milliseconds > 0;
    js_object *result = js_object_new(vm);
    js_define_named(vm, result, "async", js_boolean(is_async), JS_PLAIN);
    js_define(vm, result, vm->names.value,
              is_async ? begin_wait(vm, w)
                       : js_text_value(vm, w.is_equal ? "timed-out" : "not-equal"),
              JS_PLAIN);
    return js_object_value(result);
}

static js_value atomics_notify(js_vm *vm, const js_arguments *arguments)
{
    place at = place_arguments(vm, arguments, WAITABLE);
    js_value wanted = js_argument(arguments, 2);
    double most = js_is_undefined(wanted) ? (double)INFINITY : js_to_integer(vm, wanted);
    js_list woken = {0};
    js_cursor cursor = {0};
    for (const js_entry *entry;
         woken.count < most && (entry = js_ordered_next(waiters(vm), &cursor));) {
        const waiter *sleeper = (waiter *)js_as_object(entry->key);
        if (sleeper->buffer == at.array->view.buffer && sleeper->offset == offset_of(at))
            js_list_push(vm, &woken, entry->key);
    }
    for (uint32_t i = 0; i < woken.count; i++) {
        js_value timer = ((waiter *)js_as_object(woken.items[i]))->timer;
        end_wait(vm, woken.items[i], "ok");
        if (!js_is_undefined(timer))
            call_host(vm, "clearTimeout", &timer, 1);
    }
    return js_integer(woken.count);
}

static const js_native_entry functions[] = {
    VARIANT("add", atomics_update, 3, ADD),
    VARIANT("and", atomics_update, 3, AND),
    VARIANT("compareExchange", atomics_update, 4, COMPARE_EXCHANGE),
    VARIANT("exchange", atomics_update, 3, EXCHANGE),
    METHOD("isLockFree", atomics_is_lock_free, 1),
    VARIANT("load", atomics_update, 2, LOAD),
    METHOD("notify", atomics_notify, 3),
    VARIANT("or", atomics_update, 3, OR),
    VARIANT("store", atomics_update, 3, STORE),
    VARIANT("sub", atomics_update, 3, SUBTRACT),
    METHOD("wait", atomics_wait, 4),
    METHOD("waitAsync", atomics_wait_async, 4),
    VARIANT("xor", atomics_update, 3, XOR),
};

void js_install_atomics(js_vm *vm)
{
    js_object *atomics = js_object_new(vm);
    DEFINE_NATIVES(vm, atomics, functions);
    js_define_tag(vm, atomics, "Atomics");
    js_define_global(vm, "Atomics", atomics);
}
