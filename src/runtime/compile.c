#include "runtime/compile.h"

#include "base/error.h"
#include "codegen/generate.h"
#include "ir/builder.h"
#include "opt/pipeline.h"
#include "runtime/code.h"
#include "runtime/image.h"

#include <stdlib.h>
#include <time.h>

enum { SMALL_FUNCTION_SIZE = 2000 }; /* in instructions */

/* The memory of one compilation, kept warm for the next. */
typedef struct workspace {
    arena memory;
    list_link in_engine;
} workspace;

typedef struct attempt {
    function_record *record;
    arena *memory;
    compilation job;
    function *fn;
    machine_code code;
    bool is_restored; /* from the function's image, and not compiled */
    bool holds_callback_lock;
} attempt;

static workspace *take_workspace(weft_engine *engine)
{
    engine_lock(engine);
    workspace *spare = list_member(engine->spare_workspaces.first, workspace, in_engine);
    if (spare)
        list_remove(&spare->in_engine);
    engine_unlock(engine);
    return spare ? spare : calloc(1, sizeof *spare);
}

static void return_workspace(weft_engine *engine, workspace *used)
{
    arena_reset(&used->memory);
    engine_lock(engine);
    list_add(&engine->spare_workspaces, &used->in_engine);
    engine_unlock(engine);
}

void free_workspaces(weft_engine *engine)
{
    for_each_member(spare, &engine->spare_workspaces, workspace, in_engine)
    {
        arena_free(&spare->memory);
        free(spare);
    }
}

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void release_callback_lock(attempt *work)
{
    if (work->holds_callback_lock)
        pthread_mutex_unlock(&work->record->engine->callback_lock);
    work->holds_callback_lock = false;
}

static weft_error *translate(attempt *work)
{
    weft_function *declaration = &work->record->declaration;
    weft_engine *engine = work->record->engine;
    work->holds_callback_lock = !(declaration->flags & WEFT_FUNCTION_THREAD_SAFE);
    if (work->holds_callback_lock)
        pthread_mutex_lock(&engine->callback_lock);
    weft_error *error = build_function(work->memory, declaration, false, &work->fn);
    release_callback_lock(work);
    if (error)
        return error;

    work->job.is_checking = engine->options.checking == CHECK_EVERYTHING ||
                            (engine->options.checking == CHECK_SMALL_FUNCTIONS &&
                             work->fn->code.count <= SMALL_FUNCTION_SIZE);
    error = optimize(&work->job, &work->fn);
    return error ? error : generate_code(&work->job, work->fn, &work->code);
}

static weft_error *restore_or_translate(attempt *work)
{
    work->is_restored = image_restore(work->record, work->memory, &work->fn, &work->code);
    if (work->is_restored)
        return NULL;
    weft_error *error = translate(work);
    if (!error)
        image_keep(work->record, work->fn, &work->code);
    return error;
}

static weft_error *translate_within_memory(attempt *work)
{
    jmp_buf exhausted;
    work->memory->on_exhausted = &exhausted;
    if (!setjmp(exhausted))
        return restore_or_translate(work);
    release_callback_lock(work);
    return error_out_of_memory();
}

static weft_error *install(const attempt *work)
{
    function_record *record = work->record;
    weft_engine *engine = record->engine;
    if (record->code)
        return NULL;
    record->code = code_install(record, work->fn, &work->code);
    if (!record->code)
        return error_out_of_memory();

    if (work->job.observer && !work->is_restored)
        work->job.observer->see_code(&work->job, &work->code, record->code->start);
    cell_of(record)->entry = record->code->start;
    engine
        ->statistics[work->is_restored ? STATISTIC_CACHE_FUNCTIONS : STATISTIC_COMPILE_FUNCTIONS]++;
    engine->statistics[STATISTIC_COMPILE_OPTIMIZED] +=
        work->job.is_optimizing && !work->is_restored;
    engine->statistics[STATISTIC_CODE_BYTES] += record->code->size;
    engine->statistics[STATISTIC_THREAD_BLOCKS] += work->job.threaded_blocks;
    return NULL;
}

weft_error *ensure_compiled(function_record *record)
{
    if (cell_of(record)->entry != record->stub)
        return NULL;
    weft_engine *engine = record->engine;
    uint64_t start = nanoseconds();
    workspace *room = take_workspace(engine);
    if (!room)
        return error_out_of_memory();

    const engine_options *options = &engine->options;
    attempt work = {record, &room->memory,
                    .job = {.is_optimizing = options->tier != WEFT_TIER_QUICK,
                            .polls_in_loops = options->is_interruptible,
                            .disabled_passes = options->disabled_passes,
                            .layout = options->layout,
                            .observer = options->observer}};
    weft_error *error = translate_within_memory(&work);
    if (!error) {
        engine_lock(engine);
        error = install(&work);
        engine_unlock(engine);
    }
    return_workspace(engine, room);
    engine->statistics[STATISTIC_COMPILE_NANOSECONDS] += nanoseconds() - start;
    return error;
}
