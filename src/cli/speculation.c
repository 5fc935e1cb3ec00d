#include "cli/speculation.h"

#include "cli/kind.h"
#include "cli/report.h"
#include "inspect/guard_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Reports come from any thread, one at a time, so their places have an arena of their own. */
static arena places;
static source_file source;

static const char *place_of(uint32_t position)
{
    jmp_buf exhausted;
    places.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        fail(EXIT_INVALID, "out of memory");
    return source_locate(&places, &source, position).where;
}

static void print_decision(const weft_inlining *decision, void *data)
{
    (void)data;
    bool is_guarded = decision->is_inlined && decision->guard != WEFT_GUARD_NONE;
    fprintf(stderr, "%s %s into %s at %s%s%s: %s\n",
            decision->is_inlined ? "inlined" : "did not inline", decision->callee, decision->caller,
            place_of(decision->position), is_guarded ? " behind a " : "",
            is_guarded ? guard_name(decision->guard) : "", decision->reason);
}

static void print_failures(const char *function, uint32_t position, uint64_t failed_guards,
                           uint64_t failed_checks, void *data)
{
    (void)data;
    fprintf(stderr, "failed in %s at %s: %" PRIu64 " guards, %" PRIu64 " checks\n", function,
            place_of(position), failed_guards, failed_checks);
}

void speculation_prepare(const command_line *line, const input_file *program, weft_engine *engine)
{
    weft_engine_set_stress(engine, option_given(line, OPTION_STRESS));
    weft_engine_set_profiling(engine, option_given(line, OPTION_PROFILE_OUT));
    source = input_source(&places, program);
    if (option_given(line, OPTION_INLINE_REPORT))
        weft_engine_report_inlining(engine, print_decision, NULL);
    if (!option_given(line, OPTION_PROFILE_IN))
        return;

    input_file saved;
    weft_error *error = file_read(line->memory, option_required(line, OPTION_PROFILE_IN), &saved);
    if (!error)
        error = weft_engine_load_profile(engine, program->bytes, program->size,
                                         (const char *)saved.bytes, saved.size);
    if (error) {
        weft_engine_free(engine);
        exit(report_error(saved.name, error));
    }
}

int speculation_conclude(const command_line *line, const input_file *program, weft_engine *engine)
{
    if (option_given(line, OPTION_INLINE_REPORT))
        weft_engine_list_failures(engine, print_failures, NULL);
    if (!option_given(line, OPTION_PROFILE_OUT))
        return EXIT_SUCCESS;

    const char *path = option_required(line, OPTION_PROFILE_OUT);
    char *text;
    size_t size;
    fflush(stdout);
    weft_error *error =
        weft_engine_save_profile(engine, program->bytes, program->size, &text, &size);
    if (!error)
        error = file_write(line->memory, path, text, size);
    free(text);
    return report_error(path, error);
}
