/* Decodes the sections of a module, and validates all that lies outside of function bodies. */
#include "wasm/limits.h"
#include "wasm/module.h"

typedef struct decoder {
    weft_wasm_module *module;
    arena *memory;
    arena *scratch;
    wasm_reader *reader; /* over the current section */
    index_vector constant_stack;
    uint32_t items_left; /* in the section, with the one that is being read */
    uint32_t body_count;
    uint32_t data_count;
    wasm_span names;
} decoder;

enum { KIND_TAG = 4, SECTION_CUSTOM = 0, SECTION_CODE = 10, SECTION_TAG = 13 };

static module_constant read_constant(decoder *d, weft_wasm_type type)
{
    return wasm_decode_constant(d->module, d->reader, type, &d->constant_stack, d->scratch);
}

static weft_wasm_name read_kept_name(decoder *d)
{
    weft_wasm_name name = wasm_read_name(d->reader);
    return (weft_wasm_name){arena_string(d->memory, name.text, name.length), name.length};
}

/* ---- Types ---- */

static const weft_wasm_type *read_value_types(decoder *d, uint32_t count)
{
    weft_wasm_type *types = arena_array(d->memory, weft_wasm_type, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = wasm_read_value_type(d->reader);
    return types;
}

static void read_type(decoder *d)
{
    enum { REC = 0x4e, SUB = 0x50, CONTINUATION = 0x5d, ARRAY = 0x5e, STRUCT = 0x5f, FUNC = 0x60 };
    uint8_t form = read_byte(d->reader);
    if ((form >= REC && form <= SUB) || form == ARRAY || form == STRUCT)
        reader_refuse(d->reader, "GC");
    if (form == CONTINUATION)
        reader_refuse(d->reader, "stack switching");
    if (form != FUNC)
        reader_invalid(d->reader, "malformed function type 0x%02x", form);

    weft_wasm_signature signature;
    signature.parameter_count = wasm_read_count(d->reader, WASM_MAX_PARAMETERS, "parameters");
    signature.parameters = read_value_types(d, signature.parameter_count);
    signature.result_count = wasm_read_count(d->reader, WASM_MAX_RESULTS, "results");
    signature.results = read_value_types(d, signature.result_count);
    vector_push(d->memory, &d->module->types,
                (module_type){.signature = signature, .key = wasm_short_signature_key(signature)});
}

static weft_wasm_bounds read_bounds(wasm_reader *reader)
{
    enum { HAS_MAXIMUM = 1, SHARED = 2, WIDE = 4, PAGE_SIZE = 8 };
    uint8_t flags = read_byte(reader);
    if (flags >= 2 * PAGE_SIZE)
        reader_invalid(reader, "malformed limits flags 0x%02x", flags);
    if (flags & WIDE)
        reader_refuse(reader, "memory64");
    if (flags & SHARED)
        reader_refuse(reader, "threads");
    if (flags & PAGE_SIZE)
        reader_refuse(reader, "custom page sizes");

    weft_wasm_bounds bounds = {.minimum = read_u32(reader), .has_maximum = flags & HAS_MAXIMUM};
    if (bounds.has_maximum) {
        bounds.maximum = read_u32(reader);
        if (bounds.maximum < bounds.minimum)
            reader_invalid(reader, "size minimum must not be greater than maximum");
    }
    return bounds;
}

/* ---- Functions, tables, memories and globals ---- */

static void read_function(decoder *d)
{
    uint32_t type = read_index(d->reader, d->module->types.count, "type");
    vector_reserve(d->memory, &d->module->functions, d->items_left);
    vector_push(d->memory, &d->module->functions,
                (module_function){.module = d->module, .type = type});
}

static void read_table(decoder *d)
{
    enum { WITH_INITIALIZER = 0x40 };
    if (peek_byte(d->reader) == WITH_INITIALIZER)
        wasm_refuse(d->reader->source, d->reader->next, "GC or typed function references");
    module_table table = {.type = wasm_read_reference_type(d->reader)};
    table.bounds = read_bounds(d->reader);
    vector_push(d->memory, &d->module->tables, table);
}

static void read_memory(decoder *d)
{
    weft_wasm_bounds bounds = read_bounds(d->reader);
    if (MAX(bounds.minimum, bounds.maximum) > WASM_MAX_PAGES)
        reader_invalid(d->reader, "memory size must be at most %d pages (4GiB)", WASM_MAX_PAGES);
    if (d->module->memories.count)
        reader_refuse(d->reader, "multiple memories (multi-memory)");
    vector_push(d->memory, &d->module->memories, bounds);
}

static module_global read_global_type(wasm_reader *reader)
{
    module_global global = {.type = wasm_read_value_type(reader)};
    uint8_t mutability = read_byte(reader);
    if (mutability > 1)
        reader_invalid(reader, "malformed mutability 0x%02x", mutability);
    global.is_mutable = mutability;
    return global;
}

static void read_global(decoder *d)
{
    module_global global = read_global_type(d->reader);
    global.initial = read_constant(d, global.type);
    vector_push(d->memory, &d->module->globals, global);
}

/* ---- Imports and exports ---- */

static weft_wasm_kind read_kind(wasm_reader *reader, const char *what)
{
    uint8_t kind = read_byte(reader);
    if (kind == KIND_TAG)
        reader_refuse(reader, "exceptions");
    if (kind > KIND_TAG)
        reader_invalid(reader, "malformed %s kind 0x%02x", what, kind);
    return kind;
}

static uint32_t count_of_kind(const weft_wasm_module *module, weft_wasm_kind kind)
{
    const uint32_t counts[] = {module->functions.count, module->tables.count,
                               module->memories.count, module->globals.count};
    return counts[kind];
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
        description.type = module->tables.items[index].type;
        description.bounds = module->tables.items[index].bounds;
        module->tables.items[index].may_grow = true;
        module->tables.items[index].may_hold_foreign = true;
        break;
    case WEFT_WASM_MEMORY:
        description.bounds = module->memories.items[index];
        break;
    case WEFT_WASM_GLOBAL:
        description.type = module->globals.items[index].type;
        description.is_mutable = module->globals.items[index].is_mutable;
        break;
    }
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
        read_table(d);
        break;
    case WEFT_WASM_MEMORY:
        read_memory(d);
        break;
    case WEFT_WASM_GLOBAL:
        vector_push(d->memory, &module->globals, read_global_type(d->reader));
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
        module->functions.items[index].is_referenced = true;
    vector_push(d->memory, &module->exports, (weft_wasm_export){name, expose(module, kind, index)});
    vector_push(d->memory, &module->export_targets, index);
}

static void read_start(decoder *d)
{
    d->module->start = read_index(d->reader, d->module->functions.count, "function");
    weft_wasm_signature signature = type_of_function(d->module, d->module->start)->signature;
    if (signature.parameter_count || signature.result_count)
        reader_invalid(d->reader, "the start function must have no parameters and no results");
}

/* ---- Segments and bodies ---- */

static module_element read_element(decoder *d, weft_wasm_type type, bool is_expression)
{
    weft_wasm_module *module = d->module;
    if (!is_expression) {
        uint32_t index = read_index(d->reader, module->functions.count, "function");
        module->functions.items[index].is_referenced = true;
        return index;
    }

    /* No constant instruction takes a reference, so the expression is a single step. */
    read_constant(d, type);
    constant_step step = vector_pop(&module->constant_steps);
    if (step.opcode->form == FORM_REF_NULL)
        return ELEMENT_NULL;
    return (uint32_t)step.operand + (step.opcode->form == FORM_GLOBAL_GET ? ELEMENT_GLOBAL : 0);
}

static void attach_to_table(decoder *d, const element_segment *segment)
{
    if (segment->table >= d->module->tables.count)
        reader_invalid(d->reader, "unknown table %u", segment->table);
    module_table *table = &d->module->tables.items[segment->table];
    if (table->type != segment->type)
        reader_invalid(d->reader, "type mismatch: %s elements for a table of %s",
                       weft_wasm_type_name(segment->type), weft_wasm_type_name(table->type));

    for (uint32_t i = 0; i < segment->count; i++) {
        module_element element = segment->elements[i];
        if (element != ELEMENT_NULL &&
            (element >= ELEMENT_GLOBAL || is_imported(d->module, WEFT_WASM_FUNCTION, element)))
            table->may_hold_foreign = true;
    }
}

static void read_element_segment(decoder *d)
{
    enum { INACTIVE = 1, NAMES_TABLE = 2, DECLARATIVE = 2, EXPRESSIONS = 4 };
    uint32_t flags = read_u32(d->reader);
    if (flags >= 2 * EXPRESSIONS)
        reader_invalid(d->reader, "malformed elements segment kind %u", flags);

    element_segment segment = {.mode = SEGMENT_ACTIVE, .type = WEFT_WASM_FUNCREF};
    if (flags & INACTIVE) {
        segment.mode = flags & DECLARATIVE ? SEGMENT_DECLARATIVE : SEGMENT_PASSIVE;
    } else {
        segment.table = flags & NAMES_TABLE ? read_u32(d->reader) : 0;
        segment.offset = read_constant(d, WEFT_WASM_I32);
    }
    if (flags & (INACTIVE | NAMES_TABLE)) {
        if (flags & EXPRESSIONS)
            segment.type = wasm_read_reference_type(d->reader);
        else if (read_byte(d->reader) != 0)
            reader_invalid(d->reader, "malformed element kind");
    }

    segment.count = wasm_read_count(d->reader, WASM_MAX_TABLE_ELEMENTS, "elements in a segment");
    segment.elements = arena_array(d->memory, module_element, segment.count);
    for (uint32_t i = 0; i < segment.count; i++)
        segment.elements[i] = read_element(d, segment.type, flags & EXPRESSIONS);
    if (segment.mode == SEGMENT_ACTIVE)
        attach_to_table(d, &segment);
    vector_push(d->memory, &d->module->element_segments, segment);
}

static void read_data_segment(decoder *d)
{
    enum { PASSIVE = 1, NAMES_MEMORY = 2 };
    uint32_t flags = read_u32(d->reader);
    if (flags > NAMES_MEMORY)
        reader_invalid(d->reader, "malformed data segment kind %u", flags);

    data_segment segment = {.mode = flags == PASSIVE ? SEGMENT_PASSIVE : SEGMENT_ACTIVE};
    if (segment.mode == SEGMENT_ACTIVE) {
        uint32_t memory = flags == NAMES_MEMORY ? read_u32(d->reader) : 0;
        if (memory >= d->module->memories.count)
            reader_invalid(d->reader, "unknown memory %u", memory);
        segment.offset = read_constant(d, WEFT_WASM_I32);
    }
    segment.bytes = wasm_read_span(d->reader);
    vector_reserve(d->memory, &d->module->data_segments, d->items_left);
    vector_push(d->memory, &d->module->data_segments, segment);
}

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
    {"type", 1, read_type, "types", WASM_MAX_TYPES},
    {"import", 2, read_import, "imports", WASM_MAX_IMPORTS},
    {"function", 3, read_function, "functions", WASM_MAX_FUNCTIONS},
    {"table", 4, read_table, "tables", WASM_MAX_TABLES},
    {"memory", 5, read_memory, "memories", UINT32_MAX},
    {"global", 6, read_global, "globals", WASM_MAX_GLOBALS},
    {"export", 7, read_export, "exports", WASM_MAX_EXPORTS},
    {"start", 8, read_start, NULL, 0},
    {"element", 9, read_element_segment, "element segments", WASM_MAX_ELEMENT_SEGMENTS},
    {"code", 11, read_body, "function bodies", WASM_MAX_FUNCTIONS},
    {"data", 12, read_data_segment, "data segments", WASM_MAX_DATA_SEGMENTS},
    {"data count", 10, read_data_count, NULL, 0},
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
                  is_text ? ": if this is the text format, convert it with wat2wasm" : "");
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
        if (id == SECTION_TAG)
            reader_refuse(reader, "exceptions");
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
