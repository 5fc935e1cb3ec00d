/* One self-contained HTML page of what the compiler did in a run. A process explains one engine. */
#pragma once

#include "tools/source.h"
#include "weft/weft.h"

/* `only` is NULL, or the name of the functions to show, which are then shown in full. */
weft_error *explain_prepare(const char *only);

/* The first comes before the engine has any function, and the second before it loses any. */
void explain_watch(weft_engine *engine);
void explain_finish(weft_engine *engine);

bool explain_has_code(void);

typedef struct explain_subject {
    const char *title;
    const char *outcome;
    source_file source;
} explain_subject;

/* Always writes a page. An error says what it lacks. */
weft_error *explain_write(arena *memory, explain_subject *subject, text_buffer *page);
