/* The operations that make objects, arrays, functions and classes, and those that serve a call. */

#include "js/interpreter/operation.h"
#include "js/objects/call_profile.h"
#include "js/objects/copy.h"
#include "js/objects/property.h"

JS_OPERATION(new_object)
{
    return js_object_value(OPERAND(1) ? js_object_with_prototype(vm, NULL) : js_object_new(vm));
}

JS_OPERATION(new_literal)
{
    frame->instruction->feedback |= JS_HAS_RUN;
    uint32_t count = (uint32_t)OPERAND(2);
    js_object *object =
        js_object_allocate(vm, js_as_cell(CONSTANT(3)), sizeof *object, js_literal_capacity(count));
    for (uint32_t i = 0; i < count; i++)
        object->slots[i] = (&REGISTER(1))[i];
    return js_object_value(object);
}

JS_OPERATION(new_array)
{
    frame->instruction->feedback |= JS_HAS_RUN;
    return js_object_value(js_array_from(vm, &REGISTER(1), (uint32_t)OPERAND(2)));
}

JS_OPERATION(append)
{
    for (int32_t i = 0; i < OPERAND(2); i++)
        js_array_push(vm, OBJECT(0), (&REGISTER(1))[i]);
    return JS_UNDEFINED;
}

JS_OPERATION(define_property)
{
    js_key key = js_to_key(vm, REGISTER(1));
    js_definition definition = (js_definition)(OPERAND(3) & ~JS_DEFINE_HIDDEN);
    uint32_t attributes = OPERAND(3) & JS_DEFINE_HIDDEN ? JS_HIDDEN : JS_PLAIN;
    if (definition == JS_DEFINE_VALUE) {
        js_define(vm, OBJECT(0), key, REGISTER(2), attributes);
        return JS_UNDEFINED;
    }
    js_descriptor accessor =
        js_accessor_descriptor(REGISTER(2), REGISTER(2), attributes & ~(uint32_t)JS_WRITABLE);
    accessor.present ^= definition == JS_DEFINE_GETTER ? JS_HAS_SETTER : JS_HAS_GETTER;
    js_define_property(vm, OBJECT(0), key, &accessor, JS_OR_THROW);
    return JS_UNDEFINED;
}

JS_OPERATION(copy_properties)
{
    js_copy_properties(vm, OBJECT(0), REGISTER(1), REGISTER(2));
    return JS_UNDEFINED;
}

/* Its cache has the shapes that are cloned whole. */
JS_OPERATION(clone_object)
{
    js_cache *cache = CACHE(3);
    const js_object *source = js_is_object(REGISTER(1)) ? OBJECT(1) : NULL;
    bool is_known = source && source->shape == cache->entry.shape && !source->element_count;
    if (!is_known && source && js_is_cloned_whole(vm, source)) {
        js_cache_own(vm, cache, cache->key, (js_cache_entry){.shape = source->shape});
        is_known = true;
    }
    uint32_t count = source ? MIN(js_shape_size(source->shape), JS_MAX_SHARED_PROPERTIES) : 0;
    js_object *object =
        js_object_allocate(vm, is_known ? source->shape : vm->shapes[JS_SHAPE_OBJECT],
                           sizeof *object, js_literal_capacity(count + (uint32_t)OPERAND(2)));
    for (uint32_t slot = 0; is_known && slot < count; slot++)
        object->slots[slot] = source->slots[slot];
    if (!is_known) {
        cache->is_irregular = true;
        js_copy_properties(vm, object, REGISTER(1), JS_UNDEFINED);
    }
    return js_object_value(object);
}

JS_OPERATION(concatenate)
{
    return js_string_value(js_concatenate_four(vm, js_as_string(REGISTER(1)),
                                               js_as_string(REGISTER(2)), js_as_string(REGISTER(3)),
                                               js_as_string(REGISTER(4))));
}

JS_OPERATION(set_prototype)
{
    if (js_is_object(REGISTER(1)) || js_is_null(REGISTER(1)))
        js_set_prototype(vm, OBJECT(0), js_is_null(REGISTER(1)) ? NULL : OBJECT(1), JS_OR_THROW);
    return JS_UNDEFINED;
}

/* The compiled literal replaces its pattern. */
JS_OPERATION(new_regexp)
{
    js_value *literal = &CONSTANT(1);
    if (js_is_string(literal[0]))
        js_store(vm, literal,
                 js_object_value(vm->hooks.regexp_compile(vm, js_as_string(literal[0]),
                                                          js_as_string(literal[1]))));
    return js_object_value(vm->hooks.regexp_instantiate(vm, js_as_object(literal[0])));
}

JS_OPERATION(new_closure)
{
    return js_object_value(&js_closure_new(vm, js_as_cell(CONSTANT(1)), REGISTER(2))->object);
}

JS_OPERATION(name_function)
{
    js_string *name = js_function_name(vm, REGISTER(1), (js_definition)OPERAND(2));
    js_define(vm, OBJECT(0), vm->names.name, js_string_value(name), JS_CONFIGURABLE);
    return JS_UNDEFINED;
}

JS_OPERATION(set_home)
{
    JS_STORE(vm, ((js_closure *)OBJECT(0))->home, OBJECT(1));
    return JS_UNDEFINED;
}

JS_OPERATION(load_home)
{
    return frame->callee->home ? js_object_value(frame->callee->home) : JS_UNDEFINED;
}

/* The heritage is a hole if there is none. */
JS_OPERATION(new_class)
{
    js_value heritage = REGISTER(2);
    js_object *parent = js_is_null(heritage) ? NULL : vm->intrinsics[JS_OBJECT_PROTOTYPE];
    if (!js_is_hole(heritage) && !js_is_null(heritage)) {
        if (!js_is_constructor(heritage))
            js_throw_type_error(vm, "a class cannot extend %s", js_describe(vm, heritage));
        js_value inherited = js_get(vm, js_as_object(heritage), vm->names.prototype);
        if (!js_is_object(inherited) && !js_is_null(inherited))
            js_throw_type_error(vm, "the prototype of a base class must be an object or null");
        parent = js_is_null(inherited) ? NULL : js_as_object(inherited);
        js_set_prototype(vm, OBJECT(1), js_as_object(heritage), JS_OR_THROW);
    }
    js_object *prototype = js_object_with_prototype(vm, parent);
    js_link_constructor(vm, OBJECT(1), prototype);
    JS_STORE(vm, ((js_closure *)OBJECT(1))->home, prototype);
    return js_object_value(prototype);
}

JS_OPERATION(new_arguments)
{
    const js_code *code = frame->callee->code;
    bool is_strict = js_has_strict_arguments(code);
    js_shape *shape = vm->shapes[is_strict ? JS_SHAPE_STRICT_ARGUMENTS : JS_SHAPE_SLOPPY_ARGUMENTS];
    js_value *elements = js_allocate_values(vm, frame->argument_count);
    js_note_argument_count(frame);
    for (uint32_t i = 0; i < frame->argument_count; i++)
        elements[i] = frame->arguments[i];
    js_object *object =
        js_object_allocate(vm, shape, sizeof(js_arguments_object), js_shape_size(shape));
    object->elements = elements;
    object->element_count = frame->argument_count;
    object->slots[0] = js_integer(frame->argument_count);
    object->slots[1] = is_strict ? vm->thrower_accessors : js_object_value(&frame->callee->object);
    object->slots[2] = js_object_value(vm->intrinsics[JS_ARRAY_VALUES]);
    return js_object_value(object);
}

JS_OPERATION(map_arguments)
{
    js_arguments_object *arguments = (js_arguments_object *)OBJECT(0);
    const js_values *slots = js_as_cell(CONSTANT(2));
    uint32_t count = MIN(slots->cell.length, arguments->object.element_count);
    js_store(vm, &arguments->scope, REGISTER(1));
    JS_STORE(vm, arguments->mapping, js_allocate_values(vm, count));
    for (uint32_t i = 0; i < count; i++) {
        arguments->mapping[i] = JS_UNDEFINED;
        if (js_is_int32(slots->items[i])) {
            arguments->mapping[i] = js_mapping((uint32_t)js_as_int32(slots->items[i]), JS_PLAIN);
            arguments->object.elements[i] = JS_HOLE;
        }
    }
    return JS_UNDEFINED;
}

JS_OPERATION(new_rest)
{
    const js_value *all = OPERAND(1) == JS_REGISTER_CALLEE ? frame->arguments : OBJECT(1)->elements;
    uint32_t skipped = (uint32_t)OPERAND(2);
    js_note_argument_count(frame);
    if (skipped >= frame->argument_count)
        return js_object_value(js_array_new(vm));
    return js_object_value(js_array_from(vm, all + skipped, frame->argument_count - skipped));
}

void js_throw_not_callable(js_vm *vm, js_value callee, const char *wanted)
{
    js_string *name = js_frame_callee_name(vm->frame);
    if (!name)
        js_throw_type_error(vm, "%s is not a %s", js_describe(vm, callee), wanted);
    js_throw_type_error(vm, "%.200s is not a %s: it is %s", js_string_to_utf8(vm, name, NULL),
                        wanted, js_describe(vm, callee));
}

JS_OPERATION(create_this)
{
    if (!js_is_constructor(REGISTER(1)))
        js_throw_not_callable(vm, REGISTER(1), "constructor");
    if (js_kind_of(OBJECT(1)) != JS_KIND_CLOSURE)
        return JS_UNDEFINED;
    const js_code *code = ((js_closure *)OBJECT(1))->code;
    if (code->kind == JS_CODE_DERIVED_CONSTRUCTOR)
        return JS_HOLE;
    js_value prototype = js_cached_get_of_object(vm, CACHE(3), OBJECT(2));
    return js_object_value(js_this_new(vm, code, OBJECT(2), prototype));
}

JS_OPERATION(coerce_this)
{
    js_value given = REGISTER(0);
    frame->instruction->feedback |= js_is_object(given) ? 0 : JS_SAW_OTHER;
    return REGISTER(0) = js_object_value(js_is_nullish(given) ? vm->intrinsics[JS_GLOBAL_OBJECT]
                                                              : js_to_object(vm, given));
}

JS_OPERATION(load_new_target)
{
    return frame->flags & JS_FRAME_CONSTRUCTS ? js_object_value(frame->new_target) : JS_UNDEFINED;
}

JS_OPERATION(require_new)
{
    if (!(frame->flags & JS_FRAME_CONSTRUCTS))
        js_throw_type_error(vm, "a class cannot be called without 'new'");
    return JS_UNDEFINED;
}

JS_OPERATION(check_unbound)
{
    if (!js_is_hole(REGISTER(0)))
        js_throw_error(vm, JS_REFERENCE_ERROR, "super() was called twice");
    return JS_UNDEFINED;
}

JS_OPERATION(derived_result)
{
    if (js_is_object(REGISTER(1)))
        return REGISTER(1);
    if (!js_is_undefined(REGISTER(1)))
        js_throw_type_error(vm, "a derived constructor must return an object or undefined");
    if (js_is_hole(REGISTER(2)))
        js_throw_error(vm, JS_REFERENCE_ERROR, "a derived constructor must call super()");
    return REGISTER(2);
}

static uint32_t spread_count(js_vm *vm, const js_object *array)
{
    if (array->array_length > JS_MAX_ARGUMENTS)
        js_throw_range_error(vm, "a call cannot have more than %u arguments", JS_MAX_ARGUMENTS);
    return array->array_length;
}

JS_OPERATION(call_spread)
{
    if (!js_is_callable(REGISTER(1)))
        js_throw_not_callable(vm, REGISTER(1), "function");
    js_note_call(vm, frame->instruction, REGISTER(1));
    return js_call(vm, REGISTER(1), REGISTER(2), OBJECT(4)->elements, spread_count(vm, OBJECT(4)));
}

JS_OPERATION(construct_spread)
{
    if (!js_is_constructor(REGISTER(1)))
        js_throw_not_callable(vm, REGISTER(1), "constructor");
    return js_object_value(
        js_construct(vm, REGISTER(1), OBJECT(3)->elements, spread_count(vm, OBJECT(3)), OBJECT(2)));
}
