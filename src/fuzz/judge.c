#include "fuzz/judge.h"

/* Returns false if memory runs out. */
static bool attempt(fuzz_judge *judge, void (*work)(void *context), void *context)
{
    jmp_buf exhausted;
    judge->memory->on_exhausted = &exhausted;
    judge->scratch.on_exhausted = judge->batch.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return false;
    work(context);
    return true;
}

void fuzz_with_judge(fuzz_judge *judge, void (*work)(void *context), void *context)
{
    jmp_buf *outer = judge->memory->on_exhausted;
    bool has_finished = attempt(judge, work, context);
    judge->memory->on_exhausted = outer;
    arena_free(&judge->scratch);
    arena_free(&judge->batch);
    if (!has_finished)
        arena_exhausted(judge->memory);
}

static uint32_t *verdict_of(fuzz_judge *judge, fuzz_file variant)
{
    return number_map_at(judge->memory, &judge->verdicts, hash_bytes(variant.bytes, variant.size));
}

void fuzz_judge_all(fuzz_judge *judge, arena *scratch, const fuzz_file *variants, uint32_t count,
                    fuzz_verdict *verdicts)
{
    fuzz_file *unseen = arena_array(scratch, fuzz_file, count);
    uint32_t unseen_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *known = verdict_of(judge, variants[i]);
        if (*known == NO_INDEX) {
            *known = VERDICT_STOP; /* until it is tested */
            unseen[unseen_count++] = variants[i];
        }
    }
    if (unseen_count > 0 && !judge->is_stopped) {
        judge->test(judge->context, unseen, unseen_count, verdicts);
        for (uint32_t i = 0; i < unseen_count; i++) {
            *verdict_of(judge, unseen[i]) = verdicts[i];
            judge->is_stopped |= verdicts[i] == VERDICT_STOP;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        verdicts[i] = *verdict_of(judge, variants[i]);
}

uint32_t fuzz_first_with(fuzz_judge *judge, fuzz_verdict wanted, fuzz_proposer *propose,
                         void *context, uint32_t count, fuzz_file *found)
{
    for (uint32_t next = 0; next < count && !judge->is_stopped;) {
        arena_reset(&judge->batch);
        fuzz_file *candidates = arena_array(&judge->batch, fuzz_file, judge->width);
        uint32_t *numbers = arena_array(&judge->batch, uint32_t, judge->width);
        uint32_t size = 0;
        for (; next < count && size < judge->width; next++) {
            arena_reset(&judge->scratch);
            fuzz_file candidate;
            if (!propose(context, &judge->scratch, next, &candidate))
                continue;
            candidates[size] = fuzz_file_copy(&judge->batch, candidate);
            numbers[size++] = next;
        }
        fuzz_verdict *verdicts = arena_array(&judge->batch, fuzz_verdict, judge->width);
        fuzz_judge_all(judge, &judge->batch, candidates, size, verdicts);
        for (uint32_t i = 0; i < size; i++) {
            if (verdicts[i] == wanted) {
                *found = candidates[i];
                return numbers[i];
            }
        }
    }
    return NO_INDEX;
}
