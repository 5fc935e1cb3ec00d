/* The internal methods that concern one property.
 *
 * find_own hides where a property is kept, so that each method is written once for all objects.
 * An exotic object answers for itself, and for the rest of the chain. */

#include "js/objects/property.h"

#include "js/objects/code.h"
#include "js/objects/exotic.h"

typedef enum storage {
    ABSENT,
    DELEGATED,    /* to the class of an exotic object */
    OUT_OF_RANGE, /* a number that a typed array lacks: its prototypes are not asked */
    IN_SLOT,
    IN_ELEMENTS,
    IN_SCOPE, /* a mapped argument */
    IN_BUFFER,
    IN_STRING,
    ARRAY_LENGTH,
} storage;

typedef struct own_property {
    storage storage;
    uint32_t attributes;
    uint32_t slot;
    js_value value;
    js_value *location; /* NULL if the value is computed */
} own_property;

static own_property stored(storage where, uint32_t attributes, js_value *location, uint32_t slot)
{
    return (own_property){where, attributes, slot, *location, location};
}

static own_property computed(storage where, uint32_t attributes, js_value value)
{
    return (own_property){where, attributes, 0, value, NULL};
}

static bool exists(const own_property *own)
{
    return own->storage > OUT_OF_RANGE;
}

/* CanonicalNumericIndexString, for a key that is no array index. */
static bool spells_number(js_vm *vm, js_key key)
{
    js_string *string = js_as_string((js_value){key.bits});
    if (js_key_is_symbol(key) || js_string_length(string) == 0)
        return false;
    uint16_t first = js_string_at(string, 0);
    if (first != '-' && first != 'I' && first != 'N' && (first < '0' || first > '9'))
        return false;
    if (js_string_length(string) == 2 && first == '-' && js_string_at(string, 1) == '0')
        return true;
    return js_string_equals(vm, string, js_number_to_string(vm, js_string_to_number(vm, string)));
}

bool js_key_is_exotic(js_vm *vm, js_object *object, js_key key)
{
    if (js_kind_of(object) == JS_KIND_ARRAY)
        return js_key_equals(key, vm->names.length);
    if (object->cell.flags & JS_OBJECT_LAZY)
        return js_key_equals(key, vm->names.prototype) || js_key_equals(key, vm->names.length) ||
               js_key_equals(key, vm->names.name);
    return js_is_exotic(object) ||
           (js_kind_is_typed_array(js_kind_of(object)) && spells_number(vm, key));
}

static own_property find_exotic_index(js_vm *vm, js_object *object, uint32_t index)
{
    js_kind kind = js_kind_of(object);
    if (js_is_exotic(object))
        return (own_property){.storage = DELEGATED};
    if (js_kind_is_typed_array(kind)) {
        const js_typed_array *array = (js_typed_array *)object;
        if (index >= js_typed_length(array))
            return (own_property){.storage = OUT_OF_RANGE};
        return computed(IN_BUFFER, JS_PLAIN,
                        js_element_load(vm, kind, js_typed_bytes(array), index));
    }
    if (kind == JS_KIND_STRING_WRAPPER) {
        const js_string *string = js_as_string(((js_wrapper *)object)->primitive);
        if (index < js_string_length(string))
            return computed(IN_STRING, JS_ENUMERABLE,
                            js_string_value(js_string_from_unit(vm, js_string_at(string, index))));
    }
    js_value *variable = js_mapped_variable(object, index);
    if (variable) {
        uint32_t bits = (uint32_t)js_as_int32(((js_arguments_object *)object)->mapping[index]);
        return stored(IN_SCOPE, bits & JS_PLAIN, variable, bits >> 3);
    }
    return (own_property){.storage = ABSENT};
}

static inline __attribute__((always_inline)) own_property find_own(js_vm *vm, js_object *object,
                                                                   js_key key)
{
    if (js_key_is_index(key)) {
        uint32_t index = js_key_index(key);
        if (index < object->element_count && !js_is_hole(object->elements[index]))
            return stored(IN_ELEMENTS, JS_PLAIN, &object->elements[index], index);
        if (js_has_only_dense_indices(object))
            return (own_property){.storage = ABSENT};
        own_property own = find_exotic_index(vm, object, index);
        if (own.storage != ABSENT)
            return own;
    } else if (js_kind_of(object) != JS_KIND_OBJECT && js_key_is_exotic(vm, object, key)) {
        if (js_kind_of(object) == JS_KIND_ARRAY) {
            uint32_t attributes = object->cell.flags & JS_OBJECT_FIXED_LENGTH ? 0 : JS_WRITABLE;
            return computed(ARRAY_LENGTH, attributes, js_integer(object->array_length));
        }
        if (!(object->cell.flags & JS_OBJECT_LAZY))
            return (own_property){.storage = js_is_exotic(object) ? DELEGATED : OUT_OF_RANGE};
        js_function_materialize(vm, object);
    }
    uint32_t slot = js_shape_find(object->shape, key);
    if (slot == NO_INDEX)
        return (own_property){.storage = ABSENT};
    if (UNLIKELY(js_shape_property(object->shape, slot)->attributes & JS_DEFERRED))
        vm->hooks.install_global(vm, key);
    uint32_t attributes = js_shape_property(object->shape, slot)->attributes;
    return stored(IN_SLOT, attributes, &object->slots[slot], slot);
}

bool js_refuse(js_vm *vm, js_refusal refusal, const char *problem, js_key key)
{
    if (refusal == JS_OR_THROW) {
        const char *gap = strstr(problem, "%s");
        js_throw_type_error(vm, "%.*s'%s'%s", (int)(gap - problem), problem,
                            js_key_to_utf8(vm, key), gap + 2);
    }
    return false;
}

js_value js_accessors_new(js_vm *vm, js_value getter, js_value setter)
{
    js_value *pair = js_allocate_values(vm, 2);
    pair[JS_GETTER_ITEM] = getter;
    pair[JS_SETTER_ITEM] = setter;
    return js_internal_value(js_values_of(pair));
}

js_value js_call_getter(js_vm *vm, js_value accessors, js_value receiver)
{
    js_value getter = js_as_items(accessors)[JS_GETTER_ITEM];
    return js_is_undefined(getter) ? getter : js_call(vm, getter, receiver, NULL, 0);
}

bool js_call_setter(js_vm *vm, js_value accessors, js_key key, js_value receiver, js_value value,
                    js_refusal refusal)
{
    js_value setter = js_as_items(accessors)[JS_SETTER_ITEM];
    if (js_is_undefined(setter))
        return js_refuse(vm, refusal, "the property %s has only a getter", key);
    js_call(vm, setter, receiver, &value, 1);
    return true;
}

static js_descriptor describe(const own_property *own)
{
    if (!(own->attributes & JS_ACCESSOR))
        return js_data_descriptor(own->value, own->attributes);
    const js_value *pair = js_as_items(own->value);
    return js_accessor_descriptor(pair[JS_GETTER_ITEM], pair[JS_SETTER_ITEM],
                                  own->attributes & JS_PLAIN);
}

bool js_get_own_property(js_vm *vm, js_object *object, js_key key, js_descriptor *descriptor)
{
    own_property own = find_own(vm, object, key);
    if (own.storage == DELEGATED)
        return js_exotic_class_of(object)->get_own_property(
            vm, object, key, descriptor ? descriptor : &(js_descriptor){0});
    if (descriptor && exists(&own))
        *descriptor = describe(&own);
    return exists(&own);
}

/* The first object from this one up that may have a key which is no index, or NULL. If its shape
 * has the key, that is the property, and `slot` says where. */
static inline js_object *skip_lacking(js_vm *vm, js_object *object, js_key key, uint32_t *slot)
{
    *slot = NO_INDEX;
    for (; object && !js_key_is_index(key); object = object->shape->prototype)
        if ((*slot = js_shape_find(object->shape, key)) != NO_INDEX ||
            (js_kind_of(object) != JS_KIND_OBJECT && js_key_is_exotic(vm, object, key)))
            break;
    return object;
}

bool js_has_property(js_vm *vm, js_object *object, js_key key)
{
    uint32_t slot;
    object = skip_lacking(vm, object, key, &slot);
    if (slot != NO_INDEX)
        return true;
    for (; object; object = object->shape->prototype) {
        own_property own = find_own(vm, object, key);
        if (own.storage == DELEGATED)
            return js_exotic_class_of(object)->has_property(vm, object, key);
        if (own.storage != ABSENT)
            return exists(&own);
    }
    return false;
}

js_value js_get_with_receiver(js_vm *vm, js_object *object, js_key key, js_value receiver)
{
    uint32_t slot;
    object = skip_lacking(vm, object, key, &slot);
    if (slot != NO_INDEX && js_tag_of(object->slots[slot]) != JS_TAG_INTERNAL)
        return object->slots[slot];
    for (; object; object = object->shape->prototype) {
        own_property own = find_own(vm, object, key);
        if (exists(&own))
            return own.attributes & JS_ACCESSOR ? js_call_getter(vm, own.value, receiver)
                                                : own.value;
        if (own.storage == DELEGATED)
            return js_exotic_class_of(object)->get(vm, object, key, receiver);
        if (own.storage == OUT_OF_RANGE)
            break;
    }
    return JS_UNDEFINED;
}

js_value js_get(js_vm *vm, js_object *object, js_key key)
{
    return js_get_with_receiver(vm, object, key, js_object_value(object));
}

js_value js_get_of_value(js_vm *vm, js_value base, js_key key)
{
    if (js_is_object(base))
        return js_get(vm, js_as_object(base), key);
    if (js_is_nullish(base))
        js_throw_type_error(vm, "cannot read the property '%s' of %s", js_key_to_utf8(vm, key),
                            js_describe(vm, base));
    if (js_is_string(base)) {
        js_string *string = js_as_string(base);
        if (js_key_equals(key, vm->names.length))
            return js_integer(js_string_length(string));
        if (js_key_is_index(key) && js_key_index(key) < js_string_length(string)) {
            uint16_t unit = js_string_at(js_flatten(vm, string), js_key_index(key));
            return js_string_value(js_string_from_unit(vm, unit));
        }
    }
    return js_get_with_receiver(vm, js_prototype_of_primitive(vm, base), key, base);
}

js_value js_get_method(js_vm *vm, js_value base, js_key key)
{
    js_value method = js_get_of_value(vm, base, key);
    if (js_is_nullish(method))
        return JS_UNDEFINED;
    if (!js_is_callable(method))
        js_refuse(vm, JS_OR_THROW, "the property %s is not a function", key);
    return method;
}

static void store_new(js_vm *vm, js_object *object, js_key key, uint32_t attributes, js_value value)
{
    if (js_key_is_index(key) && attributes == JS_PLAIN)
        js_add_element(vm, object, js_key_index(key), value);
    else
        js_add_slot(vm, object, key, attributes, value);
}

static bool add(js_vm *vm, js_object *object, js_key key, uint32_t attributes, js_value value,
                js_refusal refusal)
{
    if (object->cell.flags & JS_OBJECT_INEXTENSIBLE)
        return js_refuse(vm, refusal, "cannot add %s to an object that is not extensible", key);
    bool lengthens = js_kind_of(object) == JS_KIND_ARRAY && js_key_is_index(key) &&
                     js_key_index(key) >= object->array_length;
    if (lengthens && object->cell.flags & JS_OBJECT_FIXED_LENGTH)
        return js_refuse(vm, refusal, "cannot add %s to an array whose length is read-only", key);
    if (object->cell.flags & JS_OBJECT_LAZY)
        js_function_materialize(vm, object);
    store_new(vm, object, key, attributes, value);
    if (lengthens)
        object->array_length = js_key_index(key) + 1;
    return true;
}

static void erase(js_vm *vm, js_object *object, js_key key, const own_property *own)
{
    if (own->storage == IN_SLOT)
        js_remove_slot(vm, object, own->slot);
    else if (own->storage == IN_SCOPE)
        ((js_arguments_object *)object)->mapping[js_key_index(key)] = JS_UNDEFINED;
    else
        *own->location = JS_HOLE;
}

bool js_delete(js_vm *vm, js_object *object, js_key key, js_refusal refusal)
{
    own_property own = find_own(vm, object, key);
    if (own.storage == DELEGATED)
        return js_exotic_class_of(object)->delete_property(vm, object, key, refusal);
    if (!exists(&own))
        return true;
    if (!(own.attributes & JS_CONFIGURABLE) || own.storage == IN_BUFFER)
        return js_refuse(vm, refusal, "cannot delete the property %s", key);
    if (own.storage == IN_ELEMENTS)
        js_delete_element(vm, object, own.slot);
    else
        erase(vm, object, key, &own);
    return true;
}

static bool changes(js_vm *vm, const js_descriptor *change, uint32_t field, js_value value,
                    js_value old)
{
    return change->present & field && !js_same_value(vm, value, old);
}

bool js_is_compatible(js_vm *vm, const js_descriptor *old, const js_descriptor *change)
{
    if (old->attributes & JS_CONFIGURABLE)
        return true;
    uint32_t flipped = (old->attributes ^ change->attributes) & change->present;
    if (flipped & (JS_CONFIGURABLE | JS_ENUMERABLE))
        return false;
    if (js_descriptor_is_accessor(old))
        return !(change->present & (JS_HAS_VALUE | JS_WRITABLE)) &&
               !changes(vm, change, JS_HAS_GETTER, change->getter, old->getter) &&
               !changes(vm, change, JS_HAS_SETTER, change->setter, old->setter);
    if (js_descriptor_is_accessor(change))
        return false;
    return old->attributes & JS_WRITABLE ||
           (!(flipped & JS_WRITABLE) &&
            !changes(vm, change, JS_HAS_VALUE, change->value, old->value));
}

/* The attributes and the slot's value that result from a change. */
static own_property merge(js_vm *vm, const js_descriptor *old, const js_descriptor *change)
{
    uint32_t given = change->present & JS_PLAIN;
    uint32_t attributes = (old->attributes & ~given) | (change->attributes & given);
    bool is_accessor =
        js_descriptor_is_accessor(change) ||
        (js_descriptor_is_accessor(old) && !(change->present & (JS_HAS_VALUE | JS_WRITABLE)));
    if (!is_accessor)
        return computed(IN_SLOT, attributes,
                        change->present & JS_HAS_VALUE ? change->value : old->value);
    js_value getter = change->present & JS_HAS_GETTER ? change->getter : old->getter;
    js_value setter = change->present & JS_HAS_SETTER ? change->setter : old->setter;
    return computed(IN_SLOT, (attributes & ~(uint32_t)JS_WRITABLE) | JS_ACCESSOR,
                    js_accessors_new(vm, getter, setter));
}

static void replace(js_vm *vm, js_object *object, js_key key, const own_property *own,
                    const own_property *wanted)
{
    if (own->storage == IN_SLOT) {
        js_note_overwrite(vm, object, own->slot);
        js_change_slot(vm, object, own->slot, wanted->attributes);
        js_store(vm, own->location, wanted->value);
        return;
    }
    if (!(wanted->attributes & JS_ACCESSOR))
        js_store(vm, own->location, wanted->value);
    if (own->storage == IN_SCOPE && wanted->attributes & JS_WRITABLE) {
        ((js_arguments_object *)object)->mapping[js_key_index(key)] =
            js_mapping(own->slot, wanted->attributes);
    } else if (wanted->attributes != JS_PLAIN) {
        js_add_slot(vm, object, key, wanted->attributes, wanted->value);
        erase(vm, object, key, own);
    }
}

static void store_in_buffer(js_vm *vm, js_object *object, js_key key, js_value value)
{
    js_typed_set(vm, (js_typed_array *)object, js_key_is_index(key) ? js_key_index(key) : NO_INDEX,
                 value);
}

bool js_define_property(js_vm *vm, js_object *object, js_key key, const js_descriptor *descriptor,
                        js_refusal refusal)
{
    own_property own = find_own(vm, object, key);
    if (own.storage == DELEGATED)
        return js_exotic_class_of(object)->define_property(vm, object, key, descriptor, refusal);
    if (own.storage == ARRAY_LENGTH)
        return js_define_array_length(vm, object, descriptor, refusal);
    if (own.storage == OUT_OF_RANGE)
        return js_refuse(vm, refusal, "%s is not an index of the typed array", key);

    js_descriptor old = exists(&own) ? describe(&own) : js_data_descriptor(JS_UNDEFINED, 0);
    own_property wanted = merge(vm, &old, descriptor);
    if (!exists(&own))
        return add(vm, object, key, wanted.attributes, wanted.value, refusal);
    if (own.storage == IN_BUFFER ? wanted.attributes != JS_PLAIN
                                 : !js_is_compatible(vm, &old, descriptor))
        return js_refuse(vm, refusal, "cannot redefine the property %s", key);
    if (own.storage == IN_BUFFER && descriptor->present & JS_HAS_VALUE)
        store_in_buffer(vm, object, key, wanted.value);
    else if (own.location)
        replace(vm, object, key, &own, &wanted);
    return true;
}

void js_define(js_vm *vm, js_object *object, js_key key, js_value value, uint32_t attributes)
{
    if (find_own(vm, object, key).storage == ABSENT) {
        add(vm, object, key, attributes, value, JS_OR_THROW);
        return;
    }
    js_descriptor descriptor = js_data_descriptor(value, attributes);
    js_define_property(vm, object, key, &descriptor, JS_OR_THROW);
}

/* The end of OrdinarySet, for a receiver that the search did not start from. */
static bool set_on_receiver(js_vm *vm, js_value receiver, js_key key, js_value value,
                            js_refusal refusal)
{
    if (!js_is_object(receiver))
        return js_refuse(vm, refusal, "cannot create the property %s on a primitive", key);
    js_descriptor descriptor;
    if (!js_get_own_property(vm, js_as_object(receiver), key, &descriptor))
        descriptor = js_data_descriptor(value, JS_PLAIN);
    else if (descriptor.attributes & JS_WRITABLE)
        descriptor = (js_descriptor){.present = JS_HAS_VALUE, .value = value};
    else
        return js_refuse(vm, refusal, "the property %s is read-only", key);
    return js_define_property(vm, js_as_object(receiver), key, &descriptor, refusal);
}

bool js_set_with_receiver(js_vm *vm, js_object *object, js_key key, js_value value,
                          js_value receiver, js_refusal refusal)
{
    for (js_object *holder = object; holder; holder = holder->shape->prototype) {
        own_property own = find_own(vm, holder, key);
        if (own.storage == ABSENT)
            continue;
        if (own.storage == DELEGATED)
            return js_exotic_class_of(holder)->set(vm, holder, key, value, receiver, refusal);
        bool is_receiver = js_identical(js_object_value(holder), receiver);
        if (own.storage == OUT_OF_RANGE || (own.storage == IN_BUFFER && is_receiver)) {
            if (is_receiver)
                store_in_buffer(vm, holder, key, value);
            return true;
        }
        if (own.attributes & JS_ACCESSOR)
            return js_call_setter(vm, own.value, key, receiver, value, refusal);
        if (!(own.attributes & JS_WRITABLE))
            return js_refuse(vm, refusal, "the property %s is read-only", key);
        if (is_receiver && own.location) {
            if (own.storage == IN_SLOT)
                js_note_overwrite(vm, holder, own.slot);
            js_store(vm, own.location, value);
            return true;
        }
        if (is_receiver)
            return set_on_receiver(vm, receiver, key, value, refusal);
        break;
    }
    if (js_identical(js_object_value(object), receiver))
        return add(vm, object, key, JS_PLAIN, value, refusal);
    return set_on_receiver(vm, receiver, key, value, refusal);
}

void js_set(js_vm *vm, js_object *object, js_key key, js_value value)
{
    js_set_with_receiver(vm, object, key, value, js_object_value(object), JS_OR_THROW);
}

void js_set_of_value(js_vm *vm, js_value base, js_key key, js_value value, js_refusal refusal)
{
    if (js_is_nullish(base))
        js_throw_type_error(vm, "cannot set the property '%s' of %s", js_key_to_utf8(vm, key),
                            js_describe(vm, base));
    js_set_with_receiver(vm, js_to_object(vm, base), key, value, base, refusal);
}
