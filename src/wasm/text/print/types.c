/* Prints value types, the definitions of types, and their uses. */
#include "wasm/limits.h"
#include "wasm/text/print/printer.h"

static const wat_type_spelling *find_type(uint8_t code)
{
    const wat_type_spelling *type = wat_types;
    while (type->code && type->code != code)
        type++;
    return type;
}

void wat_print_heap_type(wat_printer *p)
{
    const char *abstract = find_type(peek_byte(&p->reader))->heap;
    int64_t heap = read_signed(&p->reader, 33);
    if (abstract)
        wat_print(p, " %s", abstract);
    else if (heap >= 0)
        wat_print_use(p, (wat_item){SPACE_TYPE, 0, (uint32_t)heap});
    else
        reader_invalid(&p->reader, "malformed heap type");
}

void wat_print_reference_type(wat_printer *p, bool is_nullable)
{
    if (is_nullable && find_type(peek_byte(&p->reader))->heap) {
        wat_print(p, " %s", find_type(read_byte(&p->reader))->keyword);
        return;
    }
    wat_put(p, is_nullable ? " (ref null" : " (ref");
    wat_print_heap_type(p);
    wat_put(p, ")");
}

static void print_storage_type(wat_printer *p, bool may_be_packed)
{
    uint8_t code = read_byte(&p->reader);
    if (code == WAT_REF || code == WAT_REF_NULL)
        wat_print_reference_type(p, code == WAT_REF_NULL);
    else if (find_type(code)->keyword && (may_be_packed || (code != WAT_I8 && code != WAT_I16)))
        wat_print(p, " %s", find_type(code)->keyword);
    else
        reader_invalid(&p->reader, "malformed value type 0x%02x", code);
}

void wat_print_value_type(wat_printer *p)
{
    print_storage_type(p, false);
}

void wat_print_element_type(wat_printer *p)
{
    uint8_t code = peek_byte(&p->reader);
    wat_print_value_type(p);
    if (code != WAT_REF && code != WAT_REF_NULL && !find_type(code)->heap)
        reader_invalid(&p->reader, "malformed reference type 0x%02x", code);
}

wasm_reader wat_skip_type(wat_printer *p)
{
    wasm_reader type = p->reader;
    uint8_t code = read_byte(&p->reader);
    if (code == WAT_REF || code == WAT_REF_NULL)
        read_signed(&p->reader, 33);
    return type;
}

void wat_print_mutable_type(wat_printer *p, bool may_be_packed)
{
    wasm_reader type = wat_skip_type(p);
    uint8_t mutability = read_byte(&p->reader);
    if (mutability > 1)
        reader_invalid(&p->reader, "malformed mutability 0x%02x", mutability);
    p->reader = type;
    wat_put(p, mutability ? " (mut" : "");
    print_storage_type(p, may_be_packed);
    wat_put(p, mutability ? ")" : "");
    read_byte(&p->reader);
}

/* ---- Signatures ---- */

void wat_print_local(wat_printer *p, const char *keyword, wat_item local, bool *is_open)
{
    bool is_named = wat_has_name(p, local);
    if (is_named || !*is_open)
        wat_print(p, "%s (%s", *is_open ? ")" : "", keyword);
    wat_print_binding(p, local);
    wat_print_value_type(p);
    wat_put(p, is_named ? ")" : "");
    *is_open = !is_named;
}

static uint32_t print_list(wat_printer *p, const char *keyword, uint32_t count, uint32_t function)
{
    bool is_open = false;
    for (uint32_t i = 0; i < count; i++)
        wat_print_local(p, keyword, (wat_item){SPACE_LOCAL, function, i}, &is_open);
    wat_put(p, is_open ? ")" : "");
    return count;
}

static uint32_t print_signature(wat_printer *p, uint32_t function)
{
    wasm_reader *reader = &p->reader;
    uint32_t count = wasm_read_count(reader, WASM_MAX_PARAMETERS, "parameters");
    print_list(p, "param", count, function);
    print_list(p, "result", wasm_read_count(reader, WASM_MAX_RESULTS, "results"), NO_INDEX);
    return count;
}

uint32_t wat_print_type_use(wat_printer *p, uint32_t type, uint32_t function)
{
    wat_put(p, " (type");
    wat_print_use(p, (wat_item){SPACE_TYPE, 0, type});
    wat_put(p, ")");
    if (type >= p->signatures.count || p->signatures.items[type].size == 0)
        return 0;
    wasm_reader outer = p->reader;
    p->reader = reader_of_span(&p->source, p->signatures.items[type]);
    uint32_t count = print_signature(p, function);
    p->reader = outer;
    return count;
}

/* ---- Definitions ---- */

static void print_composite_type(wat_printer *p, uint32_t index)
{
    uint8_t form = read_byte(&p->reader);
    wasm_span signature = {reader_offset(&p->reader), 0};
    if (form == WAT_FUNC) {
        wat_put(p, " (func");
        print_signature(p, NO_INDEX);
        signature.size = reader_offset(&p->reader) - signature.offset;
    } else if (form == WAT_STRUCT) {
        wat_put(p, " (struct");
        for (uint32_t i = 0, count = read_u32(&p->reader); i < count; i++) {
            wat_put(p, " (field");
            wat_print_binding(p, (wat_item){SPACE_FIELD, index, i});
            wat_print_mutable_type(p, true);
            wat_put(p, ")");
        }
    } else if (form == WAT_ARRAY) {
        wat_put(p, " (array");
        wat_print_mutable_type(p, true);
    } else {
        reader_invalid(&p->reader, "malformed definition of a type, 0x%02x", form);
    }
    wat_put(p, ")");
    vector_push(p->memory, &p->signatures, signature);
}

static void print_subtype(wat_printer *p)
{
    uint32_t index = wat_open_item(p, SPACE_TYPE);
    uint8_t form = peek_byte(&p->reader);
    uint32_t supertypes = 0;
    if (form == WAT_SUB || form == WAT_SUB_FINAL) {
        read_byte(&p->reader);
        supertypes = read_u32(&p->reader);
    }
    bool is_wrapped = form == WAT_SUB || supertypes > 0;
    if (is_wrapped)
        wat_put(p, form == WAT_SUB ? " (sub" : " (sub final");
    for (uint32_t i = 0; i < supertypes; i++)
        wat_print_index(p, SPACE_TYPE);
    print_composite_type(p, index);
    wat_put(p, is_wrapped ? "))" : ")");
}

void wat_print_recursion_group(wat_printer *p)
{
    if (peek_byte(&p->reader) != WAT_REC) {
        print_subtype(p);
        return;
    }
    read_byte(&p->reader);
    wat_put(p, "(rec");
    for (uint32_t count = read_u32(&p->reader); count > 0; count--) {
        wat_new_line(p, 2);
        print_subtype(p);
    }
    wat_put(p, ")");
}
