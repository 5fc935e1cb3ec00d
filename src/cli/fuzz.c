/* weft fuzz: makes an equivalent variant of a file, or hunts for one that shows a fault. */

#include "cli/command.h"
#include "cli/kind.h"
#include "cli/report.h"
#include "cli/variants.h"

static int perform(const command_line *line)
{
    static const option_id for_drawing[] = {OPTION_SEED, OPTION_STEPS, OPTION_ONLY,
                                            OPTION_HOW_MANY};
    if (!option_given(line, OPTION_REPLAY))
        option_required(line, OPTION_SEED);
    for (uint32_t i = 0; i < COUNT_OF(for_drawing); i++)
        if (option_given(line, OPTION_REPLAY) && option_given(line, for_drawing[i]))
            usage_error(line, "--%s does not go with --replay", option_specs[for_drawing[i]].name);
    variants_check_options(line, option_given(line, OPTION_HOW_MANY));
    return kind_perform(line, line->operands[0], JOB_VARY);
}

const command fuzz_command = {
    .name = "fuzz",
    .synopsis = "FILE (--seed N | --replay LOG) [OPTIONS] -o OUT [ARG...]",
    .summary = "makes an equivalent variant, or hunts for one that shows a fault",
    .example = "weft fuzz shader.spv --seed 1 --count 100 --test '! compiler {}' -o bug.spv",
    .operands = FILE_AND_OPERANDS,
    .perform = perform,
};
