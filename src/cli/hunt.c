/* A hunt tries the variants of one seed after another, and reduces what it finds.
 *
 * Finds are taken in the order of their seeds, however many jobs test them. With --keep-going,
 * those with like messages are one group, of which only the first is reduced. A find without a
 * message is reduced, and then grouped with those that need the same kinds of step. */
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/search.h"
#include "fuzz/log.h"

#include <stdio.h>
#include <stdlib.h>

enum { VARIANTS_PER_JOB = 8 }; /* of one batch, so that few jobs idle while its last ones end */

typedef struct group {
    const char *description;
    const char *path;
    uint64_t size;
} group;

typedef struct hunt {
    search *s;
    uint64_t tried_count;
    uint64_t found_count;
    VECTOR(group) groups;
    string_map group_numbers; /* by description */
} hunt;

static bool keeps_going(const hunt *h)
{
    return option_given(h->s->line, OPTION_KEEP_GOING);
}

/* ---- Finds ---- */

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *describe_by_steps(arena *memory, const char *text, const text_buffer *log)
{
    line_vector lines = log_lines(memory, log->items, log->count);
    const char **kinds = arena_array(memory, const char *, lines.count + 1);
    for (uint32_t i = 0; i < lines.count; i++)
        kinds[i] = arena_string(memory, lines.items[i].text, strcspn(lines.items[i].text, " \n"));
    qsort(kinds, lines.count, sizeof *kinds, compare_words);
    text_buffer description = {0};
    text_print(memory, &description, "%s%safter", text, *text ? ", " : "");
    for (uint32_t i = 0; i < lines.count; i++)
        if (i == 0 || strcmp(kinds[i], kinds[i - 1]) != 0)
            text_print(memory, &description, "%s %s", i ? "," : "", kinds[i]);
    return description.items;
}

static bool joins_group(hunt *h, const char *description)
{
    uint32_t number = string_map_get(&h->group_numbers, description, strlen(description));
    if (number != NO_INDEX)
        h->groups.items[number].size++;
    return number != NO_INDEX;
}

static weft_error *take_find(hunt *h, uint64_t seed, fuzz_file log, fuzz_verdict verdict)
{
    search *s = h->s;
    arena *memory = s->line->memory;
    symptom seen = *symptom_of(&s->test.symptoms, verdict);
    h->found_count++;
    if (seen.has_message && joins_group(h, seen.text))
        return NULL;
    fuzz_reduction reduction;
    weft_error *error = search_reduce(s, log, &reduction);
    if (error || !reduction.is_found)
        return error;
    const char *description =
        seen.has_message ? seen.text : describe_by_steps(memory, seen.text, &reduction.log);
    if (joins_group(h, description))
        return NULL;

    const char *tag = h->groups.count ? text_format(memory, "seed-%ju", (uintmax_t)seed) : NULL;
    const char *path = variants_path(s->line, OPTION_OUTPUT, tag);
    *string_map_at(memory, &h->group_numbers, description, strlen(description)) = h->groups.count;
    vector_push(memory, &h->groups, (group){description, path, 1});
    fprintf(stderr, "seed %ju shows the fault%s%s\n", (uintmax_t)seed, *seen.text ? ": " : "",
            seen.text);
    return search_write(s, &reduction, tag);
}

/* ---- Seeds ---- */

static bool is_over(const hunt *h)
{
    return h->found_count > 0 && !keeps_going(h);
}

static weft_error *try_batch(hunt *h, arena *batch, fuzz_plan plan, uint32_t count)
{
    const variant_source *source = h->s->source;
    fuzz_file *variants = arena_array(batch, fuzz_file, count);
    fuzz_file *logs = arena_array(batch, fuzz_file, count);
    arena scratch = {.on_exhausted = batch->on_exhausted};
    weft_error *error = NULL;
    uint64_t first_seed = plan.seed;
    for (uint32_t i = 0; i < count && !error; i++, plan.seed++) {
        arena_reset(&scratch);
        text_buffer log = {0};
        fuzz_file made = {0};
        error = source->language->generate(&scratch, source->original, &plan, &log, &made);
        variants[i] = fuzz_file_copy(batch, made);
        logs[i] = fuzz_file_copy(batch, fuzz_file_of(&log));
    }
    arena_free(&scratch);
    if (error)
        return error;

    fuzz_verdict *verdicts = arena_array(batch, fuzz_verdict, count);
    fuzz_judge_all(&h->s->judge, batch, variants, count, verdicts);
    for (uint32_t i = 0; i < count && !error && !is_over(h); i++) {
        h->tried_count += verdicts[i] != VERDICT_STOP;
        if (verdicts[i] >= VERDICT_FAULT)
            error = take_find(h, first_seed + i, logs[i], verdicts[i]);
    }
    return error;
}

static void sum_up(const hunt *h)
{
    progress_clear();
    if (h->found_count == 0)
        fprintf(stderr, "none of %ju variants shows the fault\n", (uintmax_t)h->tried_count);
    if (h->found_count == 0 || !keeps_going(h))
        return;
    fprintf(stderr, "%ju of %ju variants show a fault, in %u group%s\n", (uintmax_t)h->found_count,
            (uintmax_t)h->tried_count, h->groups.count, h->groups.count == 1 ? "" : "s");
    for (const group *each = h->groups.items; each < h->groups.items + h->groups.count; each++)
        fprintf(stderr, "%7ju like %s: %s\n", (uintmax_t)each->size, each->path, each->description);
}

weft_error *search_hunt(search *s, fuzz_plan plan, uint64_t count)
{
    hunt h = {.s = s};
    uint32_t batch_size = s->judge.width > 1 ? s->judge.width * VARIANTS_PER_JOB : 1;
    arena batch = {.on_exhausted = s->line->memory->on_exhausted};
    weft_error *error = NULL;
    while (count > 0 && !error && !is_over(&h) && !s->judge.is_stopped) {
        uint32_t size = (uint32_t)MIN(count, batch_size);
        arena_reset(&batch);
        error = try_batch(&h, &batch, plan, size);
        plan.seed += size;
        count -= size;
    }
    arena_free(&batch);
    if (error || s->test.error)
        return error;
    sum_up(&h);
    return h.found_count > 0 && option_given(s->line, OPTION_FAIL_ON_FIND) ? exit_with(EXIT_FOUND)
                                                                           : NULL;
}
