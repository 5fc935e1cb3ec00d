/* Making functions, and calling them from C. */

#include "js/objects/code.h"
#include "js/objects/exotic.h"
#include "js/objects/property.h"
#include "js/objects/realm.h"
#include "js/text/unicode.h"

js_shape *js_closure_shape(js_vm *vm, const js_code *code)
{
    js_function_kind kind =
        code->kind == JS_CODE_MODULE ? JS_FUNCTION_PLAIN : js_function_kind_of(code);
    if (UNLIKELY(!vm->shapes[JS_SHAPE_CLOSURE + kind]))
        vm->hooks.install_intrinsic(vm, JS_GENERATOR_PROTOTYPE);
    return vm->shapes[JS_SHAPE_CLOSURE + kind];
}

js_closure *js_closure_new(js_vm *vm, js_code *code, js_value scope)
{
    js_closure *closure =
        (js_closure *)js_object_allocate(vm, js_closure_shape(vm, code), sizeof *closure, 0);
    closure->object.cell.flags = js_closure_flags(code);
    code->closure_count += code->closure_count < 2;
    closure->code = code;
    closure->scope = scope;
    return closure;
}

void js_function_materialize(js_vm *vm, js_object *function)
{
    const js_code *code = NULL;
    if (js_kind_of(function) == JS_KIND_CLOSURE)
        code = ((js_closure *)function)->code;
    uint32_t length = code ? code->declared_length : ((js_native *)function)->length;
    js_string *name = code ? code->name : ((js_native *)function)->name;
    if (code && code->cell.flags & JS_CODE_NAME_IS_A_LABEL)
        name = NULL;

    function->cell.flags &= (uint16_t)~JS_OBJECT_LAZY;
    js_add_slot(vm, function, vm->names.length, JS_CONFIGURABLE, js_integer(length));
    js_add_slot(vm, function, vm->names.name, JS_CONFIGURABLE,
                js_string_value(name ? name : vm->empty_string));
    if (code && code->cell.flags & JS_CODE_GENERATOR) {
        js_object *parent =
            js_intrinsic_of_realm(vm, code->realm,
                                  code->cell.flags & JS_CODE_ASYNC ? JS_ASYNC_GENERATOR_PROTOTYPE
                                                                   : JS_GENERATOR_PROTOTYPE);
        js_add_slot(vm, function, vm->names.prototype, JS_WRITABLE,
                    js_object_value(js_object_with_prototype(vm, parent)));
    } else if (code && js_code_is_plain_function(code)) {
        js_object *prototype = js_object_with_prototype(
            vm, js_intrinsic_of_realm(vm, code->realm, JS_OBJECT_PROTOTYPE));
        js_add_slot(vm, prototype, vm->names.constructor, JS_HIDDEN, js_object_value(function));
        js_add_slot(vm, function, vm->names.prototype, JS_WRITABLE, js_object_value(prototype));
    }
}

static js_key key_of_entry(js_vm *vm, const js_native_entry *entry)
{
#define MATCH_SYMBOL(symbol)                              \
    if (strcmp(entry->name, "[Symbol." #symbol "]") == 0) \
        return vm->symbols.symbol;
    if (entry->name[0] == '[') {
        JS_WELL_KNOWN_SYMBOLS(MATCH_SYMBOL)
    }
    return js_key_from_text(vm, entry->name);
}

static js_native *native_new(js_vm *vm, const js_native_entry *entry, js_string *name)
{
    if (entry->role == JS_GETTER || entry->role == JS_SETTER) {
        js_string *prefix = js_string_from_text(vm, entry->role == JS_GETTER ? "get " : "set ");
        name = js_flatten(vm, js_concatenate(vm, prefix, name));
    }
    js_native *native =
        (js_native *)js_object_allocate(vm, vm->shapes[JS_SHAPE_NATIVE], sizeof *native, 0);
    native->object.cell.flags =
        JS_OBJECT_LAZY | (entry->role == JS_CONSTRUCTOR ? JS_OBJECT_CONSTRUCTOR : 0);
    native->function = entry->function;
    native->variant = entry->variant;
    native->length = entry->length & (2 * JS_MAX_ARGUMENTS - 1);
    native->realm = vm->realm % JS_MAX_REALMS;
    native->name = name;
    native->data = JS_UNDEFINED;
    return native;
}

js_native *js_native_new(js_vm *vm, const js_native_entry *entry)
{
    return native_new(vm, entry, js_string_from_text(vm, entry->name));
}

void js_define_natives(js_vm *vm, js_object *holder, const js_native_entry *entries, uint32_t count)
{
    if (holder->cell.flags & JS_OBJECT_LAZY)
        js_function_materialize(vm, holder);
    js_detach_shape(vm, holder); /* no other object will have these properties */
    for (const js_native_entry *entry = entries; entry < entries + count; entry++) {
        js_key key = key_of_entry(vm, entry);
        js_native *native = js_key_is_symbol(key)
                                ? js_native_new(vm, entry)
                                : native_new(vm, entry, js_as_string(js_key_to_value(vm, key)));
        js_value function = js_object_value(&native->object);
        js_descriptor descriptor = js_data_descriptor(function, JS_HIDDEN);
        if (entry->role == JS_GETTER || entry->role == JS_SETTER) {
            descriptor = js_accessor_descriptor(function, function, JS_CONFIGURABLE);
            descriptor.present ^= entry->role == JS_GETTER ? JS_HAS_SETTER : JS_HAS_GETTER;
        }
        js_define_property(vm, holder, key, &descriptor, JS_OR_THROW);
    }
}

void js_link_constructor(js_vm *vm, js_object *constructor, js_object *prototype)
{
    js_define(vm, constructor, vm->names.prototype, js_object_value(prototype), 0);
    js_define(vm, prototype, vm->names.constructor, js_object_value(constructor), JS_HIDDEN);
}

js_object *js_bound_new(js_vm *vm, js_object *target, js_value this_value, const js_value *values,
                        uint32_t count)
{
    js_shape *shape = js_root_shape(vm, JS_KIND_BOUND, js_get_prototype(vm, target));
    js_bound *bound = (js_bound *)js_object_allocate(vm, shape, sizeof *bound, 2);
    bound->object.cell.flags = target->cell.flags & JS_OBJECT_CONSTRUCTOR;
    bound->target = target;
    bound->this_value = this_value;
    bound->values = js_allocate_values(vm, count);
    for (uint32_t i = 0; i < count; i++)
        bound->values[i] = values[i];
    return &bound->object;
}

/* False for such as the getter of RegExp["$&"]. */
static bool can_stand_in_source(js_vm *vm, js_string *name)
{
    uint32_t length = js_string_length(js_flatten(vm, name));
    uint16_t last = length > 0 ? js_string_at(name, length - 1) : ']';
    return last == ']' || is_identifier_part(last);
}

js_string *js_function_source(js_vm *vm, js_object *function)
{
    if (js_kind_of(function) == JS_KIND_CLOSURE) {
        const js_code *code = ((js_closure *)function)->code;
        return js_substring(vm, code->script->source, code->source_start, code->source_end);
    }
    js_builder text = {0};
    js_append_ascii(vm, &text, "function ");
    if (js_kind_of(function) == JS_KIND_NATIVE &&
        can_stand_in_source(vm, ((js_native *)function)->name))
        js_append_string(vm, &text, ((js_native *)function)->name);
    js_append_ascii(vm, &text, "() { [native code] }");
    return js_builder_finish(vm, &text);
}

js_string *js_function_name(js_vm *vm, js_value key, js_definition definition)
{
    if (js_is_string(key) && definition == JS_DEFINE_VALUE)
        return js_flatten(vm, js_as_string(key));
    js_builder name = {0};
    if (definition != JS_DEFINE_VALUE)
        js_append_ascii(vm, &name, definition == JS_DEFINE_GETTER ? "get " : "set ");
    if (!js_is_symbol(key)) {
        js_append_string(vm, &name, js_to_string(vm, key));
    } else if (js_as_symbol(key)->description) {
        js_append_ascii(vm, &name, "[");
        js_append_string(vm, &name, js_as_symbol(key)->description);
        js_append_ascii(vm, &name, "]");
    }
    return js_builder_finish(vm, &name);
}

js_object *js_prototype_for(js_vm *vm, js_object *new_target, js_object *fallback)
{
    if (!new_target)
        return fallback;
    js_value prototype = js_get(vm, new_target, vm->names.prototype);
    return js_is_object(prototype) ? js_as_object(prototype)
                                   : js_counterpart(vm, new_target, fallback);
}

js_object *js_this_new(js_vm *vm, const js_code *code, js_object *new_target, js_value prototype)
{
    js_object *parent = js_is_object(prototype)
                            ? js_as_object(prototype)
                            : js_counterpart(vm, new_target, vm->intrinsics[JS_OBJECT_PROTOTYPE]);
    if (js_kind_of(new_target) != JS_KIND_CLOSURE)
        return js_object_with_prototype(vm, parent);
    js_closure *target = (js_closure *)new_target;
    if (!target->instance_shape || target->instance_shape->prototype != parent)
        JS_STORE(vm, target->instance_shape, js_root_shape(vm, JS_KIND_OBJECT, parent));
    return js_object_allocate(vm, target->instance_shape, sizeof(js_object),
                              js_instance_capacity(code, target));
}

/* The bound arguments and then the given ones. */
static const js_value *join_arguments(js_vm *vm, const js_bound *bound, const js_value *values,
                                      uint32_t *count)
{
    uint32_t leading = js_values_of(bound->values)->cell.length;
    if (leading == 0)
        return values;
    if (leading + *count > JS_MAX_ARGUMENTS)
        js_throw_range_error(vm, "too many arguments");
    js_value *joined = js_allocate_values(vm, leading + *count);
    for (uint32_t i = 0; i < leading + *count; i++)
        joined[i] = i < leading ? bound->values[i] : values[i - leading];
    *count += leading;
    return joined;
}

js_value js_call_object(js_vm *vm, js_object *function, js_value this_value, const js_value *values,
                        uint32_t count, js_object *new_target)
{
    js_poll(vm);
    while (js_kind_of(function) == JS_KIND_BOUND) {
        const js_bound *bound = (js_bound *)function;
        values = join_arguments(vm, bound, values, &count);
        if (!new_target)
            this_value = bound->this_value;
        else if (new_target == function)
            new_target = bound->target;
        function = bound->target;
    }
    if (js_kind_of(function) == JS_KIND_NATIVE) {
        js_native *native = (js_native *)function;
        js_arguments arguments = {this_value, values, count, native->variant, native, new_target};
        return js_call_native(vm, &arguments);
    }
    if (UNLIKELY(js_kind_of(function) == JS_KIND_CALLABLE_EXOTIC))
        return js_exotic_class_of(function)->call(vm, function, this_value, values, count,
                                                  new_target);
    js_closure *closure = (js_closure *)function;
    if (new_target && closure->code->kind == JS_CODE_DERIVED_CONSTRUCTOR) {
        this_value = JS_HOLE;
    } else if (new_target) {
        js_value prototype = js_get(vm, new_target, vm->names.prototype);
        this_value = js_object_value(js_this_new(vm, closure->code, new_target, prototype));
    }
    return vm->hooks.call_closure(vm, closure, this_value, values, count, new_target);
}

js_value js_call(js_vm *vm, js_value callee, js_value this_value, const js_value *values,
                 uint32_t count)
{
    if (UNLIKELY(!js_is_callable(callee)))
        js_throw_type_error(vm, "%s is not a function", js_describe(vm, callee));
    return js_call_object(vm, js_as_object(callee), this_value, values, count, NULL);
}

js_object *js_construct(js_vm *vm, js_value constructor, const js_value *values, uint32_t count,
                        js_object *new_target)
{
    if (UNLIKELY(!js_is_constructor(constructor)))
        js_throw_type_error(vm, "%s is not a constructor", js_describe(vm, constructor));
    js_object *function = js_as_object(constructor);
    return js_as_object(js_call_object(vm, function, JS_UNDEFINED, values, count,
                                       new_target ? new_target : function));
}
