/* The global functions on numbers. */
#include "js/builtins/builtins.h"
#include "js/text/number.h"

#include <math.h>

enum { MIN_RADIX = 2, DECIMAL = 10, HEXADECIMAL = 16, MAX_RADIX = 36 };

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

static bool skip_prefix(text_span *text, const char *prefix)
{
    text_span part = span_of_latin1(prefix, (uint32_t)strlen(prefix));
    if (!span_matches_at(*text, 0, part))
        return false;
    *text = span_slice(*text, part.length, text->length);
    return true;
}

static js_value global_parse_int(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_string_argument(vm, arguments, 0);
    uint32_t radix = js_to_uint32(vm, js_argument(arguments, 1));
    text_span text = span_trim_start(js_span(string));
    bool is_negative = !skip_prefix(&text, "+") && skip_prefix(&text, "-");
    if ((radix == 0 || radix == HEXADECIMAL) &&
        (skip_prefix(&text, "0x") || skip_prefix(&text, "0X")))
        radix = HEXADECIMAL;
    if (radix == 0)
        radix = DECIMAL;
    double number;
    if (radix < MIN_RADIX || radix > MAX_RADIX || number_scan_integer(text, radix, &number) == 0)
        return js_double(NAN);
    return js_number(is_negative ? -number : number);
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
