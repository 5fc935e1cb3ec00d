/* Boolean. */
#include "js/builtins/builtins.h"

static js_value boolean_construct(js_vm *vm, const js_arguments *arguments)
{
    js_value truth = js_boolean(js_to_boolean(js_argument(arguments, 0)));
    return js_wrap_if_new(vm, arguments, truth, JS_BOOLEAN_PROTOTYPE);
}

static js_value boolean_value_of(js_vm *vm, const js_arguments *arguments)
{
    js_value truth = js_this_primitive(arguments, JS_KIND_BOOLEAN_WRAPPER);
    if (!js_is_boolean(truth))
        js_throw_wrong_this(vm, arguments, "a boolean");
    return truth;
}

static js_value boolean_to_string(js_vm *vm, const js_arguments *arguments)
{
    return js_string_value(js_to_string(vm, boolean_value_of(vm, arguments)));
}

static const js_native_entry methods[] = {
    METHOD("toString", boolean_to_string, 0),
    METHOD("valueOf", boolean_value_of, 0),
};

void js_install_boolean(js_vm *vm)
{
    js_object *prototype = vm->intrinsics[JS_BOOLEAN_PROTOTYPE];
    js_define_constructor(vm, "Boolean", boolean_construct, 1, 0, prototype);
    DEFINE_NATIVES(vm, prototype, methods);
}
