/* WebAssembly's text format, read and printed: all of version 3.0, with threads and the legacy
 * encoding of exceptions. Neither direction asks that the module be valid, and neither depends on
 * the locale or the rounding mode. */
#ifndef WEFT_WASM_TEXT_H
#define WEFT_WASM_TEXT_H

#include "error.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where the bytes from `offset` on were written. Lines and columns count characters, from 1. */
typedef struct weft_wasm_place {
    uint32_t offset;
    uint32_t line;
    uint32_t column;
} weft_wasm_place;

/* A binary module that was made from text. Identifiers are kept in its name section. */
typedef struct weft_wasm_assembly {
    uint8_t *bytes;
    size_t size;
    weft_wasm_place *places; /* of each field and instruction, by rising offset */
    size_t place_count;
} weft_wasm_assembly;

/* Reads `(module ...)`, or the fields of one alone. An error's place is "LINE:COLUMN", and it
 * leaves `assembly` all zeros. */
WEFT_API weft_error *weft_wasm_assemble(const char *text, size_t size,
                                        weft_wasm_assembly *assembly);

/* Frees both arrays, so it comes after freeing a module that was made of the bytes. */
WEFT_API void weft_wasm_assembly_free(weft_wasm_assembly *assembly);

/* The place of an offset in the bytes, such as the position of a frame in a backtrace. */
WEFT_API weft_wasm_place weft_wasm_assembly_locate(const weft_wasm_assembly *assembly,
                                                   uint32_t offset);

/* If the place of `error` is an offset, as validation gives it, makes it "LINE:COLUMN". Returns
 * `error`, which may be NULL. */
WEFT_API weft_error *weft_wasm_assembly_place_error(const weft_wasm_assembly *assembly,
                                                    weft_error *error);

/* Writes a binary module as text, which assembles to the same module. Names become identifiers, and
 * other custom sections become annotations. Fails, at an offset, where the bytes are malformed. */
WEFT_API weft_error *weft_wasm_print(const uint8_t *bytes, size_t size, weft_write_callback *write,
                                     void *data);

#ifdef __cplusplus
}
#endif
#endif
