/* Reads a module's fields, and joins the sections that they make.
 *
 * A name may be used before its definition, so the text is read three times, and no tree is built:
 * to bind the names of the fields, to define the types, and to emit all the rest. A signature that
 * matches no type adds one at the end. In the rare text that uses such a type by its number before
 * that, the last reading is done twice. */
#include "wasm/text/read/assembler.h"

/* ---- Custom sections ---- */

static uint32_t read_placement(wat_lexer *lexer)
{
    bool is_before = wat_accept(lexer, WAT_OPEN, "before");
    if (!is_before && !wat_accept(lexer, WAT_OPEN, "after"))
        return WAT_LAST_GAP;
    uint32_t gap = is_before ? 0 : WAT_LAST_GAP;
    if (!wat_accept(lexer, WAT_WORD, is_before ? "first" : "last")) {
        wat_section section = 0;
        while (!wat_accept(lexer, WAT_WORD, wat_sections[section].keyword)) {
            if (++section == WAT_SECTION_COUNT)
                wat_unexpected(lexer, "the kind of a section");
        }
        gap = 2 * section + (is_before ? 1 : 2);
    }
    wat_close(lexer);
    return gap;
}

static void emit_section(wat_fragment *to, uint32_t id, const wat_fragment *head,
                         const wat_fragment *content)
{
    if (content->places.count) {
        weft_wasm_place first = content->places.items[0];
        emit_place(to, (wat_token){.line = first.line, .column = first.column});
    }
    emit_byte(to, id);
    wat_emit_unsigned(to, (uint64_t)head->bytes.count + content->bytes.count);
    wat_emit_fragment(to, head);
    wat_emit_fragment(to, content);
}

static void read_custom(wat_assembler *a, wat_token open)
{
    wat_emit_name(cleared(&a->list), wat_read_name(a->lexer));
    wat_fragment *gap = &a->customs[read_placement(a->lexer)];
    emit_place(cleared(&a->body), open);
    wat_read_strings(a->lexer, &a->body.bytes);
    emit_section(gap, WAT_CUSTOM_ID, &a->list, &a->body);
}

/* ---- Fields ---- */

static wat_field_reader *reader_of(wat_token token)
{
    static const struct {
        const char *keyword;
        wat_field_reader *read;
    } fields[] = {
        {"type", wat_read_type_field},   {"rec", wat_read_type_field},
        {"import", wat_read_import},     {"export", wat_read_export},
        {"start", wat_read_start},       {"elem", wat_read_element_segment},
        {"data", wat_read_data_segment}, {"@custom", read_custom},
    };
    for (uint32_t i = 0; i < COUNT_OF(fields) && token.kind == WAT_OPEN; i++) {
        if (wat_spells(token, fields[i].keyword))
            return fields[i].read;
    }
    return wat_kind_of(token) == SPACE_COUNT ? NULL : wat_read_definition;
}

bool wat_at_field(const wat_lexer *lexer)
{
    return reader_of(lexer->token) != NULL;
}

/* Where each field starts, so that a reading can go straight to those that it wants. */
typedef VECTOR(wat_lexer) field_vector;

static void bind(wat_assembler *a, wat_space space)
{
    wat_bind(a, &a->scopes[space], space);
}

/* Gives whether it is an import. A table or a memory may have a segment within it. */
static bool declare_definition(wat_assembler *a, wat_space kind)
{
    wat_lexer *lexer = a->lexer;
    bind(a, kind);
    bool is_import = false;
    while (lexer->token.kind != WAT_END && !wat_at_close(lexer)) {
        is_import |= wat_is(lexer, WAT_OPEN, "import");
        a->scopes[SPACE_ELEMENT].count += wat_is(lexer, WAT_OPEN, "elem");
        a->scopes[SPACE_DATA].count += wat_is(lexer, WAT_OPEN, "data");
        wat_token part = wat_advance(lexer);
        if (part.kind == WAT_OPEN)
            wat_skip_rest(lexer, part);
    }
    return is_import;
}

/* Gives whether it is an import. */
static bool declare_field(wat_assembler *a, wat_token open)
{
    static const wat_space named[] = {SPACE_TYPE, SPACE_ELEMENT, SPACE_DATA};
    wat_lexer *lexer = a->lexer;
    if (wat_kind_of(open) != SPACE_COUNT)
        return declare_definition(a, wat_kind_of(open));
    if (wat_spells(open, "import")) {
        wat_read_name(lexer);
        wat_read_name(lexer);
        wat_token kind = lexer->token;
        bind(a, wat_read_kind(lexer));
        wat_skip_rest(lexer, kind);
        return true;
    }
    for (uint32_t i = 0; i < COUNT_OF(named); i++) {
        if (wat_spells(open, wat_spaces[named[i]].keyword))
            bind(a, named[i]);
    }
    while (wat_spells(open, "rec") && wat_is(lexer, WAT_OPEN, "type")) {
        wat_token type = wat_advance(lexer);
        bind(a, SPACE_TYPE);
        wat_skip_rest(lexer, type);
    }
    return false;
}

static field_vector declare_fields(wat_assembler *a)
{
    wat_lexer *lexer = a->lexer;
    field_vector fields = {0};
    wat_space last_defined = SPACE_COUNT;
    while (lexer->token.kind != WAT_END && !wat_at_close(lexer)) {
        if (!wat_at_field(lexer))
            wat_unexpected(lexer, "a field of a module, such as '(func'");
        vector_push(a->memory, &fields, *lexer);
        wat_token open = wat_advance(lexer);
        bool is_import = declare_field(a, open);
        if (is_import && last_defined != SPACE_COUNT)
            wat_fail(lexer, open, "import after %s", wat_spaces[last_defined].noun);
        if (!is_import && wat_kind_of(open) != SPACE_COUNT)
            last_defined = wat_kind_of(open);
        wat_skip_rest(lexer, open);
    }
    return fields;
}

static void read_fields(wat_assembler *a, field_vector fields, bool are_types)
{
    for (uint32_t i = 0; i < fields.count; i++) {
        wat_field_reader *read = reader_of(fields.items[i].token);
        if ((read == wat_read_type_field) != are_types)
            continue;
        *a->lexer = fields.items[i];
        read(a, wat_advance(a->lexer));
        wat_close(a->lexer);
    }
}

/* ---- The module ---- */

static void empty_all_but_types(wat_assembler *a)
{
    for (wat_section section = WAT_TYPES + 1; section < WAT_SECTION_COUNT; section++)
        a->sections[section] = new_fragment(a);
    for (uint32_t gap = 0; gap <= WAT_LAST_GAP; gap++)
        a->customs[gap] = new_fragment(a);
    a->local_names = new_fragment(a);
    memset(a->defined, 0, sizeof a->defined);
}

static weft_wasm_assembly join_sections(wat_assembler *a, weft_wasm_name name, wat_token start)
{
    if (a->needs_data_count)
        wat_emit_unsigned(begin_item(&a->sections[WAT_DATA_COUNT], start),
                          a->scopes[SPACE_DATA].count);

    wat_fragment module = new_fragment(a);
    emit_place(&module, start);
    emit_bytes(&module, WAT_HEADER, WAT_HEADER_SIZE);
    wat_emit_fragment(&module, &a->customs[0]);
    for (wat_section section = 0; section < WAT_SECTION_COUNT; section++) {
        const wat_fragment *content = &a->sections[section];
        wat_fragment *head = cleared(&a->list);
        if (wat_sections[section].is_vector)
            wat_emit_unsigned(head, content->item_count);
        wat_emit_fragment(&module, &a->customs[2 * section + 1]);
        if (content->item_count)
            emit_section(&module, wat_sections[section].id, head, content);
        wat_emit_fragment(&module, &a->customs[2 * section + 2]);
    }

    wat_fragment names = wat_name_section(a, name);
    wat_emit_name(cleared(&a->list), (weft_wasm_name){"name", strlen("name")});
    if (names.bytes.count)
        emit_section(&module, WAT_CUSTOM_ID, &a->list, &names);
    wat_emit_fragment(&module, &a->customs[WAT_LAST_GAP]);
    return (weft_wasm_assembly){module.bytes.items, module.bytes.count, module.places.items,
                                module.places.count};
}

weft_wasm_assembly wat_read_fields(wat_lexer *lexer, weft_wasm_name name)
{
    wat_assembler a = {.lexer = lexer, .memory = lexer->context->memory};
    a.sections[WAT_TYPES] = a.deferred = a.body = a.list = a.signature = a.type_list =
        new_fragment(&a);
    empty_all_but_types(&a);
    wat_list_opcodes(&a);

    wat_token start = lexer->token;
    field_vector fields = declare_fields(&a);
    wat_lexer end = *lexer;
    read_fields(&a, fields, true);
    read_fields(&a, fields, false);
    if (a.awaits_later_types) {
        a.has_all_types = true;
        empty_all_but_types(&a);
        read_fields(&a, fields, false);
    }
    *lexer = end;
    return join_sections(&a, name, start);
}
