/* Builds the standard library into a new realm. What many scripts never use waits until it is
 * wanted, which keeps the start of an engine short. */
#include "js/builtins/builtins.h"
#include "js/objects/shape.h"

static void mark_state(js_vm *vm, js_object *object)
{
    js_library_state *state = (js_library_state *)object;
    js_mark_allocation(vm, state->zones);
    for (uint32_t i = 0; i < COUNT_OF(state->descriptions); i++)
        js_mark_cell(vm, state->descriptions[i]);
    for (uint32_t i = 0; i < JS_SORTERS; i++)
        js_mark_value(vm, state->sorters[i].closure);
}

static const js_class state_class = {"library state", sizeof(js_library_state), mark_state, NULL};

/* Each may use what those before it made. */
static void (*const installers[])(js_vm *vm) = {
    js_install_object,        js_install_function,
    js_install_errors,        js_install_symbol,
    js_install_iterators,     js_install_iterator_helpers,
    js_install_array,         js_install_array_copying,
    js_install_string,        js_install_string_mappings,
    js_install_boolean,       js_install_globals,
    js_install_uri_functions, js_install_number,
    js_install_bigint,        js_install_math,
    js_install_json,          js_install_string_patterns,
};

/* The slot of a deferred global looks like a pair of accessors, and the part comes after them. */
enum { WAITING_PART = 2, WAITING_ITEMS };

static void install_buffers(js_vm *vm)
{
    js_install_array_buffer(vm);
    js_install_typed_arrays(vm);
}

static const struct {
    void (*install)(js_vm *vm);
    const char *globals; /* with a space after each */
} parts[JS_PART_COUNT] = {
    [JS_PART_DATE] = {js_install_date, "Date "},
    [JS_PART_REGEXP] = {js_install_regexp, "RegExp "},
    [JS_PART_COLLECTIONS] = {js_install_collections, "Map Set WeakMap WeakSet "},
    [JS_PART_WEAK_REFS] = {js_install_weak_refs, "WeakRef FinalizationRegistry "},
    [JS_PART_BUFFERS] = {install_buffers, "ArrayBuffer SharedArrayBuffer Int8Array Uint8Array "
                                          "Uint8ClampedArray Int16Array Uint16Array "
                                          "Int32Array Uint32Array Float32Array Float64Array "
                                          "Float16Array BigInt64Array BigUint64Array "},
    [JS_PART_DATA_VIEW] = {js_install_data_view, "DataView "},
    [JS_PART_ATOMICS] = {js_install_atomics, "Atomics "},
    [JS_PART_PROMISE] = {js_install_promise, "Promise "},
    [JS_PART_COROUTINES] = {js_install_coroutines, ""},
    [JS_PART_PROXY] = {js_install_proxy, "Proxy "},
    [JS_PART_REFLECT] = {js_install_reflect, "Reflect "},
    [JS_PART_ENCODING] = {js_install_encoding, "TextEncoder TextDecoder "},
};

/* Takes the first of a list of names. */
static js_key next_name(js_vm *vm, const char **names)
{
    const char *name = *names;
    *names = strchr(name, ' ') + 1;
    return js_key_from_string(
        vm, js_string_from_latin1(vm, (const uint8_t *)name, (size_t)(*names - name - 1)));
}

static void install_part(js_vm *vm, void *part)
{
    parts[*(js_part *)part].install(vm);
}

/* The limit on memory is lifted meanwhile, so that no part is left half made. */
void js_need_part(js_vm *vm, js_part part)
{
    if (js_library(vm)->installed_parts >> part & 1)
        return;
    size_t limit = weft_heap_limit(vm->heap);
    weft_heap_set_limit(vm->heap, SIZE_MAX);
    bool is_installed = js_protect(vm, install_part, &part);
    weft_heap_set_limit(vm->heap, limit);
    if (!is_installed)
        js_rethrow(vm);
    js_library(vm)->installed_parts |= UINT32_C(1) << part;
}

void js_complete_library(js_vm *vm)
{
    for (js_part part = 0; part < JS_PART_COUNT; part++)
        js_need_part(vm, part);
}

void js_install_intrinsic(js_vm *vm, uint32_t intrinsic)
{
    js_need_part(vm, intrinsic <= JS_PROMISE_PROTOTYPE ? JS_PART_PROMISE : JS_PART_COROUTINES);
}

void js_install_global(js_vm *vm, js_key name)
{
    const js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    js_value waiting = global->slots[js_shape_find(global->shape, name)];
    js_need_part(vm, (js_part)js_as_int32(js_as_items(waiting)[WAITING_PART]));
}

/* A name that is taken already is left as it is. */
void js_defer_part(js_vm *vm, js_part part)
{
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    js_value *waiting = js_allocate_values(vm, WAITING_ITEMS);
    waiting[0] = waiting[1] = JS_UNDEFINED;
    waiting[WAITING_PART] = js_int32((int32_t)part);
    for (const char *names = parts[part].globals; *names;) {
        js_key name = next_name(vm, &names);
        if (js_shape_find(global->shape, name) == NO_INDEX)
            js_add_slot(vm, global, name, JS_ACCESSOR | JS_DEFERRED | JS_CONFIGURABLE,
                        js_internal_value(js_values_of(waiting)));
    }
}

void js_install_library(js_vm *vm)
{
    vm->intrinsics[JS_LIBRARY_STATE] = js_instance_new(vm, &state_class, NULL);
    for (uint32_t i = 0; i < COUNT_OF(installers); i++)
        installers[i](vm);
    for (js_part part = 0; part < JS_PART_ENCODING; part++)
        js_defer_part(vm, part);
}

void js_define_constants(js_vm *vm, js_object *holder, const js_constant *constants, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        js_define(vm, holder, js_key_from_text(vm, constants[i].name),
                  js_number(constants[i].value), 0);
}

void js_define_global(js_vm *vm, const char *name, js_object *object)
{
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    js_key key = js_key_from_text(vm, name);
    uint32_t slot = js_shape_find(global->shape, key);
    if (slot == NO_INDEX) {
        js_add_slot(vm, global, key, JS_HIDDEN, js_object_value(object));
    } else if (js_shape_property(global->shape, slot)->attributes & JS_DEFERRED) {
        js_change_slot(vm, global, slot, JS_HIDDEN);
        js_store(vm, &global->slots[slot], js_object_value(object));
    }
}

void js_define_named(js_vm *vm, js_object *object, const char *name, js_value value,
                     uint32_t attributes)
{
    js_define(vm, object, js_key_from_text(vm, name), value, attributes);
}

void js_define_species(js_vm *vm, js_object *constructor)
{
    static const js_native_entry getter[] = {GETTER("[Symbol.species]", js_return_this, 0)};
    DEFINE_NATIVES(vm, constructor, getter);
}

void js_define_tag(js_vm *vm, js_object *object, const char *tag)
{
    js_define(vm, object, vm->symbols.toStringTag, js_text_value(vm, tag), JS_CONFIGURABLE);
}

js_object *js_define_class(js_vm *vm, const js_class *class, js_native_function *construct,
                           uint32_t length, uint32_t intrinsic)
{
    js_object *prototype = js_new_intrinsic(vm, intrinsic);
    js_define_constructor(vm, class->name, construct, length, 0, prototype);
    js_define_tag(vm, prototype, class->name);
    return prototype;
}

void js_define_alias(js_vm *vm, js_object *holder, js_key alias, const char *name)
{
    js_define(vm, holder, alias, js_get_named(vm, holder, name), JS_HIDDEN);
}

js_object *js_define_constructor(js_vm *vm, const char *name, js_native_function *function,
                                 uint32_t length, int32_t variant, js_object *prototype)
{
    js_native_entry entry = {name, function, length, variant, JS_CONSTRUCTOR};
    js_object *constructor = &js_native_new(vm, &entry)->object;
    js_link_constructor(vm, constructor, prototype);
    js_define_global(vm, name, constructor);
    return constructor;
}

js_object *js_new_intrinsic(js_vm *vm, uint32_t intrinsic)
{
    return vm->intrinsics[intrinsic] = js_object_new(vm);
}

js_value js_get_named(js_vm *vm, js_object *object, const char *name)
{
    return js_get(vm, object, js_key_from_text(vm, name));
}
