/* Conversions and comparisons, in the standard's steps. */

#include "js/objects/code.h"
#include "js/objects/property.h"

#include <math.h>

enum { MAX_DESCRIBED_LENGTH = 40 };

bool js_to_boolean(js_value value)
{
    switch (js_tag_of(value)) {
    case JS_TAG_STRING:
        return js_string_length(js_as_string(value)) > 0;
    case JS_TAG_BOOLEAN:
    case JS_TAG_INT32:
        return js_as_int32(value) != 0;
    case JS_TAG_BIGINT:
        return !js_bigint_is_zero(js_as_bigint(value));
    case JS_TAG_SPECIAL:
        return false;
    case JS_TAG_DOUBLE:
        return fabs(js_as_double(value)) > 0;
    default:
        return true;
    }
}

js_value js_ordinary_to_primitive(js_vm *vm, js_object *object, js_hint hint)
{
    js_key names[] = {vm->names.valueOf, vm->names.toString};
    for (uint32_t i = 0; i < 2; i++) {
        js_value method = js_get(vm, object, names[i ^ (hint == JS_HINT_STRING)]);
        if (!js_is_callable(method))
            continue;
        js_value result = js_call(vm, method, js_object_value(object), NULL, 0);
        if (!js_is_object(result))
            return result;
    }
    js_throw_type_error(vm, "cannot convert the object to a primitive");
}

js_value js_to_primitive(js_vm *vm, js_value value, js_hint hint)
{
    if (!js_is_object(value))
        return value;
    js_value method = js_get_method(vm, value, vm->symbols.toPrimitive);
    if (js_is_undefined(method))
        return js_ordinary_to_primitive(vm, js_as_object(value), hint);
    js_key hints[] = {vm->names.default_, vm->names.number, vm->names.string};
    js_value name = js_key_to_value(vm, hints[hint]);
    js_value result = js_call(vm, method, value, &name, 1);
    if (js_is_object(result))
        js_throw_type_error(vm, "cannot convert the object to a primitive");
    return result;
}

double js_to_number_slowly(js_vm *vm, js_value value)
{
    value = js_to_primitive(vm, value, JS_HINT_NUMBER);
    if (js_is_number(value))
        return js_as_number(value);
    if (js_is_string(value))
        return js_string_to_number(vm, js_flatten(vm, js_as_string(value)));
    if (js_is_symbol(value) || js_is_bigint(value))
        js_throw_type_error(vm, "cannot convert %s to a number",
                            js_is_symbol(value) ? "a symbol" : "a BigInt");
    return js_is_undefined(value) ? (double)NAN : js_identical(value, JS_TRUE);
}

js_value js_to_numeric(js_vm *vm, js_value value)
{
    value = js_to_primitive(vm, value, JS_HINT_NUMBER);
    return js_is_bigint(value) || js_is_number(value) ? value : js_number(js_to_number(vm, value));
}

static js_bigint *read_bigint(js_vm *vm, js_value string)
{
    return js_bigint_from_text(vm, js_span(js_flatten(vm, js_as_string(string))));
}

js_bigint *js_to_bigint(js_vm *vm, js_value value)
{
    value = js_to_primitive(vm, value, JS_HINT_NUMBER);
    if (js_is_bigint(value))
        return js_as_bigint(value);
    if (js_is_boolean(value))
        return js_bigint_from_integer(vm, js_as_boolean(value));
    js_bigint *integer = js_is_string(value) ? read_bigint(vm, value) : NULL;
    if (!integer)
        js_throw_error(vm, js_is_string(value) ? JS_SYNTAX_ERROR : JS_TYPE_ERROR,
                       "cannot convert %s to a BigInt", js_describe(vm, value));
    return integer;
}

double js_to_integer(js_vm *vm, js_value value)
{
    if (js_is_int32(value))
        return js_as_int32(value);
    double number = js_to_number(vm, value);
    return isnan(number) ? 0 : trunc(number) + 0.0;
}

uint64_t js_to_length(js_vm *vm, js_value value)
{
    double integer = js_to_integer(vm, value);
    return integer <= 0 ? 0 : (uint64_t)MIN(integer, (double)JS_MAX_SAFE_INTEGER);
}

uint64_t js_to_index(js_vm *vm, js_value value)
{
    double integer = js_to_integer(vm, value);
    if (integer < 0 || integer > (double)JS_MAX_SAFE_INTEGER)
        js_throw_range_error(vm, "invalid index or length");
    return (uint64_t)integer;
}

int32_t js_wrap_large_double(double number)
{
    return isfinite(number) ? (int32_t)(uint32_t)(int64_t)fmod(number, 0x1p32) : 0;
}

js_string *js_to_string(js_vm *vm, js_value value)
{
    value = js_to_primitive(vm, value, JS_HINT_STRING);
    if (js_is_string(value))
        return js_flatten(vm, js_as_string(value));
    if (js_is_number(value))
        return js_number_to_string(vm, js_as_number(value));
    if (js_is_bigint(value))
        return js_bigint_to_string(vm, js_as_bigint(value), 10);
    if (js_is_symbol(value))
        js_throw_type_error(vm, "cannot convert a symbol to a string");
    js_key name = js_is_null(value)        ? vm->names.null
                  : js_is_undefined(value) ? vm->names.undefined
                  : js_as_boolean(value)   ? vm->names.true_
                                           : vm->names.false_;
    return js_as_string(js_key_to_value(vm, name));
}

js_string *js_to_rope(js_vm *vm, js_value value)
{
    value = js_to_primitive(vm, value, JS_HINT_STRING);
    return js_is_string(value) ? js_as_string(value) : js_to_string(vm, value);
}

js_object *js_to_object(js_vm *vm, js_value value)
{
    if (js_is_object(value))
        return js_as_object(value);
    if (js_is_nullish(value))
        js_throw_type_error(vm, "cannot convert %s to an object", js_describe(vm, value));
    return js_wrapper_new(vm, js_prototype_of_primitive(vm, value), value);
}

js_key js_to_key(js_vm *vm, js_value value)
{
    if (js_is_string(value))
        return js_key_from_string(vm, js_as_string(value));
    if (js_is_number(value)) {
        double number = js_as_number(value);
        if (number >= 0 && number <= JS_MAX_INDEX && (uint32_t)number == number)
            return js_index_key((uint32_t)number);
    }
    value = js_to_primitive(vm, value, JS_HINT_STRING);
    if (js_is_symbol(value))
        return js_symbol_key(js_as_symbol(value));
    return js_key_from_string(vm, js_to_string(vm, value));
}

bool js_strictly_equal(js_vm *vm, js_value a, js_value b)
{
    if (js_is_number(a) && js_is_number(b))
        return js_as_number(a) == js_as_number(b);
    if (js_is_string(a) && js_is_string(b))
        return js_string_equals(vm, js_as_string(a), js_as_string(b));
    if (js_is_bigint(a) && js_is_bigint(b))
        return js_bigint_compare(js_as_bigint(a), js_as_bigint(b)) == 0;
    return js_identical(a, b);
}

double js_compare_with_bigint(js_vm *vm, js_value a, js_value b)
{
    if (!js_is_bigint(a))
        return -js_compare_with_bigint(vm, b, a);
    if (js_is_bigint(b) || js_is_string(b)) {
        const js_bigint *other = js_is_bigint(b) ? js_as_bigint(b) : read_bigint(vm, b);
        return other ? js_bigint_compare(js_as_bigint(a), other) : (double)NAN;
    }
    double number = js_to_number(vm, b);
    return isnan(number) ? number : js_bigint_compare_double(js_as_bigint(a), number);
}

bool js_loosely_equal(js_vm *vm, js_value a, js_value b)
{
    if (js_is_nullish(a) || js_is_nullish(b))
        return js_is_nullish(a) && js_is_nullish(b);
    if (js_is_object(a) != js_is_object(b))
        return js_loosely_equal(vm, js_to_primitive(vm, a, JS_HINT_DEFAULT),
                                js_to_primitive(vm, b, JS_HINT_DEFAULT));
    if (js_tag_of(a) == js_tag_of(b) || js_is_symbol(a) || js_is_symbol(b))
        return js_strictly_equal(vm, a, b);
    if (js_is_bigint(a) || js_is_bigint(b))
        return js_compare_with_bigint(vm, a, b) == 0;
    return js_to_number(vm, a) == js_to_number(vm, b);
}

bool js_same_value_zero(js_vm *vm, js_value a, js_value b)
{
    return js_strictly_equal(vm, a, b) ||
           (js_is_double(a) && js_is_double(b) && isnan(js_as_double(a)) && isnan(js_as_double(b)));
}

bool js_same_value(js_vm *vm, js_value a, js_value b)
{
    if (js_is_number(a) && js_is_number(b) && js_as_number(a) == 0 && js_as_number(b) == 0)
        return !signbit(js_as_number(a)) == !signbit(js_as_number(b));
    return js_same_value_zero(vm, a, b);
}

bool js_inherits_from(js_vm *vm, js_object *object, js_value prototype)
{
    if (!js_is_object(prototype))
        js_throw_type_error(vm, "the right side of 'instanceof' has no prototype object");
    for (uint32_t steps = 0; object;) {
        object =
            js_is_exotic(object) ? js_next_prototype(vm, object, &steps) : object->shape->prototype;
        if (object == js_as_object(prototype))
            return true;
    }
    return false;
}

bool js_ordinary_has_instance(js_vm *vm, js_value constructor, js_value value)
{
    if (!js_is_callable(constructor))
        return false;
    js_object *function = js_as_object(constructor);
    if (js_kind_of(function) == JS_KIND_BOUND)
        return js_instance_of(vm, value, js_object_value(((js_bound *)function)->target));
    return js_is_object(value) &&
           js_inherits_from(vm, js_as_object(value), js_get(vm, function, vm->names.prototype));
}

bool js_instance_of(js_vm *vm, js_value value, js_value constructor)
{
    js_poll(vm);
    if (js_is_object(constructor)) {
        js_value method = js_get_method(vm, constructor, vm->symbols.hasInstance);
        if (!js_is_undefined(method))
            return js_to_boolean(js_call(vm, method, constructor, &value, 1));
    }
    if (!js_is_callable(constructor))
        js_throw_type_error(vm, "the right side of 'instanceof' is not callable");
    return js_ordinary_has_instance(vm, constructor, value);
}

static const char *enclose(js_vm *vm, const char *open, js_string *text, const char *close)
{
    js_builder builder = {0};
    js_append_ascii(vm, &builder, open);
    js_append_substring(vm, &builder, text, 0, MIN(js_string_length(text), MAX_DESCRIBED_LENGTH));
    if (js_string_length(text) > MAX_DESCRIBED_LENGTH)
        js_append_ascii(vm, &builder, "...");
    js_append_ascii(vm, &builder, close);
    return js_string_to_utf8(vm, js_builder_finish(vm, &builder), NULL);
}

const char *js_describe(js_vm *vm, js_value value)
{
    if (js_is_object(value))
        return js_is_callable(value)               ? "a function"
               : js_has_kind(value, JS_KIND_ARRAY) ? "an array"
                                                   : "an object";
    if (js_is_string(value))
        return enclose(vm, "\"", js_as_string(value), "\"");
    if (js_is_bigint(value))
        return js_bigint_bit_count(js_as_bigint(value)) > 3 * MAX_DESCRIBED_LENGTH
                   ? "a large BigInt"
                   : enclose(vm, "", js_to_string(vm, value), "n");
    if (js_is_symbol(value)) {
        js_string *description = js_as_symbol(value)->description;
        return enclose(vm, "Symbol(", description ? description : vm->empty_string, ")");
    }
    return js_string_to_utf8(vm, js_to_string(vm, value), NULL);
}

const char *js_key_to_utf8(js_vm *vm, js_key key)
{
    js_value value = js_key_to_value(vm, key);
    return js_is_symbol(value) ? js_describe(vm, value)
                               : js_string_to_utf8(vm, js_as_string(value), NULL);
}

js_value js_type_name(const js_vm *vm, js_type type)
{
    static const uint16_t offsets[JS_TYPE_COUNT] = {
        offsetof(js_vm, names.undefined), offsetof(js_vm, names.object),
        offsetof(js_vm, names.boolean),   offsetof(js_vm, names.number),
        offsetof(js_vm, names.string),    offsetof(js_vm, names.symbol),
        offsetof(js_vm, names.function),  offsetof(js_vm, names.bigint)};
    return (js_value){((const js_key *)((const uint8_t *)vm + offsets[type]))->bits};
}
