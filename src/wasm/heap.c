/* A store's heap: its layouts, its roots and its limit. A store has none until it needs one.
 *
 * The roots are the host's references, globals, tables and element segments. A minor collection
 * looks only at those that may have changed, since a program can have many constant ones. */
#include "base/error.h"
#include "wasm/instance.h"
#include "wasm/limits.h"

#include <inttypes.h>

/* Beyond the caps, so that a program whose linear memory is full can still throw. */
enum { HEAP_ALLOWANCE = 256 << 10 };

/* ---- Roots ---- */

static void trace_constants(weft_tracer *tracer, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = instance->module;
    weft_trace_fields(tracer, instance_start(instance), module->constant_roots.items,
                      module->constant_roots.count);
    for (uint32_t i = 0; i < module->element_segments.count; i++) {
        context_offset slot = module->element_segments.items[i].slot;
        if (slot)
            weft_trace_words(tracer, *instance_part(instance, uint64_t *, slot),
                             element_count(instance, i));
    }
}

static void trace_table(weft_tracer *tracer, const weft_wasm_table *table)
{
    for (uint32_t i = 0; i < table->size; i++)
        weft_trace_words(tracer, &table->entries[i].reference, 1);
}

static void trace_roots(weft_tracer *tracer, void *data)
{
    weft_wasm_store *store = data;
    bool is_major = weft_tracer_is_major(tracer);
    wasm_trace_loans(tracer, &store->loans);
    weft_trace_words(tracer, &store->new_element, 1);
    for (uint32_t i = 0; i < store->instances.count; i++) {
        weft_wasm_instance *instance = store->instances.items[i];
        const index_vector *variables = &instance->module->variable_roots;
        weft_trace_fields(tracer, instance_start(instance), variables->items, variables->count);
        if (is_major || i >= store->old_instances)
            trace_constants(tracer, instance);
    }
    for (uint32_t i = 0; i < store->managed_globals.count; i++)
        weft_trace_words(tracer, (const uint64_t *)&store->managed_globals.items[i]->value.i64, 1);
    for (uint32_t i = 0; i < store->managed_tables.count; i++) {
        if (is_major || store->managed_tables.items[i]->is_changed)
            trace_table(tracer, store->managed_tables.items[i]);
    }
}

static void age_roots(weft_heap *heap, bool is_major, void *data)
{
    (void)heap;
    (void)is_major;
    weft_wasm_store *store = data;
    store->old_instances = store->instances.count - store->is_initializing;
    for (uint32_t i = 0; i < store->managed_tables.count; i++)
        store->managed_tables.items[i]->is_changed = false;
}

/* ---- The limit ---- */

static void apply_limit(const weft_wasm_store *store)
{
    uint64_t limit =
        MIN(store->is_capped ? store->spare_bytes : UINT64_MAX, wasm_budget_limit(store->budget));
    if (store->heap)
        weft_heap_set_limit(store->heap, MIN(limit, SIZE_MAX - HEAP_ALLOWANCE) + HEAP_ALLOWANCE);
}

static bool charge_heap(size_t size, void *data)
{
    weft_wasm_store *store = data;
    uint64_t due = size - MIN(size, (size_t)HEAP_ALLOWANCE);
    if (due <= store->heap_charge)
        wasm_refund(store->budget, EXPENSE_DATA, store->heap_charge - due);
    else if (!wasm_charge(store->budget, EXPENSE_DATA, due - store->heap_charge, NULL))
        return false;
    store->heap_charge = due;
    return true;
}

static uint64_t room_for_objects(const weft_wasm_store *store)
{
    uint64_t room = store->is_capped ? store->spare_bytes : UINT64_MAX;
    return store->budget ? MIN(room, store->heap_charge + wasm_budget_left(store->budget)) : room;
}

void wasm_grant_bytes(weft_wasm_store *store, uint64_t size)
{
    store->is_capped = true;
    store->spare_bytes += MIN(size, UINT64_MAX - store->spare_bytes);
    apply_limit(store);
}

bool wasm_claim_bytes(weft_wasm_store *store, uint64_t size)
{
    if (size > store->spare_bytes || (store->heap && !weft_heap_has_room(store->heap, size)))
        return false;
    store->spare_bytes -= MIN(size, store->spare_bytes);
    apply_limit(store);
    return true;
}

static weft_error *describe_exhaustion(weft_status cause, void *data)
{
    const weft_wasm_store *store = data;
    weft_error *error =
        cause == WEFT_LIMIT
            ? weft_error_new(WEFT_TRAP,
                             "out of memory: objects need more than the %" PRIu64
                             " bytes that the memory limit leaves them",
                             room_for_objects(store))
            : weft_error_new(WEFT_TRAP, "out of memory: the system has no more for objects");
    return weft_error_set_code(error, WEFT_TRAP_OUT_OF_MEMORY);
}

/* ---- Objects ---- */

static void trace_struct(weft_tracer *tracer, void *object, void *data)
{
    (void)data;
    const runtime_type *type = type_of_object(object);
    weft_trace_fields(tracer, object, type->references, type->reference_count);
}

static weft_error *declare_layouts(weft_heap *heap)
{
    static const weft_object_layout layouts[LAYOUT_BOX + 1] = {
        [LAYOUT_STRUCT] = {.trace = trace_struct},
        [LAYOUT_ARRAY] = {.items = WEFT_STRONG_ITEMS,
                          .items_offset = ARRAY_ELEMENTS_OFFSET,
                          .count_offset = ARRAY_LENGTH_OFFSET},
    };
    weft_error *error = NULL;
    for (uint32_t number = LAYOUT_PLAIN_STRUCT; number < COUNT_OF(layouts) && !error; number++)
        error = weft_heap_declare(heap, number, &layouts[number]);
    return error;
}

weft_error *wasm_require_heap(weft_wasm_store *store)
{
    if (store->heap)
        return NULL;
    weft_heap_options options = {.words = {.immediate_bits = IMMEDIATE_BITS},
                                 .trace_roots = trace_roots,
                                 .forget_dead = age_roots,
                                 .describe_exhaustion = describe_exhaustion,
                                 .admit_size = store->budget ? charge_heap : NULL,
                                 .data = store};
    weft_heap *heap = NULL;
    weft_error *error = weft_heap_new(&options, &heap);
    if (!error)
        error = declare_layouts(heap);
    if (error) {
        weft_heap_free(heap);
        return error;
    }
    store->heap = heap;
    weft_heap_set_stress(heap, store->heap_stress);
    apply_limit(store);
    return NULL;
}

weft_error *wasm_allocate(weft_wasm_store *store, const runtime_type *type, uint32_t length,
                          wasm_object **object)
{
    uint64_t size = type->size;
    if (type->kind == HEAP_ARRAY) {
        size = (uint64_t)length * wasm_type_size(type->fields[0].type);
        if (size > WASM_MAX_ARRAY_BYTES)
            return weft_trap_error(WEFT_TRAP_ARRAY_SIZE);
        size = align_up(ARRAY_ELEMENTS_OFFSET + size, sizeof(uint64_t));
    }
    *object = weft_heap_allocate(store->heap, header_of_type(type), size);
    if (!*object)
        return describe_exhaustion(weft_heap_failure(store->heap), store);
    if (type->kind == HEAP_ARRAY)
        (*object)->length = length;
    return NULL;
}

/* ---- For the embedder ---- */

void weft_wasm_collect(weft_wasm_store *store)
{
    wasm_end_loans(&store->loans);
    if (store->heap)
        weft_heap_collect(store->heap, WEFT_COLLECT_MAJOR);
}

size_t weft_wasm_heap_size(const weft_wasm_store *store)
{
    return store->heap ? weft_heap_size(store->heap) : 0;
}

void weft_wasm_set_heap_stress(weft_wasm_store *store, weft_collection kind)
{
    store->heap_stress = kind;
    if (store->heap)
        weft_heap_set_stress(store->heap, kind);
}
