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
} input_file;

/* Sets the names even when it fails. */
weft_error *file_read(arena *memory, const char *path, input_file *input);

/* Replaces the file all at once, or leaves it as it was. */
weft_error *file_write(arena *memory, const char *path, const void *bytes, size_t size);
