/* Messages on standard error, and the exit statuses that go with them. */

#include "cli/report.h"

#include "cli/command.h"
#include "cli/progress.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES_SHOWN = 32 };

static int exit_status(const weft_error *error)
{
    switch (weft_error_status(error)) {
    case WEFT_SYSTEM:
        return EXIT_USAGE;
    case WEFT_TRAP:
        return EXIT_TRAP;
    case WEFT_INTERRUPTED:
        return EXIT_TIMEOUT;
    case WEFT_EXIT:
        return (uint8_t)weft_error_code(error);
    default:
        return EXIT_INVALID;
    }
}

/* Names come from the input, which must not be able to steer the terminal. */
static void print_harmless(const char *text)
{
    while (*text) {
        int length = 0;
        while (text[length] && (!iscntrl((unsigned char)text[length]) || text[length] == '\n'))
            length++;
        fprintf(stderr, "%.*s", length, text);
        text += length;
        if (*text)
            fprintf(stderr, "\\x%02x", *text++);
    }
}

static void print_prefix(const char *file, const char *place, const char *label)
{
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "%s%s%s: %s: ", file, *place ? ":" : "", place, label);
}

static void print_backtrace(const weft_error *error, position_unit unit)
{
    uint32_t count = weft_error_frame_count(error);
    for (uint32_t i = 0; i < MIN(count, FRAMES_SHOWN); i++) {
        fprintf(stderr, "  #%u ", i);
        print_harmless(weft_error_frame_name(error, i));
        uint32_t position = weft_error_frame_position(error, i);
        if (position != 0 && position != NO_INDEX)
            fprintf(stderr,
                    unit == POSITION_BYTE   ? " at 0x%x"
                    : unit == POSITION_LINE ? " at line %u"
                                            : " at %u",
                    position);
        fputc('\n', stderr);
    }
    if (count > FRAMES_SHOWN)
        fputs("  ... and more\n", stderr);
}

int report_error(const char *file, weft_error *error)
{
    bool is_of_script = error && weft_error_status(error) == WEFT_EXCEPTION;
    return report_failure(file, is_of_script ? POSITION_CHARACTER : POSITION_BYTE, error);
}

int report_failure(const char *file, position_unit unit, weft_error *error)
{
    if (!error)
        return EXIT_SUCCESS;
    weft_status cause = weft_error_status(error);
    if (cause != WEFT_EXIT) {
        print_prefix(file, weft_error_place(error), cause == WEFT_TRAP ? "trap" : "error");
        print_harmless(weft_error_message(error));
        fputc('\n', stderr);
        print_backtrace(error, unit);
    }
    int status = exit_status(error);
    weft_error_free(error);
    return status;
}

static WEFT_PRINTF(4, 0) void print_line(const char *file, const char *place, const char *label,
                                         const char *format, va_list arguments)
{
    print_prefix(file, place, label);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

weft_error *exit_with(int status)
{
    return weft_error_set_code(weft_error_new(WEFT_EXIT, "reported"), (uint64_t)status);
}

void report_warning(const char *file, const char *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(file, place, "warning", format, arguments);
    va_end(arguments);
}

void fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("weft", "", "error", format, arguments);
    va_end(arguments);
    exit(status);
}

void usage_error(const command_line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("weft", "", "error", format, arguments);
    va_end(arguments);
    fprintf(stderr, "See 'weft %s%s--help'.\n", line ? line->command->name : "", line ? " " : "");
    exit(EXIT_USAGE);
}
