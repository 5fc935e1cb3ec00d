/* Allocation from weft's heap, and the calls that may start a collection. */

#include "js/values/vm.h"

/* Until the block ends, a collection scans the frames of the C code that has come here. */
#define WHILE_COLLECTABLE(vm) \
    for ((vm)->c_frames = JS_C_FRAMES(); (vm)->c_frames; (vm)->c_frames = NULL)

static void report_missing_barrier(js_vm *vm)
{
    if (UNLIKELY(vm->has_missed_barrier))
        js_terminate(vm, JS_MISSING_BARRIER);
}

js_termination js_heap_termination(weft_status cause)
{
    return cause == WEFT_LIMIT ? JS_PAST_MEMORY_LIMIT : JS_OUT_OF_MEMORY;
}

void *js_allocate_cell(js_vm *vm, js_kind kind, size_t size)
{
    js_cell *cell = NULL;
    WHILE_COLLECTABLE(vm)
    cell = weft_heap_allocate(vm->heap, kind, size);
    if (!cell)
        js_terminate(vm, js_heap_termination(weft_heap_failure(vm->heap)));
    report_missing_barrier(vm);
    return cell;
}

void *js_allocate_bytes(js_vm *vm, size_t size)
{
    if (size > PTRDIFF_MAX)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    return (js_cell *)js_take_cell(vm, JS_KIND_BYTES, sizeof(js_cell) + align_up(MAX(size, 1), 8)) +
           1;
}

js_value *js_allocate_items(js_vm *vm, js_kind kind, size_t count)
{
    if (count > UINT32_MAX)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    js_values *values =
        js_take_cell(vm, kind, sizeof(js_values) + MAX(count, 1) * sizeof(js_value));
    values->cell.length = (uint32_t)count;
    return values->items;
}

js_value js_record_new(js_vm *vm, const js_value *items, uint32_t count)
{
    js_value *copy = js_allocate_values(vm, count);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = items[i];
    return js_internal_value(js_values_of(copy));
}

void js_list_push(js_vm *vm, js_list *list, js_value value)
{
    if (!list->items || list->count == js_values_of(list->items)->cell.length) {
        js_value *items = js_allocate_values(vm, (size_t)list->count * 2 + 7);
        if (list->items)
            memcpy(items, list->items, list->count * sizeof *items);
        JS_STORE(vm, list->items, items);
    }
    js_store(vm, &list->items[list->count++], value);
}

void js_heap_require(js_vm *vm, size_t size)
{
    bool fits = false;
    WHILE_COLLECTABLE(vm)
    fits = weft_heap_has_room(vm->heap, size);
    if (!fits)
        js_terminate(vm, JS_PAST_MEMORY_LIMIT);
}

void js_collect(js_vm *vm)
{
    WHILE_COLLECTABLE(vm)
    weft_heap_collect(vm->heap, WEFT_COLLECT_MAJOR);
    report_missing_barrier(vm);
}

void js_set_heap_pauses(js_vm *vm, uint32_t count)
{
    if (count && !vm->heap_pauses)
        WHILE_COLLECTABLE(vm)
    weft_heap_pause(vm->heap);
    if (!count && vm->heap_pauses)
        weft_heap_resume(vm->heap);
    vm->heap_pauses = count;
}

/* ---- Marking ---- */

void js_mark_value(js_vm *vm, js_value value)
{
    weft_trace_words(vm->tracer, &value.bits, 1);
}

void js_mark_cell(js_vm *vm, const void *cell)
{
    weft_trace_object(vm->tracer, cell);
}

void js_mark_allocation(js_vm *vm, const void *start)
{
    if (start)
        weft_trace_object(vm->tracer, (const js_cell *)start - 1);
}
