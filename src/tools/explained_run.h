/* The recording behind `weft explain`, which outlasts its engine. A process has one. */
#pragma once

#include "inspect/explain/explain.h"

/* `only` is NULL, or the name of the functions to show, which are then shown in full. */
weft_error *explain_prepare(const char *only);

/* The first comes before the engine has any function, and the second before it loses any. */
void explain_watch(weft_engine *engine);
void explain_finish(weft_engine *engine);

bool explain_has_code(void);
const struct recording *explained_run(void);
