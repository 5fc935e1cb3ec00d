/* Plays WebAssembly test scripts on the public API. Of the library's insides, it uses only the
 * reader of text.
 *
 * A function that reads from the lexer jumps out on a mistake in the script; see lexer.h. One that
 * returns an error gives the reason why its command fails. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "wasm/text/read/read.h"

typedef struct wast_module {
    weft_wasm_module *module;     /* NULL if it was refused */
    weft_wasm_instance *instance; /* NULL in a definition, or if instantiating failed */
    weft_wasm_assembly assembly;  /* has places only if the script spells the module out */
    bool is_foreign;              /* it belongs to another thread's store */
} wast_module;

/* Things by their identifiers. One that is asked for without an identifier is the latest. */
typedef struct wast_directory {
    VECTOR(wast_module) entries;
    string_map ids;
} wast_directory;

/* Plays a script, or the commands of one of its threads. */
typedef struct wast_player {
    uint64_t most_memory; /* in bytes, for each memory */
    const char *file;
    weft_engine *engine;
    weft_wasm_store *store;

    arena memory;  /* lasts as long as the player */
    arena scratch; /* lasts for one command */
    wat_context context;
    wat_lexer lexer;

    VECTOR(weft_wasm_module *) modules; /* all that it must free */
    wast_directory definitions;
    wast_directory instances;
    VECTOR(struct wast_thread *) threads;
    string_map thread_ids;
    uint32_t depth; /* of threads around this one */

    uint32_t passed;
    uint32_t failed;
    bool is_interrupted;
} wast_player;

#define wast_failure(...) weft_error_new(WEFT_INVALID, __VA_ARGS__)

/* The lexer stands behind the command's keyword, and stops at its closing parenthesis. */
typedef weft_error *wast_step(wast_player *player);

/* ---- player.c ---- */

/* Given the first three fields, makes the store. wast_end follows, even if this fails. */
weft_error *wast_begin(wast_player *player);

void wast_play_script(wast_player *player, const char *text, size_t size);

/* From where `commands` stands to a closing parenthesis. */
void wast_play_commands(wast_player *player, wat_lexer commands);

/* Counts a command, and reports and frees its error if it has one. */
void wast_count(wast_player *player, wat_token command, weft_error *error);

void wast_end(wast_player *player);

/* ---- modules.c ---- */

/* Reads an identifier if there is one, and gives what it names. */
wast_module wast_find(wast_player *player, const wast_directory *directory);
void wast_enter(wast_player *player, wast_directory *directory, weft_wasm_name id,
                wast_module entry);

/* How far a module got. */
typedef enum wast_stage { STAGE_TEXT, STAGE_VALIDATION, STAGE_INSTANTIATION } wast_stage;

/* Reads `(module ...)`, takes it up to the end of `*stage`, and does not keep it. Sets `*stage` to
 * that of the error. */
weft_error *wast_try_module(wast_player *player, wast_stage *stage);

wast_step wast_play_module;
wast_step wast_play_fields; /* a script that is only the fields of one module */
wast_step wast_play_register;

/* ---- assertions.c ---- */

wast_step wast_play_invoke;
wast_step wast_play_get;
wast_step wast_assert_return;
wast_step wast_assert_trap;
wast_step wast_assert_exception;
wast_step wast_assert_malformed;
wast_step wast_assert_invalid;
wast_step wast_assert_unlinkable;

/* ---- values.c ---- */

weft_wasm_value wast_read_value(wast_player *player);

/* Reads the pattern of one result. */
bool wast_read_match(wast_player *player, const weft_wasm_value *value);

/* As a script writes it. */
const char *wast_describe(arena *memory, const weft_wasm_value *value);

/* ---- threads.c ---- */

/* The command that starts a thread is counted when the thread has ended. */
weft_error *wast_start_thread(wast_player *player, wat_token command);
wast_step wast_play_wait;
void wast_join_threads(wast_player *player);

/* ---- spectest.c ---- */

/* Defines what scripts import from "spectest". */
weft_error *wast_define_spectest(weft_wasm_store *store);
