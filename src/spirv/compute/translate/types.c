/* Types. One that weft cannot run is refused only when the shader uses it. */
#include "spirv/compute/translate/translator.h"

#include "base/text.h"
#include "spirv/operands.h"

/* The universal limit on nested structures, here applied to arrays too. It bounds recursion. */
enum { DEEPEST = 255 };

static const struct {
    uint16_t opcode;
    const char *needs;
} opaque_types[] = {
    {SpvOpTypeSampler, "samplers"},
    {SpvOpTypeSampledImage, "samplers"},
    {SpvOpTypeAccelerationStructureKHR, "ray tracing"},
    {SpvOpTypeRayQueryKHR, "ray tracing"},
};

/* Its pointee is added when its declaration is reached. */
static data_type *pointer_type_new(translator *t, const spirv_instruction *pointer)
{
    data_type *type = arena_array(t->memory, data_type, 1);
    *type = (data_type){pointer->result, FORM_POINTER, .scalar_count = 1,
                        .storage_class = pointer->operands[0]};
    if (type->storage_class == SpvStorageClassPhysicalStorageBuffer ||
        type->storage_class == SpvStorageClassStorageBuffer ||
        type->storage_class == SpvStorageClassWorkgroup)
        type->kinds = type->kind = KIND_I64;
    return type;
}

/* A pointer may be named before its declaration. */
static data_type *declared_type(translator *t, spirv_id id)
{
    const spirv_instruction *pointer = spirv_definition_as(t->module, id, SpvOpTypePointer);
    if (!t->ids[id].type && pointer)
        t->ids[id].type = pointer_type_new(t, pointer);
    require(t, t->ids[id].type, "a type is expected");
    return t->ids[id].type;
}

const data_type *type_named(translator *t, spirv_id id)
{
    const data_type *type = declared_type(t, id);
    if (type->needs)
        refuse(t, type->needs);
    return type;
}

const data_type *result_type(translator *t)
{
    return type_named(t, t->at->type);
}

bool is_of(const data_type *type, uint32_t kinds)
{
    return (type->form == FORM_SCALAR || type->form == FORM_VECTOR) && type->kind & kinds;
}

const data_type *part_type(translator *t, const data_type *whole, uint32_t index)
{
    require(t, index < whole->length, "an index names no part of its composite");
    return whole->form == FORM_STRUCT ? whole->members[index].type : whole->element;
}

uint32_t part_start(const data_type *whole, uint32_t index)
{
    return whole->form == FORM_STRUCT ? whole->members[index].first_scalar
                                      : index * whole->element->scalar_count;
}

static void make_scalar(data_type *type, scalar_kind kind)
{
    type->form = FORM_SCALAR;
    type->kinds = type->kind = kind;
    type->scalar_count = 1;
}

static void make_number(translator *t, data_type *type, uint32_t family)
{
    for_each_bit (bit, family)
        if (bits_of_kind(1U << bit) == literal(t, 0))
            make_scalar(type, 1U << bit);
    if (!type->kind)
        type->needs = "numbers of an unusual width";
    if (family == FLOATS && t->operand_count > 1)
        type->needs = "floats that are not IEEE's";
}

static const data_type *include(translator *t, data_type *whole, spirv_id id, uint64_t count)
{
    const data_type *part = declared_type(t, id);
    require(t, part->needs || part->form >= FORM_SCALAR, "a part is of a type that has no values");
    if (!whole->needs)
        whole->needs = part->needs                ? part->needs
                       : part->form == FORM_IMAGE ? "arrays of images"
                       : part->form == FORM_POINTER && !part->kind
                           ? "variable pointers into another storage class"
                           : NULL;
    uint64_t total = whole->scalar_count + MIN(count, MOST_BYTES) * part->scalar_count;
    whole->scalar_count = (uint32_t)MIN(total, MOST_BYTES);
    whole->kinds |= part->kinds;
    whole->has_array |= part->has_array;
    whole->is_unsized |= part->is_unsized;
    whole->depth = MAX(whole->depth, part->depth + 1);
    if (whole->depth > DEEPEST)
        past_limit(t, "the nesting of types", DEEPEST);
    return part;
}

static void make_sequence(translator *t, data_type *type, type_form form, uint64_t length)
{
    type->form = form;
    type->length = (uint32_t)MIN(length, UINT32_MAX);
    type->element = include(t, type, literal(t, 0), length);
    type->has_array |= form == FORM_ARRAY;
}

static void make_vector(translator *t, data_type *type, type_form form)
{
    make_sequence(t, type, form, literal(t, 1));
    type->kind = type->element->kind;
    if (type->length > MOST_COMPONENTS)
        type->needs = "vectors of more than four components";
}

/* Names the specialization constants from which the length is computed. */
static _Noreturn void refuse_empty_array(translator *t, spirv_id length)
{
    enum { MOST_NAMED = 8 };
    text_buffer causes = {0};
    uint32_t count = 0;
    bitset is_seen = bitset_new(t->memory, t->module->definitions.count);
    index_vector found = {0};
    vector_push(t->memory, &found, length);
    for (uint32_t i = 0; i < found.count && count < MOST_NAMED; i++) {
        uint32_t spec_id = decoration(t, found.items[i], SpvDecorationSpecId);
        if (spec_id != NO_INDEX)
            text_print(t->memory, &causes, "%s specialization constant %u (%s)",
                       count++ ? "," : "; it comes from", spec_id,
                       spirv_id_name(t->module, found.items[i]));
        for_each_id (id, t->module, spirv_definition(t->module, found.items[i]))
            if (spirv_is_constant(&t->facts, *id) && bitset_insert(is_seen, *id))
                vector_push(t->memory, &found, *id);
    }
    spirv_fail(&t->p->failure, t->at, "%s is 0, and so cannot be the length of an array%s",
               spirv_id_name(t->module, length), count ? causes.items : "");
}

static void make_array(translator *t, data_type *type)
{
    type->needs = t->ids[literal(t, 1)].needs;
    uint64_t length = type->needs ? 1 : constant_named(t, literal(t, 1));
    if (length == 0)
        refuse_empty_array(t, literal(t, 1));
    make_sequence(t, type, FORM_ARRAY, length);
}

static void make_struct(translator *t, data_type *type)
{
    member *members = arena_array(t->memory, member, t->operand_count);
    for (uint32_t i = 0; i < t->operand_count; i++) {
        members[i].first_scalar = type->scalar_count;
        members[i].type = include(t, type, t->operands[i], 1);
    }
    type->form = FORM_STRUCT;
    type->length = t->operand_count;
    type->members = members;
}

static const char *needs_of_opaque(uint32_t opcode)
{
    for (uint32_t i = 0; i < COUNT_OF(opaque_types); i++) {
        if (opaque_types[i].opcode == opcode)
            return opaque_types[i].needs;
    }
    return spirv_opcode_name(opcode);
}

void translate_type(translator *t)
{
    data_type *type = arena_zeroed(t->memory, data_type, 1);
    type->id = t->at->result;
    switch (t->opcode) {
    case SpvOpTypeVoid:
        type->form = FORM_VOID;
        break;
    case SpvOpTypeBool:
        make_scalar(type, KIND_BOOL);
        break;
    case SpvOpTypeInt:
        make_number(t, type, INTEGERS);
        break;
    case SpvOpTypeFloat:
        make_number(t, type, FLOATS);
        break;
    case SpvOpTypeVector:
        make_vector(t, type, FORM_VECTOR);
        break;
    case SpvOpTypeMatrix:
        make_vector(t, type, FORM_MATRIX);
        break;
    case SpvOpTypeArray:
        make_array(t, type);
        break;
    case SpvOpTypeRuntimeArray:
        make_sequence(t, type, FORM_ARRAY, 0);
        type->is_unsized = true;
        break;
    case SpvOpTypeStruct:
        make_struct(t, type);
        break;
    case SpvOpTypePointer:
        type = declared_type(t, type->id);
        type->element = declared_type(t, literal(t, 1));
        type->needs = type->element->needs;
        break;
    case SpvOpTypeImage:
        type->form = FORM_IMAGE;
        type->needs = image_needs(t->at);
        break;
    case SpvOpTypeFunction:
        break;
    default:
        type->needs = needs_of_opaque(t->opcode);
    }
    t->ids[type->id].type = type;
}
