/* Reflect: the internal methods, as functions. */
#include "js/builtins/array_like.h"
#include "js/builtins/descriptor.h"

typedef struct property {
    js_object *object;
    js_key key;
} property;

static property property_arguments(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_object_argument(vm, arguments, 0);
    return (property){object, js_to_key(vm, js_argument(arguments, 1))};
}

static js_value argument_or_first(const js_arguments *arguments, uint32_t index)
{
    return arguments->values[index < arguments->count ? index : 0];
}

static js_value reflect_apply(js_vm *vm, const js_arguments *arguments)
{
    js_value function = js_function_argument(vm, arguments, 0);
    js_argument_list list;
    js_list_arguments(vm, js_object_argument(vm, arguments, 2), &list);
    return js_call(vm, function, arguments->values[1], list.values, list.count);
}

static js_value reflect_construct(js_vm *vm, const js_arguments *arguments)
{
    js_value constructor = js_argument(arguments, 0);
    js_value new_target = arguments->count > 2 ? arguments->values[2] : constructor;
    if (!js_is_constructor(constructor) || !js_is_constructor(new_target))
        js_throw_type_error(
            vm, "construct needs a constructor, not %s",
            js_describe(vm, js_is_constructor(constructor) ? new_target : constructor));
    js_argument_list list;
    js_list_arguments(vm, js_object_argument(vm, arguments, 1), &list);
    return js_object_value(
        js_construct(vm, constructor, list.values, list.count, js_as_object(new_target)));
}

static js_value reflect_define_property(js_vm *vm, const js_arguments *arguments)
{
    property p = property_arguments(vm, arguments);
    js_descriptor descriptor = js_to_descriptor(vm, js_argument(arguments, 2));
    return js_boolean(js_define_property(vm, p.object, p.key, &descriptor, JS_OR_FALSE));
}

static js_value reflect_delete_property(js_vm *vm, const js_arguments *arguments)
{
    property p = property_arguments(vm, arguments);
    return js_boolean(js_delete(vm, p.object, p.key, JS_OR_FALSE));
}

static js_value reflect_get(js_vm *vm, const js_arguments *arguments)
{
    property p = property_arguments(vm, arguments);
    return js_get_with_receiver(vm, p.object, p.key, argument_or_first(arguments, 2));
}

static js_value reflect_set(js_vm *vm, const js_arguments *arguments)
{
    property p = property_arguments(vm, arguments);
    return js_boolean(js_set_with_receiver(vm, p.object, p.key, js_argument(arguments, 2),
                                           argument_or_first(arguments, 3), JS_OR_FALSE));
}

static js_value reflect_has(js_vm *vm, const js_arguments *arguments)
{
    property p = property_arguments(vm, arguments);
    return js_boolean(js_has_property(vm, p.object, p.key));
}

static js_value reflect_get_own_property_descriptor(js_vm *vm, const js_arguments *arguments)
{
    property p = property_arguments(vm, arguments);
    return js_describe_property(vm, p.object, p.key);
}

static js_value reflect_get_prototype_of(js_vm *vm, const js_arguments *arguments)
{
    return js_object_or_null(js_get_prototype(vm, js_object_argument(vm, arguments, 0)));
}

static js_value reflect_set_prototype_of(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_object_argument(vm, arguments, 0);
    return js_boolean(
        js_set_prototype(vm, object, js_to_prototype(vm, js_argument(arguments, 1)), JS_OR_FALSE));
}

static js_value reflect_is_extensible(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(js_is_extensible(vm, js_object_argument(vm, arguments, 0)));
}

static js_value reflect_prevent_extensions(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(js_prevent_extensions(vm, js_object_argument(vm, arguments, 0), JS_OR_FALSE));
}

static js_value reflect_own_keys(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_object_argument(vm, arguments, 0);
    return js_array_of_keys(vm, js_own_keys(vm, object, JS_STRING_KEYS | JS_SYMBOL_KEYS));
}

static const js_native_entry functions[] = {
    METHOD("apply", reflect_apply, 3),
    METHOD("construct", reflect_construct, 2),
    METHOD("defineProperty", reflect_define_property, 3),
    METHOD("deleteProperty", reflect_delete_property, 2),
    METHOD("get", reflect_get, 2),
    METHOD("getOwnPropertyDescriptor", reflect_get_own_property_descriptor, 2),
    METHOD("getPrototypeOf", reflect_get_prototype_of, 1),
    METHOD("has", reflect_has, 2),
    METHOD("isExtensible", reflect_is_extensible, 1),
    METHOD("ownKeys", reflect_own_keys, 1),
    METHOD("preventExtensions", reflect_prevent_extensions, 1),
    METHOD("set", reflect_set, 3),
    METHOD("setPrototypeOf", reflect_set_prototype_of, 2),
};

void js_install_reflect(js_vm *vm)
{
    js_object *reflect = js_object_new(vm);
    DEFINE_NATIVES(vm, reflect, functions);
    js_define_tag(vm, reflect, "Reflect");
    js_define_global(vm, "Reflect", reflect);
}
