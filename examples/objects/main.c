/* usage: objects [--quick | --optimized] [--stress] [--collect] [--report] < PROGRAM */
#include "objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

program world;

static void report(const weft_inlining *decision, void *data)
{
    static const char *const guards[] = {"no guard", "class test", "method test", "patch point"};
    if (decision->is_inlined)
        fprintf(data, "%s in %s: %s\n", decision->callee, decision->caller,
                guards[decision->guard]);
}

static bool has_flag(char **arguments, const char *flag)
{
    while (*arguments && strcmp(*arguments, flag) != 0)
        arguments++;
    return *arguments;
}

static int complain(weft_error *error)
{
    fprintf(stderr, "error: %s\n", weft_error_message(error));
    for (uint32_t i = 0; i < weft_error_frame_count(error); i++)
        fprintf(stderr, "  in %s\n", weft_error_frame_name(error, i));
    weft_error_free(error);
    return 1;
}

int main(int count, char **arguments)
{
    (void)count;
    weft_error *error = weft_engine_new(&world.engine);
    if (error)
        return complain(error);
    weft_engine_set_threads(world.engine, 2);
    weft_engine_set_stress(world.engine, has_flag(arguments, "--stress"));
    weft_engine_set_tier(world.engine, has_flag(arguments, "--quick")       ? WEFT_TIER_QUICK
                                       : has_flag(arguments, "--optimized") ? WEFT_TIER_OPTIMIZED
                                                                            : WEFT_TIER_AUTO);
    world.collects_always = has_flag(arguments, "--collect");
    if (has_flag(arguments, "--report"))
        weft_engine_report_inlining(world.engine, report, stderr);

    static char *text;
    bool has_text = getdelim(&text, &(size_t){0}, '\0', stdin) > 0;
    const method *start = read_program(has_text ? text : (char[4]){0});
    weft_datum zeros[] = {{.i64 = INTEGER(0)}, {.i64 = INTEGER(0)}};
    error = weft_run(NULL, start->function, NULL, zeros, &(weft_datum){0});

    for (uint32_t i = 0; has_flag(arguments, "--report") && weft_statistic_name(i); i++)
        fprintf(stderr, "%s: %g\n", weft_statistic_name(i), weft_engine_statistic(world.engine, i));
    weft_engine_free(world.engine);
    return error ? complain(error) : 0;
}
