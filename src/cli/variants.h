/* The work of `weft fuzz` and `weft reduce`, the same for each kind of file that has variants. */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "fuzz/shrink.h"

typedef struct variant_source {
    const input_file *input;
    const fuzz_language *language;
    const fuzz_shrinker *shrinker; /* NULL for a kind that needs a log to be reduced */
    fuzz_file original;            /* valid, and in the form that the language takes */
    const char *extension;         /* of that form */

    /* NULL unless OUT is text and that form is not. */
    weft_error *(*to_text)(arena *memory, fuzz_file *variant);
    const char *text_extension;
} variant_source;

/* Exits unless the options say how to judge variants, if `is_searching`, or else say nothing of it.
 */
void variants_check_options(const command_line *line, bool is_searching);

weft_error *variants_perform(const command_line *line, const variant_source *source);

/* ---- For searches ---- */

typedef struct logged_variant {
    fuzz_file file;
    fuzz_file log; /* without the steps that were skipped */
} logged_variant;

fuzz_plan variants_plan(const command_line *line);

/* Warns of skipped steps, unless `log_name` is NULL. */
weft_error *variants_replay(const command_line *line, const variant_source *source, fuzz_file log,
                            const char *log_name, logged_variant *result);

/* Reads and replays the log of --replay. Failures are reported under its name. */
weft_error *variants_replay_given(const command_line *line, const variant_source *source,
                                  fuzz_file *log, logged_variant *result);

/* The option's path, with any tag before its extension: bug.spv becomes bug-TAG.spv. */
const char *variants_path(const command_line *line, option_id option, const char *tag);

/* Writes OUT and any --record, under those paths. */
weft_error *variants_write(const command_line *line, const variant_source *source,
                           logged_variant result, const char *tag);
