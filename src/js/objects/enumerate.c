/* Listing an object's keys, and the for-in loop.
 *
 * A loop goes through a list of the keys that there were when it began, which objects of one shared
 * shape share. A large dictionary's own table serves as that list, so that a loop which ends early
 * takes no time for the keys that it does not reach. */

#include "js/objects/code.h"
#include "js/objects/copy.h"
#include "js/objects/exotic.h"
#include "js/objects/property.h"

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

static bool is_listed(const js_property *property, js_tag tag, uint32_t required)
{
    return property->key.bits >> 48 == tag && !js_key_is_private(property->key) &&
           (property->attributes & required) == required;
}

static void list_slots(js_vm *vm, js_list *keys, const js_shape *shape, js_tag tag,
                       uint32_t required)
{
    for (uint32_t slot = 0; slot < js_shape_size(shape); slot++) {
        const js_property *property = js_shape_property(shape, slot);
        if (is_listed(property, tag, required))
            push_key(vm, keys, property->key);
    }
}

static uint32_t count_computed_indices(const js_object *object)
{
    if (js_kind_is_typed_array(js_kind_of(object)))
        return js_typed_length((const js_typed_array *)object);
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
    if (keys->count > in_order && !(object->cell.flags & JS_OBJECT_FROZEN_LIST))
        qsort(keys->items, keys->count, sizeof *keys->items, compare_indices);
}

static bool has_no_indices(const js_object *object)
{
    return !object->element_count && js_has_only_dense_indices(object);
}

static js_key_list exotic_keys(js_vm *vm, js_object *object, uint32_t which)
{
    js_key_list all = js_exotic_class_of(object)->own_keys(vm, object);
    js_list keys = {js_allocate_values(vm, (size_t)all.count + 1), 0};
    for (uint32_t i = 0; i < all.count; i++)
        if (which & (js_key_is_symbol(all.items[i]) ? JS_SYMBOL_KEYS : JS_STRING_KEYS) &&
            (!(which & JS_ONLY_ENUMERABLE) || js_is_enumerable(vm, object, all.items[i])))
            push_key(vm, &keys, all.items[i]);
    return (js_key_list){(js_key *)keys.items, keys.count};
}

js_key_list js_own_keys(js_vm *vm, js_object *object, uint32_t which)
{
    if (js_is_exotic(object))
        return exotic_keys(vm, object, which);
    uint32_t required = which & JS_ONLY_ENUMERABLE ? JS_ENUMERABLE : 0;
    if (object->cell.flags & JS_OBJECT_LAZY && !required)
        js_function_materialize(vm, object);
    js_list keys = {js_allocate_values(vm, (size_t)js_shape_size(object->shape) + 1), 0};
    if (which & JS_STRING_KEYS) {
        if (!has_no_indices(object) && !(which & JS_NO_INDICES))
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
    while ((object = js_stored_prototype(object))) {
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
    for (; object != holder; object = js_stored_prototype(object))
        if (js_get_own_property(vm, object, key, NULL))
            return true;
    return false;
}

static bool has_exotic_link(const js_object *object)
{
    while (js_stored_prototype(object))
        object = js_stored_prototype(object);
    return js_is_exotic(object);
}

/* Such a chain may be another one each time that it is asked, so it is walked only once. */
static void list_through_exotics(js_vm *vm, js_list *keys, js_object *object)
{
    js_object *seen = js_object_with_prototype(vm, NULL);
    js_detach_shape(vm, seen);
    for (uint32_t steps = 0; object; object = js_next_prototype(vm, object, &steps)) {
        js_key_list own = js_own_keys(vm, object, JS_STRING_KEYS);
        for (uint32_t i = 0; i < own.count; i++) {
            js_descriptor descriptor;
            if (js_has_property(vm, seen, own.items[i]) ||
                !js_get_own_property(vm, object, own.items[i], &descriptor))
                continue;
            js_define(vm, seen, own.items[i], JS_TRUE, JS_PLAIN);
            if (descriptor.attributes & JS_ENUMERABLE)
                push_key(vm, keys, own.items[i]);
        }
    }
}

static void list_through_prototypes(js_vm *vm, js_list *keys, js_object *object)
{
    for (js_object *holder = object; holder; holder = js_stored_prototype(holder)) {
        js_poll(vm);
        js_key_list own = js_own_keys(vm, holder, JS_STRING_KEYS | JS_ONLY_ENUMERABLE);
        for (uint32_t i = 0; i < own.count; i++)
            if (!is_shadowed(vm, object, holder, own.items[i]))
                push_key(vm, keys, own.items[i]);
    }
}

/* A list of keys opens with the shape that is known to have them all, if there is one, and with the
 * epoch in which its prototypes last had nothing to add. Zero bits end it. */
enum { LISTED_SHAPE, LISTED_EPOCH, FIRST_LISTED };

static js_value present_epoch(const js_vm *vm)
{
    return js_integer((int64_t)vm->prototype_epoch);
}

static js_value *list_for_in_keys(js_vm *vm, js_object *object)
{
    js_shape *shape = object->shape;
    js_value *known = has_no_indices(object) ? shape->for_in_keys : NULL;
    if (known && js_identical(known[LISTED_EPOCH], present_epoch(vm)) &&
        js_inherits_no_indices(object))
        return known;
    bool shape_decides =
        !js_shape_is_unique(shape) && has_no_indices(object) && inherits_nothing_enumerable(object);
    for (js_object *each = shape->prototype; shape_decides && each; each = each->shape->prototype)
        each->cell.flags |= JS_OBJECT_WATCHED;
    if (shape_decides && known) {
        known[LISTED_EPOCH] = present_epoch(vm);
        return known;
    }

    js_list keys = {0};
    js_list_push(vm, &keys, shape_decides ? js_internal_value(shape) : JS_UNDEFINED);
    js_list_push(vm, &keys, present_epoch(vm));
    (has_exotic_link(object) ? list_through_exotics : list_through_prototypes)(vm, &keys, object);
    push_key(vm, &keys, (js_key){0});
    if (shape_decides)
        JS_STORE(vm, shape->for_in_keys, keys.items);
    return keys.items;
}

static bool is_large_dictionary(const js_object *object)
{
    return js_shape_is_unique(object->shape) &&
           js_shape_size(object->shape) > JS_MAX_SHARED_PROPERTIES && has_no_indices(object) &&
           inherits_nothing_enumerable(object);
}

/* For a large dictionary, these stand in the place of the keys. */
enum { WALKED_TABLE, WALKED_COUNT, WALKED_ITEMS };

void js_for_in_open(js_vm *vm, js_value state[3], js_value subject)
{
    js_object *object =
        js_is_nullish(subject) ? js_object_with_prototype(vm, NULL) : js_to_object(vm, subject);
    js_value *keys;
    uint32_t start = FIRST_LISTED;
    if (is_large_dictionary(object)) {
        keys = js_allocate_values(vm, WALKED_ITEMS);
        keys[WALKED_TABLE] = js_internal_value(object->shape->table);
        keys[WALKED_COUNT] = js_integer(js_shape_size(object->shape));
        start = object->shape->table->first;
    } else {
        keys = list_for_in_keys(vm, object);
    }
    state[JS_FOR_IN_OBJECT] = js_object_value(object);
    state[JS_FOR_IN_KEYS] = js_internal_value(js_values_of(keys));
    state[JS_FOR_IN_INDEX] = js_integer(start);
}

/* These two give the next key that the object still has, or zero bits, and move `at` behind it.
 * An exotic object is not asked again. */
static js_key next_in_list(js_vm *vm, js_object *object, const js_value *keys, uint32_t *at)
{
    while (keys[*at].bits) {
        js_key key = {keys[(*at)++].bits};
        if (js_identical(keys[LISTED_SHAPE], js_internal_value(object->shape)) ||
            js_is_exotic(object) || js_has_property(vm, object, key))
            return key;
    }
    return (js_key){0};
}

static js_key next_in_table(js_vm *vm, js_object *object, const js_value *walked, uint32_t *at)
{
    const js_table *table = js_as_cell(walked[WALKED_TABLE]);
    while (*at < (uint32_t)js_as_int32(walked[WALKED_COUNT])) {
        const js_property *property = &table->properties[(*at)++];
        if (is_listed(property, JS_TAG_STRING, JS_ENUMERABLE) &&
            (table == object->shape->table || js_has_property(vm, object, property->key)))
            return property->key;
    }
    return (js_key){0};
}

static bool is_table(js_value value)
{
    return js_tag_of(value) == JS_TAG_INTERNAL &&
           ((const js_cell *)js_as_cell(value))->kind == JS_KIND_TABLE;
}

js_value js_for_in_next(js_vm *vm, js_value state[3])
{
    js_object *object = js_as_object(state[JS_FOR_IN_OBJECT]);
    const js_value *keys = js_as_items(state[JS_FOR_IN_KEYS]);
    uint32_t at = (uint32_t)js_as_int32(state[JS_FOR_IN_INDEX]);
    js_key key = is_table(keys[WALKED_TABLE]) ? next_in_table(vm, object, keys, &at)
                                              : next_in_list(vm, object, keys, &at);
    state[JS_FOR_IN_INDEX] = js_integer(at);
    return key.bits ? js_key_to_value(vm, key) : JS_HOLE;
}
