/* The methods of Set that take another set, or anything with `size`, `has` and `keys`.
 *
 * Each goes through the smaller of the two where it has the choice. The other's methods may change
 * either set at any step, so no entry is held across a call. */
#include "js/builtins/collection.h"

#include <math.h>

typedef struct operands {
    js_ordered_table *own;
    js_value other;
    double other_size;
    js_value has;
    js_value keys;
} operands;

static js_value method_of(js_vm *vm, js_object *other, js_key name)
{
    js_value method = js_get(vm, other, name);
    if (!js_is_callable(method))
        js_throw_type_error(vm, "`%s` of the other set is not a function",
                            js_key_to_utf8(vm, name));
    return method;
}

static operands operands_of(js_vm *vm, const js_arguments *arguments)
{
    js_collection *set =
        (js_collection *)js_this_instance(vm, arguments, &js_collection_classes[JS_SET]);
    js_object *other = js_object_argument(vm, arguments, 0);
    double size = trunc(js_to_number(vm, js_get(vm, other, vm->names.size)));
    if (!(size >= 0))
        js_throw_error(vm, isnan(size) ? JS_TYPE_ERROR : JS_RANGE_ERROR,
                       "the size of the other set is %s", js_describe(vm, js_number(size)));
    js_value has = method_of(vm, other, vm->names.has);
    return (operands){&set->table, js_object_value(other), size, has,
                      method_of(vm, other, vm->names.keys)};
}

static bool other_has(js_vm *vm, const operands *both, js_value key)
{
    return js_to_boolean(js_call(vm, both->has, both->other, &key, 1));
}

static js_iterator other_keys(js_vm *vm, const operands *both)
{
    return js_iterator_direct(vm, js_call(vm, both->keys, both->other, NULL, 0));
}

/* JS_HOLE at the end. */
static js_value next_key(js_vm *vm, const js_ordered_table *table, js_cursor *cursor)
{
    js_poll(vm);
    const js_entry *entry = js_ordered_next(table, cursor);
    return entry ? entry->key : JS_HOLE;
}

static void add(js_vm *vm, js_collection *set, js_value key)
{
    js_ordered_put(vm, &set->table, key, JS_UNDEFINED);
}

static js_collection *copy_of(js_vm *vm, const js_ordered_table *table)
{
    js_collection *copy = js_collection_new(vm, JS_SET);
    js_cursor cursor = {0};
    for (js_value key; !js_is_hole(key = next_key(vm, table, &cursor));)
        add(vm, copy, key);
    return copy;
}

/* The variant says whether it is `symmetricDifference`. */
static js_value set_union(js_vm *vm, const js_arguments *arguments)
{
    operands both = operands_of(vm, arguments);
    js_iterator keys = other_keys(vm, &both);
    js_collection *result = copy_of(vm, both.own);
    for (js_value key; !js_is_hole(key = js_iterator_step(vm, &keys));) {
        if (arguments->variant && js_ordered_find(vm, both.own, key))
            js_ordered_delete(vm, &result->table, key);
        else
            add(vm, result, key);
    }
    return js_object_value(&result->instance.object);
}

static js_value set_intersection(js_vm *vm, const js_arguments *arguments)
{
    operands both = operands_of(vm, arguments);
    js_collection *result = js_collection_new(vm, JS_SET);
    if (both.own->size <= both.other_size) {
        js_cursor cursor = {0};
        for (js_value key; !js_is_hole(key = next_key(vm, both.own, &cursor));)
            if (other_has(vm, &both, key))
                add(vm, result, key);
    } else {
        js_iterator keys = other_keys(vm, &both);
        for (js_value key; !js_is_hole(key = js_iterator_step(vm, &keys));)
            if (js_ordered_find(vm, both.own, key))
                add(vm, result, key);
    }
    return js_object_value(&result->instance.object);
}

static js_value set_difference(js_vm *vm, const js_arguments *arguments)
{
    operands both = operands_of(vm, arguments);
    js_collection *result = copy_of(vm, both.own);
    if (both.own->size <= both.other_size) {
        js_cursor cursor = {0};
        for (js_value key; !js_is_hole(key = next_key(vm, &result->table, &cursor));)
            if (other_has(vm, &both, key))
                js_ordered_delete(vm, &result->table, key);
    } else {
        js_iterator keys = other_keys(vm, &both);
        for (js_value key; !js_is_hole(key = js_iterator_step(vm, &keys));)
            js_ordered_delete(vm, &result->table, key);
    }
    return js_object_value(&result->instance.object);
}

/* Whether each key of the one is in the other, or with `is_in` false, whether none is. */
static bool all_own(js_vm *vm, const operands *both, bool is_in)
{
    js_cursor cursor = {0};
    for (js_value key; !js_is_hole(key = next_key(vm, both->own, &cursor));)
        if (other_has(vm, both, key) != is_in)
            return false;
    return true;
}

static bool all_others(js_vm *vm, const operands *both, bool is_in)
{
    js_iterator keys = other_keys(vm, both);
    for (js_value key; !js_is_hole(key = js_iterator_step(vm, &keys));) {
        if ((js_ordered_find(vm, both->own, key) != NULL) != is_in) {
            js_iterator_close(vm, &keys);
            return false;
        }
    }
    return true;
}

static js_value set_is_subset_of(js_vm *vm, const js_arguments *arguments)
{
    operands both = operands_of(vm, arguments);
    return js_boolean(both.own->size <= both.other_size && all_own(vm, &both, true));
}

static js_value set_is_superset_of(js_vm *vm, const js_arguments *arguments)
{
    operands both = operands_of(vm, arguments);
    return js_boolean(both.own->size >= both.other_size && all_others(vm, &both, true));
}

static js_value set_is_disjoint_from(js_vm *vm, const js_arguments *arguments)
{
    operands both = operands_of(vm, arguments);
    return js_boolean((both.own->size <= both.other_size ? all_own : all_others)(vm, &both, false));
}

static const js_native_entry methods[] = {
    METHOD("difference", set_difference, 1),
    METHOD("intersection", set_intersection, 1),
    METHOD("isDisjointFrom", set_is_disjoint_from, 1),
    METHOD("isSubsetOf", set_is_subset_of, 1),
    METHOD("isSupersetOf", set_is_superset_of, 1),
    VARIANT("symmetricDifference", set_union, 1, true),
    VARIANT("union", set_union, 1, false),
};

void js_define_set_operations(js_vm *vm, js_object *prototype)
{
    DEFINE_NATIVES(vm, prototype, methods);
}
