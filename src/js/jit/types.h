/* JavaScript's representations and dynamic operations, as weft's type policies know them. */
#pragma once

#include "js/values/value.h"
#include "weft/policy.h"

typedef enum js_representation {
    AS_BOXED = WEFT_BOXED,
    AS_INT32,
    AS_INTEGER, /* an i64 that a double holds exactly */
    AS_FLOAT32,
    AS_DOUBLE,
    AS_BOOLEAN,
    AS_STRING, /* its address */
    AS_OBJECT,
    AS_UNDEFINED,
    REPRESENTATION_COUNT,
} js_representation;

typedef enum js_dynamic_operation {
    NEED_BOX,
    POSSIBLE_CELL, /* for a barrier: the boxed value, or zero if it is known to be no cell */

    /* These guess the operand's type. */
    NEED_INT32,
    NEED_DOUBLE,
    NEED_DOUBLE_OF_INT32, /* if it is boxed */
    NEED_STRING,
    NEED_OBJECT,

    NEED_INDEX, /* an int32, from a double too */

    /* These convert as the language says. The first guesses that a boxed value is an int32, the
     * second that it is a number, and the others that it is no object, symbol or string. */
    BITS_OF_INT32,
    BITS_OF_NUMBER,
    TO_INT32,
    TO_DOUBLE,
    TO_FLOAT32,
    TO_CLAMPED_BYTE,
    TO_STRING, /* of any primitive but a symbol */
    TO_OBJECT, /* of all but null and undefined */

    /* A test has left only this type. */
    FILTER_INT32,
    FILTER_STRING,
    FILTER_OBJECT,

    /* Tests. The first three guess what a boxed value is. */
    TRUTH_OF_BOOLEAN,
    TRUTH_OF_INT32,
    TRUTH_OF_OBJECT, /* or null, or undefined */
    TRUTH,
    IS_INSTANCE_CANDIDATE,
    IS_OBJECT,
    IS_INT32,
    IS_STRING,
    IS_BOOLEAN,
    IS_NUMBER,
    IS_NULLISH,
    IS_IDENTICAL,
    IDENTITY_DECIDES, /* whether they are strictly equal only if identical */

    POWER,
    DYNAMIC_OPERATION_COUNT,
} js_dynamic_operation;

/* The data of the callbacks. */
typedef struct js_lowering {
    weft_engine *engine;
    _Atomic bool has_any_nans; /* see js_admit_any_nan */
} js_lowering;

extern const weft_type_system js_types;

js_value js_value_of_datum(weft_datum datum, js_representation representation);
