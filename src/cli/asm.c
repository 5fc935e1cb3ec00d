/* weft asm: turns SPIR-V text into a binary module, valid or not. */

#include "cli/command.h"
#include "cli/kinds/spirv.h"
#include "cli/report.h"

static int perform(const command_line *line)
{
    const char *path = option_required(line, OPTION_OUTPUT);
    const char *target = spirv_target(line);
    uint32_t flags = option_given(line, OPTION_KEEP_IDS) ? WEFT_SPIRV_PRESERVE_NUMERIC_IDS : 0;

    input_file input;
    weft_spirv_output binary = {0};
    weft_error *error = file_read(line->memory, line->operands[0], &input);
    if (!error)
        error = weft_spirv_assemble((const char *)input.bytes, input.size, target, flags, &binary);
    return report_error(input.name, spirv_deliver(line, error, &binary, path));
}

const command asm_command = {
    .name = "asm",
    .synopsis = "[OPTIONS] FILE.spvasm -o OUT",
    .summary = "turns SPIR-V text into a binary module, as spirv-as does",
    .example = "weft asm --target-env vulkan1.1 shader.spvasm -o shader.spv",
    .operands = ONE_FILE,
    .perform = perform,
};
