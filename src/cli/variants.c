#include "cli/variants.h"

#include "cli/command.h"
#include "cli/kind.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/trial.h"
#include "fuzz/log.h"

#include <stdio.h>

enum { DEFAULT_STEPS = 50, MOST_STEPS = 1000000, SIGNAL_STATUS = 128 };

void variants_check_options(const command_line *line, bool is_searching)
{
    option_required(line, OPTION_OUTPUT);
    bool is_comparing = option_given(line, OPTION_COMPARE);
    bool is_testing = option_given(line, OPTION_TEST);
    if (is_searching && is_comparing == is_testing)
        usage_error(line, "give either --test 'COMMAND {}' or --compare");
    if (!is_searching && (is_comparing || is_testing || option_given(line, OPTION_TEST_TIMEOUT)))
        usage_error(line, "a hunt needs --count N");
    for (option_id option = 0; option < OPTION_COUNT && !is_comparing; option++)
        if (option_given(line, option) && !option_is_for(option, line->command))
            usage_error(line, "--%s needs --compare", option_specs[option].name);
    if (line->operand_count > 1 && !is_comparing)
        usage_error(line, "'%s' takes one FILE, and '%s' is a second", line->command->name,
                    line->operands[1]);
}

static fuzz_plan plan_of(const command_line *line)
{
    return (fuzz_plan){
        .seed = option_number(line, OPTION_SEED, 0, UINT64_MAX, 0),
        .step_count = (uint32_t)option_number(line, OPTION_STEPS, 0, MOST_STEPS, DEFAULT_STEPS),
        .kinds = line->values[OPTION_ONLY].items,
        .kind_count = line->values[OPTION_ONLY].count,
    };
}

/* An unknown kind of step is a mistake in the command line. */
static weft_error *blame_plan(const command_line *line, weft_error *error)
{
    if (!error || weft_error_status(error) != WEFT_UNSUPPORTED)
        return error;
    const char *message = weft_error_message(error);
    message = arena_string(line->memory, message, strlen(message));
    weft_error_free(error);
    usage_error(line, "%s", message);
}

static weft_error *convert(const variant_source *source, arena *memory, fuzz_file *variant)
{
    return source->convert ? source->convert(memory, variant) : NULL;
}

/* The log goes first: OUT may be the input, without which the log could not be made again. */
static weft_error *write_results(const command_line *line, const variant_source *source,
                                 fuzz_file variant, fuzz_file log)
{
    weft_error *error = convert(source, line->memory, &variant);
    if (!error && option_given(line, OPTION_RECORD))
        error = file_write(line->memory, option_required(line, OPTION_RECORD), log.bytes, log.size);
    if (error)
        return error;
    return file_write(line->memory, option_required(line, OPTION_OUTPUT), variant.bytes,
                      variant.size);
}

static fuzz_file file_of_text(const text_buffer *text)
{
    return (fuzz_file){(const uint8_t *)text->items, text->count};
}

/* ---- One variant ---- */

static weft_error *generate(const command_line *line, const variant_source *source)
{
    fuzz_plan plan = plan_of(line);
    text_buffer log = {0};
    fuzz_file variant;
    weft_error *error =
        source->language->generate(line->memory, source->original, &plan, &log, &variant);
    if (error)
        return blame_plan(line, error);
    if (log.count == 0 && plan.step_count > 0)
        report_warning(source->input->name, "", "no step applies");
    return write_results(line, source, variant, file_of_text(&log));
}

typedef struct replay_result {
    fuzz_file variant;
    text_buffer steps; /* the log, less the steps that were skipped */
} replay_result;

typedef struct skipped_steps {
    arena *memory;
    const char *log_name; /* for warnings; NULL for none */
    index_vector lines;
} skipped_steps;

static void note_skip(void *context, uint32_t line, const char *kind, const char *reason)
{
    skipped_steps *skipped = context;
    vector_push(skipped->memory, &skipped->lines, line);
    if (skipped->log_name)
        report_warning(skipped->log_name, text_format(skipped->memory, "%u", line),
                       "%s is skipped: %s", kind, reason);
}

static weft_error *replay_log(arena *memory, const variant_source *source, fuzz_file log,
                              const char *log_name, replay_result *result)
{
    const char *text = (const char *)log.bytes;
    skipped_steps skipped = {.memory = memory, .log_name = log_name};
    weft_error *error =
        source->language->replay(memory, source->original, text, log.size,
                                 (skip_listener){note_skip, &skipped}, &result->variant);
    if (!error)
        result->steps = log_without(memory, text, log.size, &skipped.lines);
    return error;
}

/* Failures are reported under the log's name. */
static weft_error *replay_given(const command_line *line, const variant_source *source,
                                input_file *log, replay_result *result)
{
    weft_error *error = file_read(line->memory, option_required(line, OPTION_REPLAY), log);
    if (!error)
        error =
            replay_log(line->memory, source, (fuzz_file){log->bytes, log->size}, log->name, result);
    return error ? exit_with(report_error(log->name, error)) : NULL;
}

static weft_error *replay(const command_line *line, const variant_source *source)
{
    input_file log;
    replay_result result = {0};
    weft_error *error = replay_given(line, source, &log, &result);
    return error ? error : write_results(line, source, result.variant, file_of_text(&result.steps));
}

/* ---- Searching ---- */

typedef struct session {
    const command_line *line;
    const variant_source *source;
    trial test;
    fuzz_search search;
    uint32_t tried_count;
} session;

static fuzz_verdict judge_with(session *s, fuzz_verdict (*judge)(trial *, fuzz_file),
                               fuzz_file variant)
{
    arena memory = {.on_exhausted = s->line->memory->on_exhausted};
    s->test.error = convert(s->source, &memory, &variant);
    fuzz_verdict verdict = s->test.error ? VERDICT_STOP : judge(&s->test, variant);
    arena_free(&memory);
    return verdict;
}

static fuzz_verdict judge_variant(void *context, fuzz_file variant)
{
    session *s = context;
    s->tried_count++;
    if (s->search.is_found)
        progress_show("reducing: %u of %u steps left, trying variant %u", s->search.length,
                      s->search.first_length, s->tried_count);
    else
        progress_show("trying variant %u", s->tried_count);
    return judge_with(s, trial_judge, variant);
}

static weft_error *hunt(session *s, fuzz_plan plan, uint64_t count)
{
    fuzz_verdict verdict = judge_with(s, trial_judge_original, s->source->original);
    if (verdict == VERDICT_STOP)
        return NULL;
    if (verdict == VERDICT_FAULT)
        return weft_error_new(WEFT_INVALID, "the original already shows the fault");

    weft_error *error = fuzz_hunt(&s->search, &plan, count);
    progress_clear();
    if (s->search.is_found)
        fprintf(stderr, "seed %ju shows the fault\n", (uintmax_t)plan.seed);
    else if (!error && !s->search.is_stopped)
        fprintf(stderr, "none of %ju variants shows the fault\n", (uintmax_t)count);
    return error;
}

static weft_error *reduce(session *s, const input_file *log)
{
    fuzz_verdict verdict = judge_with(s, trial_judge_original, s->source->original);
    if (verdict == VERDICT_STOP)
        return NULL;
    if (verdict == VERDICT_FAULT)
        report_warning(s->source->input->name, "", "the original already shows the fault");

    weft_error *error = fuzz_reduce(&s->search, (const char *)log->bytes, log->size);
    progress_clear();
    if (!error && !s->search.is_found && !s->search.is_stopped)
        return weft_error_new(WEFT_INVALID, "the whole log does not show the fault");
    return error;
}

static weft_error *write_best(const session *s)
{
    const fuzz_search *search = &s->search;
    fprintf(stderr, "%s %u steps to %u\n",
            search->is_stopped ? "stopped after reducing" : "reduced", search->first_length,
            search->length);
    replay_result best = {0};
    weft_error *error =
        replay_log(search->memory, s->source, file_of_text(&search->log), NULL, &best);
    return error ? error
                 : write_results(s->line, s->source, best.variant, file_of_text(&best.steps));
}

/* Whatever ended the search, the best result so far is written. */
static weft_error *conclude(session *s, weft_error *error)
{
    if (s->test.late_count > 0)
        report_warning(s->source->input->name, "", "%u run%s passed the limit of %g s",
                       s->test.late_count, s->test.late_count == 1 ? "" : "s", s->test.seconds);
    weft_error *unwritten = s->search.is_found ? write_best(s) : NULL;
    trial_close(&s->test);

    weft_error *causes[] = {error, s->test.error, unwritten,
                            s->test.signal ? exit_with(SIGNAL_STATUS + s->test.signal) : NULL};
    weft_error *first = NULL;
    for (uint32_t i = 0; i < COUNT_OF(causes); i++) {
        if (first)
            weft_error_free(causes[i]);
        else
            first = causes[i];
    }
    return first;
}

static weft_error *search(const command_line *line, const variant_source *source)
{
    if (option_given(line, OPTION_COMPARE) && !source->input->kind->jobs[JOB_RUN])
        usage_error(line, "--compare needs a file that weft can run, which %s is not",
                    source->input->kind->name);
    fuzz_plan plan = plan_of(line);
    uint64_t count = option_number(line, OPTION_HOW_MANY, 1, UINT32_MAX, 0);
    input_file log;
    replay_result whole;
    weft_error *error = count == 0 ? replay_given(line, source, &log, &whole) : NULL;

    session s = {.line = line, .source = source};
    s.search = (fuzz_search){.memory = line->memory,
                             .language = source->language,
                             .original = source->original,
                             .judge = judge_variant,
                             .context = &s};
    if (!error)
        error = trial_open(&s.test, line, source->extension);
    if (error)
        return error;
    return blame_plan(line, conclude(&s, count ? hunt(&s, plan, count) : reduce(&s, &log)));
}

weft_error *variants_perform(const command_line *line, const variant_source *source)
{
    if (option_given(line, OPTION_TEST) || option_given(line, OPTION_COMPARE))
        return search(line, source);
    return option_given(line, OPTION_REPLAY) ? replay(line, source) : generate(line, source);
}
