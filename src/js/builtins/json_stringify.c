/* JSON.stringify. */
#include "js/builtins/array_like.h"
#include "js/builtins/json.h"
#include "js/builtins/proxy.h"
#include "js/text/number.h"
#include "js/text/unicode.h"

#include <math.h>
#include <stdio.h>

enum { MAX_GAP = 10 };

typedef struct writer {
    js_vm *vm;
    js_builder text;
    js_value replacer;    /* a function, or undefined */
    js_key_list selected; /* the keys to write, if there are items */
    js_string *gap;
    js_list open; /* the objects that are being written */
} writer;

static void append_escape(writer *w, uint16_t unit)
{
    const char *known = unit > 0 && unit <= MAX_ASCII ? strchr(JSON_ESCAPED_UNITS, unit) : NULL;
    char escape[sizeof "\\uffff"] = "\\";
    if (known)
        escape[1] = JSON_ESCAPE_LETTERS[known - JSON_ESCAPED_UNITS];
    else
        snprintf(escape, sizeof escape, "\\u%04x", unit);
    js_append_ascii(w->vm, &w->text, escape);
}

/* Most strings need no escape, and fit as they are. */
static bool write_plain_string(js_builder *text, text_span units)
{
    if (units.is_wide || text->wide || (size_t)units.length + 2 > text->capacity - text->length)
        return false;
    uint8_t *next = text->units + text->length;
    *next++ = '"';
    for (const uint8_t *unit = units.narrow; unit < units.narrow + units.length; unit++) {
        if (*unit < ' ' || *unit == '"' || *unit == '\\')
            return false;
        *next++ = *unit;
    }
    *next = '"';
    text->length += units.length + 2;
    return true;
}

static void write_string(writer *w, js_string *string)
{
    text_span units = js_span(js_flatten(w->vm, string));
    if (write_plain_string(&w->text, units))
        return;
    js_append_unit(w->vm, &w->text, '"');
    uint32_t copied = 0;
    for (uint32_t i = 0; i < units.length; i++) {
        uint16_t unit = span_at(units, i);
        if (unit >= ' ' && unit != '"' && unit != '\\' && !is_surrogate(unit))
            continue;
        if (span_code_point_at(units, i) >= FIRST_SUPPLEMENTARY) {
            i++;
            continue;
        }
        js_poll(w->vm);
        js_append_substring(w->vm, &w->text, string, copied, i);
        append_escape(w, unit);
        copied = i + 1;
    }
    js_append_substring(w->vm, &w->text, string, copied, units.length);
    js_append_unit(w->vm, &w->text, '"');
}

static js_value unwrap(js_vm *vm, js_value value)
{
    if (js_has_kind(value, JS_KIND_NUMBER_WRAPPER))
        return js_number(js_to_number(vm, value));
    if (js_has_kind(value, JS_KIND_STRING_WRAPPER))
        return js_string_value(js_to_string(vm, value));
    if (js_has_kind(value, JS_KIND_BOOLEAN_WRAPPER) || js_has_kind(value, JS_KIND_BIGINT_WRAPPER))
        return ((js_wrapper *)js_as_object(value))->primitive;
    return value;
}

/* What is to be written for a property, or undefined. */
static js_value value_to_write(writer *w, js_object *holder, js_key key)
{
    js_vm *vm = w->vm;
    js_poll(vm);
    js_value value = js_key_is_index(key) ? js_get_index(vm, holder, js_key_index(key))
                                          : js_get(vm, holder, key);
    if (js_is_undefined(w->replacer) && (js_is_string(value) || js_is_number(value)))
        return value;
    if (js_is_object(value) || js_is_bigint(value)) {
        js_value to_json = js_get_of_value(vm, value, vm->names.toJSON);
        if (js_is_callable(to_json))
            value = js_call(vm, to_json, value, (js_value[]){js_key_to_value(vm, key)}, 1);
    }
    if (!js_is_undefined(w->replacer))
        value = js_call(vm, w->replacer, js_object_value(holder),
                        (js_value[]){js_key_to_value(vm, key), value}, 2);
    return js_is_symbol(value) || js_is_callable(value) ? JS_UNDEFINED : unwrap(vm, value);
}

static void break_line(writer *w)
{
    if (js_string_length(w->gap) == 0)
        return;
    js_append_unit(w->vm, &w->text, '\n');
    for (uint32_t i = 0; i < w->open.count; i++)
        js_append_string(w->vm, &w->text, w->gap);
}

static void begin_member(writer *w, uint32_t written)
{
    if (written > 0)
        js_append_unit(w->vm, &w->text, ',');
    break_line(w);
}

static void write_value(writer *w, js_value value);

/* These two return how many members they wrote. */
static uint32_t write_elements(writer *w, js_object *array)
{
    /* No string could hold more. */
    uint64_t claimed = js_length_of(w->vm, array);
    uint32_t length = (uint32_t)MIN(claimed, JS_MAX_INDEX);
    for (uint32_t i = 0; i < length; i++) {
        begin_member(w, i);
        write_value(w, value_to_write(w, array, js_index_key(i)));
    }
    return length;
}

static uint32_t write_properties(writer *w, js_object *object)
{
    js_key_list keys = w->selected.items
                           ? w->selected
                           : js_own_keys(w->vm, object, JS_STRING_KEYS | JS_ONLY_ENUMERABLE);
    uint32_t written = 0;
    for (uint32_t i = 0; i < keys.count; i++) {
        js_value value = value_to_write(w, object, keys.items[i]);
        if (js_is_undefined(value))
            continue;
        begin_member(w, written++);
        write_string(w, js_as_string(js_key_to_value(w->vm, keys.items[i])));
        js_append_unit(w->vm, &w->text, ':');
        if (js_string_length(w->gap) > 0)
            js_append_unit(w->vm, &w->text, ' ');
        write_value(w, value);
    }
    return written;
}

static void write_object(writer *w, js_value object)
{
    for (uint32_t i = 0; i < w->open.count; i++) {
        if (js_identical(w->open.items[i], object))
            js_throw_type_error(w->vm, "a circular structure cannot be written as JSON");
    }
    bool is_array = js_is_array(w->vm, object);
    js_append_unit(w->vm, &w->text, is_array ? '[' : '{');
    js_list_push(w->vm, &w->open, object);
    uint32_t written = (is_array ? write_elements : write_properties)(w, js_as_object(object));
    w->open.count--;
    if (written > 0)
        break_line(w);
    js_append_unit(w->vm, &w->text, is_array ? ']' : '}');
}

static void write_value(writer *w, js_value value)
{
    char digits[NUMBER_TEXT_SIZE];
    if (js_is_string(value))
        write_string(w, js_as_string(value));
    else if (js_is_object(value))
        write_object(w, value);
    else if (js_is_bigint(value))
        js_throw_type_error(w->vm, "a BigInt cannot be written as JSON");
    else if (js_is_number(value) && isfinite(js_as_number(value)))
        js_append_latin1(w->vm, &w->text, (uint8_t *)digits,
                         number_format(js_as_number(value), digits));
    else
        js_append_ascii(w->vm, &w->text,
                        !js_is_boolean(value)  ? "null"
                        : js_as_boolean(value) ? "true"
                                               : "false");
}

static js_key_list select_keys(js_vm *vm, js_object *names)
{
    js_object *seen = js_object_with_prototype(vm, NULL);
    js_list keys = {js_allocate_values(vm, 1), 0};
    for (uint64_t i = 0, length = js_length_of(vm, names); i < length; i++) {
        js_value name = js_element(vm, names, i);
        if (!js_is_string(name) && !js_is_number(name) &&
            !js_has_kind(name, JS_KIND_STRING_WRAPPER) &&
            !js_has_kind(name, JS_KIND_NUMBER_WRAPPER))
            continue;
        js_key key = js_key_from_string(vm, js_to_string(vm, name));
        if (!js_has_property(vm, seen, key))
            js_list_push(vm, &keys, (js_value){key.bits});
        js_define(vm, seen, key, JS_TRUE, JS_PLAIN);
    }
    return (js_key_list){(js_key *)keys.items, keys.count};
}

static js_string *gap_from(js_vm *vm, js_value space)
{
    if (js_is_string(space))
        return js_substring(vm, js_as_string(space), 0,
                            MIN(js_string_length(js_as_string(space)), MAX_GAP));
    uint64_t width = js_is_number(space) ? js_to_length(vm, space) : 0;
    return js_string_from_latin1(vm, (const uint8_t *)"          ", MIN(width, MAX_GAP));
}

js_value js_json_stringify(js_vm *vm, const js_arguments *arguments)
{
    js_value replacer = js_argument(arguments, 1);
    writer w = {.vm = vm, .replacer = js_is_callable(replacer) ? replacer : JS_UNDEFINED};
    if (!js_is_callable(replacer) && js_is_array(vm, replacer))
        w.selected = select_keys(vm, js_as_object(replacer));
    w.gap = gap_from(vm, unwrap(vm, js_argument(arguments, 2)));

    js_object *root = js_object_new(vm);
    js_key key = js_key_from_string(vm, js_empty_string(vm));
    js_define(vm, root, key, js_argument(arguments, 0), JS_PLAIN);
    js_value value = value_to_write(&w, root, key);
    if (js_is_undefined(value))
        return value;
    write_value(&w, value);
    return js_string_value(js_builder_finish(vm, &w.text));
}
