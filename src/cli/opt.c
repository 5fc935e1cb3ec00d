/* weft opt: optimizes a file and writes the result. */

#include "cli/command.h"
#include "cli/kind.h"

static int perform(const command_line *line)
{
    option_required(line, OPTION_OUTPUT);
    return kind_perform(line, line->operands[0], JOB_OPT);
}

const command opt_command = {
    .name = "opt",
    .synopsis = "FILE [--pass NAME]... -o OUT",
    .summary = "optimizes a file and writes the result",
    .example = "weft opt loop.weft -o -",
    .operands = ONE_FILE,
    .perform = perform,
};
