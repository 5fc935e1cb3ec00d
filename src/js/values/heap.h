/* JavaScript's cells, which live in a weft_heap and never move.
 *
 * The frames of C code are scanned conservatively, so a local variable that points at or into a
 * cell keeps it alive, and C code registers no roots. Any allocation may collect. None returns
 * NULL: past the memory limit the script is terminated, by unwinding (unwind.h). So temporary
 * memory belongs here too, and not with malloc.
 *
 * A store of a reference into a cell goes through js_store or JS_STORE (vm.h), since a minor
 * collection would otherwise free what only an old cell refers to:
 *
 *     js_store(vm, &array->elements[i], value);
 *     JS_STORE(vm, closure->home, object);
 *
 * The one exception is a cell that this C code has just allocated, for as long as a local variable
 * has pointed to it. `weft run --check-gc minor` finds a store that should have been reported. */
#pragma once

#include "js/values/unwind.h"
#include "weft/heap.h"

typedef enum js_kind {
    JS_KIND_FREE,
    JS_KIND_BYTES,
    JS_KIND_VALUES,
    JS_KIND_WEAK_VALUES, /* a js_values whose items become JS_HOLE when their cells die */
    JS_KIND_EPHEMERONS,  /* likewise, of keys and values: see weak_map.c */
    JS_KIND_STRING,
    JS_KIND_SYMBOL,
    JS_KIND_BIGINT,
    JS_KIND_SHAPE,
    JS_KIND_TABLE,
    JS_KIND_CODE,
    JS_KIND_BODY,
    JS_KIND_SCRIPT,
    JS_KIND_LAYOUT,
    /* Objects. */
    JS_KIND_OBJECT,
    JS_KIND_ARRAY,
    JS_KIND_ARGUMENTS,
    JS_KIND_ERROR,
    JS_KIND_BOOLEAN_WRAPPER, /* the five wrappers are js_wrapper */
    JS_KIND_NUMBER_WRAPPER,
    JS_KIND_STRING_WRAPPER,
    JS_KIND_BIGINT_WRAPPER,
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
    JS_KIND_FLOAT16_ARRAY,
    JS_KIND_BIGINT64_ARRAY,
    JS_KIND_BIGUINT64_ARRAY,
    JS_KIND_EXOTIC, /* of a js_exotic_class */
    /* Callable objects. */
    JS_KIND_CLOSURE,
    JS_KIND_NATIVE,
    JS_KIND_BOUND,
    JS_KIND_CALLABLE_EXOTIC,
    JS_KIND_COUNT,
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

/* The items of a js_values of that kind. They start as zero bits, which is no valid value but which
 * the collector skips. */
js_value *js_allocate_items(js_vm *vm, js_kind kind, size_t count);

/* Values that keep what they refer to alive. */
static inline js_value *js_allocate_values(js_vm *vm, size_t count)
{
    return js_allocate_items(vm, JS_KIND_VALUES, count);
}

typedef struct js_values {
    js_cell cell;
    js_value items[];
} js_values;

static inline js_values *js_values_of(const js_value *items)
{
    return (js_values *)((uintptr_t)items - sizeof(js_cell));
}

/* An internal value whose items are a copy of these. */
js_value js_record_new(js_vm *vm, const js_value *items, uint32_t count);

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

/* Frees all that is dead. */
void js_collect(js_vm *vm);

/* Terminates the script if `size` more bytes would not fit under the limit. */
void js_heap_require(js_vm *vm, size_t size);

/* No collection happens while vm->heap_pauses is above zero. Unwinding restores it. */
void js_set_heap_pauses(js_vm *vm, uint32_t count);

/* What ends a script whose allocation has failed for that reason. */
js_termination js_heap_termination(weft_status cause);
