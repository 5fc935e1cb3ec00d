/* Making and freeing engines, their options and their statistics. */
#include "runtime/engine.h"
#include "runtime/stack/walk.h"

#include "base/error.h"
#include "runtime/code/assumptions.h"
#include "runtime/code/foreign_unwinding.h"
#include "runtime/code/perf_map.h"
#include "runtime/fork.h"
#include "runtime/misuse.h"
#include "runtime/stack/deoptimize.h"
#include "runtime/tiering/failures.h"
#include "runtime/tiering/guesses.h"
#include "runtime/tiering/surprises.h"
#include "runtime/tiering/tiering.h"

#include <stdlib.h>

const char *weft_version(void)
{
    return WEFT_VERSION;
}

void engine_initialize_locks(weft_engine *engine)
{
    engine->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    engine->wait_for_lock = engine_wait_for_lock;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&engine->callback_lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    engine->has_built = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    engine->workers = (worker_pool){.has_work = PTHREAD_COND_INITIALIZER};
}

static bool link_to_runtime(weft_engine *engine)
{
    static const weft_type words[] = {WEFT_I64, WEFT_I64, WEFT_I64};
    const struct {
        const char *name;
        uintptr_t address;
        uint32_t parameter_count;
    } hooks[HOOK_COUNT] = {
        [HOOK_LOOP_TICK] = {"weft.loop_tick", (uintptr_t)on_loop_tick, 1},
        [HOOK_FAILED_GUESS] = {"weft.failed_guess", (uintptr_t)on_failed_guess, 0},
        [HOOK_FAILED_CHECK] = {"weft.failed_check", (uintptr_t)on_failed_check, 2},
        [HOOK_STRESS] = {"weft.stress", (uintptr_t)on_stress, 0},
        [HOOK_THROW] = {"weft.throw", (uintptr_t)weft_throw_from_c, 1},
        [HOOK_RETHROW] = {"weft.rethrow", (uintptr_t)runtime_rethrow_hook, 1},
        [HOOK_SENTINEL] = {"weft.sentinel", (uintptr_t)on_sentinel_tick, 1},
    };
    for (hook_id id = 0; id < HOOK_COUNT; id++) {
        engine->hooks[id] =
            (runtime_hook){hooks[id].name, hooks[id].address,
                           weft_signature_new(engine, words, hooks[id].parameter_count, words, 1)};
        if (!engine->hooks[id].signature)
            return false;
    }
    engine->routine_cells = allocate_data(&engine->space.cells, ROUTINE_COUNT * sizeof(uintptr_t));
    for (runtime_routine routine = 0; routine < ROUTINE_COUNT; routine++)
        engine->routine_cells[routine] = target_routine(routine);
    return true;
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
    fork_protect(made);
    if (!link_to_runtime(made)) {
        weft_engine_free(made);
        return error_out_of_memory();
    }
    *engine = made;
    return NULL;
}

void weft_engine_free(weft_engine *engine)
{
    if (!engine)
        return;
    if (is_engine_running(engine)) {
        report_misuse("an engine was freed while its code was running");
        return;
    }
    fork_forget(engine);
    forget_runs_of_engine(engine);
    engine_lock(engine);
    engine->is_closing = true;
    engine_unlock(engine);
    stop_workers(engine);
    for_each_member (record, &engine->functions, function_record, in_engine)
        weft_function_free(&record->declaration);
    free_assumptions(engine);
    free_workspaces(engine);
    arena_free(&engine->memory);
    if (engine->options.observer && engine->options.observer->release)
        engine->options.observer->release(engine->options.observer);
    withdraw_unwinding(engine);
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

void weft_engine_set_stress(weft_engine *engine, bool is_stressed)
{
    engine->options.is_stressed = is_stressed;
}

bool weft_engine_is_stressed(const weft_engine *engine)
{
    return engine->options.is_stressed;
}

void weft_engine_set_profiling(weft_engine *engine, bool is_profiling)
{
    engine->options.is_profiling = is_profiling;
}

void weft_engine_report_inlining(weft_engine *engine, weft_inlining_callback *report, void *data)
{
    engine->options.report = report;
    engine->options.report_data = data;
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
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    uint64_t count =
        index == STATISTIC_GUARD_FAILED ? count_failed_guards(engine) : engine->statistics[index];
    /* Being volatile keeps the division between the two changes of mode. */
    volatile double value = (double)count / (index == STATISTIC_COMPILE_NANOSECONDS ? 1e9 : 1);
    weft_set_float_mode(former);
    return value;
}
