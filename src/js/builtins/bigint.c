/* BigInt. */
#include "js/builtins/builtins.h"

#include <math.h>

static js_value bigint_construct(js_vm *vm, const js_arguments *arguments)
{
    if (arguments->new_target)
        js_throw_type_error(vm, "BigInt cannot be called with `new`");
    js_value value = js_to_primitive(vm, js_argument(arguments, 0), JS_HINT_NUMBER);
    if (!js_is_number(value))
        return js_bigint_value(js_to_bigint(vm, value));
    double number = js_as_number(value);
    if (!isfinite(number) || number != trunc(number))
        js_throw_range_error(vm, "cannot convert %s to a BigInt: it is not whole",
                             js_describe(vm, value));
    return js_bigint_value(js_bigint_from_double(vm, number));
}

/* The variant says whether the result has a sign. */
static js_value bigint_truncate(js_vm *vm, const js_arguments *arguments)
{
    uint64_t bits = js_to_index(vm, js_argument(arguments, 0));
    js_bigint *integer = js_to_bigint(vm, js_argument(arguments, 1));
    return js_bigint_value(js_bigint_truncate(vm, integer, bits, arguments->variant));
}

static js_value bigint_value_of(js_vm *vm, const js_arguments *arguments)
{
    js_value integer = js_this_primitive(arguments, JS_KIND_BIGINT_WRAPPER);
    if (!js_is_bigint(integer))
        js_throw_wrong_this(vm, arguments, "a BigInt");
    return integer;
}

static js_value bigint_to_string(js_vm *vm, const js_arguments *arguments)
{
    js_bigint *integer = js_as_bigint(bigint_value_of(vm, arguments));
    return js_string_value(js_bigint_to_string(vm, integer, js_radix_argument(vm, arguments)));
}

static js_value bigint_to_locale_string(js_vm *vm, const js_arguments *arguments)
{
    return js_string_value(js_to_string(vm, bigint_value_of(vm, arguments)));
}

static const js_native_entry functions[] = {
    VARIANT("asIntN", bigint_truncate, 2, true),
    VARIANT("asUintN", bigint_truncate, 2, false),
};

static const js_native_entry methods[] = {
    METHOD("toLocaleString", bigint_to_locale_string, 0),
    METHOD("toString", bigint_to_string, 0),
    METHOD("valueOf", bigint_value_of, 0),
};

void js_install_bigint(js_vm *vm)
{
    js_object *prototype = js_new_intrinsic(vm, JS_BIGINT_PROTOTYPE);
    DEFINE_NATIVES(vm, js_define_constructor(vm, "BigInt", bigint_construct, 1, 0, prototype),
                   functions);
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_tag(vm, prototype, "BigInt");
}
