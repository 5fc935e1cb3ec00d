/* Objects and their internal methods, under the standard's names. Any of these may run a script
 * or throw. */
#pragma once

#include "js/values/heap.h"

typedef struct js_shape js_shape;

enum {
    JS_OBJECT_INEXTENSIBLE = 1,
    JS_OBJECT_SPARSE = 2,  /* some of its index keys are in its shape, not among its elements */
    JS_OBJECT_WATCHED = 4, /* an inline cache relies on its shape as that of a prototype */
    JS_OBJECT_FIXED_LENGTH = 8, /* an array whose length is not writable */
    JS_OBJECT_LAZY = 16,        /* a function whose own properties are not made yet */
    JS_OBJECT_CONSTRUCTOR = 32,
    JS_OBJECT_OUTER_SLOTS = 64,  /* its slots have outgrown its cell */
    JS_OBJECT_SHIFTED = 128,     /* elements[-1] says how far into their allocation they start */
    JS_OBJECT_ASSUMED = 256,     /* optimized code relies on some of its properties */
    JS_OBJECT_FROZEN_LIST = 512, /* a frozen array without holes, whose slot i is its element i */
    JS_OBJECT_INTACT = 1024,     /* see js_note_intact */
};

struct js_object {
    js_cell cell;
    js_shape *shape; /* the prototype, and the key and attributes of each slot */
    js_value *slots;
    /* Index properties that are writable, enumerable and configurable data, or JS_HOLE. */
    js_value *elements;
    uint32_t element_count;
    uint32_t array_length; /* of an array: at least element_count */
};

typedef struct js_wrapper {
    js_object object;
    js_value primitive; /* a string here is flat */
} js_wrapper;

enum {
    JS_WRITABLE = 1,
    JS_ENUMERABLE = 2,
    JS_CONFIGURABLE = 4,
    JS_ACCESSOR = 8, /* only in shapes */
    /* Likewise, with JS_ACCESSOR: a global of the library that is made when it is first found. */
    JS_DEFERRED = 128,
    JS_PLAIN = JS_WRITABLE | JS_ENUMERABLE | JS_CONFIGURABLE,
    JS_HIDDEN = JS_WRITABLE | JS_CONFIGURABLE, /* as methods are */
    /* A descriptor's `present` has these, and the first three of all. */
    JS_HAS_VALUE = 16,
    JS_HAS_GETTER = 32,
    JS_HAS_SETTER = 64,
};

typedef struct js_descriptor {
    uint32_t present;
    uint32_t attributes;
    js_value value;
    js_value getter; /* a function or undefined */
    js_value setter;
} js_descriptor;

static inline js_descriptor js_data_descriptor(js_value value, uint32_t attributes)
{
    return (js_descriptor){JS_PLAIN | JS_HAS_VALUE, attributes, value, JS_UNDEFINED, JS_UNDEFINED};
}

static inline js_descriptor js_accessor_descriptor(js_value getter, js_value setter,
                                                   uint32_t attributes)
{
    uint32_t present = JS_ENUMERABLE | JS_CONFIGURABLE | JS_HAS_GETTER | JS_HAS_SETTER;
    return (js_descriptor){present, attributes, JS_UNDEFINED, getter, setter};
}

static inline bool js_descriptor_is_accessor(const js_descriptor *descriptor)
{
    return descriptor->present & (JS_HAS_GETTER | JS_HAS_SETTER);
}

static inline js_kind js_kind_of(const js_object *object)
{
    return (js_kind)object->cell.kind;
}

static inline bool js_has_kind(js_value value, js_kind kind)
{
    return js_is_object(value) && js_kind_of(js_as_object(value)) == kind;
}

/* See exotic.h. */
static inline bool js_is_exotic(const js_object *object)
{
    return js_kind_of(object) == JS_KIND_EXOTIC || js_kind_of(object) == JS_KIND_CALLABLE_EXOTIC;
}

/* A prototype may be NULL. */
js_object *js_object_new(js_vm *vm);
js_object *js_object_with_prototype(js_vm *vm, js_object *prototype);
js_object *js_wrapper_new(js_vm *vm, js_object *prototype, js_value primitive);

/* Objects with a payload: a structure whose first member is a js_instance. It starts zeroed. */
typedef struct js_class {
    const char *name;
    size_t size;
    void (*mark)(js_vm *vm, js_object *object); /* may be NULL */
    void (*finalize)(js_object *object);        /* may be NULL; must not touch other cells */
} js_class;

typedef struct js_instance {
    js_object object;
    const js_class *class;
} js_instance;

js_object *js_instance_new(js_vm *vm, const js_class *class, js_object *prototype);

static inline bool js_has_class(js_value value, const js_class *class)
{
    return js_has_kind(value, JS_KIND_INSTANCE) &&
           ((const js_instance *)js_as_object(value))->class == class;
}

/* What a refused change does: return false, or throw a TypeError that says why. */
typedef enum js_refusal { JS_OR_FALSE, JS_OR_THROW } js_refusal;

js_object *js_get_prototype(js_vm *vm, js_object *object);
bool js_set_prototype(js_vm *vm, js_object *object, js_object *prototype, js_refusal refusal);
bool js_is_extensible(js_vm *vm, js_object *object);
bool js_prevent_extensions(js_vm *vm, js_object *object, js_refusal refusal);

/* js_get_prototype for a loop, which counts its `steps` from 0. Proxies can make a chain without an
 * end, and that is a RangeError. */
js_object *js_next_prototype(js_vm *vm, js_object *object, uint32_t *steps);

/* This runs no script. An exotic object has none. */
js_object *js_stored_prototype(const js_object *object);

/* `descriptor` may be NULL. */
bool js_get_own_property(js_vm *vm, js_object *object, js_key key, js_descriptor *descriptor);
bool js_define_property(js_vm *vm, js_object *object, js_key key, const js_descriptor *descriptor,
                        js_refusal refusal);
bool js_has_property(js_vm *vm, js_object *object, js_key key);
bool js_delete(js_vm *vm, js_object *object, js_key key, js_refusal refusal);
js_value js_get(js_vm *vm, js_object *object, js_key key);
js_value js_get_with_receiver(js_vm *vm, js_object *object, js_key key, js_value receiver);
bool js_set_with_receiver(js_vm *vm, js_object *object, js_key key, js_value value,
                          js_value receiver, js_refusal refusal);

/* These two throw if they are refused. With JS_PLAIN the second is CreateDataPropertyOrThrow. */
void js_set(js_vm *vm, js_object *object, js_key key, js_value value);
void js_define(js_vm *vm, js_object *object, js_key key, js_value value, uint32_t attributes);

/* GetV: `base` may be a primitive. */
js_value js_get_of_value(js_vm *vm, js_value base, js_key key);

/* GetMethod: a function or undefined. */
js_value js_get_method(js_vm *vm, js_value base, js_key key);

enum { JS_STRING_KEYS = 1, JS_SYMBOL_KEYS = 2, JS_ONLY_ENUMERABLE = 4, JS_NO_INDICES = 8 };

typedef struct js_key_list {
    js_key *items; /* from js_allocate_values */
    uint32_t count;
} js_key_list;

/* Indices ascending, then strings and then symbols in the order of their creation; but an exotic
 * object has its own order. */
js_key_list js_own_keys(js_vm *vm, js_object *object, uint32_t which);
