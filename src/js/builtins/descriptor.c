#include "js/builtins/descriptor.h"

static js_value read_field(js_vm *vm, js_object *source, js_key key, uint32_t field,
                           js_descriptor *descriptor)
{
    if (!js_has_property(vm, source, key))
        return JS_UNDEFINED;
    descriptor->present |= field;
    js_value value = js_get(vm, source, key);
    if (field & JS_PLAIN && js_to_boolean(value))
        descriptor->attributes |= field;
    if (field & (JS_HAS_GETTER | JS_HAS_SETTER) && !js_is_undefined(value) &&
        !js_is_callable(value))
        js_throw_type_error(vm, "`%s` must be a function, not %s", js_key_to_utf8(vm, key),
                            js_describe(vm, value));
    return value;
}

js_descriptor js_to_descriptor(js_vm *vm, js_value value)
{
    if (!js_is_object(value))
        js_throw_type_error(vm, "a property descriptor must be an object, not %s",
                            js_describe(vm, value));
    js_object *source = js_as_object(value);
    js_descriptor descriptor = {0};
    read_field(vm, source, vm->names.enumerable, JS_ENUMERABLE, &descriptor);
    read_field(vm, source, vm->names.configurable, JS_CONFIGURABLE, &descriptor);
    descriptor.value = read_field(vm, source, vm->names.value, JS_HAS_VALUE, &descriptor);
    read_field(vm, source, vm->names.writable, JS_WRITABLE, &descriptor);
    descriptor.getter = read_field(vm, source, vm->names.get, JS_HAS_GETTER, &descriptor);
    descriptor.setter = read_field(vm, source, vm->names.set, JS_HAS_SETTER, &descriptor);
    if (js_descriptor_is_accessor(&descriptor) && descriptor.present & (JS_HAS_VALUE | JS_WRITABLE))
        js_throw_type_error(vm, "a property with accessors cannot have `value` or `writable`");
    return descriptor;
}

js_value js_from_descriptor(js_vm *vm, const js_descriptor *descriptor)
{
    uint32_t attributes = descriptor->attributes;
    const struct {
        uint32_t field;
        js_key key;
        js_value value;
    } fields[] = {
        {JS_HAS_VALUE, vm->names.value, descriptor->value},
        {JS_WRITABLE, vm->names.writable, js_boolean(attributes & JS_WRITABLE)},
        {JS_HAS_GETTER, vm->names.get, descriptor->getter},
        {JS_HAS_SETTER, vm->names.set, descriptor->setter},
        {JS_ENUMERABLE, vm->names.enumerable, js_boolean(attributes & JS_ENUMERABLE)},
        {JS_CONFIGURABLE, vm->names.configurable, js_boolean(attributes & JS_CONFIGURABLE)},
    };
    js_object *result = js_object_new(vm);
    for (uint32_t i = 0; i < COUNT_OF(fields); i++)
        if (descriptor->present & fields[i].field)
            js_define(vm, result, fields[i].key, fields[i].value, JS_PLAIN);
    return js_object_value(result);
}

js_value js_describe_property(js_vm *vm, js_object *object, js_key key)
{
    js_descriptor descriptor;
    return js_get_own_property(vm, object, key, &descriptor) ? js_from_descriptor(vm, &descriptor)
                                                             : JS_UNDEFINED;
}

js_object *js_to_prototype(js_vm *vm, js_value value)
{
    if (!js_is_object(value) && !js_is_null(value))
        js_throw_type_error(vm, "a prototype must be an object or null, not %s",
                            js_describe(vm, value));
    return js_is_null(value) ? NULL : js_as_object(value);
}

js_value js_array_of_keys(js_vm *vm, js_key_list keys)
{
    js_value *names = (js_value *)keys.items; /* a key that is no index has the bits of its value */
    for (uint32_t i = 0; i < keys.count; i++) {
        if (js_key_is_index(keys.items[i])) {
            js_poll(vm);
            js_store(vm, &names[i], js_key_to_value(vm, keys.items[i]));
        }
    }
    js_object *array = js_array_new(vm);
    array->elements = names;
    array->element_count = array->array_length = keys.count;
    return js_object_value(array);
}
