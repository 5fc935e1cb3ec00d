/* Where cells live. Small ones share aligned blocks, one size to a block, and are cut from runs of
 * free cells by bumping a pointer. Large ones come from malloc. */
#pragma once

#include "js/values/heap.h"

enum {
    JS_BLOCK_SIZE = 32 * 1024,
    JS_MAX_EXACT_SIZE = 128, /* up to here, every multiple of 8 is a size class */
    JS_MAX_SMALL_SIZE = 4096,
    JS_SIZE_CLASS_COUNT = JS_MAX_EXACT_SIZE / 8 + 1 + 20,
};

/* Bits of a cell's state. */
enum { JS_CELL_MARKED = 1, JS_CELL_LARGE = 2 };

typedef struct js_block {
    uint32_t cell_size; /* 0 while it is spare */
    uint32_t mark_count;
    struct js_block *next; /* among the spare ones, or the unswept ones of its class */
} js_block;

typedef struct js_size_class {
    uint8_t *next; /* the zeroed rest of the current run */
    uint8_t *end;
    struct js_run *runs;
    js_block *unswept;
} js_size_class;

/* A chunk of blocks, or one large cell. */
typedef struct js_region {
    uint8_t *start;
    size_t size;
    bool is_chunk;
} js_region;

typedef struct js_cell_stack {
    js_cell **items;
    size_t count;
    size_t capacity;
} js_cell_stack;

enum { JS_MARK_QUEUE_LENGTH = 16 };

typedef struct js_heap {
    js_size_class classes[JS_SIZE_CLASS_COUNT];
    js_region *regions;
    size_t region_count;
    size_t region_capacity;
    js_block *spare;
    uint8_t *fresh; /* blocks of the newest chunk that were never used */
    uint8_t *fresh_end;

    size_t footprint; /* bytes in blocks that are in use, and in large cells */
    size_t limit;
    size_t allocated; /* since the last collection */
    size_t allowance; /* how much of that starts the next */
    uint32_t pauses;  /* no collection happens while there are any */
    bool collect_always;

    js_block *crowded; /* unswept, and with too little room to be worth allocating from */
    js_cell *mark_queue[JS_MARK_QUEUE_LENGTH]; /* on their way into the processor's cache */
    uint32_t mark_queue_end;
    js_cell_stack gray;
    bool gray_overflowed;
    js_cell_stack finalizable;
} js_heap;

static inline js_block *js_block_of(const js_cell *small)
{
    return (js_block *)((uintptr_t)small & ~(uintptr_t)(JS_BLOCK_SIZE - 1));
}

/* js_allocate_cell, without a call where `size`, a multiple of 8 from 16, is small. */
static inline void *js_take_cell(js_vm *vm, js_heap *heap, js_kind kind, size_t size)
{
    if (size <= JS_MAX_EXACT_SIZE) {
        js_size_class *class = &heap->classes[size / 8];
        if (!UNLIKELY(class->next == class->end)) {
            js_cell *cell = (js_cell *)class->next;
            class->next += size;
            cell->kind = (uint8_t)kind;
            return cell;
        }
    }
    return js_allocate_cell(vm, kind, size);
}

void js_heap_initialize(js_heap *heap);
void js_heap_free(js_heap *heap);

/* Terminates the script if `size` more bytes would not fit under the limit. */
void js_heap_require(js_vm *vm, size_t size);

/* Collects if it is time to. For code that is about to pause the collector. */
void js_heap_collect_if_due(js_vm *vm);

/* False if there is no memory. */
bool js_cell_stack_push(js_cell_stack *stack, js_cell *cell);

/* The steps of a collection. Between them, js_heap_find gives the cell around an address. */
void js_heap_prepare(js_heap *heap);
js_cell *js_heap_find(const js_heap *heap, uintptr_t address);
void js_heap_sweep(js_heap *heap);

/* Marks every cell, which makes the sweep harmless after marking has failed. */
void js_heap_keep_all(js_heap *heap);
