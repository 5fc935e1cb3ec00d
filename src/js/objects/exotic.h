/* Objects whose class supplies their internal methods: proxies, and the namespaces of modules.
 *
 * Such an object has a kind of its own, no elements, and a shape without a prototype. So no inline
 * cache and no compiled test of a shape applies to it, and the ordinary paths meet it only where
 * they would have found nothing. Its slots are for private names alone. */
#pragma once

#include "js/objects/object.h"

/* Each does what js_NAME of object.h does. A method that may reach another exotic object polls. */
typedef struct js_exotic_class {
    js_class base;
    js_object *(*get_prototype)(js_vm *vm, js_object *object);
    bool (*set_prototype)(js_vm *vm, js_object *object, js_object *prototype, js_refusal refusal);
    bool (*is_extensible)(js_vm *vm, js_object *object);
    bool (*prevent_extensions)(js_vm *vm, js_object *object, js_refusal refusal);
    bool (*get_own_property)(js_vm *vm, js_object *object, js_key key,
                             js_descriptor *descriptor); /* never NULL here */
    bool (*define_property)(js_vm *vm, js_object *object, js_key key,
                            const js_descriptor *descriptor, js_refusal refusal);
    bool (*has_property)(js_vm *vm, js_object *object, js_key key);
    js_value (*get)(js_vm *vm, js_object *object, js_key key, js_value receiver);
    bool (*set)(js_vm *vm, js_object *object, js_key key, js_value value, js_value receiver,
                js_refusal refusal);
    bool (*delete_property)(js_vm *vm, js_object *object, js_key key, js_refusal refusal);
    js_key_list (*own_keys)(js_vm *vm, js_object *object); /* all of them */
    /* Of a callable one. `new_target` is NULL unless under `new`. */
    js_value (*call)(js_vm *vm, js_object *object, js_value this_value, const js_value *values,
                     uint32_t count, js_object *new_target);
    js_object *(*callee)(js_vm *vm, js_object *object); /* the function that it stands for */
} js_exotic_class;

/* A structure whose first member is a js_instance, as for js_instance_new. It has no finalizer. */
js_object *js_exotic_new(js_vm *vm, const js_exotic_class *class, bool is_callable);

static inline const js_exotic_class *js_exotic_class_of(const js_object *exotic)
{
    return (const js_exotic_class *)((const js_instance *)exotic)->class;
}

static inline bool js_has_exotic_class(js_value value, const js_exotic_class *class)
{
    return js_is_object(value) && js_is_exotic(js_as_object(value)) &&
           js_exotic_class_of(js_as_object(value)) == class;
}

/* IsCompatiblePropertyDescriptor, for a property that exists. */
bool js_is_compatible(js_vm *vm, const js_descriptor *old, const js_descriptor *change);
