/* Function. */
#include "js/builtins/array_like.h"
#include "js/parse/compile.h"

#include <math.h>

js_value js_function_construct(js_vm *vm, const js_arguments *arguments)
{
    js_builder parameters = {0};
    for (uint32_t i = 0; i + 1 < arguments->count; i++) {
        if (i > 0)
            js_append_unit(vm, &parameters, ',');
        js_append_string(vm, &parameters, js_string_argument(vm, arguments, i));
    }
    js_string *body = arguments->count > 0 ? js_string_argument(vm, arguments, arguments->count - 1)
                                           : js_empty_string(vm);
    js_code *code = js_compile_dynamic_function(vm, (js_function_kind)arguments->variant,
                                                js_builder_finish(vm, &parameters), body);
    js_object *function = &js_closure_new(vm, code, JS_UNDEFINED)->object;
    js_set_prototype(vm, function,
                     js_prototype_for(vm, arguments->new_target, js_stored_prototype(function)),
                     JS_OR_THROW);
    return js_object_value(function);
}

static js_object *this_function(js_vm *vm, const js_arguments *arguments)
{
    if (!js_is_callable(arguments->this_value))
        js_throw_wrong_this(vm, arguments, "a function");
    return js_as_object(arguments->this_value);
}

void js_list_arguments(js_vm *vm, js_object *array_like, js_argument_list *list)
{
    list->values = list->few;
    list->count = js_copy_short_list(vm, array_like, list->few, COUNT_OF(list->few));
    if (list->count != NO_INDEX)
        return;
    uint64_t count = js_length_of(vm, array_like);
    if (count > JS_MAX_ARGUMENTS)
        js_throw_range_error(vm, "a call cannot have more than %u arguments", JS_MAX_ARGUMENTS);
    list->values = count > COUNT_OF(list->few) ? js_allocate_values(vm, count) : list->few;
    list->count = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++)
        list->values[i] = js_element(vm, array_like, i);
}

static js_value function_apply(js_vm *vm, const js_arguments *arguments)
{
    this_function(vm, arguments);
    if (js_is_nullish(js_argument(arguments, 1)))
        return js_call(vm, arguments->this_value, js_argument(arguments, 0), NULL, 0);
    js_argument_list list;
    js_list_arguments(vm, js_object_argument(vm, arguments, 1), &list);
    return js_call(vm, arguments->this_value, arguments->values[0], list.values, list.count);
}

static js_value function_call(js_vm *vm, const js_arguments *arguments)
{
    this_function(vm, arguments);
    if (arguments->count == 0)
        return js_call(vm, arguments->this_value, JS_UNDEFINED, NULL, 0);
    return js_call(vm, arguments->this_value, arguments->values[0], arguments->values + 1,
                   arguments->count - 1);
}

static double length_after_binding(js_vm *vm, js_object *target, uint32_t bound_count)
{
    if (!js_get_own_property(vm, target, vm->names.length, NULL))
        return 0;
    js_value length = js_get(vm, target, vm->names.length);
    return js_is_number(length) ? fmax(js_to_integer(vm, length), bound_count) - bound_count : 0;
}

static js_value function_bind(js_vm *vm, const js_arguments *arguments)
{
    js_object *target = this_function(vm, arguments);
    uint32_t count = arguments->count > 0 ? arguments->count - 1 : 0;
    js_object *bound = js_bound_new(vm, target, js_argument(arguments, 0),
                                    count > 0 ? arguments->values + 1 : NULL, count);
    double length = length_after_binding(vm, target, count);
    js_add_slot(vm, bound, vm->names.length, JS_CONFIGURABLE, js_number(length + 0.0));

    js_value target_name = js_get(vm, target, vm->names.name);
    js_string *name = js_string_from_text(vm, "bound ");
    if (js_is_string(target_name))
        name = js_concatenate(vm, name, js_as_string(target_name));
    js_add_slot(vm, bound, vm->names.name, JS_CONFIGURABLE, js_string_value(name));
    return js_object_value(bound);
}

static js_value function_to_string(js_vm *vm, const js_arguments *arguments)
{
    return js_string_value(js_function_source(vm, this_function(vm, arguments)));
}

static js_value function_has_instance(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(
        js_ordinary_has_instance(vm, arguments->this_value, js_argument(arguments, 0)));
}

static const js_native_entry methods[] = {
    METHOD("apply", function_apply, 2),
    METHOD("bind", function_bind, 1),
    METHOD("call", function_call, 1),
    METHOD("toString", function_to_string, 0),
    METHOD("[Symbol.hasInstance]", function_has_instance, 1),
};

void js_install_function(js_vm *vm)
{
    js_object *prototype = vm->intrinsics[JS_FUNCTION_PROTOTYPE];
    vm->intrinsics[JS_FUNCTION_CONSTRUCTOR] =
        js_define_constructor(vm, "Function", js_function_construct, 1, 0, prototype);
    DEFINE_NATIVES(vm, prototype, methods);

    js_value has_instance = js_get(vm, prototype, vm->symbols.hasInstance);
    js_define(vm, prototype, vm->symbols.hasInstance, has_instance, 0);
    vm->intrinsics[JS_FUNCTION_HAS_INSTANCE] = js_as_object(has_instance);
    vm->intrinsics[JS_FUNCTION_APPLY] = js_as_object(js_get_named(vm, prototype, "apply"));
    vm->intrinsics[JS_FUNCTION_CALL] = js_as_object(js_get_named(vm, prototype, "call"));
}
