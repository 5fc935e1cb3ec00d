/* The settings with which one function is compiled, as the back end and the tools see them. */
#pragma once

#include "ir/function.h"

typedef struct compilation compilation;
struct machine_code;

/* A tool that watches the compiler work. `see_stage` may be NULL. */
typedef struct observer observer;
struct observer {
    /* After each step that makes IR, on the thread that compiles. */
    void (*see_stage)(compilation *job, const char *stage, const function *fn);

    /* As the code is installed at `start`, under the engine's lock. */
    void (*see_code)(const compilation *job, const struct machine_code *code, uintptr_t start);

    /* As the engine is freed. May be NULL. */
    void (*release)(observer *self);
};

struct compilation {
    bool is_optimizing; /* else this is the quick tier */
    bool polls_in_loops;
    bool links_frames;               /* by frame pointers, which only a profiler follows */
    bool duplicates_blocks;          /* the emitter may copy a small block in place of a jump */
    observer *observer;              /* mostly NULL */
    struct stage_list *stages;       /* the observer's */
    struct speculation *speculation; /* the runtime's */
};
