/* Callable objects, calls from C, and tables of native functions. */
#pragma once

#include "js/objects/object.h"

#define JS_MAX_ARGUMENTS (UINT32_C(1) << 19)

enum { JS_MAX_REALMS = 1 << 12 };

typedef struct js_native js_native;

typedef struct js_arguments {
    js_value this_value; /* undefined under `new` */
    const js_value *values;
    uint32_t count;
    int32_t variant; /* the callee's, so that one C function can serve a family */
    js_native *callee;
    js_object *new_target; /* NULL unless under `new` */
} js_arguments;

typedef js_value js_native_function(js_vm *vm, const js_arguments *arguments);

struct js_native {
    js_object object;
    js_native_function *function;
    int32_t variant;
    uint32_t length : 20;
    uint32_t realm : 12;
    js_string *name;
    js_value data; /* for its maker; undefined at first */
};

static inline js_value js_argument(const js_arguments *arguments, uint32_t index)
{
    return index < arguments->count ? arguments->values[index] : JS_UNDEFINED;
}

static inline bool js_is_callable(js_value value)
{
    return js_is_object(value) && js_kind_of(js_as_object(value)) >= JS_KIND_CLOSURE;
}

static inline bool js_is_native(js_value value, js_native_function *function)
{
    return js_has_kind(value, JS_KIND_NATIVE) &&
           ((js_native *)js_as_object(value))->function == function;
}

static inline bool js_is_constructor(js_value value)
{
    return js_is_object(value) && js_as_object(value)->cell.flags & JS_OBJECT_CONSTRUCTOR;
}

/* Both throw a TypeError if the callee is unfit. A NULL `new_target` means the constructor. */
js_value js_call(js_vm *vm, js_value callee, js_value this_value, const js_value *values,
                 uint32_t count);
js_object *js_construct(js_vm *vm, js_value constructor, const js_value *values, uint32_t count,
                        js_object *new_target);

/* GetPrototypeFromConstructor. A NULL `new_target` gives the fallback. */
js_object *js_prototype_for(js_vm *vm, js_object *new_target, js_object *fallback);

typedef enum js_native_role { JS_METHOD, JS_GETTER, JS_SETTER, JS_CONSTRUCTOR } js_native_role;

/* A row of a table. A name such as "[Symbol.iterator]" stands for that well-known symbol. */
typedef struct js_native_entry {
    const char *name;
    js_native_function *function;
    uint32_t length;
    int32_t variant;
    js_native_role role;
} js_native_entry;

js_native *js_native_new(js_vm *vm, const js_native_entry *entry);

/* Defines each as a property of `holder` that is configurable and not enumerable. */
void js_define_natives(js_vm *vm, js_object *holder, const js_native_entry *entries,
                       uint32_t count);

/* Sets `prototype` (fixed) and `constructor` (JS_HIDDEN). */
void js_link_constructor(js_vm *vm, js_object *constructor, js_object *prototype);

/* BoundFunctionCreate: the caller defines `length` and `name`. */
js_object *js_bound_new(js_vm *vm, js_object *target, js_value this_value, const js_value *values,
                        uint32_t count);

/* What Function.prototype.toString gives, for any callable object. */
js_string *js_function_source(js_vm *vm, js_object *function);
