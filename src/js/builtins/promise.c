/* Promise. objects/promise.c settles them and runs their reactions. */
#include "js/objects/promise.h"

#include "js/builtins/builtins.h"
#include "js/objects/shape.h"

typedef struct deferred_call {
    js_value function;
    const js_value *values;
    uint32_t count;
    js_value result;
} deferred_call;

static void make_call(js_vm *vm, void *context)
{
    deferred_call *call = context;
    call->result = js_call(vm, call->function, JS_UNDEFINED, call->values, call->count);
}

static js_value promise_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    js_value executor = js_function_argument(vm, arguments, 0);
    js_capability own = js_capability_of(
        vm, js_promise_new(vm, js_new_prototype(vm, arguments, JS_PROMISE_PROTOTYPE)));
    deferred_call call = {executor, (const js_value[]){own.resolve, own.reject}, 2, JS_UNDEFINED};
    js_reject_if_thrown(vm, &own, make_call, &call);
    return own.promise;
}

/* ---- Methods of promises ---- */

static js_value species_of(js_vm *vm, js_object *promise)
{
    js_value species = js_species_of(vm, promise);
    return js_is_undefined(species) ? js_object_value(vm->intrinsics[JS_PROMISE_CONSTRUCTOR])
                                    : species;
}

static js_value handler_argument(const js_arguments *arguments, uint32_t index)
{
    return js_is_callable(js_argument(arguments, index)) ? arguments->values[index] : JS_UNDEFINED;
}

static js_value promise_then(js_vm *vm, const js_arguments *arguments)
{
    js_object *promise = js_this_instance(vm, arguments, &js_promise_class);
    js_capability derived = js_capability_new(vm, species_of(vm, promise), false);
    js_promise_then(vm, (js_promise *)promise, handler_argument(arguments, 0),
                    handler_argument(arguments, 1), &derived);
    return derived.promise;
}

static js_value invoke_then(js_vm *vm, js_value promise, js_value first, js_value second,
                            uint32_t count)
{
    return js_call(vm, js_get_of_value(vm, promise, vm->names.then), promise,
                   (const js_value[]){first, second}, count);
}

static js_value promise_catch(js_vm *vm, const js_arguments *arguments)
{
    return invoke_then(vm, arguments->this_value, JS_UNDEFINED, js_argument(arguments, 0), 2);
}

static js_value restore_outcome(js_vm *vm, const js_arguments *arguments)
{
    if (arguments->variant == JS_REJECTED)
        js_throw_again(vm, arguments->callee->data);
    return arguments->callee->data;
}

enum { FINALLY_HANDLER, FINALLY_CONSTRUCTOR, FINALLY_ITEMS };

static js_value run_finally(js_vm *vm, const js_arguments *arguments)
{
    const js_value *data = js_as_items(arguments->callee->data);
    js_value result = js_call(vm, data[FINALLY_HANDLER], JS_UNDEFINED, NULL, 0);
    js_value promise = js_promise_resolve(vm, data[FINALLY_CONSTRUCTOR], result);
    return invoke_then(
        vm, promise,
        js_anonymous_native(vm, restore_outcome, 0, arguments->variant, js_argument(arguments, 0)),
        JS_UNDEFINED, 1);
}

static js_value promise_finally(js_vm *vm, const js_arguments *arguments)
{
    js_value handler = js_argument(arguments, 0);
    js_value items[FINALLY_ITEMS] = {handler, species_of(vm, js_this_object(vm, arguments))};
    if (!js_is_callable(handler))
        return invoke_then(vm, arguments->this_value, handler, handler, 2);
    js_value data = js_record_new(vm, items, FINALLY_ITEMS);
    js_value on_fulfilled = js_anonymous_native(vm, run_finally, 1, JS_FULFILLED, data);
    return invoke_then(vm, arguments->this_value, on_fulfilled,
                       js_anonymous_native(vm, run_finally, 1, JS_REJECTED, data), 2);
}

/* ---- Making one ---- */

static js_value promise_resolve(js_vm *vm, const js_arguments *arguments)
{
    return js_promise_resolve(vm, js_object_value(js_this_object(vm, arguments)),
                              js_argument(arguments, 0));
}

static js_value promise_reject(js_vm *vm, const js_arguments *arguments)
{
    js_capability made = js_capability_new(vm, arguments->this_value, false);
    js_settle_capability(vm, &made, JS_REJECTED, js_argument(arguments, 0));
    return made.promise;
}

static js_value promise_try(js_vm *vm, const js_arguments *arguments)
{
    js_capability made = js_capability_new(vm, arguments->this_value, false);
    uint32_t skipped = MIN(arguments->count, 1);
    deferred_call call = {js_argument(arguments, 0), skipped ? arguments->values + 1 : NULL,
                          arguments->count - skipped, JS_UNDEFINED};
    if (js_try(vm, make_call, &call))
        js_settle_capability(vm, &made, JS_FULFILLED, call.result);
    else
        js_settle_capability(vm, &made, JS_REJECTED, vm->exception);
    return made.promise;
}

static js_value promise_with_resolvers(js_vm *vm, const js_arguments *arguments)
{
    js_capability made = js_capability_new(vm, arguments->this_value, true);
    js_object *result = js_object_new(vm);
    js_define_named(vm, result, "promise", made.promise, JS_PLAIN);
    js_define_named(vm, result, "resolve", made.resolve, JS_PLAIN);
    js_define_named(vm, result, "reject", made.reject, JS_PLAIN);
    return js_object_value(result);
}

/* ---- Combining several ---- */

typedef enum combinator { ALL, ALL_SETTLED, ANY, RACE } combinator;

/* The items of an internal value, which all elements share. */
typedef struct combination {
    js_capability combined;
    js_value kind;
    js_value constructor;
    js_value resolve;   /* the constructor's method */
    js_value results;   /* an array that no script has seen */
    js_value remaining; /* elements, plus one until the iteration has ended */
} combination;

/* What the functions of one element share. The first of them to be called clears it. */
enum { ELEMENT_COMBINATION, ELEMENT_INDEX, ELEMENT_ITEMS };

static js_value aggregate_error(js_vm *vm, js_value errors)
{
    js_object *error = js_error_new(vm, vm->intrinsics[JS_ERROR_PROTOTYPE + JS_AGGREGATE_ERROR],
                                    js_string_from_text(vm, "all promises were rejected"));
    js_define(vm, error, vm->names.errors, errors, JS_HIDDEN);
    return js_object_value(error);
}

static bool count_down(combination *all)
{
    all->remaining = js_number(js_as_number(all->remaining) - 1);
    return js_as_number(all->remaining) == 0;
}

static js_value describe_outcome(js_vm *vm, js_promise_state state, js_value value)
{
    js_object *outcome = js_object_new(vm);
    js_define_named(vm, outcome, "status",
                    js_text_value(vm, state == JS_FULFILLED ? "fulfilled" : "rejected"), JS_PLAIN);
    js_define_named(vm, outcome, state == JS_FULFILLED ? "value" : "reason", value, JS_PLAIN);
    return js_object_value(outcome);
}

static js_value record_element(js_vm *vm, const js_arguments *arguments)
{
    js_value *element = js_as_items(arguments->callee->data);
    if (js_is_undefined(element[ELEMENT_COMBINATION]))
        return JS_UNDEFINED;
    combination *all = (combination *)js_as_items(element[ELEMENT_COMBINATION]);
    element[ELEMENT_COMBINATION] = JS_UNDEFINED;
    js_value value = js_argument(arguments, 0);
    if (js_as_int32(all->kind) == ALL_SETTLED)
        value = describe_outcome(vm, (js_promise_state)arguments->variant, value);
    js_define_index(vm, js_as_object(all->results), (uint64_t)js_as_number(element[ELEMENT_INDEX]),
                    value);
    if (!count_down(all))
        return JS_UNDEFINED;
    if (js_as_int32(all->kind) == ANY)
        return js_settle_capability(vm, &all->combined, JS_REJECTED,
                                    aggregate_error(vm, all->results));
    return js_settle_capability(vm, &all->combined, JS_FULFILLED, all->results);
}

/* Whether no script could tell if `then` were called for its reactions alone. */
static bool is_plain_promise(js_vm *vm, js_value promise, js_value then)
{
    const js_object *prototype = vm->intrinsics[JS_PROMISE_PROTOTYPE];
    js_object *constructor = vm->intrinsics[JS_PROMISE_CONSTRUCTOR];
    if (!js_is_native(then, promise_then) || !js_has_class(promise, &js_promise_class))
        return false;
    const js_shape *shape = js_as_object(promise)->shape;
    return shape->prototype == prototype && js_shape_size(shape) == 0 &&
           js_has_own_data(prototype, vm->names.constructor, constructor) &&
           js_has_usual_species(vm, constructor);
}

static void add_element(js_vm *vm, js_value value, void *context)
{
    combination *all = context;
    combinator kind = (combinator)js_as_int32(all->kind);
    js_value on_fulfilled = all->combined.resolve;
    js_value on_rejected = all->combined.reject;
    js_value promise = js_call(vm, all->resolve, all->constructor, &value, 1);
    if (kind != RACE) {
        js_object *results = js_as_object(all->results);
        js_value items[ELEMENT_ITEMS] = {js_internal_value(js_values_of(context)),
                                         js_integer(results->array_length)};
        js_value element = js_record_new(vm, items, ELEMENT_ITEMS);
        js_array_push(vm, results, JS_UNDEFINED);
        if (kind != ANY)
            on_fulfilled = js_anonymous_native(vm, record_element, 1, JS_FULFILLED, element);
        if (kind != ALL)
            on_rejected = js_anonymous_native(vm, record_element, 1, JS_REJECTED, element);
        all->remaining = js_number(js_as_number(all->remaining) + 1);
    }
    js_value then = js_get_of_value(vm, promise, vm->names.then);
    if (js_as_object(all->constructor) == vm->intrinsics[JS_PROMISE_CONSTRUCTOR] &&
        is_plain_promise(vm, promise, then))
        js_promise_then(vm, js_as_promise(promise), on_fulfilled, on_rejected, NULL);
    else
        js_call(vm, then, promise, (const js_value[]){on_fulfilled, on_rejected}, 2);
}

typedef struct combining {
    combination *all;
    js_value iterable;
} combining;

static void combine(js_vm *vm, void *context)
{
    combination *all = ((combining *)context)->all;
    js_store(vm, &all->resolve, js_get_of_value(vm, all->constructor, vm->names.resolve));
    if (!js_is_callable(all->resolve))
        js_throw_type_error(vm, "the promise constructor's 'resolve' is not a function");
    js_iterator iterator = js_iterator_open(vm, ((combining *)context)->iterable);
    js_iterate(vm, &iterator, add_element, all);
    if (js_as_int32(all->kind) == RACE || !count_down(all))
        return;
    if (js_as_int32(all->kind) == ANY)
        js_throw(vm, aggregate_error(vm, all->results));
    js_settle_capability(vm, &all->combined, JS_FULFILLED, all->results);
}

static js_value promise_combine(js_vm *vm, const js_arguments *arguments)
{
    js_capability combined = js_capability_new(vm, arguments->this_value, true);
    combination start = {combined,     js_int32(arguments->variant),      arguments->this_value,
                         JS_UNDEFINED, js_object_value(js_array_new(vm)), js_int32(1)};
    js_value shared = js_record_new(vm, (const js_value *)&start, sizeof start / sizeof(js_value));
    js_reject_if_thrown(
        vm, &combined, combine,
        &(combining){(combination *)js_as_items(shared), js_argument(arguments, 0)});
    return combined.promise;
}

static const js_native_entry functions[] = {
    VARIANT("all", promise_combine, 1, ALL), VARIANT("allSettled", promise_combine, 1, ALL_SETTLED),
    VARIANT("any", promise_combine, 1, ANY), VARIANT("race", promise_combine, 1, RACE),
    METHOD("reject", promise_reject, 1),     METHOD("resolve", promise_resolve, 1),
    METHOD("try", promise_try, 1),           METHOD("withResolvers", promise_with_resolvers, 0),

};

static const js_native_entry methods[] = {
    METHOD("then", promise_then, 2),
    METHOD("catch", promise_catch, 1),
    METHOD("finally", promise_finally, 1),
};

void js_install_promise(js_vm *vm)
{
    js_object *prototype = js_new_intrinsic(vm, JS_PROMISE_PROTOTYPE);
    js_object *constructor =
        js_define_constructor(vm, "Promise", promise_construct, 1, 0, prototype);
    vm->intrinsics[JS_PROMISE_CONSTRUCTOR] = constructor;
    DEFINE_NATIVES(vm, constructor, functions);
    js_define_species(vm, constructor);
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_tag(vm, prototype, "Promise");
}
