#include "cli/collisions.h"

#include "cli/command.h"
#include "cli/files.h"
#include "cli/report.h"
#include "cli/words.h"

#include <stdio.h>
#include <stdlib.h>

/* An option that writes a file. */
typedef struct writer {
    const char *spelling;
    option_id option;
    option_id updates; /* the option whose file it may replace, or else itself */
} writer;

static const writer writers[] = {
    {"-o", OPTION_OUTPUT, OPTION_OUTPUT},
    {"--profile-out", OPTION_PROFILE_OUT, OPTION_PROFILE_IN},
    {"--record", OPTION_RECORD, OPTION_REPLAY},
    {"--save", OPTION_SAVE, OPTION_BUFFER},
};

static bool is_writer(option_id option)
{
    for (uint32_t i = 0; i < COUNT_OF(writers); i++)
        if (writers[i].option == option)
            return true;
    return false;
}

/* The path that an option's value names, or NULL. The table of options tells where it stands. */
static const char *path_in(option_id option, const char *value)
{
    const char *argument = option_specs[option].argument;
    if (!argument)
        return NULL;
    if (words_contain("FILE LOG OUT", argument))
        return value;
    return strstr(argument, "=FILE") && strchr(value, '=') ? strchr(value, '=') + 1 : NULL;
}

static word_vector paths_of(const command_line *line, option_id option)
{
    word_vector paths = {0};
    for (uint32_t i = 0; i < line->values[option].count; i++) {
        const char *path = path_in(option, line->values[option].items[i]);
        if (path)
            vector_push(line->memory, &paths, path);
    }
    return paths;
}

static bool option_collides(const command_line *line, option_id option, const char *output)
{
    word_vector paths = paths_of(line, option);
    for (uint32_t i = 0; i < paths.count; i++)
        if (is_writer(option) ? file_is_same(output, paths.items[i])
                              : file_replaces(output, paths.items[i]))
            return true;
    return false;
}

/* A program that runs may read its standard input, and any file that an argument names. */
static bool operand_collides(const command_line *line, const writer *each, const char *output)
{
    for (uint32_t i = each->option == OPTION_OUTPUT ? 1 : 0; i < line->operand_count; i++)
        if (file_replaces(output, line->operands[i]))
            return true;
    bool is_update = each->updates != each->option && option_collides(line, each->updates, output);
    return line->command->operands == FILE_AND_ARGUMENTS && !is_update &&
           file_replaces(output, "-");
}

static void check_output(const command_line *line, const writer *each, const char *output)
{
    if (operand_collides(line, each, output))
        usage_error(line, "writing to %s would destroy the input", output);
    for (option_id other = 0; other < OPTION_COUNT; other++)
        if (other != each->option && other != each->updates && option_collides(line, other, output))
            usage_error(line, "%s and --%s name the same file", each->spelling,
                        option_specs[other].name);
}

void collisions_refuse(const command_line *line)
{
    for (const writer *each = writers; each < writers + COUNT_OF(writers); each++) {
        word_vector outputs = paths_of(line, each->option);
        for (uint32_t i = 0; i < outputs.count; i++)
            check_output(line, each, outputs.items[i]);
    }
}

/* A program is running, and threads may be compiling it, so no handler of exit may run. */
static _Noreturn void refuse_in_mid_run(const char *output)
{
    report_error("weft",
                 weft_error_new(WEFT_INVALID, "writing to %s would destroy an input", output));
    fflush(stdout);
    _Exit(EXIT_USAGE);
}

void collisions_protect(const command_line *line, const char *input)
{
    for (const writer *each = writers; each < writers + COUNT_OF(writers); each++) {
        const word_vector *values = &line->values[each->option];
        for (uint32_t i = 0; i < values->count; i++) {
            const char *output = path_in(each->option, values->items[i]);
            if (output && file_replaces(output, input))
                refuse_in_mid_run(output);
        }
    }
}

bool collisions_concern(const command_line *line, const char *output)
{
    for (uint32_t i = 0; i < line->operand_count; i++)
        if (file_replaces(output, line->operands[i]))
            return true;
    for (option_id option = 0; option < OPTION_COUNT; option++)
        if (option_collides(line, option, output))
            return true;
    return false;
}
