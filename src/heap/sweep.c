/* Ends a collection: frees the large objects that died, and sorts the blocks by how many of their
 * cells were marked. The cells themselves are left for allocation to find. */
#include "heap/heap.h"

/* A block is swept for its free cells if they make up one part in so many. Few free cells make
 * short runs, which are slow to allocate from, and worth it only where the memory matters. A block
 * that gained no survivor when it was last used would be swept after every minor collection. */
enum { FREE_PART_IN_SMALL_HEAP = 4, FREE_PART_IN_LARGE_HEAP = 16, FREE_PART_ONCE_SETTLED = 2 };
enum { LARGEST_SMALL_HEAP = 64 << 20 };

static uint32_t free_part_while_filling(const weft_heap *heap)
{
    bool is_large = heap->space.size > MIN((size_t)LARGEST_SMALL_HEAP, heap->limit / 2);
    return is_large ? FREE_PART_IN_LARGE_HEAP : FREE_PART_IN_SMALL_HEAP;
}

void set_marks_aside(space *s)
{
    for (size_t i = 0; i < s->regions.count; i++) {
        if (!s->regions.items[i].is_chunk)
            continue;
        for_each_block (each, &s->regions.items[i]) {
            for (uint32_t word = 0; word * 64 < each->capacity; word++) {
                each->earlier_marks[word] = each->marks[word];
                each->marks[word] = 0;
            }
            each->mark_count = 0;
        }
    }
}

static void sort_block(space *s, block *each, uint32_t free_part)
{
    uint32_t capacity = each->capacity;
    each->swept_count = 0;
    each->is_zeroed = false;
    if (each->mark_count == 0) {
        make_spare(s, each);
    } else if ((uint64_t)(capacity - each->mark_count) * free_part >= capacity) {
        size_class *class = &s->classes[class_of_size(each->cell_size)];
        each->next = class->waiting;
        class->waiting = each;
    }
}

/* `kept_size` bytes of the dead ones go back to malloc with their pages, for the next to use.
 * Returns the size of those that have just become old, or in a major collection of all that live.
 */
static size_t sweep_large(weft_heap *heap, size_t kept_size)
{
    space *s = &heap->space;
    size_t count = 0;
    size_t marked_size = 0;
    size_t freed_size = 0;
    for (size_t i = 0; i < s->regions.count; i++) {
        region each = s->regions.items[i];
        const object *large = (const object *)each.start;
        if (!each.is_chunk && (heap->tracer.is_major || !each.is_old)) {
            if (!is_marked(&heap->tracer, large)) {
                if ((freed_size += each.size) > kept_size)
                    release_large(&each);
                s->size -= each.size;
                free_region(s, &each);
                continue;
            }
            each.is_old = true;
            marked_size += each.size;
        }
        s->regions.items[count++] = each;
    }
    s->sorted_count = s->regions.count = count;
    return marked_size;
}

void sweep_young(weft_heap *heap)
{
    space *s = &heap->space;
    size_t promoted = sweep_large(heap, SIZE_MAX);
    while (s->used) {
        block *each = s->used;
        uint32_t gained = each->mark_count - each->earlier_mark_count;
        s->used = each->next;
        s->classes[class_of_size(each->cell_size)].current = NULL;
        promoted += (size_t)gained * each->cell_size;
        sort_block(s, each, gained ? free_part_while_filling(heap) : FREE_PART_ONCE_SETTLED);
    }
    heap->promoted += promoted;
    heap->statistics.live_size += promoted;
}

void sweep_all(weft_heap *heap, bool is_thorough)
{
    space *s = &heap->space;
    size_t live_size =
        sweep_large(heap, is_thorough ? 0 : MAX(2 * heap->old_allowance, heap->turnover));
    memset(s->classes, 0, sizeof s->classes);
    s->used = NULL;
    for (size_t i = 0; i < s->regions.count; i++) {
        if (!s->regions.items[i].is_chunk)
            continue;
        for_each_block (each, &s->regions.items[i]) {
            if (!each->cell_size)
                continue;
            live_size += (size_t)each->mark_count * each->cell_size;
            sort_block(s, each, is_thorough ? UINT32_MAX : free_part_while_filling(heap));
        }
    }
    heap->promoted = 0;
    heap->statistics.live_size = live_size;
}
