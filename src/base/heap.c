#include "base/heap.h"

static bool precedes(heap_entry a, heap_entry b)
{
    return (a.priority > b.priority) | ((a.priority == b.priority) & (a.index < b.index));
}

void heap_push(arena *memory, heap *queue, double priority, uint32_t index)
{
    heap_entry entry = {priority, index};
    vector_push(memory, queue, entry);

    uint32_t hole = queue->count - 1;
    for (; hole > 0 && precedes(entry, queue->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        queue->items[hole] = queue->items[(hole - 1) / 2];
    queue->items[hole] = entry;
}

heap_entry heap_pop(heap *queue)
{
    heap_entry first = queue->items[0];
    heap_entry last = vector_pop(queue);

    uint32_t hole = 0;
    for (uint32_t child = 1; child < queue->count; child = 2 * hole + 1) {
        child += child + 1 < queue->count && precedes(queue->items[child + 1], queue->items[child]);
        if (!precedes(queue->items[child], last))
            break;
        queue->items[hole] = queue->items[child];
        hole = child;
    }
    queue->items[hole] = last;
    return first;
}
