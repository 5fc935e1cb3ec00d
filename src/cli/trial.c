#include "cli/trial.h"

#include "cli/command.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/script.h"
#include "cli/words.h"
#include "os/program.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { DEFAULT_SECONDS = 10, MOST_JOBS = 256, OPEN_FOLDERS = 8 };
enum { SHELL_CANNOT_RUN = 126, SHELL_NOT_FOUND = 127 };
enum { UNDECIDED = NO_INDEX }; /* in place of a verdict: the job goes on to its next stage */

typedef enum stage { TESTING, RUNNING, OPTIMIZING, RUNNING_OPTIMIZED, STAGE_COUNT } stage;

/* The folder and the commands that serve one variant at a time. */
typedef struct trial_job {
    const char *folder;
    const char *variant_path;
    const char *optimized_path;
    const char *output_path;
    const char *errors_path;
    word_vector result_paths;
    word_vector commands[STAGE_COUNT];

    stage stage;
    child process;
    fuzz_verdict *verdict;
    arena memory;
    trial_outcome before; /* the optimizer */
} trial_job;

static bool has_option(const trial *test, option_id option)
{
    return option_given(test->line, option);
}

static bool is_shader(const trial *test)
{
    return words_contain(option_specs[OPTION_REPRODUCIBLE].kinds, test->extension);
}

/* ---- The commands ---- */

static word_vector shell_command(const trial *test, option_id option)
{
    arena *memory = test->line->memory;
    const char *text = option_required(test->line, option);
    const char *all[] = {"/bin/sh", "-c", script_of(memory, text, option == OPTION_OPTIMIZER),
                         NULL};
    word_vector words = {0};
    vector_append(memory, &words, all, COUNT_OF(all));
    return words;
}

static bool is_passed_on(option_id option)
{
    return option_specs[option].commands && option_is_for(option, &run_command) &&
           option != OPTION_SAVE;
}

/* A shader's result is all of its buffers. They are saved in the folder, whatever --save says. */
static word_vector weft_run_command(const trial *test, const trial_job *job, const char *path)
{
    const command_line *line = test->line;
    arena *memory = line->memory;
    word_vector words = {0};
    vector_push(memory, &words, os_program_path());
    vector_push(memory, &words, "run");
    vector_push(memory, &words, "--no-cache");
    for (option_id option = 0; option < OPTION_COUNT; option++) {
        const option_spec *spec = &option_specs[option];
        for (uint32_t i = 0; i < line->values[option].count && is_passed_on(option); i++)
            vector_push(memory, &words,
                        text_format(memory, "--%s%s%s", spec->name, spec->argument ? "=" : "",
                                    line->values[option].items[i]));
    }
    if (is_shader(test))
        vector_push(memory, &words, "--reproducible");
    for (uint32_t i = 1; i < job->result_paths.count; i++) {
        const char *buffer = line->values[OPTION_BUFFER].items[i - 1];
        vector_push(memory, &words,
                    text_format(memory, "--save=%.*s=%s", (int)strcspn(buffer, "="), buffer,
                                job->result_paths.items[i]));
    }
    vector_push(memory, &words, path);
    vector_append(memory, &words, line->operands + 1, line->operand_count - 1);
    vector_push(memory, &words, NULL);
    return words;
}

static void plan_job(const trial *test, trial_job *job)
{
    arena *memory = test->line->memory;
    bool keeps_output = !has_option(test, OPTION_TEST) || has_option(test, OPTION_SHOW_OUTPUT);
    bool keeps_errors = keeps_output || has_option(test, OPTION_KEEP_GOING);
    job->variant_path = text_format(memory, "%s/variant.%s", job->folder, test->extension);
    job->optimized_path = text_format(memory, "%s/optimized.%s", job->folder, test->extension);
    job->output_path =
        keeps_output ? text_format(memory, "%s/output.txt", job->folder) : "/dev/null";
    job->errors_path =
        keeps_errors ? text_format(memory, "%s/errors.txt", job->folder) : "/dev/null";
    if (has_option(test, OPTION_TEST)) {
        job->commands[TESTING] = shell_command(test, OPTION_TEST);
        return;
    }
    vector_push(memory, &job->result_paths, job->output_path);
    for (uint32_t i = 0; i < test->line->values[OPTION_BUFFER].count; i++)
        vector_push(memory, &job->result_paths,
                    text_format(memory, "%s/buffer.%u", job->folder, i));
    job->commands[RUNNING] = weft_run_command(test, job, job->variant_path);
    if (has_option(test, OPTION_OPTIMIZER)) {
        job->commands[OPTIMIZING] = shell_command(test, OPTION_OPTIMIZER);
        job->commands[RUNNING_OPTIMIZED] = weft_run_command(test, job, job->optimized_path);
    }
}

/* ---- One stage ---- */

static bool is_stopped(const trial *test)
{
    return test->error || test->signal;
}

static const char *output_path_of(const trial *test, const trial_job *job)
{
    bool is_module = job->stage == OPTIMIZING &&
                     !script_names_output(option_required(test->line, OPTION_OPTIMIZER));
    return is_module ? job->optimized_path : job->output_path;
}

static void start_stage(trial *test, trial_job *job, stage next)
{
    job->stage = next;
    setenv(SCRIPT_VARIANT, job->variant_path, true);
    if (next == OPTIMIZING) {
        setenv(SCRIPT_OUTPUT, job->optimized_path, true);
        remove(job->optimized_path);
    }
    int failure = child_start(&job->process, job->commands[next].items, output_path_of(test, job),
                              job->errors_path, &test->outer_mask, test->seconds);
    if (failure)
        test->error = weft_error_new(WEFT_SYSTEM, "cannot run the test: %s", strerror(failure));
}

static weft_error *show_file(arena *memory, const char *path)
{
    input_file file;
    weft_error *error = file_read(memory, path, &file);
    progress_clear();
    if (!error)
        fwrite(file.bytes, 1, file.size, stderr);
    return error;
}

static bool has_exited_with(const trial_outcome *outcome, int status)
{
    return child_has_exited_with(&outcome->process, status);
}

/* Of a trap, the first line counts, which names its kind; a shader's also has ids, and does not. */
static weft_error *read_outcome(const trial *test, const trial_job *job, arena *memory,
                                trial_outcome *outcome)
{
    input_file file;
    weft_error *error = file_read(memory, job->errors_path, &file);
    if (error)
        return error;
    *outcome =
        (trial_outcome){.process = job->process,
                        .message = symptom_message(memory, (const char *)file.bytes, job->folder)};
    if (job->stage != RUNNING && job->stage != RUNNING_OPTIMIZED)
        return NULL;
    const char *trap = strstr(outcome->message, "trap: ");
    if (trap && has_exited_with(outcome, EXIT_TRAP) && !is_shader(test))
        vector_append(memory, &outcome->results, trap, strlen(trap));
    for (uint32_t i = 0; i < job->result_paths.count && has_exited_with(outcome, 0) && !error;
         i++) {
        error = file_read(memory, job->result_paths.items[i], &file);
        if (!error)
            vector_append(memory, &outcome->results, file.bytes, file.size);
    }
    return error;
}

/* ---- Verdicts ---- */

static fuzz_verdict fault(trial *test, const char *what, const char *message)
{
    bool tells_apart = has_option(test, OPTION_OPTIMIZER) || has_option(test, OPTION_KEEP_GOING);
    return symptom_verdict(test->line->memory, &test->symptoms, tells_apart ? what : "",
                           tells_apart ? message : "");
}

static fuzz_verdict failure_of(trial *test, const char *who, const trial_outcome *outcome)
{
    const child *process = &outcome->process;
    arena *memory = test->line->memory;
    if (process->is_late)
        return fault(test, text_format(memory, "%s hangs", who), "");
    const char *what =
        WIFSIGNALED(process->status)
            ? text_format(memory, "%s is killed by signal %d", who, WTERMSIG(process->status))
            : text_format(memory, "%s ends with status %d", who, WEXITSTATUS(process->status));
    return fault(test, what, outcome->message);
}

static fuzz_verdict compare(trial *test, const char *who, const trial_outcome *expected,
                            const trial_outcome *actual)
{
    size_t size = expected->results.count;
    if (actual->process.status != expected->process.status)
        return failure_of(test, who, actual);
    if (size == actual->results.count &&
        (size == 0 || memcmp(expected->results.items, actual->results.items, size) == 0))
        return VERDICT_FINE;
    return fault(test, text_format(test->line->memory, "%s gives another result", who), "");
}

/* Without the name of the temporary file. */
static const char *complaint_of(const trial_outcome *outcome, const char *label)
{
    const char *found = strstr(outcome->message, label);
    return found ? found + strlen(label) : outcome->message;
}

static fuzz_verdict stop_with(trial *test, weft_error *error)
{
    test->error = error;
    return VERDICT_STOP;
}

/* A shader that traps has no meaning that an optimizer must keep. */
static bool has_meaning(const trial *test, const trial_outcome *run)
{
    return has_exited_with(run, 0) || (has_exited_with(run, EXIT_TRAP) && !is_shader(test));
}

static fuzz_verdict judge_first_run(trial *test, const trial_outcome *run)
{
    test->expected = *run;
    bool is_misused = has_exited_with(run, EXIT_USAGE);
    if (is_misused || has_exited_with(run, EXIT_INVALID))
        return stop_with(test, weft_error_new(is_misused ? WEFT_SYSTEM : WEFT_INVALID,
                                              "the original cannot be run: %s",
                                              complaint_of(run, "error: ")));
    if (has_option(test, OPTION_OPTIMIZER) && !has_meaning(test, run))
        return stop_with(test,
                         weft_error_new(WEFT_INVALID, "the original does not run to its end%s%s",
                                        *run->message ? ": " : "", complaint_of(run, "trap: ")));
    if (has_exited_with(run, EXIT_TRAP))
        report_warning(test->line->operands[0], "", "the original traps: %s",
                       complaint_of(run, "trap: "));
    return WIFSIGNALED(run->process.status) || has_exited_with(run, EXIT_TIMEOUT)
               ? failure_of(test, "the original", run)
               : VERDICT_FINE;
}

static fuzz_verdict judge_run(trial *test, trial_job *job, const trial_outcome *run)
{
    job->before = *run;
    fuzz_verdict verdict = VERDICT_FINE;
    if (!test->has_judged_original)
        verdict = judge_first_run(test, run);
    else if (has_option(test, OPTION_COMPARE))
        verdict = compare(test, "the variant", &test->expected, run);
    bool goes_on = has_option(test, OPTION_OPTIMIZER) && has_meaning(test, run);
    return verdict == VERDICT_FINE && goes_on ? UNDECIDED : verdict;
}

static fuzz_verdict judge_script(trial *test, const trial_job *job, const trial_outcome *outcome)
{
    const char *text =
        option_required(test->line, job->stage == TESTING ? OPTION_TEST : OPTION_OPTIMIZER);
    if (!test->has_judged_original &&
        (has_exited_with(outcome, SHELL_NOT_FOUND) || has_exited_with(outcome, SHELL_CANNOT_RUN)))
        return stop_with(test,
                         weft_error_new(WEFT_SYSTEM, "the shell cannot find or run '%s'", text));
    if (job->stage == TESTING)
        return has_exited_with(outcome, 0) ? fault(test, "", outcome->message) : VERDICT_FINE;
    if (!has_exited_with(outcome, 0))
        return failure_of(test, "the optimizer", outcome);
    struct stat status;
    if (stat(job->optimized_path, &status) == 0 && status.st_size > 0)
        return UNDECIDED;
    if (test->has_judged_original)
        return fault(test, "the optimizer writes nothing", "");
    return stop_with(
        test,
        weft_error_new(WEFT_SYSTEM, "'%s' writes nothing to %s", text,
                       script_names_output(text) ? "{out}" : "standard output, and has no {out}"));
}

static fuzz_verdict judge_stage(trial *test, trial_job *job)
{
    arena *memory = test->has_judged_original ? &job->memory : test->line->memory;
    if (has_option(test, OPTION_SHOW_OUTPUT) && output_path_of(test, job) == job->output_path)
        test->error = show_file(memory, job->output_path);
    if (has_option(test, OPTION_SHOW_OUTPUT) && !test->error)
        test->error = show_file(memory, job->errors_path);
    trial_outcome outcome;
    if (test->error || (test->error = read_outcome(test, job, memory, &outcome)) != NULL)
        return VERDICT_STOP;
    if (job->stage == RUNNING)
        return judge_run(test, job, &outcome);
    if (job->stage == RUNNING_OPTIMIZED)
        return compare(test, "the optimizer's output", &job->before, &outcome);
    return judge_script(test, job, &outcome);
}

/* ---- The jobs ---- */

static void start_job(trial *test, trial_job *job, fuzz_file variant, fuzz_verdict *verdict)
{
    job->verdict = verdict;
    job->memory.on_exhausted = test->line->memory->on_exhausted;
    arena_reset(&job->memory);
    test->error = file_write(&job->memory, job->variant_path, variant.bytes, variant.size);
    if (!test->error)
        start_stage(test, job, has_option(test, OPTION_TEST) ? TESTING : RUNNING);
}

static void advance(trial *test, trial_job *job)
{
    if (!job->process.id || !child_collect(&job->process, is_stopped(test)) || is_stopped(test))
        return;
    test->late_count += job->process.is_late;
    if (!test->has_judged_original)
        test->original_seconds = MAX(test->original_seconds, job->process.seconds);
    fuzz_verdict verdict = judge_stage(test, job);
    if (verdict == UNDECIDED)
        start_stage(test, job, job->stage + 1);
    else
        *job->verdict = verdict;
}

void trial_judge(trial *test, const fuzz_file *variants, uint32_t count, fuzz_verdict *verdicts)
{
    for (uint32_t i = 0; i < count; i++)
        verdicts[i] = VERDICT_STOP;
    for (uint32_t next = 0;;) {
        const child *most_urgent = NULL;
        for (trial_job *job = test->jobs; job < test->jobs + test->job_count; job++) {
            advance(test, job);
            if (!job->process.id && next < count && !is_stopped(test)) {
                start_job(test, job, variants[next], &verdicts[next]);
                next++;
            }
            if (job->process.id &&
                (!most_urgent || child_deadline(&job->process) < child_deadline(most_urgent)))
                most_urgent = &job->process;
        }
        if (!most_urgent)
            break;
        if (!is_stopped(test))
            test->signal = children_await(most_urgent);
    }
    test->has_judged_original = true;
}

/* ---- The folder ---- */

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

/* A command may have left files of its own beside its variant. */
void trial_close(trial *test)
{
    for (uint32_t i = 0; i < test->job_count; i++)
        arena_free(&test->jobs[i].memory);
    nftw(test->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    children_close(&test->outer_mask);
}

static weft_error *cannot_make(const char *folder)
{
    return weft_error_new(WEFT_SYSTEM, "cannot make %s: %s", folder, strerror(errno));
}

/* The folder's path is absolute, so that no command takes it for an option, or loses it by `cd`. */
weft_error *trial_open(trial *test, const command_line *line, const char *extension)
{
    double seconds = option_seconds(line, OPTION_TEST_TIMEOUT);
    *test = (trial){.line = line,
                    .extension = extension,
                    .seconds = seconds > 0 ? seconds : DEFAULT_SECONDS,
                    .job_count = (uint32_t)option_number(line, OPTION_JOBS, 1, MOST_JOBS, 1)};
    const char *parent = getenv("TMPDIR");
    char *absolute = realpath(parent && *parent ? parent : P_tmpdir, NULL);
    text_buffer folder = {0};
    text_print(line->memory, &folder, "%s/weft-XXXXXX",
               absolute ? absolute
               : parent ? parent
                        : P_tmpdir);
    free(absolute);
    test->folder = mkdtemp(folder.items);
    if (!test->folder)
        return cannot_make(folder.items);

    children_open(&test->outer_mask);
    test->jobs = arena_zeroed(line->memory, trial_job, test->job_count);
    for (uint32_t i = 0; i < test->job_count; i++) {
        trial_job *job = &test->jobs[i];
        job->folder = text_format(line->memory, "%s/%u", test->folder, i + 1);
        if (mkdir(job->folder, S_IRWXU) != 0) {
            weft_error *error = cannot_make(job->folder);
            trial_close(test);
            return error;
        }
        plan_job(test, job);
    }
    return NULL;
}
