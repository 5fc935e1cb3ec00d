/* Listing an object's keys, and the for-in loop. */

#include "js/vm/code.h"
#include "js/vm/property.h"

#include <stdlib.h>

static void push_key(js_vm *vm, js_list *keys, js_key key)
{
    js_list_push(vm, keys, (js_value){key.bits});
}

static int compare_indices(const void *a, const void *b)
{
    uint64_t first = ((const js_value *)a)->bits;
    uint64_t second = ((const js_value *)b)->bits;
    return (first > second) - (first < second);
}

static void list_slots(js_vm *vm, js_list *keys, const js_shape *shape, js_tag tag,
                       uint32_t required)
{
    for (uint32_t slot = 0; slot < js_shape_size(shape); slot++) {
        const js_property *property = js_shape_property(shape, slot);
        if (property->key.bits >> 48 == tag && (property->attributes & required) == required)
            push_key(vm, keys, property->key);
    }
}

static uint32_t count_computed_indices(const js_object *object)
{
    if (js_kind_is_typed_array(js_kind_of(object)))
        return ((const js_typed_array *)object)->length;
    if (js_kind_of(object) == JS_KIND_STRING_WRAPPER)
        return js_string_length(js_as_string(((const js_wrapper *)object)->primitive));
    return 0;
}

static void list_indices(js_vm *vm, js_list *keys, const js_object *object, uint32_t required)
{
    for (uint32_t i = 0, count = count_computed_indices(object); i < count; i++)
        push_key(vm, keys, js_index_key(i));
    for (uint32_t i = 0; i < object->element_count; i++)
        if (!js_is_hole(object->elements[i]))
            push_key(vm, keys, js_index_key(i));

    uint32_t in_order = keys->count;
    if (js_kind_of(object) == JS_KIND_ARGUMENTS) {
        const js_value *mapping = ((const js_arguments_object *)object)->mapping;
        for (uint32_t i = 0; mapping && i < js_values_of(mapping)->cell.length; i++)
            if (js_is_int32(mapping[i]) && (mapping[i].bits & required) == required)
                push_key(vm, keys, js_index_key(i));
    }
    if (object->cell.flags & JS_OBJECT_SPARSE)
        list_slots(vm, keys, object->shape, JS_TAG_INT32, required);
    if (keys->count > in_order)
        qsort(keys->items, keys->count, sizeof *keys->items, compare_indices);
}

static bool has_no_indices(const js_object *object)
{
    return !object->element_count && js_has_only_dense_indices(object);
}

js_key_list js_own_keys(js_vm *vm, js_object *object, uint32_t which)
{
    uint32_t required = which & JS_ONLY_ENUMERABLE ? JS_ENUMERABLE : 0;
    if (object->cell.flags & JS_OBJECT_LAZY && !required)
        js_function_materialize(vm, object);
    js_list keys = {js_allocate_values(vm, (size_t)js_shape_size(object->shape) + 1), 0};
    if (which & JS_STRING_KEYS) {
        if (!has_no_indices(object))
            list_indices(vm, &keys, object, required);
        if (js_kind_of(object) == JS_KIND_ARRAY && !required)
            push_key(vm, &keys, vm->names.length);
        list_slots(vm, &keys, object->shape, JS_TAG_STRING, required);
    }
    if (which & JS_SYMBOL_KEYS)
        list_slots(vm, &keys, object->shape, JS_TAG_SYMBOL, required);
    return (js_key_list){(js_key *)keys.items, keys.count};
}

static bool inherits_nothing_enumerable(const js_object *object)
{
    while ((object = js_get_prototype(object))) {
        if (!has_no_indices(object))
            return false;
        for (uint32_t slot = 0; slot < js_shape_size(object->shape); slot++)
            if (js_shape_property(object->shape, slot)->attributes & JS_ENUMERABLE)
                return false;
    }
    return true;
}

static bool is_shadowed(js_vm *vm, js_object *object, const js_object *holder, js_key key)
{
    for (; object != holder; object = js_get_prototype(object))
        if (js_get_own_property(vm, object, key, NULL))
            return true;
    return false;
}

/* Item 0 is the shape that is known to have all the keys, if there is one. Zero bits end them. */
static js_value *list_for_in_keys(js_vm *vm, js_object *object)
{
    js_shape *shape = object->shape;
    bool shape_decides =
        !js_shape_is_unique(shape) && has_no_indices(object) && inherits_nothing_enumerable(object);
    if (shape_decides && shape->for_in_keys)
        return shape->for_in_keys;

    js_list keys = {0};
    js_list_push(vm, &keys, shape_decides ? js_internal_value(shape) : JS_UNDEFINED);
    for (js_object *holder = object; holder; holder = js_get_prototype(holder)) {
        js_poll(vm);
        js_key_list own = js_own_keys(vm, holder, JS_STRING_KEYS | JS_ONLY_ENUMERABLE);
        for (uint32_t i = 0; i < own.count; i++)
            if (!is_shadowed(vm, object, holder, own.items[i]))
                push_key(vm, &keys, own.items[i]);
    }
    push_key(vm, &keys, (js_key){0});
    if (shape_decides)
        shape->for_in_keys = keys.items;
    return keys.items;
}

enum { FOR_IN_OBJECT, FOR_IN_KEYS, FOR_IN_INDEX };

void js_for_in_open(js_vm *vm, js_value state[3], js_value subject)
{
    js_object *object =
        js_is_nullish(subject) ? js_object_with_prototype(vm, NULL) : js_to_object(vm, subject);
    state[FOR_IN_KEYS] = js_internal_value(js_values_of(list_for_in_keys(vm, object)));
    state[FOR_IN_OBJECT] = js_object_value(object);
    state[FOR_IN_INDEX] = js_int32(1);
}

js_value js_for_in_next(js_vm *vm, js_value state[3])
{
    js_object *object = js_as_object(state[FOR_IN_OBJECT]);
    const js_value *keys = js_as_items(state[FOR_IN_KEYS]);
    for (uint32_t at = (uint32_t)js_as_int32(state[FOR_IN_INDEX]); keys[at].bits; at++) {
        js_key key = {keys[at].bits};
        if (js_identical(keys[0], js_internal_value(object->shape)) ||
            js_has_property(vm, object, key)) {
            state[FOR_IN_INDEX] = js_int32((int32_t)(at + 1));
            return js_key_to_value(vm, key);
        }
    }
    return JS_HOLE;
}
