/* The weft command: finds the subcommand, parses its line and performs it. */

#include "cli/command.h"
#include "cli/help.h"
#include "cli/report.h"
#include "cli/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// clang-format off
static const command *const commands[] = {
    &run_command,
    &compile_command,
    &check_command,
    &wast_command,
    &opt_command,
    &asm_command,
    &dis_command,
    &fuzz_command,
    &reduce_command,
    &explain_command,
    NULL,
};
// clang-format on

static void print_help(void)
{
    help_overview(commands);
}

static void print_version(void)
{
    puts("weft " WEFT_VERSION);
}

static void print_passes(void)
{
    for (uint32_t i = 0; weft_pass_name(i); i++)
        puts(weft_pass_name(i));
}

/* Words that stand in place of a command. */
static const struct query {
    const char *word;
    void (*answer)(void);
} queries[] = {
    {"--help", print_help},
    {"-h", print_help},
    {"help", print_help},
    {"--version", print_version},
    {"--list-passes", print_passes},
};

static const struct query *find_query(const char *word)
{
    for (uint32_t i = 0; i < COUNT_OF(queries); i++)
        if (strcmp(word, queries[i].word) == 0)
            return &queries[i];
    return NULL;
}

static const command *command_named(const char *name)
{
    const command *const *each = commands;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}

/* Whether the line leaves `run` out, and starts with FILE or with one of run's options. */
static bool implies_run(const char *word)
{
    if (command_named(word))
        return false;
    if (word[0] != '-' || !word[1])
        return word[0] == '-' || strpbrk(word, "./") || access(word, F_OK) == 0;
    for (option_id option = 0; option < OPTION_COUNT; option++) {
        const char *name = option_specs[option].name;
        if (word[1] == '-' && strcspn(word + 2, "=") == strlen(name) &&
            strncmp(word + 2, name, strlen(name)) == 0)
            return option_is_for(option, &run_command);
    }
    return false;
}

static const command *find_command(const char *name)
{
    if (command_named(name))
        return command_named(name);
    suggestion nearest = {.typed = name};
    for (const command *const *each = commands; *each; each++)
        suggestion_offer(&nearest, (*each)->name);
    for (uint32_t i = 0; i < COUNT_OF(queries); i++)
        suggestion_offer(&nearest, queries[i].word);

    const char *what = name[0] == '-' ? "option" : "command";
    if (nearest.best)
        usage_error(NULL, "unknown %s '%s'; did you mean '%s'?", what, name, nearest.best);
    usage_error(NULL, "unknown %s '%s'", what, name);
}

static int dispatch(arena *memory, int count, char **words)
{
    if (count < 1)
        usage_error(NULL, "a command is missing");
    if (count > 1 && strcmp(words[0], "help") == 0 && !find_query(words[1])) {
        help_command(find_command(words[1]));
        return EXIT_SUCCESS;
    }
    const struct query *asked = find_query(words[0]);
    if (asked) {
        asked->answer();
        return EXIT_SUCCESS;
    }

    /* The parser skips one word: the command's name, or else the program's. */
    int implied = implies_run(words[0]) ? 1 : 0;
    command_line line = {.memory = memory,
                         .command = implied ? &run_command : find_command(words[0])};
    options_parse(&line, count + implied, words - implied);
    if (option_given(&line, OPTION_HELP)) {
        help_command(line.command);
        return EXIT_SUCCESS;
    }
    if (option_given(&line, OPTION_VERSION)) {
        print_version();
        return EXIT_SUCCESS;
    }
    if (line.operand_count == 0)
        usage_error(&line, "FILE is missing");
    if (line.operand_count > 1 && line.command->operands == ONE_FILE)
        usage_error(&line, "'%s' takes one FILE, and '%s' is a second", words[0], line.operands[1]);
    return line.command->perform(&line);
}

/* A closed standard stream would give its number to the next file that weft opens. Half a pipe
 * takes its place: reading finds the end, and writing fails with EPIPE. */
static void plug_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        int ends[2];
        if (fcntl(stream, F_GETFD) >= 0 || pipe(ends) != 0)
            continue;
        if (stream != STDIN_FILENO)
            dup2(ends[1], stream);
        close(ends[1]);
    }
}

int main(int count, char **words)
{
    static jmp_buf exhausted;
    static arena memory = {.on_exhausted = &exhausted};
    if (setjmp(exhausted))
        fail(EXIT_INVALID, "out of memory");

    /* A write that fails is reported, whatever the cause. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    plug_closed_streams();

    int status = dispatch(&memory, count - 1, words + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS)
        fail(EXIT_USAGE, "cannot write to standard output: %s", strerror(errno));
    return status;
}
