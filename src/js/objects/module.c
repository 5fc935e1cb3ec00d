/* The record of a module. */

#include "js/objects/module.h"

static void mark_module(js_vm *vm, js_object *object)
{
    const js_module *module = (js_module *)object;
    const void *cells[] = {module->name,
                           module->code,
                           module->layout,
                           module->export_indices,
                           module->namespace_object,
                           module->error_place.script,
                           module->cycle_root,
                           module->promise};
    const js_list *lists[] = {&module->requests, &module->imports, &module->exports, &module->stars,
                              &module->async_parents};
    for (uint32_t i = 0; i < COUNT_OF(cells); i++)
        js_mark_cell(vm, cells[i]);
    for (uint32_t i = 0; i < COUNT_OF(lists); i++)
        js_mark_allocation(vm, lists[i]->items);
    js_mark_value(vm, module->coroutine);
    js_mark_value(vm, module->scope);
    js_mark_value(vm, module->error);
}

static const js_class module_class = {
    .name = "Module", .size = sizeof(js_module), .mark = mark_module};

js_module *js_module_new(js_vm *vm, js_string *name)
{
    js_module *module = (js_module *)js_instance_new(vm, &module_class, NULL);
    module->name = name;
    module->coroutine = module->scope = module->error = JS_UNDEFINED;
    JS_STORE(vm, module->export_indices, js_object_with_prototype(vm, NULL));
    js_detach_shape(vm, module->export_indices);
    return module;
}

uint32_t js_module_append(js_vm *vm, js_list *list, const void *entry, size_t size)
{
    uint32_t count = (uint32_t)(size / sizeof(js_value));
    for (uint32_t i = 0; i < count; i++)
        js_list_push(vm, list, ((const js_value *)entry)[i]);
    return list->count / count - 1;
}

const js_export_entry *js_module_find_export(js_vm *vm, const js_module *module, js_value name)
{
    js_value index = js_get(vm, module->export_indices, js_to_key(vm, name));
    return js_is_int32(index) ? JS_ENTRY_AT(module->exports, js_export_entry, js_as_int32(index))
                              : NULL;
}

bool js_module_add_export(js_vm *vm, js_module *module, js_value name, js_export_entry entry)
{
    if (js_module_find_export(vm, module, name))
        return false;
    uint32_t index = js_module_append(vm, &module->exports, &entry, sizeof entry);
    js_define(vm, module->export_indices, js_to_key(vm, name), js_int32((int32_t)index), JS_PLAIN);
    return true;
}
