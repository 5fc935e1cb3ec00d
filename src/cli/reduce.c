/* weft reduce: shrinks a log of `weft fuzz` to the steps that show a fault. */

#include "cli/command.h"
#include "cli/kind.h"
#include "cli/variants.h"

static int perform(const command_line *line)
{
    option_required(line, OPTION_REPLAY);
    variants_check_options(line, true);
    return kind_perform(line, line->operands[0], JOB_VARY);
}

const command reduce_command = {
    .name = "reduce",
    .synopsis = "FILE --replay LOG (--test 'COMMAND {}' | --compare) [OPTIONS] -o OUT [ARG...]",
    .summary = "shrinks a log to the fewest steps that show a fault",
    .example = "weft reduce shader.spv --replay all.log --test '! compiler {}' -o bug.spv",
    .operands = FILE_AND_OPERANDS,
    .perform = perform,
};
