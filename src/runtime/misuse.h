/* Mistakes of the embedder that no returned error can report. */
#pragma once

#include "runtime/engine.h"

/* Tells the embedder's handler, if there is one. */
void report_misuse(const char *format, ...) WEFT_PRINTF(1, 2);

/* The same, where there is no place to go on from. A debugger shows the line that stopped. */
#define stop_for_misuse(...) (report_misuse(__VA_ARGS__), __builtin_trap())

/* The first stands around a callback that runs under the engine's lock. The second takes that lock,
 * unless such a callback would then wait for it for ever. */
void set_calling_back(weft_engine *engine, bool is_calling);
void engine_wait_for_lock(weft_engine *engine);

/* ---- Build callbacks ----
 *
 * One runs in the middle of a compilation, for which other calls of the engine would wait for ever.
 * Each such mistake fails that compilation instead. */

/* NULL, unless this thread is in a build callback of the engine. `deed` is a verb, such as "free".
 */
weft_error *refuse_in_callback(const weft_engine *engine, const char *deed);

/* The same for a call that cannot return an error. Returns whether it has been refused. */
bool is_refused_in_callback(const weft_engine *engine, const char *deed);

/* Whether a build callback lies between the caller and any run. */
bool is_directly_in_callback(void);

/* Leaves that callback, and fails its compilation. */
_Noreturn void abandon_callback(weft_error *error);

/* Stops if a longjmp to this address on the stack has left one. */
void require_callback_above(uintptr_t here);
