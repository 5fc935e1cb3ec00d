/* The conversions between numbers and strings. */

#include "js/text/number.h"

#include "js/values/vm.h"

/* The digits are written straight into the string. */
static js_string *spell_int32(js_vm *vm, int32_t integer)
{
    uint32_t rest = integer < 0 ? -(uint32_t)integer : (uint32_t)integer;
    uint32_t length = 1 + (integer < 0);
    for (uint64_t bound = 10; bound <= rest; bound *= 10)
        length++;
    if (length == 1)
        return js_string_from_unit(vm, (uint16_t)('0' + rest));
    uint8_t *units;
    js_string *string = js_string_new_narrow(vm, length, &units);
    units[0] = '-';
    for (; rest > 0; rest /= 10)
        units[--length] = (uint8_t)('0' + rest % 10);
    return string;
}

js_string *js_int32_to_string(js_vm *vm, int32_t integer)
{
    js_number_text *recent = &vm->number_texts[(uint32_t)integer % JS_NUMBER_TEXTS];
    if (!js_identical(recent->number, js_int32(integer))) {
        js_string *string = spell_int32(vm, integer);
        *recent = (js_number_text){js_int32(integer), string};
    }
    return recent->text;
}

js_string *js_number_to_string(js_vm *vm, double number)
{
    js_value boxed = js_number(number);
    if (js_is_int32(boxed))
        return js_int32_to_string(vm, js_as_int32(boxed));
    uint32_t place = js_key_hash((js_key){boxed.bits ^ boxed.bits >> 32});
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
