/* The operations on fields and private names.
 *
 * A private name is a symbol that no script can get at. It is a key in the object's shape like any
 * other, on proxies too, and no internal method or prototype takes part. The cache of such an
 * instruction starts without a key, and is for the name that it has met last. */

#include "js/interpreter/operation.h"
#include "js/objects/property.h"

JS_OPERATION(new_private_name)
{
    return js_symbol_value(js_private_name_new(vm, js_as_string(CONSTANT(1))));
}

static uint32_t find_private(js_value base, js_value name)
{
    return js_is_object(base) ? js_shape_find(js_as_object(base)->shape, (js_key){name.bits})
                              : NO_INDEX;
}

JS_OPERATION(has_private)
{
    if (!js_is_object(REGISTER(2)))
        js_throw_type_error(vm, "the right side of 'in' is not an object");
    return js_boolean(find_private(REGISTER(2), REGISTER(1)) != NO_INDEX);
}

static js_value *private_slot(js_vm *vm, js_frame *frame, js_value base, js_value name)
{
    uint32_t slot = find_private(base, name);
    if (slot == NO_INDEX) {
        js_string *spelling = js_frame_callee_name(frame);
        js_throw_type_error(vm, "%s is not of the class that declares '%.200s'",
                            js_describe(vm, base),
                            spelling ? js_string_to_utf8(vm, spelling, NULL) : "");
    }
    js_object *object = js_as_object(base);
    js_cache_own(vm, CACHE(3), (js_key){name.bits},
                 (js_cache_entry){.shape = object->shape, .slot = slot, .access = JS_ACCESS_OWN});
    return &object->slots[slot];
}

JS_OPERATION(get_private)
{
    return *private_slot(vm, frame, REGISTER(1), REGISTER(2));
}

JS_OPERATION(set_private)
{
    js_store(vm, private_slot(vm, frame, REGISTER(0), REGISTER(1)), REGISTER(2));
    return JS_UNDEFINED;
}

JS_OPERATION(define_field)
{
    js_object *object = OBJECT(0);
    js_key key = js_to_key(vm, REGISTER(1));
    if (object->cell.flags & JS_OBJECT_LAZY)
        js_function_materialize(vm, object);
    js_shape *before = object->shape;
    bool is_private = js_key_is_private(key);
    if (!is_private)
        js_define(vm, object, key, REGISTER(2), JS_PLAIN);
    else if (js_shape_find(before, key) == NO_INDEX)
        js_add_slot(vm, object, key, JS_WRITABLE, REGISTER(2));
    else
        js_throw_type_error(vm, "the object already has the private members of this class");

    if (object->shape->parent == before && (is_private || js_kind_of(object) <= JS_KIND_ERROR))
        js_cache_own(vm, CACHE(3), key,
                     (js_cache_entry){.shape = before,
                                      .slot = js_shape_size(before),
                                      .access = JS_ACCESS_DEFINE,
                                      .next_shape = object->shape});
    else if (object->shape == before && !js_shape_is_unique(before) && !js_key_is_index(key) &&
             js_kind_of(object) == JS_KIND_OBJECT)
        js_cache_own(vm, CACHE(3), key,
                     (js_cache_entry){.shape = before,
                                      .slot = js_shape_find(before, key),
                                      .access = JS_ACCESS_OWN,
                                      .next_shape = before});
    else
        CACHE(3)->is_irregular = true;
    return JS_UNDEFINED;
}
