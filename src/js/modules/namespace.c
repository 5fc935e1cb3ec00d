/* The object that `import * as` gives: an exotic view of a module's exports. */

#include "js/modules/modules.h"
#include "js/objects/exotic.h"
#include "js/objects/property.h"

#include <stdlib.h>

typedef struct module_namespace {
    js_instance instance;
    js_module *module;
    js_object *references; /* by exported name; NULL until they are first wanted */
    js_key_list keys;      /* in order, and then Symbol.toStringTag */
} module_namespace;

static void mark_namespace(js_vm *vm, js_object *object)
{
    const module_namespace *space = (module_namespace *)object;
    js_mark_cell(vm, space->module);
    js_mark_cell(vm, space->references);
    js_mark_allocation(vm, space->keys.items);
}

/* Adds more than is exported, such as another module's default, for js_resolve_export to refuse. */
static void gather_names(js_vm *vm, js_module *module, js_object *names)
{
    js_poll(vm);
    if (module->visit == vm->module_visits)
        return;
    module->visit = vm->module_visits;
    js_key_list own = js_own_keys(vm, module->export_indices, JS_STRING_KEYS);
    for (uint32_t i = 0; i < own.count; i++)
        js_define(vm, names, own.items[i], JS_TRUE, JS_PLAIN);
    for (uint32_t i = 0; i < module->stars.count; i++)
        gather_names(vm, js_requested_module(module, module->stars.items[i]), names);
}

static int by_code_units(const void *a, const void *b, void *vm)
{
    return js_string_compare(vm, js_as_string(*(const js_value *)a),
                             js_as_string(*(const js_value *)b));
}

/* This waits until a script looks, because a namespace may export itself or one of its cycle. */
static module_namespace *filled(js_vm *vm, js_object *object)
{
    module_namespace *space = (module_namespace *)object;
    if (space->references)
        return space;
    js_object *candidates = js_object_with_prototype(vm, NULL);
    js_object *references = js_object_with_prototype(vm, NULL);
    vm->module_visits++;
    gather_names(vm, space->module, candidates);
    js_key_list all = js_own_keys(vm, candidates, JS_STRING_KEYS);
    js_value *names = js_allocate_values(vm, all.count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        js_value name = js_key_to_value(vm, all.items[i]);
        js_value reference = js_resolve_export(vm, space->module, name);
        if (!js_is_undefined(reference)) {
            js_define(vm, references, all.items[i], reference, JS_PLAIN);
            js_store(vm, &names[count++], name);
        }
    }
    qsort_r(names, count, sizeof *names, by_code_units, vm); /* flat strings: this cannot throw */
    js_note_stores(vm, names, count);
    for (uint32_t i = 0; i < count; i++)
        js_store(vm, &names[i], (js_value){js_to_key(vm, names[i]).bits});
    js_store(vm, &names[count], (js_value){vm->symbols.toStringTag.bits});
    JS_STORE(vm, space->keys, (js_key_list){(js_key *)names, count + 1});
    JS_STORE(vm, space->references, references);
    return space;
}

static bool has_property(js_vm *vm, js_object *object, js_key key)
{
    return js_key_equals(key, vm->symbols.toStringTag) ||
           js_has_property(vm, filled(vm, object)->references, key);
}

static js_value get(js_vm *vm, js_object *object, js_key key, js_value receiver)
{
    (void)receiver;
    if (js_key_equals(key, vm->symbols.toStringTag))
        return js_string_value(js_string_from_text(vm, "Module"));
    js_value reference = js_get(vm, filled(vm, object)->references, key);
    js_value value = js_is_undefined(reference) ? reference : js_follow_reference(reference);
    if (js_is_hole(value))
        js_throw_error(vm, JS_REFERENCE_ERROR, "too early to use '%s'", js_key_to_utf8(vm, key));
    return value;
}

static bool get_own_property(js_vm *vm, js_object *object, js_key key, js_descriptor *descriptor)
{
    if (!has_property(vm, object, key))
        return false;
    *descriptor = js_data_descriptor(get(vm, object, key, JS_UNDEFINED),
                                     js_key_is_symbol(key) ? 0 : JS_WRITABLE | JS_ENUMERABLE);
    return true;
}

static bool refuse_change(js_vm *vm, js_refusal refusal, js_key key)
{
    return js_refuse(vm, refusal, "cannot change %s in the namespace of a module", key);
}

static bool define_property(js_vm *vm, js_object *object, js_key key, const js_descriptor *change,
                            js_refusal refusal)
{
    js_descriptor old;
    bool is_same =
        get_own_property(vm, object, key, &old) && !js_descriptor_is_accessor(change) &&
        !((change->attributes ^ old.attributes) & change->present & JS_PLAIN) &&
        (!(change->present & JS_HAS_VALUE) || js_same_value(vm, change->value, old.value));
    return is_same || refuse_change(vm, refusal, key);
}

static bool set(js_vm *vm, js_object *object, js_key key, js_value value, js_value receiver,
                js_refusal refusal)
{
    (void)object, (void)value, (void)receiver;
    return refuse_change(vm, refusal, key);
}

static bool delete_property(js_vm *vm, js_object *object, js_key key, js_refusal refusal)
{
    return !has_property(vm, object, key) || refuse_change(vm, refusal, key);
}

/* The caller may change the list. */
static js_key_list own_keys(js_vm *vm, js_object *object)
{
    js_key_list keys = filled(vm, object)->keys;
    return (js_key_list){
        (js_key *)js_as_items(js_record_new(vm, (const js_value *)keys.items, keys.count)),
        keys.count};
}

static js_object *get_prototype(js_vm *vm, js_object *object)
{
    (void)vm, (void)object;
    return NULL;
}

static bool set_prototype(js_vm *vm, js_object *object, js_object *prototype, js_refusal refusal)
{
    (void)object;
    return !prototype || refuse_change(vm, refusal, vm->names.proto);
}

static bool is_extensible(js_vm *vm, js_object *object)
{
    (void)vm, (void)object;
    return false;
}

static bool prevent_extensions(js_vm *vm, js_object *object, js_refusal refusal)
{
    (void)vm, (void)object, (void)refusal;
    return true;
}

static const js_exotic_class namespace_class = {
    .base = {.name = "Module", .size = sizeof(module_namespace), .mark = mark_namespace},
    .get_prototype = get_prototype,
    .set_prototype = set_prototype,
    .is_extensible = is_extensible,
    .prevent_extensions = prevent_extensions,
    .get_own_property = get_own_property,
    .define_property = define_property,
    .has_property = has_property,
    .get = get,
    .set = set,
    .delete_property = delete_property,
    .own_keys = own_keys,
};

js_object *js_module_namespace(js_vm *vm, js_module *module)
{
    if (!module->namespace_object) {
        module_namespace *space = (module_namespace *)js_exotic_new(vm, &namespace_class, false);
        space->module = module;
        JS_STORE(vm, module->namespace_object, &space->instance.object);
    }
    return module->namespace_object;
}
