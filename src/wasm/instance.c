/* Instantiation, in the specification's order.
 *
 * An instance whose segments or start function trap stays in its store, since its functions may
 * already be in other instances' tables. One that fails before that is freed at once. */
#include "base/error.h"
#include "wasm/linking.h"

#include <stdlib.h>

/* ---- Making an instance ---- */

/* What is worked out first, so that nothing unwinds once the instance exists. */
typedef struct instance_plan {
    weft_wasm_store *store;
    const weft_wasm_module *module;
    weft_wasm_limits limits;
    weft_wasm_item *imports;
    type_key *keys;       /* by the types' numbers */
    weft_wasm_tag **tags; /* its own */
    uint64_t *elements;   /* room for those of all managed segments */
    weft_datum *constant_stack;
    uint64_t taken_bytes; /* of the cap, by its memories */
} instance_plan;

/* A module may have very many tags of one long type, so those share its fields. */
static void prepare_tags(instance_plan *plan, arena *scratch)
{
    weft_wasm_store *store = plan->store;
    const weft_wasm_module *module = plan->module;
    plan->tags = arena_array(scratch, weft_wasm_tag *, module->tags.count);
    runtime_type **latest =
        arena_zeroed(scratch, runtime_type *, module->tags.count ? module->types.count : 0);
    for (uint32_t i = module->imported[WEFT_WASM_TAG]; i < module->tags.count; i++) {
        const module_tag *tag = &module->tags.items[i];
        const defined_type *type = type_of_tag(module, i);
        const char *name = tag->name.length ? tag->name.text : text_format(&store->memory, "%u", i);
        latest[tag->type] = latest[tag->type] ? wasm_sibling_type(store, latest[tag->type])
                                              : wasm_unique_type(store, HEAP_EXN, type, plan->keys);
        plan->tags[i] = wasm_tag_new(store, name, type, plan->keys[tag->type], latest[tag->type]);
    }
}

static size_t managed_element_count(const weft_wasm_module *module)
{
    size_t count = 0;
    for (uint32_t i = 0; i < module->element_segments.count; i++) {
        if (module->element_segments.items[i].slot)
            count += module->element_segments.items[i].count;
    }
    return count;
}

static weft_error *prepare(instance_plan *plan, arena *scratch)
{
    weft_wasm_store *store = plan->store;
    const weft_wasm_module *module = plan->module;
    RETURN_IF_EXHAUSTED(store);
    scratch->on_exhausted = &exhausted;

    plan->keys = arena_array(scratch, type_key, module->types.count);
    wasm_register_types(store, module->types.items, module->types.count, plan->keys);
    plan->imports = arena_array(scratch, weft_wasm_item, module->imports.count);
    weft_error *error = wasm_resolve_imports(store, module, plan->keys, plan->imports, scratch);
    if (error)
        return error;
    prepare_tags(plan, scratch);
    plan->elements = arena_zeroed(&store->memory, uint64_t, managed_element_count(module));
    plan->constant_stack = arena_array(scratch, weft_datum, module->constant_depth);
    vector_reserve(&store->memory, &store->instances, 1);
    vector_reserve(&store->memory, &store->managed_tables, module->tables.count);
    return needs_heap(module) ? wasm_require_heap(store) : NULL;
}

/* A shared memory is grown from any thread, so it takes an equal part of the cap for good. */
static uint64_t cap_of_memory(const instance_plan *plan, uint32_t index)
{
    const weft_wasm_module *module = plan->module;
    uint32_t own_count = module->memories.count - module->imported[WEFT_WASM_MEMORY];
    if (!plan->limits.memory_bytes || !module->memories.items[index].limits.is_shared)
        return plan->limits.memory_bytes;
    return MAX(plan->limits.memory_bytes / own_count, 1);
}

static weft_error *reserve_memory(instance_plan *plan, uint32_t index, size_t prefix,
                                  weft_wasm_memory **memory)
{
    wasm_limits pages = plan->module->memories.items[index].limits;
    weft_error *error =
        wasm_memory_reserve(plan->store, pages, cap_of_memory(plan, index), prefix, memory);
    if (error)
        return error;
    plan->taken_bytes +=
        (pages.is_shared ? (*memory)->page_limit : pages.minimum) * WEFT_WASM_PAGE_SIZE;
    return NULL;
}

static weft_error *allocate(instance_plan *plan, weft_wasm_instance **instance)
{
    const weft_wasm_module *module = plan->module;
    weft_wasm_memory *memory = NULL;
    uint8_t *context;
    if (has_inline_memory(module)) {
        weft_error *error = reserve_memory(plan, 0, module->context_size, &memory);
        if (error)
            return error;
        context = memory_bytes(memory);
    } else {
        uint8_t *block = calloc(1, module->context_size);
        if (!block)
            return error_out_of_memory();
        context = block + module->context_size;
    }
    *instance = (weft_wasm_instance *)context - 1;
    (*instance)->module = module;
    (*instance)->store = plan->store;
    if (memory)
        *memory_slot(*instance, 0) = memory;
    return NULL;
}

/* The first of the instance's own memories that lie apart from it. */
static uint32_t first_separate_memory(const weft_wasm_module *module)
{
    return module->imported[WEFT_WASM_MEMORY] + has_inline_memory(module);
}

static weft_error *create_memories(instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    weft_error *error = NULL;
    for (uint32_t i = first_separate_memory(module); i < module->memories.count && !error; i++)
        error = reserve_memory(plan, i, 0, memory_slot(instance, i));
    uint64_t cap = plan->limits.memory_bytes;
    if (!error && cap && plan->taken_bytes > cap)
        return weft_error_new(WEFT_LIMIT, "the memories take %ju bytes together: the limit is %ju",
                              (uintmax_t)plan->taken_bytes, (uintmax_t)cap);
    return error;
}

void wasm_instance_free(weft_wasm_instance *instance)
{
    const weft_wasm_module *module = instance->module;
    for (uint32_t i = module->imported[WEFT_WASM_TABLE]; i < module->tables.count; i++) {
        wasm_table_refund(instance_table(instance, i));
        if (!module->tables.items[i].entries)
            free(instance_table(instance, i)->entries);
    }
    for (uint32_t i = first_separate_memory(module); i < module->memories.count; i++) {
        if (instance_memory(instance, i))
            wasm_memory_release(instance_memory(instance, i), 0);
    }
    if (has_inline_memory(module))
        wasm_memory_release(&instance->inline_memory, module->context_size);
    else
        free(instance_start(instance));
}

static weft_error *create_tables(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    weft_error *error = NULL;
    for (uint32_t i = module->imported[WEFT_WASM_TABLE]; i < module->tables.count && !error; i++) {
        const module_table *table = &module->tables.items[i];
        wasm_entry *entries =
            table->entries ? instance_part(instance, wasm_entry, table->entries) : NULL;
        error = wasm_table_create(instance_table(instance, i), plan->store,
                                  exact_type_of(plan->keys, table->type), table->limits,
                                  plan->limits.table_elements, entries);
    }
    return error;
}

static void create_types(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    for (uint32_t i = 0; i < module->types.count; i++) {
        if (module->types.items[i].slot)
            *instance_part(instance, type_slot, module->types.items[i].slot) =
                slot_of_type(type_of_key(plan->keys[i]));
    }
    for (uint32_t i = module->imported[WEFT_WASM_TAG]; i < module->tags.count; i++)
        *instance_part(instance, type_slot, module->tags.items[i].slot) =
            slot_of_type(plan->tags[i]->exceptions);
}

static void create_functions(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    for (uint32_t i = module->imported[WEFT_WASM_FUNCTION]; i < module->functions.count; i++) {
        const module_function *function = &module->functions.items[i];
        if (function->slot)
            *instance_function(instance, i) = (weft_wasm_function){
                .key = plan->keys[function->type],
                .address = weft_function_address(function->code),
                .context = instance_context(instance),
                .code = function->code,
                .signature = &type_of_function(module, i)->signature,
                .store = plan->store,
            };
    }
}

/* From here on, the collector finds the instance's references. */
static void join_store(const instance_plan *plan, weft_wasm_instance *instance)
{
    weft_wasm_store *store = plan->store;
    const weft_wasm_module *module = plan->module;
    uint64_t *elements = plan->elements;
    for (uint32_t i = 0; i < module->element_segments.count; i++) {
        const element_segment *segment = &module->element_segments.items[i];
        if (segment->slot) {
            *instance_part(instance, uint64_t *, segment->slot) = elements;
            elements += segment->count;
        }
    }
    for (uint32_t i = module->imported[WEFT_WASM_TABLE]; i < module->tables.count; i++) {
        if (is_managed(module->tables.items[i].type))
            vector_push(&store->memory, &store->managed_tables, instance_table(instance, i));
    }
    if (module->heap)
        *instance_part(instance, weft_heap *, module->heap) = store->heap;
    vector_push(&store->memory, &store->instances, instance);
    if (plan->limits.memory_bytes)
        wasm_grant_bytes(store, plan->limits.memory_bytes - plan->taken_bytes);
}

/* ---- Initializing it ---- */

static weft_error *evaluate_globals(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    weft_error *error = NULL;
    for (uint32_t i = module->imported[WEFT_WASM_GLOBAL]; i < module->globals.count && !error;
         i++) {
        const module_global *declared = &module->globals.items[i];
        weft_wasm_global *global = instance_global(instance, i);
        *global = (weft_wasm_global){plan->store, exact_type_of(plan->keys, declared->type),
                                     .is_mutable = declared->is_mutable};
        error = wasm_evaluate_constant(instance, declared->initial, plan->constant_stack,
                                       &global->value);
    }
    return error;
}

static weft_error *evaluate_tables(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    for (uint32_t i = module->imported[WEFT_WASM_TABLE]; i < module->tables.count; i++) {
        weft_datum value;
        weft_error *error = wasm_evaluate_constant(instance, module->tables.items[i].initial,
                                                   plan->constant_stack, &value);
        if (error)
            return error;
        weft_wasm_table *table = instance_table(instance, i);
        if (value.i64)
            wasm_table_fill(table, 0, (uint64_t)value.i64, table->size);
    }
    return NULL;
}

static weft_error *evaluate_elements(const instance_plan *plan, weft_wasm_instance *instance)
{
    uint64_t *next = plan->elements;
    for (uint32_t i = 0; i < plan->module->element_segments.count; i++) {
        const element_segment *segment = &plan->module->element_segments.items[i];
        for (uint32_t e = 0; segment->slot && e < segment->count; e++) {
            weft_datum value;
            weft_error *error = wasm_evaluate_constant(instance, segment->expressions[e],
                                                       plan->constant_stack, &value);
            if (error)
                return error;
            *next++ = (uint64_t)value.i64;
        }
    }
    return NULL;
}

/* Nothing is collected meanwhile, so garbage must not stand in the way. */
static weft_error *evaluate_constants(const instance_plan *plan, weft_wasm_instance *instance)
{
    weft_wasm_store *store = plan->store;
    store->is_initializing = true;
    if (plan->module->has_objects) {
        if (weft_heap_size(store->heap) > weft_heap_limit(store->heap) / 4)
            weft_heap_collect(store->heap, WEFT_COLLECT_MAJOR);
        weft_heap_pause(store->heap);
    }
    weft_error *error = evaluate_globals(plan, instance);
    if (!error)
        error = evaluate_tables(plan, instance);
    if (!error)
        error = evaluate_elements(plan, instance);
    if (plan->module->has_objects)
        weft_heap_resume(store->heap);
    store->is_initializing = false;
    return error;
}

/* No instruction makes a number of an object, so this makes none and cannot fail. */
static uint64_t evaluate_offset(const instance_plan *plan, weft_wasm_instance *instance,
                                module_constant offset, bool is_64)
{
    weft_datum value = {0};
    weft_error_free(wasm_evaluate_constant(instance, offset, plan->constant_stack, &value));
    return is_64 ? (uint64_t)value.i64 : (uint32_t)value.i32;
}

static weft_error *segment_trap(weft_trap_code code, const char *what, uint32_t index)
{
    weft_error *kind = weft_trap_error(code);
    weft_error *error = weft_error_new(WEFT_TRAP, "%s: %s segment %u does not fit",
                                       weft_error_message(kind), what, index);
    weft_error_free(kind);
    return weft_error_set_code(error, code);
}

static bool apply_elements(const instance_plan *plan, weft_wasm_instance *instance, uint32_t index)
{
    const element_segment *segment = &plan->module->element_segments.items[index];
    weft_wasm_table *table = instance_table(instance, segment->table);
    uint64_t offset = evaluate_offset(plan, instance, segment->offset, table->is_64);
    return offset <= UINT32_MAX &&
           wasm_table_init(table, instance, index, (uint32_t)offset, 0, segment->count) == 0;
}

static bool apply_data(const instance_plan *plan, weft_wasm_instance *instance, uint32_t index)
{
    const data_segment *segment = &plan->module->data_segments.items[index];
    weft_wasm_memory *memory = instance_memory(instance, segment->memory);
    uint64_t offset = evaluate_offset(plan, instance, segment->offset, memory->is_64);
    return wasm_memory_init(memory, instance, index, offset, 0, segment->bytes.size) == 0;
}

static weft_error *apply_segments(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    for (uint32_t i = 0; i < module->element_segments.count; i++) {
        const element_segment *segment = &module->element_segments.items[i];
        if (segment->mode == SEGMENT_ACTIVE && !apply_elements(plan, instance, i))
            return segment_trap(WEFT_TRAP_TABLE_BOUNDS, "element", i);
        instance_part(instance, bool, module->dropped_elements)[i] =
            segment->mode != SEGMENT_PASSIVE;
    }
    for (uint32_t i = 0; i < module->data_segments.count; i++) {
        const data_segment *segment = &module->data_segments.items[i];
        if (segment->mode == SEGMENT_ACTIVE && !apply_data(plan, instance, i))
            return segment_trap(WEFT_TRAP_MEMORY_BOUNDS, "data", i);
        instance_part(instance, bool, module->dropped_data)[i] = segment->mode != SEGMENT_PASSIVE;
    }
    return NULL;
}

static weft_error *instantiate(instance_plan *plan, weft_wasm_instance **instance, arena *scratch)
{
    weft_error *error = prepare(plan, scratch);
    if (!error)
        error = allocate(plan, instance);
    if (error)
        return error;
    error = create_memories(plan, *instance);
    if (!error)
        error = create_tables(plan, *instance);
    if (error) {
        wasm_instance_free(*instance);
        return error;
    }
    join_store(plan, *instance);
    plan->store->uses_floats |= plan->module->uses_floats;
    wasm_bind_imports(*instance, plan->keys, plan->imports);
    create_types(plan, *instance);
    create_functions(plan, *instance);
    error = evaluate_constants(plan, *instance);
    if (!error)
        error = apply_segments(plan, *instance);
    if (error || plan->module->start == NO_INDEX)
        return error;
    return weft_wasm_call(instance_function(*instance, plan->module->start), NULL, 0, NULL, 0);
}

weft_error *weft_wasm_instantiate(weft_wasm_store *store, weft_wasm_module *module,
                                  const weft_wasm_limits *limits, weft_wasm_instance **instance)
{
    *instance = NULL;
    if (module->engine != store->engine)
        return weft_error_new(WEFT_INVALID, "the module and the store have different engines");

    instance_plan plan = {.store = store, .module = module};
    if (limits)
        plan.limits = *limits;
    arena scratch = {0};
    weft_error *error = instantiate(&plan, instance, &scratch);
    arena_free(&scratch);
    if (error)
        *instance = NULL;
    return error;
}
