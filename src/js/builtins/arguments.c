/* The checks and conversions with which many built-in functions begin. */
#include "js/builtins/builtins.h"
#include "js/objects/property.h"

const char *js_callee_name(js_vm *vm, const js_arguments *arguments)
{
    return js_string_to_utf8(vm, arguments->callee->name, NULL);
}

void js_throw_wrong_this(js_vm *vm, const js_arguments *arguments, const char *expected)
{
    js_throw_type_error(vm, "%s needs %s as `this`, not %s", js_callee_name(vm, arguments),
                        expected, js_describe(vm, arguments->this_value));
}

js_object *js_this_instance(js_vm *vm, const js_arguments *arguments, const js_class *class)
{
    if (!js_has_class(arguments->this_value, class))
        js_throw_type_error(vm, "%s was called on %s, which is no %s",
                            js_callee_name(vm, arguments), js_describe(vm, arguments->this_value),
                            class->name);
    return js_as_object(arguments->this_value);
}

js_object *js_this_object(js_vm *vm, const js_arguments *arguments)
{
    if (!js_is_object(arguments->this_value))
        js_throw_wrong_this(vm, arguments, "an object");
    return js_as_object(arguments->this_value);
}

js_string *js_coerce_this_to_string(js_vm *vm, const js_arguments *arguments)
{
    if (js_is_nullish(arguments->this_value))
        js_throw_wrong_this(vm, arguments, "a string");
    return js_to_string(vm, arguments->this_value);
}

js_value js_function_argument(js_vm *vm, const js_arguments *arguments, uint32_t index)
{
    js_value function = js_argument(arguments, index);
    if (!js_is_callable(function))
        js_throw_type_error(vm, "%s needs a function, not %s", js_callee_name(vm, arguments),
                            js_describe(vm, function));
    return function;
}

js_value js_optional_function_argument(js_vm *vm, const js_arguments *arguments, uint32_t index)
{
    js_value function = js_argument(arguments, index);
    return js_is_undefined(function) ? function : js_function_argument(vm, arguments, index);
}

js_object *js_object_argument(js_vm *vm, const js_arguments *arguments, uint32_t index)
{
    js_value object = js_argument(arguments, index);
    if (!js_is_object(object))
        js_throw_type_error(vm, "%s needs an object, not %s", js_callee_name(vm, arguments),
                            js_describe(vm, object));
    return js_as_object(object);
}

void js_require_new(js_vm *vm, const js_arguments *arguments)
{
    if (!arguments->new_target)
        js_throw_type_error(vm, "%s must be called with `new`", js_callee_name(vm, arguments));
}

js_value js_this_primitive(const js_arguments *arguments, js_kind wrapper_kind)
{
    js_value value = arguments->this_value;
    return js_has_kind(value, wrapper_kind) ? ((js_wrapper *)js_as_object(value))->primitive
                                            : value;
}

js_object *js_new_prototype(js_vm *vm, const js_arguments *arguments, uint32_t intrinsic)
{
    /* A built-in constructor's `prototype` cannot change. */
    if (arguments->new_target == &arguments->callee->object)
        return vm->intrinsics[intrinsic];
    return js_prototype_for(vm, arguments->new_target, vm->intrinsics[intrinsic]);
}

js_value js_wrap_if_new(js_vm *vm, const js_arguments *arguments, js_value primitive,
                        uint32_t prototype)
{
    if (!arguments->new_target)
        return primitive;
    return js_object_value(
        js_wrapper_new(vm, js_new_prototype(vm, arguments, prototype), primitive));
}

uint64_t js_relative_index(js_vm *vm, js_value position, uint64_t length, uint64_t if_undefined)
{
    if (js_is_undefined(position))
        return if_undefined;
    if (js_is_int32(position)) {
        int64_t given = js_as_int32(position);
        return given < 0 ? (uint64_t)MAX(given + (int64_t)length, 0) : MIN((uint64_t)given, length);
    }
    double index = js_to_integer(vm, position);
    if (index < 0)
        index += (double)length;
    return index <= 0 ? 0 : index >= (double)length ? length : (uint64_t)index;
}

uint64_t js_index_from_either_end(js_vm *vm, js_value position, uint64_t length)
{
    double index = js_to_integer(vm, position);
    index += index < 0 ? (double)length : 0;
    return index >= 0 && index < (double)length ? (uint64_t)index : length;
}

js_range js_range_arguments(js_vm *vm, const js_arguments *arguments, uint32_t first,
                            uint64_t length)
{
    uint64_t start = js_relative_index(vm, js_argument(arguments, first), length, 0);
    uint64_t end = js_relative_index(vm, js_argument(arguments, first + 1), length, length);
    return (js_range){start, end > start ? end - start : 0};
}

uint32_t js_radix_argument(js_vm *vm, const js_arguments *arguments)
{
    enum { MIN_RADIX = 2, DECIMAL = 10, MAX_RADIX = 36 };
    js_value given = js_argument(arguments, 0);
    double radix = js_is_undefined(given) ? DECIMAL : js_to_integer(vm, given);
    if (radix < MIN_RADIX || radix > MAX_RADIX)
        js_throw_range_error(vm, "%s needs a number from 2 to 36", js_callee_name(vm, arguments));
    return (uint32_t)radix;
}

js_value js_return_this(js_vm *vm, const js_arguments *arguments)
{
    (void)vm;
    return arguments->this_value;
}

bool js_has_usual_species(const js_vm *vm, const js_object *constructor)
{
    uint32_t slot = js_shape_find(constructor->shape, vm->symbols.species);
    return slot != NO_INDEX &&
           js_shape_property(constructor->shape, slot)->attributes & JS_ACCESSOR &&
           js_is_native(js_as_items(constructor->slots[slot])[JS_GETTER_ITEM], js_return_this);
}

js_value js_get_species(js_vm *vm, js_object *constructor)
{
    if (js_has_usual_species(vm, constructor))
        return js_object_value(constructor);
    js_value species = js_get(vm, constructor, vm->symbols.species);
    return js_is_null(species) ? JS_UNDEFINED : species;
}

js_value js_species_of(js_vm *vm, js_object *object)
{
    js_value constructor = js_get(vm, object, vm->names.constructor);
    if (js_is_undefined(constructor))
        return constructor;
    if (!js_is_object(constructor))
        js_throw_type_error(vm, "`constructor` is %s, not an object", js_describe(vm, constructor));
    js_value species = js_get_species(vm, js_as_object(constructor));
    if (!js_is_undefined(species) && !js_is_constructor(species))
        js_throw_type_error(vm, "the species is %s, not a constructor", js_describe(vm, species));
    return species;
}

js_entry js_read_entry(js_vm *vm, js_value pair)
{
    if (!js_is_object(pair))
        js_throw_type_error(vm, "an entry must be an object, not %s", js_describe(vm, pair));
    js_value key = js_get_index(vm, js_as_object(pair), 0);
    return (js_entry){key, js_get_index(vm, js_as_object(pair), 1)};
}

js_value js_invoke(js_vm *vm, js_value receiver, js_key method)
{
    return js_call(vm, js_get_of_value(vm, receiver, method), receiver, NULL, 0);
}
