#include "cli/search.h"

#include "cli/progress.h"
#include "cli/report.h"

#include <stdio.h>

enum { SIGNAL_STATUS = 128 };
enum { SHRINKING_PATIENCE = 10, LEAST_SECONDS = 2 };

/* ---- The judge ---- */

static void show_progress(const search *s)
{
    if (s->reduction)
        progress_show("reducing: %u of %u steps left, trying variant %u", s->reduction->length,
                      s->reduction->first_length, s->test_count);
    else if (s->smallest)
        progress_show("reducing: %u instructions left, trying variant %u",
                      s->source->shrinker->count_instructions(*s->smallest), s->test_count);
    else
        progress_show("trying variant %u", s->test_count);
}

/* Only the user's own test sees variants in OUT's form. */
static bool converts(const command_line *line, const variant_source *source)
{
    return source->to_text && option_given(line, OPTION_TEST);
}

static void test_variants(void *context, const fuzz_file *variants, uint32_t count,
                          fuzz_verdict *verdicts)
{
    search *s = context;
    s->test_count += count;
    show_progress(s);
    arena memory = {.on_exhausted = s->line->memory->on_exhausted};
    fuzz_file *files = arena_copy(&memory, variants, count * sizeof *variants);
    for (uint32_t i = 0; i < count && !s->test.error && converts(s->line, s->source); i++)
        s->test.error = s->source->to_text(&memory, &files[i]);
    trial_judge(&s->test, files, count, verdicts);
    arena_free(&memory);
}

/* ---- Logs ---- */

weft_error *search_reduce(search *s, fuzz_file log, fuzz_reduction *reduction)
{
    *reduction = (fuzz_reduction){
        .judge = &s->judge, .language = s->source->language, .original = s->source->original};
    s->reduction = reduction;
    weft_error *error = fuzz_reduce(reduction, (const char *)log.bytes, log.size);
    s->reduction = NULL;
    progress_clear();
    return error;
}

static const char *how_far(const search *s)
{
    return s->judge.is_stopped ? "stopped after reducing" : "reduced";
}

weft_error *search_write(const search *s, const fuzz_reduction *reduction, const char *tag)
{
    fprintf(stderr, "%s %u steps to %u\n", how_far(s), reduction->first_length, reduction->length);
    logged_variant best;
    weft_error *error =
        variants_replay(s->line, s->source, fuzz_file_of(&reduction->log), NULL, &best);
    return error ? error : variants_write(s->line, s->source, best, tag);
}

static weft_error *reduce_log(search *s, fuzz_file log)
{
    fuzz_reduction reduction;
    weft_error *error = search_reduce(s, log, &reduction);
    if (!error && reduction.is_found)
        return search_write(s, &reduction, NULL);
    return error || s->judge.is_stopped
               ? error
               : weft_error_new(WEFT_INVALID, "the whole log does not show the fault");
}

/* ---- The file itself ---- */

/* Many a candidate loops for ever, so the limit follows the time that the original took. */
static weft_error *shrink(search *s, fuzz_verdict verdict)
{
    if (verdict == VERDICT_FINE)
        return weft_error_new(WEFT_INVALID, "the file does not show the fault");
    if (!option_given(s->line, OPTION_TEST_TIMEOUT))
        s->test.seconds =
            MIN(s->test.seconds, MAX(SHRINKING_PATIENCE * s->test.original_seconds, LEAST_SECONDS));
    const fuzz_shrinker *shrinker = s->source->shrinker;
    logged_variant best = {.file = s->source->original};
    s->smallest = &best.file;
    fuzz_shrink(&s->judge, shrinker, verdict, &best.file);
    s->smallest = NULL;
    progress_clear();
    const char *text = symptom_of(&s->test.symptoms, verdict)->text;
    fprintf(stderr, "%s %u instructions to %u in %u tests%s%s\n", how_far(s),
            shrinker->count_instructions(s->source->original),
            shrinker->count_instructions(best.file), s->test_count, *text ? ": " : "", text);
    return variants_write(s->line, s->source, best, NULL);
}

/* ---- The whole ---- */

static weft_error *conclude(search *s, weft_error *error)
{
    progress_clear();
    if (s->test.late_count > 0)
        report_warning(s->source->input->name, "", "%u run%s passed the limit of %.3g s",
                       s->test.late_count, s->test.late_count == 1 ? "" : "s", s->test.seconds);
    trial_close(&s->test);

    bool is_find = error && weft_error_status(error) == WEFT_EXIT;
    weft_error *causes[] = {is_find ? NULL : error, s->test.error,
                            s->test.signal ? exit_with(SIGNAL_STATUS + s->test.signal) : NULL,
                            is_find ? error : NULL};
    weft_error *first = NULL;
    for (uint32_t i = 0; i < COUNT_OF(causes); i++) {
        if (first)
            weft_error_free(causes[i]);
        else
            first = causes[i];
    }
    return first;
}

static weft_error *pursue(search *s, fuzz_plan plan, uint64_t count, fuzz_file log)
{
    fuzz_verdict verdict;
    fuzz_judge_all(&s->judge, s->line->memory, &s->source->original, 1, &verdict);
    if (verdict == VERDICT_STOP)
        return NULL;
    if (count == 0 && !option_given(s->line, OPTION_REPLAY))
        return shrink(s, verdict);
    if (verdict >= VERDICT_FAULT) {
        const char *text = symptom_of(&s->test.symptoms, verdict)->text;
        const char *message = text_format(
            s->line->memory, "the original already shows the fault%s%s", *text ? ": " : "", text);
        if (count > 0)
            return weft_error_new(WEFT_INVALID, "%s", message);
        report_warning(s->source->input->name, "", "%s", message);
    }
    return count > 0 ? search_hunt(s, plan, count) : reduce_log(s, log);
}

weft_error *search_perform(const command_line *line, const variant_source *source)
{
    fuzz_plan plan = variants_plan(line);
    uint64_t count = option_number(line, OPTION_HOW_MANY, 1, UINT32_MAX, 0);
    fuzz_file log = {0};
    weft_error *error = NULL;
    if (option_given(line, OPTION_REPLAY))
        error = variants_replay_given(line, source, &log, &(logged_variant){0});
    else if (count == 0 && !source->shrinker)
        usage_error(line, "--replay LOG is missing: only SPIR-V can be reduced without a log");

    search s = {.line = line, .source = source};
    if (!error)
        error = trial_open(&s.test, line,
                           converts(line, source) ? source->text_extension : source->extension);
    if (error)
        return error;
    s.judge = (fuzz_judge){
        .memory = line->memory, .test = test_variants, .context = &s, .width = s.test.job_count};
    return conclude(&s, pursue(&s, plan, count, log));
}
