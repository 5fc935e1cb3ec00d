#include "cli/speculation.h"

#include "cli/report.h"
#include "weft/speculate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void exit_on(const char *file, weft_error *error)
{
    if (error)
        exit(report_error(file, error));
}

static void print_decision(const weft_inlining *decision, void *data)
{
    static const char *const guards[] = {"", " behind a class test", " behind a method test",
                                         " behind a patch point"};
    (void)data;
    fprintf(stderr, "%s %s into %s at %" PRIu32 "%s: %s\n",
            decision->is_inlined ? "inlined" : "did not inline", decision->callee, decision->caller,
            decision->position, decision->is_inlined ? guards[decision->guard] : "",
            decision->reason);
}

static void print_failures(const char *function, uint32_t position, uint64_t failed_guards,
                           uint64_t failed_checks, void *data)
{
    (void)data;
    fprintf(stderr, "failed in %s at %" PRIu32 ": %" PRIu64 " guards, %" PRIu64 " checks\n",
            function, position, failed_guards, failed_checks);
}

void speculation_prepare(const command_line *line, const input_file *program, weft_engine *engine)
{
    weft_engine_set_stress(engine, option_given(line, OPTION_STRESS));
    weft_engine_set_profiling(engine, option_given(line, OPTION_PROFILE_OUT));
    if (option_given(line, OPTION_INLINE_REPORT))
        weft_engine_report_inlining(engine, print_decision, NULL);
    if (!option_given(line, OPTION_PROFILE_IN))
        return;

    input_file saved;
    weft_error *error = file_read(line->memory, option_required(line, OPTION_PROFILE_IN), &saved);
    if (!error)
        error = weft_engine_load_profile(engine, program->bytes, program->size,
                                         (const char *)saved.bytes, saved.size);
    if (error)
        weft_engine_free(engine);
    exit_on(saved.name, error);
}

void speculation_conclude(const command_line *line, const input_file *program, weft_engine *engine)
{
    if (option_given(line, OPTION_INLINE_REPORT))
        weft_engine_list_failures(engine, print_failures, NULL);
    if (!option_given(line, OPTION_PROFILE_OUT))
        return;

    const char *path = option_required(line, OPTION_PROFILE_OUT);
    char *text;
    size_t size;
    fflush(stdout);
    weft_error *error =
        weft_engine_save_profile(engine, program->bytes, program->size, &text, &size);
    if (!error)
        error = file_write(line->memory, path, text, size);
    free(text);
    exit_on(path, error);
}
