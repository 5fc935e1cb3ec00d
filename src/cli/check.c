/* weft check: validates files, silently if all are valid. */

#include "cli/command.h"
#include "cli/kind.h"

static int perform(const command_line *line)
{
    int worst = 0;
    for (uint32_t i = 0; i < line->operand_count; i++) {
        arena memory = {.on_exhausted = line->memory->on_exhausted};
        command_line one_file = *line;
        one_file.memory = &memory;
        int status = kind_perform(&one_file, line->operands[i], JOB_CHECK);
        worst = MAX(worst, status);
        arena_free(&memory);
    }
    return worst;
}

const command check_command = {
    .name = "check",
    .synopsis = "[OPTIONS] FILE...",
    .summary = "validates files, silently if all are valid",
    .example = "weft check app.wasm shader.spv loop.weft",
    .remarks =
        "SPIR-V is held to the rules that spirv-val checks. Those of Vulkan, OpenCL or OpenGL\n"
        "apply only with --target-env. Text that states no version is taken as SPIR-V 1.6.\n",
    .operands = MANY_FILES,
    .perform = perform,
};
