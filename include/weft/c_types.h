/* Calls to and from C functions whose types the IR lacks: bool, char, short, and small structs.
 *
 * weft_call_c and weft_function_pointer know only words and floats. They leave whatever C has left
 * above a narrow result, and cannot pass a struct. The calls here take a prototype that says more.
 * On the side of compiled code, each field of a struct is a value of its own, in order, so that no
 * struct need lie in memory. For `div_t div(int, int)` there are two arguments and two results:
 *
 *     const weft_c_scalar ints[] = {WEFT_C_INT32, WEFT_C_INT32};
 *     const weft_c_type parameters[] = {{ints, 1}, {ints, 1}};
 *     const weft_c_prototype prototype = {{ints, 2}, parameters, 2}; */
#ifndef WEFT_C_TYPES_H
#define WEFT_C_TYPES_H

#include "weft.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The first six are i32s to compiled code, extended as their names say. A bool is 0 or 1 when it
 * comes from C, and may be any number on its way there. Plain char is signed on x86-64, and
 * unsigned on AArch64. */
typedef enum weft_c_scalar {
    WEFT_C_BOOL = 1,
    WEFT_C_INT8 = 2,
    WEFT_C_UINT8 = 3,
    WEFT_C_INT16 = 4,
    WEFT_C_UINT16 = 5,
    WEFT_C_INT32 = 6,
    WEFT_C_INT64 = 7, /* pointers too */
    WEFT_C_FLOAT = 8,
    WEFT_C_DOUBLE = 9,
} weft_c_scalar;

/* A scalar has one field, and void has none. A struct has at most 16 bytes; list the elements of an
 * array, and the fields of an inner struct, one by one. */
typedef struct weft_c_type {
    const weft_c_scalar *fields;
    uint32_t field_count;
    const uint32_t *offsets; /* rising and aligned; NULL if each field has the next aligned place */
} weft_c_type;

/* The parameters have at most 64 fields together. */
typedef struct weft_c_prototype {
    weft_c_type result;
    const weft_c_type *parameters;
    uint32_t parameter_count;
} weft_c_prototype;

/* As weft_call_c. There is an argument for each field of the parameters, and a result for each
 * field of the result. */
WEFT_API void weft_call_c_typed(weft_builder *builder, const weft_c_prototype *prototype,
                                weft_value target, const weft_value *arguments,
                                weft_value *results);

/* As weft_function_pointer. The function's signature has those same arguments and results. */
WEFT_API weft_error *weft_function_pointer_typed(weft_function *function,
                                                 const weft_c_prototype *prototype, void *context,
                                                 weft_error_callback *on_error,
                                                 weft_c_function **pointer);

#ifdef __cplusplus
}
#endif
#endif
