/* String, but for the methods that take patterns and those that need Unicode's tables. */
#include "js/builtins/array_like.h"
#include "js/builtins/iterator.h"
#include "js/builtins/regexp.h"
#include "js/builtins/symbol.h"
#include "js/text/unicode.h"

#include <math.h>

static js_value string_construct(js_vm *vm, const js_arguments *arguments)
{
    js_value value = js_argument(arguments, 0);
    js_string *string = js_empty_string(vm);
    if (js_is_symbol(value) && !arguments->new_target)
        string = js_symbol_to_string(vm, js_as_symbol(value));
    else if (arguments->count > 0)
        string = arguments->new_target ? js_to_string(vm, value) : js_to_rope(vm, value);
    return js_wrap_if_new(vm, arguments, js_string_value(string), JS_STRING_PROTOTYPE);
}

static js_value string_from_char_code(js_vm *vm, const js_arguments *arguments)
{
    if (arguments->count == 1)
        return js_string_value(
            js_string_from_unit(vm, (uint16_t)js_to_int32(vm, arguments->values[0])));
    js_builder text = {0};
    for (uint32_t i = 0; i < arguments->count; i++)
        js_append_unit(vm, &text, (uint16_t)js_to_int32(vm, arguments->values[i]));
    return js_string_value(js_builder_finish(vm, &text));
}

static js_value string_from_code_point(js_vm *vm, const js_arguments *arguments)
{
    js_builder text = {0};
    for (uint32_t i = 0; i < arguments->count; i++) {
        double number = js_number_argument(vm, arguments, i);
        if (!(number >= 0 && number <= MAX_CODE_POINT) || number != trunc(number))
            js_throw_range_error(vm, "%s is not a code point", js_describe(vm, js_number(number)));
        js_append_code_point(vm, &text, (uint32_t)number);
    }
    return js_string_value(js_builder_finish(vm, &text));
}

static js_value string_raw(js_vm *vm, const js_arguments *arguments)
{
    js_object *cooked = js_to_object(vm, js_argument(arguments, 0));
    js_array_like raw = js_to_array_like(vm, js_get(vm, cooked, vm->names.raw));
    js_builder text = {0};
    for (uint64_t i = 0; i < raw.length; i++) {
        if (i > 0 && i < arguments->count)
            js_append_string(vm, &text, js_to_string(vm, arguments->values[i]));
        js_append_string(vm, &text, js_to_string(vm, js_element(vm, raw.object, i)));
    }
    return js_string_value(js_builder_finish(vm, &text));
}

static js_value string_value_of(js_vm *vm, const js_arguments *arguments)
{
    js_value string = js_this_primitive(arguments, JS_KIND_STRING_WRAPPER);
    if (!js_is_string(string))
        js_throw_wrong_this(vm, arguments, "a string");
    return string;
}

/* The first argument as an index into `string`, or NO_INDEX if it lies outside. */
static inline uint32_t index_argument(js_vm *vm, const js_arguments *arguments,
                                      const js_string *string)
{
    js_value position = js_argument(arguments, 0);
    uint32_t length = js_string_length(string);
    if (js_is_int32(position))
        return (uint32_t)js_as_int32(position) < length ? (uint32_t)js_as_int32(position)
                                                        : NO_INDEX;
    double index = js_to_integer(vm, position);
    return index >= 0 && index < length ? (uint32_t)index : NO_INDEX;
}

static js_value string_at(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    uint32_t length = js_string_length(string);
    uint32_t index = (uint32_t)js_index_from_either_end(vm, js_argument(arguments, 0), length);
    return index < length ? js_string_value(js_substring(vm, string, index, index + 1))
                          : JS_UNDEFINED;
}

static js_value string_char_at(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    uint32_t index = index_argument(vm, arguments, string);
    return js_string_value(index == NO_INDEX
                               ? js_empty_string(vm)
                               : js_string_from_unit(vm, js_string_at(string, index)));
}

static js_value string_char_code_at(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    uint32_t index = index_argument(vm, arguments, string);
    return index == NO_INDEX ? js_double(NAN) : js_int32(js_string_at(string, index));
}

static js_value string_code_point_at(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    uint32_t index = index_argument(vm, arguments, string);
    return index == NO_INDEX ? JS_UNDEFINED
                             : js_integer(span_code_point_at(js_span(string), index));
}

static js_value string_concat(js_vm *vm, const js_arguments *arguments)
{
    js_value first = arguments->this_value;
    js_string *string = js_is_string(first) ? js_as_string(first) : js_this_string(vm, arguments);
    for (uint32_t i = 0; i < arguments->count; i++)
        string = js_concatenate(vm, string, js_to_rope(vm, arguments->values[i]));
    return js_string_value(string);
}

/* A position from 0 to `length`, where a negative one is 0. */
static uint32_t clamp(js_vm *vm, js_value position, uint32_t length, uint32_t if_undefined)
{
    if (js_is_undefined(position))
        return if_undefined;
    if (js_is_int32(position))
        return MIN((uint32_t)MAX(js_as_int32(position), 0), length);
    double index = js_to_integer(vm, position);
    return index <= 0 ? 0 : index >= length ? length : (uint32_t)index;
}

static js_value index_value(uint32_t index)
{
    return js_int32(index == NO_INDEX ? -1 : (int32_t)index);
}

static js_value string_index_of(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    js_string *part = js_string_argument(vm, arguments, 0);
    uint32_t from = clamp(vm, js_argument(arguments, 1), js_string_length(string), 0);
    return index_value(span_find(js_span(string), js_span(part), from));
}

static js_value string_last_index_of(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    js_string *part = js_string_argument(vm, arguments, 0);
    double position = js_number_argument(vm, arguments, 1);
    uint32_t length = js_string_length(string);
    uint32_t from = isnan(position) ? length : clamp(vm, js_double(position), length, 0);
    return index_value(span_find_last(js_span(string), js_span(part), from));
}

enum { AT_START = 1, AT_END = 2, ANYWHERE };

/* `startsWith`, `endsWith` and `includes`. */
static js_value string_contains(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    if (js_is_object(js_argument(arguments, 0)) && js_is_regexp(vm, arguments->values[0]))
        js_throw_type_error(vm, "%s needs a string, not a regular expression",
                            js_callee_name(vm, arguments));
    js_string *part = js_string_argument(vm, arguments, 0);
    uint32_t length = js_string_length(string);
    uint32_t position =
        clamp(vm, js_argument(arguments, 1), length, arguments->variant == AT_END ? length : 0);
    if (arguments->variant == ANYWHERE)
        return js_boolean(span_find(js_span(string), js_span(part), position) != NO_INDEX);
    if (arguments->variant == AT_END) {
        if (js_string_length(part) > position)
            return JS_FALSE;
        position -= js_string_length(part);
    }
    return js_boolean(span_matches_at(js_span(string), position, js_span(part)));
}

static js_value string_slice(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    js_range range = js_range_arguments(vm, arguments, 0, js_string_length(string));
    return js_string_value(
        js_substring(vm, string, (uint32_t)range.start, (uint32_t)(range.start + range.count)));
}

static js_value string_substring(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    uint32_t length = js_string_length(string);
    uint32_t start = clamp(vm, js_argument(arguments, 0), length, 0);
    uint32_t end = clamp(vm, js_argument(arguments, 1), length, length);
    return js_string_value(js_substring(vm, string, MIN(start, end), MAX(start, end)));
}

static js_value string_substr(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    uint32_t start =
        (uint32_t)js_relative_index(vm, js_argument(arguments, 0), js_string_length(string), 0);
    uint32_t rest = js_string_length(string) - start;
    return js_string_value(
        js_substring(vm, string, start, start + clamp(vm, js_argument(arguments, 1), rest, rest)));
}

static js_value string_trim(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    text_span kept = js_span(string);
    if (arguments->variant & AT_START)
        kept = span_trim_start(kept);
    uint32_t start = js_string_length(string) - kept.length;
    if (arguments->variant & AT_END)
        kept = span_trim_end(kept);
    return js_string_value(js_substring(vm, string, start, start + kept.length));
}

/* Copies of `pattern`, cut off at `length`. */
static js_string *fill(js_vm *vm, js_string *pattern, double length)
{
    if (length > JS_MAX_STRING_LENGTH)
        js_throw_range_error(vm, "invalid string length");
    js_string *filled = js_empty_string(vm);
    js_string *power = pattern;
    for (uint32_t copies = (uint32_t)length / js_string_length(pattern); copies > 0; copies /= 2) {
        if (copies % 2)
            filled = js_concatenate(vm, filled, power);
        if (copies > 1)
            power = js_flatten(vm, js_concatenate(vm, power, power));
    }
    uint32_t rest = (uint32_t)length % js_string_length(pattern);
    return js_concatenate(vm, filled, js_substring(vm, pattern, 0, rest));
}

static js_value string_repeat(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    double count = js_to_integer(vm, js_argument(arguments, 0));
    if (count < 0 || isinf(count))
        js_throw_range_error(vm, "a string cannot be repeated %s times",
                             js_describe(vm, js_number(count)));
    uint32_t length = js_string_length(string);
    return js_string_value(length == 0 ? string : fill(vm, string, count * length));
}

static js_value string_pad(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    double missing = (double)js_to_length(vm, js_argument(arguments, 0)) - js_string_length(string);
    if (missing <= 0)
        return js_string_value(string);
    js_string *pattern = js_is_undefined(js_argument(arguments, 1))
                             ? js_string_from_unit(vm, ' ')
                             : js_string_argument(vm, arguments, 1);
    js_string *padding = js_string_length(pattern) == 0 ? pattern : fill(vm, pattern, missing);
    return js_string_value(arguments->variant == AT_START ? js_concatenate(vm, padding, string)
                                                          : js_concatenate(vm, string, padding));
}

/* The first lone surrogate from `index` on, or else the end. */
static uint32_t find_lone_surrogate(text_span text, uint32_t index)
{
    for (uint32_t character; text.is_wide && index < text.length; index += utf16_length(character))
        if (is_surrogate(character = span_code_point_at(text, index)))
            return index;
    return text.length;
}

static js_value string_is_well_formed(js_vm *vm, const js_arguments *arguments)
{
    text_span text = js_span(js_this_string(vm, arguments));
    return js_boolean(find_lone_surrogate(text, 0) == text.length);
}

static js_value string_to_well_formed(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    js_builder text = {0};
    uint32_t copied = 0;
    for (uint32_t lone;
         (lone = find_lone_surrogate(js_span(string), copied)) < js_string_length(string);
         copied = lone + 1) {
        js_append_substring(vm, &text, string, copied, lone);
        js_append_unit(vm, &text, REPLACEMENT_CHARACTER);
    }
    if (copied == 0)
        return js_string_value(string);
    js_append_substring(vm, &text, string, copied, js_string_length(string));
    return js_string_value(js_builder_finish(vm, &text));
}

/* Annex B's methods that wrap a string in an element of HTML. */
static const struct {
    const char *name;
    const char *tag;
    const char *attribute; /* or NULL */
} elements[] = {
    {"anchor", "a", "name"},      {"big", "big", NULL},       {"blink", "blink", NULL},
    {"bold", "b", NULL},          {"fixed", "tt", NULL},      {"fontcolor", "font", "color"},
    {"fontsize", "font", "size"}, {"italics", "i", NULL},     {"link", "a", "href"},
    {"small", "small", NULL},     {"strike", "strike", NULL}, {"sub", "sub", NULL},
    {"sup", "sup", NULL},
};

static js_value string_in_element(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    js_builder text = {0};
    js_append_unit(vm, &text, '<');
    js_append_ascii(vm, &text, elements[arguments->variant].tag);
    if (elements[arguments->variant].attribute) {
        js_value value =
            js_replace_text(vm, js_string_argument(vm, arguments, 0), js_string_from_unit(vm, '"'),
                            js_text_value(vm, "&quot;"), true);
        js_append_unit(vm, &text, ' ');
        js_append_ascii(vm, &text, elements[arguments->variant].attribute);
        js_append_ascii(vm, &text, "=\"");
        js_append_string(vm, &text, js_as_string(value));
        js_append_unit(vm, &text, '"');
    }
    js_append_unit(vm, &text, '>');
    js_append_string(vm, &text, string);
    js_append_ascii(vm, &text, "</");
    js_append_ascii(vm, &text, elements[arguments->variant].tag);
    js_append_unit(vm, &text, '>');
    return js_string_value(js_builder_finish(vm, &text));
}

static js_value string_iterate(js_vm *vm, const js_arguments *arguments)
{
    return js_string_iterator_new(vm, js_this_string(vm, arguments));
}

static const js_native_entry functions[] = {
    METHOD("fromCharCode", string_from_char_code, 1),
    METHOD("fromCodePoint", string_from_code_point, 1),
    METHOD("raw", string_raw, 1),
};

static const js_native_entry methods[] = {
    METHOD("at", string_at, 1),
    METHOD("charAt", string_char_at, 1),
    METHOD("charCodeAt", string_char_code_at, 1),
    METHOD("codePointAt", string_code_point_at, 1),
    METHOD("concat", string_concat, 1),
    VARIANT("endsWith", string_contains, 1, AT_END),
    VARIANT("includes", string_contains, 1, ANYWHERE),
    METHOD("indexOf", string_index_of, 1),
    METHOD("isWellFormed", string_is_well_formed, 0),
    METHOD("lastIndexOf", string_last_index_of, 1),
    VARIANT("padEnd", string_pad, 1, AT_END),
    VARIANT("padStart", string_pad, 1, AT_START),
    METHOD("repeat", string_repeat, 1),
    METHOD("slice", string_slice, 2),
    VARIANT("startsWith", string_contains, 1, AT_START),
    METHOD("substr", string_substr, 2),
    METHOD("substring", string_substring, 2),
    METHOD("toString", string_value_of, 0),
    METHOD("toWellFormed", string_to_well_formed, 0),
    VARIANT("trim", string_trim, 0, AT_START | AT_END),
    VARIANT("trimEnd", string_trim, 0, AT_END),
    VARIANT("trimStart", string_trim, 0, AT_START),
    METHOD("valueOf", string_value_of, 0),
    METHOD("[Symbol.iterator]", string_iterate, 0),
};

void js_install_string(js_vm *vm)
{
    js_object *prototype = vm->intrinsics[JS_STRING_PROTOTYPE];
    js_object *constructor = js_define_constructor(vm, "String", string_construct, 1, 0, prototype);
    DEFINE_NATIVES(vm, constructor, functions);
    DEFINE_NATIVES(vm, prototype, methods);
    for (uint32_t i = 0; i < COUNT_OF(elements); i++)
        js_define_natives(vm, prototype,
                          &(js_native_entry)VARIANT(elements[i].name, string_in_element,
                                                    elements[i].attribute != NULL, (int32_t)i),
                          1);
    js_define_alias(vm, prototype, js_key_from_text(vm, "trimLeft"), "trimStart");
    js_define_alias(vm, prototype, js_key_from_text(vm, "trimRight"), "trimEnd");
}
