/* Optimized code counts only the calls that pass all of a chain's guards by. Where those come fast,
 * and mostly go to one target, the function is compiled again with that at the front. After a few
 * times, each further one must be earned by twice as many failures, up to a cap. So a program whose
 * targets never settle spends little on compiling beside its cold calls, and one that settles late
 * recovers.
 */
#include "runtime/tiering/guesses.h"

#include "os/clock.h"
#include "runtime/compile/compile.h"
#include "runtime/stack/walk.h"
#include "runtime/tiering/failures.h"

#include <stdlib.h>

enum {
    CHEAP_REOPTIMIZATIONS = 4,
    MOST_DOUBLINGS = 6,
    SLOWEST_FAILURE = 100,  /* in nanoseconds from one to the next, for them to matter */
    FAILURES_PER_BYTE = 16, /* of code, for them to outweigh compiling it */
};

#define LEAST_SHARE 0.04F
#define LEAST_SHARE_OF_FAILURES 0.4F

/* The targets of a site, most frequent first once it is settled. */
typedef struct tally {
    guess targets[TARGET_TABLE_SIZE + LONGEST_CHAIN];
    uint32_t count;
    float total;
} tally;

static void add_target(const weft_engine *engine, tally *seen, uint32_t address, float count)
{
    function_record *record = function_at(engine, address);
    seen->total += count;
    if (!record || count == 0)
        return;
    uint32_t i = 0;
    while (i < seen->count && seen->targets[i].target != &record->declaration)
        i++;
    if (i == COUNT_OF(seen->targets)) { /* the rarest gives way */
        if (count <= seen->targets[i - 1].share)
            return;
        i = --seen->count;
    }
    if (i == seen->count)
        seen->targets[seen->count++] = (guess){&record->declaration, 0};
    seen->targets[i].share += count;
    for (; i > 0 && seen->targets[i].share > seen->targets[i - 1].share; i--)
        SWAP(seen->targets[i], seen->targets[i - 1]);
}

static tally tally_of(const weft_engine *engine, const target_table *table)
{
    tally seen = {0};
    for (uint32_t i = 0; i < TARGET_TABLE_SIZE; i++)
        add_target(engine, &seen, table->entries[i].target, (float)table->entries[i].count);
    return seen;
}

/* Each target that was learned outweighs all that was known before it. */
static void add_learned(const weft_engine *engine, tally *seen, const failure_site *site)
{
    for (uint32_t i = LONGEST_CHAIN; site && i-- > 0;)
        if (site->learned[i])
            add_target(engine, seen, site->learned[i], 1.5F * seen->total + 1);
}

/* A function that has never run may not be ready to be built. */
static bool has_run(const function_record *record)
{
    return record->code || counts_of(record);
}

/* The front end vouches for a target that it names. */
static bool is_named(const call_site *site, const weft_function *callee)
{
    for (uint32_t i = 0; i < site->advice_count; i++)
        if (site->advice[i].target == callee)
            return true;
    return false;
}

static tally tally_of_call(const weft_engine *engine, const profiled_body *body,
                           const call_site *site)
{
    const function *fn = body->fn;
    tally seen = {0};
    if (site->counter) {
        uint32_t offset = instruction_at(fn, site->counter)->immediate;
        seen = tally_of(engine, (const target_table *)((const char *)body->counts->ticks + offset));
    }
    for (uint32_t i = 0; i < site->advice_count; i++) {
        const call_advice *said = &site->advice[i];
        add_target(engine, &seen, said->target ? (uint32_t)said->target->address : 0,
                   (float)said->count);
    }
    source_position position = fn->positions.items[site->call];
    const function_record *caller = record_of(fn->inlined_frames.items[position.frame].function);
    add_learned(engine, &seen, find_failure_site(caller, position.offset));
    return seen;
}

uint32_t guess_targets(speculation *feedback, const profiled_body *body, const call_site *site,
                       guess guesses[LONGEST_CHAIN])
{
    compile_job *job = (compile_job *)feedback;
    weft_engine *engine = job->record->engine;
    const weft_signature *signature =
        call_symbol(body->fn, instruction_at(body->fn, site->call))->signature;

    engine_lock(engine);
    tally seen = tally_of_call(engine, body, site);
    uint32_t count = 0;
    for (uint32_t i = 0; i < seen.count && count < LONGEST_CHAIN; i++) {
        guess next = {seen.targets[i].target, seen.targets[i].share / seen.total};
        if (next.share >= LEAST_SHARE && next.target->signature == signature &&
            (has_run(record_of(next.target)) || is_named(site, next.target)))
            guesses[count++] = next;
    }
    job->is_building |= count > 0; /* the embedder may free a target at any time */
    engine_unlock(engine);
    return count;
}

/* ---- Guessing again ---- */

static bool was_tried(const stack_frame *frame, const failure_site *site,
                      const weft_function *callee)
{
    source_position here = frame->site->position;
    for (uint32_t i = 1; i < frame->code->frame_count; i++) {
        const inlined_frame *inlined = &frame->code->frames[i];
        if (inlined->function == callee && memcmp(&inlined->call_site, &here, sizeof here) == 0)
            return true;
    }
    return site->learned[0] == (uint32_t)callee->address;
}

static void learn(const stack_frame *frame, failure_site *site, const tally *seen)
{
    function_record *owner = frame->code->owner;
    weft_function *missed = seen->targets[0].target;
    if (seen->count == 0 || seen->targets[0].share < LEAST_SHARE_OF_FAILURES * seen->total ||
        missed->size > LARGEST_INLINED || !has_run(record_of(missed)) ||
        was_tried(frame, site, missed) || find_job(owner, GOAL_OPTIMIZED))
        return;
    memmove(site->learned + 1, site->learned, sizeof site->learned - sizeof *site->learned);
    site->learned[0] = (uint32_t)missed->address;
    owner->reoptimizations =
        MIN(owner->reoptimizations + 1, CHEAP_REOPTIMIZATIONS + MOST_DOUBLINGS);

    /* Code that was optimized at once has no counts, and goes back to get some. */
    compile_job *job = counts_of(owner) ? job_new(owner, GOAL_OPTIMIZED) : NULL;
    if (job) {
        job->profile = owner->profile;
        run_job_soon(job);
    } else {
        discard_function(owner);
    }
}

uint64_t on_failed_guess(void)
{
    stack_frame frame = calling_frame();
    const installed_code *code = frame.code;
    weft_engine *engine = code->owner->engine;
    source_position position = frame.site->position;
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    engine_lock(engine);
    failure_site *site =
        find_failure_site(record_of(code->frames[position.frame].function), position.offset);
    uint32_t doublings =
        MAX(code->owner->reoptimizations, CHEAP_REOPTIMIZATIONS) - CHEAP_REOPTIMIZATIONS;
    bool is_stressed =
        engine->options.is_stressed && code->owner->reoptimizations < CHEAP_REOPTIMIZATIONS;
    bool is_final = code != code->owner->code;
    int64_t interval = is_stressed && !is_final ? 1 : FAILURES_PER_TICK;
    tick_grant(&site->counters.guesses, interval);

    uint64_t now = nanoseconds();
    bool is_fast = now - site->ticked_at < (uint64_t)FAILURES_PER_TICK * SLOWEST_FAILURE;
    site->ticked_at = now;
    tally seen = tally_of(engine, &site->counters.targets);
    bool is_due = is_stressed || (is_fast && seen.total >= (float)(FAILURES_PER_BYTE << doublings) *
                                                               (float)code->size);
    for (uint32_t i = 0; i < TARGET_TABLE_SIZE && (is_due || !is_fast); i++)
        site->counters.targets.entries[i].count = 0;
    if (is_due && !is_final)
        learn(&frame, site, &seen);
    engine_unlock(engine);
    weft_set_float_mode(former);
    return 0;
}
