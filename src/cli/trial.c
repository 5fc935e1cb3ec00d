/* Each run has a process group of its own, which is killed when the run ends or its time does. */

#include "cli/trial.h"

#include "cli/command.h"
#include "cli/report.h"
#include "cli/words.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PATH_VARIABLE "WEFT_VARIANT"

enum { DEFAULT_SECONDS = 10, NANOSECONDS = 1000000000, OPEN_FOLDERS = 8 };
enum { SHELL_CANNOT_RUN = 126, SHELL_NOT_FOUND = 127 };

/* ---- The command ---- */

/* The path goes by a variable, which the shell does not parse, whatever quotes stand around {}. */
static const char *shell_script(arena *memory, const char *text)
{
    text_buffer script = {0};
    char quote = 0;
    for (const char *at = text; *at; at++) {
        if (at[0] == '{' && at[1] == '}') {
            int open = quote != 0;
            text_print(memory, &script, "%.*s\"$" PATH_VARIABLE "\"%.*s", open, &quote, open,
                       &quote);
            at++;
            continue;
        }
        if (*at == '\\' && quote != '\'' && at[1])
            text_append(memory, &script, at++, 1);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        text_append(memory, &script, at, 1);
    }
    text_print(memory, &script, "%s", strstr(text, "{}") ? "" : " \"$" PATH_VARIABLE "\"");
    return script.items;
}

static void add_word(trial *test, const char *word)
{
    vector_push(test->line->memory, &test->words, word);
}

static bool is_run_option(option_id option)
{
    return option_specs[option].commands && option_is_for(option, &run_command);
}

static const char *path_in(const trial *test, const char *name, const char *extension)
{
    text_buffer path = {0};
    text_print(test->line->memory, &path, "%s/%s.%s", test->folder, name, extension);
    return path.items;
}

static bool is_shader(const trial *test)
{
    return words_contain(option_specs[OPTION_REPRODUCIBLE].kinds, test->extension);
}

/* A shader's result is all of its buffers. They are saved in the folder, whatever --save says. */
static void add_shader_options(trial *test)
{
    arena *memory = test->line->memory;
    const word_vector *buffers = &test->line->values[OPTION_BUFFER];
    add_word(test, "--reproducible");
    for (uint32_t i = 0; i < buffers->count; i++) {
        text_buffer number = {0};
        text_print(memory, &number, "%u", i);
        const char *path = path_in(test, "buffer", number.items);
        vector_push(memory, &test->result_paths, path);

        text_buffer word = {0};
        text_print(memory, &word, "--save=%.*s=%s", (int)strcspn(buffers->items[i], "="),
                   buffers->items[i], path);
        add_word(test, word.items);
    }
}

static void add_run_command(trial *test)
{
    const command_line *line = test->line;
    add_word(test, (const char *)getauxval(AT_EXECFN)); /* the path that this process came from */
    add_word(test, "run");
    add_word(test, "--no-cache");
    for (option_id option = 0; option < OPTION_COUNT; option++) {
        const option_spec *spec = &option_specs[option];
        if (!is_run_option(option) || option == OPTION_SAVE)
            continue;
        for (uint32_t i = 0; i < line->values[option].count; i++) {
            text_buffer word = {0};
            text_print(line->memory, &word, "--%s%s%s", spec->name, spec->argument ? "=" : "",
                       line->values[option].items[i]);
            add_word(test, word.items);
        }
    }
    vector_push(line->memory, &test->result_paths, test->output_path);
    if (is_shader(test))
        add_shader_options(test);
    add_word(test, test->variant_path);
    for (uint32_t i = 1; i < line->operand_count; i++)
        add_word(test, line->operands[i]);
}

/* ---- One run ---- */

static sigset_t awaited_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (uint32_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    return signals;
}

/* Returns an error number. */
static int spawn(const trial *test, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int writing = O_WRONLY | O_CREAT | O_TRUNC;
    mode_t mode = S_IRUSR | S_IWUSR;
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, test->output_path, writing, mode);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, test->errors_path, writing, mode);

    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &test->outer_mask);
    posix_spawnattr_setsigdefault(&attributes, &all);

    int failure = posix_spawn(child, test->words.items[0], &files, &attributes,
                              (char *const *)test->words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / NANOSECONDS;
}

/* Does not reap it, so that the number of its group cannot pass to another. */
static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void await(trial *test, pid_t child, trial_outcome *outcome)
{
    sigset_t signals = awaited_signals();
    double deadline = now() + test->seconds;
    do {
        int64_t left = (int64_t)(MIN(deadline - now(), 1) * NANOSECONDS);
        outcome->is_late = left <= 0;
        struct timespec patience = {MAX(left, 0) / NANOSECONDS, MAX(left, 0) % NANOSECONDS};
        int number = sigtimedwait(&signals, NULL, &patience);
        if (number > 0 && number != SIGCHLD)
            test->signal = number;
    } while (!has_ended(child) && !outcome->is_late && !test->signal);
    kill(-child, SIGKILL);
    waitpid(child, &outcome->status, 0);
    test->late_count += outcome->is_late;
}

static bool is_comparing(const trial *test)
{
    return option_given(test->line, OPTION_COMPARE);
}

static bool has_exited_with(const trial_outcome *outcome, int status)
{
    return !outcome->is_late && WIFEXITED(outcome->status) &&
           WEXITSTATUS(outcome->status) == status;
}

/* Of a trap, the first line counts, which names its kind; a shader's also has ids, and does not. */
static weft_error *read_results(const trial *test, arena *memory, trial_outcome *outcome)
{
    input_file file;
    weft_error *error = file_read(memory, test->errors_path, &file);
    if (error)
        return error;
    const char *errors = (const char *)file.bytes;
    outcome->complaint = arena_string(memory, errors, strcspn(errors, "\n"));
    if (has_exited_with(outcome, EXIT_TRAP) && !is_shader(test))
        vector_append(memory, &outcome->results, errors, strlen(outcome->complaint));
    for (uint32_t i = 0; i < test->result_paths.count && has_exited_with(outcome, 0); i++) {
        error = file_read(memory, test->result_paths.items[i], &file);
        if (error)
            return error;
        vector_append(memory, &outcome->results, file.bytes, file.size);
    }
    return NULL;
}

/* False if the search must stop. */
static bool run_on(trial *test, arena *memory, fuzz_file variant, trial_outcome *outcome)
{
    test->error = file_write(memory, test->variant_path, variant.bytes, variant.size);
    if (test->error)
        return false;
    pid_t child;
    int failure = spawn(test, &child);
    if (failure) {
        test->error = weft_error_new(WEFT_SYSTEM, "cannot run the test: %s", strerror(failure));
        return false;
    }
    await(test, child, outcome);
    if (is_comparing(test))
        test->error = read_results(test, memory, outcome);
    return !test->error && !test->signal;
}

/* ---- Verdicts ---- */

static bool is_same_outcome(const trial_outcome *a, const trial_outcome *b)
{
    size_t size = a->results.count;
    return a->status == b->status && size == b->results.count &&
           (size == 0 || memcmp(a->results.items, b->results.items, size) == 0);
}

/* Without the name of the temporary file. */
static const char *complaint_of(const trial_outcome *outcome, const char *label)
{
    const char *found = strstr(outcome->complaint, label);
    return found ? found + strlen(label) : outcome->complaint;
}

static fuzz_verdict judge_first_run(trial *test, const trial_outcome *outcome)
{
    bool is_misused = has_exited_with(outcome, EXIT_USAGE);
    if (is_misused || has_exited_with(outcome, EXIT_INVALID)) {
        test->error =
            weft_error_new(is_misused ? WEFT_SYSTEM : WEFT_INVALID,
                           "the original cannot be run: %s", complaint_of(outcome, "error: "));
        return VERDICT_STOP;
    }
    if (has_exited_with(outcome, EXIT_TRAP))
        report_warning(test->line->operands[0], "", "the original traps: %s",
                       complaint_of(outcome, "trap: "));
    return WIFSIGNALED(outcome->status) || has_exited_with(outcome, EXIT_TIMEOUT) ? VERDICT_FAULT
                                                                                  : VERDICT_FINE;
}

fuzz_verdict trial_judge_original(trial *test, fuzz_file original)
{
    trial_outcome *outcome = &test->expected;
    if (!run_on(test, test->line->memory, original, outcome))
        return VERDICT_STOP;
    if (is_comparing(test))
        return judge_first_run(test, outcome);
    if (has_exited_with(outcome, SHELL_NOT_FOUND) || has_exited_with(outcome, SHELL_CANNOT_RUN)) {
        test->error = weft_error_new(WEFT_SYSTEM, "the shell cannot find or run '%s'",
                                     option_text(test->line, OPTION_TEST, NULL));
        return VERDICT_STOP;
    }
    return has_exited_with(outcome, 0) ? VERDICT_FAULT : VERDICT_FINE;
}

fuzz_verdict trial_judge(trial *test, fuzz_file variant)
{
    arena memory = {.on_exhausted = test->line->memory->on_exhausted};
    trial_outcome outcome = {0};
    fuzz_verdict verdict = VERDICT_STOP;
    if (run_on(test, &memory, variant, &outcome)) {
        bool is_faulty = is_comparing(test) ? !is_same_outcome(&test->expected, &outcome)
                                            : has_exited_with(&outcome, 0);
        verdict = is_faulty ? VERDICT_FAULT : VERDICT_FINE;
    }
    arena_free(&memory);
    return verdict;
}

/* ---- The folder ---- */

weft_error *trial_open(trial *test, const command_line *line, const char *extension)
{
    double seconds = option_seconds(line, OPTION_TEST_TIMEOUT);
    *test = (trial){
        .line = line, .extension = extension, .seconds = seconds > 0 ? seconds : DEFAULT_SECONDS};
    const char *parent = getenv("TMPDIR");
    text_buffer folder = {0};
    text_print(line->memory, &folder, "%s/weft-XXXXXX", parent && *parent ? parent : P_tmpdir);
    test->folder = mkdtemp(folder.items);
    if (!test->folder)
        return weft_error_new(WEFT_SYSTEM, "cannot make %s: %s", folder.items, strerror(errno));

    test->variant_path = path_in(test, "variant", extension);
    test->output_path = is_comparing(test) ? path_in(test, "output", "txt") : "/dev/null";
    test->errors_path = is_comparing(test) ? path_in(test, "errors", "txt") : "/dev/null";
    if (is_comparing(test)) {
        add_run_command(test);
    } else {
        add_word(test, "/bin/sh");
        add_word(test, "-c");
        add_word(test, shell_script(line->memory, option_required(line, OPTION_TEST)));
        setenv(PATH_VARIABLE, test->variant_path, true);
    }
    add_word(test, NULL);

    sigset_t signals = awaited_signals();
    sigprocmask(SIG_BLOCK, &signals, &test->outer_mask);
    signal(SIGCHLD, SIG_DFL);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

/* The command may have left files of its own beside the variant. */
void trial_close(trial *test)
{
    nftw(test->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    sigprocmask(SIG_SETMASK, &test->outer_mask, NULL);
}
