/* Turns the name section into identifiers.
 *
 * A name that is empty, or that an earlier item of its space has, cannot be an identifier. It is
 * printed as an annotation, and its item goes by its index. */
#include "wasm/text/lexer.h"
#include "wasm/text/print/printer.h"

enum { OWNER_BITS = 28 };

typedef struct wat_name {
    weft_wasm_name name;
    bool is_identifier;
    bool is_defined; /* the name section may name what the module lacks */
} wat_name;

static uint64_t key_of(wat_item item)
{
    return ((uint64_t)item.space << OWNER_BITS | MIN(item.owner, (1U << OWNER_BITS) - 1)) << 32 |
           item.index;
}

static wat_name *name_of(const wat_printer *p, wat_item item)
{
    uint32_t number = number_map_get(&p->named_items, key_of(item));
    return number == NO_INDEX ? NULL : &p->names.items[number];
}

/* ---- Reading ---- */

/* Indices must rise, which also keeps an item from being named twice. */
static uint32_t read_rising(wasm_reader *reader, uint64_t *least)
{
    uint32_t index = read_u32(reader);
    if (index < *least)
        reader_invalid(reader, "names out of order");
    *least = (uint64_t)index + 1;
    return index;
}

static void read_name_map(wat_printer *p, wasm_reader *reader, wat_space space, uint32_t owner)
{
    string_map taken = {0};
    uint64_t least = 0;
    for (uint32_t count = read_u32(reader); count > 0; count--) {
        wat_item item = {space, owner, read_rising(reader, &least)};
        wat_name entry = {.name = wasm_read_name(reader)};
        uint32_t *first = string_map_at(p->memory, &taken, entry.name.text, entry.name.length);
        entry.is_identifier = entry.name.length > 0 && *first == NO_INDEX;
        *first = item.index;
        vector_push(p->memory, &p->names, entry);
        *number_map_at(p->memory, &p->named_items, key_of(item)) = p->names.count - 1;
    }
}

static void read_subsection(wat_printer *p, wasm_reader *reader, uint32_t id)
{
    if (id == WAT_MODULE_NAME_ID) {
        p->module_name = wasm_read_name(reader);
        return;
    }
    for (wat_space space = 0; space < SPACE_COUNT; space++) {
        if (wat_spaces[space].name_id != id)
            continue;
        bool has_owners = space == SPACE_LOCAL || space == SPACE_FIELD;
        uint64_t least = 0;
        for (uint32_t count = has_owners ? read_u32(reader) : 1; count > 0; count--) {
            uint32_t owner = has_owners ? read_rising(reader, &least) : 0;
            if (owner >= (1U << OWNER_BITS) - 1)
                return;
            read_name_map(p, reader, space, owner);
        }
    }
}

static void read_subsections(wat_printer *p, wasm_source *source, wasm_span section)
{
    jmp_buf broken;
    source->on_error = &broken;
    if (setjmp(broken) == 0) {
        wasm_reader reader = reader_of_span(source, section);
        for (uint64_t least = 0; reader_remaining(&reader);) {
            uint32_t id = read_rising(&reader, &least);
            wasm_reader subsection = reader_of_span(source, wasm_read_span(&reader));
            read_subsection(p, &subsection, id);
        }
    }
}

void wat_read_names(wat_printer *p, wasm_span section)
{
    wasm_source source = {.bytes = p->source.bytes, .function = NO_INDEX};
    read_subsections(p, &source, section);
    weft_error_free(source.error);
}

/* ---- Printing ---- */

static void print_name(wat_printer *p, weft_wasm_name name, bool is_identifier)
{
    size_t plain = 0;
    while (plain < name.length && wat_is_word_character(name.text[plain]))
        plain++;
    wat_put(p, is_identifier ? " $" : " (@name ");
    if (is_identifier && plain == name.length)
        wat_print(p, "%.*s", (int)name.length, name.text);
    else
        wat_put_name(p, name);
    wat_put(p, is_identifier ? "" : ")");
}

bool wat_has_name(const wat_printer *p, wat_item item)
{
    return name_of(p, item) != NULL;
}

void wat_print_module_name(wat_printer *p)
{
    if (p->module_name.text)
        print_name(p, p->module_name, p->module_name.length > 0);
}

void wat_print_binding(wat_printer *p, wat_item item)
{
    wat_name *entry = name_of(p, item);
    if (!entry)
        return;
    entry->is_defined = true;
    print_name(p, entry->name, entry->is_identifier);
}

void wat_print_use(wat_printer *p, wat_item item)
{
    const wat_name *entry = p->is_rehearsing ? NULL : name_of(p, item);
    if (entry && entry->is_defined && entry->is_identifier)
        print_name(p, entry->name, true);
    else
        wat_print(p, " %u", item.index);
}

uint32_t wat_open_item(wat_printer *p, wat_space space)
{
    uint32_t index = p->counts[space]++;
    wat_print(p, "(%s", wat_spaces[space].keyword);
    wat_print_binding(p, (wat_item){space, 0, index});
    wat_print(p, " (;%u;)", index);
    return index;
}
