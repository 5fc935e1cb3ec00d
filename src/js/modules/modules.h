/* Loading, linking and evaluating modules, as the standard's cyclic module records. */
#pragma once

#include "js/objects/module.h"
#include "js/objects/promise.h"

/* load.c. The loader is two functions of the host, in vm->module_resolver and vm->module_loader. */

/* Compiles a module, and makes it the one of that name. */
js_module *js_define_module(js_vm *vm, js_string *name, js_string *source);

/* Loads all that it imports, links and evaluates it. Throws unless evaluation has begun. */
js_promise *js_run_module(js_vm *vm, js_module *module);

/* `import()`: a promise of the namespace. */
js_value js_import_dynamically(js_vm *vm, js_string *referrer, js_value specifier,
                               js_value options);

/* link.c */

/* Links each of the modules, which are all that are unlinked and can be reached from one of them.
 */
void js_link_modules(js_vm *vm, const js_list *modules);

/* The reference to an export; undefined if there is none, or if it is ambiguous. */
js_value js_resolve_export(js_vm *vm, js_module *module, js_value name);

/* namespace.c */
js_object *js_module_namespace(js_vm *vm, js_module *module);

/* evaluate.c */
js_promise *js_evaluate_module(js_vm *vm, js_module *module);

static inline js_value js_module_value(const js_module *module)
{
    return js_object_value(&module->instance.object);
}

static inline uint32_t js_request_count(const js_module *module)
{
    return JS_ENTRY_COUNT(module->requests, js_module_request);
}

static inline js_module_request *js_request_at(const js_module *module, uint32_t index)
{
    return JS_ENTRY_AT(module->requests, js_module_request, index);
}

static inline js_module *js_requested_module(const js_module *module, js_value request)
{
    return js_as_cell(js_request_at(module, (uint32_t)js_as_int32(request))->module);
}

static inline js_place js_module_place(const js_module *module, js_value position)
{
    return (js_place){module->code->script, (uint32_t)js_as_int32(position)};
}
