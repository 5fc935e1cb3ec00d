/* JSON.parse, and the JSON object. */
#include "js/builtins/json.h"
#include "js/builtins/proxy.h"
#include "js/text/number.h"

enum { END_OF_TEXT = 1 << 16, UNIT_DIGITS = 4 };

typedef struct parser {
    js_vm *vm;
    js_string *source;
    uint32_t at;
    js_list elements; /* of all open arrays, so that each is made at its exact size */
} parser;

static inline uint32_t peek(const parser *p)
{
    return p->at < js_string_length(p->source) ? js_string_at(p->source, p->at) : END_OF_TEXT;
}

static inline bool take(parser *p, uint32_t unit)
{
    bool is_there = peek(p) == unit;
    p->at += is_there;
    return is_there;
}

static _Noreturn void fail(const parser *p, const char *expected)
{
    js_vm *vm = p->vm;
    const char *found =
        peek(p) == END_OF_TEXT
            ? "the end"
            : js_describe(vm, js_string_value(js_string_from_unit(vm, (uint16_t)peek(p))));
    js_throw_error(vm, JS_SYNTAX_ERROR, "invalid JSON at position %u: expected %s, found %s", p->at,
                   expected, found);
}

static inline uint32_t skip_space(parser *p)
{
    uint32_t unit = peek(p);
    for (; unit == ' ' || unit == '\n' || unit == '\t' || unit == '\r'; unit = peek(p))
        p->at++;
    return unit;
}

static bool take_after_space(parser *p, uint32_t unit)
{
    skip_space(p);
    return take(p, unit);
}

/* Up to a quote or a backslash. */
static void skip_plain_units(parser *p)
{
    uint32_t at = p->at;
    for (; at < js_string_length(p->source); at++) {
        uint16_t unit = js_string_at(p->source, at);
        if (unit == '"' || unit == '\\' || unit < ' ')
            break;
    }
    p->at = at;
    if (peek(p) != '"' && peek(p) != '\\')
        fail(p, "the rest of a string");
}

static uint16_t parse_escape(parser *p)
{
    if (take(p, 'u')) {
        uint32_t unit = number_scan_hex(js_span(p->source), p->at, UNIT_DIGITS);
        if (unit == NO_INDEX)
            fail(p, "four hexadecimal digits");
        p->at += UNIT_DIGITS;
        return (uint16_t)unit;
    }
    for (uint32_t i = 0; JSON_ESCAPE_LETTERS[i]; i++) {
        if (take(p, (uint32_t)JSON_ESCAPE_LETTERS[i]))
            return (uint16_t)JSON_ESCAPED_UNITS[i];
    }
    fail(p, "an escape");
}

/* After the opening quote. */
static js_string *parse_string(parser *p, bool is_key)
{
    uint32_t start = p->at;
    skip_plain_units(p);
    if (take(p, '"'))
        return (is_key ? js_intern_substring : js_copy_substring)(p->vm, p->source, start,
                                                                  p->at - 1);
    js_builder text = {0};
    for (;;) {
        js_append_substring(p->vm, &text, p->source, start, p->at);
        if (take(p, '"'))
            return js_builder_finish(p->vm, &text);
        p->at++;
        js_append_unit(p->vm, &text, parse_escape(p));
        start = p->at;
        skip_plain_units(p);
    }
}

static void skip_digits(parser *p)
{
    if (peek(p) - '0' >= 10)
        fail(p, "a digit");
    while (peek(p) - '0' < 10)
        p->at++;
}

static js_value parse_number(parser *p)
{
    bool is_negative = take(p, '-');
    uint32_t start = p->at;
    if (!take(p, '0'))
        skip_digits(p);
    if (take(p, '.'))
        skip_digits(p);
    if (take(p, 'e') || take(p, 'E')) {
        if (!take(p, '+'))
            take(p, '-');
        skip_digits(p);
    }
    double number;
    number_scan_decimal(span_slice(js_span(p->source), start, p->at), &number);
    return js_number(is_negative ? -number : number);
}

static js_value parse_word(parser *p, const char *word, js_value value)
{
    for (const char *letter = word; *letter; letter++) {
        if (!take(p, (uint32_t)*letter))
            fail(p, word);
    }
    return value;
}

static js_value parse_value(parser *p);

static js_value parse_array(parser *p)
{
    if (take_after_space(p, ']'))
        return js_object_value(js_array_new(p->vm));
    uint32_t first = p->elements.count;
    do
        js_list_push(p->vm, &p->elements, parse_value(p));
    while (take_after_space(p, ','));
    if (!take(p, ']'))
        fail(p, "',' or ']'");
    js_object *array = js_array_from(p->vm, p->elements.items + first, p->elements.count - first);
    p->elements.count = first;
    return js_object_value(array);
}

static js_value parse_object(parser *p)
{
    js_object *object = js_object_new(p->vm);
    if (take_after_space(p, '}'))
        return js_object_value(object);
    do {
        if (!take_after_space(p, '"'))
            fail(p, "a name in double quotes");
        js_key key = js_key_from_string(p->vm, parse_string(p, true));
        if (!take_after_space(p, ':'))
            fail(p, "':'");
        js_define(p->vm, object, key, parse_value(p), JS_PLAIN);
    } while (take_after_space(p, ','));
    if (!take(p, '}'))
        fail(p, "',' or '}'");
    return js_object_value(object);
}

static js_value parse_value(parser *p)
{
    js_poll(p->vm);
    uint32_t first = skip_space(p);
    if (take(p, '"'))
        return js_string_value(parse_string(p, false));
    if (take(p, '{'))
        return parse_object(p);
    if (take(p, '['))
        return parse_array(p);
    if (first == '-' || first - '0' < 10)
        return parse_number(p);
    if (first == 't')
        return parse_word(p, "true", JS_TRUE);
    if (first == 'f')
        return parse_word(p, "false", JS_FALSE);
    if (first == 'n')
        return parse_word(p, "null", JS_NULL);
    fail(p, "a value");
}

static js_value revive(js_vm *vm, js_value reviver, js_object *holder, js_key key);

static void revive_in_place(js_vm *vm, js_value reviver, js_object *holder, js_key key)
{
    js_descriptor revived = js_data_descriptor(revive(vm, reviver, holder, key), JS_PLAIN);
    if (js_is_undefined(revived.value))
        js_delete(vm, holder, key, JS_OR_FALSE);
    else
        js_define_property(vm, holder, key, &revived, JS_OR_FALSE);
}

/* InternalizeJSONProperty. */
static js_value revive(js_vm *vm, js_value reviver, js_object *holder, js_key key)
{
    js_poll(vm);
    js_value value = js_get(vm, holder, key);
    js_object *object = js_as_object(value);
    if (js_is_array(vm, value)) {
        for (uint64_t i = 0, length = js_length_of(vm, object); i < length; i++)
            revive_in_place(vm, reviver, object, js_key_from_integer(vm, i));
    } else if (js_is_object(value)) {
        js_key_list keys = js_own_keys(vm, object, JS_STRING_KEYS | JS_ONLY_ENUMERABLE);
        for (uint32_t i = 0; i < keys.count; i++)
            revive_in_place(vm, reviver, object, keys.items[i]);
    }
    js_value values[] = {js_key_to_value(vm, key), value};
    return js_call(vm, reviver, js_object_value(holder), values, COUNT_OF(values));
}

js_value js_json_parse_text(js_vm *vm, js_string *text)
{
    parser p = {.vm = vm, .source = js_flatten(vm, text)};
    js_value value = parse_value(&p);
    if (skip_space(&p) != END_OF_TEXT)
        fail(&p, "the end");
    return value;
}

static js_value json_parse(js_vm *vm, const js_arguments *arguments)
{
    js_value value = js_json_parse_text(vm, js_string_argument(vm, arguments, 0));
    if (!js_is_callable(js_argument(arguments, 1)))
        return value;
    js_object *root = js_object_new(vm);
    js_key key = js_key_from_text(vm, "");
    js_define(vm, root, key, value, JS_PLAIN);
    return revive(vm, arguments->values[1], root, key);
}

static const js_native_entry functions[] = {
    METHOD("parse", json_parse, 2),
    METHOD("stringify", js_json_stringify, 3),
};

void js_install_json(js_vm *vm)
{
    js_object *json = js_object_new(vm);
    js_define_global(vm, "JSON", json);
    DEFINE_NATIVES(vm, json, functions);
    js_define_tag(vm, json, "JSON");
}
