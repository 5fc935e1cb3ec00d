/* The standard's conversions and comparisons. Those with a `vm` may run a script or throw. */
#pragma once

#include "js/values/value.h"

typedef enum js_hint { JS_HINT_DEFAULT, JS_HINT_NUMBER, JS_HINT_STRING } js_hint;

bool js_to_boolean(js_value value);
js_value js_to_primitive(js_vm *vm, js_value value, js_hint hint);
js_value js_ordinary_to_primitive(js_vm *vm, js_object *object, js_hint hint);
double js_to_number_slowly(js_vm *vm, js_value value);
js_value js_to_numeric(js_vm *vm, js_value value); /* a number or a BigInt */
js_bigint *js_to_bigint(js_vm *vm, js_value value);
double js_to_integer(js_vm *vm, js_value value); /* ToIntegerOrInfinity */
uint64_t js_to_length(js_vm *vm, js_value value);
uint64_t js_to_index(js_vm *vm, js_value value);
js_string *js_to_string(js_vm *vm, js_value value); /* flat */
js_string *js_to_rope(js_vm *vm, js_value value);   /* ToString, for what will not be read yet */
js_object *js_to_object(js_vm *vm, js_value value);
js_key js_to_key(js_vm *vm, js_value value);
int32_t js_wrap_large_double(double number);

static inline double js_to_number(js_vm *vm, js_value value)
{
    return js_is_number(value) ? js_as_number(value) : js_to_number_slowly(vm, value);
}

static inline int32_t js_double_to_int32(double number)
{
    if (__builtin_fabs(number) < 0x1p63)
        return (int32_t)(uint32_t)(int64_t)number;
    return js_wrap_large_double(number);
}

static inline int32_t js_to_int32(js_vm *vm, js_value value)
{
    return js_is_int32(value) ? js_as_int32(value) : js_double_to_int32(js_to_number(vm, value));
}

static inline uint32_t js_to_uint32(js_vm *vm, js_value value)
{
    return (uint32_t)js_to_int32(vm, value);
}

bool js_strictly_equal(js_vm *vm, js_value a, js_value b);
bool js_loosely_equal(js_vm *vm, js_value a, js_value b);
bool js_same_value(js_vm *vm, js_value a, js_value b);
bool js_same_value_zero(js_vm *vm, js_value a, js_value b);

/* Of two primitives, at least one a BigInt: negative, zero, positive, or NaN if they have no order.
 */
double js_compare_with_bigint(js_vm *vm, js_value a, js_value b);

bool js_instance_of(js_vm *vm, js_value value, js_value constructor);
bool js_ordinary_has_instance(js_vm *vm, js_value constructor, js_value value);
bool js_inherits_from(js_vm *vm, js_object *object, js_value prototype);

/* A short text for messages. It runs no script. */
const char *js_describe(js_vm *vm, js_value value);
const char *js_key_to_utf8(js_vm *vm, js_key key);
