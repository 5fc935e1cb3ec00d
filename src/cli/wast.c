/* weft wast: plays WebAssembly test scripts. */

#include "cli/command.h"
#include "cli/engine.h"
#include "cli/kind.h"
#include "cli/report.h"
#include "cli/wast/player.h"

#include <stdio.h>
#include <stdlib.h>

static void interrupt(void *store)
{
    weft_wasm_interrupt(store);
}

static weft_error *play_file(const command_line *line, const input_file *input, wast_player *player)
{
    weft_error *error = engine_open(line, input, &player->engine);
    if (error)
        return error;
    error = wast_begin(player);
    if (!error) {
        if (option_given(line, OPTION_STRESS_GC))
            weft_wasm_set_heap_stress(player->store, WEFT_COLLECT_MINOR);
        timeout_start(line, interrupt, player->store);
        wast_play_script(player, (const char *)input->bytes, input->size);
        error = timeout_stop(player->is_interrupted ? exit_with(EXIT_TIMEOUT) : NULL);
    }
    error = engine_conclude(line, input, player->engine, error);
    wast_end(player);
    weft_engine_free(player->engine);
    return error;
}

static int perform(const command_line *line)
{
    /* To the library, zero means no cap; one byte admits no page either. */
    uint64_t most_memory = MAX(option_size(line, OPTION_MAX_MEMORY, UINT64_MAX), 1);
    uint64_t passed = 0;
    uint64_t failed = 0;
    int worst = EXIT_SUCCESS;
    for (uint32_t i = 0; i < line->operand_count; i++) {
        arena memory = {.on_exhausted = line->memory->on_exhausted};
        input_file input;
        weft_error *error = file_read(&memory, line->operands[i], &input);
        input.kind = &wasm_kind;
        wast_player player = {most_memory, .file = input.name};
        int status = report_error(input.name, error ? error : play_file(line, &input, &player));
        worst = MAX(worst, status);
        passed += player.passed;
        failed += MAX(player.failed, status != EXIT_SUCCESS);
        arena_free(&memory);
    }
    printf("%ju passed, %ju failed\n", (uintmax_t)passed, (uintmax_t)failed);
    return MAX(worst, failed ? EXIT_INVALID : EXIT_SUCCESS);
}

const command wast_command = {
    .name = "wast",
    .synopsis = "[OPTIONS] FILE.wast...",
    .summary = "plays WebAssembly test scripts",
    .example = "weft wast --tier optimized i32.wast memory.wast",
    .remarks =
        "Each command that fails is reported, and the last line counts them. A thread is one\n"
        "command. --timeout applies to each file.\n",
    .operands = MANY_FILES,
    .perform = perform,
};
