/* A cap on a whole program: on the memories, tables and objects of a store and of its threads.
 *
 * Whatever grows is charged first, and refunded when it is freed. The stores and the shared
 * memories own the budget together. Any thread may call these, and NULL is a budget without end. */
#pragma once

#include "weft/wasm.h"

typedef struct wasm_budget wasm_budget;

/* Tables are counted apart, since their first bytes are free. */
typedef enum wasm_expense { EXPENSE_DATA, EXPENSE_TABLES, EXPENSE_KINDS } wasm_expense;

/* NULL if the system has no memory. */
wasm_budget *wasm_budget_new(uint64_t limit);
wasm_budget *wasm_budget_share(wasm_budget *budget);
void wasm_budget_release(wasm_budget *budget);

uint64_t wasm_budget_limit(const wasm_budget *budget);
uint64_t wasm_budget_left(wasm_budget *budget);

/* False if it does not fit, even without the garbage of `heap`. That is NULL, or the heap of the
 * calling thread's store. */
bool wasm_charge(wasm_budget *budget, wasm_expense kind, uint64_t size, weft_heap *heap);
void wasm_refund(wasm_budget *budget, wasm_expense kind, uint64_t size);

/* For `what`, such as "a table", whose first `size` bytes could not be charged. */
weft_error *wasm_refuse_charge(wasm_budget *budget, const char *what, uint64_t size);
