/* WeakRef and FinalizationRegistry. */
#include "js/objects/weak_ref.h"

#include "js/builtins/builtins.h"

static js_value weak_argument(js_vm *vm, const js_arguments *arguments, uint32_t index)
{
    js_value value = js_argument(arguments, index);
    if (!js_can_be_held_weakly(value))
        js_throw_type_error(vm, "%s cannot be held weakly", js_describe(vm, value));
    return value;
}

static js_value weak_ref_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    js_value target = weak_argument(vm, arguments, 0);
    js_object *prototype = js_new_prototype(vm, arguments, JS_WEAK_REF_PROTOTYPE);
    return js_object_value(&js_weak_ref_new(vm, prototype, target)->instance.object);
}

static js_value weak_ref_deref(js_vm *vm, const js_arguments *arguments)
{
    return js_weak_ref_target(vm,
                              (js_weak_ref *)js_this_instance(vm, arguments, &js_weak_ref_class));
}

static js_value registry_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    js_value cleanup = js_function_argument(vm, arguments, 0);
    js_object *prototype = js_new_prototype(vm, arguments, JS_REGISTRY_PROTOTYPE);
    return js_object_value(&js_registry_new(vm, prototype, cleanup)->tokens.instance.object);
}

static js_registry *this_registry(js_vm *vm, const js_arguments *arguments)
{
    return (js_registry *)js_this_instance(vm, arguments, &js_registry_class);
}

static js_value registry_register(js_vm *vm, const js_arguments *arguments)
{
    js_registry *registry = this_registry(vm, arguments);
    js_value target = weak_argument(vm, arguments, 0);
    if (js_identical(target, js_argument(arguments, 1)))
        js_throw_type_error(vm, "the held value would keep its own target alive");
    js_value token =
        js_is_undefined(js_argument(arguments, 2)) ? JS_UNDEFINED : weak_argument(vm, arguments, 2);
    js_register(vm, registry, target, js_argument(arguments, 1), token);
    return JS_UNDEFINED;
}

static js_value registry_unregister(js_vm *vm, const js_arguments *arguments)
{
    js_registry *registry = this_registry(vm, arguments);
    return js_boolean(js_unregister(registry, weak_argument(vm, arguments, 0)));
}

static const js_native_entry weak_ref_methods[] = {METHOD("deref", weak_ref_deref, 0)};

static const js_native_entry registry_methods[] = {
    METHOD("register", registry_register, 2),
    METHOD("unregister", registry_unregister, 1),
};

void js_install_weak_refs(js_vm *vm)
{
    DEFINE_NATIVES(
        vm, js_define_class(vm, &js_weak_ref_class, weak_ref_construct, 1, JS_WEAK_REF_PROTOTYPE),
        weak_ref_methods);
    DEFINE_NATIVES(
        vm, js_define_class(vm, &js_registry_class, registry_construct, 1, JS_REGISTRY_PROTOTYPE),
        registry_methods);
}
