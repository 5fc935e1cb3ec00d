/* The operations on scopes, globals, `with` and `eval`.
 *
 * Global `let` and `const` are the properties of an object of their own, which is asked first. */

#include "js/interpreter/operation.h"
#include "js/objects/property.h"
#include "js/parse/compile.h"

static _Noreturn void throw_undefined(js_vm *vm, js_key name)
{
    js_throw_error(vm, JS_REFERENCE_ERROR, "%s is not defined", js_key_to_utf8(vm, name));
}

static _Noreturn void throw_uninitialized(js_vm *vm, js_key name)
{
    js_throw_error(vm, JS_REFERENCE_ERROR, "too early to use '%s'", js_key_to_utf8(vm, name));
}

JS_OPERATION(check_initialized)
{
    if (js_is_hole(REGISTER(0)))
        throw_uninitialized(vm, KEY(1));
    return JS_UNDEFINED;
}

JS_OPERATION(new_scope)
{
    js_value *items = js_allocate_values(vm, (uint32_t)OPERAND(2));
    items[0] = REGISTER(1);
    for (int32_t i = 1; i < OPERAND(2); i++)
        items[i] = i <= OPERAND(3) ? JS_HOLE : JS_UNDEFINED;
    return js_internal_value(js_values_of(items));
}

JS_OPERATION(copy_scope)
{
    const js_values *old = js_as_cell(REGISTER(1));
    js_value *items = js_allocate_values(vm, old->cell.length);
    frame->instruction->feedback |= (uint16_t)MIN(old->cell.length, JS_GUESS_FAILED_ONCE - 1);
    memcpy(items, old->items, old->cell.length * sizeof *items);
    return js_internal_value(js_values_of(items));
}

JS_OPERATION(jump_lacks)
{
    if (!js_has_property(vm, OBJECT(1), KEY(2)))
        return js_jump_if(true);
    js_value hidden = js_get(vm, OBJECT(1), vm->symbols.unscopables);
    return js_jump_if(js_is_object(hidden) &&
                      js_to_boolean(js_get(vm, js_as_object(hidden), KEY(2))));
}

/* Says whether it is still there, which strict code insists on. */
static bool require_binding(js_vm *vm, const js_frame *frame, js_object *object, js_key name)
{
    bool exists = js_has_property(vm, object, name);
    if (!exists && js_code_is_strict(frame->callee->code))
        throw_undefined(vm, name);
    return exists;
}

JS_OPERATION(get_binding)
{
    return require_binding(vm, frame, OBJECT(1), KEY(2)) ? js_get(vm, OBJECT(1), KEY(2))
                                                         : JS_UNDEFINED;
}

JS_OPERATION(set_binding)
{
    require_binding(vm, frame, OBJECT(0), KEY(1));
    js_set_of_value(vm, REGISTER(0), KEY(1), REGISTER(2), js_frame_refusal(frame));
    return JS_UNDEFINED;
}

JS_OPERATION(declare_binding)
{
    if (!js_has_property(vm, OBJECT(0), KEY(1)))
        js_define(vm, OBJECT(0), KEY(1), JS_UNDEFINED, JS_PLAIN);
    return JS_UNDEFINED;
}

static bool has_slot(const js_object *object, js_key name)
{
    return js_shape_find(object->shape, name) != NO_INDEX;
}

js_object *js_global_holder(js_vm *vm, js_key name)
{
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    if (has_slot(vm->global_lexicals, name))
        return vm->global_lexicals;
    return has_slot(global, name) ? global : NULL;
}

/* Finds an initialized global that is data, and lets the cache lead to it. NULL for any other. */
static js_value *find_global(js_vm *vm, js_cache *cache, bool for_set)
{
    js_object *holder = js_global_holder(vm, cache->key);
    if (!holder)
        return NULL;
    uint32_t slot = js_shape_find(holder->shape, cache->key);
    uint32_t attributes = js_shape_property(holder->shape, slot)->attributes;
    if (js_is_hole(holder->slots[slot]))
        throw_uninitialized(vm, cache->key);
    if (for_set && !(attributes & JS_WRITABLE) && holder == vm->global_lexicals)
        js_throw_type_error(vm, "cannot assign to the constant '%s'",
                            js_key_to_utf8(vm, cache->key));
    if (attributes & JS_ACCESSOR || (for_set && !(attributes & JS_WRITABLE)))
        return NULL;
    if (!for_set || js_note_overwrite(vm, holder, slot)) {
        holder->shape->cell.flags |= JS_SHAPE_SLOTS_CACHED;
        JS_STORE(vm, cache->entry,
                 (js_cache_entry){holder->shape, slot, JS_ACCESS_OWN, {holder}, 0});
    }
    return &holder->slots[slot];
}

JS_OPERATION(get_global)
{
    js_cache *cache = CACHE(1);
    const js_value *value = find_global(vm, cache, false);
    if (value) {
        js_note_namespace(vm, cache->entry.holder, cache->entry.slot);
        return *value;
    }
    frame->instruction->feedback |= JS_SAW_OTHER;
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    if (!OPERAND(2) && !js_has_property(vm, global, cache->key))
        throw_undefined(vm, cache->key);
    return js_get(vm, global, cache->key);
}

JS_OPERATION(set_global)
{
    js_cache *cache = CACHE(0);
    js_value *value = find_global(vm, cache, true);
    if (value) {
        js_store(vm, value, REGISTER(1));
        return JS_UNDEFINED;
    }
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    require_binding(vm, frame, global, cache->key);
    js_set_of_value(vm, js_object_value(global), cache->key, REGISTER(1), js_frame_refusal(frame));
    return JS_UNDEFINED;
}

JS_OPERATION(delete_global)
{
    return js_boolean(!has_slot(vm->global_lexicals, KEY(1)) &&
                      js_delete(vm, vm->intrinsics[JS_GLOBAL_OBJECT], KEY(1), JS_OR_FALSE));
}

JS_OPERATION(check_global)
{
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    js_descriptor old;
    bool exists = js_get_own_property(vm, global, KEY(0), &old);
    bool is_fixed = exists && !(old.attributes & JS_CONFIGURABLE);
    bool is_lexical = OPERAND(1) >= JS_DECLARE_LET;
    if (has_slot(vm->global_lexicals, KEY(0)) || (is_lexical && is_fixed))
        js_throw_error(vm, JS_SYNTAX_ERROR, "'%s' is already declared", js_key_to_utf8(vm, KEY(0)));
    if ((!is_lexical && !exists && !js_is_extensible(vm, global)) ||
        (OPERAND(1) == JS_DECLARE_FUNCTION && is_fixed &&
         old.attributes != (JS_WRITABLE | JS_ENUMERABLE)))
        js_refuse(vm, JS_OR_THROW, "cannot declare the global %s", KEY(0));
    return JS_UNDEFINED;
}

static void declare_lexical(js_vm *vm, js_key name, uint32_t attributes)
{
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    js_note_change(vm, global, name);
    if (has_slot(global, name))
        js_detach_shape(vm, global); /* caches may lead to the property that it hides */
    js_add_slot(vm, vm->global_lexicals, name, attributes, JS_HOLE);
}

/* The value is a hole if there is none. */
JS_OPERATION(declare_global)
{
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    js_key name = KEY(0);
    js_value value = REGISTER(2);
    if (OPERAND(1) >= JS_DECLARE_LET) {
        declare_lexical(vm, name, OPERAND(1) == JS_DECLARE_LET ? JS_WRITABLE : 0);
        return JS_UNDEFINED;
    }
    if (has_slot(vm->global_lexicals, name))
        return JS_UNDEFINED;
    js_descriptor old;
    bool exists = js_get_own_property(vm, global, name, &old);
    js_descriptor fresh = js_data_descriptor(
        js_is_hole(value) ? JS_UNDEFINED : value,
        frame->callee->code->kind == JS_CODE_EVAL ? JS_PLAIN : JS_WRITABLE | JS_ENUMERABLE);
    if (!exists || (OPERAND(1) == JS_DECLARE_FUNCTION && old.attributes & JS_CONFIGURABLE))
        js_define_property(vm, global, name, &fresh, JS_OR_FALSE);
    else if (!js_is_hole(value))
        js_set_of_value(vm, js_object_value(global), name, value, JS_OR_FALSE);
    return JS_UNDEFINED;
}

JS_OPERATION(initialize_global)
{
    js_object *lexicals = vm->global_lexicals;
    js_store(vm, &lexicals->slots[js_shape_find(lexicals->shape, KEY(0))], REGISTER(1));
    return JS_UNDEFINED;
}

static js_value evaluate(js_vm *vm, js_value source, uint32_t flags, js_layout *layout,
                         js_value scope)
{
    if (!js_is_string(source))
        return source;
    js_code *code = js_compile_eval(vm, js_as_string(source), flags, layout);
    return js_call_closure(vm, js_closure_new(vm, code, scope),
                           js_object_value(vm->intrinsics[JS_GLOBAL_OBJECT]), NULL, 0, NULL);
}

js_value js_global_eval(js_vm *vm, const js_arguments *arguments)
{
    return evaluate(vm, js_argument(arguments, 0), 0, NULL, JS_UNDEFINED);
}

JS_OPERATION(jump_unless_eval)
{
    return js_jump_if(OBJECT(1) != vm->intrinsics[JS_EVAL_FUNCTION]);
}

JS_OPERATION(direct_eval)
{
    js_poll(vm);
    return evaluate(vm, REGISTER(1), frame->callee->code->cell.flags & JS_CODE_INHERITED_FLAGS,
                    js_as_cell(CONSTANT(3)), REGISTER(2));
}
