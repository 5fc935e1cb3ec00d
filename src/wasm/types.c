/* Subtyping, equivalence and layout of types. */
#include "wasm/types.h"

weft_wasm_type wasm_top_type(value_type type)
{
    switch (type_code(type)) {
    case HEAP_FUNC:
    case HEAP_NOFUNC:
        return WEFT_WASM_FUNCREF;
    case HEAP_EXTERN:
    case HEAP_NOEXTERN:
        return WEFT_WASM_EXTERNREF;
    case HEAP_EXN:
    case HEAP_NOEXN:
        return WEFT_WASM_EXNREF;
    default:
        return is_reference_type(type) ? WEFT_WASM_ANYREF : unpacked(type);
    }
}

bool wasm_is_public_type(weft_wasm_type type)
{
    return is_reference_type(type) ? wasm_top_type(type) == type
                                   : type >= WEFT_WASM_V128 && type <= WEFT_WASM_I32;
}

uint32_t wasm_type_size(value_type type)
{
    switch (type_code(type)) {
    case PACKED_I8:
        return 1;
    case PACKED_I16:
        return 2;
    case WEFT_WASM_I32:
    case WEFT_WASM_F32:
        return 4;
    case WEFT_WASM_V128:
        return 16;
    default:
        return 8;
    }
}

/* ---- Subtyping ---- */

bool wasm_may_match(value_type a, value_type b)
{
    if (!is_reference_type(a) || !is_reference_type(b))
        return a == b;
    if (is_nullable(a) && !is_nullable(b))
        return false;
    if (type_code(a) == HEAP_BOTTOM)
        return true;
    if (wasm_top_type(a) != wasm_top_type(b))
        return false;
    if (is_bottom_type(a) || or_null(b) == wasm_top_type(b))
        return true;
    if (type_code(b) == HEAP_EQ)
        return type_code(a) != HEAP_ANY;
    return type_code(a) == type_code(b) && (names_defined_type(a) || !names_defined_type(b));
}

bool wasm_matches(const defined_type *types, value_type a, value_type b)
{
    if (!wasm_may_match(a, b))
        return false;
    if (!names_defined_type(a) || !names_defined_type(b))
        return true;
    uint32_t number = type_number(a);
    while (types[number].depth > types[type_number(b)].depth)
        number = types[number].supertype;
    return number == type_number(b);
}

bool wasm_all_match(const defined_type *types, type_list a, type_list b)
{
    bool match = a.count == b.count;
    for (uint32_t i = 0; i < a.count && match; i++)
        match = a.types[i] == b.types[i] || wasm_matches(types, a.types[i], b.types[i]);
    return match;
}

/* ---- Equivalence ---- */

/* Each type is an octal digit from 1 to 7. The others have none. */
static type_key append_digits(type_key key, type_list list)
{
    for (uint32_t i = 0; i < list.count && key != NO_KEY; i++) {
        value_type type = list.types[i];
        if (type == WEFT_WASM_FUNCREF || type == WEFT_WASM_EXTERNREF)
            key = key * 8 + 6 + type % 2;
        else
            key = is_reference_type(type) ? NO_KEY : key * 8 + 0x80 - type;
    }
    return key;
}

/* A zero stands before the results, if there are any. So no key ends in zero, as addresses do. */
type_key wasm_spell_key(function_type type)
{
    enum { MAX_DIGITS = 19 };
    if (type.parameters.count + type.results.count > MAX_DIGITS)
        return NO_KEY;
    type_key key = append_digits(1, type.parameters);
    return type.results.count ? append_digits(key * 8, type.results) : key;
}

static void spell_type(arena *memory, index_vector *words, value_type type, uint32_t first,
                       const type_key *keys)
{
    enum { IN_GROUP = 1 << TYPE_NUMBER_SHIFT, EARLIER = 2 << TYPE_NUMBER_SHIFT };
    if (!names_defined_type(type)) {
        vector_push(memory, words, type);
        return;
    }
    uint32_t number = type_number(type);
    uint64_t name = number >= first ? number - first : keys ? keys[number] : number;
    vector_push(memory, words, type % IN_GROUP | (number >= first ? IN_GROUP : EARLIER));
    vector_push(memory, words, (uint32_t)name);
    vector_push(memory, words, (uint32_t)(name >> 32));
}

void wasm_spell_group(arena *memory, index_vector *words, const defined_type *types, uint32_t first,
                      const type_key *keys)
{
    words->count = 0;
    for (uint32_t i = first; i < first + types[first].group_size; i++) {
        const defined_type *type = &types[i];
        bool is_root = type->supertype == NO_INDEX;
        vector_push(memory, words, type->function.parameters.count << 1 | type->is_final);
        vector_push(memory, words, type->fields.count);
        spell_type(memory, words,
                   is_root ? type->kind : defined_reference(type->kind, type->supertype), first,
                   keys);
        for (uint32_t field = 0; field < type->fields.count; field++)
            spell_type(memory, words, type->fields.types[field], first, keys);
    }
}

/* ---- Layout ---- */

/* A field goes into the last gap that alignment left, or else at the end. So its place depends only
 * on the fields before it, and a subtype agrees with its supertype. */
void wasm_lay_out_fields(arena *memory, defined_type *type, type_list fields)
{
    uint32_t *offsets = arena_array(memory, uint32_t, fields.count);
    uint32_t end = OBJECT_HEADER_SIZE;
    uint32_t gap = 0;
    uint32_t gap_end = 0;
    for (uint32_t i = 0; i < fields.count; i++) {
        uint32_t size = wasm_type_size(fields.types[i]);
        uint32_t alignment = MIN(size, (uint32_t)sizeof(uint64_t));
        offsets[i] = (uint32_t)align_up(gap, alignment);
        if (offsets[i] + size <= gap_end) {
            gap = offsets[i] + size;
            continue;
        }
        offsets[i] = (uint32_t)align_up(end, alignment);
        if (offsets[i] > end) {
            gap = end;
            gap_end = offsets[i];
        }
        end = offsets[i] + size;
    }
    type->offsets = offsets;
    type->size = (uint32_t)align_up(MAX(end, OBJECT_HEADER_SIZE + 1), sizeof(uint64_t));
}
