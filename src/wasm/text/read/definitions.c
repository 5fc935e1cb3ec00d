/* Reads functions, tables, memories, globals and tags, and their imports and exports. */
#include "wasm/text/read/assembler.h"

wat_space wat_kind_of(wat_token token)
{
    for (wat_space kind = 0; kind <= SPACE_TAG && token.kind == WAT_OPEN; kind++) {
        if (wat_spells(token, wat_spaces[kind].keyword))
            return kind;
    }
    return SPACE_COUNT;
}

wat_space wat_read_kind(wat_lexer *lexer)
{
    if (wat_kind_of(lexer->token) == SPACE_COUNT)
        wat_unexpected(lexer, "'(func', '(table', '(memory', '(global' or '(tag'");
    return wat_kind_of(wat_advance(lexer));
}

/* ---- Limits ---- */

typedef struct limits {
    uint32_t flags;
    uint64_t minimum;
    uint64_t maximum;
} limits;

/* Gives whether it is i64. */
static bool read_address_type(wat_lexer *lexer)
{
    return !wat_accept(lexer, WAT_WORD, "i32") && wat_accept(lexer, WAT_WORD, "i64");
}

static limits read_limits(wat_lexer *lexer, bool is_wide)
{
    limits read = {is_wide ? WAT_WIDE : 0, wat_read_number(lexer, wat_parse_unsigned, 64, 0), 0};
    if (wat_at_unsigned(lexer)) {
        read.flags |= WAT_HAS_MAXIMUM;
        read.maximum = wat_read_number(lexer, wat_parse_unsigned, 64, 0);
    }
    if (wat_accept(lexer, WAT_WORD, "shared"))
        read.flags |= WAT_SHARED;
    return read;
}

static limits exactly(uint64_t size, bool is_wide)
{
    return (limits){WAT_HAS_MAXIMUM | (is_wide ? WAT_WIDE : 0), size, size};
}

static void emit_limits(wat_fragment *to, limits bounds)
{
    emit_byte(to, bounds.flags);
    wat_emit_unsigned(to, bounds.minimum);
    if (bounds.flags & WAT_HAS_MAXIMUM)
        wat_emit_unsigned(to, bounds.maximum);
}

/* ---- Each kind ---- */

typedef struct item {
    wat_token open;
    uint32_t index;
    bool is_imported; /* then only its type is read */
    wat_fragment *to;
} item;

/* The binary format counts each run of locals of one type. */
static void read_locals(wat_assembler *a, wat_fragment *to)
{
    const byte_vector *types = &wat_read_type_lists(a, "local", &a->scopes[SPACE_LOCAL])->bytes;
    wat_fragment *runs = cleared(&a->list);
    for (uint32_t next = 0; next < types->count; runs->item_count++) {
        const uint8_t *type = &types->items[next];
        uint32_t size = 1;
        if (*type == WAT_REF || *type == WAT_REF_NULL) {
            while (type[size++] & 0x80)
                continue;
        }
        uint32_t count = 0;
        for (; size <= types->count - next && memcmp(&types->items[next], type, size) == 0; count++)
            next += size;
        wat_emit_unsigned(runs, count);
        emit_bytes(runs, type, size);
    }
    wat_emit_vector(to, runs);
}

static void read_function(wat_assembler *a, item function)
{
    wat_scope *locals = &a->scopes[SPACE_LOCAL];
    wat_emit_unsigned(function.to, wat_read_type_use(a, locals));
    if (!function.is_imported) {
        wat_fragment *body = cleared(&a->body);
        read_locals(a, body);
        wat_read_expression(a, body);
        wat_emit_sized(begin_item(&a->sections[WAT_CODE], function.open), body);
    }
    wat_emit_inner_names(&a->local_names, function.index, locals);
    *locals = (wat_scope){.names = *cleared(&locals->names)};
}

static void read_table(wat_assembler *a, item table)
{
    bool is_wide = read_address_type(a->lexer);
    if (!table.is_imported && wat_at_reference_type(a->lexer)) {
        wat_value_type type = wat_read_reference_type(a);
        wat_emit_value_type(table.to, type);
        uint32_t size = wat_read_inline_elements(a, table.index, is_wide, type);
        emit_limits(table.to, exactly(size, is_wide));
        return;
    }

    limits bounds = read_limits(a->lexer, is_wide);
    wat_value_type type = wat_read_reference_type(a);
    bool has_initializer = !table.is_imported && !wat_at_close(a->lexer);
    if (has_initializer) {
        emit_byte(table.to, WAT_TABLE_WITH_INITIALIZER);
        emit_byte(table.to, 0);
    }
    wat_emit_value_type(table.to, type);
    emit_limits(table.to, bounds);
    if (has_initializer)
        wat_read_expression(a, table.to);
}

static void read_memory(wat_assembler *a, item memory)
{
    bool is_wide = read_address_type(a->lexer);
    if (memory.is_imported || !wat_is(a->lexer, WAT_OPEN, "data")) {
        emit_limits(memory.to, read_limits(a->lexer, is_wide));
        return;
    }
    uint64_t size = align_up(wat_read_inline_data(a, memory.index, is_wide), WEFT_WASM_PAGE_SIZE);
    emit_limits(memory.to, exactly(size / WEFT_WASM_PAGE_SIZE, is_wide));
}

static void read_global(wat_assembler *a, item global)
{
    wat_read_mutable_type(a, global.to, false);
    if (!global.is_imported)
        wat_read_expression(a, global.to);
}

static void read_tag(wat_assembler *a, item tag)
{
    enum { EXCEPTION = 0 };
    emit_byte(tag.to, EXCEPTION);
    wat_emit_unsigned(tag.to, wat_read_type_use(a, &(wat_scope){0}));
}

static void read_item(wat_assembler *a, wat_token open, bool is_imported)
{
    static void (*const readers[])(wat_assembler *, item) = {read_function, read_table, read_memory,
                                                             read_global, read_tag};
    wat_space kind = wat_kind_of(open);
    wat_fragment *to = &a->sections[is_imported ? WAT_IMPORTS : wat_spaces[kind].section];
    if (is_imported)
        emit_byte(to, kind);
    else
        begin_item(to, open);
    readers[kind](a, (item){open, a->defined[kind]++, is_imported, to});
}

/* ---- Fields ---- */

static void begin_import(wat_assembler *a, wat_token open)
{
    wat_fragment *imports = begin_item(&a->sections[WAT_IMPORTS], open);
    wat_emit_name(imports, wat_read_name(a->lexer));
    wat_emit_name(imports, wat_read_name(a->lexer));
}

static void emit_export(wat_assembler *a, wat_token open, weft_wasm_name name, wat_space kind,
                        uint32_t index)
{
    wat_fragment *exports = begin_item(&a->sections[WAT_EXPORTS], open);
    wat_emit_name(exports, name);
    emit_byte(exports, kind);
    wat_emit_unsigned(exports, index);
}

void wat_read_import(wat_assembler *a, wat_token open)
{
    begin_import(a, open);
    wat_token kind = a->lexer->token;
    wat_read_kind(a->lexer);
    wat_read_binding(a->lexer);
    read_item(a, kind, true);
    wat_close(a->lexer);
}

void wat_read_definition(wat_assembler *a, wat_token open)
{
    wat_space kind = wat_kind_of(open);
    wat_read_binding(a->lexer);
    while (wat_is(a->lexer, WAT_OPEN, "export")) {
        wat_token export = wat_advance(a->lexer);
        emit_export(a, export, wat_read_name(a->lexer), kind, a->defined[kind]);
        wat_close(a->lexer);
    }
    bool is_imported = wat_accept(a->lexer, WAT_OPEN, "import");
    if (is_imported) {
        begin_import(a, open);
        wat_close(a->lexer);
    }
    read_item(a, open, is_imported);
}

void wat_read_export(wat_assembler *a, wat_token open)
{
    weft_wasm_name name = wat_read_name(a->lexer);
    wat_space kind = wat_read_kind(a->lexer);
    emit_export(a, open, name, kind, wat_read_index(a, kind));
    wat_close(a->lexer);
}

void wat_read_start(wat_assembler *a, wat_token open)
{
    wat_fragment *section = &a->sections[WAT_START];
    if (section->item_count)
        wat_fail(a->lexer, open, "multiple start sections");
    wat_emit_unsigned(begin_item(section, open), wat_read_index(a, SPACE_FUNCTION));
}
