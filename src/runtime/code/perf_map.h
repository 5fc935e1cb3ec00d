/* The file in which perf finds the names of code that was made at run time. */
#pragma once

#include "runtime/engine.h"

/* Requires the engine's lock. */
void perf_map_add(const weft_engine *engine, const char *name, uintptr_t start, uint32_t size);
void perf_map_close(weft_engine *engine);
