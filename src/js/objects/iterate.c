/* The iteration protocol. */

#include "js/objects/coroutine.h"
#include "js/objects/native_iterator.h"

bool js_iterates_by_index(const js_vm *vm, js_value iterable, js_value method)
{
    return js_has_kind(iterable, JS_KIND_ARRAY) &&
           js_identical(method, js_object_value(vm->intrinsics[JS_ARRAY_VALUES])) &&
           js_has_own_data(vm->intrinsics[JS_ARRAY_ITERATOR_PROTOTYPE], vm->names.next,
                           vm->intrinsics[JS_ARRAY_ITERATOR_NEXT]);
}

js_iterator js_iterator_by_calls(js_vm *vm, js_value iterator)
{
    if (!js_is_object(iterator))
        js_throw_type_error(vm, "the iterator is not an object");
    js_value next = js_get(vm, js_as_object(iterator), vm->names.next);
    return (js_iterator){iterator, js_is_int32(next) ? js_double(js_as_int32(next)) : next,
                         JS_FALSE};
}

static js_value make_iterator(js_vm *vm, js_value iterable, js_value method)
{
    if (!js_is_callable(method))
        js_throw_type_error(vm, "%s is not iterable", js_describe(vm, iterable));
    return js_call(vm, method, iterable, NULL, 0);
}

js_iterator js_iterator_open_by_calls(js_vm *vm, js_value iterable, js_value method)
{
    return js_iterator_by_calls(vm, make_iterator(vm, iterable, method));
}

static bool has_library_next(const js_vm *vm, const js_iterator *iterator)
{
    if (!js_is_native(iterator->next, js_native_iterator_next))
        return js_has_class(iterator->source, &js_generator_class) &&
               js_as_object(iterator->next) == vm->intrinsics[JS_GENERATOR_NEXT];
    const js_native *next = js_as_cell(iterator->next);
    return next->realm == vm->realm &&
           js_has_class(iterator->source, &js_native_iterator_classes[next->variant]);
}

js_iterator js_iterator_direct(js_vm *vm, js_value iterator)
{
    js_iterator opened = js_iterator_by_calls(vm, iterator);
    if (has_library_next(vm, &opened))
        opened.next = JS_HOLE;
    return opened;
}

js_iterator js_iterator_open_with(js_vm *vm, js_value iterable, js_value method)
{
    if (js_iterates_by_index(vm, iterable, method))
        return (js_iterator){iterable, js_int32(0), JS_FALSE};
    return js_iterator_direct(vm, make_iterator(vm, iterable, method));
}

js_value js_iterator_method(js_vm *vm, js_value iterable)
{
    if (js_is_object(iterable))
        return js_get_of_array(vm, js_as_object(iterable), vm->symbols.iterator);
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

enum { VALUE_SLOT, DONE_SLOT, RESULT_SLOTS };

js_value js_value_of_result(js_vm *vm, js_value result)
{
    js_object *object = js_require_result(vm, result);
    if (object->shape == vm->shapes[JS_SHAPE_ITERATOR_RESULT])
        return js_to_boolean(object->slots[DONE_SLOT]) ? JS_HOLE : object->slots[VALUE_SLOT];
    return js_to_boolean(js_get(vm, object, vm->names.done)) ? JS_HOLE
                                                             : js_get(vm, object, vm->names.value);
}

static js_value step_by_index(js_vm *vm, js_iterator *iterator)
{
    js_object *array = js_as_object(iterator->source);
    uint32_t index = (uint32_t)js_as_int32(iterator->next);
    if (index >= array->array_length)
        return JS_HOLE;
    iterator->next = js_int32((int32_t)(index + 1));
    bool is_there = index < array->element_count && !js_is_hole(array->elements[index]);
    return is_there ? array->elements[index] : js_get_index(vm, array, index);
}

js_value js_iterator_step(js_vm *vm, js_iterator *iterator)
{
    if (js_as_boolean(iterator->done))
        return JS_HOLE;
    iterator->done = JS_TRUE;
    js_poll(vm);
    js_value value;
    if (js_is_int32(iterator->next))
        value = step_by_index(vm, iterator);
    else if (!js_is_hole(iterator->next))
        value = js_value_of_result(vm, js_call(vm, iterator->next, iterator->source, NULL, 0));
    else if (js_has_class(iterator->source, &js_generator_class))
        value = js_generator_step(vm, js_as_cell(iterator->source));
    else
        value = js_native_iterator_step(vm, js_as_cell(iterator->source));
    iterator->done = js_boolean(js_is_hole(value));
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
    uint32_t count = source->array_length - from;
    js_array_resize(vm, array, to + count);
    for (; from < source->array_length; from++)
        array->elements[to++] =
            js_is_hole(source->elements[from]) ? JS_UNDEFINED : source->elements[from];
    js_note_stores(vm, array->elements + to - count, count);
    iterator->done = JS_TRUE;
}

void js_iterator_drain(js_vm *vm, js_iterator *iterator, js_object *array)
{
    if (js_is_int32(iterator->next) && !js_as_boolean(iterator->done))
        drain_dense(vm, iterator, array);
    for (js_value value; !js_is_hole(value = js_iterator_step(vm, iterator));)
        js_array_push(vm, array, value);
}

static bool array_iterators_may_close(const js_vm *vm)
{
    const js_object *each = vm->intrinsics[JS_ARRAY_ITERATOR_PROTOTYPE];
    for (; each; each = each->shape->prototype)
        if (js_is_exotic(each) || js_shape_find(each->shape, vm->names.return_) != NO_INDEX)
            return true;
    return false;
}

/* Makes the iterator that an array has done without. */
static void materialize(js_vm *vm, js_iterator *iterator)
{
    iterator->source =
        js_call(vm, js_object_value(vm->intrinsics[JS_ARRAY_VALUES]), iterator->source, NULL, 0);
    js_native_iterator *made = js_as_cell(iterator->source);
    made->cursor.index = (uint32_t)js_as_int32(iterator->next);
    iterator->next = JS_HOLE;
}

void js_iterator_close(js_vm *vm, js_iterator *iterator)
{
    if (js_as_boolean(iterator->done))
        return;
    iterator->done = JS_TRUE;
    if (js_is_int32(iterator->next) && !array_iterators_may_close(vm))
        return;
    if (js_is_int32(iterator->next))
        materialize(vm, iterator);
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
