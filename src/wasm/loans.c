#include "wasm/loans.h"

#include "base/error.h"
#include "base/map.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LEAST_CAPACITY = 16 };

static uint32_t home_of(const wasm_loans *loans, uint64_t object)
{
    return (uint32_t)hash_number(object) & (loans->record_capacity - 1);
}

/* The object's record, or the free place for it. */
static loan_record *place_of(const wasm_loans *loans, uint64_t object)
{
    uint32_t at = home_of(loans, object);
    while (loans->records[at].reference && loans->records[at].reference != object)
        at = (at + 1) & (loans->record_capacity - 1);
    return &loans->records[at];
}

bool wasm_is_known(const wasm_loans *loans, uint64_t object)
{
    return loans->record_count && place_of(loans, object)->reference;
}

static bool grow_records(wasm_loans *loans)
{
    wasm_loans old = *loans;
    uint32_t capacity = MAX(2 * old.record_capacity, LEAST_CAPACITY);
    loan_record *records =
        capacity > old.record_capacity ? calloc(capacity, sizeof *records) : NULL;
    if (!records)
        return false;
    loans->records = records;
    loans->record_capacity = capacity;
    for (uint32_t i = 0; i < old.record_capacity; i++) {
        if (old.records[i].reference)
            *place_of(loans, old.records[i].reference) = old.records[i];
    }
    free(old.records);
    return true;
}

static bool grow_stack(wasm_loans *loans)
{
    uint32_t capacity = MAX(2 * loans->capacity, LEAST_CAPACITY);
    uint64_t *stack =
        capacity > loans->capacity ? reallocarray(loans->stack, capacity, sizeof *stack) : NULL;
    if (!stack)
        return false;
    loans->stack = stack;
    loans->capacity = capacity;
    return true;
}

/* An object that is on loan already is so for at least as long as this scope lasts. */
bool wasm_lend(wasm_loans *loans, uint64_t object)
{
    if (loans->record_count >= loans->record_capacity / 2 && !grow_records(loans))
        return false;
    loan_record *record = place_of(loans, object);
    if (record->is_lent)
        return true;
    if (loans->count == loans->capacity && !grow_stack(loans))
        return false;
    loans->record_count += !record->reference;
    record->reference = object;
    record->is_lent = true;
    loans->stack[loans->count++] = object;
    return true;
}

/* Each later record of the run that may stand in the hole moves there, and leaves a hole in turn.
 */
static void remove_if_unused(wasm_loans *loans, const loan_record *record)
{
    if (record->is_lent || record->holds || record->claims)
        return;
    uint32_t mask = loans->record_capacity - 1;
    uint32_t hole = (uint32_t)(record - loans->records);
    for (uint32_t at = (hole + 1) & mask; loans->records[at].reference; at = (at + 1) & mask) {
        if (((at - home_of(loans, loans->records[at].reference)) & mask) >= ((at - hole) & mask)) {
            loans->records[hole] = loans->records[at];
            hole = at;
        }
    }
    loans->records[hole] = (loan_record){0};
    loans->record_count--;
}

void wasm_end_loans(wasm_loans *loans)
{
    while (loans->count > loans->floor) {
        loan_record *record = place_of(loans, loans->stack[--loans->count]);
        record->is_lent = false;
        remove_if_unused(loans, record);
    }
}

void wasm_hold(wasm_loans *loans, uint64_t object)
{
    place_of(loans, object)->holds++;
}

bool wasm_release(wasm_loans *loans, uint64_t object)
{
    loan_record *record = place_of(loans, object);
    if (!record->holds)
        return false;
    record->holds--;
    remove_if_unused(loans, record);
    return true;
}

/* ---- Claims ----
 *
 * An error may be freed on another thread, or after its store, so it cannot touch the records. It
 * drops its claim into a box, which the store empties before each new claim and each collection.
 * The store and all claims that are still out own the box together. */

typedef struct claim {
    error_attachment attachment;
    uint64_t object;
    struct claim_box *box;
    struct claim *next; /* in the box */
} claim;

typedef struct claim_box {
    _Atomic(claim *) dropped;
    atomic_size_t owners;
} claim_box;

static void leave_box(claim_box *box)
{
    if (atomic_fetch_sub(&box->owners, 1) > 1)
        return;
    for (claim *each = box->dropped, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(box);
}

static void drop_claim(error_attachment *attachment)
{
    claim *ended = (claim *)attachment;
    claim_box *box = ended->box;
    claim *first = box->dropped;
    do
        ended->next = first;
    while (!atomic_compare_exchange_weak(&box->dropped, &first, ended));
    leave_box(box);
}

static void empty_box(wasm_loans *loans)
{
    for (claim *each = atomic_exchange(&loans->box->dropped, NULL), *next; each; each = next) {
        loan_record *record = place_of(loans, each->object);
        record->claims--;
        remove_if_unused(loans, record);
        next = each->next;
        free(each);
    }
}

bool wasm_claim(wasm_loans *loans, uint64_t object, weft_error *error)
{
    if (!loans->box) {
        loans->box = calloc(1, sizeof *loans->box);
        if (!loans->box)
            return false;
        loans->box->owners = 1;
    }
    claim *made = malloc(sizeof *made);
    if (!made)
        return false;
    *made = (claim){{drop_claim}, object, loans->box, NULL};
    loans->box->owners++;
    place_of(loans, object)->claims++;
    empty_box(loans);
    error_attach(error, &made->attachment);
    return true;
}

uint64_t wasm_claimed(const wasm_loans *loans, const weft_error *error)
{
    const error_attachment *attachment = error_attachment_of(error);
    if (!attachment || attachment->release != drop_claim)
        return 0;
    const claim *found = (const claim *)attachment;
    return found->box == loans->box ? found->object : 0;
}

/* ---- For the store ---- */

void wasm_trace_loans(weft_tracer *tracer, wasm_loans *loans)
{
    if (loans->box)
        empty_box(loans);
    for (uint32_t i = 0; i < loans->record_capacity && loans->record_count; i++)
        weft_trace_words(tracer, &loans->records[i].reference, 1);
}

void wasm_free_loans(wasm_loans *loans)
{
    if (loans->box)
        leave_box(loans->box);
    free(loans->records);
    free(loans->stack);
}
