/* Goes into lmem.c, so that the collector and the API have our allocator inlined. */
#pragma once

#include "runtime/allocator.h"

static inline void *jit_reallocate(global_State *g, void *block, size_t old_size, size_t size)
{
    return g->frealloc == allocate_for_lua ? reallocate(g->ud, block, old_size, size)
                                           : g->frealloc(g->ud, block, old_size, size);
}
