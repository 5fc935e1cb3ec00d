/* The exports of an instance. */
#include "wasm/instance.h"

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
        item->memory = instance_memory(instance, target);
        break;
    case WEFT_WASM_GLOBAL:
        item->global = instance_global(instance, target);
        break;
    case WEFT_WASM_TAG:
        item->tag = instance_tag(instance, target);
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

weft_wasm_tag *weft_wasm_find_tag(weft_wasm_instance *instance, const char *name)
{
    return find_export(instance, name, WEFT_WASM_TAG).tag;
}

weft_wasm_store *weft_wasm_instance_store(weft_wasm_instance *instance)
{
    return instance->store;
}

weft_wasm_memory *weft_wasm_instance_memory(weft_wasm_instance *instance)
{
    bool has_memory = instance && instance->module->memories.count > 0;
    return has_memory ? instance_memory(instance, instance->module->main_memory) : NULL;
}
