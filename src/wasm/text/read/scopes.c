/* Identifiers: binding them, looking them up, and keeping them in the name section. */
#include "base/text.h"
#include "wasm/text/read/assembler.h"

static weft_wasm_name read_name_annotation(wat_lexer *lexer, weft_wasm_name id)
{
    if (!wat_accept(lexer, WAT_OPEN, "@name"))
        return id.length ? id : (weft_wasm_name){0};
    weft_wasm_name name = wat_read_name(lexer);
    wat_close(lexer);
    return name;
}

weft_wasm_name wat_read_binding(wat_lexer *lexer)
{
    return read_name_annotation(lexer, wat_read_id(lexer));
}

void wat_bind(wat_assembler *a, wat_scope *scope, wat_space space)
{
    uint32_t index = scope->count++;
    wat_token token = a->lexer->token;
    weft_wasm_name id = wat_read_id(a->lexer);
    if (id.length) {
        uint32_t *bound = string_map_at(a->memory, &scope->ids, id.text, id.length);
        if (*bound != NO_INDEX)
            wat_fail(a->lexer, token, "duplicate %s %.*s", wat_spaces[space].keyword,
                     WAT_SHOWN(token));
        *bound = index;
    }

    weft_wasm_name name = read_name_annotation(a->lexer, id);
    if (name.text) {
        scope->names.memory = a->memory;
        scope->names.item_count++;
        wat_emit_unsigned(&scope->names, index);
        wat_emit_name(&scope->names, name);
    }
}

static uint32_t read_index_in(wat_assembler *a, const wat_scope *scope, wat_space space)
{
    wat_lexer *lexer = a->lexer;
    wat_token token = lexer->token;
    if (wat_at_unsigned(lexer) || space == SPACE_NUMBER)
        return (uint32_t)wat_read_number(lexer, wat_parse_unsigned, 32, 0);
    if (token.kind != WAT_ID)
        wat_unexpected(lexer,
                       text_format(a->memory, "the %s's name or index", wat_spaces[space].noun));

    weft_wasm_name id = wat_read_id(lexer);
    uint32_t index = scope ? string_map_get(&scope->ids, id.text, id.length) : NO_INDEX;
    if (index == NO_INDEX)
        wat_fail(lexer, token, "unknown %s %.*s", wat_spaces[space].noun, WAT_SHOWN(token));
    return space == SPACE_LABEL ? a->label_depth - 1 - index : index;
}

uint32_t wat_read_index(wat_assembler *a, wat_space space)
{
    a->needs_data_count |= space == SPACE_DATA;
    return read_index_in(a, &a->scopes[space], space);
}

uint32_t wat_read_field_index(wat_assembler *a, uint32_t type)
{
    return read_index_in(a, type < a->types.count ? a->types.items[type].fields : NULL,
                         SPACE_FIELD);
}

/* ---- The name section ---- */

void wat_emit_inner_names(wat_fragment *to, uint32_t owner, const wat_scope *scope)
{
    if (!scope || !scope->names.item_count)
        return;
    to->item_count++;
    wat_emit_unsigned(to, owner);
    wat_emit_vector(to, &scope->names);
}

static wat_fragment names_of(const wat_assembler *a, wat_space space)
{
    if (space != SPACE_FIELD)
        return space == SPACE_LOCAL ? a->local_names : a->scopes[space].names;
    wat_fragment names = new_fragment(a);
    for (uint32_t i = 0; i < a->types.count; i++)
        wat_emit_inner_names(&names, i, a->types.items[i].fields);
    return names;
}

wat_fragment wat_name_section(wat_assembler *a, weft_wasm_name module_name)
{
    wat_fragment section = new_fragment(a);
    if (module_name.text) {
        wat_emit_name(cleared(&a->list), module_name);
        emit_byte(&section, WAT_MODULE_NAME_ID);
        wat_emit_sized(&section, &a->list);
    }
    for (uint32_t id = WAT_MODULE_NAME_ID + 1; id <= WAT_LAST_NAME_ID; id++) {
        for (wat_space space = 0; space < SPACE_COUNT; space++) {
            if (wat_spaces[space].name_id != id)
                continue;
            wat_fragment names = names_of(a, space);
            if (!names.item_count)
                continue;
            wat_emit_vector(cleared(&a->list), &names);
            emit_byte(&section, id);
            wat_emit_sized(&section, &a->list);
        }
    }
    return section;
}
