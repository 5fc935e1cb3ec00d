/* Getting modules from the host, each once, and `import()`. */

#include "js/builtins/json.h"
#include "js/modules/modules.h"
#include "js/parse/compile.h"

/* A file may be imported both as a module and as data. */
static js_key registry_key(js_vm *vm, js_string *name, js_value type)
{
    js_string *prefix = js_string_from_text(vm, js_is_undefined(type) ? "module " : "json ");
    return js_key_from_string(vm, js_concatenate(vm, prefix, name));
}

static js_object *registry(js_vm *vm)
{
    if (!vm->modules)
        vm->modules = js_object_with_prototype(vm, NULL);
    return vm->modules;
}

static js_module *remember(js_vm *vm, js_module *module, js_value type)
{
    js_define(vm, registry(vm), registry_key(vm, module->name, type), js_module_value(module),
              JS_PLAIN);
    return module;
}

js_module *js_define_module(js_vm *vm, js_string *name, js_string *source)
{
    return remember(vm, js_compile_module(vm, name, source), JS_UNDEFINED);
}

/* One that exports the object's properties, as they are now. Each export's `name` is its slot. */
static js_module *module_of_object(js_vm *vm, js_string *name, js_object *exports)
{
    js_module *module = js_module_new(vm, name);
    js_key_list keys = js_own_keys(vm, exports, JS_STRING_KEYS);
    js_value *values = js_allocate_values(vm, keys.count);
    for (uint32_t i = 0; i < keys.count; i++) {
        js_store(vm, &values[i], js_get(vm, exports, keys.items[i]));
        js_module_add_export(vm, module, js_key_to_value(vm, keys.items[i]),
                             (js_export_entry){JS_UNDEFINED, js_int32((int32_t)i), JS_UNDEFINED});
    }
    js_store(vm, &module->scope, js_internal_value(js_values_of(values)));
    module->status = JS_MODULE_EVALUATED;
    JS_STORE(vm, module->cycle_root, module);
    return module;
}

static js_module *json_module(js_vm *vm, js_string *name, js_value text)
{
    js_object *exports = js_object_with_prototype(vm, NULL);
    js_define(vm, exports, vm->names.default_, js_json_parse_text(vm, js_to_string(vm, text)),
              JS_PLAIN);
    return module_of_object(vm, name, exports);
}

static js_module *load_one(js_vm *vm, js_string *referrer, js_value specifier, js_value type)
{
    if (!vm->module_loader)
        js_throw_type_error(vm, "cannot import %s: the host loads no modules",
                            js_describe(vm, specifier));
    if (!js_is_undefined(type) && !js_strictly_equal(vm, type, js_text_value(vm, "json")))
        js_throw_type_error(vm, "cannot import a module of the type %s", js_describe(vm, type));
    js_value asked[] = {specifier, js_string_value(referrer)};
    js_string *name =
        js_to_string(vm, js_call(vm, js_object_value(vm->module_resolver), JS_UNDEFINED, asked, 2));
    js_value known = js_get(vm, registry(vm), registry_key(vm, name, type));
    if (js_is_object(known))
        return js_as_cell(known);

    js_value found[] = {js_string_value(name), js_boolean(!js_is_undefined(type))};
    js_value source = js_call(vm, js_object_value(vm->module_loader), JS_UNDEFINED, found, 2);
    if (js_is_object(source))
        return remember(vm, module_of_object(vm, name, js_as_object(source)), type);
    if (js_is_undefined(type))
        return js_define_module(vm, name, js_to_string(vm, source));
    return remember(vm, json_module(vm, name, source), type);
}

typedef struct loading {
    js_module *importer;
    js_module_request *request;
} loading;

static void load_request(js_vm *vm, void *context)
{
    const loading *l = context;
    js_module *loaded = load_one(vm, l->importer->name, l->request->specifier, l->request->type);
    js_store(vm, &l->request->module, js_module_value(loaded));
}

/* Gives the unlinked modules that can be reached. A failure that has no place gets the import's. */
static js_list load_graph(js_vm *vm, js_module *root)
{
    js_list found = {0};
    js_object *seen = js_object_with_prototype(vm, NULL);
    if (root->status == JS_MODULE_UNLINKED)
        js_list_push(vm, &found, js_module_value(root));
    js_define(vm, seen, js_key_from_string(vm, root->name), JS_TRUE, JS_PLAIN);
    for (uint32_t next = 0; next < found.count; next++) {
        js_module *module = js_as_cell(found.items[next]);
        for (uint32_t i = 0; i < js_request_count(module); i++) {
            js_module_request *request = js_request_at(module, i);
            if (js_is_undefined(request->module) &&
                !js_try(vm, load_request, &(loading){module, request})) {
                if (!vm->throw_place.script)
                    vm->throw_place = js_module_place(module, request->position);
                js_rethrow(vm);
            }
            const js_module *other = js_as_cell(request->module);
            js_key name = js_key_from_string(vm, other->name);
            if (other->status == JS_MODULE_UNLINKED && !js_has_property(vm, seen, name)) {
                js_define(vm, seen, name, JS_TRUE, JS_PLAIN);
                js_list_push(vm, &found, request->module);
            }
        }
    }
    return found;
}

js_promise *js_run_module(js_vm *vm, js_module *module)
{
    js_list unlinked = load_graph(vm, module);
    js_link_modules(vm, &unlinked);
    return js_evaluate_module(vm, module);
}

/* ---- import() -------------------------------------------------------------------------------- */

/* The items of an internal value. */
typedef struct dynamic_import {
    js_capability answer;
    js_value referrer;
    js_value specifier;
    js_value type;   /* at first, the options */
    js_value script; /* with `position`, where it was asked for; or undefined */
    js_value position;
} dynamic_import;

static js_value give_namespace(js_vm *vm, const js_arguments *arguments)
{
    return js_object_value(js_module_namespace(vm, js_as_cell(arguments->callee->data)));
}

static void load_and_evaluate(js_vm *vm, void *context)
{
    const dynamic_import *import = context;
    js_module *module =
        load_one(vm, js_as_string(import->referrer), import->specifier, import->type);
    js_promise *evaluation = js_run_module(vm, module);
    js_promise_then(vm, evaluation,
                    js_anonymous_native(vm, give_namespace, 0, 0, js_module_value(module)),
                    JS_UNDEFINED, &import->answer);
}

static js_value continue_import(js_vm *vm, const js_arguments *arguments)
{
    dynamic_import *import = (dynamic_import *)js_as_items(arguments->callee->data);
    if (js_try(vm, load_and_evaluate, import))
        return JS_UNDEFINED;
    if (!vm->throw_place.script)
        vm->throw_place =
            (js_place){js_as_cell(import->script), (uint32_t)js_as_int32(import->position)};
    return js_settle_capability(vm, &import->answer, JS_REJECTED, vm->exception);
}

static js_value type_in_options(js_vm *vm, js_value options)
{
    if (js_is_undefined(options))
        return options;
    js_value attributes =
        js_is_object(options) ? js_get_of_value(vm, options, vm->names.with_) : JS_NULL;
    if (js_is_undefined(attributes))
        return attributes;
    if (!js_is_object(attributes))
        js_throw_type_error(vm, "the options of import() and their 'with' must be objects");
    js_key_list keys =
        js_own_keys(vm, js_as_object(attributes), JS_STRING_KEYS | JS_ONLY_ENUMERABLE);
    js_value type = JS_UNDEFINED;
    bool has_others = false;
    for (uint32_t i = 0; i < keys.count; i++) {
        type = js_get_of_value(vm, attributes, keys.items[i]);
        if (!js_is_string(type))
            js_throw_type_error(vm, "an attribute of an import must be a string");
        has_others |= !js_key_equals(keys.items[i], vm->names.type);
    }
    if (has_others)
        js_throw_type_error(vm, "an import has one attribute, 'type'");
    return type;
}

static void start_import(js_vm *vm, void *context)
{
    dynamic_import *import = context;
    js_store(vm, &import->specifier, js_string_value(js_to_string(vm, import->specifier)));
    js_store(vm, &import->type, type_in_options(vm, import->type));
    js_enqueue_call(vm, js_anonymous_native(vm, continue_import, 0, 0,
                                            js_internal_value(js_values_of(context))));
}

js_value js_import_dynamically(js_vm *vm, js_string *referrer, js_value specifier, js_value options)
{
    js_place place = js_place_in_file(vm->frame);
    dynamic_import start = {
        {js_promise_value(js_promise_new(vm, NULL)), JS_UNDEFINED, JS_UNDEFINED},
        js_string_value(referrer),
        specifier,
        options,
        place.script ? js_internal_value(place.script) : JS_UNDEFINED,
        js_int32((int32_t)place.position)};
    js_value import = js_record_new(vm, (const js_value *)&start, sizeof start / sizeof(js_value));
    js_reject_if_thrown(vm, &start.answer, start_import, js_as_items(import));
    return start.answer.promise;
}
