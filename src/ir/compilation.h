/* What the stages that compile one function share: its settings, and what they count. */
#pragma once

#include "ir/function.h"

/* X(name, text), in the order in which they run. */
#define PASSES(X)               \
    X(DISPATCH, "dispatch")     \
    X(INLINE, "inline")         \
    X(SPLIT, "split")           \
    X(LOWER_SWITCHES, "peel")   \
    X(PROMOTE, "promote")       \
    X(SPECIALIZE, "specialize") \
    X(SIMPLIFY, "simplify")     \
    X(HOIST, "hoist")           \
    X(LAYOUT, "layout")         \
    X(THREAD, "thread")         \
    X(DUPLICATE, "duplicate")

typedef enum pass_id {
#define PASS_ENUMERATOR(name, text) PASS_##name,
    PASSES(PASS_ENUMERATOR)
#undef PASS_ENUMERATOR
        PASS_COUNT,
} pass_id;

typedef struct compilation compilation;
struct machine_code;

/* A tool that watches the compiler work. `see_stage` may be NULL. */
typedef struct observer observer;
struct observer {
    /* After the front end and each pass, on the thread that compiles. */
    void (*see_stage)(compilation *job, const char *stage, const function *fn);

    /* As the code is installed at `start`, under the engine's lock. */
    void (*see_code)(const compilation *job, const struct machine_code *code, uintptr_t start);
};

struct compilation {
    bool is_optimizing; /* else this is the quick tier */
    bool is_checking;   /* verifies the IR after each pass, and checks the allocation */
    bool polls_in_loops;
    uint32_t disabled_passes; /* a bit for each pass_id */
    weft_layout layout;
    arena *scratch;                  /* if not NULL, each pass may empty it */
    observer *observer;              /* mostly NULL */
    struct stage_list *stages;       /* the observer's */
    struct speculation *speculation; /* the runtime's; may be NULL */

    uint32_t threaded_blocks; /* counted by the stages */
    uint32_t split_blocks;
};

static inline bool is_enabled(const compilation *job, pass_id pass)
{
    return !(job->disabled_passes >> pass & 1);
}

static inline void observe_stage(compilation *job, const char *stage, const function *fn)
{
    if (job->observer && job->observer->see_stage)
        job->observer->see_stage(job, stage, fn);
}
