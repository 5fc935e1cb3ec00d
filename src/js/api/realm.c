/* Making and freeing an engine, with its realm. */

#include "js/api/realm.h"

#include "js/builtins/library.h"

#include "js/api/roots.h"
#include "js/interpreter/frames.h"
#include "js/interpreter/operation.h"
#include "js/jit/tier.h"
#include "js/modules/modules.h"
#include "js/objects/property.h"
#include "js/parse/compile.h"
#include "os/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

/* One mapping holds the stack and, behind it, the shared cache. Neither costs memory until it is
 * used, whereas calloc would clear the cache page by page. */
enum { STACK_SIZE = 8 << 20, MAPPING_SIZE = STACK_SIZE + sizeof(js_shared_cache) };

static const js_hooks hooks = {
    .throw_limit_error = js_throw_limit_error,
    .call_closure = js_call_closure,
    .install_global = js_install_global,
    .install_intrinsic = js_install_intrinsic,
    .import_dynamically = js_import_dynamically,
    .regexp_compile = js_regexp_compile,
    .host_method = js_host_method,
    .regexp_instantiate = js_regexp_instantiate,
    .prepare_call = js_prepare_call,
    .run_optimized = js_run_optimized,
    .enter_loop = js_enter_loop,
    .break_assumptions = js_break_assumptions,
    .trace_units = js_trace_units,
};

static js_key permanent_key(js_vm *vm, js_key key)
{
    js_list_push(vm, &vm->permanent, (js_value){key.bits});
    return key;
}

static void make_names(js_vm *vm)
{
#define SPELLING(name) #name,
#define GIVEN_SPELLING(name, spelling) spelling,
#define SYMBOL_SPELLING(name) "Symbol." #name,
    static const char *const names[] = {JS_NAMES(SPELLING) JS_SPELLED_NAMES(GIVEN_SPELLING)};
    static const char *const symbols[] = {JS_WELL_KNOWN_SYMBOLS(SYMBOL_SPELLING)};
    js_key keys[COUNT_OF(names)];
    uint8_t *units;
    vm->empty_string = js_intern(vm, js_string_new_narrow(vm, 0, &units));
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        keys[i] = permanent_key(vm, js_key_from_text(vm, names[i]));
    memcpy(&vm->names, keys, sizeof vm->names);
    for (uint32_t i = 0; i < COUNT_OF(symbols); i++)
        keys[i] = permanent_key(
            vm, js_symbol_key(js_symbol_new(vm, js_string_from_text(vm, symbols[i]))));
    memcpy(&vm->symbols, keys, sizeof vm->symbols);
    vm->fields_key = permanent_key(vm, js_symbol_key(js_private_name_new(vm, NULL)));
    js_register_keywords(vm);
}

static js_value return_undefined(js_vm *vm, const js_arguments *arguments)
{
    (void)vm;
    (void)arguments;
    return JS_UNDEFINED;
}

/* Older programs read `caller` of plain functions, and get undefined. */
static js_value throw_restricted(js_vm *vm, const js_arguments *arguments)
{
    if (arguments->count == 0 && js_has_kind(arguments->this_value, JS_KIND_CLOSURE)) {
        const js_code *code = ((js_closure *)js_as_object(arguments->this_value))->code;
        if (js_code_is_plain_function(code) && !js_code_is_strict(code))
            return JS_UNDEFINED;
    }
    js_throw_type_error(vm, "'caller', 'callee' and 'arguments' cannot be used here");
}

static void make_function_prototype(js_vm *vm, js_object *root)
{
    vm->shapes[JS_SHAPE_NATIVE] = js_root_shape(vm, JS_KIND_NATIVE, root);
    js_object *prototype =
        &js_native_new(vm, &(js_native_entry){.name = "", .function = return_undefined})->object;
    vm->intrinsics[JS_FUNCTION_PROTOTYPE] = prototype;
    vm->shapes[JS_SHAPE_NATIVE] = js_root_shape(vm, JS_KIND_NATIVE, prototype);
    vm->shapes[JS_SHAPE_CLOSURE] = js_root_shape(vm, JS_KIND_CLOSURE, prototype);
    js_function_materialize(vm, prototype);

    js_object *thrower =
        &js_native_new(vm, &(js_native_entry){.name = "", .function = throw_restricted})->object;
    vm->intrinsics[JS_THROW_TYPE_ERROR] = thrower;
    js_define(vm, thrower, vm->names.length, js_int32(0), 0);
    js_define(vm, thrower, vm->names.name, js_string_value(vm->empty_string), 0);
    js_prevent_extensions(vm, thrower, JS_OR_THROW);
    vm->thrower_accessors =
        js_accessors_new(vm, js_object_value(thrower), js_object_value(thrower));
    js_add_slot(vm, prototype, vm->names.caller, JS_ACCESSOR | JS_CONFIGURABLE,
                vm->thrower_accessors);
    js_add_slot(vm, prototype, vm->names.arguments, JS_ACCESSOR | JS_CONFIGURABLE,
                vm->thrower_accessors);
}

static void make_prototypes(js_vm *vm)
{
    js_object **intrinsics = vm->intrinsics;
    js_object *root = intrinsics[JS_OBJECT_PROTOTYPE] = js_object_with_prototype(vm, NULL);
    vm->shapes[JS_SHAPE_OBJECT] = js_root_shape(vm, JS_KIND_OBJECT, root);
    make_function_prototype(vm, root);
    intrinsics[JS_ARRAY_PROTOTYPE] =
        js_object_allocate(vm, js_root_shape(vm, JS_KIND_ARRAY, root), sizeof(js_object), 0);
    vm->shapes[JS_SHAPE_ARRAY] = js_root_shape(vm, JS_KIND_ARRAY, intrinsics[JS_ARRAY_PROTOTYPE]);
    intrinsics[JS_BOOLEAN_PROTOTYPE] = js_wrapper_new(vm, root, JS_FALSE);
    intrinsics[JS_NUMBER_PROTOTYPE] = js_wrapper_new(vm, root, js_int32(0));
    intrinsics[JS_STRING_PROTOTYPE] = js_wrapper_new(vm, root, js_string_value(vm->empty_string));
    intrinsics[JS_SYMBOL_PROTOTYPE] = js_object_new(vm);
    intrinsics[JS_ERROR_PROTOTYPE] = js_object_new(vm);
    for (uint32_t i = JS_ERROR_PROTOTYPE + 1; i <= JS_LAST_ERROR_PROTOTYPE; i++)
        intrinsics[i] = js_object_with_prototype(vm, intrinsics[JS_ERROR_PROTOTYPE]);
}

static js_shape *arguments_shape(js_vm *vm, uint32_t callee_attributes)
{
    js_shape *shape = js_root_shape(vm, JS_KIND_ARGUMENTS, vm->intrinsics[JS_OBJECT_PROTOTYPE]);
    shape = js_shape_with(vm, shape, vm->names.length, JS_HIDDEN);
    shape = js_shape_with(vm, shape, vm->names.callee, callee_attributes);
    return js_shape_with(vm, shape, vm->symbols.iterator, JS_HIDDEN);
}

static void make_globals(js_vm *vm)
{
    static const js_native_entry eval = {"eval", js_global_eval, 1, 0, JS_METHOD};
    vm->global_lexicals = js_object_with_prototype(vm, NULL);
    js_detach_shape(vm, vm->global_lexicals);
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT] = js_object_new(vm);
    js_define_natives(vm, global, &eval, 1);
    vm->intrinsics[JS_EVAL_FUNCTION] = js_as_object(js_get(vm, global, vm->names.eval));
    js_define(vm, global, vm->names.undefined, JS_UNDEFINED, 0);
    js_define(vm, global, js_key_from_text(vm, "NaN"), js_double(NAN), 0);
    js_define(vm, global, js_key_from_text(vm, "Infinity"), js_double(INFINITY), 0);
    js_define(vm, global, js_key_from_text(vm, "globalThis"), js_object_value(global), JS_HIDDEN);
}

static void fill_realm(js_vm *vm)
{
    make_prototypes(vm);
    js_shape *with_value =
        js_shape_with(vm, vm->shapes[JS_SHAPE_OBJECT], vm->names.value, JS_PLAIN);
    vm->shapes[JS_SHAPE_ITERATOR_RESULT] = js_shape_with(vm, with_value, vm->names.done, JS_PLAIN);
    vm->shapes[JS_SHAPE_SLOPPY_ARGUMENTS] = arguments_shape(vm, JS_HIDDEN);
    vm->shapes[JS_SHAPE_STRICT_ARGUMENTS] = arguments_shape(vm, JS_ACCESSOR);
    make_globals(vm);
    js_install_library(vm);
}

static void open_other_realm(js_vm *vm, void *global)
{
    js_set_heap_pauses(vm, vm->heap_pauses + 1);
    js_open_realm(vm);
    fill_realm(vm);
    js_complete_library(vm);
    *(js_object **)global = vm->intrinsics[JS_GLOBAL_OBJECT];
    js_set_heap_pauses(vm, vm->heap_pauses - 1);
}

/* No part of a library may wait any longer, since another realm could be current when it is found.
 */
js_object *js_realm_new(js_vm *vm)
{
    js_object *global = NULL;
    js_complete_library(vm);
    if (!js_protect_in_realm(vm, vm->realm, open_other_realm, (void *)&global))
        js_rethrow(vm);
    return global;
}

static void open_first_realm(js_vm *vm, void *context)
{
    (void)context;
    js_set_heap_pauses(vm, vm->heap_pauses + 1);
    make_names(vm);
    fill_realm(vm);
    js_jit_open(vm);
    js_set_heap_pauses(vm, vm->heap_pauses - 1);
}

js_vm *js_vm_new(const js_options *options)
{
    js_vm *vm = calloc(1, sizeof *vm);
    if (!vm)
        return NULL;
    vm->options = *options;
    vm->hooks = hooks;
    void *stack = os_map_lazily(MAPPING_SIZE);
    if (stack) {
        vm->stack_start = stack;
        vm->shared_cache = (js_shared_cache *)((uint8_t *)stack + STACK_SIZE);
        vm->stack_end = vm->stack_start + STACK_SIZE / sizeof(js_value) - JS_STACK_SLACK;
    }
    js_find_thread_stack(vm);

    if (!vm->stack_start || !js_open_heap(vm) || !js_weak_set_initialize(&vm->interned) ||
        !js_weak_set_initialize(&vm->transitions) || !js_enter(vm, open_first_realm, NULL)) {
        js_vm_free(vm);
        return NULL;
    }
    return vm;
}

void js_vm_free(js_vm *vm)
{
    js_jit_free(vm);
    weft_heap_free(vm->heap);
    js_forget_frame_maps(vm);
    js_weak_set_free(&vm->interned);
    js_weak_set_free(&vm->transitions);

    if (vm->stack_start)
        munmap(vm->stack_start, MAPPING_SIZE);
    free(vm);
}
