/* Reduction drops ever shorter runs of steps, after Zeller and Hildebrandt, "Simplifying and
 * Isolating Failure-Inducing Input" (2002). Any part of a log is a log, since a step whose
 * precondition has gone is skipped. */
#include "fuzz/reduce.h"

#include "base/bitset.h"
#include "fuzz/log.h"

/* Two steps may undo each other, and then neither can go alone. */
enum { LONGEST_FOR_PAIRS = 12 };

/* The steps from `first` up to `end`, and that at `other`. */
typedef struct omission {
    uint32_t first;
    uint32_t end;
    uint32_t other;
} omission;

typedef struct reducer {
    fuzz_reduction *result;
    fuzz_verdict symptom;
    line_vector steps;
    omission (*omission_of)(const struct reducer *r, uint32_t number); /* for each candidate */
    uint32_t run_length;
    uint32_t runs_end;
    weft_error *error;
} reducer;

static void join_steps(arena *memory, text_buffer *log, const line_vector *steps)
{
    log->count = 0;
    text_append(memory, log, "", 0);
    for (uint32_t i = 0; i < steps->count; i++)
        text_print(memory, log, "%.*s\n", (int)steps->items[i].length, steps->items[i].text);
}

static void note_skip(void *skipped, uint32_t line, const char *kind, const char *reason)
{
    (void)kind, (void)reason;
    bitset_add(*(bitset *)skipped, line - 1);
}

/* `applied` gets the steps that are neither omitted nor skipped. */
static bool replay_without(reducer *r, arena *memory, omission omitted, line_vector *applied,
                           fuzz_file *variant)
{
    line_vector kept = {0};
    for (uint32_t i = 0; i < r->steps.count; i++)
        if ((i < omitted.first || i >= omitted.end) && i != omitted.other)
            vector_push(memory, &kept, r->steps.items[i]);

    text_buffer log = {0};
    join_steps(memory, &log, &kept);
    bitset skipped = bitset_new(memory, kept.count);
    if (!r->error)
        r->error = r->result->language->replay(memory, r->result->original, log.items, log.count,
                                               (skip_listener){note_skip, &skipped}, variant);
    for (uint32_t i = 0; i < kept.count; i++)
        if (!bitset_has(skipped, i))
            vector_push(memory, applied, kept.items[i]);
    return !r->error;
}

static bool propose(void *context, arena *memory, uint32_t number, fuzz_file *candidate)
{
    reducer *r = context;
    return replay_without(r, memory, r->omission_of(r, number), &(line_vector){0}, candidate);
}

static void accept(reducer *r, const line_vector *steps)
{
    fuzz_reduction *result = r->result;
    r->steps.count = 0;
    vector_append(result->judge->memory, &r->steps, steps->items, steps->count);
    result->is_found = true;
    result->length = steps->count;
    join_steps(result->judge->memory, &result->log, steps);
}

/* Makes the first of `count` omissions that keeps the fault, and gives it in `made`. */
static bool omit_first(reducer *r, uint32_t count, omission *made)
{
    fuzz_judge *judge = r->result->judge;
    fuzz_file variant;
    uint32_t number = fuzz_first_with(judge, r->symptom, propose, r, count, &variant);
    if (number == NO_INDEX)
        return false;
    *made = r->omission_of(r, number);
    line_vector applied = {0};
    if (replay_without(r, &judge->scratch, *made, &applied, &variant))
        accept(r, &applied);
    return !r->error;
}

static omission nth_run(const reducer *r, uint32_t number)
{
    uint32_t end = r->runs_end - number * r->run_length;
    return (omission){end - MIN(end, r->run_length), end, NO_INDEX};
}

/* From the end, because later steps depend on earlier ones. */
static bool drop_runs(reducer *r, uint32_t length)
{
    bool has_dropped = false;
    r->omission_of = nth_run;
    r->run_length = length;
    r->runs_end = r->steps.count;
    for (omission made; omit_first(r, (r->runs_end + length - 1) / length, &made);) {
        has_dropped = true;
        r->runs_end = made.first;
    }
    return has_dropped;
}

static omission nth_pair(const reducer *r, uint32_t number)
{
    (void)r;
    uint32_t second = 1;
    for (; number >= second; second++)
        number -= second;
    return (omission){number, number + 1, second};
}

static bool drop_pair(reducer *r)
{
    uint32_t count = r->steps.count;
    r->omission_of = nth_pair;
    return count <= LONGEST_FOR_PAIRS && omit_first(r, count * (count - 1) / 2, &(omission){0});
}

static void reduce(void *context)
{
    reducer *r = context;
    fuzz_judge *judge = r->result->judge;
    line_vector applied = {0};
    fuzz_file whole;
    if (!replay_without(r, &judge->scratch, (omission){0, 0, NO_INDEX}, &applied, &whole))
        return;
    fuzz_judge_all(judge, &judge->scratch, &whole, 1, &r->symptom);
    if (r->symptom < VERDICT_FAULT)
        return;
    accept(r, &applied);
    for (uint32_t length = r->steps.count; length > 1; length = MIN(length, r->steps.count) / 2)
        drop_runs(r, length);
    while (drop_runs(r, 1) || drop_pair(r))
        continue;
}

weft_error *fuzz_reduce(fuzz_reduction *reduction, const char *log, size_t size)
{
    reducer r = {.result = reduction, .steps = log_lines(reduction->judge->memory, log, size)};
    reduction->first_length = r.steps.count;
    fuzz_with_judge(reduction->judge, reduce, &r);
    return r.error;
}
