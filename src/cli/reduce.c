/* weft reduce: shrinks a module, or a log of `weft fuzz`, to what shows a fault. */

#include "cli/command.h"
#include "cli/kind.h"
#include "cli/report.h"
#include "cli/variants.h"

static int perform(const command_line *line)
{
    static const option_id for_logs[] = {OPTION_RECORD, OPTION_COMPARE};
    for (uint32_t i = 0; i < COUNT_OF(for_logs); i++)
        if (option_given(line, for_logs[i]) && !option_given(line, OPTION_REPLAY))
            usage_error(line, "--%s needs --replay LOG", option_specs[for_logs[i]].name);
    variants_check_options(line, true);
    return kind_perform(line, line->operands[0], JOB_VARY);
}

const command reduce_command = {
    .name = "reduce",
    .synopsis = "FILE [--replay LOG] --test 'COMMAND {}' [OPTIONS] -o OUT [ARG...]",
    .summary = "shrinks a module, or a log of steps, to what shows a fault",
    .example = "weft reduce shader.spv --test '! compiler {}' -o bug.spv",
    .operands = FILE_AND_OPERANDS,
    .perform = perform,
};
