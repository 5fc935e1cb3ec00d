/* The places in functions' sources where guards and checks fail. */
#pragma once

#include "runtime/functions.h"

/* Lies in the engine's data. The counters are compiled code's; the engine's lock guards the rest.
 */
typedef struct failure_site {
    failure_counters counters;
    function_record *owner;
    uint32_t position;
    _Atomic uint32_t counted_failures; /* the failed checks that count against the guess */
    _Atomic uint64_t failed_checks;
    uint64_t ticked_at;              /* in nanoseconds */
    uint32_t learned[LONGEST_CHAIN]; /* targets that were missed, the latest first; or 0 */
    list_link in_engine;
} failure_site;

enum { FAILURES_PER_TICK = 4096 };

/* These require the engine's lock. The first gives NULL if there is none, the second without
 * memory.
 */
failure_site *find_failure_site(const function_record *owner, uint32_t position);
failure_site *failure_site_at(function_record *owner, uint32_t position);
void free_failure_sites(function_record *owner);

uint64_t count_failed_guards(weft_engine *engine);
