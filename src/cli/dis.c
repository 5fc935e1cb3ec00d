/* weft dis: shows a SPIR-V module as text, and WebAssembly or IR text as machine code. With --text,
 * WebAssembly is shown as text too. */

#include "cli/command.h"
#include "cli/kind.h"
#include "cli/report.h"
#include "tools/watch.h"
#include "weft/wasm_text.h"

#include <stdio.h>
#include <stdlib.h>

static FILE *destination;
static uint32_t shown_count;

static void show(const char *text, size_t size)
{
    if (!text)
        fail(EXIT_INVALID, "out of memory");
    fwrite(text, 1, size, destination);
    shown_count++;
}

static weft_error *write_text(const void *bytes, size_t size, void *data)
{
    (void)data;
    show(bytes, size);
    return NULL;
}

static weft_error *show_module(command_line line, const input_file *input)
{
    if (option_given(&line, OPTION_TEXT) && option_given(&line, OPTION_FUNCTION))
        usage_error(&line, "--text shows a whole module, and takes no --function");
    if (option_given(&line, OPTION_TEXT))
        return weft_wasm_print(input->bytes, input->size, write_text, NULL);

    option_default(&line, OPTION_TIER, "optimized");
    option_default(&line, OPTION_THREADS, "1"); /* so that the order is always the same */
    option_default(&line, OPTION_NO_CACHE, NULL);
    const char *only = option_text(&line, OPTION_FUNCTION, NULL);
    weft_error *error = watch_prepare_disassembly(input_source(line.memory, input), only, show);
    if (!error)
        error = input_perform(&line, input, JOB_COMPILE);
    if (!error && only && shown_count == 0)
        usage_error(&line, "%s has no function '%s'", input->name, only);
    return error;
}

static weft_error *disassemble(const command_line *line, const input_file *input)
{
    const char *path = option_text(line, OPTION_OUTPUT, "-");
    if (strcmp(path, "-") == 0) {
        destination = stdout;
        return show_module(*line, input);
    }
    input_protect(line, input, path);
    char *text;
    size_t size;
    destination = open_memstream(&text, &size);
    if (!destination)
        arena_exhausted(line->memory);
    weft_error *error = show_module(*line, input);
    if (ferror(destination) || fclose(destination) != 0)
        arena_exhausted(line->memory);
    if (!error)
        error = file_write(line->memory, path, text, size);
    free(text);
    return error;
}

static int perform(const command_line *line)
{
    input_file input;
    weft_error *error = input_open(line, line->operands[0], &input);
    if (!error)
        error = input.kind->jobs[JOB_DIS] ? input_perform(line, &input, JOB_DIS)
                                          : disassemble(line, &input);
    return input_report(&input, error);
}

const command dis_command = {
    .name = "dis",
    .synopsis = "[OPTIONS] FILE [-o OUT]",
    .summary = "shows SPIR-V as text, and WebAssembly or IR as machine code",
    .example = "weft dis --function main app.wasm",
    .remarks = "A script has no machine code until it runs; 'weft explain' shows it.\n",
    .operands = ONE_FILE,
    .perform = perform,
    .meet_engine = watch_disassembly,
};
