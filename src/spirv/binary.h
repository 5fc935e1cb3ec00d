/* Modules from bytes, and back. What is read is written again word for word, in this machine's byte
 * order. */
#pragma once

#include "spirv/failure.h"

enum { SPIRV_VERSION_WORD = 1, SPIRV_GENERATOR_WORD, SPIRV_BOUND_WORD, SPIRV_SCHEMA_WORD };

typedef VECTOR(uint32_t) spirv_words;

bool spirv_has_magic(const uint8_t *bytes, size_t size);

/* Reads a binary module, in either byte order. Its instructions then fit the grammar, its ids are
 * below the bound and defined at most once, its sections are in order, and each block ends in its
 * only terminator. All else is left to spirv_check. */
weft_error *spirv_read_binary(arena *memory, const uint8_t *bytes, size_t size,
                              spirv_module **module);

spirv_words spirv_write(arena *memory, const spirv_module *module);

/* ---- The steps of reading -------------------------------------------------------------------- */

spirv_module *spirv_module_new(arena *memory);

/* An aligned copy in this machine's byte order. */
spirv_words spirv_load_words(spirv_failure *failure, const uint8_t *bytes, size_t size);

/* Fills in the module's header and definitions, and appends every instruction to `flat`, in
 * whatever order they come. They point into `words`. `lines`, by instruction, is NULL for a binary.
 */
void spirv_decode(spirv_failure *failure, spirv_module *module, spirv_words words,
                  const index_vector *lines, spirv_list *flat);

/* Moves the instructions of `flat` into sections, functions and blocks. */
void spirv_arrange(spirv_failure *failure, spirv_module *module, spirv_list *flat);
