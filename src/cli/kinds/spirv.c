/* SPIR-V modules, binary or text. */

#include "cli/kinds/spirv.h"

#include "base/text.h"
#include "cli/report.h"

#include <stdlib.h>
#include <strings.h>

const char *spirv_target(const command_line *line)
{
    const char *given = option_text(line, OPTION_TARGET_ENV, NULL);
    if (!given)
        return NULL;
    text_buffer known = {0};
    const char *name;
    for (uint32_t i = 0; (name = weft_spirv_environment_name(i)) != NULL; i++) {
        if (strcmp(given, name) == 0)
            return name;
        text_print(line->memory, &known, " %s", name);
    }
    usage_error(line, "--target-env cannot be '%s'; it is one of:%s", given, known.items);
}

static uint32_t features_given(const command_line *line)
{
#define FEATURE(name) (option_given(line, OPTION_##name) ? WEFT_SPIRV_##name : 0u)
    return FEATURE(RELAX_BLOCK_LAYOUT) | FEATURE(UNIFORM_BUFFER_STANDARD_LAYOUT) |
           FEATURE(SCALAR_BLOCK_LAYOUT) | FEATURE(WORKGROUP_SCALAR_BLOCK_LAYOUT) |
           FEATURE(SKIP_BLOCK_LAYOUT) | FEATURE(ALLOW_LOCALSIZEID) |
           FEATURE(ALLOW_OFFSET_TEXTURE_OPERAND) | FEATURE(ALLOW_VULKAN_32_BIT_BITWISE);
#undef FEATURE
}

static weft_error *read_checked(const command_line *line, const input_file *input, uint32_t flags,
                                weft_spirv_module **module)
{
    const char *target = spirv_target(line);
    weft_error *error = input->kind->is_text ? weft_spirv_parse((const char *)input->bytes,
                                                                input->size, target, flags, module)
                                             : weft_spirv_load(input->bytes, input->size, module);
    if (!error)
        error = weft_spirv_set_features(*module, features_given(line));
    if (!error)
        error = weft_spirv_check(*module, target);
    if (error) {
        weft_spirv_free(*module);
        *module = NULL;
    }
    return error;
}

weft_error *spirv_open(const command_line *line, const input_file *input,
                       weft_spirv_module **module)
{
    return read_checked(line, input, WEFT_SPIRV_PRESERVE_NUMERIC_IDS, module);
}

weft_error *spirv_deliver(const command_line *line, weft_error *error, weft_spirv_output *output,
                          const char *path)
{
    if (!error)
        error = file_write(line->memory, path, output->bytes, output->size);
    free(output->bytes);
    return error;
}

bool spirv_names_text(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, spirv_text_kind.extension) == 0;
}

weft_error *spirv_save(const command_line *line, weft_spirv_module *module, const char *path)
{
    weft_spirv_output output;
    weft_error *error = weft_spirv_save(module, &output);
    if (!error && spirv_names_text(path)) {
        weft_spirv_output binary = output;
        error = weft_spirv_disassemble(binary.bytes, binary.size, WEFT_SPIRV_RAW_IDS, &output);
        free(binary.bytes);
    }
    return spirv_deliver(line, error, &output, path);
}

static weft_error *check(const command_line *line, const input_file *input)
{
    weft_spirv_module *module;
    weft_error *error = read_checked(line, input, 0, &module);
    weft_spirv_free(module);
    return error;
}

static weft_error *disassemble(const command_line *line, const input_file *input)
{
    if (input->kind->is_text)
        usage_error(line, "%s is text already; 'weft asm' assembles it", input->name);
    uint32_t flags = option_given(line, OPTION_RAW_ID) ? WEFT_SPIRV_RAW_IDS : 0;
    weft_spirv_output text;
    weft_error *error = weft_spirv_disassemble(input->bytes, input->size, flags, &text);
    return spirv_deliver(line, error, &text, option_text(line, OPTION_OUTPUT, "-"));
}

static bool is_binary(const input_file *input)
{
    return weft_spirv_is_binary(input->bytes, input->size);
}

static bool is_text(const input_file *input)
{
    return weft_spirv_is_text((const char *)input->bytes, input->size);
}

// clang-format off
#define SPIRV_JOBS {                                                                               \
    [JOB_RUN] = spirv_run,                                                                         \
    [JOB_COMPILE] = spirv_compile,                                                                 \
    [JOB_CHECK] = check,                                                                           \
    [JOB_OPT] = spirv_opt_job,                                                                     \
    [JOB_VARY] = spirv_vary_job,                                                                   \
    [JOB_DIS] = disassemble,                                                                       \
}
// clang-format on

const file_kind spirv_binary_kind = {
    .name = "SPIR-V",
    .extension = "spv",
    .has_magic = is_binary,
    .jobs = SPIRV_JOBS,
};

const file_kind spirv_text_kind = {
    .name = "SPIR-V assembly",
    .extension = "spvasm",
    .is_text = true,
    .has_magic = is_text,
    .jobs = SPIRV_JOBS,
};
