/* Allocation and sweeping.
 *
 * Most blocks die whole, and marking notes which did not, so the sweep never touches the others.
 * Those are swept one by one just before they are allocated from, and the rest before the next
 * marking. Every free cell of a block in use has the kind JS_KIND_FREE: the conservative scan
 * relies on it. */

#include "js/values/vm.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    CHUNK_SIZE = 8 * JS_BLOCK_SIZE,
    MIN_CELL_SIZE = 16,
    MIN_ALLOWANCE = 1 << 20,
    EXACT_CLASSES = JS_MAX_EXACT_SIZE / 8 + 1,
};

/* Neighbouring free cells; the length is in bytes. */
typedef struct js_run {
    js_cell cell;
    struct js_run *next;
} js_run;

/* Above the exact sizes there are four classes for each doubling. */
static uint32_t class_of_size(size_t size)
{
    if (size <= JS_MAX_EXACT_SIZE)
        return (uint32_t)(MAX(size, MIN_CELL_SIZE) + 7) / 8;
    uint32_t magnitude = 63 - (uint32_t)__builtin_clzll(size - 1);
    return EXACT_CLASSES + (magnitude - 7) * 4 + (uint32_t)((size - 1) >> (magnitude - 2) & 3);
}

static uint32_t size_of_class(uint32_t class)
{
    if (class < EXACT_CLASSES)
        return class * 8;
    uint32_t step = class - EXACT_CLASSES;
    return (5 + step % 4) << (5 + step / 4);
}

static uint8_t *block_start(js_block *block)
{
    return (uint8_t *)(block + 1);
}

static uint8_t *block_end(js_block *block)
{
    size_t room = JS_BLOCK_SIZE - sizeof *block;
    return block_start(block) + (room - room % block->cell_size);
}

void js_heap_initialize(js_heap *heap)
{
    heap->limit = SIZE_MAX;
    heap->allowance = MIN_ALLOWANCE;
}

bool js_cell_stack_push(js_cell_stack *stack, js_cell *cell)
{
    if (stack->count == stack->capacity) {
        size_t capacity = MAX(stack->capacity * 2, 256);
        js_cell **items = realloc(stack->items, capacity * sizeof(js_cell *));
        if (!items)
            return false;
        stack->items = items;
        stack->capacity = capacity;
    }
    stack->items[stack->count++] = cell;
    return true;
}

static bool fits(const js_heap *heap, size_t size)
{
    return size <= heap->limit && heap->footprint <= heap->limit - size;
}

void js_heap_require(js_vm *vm, size_t size)
{
    if (fits(&vm->heap, size))
        return;
    vm->hooks.collect(vm);
    if (!fits(&vm->heap, size))
        js_terminate(vm, JS_PAST_MEMORY_LIMIT);
}

void js_heap_collect_if_due(js_vm *vm)
{
    if (vm->heap.allocated >= vm->heap.allowance || vm->heap.collect_always)
        vm->hooks.collect(vm);
}

static void reserve_region(js_vm *vm)
{
    js_heap *heap = &vm->heap;
    if (heap->region_count < heap->region_capacity)
        return;
    size_t capacity = MAX(heap->region_capacity * 2, 64);
    js_region *regions = realloc(heap->regions, capacity * sizeof *regions);
    if (!regions)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    heap->regions = regions;
    heap->region_capacity = capacity;
}

static void map_chunk(js_vm *vm)
{
    js_heap *heap = &vm->heap;
    reserve_region(vm);
    size_t size = CHUNK_SIZE + JS_BLOCK_SIZE;
    uint8_t *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        js_terminate(vm, JS_OUT_OF_MEMORY);

    size_t lead = align_up((uintptr_t)mapped, JS_BLOCK_SIZE) - (uintptr_t)mapped;
    if (lead)
        munmap(mapped, lead);
    heap->fresh = mapped + lead;
    heap->fresh_end = heap->fresh + CHUNK_SIZE;
    munmap(heap->fresh_end, JS_BLOCK_SIZE - lead);
    enum { POPULATE_WRITE = 23 }; /* MADV_POPULATE_WRITE, which older headers lack */
    madvise(heap->fresh, CHUNK_SIZE, POPULATE_WRITE); /* cheaper than a fault for each page */
    heap->regions[heap->region_count++] = (js_region){heap->fresh, CHUNK_SIZE, true};
}

static void add_run(js_size_class *class, uint8_t *start, const uint8_t *end)
{
    js_run *run = (js_run *)start;
    *run = (js_run){{.kind = JS_KIND_FREE, .length = (uint32_t)(end - start)}, class->runs};
    class->runs = run;
}

static void add_block(js_vm *vm, uint32_t class)
{
    js_heap *heap = &vm->heap;
    js_block *block = heap->spare;
    if (block) {
        heap->spare = block->next;
    } else {
        if (heap->fresh == heap->fresh_end)
            map_chunk(vm);
        block = (js_block *)heap->fresh;
        heap->fresh += JS_BLOCK_SIZE;
    }
    *block = (js_block){.cell_size = size_of_class(class)};
    heap->footprint += JS_BLOCK_SIZE;
    add_run(&heap->classes[class], block_start(block), block_end(block));
}

static void sweep_block(js_size_class *class, js_block *block)
{
    uint32_t size = block->cell_size;
    uint8_t *end = block_end(block);
    uint8_t *run = block_start(block);
    for (uint8_t *at = run; at < end; at += size) {
        js_cell *cell = (js_cell *)at;
        if (cell->state & JS_CELL_MARKED) {
            cell->state = 0;
            if (run < at)
                add_run(class, run, at);
            run = at + size;
        } else {
            cell->kind = JS_KIND_FREE;
        }
    }
    if (run < end)
        add_run(class, run, end);
    block->mark_count = 0;
}

static bool find_run(js_size_class *class)
{
    for (; !class->runs && class->unswept; class->unswept = class->unswept->next)
        sweep_block(class, class->unswept);
    return class->runs;
}

static void refill(js_vm *vm, uint32_t index)
{
    js_heap *heap = &vm->heap;
    js_size_class *class = &heap->classes[index];
    if (!class->runs || heap->collect_always)
        js_heap_collect_if_due(vm);
    if (!find_run(class) && !fits(heap, JS_BLOCK_SIZE))
        vm->hooks.collect(vm);
    if (!find_run(class)) {
        if (!fits(heap, JS_BLOCK_SIZE))
            js_terminate(vm, JS_PAST_MEMORY_LIMIT);
        add_block(vm, index);
    }

    js_run *run = class->runs;
    size_t size = run->cell.length;
    class->runs = run->next;
    class->next = memset(run, 0, size);
    class->end = class->next + (heap->collect_always ? size_of_class(index) : size);
    heap->allocated += size;
}

static js_cell *allocate_large(js_vm *vm, size_t size)
{
    js_heap *heap = &vm->heap;
    js_heap_collect_if_due(vm);
    js_heap_require(vm, size);
    reserve_region(vm);
    js_cell *cell = calloc(1, size);
    if (!cell)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    cell->state = JS_CELL_LARGE;
    heap->regions[heap->region_count++] = (js_region){(uint8_t *)cell, size, false};
    heap->footprint += size;
    heap->allocated += size;
    return cell;
}

void *js_allocate_cell(js_vm *vm, js_kind kind, size_t size)
{
    js_cell *cell;
    if (size > JS_MAX_SMALL_SIZE) {
        cell = allocate_large(vm, size);
    } else {
        uint32_t index = class_of_size(size);
        js_size_class *class = &vm->heap.classes[index];
        if (class->next == class->end)
            refill(vm, index);
        cell = (js_cell *)class->next;
        class->next += size_of_class(index);
    }
    cell->kind = (uint8_t)kind;
    return cell;
}

void *js_allocate_bytes(js_vm *vm, size_t size)
{
    if (size > PTRDIFF_MAX)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    return (js_cell *)js_allocate_cell(vm, JS_KIND_BYTES, sizeof(js_cell) + size) + 1;
}

js_value *js_allocate_values(js_vm *vm, size_t count)
{
    if (count > UINT32_MAX)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    size_t size = sizeof(js_values) + MAX(count, 1) * sizeof(js_value);
    js_values *values = js_take_cell(vm, &vm->heap, JS_KIND_VALUES, size);
    values->cell.length = (uint32_t)count;
    return values->items;
}

void js_list_push(js_vm *vm, js_list *list, js_value value)
{
    if (!list->items || list->count == js_values_of(list->items)->cell.length) {
        js_value *items = js_allocate_values(vm, (size_t)list->count * 2 + 7);
        if (list->items)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = value;
}

static int compare_regions(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const js_region *)a)->start;
    uintptr_t second = (uintptr_t)((const js_region *)b)->start;
    return (first > second) - (first < second);
}

static void sweep_list(js_block *first, js_size_class *class)
{
    for (js_block *block = first; block; block = block->next)
        sweep_block(class, block);
}

void js_heap_prepare(js_heap *heap)
{
    if (heap->region_count)
        qsort(heap->regions, heap->region_count, sizeof *heap->regions, compare_regions);
    js_size_class unused = {0};
    sweep_list(heap->crowded, &unused);
    heap->crowded = NULL;
    for (uint32_t i = 0; i < JS_SIZE_CLASS_COUNT; i++)
        sweep_list(heap->classes[i].unswept, &unused);
    memset(heap->classes, 0, sizeof heap->classes);
}

js_cell *js_heap_find(const js_heap *heap, uintptr_t address)
{
    size_t low = 0;
    size_t high = heap->region_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)heap->regions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    const js_region *region = &heap->regions[low - 1];
    if (address - (uintptr_t)region->start >= region->size)
        return NULL;
    if (!region->is_chunk)
        return (js_cell *)region->start;

    js_block *block = js_block_of((js_cell *)(address & ~(uintptr_t)7));
    if (!block->cell_size || address < (uintptr_t)block_start(block) ||
        address >= (uintptr_t)block_end(block))
        return NULL;
    uintptr_t inside = (address - (uintptr_t)block_start(block)) % block->cell_size;
    js_cell *cell = (js_cell *)(address - inside);
    return cell->kind == JS_KIND_FREE ? NULL : cell;
}

/* Returns the bytes that live. */
static size_t queue_block(js_heap *heap, js_block *block)
{
    size_t live = (size_t)block->mark_count * block->cell_size;
    js_block **list = live > JS_BLOCK_SIZE - JS_BLOCK_SIZE / 16
                          ? &heap->crowded
                          : &heap->classes[class_of_size(block->cell_size)].unswept;
    block->next = *list;
    *list = block;
    return live;
}

static bool chunk_has_marks(const js_region *chunk)
{
    for (size_t offset = 0; offset < chunk->size; offset += JS_BLOCK_SIZE)
        if (((const js_block *)(chunk->start + offset))->mark_count)
            return true;
    return false;
}

static uint8_t *chunk_used_end(const js_heap *heap, const js_region *chunk)
{
    uint8_t *end = chunk->start + chunk->size;
    return end == heap->fresh_end ? heap->fresh : end;
}

typedef struct sweep_totals {
    size_t live;
    size_t plain; /* live too, but in large cells that marking does not read */
    size_t spare;
} sweep_totals;

/* Says whether the chunk stays. An empty one does only while spare blocks are wanted. */
static bool sweep_chunk(js_heap *heap, const js_region *chunk, sweep_totals *totals)
{
    if (totals->spare >= heap->allowance && chunk->start + chunk->size != heap->fresh_end &&
        !chunk_has_marks(chunk))
        return false;
    for (uint8_t *at = chunk->start; at < chunk_used_end(heap, chunk); at += JS_BLOCK_SIZE) {
        js_block *block = (js_block *)at;
        if (block->mark_count) {
            totals->live += queue_block(heap, block);
            heap->footprint += JS_BLOCK_SIZE;
        } else {
            *block = (js_block){.next = heap->spare};
            heap->spare = block;
            totals->spare += JS_BLOCK_SIZE;
        }
    }
    return true;
}

static bool sweep_large(js_heap *heap, const js_region *region, sweep_totals *totals)
{
    js_cell *cell = (js_cell *)region->start;
    if (!(cell->state & JS_CELL_MARKED))
        return false;
    cell->state = JS_CELL_LARGE;
    *(cell->kind == JS_KIND_BYTES || cell->kind == JS_KIND_STRING ? &totals->plain
                                                                  : &totals->live) += region->size;
    heap->footprint += region->size;
    return true;
}

static void free_region(const js_region *region)
{
    if (region->is_chunk)
        munmap(region->start, region->size);
    else
        free(region->start);
}

void js_heap_sweep(js_heap *heap)
{
    sweep_totals totals = {0};
    size_t kept = 0;
    heap->spare = NULL;
    heap->footprint = 0;
    for (size_t i = 0; i < heap->region_count; i++) {
        js_region region = heap->regions[i];
        if ((region.is_chunk ? sweep_chunk : sweep_large)(heap, &region, &totals))
            heap->regions[kept++] = region;
        else
            free_region(&region);
    }
    heap->region_count = kept;
    heap->allocated = 0;
    heap->allowance = MAX(totals.live + totals.plain / 2, MIN_ALLOWANCE);
}

static void keep_block(js_block *block)
{
    block->mark_count = 1;
    for (uint8_t *at = block_start(block); at < block_end(block); at += block->cell_size)
        if (((js_cell *)at)->kind != JS_KIND_FREE)
            ((js_cell *)at)->state |= JS_CELL_MARKED;
}

void js_heap_keep_all(js_heap *heap)
{
    for (size_t i = 0; i < heap->region_count; i++) {
        const js_region *region = &heap->regions[i];
        if (!region->is_chunk) {
            ((js_cell *)region->start)->state |= JS_CELL_MARKED;
            continue;
        }
        for (uint8_t *at = region->start; at < chunk_used_end(heap, region); at += JS_BLOCK_SIZE)
            if (((js_block *)at)->cell_size)
                keep_block((js_block *)at);
    }
}

void js_heap_free(js_heap *heap)
{

    for (size_t i = 0; i < heap->region_count; i++)
        free_region(&heap->regions[i]);
    free(heap->regions);
    free(heap->gray.items);
    free(heap->finalizable.items);
}
