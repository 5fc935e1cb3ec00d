/* One self-contained HTML page of what the compiler did in a run. */
#pragma once

#include "inspect/source.h"
#include "weft/weft.h"

struct recording;

typedef struct explain_subject {
    const char *title;
    const char *outcome; /* NULL if the run has not ended */
    source_file source;
} explain_subject;

/* Always writes a page. An error says what it lacks. */
weft_error *explain_write(arena *memory, const struct recording *run, explain_subject *subject,
                          text_buffer *page);
