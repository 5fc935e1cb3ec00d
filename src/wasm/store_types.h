/* Defined types as a store knows them. Equivalent types of any of its modules have one key. */
#pragma once

#include "wasm/module.h"

/* A value type that means the same throughout a store. */
typedef struct exact_type {
    type_key key;    /* of the defined type that it names, if any */
    value_type type; /* whose number means nothing here */
    uint32_t offset; /* of a field */
} exact_type;

/* Every list of supertypes is padded with zeros to this length, so a cast to a type of less depth
 * needs no bounds check. */
enum { LEAST_SUPERTYPES = 8 };

/* A defined type that does not spell out its key, or the type of the exceptions of one tag. The
 * header of each object points to one of these. */
typedef struct runtime_type {
    uint8_t kind; /* as a defined type's; or HEAP_EXN; or HEAP_EXTERN, for a host's word in a box */
    uint32_t depth;
    uint32_t size; /* of a struct or an exception */
    uint32_t field_count;
    const exact_type *fields;
    const uint32_t *references; /* the offsets of the managed fields, but for an array's */
    uint32_t reference_count;
    weft_wasm_tag *tag;
    type_key supertypes[]; /* by depth, and itself last */
} runtime_type;

/* NULL if the key is spelled out. */
static inline const runtime_type *type_of_key(type_key key)
{
    return key % sizeof(type_key) ? NULL : (const runtime_type *)(uintptr_t)key;
}

/* `keys` are those of the types of a module, by number. */
static inline exact_type exact_type_of(const type_key *keys, value_type type)
{
    return (exact_type){names_defined_type(type) ? keys[type_number(type)] : NO_KEY, .type = type};
}

/* Subtyping, in constant time. */
bool wasm_key_matches(type_key a, type_key b);
bool wasm_exact_matches(exact_type a, exact_type b);

/* The rest allocate in the store's arena. */

/* Fills in `keys`, and adds to the store the types that are new to it. */
void wasm_register_types(weft_wasm_store *store, const defined_type *types, uint32_t count,
                         type_key *keys);

/* The function type of a signature that the host has given, with a copy of that. */
defined_type wasm_host_type(weft_wasm_store *store, weft_wasm_signature signature);

/* A type that is distinct from all others, with the fields of `model`. */
runtime_type *wasm_unique_type(weft_wasm_store *store, uint8_t kind, const defined_type *model,
                               const type_key *keys);

/* Another such type, which shares the fields of `first`. */
runtime_type *wasm_sibling_type(weft_wasm_store *store, const runtime_type *first);
