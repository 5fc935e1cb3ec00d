/* Making objects, and their prototypes and extensibility. */

#include "js/objects/code.h"
#include "js/objects/exotic.h"
#include "js/objects/property.h"

enum { DEFAULT_SLOTS = 3 };

js_object *js_object_new(js_vm *vm)
{
    return js_object_allocate(vm, vm->shapes[JS_SHAPE_OBJECT], sizeof(js_object), DEFAULT_SLOTS);
}

js_object *js_object_with_prototype(js_vm *vm, js_object *prototype)
{
    js_shape *shape = js_root_shape(vm, JS_KIND_OBJECT, prototype);
    if (!prototype || shape == vm->shapes[JS_SHAPE_OBJECT])
        return js_object_allocate(vm, shape, sizeof(js_object), DEFAULT_SLOTS);
    js_count_instance(shape);
    return js_object_allocate(vm, shape, sizeof(js_object),
                              MAX(shape->instance_slots, DEFAULT_SLOTS));
}

js_object *js_wrapper_new(js_vm *vm, js_object *prototype, js_value primitive)
{
    js_kind kind = js_is_string(primitive)   ? JS_KIND_STRING_WRAPPER
                   : js_is_number(primitive) ? JS_KIND_NUMBER_WRAPPER
                   : js_is_symbol(primitive) ? JS_KIND_SYMBOL_WRAPPER
                   : js_is_bigint(primitive) ? JS_KIND_BIGINT_WRAPPER
                                             : JS_KIND_BOOLEAN_WRAPPER;
    js_object *object =
        js_object_allocate(vm, js_root_shape(vm, kind, prototype), sizeof(js_wrapper), 1);
    ((js_wrapper *)object)->primitive = primitive;
    if (kind == JS_KIND_STRING_WRAPPER) {
        uint32_t length = js_string_length(js_flatten(vm, js_as_string(primitive)));
        js_add_slot(vm, object, vm->names.length, 0, js_integer(length));
    }
    return object;
}

static void finalize_instance(void *cell, void *data)
{
    (void)data;
    js_instance *instance = cell;
    instance->class->finalize(&instance->object);
}

js_object *js_instance_new(js_vm *vm, const js_class *class, js_object *prototype)
{
    js_shape *shape = js_root_shape(vm, JS_KIND_INSTANCE, prototype);
    js_object *object = js_object_allocate(vm, shape, align_up(class->size, 8), 1);
    ((js_instance *)object)->class = class;
    if (class->finalize && !weft_heap_add_finalizer(vm->heap, object, finalize_instance))
        js_terminate(vm, JS_OUT_OF_MEMORY);
    return object;
}

js_object *js_exotic_new(js_vm *vm, const js_exotic_class *class, bool is_callable)
{
    js_shape *shape =
        js_root_shape(vm, is_callable ? JS_KIND_CALLABLE_EXOTIC : JS_KIND_EXOTIC, NULL);
    js_object *object = js_object_allocate(vm, shape, align_up(class->base.size, 8), 0);
    ((js_instance *)object)->class = &class->base;
    return object;
}

js_object *js_prototype_of_primitive(js_vm *vm, js_value primitive)
{
    return vm->intrinsics[js_is_string(primitive)   ? JS_STRING_PROTOTYPE
                          : js_is_number(primitive) ? JS_NUMBER_PROTOTYPE
                          : js_is_symbol(primitive) ? JS_SYMBOL_PROTOTYPE
                          : js_is_bigint(primitive) ? JS_BIGINT_PROTOTYPE
                                                    : JS_BOOLEAN_PROTOTYPE];
}

js_object *js_stored_prototype(const js_object *object)
{
    return object->shape->prototype;
}

js_object *js_get_prototype(js_vm *vm, js_object *object)
{
    return js_is_exotic(object) ? js_exotic_class_of(object)->get_prototype(vm, object)
                                : object->shape->prototype;
}

js_object *js_next_prototype(js_vm *vm, js_object *object, uint32_t *steps)
{
    enum { MAX_EXOTIC_STEPS = 100000 };
    if (js_is_exotic(object) && ++*steps > MAX_EXOTIC_STEPS)
        js_throw_range_error(vm, "the chain of prototypes has too many proxies");
    return js_get_prototype(vm, object);
}

bool js_is_extensible(js_vm *vm, js_object *object)
{
    return js_is_exotic(object) ? js_exotic_class_of(object)->is_extensible(vm, object)
                                : !(object->cell.flags & JS_OBJECT_INEXTENSIBLE);
}

static const char *why_prototype_is_refused(const js_vm *vm, const js_object *object,
                                            const js_object *prototype)
{
    if (object == vm->intrinsics[JS_OBJECT_PROTOTYPE])
        return "the prototype of Object.prototype cannot be changed";
    if (object->cell.flags & JS_OBJECT_INEXTENSIBLE)
        return "cannot change the prototype of an object that is not extensible";
    for (; prototype; prototype = js_stored_prototype(prototype))
        if (prototype == object)
            return "the chain of prototypes would be a cycle";
    return NULL;
}

bool js_set_prototype(js_vm *vm, js_object *object, js_object *prototype, js_refusal refusal)
{
    if (js_is_exotic(object))
        return js_exotic_class_of(object)->set_prototype(vm, object, prototype, refusal);
    if (js_stored_prototype(object) == prototype)
        return true;
    const char *problem = why_prototype_is_refused(vm, object, prototype);
    if (!problem)
        js_change_prototype(vm, object, prototype);
    else if (refusal == JS_OR_THROW)
        js_throw_type_error(vm, "%s", problem);
    return !problem;
}

static bool may_gain_elements(const js_object *object)
{
    if (!js_kind_is_typed_array(js_kind_of(object)))
        return false;
    const js_view *view = &((const js_typed_array *)object)->view;
    return view->size == NO_INDEX ||
           (view->buffer->max_size != NO_INDEX && !view->buffer->is_shared);
}

/* With a unique shape, no cached addition applies to it. */
bool js_prevent_extensions(js_vm *vm, js_object *object, js_refusal refusal)
{
    if (js_is_exotic(object))
        return js_exotic_class_of(object)->prevent_extensions(vm, object, refusal);
    if (may_gain_elements(object)) {
        if (refusal == JS_OR_THROW)
            js_throw_type_error(vm, "a typed array on a resizable buffer must stay extensible");
        return false;
    }
    if (object->cell.flags & JS_OBJECT_INEXTENSIBLE)
        return true;
    if (object->cell.flags & JS_OBJECT_LAZY)
        js_function_materialize(vm, object);
    js_detach_shape(vm, object);
    object->cell.flags |= JS_OBJECT_INEXTENSIBLE;
    return true;
}
