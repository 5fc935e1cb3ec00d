/* weft compile: compiles every function of a module, and runs nothing. */

#include "cli/command.h"
#include "cli/kind.h"
#include "cli/progress.h"
#include "tools/watch.h"

static void show_progress(uint32_t function_count, uint64_t size)
{
    progress_show("compiled %u functions to %.1f MB", function_count, (double)size / 1e6);
}

static void meet_engine(weft_engine *engine)
{
    if (progress_is_visible())
        watch_totals(engine, show_progress);
}

static int perform(const command_line *line)
{
    return kind_perform(line, line->operands[0], JOB_COMPILE);
}

const command compile_command = {
    .name = "compile",
    .synopsis = "[OPTIONS] FILE",
    .summary = "compiles every function of a module, and runs nothing",
    .example = "weft compile --stats esbuild.wasm",
    .remarks =
        "A script is only checked, since its machine code depends on the types that a run shows.\n",
    .operands = ONE_FILE,
    .perform = perform,
    .meet_engine = meet_engine,
};
