/* weft asm: turns WebAssembly or SPIR-V text into a binary module, valid or not. */

#include "cli/command.h"
#include "cli/kind.h"
#include "cli/kinds/spirv.h"
#include "cli/kinds/wat.h"
#include "cli/report.h"

static weft_error *assemble_wat(const command_line *line, input_file *input, const char *path)
{
    if (option_given(line, OPTION_TARGET_ENV) || option_given(line, OPTION_KEEP_IDS))
        usage_error(line, "--target-env and --preserve-numeric-ids apply only to SPIR-V");
    input_protect(line, input, path);
    weft_error *error = wat_assemble_input(line->memory, input);
    return error ? error : file_write(line->memory, path, input->bytes, input->size);
}

static int perform(const command_line *line)
{
    const char *path = option_required(line, OPTION_OUTPUT);
    const char *target = spirv_target(line);
    uint32_t flags = option_given(line, OPTION_KEEP_IDS) ? WEFT_SPIRV_PRESERVE_NUMERIC_IDS : 0;

    input_file input;
    weft_spirv_output binary = {0};
    weft_error *error = file_read(line->memory, line->operands[0], &input);
    const file_kind *kind = error ? NULL : input_kind(line, &input);
    if (kind == &wasm_kind && kind->has_magic(&input))
        usage_error(line, "%s is a binary module already; 'weft dis --text' prints it", input.name);
    if (kind == &wat_kind || (!error && !kind && wat_looks_like_module(&input)))
        return report_error(input.name, assemble_wat(line, &input, path));
    if (!error)
        error = weft_spirv_assemble((const char *)input.bytes, input.size, target, flags, &binary);
    return report_error(input.name, spirv_deliver(line, error, &binary, path));
}

const command asm_command = {
    .name = "asm",
    .synopsis = "[OPTIONS] FILE -o OUT",
    .summary = "turns WebAssembly or SPIR-V text into a binary module",
    .example = "weft asm --target-env vulkan1.1 shader.spvasm -o shader.spv",
    .operands = ONE_FILE,
    .perform = perform,
};
