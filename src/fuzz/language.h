/* All that hunting and reduction need of an IR: a file goes in, and a variant of it comes out. */
#pragma once

#include "fuzz/steps.h"

typedef struct fuzz_file {
    const uint8_t *bytes;
    size_t size;
} fuzz_file;

static inline fuzz_file fuzz_file_of(const text_buffer *text)
{
    return (fuzz_file){(const uint8_t *)text->items, text->count};
}

/* Both functions start afresh from the original, which they may take to be valid, and leave their
 * results in `memory`. Replaying the log that `generate` wrote gives the same bytes. */
typedef struct fuzz_language {
    weft_error *(*generate)(arena *memory, fuzz_file original, const fuzz_plan *plan,
                            text_buffer *log, fuzz_file *variant);
    weft_error *(*replay)(arena *memory, fuzz_file original, const char *log, size_t size,
                          skip_listener listener, fuzz_file *variant);
} fuzz_language;
