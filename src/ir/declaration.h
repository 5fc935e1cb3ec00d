/* Signatures and functions as the embedder declares them: all that one function knows of another.
 */
#pragma once

#include "weft/weft.h"

struct weft_signature {
    uint32_t parameter_count;
    uint32_t result_count;
    const uint8_t *parameters; /* weft_types */
    const uint8_t *results;
};

/* C returns a small struct in two registers. On AArch64, each of up to four floats has its own. */
enum { MOST_C_RESULTS = 4 };

static inline bool c_can_return(const weft_signature *signature)
{
#ifdef __aarch64__
    uint32_t floats = 0;
    while (floats < signature->result_count && signature->results[floats] == WEFT_F32)
        floats++;
    if (floats == signature->result_count && floats <= MOST_C_RESULTS)
        return true;
#endif
    return signature->result_count <= 2;
}

/* The runtime keeps a function's code in a larger record that starts with this one. */
struct weft_function {
    const char *name;
    const weft_signature *signature;
    uint32_t flags; /* weft_function_flags */
    weft_build_callback *build;
    void *data;
    uint64_t address;                                 /* of the cell that holds its current entry */
    const struct weft_type_system *types;             /* or NULL */
    const struct weft_extended_types *extended_types; /* that start with `types`, or NULL */
    void *types_data;
    const struct weft_object_maker *object_maker; /* or NULL */

    /* The one field that changes while other threads read, so it is last and never copied. */
    _Atomic uint32_t size; /* in instructions, roughly; 0 if unknown */
};
