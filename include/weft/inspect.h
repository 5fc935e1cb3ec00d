/* Seeing what the compiler has made of your functions. This is the library weft-inspect, which must
 * be of the same version as the core. docs/tools.md is the manual.
 *
 * An inspector records every compilation of its engine, which slows compiling several times and
 * keeps much memory. Its functions may be called from any thread, but not from a callback of the
 * engine. */
#ifndef WEFT_INSPECT_H
#define WEFT_INSPECT_H

#include "weft.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_inspector weft_inspector;

/* Call this before the engine has any function. If `only` is not NULL, it is copied, and only the
 * functions of that name are recorded. The inspector is freed with the engine, which can have one.
 */
WEFT_API weft_error *weft_inspector_new(weft_engine *engine, const char *only,
                                        weft_inspector **inspector);

/* What the front end gives weft_set_position. */
typedef enum weft_position_unit {
    WEFT_POSITION_NUMBER = 0,    /* anything; it is shown as it is */
    WEFT_POSITION_CHARACTER = 1, /* an offset in UTF-8 text, counted as UTF-16 would count it */
    WEFT_POSITION_LINE = 2,      /* from 1 */
} weft_position_unit;

/* Lets listings and the page quote the source. Keeps `text`. */
WEFT_API void weft_inspector_set_source(weft_inspector *inspector, const char *text, size_t size,
                                        weft_position_unit unit);

/* Lets the page show where the time goes. This takes SIGPROF and the timer ITIMER_PROF until the
 * next weft_inspect_page, so only one inspector of a process can sample at a time. */
WEFT_API weft_error *weft_inspector_start_sampling(weft_inspector *inspector);

/* These two show the function's latest code, or if only its loops were optimized, the latest of
 * those. The first gives the IR after the optimizer, and the second the machine code. A function
 * that has had no code of its own is WEFT_INVALID. Free the text with `free`. */
WEFT_API weft_error *weft_inspect_ir(weft_inspector *inspector, const weft_function *function,
                                     char **text);
WEFT_API weft_error *weft_inspect_code(weft_inspector *inspector, const weft_function *function,
                                       char **text);

/* Gives the HTML page of `weft explain` for all that has been compiled so far. Its graphs are drawn
 * by running Graphviz's `dot`; the page says so if they are missing. Free it with `free`. */
WEFT_API weft_error *weft_inspect_page(weft_inspector *inspector, const char *title, char **page);

#ifdef __cplusplus
}
#endif
#endif
