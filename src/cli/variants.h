/* The work of `weft fuzz` and `weft reduce`, the same for each kind of file that has variants. */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "fuzz/language.h"

typedef struct variant_source {
    const input_file *input;
    const fuzz_language *language;
    fuzz_file original; /* valid, and in the form that the language takes */

    /* Variants reach the test in the form that OUT has. NULL if that is the language's own. */
    weft_error *(*convert)(arena *memory, fuzz_file *variant);
    const char *extension;
} variant_source;

/* Exits unless the options say how to judge variants, if `is_searching`, or else say nothing of it.
 */
void variants_check_options(const command_line *line, bool is_searching);

weft_error *variants_perform(const command_line *line, const variant_source *source);
