/* Values as they cross between the host and a store.
 *
 * To the host, an externref is its own word, which may be anything; objects.h shows how a guest
 * holds it. A guest can also pass its own references off as externrefs. The host then sees the
 * address of an object, or an i31 behind a mark, and these are recognized when they come back. */
#include "base/error.h"
#include "wasm/instance.h"

/* The high half of an i31, as an externref. No address has it. */
#define EXTERNAL_I31 UINT64_C(0x7ff8313100000000)

/* ---- To the host ---- */

uint64_t wasm_host_word_of(uint64_t reference)
{
    if (reference & I31_BIT)
        return EXTERNAL_I31 | reference;
    if (reference & HOST_WORD_BIT)
        return (uint64_t)((int64_t)reference >> 2);
    if (reference && type_of_object(object_of(reference))->kind == HEAP_EXTERN)
        return object_of(reference)->host_word;
    return reference;
}

weft_error *wasm_lend_reference(weft_wasm_store *store, weft_wasm_value *value)
{
    uint64_t reference = (uint64_t)value->i64;
    if (value->type == WEFT_WASM_EXTERNREF)
        value->i64 = (int64_t)wasm_host_word_of(reference);
    if (!is_object(reference) || (uint64_t)value->i64 != reference ||
        wasm_lend(&store->loans, reference))
        return NULL;
    return error_out_of_memory();
}

/* ---- From the host ---- */

static weft_error *box_word(weft_wasm_store *store, uint64_t word, uint64_t *reference)
{
    weft_error *error = wasm_require_heap(store);
    if (error)
        return error;
    RETURN_IF_EXHAUSTED(store);
    if (!store->box_type)
        store->box_type = wasm_unique_type(store, HEAP_EXTERN,
                                           &(defined_type){.size = sizeof(wasm_object)}, NULL);
    wasm_object *box;
    weft_error *failure = wasm_allocate(store, store->box_type, 0, &box);
    if (failure)
        return failure;
    box->host_word = word;
    *reference = (uintptr_t)box;
    return NULL;
}

static bool is_external_object(const weft_wasm_store *store, uint64_t word)
{
    if (!is_object(word) || !wasm_is_known(&store->loans, word))
        return false;
    uint8_t kind = type_of_object(object_of(word))->kind;
    return kind == HEAP_STRUCT || kind == HEAP_ARRAY;
}

weft_error *wasm_reference_of_word(weft_wasm_store *store, uint64_t word, uint64_t *reference)
{
    uint64_t immediate = word << 2 | HOST_WORD_BIT;
    if (!word || is_external_object(store, word))
        *reference = word;
    else if (word == (EXTERNAL_I31 | (uint32_t)word | I31_BIT))
        *reference = (uint32_t)word;
    else if (wasm_host_word_of(immediate) == word)
        *reference = immediate;
    else
        return box_word(store, word, reference);
    return NULL;
}

weft_error *wasm_check_reference_of_host(const weft_wasm_store *store, uint64_t reference)
{
    if (is_object(reference) ? wasm_is_known(&store->loans, reference)
                             : !(reference & I31_BIT) || reference <= UINT32_MAX)
        return NULL;
    return weft_error_new(WEFT_INVALID, "the reference belongs to another store, or has expired "
                                        "because it was not held");
}

/* The least type of a reference that is not null, and that the host has passed as `shown`. */
static exact_type type_of_reference(weft_wasm_type shown, uint64_t reference)
{
    exact_type found = {.type = shown};
    if (shown == WEFT_WASM_FUNCREF) {
        found.key = ((const weft_wasm_function *)(uintptr_t)reference)->key;
    } else if (shown != WEFT_WASM_EXTERNREF && is_object(reference)) {
        const runtime_type *type = type_of_object(object_of(reference));
        found.type = type->kind == HEAP_EXTERN ? HEAP_ANY : type->kind;
        found.key =
            type->kind == HEAP_STRUCT || type->kind == HEAP_ARRAY ? (uintptr_t)type : NO_KEY;
    } else if (shown != WEFT_WASM_EXTERNREF) {
        found.type = reference & I31_BIT ? HEAP_I31 : HEAP_ANY;
    }
    if (found.key != NO_KEY)
        found.type = defined_reference(type_code(found.type), 0);
    found.type |= TYPE_NOT_NULL;
    return found;
}

bool wasm_has_type(uint64_t reference, weft_wasm_type shown, exact_type type)
{
    if (!reference)
        return is_nullable(type.type);
    return wasm_exact_matches(type_of_reference(shown, reference), type);
}

static weft_error *admit_function(weft_wasm_store *store, weft_wasm_function *function)
{
    if (!function)
        return NULL;
    if (function->store != store)
        return weft_error_new(WEFT_INVALID, "the funcref belongs to another store");
    return function->code ? NULL : wasm_give_entry(function);
}

static weft_error *admit_reference(weft_wasm_store *store, exact_type type, weft_wasm_type shown,
                                   weft_datum *datum)
{
    uint64_t reference = (uint64_t)datum->i64;
    weft_error *error = shown == WEFT_WASM_FUNCREF ? admit_function(store, datum->pointer)
                        : shown == WEFT_WASM_EXTERNREF
                            ? wasm_reference_of_word(store, reference, &reference)
                            : wasm_check_reference_of_host(store, reference);
    if (error)
        return error;
    if (!wasm_has_type(reference, shown, type))
        return weft_error_new(WEFT_INVALID,
                              reference ? "type mismatch: the %s is not of the type "
                                          "that the module declares"
                                        : "type mismatch: the %s must not be null",
                              weft_wasm_type_name(shown));
    datum->i64 = (int64_t)reference;
    return NULL;
}

weft_error *wasm_admit_value(weft_wasm_store *store, exact_type type, const weft_wasm_value *value,
                             weft_datum *datum)
{
    weft_wasm_type shown = wasm_top_type(type.type);
    if (value->type != shown)
        return weft_error_new(WEFT_INVALID, "type mismatch: expected %s, found %s",
                              weft_wasm_type_name(shown), weft_wasm_type_name(value->type));
    memcpy(datum->v128, value->v128, sizeof datum->v128);
    if (!is_reference_type(shown))
        return NULL;
    type.type = unpacked(type.type);
    return admit_reference(store, type, shown, datum);
}
