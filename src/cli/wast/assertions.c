/* A script's actions, and its assertions about them and about modules. */
#include "cli/wast/player.h"

typedef VECTOR(weft_wasm_value) value_vector;

/* ---- Actions ---- */

/* Not by weft_wasm_find_function, since a name may hold NUL. */
static weft_wasm_item read_export(wast_player *player, weft_wasm_kind kind)
{
    wast_module owner = wast_find(player, &player->instances);
    wat_token token = player->lexer.token;
    weft_wasm_name name = wat_read_name(&player->lexer);
    if (owner.is_foreign)
        wat_fail(&player->lexer, token, "threads share only the memories of an instance");

    weft_wasm_item item;
    for (uint32_t i = 0; weft_wasm_instance_export(owner.instance, i, &item); i++) {
        weft_wasm_name found = weft_wasm_export_at(owner.module, i)->name;
        if (item.kind == kind && found.length == name.length &&
            memcmp(found.text, name.text, name.length) == 0)
            return item;
    }
    wat_fail(&player->lexer, token, "the module exports no %s %.*s",
             kind == WEFT_WASM_FUNCTION ? "function" : "global", WAT_SHOWN(token));
}

static weft_error *invoke(wast_player *player, value_vector *results)
{
    weft_wasm_function *function = read_export(player, WEFT_WASM_FUNCTION).function;
    value_vector arguments = {0};
    while (!wat_at_close(&player->lexer))
        vector_push(&player->scratch, &arguments, wast_read_value(player));
    results->count = weft_wasm_function_signature(function).result_count;
    results->items = arena_zeroed(&player->scratch, weft_wasm_value, results->count);
    return weft_wasm_call(function, arguments.items, arguments.count, results->items,
                          results->count);
}

static weft_error *get(wast_player *player, value_vector *results)
{
    weft_wasm_global *global = read_export(player, WEFT_WASM_GLOBAL).global;
    vector_push(&player->scratch, results, weft_wasm_global_get(global));
    return NULL;
}

static weft_error *act(wast_player *player, value_vector *results)
{
    bool is_get = wat_accept(&player->lexer, WAT_OPEN, "get");
    if (!is_get)
        wat_open(&player->lexer, "invoke");
    weft_error *error = is_get ? get(player, results) : invoke(player, results);
    wat_close(&player->lexer);
    return error;
}

weft_error *wast_play_invoke(wast_player *player)
{
    return invoke(player, &(value_vector){0});
}

weft_error *wast_play_get(wast_player *player)
{
    return get(player, &(value_vector){0});
}

/* ---- Assertions about results ---- */

weft_error *wast_assert_return(wast_player *player)
{
    value_vector results = {0};
    weft_error *error = act(player, &results);
    if (error)
        return error;
    uint32_t matched = 0;
    while (matched < results.count && !wat_at_close(&player->lexer) &&
           wast_read_match(player, &results.items[matched]))
        matched++;
    if (matched == results.count && wat_at_close(&player->lexer))
        return NULL;

    text_buffer text = {0};
    for (uint32_t i = 0; i < results.count; i++)
        text_print(&player->scratch, &text, " %s",
                   wast_describe(&player->scratch, &results.items[i]));
    return wast_failure("wrong results: got%s", results.count ? text.items : " none");
}

/* ---- Assertions about failures ---- */

/* Reads the words that an assertion ends with, without losing `error` to a mistake in them. */
static const char *read_words(wast_player *player, weft_error *error)
{
    weft_error **held = &player->context.error;
    *held = error;
    const char *words = wat_read_name(&player->lexer).text;
    *held = NULL;
    return words;
}

/* Gives the failure of an assertion that expected `words`, and frees what happened instead. */
static weft_error *instead(const char *words, weft_error *error)
{
    if (error && weft_error_status(error) == WEFT_INTERRUPTED)
        return error;
    weft_error *failure =
        error ? wast_failure("expected \"%s\", but got: %s", words, weft_error_message(error))
              : wast_failure("expected \"%s\", but nothing failed", words);
    weft_error_free(error);
    return failure;
}

static weft_error *judge(bool is_expected, const char *words, weft_error *error)
{
    if (!is_expected)
        return instead(words, error);
    weft_error_free(error);
    return NULL;
}

/* Scripts may say what kind of reference is null, which a fault does not tell. */
static bool says(const char *message, const char *words)
{
    return strstr(message, words) || strncmp(words, message, strlen(message)) == 0 ||
           (strcmp(message, "null reference") == 0 &&
            strncmp(words, "null ", strlen("null ")) == 0);
}

static weft_error *expect_words(wast_player *player, bool is_in_stage, weft_status status,
                                weft_error *error)
{
    const char *words = read_words(player, error);
    return judge(error && is_in_stage && weft_error_status(error) == status &&
                     says(weft_error_message(error), words),
                 words, error);
}

static weft_error *expect_of_instantiation(wast_player *player, weft_status status)
{
    wast_stage stage = STAGE_INSTANTIATION;
    weft_error *error = wast_try_module(player, &stage);
    return expect_words(player, stage == STAGE_INSTANTIATION, status, error);
}

weft_error *wast_assert_trap(wast_player *player)
{
    if (wat_is(&player->lexer, WAT_OPEN, "module"))
        return expect_of_instantiation(player, WEFT_TRAP);
    return expect_words(player, true, WEFT_TRAP, act(player, &(value_vector){0}));
}

weft_error *wast_assert_unlinkable(wast_player *player)
{
    return expect_of_instantiation(player, WEFT_INVALID);
}

weft_error *wast_assert_exception(wast_player *player)
{
    weft_error *error = act(player, &(value_vector){0});
    return judge(error && weft_error_status(error) == WEFT_EXCEPTION, "an exception", error);
}

/* weft decodes and validates in one pass, and in its own words, so any refusal will do. What the
 * specification calls malformed may also be past a limit, or belong to a later proposal. */
weft_error *wast_assert_malformed(wast_player *player)
{
    weft_error *error = wast_try_module(player, &(wast_stage){STAGE_VALIDATION});
    const char *words = read_words(player, error);
    return judge(error && weft_error_status(error) <= WEFT_LIMIT, words, error);
}

weft_error *wast_assert_invalid(wast_player *player)
{
    wast_stage stage = STAGE_VALIDATION;
    weft_error *error = wast_try_module(player, &stage);
    const char *words = read_words(player, error);
    return judge(
        error && stage == STAGE_VALIDATION &&
            (weft_error_status(error) == WEFT_INVALID || weft_error_status(error) == WEFT_LIMIT),
        words, error);
}
