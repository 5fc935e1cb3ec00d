/* The global functions on numbers. */
#include "js/builtins/builtins.h"
#include "js/text/number.h"

#include <math.h>

static js_value global_is_nan(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(isnan(js_number_argument(vm, arguments, 0)));
}

static js_value global_is_finite(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(isfinite(js_number_argument(vm, arguments, 0)));
}

static js_value global_parse_float(js_vm *vm, const js_arguments *arguments)
{
    return js_number(number_from_prefix(js_span(js_string_argument(vm, arguments, 0))));
}

static js_value global_parse_int(js_vm *vm, const js_arguments *arguments)
{
    /* A number in this range is written without an exponent. */
    js_value given = js_argument(arguments, 0);
    js_value base = js_argument(arguments, 1);
    double size = js_is_number(given) ? fabs(js_as_number(given)) : -1;
    if ((js_is_undefined(base) || js_identical(base, js_int32(10))) &&
        (size == 0 || (size >= 1e-6 && size < 0x1p53)))
        return js_number(size == 0 ? 0 : trunc(js_as_number(given)));
    js_string *string = js_string_argument(vm, arguments, 0);
    uint32_t radix = js_to_uint32(vm, js_argument(arguments, 1));
    return js_number(integer_from_prefix(js_span(string), radix));
}

static const js_native_entry functions[] = {
    METHOD("isFinite", global_is_finite, 1),
    METHOD("isNaN", global_is_nan, 1),
    METHOD("parseFloat", global_parse_float, 1),
    METHOD("parseInt", global_parse_int, 2),
};

void js_install_globals(js_vm *vm)
{
    DEFINE_NATIVES(vm, vm->intrinsics[JS_GLOBAL_OBJECT], functions);
}
