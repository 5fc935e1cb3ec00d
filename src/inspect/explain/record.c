/* Which code is hot is known only at the end, so all of it is recorded, and long listings are cut.
 */
#include "inspect/explain/record.h"

#include "base/error.h"
#include "inspect/explain/samples.h"
#include "ir/text/print.h"
#include "runtime/compile/jobs.h"

#include <stdlib.h>

enum { MOST_STAGE_LINES = 600 };

static bool is_wanted(const compilation *job, const function *fn)
{
    const recording *run = (const recording *)job->observer;
    return !run->only || strcmp(run->only, fn->declaration->name) == 0;
}

/* ---- Stages, which wait in the compilation's arena until its code is installed ---- */

typedef struct stage_list {
    VECTOR(recorded_stage) stages;
    const char *latest_text;
    const char *optimized_text;
} stage_list;

static void see_stage(compilation *job, const char *name, const function *fn)
{
    if (!is_wanted(job, fn))
        return;
    if (!job->stages)
        job->stages = arena_zeroed(fn->memory, stage_list, 1);
    stage_list *seen = job->stages;
    recorded_stage stage = {.name = name};
    for (block_id id = 0; id < fn->blocks.count; id++) {
        stage.block_count += block_at(fn, id)->first < block_at(fn, id)->end;
        for_each_instruction (value, fn, id)
            stage.instruction_count += instruction_at(fn, value)->op != WEFT_OP_RESULT;
    }
    if (strcmp(name, "lower") == 0)
        seen->optimized_text = seen->latest_text;
    text_buffer text = {0};
    print_function_ids(fn->memory, &text, fn);
    if (!seen->latest_text || strcmp(seen->latest_text, text.items) != 0)
        stage.text = seen->latest_text = text.items;
    vector_push(fn->memory, &seen->stages, stage);
}

static recorded_stage keep_stage(recording *run, recorded_stage stage)
{
    if (!stage.text)
        return stage;
    const char *end = stage.text;
    uint32_t count = 0;
    for (const char *at = stage.text; (at = strchr(at, '\n')); at++) {
        if (run->only || ++count <= MOST_STAGE_LINES)
            end = at + 1;
        else
            stage.omitted_lines++;
    }
    stage.text = arena_string(&run->memory, stage.text, (size_t)(end - stage.text));
    return stage;
}

/* ---- Code ---- */

static void keep_blocks(arena *memory, recorded_code *kept, const function *fn)
{
    vector_reserve(memory, &kept->blocks, fn->blocks.count);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const block *source = block_at(fn, id);
        text_buffer text = {0};
        if (source->first < source->end)
            print_block_ids(memory, &text, fn, id);
        kept->block_count += text.items != NULL;
        uint32_t edge_count = text.items ? source->edge_count : 0;
        const edge *edges =
            edge_count ? arena_copy(memory, block_edges(fn, id), edge_count * sizeof(edge)) : NULL;
        vector_push(
            memory, &kept->blocks,
            (recorded_block){text.items, edges, edge_count, source->frequency, source->is_cold});
    }
}

static void keep_positions(arena *memory, recorded_code *kept, const function *fn)
{
    uint32_t latest = 0;
    for (uint32_t i = 0; i < fn->positions.count; i++) {
        uint32_t position = fn->positions.items[i].offset;
        if (position != 0 && position != latest)
            vector_push(memory, &kept->positions, latest = position);
    }
}

static void keep_layout(arena *memory, recorded_code *kept, const machine_function *fn)
{
    vector_reserve(memory, &kept->placed, fn->blocks.count);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const machine_block *source = &fn->blocks.items[id];
        vector_push(memory, &kept->placed,
                    (placed_block){machine_block_name(memory, fn, id), source->frequency,
                                   source->is_cold, source->is_skipped});
    }
    kept->layout = arena_copy(memory, fn->layout, fn->blocks.count * sizeof(block_id));
}

static void keep_call(arena *memory, recorded_code *kept, const inlined_frame *call, uint32_t frame)
{
    vector_push(memory, &kept->calls,
                (recorded_call){plain_name(memory, call->function->name), call->call_site, frame,
                                (weft_guard)call->guard, verdict_text(call->verdict)});
}

static int by_position(const void *a, const void *b)
{
    const recorded_call *first = a;
    const recorded_call *second = b;
    if (first->site.offset != second->site.offset)
        return first->site.offset < second->site.offset ? -1 : 1;
    return (first->frame > second->frame) - (first->frame < second->frame);
}

static void keep_calls(arena *memory, recorded_code *kept, const function *fn,
                       const speculation *outcome)
{
    for (uint32_t frame = 1; frame < fn->inlined_frames.count; frame++)
        keep_call(memory, kept, &fn->inlined_frames.items[frame], frame);
    for (uint32_t i = 0; i < outcome->refusals.count; i++)
        keep_call(memory, kept, &outcome->refusals.items[i], NO_INDEX);
    if (kept->calls.count > 0)
        qsort(kept->calls.items, kept->calls.count, sizeof(recorded_call), by_position);
}

static void keep_code(recording *run, const compilation *job, const machine_code *code,
                      uintptr_t start)
{
    arena *memory = &run->memory;
    const function *fn = code->source->source;
    bool enters_loop =
        ((const compile_job *)job->speculation)->kind & (CODE_LOOP_ENTRY | CODE_COUNTING_ENTRY) ||
        fn->declaration->flags & WEFT_FUNCTION_ENTERS_LOOP;
    recorded_code kept = {.function = fn->declaration,
                          .function_number = record_of(fn->declaration)->number,
                          .enters_loop = enters_loop,
                          .name = plain_name(memory, fn->declaration->name),
                          .tier = enters_loop ? "loop entry" : tier_name(job),
                          .is_optimized = job->is_optimizing,
                          .is_counted = job->speculation->counts != NULL,
                          .version = 1,
                          .start = start,
                          .size = code->bytes.count,
                          .lines = run->has_listings ? list_code(memory, code) : (listing){0}};
    const char *optimized = job->stages ? job->stages->optimized_text : "";
    kept.optimized_text = arena_string(memory, optimized, strlen(optimized));
    kept.line_samples = arena_zeroed(memory, uint32_t, kept.lines.count + 1);
    for (uint32_t i = 0; job->stages && i < job->stages->stages.count; i++)
        vector_push(memory, &kept.stages, keep_stage(run, job->stages->stages.items[i]));
    keep_blocks(memory, &kept, fn);
    keep_positions(memory, &kept, fn);
    keep_layout(memory, &kept, code->source);
    keep_calls(memory, &kept, fn, job->speculation);

    vector_reserve(memory, &run->codes, 1);
    uint32_t *latest = number_map_at(memory, &run->latest_codes, (uintptr_t)fn->declaration);
    if (*latest != NO_INDEX && strcmp(run->codes.items[*latest].name, kept.name) == 0) {
        run->codes.items[*latest].is_replaced = true;
        kept.version += run->codes.items[*latest].version;
    }
    *latest = run->codes.count;
    vector_push(memory, &run->codes, kept);
    if (run->is_sampling)
        sampler_advance();
}

/* The engine is locked, so running out of memory must not unwind past here. */
static void see_code(const compilation *job, const machine_code *code, uintptr_t start)
{
    jmp_buf exhausted;
    recording *run = (recording *)job->observer;
    if (run->is_closed || !is_wanted(job, code->source->source))
        return;
    run->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        run->is_out_of_memory = true;
    else
        keep_code(run, job, code, start);
}

/* ---- The end of the run ---- */

static uint32_t line_at(const listing *lines, uintptr_t offset)
{
    uint32_t line = 0;
    for (uint32_t step = UINT32_C(1) << 31; step > 0; step /= 2)
        if (line + step < lines->count && lines->items[line + step].offset <= offset)
            line += step;
    return line;
}

/* A sample's epoch is how many codes there were. */
static void place_sample(sample taken, void *data)
{
    recording *run = data;
    for (uint32_t i = taken.epoch; i-- > 0;) {
        recorded_code *code = &run->codes.items[i];
        if (taken.address - code->start < code->size) {
            code->sample_count++;
            code->line_samples[line_at(&code->lines, taken.address - code->start)]++;
            return;
        }
    }
}

/* A front end may declare one function of its source several times, as for its loops. */
static void add_failure(recording *run, recorded_failure failure)
{
    vector_reserve(&run->memory, &run->failures, 1);
    uint32_t *index = number_map_at(&run->memory, &run->failure_places, failure.position);
    if (*index != NO_INDEX && strcmp(run->failures.items[*index].function, failure.function) == 0) {
        run->failures.items[*index].guards += failure.guards;
        run->failures.items[*index].checks += failure.checks;
    } else {
        *index = run->failures.count;
        vector_push(&run->memory, &run->failures, failure);
    }
}

static void keep_failure(const char *name, uint32_t position, uint64_t guards, uint64_t checks,
                         void *data)
{
    recording *run = data;
    jmp_buf exhausted;
    run->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        run->is_out_of_memory = true;
    else
        add_failure(run,
                    (recorded_failure){plain_name(&run->memory, name), position, guards, checks});
}

static void stop_sampling(recording *run)
{
    if (run->is_sampling)
        run->sample_count += sampler_stop(place_sample, run);
    run->is_sampling = false;
}

void recording_sum_up(recording *run, weft_engine *engine)
{
    double statistics[STATISTIC_COUNT];
    for (uint32_t i = 0; i < STATISTIC_COUNT; i++)
        statistics[i] = weft_engine_statistic(engine, i);
    engine_lock(engine);
    stop_sampling(run);
    memcpy(run->statistics, statistics, sizeof statistics);
    for (uint32_t i = 0; i < run->failures.count; i++)
        run->failures.items[i].guards = run->failures.items[i].checks = 0;
    engine_unlock(engine);
    weft_engine_list_failures(engine, keep_failure, run);
}

/* ---- Beginning and ending ---- */

void recording_start(recording *run, weft_engine *engine, const char *only)
{
    run->watching = (observer){see_stage, see_code, NULL};
    run->only = only;
    engine->options.observer = &run->watching;
}

weft_error *recording_start_sampling(recording *run)
{
    weft_error *error = sampler_start(run->codes.count);
    run->is_sampling |= !error;
    return error;
}

void recording_free(recording *run)
{
    stop_sampling(run);
    arena_free(&run->memory);
}
