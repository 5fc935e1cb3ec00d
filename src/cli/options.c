/* Parses a command line with getopt_long, and reads options' values as numbers and choices. */

#include "cli/options.h"

#include "cli/command.h"
#include "cli/report.h"
#include "cli/words.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>

const option_spec option_specs[OPTION_COUNT] = {
#define X(id, ...) {__VA_ARGS__},
    OPTIONS(X)
#undef X
};

enum { FIRST_LONG_CODE = 256 };

bool option_is_for(option_id option, const command *action)
{
    const char *commands = option_specs[option].commands;
    return !commands || words_contain(commands, action->name) ||
           (action->lender && option_is_for(option, action->lender));
}

/* A command with --compare takes the options of `run` too, and passes them on. */
static bool is_accepted(option_id option, const command *action)
{
    return option_is_for(option, action) ||
           (option_is_for(OPTION_COMPARE, action) && option_is_for(option, &run_command));
}

static _Noreturn void refuse_unknown(const command_line *line, const char *word)
{
    if (strncmp(word, "--", 2) != 0)
        usage_error(line, "unknown option '-%c'", optopt);

    const char *name = arena_string(line->memory, word + 2, strcspn(word + 2, "="));
    suggestion nearest = {.typed = name};
    for (option_id option = 0; option < OPTION_COUNT; option++) {
        if (is_accepted(option, line->command))
            suggestion_offer(&nearest, option_specs[option].name);
        else if (strcmp(name, option_specs[option].name) == 0)
            usage_error(line, "--%s is not an option of '%s'", name, line->command->name);
    }
    if (nearest.best)
        usage_error(line, "unknown option '--%s'; did you mean '--%s'?", name, nearest.best);
    usage_error(line, "unknown option '--%s'", name);
}

/* getopt_long takes abbreviations, which a later option could make ambiguous. */
static void require_whole_name(const command_line *line, option_id option, const char *word)
{
    int length = (int)strcspn(word, "=");
    const char *name = option_specs[option].name;
    if ((size_t)length != strlen("--") + strlen(name))
        usage_error(line, "unknown option '%.*s'; did you mean '--%s'?", length, word, name);
}

static void record(command_line *line, option_id option, const char *value)
{
    const option_spec *spec = &option_specs[option];
    if (value && spec->argument && strchr(spec->argument, '|') &&
        words_find(spec->argument, value) == NO_INDEX)
        usage_error(line, "--%s takes %s, not '%s'", spec->name, spec->argument, value);
    vector_push(line->memory, &line->values[option], value ? value : "");
}

static option_id option_of_code(int code)
{
    if (code >= FIRST_LONG_CODE)
        return (option_id)(code - FIRST_LONG_CODE);
    return code == 'o' ? OPTION_OUTPUT : OPTION_HELP;
}

void options_parse(command_line *line, int count, char **words)
{
    struct option accepted[OPTION_COUNT + 1] = {0};
    struct option *next = accepted;
    for (option_id option = 0; option < OPTION_COUNT; option++) {
        const option_spec *spec = &option_specs[option];
        if (is_accepted(option, line->command))
            *next++ = (struct option){spec->name, spec->argument ? required_argument : no_argument,
                                      NULL, FIRST_LONG_CODE + (int)option};
    }

    /* A leading + stops at the first operand. */
    const char *letters = option_is_for(OPTION_OUTPUT, line->command) ? "+:ho:" : "+:h";
    if (line->command->operands != FILE_AND_ARGUMENTS)
        letters++;

    for (int code; (code = getopt_long(count, words, letters, accepted, NULL)) != -1;) {
        if (code == ':' && optopt >= FIRST_LONG_CODE)
            require_whole_name(line, option_of_code(optopt), words[optind - 1]);
        if (code == ':')
            usage_error(line, "%s needs a value", words[optind - 1]);
        if (code == '?' && optopt >= FIRST_LONG_CODE)
            usage_error(line, "--%s takes no value", option_specs[option_of_code(optopt)].name);
        if (code == '?')
            refuse_unknown(line, optopt ? "-" : words[optind - 1]);
        if (code >= FIRST_LONG_CODE)
            require_whole_name(line, option_of_code(code),
                               words[optind - 1 - (optarg == words[optind - 1])]);
        record(line, option_of_code(code), optarg);
    }
    line->operands = (const char *const *)words + optind;
    line->operand_count = (uint32_t)(count - optind);
}

void option_default(command_line *line, option_id option, const char *value)
{
    if (!option_given(line, option))
        record(line, option, value);
}

const char *option_text(const command_line *line, option_id option, const char *fallback)
{
    return option_given(line, option) ? vector_last(&line->values[option]) : fallback;
}

const char *option_required(const command_line *line, option_id option)
{
    const option_spec *spec = &option_specs[option];
    if (!option_given(line, option))
        usage_error(line, "%s%s %s is missing", option == OPTION_OUTPUT ? "-" : "--",
                    option == OPTION_OUTPUT ? "o" : spec->name, spec->argument);
    return vector_last(&line->values[option]);
}

/* What follows the number that `text` starts with; NULL if there is none or it is too large. */
static const char *scan_number(const char *text, uint64_t *number)
{
    char *rest;
    errno = 0;
    *number = strtoull(text, &rest, 10);
    return isdigit((unsigned char)text[0]) && errno == 0 ? rest : NULL;
}

bool parse_number(const char *text, uint64_t *number)
{
    const char *rest = scan_number(text, number);
    return rest && !*rest;
}

uint64_t option_number(const command_line *line, option_id option, uint64_t least, uint64_t most,
                       uint64_t fallback)
{
    const char *text = option_text(line, option, NULL);
    uint64_t number = fallback;
    if (text && (!parse_number(text, &number) || number < least || number > most))
        usage_error(line, "--%s takes a number from %ju to %ju, not '%s'",
                    option_specs[option].name, (uintmax_t)least, (uintmax_t)most, text);
    return number;
}

uint64_t option_size(const command_line *line, option_id option, uint64_t fallback)
{
    static const char *const units[] = {"B", "K KB KiB", "M MB MiB", "G GB GiB", "T TB TiB"};

    const char *text = option_text(line, option, NULL);
    if (!text)
        return fallback;
    uint64_t number;
    const char *unit = scan_number(text, &number);
    for (uint32_t i = 0; unit && i < COUNT_OF(units); i++) {
        if ((!*unit || words_contain(units[i], unit)) && number <= UINT64_MAX >> 10 * i)
            return number << 10 * i;
    }
    usage_error(line, "--%s takes a size like 256M, not '%s'", option_specs[option].name, text);
}

double option_seconds(const command_line *line, option_id option)
{
    const char *text = option_text(line, option, NULL);
    if (!text)
        return 0;
    char *rest;
    double seconds = strtod(text, &rest);
    if (*rest || !isfinite(seconds) || seconds <= 0)
        usage_error(line, "--%s takes a positive number of seconds, not '%s'",
                    option_specs[option].name, text);
    return seconds;
}

uint32_t option_choice(const command_line *line, option_id option)
{
    const char *text = option_text(line, option, NULL);
    return text ? words_find(option_specs[option].argument, text) : 0;
}
