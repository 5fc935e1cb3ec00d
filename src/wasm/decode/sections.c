/* Decodes the sections of a module, and validates all that lies outside of function bodies. */
#include "wasm/decode/decoder.h"

enum { SECTION_CUSTOM = 0, SECTION_CODE = 10 };

static weft_wasm_name read_kept_name(decoder *d)
{
    weft_wasm_name name = wasm_read_name(d->reader);
    return (weft_wasm_name){arena_string(d->memory, name.text, name.length), name.length};
}

/* ---- Functions, tables, globals and tags ---- */

static uint32_t read_function_type(decoder *d)
{
    return (uint32_t)(wasm_read_type_index(d->module, d->reader, HEAP_FUNC) -
                      d->module->types.items);
}

static void read_function(decoder *d)
{
    uint32_t type = read_function_type(d);
    vector_reserve(d->memory, &d->module->functions, d->items_left);
    vector_push(d->memory, &d->module->functions,
                (module_function){.module = d->module, .type = type});
}

static module_table read_table_type(decoder *d)
{
    module_table table = {.type = wasm_decode_reference_type(d)};
    table.limits = wasm_decode_limits(d);
    if (table.limits.is_shared)
        reader_invalid(d->reader, "malformed limits flags: a table cannot be shared");
    if (!table.limits.is_64 && MAX(table.limits.minimum, table.limits.maximum) > UINT32_MAX)
        reader_invalid(d->reader, "table size must be at most %u elements", UINT32_MAX);
    return table;
}

static void read_table(decoder *d)
{
    enum { WITH_INITIALIZER = 0x40 };
    bool has_initializer = peek_byte(d->reader) == WITH_INITIALIZER;
    if (has_initializer && read_fixed(d->reader, 2) != WITH_INITIALIZER)
        reader_invalid(d->reader, "malformed table: zero byte expected");
    module_table table = read_table_type(d);
    if (has_initializer)
        table.initial = wasm_decode_constant(d, table.type);
    else if (!is_nullable(table.type))
        reader_invalid(d->reader, "type mismatch: a table of %s needs an initializer",
                       describe_type(d, table.type));
    table.may_hold_foreign = has_initializer;
    vector_push(d->memory, &d->module->tables, table);
}

static module_global read_global_type(decoder *d)
{
    module_global global = {.type = wasm_read_value_type(d->module, d->reader)};
    global.is_mutable = wasm_decode_mutability(d);
    return global;
}

static void read_global(decoder *d)
{
    module_global global = read_global_type(d);
    global.initial = wasm_decode_constant(d, global.type);
    vector_push(d->memory, &d->module->globals, global);
}

static void read_tag(decoder *d)
{
    if (read_byte(d->reader) != 0)
        reader_invalid(d->reader, "malformed tag attribute: zero byte expected");
    module_tag tag = {.type = read_function_type(d)};
    defined_type *type = &d->module->types.items[tag.type];
    if (type->function.results.count)
        reader_invalid(d->reader, "non-empty tag result type");
    if (!type->size)
        wasm_lay_out_fields(d->memory, type, type->function.parameters);
    vector_push(d->memory, &d->module->tags, tag);
}

/* ---- Imports and exports ---- */

static weft_wasm_kind read_kind(wasm_reader *reader, const char *what)
{
    uint8_t kind = read_byte(reader);
    if (kind >= KIND_COUNT)
        reader_invalid(reader, "malformed %s kind 0x%02x", what, kind);
    return kind;
}

static uint32_t count_of_kind(const weft_wasm_module *module, weft_wasm_kind kind)
{
    const uint32_t counts[] = {module->functions.count, module->tables.count,
                               module->memories.count, module->globals.count, module->tags.count};
    return counts[kind];
}

static bool has_reference(const weft_wasm_type *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (is_reference_type(types[i]))
            return true;
    }
    return false;
}

/* Describes something that the world outside the module can reach, and notes that it can. */
static weft_wasm_description expose(weft_wasm_module *module, weft_wasm_kind kind, uint32_t index)
{
    weft_wasm_description description = {.kind = kind};
    switch (kind) {
    case WEFT_WASM_FUNCTION:
        description.signature = type_of_function(module, index)->signature;
        break;
    case WEFT_WASM_TABLE:
        description.type = wasm_top_type(module->tables.items[index].type);
        describe_limits(&description, module->tables.items[index].limits);
        module->tables.items[index].may_grow = true;
        module->tables.items[index].may_hold_foreign = true;
        break;
    case WEFT_WASM_MEMORY:
        describe_limits(&description, module->memories.items[index].limits);
        break;
    case WEFT_WASM_GLOBAL:
        description.type = wasm_top_type(module->globals.items[index].type);
        description.is_mutable = module->globals.items[index].is_mutable;
        break;
    case WEFT_WASM_TAG:
        description.signature = type_of_tag(module, index)->signature;
        break;
    }
    /* Any reference may lead to an object, and that to a function. */
    const weft_wasm_signature *signature = &description.signature;
    module->may_call_foreign |= is_reference_type(description.type) ||
                                has_reference(signature->parameters, signature->parameter_count) ||
                                has_reference(signature->results, signature->result_count);
    return description;
}

static void read_import(decoder *d)
{
    weft_wasm_module *module = d->module;
    weft_wasm_import import;
    import.module = read_kept_name(d);
    import.name = read_kept_name(d);
    weft_wasm_kind kind = read_kind(d->reader, "import");
    switch (kind) {
    case WEFT_WASM_FUNCTION:
        read_function(d);
        vector_last(&module->functions).name = wasm_printable_name(d->memory, import.name);
        break;
    case WEFT_WASM_TABLE:
        vector_push(d->memory, &module->tables, read_table_type(d));
        break;
    case WEFT_WASM_MEMORY:
        wasm_decode_memory(d);
        break;
    case WEFT_WASM_GLOBAL:
        vector_push(d->memory, &module->globals, read_global_type(d));
        break;
    case WEFT_WASM_TAG:
        read_tag(d);
        vector_last(&module->tags).name = wasm_printable_name(d->memory, import.name);
        break;
    }
    import.description = expose(module, kind, module->imported[kind]++);
    vector_push(d->memory, &module->imports, import);
}

static void read_export(decoder *d)
{
    weft_wasm_module *module = d->module;
    weft_wasm_name name = read_kept_name(d);
    uint32_t *number = string_map_at(d->memory, &module->export_names, name.text, name.length);
    if (*number != NO_INDEX)
        reader_invalid(d->reader, "duplicate export name \"%s\"",
                       wasm_printable_name(d->scratch, name).text);
    *number = module->exports.count;

    weft_wasm_kind kind = read_kind(d->reader, "export");
    uint32_t index = read_index(d->reader, count_of_kind(module, kind), wasm_kind_name(kind));
    if (kind == WEFT_WASM_FUNCTION)
        module->functions.items[index].is_referenced = module->functions.items[index].is_exported =
            true;
    vector_push(d->memory, &module->exports, (weft_wasm_export){name, expose(module, kind, index)});
    vector_push(d->memory, &module->export_targets, index);
    if (kind == WEFT_WASM_MEMORY && strcmp(name.text, "memory") == 0)
        module->main_memory = index;
}

static void read_start(decoder *d)
{
    d->module->start = read_index(d->reader, d->module->functions.count, "function");
    weft_wasm_signature signature = type_of_function(d->module, d->module->start)->signature;
    if (signature.parameter_count || signature.result_count)
        reader_invalid(d->reader, "the start function must have no parameters and no results");
}

/* ---- Bodies ---- */

static void read_data_count(decoder *d)
{
    d->data_count = read_u32(d->reader);
    d->module->has_data_count = true;
}

static void read_body(decoder *d)
{
    wasm_source *source = d->reader->source;
    uint32_t index = d->module->imported[WEFT_WASM_FUNCTION] + d->body_count++;
    if (index >= d->module->functions.count)
        reader_invalid(d->reader, "function and code section have inconsistent lengths");

    source->function = index;
    wasm_span body = wasm_read_span(d->reader);
    if (body.size > WASM_MAX_FUNCTION_BYTES)
        wasm_fail(source, source->bytes + body.offset, WEFT_LIMIT,
                  "a body of %u bytes: the limit is %d", body.size, WASM_MAX_FUNCTION_BYTES);
    d->module->functions.items[index].body = body;
    source->function = NO_INDEX;
}

/* ---- Sections ---- */

static void read_custom(decoder *d)
{
    weft_wasm_name name = wasm_read_name(d->reader);
    if (name.length == strlen("name") && memcmp(name.text, "name", name.length) == 0)
        d->names = (wasm_span){reader_offset(d->reader), reader_remaining(d->reader)};
    d->reader->next = d->reader->end;
}

typedef struct section_kind {
    const char *name;
    uint8_t rank; /* sections come in rising order of this */
    void (*read_item)(decoder *d);
    const char *items; /* NULL if the section is one item, not a vector */
    uint32_t limit;
} section_kind;

static const section_kind section_kinds[] = {
    {"custom", 0, read_custom, NULL, 0},
    {"type", 1, wasm_decode_recursion_group, "types", WASM_MAX_RECURSION_GROUPS},
    {"import", 2, read_import, "imports", WASM_MAX_IMPORTS},
    {"function", 3, read_function, "functions", WASM_MAX_FUNCTIONS},
    {"table", 4, read_table, "tables", WASM_MAX_TABLES},
    {"memory", 5, wasm_decode_memory, "memories", WASM_MAX_MEMORIES},
    {"global", 7, read_global, "globals", WASM_MAX_GLOBALS},
    {"export", 8, read_export, "exports", WASM_MAX_EXPORTS},
    {"start", 9, read_start, NULL, 0},
    {"element", 10, wasm_decode_element_segment, "element segments", WASM_MAX_ELEMENT_SEGMENTS},
    {"code", 12, read_body, "function bodies", WASM_MAX_FUNCTIONS},
    {"data", 13, wasm_decode_data_segment, "data segments", WASM_MAX_DATA_SEGMENTS},
    {"data count", 11, read_data_count, NULL, 0},
    {"tag", 6, read_tag, "tags", WASM_MAX_TAGS},
};

static void read_section(decoder *d, const section_kind *kind, wasm_reader *file)
{
    const uint8_t *at = file->next;
    uint32_t size = read_u32(file);
    uint32_t present = MIN(size, reader_remaining(file));
    const uint8_t *start = read_bytes(file, present);
    *d->reader = (wasm_reader){start, start + present, file->source};

    /* A code section that is cut short is read up to the cut, to name the function there. */
    if (present == size || kind == &section_kinds[SECTION_CODE]) {
        uint32_t count = kind->items ? wasm_read_count(d->reader, kind->limit, kind->items) : 1;
        for (d->items_left = count; d->items_left > 0; d->items_left--)
            kind->read_item(d);
    }
    if (present < size)
        wasm_fail(file->source, at, WEFT_INVALID,
                  "unexpected end: the %s section declares %u bytes, and %u remain", kind->name,
                  size, present);
    if (reader_remaining(d->reader))
        wasm_fail(file->source, d->reader->next, WEFT_INVALID,
                  "section size mismatch: the %s section has %u bytes left over", kind->name,
                  reader_remaining(d->reader));
}

static void read_header(wasm_reader *file)
{
    enum { MAGIC = 0x6d736100, COMPONENT_LAYER = 1 };
    const uint8_t *start = file->next;
    if (read_fixed(file, 4) != MAGIC) {
        bool is_text = memchr(start, '(', reader_remaining(file) + 4) &&
                       !memchr(start, '\0', reader_remaining(file) + 4);
        wasm_fail(file->source, start, WEFT_INVALID, "magic header not detected%s",
                  is_text ? ": if this is the text format, convert it with weft asm" : "");
    }
    uint32_t version = (uint32_t)read_fixed(file, 4);
    if (version >> 16 == COMPONENT_LAYER)
        wasm_refuse(file->source, start + 4, "components (component model)");
    if (version != 1)
        wasm_fail(file->source, start + 4, WEFT_INVALID, "unknown binary version %u", version);
}

void wasm_decode(weft_wasm_module *module, wasm_reader *reader, arena *scratch)
{
    wasm_reader section;
    decoder d = {
        .module = module, .memory = &module->memory, .scratch = scratch, .reader = &section};
    module->start = NO_INDEX;
    read_header(reader);

    uint8_t rank = 0;
    while (reader_remaining(reader)) {
        uint8_t id = read_byte(reader);
        if (id >= COUNT_OF(section_kinds))
            reader_invalid(reader, "malformed section id %u", id);
        const section_kind *kind = &section_kinds[id];
        if (id != SECTION_CUSTOM && kind->rank <= rank)
            reader_invalid(reader, "the %s section is repeated or out of order", kind->name);
        rank = MAX(rank, kind->rank);
        read_section(&d, kind, reader);
    }

    if (module->imported[WEFT_WASM_FUNCTION] + d.body_count != module->functions.count)
        reader_invalid(reader, "function and code section have inconsistent lengths");
    if (module->has_data_count && d.data_count != module->data_segments.count)
        reader_invalid(reader, "data count and data section have inconsistent lengths");
    wasm_decode_names(module, d.names);
}
