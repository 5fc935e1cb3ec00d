/* Reading and writing whole files. The path - is standard input or output. */
#pragma once

#include "base/arena.h"
#include "weft/error.h"

typedef struct input_file {
    const char *path;     /* as the user wrote it */
    const char *name;     /* for messages: the path, or <stdin> */
    const uint8_t *bytes; /* followed by a zero, which `size` does not count */
    size_t size;
    const struct file_kind *kind; /* set by input_open alone */

    /* If `bytes` were assembled from WebAssembly text. */
    const struct weft_wasm_assembly *assembly;
    const char *text;
    size_t text_size;
} input_file;

/* Sets the names even when it fails. */
weft_error *file_read(arena *memory, const char *path, input_file *input);

/* Whether two paths lead to one regular file, or would once it is made. */
bool file_is_same(const char *path, const char *other);

/* Whether writing to `output` would replace the file that `input` reads, by name or as -. */
bool file_replaces(const char *output, const char *input);

/* Replaces the file all at once, or leaves it as it was. */
weft_error *file_write(arena *memory, const char *path, const void *bytes, size_t size);

typedef struct output_file {
    const char *path;
    const uint8_t *bytes;
    size_t size;
} output_file;

/* Replaces none of the files until all have been written. */
weft_error *files_write(arena *memory, const output_file *outputs, uint32_t count);
