/* Each pass cuts all of its places at once, then each half, each quarter, and so on. So if the
 * fault needs k of n places, the pass costs about 2k log n tests. One pass makes work for another,
 * so they take turns until none has any. */
#include "fuzz/shrink.h"

typedef struct shrinking {
    fuzz_judge *judge;
    const fuzz_shrinker *shrinker;
    fuzz_verdict symptom;
    fuzz_file *best;
    byte_vector storage; /* of `best` */
    uint32_t pass;
    uint32_t run_length;
    uint32_t runs_end;
} shrinking;

/* From the end, so that a cut does not renumber the places that are still to be tried. */
static fuzz_cut nth_cut(const shrinking *s, uint32_t number)
{
    uint32_t end = s->runs_end - number * s->run_length;
    return (fuzz_cut){s->pass, end - MIN(end, s->run_length), end};
}

static bool propose(void *context, arena *memory, uint32_t number, fuzz_file *candidate)
{
    const shrinking *s = context;
    return s->shrinker->make_cut(s->shrinker, memory, *s->best, nth_cut(s, number), candidate);
}

static uint32_t count_places(const shrinking *s)
{
    arena_reset(&s->judge->scratch);
    return s->shrinker->count_places(&s->judge->scratch, *s->best, s->pass);
}

static bool cut_runs(shrinking *s, uint32_t length)
{
    bool has_cut = false;
    s->run_length = length;
    for (s->runs_end = count_places(s);;) {
        fuzz_file smaller;
        uint32_t number = fuzz_first_with(s->judge, s->symptom, propose, s,
                                          (s->runs_end + length - 1) / length, &smaller);
        if (number == NO_INDEX)
            return has_cut;
        has_cut = true;
        s->storage.count = 0;
        vector_append(s->judge->memory, &s->storage, smaller.bytes, smaller.size);
        *s->best = (fuzz_file){s->storage.items, smaller.size};
        uint32_t left = count_places(s);
        s->runs_end = MIN(nth_cut(s, number).first, left);
    }
}

static bool run_pass(shrinking *s)
{
    bool has_cut = false;
    for (uint32_t length = count_places(s); length > 0 && !s->judge->is_stopped;) {
        has_cut |= cut_runs(s, length);
        uint32_t left = count_places(s);
        length = length == 1 ? 0 : (MIN(length, left) + 1) / 2;
    }
    return has_cut;
}

static void shrink(void *context)
{
    shrinking *s = context;
    uint32_t count = s->shrinker->pass_count;
    for (uint32_t idle = 0; idle < count && !s->judge->is_stopped; s->pass = (s->pass + 1) % count)
        idle = run_pass(s) ? 0 : idle + 1;
}

void fuzz_shrink(fuzz_judge *judge, const fuzz_shrinker *shrinker, fuzz_verdict symptom,
                 fuzz_file *best)
{
    shrinking s = {.judge = judge, .shrinker = shrinker, .symptom = symptom, .best = best};
    fuzz_with_judge(judge, shrink, &s);
}
