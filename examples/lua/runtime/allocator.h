/* Lua's memory. Once the code is fast, malloc and free are much of what is left, and Lua tells the
 * size of each block that it frees. So small blocks come from pages of one size each. */
#pragma once

#include <lstate.h>

enum { GRAIN = 8, PAGE_SIZE = 32 << 10 };

/* AddressSanitizer must see each block. */
#if defined(__SANITIZE_ADDRESS__)
#define LARGEST_SMALL_BLOCK 0
#elif defined(__has_feature)
#define LARGEST_SMALL_BLOCK (__has_feature(address_sanitizer) ? 0 : 512)
#else
#define LARGEST_SMALL_BLOCK 512
#endif

typedef struct free_block {
    struct free_block *next;
} free_block;

/* Stands at the start of a page, which is aligned to its size. */
typedef struct page {
    free_block *free;
    uint32_t used_count;
    uint32_t untouched; /* the offset from which no block has been handed out yet */
    struct page *next;  /* among the pages of its size that may have room */
    struct page **link; /* what points to it there; NULL if it is full */
} page;

typedef struct allocator {
    page *pages[LARGEST_SMALL_BLOCK / GRAIN + 1]; /* by size */
    page *spares;
    size_t spare_count, page_count;
    void *state; /* the first block, which is freed last */
} allocator;

/* A lua_Alloc. */
void *allocate_for_lua(void *heap, void *block, size_t old_size, size_t size);

void *allocate_slowly(allocator *heap, size_t size);
void *resize_block(allocator *heap, void *block, size_t old_size, size_t size);
void free_large_block(allocator *heap, void *block);
void reconsider_page(allocator *heap, page *in, size_t size); /* which was full, or is empty */

static inline size_t grains_of(size_t size)
{
    return (size + GRAIN - 1) / GRAIN;
}

/* The size is not zero. */
static inline void *allocate_block(allocator *heap, size_t size)
{
    page *first = size <= LARGEST_SMALL_BLOCK ? heap->pages[grains_of(size)] : NULL;
    if (!first || !first->free)
        return allocate_slowly(heap, size);
    free_block *block = first->free;
    first->free = block->next;
    first->used_count++;
    return block;
}

static inline void release_block(allocator *heap, void *block, size_t size)
{
    if (size > LARGEST_SMALL_BLOCK) {
        free_large_block(heap, block);
        return;
    }
    page *in = (page *)((uintptr_t)block & -(uintptr_t)PAGE_SIZE);
    free_block *freed = block;
    freed->next = in->free;
    in->free = freed;
    if (--in->used_count == 0 || !in->link)
        reconsider_page(heap, in, size);
}

static inline void *reallocate(allocator *heap, void *block, size_t old_size, size_t size)
{
    if (!block)
        return size ? allocate_block(heap, size) : NULL;
    if (size)
        return resize_block(heap, block, old_size, size);
    release_block(heap, block, old_size);
    return NULL;
}

/* Gives NULL where Lua would collect, or raise an error. */
static inline void *try_allocate(global_State *g, int type, size_t size)
{
    void *block = g->frealloc == allocate_for_lua ? allocate_block(g->ud, size)
                                                  : g->frealloc(g->ud, NULL, (size_t)type, size);
    g->GCdebt += block ? (l_mem)size : 0;
    return block;
}
