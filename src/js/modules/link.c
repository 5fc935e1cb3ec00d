/* Finding what each import stands for.
 *
 * The variable of an import holds a reference to a slot of the exporter's scope. A module gets its
 * scope, with its functions in it, by running its code as far as the first `suspend`. */

#include "js/modules/modules.h"
#include "js/objects/coroutine.h"

typedef enum outcome { NOT_FOUND, FOUND, AMBIGUOUS, CIRCULAR } outcome;

typedef struct resolution {
    outcome outcome;
    js_module *module;
    js_value name; /* as in a js_export_entry of that module's own, or JS_NAMESPACE */
} resolution;

/* Says whether this search has asked the module for the name before. `asked` lists such pairs. */
static bool was_asked(js_vm *vm, js_list *asked, js_module *module, js_value name)
{
    for (uint32_t i = 0; module->visit == vm->module_visits && i < asked->count; i += 2)
        if (js_as_cell(asked->items[i]) == module &&
            js_strictly_equal(vm, asked->items[i + 1], name))
            return true;
    module->visit = vm->module_visits;
    js_list_push(vm, asked, js_module_value(module));
    js_list_push(vm, asked, name);
    return false;
}

static resolution search(js_vm *vm, js_list *asked, js_module *module, js_value name)
{
    js_poll(vm);
    if (was_asked(vm, asked, module, name))
        return (resolution){.outcome = CIRCULAR};
    const js_export_entry *entry = js_module_find_export(vm, module, name);
    if (entry && js_is_undefined(entry->request))
        return (resolution){FOUND, module, entry->name};
    if (entry && js_identical(entry->name, JS_NAMESPACE))
        return (resolution){FOUND, js_requested_module(module, entry->request), JS_NAMESPACE};
    if (entry)
        return search(vm, asked, js_requested_module(module, entry->request), entry->name);

    resolution found = {.outcome = NOT_FOUND};
    if (js_strictly_equal(vm, name, (js_value){vm->names.default_.bits}))
        return found;
    for (uint32_t i = 0; i < module->stars.count; i++) {
        resolution next =
            search(vm, asked, js_requested_module(module, module->stars.items[i]), name);
        if (next.outcome == AMBIGUOUS ||
            (next.outcome == FOUND && found.outcome == FOUND &&
             (next.module != found.module || !js_identical(next.name, found.name))))
            return (resolution){.outcome = AMBIGUOUS};
        found = next.outcome == FOUND ? next : found;
    }
    return found;
}

static resolution resolve(js_vm *vm, js_module *module, js_value name)
{
    js_list asked = {0};
    vm->module_visits++;
    return js_identical(name, JS_NAMESPACE) ? (resolution){FOUND, module, name}
                                            : search(vm, &asked, module, name);
}

static js_value reference_to(js_vm *vm, resolution found)
{
    js_value items[JS_REFERENCE_ITEMS] = {found.module->scope, found.name, JS_TRUE};
    if (js_identical(found.name, JS_NAMESPACE)) {
        js_value object = js_object_value(js_module_namespace(vm, found.module));
        items[JS_REFERENCE_SCOPE] = js_record_new(vm, &object, 1);
        items[JS_REFERENCE_SLOT] = js_int32(0);
    } else if (found.module->code) {
        const js_layout_entry *entry =
            js_layout_find(found.module->layout, (js_key){found.name.bits});
        items[JS_REFERENCE_SLOT] = js_int32((int32_t)entry->slot);
        items[JS_REFERENCE_IS_SET_ONCE] = js_boolean(entry->is_set_once);
    }
    return js_record_new(vm, items, JS_REFERENCE_ITEMS);
}

js_value js_resolve_export(js_vm *vm, js_module *module, js_value name)
{
    resolution found = resolve(vm, module, name);
    return found.outcome == FOUND ? reference_to(vm, found) : JS_UNDEFINED;
}

static void check_request(js_vm *vm, const js_module *module, js_value request, js_value name,
                          js_value position)
{
    static const char *const problems[] = {
        [NOT_FOUND] = " has no export named ",
        [AMBIGUOUS] = " has several exports named ",
        [CIRCULAR] = " has only a circle of exports for ",
    };
    js_module *other = js_requested_module(module, request);
    outcome found = resolve(vm, other, name).outcome;
    if (found == FOUND)
        return;
    js_builder message = {0};
    js_append_string(vm, &message, other->name);
    js_append_ascii(vm, &message, problems[found]);
    js_append_string(vm, &message, js_string_from_text(vm, js_describe(vm, name)));
    js_throw_syntax_error_at(vm, js_module_place(module, position),
                             js_builder_finish(vm, &message));
}

static void check_module(js_vm *vm, js_module *module)
{
    for (uint32_t i = 0; i < JS_ENTRY_COUNT(module->exports, js_export_entry); i++) {
        const js_export_entry *entry = JS_ENTRY_AT(module->exports, js_export_entry, i);
        if (!js_is_undefined(entry->request))
            check_request(vm, module, entry->request, entry->name, entry->position);
    }
    for (uint32_t i = 0; i < JS_ENTRY_COUNT(module->imports, js_import_entry); i++) {
        const js_import_entry *entry = JS_ENTRY_AT(module->imports, js_import_entry, i);
        check_request(vm, module, entry->request, entry->name, entry->position);
    }
}

static void set_variable(js_vm *vm, const js_module *module, js_key name, js_value value)
{
    js_store(vm, &js_as_items(module->scope)[js_layout_find(module->layout, name)->slot], value);
}

static void make_scope(js_vm *vm, js_module *module)
{
    if (!js_is_undefined(module->coroutine))
        return;
    js_object *meta = js_object_with_prototype(vm, NULL);
    js_define(vm, meta, vm->names.url, js_string_value(module->name), JS_PLAIN);
    js_closure *body = js_closure_new(vm, module->code, JS_UNDEFINED);
    js_store(vm, &module->coroutine,
             js_call(vm, js_object_value(&body->object), JS_UNDEFINED, NULL, 0));
    js_store(vm, &module->scope, js_as_items(module->coroutine)[JS_COROUTINE_SENT]);
    set_variable(vm, module, vm->names.import_meta, js_object_value(meta));
}

static void bind_imports(js_vm *vm, js_module *module)
{
    for (uint32_t i = 0; i < JS_ENTRY_COUNT(module->imports, js_import_entry); i++) {
        const js_import_entry *entry = JS_ENTRY_AT(module->imports, js_import_entry, i);
        set_variable(
            vm, module, (js_key){entry->local.bits},
            js_resolve_export(vm, js_requested_module(module, entry->request), entry->name));
    }
}

static void mark_linked(js_vm *vm, js_module *module)
{
    (void)vm;
    module->status = JS_MODULE_LINKED;
}

void js_link_modules(js_vm *vm, const js_list *modules)
{
    static void (*const steps[])(js_vm * vm, js_module * module) = {check_module, make_scope,
                                                                    bind_imports, mark_linked};
    for (uint32_t step = 0; step < COUNT_OF(steps); step++)
        for (uint32_t i = modules->count; i-- > 0;)
            steps[step](vm, js_as_cell(modules->items[i]));
}
