/* Error and its seven kinds. The VM makes the objects, since it alone can fill in `stack`. */
#include "js/builtins/builtins.h"

static const char *const names[JS_ERROR_TYPE_COUNT] = {
    [JS_ERROR] = "Error",
    [JS_EVAL_ERROR] = "EvalError",
    [JS_RANGE_ERROR] = "RangeError",
    [JS_REFERENCE_ERROR] = "ReferenceError",
    [JS_SYNTAX_ERROR] = "SyntaxError",
    [JS_TYPE_ERROR] = "TypeError",
    [JS_URI_ERROR] = "URIError",
    [JS_AGGREGATE_ERROR] = "AggregateError",
};

const char *js_error_name(js_error_type type)
{
    return names[type];
}

static js_value error_construct(js_vm *vm, const js_arguments *arguments)
{
    js_object *prototype =
        js_new_prototype(vm, arguments, JS_ERROR_PROTOTYPE + (uint32_t)arguments->variant);
    bool is_aggregate = arguments->variant == JS_AGGREGATE_ERROR;
    js_value message = js_argument(arguments, is_aggregate);
    js_object *error =
        js_error_new(vm, prototype, js_is_undefined(message) ? NULL : js_to_string(vm, message));
    js_value options = js_argument(arguments, is_aggregate + 1U);
    if (js_is_object(options) && js_has_property(vm, js_as_object(options), vm->names.cause))
        js_define(vm, error, vm->names.cause, js_get_of_value(vm, options, vm->names.cause),
                  JS_HIDDEN);
    if (is_aggregate) {
        js_iterator iterator = js_iterator_open(vm, js_argument(arguments, 0));
        js_object *errors = js_array_new(vm);
        js_iterator_drain(vm, &iterator, errors);
        js_define(vm, error, vm->names.errors, js_object_value(errors), JS_HIDDEN);
    }
    return js_object_value(error);
}

static js_string *text_of(js_vm *vm, js_object *error, js_key key, const char *if_undefined)
{
    js_value value = js_get(vm, error, key);
    return js_is_undefined(value) ? js_string_from_text(vm, if_undefined) : js_to_string(vm, value);
}

static js_value error_to_string(js_vm *vm, const js_arguments *arguments)
{
    js_object *error = js_this_object(vm, arguments);
    js_string *name = text_of(vm, error, vm->names.name, names[JS_ERROR]);
    js_string *message = text_of(vm, error, vm->names.message, "");
    if (js_string_length(name) > 0 && js_string_length(message) > 0)
        name = js_concatenate(vm, name, js_string_from_text(vm, ": "));
    return js_string_value(js_concatenate(vm, name, message));
}

static const js_native_entry methods[] = {METHOD("toString", error_to_string, 0)};

void js_install_errors(js_vm *vm)
{
    js_object *base = NULL;
    for (int32_t type = JS_ERROR; type < JS_ERROR_TYPE_COUNT; type++) {
        js_object *prototype = vm->intrinsics[JS_ERROR_PROTOTYPE + type];
        js_object *constructor = js_define_constructor(
            vm, names[type], error_construct, type == JS_AGGREGATE_ERROR ? 2 : 1, type, prototype);
        js_define(vm, prototype, vm->names.name, js_text_value(vm, names[type]), JS_HIDDEN);
        js_define(vm, prototype, vm->names.message, js_text_value(vm, ""), JS_HIDDEN);
        if (base)
            js_set_prototype(vm, constructor, base, JS_OR_THROW);
        else
            base = vm->intrinsics[JS_ERROR_CONSTRUCTOR] = constructor;
    }
    DEFINE_NATIVES(vm, vm->intrinsics[JS_ERROR_PROTOTYPE], methods);
}
