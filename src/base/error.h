/* What weft's own code needs of errors, beyond the public functions. */
#pragma once

#include "weft/error.h"

#include <setjmp.h>
#include <stdarg.h>

/* Allocates nothing. Freeing or annotating the result is harmless. */
weft_error *error_out_of_memory(void);

/* The WEFT_EXCEPTION error for that word. It mostly allocates nothing, nor do its first frames. */
weft_error *error_uncaught(uint64_t exception);

/* Opens a call that allocates in the arena `owner->memory`. It holds until a callback runs. */
#define RETURN_IF_EXHAUSTED(owner)             \
    jmp_buf exhausted;                         \
    (owner)->memory.on_exhausted = &exhausted; \
    if (setjmp(exhausted))                     \
    return error_out_of_memory()

weft_error *error_from_list(weft_status status, const char *format, va_list arguments)
    WEFT_PRINTF(2, 0);

/* The first member of something that an error owns. It is released when the error is freed, which
 * may be on any thread. */
typedef struct error_attachment {
    void (*release)(struct error_attachment *attachment);
} error_attachment;

/* For an error that has none yet. */
void error_attach(weft_error *error, error_attachment *attachment);
const error_attachment *error_attachment_of(const weft_error *error);

/* Why mmap has just failed, in words that tell a user what to change. */
const char *mapping_failure(void);
