/* Spreading, assigning and listing properties. */

#include "js/objects/copy.h"

#include "js/objects/property.h"

static bool is_copied(const js_property *property)
{
    return property->attributes & JS_ENUMERABLE && !js_key_is_private(property->key);
}

static bool has_only_slots(const js_object *object)
{
    return js_kind_of(object) == JS_KIND_OBJECT && !object->element_count &&
           !(object->cell.flags & JS_OBJECT_SPARSE);
}

/* Whether all that is enumerable of it is data in its slots. */
static bool has_only_data(const js_object *object)
{
    if (!has_only_slots(object))
        return false;
    for (uint32_t slot = 0; slot < js_shape_size(object->shape); slot++) {
        uint32_t attributes = js_shape_property(object->shape, slot)->attributes;
        if (attributes & JS_ACCESSOR && attributes & JS_ENUMERABLE)
            return false;
    }
    return true;
}

bool js_is_cloned_whole(const js_vm *vm, const js_object *object)
{
    const js_shape *shape = object->shape;
    if (!has_only_slots(object) || js_shape_is_unique(shape) ||
        js_shape_size(shape) > JS_MAX_SHARED_PROPERTIES ||
        object->cell.flags & JS_OBJECT_INEXTENSIBLE ||
        shape->prototype != vm->intrinsics[JS_OBJECT_PROTOTYPE])
        return false;
    for (uint32_t slot = 0; slot < js_shape_size(shape); slot++)
        if (js_shape_property(shape, slot)->attributes != JS_PLAIN)
            return false;
    return true;
}

static bool can_take_shape(const js_vm *vm, const js_object *target, const js_object *source)
{
    return target->shape == vm->shapes[JS_SHAPE_OBJECT] &&
           !(target->cell.flags & ~JS_OBJECT_OUTER_SLOTS) && js_is_cloned_whole(vm, source);
}

static void take_shape(js_vm *vm, js_object *target, const js_object *source)
{
    uint32_t count = js_shape_size(source->shape);
    js_reserve_slots(vm, target, count);
    for (uint32_t slot = 0; slot < count; slot++)
        js_store(vm, &target->slots[slot], source->slots[slot]);
    JS_STORE(vm, target->shape, source->shape);
}

bool js_is_enumerable(js_vm *vm, js_object *object, js_key key)
{
    js_descriptor descriptor;
    return js_get_own_property(vm, object, key, &descriptor) &&
           descriptor.attributes & JS_ENUMERABLE;
}

/* ---- Spreading ---- */

static bool is_excluded(js_vm *vm, js_value excluded, js_key key)
{
    for (uint32_t i = 0; js_is_object(excluded) && i < js_as_object(excluded)->element_count; i++) {
        js_value each = js_as_object(excluded)->elements[i];
        bool is_key = js_is_string(each) && js_string_is_name(js_as_string(each));
        if (js_key_equals(is_key ? (js_key){each.bits} : js_to_key(vm, each), key))
            return true;
    }
    return false;
}

/* The target is a plain object that no script has seen, so the order of keys and symbols among each
 * other does not matter. */
static void copy_slots(js_vm *vm, js_object *target, const js_object *source, js_value excluded)
{
    uint32_t count = js_shape_size(source->shape);
    for (uint32_t slot = 0; slot < count; slot++) {
        const js_property *property = js_shape_property(source->shape, slot);
        if (!is_copied(property) || is_excluded(vm, excluded, property->key))
            continue;
        if (js_shape_find(target->shape, property->key) == NO_INDEX)
            js_add_slot(vm, target, property->key, JS_PLAIN, source->slots[slot]);
        else
            js_define(vm, target, property->key, source->slots[slot], JS_PLAIN);
    }
}

void js_copy_properties(js_vm *vm, js_object *target, js_value source, js_value excluded)
{
    if (js_is_nullish(source))
        return;
    js_object *object = js_to_object(vm, source);
    if (js_is_undefined(excluded) && can_take_shape(vm, target, object)) {
        take_shape(vm, target, object);
    } else if (has_only_data(object)) {
        copy_slots(vm, target, object, excluded);
    } else {
        js_key_list keys = js_own_keys(vm, object, JS_STRING_KEYS | JS_SYMBOL_KEYS);
        for (const js_key *key = keys.items; key < keys.items + keys.count; key++)
            if (!is_excluded(vm, excluded, *key) && js_is_enumerable(vm, object, *key))
                js_define(vm, target, *key, js_get(vm, object, *key), JS_PLAIN);
    }
}

/* ---- Assigning ---- */

/* Whether to assign any of the source's keys to the target is to define it. */
static bool assigns_plainly(const js_object *target, const js_object *source)
{
    if (target == source || target->cell.flags & JS_OBJECT_INEXTENSIBLE)
        return false;
    for (const js_object *holder = target; holder; holder = holder->shape->prototype) {
        if (js_kind_of(holder) != JS_KIND_OBJECT)
            return false;
        uint32_t required = holder == target ? JS_PLAIN : JS_WRITABLE;
        for (uint32_t i = 0; js_shape_size(holder->shape) && i < js_shape_size(source->shape);
             i++) {
            uint32_t slot = js_shape_find(holder->shape, js_shape_property(source->shape, i)->key);
            if (slot != NO_INDEX &&
                (js_shape_property(holder->shape, slot)->attributes & required) != required)
                return false;
        }
    }
    return true;
}

void js_assign_properties(js_vm *vm, js_object *target, js_value source)
{
    if (js_is_nullish(source))
        return;
    js_object *object = js_to_object(vm, source);
    if (has_only_data(object) && assigns_plainly(target, object)) {
        js_copy_properties(vm, target, source, JS_UNDEFINED);
        return;
    }
    js_key_list keys = js_own_keys(vm, object, JS_STRING_KEYS | JS_SYMBOL_KEYS);
    for (const js_key *key = keys.items; key < keys.items + keys.count; key++)
        if (js_is_enumerable(vm, object, *key))
            js_set(vm, target, *key, js_get(vm, object, *key));
}

/* ---- Listing ---- */

static js_object *list_slots(js_vm *vm, const js_object *object, js_iteration iteration)
{
    const js_shape *shape = object->shape;
    js_object *list = js_array_new(vm);
    js_array_reserve(vm, list, js_shape_size(shape) - (shape->table ? shape->table->deleted : 0));
    for (uint32_t slot = 0; slot < js_shape_size(shape); slot++) {
        const js_property *property = js_shape_property(shape, slot);
        if (!(property->attributes & JS_ENUMERABLE) || js_key_is_symbol(property->key))
            continue;
        js_value item =
            js_iteration_item(vm, iteration, (js_value){property->key.bits}, object->slots[slot]);
        js_store(vm, &list->elements[list->element_count], item);
        list->array_length = ++list->element_count;
    }
    return list;
}

js_object *js_list_properties(js_vm *vm, js_object *object, js_iteration iteration)
{
    bool wants_values = iteration != JS_ITERATE_KEYS;
    if (wants_values ? has_only_data(object) : has_only_slots(object))
        return list_slots(vm, object, iteration);
    js_key_list keys =
        js_own_keys(vm, object, JS_STRING_KEYS | (wants_values ? 0 : JS_ONLY_ENUMERABLE));
    js_object *list = js_array_new(vm);
    js_array_reserve(vm, list, keys.count);
    for (const js_key *key = keys.items; key < keys.items + keys.count; key++) {
        js_poll(vm);
        if (wants_values && !js_is_enumerable(vm, object, *key))
            continue;
        js_value value = wants_values ? js_get(vm, object, *key) : JS_UNDEFINED;
        js_value name = iteration == JS_ITERATE_VALUES ? JS_UNDEFINED : js_key_to_value(vm, *key);
        js_array_push(vm, list, js_iteration_item(vm, iteration, name, value));
    }
    return list;
}
