/* The elements of the common typed arrays, inline for the interpreter. */
#pragma once

#include "js/objects/objects.h"

#define JS_LOAD_ELEMENT(type, bytes, index) \
    (*(type *)memcpy(&(type){0}, (bytes) + (size_t)(index) * sizeof(type), sizeof(type)))
#define JS_STORE_ELEMENT(type, bytes, index, value) \
    memcpy((bytes) + (size_t)(index) * sizeof(type), &(type){(type)(value)}, sizeof(type))

static inline __attribute__((always_inline)) js_value
js_load_typed(js_kind kind, const uint8_t *bytes, uint32_t index)
{
    switch (kind) {
    case JS_KIND_INT8_ARRAY:
        return js_int32((int8_t)bytes[index]);
    case JS_KIND_UINT8_ARRAY:
    case JS_KIND_UINT8_CLAMPED_ARRAY:
        return js_int32(bytes[index]);
    case JS_KIND_INT16_ARRAY:
        return js_int32(JS_LOAD_ELEMENT(int16_t, bytes, index));
    case JS_KIND_UINT16_ARRAY:
        return js_int32(JS_LOAD_ELEMENT(uint16_t, bytes, index));
    case JS_KIND_INT32_ARRAY:
        return js_int32(JS_LOAD_ELEMENT(int32_t, bytes, index));
    case JS_KIND_UINT32_ARRAY:
        return js_integer(JS_LOAD_ELEMENT(uint32_t, bytes, index));
    case JS_KIND_FLOAT32_ARRAY:
        return js_untrusted_double(JS_LOAD_ELEMENT(float, bytes, index));
    case JS_KIND_FLOAT64_ARRAY:
        return js_untrusted_double(JS_LOAD_ELEMENT(double, bytes, index));
    default:
        UNREACHABLE();
    }
}

static inline int32_t js_number_to_int32(js_value number)
{
    return js_is_int32(number) ? js_as_int32(number) : js_double_to_int32(js_as_double(number));
}

/* Ties round to even, and NaN gives 0. */
static inline uint8_t js_clamp_to_byte(double number)
{
    return number > 0 ? (uint8_t)__builtin_lrint(MIN(number, UINT8_MAX)) : 0;
}

static inline __attribute__((always_inline)) void js_store_typed(js_kind kind, uint8_t *bytes,
                                                                 uint32_t index, js_value number)
{
    switch (kind) {
    case JS_KIND_INT8_ARRAY:
    case JS_KIND_UINT8_ARRAY:
        bytes[index] = (uint8_t)js_number_to_int32(number);
        break;
    case JS_KIND_UINT8_CLAMPED_ARRAY:
        bytes[index] = js_clamp_to_byte(js_as_number(number));
        break;
    case JS_KIND_INT16_ARRAY:
    case JS_KIND_UINT16_ARRAY:
        JS_STORE_ELEMENT(uint16_t, bytes, index, js_number_to_int32(number));
        break;
    case JS_KIND_INT32_ARRAY:
    case JS_KIND_UINT32_ARRAY:
        JS_STORE_ELEMENT(int32_t, bytes, index, js_number_to_int32(number));
        break;
    case JS_KIND_FLOAT32_ARRAY:
        JS_STORE_ELEMENT(float, bytes, index, js_as_number(number));
        break;
    case JS_KIND_FLOAT64_ARRAY:
        JS_STORE_ELEMENT(double, bytes, index, js_as_number(number));
        break;
    default:
        UNREACHABLE();
    }
}
