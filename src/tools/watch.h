/* Following the code that an engine installs. A process has one watcher at most, whose callback
 * runs on any thread, one call at a time. */
#pragma once

#include "inspect/source.h"
#include "weft/weft.h"

typedef void totals_callback(uint32_t function_count, uint64_t size);
void watch_totals(weft_engine *engine, totals_callback *hear);

/* Hears each function's disassembly, or those of the functions named `only` if that is not NULL.
 * `text` is NULL if memory ran out. */
typedef void disassembly_callback(const char *text, size_t size);
weft_error *watch_prepare_disassembly(source_file source, const char *only,
                                      disassembly_callback *hear);
void watch_disassembly(weft_engine *engine);
