/* usage: spec-player MODE SCRIPT.json
 *
 * Plays what wast2json made of a script, in its folder, on the public API. For each command it
 * prints a line: "pass", "skip", or "fail" and the reason. */
#include "base/text.h"
#include "host.h"
#include "values.h"
#include "weft/speculate.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct loaded_module {
    const char *name;
    weft_wasm_module *module;
    weft_wasm_instance *instance;
} loaded_module;

typedef struct player {
    arena memory;
    weft_engine *engine;
    weft_wasm_store *store;
    VECTOR(loaded_module) modules;
    loaded_module current;
} player;

typedef struct results {
    weft_wasm_value *values;
    uint32_t count;
} results;

#define failure(...) weft_error_new(WEFT_SYSTEM, __VA_ARGS__)

/* ---- Modules ---- */

static weft_error *read_module(player *p, const json_t *command)
{
    FILE *file = fopen(text_of(command, "filename"), "rb");
    if (!file)
        return failure("cannot open %s", text_of(command, "filename"));
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = arena_array(&p->memory, uint8_t, size);
    size = fread(bytes, 1, size, file);
    fclose(file);

    vector_push(&p->memory, &p->modules, (loaded_module){.name = text_of(command, "name")});
    return weft_wasm_module_new(p->engine, bytes, size, &vector_last(&p->modules).module);
}

static weft_error *instantiate(player *p)
{
    loaded_module *last = &vector_last(&p->modules);
    return weft_wasm_instantiate(p->store, last->module, NULL, &last->instance);
}

static loaded_module module_named(const player *p, const char *name)
{
    for (uint32_t i = p->modules.count; *name && i-- > 0;) {
        if (strcmp(p->modules.items[i].name, name) == 0)
            return p->modules.items[i];
    }
    return p->current;
}

/* ---- Actions ---- */

/* Not by weft_wasm_find_function, since a name may hold NUL. */
static bool find_export(loaded_module owner, const json_t *name, weft_wasm_item *item)
{
    for (uint32_t i = 0; owner.instance && i < weft_wasm_export_count(owner.module); i++) {
        weft_wasm_name found = weft_wasm_export_at(owner.module, i)->name;
        if (found.length == json_string_length(name) &&
            memcmp(found.text, json_string_value(name), found.length) == 0)
            return weft_wasm_instance_export(owner.instance, i, item);
    }
    return false;
}

static weft_error *act(player *p, const json_t *command, results *got)
{
    const json_t *action = json_object_get(command, "action");
    weft_wasm_item item;
    if (!find_export(module_named(p, text_of(action, "module")), json_object_get(action, "field"),
                     &item))
        return failure("there is no such export");

    bool is_get = item.kind == WEFT_WASM_GLOBAL;
    got->count = is_get ? 1 : weft_wasm_function_signature(item.function).result_count;
    got->values = arena_zeroed(&p->memory, weft_wasm_value, got->count);
    if (is_get) {
        got->values[0] = weft_wasm_global_get(item.global);
        return NULL;
    }
    const json_t *list = json_object_get(action, "args");
    uint32_t count = (uint32_t)json_array_size(list);
    weft_wasm_value *arguments = arena_array(&p->memory, weft_wasm_value, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = value_from_json(json_array_get(list, i));
    return weft_wasm_call(item.function, arguments, count, got->values, got->count);
}

/* Passes on anything but an error of this status in the command's words. Either text may say more
 * than the other. */
static weft_error *expect(weft_error *error, weft_status status, const json_t *command)
{
    const char *words = text_of(command, "text");
    if (!error)
        return failure("nothing failed, but should with \"%s\"", words);
    const char *message = weft_error_message(error);
    if (weft_error_status(error) != status ||
        strncmp(message, words, MIN(strlen(message), strlen(words))) != 0)
        return error;
    weft_error_free(error);
    return NULL;
}

/* ---- Commands ---- */

/* Every function is compiled, also those that the script never calls. */
static weft_error *play_module(player *p, const json_t *command)
{
    p->current = (loaded_module){0};
    weft_error *error = read_module(p, command);
    if (!error)
        error = instantiate(p);
    if (error)
        return error;
    p->current = vector_last(&p->modules);
    return weft_wasm_module_compile(p->current.module);
}

static weft_error *play_register(player *p, const json_t *command)
{
    weft_wasm_instance *instance = module_named(p, text_of(command, "name")).instance;
    return instance ? weft_wasm_define_instance(p->store, text_of(command, "as"), instance)
                    : failure("there is no such instance");
}

static weft_error *play_action(player *p, const json_t *command)
{
    return act(p, command, &(results){0});
}

static weft_error *assert_return(player *p, const json_t *command)
{
    const json_t *expected = json_object_get(command, "expected");
    results got = {0};
    weft_error *error = act(p, command, &got);
    if (!error && got.count != json_array_size(expected))
        return failure("there are %u results", got.count);
    for (uint32_t i = 0; i < got.count && !error; i++) {
        unsigned long long halves[2];
        memcpy(halves, got.values[i].v128, sizeof halves);
        if (!value_matches(&got.values[i], json_array_get(expected, i)))
            error = failure("result %u has the bits 0x%016llx%016llx", i, halves[1], halves[0]);
    }
    return error;
}

static weft_error *assert_trap(player *p, const json_t *command)
{
    return expect(play_action(p, command), WEFT_TRAP, command);
}

/* What version 2.0 forbids may be a later proposal's, and be refused under that name. */
static weft_error *assert_refused(player *p, const json_t *command)
{
    weft_error *error = read_module(p, command);
    if (!error)
        return failure("the module is accepted, despite \"%s\"", text_of(command, "text"));
    if (weft_error_status(error) > WEFT_LIMIT || !*weft_error_place(error))
        return error;
    weft_error_free(error);
    return NULL;
}

static weft_error *assert_unlinkable(player *p, const json_t *command)
{
    weft_error *error = read_module(p, command);
    return error ? error : expect(instantiate(p), WEFT_INVALID, command);
}

static weft_error *assert_uninstantiable(player *p, const json_t *command)
{
    weft_error *error = read_module(p, command);
    return error ? error : expect(instantiate(p), WEFT_TRAP, command);
}

static const struct {
    const char *type;
    weft_error *(*play)(player *p, const json_t *command);
} commands[] = {
    {"module", play_module},
    {"register", play_register},
    {"action", play_action},
    {"assert_return", assert_return},
    {"assert_trap", assert_trap},
    {"assert_exhaustion", assert_trap},
    {"assert_invalid", assert_refused},
    {"assert_malformed", assert_refused},
    {"assert_unlinkable", assert_unlinkable},
    {"assert_uninstantiable", assert_uninstantiable},
};

static weft_error *play(player *p, const json_t *command)
{
    for (uint32_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i].type, text_of(command, "type")) == 0)
            return commands[i].play(p, command);
    }
    return failure("the command is unknown");
}

static void play_all(player *p, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *command = json_array_get(list, i);
        bool is_text = strcmp(text_of(command, "module_type"), "text") == 0;
        weft_error *error = is_text ? NULL : play(p, command);
        if (error)
            printf("fail %s\n", weft_error_message(error));
        else
            puts(is_text ? "skip" : "pass");
        weft_error_free(error);
    }
}

static weft_error *start(player *p, const char *mode)
{
    weft_error *error = weft_engine_new(&p->engine);
    if (error)
        return error;
    if (strcmp(mode, "quick") == 0)
        weft_engine_set_tier(p->engine, WEFT_TIER_QUICK);
    else if (strcmp(mode, "optimized") == 0)
        weft_engine_set_tier(p->engine, WEFT_TIER_OPTIMIZED);
    else if (strcmp(mode, "stress") == 0)
        weft_engine_set_stress(p->engine, true);
    else if (strcmp(mode, "auto") != 0)
        return failure("%s is no mode", mode);
    error = weft_wasm_store_new(p->engine, &p->store);
    return error ? error : define_spectest(p->store);
}

int main(int count, char **arguments)
{
    player p = {0};
    json_t *script = count == 3 ? json_load_file(arguments[2], JSON_ALLOW_NUL, NULL) : NULL;
    weft_error *error = script ? start(&p, arguments[1]) : failure("expected a mode and a script");
    if (error) {
        fprintf(stderr, "spec-player: %s\n", weft_error_message(error));
        return 2;
    }

    setlinebuf(stdout); /* so that a crash shows which command it was */
    play_all(&p, json_object_get(script, "commands"));

    weft_wasm_store_free(p.store);
    for (uint32_t i = 0; i < p.modules.count; i++)
        weft_wasm_module_free(p.modules.items[i].module);
    weft_engine_free(p.engine);
    arena_free(&p.memory);
    json_decref(script);
    return 0;
}
