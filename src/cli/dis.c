/* weft dis: shows a file as text. */

#include "cli/command.h"
#include "cli/kind.h"

static int perform(const command_line *line)
{
    return kind_perform(line, line->operands[0], JOB_DIS);
}

const command dis_command = {
    .name = "dis",
    .synopsis = "[OPTIONS] FILE [-o OUT]",
    .summary = "turns a SPIR-V module into text, as spirv-dis does",
    .example = "weft dis shader.spv",
    .operands = ONE_FILE,
    .perform = perform,
};
