/* Goes through the commands of a script. A command that fails, also by a mistake in its own text,
 * does not stop the others. A text that cannot be split into commands ends at the fault. */
#include "cli/wast/player.h"

#include "base/error.h"
#include "cli/engine.h"
#include "cli/report.h"

#include <stdio.h>

static const struct {
    const char *keyword;
    wast_step *play;
} commands[] = {
    {"module", wast_play_module},
    {"register", wast_play_register},
    {"invoke", wast_play_invoke},
    {"get", wast_play_get},
    {"assert_return", wast_assert_return},
    {"assert_trap", wast_assert_trap},
    {"assert_exhaustion", wast_assert_trap},
    {"assert_uninstantiable", wast_assert_trap},
    {"assert_exception", wast_assert_exception},
    {"assert_malformed", wast_assert_malformed},
    {"assert_invalid", wast_assert_invalid},
    {"assert_unlinkable", wast_assert_unlinkable},
    {"wait", wast_play_wait},
};

void wast_count(wast_player *player, wat_token command, weft_error *error)
{
    *(error ? &player->failed : &player->passed) += 1;
    if (!error)
        return;
    if (weft_error_status(error) == WEFT_INTERRUPTED) {
        player->is_interrupted = true;
        error = timeout_stop(error);
    }
    if (!strchr(weft_error_place(error), ':'))
        weft_error_set_place(error, "%u:%u", command.line, command.column);
    flockfile(stderr);
    report_error(player->file, error);
    funlockfile(stderr);
}

/* Gives the mistake in the script that a step jumps out with, or else its own error. */
static weft_error *attempt(wast_player *player, wast_step *step)
{
    jmp_buf failed;
    player->memory.on_exhausted = player->scratch.on_exhausted = &failed;
    player->context.error = NULL;
    if (setjmp(failed))
        return player->context.error ? player->context.error : error_out_of_memory();
    return step(player);
}

static weft_error *skip_command(wast_player *player)
{
    if (player->lexer.token.kind != WAT_OPEN)
        wat_unexpected(&player->lexer, "a command");
    wat_skip_rest(&player->lexer, wat_advance(&player->lexer));
    return NULL;
}

static weft_error *play_command(wast_player *player)
{
    wat_token open = wat_advance(&player->lexer);
    if (wat_spells(open, "thread"))
        return wast_start_thread(player, open);
    for (uint32_t i = 0; i < COUNT_OF(commands); i++) {
        if (!wat_spells(open, commands[i].keyword))
            continue;
        weft_error *error = commands[i].play(player);
        if (!error)
            wat_close(&player->lexer);
        return error;
    }
    return wast_failure("unknown command '%.*s'", WAT_SHOWN(open));
}

void wast_play_commands(wast_player *player, wat_lexer next)
{
    next.context = &player->context;
    wat_token_kind end = player->depth ? WAT_CLOSE : WAT_END;
    while (next.token.kind != end && !player->is_interrupted) {
        arena_reset(&player->scratch);
        wat_lexer start = player->lexer = next;
        weft_error *error = attempt(player, skip_command);
        if (error) {
            wast_count(player, start.token, error);
            break;
        }
        next = player->lexer;
        player->lexer = start;
        error = attempt(player, play_command);
        if (error || !wat_spells(start.token, "thread"))
            wast_count(player, start.token, error);
    }
    wast_join_threads(player);
}

static weft_error *start_lexer(wast_player *player)
{
    const wat_lexer *text = &player->lexer;
    player->lexer = wat_lexer_start(&player->context, text->next, (size_t)(text->end - text->next));
    return NULL;
}

void wast_play_script(wast_player *player, const char *text, size_t size)
{
    player->lexer = (wat_lexer){.token = {.line = 1, .column = 1}, text, text + size};
    weft_error *error = attempt(player, start_lexer);
    wat_token first = player->lexer.token;
    if (error)
        wast_count(player, first, error);
    else if (wat_at_field(&player->lexer))
        wast_count(player, first, attempt(player, wast_play_fields));
    else
        wast_play_commands(player, player->lexer);
}

weft_error *wast_begin(wast_player *player)
{
    player->context.memory = &player->scratch;
    weft_error *error = weft_wasm_store_new(player->engine, &player->store);
    return error ? error : wast_define_spectest(player->store);
}

void wast_end(wast_player *player)
{
    weft_wasm_store_free(player->store);
    for (uint32_t i = 0; i < player->modules.count; i++)
        weft_wasm_module_free(player->modules.items[i]);
    arena_free(&player->memory);
    arena_free(&player->scratch);
}
