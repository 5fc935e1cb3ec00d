#include "cli/variants.h"

#include "cli/collisions.h"
#include "cli/command.h"
#include "cli/report.h"
#include "cli/search.h"
#include "fuzz/log.h"

enum { DEFAULT_STEPS = 50, MOST_STEPS = 1000000 };

/* ---- Options ---- */

static bool runs_variants(const command_line *line)
{
    return option_given(line, OPTION_COMPARE) || option_given(line, OPTION_OPTIMIZER);
}

void variants_check_options(const command_line *line, bool is_searching)
{
    static const option_id for_searching[] = {
        OPTION_TEST, OPTION_COMPARE,     OPTION_OPTIMIZER,  OPTION_TEST_TIMEOUT,
        OPTION_JOBS, OPTION_SHOW_OUTPUT, OPTION_KEEP_GOING, OPTION_FAIL_ON_FIND};
    const char *output = option_required(line, OPTION_OUTPUT);
    if (is_searching && runs_variants(line) == option_given(line, OPTION_TEST))
        usage_error(line,
                    "give either --test 'COMMAND {}', or --compare or --optimizer 'COMMAND {}'");
    for (uint32_t i = 0; i < COUNT_OF(for_searching) && !is_searching; i++)
        if (option_given(line, for_searching[i]))
            usage_error(line, "--%s is for a hunt, which needs --count N",
                        option_specs[for_searching[i]].name);
    for (option_id option = 0; option < OPTION_COUNT && !runs_variants(line); option++)
        if (option_given(line, option) && !option_is_for(option, line->command))
            usage_error(line, "--%s needs --compare or --optimizer", option_specs[option].name);
    if (line->operand_count > 1 && !runs_variants(line))
        usage_error(line, "'%s' takes one FILE, and '%s' is a second", line->command->name,
                    line->operands[1]);
    if (option_given(line, OPTION_KEEP_GOING) &&
        (strcmp(output, "-") == 0 || strcmp(option_text(line, OPTION_RECORD, ""), "-") == 0))
        usage_error(line, "--keep-going writes a file for each group, so it cannot write to -");
}

fuzz_plan variants_plan(const command_line *line)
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

/* ---- Results ---- */

const char *variants_path(const command_line *line, option_id option, const char *tag)
{
    const char *path = option_required(line, option);
    if (!tag)
        return path;
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    return text_format(line->memory, "%.*s-%s%s", (int)stem, path, tag, path + stem);
}

static weft_error *write_file(const command_line *line, option_id option, const char *tag,
                              fuzz_file file)
{
    const char *path = variants_path(line, option, tag);
    if (tag && collisions_concern(line, path))
        return weft_error_new(WEFT_SYSTEM, "writing to %s would destroy an input", path);
    return file_write(line->memory, path, file.bytes, file.size);
}

/* The log goes first: OUT may be the input, without which the log could not be made again. */
weft_error *variants_write(const command_line *line, const variant_source *source,
                           logged_variant result, const char *tag)
{
    weft_error *error = source->to_text ? source->to_text(line->memory, &result.file) : NULL;
    if (!error && option_given(line, OPTION_RECORD))
        error = write_file(line, OPTION_RECORD, tag, result.log);
    return error ? error : write_file(line, OPTION_OUTPUT, tag, result.file);
}

/* ---- One variant ---- */

static weft_error *generate(const command_line *line, const variant_source *source,
                            logged_variant *result)
{
    fuzz_plan plan = variants_plan(line);
    text_buffer log = {0};
    weft_error *error =
        source->language->generate(line->memory, source->original, &plan, &log, &result->file);
    if (!error && log.count == 0 && plan.step_count > 0)
        report_warning(source->input->name, "", "no step applies");
    result->log = fuzz_file_of(&log);
    return error;
}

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

weft_error *variants_replay(const command_line *line, const variant_source *source, fuzz_file log,
                            const char *log_name, logged_variant *result)
{
    const char *text = (const char *)log.bytes;
    skipped_steps skipped = {.memory = line->memory, .log_name = log_name};
    weft_error *error =
        source->language->replay(line->memory, source->original, text, log.size,
                                 (skip_listener){note_skip, &skipped}, &result->file);
    text_buffer taken = log_without(line->memory, text, log.size, &skipped.lines);
    result->log = fuzz_file_of(&taken);
    return error;
}

weft_error *variants_replay_given(const command_line *line, const variant_source *source,
                                  fuzz_file *log, logged_variant *result)
{
    input_file file;
    weft_error *error = file_read(line->memory, option_required(line, OPTION_REPLAY), &file);
    if (!error) {
        *log = (fuzz_file){file.bytes, file.size};
        error = variants_replay(line, source, *log, file.name, result);
    }
    return error ? exit_with(report_error(file.name, error)) : NULL;
}

weft_error *variants_perform(const command_line *line, const variant_source *source)
{
    if (option_given(line, OPTION_TEST) || runs_variants(line))
        return blame_plan(line, search_perform(line, source));
    logged_variant result = {0};
    weft_error *error = option_given(line, OPTION_REPLAY)
                            ? variants_replay_given(line, source, &(fuzz_file){0}, &result)
                            : blame_plan(line, generate(line, source, &result));
    return error ? error : variants_write(line, source, result, NULL);
}
