/* The operations on properties and elements. */

#include "js/interpreter/operation.h"
#include "js/objects/property.h"
#include "js/objects/typed_array.h"

JS_OPERATION(get_property)
{
    js_value base = REGISTER(1);
    if (!js_is_object(base))
        frame->instruction->feedback |= js_is_string(base) ? JS_SAW_STRING : JS_SAW_OTHER;
    return js_cached_get(vm, CACHE(2), base);
}

JS_OPERATION(get_length)
{
    js_value base = REGISTER(1);
    if (js_has_kind(base, JS_KIND_ARRAY))
        frame->instruction->feedback |= JS_SAW_OTHER; /* too long for an int32 */
    else if (js_is_object(base) && js_kind_is_typed_array(js_kind_of(js_as_object(base))))
        frame->instruction->feedback |= JS_SAW_INT8_ARRAY; /* its shape tells which */
    return js_do_get_property(vm, frame);
}

JS_OPERATION(set_property)
{
    if (!js_is_object(REGISTER(0)))
        frame->instruction->feedback |= JS_SAW_OTHER;
    js_cached_set(vm, CACHE(1), REGISTER(0), REGISTER(2), js_frame_refusal(frame));
    return JS_UNDEFINED;
}

static uint16_t feedback_of_element(js_value base, js_value key)
{
    uint16_t feedback = js_is_double(key) ? JS_SAW_DOUBLE : 0;
    if (feedback)
        key = js_number(js_as_double(key));
    if (!js_is_int32(key))
        return JS_SAW_OTHER;
    uint32_t index = (uint32_t)js_as_int32(key);
    if (js_is_string(base))
        return feedback | JS_SAW_STRING |
               (index < js_string_length(js_as_string(base)) ? 0 : JS_SAW_MISSING);
    if (!js_is_object(base))
        return JS_SAW_OTHER;
    const js_object *object = js_as_object(base);
    if (js_kind_is_common_typed_array(js_kind_of(object)))
        return feedback | js_typed_array_feedback(js_kind_of(object)) |
               (index < js_typed_length((const js_typed_array *)object) ? 0 : JS_SAW_MISSING);
    if (js_kind_is_typed_array(js_kind_of(object)) || js_is_exotic(object))
        return JS_SAW_OTHER;
    bool is_there = index < object->element_count && !js_is_hole(object->elements[index]);
    return feedback | JS_SAW_DENSE | (is_there ? 0 : JS_SAW_MISSING);
}

static void require_base(js_vm *vm, js_value base, js_value key, const char *verb)
{
    if (js_is_nullish(base))
        js_throw_type_error(vm, "cannot %s the property %s of %s", verb, js_describe(vm, key),
                            js_describe(vm, base));
}

static inline js_key key_of(js_vm *vm, js_value value)
{
    if (js_is_int32(value) && js_as_int32(value) >= 0)
        return (js_key){value.bits};
    if (js_is_string(value) && js_string_is_name(js_as_string(value)))
        return (js_key){value.bits};
    return js_to_key(vm, value);
}

/* A dictionary has its own table, and would fill the shared one. */
static bool is_worth_caching(const js_object *object, js_key key)
{
    return !js_key_is_index(key) && !js_shape_is_unique(object->shape) && !js_is_exotic(object);
}

js_value js_get_element(js_vm *vm, js_value base, js_value key)
{
    if (js_is_object(base)) {
        js_key name = key_of(vm, key);
        if (js_key_is_index(name))
            return js_get_index(vm, js_as_object(base), js_key_index(name));
        return is_worth_caching(js_as_object(base), name) ? js_shared_get(vm, base, name)
                                                          : js_get(vm, js_as_object(base), name);
    }
    require_base(vm, base, key, "read");
    return js_get_of_value(vm, base, key_of(vm, key));
}

JS_OPERATION(get_element)
{
    frame->instruction->feedback |= feedback_of_element(REGISTER(1), REGISTER(2));
    return js_get_element(vm, REGISTER(1), REGISTER(2));
}

JS_OPERATION(get_element_int)
{
    frame->instruction->feedback |= feedback_of_element(REGISTER(1), js_int32(OPERAND(2)));
    return js_get_element(vm, REGISTER(1), js_int32(OPERAND(2)));
}

/* Fills a hole of a dense array, or appends to it. */
static bool add_densely(js_vm *vm, js_value base, js_value key, js_value value)
{
    if (!js_is_int32(key) || js_as_int32(key) < 0 || !js_is_object(base))
        return false;
    js_object *array = js_as_object(base);
    uint32_t index = (uint32_t)js_as_int32(key);
    if (index > array->element_count || !js_array_is_dense(array))
        return false;
    if (index == array->element_count)
        js_array_resize(vm, array, index + 1);
    js_store(vm, &array->elements[index], value);
    return true;
}

void js_set_element(js_vm *vm, js_value base, js_value key, js_value value, js_refusal refusal)
{
    if (add_densely(vm, base, key, value))
        return;
    require_base(vm, base, key, "set");
    js_key name = key_of(vm, key);
    if (js_is_object(base) && is_worth_caching(js_as_object(base), name))
        js_shared_set(vm, base, name, value, refusal);
    else
        js_set_of_value(vm, base, name, value, refusal);
}

JS_OPERATION(set_element)
{
    js_value base = REGISTER(0);
    js_value key = REGISTER(1);
    js_value value = REGISTER(2);
    uint16_t feedback = feedback_of_element(base, key);
    if (feedback >= JS_SAW_INT8_ARRAY && (js_is_object(value) || js_is_string(value)))
        feedback |= JS_SAW_OTHER;
    frame->instruction->feedback |= feedback;
    js_set_element(vm, base, key, value, js_frame_refusal(frame));
    return JS_UNDEFINED;
}

JS_OPERATION(to_element_key)
{
    frame->instruction->feedback |= JS_SAW_OTHER;
    require_base(vm, REGISTER(1), REGISTER(2), "read");
    return js_to_primitive(vm, REGISTER(2), JS_HINT_STRING);
}

JS_OPERATION(has_property)
{
    bool is_dense = feedback_of_element(REGISTER(2), REGISTER(1)) == JS_SAW_DENSE;
    frame->instruction->feedback |= is_dense ? JS_SAW_DENSE : JS_SAW_OTHER;
    if (!js_is_object(REGISTER(2)))
        js_throw_type_error(vm, "the right side of 'in' is not an object");
    return js_boolean(js_has_property(vm, OBJECT(2), key_of(vm, REGISTER(1))));
}

JS_OPERATION(delete_property)
{
    js_object *object = js_to_object(vm, REGISTER(1));
    return js_boolean(js_delete(vm, object, key_of(vm, REGISTER(2)), js_frame_refusal(frame)));
}

JS_OPERATION(get_prototype)
{
    js_object *prototype = js_get_prototype(vm, OBJECT(1));
    return prototype ? js_object_value(prototype) : JS_NULL;
}

JS_OPERATION(get_super)
{
    require_base(vm, REGISTER(1), REGISTER(2), "read");
    if (!js_shape_is_unique(OBJECT(1)->shape) && !js_is_exotic(OBJECT(1)))
        js_detach_shape(vm, OBJECT(1)); /* so that optimized code can rely on its methods */
    return js_get_with_receiver(vm, OBJECT(1), key_of(vm, REGISTER(2)), REGISTER(3));
}

JS_OPERATION(set_super)
{
    require_base(vm, REGISTER(0), REGISTER(1), "set");
    js_set_with_receiver(vm, OBJECT(0), key_of(vm, REGISTER(1)), REGISTER(3), REGISTER(2),
                         js_frame_refusal(frame));
    return JS_UNDEFINED;
}
