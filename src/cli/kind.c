/* Tells a file's kind, by its magic number or else its extension, and hands it a job. */

#include "cli/kind.h"

#include "base/text.h"
#include "cli/collisions.h"
#include "cli/command.h"
#include "cli/kinds/wat.h"
#include "cli/report.h"
#include "cli/words.h"
#include "weft/wasm_text.h"

#include <strings.h>

// clang-format off
const file_kind *const file_kinds[] = {
    &wasm_kind,
    &wat_kind,
    &spirv_binary_kind,
    &spirv_text_kind,
    &js_file_kind,
    &ir_kind,
    NULL,
};
// clang-format on

static const char *extension_of(const command_line *line, const input_file *input)
{
    const char *dot = strrchr(input->path, '.');
    const char *extension = option_text(line, OPTION_KIND, dot ? dot : "");
    return extension + (extension[0] == '.');
}

const file_kind *input_kind(const command_line *line, const input_file *input)
{
    const char *extension = extension_of(line, input);
    const file_kind *by_extension = NULL;
    for (const file_kind *const *each = file_kinds; *each; each++) {
        if ((*each)->has_magic && (*each)->has_magic(input))
            return *each;
        if (strcasecmp(extension, (*each)->extension) == 0 ||
            ((*each)->aliases && words_contain((*each)->aliases, extension)))
            by_extension = *each;
    }
    bool may_be_wat =
        by_extension == &wasm_kind || (!by_extension && !option_given(line, OPTION_KIND));
    return may_be_wat && wat_looks_like_module(input) && strcasecmp(extension, "wast") != 0
               ? &wat_kind
               : by_extension;
}

static weft_error *refuse_unknown(const command_line *line, const char *extension)
{
    if (strcasecmp(extension, "wast") == 0)
        return weft_error_new(
            WEFT_INVALID,
            "this is a test script, which 'weft wast' plays; if it is one module, say --kind wat");
    text_buffer known = {0};
    text_append(line->memory, &known, "", 0);
    for (const file_kind *const *each = file_kinds; *each; each++)
        text_print(line->memory, &known, "%s%s", known.count ? "|" : "", (*each)->extension);
    if (option_given(line, OPTION_KIND))
        usage_error(line, "--kind takes %s, not '%s'", known.items, extension);
    return weft_error_new(WEFT_INVALID,
                          "neither a magic number nor an extension tells what kind of file this "
                          "is; say it with --kind %s",
                          known.items);
}

static void skip_byte_order_mark(input_file *input)
{
    size_t size = byte_order_mark_size((const char *)input->bytes, input->size);
    input->bytes += size;
    input->size -= size;
}

static void refuse_foreign_options(const command_line *line, const file_kind *kind)
{
    for (option_id option = 0; option < OPTION_COUNT; option++) {
        const option_spec *spec = &option_specs[option];
        if (option_given(line, option) && spec->kinds &&
            !words_contain(spec->kinds, kind->extension))
            usage_error(line, "--%s does not apply to %s", spec->name, kind->name);
    }
}

void input_protect(const command_line *line, const input_file *input, const char *output)
{
    if (file_replaces(output, input->path))
        usage_error(line, "writing to %s would destroy the input", output);
}

weft_error *input_open(const command_line *line, const char *path, input_file *input)
{
    weft_error *error = file_read(line->memory, path, input);
    if (error)
        return error;
    input->kind = input_kind(line, input);
    if (!input->kind)
        return refuse_unknown(line, extension_of(line, input));
    error = input->kind == &wat_kind ? wat_assemble_input(line->memory, input) : NULL;
    if (error)
        return error;
    if (input->kind->is_text)
        skip_byte_order_mark(input);
    if (line->command->operands != MANY_FILES)
        refuse_foreign_options(line, input->kind);
    collisions_refuse(line);
    return NULL;
}

weft_error *input_perform(const command_line *line, const input_file *input, kind_job job)
{
    kind_handler *handler = input->kind->jobs[job];
    if (!handler)
        usage_error(line, "'%s' does not take %s, which %s is", line->command->name,
                    input->kind->name, input->name);
    return handler(line, input);
}

static uint32_t line_in_assembly(const void *assembly, uint32_t position)
{
    return weft_wasm_assembly_locate(assembly, position).line;
}

source_file input_source(arena *memory, const input_file *input)
{
    if (input->assembly)
        return (source_file){memory,
                             input->text,
                             input->text_size,
                             .unit = POSITION_LINE,
                             .line_of = line_in_assembly,
                             .map = input->assembly};
    return (source_file){memory, (const char *)input->bytes, input->size,
                         .unit = input->kind->positions};
}

int input_report(const input_file *input, weft_error *error)
{
    if (input->assembly)
        return report_failure(input->name, POSITION_LINE, wat_place_error(input, error));
    if (!input->kind || input->kind->positions == POSITION_CHARACTER)
        return report_error(input->name, error);
    return report_failure(input->name, input->kind->positions, error);
}

int kind_perform(const command_line *line, const char *path, kind_job job)
{
    input_file input;
    weft_error *error = input_open(line, path, &input);
    return input_report(&input, error ? error : input_perform(line, &input, job));
}
