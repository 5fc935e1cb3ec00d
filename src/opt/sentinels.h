/* Lets optimized code notice that what its profile saw seldom has become frequent. */
#pragma once

#include "opt/loop_entry.h"

/* Counts the arrivals at a block that ought to be rare. */
typedef struct sentinel {
    tick arrivals;
    uint32_t patience; /* it is surprised by arrivals that are fewer nanoseconds apart */
    uint32_t exit;     /* by which a frame that comes here can leave, or NO_INDEX */

    /* The runtime's, in nanoseconds. */
    uint64_t ticked_at;
    uint64_t surprised_for;
} sentinel;

/* A place at which a running frame can go on in code that counts. */
typedef struct code_exit {
    _Atomic uintptr_t target; /* of the call that does so; the frame stays while this is 0 */
    block_id block;           /* of the body as it was built */
    struct installed_code *code;
} code_exit;

/* What these steps leave for each other, and for the runtime. */
typedef struct watch_plan {
    VECTOR(sentinel) sentinels; /* the code's counters are these */
    VECTOR(code_exit) exits;
    uint32_t exits_symbol; /* whose address must be set to where the exits come to lie */
    uint32_t shared_exit;  /* for the sentinels of inlined bodies, or NO_INDEX */
} watch_plan;

/* Marks the rare blocks of a body that has just been given its counts. `runs` is by block. */
void mark_sentinels(function *fn, const double *runs);

/* Marks the current block as one that is expected never to run. */
void build_sentinel(weft_builder *b);

/* For the outermost body, after mark_sentinels. `plan` is that of its counters. */
void add_exits(watch_plan *watch, function *fn, const counter_plan *plan, bool enters_loop,
               const weft_signature *entry_signature);

/* After inlining: keeps the marks that are worth their code, and makes their sentinels. */
void choose_sentinels(watch_plan *watch, function *fn);

/* After optimizing: makes each sentinel tick, and call the hook with its number. */
void lower_sentinels(function *fn, const runtime_hook *on_tick);

/* The state that an exit hands over, for the code that takes it. */
handover handover_at_exit(const function *fn, const counter_plan *plan, block_id id);
