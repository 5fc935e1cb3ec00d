/* Reads assembly, and gives the words that spirv-as would. */
#pragma once

#include "spirv/binary.h"
#include "spirv/environment.h"

typedef struct spirv_source {
    const char *text;
    size_t size;
    const spirv_environment *environment; /* gives the version; if NULL, a leading comment may */
    bool keeps_numbers; /* %7 is the id 7; else ids are numbered as they first appear */
} spirv_source;

/* Asks only that each instruction fit the grammar. */
weft_error *spirv_assemble(arena *memory, arena *scratch, const spirv_source *source,
                           spirv_words *words);

/* Asks and promises what spirv_read_binary does. The module's places are lines. */
weft_error *spirv_read_text(arena *memory, arena *scratch, const spirv_source *source,
                            spirv_module **module);
