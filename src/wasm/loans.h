/* The objects that the host knows of. They are roots, and the only objects that it may hand back.
 *
 * Each time that the host is given an object, the object is lent until the end of a scope: a call
 * of a host function, or the time until a call into the store returns. The host may also hold one
 * for as long as it likes, and an error claims its exception until the error is freed. */
#pragma once

#include "base/common.h"
#include "weft/error.h"
#include "weft/heap.h"

typedef struct loan_record {
    uint64_t reference; /* 0 in a free place */
    uint32_t holds;
    uint32_t claims;
    bool is_lent;
} loan_record;

/* All zeros is empty. */
typedef struct wasm_loans {
    loan_record *records; /* a hash table, by reference */
    uint32_t record_count;
    uint32_t record_capacity;

    uint64_t *stack; /* what has been lent, scope after scope */
    uint32_t count;
    uint32_t capacity;
    uint32_t floor; /* where the innermost scope begins */

    struct claim_box *box; /* NULL until the first claim */
} wasm_loans;

bool wasm_is_known(const wasm_loans *loans, uint64_t object);

/* False if memory ran out. */
bool wasm_lend(wasm_loans *loans, uint64_t object);

/* Ends those of the innermost scope. */
void wasm_end_loans(wasm_loans *loans);

/* For an object that is known. Releasing gives false if it is not held. */
void wasm_hold(wasm_loans *loans, uint64_t object);
bool wasm_release(wasm_loans *loans, uint64_t object);

/* Keeps a known object so for as long as the error lasts. False if memory ran out. */
bool wasm_claim(wasm_loans *loans, uint64_t object, weft_error *error);

/* The object that the error claims from these loans, or 0. */
uint64_t wasm_claimed(const wasm_loans *loans, const weft_error *error);

void wasm_trace_loans(weft_tracer *tracer, wasm_loans *loans);
void wasm_free_loans(wasm_loans *loans);
