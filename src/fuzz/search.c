/* Reduction drops ever shorter runs of steps, after Zeller and Hildebrandt, "Simplifying and
 * Isolating Failure-Inducing Input" (2002). Any part of a log is a log, since a step whose
 * precondition has gone is skipped. */
#include "fuzz/search.h"

#include "base/bitset.h"
#include "fuzz/log.h"

/* Two steps may undo each other, and then neither can go alone. */
enum { LONGEST_FOR_PAIRS = 12 };

typedef struct reduction {
    fuzz_search *search;
    line_vector steps;
    arena scratch; /* of one attempt */
    weft_error *error;
} reduction;

static bool shows_fault(fuzz_search *search, fuzz_file variant)
{
    uint32_t *verdict =
        number_map_at(search->memory, &search->verdicts, hash_bytes(variant.bytes, variant.size));
    if (*verdict == NO_INDEX)
        *verdict = search->judge(search->context, variant);
    search->is_stopped |= *verdict == VERDICT_STOP;
    return *verdict == VERDICT_FAULT;
}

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

static bool can_go_on(const reduction *r)
{
    return !r->error && !r->search->is_stopped;
}

/* Drops the steps from `first` up to `end`, and that at `other`, if the fault stays without them.
 */
static bool try_without(reduction *r, uint32_t first, uint32_t end, uint32_t other)
{
    fuzz_search *search = r->search;
    arena_reset(&r->scratch);
    line_vector kept = {0};
    for (uint32_t i = 0; i < r->steps.count; i++)
        if ((i < first || i >= end) && i != other)
            vector_push(&r->scratch, &kept, r->steps.items[i]);

    text_buffer log = {0};
    join_steps(&r->scratch, &log, &kept);
    bitset skipped = bitset_new(&r->scratch, kept.count);
    fuzz_file variant;
    r->error = search->language->replay(&r->scratch, search->original, log.items, log.count,
                                        (skip_listener){note_skip, &skipped}, &variant);
    if (r->error || !shows_fault(search, variant))
        return false;

    r->steps.count = 0;
    for (uint32_t i = 0; i < kept.count; i++)
        if (!bitset_has(skipped, i))
            r->steps.items[r->steps.count++] = kept.items[i];
    search->is_found = true;
    search->length = r->steps.count;
    join_steps(search->memory, &search->log, &r->steps);
    return true;
}

/* From the end, because later steps depend on earlier ones. */
static bool drop_runs(reduction *r, uint32_t length)
{
    bool has_dropped = false;
    for (uint32_t end = r->steps.count; end > 0 && can_go_on(r);) {
        uint32_t first = end - MIN(end, length);
        has_dropped |= try_without(r, first, end, NO_INDEX);
        end = first;
    }
    return has_dropped;
}

static bool drop_pair(reduction *r)
{
    for (uint32_t second = 1; second < r->steps.count; second++)
        for (uint32_t first = 0; first < second && can_go_on(r); first++)
            if (try_without(r, first, first + 1, second))
                return true;
    return false;
}

static void shrink(reduction *r)
{
    if (!try_without(r, 0, 0, NO_INDEX))
        return;
    for (uint32_t length = r->steps.count; length > 1; length = MIN(length, r->steps.count) / 2)
        drop_runs(r, length);
    while (drop_runs(r, 1) || (r->steps.count <= LONGEST_FOR_PAIRS && drop_pair(r)))
        continue;
}

/* Returns false if memory runs out. */
static bool attempt(reduction *r)
{
    jmp_buf exhausted;
    r->search->memory->on_exhausted = r->scratch.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return false;
    shrink(r);
    return true;
}

weft_error *fuzz_reduce(fuzz_search *search, const char *log, size_t size)
{
    reduction r = {.search = search, .steps = log_lines(search->memory, log, size)};
    search->first_length = r.steps.count;
    jmp_buf *outer = search->memory->on_exhausted;
    bool has_finished = attempt(&r);
    search->memory->on_exhausted = outer;
    arena_free(&r.scratch);
    if (!has_finished)
        arena_exhausted(search->memory);
    return r.error;
}

weft_error *fuzz_hunt(fuzz_search *search, fuzz_plan *plan, uint64_t count)
{
    arena scratch = {.on_exhausted = search->memory->on_exhausted};
    weft_error *error = NULL;
    for (uint64_t i = 0; i < count && !error && !search->is_found && !search->is_stopped; i++) {
        arena_reset(&scratch);
        plan->seed += i > 0;
        text_buffer log = {0};
        fuzz_file variant;
        error = search->language->generate(&scratch, search->original, plan, &log, &variant);
        if (!error && shows_fault(search, variant))
            error = fuzz_reduce(search, log.items, log.count);
    }
    arena_free(&scratch);
    return error;
}
