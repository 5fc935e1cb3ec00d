/* Machine code in place, with what a stack walk needs to know of it. */
#pragma once

#include "runtime/functions.h"

struct installed_code {
    function_record *owner;
    uintptr_t start;
    uint32_t size;
    uint32_t frame_size;
    uint32_t site_count;
    uint32_t reference_count;
    uint32_t frame_count;
    inlined_frame *frames;
    code_site *sites;
    uint32_t *references;
    struct debug_record *debug; /* NULL if there was no memory for it */
};

/* Copies and relocates the code that was made from `fn`; nothing calls it yet. NULL without memory.
 * These two require the engine's lock. */
installed_code *code_install(function_record *owner, const function *fn, const machine_code *made);
void code_free(installed_code *code);

/* NULL if there is none at that address. */
const code_site *find_site(const installed_code *code, uintptr_t address);
