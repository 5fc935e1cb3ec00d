/* Reads value types, the definitions of types, and their uses. */
#include "wasm/text/read/assembler.h"

enum { SIGN_OF_CODES = 0x80 };

/* ---- Value types ---- */

static const wat_type_spelling *find_type(const wat_lexer *lexer)
{
    for (const wat_type_spelling *type = wat_types; type->code; type++) {
        if (wat_is(lexer, WAT_WORD, type->keyword))
            return type;
    }
    return NULL;
}

bool wat_at_reference_type(const wat_lexer *lexer)
{
    const wat_type_spelling *type = find_type(lexer);
    return type ? type->heap != NULL : wat_is(lexer, WAT_OPEN, "ref");
}

int64_t wat_read_heap_type(wat_assembler *a)
{
    if (wat_at_index(a->lexer))
        return wat_read_index(a, SPACE_TYPE);
    for (const wat_type_spelling *type = wat_types; type->code; type++) {
        if (type->heap && wat_accept(a->lexer, WAT_WORD, type->heap))
            return type->code - SIGN_OF_CODES;
    }
    wat_unexpected(a->lexer, "a heap type");
}

static wat_value_type read_storage_type(wat_assembler *a, bool may_be_packed)
{
    if (wat_accept(a->lexer, WAT_OPEN, "ref")) {
        wat_value_type type = {.code =
                                   wat_accept(a->lexer, WAT_WORD, "null") ? WAT_REF_NULL : WAT_REF};
        type.heap = wat_read_heap_type(a);
        wat_close(a->lexer);
        return type;
    }
    const wat_type_spelling *type = find_type(a->lexer);
    if (!type || (!may_be_packed && (type->code == WAT_I8 || type->code == WAT_I16)))
        wat_unexpected(a->lexer, "a value type");
    wat_advance(a->lexer);
    return type->heap ? (wat_value_type){WAT_REF_NULL, type->code - SIGN_OF_CODES}
                      : (wat_value_type){type->code, 0};
}

wat_value_type wat_read_value_type(wat_assembler *a)
{
    return read_storage_type(a, false);
}

wat_value_type wat_read_reference_type(wat_assembler *a)
{
    if (!wat_at_reference_type(a->lexer))
        wat_unexpected(a->lexer, "a reference type");
    return wat_read_value_type(a);
}

/* Always in the shortest form, so that equal types have equal bytes. */
void wat_emit_value_type(wat_fragment *to, wat_value_type type)
{
    if (type.code != WAT_REF_NULL || type.heap >= 0)
        emit_byte(to, type.code);
    if (type.code == WAT_REF_NULL || type.code == WAT_REF)
        wat_emit_signed(to, type.heap);
}

void wat_read_mutable_type(wat_assembler *a, wat_fragment *to, bool may_be_packed)
{
    bool is_mutable = wat_accept(a->lexer, WAT_OPEN, "mut");
    wat_emit_value_type(to, read_storage_type(a, may_be_packed));
    emit_byte(to, is_mutable);
    if (is_mutable)
        wat_close(a->lexer);
}

/* ---- Lists of types ---- */

/* A list has one item with a name, or any number without. */
static wat_fragment *read_lists(wat_assembler *a, const char *keyword, wat_scope *scope,
                                wat_space space)
{
    wat_lexer *lexer = a->lexer;
    wat_fragment *types = cleared(&a->type_list);
    while (wat_accept(lexer, WAT_OPEN, keyword)) {
        bool is_named = scope && wat_at_binding(lexer);
        if (is_named)
            wat_bind(a, scope, space);
        for (uint32_t count = 0; is_named ? count == 0 : !wat_at_close(lexer); count++) {
            if (space == SPACE_FIELD)
                wat_read_mutable_type(a, types, true);
            else
                wat_emit_value_type(types, wat_read_value_type(a));
            types->item_count++;
            if (scope && !is_named)
                scope->count++;
        }
        wat_close(lexer);
    }
    return types;
}

wat_fragment *wat_read_type_lists(wat_assembler *a, const char *keyword, wat_scope *locals)
{
    return read_lists(a, keyword, locals, SPACE_LOCAL);
}

/* Into `a->signature`. Gives the number of parameters, and leaves the results in `a->type_list`. */
static uint32_t read_signature(wat_assembler *a, wat_scope *locals)
{
    wat_emit_vector(cleared(&a->signature), wat_read_type_lists(a, "param", locals));
    uint32_t parameter_count = a->type_list.item_count;
    wat_emit_vector(&a->signature, wat_read_type_lists(a, "result", NULL));
    return parameter_count;
}

/* ---- Definitions ---- */

static wat_defined_type emit_function_type(wat_assembler *a, wat_fragment *to,
                                           uint32_t parameter_count)
{
    emit_byte(to, WAT_FUNC);
    wat_emit_fragment(to, &a->signature);
    byte_vector kept = a->signature.bytes;
    kept.items = arena_copy(a->memory, kept.items, kept.count);
    return (wat_defined_type){.signature = kept, .parameter_count = parameter_count};
}

static void read_composite_type(wat_assembler *a, wat_fragment *to)
{
    wat_defined_type type = {0};
    if (wat_accept(a->lexer, WAT_OPEN, "func")) {
        type = emit_function_type(a, to, read_signature(a, &(wat_scope){0}));
    } else if (wat_accept(a->lexer, WAT_OPEN, "struct")) {
        type.fields = arena_zeroed(a->memory, wat_scope, 1);
        emit_byte(to, WAT_STRUCT);
        wat_emit_vector(to, read_lists(a, "field", type.fields, SPACE_FIELD));
    } else if (wat_accept(a->lexer, WAT_OPEN, "array")) {
        emit_byte(to, WAT_ARRAY);
        wat_read_mutable_type(a, to, true);
    } else {
        wat_unexpected(a->lexer, "'(func', '(struct' or '(array'");
    }
    wat_close(a->lexer);
    vector_push(a->memory, &a->types, type);
}

/* Gives whether it is final and has no supertypes. */
static bool read_subtype(wat_assembler *a, wat_fragment *to)
{
    wat_read_binding(a->lexer);
    if (!wat_accept(a->lexer, WAT_OPEN, "sub")) {
        read_composite_type(a, to);
        return true;
    }
    bool is_final = wat_accept(a->lexer, WAT_WORD, "final");
    wat_fragment *supertypes = cleared(&a->list);
    for (; wat_at_index(a->lexer); supertypes->item_count++)
        wat_emit_unsigned(supertypes, wat_read_index(a, SPACE_TYPE));
    bool is_plain = is_final && supertypes->item_count == 0;
    if (!is_plain) {
        emit_byte(to, is_final ? WAT_SUB_FINAL : WAT_SUB);
        wat_emit_vector(to, supertypes);
    }
    read_composite_type(a, to);
    wat_close(a->lexer);
    return is_plain;
}

/* Lets the latest type stand for its signature, unless an earlier one does. */
static void offer_signature(wat_assembler *a)
{
    byte_vector signature = vector_last(&a->types).signature;
    uint32_t *first =
        string_map_at(a->memory, &a->signatures, (const char *)signature.items, signature.count);
    *first = MIN(*first, a->types.count - 1);
}

void wat_read_type_field(wat_assembler *a, wat_token open)
{
    wat_fragment *section = begin_item(&a->sections[WAT_TYPES], open);
    bool is_plain = false;
    if (wat_spells(open, "type")) {
        is_plain = read_subtype(a, section);
    } else {
        wat_fragment *group = cleared(&a->body);
        while (wat_is(a->lexer, WAT_OPEN, "type")) {
            is_plain = read_subtype(a, begin_item(group, wat_advance(a->lexer)));
            wat_close(a->lexer);
        }
        is_plain &= group->item_count == 1;
        emit_byte(section, WAT_REC);
        wat_emit_vector(section, group);
    }
    if (is_plain)
        offer_signature(a);
}

/* ---- Uses ---- */

static uint32_t find_or_add_signature(wat_assembler *a, wat_token at, uint32_t parameter_count)
{
    const byte_vector *bytes = &a->signature.bytes;
    uint32_t index = string_map_get(&a->signatures, (const char *)bytes->items, bytes->count);
    if (index != NO_INDEX)
        return index;
    wat_fragment *section = begin_item(&a->sections[WAT_TYPES], at);
    vector_push(a->memory, &a->types, emit_function_type(a, section, parameter_count));
    offer_signature(a);
    return a->types.count - 1;
}

uint32_t wat_read_type_use(wat_assembler *a, wat_scope *locals)
{
    wat_token at = a->lexer->token;
    if (!wat_accept(a->lexer, WAT_OPEN, "type"))
        return find_or_add_signature(a, at, read_signature(a, locals));

    uint32_t index = wat_read_index(a, SPACE_TYPE);
    wat_close(a->lexer);
    bool is_spelled = read_signature(a, locals) > 0 || a->type_list.item_count > 0;
    if (index >= a->types.count) {
        if (is_spelled && a->has_all_types)
            wat_fail(a->lexer, at, "unknown type %u", index);
        a->awaits_later_types = true;
        return index;
    }

    const wat_defined_type *type = &a->types.items[index];
    const byte_vector *bytes = &a->signature.bytes;
    if (is_spelled && (bytes->count != type->signature.count ||
                       memcmp(bytes->items, type->signature.items, bytes->count) != 0))
        wat_fail(a->lexer, at, "inline function type differs from type %u", index);
    if (locals)
        locals->count = type->parameter_count;
    return index;
}

void wat_read_block_type(wat_assembler *a, wat_fragment *to)
{
    wat_token at = a->lexer->token;
    if (wat_is(a->lexer, WAT_OPEN, "type")) {
        wat_emit_signed(to, wat_read_type_use(a, NULL));
        return;
    }
    uint32_t parameter_count = read_signature(a, NULL);
    const wat_fragment *results = &a->type_list;
    if (parameter_count > 0 || results->item_count > 1)
        wat_emit_signed(to, find_or_add_signature(a, at, parameter_count));
    else if (results->item_count == 1)
        wat_emit_fragment(to, results);
    else
        emit_byte(to, WAT_EMPTY_BLOCK);
}
