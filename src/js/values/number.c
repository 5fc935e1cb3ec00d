/* The conversions between numbers and strings. */

#include "js/text/number.h"

#include "js/values/vm.h"

js_string *js_number_to_string(js_vm *vm, double number)
{
    js_value boxed = js_number(number);
    uint32_t place = js_is_int32(boxed) ? (uint32_t)boxed.bits
                                        : js_key_hash((js_key){boxed.bits ^ boxed.bits >> 32});
    js_number_text *recent = &vm->number_texts[place % JS_NUMBER_TEXTS];
    if (!js_identical(recent->number, boxed)) {
        char text[NUMBER_TEXT_SIZE];
        js_string *string =
            js_string_from_latin1(vm, (const uint8_t *)text, number_format(number, text));
        *recent = (js_number_text){boxed, string};
    }
    return recent->text;
}

double js_string_to_number(js_vm *vm, js_string *string)
{
    return number_from_text(js_span(js_flatten(vm, string)));
}
