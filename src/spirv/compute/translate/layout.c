/* Where the parts of a variable lie: as decorations declare in a buffer, and packed elsewhere. */
#include "spirv/compute/translate/translator.h"

static bool is_declared(location where)
{
    return where.object->unit == 0;
}

static uint32_t declared_size(translator *t, uint32_t size, const char *complaint)
{
    require(t, size != NO_INDEX, complaint);
    if (size > MOST_BYTES)
        past_limit(t, "an offset or a stride", MOST_BYTES);
    return size;
}

location member_location(translator *t, location whole, uint32_t index)
{
    spirv_id id = whole.type->id;
    location part = whole;
    part.type = part_type(t, whole.type, index);
    if (!is_declared(whole)) {
        part.offset += (uint64_t)part_start(whole.type, index) * whole.object->unit;
        return part;
    }
    part.offset += declared_size(t, member_decoration(t, id, index, SpvDecorationOffset),
                                 "a member of a block has no Offset");
    part.matrix_stride = member_decoration(t, id, index, SpvDecorationMatrixStride);
    part.is_row_major = spirv_member_decoration(&t->facts, id, index, SpvDecorationRowMajor);
    part.is_volatile |=
        spirv_member_decoration(&t->facts, id, index, SpvDecorationVolatile) != NULL;
    return part;
}

/* The first element, and the distance to the next. */
location element_location(translator *t, location whole, uint32_t *stride)
{
    const data_type *type = whole.type;
    require(t, type->element && type->form != FORM_POINTER, "there are more indices than parts");
    location part = whole;
    part.type = type->element;
    if (!is_declared(whole)) {
        *stride = part.type->scalar_count * whole.object->unit;
    } else if (type->form == FORM_ARRAY) {
        *stride = declared_size(t, decoration(t, type->id, SpvDecorationArrayStride),
                                "an array in a block has no ArrayStride");
    } else if (type->form == FORM_MATRIX) {
        uint32_t major =
            declared_size(t, whole.matrix_stride, "a matrix in a block has no MatrixStride");
        *stride = whole.is_row_major ? size_of_kind(type->kind) : major;
        part.component_stride = whole.is_row_major ? major : 0;
    } else {
        *stride = whole.component_stride ? whole.component_stride : size_of_kind(type->kind);
    }
    return part;
}

/* Recursion is as deep as the type, which has a limit. */
static void list_scalars(translator *t, location whole, scalar_place *places)
{
    const data_type *type = whole.type;
    spend(t, 1);
    if (type->form == FORM_SCALAR || type->form == FORM_POINTER) {
        if (whole.offset > MOST_BYTES)
            past_limit(t, "an offset", MOST_BYTES);
        *places = (scalar_place){type->kind, (uint32_t)whole.offset};
    } else if (type->form == FORM_STRUCT) {
        for (uint32_t i = 0; i < type->length; i++)
            list_scalars(t, member_location(t, whole, i), places + part_start(type, i));
    } else if (type->scalar_count) {
        uint32_t stride;
        location part = element_location(t, whole, &stride);
        for (uint32_t i = 0; i < type->length; i++, part.offset += stride)
            list_scalars(t, part, places + part_start(type, i));
    }
}

const scalar_place *scalar_places(translator *t, location whole)
{
    require_storable(t, whole.type);
    scalar_place *places = arena_array(t->memory, scalar_place, whole.type->scalar_count);
    list_scalars(t, whole, places);
    return places;
}

const scalar_place *scalars_of_type(translator *t, const data_type *type)
{
    return scalar_places(t, (location){&(object){.home = IN_CELLS, .unit = 1}, .type = type});
}
