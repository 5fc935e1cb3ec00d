/* Builds the standard library into a new realm. */
#include "js/builtins/builtins.h"

static void mark_state(js_vm *vm, js_object *object)
{
    js_library_state *state = (js_library_state *)object;
    for (uint32_t i = 0; i < COUNT_OF(state->descriptions); i++)
        js_mark_cell(vm, state->descriptions[i]);
}

static const js_class state_class = {"library state", sizeof(js_library_state), mark_state, NULL};

/* Each may use what those before it made. */
static void (*const installers[])(js_vm *vm) = {
    js_install_object,
    js_install_function,
    js_install_errors,
    js_install_symbol,
    js_install_iterators,
    js_install_array,
    js_install_string,
    js_install_string_mappings,
    js_install_boolean,
    js_install_globals,
    js_install_uri_functions,
    js_install_number,
    js_install_math,
    js_install_date,
    js_install_json,
    js_install_regexp,
    js_install_string_patterns,
    js_install_collections,
    js_install_array_buffer,
    js_install_typed_arrays,
    js_install_data_view,
};

void js_install_library(js_vm *vm)
{
    vm->intrinsics[JS_LIBRARY_STATE] = js_instance_new(vm, &state_class, NULL);
    for (uint32_t i = 0; i < COUNT_OF(installers); i++)
        installers[i](vm);
}

void js_define_constants(js_vm *vm, js_object *holder, const js_constant *constants, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        js_define(vm, holder, js_key_from_text(vm, constants[i].name),
                  js_number(constants[i].value), 0);
}

void js_define_global(js_vm *vm, const char *name, js_object *object)
{
    js_define(vm, vm->intrinsics[JS_GLOBAL_OBJECT], js_key_from_text(vm, name),
              js_object_value(object), JS_HIDDEN);
}

void js_define_tag(js_vm *vm, js_object *object, const char *tag)
{
    js_define(vm, object, vm->symbols.toStringTag, js_text_value(vm, tag), JS_CONFIGURABLE);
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
