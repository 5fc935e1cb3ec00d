/* Making and freeing engines, their options and their statistics. */
#include "runtime/engine.h"

#include "base/error.h"
#include "runtime/compile.h"
#include "runtime/fork.h"
#include "runtime/functions.h"
#include "runtime/perf_map.h"

#include <stdlib.h>

const char *weft_version(void)
{
    return WEFT_VERSION;
}

void engine_initialize_locks(weft_engine *engine)
{
    engine->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    engine->callback_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

weft_error *weft_engine_new(weft_engine **engine)
{
    *engine = NULL;
    weft_error *error = target_check_cpu();
    if (error)
        return error;
    weft_engine *made = calloc(1, sizeof *made);
    error = made ? space_open(&made->space) : error_out_of_memory();
    if (error) {
        free(made);
        return error;
    }

    engine_initialize_locks(made);
    made->options.thread_count = 1;
#ifndef NDEBUG
    made->options.checking = CHECK_SMALL_FUNCTIONS;
#endif
    made->routine_cells = space_allocate_data(&made->space, ROUTINE_COUNT * sizeof(uintptr_t));
    for (runtime_routine routine = 0; routine < ROUTINE_COUNT; routine++)
        made->routine_cells[routine] = target_routine(routine);
    fork_protect(made);
    *engine = made;
    return NULL;
}

void weft_engine_free(weft_engine *engine)
{
    if (!engine)
        return;
    fork_forget(engine);
    for_each_member(record, &engine->functions, function_record, in_engine)
        weft_function_free(&record->declaration);
    free_workspaces(engine);
    arena_free(&engine->memory);
    space_close(&engine->space);
    perf_map_close(engine);
    free(engine);
}

/* ---- Options ---- */

void weft_engine_set_tier(weft_engine *engine, weft_tier tier)
{
    engine->options.tier = tier;
}

weft_tier weft_engine_tier(const weft_engine *engine)
{
    return engine->options.tier;
}

void weft_engine_set_layout(weft_engine *engine, weft_layout layout)
{
    engine->options.layout = layout;
}

void weft_engine_set_threads(weft_engine *engine, uint32_t count)
{
    engine->options.thread_count = MAX(count, 1);
}

void weft_engine_set_interruptible(weft_engine *engine, bool is_interruptible)
{
    engine->options.is_interruptible = is_interruptible;
}

void weft_engine_set_checking(weft_engine *engine, bool is_checking)
{
    engine->options.checking = is_checking ? CHECK_EVERYTHING : CHECK_NOTHING;
}

const char *weft_pass_name(uint32_t index)
{
#define X(id, name) name,
    static const char *const names[] = {PASSES(X)};
#undef X
    return index < PASS_COUNT ? names[index] : NULL;
}

weft_error *weft_engine_disable_pass(weft_engine *engine, const char *name)
{
    for (uint32_t i = 0; weft_pass_name(i); i++) {
        if (strcmp(weft_pass_name(i), name) == 0) {
            engine->options.disabled_passes |= 1U << i;
            return NULL;
        }
    }
    return weft_error_new(WEFT_INVALID, "unknown pass '%s'", name);
}

/* ---- Statistics ---- */

const char *weft_statistic_name(uint32_t index)
{
#define X(id, name) name,
    static const char *const names[] = {STATISTICS(X)};
#undef X
    return index < STATISTIC_COUNT ? names[index] : NULL;
}

double weft_engine_statistic(weft_engine *engine, uint32_t index)
{
    if (index >= STATISTIC_COUNT)
        return 0;
    double value = (double)engine->statistics[index];
    return index == STATISTIC_COMPILE_NANOSECONDS ? value / 1e9 : value;
}
