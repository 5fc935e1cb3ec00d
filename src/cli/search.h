/* Searches among variants: hunts, the reduction of a log, and the shrinking of a file itself. */
#pragma once

#include "cli/trial.h"
#include "cli/variants.h"
#include "fuzz/reduce.h"

typedef struct search {
    const command_line *line;
    const variant_source *source;
    trial test;
    fuzz_judge judge;
    uint32_t test_count;

    /* For the progress line: what is being made smaller, if anything. */
    const fuzz_reduction *reduction;
    const fuzz_file *smallest;
} search;

/* Hunts if --count is given, reduces the log of --replay, or else shrinks. Whatever ends the
 * search, the best result so far is written. */
weft_error *search_perform(const command_line *line, const variant_source *source);

/* ---- For hunt.c ---- */

weft_error *search_hunt(search *s, fuzz_plan plan, uint64_t count);

weft_error *search_reduce(search *s, fuzz_file log, fuzz_reduction *reduction);

/* Says how far the log was reduced, and writes it and its variant. `tag` is as for variants_write.
 */
weft_error *search_write(const search *s, const fuzz_reduction *reduction, const char *tag);
