/* Marking: the roots, and what each kind of cell refers to.
 *
 * The C stack and the interpreter's stack are both scanned conservatively. So a register needs no
 * clearing, and compiled code will need no stack maps. */

#include "js/objects/code.h"
#include "js/objects/property.h"
#include "js/objects/weak_map.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

static inline void mark(js_vm *vm, const void *pointer)
{
    js_cell *cell = (js_cell *)pointer;
    if (!cell || cell->state & JS_CELL_MARKED)
        return;
    assert(cell->kind != JS_KIND_FREE);
    if (!(cell->state & JS_CELL_LARGE))
        js_block_of(cell)->mark_count++;
    cell->state |= JS_CELL_MARKED;
    if (cell->kind == JS_KIND_BYTES)
        return;

    js_cell_stack *gray = &vm->heap.gray;
    if (gray->count < gray->capacity)
        gray->items[gray->count++] = cell;
    else if (!js_cell_stack_push(gray, cell))
        vm->heap.gray_overflowed = true;
}

/* Marking mostly waits for memory. So a cell is fetched now, and marked a few cells later. */
static inline void mark_soon(js_vm *vm, const void *cell)
{
    js_heap *heap = &vm->heap;
    js_cell **place = &heap->mark_queue[heap->mark_queue_end++ % JS_MARK_QUEUE_LENGTH];
    const js_cell *oldest = *place;
    *place = (js_cell *)cell;
    __builtin_prefetch(cell, 1);
    mark(vm, oldest);
}

void js_mark_cell(js_vm *vm, const void *cell)
{
    mark(vm, cell);
}

void js_mark_value(js_vm *vm, js_value value)
{
    if (value.bits >> 48 <= JS_TAG_INTERNAL)
        mark(vm, js_as_cell(value));
}

void js_mark_allocation(js_vm *vm, const void *start)
{
    if (start)
        mark(vm, (const js_cell *)start - 1);
}

static inline void mark_values(js_vm *vm, const js_value *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i].bits - 1 <
            JS_TAG_BITS(JS_TAG_INTERNAL + 1) - 1) /* a cell, and not zero bits */
            mark_soon(vm, js_as_cell(values[i]));
}

static void mark_key(js_vm *vm, js_key key)
{
    js_mark_value(vm, (js_value){key.bits});
}

static void trace_payload(js_vm *vm, js_object *object)
{
    js_kind kind = js_kind_of(object);
    if (kind == JS_KIND_CLOSURE) {
        const js_closure *closure = (js_closure *)object;
        mark(vm, closure->code);
        js_mark_value(vm, closure->scope);
        mark(vm, closure->home);
        mark(vm, closure->instance_shape);
    } else if (kind == JS_KIND_NATIVE) {
        mark(vm, ((js_native *)object)->name);
        js_mark_value(vm, ((js_native *)object)->data);
    } else if (kind == JS_KIND_BOUND) {
        const js_bound *bound = (js_bound *)object;
        mark(vm, bound->target);
        js_mark_value(vm, bound->this_value);
        js_mark_allocation(vm, bound->values);
    } else if (kind == JS_KIND_ARGUMENTS) {
        js_mark_value(vm, ((js_arguments_object *)object)->scope);
        js_mark_allocation(vm, ((js_arguments_object *)object)->mapping);
    } else if (kind == JS_KIND_INSTANCE) {
        const js_class *class = ((js_instance *)object)->class;
        if (class->mark)
            class->mark(vm, object);
    } else if (kind == JS_KIND_ARRAY_BUFFER) {
        js_mark_allocation(vm, ((js_array_buffer *)object)->bytes);
    } else if (js_kind_is_typed_array(kind)) {
        mark(vm, ((js_typed_array *)object)->buffer);
    } else if (kind >= JS_KIND_BOOLEAN_WRAPPER && kind <= JS_KIND_SYMBOL_WRAPPER) {
        js_mark_value(vm, ((js_wrapper *)object)->primitive);
    }
}

static void trace_object(js_vm *vm, js_object *object)
{
    mark(vm, object->shape);
    if (object->cell.flags & JS_OBJECT_OUTER_SLOTS)
        js_mark_allocation(vm, object->slots);
    else
        mark_values(vm, object->slots, js_shape_size(object->shape));
    if (object->cell.flags & JS_OBJECT_SHIFTED)
        js_mark_allocation(vm, object->elements - js_as_int32(object->elements[-1]));
    else if (object->elements)
        mark_soon(vm, js_values_of(object->elements));
    if (js_kind_of(object) > JS_KIND_ARRAY)
        trace_payload(vm, object);
}

static void trace_values(js_vm *vm, const js_cell *cell)
{
    mark_values(vm, ((const js_values *)cell)->items, cell->length);
}

static void trace_string(js_vm *vm, const js_cell *cell)
{
    const js_string *string = (const js_string *)cell;
    if (string->left)
        mark_soon(vm, string->left);
    if (!string->narrow)
        mark_soon(vm, string->right);
}

static void trace_symbol(js_vm *vm, const js_cell *cell)
{
    mark(vm, ((const js_symbol *)cell)->description);
    mark(vm, ((const js_symbol *)cell)->registry_key);
}

static void trace_shape(js_vm *vm, const js_cell *cell)
{
    const js_shape *shape = (const js_shape *)cell;
    mark(vm, shape->prototype);
    mark(vm, shape->parent);
    mark(vm, shape->table);
    js_mark_allocation(vm, shape->for_in_keys);
}

static void trace_table(js_vm *vm, const js_cell *cell)
{
    const js_table *table = (const js_table *)cell;
    for (uint32_t i = 0; i < table->count; i++)
        mark_key(vm, table->properties[i].key);
}

static void trace_cache(js_vm *vm, const js_cache *cache)
{
    mark_key(vm, cache->key);
    mark(vm, cache->entry.shape);
    mark(vm, cache->entry.holder);
    js_mark_allocation(vm, cache->older);
    for (uint32_t i = 0; cache->older && i < JS_OLDER_ENTRIES; i++) {
        mark(vm, cache->older[i].shape);
        mark(vm, cache->older[i].holder);
    }
}

static void trace_code(js_vm *vm, const js_cell *cell)
{
    const js_code *code = (const js_code *)cell;
    mark(vm, code->script);
    mark(vm, code->name);
    mark(vm, code->outer);
    js_mark_allocation(vm, code->free_names);
    if (!code->instructions)
        return;
    const js_body *body = js_body_of(code);
    js_mark_allocation(vm, body);
    vm->hooks.trace_units(vm, code);
    mark_values(vm, body->constants, body->constant_count);
    for (uint32_t i = 0; i < body->cache_count; i++)
        trace_cache(vm, &body->caches[i]);
}

static void trace_script(js_vm *vm, const js_cell *cell)
{
    const js_script *script = (const js_script *)cell;
    mark(vm, script->name);
    mark(vm, script->source);
    js_mark_allocation(vm, script->line_starts);
    js_mark_allocation(vm, script->functions);
}

static void trace_layout(js_vm *vm, const js_cell *cell)
{
    const js_layout *layout = (const js_layout *)cell;
    mark(vm, layout->parent);
    for (uint32_t i = 0; i < cell->length; i++)
        mark_key(vm, layout->entries[i].name);
}

static void (*const tracers[JS_KIND_OBJECT])(js_vm *vm, const js_cell *cell) = {
    [JS_KIND_VALUES] = trace_values, [JS_KIND_STRING] = trace_string,
    [JS_KIND_SYMBOL] = trace_symbol, [JS_KIND_SHAPE] = trace_shape,
    [JS_KIND_TABLE] = trace_table,   [JS_KIND_CODE] = trace_code,
    [JS_KIND_SCRIPT] = trace_script, [JS_KIND_LAYOUT] = trace_layout,
};

static void trace_gray(js_vm *vm)
{
    js_cell_stack *gray = &vm->heap.gray;
    while (gray->count) {
        js_cell *cell = gray->items[--gray->count];
        if (cell->kind >= JS_KIND_OBJECT)
            trace_object(vm, (js_object *)cell);
        else
            tracers[cell->kind](vm, cell);
    }
}

static void trace_all(js_vm *vm)
{
    do {
        trace_gray(vm);
        for (uint32_t i = 0; i < JS_MARK_QUEUE_LENGTH; i++) {
            mark(vm, vm->heap.mark_queue[i]);
            vm->heap.mark_queue[i] = NULL;
        }
    } while (vm->heap.gray.count);
}

/* A value may lead to another key. A long chain of those would take a round for each link, so after
 * a few rounds all values are kept. Dead keys go all the same. */
static void trace_weak_values(js_vm *vm)
{
    enum { EXACT_ROUNDS = 8 };
    for (uint32_t round = 0; js_mark_weak_values(vm, round >= EXACT_ROUNDS); round++)
        trace_all(vm);
}

/* A compiler may keep only a pointer just past the end of an array, so that counts as inside. */
static void mark_possible_pointer(js_vm *vm, uintptr_t word)
{
    if (word >> 48 > JS_TAG_INTERNAL)
        return;
    mark(vm, js_heap_find(&vm->heap, word & JS_ADDRESS_MASK));
    if (word >> 48 == 0)
        mark(vm, js_heap_find(&vm->heap, word - 1));
}

__attribute__((no_sanitize_address)) static void scan(js_vm *vm, const uintptr_t *start,
                                                      const uintptr_t *end)
{
    for (const uintptr_t *word = start; word < end; word++) {
        mark_possible_pointer(vm, *word);
#ifdef __SANITIZE_ADDRESS__ /* it may have moved locals to a stack of its own */
        void *first;
        void *last;
        if (__asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), (void *)*word, &first,
                                         &last))
            for (const uintptr_t *moved = first; moved < (const uintptr_t *)last; moved++)
                mark_possible_pointer(vm, *moved);
#endif
    }
}

/* Its frame lies below that of a caller which has saved every register. */
static __attribute__((noinline)) void scan_c_stack(js_vm *vm)
{
    scan(vm, __builtin_frame_address(0), (const uintptr_t *)vm->c_stack_base);
}

static void mark_roots(js_vm *vm)
{
    for (uint32_t i = 0; i < JS_INTRINSIC_COUNT; i++)
        mark(vm, vm->intrinsics[i]);
    for (uint32_t i = 0; i < JS_COMMON_SHAPE_COUNT; i++)
        mark(vm, vm->shapes[i]);
    for (uint32_t i = 0; i < COUNT_OF(vm->unit_strings); i++)
        mark(vm, vm->unit_strings[i]);
    mark(vm, vm->empty_string);
    mark(vm, vm->global_lexicals);
    mark(vm, vm->throw_place.script);
    js_mark_value(vm, vm->exception);
    js_mark_value(vm, vm->thrower_accessors);
    js_mark_allocation(vm, vm->permanent.items);
    js_mark_allocation(vm, vm->handles.items);
    scan(vm, (const uintptr_t *)vm->stack_start, (const uintptr_t *)js_stack_top(vm));
}

static void finalize_unmarked(js_cell_stack *instances)
{
    size_t kept = 0;
    for (size_t i = 0; i < instances->count; i++) {
        js_cell *cell = instances->items[i];
        if (cell->state & JS_CELL_MARKED)
            instances->items[kept++] = cell;
        else
            ((js_instance *)cell)->class->finalize((js_object *)cell);
    }
    instances->count = kept;
}

__attribute__((noinline)) void js_collect(js_vm *vm)
{
    js_heap *heap = &vm->heap;
    if (heap->pauses)
        return;
    js_heap_prepare(heap);
    __builtin_unwind_init();
    scan_c_stack(vm);
    mark_roots(vm);
    trace_all(vm);
    trace_weak_values(vm);
    if (heap->gray_overflowed)
        js_heap_keep_all(heap);
    heap->gray_overflowed = false;

    vm->hooks.sweep_units(vm);
    js_drop_unmarked_weak_keys(vm);
    finalize_unmarked(&heap->finalizable);
    js_weak_set_drop_unmarked(&vm->interned);
    js_weak_set_drop_unmarked(&vm->transitions);
    memset(vm->number_texts, 0, sizeof vm->number_texts);
    if (vm->shared_cache->is_used)
        memset(vm->shared_cache, 0, sizeof *vm->shared_cache);
    js_heap_sweep(heap);
}

void js_finalize_all(js_vm *vm)
{
    for (size_t i = 0; i < vm->heap.finalizable.count; i++) {
        js_instance *instance = (js_instance *)vm->heap.finalizable.items[i];
        instance->class->finalize(&instance->object);
    }
}
