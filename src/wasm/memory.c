/* Making, growing and freeing linear memories, and the host's access to them. */
#include "os/memory.h"
#include "base/error.h"
#include "wasm/instance.h"

#include <inttypes.h>
#include <unistd.h>

const char *wasm_fault_of_memory(wasm_limits pages)
{
    if (pages.has_maximum && pages.maximum < pages.minimum)
        return "size minimum must not be greater than maximum";
    uint64_t most = pages.has_maximum ? pages.maximum : pages.minimum;
    if (!pages.is_64 && most > WASM_MAX_PAGES)
        return "memory size must be at most 65536 pages (4GiB)";
    if (most > UINT64_MAX / WEFT_WASM_PAGE_SIZE + 1)
        return "memory size must be at most 2^48 pages";
    return pages.is_shared && !pages.has_maximum ? "shared memory must have maximum" : NULL;
}

static size_t room_before(size_t prefix)
{
    return align_up(MAX(prefix, sizeof(memory_sharing)), os_page_size());
}

/* The system often puts a reservation just below an aligned one. A round size then keeps the prefix
 * on the same side of a large power of two as the guest's stack. With that boundary between them,
 * the two get the same tag in the first cache of AMD's processors, and keep evicting each other. */
static size_t reserved_size(size_t prefix, bool is_64)
{
    enum { ROUND_SIZE = 2 << 20 };
    return align_up(room_before(prefix) + memory_span(is_64) + MEMORY_GUARD, ROUND_SIZE);
}

/* A program that asks for much at once usually wants one large table or buffer, where huge pages
 * spare it most of its TLB misses. Elsewhere, clearing them costs more than they save. */
static void advise_on_pages(uint8_t *start, uint64_t size)
{
    enum { LARGE_GROWTH = 8 << 20 };
    if (size >= LARGE_GROWTH)
        os_prefer_huge_pages(start, size);
}

/* Guests may race on a shared memory. ThreadSanitizer sees what the libc and WASI do there on their
 * behalf, but not the atomics of compiled code that order it. */
#ifdef __SANITIZE_THREAD__
void AnnotateBenignRaceSized(const char *file, int line, const volatile void *start, size_t size,
                             const char *reason);
#define allow_races(start, size) AnnotateBenignRaceSized(__FILE__, __LINE__, start, size, "guests")
#else
#define allow_races(start, size) ((void)0)
#endif

static wasm_budget *budget_of(weft_wasm_memory *memory)
{
    return is_shared_memory(memory) ? sharing_of(memory)->budget : memory->store->budget;
}

weft_error *wasm_memory_reserve(weft_wasm_store *store, wasm_limits pages, uint64_t byte_cap,
                                size_t prefix, weft_wasm_memory **memory)
{
    uint64_t most_bytes = MIN(memory_span(pages.is_64), byte_cap ? byte_cap : UINT64_MAX);
    uint64_t page_limit = most_bytes / WEFT_WASM_PAGE_SIZE;
    if (pages.minimum > page_limit)
        return weft_error_new(WEFT_LIMIT,
                              "the memory starts with %.0f bytes: the limit is %" PRIu64,
                              (double)pages.minimum * WEFT_WASM_PAGE_SIZE, most_bytes);

    uint64_t size = pages.minimum * WEFT_WASM_PAGE_SIZE;
    size_t reserved = reserved_size(prefix, pages.is_64);
    uint8_t *start = os_reserve(reserved);
    if (!start)
        return weft_error_new(WEFT_OUT_OF_MEMORY,
                              "cannot reserve %zu GiB of addresses for a memory: %s",
                              reserved >> 30, mapping_failure());
    if (!os_commit(start, room_before(prefix) + size)) {
        os_release(start, reserved);
        return weft_error_new(WEFT_OUT_OF_MEMORY,
                              "out of memory for a linear memory of %" PRIu64 " pages",
                              pages.minimum);
    }
    if (!wasm_charge(store->budget, EXPENSE_DATA, size, store->heap)) {
        os_release(start, reserved);
        return wasm_refuse_charge(store->budget, "the memory", size);
    }

    *memory = (weft_wasm_memory *)(start + room_before(prefix)) - 1;
    if (pages.is_shared) {
        *sharing_of(*memory) = (memory_sharing){.owners = 1,
                                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                                .budget = wasm_budget_share(store->budget)};
        allow_races(memory_bytes(*memory), most_bytes);
    }
    **memory = (weft_wasm_memory){
        .store = pages.is_shared ? NULL : store,
        .size = size,
        .maximum = pages.has_maximum ? pages.maximum : 0,
        .page_limit = (uint32_t)(pages.has_maximum ? MIN(pages.maximum, page_limit) : page_limit),
        .has_maximum = pages.has_maximum,
        .is_64 = pages.is_64,
        .is_capped = byte_cap && !pages.is_shared,
    };
    return NULL;
}

void wasm_memory_release(weft_wasm_memory *memory, size_t prefix)
{
    if (is_shared_memory(memory) && --sharing_of(memory)->owners > 0)
        return;
    wasm_refund(budget_of(memory), EXPENSE_DATA, memory->size);
    if (is_shared_memory(memory)) {
        wasm_budget_release(sharing_of(memory)->budget);
        pthread_mutex_destroy(&sharing_of(memory)->lock);
    }
    os_release(memory_bytes(memory) - room_before(prefix), reserved_size(prefix, memory->is_64));
}

static bool may_reach(const weft_wasm_memory *memory, uint64_t added_pages)
{
    return added_pages <= memory->page_limit - memory->size / WEFT_WASM_PAGE_SIZE;
}

/* The size rises last, so that no other thread finds pages that it cannot access yet. */
static int32_t grow(weft_wasm_memory *memory, uint64_t pages)
{
    uint64_t size = memory->size;
    uint64_t added = pages * WEFT_WASM_PAGE_SIZE;
    if (!may_reach(memory, pages) || (memory->is_capped && !wasm_claim_bytes(memory->store, added)))
        return -1;
    if (added && !os_commit(memory_bytes(memory) + size, added)) {
        if (memory->is_capped)
            wasm_grant_bytes(memory->store, added);
        return -1;
    }
    advise_on_pages(memory_bytes(memory) + size, added);
    memory->size = size + added;
    return (int32_t)(size / WEFT_WASM_PAGE_SIZE);
}

static int32_t grow_in_turn(weft_wasm_memory *memory, uint64_t pages)
{
    if (!is_shared_memory(memory))
        return grow(memory, pages);
    pthread_mutex_lock(&sharing_of(memory)->lock);
    int32_t before = grow(memory, pages);
    pthread_mutex_unlock(&sharing_of(memory)->lock);
    return before;
}

/* The charge may collect, so it is made outside a shared memory's lock. */
int32_t wasm_memory_grow(weft_wasm_memory *memory, weft_wasm_instance *instance, uint64_t pages)
{
    const weft_wasm_store *asker = instance ? instance->store : memory->store;
    uint64_t added = pages * WEFT_WASM_PAGE_SIZE;
    if (!may_reach(memory, pages) ||
        !wasm_charge(budget_of(memory), EXPENSE_DATA, added, asker ? asker->heap : NULL))
        return -1;
    int32_t before = grow_in_turn(memory, pages);
    if (before < 0)
        wasm_refund(budget_of(memory), EXPENSE_DATA, added);
    return before;
}

int32_t wasm_memory_init(weft_wasm_memory *memory, weft_wasm_instance *instance, uint32_t segment,
                         uint64_t target, uint32_t source, uint32_t count)
{
    uint8_t *span = weft_wasm_memory_span(memory, target, count);
    return span ? wasm_copy_data(span, instance, segment, source, count) : -1;
}

weft_error *weft_wasm_memory_new64(weft_wasm_store *store, weft_wasm_bounds64 pages,
                                   weft_wasm_memory **memory)
{
    *memory = NULL;
    const char *fault = wasm_fault_of_memory(pages);
    if (fault)
        return weft_error_new(WEFT_INVALID, "a memory's bounds are wrong: %s", fault);
    RETURN_IF_EXHAUSTED(store);
    vector_reserve(&store->memory, &store->host_memories, 1);
    weft_error *error = wasm_memory_reserve(store, pages, 0, 0, memory);
    if (!error)
        vector_push(&store->memory, &store->host_memories, *memory);
    return error;
}

weft_error *weft_wasm_memory_new(weft_wasm_store *store, weft_wasm_bounds pages,
                                 weft_wasm_memory **memory)
{
    return weft_wasm_memory_new64(store, limits_of_bounds(pages), memory);
}

weft_wasm_bounds64 weft_wasm_memory_bounds(const weft_wasm_memory *memory)
{
    if (!memory)
        return (weft_wasm_bounds64){.has_maximum = true};
    return (weft_wasm_bounds64){memory->size / WEFT_WASM_PAGE_SIZE, memory->maximum,
                                memory->has_maximum, memory->is_64, is_shared_memory(memory)};
}

uint64_t weft_wasm_memory_size(const weft_wasm_memory *memory)
{
    return memory ? memory->size : 0;
}

uint8_t *weft_wasm_memory_span(weft_wasm_memory *memory, uint64_t offset, uint64_t size)
{
    return memory && range_fits(offset, size, memory->size) ? memory_bytes(memory) + offset : NULL;
}

weft_error *weft_wasm_memory_read(weft_wasm_memory *memory, uint64_t offset, void *bytes,
                                  size_t size)
{
    const uint8_t *span = weft_wasm_memory_span(memory, offset, size);
    if (!span)
        return weft_trap_error(WEFT_TRAP_MEMORY_BOUNDS);
    if (size)
        memmove(bytes, span, size);
    return NULL;
}

weft_error *weft_wasm_memory_write(weft_wasm_memory *memory, uint64_t offset, const void *bytes,
                                   size_t size)
{
    uint8_t *span = weft_wasm_memory_span(memory, offset, size);
    if (!span)
        return weft_trap_error(WEFT_TRAP_MEMORY_BOUNDS);
    if (size)
        memmove(span, bytes, size);
    return NULL;
}

weft_error *weft_wasm_memory_grow(weft_wasm_memory *memory, uint32_t pages)
{
    if (!memory || wasm_memory_grow(memory, NULL, pages) < 0)
        return weft_error_new(WEFT_LIMIT, "the memory cannot grow by %u pages", pages);
    return NULL;
}
