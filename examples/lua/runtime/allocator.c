#include "runtime/allocator.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 4096,       /* bytes of a page that are made into blocks at once */
    FEWEST_SPARES = 64, /* empty pages that are kept; also as many as are in use */
    /* With malloc's own header, pages then lie end to end. */
    USABLE_SIZE = PAGE_SIZE - 2 * sizeof(size_t),
};

static void link_page(page **link, page *linked)
{
    linked->next = *link;
    linked->link = link;
    if (*link)
        (*link)->link = &linked->next;
    *link = linked;
}

static void unlink_page(page *linked)
{
    *linked->link = linked->next;
    if (linked->next)
        linked->next->link = linked->link;
    linked->link = NULL;
}

static page *take_page(allocator *heap)
{
    void *memory = heap->spares;
    if (memory) {
        heap->spares = heap->spares->next;
        heap->spare_count--;
    } else if (posix_memalign(&memory, PAGE_SIZE, USABLE_SIZE) != 0) {
        return NULL;
    }
    heap->page_count++;
    page *taken = memory;
    *taken = (page){.untouched = sizeof(page)};
    return taken;
}

static void free_spares(allocator *heap, size_t kept)
{
    for (; heap->spare_count > kept; heap->spare_count--) {
        page *spare = heap->spares;
        heap->spares = spare->next;
        free(spare);
    }
}

static void give_up_page(allocator *heap, page *empty)
{
    unlink_page(empty);
    empty->next = heap->spares;
    heap->spares = empty;
    heap->spare_count++;
    free_spares(heap, FEWEST_SPARES + --heap->page_count);
}

static void make_blocks(page *in, uint32_t size)
{
    free_block **link = &in->free;
    uint32_t end = in->untouched + BATCH < USABLE_SIZE ? in->untouched + BATCH : USABLE_SIZE;
    for (; in->untouched + size <= end; in->untouched += size) {
        *link = (free_block *)((char *)in + in->untouched);
        link = &(*link)->next;
    }
    *link = NULL;
}

void *allocate_slowly(allocator *heap, size_t size)
{
    if (size > LARGEST_SMALL_BLOCK)
        return malloc(size);
    page **first = &heap->pages[grains_of(size)];
    while (!*first || !(*first)->free) {
        if (!*first) {
            page *taken = take_page(heap);
            if (!taken)
                return NULL;
            link_page(first, taken);
        }
        make_blocks(*first, (uint32_t)(grains_of(size) * GRAIN));
        if (!(*first)->free)
            unlink_page(*first);
    }
    return allocate_block(heap, size);
}

void free_large_block(allocator *heap, void *block)
{
    if (block == heap->state) {
        free_spares(heap, 0);
        free(heap);
    }
    free(block);
}

void reconsider_page(allocator *heap, page *in, size_t size)
{
    if (!in->link)
        link_page(&heap->pages[grains_of(size)], in);
    if (in->used_count == 0)
        give_up_page(heap, in);
}

void *resize_block(allocator *heap, void *block, size_t old_size, size_t size)
{
    if (old_size > LARGEST_SMALL_BLOCK && size > LARGEST_SMALL_BLOCK)
        return realloc(block, size);
    void *moved = allocate_block(heap, size);
    if (moved) {
        memcpy(moved, block, old_size < size ? old_size : size);
        release_block(heap, block, old_size);
    }
    return moved;
}

void *allocate_for_lua(void *heap, void *block, size_t old_size, size_t size)
{
    return reallocate(heap, block, old_size, size);
}

/* A state that cannot be made has freed all its blocks. */
lua_State *jit_new_state(lua_Alloc plain)
{
    allocator *heap = calloc(1, sizeof *heap);
    lua_State *L = heap ? lua_newstate(allocate_for_lua, heap) : lua_newstate(plain, NULL);
    if (heap && L) {
        heap->state = lua_getextraspace(L);
    } else if (heap) {
        free_spares(heap, 0);
        free(heap);
    }
    return L;
}
