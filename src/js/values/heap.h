/* The collected heap: non-moving mark and sweep.
 *
 * The C stack is scanned conservatively, so a local variable that points at or into a cell keeps it
 * alive, and C code registers no roots. Any allocation may collect. None returns NULL: past the
 * memory limit the script is terminated, by unwinding (error.h). So temporary memory belongs here
 * too, and not with malloc. */
#pragma once

#include "js/values/value.h"

typedef enum js_kind {
    JS_KIND_FREE,
    JS_KIND_BYTES,
    JS_KIND_VALUES,
    JS_KIND_STRING,
    JS_KIND_SYMBOL,
    JS_KIND_SHAPE,
    JS_KIND_TABLE,
    JS_KIND_CODE,
    JS_KIND_SCRIPT,
    JS_KIND_LAYOUT,
    /* Objects. */
    JS_KIND_OBJECT,
    JS_KIND_ARRAY,
    JS_KIND_ARGUMENTS,
    JS_KIND_ERROR,
    JS_KIND_BOOLEAN_WRAPPER, /* the four wrappers are js_wrapper */
    JS_KIND_NUMBER_WRAPPER,
    JS_KIND_STRING_WRAPPER,
    JS_KIND_SYMBOL_WRAPPER,
    JS_KIND_INSTANCE, /* of a js_class */
    JS_KIND_ARRAY_BUFFER,
    JS_KIND_INT8_ARRAY,
    JS_KIND_UINT8_ARRAY,
    JS_KIND_UINT8_CLAMPED_ARRAY,
    JS_KIND_INT16_ARRAY,
    JS_KIND_UINT16_ARRAY,
    JS_KIND_INT32_ARRAY,
    JS_KIND_UINT32_ARRAY,
    JS_KIND_FLOAT32_ARRAY,
    JS_KIND_FLOAT64_ARRAY,
    /* Callable objects. */
    JS_KIND_CLOSURE,
    JS_KIND_NATIVE,
    JS_KIND_BOUND,
} js_kind;

/* The first word of everything in the heap. */
typedef struct js_cell {
    uint8_t kind;    /* js_kind */
    uint8_t state;   /* the collector's */
    uint16_t flags;  /* the kind's own */
    uint32_t length; /* of a string; how many values fit in a js_values, or in an object's slots */
} js_cell;

/* `size` zeroed bytes that start with a js_cell. */
void *js_allocate_cell(js_vm *vm, js_kind kind, size_t size);

/* Zeroed bytes, aligned to 8, that the collector does not look into. */
void *js_allocate_bytes(js_vm *vm, size_t size);

/* Values that keep what they refer to alive. They start as zero bits, which is no valid value but
 * which the collector skips. */
js_value *js_allocate_values(js_vm *vm, size_t count);

typedef struct js_values {
    js_cell cell;
    js_value items[];
} js_values;

static inline js_values *js_values_of(const js_value *items)
{
    return (js_values *)((uintptr_t)items - sizeof(js_cell));
}

/* The items of a js_values that is held as an internal value. */
static inline js_value *js_as_items(js_value value)
{
    return ((js_values *)(uintptr_t)(value.bits - JS_TAG_BITS(JS_TAG_INTERNAL)))->items;
}

/* A growable array for locals and payloads. All zeros is empty. */
typedef struct js_list {
    js_value *items;
    uint32_t count;
} js_list;

void js_list_push(js_vm *vm, js_list *list, js_value value);

/* For mark hooks. Each takes NULL or zero bits too. */
void js_mark_value(js_vm *vm, js_value value);
void js_mark_cell(js_vm *vm, const void *cell);        /* an object, a string or a symbol */
void js_mark_allocation(js_vm *vm, const void *start); /* of js_allocate_bytes or _values */
