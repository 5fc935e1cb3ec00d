/* Strings of UTF-16 code units, symbols, and the keys made of them.
 *
 * A string is narrow (Latin-1 bytes) or wide; a wide one may hold only narrow units. Concatenation
 * makes a rope, whose units cannot be read until js_flatten. Only js_as_string, js_concatenate and
 * js_to_rope give ropes; all other functions return flat strings, and all with a `vm` accept ropes.
 */
#pragma once

#include "js/text/span.h"
#include "js/values/heap.h"
#include "js/values/unwind.h"

#define JS_MAX_STRING_LENGTH ((UINT32_C(1) << 30) - 1)

enum {
    JS_STRING_WIDE = 1,
    JS_STRING_INTERNED = 2,
    JS_STRING_FORWARDED = 4,     /* `owner` is the interned string of the same units */
    JS_STRING_BUFFER = 8,        /* holds the units of flattened ropes */
    JS_STRING_OUTGROWN = 16,     /* a buffer that has been copied to make room */
    JS_STRING_INDEX = 32,        /* an interned one that spells an index */
    JS_STRING_KEYWORD_SHIFT = 8, /* above here, the lexer notes which keyword it is */
};

struct js_string {
    js_cell cell;
    union { /* NULL in a rope */
        const uint8_t *narrow;
        const uint16_t *wide;
    };
    union {
        js_string *left;  /* of a rope */
        js_string *owner; /* of the units, unless they follow this header */
    };
    union {
        js_string *right;
        uint32_t hash; /* 0 until it is known */
    };
};

enum { JS_FLAT_HEADER_SIZE = offsetof(js_string, hash) + sizeof(uint32_t) };

enum { JS_SYMBOL_PRIVATE = 1 }; /* a private name, which no script can get at */

struct js_symbol {
    js_cell cell;
    js_string *description;  /* or NULL */
    js_string *registry_key; /* of Symbol.for, or NULL */
};

static inline uint32_t js_string_length(const js_string *string)
{
    return string->cell.length;
}

static inline bool js_string_is_wide(const js_string *string)
{
    return string->cell.flags & JS_STRING_WIDE;
}

static inline uint16_t js_string_at(const js_string *flat, uint32_t index)
{
    return js_string_is_wide(flat) ? flat->wide[index] : flat->narrow[index];
}

/* Whether a string is its own key. */
static inline bool js_string_is_name(const js_string *string)
{
    return (string->cell.flags & (JS_STRING_INTERNED | JS_STRING_INDEX)) == JS_STRING_INTERNED;
}

static inline text_span js_span(const js_string *flat)
{
    return (text_span){.narrow = flat->narrow,
                       .length = js_string_length(flat),
                       .is_wide = js_string_is_wide(flat)};
}

/* False if that shows without reading their units. */
static inline bool js_may_be_equal(const js_string *a, const js_string *b)
{
    return a == b || (js_string_length(a) == js_string_length(b) &&
                      !(a->cell.flags & b->cell.flags & JS_STRING_INTERNED));
}

/* memcpy, which is not worth calling for the few bytes that most strings have. */
static inline void js_copy_bytes(uint8_t *restrict to, const uint8_t *restrict from, size_t size)
{
    if (size > 16) {
        memcpy(to, from, size);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size > 0) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}

void js_flatten_rope(js_vm *vm, js_string *rope);

/* Flattens in place, and returns its argument. */
static inline js_string *js_flatten(js_vm *vm, js_string *string)
{
    if (UNLIKELY(!string->narrow))
        js_flatten_rope(vm, string);
    return string;
}

static inline void js_check_string_length(js_vm *vm, size_t length)
{
    if (length > JS_MAX_STRING_LENGTH)
        js_throw_past_limit(vm, "invalid string length");
}

/* All that make a string check its length. */
js_string *js_string_from_latin1(js_vm *vm, const uint8_t *units, size_t length);
js_string *js_string_from_utf16(js_vm *vm, const uint16_t *units, size_t length);
js_string *js_string_from_utf8(js_vm *vm, const char *bytes, size_t size);
js_string *js_string_from_text(js_vm *vm, const char *terminated_utf8);
js_string *js_string_from_unit(js_vm *vm, uint16_t unit);
js_string *js_empty_string(js_vm *vm);

/* Strings whose units the caller fills in at once. */
js_string *js_flat_new(js_vm *vm, size_t length, bool wide);
js_string *js_string_new_narrow(js_vm *vm, size_t length, uint8_t **units);

/* Terminated UTF-8 in the heap; a lone surrogate becomes U+FFFD. `size` may be NULL. */
const char *js_string_to_utf8(js_vm *vm, js_string *string, size_t *size);

js_string *js_concatenate(js_vm *vm, js_string *left, js_string *right);
js_string *js_concatenate_four(js_vm *vm, js_string *a, js_string *b, js_string *c, js_string *d);
js_string *js_substring(js_vm *vm, js_string *string, uint32_t start, uint32_t end);
js_string *js_copy_substring(js_vm *vm, js_string *flat, uint32_t start,
                             uint32_t end); /* never a slice */
bool js_string_equals(js_vm *vm, js_string *a, js_string *b);
int js_string_compare(js_vm *vm, js_string *a, js_string *b);
uint32_t js_string_hash(js_vm *vm, js_string *string);

/* All zeros is empty. It lives on the C stack and needs no freeing. */
typedef struct js_builder {
    uint8_t *units;
    uint32_t length;
    uint32_t capacity;
    bool wide;
} js_builder;

/* Makes room for a result about as long as `model`. */
void js_builder_expect(js_vm *vm, js_builder *builder, const js_string *model);

void js_append_unit_slowly(js_vm *vm, js_builder *builder, uint16_t unit);

static inline void js_append_unit(js_vm *vm, js_builder *builder, uint16_t unit)
{
    if (builder->length < builder->capacity && !builder->wide && unit <= UINT8_MAX)
        builder->units[builder->length++] = (uint8_t)unit;
    else
        js_append_unit_slowly(vm, builder, unit);
}

void js_append_code_point(js_vm *vm, js_builder *builder, uint32_t code_point);
void js_append_latin1(js_vm *vm, js_builder *builder, const uint8_t *units, size_t length);
void js_append_ascii(js_vm *vm, js_builder *builder, const char *terminated);
void js_append_string(js_vm *vm, js_builder *builder, js_string *string);
void js_append_substring(js_vm *vm, js_builder *builder, js_string *string, uint32_t start,
                         uint32_t end);

/* To use the builder again, set its length to 0. */
js_string *js_builder_finish(js_vm *vm, js_builder *builder);

js_string *js_int32_to_string(js_vm *vm, int32_t integer);
js_string *js_number_to_string(js_vm *vm, double number);
double js_string_to_number(js_vm *vm, js_string *string);

js_symbol *js_symbol_new(js_vm *vm, js_string *description);
js_symbol *js_private_name_new(js_vm *vm, js_string *description);

static inline bool js_key_is_private(js_key key)
{
    return js_key_is_symbol(key) &&
           js_as_symbol((js_value){key.bits})->cell.flags & JS_SYMBOL_PRIVATE;
}

js_string *js_intern(js_vm *vm, js_string *string);
js_string *js_intern_substring(js_vm *vm, js_string *flat, uint32_t start, uint32_t end);

/* The same, for a caller that has put the units through js_hash_unit (FNV-1a) as it read them. */
js_string *js_intern_hashed(js_vm *vm, js_string *flat, uint32_t start, uint32_t end,
                            uint32_t state);

#define JS_HASH_START UINT32_C(2166136261)

static inline uint32_t js_hash_unit(uint32_t state, uint32_t unit)
{
    return (state ^ unit) * UINT32_C(16777619);
}

js_key js_key_from_string(js_vm *vm, js_string *string);
js_key js_key_from_text(js_vm *vm, const char *terminated_utf8);
js_key js_key_from_integer(js_vm *vm, uint64_t integer); /* up to 2^53 */

/* A string or a symbol. */
js_value js_key_to_value(js_vm *vm, js_key key);
