/* Imports match by subtyping, as the specification says. But the host names only the tops of the
 * hierarchies of references. So its functions and its constant globals also match any import that
 * looks the same from outside, and their values are checked instead. */
#include "wasm/linking.h"

/* An import, with its place in the index space of its kind. */
typedef struct wanted_item {
    const weft_wasm_module *module;
    const type_key *keys;
    uint32_t index;
} wanted_item;

static bool have_same_types(const weft_wasm_type *a, const weft_wasm_type *b, uint32_t count)
{
    return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

static bool look_alike(const weft_wasm_signature *a, const weft_wasm_signature *b)
{
    return a->parameter_count == b->parameter_count && a->result_count == b->result_count &&
           have_same_types(a->parameters, b->parameters, a->parameter_count) &&
           have_same_types(a->results, b->results, a->result_count);
}

static bool takes_type_of_import(const weft_wasm_function *function)
{
    return is_host_function(function) && !((const host_function *)function)->caller;
}

static bool function_satisfies(const weft_wasm_function *given, wanted_item wanted)
{
    uint32_t number = wanted.module->functions.items[wanted.index].type;
    if (takes_type_of_import(given))
        return look_alike(given->signature, &wanted.module->types.items[number].signature);
    return wasm_key_matches(given->key, wanted.keys[number]);
}

static bool limits_satisfy(wasm_limits given, wasm_limits wanted)
{
    bool is_bounded = given.has_maximum && given.maximum <= wanted.maximum;
    return given.is_64 == wanted.is_64 && given.is_shared == wanted.is_shared &&
           given.minimum >= wanted.minimum && (is_bounded || !wanted.has_maximum);
}

static bool are_equivalent(exact_type a, exact_type b)
{
    return wasm_exact_matches(a, b) && wasm_exact_matches(b, a);
}

static bool table_satisfies(const weft_wasm_table *given, wanted_item wanted)
{
    const module_table *table = &wanted.module->tables.items[wanted.index];
    return limits_satisfy(weft_wasm_table_bounds(given), table->limits) &&
           are_equivalent(given->type, exact_type_of(wanted.keys, table->type));
}

static bool global_satisfies(const weft_wasm_global *given, wanted_item wanted)
{
    const module_global *global = &wanted.module->globals.items[wanted.index];
    exact_type type = exact_type_of(wanted.keys, global->type);
    if (given->is_mutable || global->is_mutable)
        return given->is_mutable == global->is_mutable && are_equivalent(given->type, type);
    if (given->is_of_host && is_reference_type(type.type))
        return given->type.type == wasm_top_type(type.type) &&
               wasm_has_type((uint64_t)given->value.i64, given->type.type, type);
    return wasm_exact_matches(given->type, type);
}

static bool satisfies(weft_wasm_item given, wanted_item wanted)
{
    switch (given.kind) {
    case WEFT_WASM_FUNCTION:
        return function_satisfies(given.function, wanted);
    case WEFT_WASM_TABLE:
        return table_satisfies(given.table, wanted);
    case WEFT_WASM_MEMORY:
        return limits_satisfy(weft_wasm_memory_bounds(given.memory),
                              wanted.module->memories.items[wanted.index].limits);
    case WEFT_WASM_GLOBAL:
        return global_satisfies(given.global, wanted);
    case WEFT_WASM_TAG:
        return given.tag->key == wanted.keys[wanted.module->tags.items[wanted.index].type];
    }
    UNREACHABLE();
}

static weft_wasm_description describe_item(weft_wasm_item item)
{
    weft_wasm_description description = {.kind = item.kind};
    switch (item.kind) {
    case WEFT_WASM_FUNCTION:
        description.signature = *item.function->signature;
        break;
    case WEFT_WASM_TABLE:
        description.type = wasm_top_type(item.table->type.type);
        describe_limits(&description, weft_wasm_table_bounds(item.table));
        break;
    case WEFT_WASM_MEMORY:
        describe_limits(&description, weft_wasm_memory_bounds(item.memory));
        break;
    case WEFT_WASM_GLOBAL:
        description.type = wasm_top_type(item.global->type.type);
        description.is_mutable = item.global->is_mutable;
        break;
    case WEFT_WASM_TAG:
        description.signature = item.tag->signature;
        break;
    }
    return description;
}

static weft_error *link_error(const weft_wasm_import *import, const weft_wasm_item *found,
                              arena *scratch)
{
    const char *module = wasm_printable_name(scratch, import->module).text;
    const char *name = wasm_printable_name(scratch, import->name).text;
    const char *wanted = wasm_describe(scratch, &import->description);
    weft_wasm_description description = describe_item(*found);
    const char *given = wasm_describe(scratch, &description);
    return weft_error_new(
        WEFT_INVALID, "incompatible import type for %s.%s: expected a %s, found a %s%s", module,
        name, wanted, given, strcmp(wanted, given) ? "" : " of another exact type");
}

weft_error *wasm_resolve_imports(weft_wasm_store *store, const weft_wasm_module *module,
                                 const type_key *keys, weft_wasm_item *items, arena *scratch)
{
    weft_error *error = wasm_refuse_missing_imports(store, module, scratch);
    if (error)
        return error;
    uint32_t counts[KIND_COUNT] = {0};
    for (uint32_t i = 0; i < module->imports.count; i++) {
        const weft_wasm_import *import = &module->imports.items[i];
        weft_wasm_kind kind = import->description.kind;
        const weft_wasm_item *found = wasm_find_definition(store, import->module, import->name);
        if (found->kind != kind || !satisfies(*found, (wanted_item){module, keys, counts[kind]++}))
            return link_error(import, found, scratch);
        items[i] = *found;
    }
    return NULL;
}

static void bind_function(weft_wasm_instance *instance, const type_key *keys, uint32_t index,
                          weft_wasm_function *given)
{
    const module_function *declared = &instance->module->functions.items[index];
    function_import *import = instance_part(instance, function_import, declared->slot);
    if (is_host_function(given)) {
        import->binding = *(const host_function *)given;
        import->binding.caller = instance;
        if (takes_type_of_import(given))
            import->binding.function.key = keys[declared->type];
        given = &import->binding.function;
        given->code = declared->code;
        given->address = weft_function_address(declared->code);
        given->context = given;
    }
    import->entry = entry_of_function(given);
}

void wasm_bind_imports(weft_wasm_instance *instance, const type_key *keys,
                       const weft_wasm_item *items)
{
    const weft_wasm_module *module = instance->module;
    uint32_t bound[KIND_COUNT] = {0};
    for (uint32_t i = 0; i < module->imports.count; i++) {
        uint32_t index = bound[items[i].kind]++;
        switch (items[i].kind) {
        case WEFT_WASM_FUNCTION:
            bind_function(instance, keys, index, items[i].function);
            break;
        case WEFT_WASM_TABLE:
            *instance_part(instance, weft_wasm_table *, module->tables.items[index].slot) =
                items[i].table;
            break;
        case WEFT_WASM_MEMORY:
            *memory_slot(instance, index) = items[i].memory;
            break;
        case WEFT_WASM_GLOBAL:
            *instance_part(instance, weft_wasm_global *, module->globals.items[index].slot) =
                items[i].global;
            break;
        case WEFT_WASM_TAG:
            *instance_part(instance, type_slot, module->tags.items[index].slot) =
                slot_of_type(items[i].tag->exceptions);
            break;
        }
    }
}
