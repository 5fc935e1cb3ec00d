/* What the files that write the page share. It is plain HTML without a script: whatever is long
 * lies in a closed <details>, which a browser searches but does not lay out. */
#pragma once

#include "inspect/explain/explain.h"
#include "inspect/explain/html.h"
#include "inspect/explain/record.h"

typedef struct page {
    html out;
    const recording *run;
    source_file *source;
} page;

#define put(p, ...) html_print(&(p)->out, __VA_ARGS__)
#define escaped(p, text) html_escape((p)->out.memory, text)

/* Of the process's processor time, in percent. */
static inline double time_share(const page *p, uint32_t sample_count)
{
    return 100.0 * sample_count / MAX(p->run->sample_count, 1);
}

/* A position as a place in the source, with the text there. */
void put_place(page *p, uint32_t position);

/* All about one piece of code. Its anchor is `anchor`, and those of its blocks start with that.
 * `picture` is NULL if there is none. */
void put_section(page *p, const recorded_code *code, const char *anchor, const char *picture);
