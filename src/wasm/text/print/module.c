/* Prints a module's sections as fields.
 *
 * It needs no valid module, and so shares no more with the decoder than the reading of numbers. All
 * is gone through twice. The rehearsal finds any fault before something is written, and learns
 * which names belong to items that exist. */
#include "base/error.h"
#include "wasm/limits.h"
#include "wasm/text/print/printer.h"
#include "weft/wasm_text.h"

#include <inttypes.h>

/* ---- Definitions ---- */

static void print_limits(wat_printer *p)
{
    uint8_t flags = read_byte(&p->reader);
    if (flags > (WAT_HAS_MAXIMUM | WAT_SHARED | WAT_WIDE))
        reader_invalid(&p->reader, "malformed limits flags 0x%02x", flags);
    wat_print(p, "%s %" PRIu64, flags & WAT_WIDE ? " i64" : "", read_u64(&p->reader));
    if (flags & WAT_HAS_MAXIMUM)
        wat_print(p, " %" PRIu64, read_u64(&p->reader));
    wat_put(p, flags & WAT_SHARED ? " shared" : "");
}

static void print_table_type(wat_printer *p)
{
    wasm_reader other = wat_skip_type(p);
    print_limits(p);
    SWAP(p->reader, other);
    wat_print_element_type(p);
    p->reader = other;
}

static void skip_zero(wat_printer *p)
{
    if (read_byte(&p->reader) != 0)
        reader_invalid(&p->reader, "zero byte expected");
}

/* Up to where an import and a definition differ. */
static void open_definition(wat_printer *p, wat_space kind)
{
    uint32_t index = wat_open_item(p, kind);
    if (kind == SPACE_FUNCTION) {
        wat_print_type_use(p, read_u32(&p->reader), index);
    } else if (kind == SPACE_TABLE) {
        print_table_type(p);
    } else if (kind == SPACE_MEMORY) {
        print_limits(p);
    } else if (kind == SPACE_GLOBAL) {
        wat_print_mutable_type(p, false);
    } else {
        skip_zero(p);
        wat_print_type_use(p, read_u32(&p->reader), NO_INDEX);
    }
}

static wat_space read_kind(wat_printer *p)
{
    uint8_t kind = read_byte(&p->reader);
    if (kind > SPACE_TAG)
        reader_invalid(&p->reader, "malformed import or export kind 0x%02x", kind);
    return kind;
}

static void print_name(wat_printer *p)
{
    wat_put_name(p, wasm_read_name(&p->reader));
    wat_put(p, " ");
}

static void print_import(wat_printer *p)
{
    wat_put(p, "(import ");
    print_name(p);
    print_name(p);
    open_definition(p, read_kind(p));
    wat_put(p, "))");
}

static void print_export(wat_printer *p)
{
    wat_put(p, "(export ");
    print_name(p);
    wat_space kind = read_kind(p);
    wat_print(p, "(%s", wat_spaces[kind].keyword);
    wat_print_index(p, kind);
    wat_put(p, "))");
}

static void print_table(wat_printer *p)
{
    bool has_initializer = peek_byte(&p->reader) == WAT_TABLE_WITH_INITIALIZER;
    if (has_initializer) {
        read_byte(&p->reader);
        skip_zero(p);
    }
    open_definition(p, SPACE_TABLE);
    if (has_initializer)
        wat_print_constant(p);
    wat_put(p, ")");
}

static void print_memory(wat_printer *p)
{
    open_definition(p, SPACE_MEMORY);
    wat_put(p, ")");
}

static void print_tag(wat_printer *p)
{
    open_definition(p, SPACE_TAG);
    wat_put(p, ")");
}

static void print_global(wat_printer *p)
{
    open_definition(p, SPACE_GLOBAL);
    wat_print_constant(p);
    wat_put(p, ")");
}

static void print_start(wat_printer *p)
{
    wat_put(p, "(start");
    wat_print_index(p, SPACE_FUNCTION);
    wat_put(p, ")");
}

static void require_end(wat_printer *p)
{
    if (reader_remaining(&p->reader))
        wasm_fail(&p->source, p->reader.next, WEFT_INVALID,
                  "section size mismatch: %u bytes are left over", reader_remaining(&p->reader));
}

static void print_function(wat_printer *p)
{
    if (p->bodies_printed == p->function_types.count)
        reader_invalid(&p->reader, "function and code section have inconsistent lengths");
    wasm_reader other = reader_of_span(&p->source, wasm_read_span(&p->reader));
    uint32_t index = wat_open_item(p, SPACE_FUNCTION);
    SWAP(p->reader, other);
    uint32_t type = p->function_types.items[p->bodies_printed++];
    wat_print_body(p, index, wat_print_type_use(p, type, index));
    require_end(p);
    p->reader = other;
    wat_put(p, ")");
}

/* ---- Segments ---- */

static void print_wrapped_constant(wat_printer *p, const char *keyword)
{
    wat_print(p, " (%s", keyword);
    wat_print_constant(p);
    wat_put(p, ")");
}

/* Gives its flags. */
static uint32_t open_segment(wat_printer *p, wat_space space, wat_space targets,
                             uint32_t most_flags)
{
    wat_open_item(p, space);
    uint32_t flags = read_u32(&p->reader);
    if (flags > most_flags)
        reader_invalid(&p->reader, "malformed %s kind %u", wat_spaces[space].noun, flags);
    if (flags & WAT_INACTIVE) {
        wat_put(p, flags & WAT_NAMES_TARGET ? " declare" : "");
        return flags;
    }
    if (flags & WAT_NAMES_TARGET) {
        wat_print(p, " (%s", wat_spaces[targets].keyword);
        wat_print_index(p, targets);
        wat_put(p, ")");
    }
    print_wrapped_constant(p, "offset");
    return flags;
}

static void print_element_segment(wat_printer *p)
{
    uint32_t flags = open_segment(p, SPACE_ELEMENT, SPACE_TABLE, 2 * WAT_EXPRESSIONS - 1);
    if (!(flags & (WAT_INACTIVE | WAT_NAMES_TARGET))) {
        wat_put(p, flags & WAT_EXPRESSIONS ? " funcref" : " func");
    } else if (flags & WAT_EXPRESSIONS) {
        wat_print_element_type(p);
    } else {
        skip_zero(p);
        wat_put(p, " func");
    }
    for (uint32_t count = read_u32(&p->reader); count > 0; count--) {
        if (flags & WAT_EXPRESSIONS)
            print_wrapped_constant(p, "item");
        else
            wat_print_index(p, SPACE_FUNCTION);
    }
    wat_put(p, ")");
}

static void close_with_bytes(wat_printer *p, uint32_t size)
{
    wat_put(p, " ");
    wat_put_bytes(p, read_bytes(&p->reader, size), size);
    wat_put(p, ")");
}

static void print_data_segment(wat_printer *p)
{
    open_segment(p, SPACE_DATA, SPACE_MEMORY, WAT_NAMES_TARGET);
    close_with_bytes(p, read_u32(&p->reader));
}

/* ---- Sections ---- */

/* Gives whether the assembler will make such a section again, so that a custom one can follow it.
 */
static bool print_section(wat_printer *p, wat_section section)
{
    static void (*const printers[WAT_SECTION_COUNT])(wat_printer *) = {
        [WAT_TYPES] = wat_print_recursion_group,
        [WAT_IMPORTS] = print_import,
        [WAT_TABLES] = print_table,
        [WAT_MEMORIES] = print_memory,
        [WAT_TAGS] = print_tag,
        [WAT_GLOBALS] = print_global,
        [WAT_EXPORTS] = print_export,
        [WAT_START] = print_start,
        [WAT_ELEMENTS] = print_element_segment,
        [WAT_CODE] = print_function,
        [WAT_DATA] = print_data_segment,
    };
    uint32_t count = section == WAT_START ? 1 : read_u32(&p->reader);
    for (uint32_t i = 0; i < count && section != WAT_DATA_COUNT; i++) {
        if (section == WAT_FUNCTIONS) {
            vector_push(p->memory, &p->function_types, read_u32(&p->reader));
        } else {
            wat_new_line(p, 1);
            printers[section](p);
        }
    }
    require_end(p);
    return count > 0 && section != WAT_DATA_COUNT;
}

static bool is_name_section(weft_wasm_name name)
{
    return name.length == strlen("name") && memcmp(name.text, "name", name.length) == 0;
}

static void print_custom_section(wat_printer *p, const char *after)
{
    wat_new_line(p, 1);
    wat_put(p, "(@custom ");
    print_name(p);
    wat_print(p, after ? "(after %s)" : "(before first)", after);
    close_with_bytes(p, reader_remaining(&p->reader));
}

/* Moves the reader into the next section of the file, and gives its id. */
static uint8_t enter_section(wat_printer *p, wasm_reader *file)
{
    uint8_t id = read_byte(file);
    p->reader = reader_of_span(&p->source, wasm_read_span(file));
    return id;
}

/* Finds the name section, and gives the end of the last section that is no custom one. */
static const uint8_t *survey_sections(wat_printer *p, wasm_reader file)
{
    const uint8_t *end = file.next;
    wasm_span names = {0};
    while (reader_remaining(&file)) {
        if (enter_section(p, &file) != WAT_CUSTOM_ID)
            end = file.next;
        else if (is_name_section(wasm_read_name(&p->reader)))
            names = (wasm_span){reader_offset(&p->reader), reader_remaining(&p->reader)};
    }
    wat_read_names(p, names);
    return end;
}

static void print_sections(wat_printer *p, wasm_reader file, const uint8_t *end_of_standard)
{
    memset(p->counts, 0, sizeof p->counts);
    p->signatures.count = p->function_types.count = p->bodies_printed = 0;
    wat_put(p, "(module");
    wat_print_module_name(p);

    const char *after = NULL;
    for (wat_section section = 0; reader_remaining(&file);) {
        const uint8_t *start = file.next;
        uint8_t id = enter_section(p, &file);
        wasm_reader ahead = p->reader;
        if (id == WAT_CUSTOM_ID && !is_name_section(wasm_read_name(&ahead))) {
            print_custom_section(p, after);
        } else if (id == WAT_CUSTOM_ID) {
            after = start >= end_of_standard ? "last" : after;
        } else {
            while (section < WAT_SECTION_COUNT && wat_sections[section].id != id)
                section++;
            if (section == WAT_SECTION_COUNT)
                wasm_fail(&p->source, start, WEFT_INVALID,
                          "section %u is unknown, repeated or out of order", id);
            after = print_section(p, section) ? wat_sections[section].keyword : after;
            section++;
        }
    }
    if (p->bodies_printed != p->function_types.count)
        reader_invalid(&file, "function and code section have inconsistent lengths");
    wat_put(p, ")\n");
}

static weft_error *print_module(wat_printer *p, size_t size)
{
    jmp_buf failed;
    p->source.on_error = p->memory->on_exhausted = &failed;
    if (setjmp(failed))
        return p->source.error ? p->source.error : error_out_of_memory();

    wasm_reader file = reader_of_span(&p->source, (wasm_span){0, (uint32_t)size});
    read_bytes(&file, WAT_HEADER_SIZE);
    const uint8_t *end_of_standard = survey_sections(p, file);
    p->is_rehearsing = true;
    print_sections(p, file, end_of_standard);
    p->is_rehearsing = false;
    print_sections(p, file, end_of_standard);
    wat_flush(p);
    return NULL;
}

weft_error *weft_wasm_print(const uint8_t *bytes, size_t size, weft_write_callback *write,
                            void *data)
{
    if (size < WAT_HEADER_SIZE || size > WASM_MAX_MODULE_BYTES ||
        memcmp(bytes, WAT_HEADER, WAT_HEADER_SIZE) != 0)
        return weft_wasm_validate(bytes, size); /* which says what it is instead */
    arena memory = {0};
    wat_printer printer = {.memory = &memory,
                           .source = {bytes, .function = NO_INDEX},
                           .write = write,
                           .data = data,
                           .function = NO_INDEX};
    weft_error *error = print_module(&printer, size);
    arena_free(&memory);
    return error;
}
