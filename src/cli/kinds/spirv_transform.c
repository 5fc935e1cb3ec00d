/* `weft opt`, `weft fuzz` and `weft reduce` on SPIR-V. */

#include "cli/kinds/spirv.h"

#include "cli/report.h"
#include "cli/variants.h"
#include "spirv/transform/fuzz/language.h"
#include "spirv/transform/shrink/shrinker.h"

#include <stdlib.h>

static void require_pass(const command_line *line, const char *name)
{
    text_buffer known = {0};
    for (uint32_t i = 0; weft_spirv_pass_name(i); i++) {
        if (strcmp(weft_spirv_pass_name(i), name) == 0)
            return;
        text_print(line->memory, &known, "%s%s", i ? ", " : "", weft_spirv_pass_name(i));
    }
    usage_error(line, "unknown pass '%s'; those for SPIR-V are: %s", name, known.items);
}

weft_error *spirv_opt_job(const command_line *line, const input_file *input)
{
    const word_vector *passes = &line->values[OPTION_PASS];
    for (uint32_t i = 0; i < passes->count; i++)
        require_pass(line, passes->items[i]);
    weft_spirv_module *module;
    weft_error *error = spirv_open(line, input, &module);
    if (!error)
        error = weft_spirv_optimize(module, passes->items, passes->count);
    if (!error)
        error = spirv_save(line, module, option_required(line, OPTION_OUTPUT));
    weft_spirv_free(module);
    return error;
}

static fuzz_file adopt(arena *memory, weft_spirv_output output)
{
    fuzz_file file = {arena_copy(memory, output.bytes, output.size), output.size};
    free(output.bytes);
    return file;
}

static weft_error *to_text(arena *memory, fuzz_file *variant)
{
    weft_spirv_output text;
    weft_error *error =
        weft_spirv_disassemble(variant->bytes, variant->size, WEFT_SPIRV_RAW_IDS, &text);
    *variant = adopt(memory, text);
    return error;
}

weft_error *spirv_vary_job(const command_line *line, const input_file *input)
{
    weft_spirv_module *module;
    weft_spirv_output binary = {0};
    weft_error *error = spirv_open(line, input, &module);
    if (!error)
        error = weft_spirv_save(module, &binary);
    fuzz_file original = adopt(line->memory, binary);
    /* An empty log meets any refusal to edit here, where a text's lines and names are known. */
    if (!error)
        error = weft_spirv_replay(module, "", 0, NULL, NULL);
    spirv_shrinker shrinker;
    if (!error)
        error = spirv_shrinker_of(module, spirv_target(line), &shrinker);
    weft_spirv_free(module);
    if (error)
        return error;

    bool is_text = spirv_names_text(option_required(line, OPTION_OUTPUT));
    variant_source source = {.input = input,
                             .language = &spirv_fuzz_language,
                             .shrinker = &shrinker.base,
                             .original = original,
                             .extension = "spv",
                             .to_text = is_text ? to_text : NULL,
                             .text_extension = "spvasm"};
    return variants_perform(line, &source);
}
