/* The iteration protocol. */

#include "js/objects/coroutine.h"

static bool has_own_data(const js_object *object, js_key key, const js_object *expected)
{
    uint32_t slot = js_shape_find(object->shape, key);
    return slot != NO_INDEX && js_identical(object->slots[slot], js_object_value(expected));
}

/* Whether no script could tell that the array's iterator is never made. */
static bool iterates_by_index(js_vm *vm, js_value iterable, js_value method)
{
    js_object *prototype = vm->intrinsics[JS_ARRAY_ITERATOR_PROTOTYPE];
    return js_has_kind(iterable, JS_KIND_ARRAY) &&
           js_identical(method, js_object_value(vm->intrinsics[JS_ARRAY_VALUES])) &&
           has_own_data(prototype, vm->names.next, vm->intrinsics[JS_ARRAY_ITERATOR_NEXT]) &&
           !js_has_property(vm, prototype, vm->names.return_);
}

js_iterator js_iterator_open_by_calls(js_vm *vm, js_value iterable, js_value method)
{
    if (!js_is_callable(method))
        js_throw_type_error(vm, "%s is not iterable", js_describe(vm, iterable));
    return js_iterator_direct(vm, js_call(vm, method, iterable, NULL, 0));
}

js_iterator js_iterator_direct(js_vm *vm, js_value iterator)
{
    if (!js_is_object(iterator))
        js_throw_type_error(vm, "the iterator is not an object");
    js_value next = js_get(vm, js_as_object(iterator), vm->names.next);
    return (js_iterator){iterator, js_is_int32(next) ? js_double(js_as_int32(next)) : next,
                         JS_FALSE};
}

js_iterator js_iterator_open_with(js_vm *vm, js_value iterable, js_value method)
{
    if (iterates_by_index(vm, iterable, method))
        return (js_iterator){iterable, js_int32(0), JS_FALSE};
    return js_iterator_open_by_calls(vm, iterable, method);
}

js_value js_iterator_method(js_vm *vm, js_value iterable)
{
    return js_is_nullish(iterable) ? JS_UNDEFINED
                                   : js_get_of_value(vm, iterable, vm->symbols.iterator);
}

js_iterator js_iterator_open(js_vm *vm, js_value iterable)
{
    return js_iterator_open_with(vm, iterable, js_iterator_method(vm, iterable));
}

js_object *js_require_result(js_vm *vm, js_value result)
{
    if (!js_is_object(result))
        js_throw_type_error(vm, "the iterator's result is not an object");
    return js_as_object(result);
}

bool js_iterates_generator(const js_vm *vm, const js_iterator *iterator)
{
    return js_has_class(iterator->source, &js_generator_class) &&
           js_as_object(iterator->next) == vm->intrinsics[JS_GENERATOR_NEXT];
}

enum { VALUE_SLOT, DONE_SLOT, RESULT_SLOTS };

js_value js_value_of_result(js_vm *vm, js_value result)
{
    js_object *object = js_require_result(vm, result);
    if (object->shape == vm->shapes[JS_SHAPE_ITERATOR_RESULT])
        return js_to_boolean(object->slots[DONE_SLOT]) ? JS_HOLE : object->slots[VALUE_SLOT];
    return js_to_boolean(js_get(vm, object, vm->names.done)) ? JS_HOLE
                                                             : js_get(vm, object, vm->names.value);
}

js_value js_iterator_step(js_vm *vm, js_iterator *iterator)
{
    if (js_as_boolean(iterator->done))
        return JS_HOLE;
    iterator->done = JS_TRUE;
    js_value value;
    if (js_is_int32(iterator->next)) {
        js_object *array = js_as_object(iterator->source);
        uint32_t index = (uint32_t)js_as_int32(iterator->next);
        if (index >= array->array_length)
            return JS_HOLE;
        js_poll(vm);
        value = js_get_index(vm, array, index);
        iterator->next = js_int32((int32_t)(index + 1));
    } else {
        value =
            js_iterates_generator(vm, iterator)
                ? js_generator_step(vm, js_as_cell(iterator->source))
                : js_value_of_result(vm, js_call(vm, iterator->next, iterator->source, NULL, 0));
        if (js_is_hole(value))
            return value;
    }
    iterator->done = JS_FALSE;
    return value;
}

/* Takes at once what is left of a dense array that is iterated by index. */
static void drain_dense(js_vm *vm, js_iterator *iterator, js_object *array)
{
    const js_object *source = js_as_object(iterator->source);
    uint32_t from = (uint32_t)js_as_int32(iterator->next);
    uint32_t to = array->array_length;
    if (from >= source->array_length || !js_array_is_dense(source) || !js_array_is_dense(array) ||
        (uint64_t)to + source->array_length > INT32_MAX)
        return;
    js_array_resize(vm, array, to + source->array_length - from);
    for (; from < source->array_length; from++)
        array->elements[to++] =
            js_is_hole(source->elements[from]) ? JS_UNDEFINED : source->elements[from];
    iterator->done = JS_TRUE;
}

void js_iterator_drain(js_vm *vm, js_iterator *iterator, js_object *array)
{
    if (js_is_int32(iterator->next) && !js_as_boolean(iterator->done))
        drain_dense(vm, iterator, array);
    for (js_value value; !js_is_hole(value = js_iterator_step(vm, iterator));)
        js_array_push(vm, array, value);
}

void js_iterator_close(js_vm *vm, js_iterator *iterator)
{
    if (js_as_boolean(iterator->done) || js_is_int32(iterator->next))
        return;
    iterator->done = JS_TRUE;
    js_value method = js_get_method(vm, iterator->source, vm->names.return_);
    if (!js_is_undefined(method) && !js_is_object(js_call(vm, method, iterator->source, NULL, 0)))
        js_throw_type_error(vm, "the iterator's result is not an object");
}

static void close_protected(js_vm *vm, void *iterator)
{
    js_iterator_close(vm, iterator);
}

void js_iterator_abandon(js_vm *vm, js_iterator *iterator)
{
    js_value exception = vm->exception;
    js_place place = vm->throw_place;
    if (!js_protect(vm, close_protected, iterator) && vm->termination)
        js_rethrow(vm);
    vm->exception = exception;
    vm->throw_place = place;
}

typedef struct iteration {
    js_iterator *iterator;
    void (*visit)(js_vm *vm, js_value value, void *context);
    void *context;
} iteration;

static void visit_all(js_vm *vm, void *context)
{
    const iteration *job = context;
    for (js_value value; !js_is_hole(value = js_iterator_step(vm, job->iterator));)
        job->visit(vm, value, job->context);
}

void js_iterate(js_vm *vm, js_iterator *iterator,
                void (*visit)(js_vm *vm, js_value value, void *context), void *context)
{
    if (js_protect(vm, visit_all, &(iteration){iterator, visit, context}))
        return;
    if (!vm->termination)
        js_iterator_abandon(vm, iterator);
    js_rethrow(vm);
}

js_value js_iterator_result(js_vm *vm, js_value value, bool done)
{
    js_object *result =
        js_object_allocate(vm, vm->shapes[JS_SHAPE_ITERATOR_RESULT], sizeof *result, RESULT_SLOTS);
    result->slots[VALUE_SLOT] = value;
    result->slots[DONE_SLOT] = js_boolean(done);
    return js_object_value(result);
}
