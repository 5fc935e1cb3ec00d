/* Linear memories. Each is a reservation of addresses, of which the first pages are accessible, so
 * it never moves, and an access that is out of bounds faults:
 *
 *     weft_wasm_memory | size ... the rest of the span | guard
 *
 * Any 32-bit index lies within the span. A 64-bit one is compared with the span, which is a
 * constant, and never with the size. An offset and an access that together are below MEMORY_GUARD
 * need no check at all. */
#pragma once

#include "wasm/budget.h"
#include "wasm/limits.h"
#include "wasm/types.h"

#include <pthread.h>
#include <stdatomic.h>

#define MEMORY_GUARD ((uint64_t)1 << 31)

static inline uint64_t memory_span(bool is_64)
{
    return (uint64_t)(is_64 ? WASM_MAX_PAGES_64 : WASM_MAX_PAGES) * WEFT_WASM_PAGE_SIZE;
}

/* Its bytes begin where this ends. */
struct weft_wasm_memory {
    weft_wasm_store *store; /* NULL if it is shared */
    _Atomic uint64_t size;
    uint64_t maximum;
    uint32_t page_limit; /* the least of its maximum, weft's limit and the embedder's cap */
    bool has_maximum;
    bool is_64;
    bool is_capped; /* so that it shares its room with the store's heap and other memories */
};

/* A shared memory has this before it, and lives as long as any of its owners. */
typedef struct memory_sharing {
    atomic_uint owners;
    pthread_mutex_t lock; /* for growing, and for the list */
    struct waiter *first_waiter;
    wasm_budget *budget; /* of the store that made it */
    weft_wasm_memory memory;
} memory_sharing;

static inline uint8_t *memory_bytes(weft_wasm_memory *memory)
{
    return (uint8_t *)(memory + 1);
}

static inline bool is_shared_memory(const weft_wasm_memory *memory)
{
    return memory->store == NULL;
}

static inline memory_sharing *sharing_of(weft_wasm_memory *memory)
{
    return (memory_sharing *)memory_bytes(memory) - 1;
}

/* NULL if the specification allows such a memory, and else what is wrong with it. */
const char *wasm_fault_of_memory(wasm_limits pages);

/* Reserves a memory and at least `prefix` bytes before its first, which end with the
 * weft_wasm_memory. A `byte_cap` of 0 is none. */
weft_error *wasm_memory_reserve(weft_wasm_store *store, wasm_limits pages, uint64_t byte_cap,
                                size_t prefix, weft_wasm_memory **memory);
void wasm_memory_release(weft_wasm_memory *memory, size_t prefix);

/* ---- Called by compiled code. Where these can fail, they give -1. ---- */

/* `instance` is the one that asks, or NULL for the host. */
int32_t wasm_memory_grow(weft_wasm_memory *memory, weft_wasm_instance *instance, uint64_t pages);
int32_t wasm_memory_init(weft_wasm_memory *memory, weft_wasm_instance *instance, uint32_t segment,
                         uint64_t target, uint32_t source, uint32_t count);

/* The memory is shared, and the `size` bytes at `address` are within it and aligned. `timeout` is
 * in nanoseconds, and negative for none. An interrupt of the store does not return. */
int32_t wasm_memory_wait(weft_wasm_memory *memory, weft_wasm_instance *instance,
                         const uint8_t *address, uint32_t size, uint64_t expected, int64_t timeout);
int32_t wasm_memory_notify(weft_wasm_memory *memory, const uint8_t *address, uint32_t count);
