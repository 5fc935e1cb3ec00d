/* References as compiled code holds them, and the objects in a store's heap.
 *
 * A managed reference is one word, whichever of anyref, externref and exnref it is. So converting
 * between the first two costs nothing.
 *
 *     0            null
 *     ...1         an i31, in the 31 bits above that one; the high half is zero
 *     ...10        a word of the host's that fits in 62 bits, with its sign
 *     ...000       the address of a struct, an array, an exception, or a box for a wider word
 */
#pragma once

#include "wasm/store_types.h"
#include "weft/heap.h"

enum { I31_BIT = 1, HOST_WORD_BIT = 2, IMMEDIATE_BITS = I31_BIT | HOST_WORD_BIT };

/* The heap's layouts. A cast to `struct` or `array` tests for a range of them. */
typedef enum object_layout {
    LAYOUT_PLAIN_STRUCT = 1, /* these two serve exceptions too */
    LAYOUT_STRUCT,
    LAYOUT_PLAIN_ARRAY,
    LAYOUT_ARRAY,
    LAYOUT_BOX,
} object_layout;

typedef struct wasm_object {
    uint64_t header;
    union {
        uint32_t length;    /* of an array */
        uint64_t host_word; /* of a box */
    };
} wasm_object;

_Static_assert(offsetof(wasm_object, length) == ARRAY_LENGTH_OFFSET &&
                   sizeof(wasm_object) == ARRAY_ELEMENTS_OFFSET,
               "an array's elements follow a wasm_object");

static inline bool is_object(uint64_t reference)
{
    return reference && !(reference & IMMEDIATE_BITS);
}

static inline wasm_object *object_of(uint64_t reference)
{
    return (wasm_object *)(uintptr_t)reference;
}

static inline const runtime_type *type_of_object(const wasm_object *object)
{
    return (const runtime_type *)(uintptr_t)(object->header >> WEFT_HEADER_LANGUAGE_SHIFT);
}

static inline uint64_t i31_reference(int32_t value)
{
    return (uint32_t)value << 1 | I31_BIT;
}

static inline uint64_t header_of_type(const runtime_type *type)
{
    bool has_references =
        type->kind == HEAP_ARRAY ? is_managed(type->fields[0].type) : type->reference_count > 0;
    uint64_t layout = type->kind == HEAP_EXTERN  ? LAYOUT_BOX
                      : type->kind == HEAP_ARRAY ? LAYOUT_PLAIN_ARRAY + has_references
                                                 : LAYOUT_PLAIN_STRUCT + has_references;
    return (uint64_t)(uintptr_t)type << WEFT_HEADER_LANGUAGE_SHIFT | layout;
}

/* What an instance keeps of a defined type or a tag, for its code. */
typedef struct type_slot {
    type_key key;    /* for a tag, the runtime_type of its exceptions */
    uint64_t header; /* of its objects */
} type_slot;

static inline type_slot slot_of_type(const runtime_type *type)
{
    return (type_slot){(uintptr_t)type, header_of_type(type)};
}

/* The fields of a struct or an exception, or the elements of an array. */
static inline uint32_t object_length(const wasm_object *object)
{
    const runtime_type *type = type_of_object(object);
    return type->kind == HEAP_ARRAY ? object->length : type->field_count;
}

/* The type and the offset of a field, or of an element. */
exact_type wasm_field_of(const wasm_object *object, uint32_t index);

/* A packed field is extended with zeros. */
weft_datum wasm_read_field(const wasm_object *object, uint32_t index);
void wasm_write_field(weft_wasm_store *store, wasm_object *object, uint32_t index,
                      weft_datum value);

/* Gives the store a heap, if it has none yet. */
weft_error *wasm_require_heap(weft_wasm_store *store);

/* An object of zeros, in the heap that the store must have. `length` is that of an array. */
weft_error *wasm_allocate(weft_wasm_store *store, const runtime_type *type, uint32_t length,
                          wasm_object **object);

/* The heap may use what the capped instances of its store leave of their caps. The first call adds
 * to that. The second takes from it for a linear memory, unless objects need the room. */
void wasm_grant_bytes(weft_wasm_store *store, uint64_t size);
bool wasm_claim_bytes(weft_wasm_store *store, uint64_t size);

/* ---- For compiled code, which has checked the arrays' bounds ----
 *
 * `heap` is NULL unless the stores must be reported to it. Those that give an int32_t give -1 if
 * the segment is too short. */

void wasm_fill_elements(uint8_t *first, uint32_t count, uint32_t size, uint64_t low, uint64_t high,
                        weft_heap *heap);
void wasm_copy_references(uint64_t *to, const uint64_t *from, size_t size, weft_heap *heap);

/* With a NULL `to`, these only check. `count` is in bytes for data. */
int32_t wasm_copy_data(uint8_t *to, weft_wasm_instance *instance, uint32_t segment, uint32_t source,
                       uint64_t count);
int32_t wasm_copy_elements(uint64_t *to, weft_wasm_instance *instance, uint32_t segment,
                           uint32_t source, uint64_t count);
