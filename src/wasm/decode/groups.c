/* The type section, whose items are recursion groups.
 *
 * Two groups are equivalent if they are spelled alike, with the types inside them counted from the
 * group's start and the types outside by their numbers. So one look-up finds an earlier equivalent,
 * whose numbers the group then takes, and time is linear in the section's size. */
#include "wasm/decode/decoder.h"

enum {
    RECURSION_GROUP = 0x4e,
    FINAL_SUBTYPE = 0x4f,
    SUBTYPE = 0x50,
    CONTINUATION_TYPE = 0x5d,
    ARRAY_TYPE = 0x5e,
    STRUCT_TYPE = 0x5f,
    FUNCTION_TYPE = 0x60,
};

/* ---- Reading ---- */

static uint32_t read_value_types(decoder *d, uint32_t limit, const char *what)
{
    uint32_t count = wasm_read_count(d->reader, limit, what);
    for (uint32_t i = 0; i < count; i++)
        vector_push(d->scratch, &d->words, wasm_read_value_type(d->module, d->reader));
    return count;
}

static void read_fields(decoder *d, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        value_type type = is_packed(peek_byte(d->reader))
                              ? read_byte(d->reader)
                              : wasm_read_value_type(d->module, d->reader);
        vector_push(d->scratch, &d->words, type | (wasm_decode_mutability(d) ? TYPE_MUTABLE : 0));
    }
}

static void read_composite(decoder *d, defined_type *type)
{
    uint8_t form = read_byte(d->reader);
    d->words.count = 0;
    switch (form) {
    case FUNCTION_TYPE:
        type->kind = HEAP_FUNC;
        type->function.parameters.count = read_value_types(d, WASM_MAX_PARAMETERS, "parameters");
        type->function.results.count = read_value_types(d, WASM_MAX_RESULTS, "results");
        break;
    case STRUCT_TYPE:
        type->kind = HEAP_STRUCT;
        read_fields(d, wasm_read_count(d->reader, WASM_MAX_FIELDS, "fields"));
        break;
    case ARRAY_TYPE:
        type->kind = HEAP_ARRAY;
        read_fields(d, 1);
        break;
    case CONTINUATION_TYPE:
        reader_refuse(d->reader, "stack switching");
    default:
        reader_invalid(d->reader, "malformed definition type 0x%02x", form);
    }
}

static void read_supertype(decoder *d, defined_type *type)
{
    uint32_t count = read_u32(d->reader);
    if (count == 0)
        return;
    if (count > 1)
        reader_invalid(d->reader, "sub type %u has more than one super type", type->index);
    uint32_t index = read_index(d->reader, d->module->type_numbers.count, "type");
    if (index >= type->index)
        reader_invalid(d->reader, "forward use of type %u in sub type definition", index);
    type->supertype = d->module->type_numbers.items[index];
    uint8_t depth = d->module->types.items[type->supertype].depth;
    if (depth == WASM_MAX_SUBTYPING_DEPTH)
        wasm_fail(d->reader->source, d->reader->next - 1, WEFT_LIMIT,
                  "type %u has too many super types: the limit is %d", type->index,
                  WASM_MAX_SUBTYPING_DEPTH);
    type->depth = depth + 1;
}

/* Gives its fields, in which references to later types still lack their codes. */
static value_type *read_subtype(decoder *d, defined_type *type)
{
    uint8_t form = peek_byte(d->reader);
    type->is_final = form != SUBTYPE;
    if (form == SUBTYPE || form == FINAL_SUBTYPE) {
        read_byte(d->reader);
        read_supertype(d, type);
    }
    read_composite(d, type);
    value_type *fields = arena_copy(d->memory, d->words.items, d->words.count * sizeof *fields);
    type->fields = (type_list){fields, d->words.count};
    return fields;
}

static void fill_in_codes(const defined_type *types, value_type *fields, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (names_defined_type(fields[i]))
            fields[i] |= types[type_number(fields[i])].kind;
    }
}

/* Adds `count` types to the module, with new numbers. */
static void read_group(decoder *d, uint32_t count)
{
    weft_wasm_module *module = d->module;
    uint32_t first = module->types.count;
    for (uint32_t i = 0; i < count; i++) {
        vector_push(d->memory, &module->types,
                    (defined_type){.index = module->type_numbers.count,
                                   .supertype = NO_INDEX,
                                   .group_size = i == 0 ? count : 0});
        vector_push(d->memory, &module->type_numbers, first + i);
    }
    defined_type *group = module->types.items + first;
    value_type **fields = arena_array(d->scratch, value_type *, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = read_subtype(d, &group[i]);
    for (uint32_t i = 0; i < count; i++)
        fill_in_codes(module->types.items, fields[i], group[i].fields.count);
}

/* ---- Completing and checking ---- */

static weft_wasm_signature public_signature(decoder *d, const defined_type *type)
{
    weft_wasm_type *types = arena_array(d->memory, weft_wasm_type, type->fields.count);
    for (uint32_t i = 0; i < type->fields.count; i++)
        types[i] = wasm_top_type(type->fields.types[i]);
    uint32_t count = type->function.parameters.count;
    return (weft_wasm_signature){types, count, types + count, type->function.results.count};
}

static void complete(decoder *d, defined_type *type)
{
    type->has_defaults = true;
    for (uint32_t i = 0; i < type->fields.count; i++) {
        type->has_defaults &= is_nullable(type->fields.types[i]);
        type->has_references |= is_managed(type->fields.types[i]);
    }
    if (type->kind == HEAP_STRUCT)
        wasm_lay_out_fields(d->memory, type, type->fields);
    if (type->kind != HEAP_FUNC) {
        d->module->has_objects = true;
        return;
    }
    type->function.parameters.types = type->fields.types;
    type->function.results.types = type->fields.types + type->function.parameters.count;
    type->signature = public_signature(d, type);
    if (type->group_size == 1 && type->is_final && type->supertype == NO_INDEX)
        type->key = wasm_spell_key(type->function);
}

static bool extends(const defined_type *types, const defined_type *type, const defined_type *above)
{
    if (type->kind != above->kind || type->fields.count < above->fields.count)
        return false;
    if (type->kind == HEAP_FUNC)
        return wasm_all_match(types, above->function.parameters, type->function.parameters) &&
               wasm_all_match(types, type->function.results, above->function.results);
    for (uint32_t i = 0; i < above->fields.count; i++) {
        value_type field = type->fields.types[i];
        value_type wanted = above->fields.types[i];
        if (field != wanted &&
            ((field | wanted) & TYPE_MUTABLE || !wasm_matches(types, field, wanted)))
            return false;
    }
    return true;
}

static void check_supertype(const decoder *d, const defined_type *type)
{
    if (type->supertype == NO_INDEX)
        return;
    const defined_type *above = &d->module->types.items[type->supertype];
    if (above->is_final)
        reader_invalid(d->reader, "sub type %u has final super type %u", type->index, above->index);
    if (!extends(d->module->types.items, type, above))
        reader_invalid(d->reader, "sub type %u does not match super type %u", type->index,
                       above->index);
}

/* The first number of the earliest group that is equivalent to the one at `first`. */
static uint32_t find_equivalent(decoder *d, uint32_t first)
{
    wasm_spell_group(d->scratch, &d->words, d->module->types.items, first, NULL);
    size_t size = d->words.count * sizeof *d->words.items;
    const char *spelling = arena_copy(d->scratch, d->words.items, size);
    uint32_t *known = string_map_at(d->scratch, &d->groups, spelling, size);
    if (*known == NO_INDEX)
        *known = first;
    return *known;
}

void wasm_decode_recursion_group(decoder *d)
{
    weft_wasm_module *module = d->module;
    uint32_t count = 1;
    if (peek_byte(d->reader) == RECURSION_GROUP) {
        read_byte(d->reader);
        count = wasm_read_count(d->reader, WASM_MAX_TYPES, "types in a recursion group");
    }
    if (count > WASM_MAX_TYPES - module->type_numbers.count)
        wasm_fail(d->reader->source, d->reader->next, WEFT_LIMIT, "too many types: the limit is %d",
                  WASM_MAX_TYPES);
    if (count == 0)
        return;

    uint32_t first = module->types.count;
    read_group(d, count);
    uint32_t equivalent = find_equivalent(d, first);
    if (equivalent != first) {
        module->types.count = first;
        for (uint32_t i = 0; i < count; i++)
            module->type_numbers.items[module->type_numbers.count - count + i] = equivalent + i;
        return;
    }
    for (uint32_t i = first; i < first + count; i++)
        complete(d, &module->types.items[i]);
    for (uint32_t i = first; i < first + count; i++)
        check_supertype(d, &module->types.items[i]);
}
