/* The web's globals as a whole, and the small ones among them. */
#include "js/builtins/web/web.h"

#include "js/text/unicode.h"

void js_throw_web_error(js_vm *vm, const char *name, int32_t code, const char *message)
{
    js_object *prototype = js_object_with_prototype(vm, vm->intrinsics[JS_ERROR_PROTOTYPE]);
    js_define(vm, prototype, vm->names.name, js_text_value(vm, name), JS_HIDDEN);
    js_define_named(vm, prototype, "code", js_int32(code), JS_HIDDEN);
    js_throw(vm, js_object_value(js_error_new(vm, prototype, js_string_from_text(vm, message))));
}

/* ---- atob and btoa ---- */

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

enum { LETTER_BITS = 6, BYTE_BITS = 8, GROUP_LETTERS = 4, INVALID_CHARACTER_CODE = 5 };

static _Noreturn void throw_invalid(js_vm *vm, const char *message)
{
    js_throw_web_error(vm, "InvalidCharacterError", INVALID_CHARACTER_CODE, message);
}

static js_string *only_argument(js_vm *vm, const js_arguments *arguments)
{
    if (arguments->count == 0)
        js_throw_type_error(vm, "%s needs a string", js_callee_name(vm, arguments));
    return js_string_argument(vm, arguments, 0);
}

static js_value web_btoa(js_vm *vm, const js_arguments *arguments)
{
    js_string *bytes = only_argument(vm, arguments);
    js_builder text = {0};
    uint32_t bits = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < js_string_length(bytes); i++) {
        js_poll(vm);
        if (js_string_at(bytes, i) > MAX_LATIN1)
            throw_invalid(vm, "btoa takes only characters up to U+00FF");
        bits = bits << BYTE_BITS | js_string_at(bytes, i);
        for (count += BYTE_BITS; count >= LETTER_BITS; count -= LETTER_BITS)
            js_append_unit(vm, &text, (uint16_t)alphabet[(bits >> (count - LETTER_BITS)) % 64]);
    }
    if (count > 0)
        js_append_unit(vm, &text, (uint16_t)alphabet[(bits << (LETTER_BITS - count)) % 64]);
    while (text.length % GROUP_LETTERS)
        js_append_unit(vm, &text, '=');
    return js_string_value(js_builder_finish(vm, &text));
}

static js_value web_atob(js_vm *vm, const js_arguments *arguments)
{
    js_string *text = only_argument(vm, arguments);
    js_builder bytes = {0};
    uint32_t bits = 0;
    uint32_t count = 0;
    uint32_t letters = 0;
    uint32_t padding = 0;
    for (uint32_t i = 0; i < js_string_length(text); i++) {
        js_poll(vm);
        uint16_t unit = js_string_at(text, i);
        padding += unit == '=';
        if (unit == '=' || unit == ' ' || (unit >= '\t' && unit <= '\r' && unit != '\v'))
            continue;
        const char *letter = unit <= MAX_ASCII ? memchr(alphabet, unit, sizeof alphabet - 1) : NULL;
        if (!letter || padding > 0)
            throw_invalid(vm, "atob has found a character that is not base64");
        letters++;
        bits = bits << LETTER_BITS | (uint32_t)(letter - alphabet);
        for (count += LETTER_BITS; count >= BYTE_BITS; count -= BYTE_BITS)
            js_append_unit(vm, &bytes, (uint8_t)(bits >> (count - BYTE_BITS)));
    }
    if (letters % GROUP_LETTERS == 1 || padding > 2 ||
        (padding > 0 && (letters + padding) % GROUP_LETTERS))
        throw_invalid(vm, "atob has been given base64 of a wrong length");
    return js_string_value(js_builder_finish(vm, &bytes));
}

/* ---- Error.captureStackTrace ---- */

static js_value error_capture_stack_trace(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_object_argument(vm, arguments, 0);
    js_string *stack = js_stack_text(vm, object, js_argument(arguments, 1));
    js_define(vm, object, vm->names.stack, js_string_value(stack), JS_HIDDEN);
    return JS_UNDEFINED;
}

void js_define_web_globals(js_vm *vm)
{
    static const js_native_entry globals[] = {METHOD("atob", web_atob, 1),
                                              METHOD("btoa", web_btoa, 1)};
    static const js_native_entry of_error[] = {
        METHOD("captureStackTrace", error_capture_stack_trace, 2)};
    DEFINE_NATIVES(vm, vm->intrinsics[JS_GLOBAL_OBJECT], globals);
    DEFINE_NATIVES(vm, vm->intrinsics[JS_ERROR_CONSTRUCTOR], of_error);
    js_install_structured_clone(vm);
    js_defer_part(vm, JS_PART_ENCODING);
}
