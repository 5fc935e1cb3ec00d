/* The heap's memory: chunks of blocks from the system, and large objects from malloc. */
#include "heap/heap.h"
#include "os/memory.h"

#include <stdlib.h>

bool has_room(const weft_heap *heap, size_t size)
{
    return size <= heap->limit && heap->space.size <= heap->limit - size;
}

static bool may_grow(const weft_heap *heap, size_t size)
{
    const weft_heap_options *options = &heap->options;
    return has_room(heap, size) &&
           (!options->admit_size || options->admit_size(heap->space.size + size, options->data));
}

static void *fail(weft_heap *heap, weft_status cause)
{
    heap->failure = cause;
    return NULL;
}

/* Leaves room to merge the regions that are not sorted yet, so that a collection needs none. */
static bool reserve_regions(space *s, size_t count)
{
    return list_reserve(&s->regions, 2 * (s->regions.count + count) - s->sorted_count);
}

static void add_region(space *s, region added)
{
    s->regions.items[s->regions.count++] = added;
    s->resident_size += added.size;
}

void free_region(space *s, const region *dead)
{
    s->resident_size -= dead->size;
    if (dead->is_chunk)
        os_release(dead->start, dead->size);
    else
        free(dead->start);
}

/* ---- Blocks ---- */

static void list_as_spare(space *s, block *empty)
{
    empty->next = s->spare;
    s->spare = empty;
}

void make_spare(space *s, block *empty)
{
    *empty = (block){0};
    list_as_spare(s, empty);
    s->size -= BLOCK_SIZE;
}

static void add_chunk(space *s, uint8_t *start)
{
    add_region(s, (region){.start = start, .size = CHUNK_SIZE, .is_chunk = true});
    for (size_t end = CHUNK_SIZE; end > 0; end -= BLOCK_SIZE) {
        block *fresh = (block *)(start + end - BLOCK_SIZE);
        fresh->is_zeroed = true;
        list_as_spare(s, fresh);
    }
}

/* Each size of object starts a block of its own, and most of those stay nearly empty. So the first
 * chunks get their pages as they are touched, whereas later ones get them at once. */
static bool add_chunks(space *s)
{
    enum { FIRST_SIZE = 4 * CHUNK_SIZE, LARGE_HEAP_SIZE = 8 * OS_HUGE_PAGE_SIZE };
    size_t size = s->size == 0                ? FIRST_SIZE
                  : s->size < LARGE_HEAP_SIZE ? CHUNK_SIZE
                                              : OS_HUGE_PAGE_SIZE;
    if (!reserve_regions(s, size / CHUNK_SIZE))
        return false;
    uint8_t *start = size == OS_HUGE_PAGE_SIZE
                         ? os_map_huge()
                         : os_map_aligned(size, BLOCK_SIZE, size != FIRST_SIZE);
    for (size_t end = start ? size : 0; end > 0; end -= CHUNK_SIZE)
        add_chunk(s, start + end - CHUNK_SIZE);
    return start;
}

block *take_block(weft_heap *heap)
{
    space *s = &heap->space;
    if (!may_grow(heap, BLOCK_SIZE))
        return fail(heap, WEFT_LIMIT);
    if (!s->spare && !add_chunks(s))
        return fail(heap, WEFT_OUT_OF_MEMORY);
    block *taken = s->spare;
    s->spare = taken->next;
    s->size += BLOCK_SIZE;
    s->resident_size += taken->is_released ? BLOCK_SIZE : 0;
    taken->is_released = false;
    return taken;
}

static bool is_all_spare(const region *chunk)
{
    for_each_block (each, chunk)
        if (each->cell_size)
            return false;
    return true;
}

static void release_block(space *s, block *spare)
{
    if (spare->is_released)
        return;
    os_discard(block_cells(spare), BLOCK_SIZE - sizeof *spare);
    spare->is_released = true;
    s->resident_size -= BLOCK_SIZE;
}

static void free_chunk(space *s, const region *chunk)
{
    for_each_block (each, chunk)
        s->resident_size += each->is_released ? BLOCK_SIZE : 0;
    free_region(s, chunk);
}

/* Blocks that keep their pages go first in the list, and are taken from the chunks that stay in any
 * case before a chunk is kept for their sake. */
void release_spare_blocks(space *s, size_t kept_size)
{
    block *kept = NULL;
    block **kept_end = &kept;
    size_t room = kept_size / BLOCK_SIZE;
    s->spare = NULL;
    for (uint32_t takes_empty = 0; takes_empty <= 1; takes_empty++) {
        size_t count = 0;
        for (size_t i = 0; i < s->regions.count; i++) {
            region each = s->regions.items[i];
            bool is_due = each.is_chunk && is_all_spare(&each) == takes_empty;
            if (is_due && takes_empty && room == 0) {
                free_chunk(s, &each);
                continue;
            }
            s->regions.items[count++] = each;
            for (size_t offset = 0; is_due && offset < CHUNK_SIZE; offset += BLOCK_SIZE) {
                block *spare = (block *)(each.start + offset);
                if (spare->cell_size)
                    continue;
                if (room == 0 || spare->is_released) {
                    release_block(s, spare);
                    list_as_spare(s, spare);
                } else {
                    room--;
                    *kept_end = spare;
                    kept_end = &spare->next;
                }
            }
        }
        s->sorted_count = s->regions.count = count;
    }
    *kept_end = s->spare;
    s->spare = kept;
}

/* ---- Large objects ---- */

object *take_large(weft_heap *heap, size_t size)
{
    space *s = &heap->space;
    if (!may_grow(heap, size))
        return fail(heap, WEFT_LIMIT);
    object *made = size <= PTRDIFF_MAX && reserve_regions(s, 1) ? calloc(1, size) : NULL;
    if (!made)
        return fail(heap, WEFT_OUT_OF_MEMORY);
    made->state = STATE_LARGE;
    add_region(s, (region){.start = (uint8_t *)made, .size = size});
    s->size += size;
    return made;
}

void release_large(const region *dead)
{
    os_discard(dead->start, dead->size);
}

/* ---- Finding the object around an address ---- */

static int compare_regions(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const region *)a)->start;
    uintptr_t second = (uintptr_t)((const region *)b)->start;
    return (first > second) - (first < second);
}

/* Sorts the newcomers behind the list, and merges them in from the back. */
void sort_regions(space *s)
{
    size_t old_count = s->sorted_count;
    size_t new_count = s->regions.count - old_count;
    if (new_count == 0)
        return;
    region *all = s->regions.items;
    region *added = memcpy(all + s->regions.count, all + old_count, new_count * sizeof *all);
    qsort(added, new_count, sizeof *added, compare_regions);
    for (size_t place = s->regions.count; new_count > 0;) {
        bool is_old_last =
            old_count > 0 && compare_regions(&all[old_count - 1], &added[new_count - 1]) > 0;
        all[--place] = is_old_last ? all[--old_count] : added[--new_count];
    }
    s->sorted_count = s->regions.count;
}

region *find_region(const space *s, uintptr_t address)
{
    size_t low = 0;
    size_t high = s->regions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)s->regions.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    region *last = low ? &s->regions.items[low - 1] : NULL;
    return last && address - (uintptr_t)last->start < last->size ? last : NULL;
}

/* A cell that the sweep has not reached may still look like the object that died in it, whose
 * references lead nowhere. So there only an old object counts. */
object *find_object(const weft_heap *heap, const region *around, uintptr_t address)
{
    if (!around || !around->is_chunk)
        return around ? (object *)around->start : NULL;

    block *owner = block_of((const void *)address);
    if (address - (uintptr_t)block_cells(owner) >= (uintptr_t)owner->capacity * owner->cell_size)
        return NULL;
    uint32_t index = cell_index(owner, (const void *)address);
    object *cell = cell_at(owner, index);
    bool is_old = old_cells(heap, owner, index / 64) >> index % 64 & 1;
    return is_old || (index < owner->swept_count && cell->layout) ? cell : NULL;
}
