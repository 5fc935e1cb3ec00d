/* weft compile: compiles every function of a module, and runs nothing. */

#include "cli/command.h"
#include "cli/kind.h"

static int perform(const command_line *line)
{
    return kind_perform(line, line->operands[0], JOB_COMPILE);
}

const command compile_command = {
    .name = "compile",
    .synopsis = "[OPTIONS] FILE",
    .summary = "compiles every function of a module, and runs nothing",
    .example = "weft compile --stats esbuild.wasm",
    .operands = ONE_FILE,
    .perform = perform,
};
