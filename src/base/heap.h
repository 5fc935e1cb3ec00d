/* A priority queue of indices. The highest priority leaves first; among equals, the lowest index.
 */
#pragma once

#include "base/vector.h"

typedef struct heap_entry {
    double priority;
    uint32_t index;
} heap_entry;

typedef VECTOR(heap_entry) heap;

void heap_push(arena *memory, heap *queue, double priority, uint32_t index);
heap_entry heap_pop(heap *queue);
