/* The engine's record, which all of the runtime shares. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "codegen/target.h"
#include "runtime/list.h"
#include "runtime/space.h"

#include <pthread.h>
#include <stdio.h>

#define STATISTICS(X)                         \
    X(COMPILE_NANOSECONDS, "compile.seconds") \
    X(COMPILE_FUNCTIONS, "compile.functions") \
    X(COMPILE_OPTIMIZED, "compile.optimized") \
    X(CACHE_FUNCTIONS, "cache.functions")     \
    X(CODE_BYTES, "code.bytes")               \
    X(THREAD_BLOCKS, "thread.blocks")         \
    X(INLINE_DIRECT, "inline.direct")         \
    X(INLINE_GUARDED, "inline.guarded")       \
    X(GUARD_FAILED, "guard.failed")           \
    X(SPLIT_BLOCKS, "split.blocks")           \
    X(OSR_ENTRIES, "osr.entries")             \
    X(DEOPT_COUNT, "deopt.count")

typedef enum statistic {
#define X(id, name) STATISTIC_##id,
    STATISTICS(X)
#undef X
        STATISTIC_COUNT
} statistic;

typedef struct engine_options {
    weft_tier tier;
    weft_layout layout;
    uint32_t thread_count;
    uint32_t disabled_passes; /* a bit for each index of weft_pass_name */
    bool is_interruptible;
    enum { CHECK_NOTHING, CHECK_SMALL_FUNCTIONS, CHECK_EVERYTHING } checking;
    observer *observer;
} engine_options;

struct weft_engine {
    engine_options options;
    _Atomic uint64_t statistics[STATISTIC_COUNT];
    uintptr_t *routine_cells; /* by runtime_routine */

    /* Held, before `lock`, around each callback that is not thread-safe. */
    pthread_mutex_t callback_lock;

    /* Guards all that follows, and the engine's functions. Never held across a callback. */
    pthread_mutex_t lock;
    code_space space;
    list functions;
    list spare_workspaces;
    FILE *perf_map; /* mostly NULL */

    arena memory; /* holds the signatures */
    string_map signature_indices;
    VECTOR(const weft_signature *) signatures;

    list_link in_process;
};

static inline void engine_lock(weft_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
}

static inline void engine_unlock(weft_engine *engine)
{
    pthread_mutex_unlock(&engine->lock);
}

void engine_initialize_locks(weft_engine *engine);
