/* The modules of a script: reading, instantiating, naming and registering them. */
#include "cli/wast/player.h"

wast_module wast_find(wast_player *player, const wast_directory *directory)
{
    wat_token token = player->lexer.token;
    weft_wasm_name id = wat_read_id(&player->lexer);
    uint32_t index = id.length ? string_map_get(&directory->ids, id.text, id.length)
                               : directory->entries.count - 1;
    if (index == NO_INDEX && id.length)
        wat_fail(&player->lexer, token, "unknown module %.*s", WAT_SHOWN(token));
    if (index == NO_INDEX)
        wat_fail(&player->lexer, token, "no module comes before this");

    wast_module found = directory->entries.items[index];
    if (!found.module || (directory == &player->instances && !found.instance))
        wat_fail(&player->lexer, token, "the module that this needs has failed");
    return found;
}

void wast_enter(wast_player *player, wast_directory *directory, weft_wasm_name id,
                wast_module entry)
{
    arena *memory = &player->memory;
    vector_push(memory, &directory->entries, entry);
    *string_map_at(memory, &directory->ids, arena_string(memory, id.text, id.length), id.length) =
        directory->entries.count - 1;
}

/* ---- Reading ---- */

/* Moves an error whose place is not in the script to the command, and keeps the place in words. */
static weft_error *inside(const char *what, weft_error *error)
{
    if (!error)
        return NULL;
    weft_error *moved = weft_error_new(weft_error_status(error), "at %s of the %s: %s",
                                       weft_error_place(error), what, weft_error_message(error));
    weft_error_free(error);
    return moved;
}

static void keep(wast_player *player, wast_module *made, weft_wasm_assembly assembly)
{
    made->assembly = assembly;
    made->assembly.bytes = arena_copy(&player->memory, assembly.bytes, assembly.size);
    made->assembly.places = arena_copy(&player->memory, assembly.places,
                                       assembly.place_count * sizeof *assembly.places);
}

static weft_error *read_quoted(wast_player *player, wast_module *made)
{
    byte_vector text = {0};
    wat_read_strings(&player->lexer, &text);
    weft_wasm_assembly assembly;
    weft_error *error = weft_wasm_assemble((const char *)text.items, text.count, &assembly);
    if (!error)
        keep(player, made, (weft_wasm_assembly){assembly.bytes, assembly.size, NULL, 0});
    weft_wasm_assembly_free(&assembly);
    return inside("quoted text", error);
}

/* From behind the module's identifier. */
static weft_error *read_source(wast_player *player, wast_module *made)
{
    wat_lexer *lexer = &player->lexer;
    if (wat_accept(lexer, WAT_WORD, "quote"))
        return read_quoted(player, made);
    if (wat_accept(lexer, WAT_WORD, "binary")) {
        byte_vector bytes = {0};
        wat_read_strings(lexer, &bytes);
        keep(player, made, (weft_wasm_assembly){bytes.items, bytes.count, NULL, 0});
    } else {
        keep(player, made, wat_read_fields(lexer, wat_read_binding(lexer)));
    }
    return NULL;
}

/* ---- Making ---- */

static weft_error *validate(wast_player *player, wast_module *made)
{
    const weft_wasm_assembly *assembly = &made->assembly;
    vector_reserve(&player->memory, &player->modules, 1);
    weft_error *error =
        weft_wasm_module_new(player->engine, assembly->bytes, assembly->size, &made->module);
    vector_push(&player->memory, &player->modules, made->module);
    return assembly->place_count ? weft_wasm_assembly_place_error(assembly, error)
                                 : inside("binary", error);
}

/* Every function is compiled, also those that the script never calls. */
static weft_error *instantiate(const wast_player *player, wast_module *made)
{
    weft_wasm_limits limits = {.memory_bytes = player->most_memory};
    weft_error *error =
        weft_wasm_instantiate(player->store, made->module, &limits, &made->instance);
    if (error)
        made->instance = NULL;
    return error ? error : weft_wasm_module_compile(made->module);
}

static weft_error *make(wast_player *player, wast_module *made, wast_stage *stage)
{
    wast_stage last = *stage;
    *stage = STAGE_TEXT;
    weft_error *error = read_source(player, made);
    while (!error && *stage < last)
        error = ++*stage == STAGE_VALIDATION ? validate(player, made) : instantiate(player, made);
    return error;
}

weft_error *wast_try_module(wast_player *player, wast_stage *stage)
{
    wat_lexer *lexer = &player->lexer;
    wat_open(lexer, "module");
    wast_module made = {0};
    weft_error *error;
    if (wat_accept(lexer, WAT_WORD, "instance")) {
        made = wast_find(player, &player->definitions);
        *stage = STAGE_INSTANTIATION;
        error = instantiate(player, &made);
    } else {
        wat_accept(lexer, WAT_WORD, "definition");
        wat_read_id(lexer);
        error = make(player, &made, stage);
    }
    if (wat_at_close(lexer))
        wat_advance(lexer);
    return error;
}

/* ---- Commands ----
 *
 * Each enters its module before it can fail, so that later commands do not take an earlier one. */

/* A lone identifier is the definition's. */
static weft_error *play_instance(wast_player *player)
{
    wat_lexer ahead = player->lexer;
    weft_wasm_name id = wat_read_id(&ahead);
    if (ahead.token.kind == WAT_ID)
        player->lexer = ahead;
    else
        id.length = 0;
    wast_enter(player, &player->instances, id, (wast_module){0});
    wast_module *made = &vector_last(&player->instances.entries);
    *made = wast_find(player, &player->definitions);
    return instantiate(player, made);
}

weft_error *wast_play_module(wast_player *player)
{
    if (wat_accept(&player->lexer, WAT_WORD, "instance"))
        return play_instance(player);
    bool is_definition = wat_accept(&player->lexer, WAT_WORD, "definition");
    weft_wasm_name id = wat_read_id(&player->lexer);
    wast_enter(player, &player->definitions, id, (wast_module){0});
    if (!is_definition)
        wast_enter(player, &player->instances, id, (wast_module){0});

    wast_module *made = &vector_last(&player->definitions.entries);
    weft_error *error =
        make(player, made, &(wast_stage){is_definition ? STAGE_VALIDATION : STAGE_INSTANTIATION});
    if (!is_definition)
        vector_last(&player->instances.entries) = *made;
    return error;
}

weft_error *wast_play_fields(wast_player *player)
{
    weft_error *error = wast_play_module(player);
    if (!error && player->lexer.token.kind != WAT_END)
        wat_unexpected(&player->lexer, "the end of the text");
    return error;
}

/* Shared memories are all that two stores can share. */
static weft_error *define_shared_memories(wast_player *player, const char *name, wast_module owner)
{
    weft_error *error = NULL;
    weft_wasm_item item;
    for (uint32_t i = 0; !error && weft_wasm_instance_export(owner.instance, i, &item); i++) {
        if (item.kind == WEFT_WASM_MEMORY && weft_wasm_memory_bounds(item.memory).is_shared)
            error = weft_wasm_define(player->store, name,
                                     weft_wasm_export_at(owner.module, i)->name.text, item);
    }
    return error;
}

weft_error *wast_play_register(wast_player *player)
{
    const char *name = wat_read_name(&player->lexer).text;
    wast_module owner = wast_find(player, &player->instances);
    return owner.is_foreign ? define_shared_memories(player, name, owner)
                            : weft_wasm_define_instance(player->store, name, owner.instance);
}
