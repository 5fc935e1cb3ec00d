/* Number. */
#include "js/text/number.h"

#include "js/builtins/builtins.h"
#include "js/objects/shape.h"

#include <float.h>
#include <math.h>

enum { DECIMAL = 10 };

static js_value ascii_value(js_vm *vm, const char *text, uint32_t length)
{
    return js_string_value(js_string_from_latin1(vm, (const uint8_t *)text, length));
}

static js_value number_construct(js_vm *vm, const js_arguments *arguments)
{
    js_value numeric = arguments->count > 0 ? js_to_numeric(vm, arguments->values[0]) : js_int32(0);
    double number =
        js_is_bigint(numeric) ? js_bigint_to_double(js_as_bigint(numeric)) : js_as_number(numeric);
    return js_wrap_if_new(vm, arguments, js_number(number), JS_NUMBER_PROTOTYPE);
}

enum { IS_NAN, IS_FINITE, IS_INTEGER, IS_SAFE_INTEGER };

static js_value number_classify(js_vm *vm, const js_arguments *arguments)
{
    (void)vm;
    if (!js_is_number(js_argument(arguments, 0)))
        return JS_FALSE;
    double number = js_as_number(arguments->values[0]);
    bool is_integer = isfinite(number) && number == trunc(number);
    const bool answers[] = {
        [IS_NAN] = isnan(number),
        [IS_FINITE] = isfinite(number),
        [IS_INTEGER] = is_integer,
        [IS_SAFE_INTEGER] = is_integer && fabs(number) <= (double)JS_MAX_SAFE_INTEGER,
    };
    return js_boolean(answers[arguments->variant]);
}

static js_value number_value_of(js_vm *vm, const js_arguments *arguments)
{
    js_value number = js_this_primitive(arguments, JS_KIND_NUMBER_WRAPPER);
    if (!js_is_number(number))
        js_throw_wrong_this(vm, arguments, "a number");
    return number;
}

static double this_number(js_vm *vm, const js_arguments *arguments)
{
    return js_as_number(number_value_of(vm, arguments));
}

static js_value plain_text(js_vm *vm, double number)
{
    return js_string_value(js_number_to_string(vm, number));
}

static uint32_t check_range(js_vm *vm, const js_arguments *arguments, double integer, uint32_t low,
                            uint32_t high)
{
    if (integer < low || integer > high)
        js_throw_range_error(vm, "%s needs a number from %u to %u", js_callee_name(vm, arguments),
                             low, high);
    return (uint32_t)integer;
}

static js_value number_to_string(js_vm *vm, const js_arguments *arguments)
{
    double number = this_number(vm, arguments);
    uint32_t radix = js_radix_argument(vm, arguments);
    if (radix == DECIMAL || !isfinite(number))
        return plain_text(vm, number);
    char text[NUMBER_LONG_TEXT_SIZE];
    return ascii_value(vm, text, number_format_radix(number, radix, text));
}

static js_value number_to_fixed(js_vm *vm, const js_arguments *arguments)
{
    static const double first_with_exponent = 1e21;
    double number = this_number(vm, arguments);
    uint32_t decimals = check_range(vm, arguments, js_to_integer(vm, js_argument(arguments, 0)), 0,
                                    NUMBER_MAX_PRECISION);
    if (!(fabs(number) < first_with_exponent))
        return plain_text(vm, number);
    char text[NUMBER_LONG_TEXT_SIZE];
    return ascii_value(vm, text, number_format_fixed(number, decimals, text));
}

static js_value number_to_exponential(js_vm *vm, const js_arguments *arguments)
{
    double number = this_number(vm, arguments);
    js_value given = js_argument(arguments, 0);
    double wanted = js_to_integer(vm, given);
    if (!isfinite(number))
        return plain_text(vm, number);
    uint32_t decimals = js_is_undefined(given)
                            ? NO_INDEX
                            : check_range(vm, arguments, wanted, 0, NUMBER_MAX_PRECISION);
    char text[NUMBER_LONG_TEXT_SIZE];
    return ascii_value(vm, text, number_format_exponential(number, decimals, text));
}

static js_value number_to_precision(js_vm *vm, const js_arguments *arguments)
{
    double number = this_number(vm, arguments);
    js_value given = js_argument(arguments, 0);
    double wanted = js_to_integer(vm, given);
    if (js_is_undefined(given) || !isfinite(number))
        return plain_text(vm, number);
    uint32_t digits = check_range(vm, arguments, wanted, 1, NUMBER_MAX_PRECISION);
    char text[NUMBER_LONG_TEXT_SIZE];
    return ascii_value(vm, text, number_format_precision(number, digits, text));
}

static js_value number_to_locale_string(js_vm *vm, const js_arguments *arguments)
{
    return plain_text(vm, this_number(vm, arguments));
}

static const js_constant constants[] = {
    {"EPSILON", DBL_EPSILON},         {"MAX_SAFE_INTEGER", (double)JS_MAX_SAFE_INTEGER},
    {"MAX_VALUE", DBL_MAX},           {"MIN_SAFE_INTEGER", -(double)JS_MAX_SAFE_INTEGER},
    {"MIN_VALUE", DBL_TRUE_MIN},      {"NaN", NAN},
    {"NEGATIVE_INFINITY", -INFINITY}, {"POSITIVE_INFINITY", INFINITY},
};

static const js_native_entry functions[] = {
    VARIANT("isFinite", number_classify, 1, IS_FINITE),
    VARIANT("isInteger", number_classify, 1, IS_INTEGER),
    VARIANT("isNaN", number_classify, 1, IS_NAN),
    VARIANT("isSafeInteger", number_classify, 1, IS_SAFE_INTEGER),
};

static const js_native_entry methods[] = {
    METHOD("toExponential", number_to_exponential, 1),
    METHOD("toFixed", number_to_fixed, 1),
    METHOD("toLocaleString", number_to_locale_string, 0),
    METHOD("toPrecision", number_to_precision, 1),
    METHOD("toString", number_to_string, 1),
    METHOD("valueOf", number_value_of, 0),
};

void js_install_number(js_vm *vm)
{
    static const char *const shared_with_global[] = {"parseFloat", "parseInt"};
    js_object *prototype = vm->intrinsics[JS_NUMBER_PROTOTYPE];
    js_object *constructor = js_define_constructor(vm, "Number", number_construct, 1, 0, prototype);
    DEFINE_NATIVES(vm, constructor, functions);
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_constants(vm, constructor, constants, COUNT_OF(constants));
    for (uint32_t i = 0; i < COUNT_OF(shared_with_global); i++) {
        js_key key = js_key_from_text(vm, shared_with_global[i]);
        js_define(vm, constructor, key, js_get(vm, vm->intrinsics[JS_GLOBAL_OBJECT], key),
                  JS_HIDDEN);
    }
}
