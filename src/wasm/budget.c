/* The accounts of a program's memory limit. */
#include "wasm/budget.h"
#include "base/common.h"
#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Beyond the limit, so that a memory that fills it can have the usual tables beside it. */
enum { TABLE_ALLOWANCE = 4 << 20 };

struct wasm_budget {
    atomic_uint owners;
    uint64_t limit;
    pthread_mutex_t lock;
    uint64_t spent[EXPENSE_KINDS];
};

wasm_budget *wasm_budget_new(uint64_t limit)
{
    wasm_budget *budget = malloc(sizeof *budget);
    if (budget)
        *budget = (wasm_budget){.owners = 1, .limit = limit, .lock = PTHREAD_MUTEX_INITIALIZER};
    return budget;
}

wasm_budget *wasm_budget_share(wasm_budget *budget)
{
    if (budget)
        budget->owners++;
    return budget;
}

void wasm_budget_release(wasm_budget *budget)
{
    if (!budget || --budget->owners > 0)
        return;
    pthread_mutex_destroy(&budget->lock);
    free(budget);
}

uint64_t wasm_budget_limit(const wasm_budget *budget)
{
    return budget ? budget->limit : UINT64_MAX;
}

/* Under the lock. */
static uint64_t counted_bytes(const wasm_budget *budget)
{
    uint64_t tables = budget->spent[EXPENSE_TABLES];
    return budget->spent[EXPENSE_DATA] + tables - MIN(tables, (uint64_t)TABLE_ALLOWANCE);
}

uint64_t wasm_budget_left(wasm_budget *budget)
{
    if (!budget)
        return UINT64_MAX;
    pthread_mutex_lock(&budget->lock);
    uint64_t left = budget->limit - counted_bytes(budget);
    pthread_mutex_unlock(&budget->lock);
    return left;
}

static bool try_charge(wasm_budget *budget, wasm_expense kind, uint64_t size)
{
    pthread_mutex_lock(&budget->lock);
    budget->spent[kind] += size;
    bool fits = counted_bytes(budget) <= budget->limit;
    if (!fits)
        budget->spent[kind] -= size;
    pthread_mutex_unlock(&budget->lock);
    return fits;
}

bool wasm_charge(wasm_budget *budget, wasm_expense kind, uint64_t size, weft_heap *heap)
{
    if (!budget || try_charge(budget, kind, size))
        return true;
    if (!heap)
        return false;
    weft_heap_collect(heap, WEFT_COLLECT_MAJOR);
    return try_charge(budget, kind, size);
}

void wasm_refund(wasm_budget *budget, wasm_expense kind, uint64_t size)
{
    if (!budget)
        return;
    pthread_mutex_lock(&budget->lock);
    budget->spent[kind] -= size;
    pthread_mutex_unlock(&budget->lock);
}

weft_error *wasm_refuse_charge(wasm_budget *budget, const char *what, uint64_t size)
{
    return weft_error_new(WEFT_LIMIT, "%s starts with %ju bytes: the limit is %ju, with %ju left",
                          what, (uintmax_t)size, (uintmax_t)wasm_budget_limit(budget),
                          (uintmax_t)wasm_budget_left(budget));
}
