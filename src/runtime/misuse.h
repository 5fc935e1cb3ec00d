/* What a build callback must not do. It runs in the middle of a compilation, for which other calls
 * of the engine would wait for ever. Each of these mistakes fails that compilation instead. */
#pragma once

#include "runtime/engine.h"

/* NULL, unless this thread is in a build callback of the engine. `deed` is a verb, such as "free".
 */
weft_error *refuse_in_callback(const weft_engine *engine, const char *deed);

/* The same for a call that cannot return an error. Returns whether it has been refused. */
bool is_refused_in_callback(const weft_engine *engine, const char *deed);

/* Whether a build callback lies between the caller and any run. */
bool is_directly_in_callback(void);

/* Leaves that callback, and fails its compilation. */
_Noreturn void abandon_callback(weft_error *error);
