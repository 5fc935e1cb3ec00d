/* Linear memories: a reservation of addresses, of which the first pages are accessible. */
#include "os/memory.h"
#include "base/error.h"
#include "wasm/instance.h"
#include "wasm/limits.h"

#include <sys/mman.h>
#include <unistd.h>

static size_t whole_pages(size_t size)
{
    return align_up(size, (size_t)getpagesize());
}

weft_error *wasm_memory_reserve(weft_wasm_store *store, weft_wasm_bounds pages, uint64_t byte_cap,
                                size_t prefix, weft_wasm_memory **memory)
{
    uint64_t size = (uint64_t)pages.minimum * WEFT_WASM_PAGE_SIZE;
    uint32_t page_limit = pages.has_maximum ? pages.maximum : WASM_MAX_PAGES;
    if (byte_cap)
        page_limit = (uint32_t)MIN(page_limit, byte_cap / WEFT_WASM_PAGE_SIZE);
    if (pages.minimum > page_limit)
        return weft_error_new(WEFT_LIMIT, "the memory starts with %llu bytes: the limit is %llu",
                              (unsigned long long)size, (unsigned long long)byte_cap);

    prefix = whole_pages(prefix);
    size_t reserved = prefix + MEMORY_SPAN + MEMORY_GUARD;
    uint8_t *start = os_reserve(reserved);
    if (!start)
        return weft_error_new(WEFT_OUT_OF_MEMORY,
                              "cannot reserve 6 GiB of addresses for a memory: %s",
                              mapping_failure());
    if (!os_commit(start, prefix + size)) {
        os_release(start, reserved);
        return weft_error_new(WEFT_OUT_OF_MEMORY, "out of memory for a linear memory of %u pages",
                              pages.minimum);
    }
    *memory = (weft_wasm_memory *)(start + prefix) - 1;
    **memory = (weft_wasm_memory){store,        size, page_limit, pages.maximum, pages.has_maximum,
                                  byte_cap != 0};
    return NULL;
}

void wasm_memory_release(weft_wasm_memory *memory, size_t prefix)
{
    prefix = whole_pages(prefix);
    os_release(memory_bytes(memory) - prefix, prefix + MEMORY_SPAN + MEMORY_GUARD);
}

/* A program that asks for much at once usually wants one large table or buffer, where huge pages
 * spare it most of its TLB misses. Elsewhere, clearing them costs more than they save. */
static void advise_on_pages(uint8_t *start, uint64_t size)
{
    enum { LARGE_GROWTH = 8 << 20 };
    if (size >= LARGE_GROWTH)
        madvise(start, size, MADV_HUGEPAGE);
}

int32_t wasm_memory_grow(weft_wasm_memory *memory, uint32_t pages)
{
    uint32_t before = (uint32_t)(memory->size / WEFT_WASM_PAGE_SIZE);
    uint64_t added = (uint64_t)pages * WEFT_WASM_PAGE_SIZE;
    if (pages > memory->page_limit - before ||
        (memory->is_capped && !wasm_claim_bytes(memory->store, added)))
        return -1;
    if (added && !os_commit(memory_bytes(memory) + memory->size, added)) {
        if (memory->is_capped)
            wasm_grant_bytes(memory->store, added);
        return -1;
    }
    advise_on_pages(memory_bytes(memory) + memory->size, added);
    memory->size += added;
    return (int32_t)before;
}

int32_t wasm_memory_init(weft_wasm_instance *instance, uint32_t segment, uint32_t target,
                         uint32_t source, uint32_t count)
{
    uint8_t *span = weft_wasm_memory_span(instance->memory, target, count);
    return span ? wasm_copy_data(span, instance, segment, source, count) : -1;
}

weft_error *weft_wasm_memory_new(weft_wasm_store *store, weft_wasm_bounds pages,
                                 weft_wasm_memory **memory)
{
    *memory = NULL;
    uint32_t maximum = pages.has_maximum ? pages.maximum : WASM_MAX_PAGES;
    if (pages.minimum > maximum || maximum > WASM_MAX_PAGES)
        return weft_error_new(WEFT_INVALID, "a memory's bounds must be in order, and at most %d",
                              WASM_MAX_PAGES);
    RETURN_IF_EXHAUSTED(store);
    vector_reserve(&store->memory, &store->host_memories, 1);
    weft_error *error = wasm_memory_reserve(store, pages, 0, sizeof **memory, memory);
    if (!error)
        vector_push(&store->memory, &store->host_memories, *memory);
    return error;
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
    if (!memory || wasm_memory_grow(memory, pages) < 0)
        return weft_error_new(WEFT_LIMIT, "the memory cannot grow by %u pages", pages);
    return NULL;
}
