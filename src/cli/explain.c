/* weft explain: runs a program, and writes a page of what the compiler did to it. */

#include "cli/command.h"
#include "cli/kind.h"
#include "cli/report.h"
#include "tools/explained_run.h"

static const char *describe_outcome(arena *memory, const weft_error *error)
{
    if (!error || weft_error_status(error) == WEFT_EXIT)
        return text_format(memory, "exit status %u", error ? (uint8_t)weft_error_code(error) : 0);
    return text_format(memory, "%s%s", weft_error_status(error) == WEFT_TRAP ? "trap: " : "",
                       weft_error_message(error));
}

static const char *join_operands(const command_line *line)
{
    text_buffer text = {0};
    for (uint32_t i = 0; i < line->operand_count; i++)
        text_print(line->memory, &text, "%s%s", i ? " " : "", line->operands[i]);
    return text.items;
}

static weft_error *write_page(const command_line *line, const input_file *input,
                              const char *outcome)
{
    explain_subject subject = {.title = join_operands(line),
                               .outcome = outcome,
                               .source = input_source(line->memory, input)};
    const char *path = option_required(line, OPTION_OUTPUT);
    text_buffer page = {0};
    weft_error *shortfall = explain_write(line->memory, explained_run(), &subject, &page);
    if (shortfall)
        report_warning(path, "", "%s", weft_error_message(shortfall));
    weft_error_free(shortfall);
    return file_write(line->memory, path, page.items, page.count);
}

static bool has_run(const weft_error *outcome)
{
    weft_status status = outcome ? weft_error_status(outcome) : WEFT_EXIT;
    return status == WEFT_EXIT || status == WEFT_TRAP || status == WEFT_INTERRUPTED ||
           status == WEFT_EXCEPTION;
}

/* A program that traps or runs out of time gets its page too; one that is refused does not. */
static int perform(const command_line *given)
{
    command_line line = *given;
    const char *path = option_required(&line, OPTION_OUTPUT);
    option_default(&line, OPTION_NO_CACHE, NULL);
    const char *only = option_text(&line, OPTION_FUNCTION, NULL);
    input_file input;
    weft_error *error = input_open(&line, line.operands[0], &input);
    if (!error) {
        input_protect(&line, &input, path);
        error = explain_prepare(only);
    }
    if (!error)
        error = input_perform(&line, &input, JOB_RUN);

    bool has_page = has_run(error) || explain_has_code();
    const char *outcome = describe_outcome(line.memory, error);
    int status = input_report(&input, error);
    if (has_page && only && !explain_has_code())
        report_warning(input.name, "", "no function '%s' was compiled", only);
    error = has_page ? write_page(&line, &input, outcome) : NULL;
    return error ? report_error(input.name, error) : status;
}

const command explain_command = {
    .name = "explain",
    .synopsis = "[OPTIONS] -o OUT.html FILE [ARG...]",
    .summary = "runs a program, and writes a page of what the compiler did",
    .example = "weft explain -o page.html lua.wasm script.lua",
    .operands = FILE_AND_ARGUMENTS,
    .perform = perform,
    .lender = &run_command,
    .meet_engine = explain_watch,
    .leave_engine = explain_finish,
};
