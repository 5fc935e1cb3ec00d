/* Instantiation, in the specification's order, and the exports of an instance.
 *
 * An instance whose segments or start function trap stays in its store, since its functions may
 * already be in other instances' tables. One that fails before that is freed at once. */
#include "wasm/instance.h"

#include "base/error.h"

#include <stdlib.h>

/* ---- Imports ---- */

static weft_wasm_description describe_item(weft_wasm_item item)
{
    weft_wasm_description description = {.kind = item.kind};
    switch (item.kind) {
    case WEFT_WASM_FUNCTION:
        description.signature = *item.function->signature;
        break;
    case WEFT_WASM_TABLE:
        description.type = item.table->type;
        description.bounds =
            (weft_wasm_bounds){item.table->size, item.table->maximum, item.table->has_maximum};
        break;
    case WEFT_WASM_MEMORY:
        description.bounds = (weft_wasm_bounds){(uint32_t)(item.memory->size / WEFT_WASM_PAGE_SIZE),
                                                item.memory->maximum, item.memory->has_maximum};
        break;
    case WEFT_WASM_GLOBAL:
        description.type = item.global->type;
        description.is_mutable = item.global->is_mutable;
        break;
    }
    return description;
}

static bool satisfies(const weft_wasm_description *given, const weft_wasm_description *wanted)
{
    const weft_wasm_signature *a = &given->signature;
    const weft_wasm_signature *b = &wanted->signature;
    bool is_bounded = given->bounds.has_maximum && given->bounds.maximum <= wanted->bounds.maximum;
    return given->kind == wanted->kind && given->type == wanted->type &&
           given->is_mutable == wanted->is_mutable &&
           given->bounds.minimum >= wanted->bounds.minimum &&
           (is_bounded || !wanted->bounds.has_maximum) &&
           wasm_same_types(a->parameters, a->parameter_count, b->parameters, b->parameter_count) &&
           wasm_same_types(a->results, a->result_count, b->results, b->result_count);
}

static weft_error *resolve_import(weft_wasm_store *store, const weft_wasm_import *import,
                                  weft_wasm_item *item, arena *scratch)
{
    const weft_wasm_item *found = wasm_find_definition(store, import->module, import->name);
    weft_wasm_description given = describe_item(*found);
    if (satisfies(&given, &import->description)) {
        *item = *found;
        return NULL;
    }

    const char *module = wasm_printable_name(scratch, import->module).text;
    const char *name = wasm_printable_name(scratch, import->name).text;
    const char *wanted = wasm_describe(scratch, &import->description);
    return weft_error_new(WEFT_INVALID,
                          "incompatible import type for %s.%s: expected a %s, found a %s", module,
                          name, wanted, wasm_describe(scratch, &given));
}

static void bind_function(weft_wasm_instance *instance, uint32_t index, weft_wasm_function *given)
{
    const module_function *declared = &instance->module->functions.items[index];
    function_import *import = instance_part(instance, function_import, declared->slot);
    if (is_host_function(given)) {
        import->binding = *(const host_function *)given;
        import->binding.caller = instance;
        given = &import->binding.function;
        given->code = declared->code;
        given->context = given;
    }
    import->entry = wasm_entry_of(WEFT_WASM_FUNCREF, given);
}

static void bind_imports(weft_wasm_instance *instance, const weft_wasm_item *items)
{
    const weft_wasm_module *module = instance->module;
    uint32_t bound[WEFT_WASM_GLOBAL + 1] = {0};
    for (uint32_t i = 0; i < module->imports.count; i++) {
        uint32_t index = bound[items[i].kind]++;
        switch (items[i].kind) {
        case WEFT_WASM_FUNCTION:
            bind_function(instance, index, items[i].function);
            break;
        case WEFT_WASM_TABLE:
            *instance_part(instance, weft_wasm_table *, module->tables.items[index].slot) =
                items[i].table;
            break;
        case WEFT_WASM_MEMORY:
            instance->memory = items[i].memory;
            break;
        case WEFT_WASM_GLOBAL:
            *instance_part(instance, weft_wasm_global *, module->globals.items[index].slot) =
                items[i].global;
            break;
        }
    }
}

/* ---- Making an instance ---- */

/* What is worked out first, so that nothing unwinds once the instance exists. */
typedef struct instance_plan {
    weft_wasm_store *store;
    const weft_wasm_module *module;
    weft_wasm_limits limits;
    weft_wasm_item *imports;
    signature_key *keys; /* by type, for the types that need one */
    weft_datum *constant_stack;
} instance_plan;

static weft_error *prepare(instance_plan *plan, arena *scratch)
{
    weft_wasm_store *store = plan->store;
    const weft_wasm_module *module = plan->module;
    RETURN_IF_EXHAUSTED(store);
    scratch->on_exhausted = &exhausted;

    plan->imports = arena_array(scratch, weft_wasm_item, module->imports.count);
    weft_error *error = wasm_refuse_missing_imports(store, module, scratch);
    for (uint32_t i = 0; i < module->imports.count && !error; i++)
        error = resolve_import(store, &module->imports.items[i], &plan->imports[i], scratch);
    if (error)
        return error;
    plan->keys = arena_array(scratch, signature_key, module->types.count);
    for (uint32_t i = 0; i < module->types.count; i++) {
        const module_type *type = &module->types.items[i];
        plan->keys[i] = type->slot ? wasm_signature_key(store, type->signature) : type->key;
    }
    plan->constant_stack = arena_array(scratch, weft_datum, module->constant_depth);
    vector_reserve(&store->memory, &store->instances, 1);
    return NULL;
}

static weft_error *allocate(const instance_plan *plan, weft_wasm_instance **instance)
{
    const weft_wasm_module *module = plan->module;
    weft_wasm_memory *memory = NULL;
    uint8_t *context;
    if (has_own_memory(module)) {
        weft_error *error =
            wasm_memory_reserve(plan->store, module->memories.items[0], plan->limits.memory_bytes,
                                module->context_size, &memory);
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
    (*instance)->memory = memory;
    return NULL;
}

void wasm_instance_free(weft_wasm_instance *instance)
{
    const weft_wasm_module *module = instance->module;
    for (uint32_t i = module->imported[WEFT_WASM_TABLE]; i < module->tables.count; i++) {
        if (!module->tables.items[i].entries)
            free(instance_table(instance, i)->entries);
    }
    if (has_own_memory(module))
        wasm_memory_release(&instance->own_memory, module->context_size);
    else
        free(instance_context(instance) - module->context_size);
}

static weft_error *create_tables(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    weft_error *error = NULL;
    for (uint32_t i = module->imported[WEFT_WASM_TABLE]; i < module->tables.count && !error; i++) {
        const module_table *table = &module->tables.items[i];
        wasm_entry *entries =
            table->entries ? instance_part(instance, wasm_entry, table->entries) : NULL;
        error = wasm_table_create(instance_table(instance, i), plan->store, table->type,
                                  table->bounds, plan->limits.table_elements, entries);
    }
    return error;
}

static void create_functions(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    for (uint32_t i = 0; i < module->types.count; i++) {
        if (module->types.items[i].slot)
            *instance_part(instance, signature_key, module->types.items[i].slot) = plan->keys[i];
    }
    for (uint32_t i = module->imported[WEFT_WASM_FUNCTION]; i < module->functions.count; i++) {
        const module_function *function = &module->functions.items[i];
        if (function->slot)
            *instance_function(instance, i) = (weft_wasm_function){
                .key = plan->keys[function->type],
                .code = function->code,
                .context = instance_context(instance),
                .signature = &type_of_function(module, i)->signature,
                .store = plan->store,
            };
    }
}

static void create_globals(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    for (uint32_t i = module->imported[WEFT_WASM_GLOBAL]; i < module->globals.count; i++) {
        const module_global *global = &module->globals.items[i];
        weft_datum value = wasm_evaluate_constant(instance, global->initial, plan->constant_stack);
        *instance_global(instance, i) =
            (weft_wasm_global){plan->store, global->type, global->is_mutable, value};
    }
}

/* ---- Initializing it ---- */

static uint32_t evaluate_offset(const instance_plan *plan, weft_wasm_instance *instance,
                                module_constant offset)
{
    return (uint32_t)wasm_evaluate_constant(instance, offset, plan->constant_stack).i32;
}

static weft_error *segment_trap(weft_trap_code code, const char *what, uint32_t index)
{
    weft_error *kind = weft_trap_error(code);
    weft_error *error = weft_error_new(WEFT_TRAP, "%s: %s segment %u does not fit",
                                       weft_error_message(kind), what, index);
    weft_error_free(kind);
    return weft_error_set_code(error, code);
}

static weft_error *apply_segments(const instance_plan *plan, weft_wasm_instance *instance)
{
    const weft_wasm_module *module = plan->module;
    for (uint32_t i = 0; i < module->element_segments.count; i++) {
        const element_segment *segment = &module->element_segments.items[i];
        if (segment->mode == SEGMENT_ACTIVE &&
            wasm_table_init(instance_table(instance, segment->table), instance, i,
                            evaluate_offset(plan, instance, segment->offset), 0,
                            segment->count) < 0)
            return segment_trap(WEFT_TRAP_TABLE_BOUNDS, "element", i);
        instance_part(instance, bool, module->dropped_elements)[i] =
            segment->mode != SEGMENT_PASSIVE;
    }
    for (uint32_t i = 0; i < module->data_segments.count; i++) {
        const data_segment *segment = &module->data_segments.items[i];
        if (segment->mode == SEGMENT_ACTIVE &&
            wasm_memory_init(instance, i, evaluate_offset(plan, instance, segment->offset), 0,
                             segment->bytes.size) < 0)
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
    error = create_tables(plan, *instance);
    if (error) {
        wasm_instance_free(*instance);
        return error;
    }
    vector_push(&plan->store->memory, &plan->store->instances, *instance);

    bind_imports(*instance, plan->imports);
    create_functions(plan, *instance);
    create_globals(plan, *instance);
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

/* ---- Exports ---- */

bool weft_wasm_instance_export(weft_wasm_instance *instance, uint32_t index, weft_wasm_item *item)
{
    const weft_wasm_module *module = instance->module;
    if (index >= module->exports.count)
        return false;
    uint32_t target = module->export_targets.items[index];
    item->kind = module->exports.items[index].description.kind;
    switch (item->kind) {
    case WEFT_WASM_FUNCTION:
        item->function = instance_function(instance, target);
        break;
    case WEFT_WASM_TABLE:
        item->table = instance_table(instance, target);
        break;
    case WEFT_WASM_MEMORY:
        item->memory = instance->memory;
        break;
    case WEFT_WASM_GLOBAL:
        item->global = instance_global(instance, target);
        break;
    }
    return true;
}

static weft_wasm_item find_export(weft_wasm_instance *instance, const char *name,
                                  weft_wasm_kind kind)
{
    if (!instance)
        return (weft_wasm_item){.kind = kind};
    uint32_t index = string_map_get(&instance->module->export_names, name, strlen(name));
    weft_wasm_item item;
    if (weft_wasm_instance_export(instance, index, &item) && item.kind == kind)
        return item;
    return (weft_wasm_item){.kind = kind};
}

weft_wasm_function *weft_wasm_find_function(weft_wasm_instance *instance, const char *name)
{
    return find_export(instance, name, WEFT_WASM_FUNCTION).function;
}

weft_wasm_table *weft_wasm_find_table(weft_wasm_instance *instance, const char *name)
{
    return find_export(instance, name, WEFT_WASM_TABLE).table;
}

weft_wasm_memory *weft_wasm_find_memory(weft_wasm_instance *instance, const char *name)
{
    return find_export(instance, name, WEFT_WASM_MEMORY).memory;
}

weft_wasm_global *weft_wasm_find_global(weft_wasm_instance *instance, const char *name)
{
    return find_export(instance, name, WEFT_WASM_GLOBAL).global;
}

weft_wasm_memory *weft_wasm_instance_memory(weft_wasm_instance *instance)
{
    return instance ? instance->memory : NULL;
}
