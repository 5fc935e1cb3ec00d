/* weft run: runs a program. */

#include "cli/command.h"
#include "cli/kind.h"

static int perform(const command_line *line)
{
    return kind_perform(line, line->operands[0], JOB_RUN);
}

const command run_command = {
    .name = "run",
    .synopsis = "[OPTIONS] FILE [ARG...]",
    .summary = "runs a program",
    .example = "weft run --dir data::/data sqlite.wasm /data/shop.db",
    .operands = FILE_AND_ARGUMENTS,
    .perform = perform,
};
