/* Makes types canonical across the modules of a store, as decode/groups.c does within a module.
 * What a store keeps of a type is a copy, which does not depend on the module that brought it. */
#include "wasm/instance.h"

bool wasm_key_matches(type_key a, type_key b)
{
    const runtime_type *below = type_of_key(a);
    const runtime_type *above = type_of_key(b);
    return a == b ||
           (below && above && below->depth > above->depth && below->supertypes[above->depth] == b);
}

bool wasm_exact_matches(exact_type a, exact_type b)
{
    return wasm_may_match(a.type, b.type) &&
           (a.key == NO_KEY || b.key == NO_KEY || wasm_key_matches(a.key, b.key));
}

static runtime_type *blank_type(arena *memory, uint8_t kind, uint32_t depth)
{
    size_t size = sizeof(runtime_type) + MAX(depth + 1, LEAST_SUPERTYPES) * sizeof(type_key);
    runtime_type *type = arena_allocate_filled(memory, size, 0);
    type->kind = kind;
    type->depth = depth;
    type->supertypes[depth] = (uintptr_t)type;
    return type;
}

static void copy_fields(arena *memory, runtime_type *type, const defined_type *model,
                        const type_key *keys)
{
    uint32_t count = model->fields.count;
    exact_type *fields = arena_array(memory, exact_type, count);
    uint32_t *references = arena_array(memory, uint32_t, model->has_references ? count : 0);
    for (uint32_t i = 0; i < count; i++) {
        fields[i] = exact_type_of(keys, model->fields.types[i]);
        fields[i].offset = model->offsets ? model->offsets[i] : 0;
        if (model->offsets && is_managed(fields[i].type))
            references[type->reference_count++] = fields[i].offset;
    }
    type->size = model->size;
    type->field_count = count;
    type->fields = fields;
    type->references = references;
}

runtime_type *wasm_unique_type(weft_wasm_store *store, uint8_t kind, const defined_type *model,
                               const type_key *keys)
{
    runtime_type *type = blank_type(&store->memory, kind, 0);
    copy_fields(&store->memory, type, model, keys);
    return type;
}

runtime_type *wasm_sibling_type(weft_wasm_store *store, const runtime_type *first)
{
    runtime_type *type = blank_type(&store->memory, first->kind, 0);
    *type = *first;
    return type;
}

/* Gives where `store->types` has the first of them. */
static uint32_t add_group(weft_wasm_store *store, const defined_type *types, uint32_t first,
                          type_key *keys)
{
    uint32_t start = store->types.count;
    uint32_t count = types[first].group_size;
    for (uint32_t i = first; i < first + count; i++) {
        runtime_type *type = blank_type(&store->memory, types[i].kind, types[i].depth);
        if (type->depth)
            memcpy(type->supertypes, type_of_key(keys[types[i].supertype])->supertypes,
                   type->depth * sizeof(type_key));
        vector_push(&store->memory, &store->types, type);
        keys[i] = (uintptr_t)type;
    }
    for (uint32_t i = 0; i < count; i++)
        copy_fields(&store->memory, store->types.items[start + i], &types[first + i], keys);
    return start;
}

static void register_group(weft_wasm_store *store, const defined_type *types, uint32_t first,
                           type_key *keys)
{
    wasm_spell_group(&store->memory, &store->spelling, types, first, keys);
    size_t size = store->spelling.count * sizeof *store->spelling.items;
    uint32_t start = string_map_get(&store->groups, (const char *)store->spelling.items, size);
    if (start == NO_INDEX) {
        start = add_group(store, types, first, keys);
        const char *kept = arena_copy(&store->memory, store->spelling.items, size);
        *string_map_at(&store->memory, &store->groups, kept, size) = start;
    }
    for (uint32_t i = 0; i < types[first].group_size; i++)
        keys[first + i] = (uintptr_t)store->types.items[start + i];
}

void wasm_register_types(weft_wasm_store *store, const defined_type *types, uint32_t count,
                         type_key *keys)
{
    for (uint32_t first = 0; first < count; first += types[first].group_size) {
        keys[first] = types[first].key;
        if (keys[first] == NO_KEY)
            register_group(store, types, first, keys);
    }
}

defined_type wasm_host_type(weft_wasm_store *store, weft_wasm_signature signature)
{
    uint32_t split = signature.parameter_count;
    uint32_t count = split + signature.result_count;
    value_type *fields = arena_array(&store->memory, value_type, count);
    weft_wasm_type *shown = arena_array(&store->memory, weft_wasm_type, count);
    defined_type type = {
        .kind = HEAP_FUNC,
        .is_final = true,
        .supertype = NO_INDEX,
        .group_size = 1,
        .fields = {fields, count},
        .function = {{fields, split}, {fields + split, signature.result_count}},
        .signature = {shown, split, shown + split, signature.result_count},
    };
    for (uint32_t i = 0; i < count; i++) {
        shown[i] = i < split ? signature.parameters[i] : signature.results[i - split];
        fields[i] = shown[i];
        type.has_references |= is_managed(fields[i]);
    }
    type.key = wasm_spell_key(type.function);
    type_key key;
    wasm_register_types(store, &type, 1, &key);
    type.key = key;
    return type;
}
