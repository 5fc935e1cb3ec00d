/* The text of --help, made from the tables of commands and options. */

#include "cli/help.h"

#include "cli/kind.h"

#include <stdio.h>

enum { HELP_COLUMN = 26 };

void help_overview(const command *const *commands)
{
    puts("weft compiles programs to machine code and runs them.\n\n"
         "usage: weft COMMAND [OPTIONS] FILE...\n"
         "       weft [OPTIONS] FILE [ARG...]    as 'weft run'\n"
         "       weft --help | --version | --list-passes\n\n"
         "commands:");
    for (const command *const *each = commands; *each; each++)
        printf("  %-9s%s\n%11s%s\n", (*each)->name, (*each)->summary, "$ ", (*each)->example);

    puts("\nA file's kind is told by its magic number, else by its extension:");
    for (const file_kind *const *each = file_kinds; *each; each++)
        printf("  .%-8s%s\n", (*each)->extension, (*each)->name);
    puts("\nexit status:\n"
         "  1        the input is invalid or past a limit, or an exception was not caught\n"
         "  2        the command line is wrong, or a file cannot be read or written\n"
         "  124      --timeout ran out\n"
         "  134      the program trapped\n"
         "  141      the program kept writing to a closed pipe");
    puts("\n- is standard input or output. 'weft COMMAND --help' lists a command's options.");
}

static void print_option(option_id option)
{
    const option_spec *spec = &option_specs[option];
    const char *letter = option == OPTION_OUTPUT ? "-o, " : option == OPTION_HELP ? "-h, " : "";
    int width = printf("  %s--%s", letter, spec->name);
    if (spec->argument)
        width += printf(" %s", spec->argument);
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", spec->help);
}

void help_command(const command *action)
{
    printf("weft %s %s.\n\nusage: weft %s %s\n\noptions:\n", action->name, action->summary,
           action->name, action->synopsis);
    for (option_id option = 0; option < OPTION_COUNT; option++) {
        if (option_is_for(option, action))
            print_option(option);
    }
    if (action->remarks)
        printf("\n%s", action->remarks);
    printf("\nexample:\n  %s\n", action->example);
}
