/* JavaScript values in 64 bits, and property keys.
 *
 * The top 16 bits are a tag. An object has tag 0, so its value is its address. A double is stored
 * with an offset that lifts it above every tag; that leaves room only for the NaNs that arithmetic
 * makes, so one that was read from memory goes through js_untrusted_double. */
#pragma once

#include "base/common.h"

typedef struct js_vm js_vm;
typedef struct js_object js_object;
typedef struct js_string js_string;
typedef struct js_symbol js_symbol;
typedef struct js_bigint js_bigint;

typedef struct js_value {
    uint64_t bits;
} js_value;

typedef enum js_tag {
    JS_TAG_OBJECT,
    JS_TAG_STRING,
    JS_TAG_SYMBOL,
    JS_TAG_INTERNAL, /* a cell that no script sees: a scope, a pair of accessors */
    JS_TAG_BOOLEAN,
    JS_TAG_SPECIAL,
    JS_TAG_INT32,
    JS_TAG_DOUBLE, /* and all above it */
    /* No tag is left for these, but a value that a script can see is never internal. */
    JS_TAG_BIGINT = JS_TAG_INTERNAL,
} js_tag;

#define JS_TAG_BITS(tag) ((uint64_t)(tag) << 48)
#define JS_ADDRESS_MASK (JS_TAG_BITS(1) - 1)

#define JS_FALSE ((js_value){JS_TAG_BITS(JS_TAG_BOOLEAN)})
#define JS_TRUE ((js_value){JS_TAG_BITS(JS_TAG_BOOLEAN) | 1})
#define JS_UNDEFINED ((js_value){JS_TAG_BITS(JS_TAG_SPECIAL)})
#define JS_NULL ((js_value){JS_TAG_BITS(JS_TAG_SPECIAL) | 1})
/* No value: a gap among dense elements, or a binding before its declaration has run. */
#define JS_HOLE ((js_value){JS_TAG_BITS(JS_TAG_SPECIAL) | 2})

#define JS_MAX_SAFE_INTEGER UINT64_C(9007199254740991)

static inline js_tag js_tag_of(js_value value)
{
    return (js_tag)MIN(value.bits >> 48, (uint64_t)JS_TAG_DOUBLE);
}

static inline bool js_identical(js_value a, js_value b)
{
    return a.bits == b.bits;
}

static inline bool js_is_object(js_value value)
{
    return value.bits >> 48 == JS_TAG_OBJECT;
}

static inline bool js_is_string(js_value value)
{
    return value.bits >> 48 == JS_TAG_STRING;
}

static inline bool js_is_symbol(js_value value)
{
    return value.bits >> 48 == JS_TAG_SYMBOL;
}

static inline bool js_is_bigint(js_value value)
{
    return value.bits >> 48 == JS_TAG_BIGINT;
}

static inline bool js_is_boolean(js_value value)
{
    return value.bits >> 48 == JS_TAG_BOOLEAN;
}

static inline bool js_is_int32(js_value value)
{
    return value.bits >> 48 == JS_TAG_INT32;
}

static inline bool js_is_double(js_value value)
{
    return value.bits >> 48 >= JS_TAG_DOUBLE;
}

static inline bool js_is_number(js_value value)
{
    return value.bits >> 48 >= JS_TAG_INT32;
}

static inline bool js_is_undefined(js_value value)
{
    return js_identical(value, JS_UNDEFINED);
}

static inline bool js_is_null(js_value value)
{
    return js_identical(value, JS_NULL);
}

static inline bool js_is_nullish(js_value value)
{
    return (value.bits | 1) == JS_NULL.bits;
}

static inline bool js_is_hole(js_value value)
{
    return js_identical(value, JS_HOLE);
}

static inline js_value js_boolean(bool truth)
{
    return (js_value){JS_TAG_BITS(JS_TAG_BOOLEAN) | truth};
}

static inline js_value js_int32(int32_t integer)
{
    return (js_value){JS_TAG_BITS(JS_TAG_INT32) | (uint32_t)integer};
}

static inline js_value js_double(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (js_value){bits + JS_TAG_BITS(JS_TAG_DOUBLE)};
}

static inline js_value js_untrusted_double(double number)
{
    return js_double(number == number ? number : __builtin_nan(""));
}

/* An int32 where that is exact. Both forms of a number mean the same; this one is faster to use. */
static inline js_value js_number(double number)
{
    if (number >= INT32_MIN && number <= INT32_MAX) {
        int32_t integer = (int32_t)number;
        if (js_identical(js_double(integer), js_double(number)))
            return js_int32(integer);
    }
    return js_double(number);
}

static inline js_value js_integer(int64_t integer)
{
    return integer == (int32_t)integer ? js_int32((int32_t)integer) : js_double((double)integer);
}

static inline js_value js_object_value(const js_object *object)
{
    return (js_value){(uintptr_t)object};
}

static inline js_value js_string_value(const js_string *string)
{
    return (js_value){JS_TAG_BITS(JS_TAG_STRING) | (uintptr_t)string};
}

static inline js_value js_symbol_value(const js_symbol *symbol)
{
    return (js_value){JS_TAG_BITS(JS_TAG_SYMBOL) | (uintptr_t)symbol};
}

static inline js_value js_bigint_value(const js_bigint *integer)
{
    return (js_value){JS_TAG_BITS(JS_TAG_BIGINT) | (uintptr_t)integer};
}

static inline js_value js_internal_value(const void *cell)
{
    return (js_value){JS_TAG_BITS(JS_TAG_INTERNAL) | (uintptr_t)cell};
}

static inline bool js_as_boolean(js_value value)
{
    return value.bits & 1;
}

static inline int32_t js_as_int32(js_value value)
{
    return (int32_t)(uint32_t)value.bits;
}

static inline double js_as_double(js_value value)
{
    uint64_t bits = value.bits - JS_TAG_BITS(JS_TAG_DOUBLE);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline double js_as_number(js_value value)
{
    return js_is_int32(value) ? js_as_int32(value) : js_as_double(value);
}

static inline void *js_as_cell(js_value value)
{
    return (void *)(uintptr_t)(value.bits & JS_ADDRESS_MASK);
}

static inline js_object *js_as_object(js_value value)
{
    return (js_object *)(uintptr_t)value.bits;
}

/* May be a rope: see js_flatten. */
static inline js_string *js_as_string(js_value value)
{
    return js_as_cell(value);
}

static inline js_symbol *js_as_symbol(js_value value)
{
    return js_as_cell(value);
}

static inline js_bigint *js_as_bigint(js_value value)
{
    return js_as_cell(value);
}

/* An array index (below 2^32 - 1), a symbol, or an interned string that spells no index. So equal
 * keys have equal bits. The tags are those of values. */
typedef struct js_key {
    uint64_t bits;
} js_key;

#define JS_MAX_INDEX (UINT32_MAX - 1)

static inline js_key js_index_key(uint32_t index)
{
    return (js_key){JS_TAG_BITS(JS_TAG_INT32) | index};
}

static inline js_key js_symbol_key(const js_symbol *symbol)
{
    return (js_key){js_symbol_value(symbol).bits};
}

static inline bool js_key_equals(js_key a, js_key b)
{
    return a.bits == b.bits;
}

static inline bool js_key_is_index(js_key key)
{
    return key.bits >> 48 == JS_TAG_INT32;
}

static inline bool js_key_is_symbol(js_key key)
{
    return key.bits >> 48 == JS_TAG_SYMBOL;
}

static inline uint32_t js_key_index(js_key key)
{
    return (uint32_t)key.bits;
}

static inline uint32_t js_key_hash(js_key key)
{
    return (uint32_t)(key.bits * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}
