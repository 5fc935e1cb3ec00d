/* One line on standard error that says how long work is going: on a terminal, and only there. */
#pragma once

#include "weft/error.h"

bool progress_is_visible(void);

/* Replaces the line, a few times a second at most. Work that is soon done shows none. */
void progress_show(const char *format, ...) WEFT_PRINTF(1, 2);

/* Comes before any other output. */
void progress_clear(void);
