/* The global functions that write and read percent escapes. */
#include "js/builtins/builtins.h"
#include "js/text/number.h"
#include "js/text/unicode.h"

enum { BYTE_DIGITS = 2, UNIT_DIGITS = 4, BYTE_ESCAPE_LENGTH = 1 + BYTE_DIGITS };
enum { COMPONENT, WHOLE_URI };

static bool is_among(uint32_t unit, const char *signs)
{
    return unit > 0 && unit <= MAX_ASCII && strchr(signs, (int)unit);
}

/* The signs that give a whole URI its structure. */
static bool is_reserved(const js_arguments *arguments, uint32_t unit)
{
    return arguments->variant == WHOLE_URI && is_among(unit, ";/?:@&=+$,#");
}

static bool is_alphanumeric(uint32_t unit)
{
    return digit_value(unit) != NOT_A_DIGIT;
}

static void append_escape(js_vm *vm, js_builder *text, uint32_t value, uint32_t digits)
{
    js_append_unit(vm, text, '%');
    if (digits == UNIT_DIGITS)
        js_append_unit(vm, text, 'u');
    while (digits-- > 0)
        js_append_unit(vm, text, (uint16_t) "0123456789ABCDEF"[value >> 4 * digits & 0xf]);
}

static js_value encode_uri(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_string_argument(vm, arguments, 0);
    js_builder text = {0};
    for (uint32_t i = 0; i < js_string_length(string); i++) {
        js_poll(vm);
        uint32_t code_point = js_string_at(string, i);
        if (is_alphanumeric(code_point) || is_among(code_point, "-_.!~*'()") ||
            is_reserved(arguments, code_point)) {
            js_append_unit(vm, &text, (uint16_t)code_point);
            continue;
        }
        code_point = span_code_point_at(js_span(string), i);
        if (is_surrogate(code_point))
            js_throw_error(vm, JS_URI_ERROR, "a URI cannot hold the lone surrogate at index %u", i);
        i += code_point >= FIRST_SUPPLEMENTARY;
        uint8_t bytes[MAX_UTF8_LENGTH];
        for (uint32_t b = 0, count = encode_utf8(code_point, bytes); b < count; b++)
            append_escape(vm, &text, bytes[b], BYTE_DIGITS);
    }
    return js_string_value(js_builder_finish(vm, &text));
}

/* Reads the escaped bytes of one character, and returns how many units they take. */
static uint32_t read_escaped_character(js_vm *vm, text_span text, uint32_t start,
                                       uint32_t *code_point)
{
    uint8_t bytes[MAX_UTF8_LENGTH];
    uint32_t count = 0;
    for (uint32_t at = start;
         count < MAX_UTF8_LENGTH && at < text.length && span_at(text, at) == '%';
         at += BYTE_ESCAPE_LENGTH) {
        uint32_t byte = number_scan_hex(text, at + 1, BYTE_DIGITS);
        if (byte == NO_INDEX)
            break;
        if (count == 0 && byte <= MAX_ASCII) {
            *code_point = byte;
            return BYTE_ESCAPE_LENGTH;
        }
        bytes[count++] = (uint8_t)byte;
    }
    uint32_t taken = count > 0 ? decode_utf8_strictly(bytes, count, code_point) : 0;
    if (taken == 0)
        js_throw_error(vm, JS_URI_ERROR, "the URI has a malformed escape at index %u", start);
    return taken * BYTE_ESCAPE_LENGTH;
}

static js_value decode_uri(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_string_argument(vm, arguments, 0);
    js_builder text = {0};
    for (uint32_t i = 0, length; i < js_string_length(string); i += length) {
        js_poll(vm);
        uint32_t code_point = js_string_at(string, i);
        length = 1;
        if (code_point != '%') {
            js_append_unit(vm, &text, (uint16_t)code_point);
            continue;
        }
        length = read_escaped_character(vm, js_span(string), i, &code_point);
        if (is_reserved(arguments, code_point))
            js_append_substring(vm, &text, string, i, i + length);
        else
            js_append_code_point(vm, &text, code_point);
    }
    return js_string_value(js_builder_finish(vm, &text));
}

static js_value escape(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_string_argument(vm, arguments, 0);
    js_builder text = {0};
    for (uint32_t i = 0; i < js_string_length(string); i++) {
        js_poll(vm);
        uint16_t unit = js_string_at(string, i);
        if (is_alphanumeric(unit) || is_among(unit, "@*_+-./"))
            js_append_unit(vm, &text, unit);
        else
            append_escape(vm, &text, unit, unit <= MAX_LATIN1 ? BYTE_DIGITS : UNIT_DIGITS);
    }
    return js_string_value(js_builder_finish(vm, &text));
}

static js_value unescape(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_string_argument(vm, arguments, 0);
    js_builder text = {0};
    for (uint32_t i = 0; i < js_string_length(string);) {
        js_poll(vm);
        uint32_t unit = js_string_at(string, i++);
        if (unit == '%' && i < js_string_length(string)) {
            bool is_long = js_string_at(string, i) == 'u';
            uint32_t digits = is_long ? UNIT_DIGITS : BYTE_DIGITS;
            uint32_t value = number_scan_hex(js_span(string), i + is_long, digits);
            if (value != NO_INDEX) {
                unit = value;
                i += is_long + digits;
            }
        }
        js_append_unit(vm, &text, (uint16_t)unit);
    }
    return js_string_value(js_builder_finish(vm, &text));
}

static const js_native_entry functions[] = {
    VARIANT("decodeURI", decode_uri, 1, WHOLE_URI),
    VARIANT("decodeURIComponent", decode_uri, 1, COMPONENT),
    VARIANT("encodeURI", encode_uri, 1, WHOLE_URI),
    VARIANT("encodeURIComponent", encode_uri, 1, COMPONENT),
    METHOD("escape", escape, 1),
    METHOD("unescape", unescape, 1),
};

void js_install_uri_functions(js_vm *vm)
{
    DEFINE_NATIVES(vm, vm->intrinsics[JS_GLOBAL_OBJECT], functions);
}
