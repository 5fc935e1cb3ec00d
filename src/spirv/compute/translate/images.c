/* Storage images. An image is a buffer of texels in its declared format, row after row and layer
 * after layer, without gaps. As in Vulkan, a texel outside it reads as zero and is not written. */
#include "spirv/compute/translate/translator.h"

/* The operands of OpTypeImage. */
enum { SAMPLED_TYPE, DIMENSIONS, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT };
enum { STORAGE_IMAGE = 2, CUBE_FACES = 6 };

typedef enum encoding { PLAIN, SIGNED, UNSIGNED_FIXED, SIGNED_FIXED } encoding;

typedef struct format {
    uint32_t channel_count;
    scalar_kind kind;
    encoding encoding;
} format;

// clang-format off
#define FORMATS(suffix, kind, encoding)                  \
    [SpvImageFormatR##suffix] = {1, kind, encoding},     \
    [SpvImageFormatRg##suffix] = {2, kind, encoding},    \
    [SpvImageFormatRgba##suffix] = {4, kind, encoding}

static const format formats[] = {
    FORMATS(32f, KIND_F32, PLAIN),
    FORMATS(16f, KIND_F16, PLAIN),
    FORMATS(16, KIND_I16, UNSIGNED_FIXED),
    FORMATS(8, KIND_I8, UNSIGNED_FIXED),
    FORMATS(16Snorm, KIND_I16, SIGNED_FIXED),
    FORMATS(8Snorm, KIND_I8, SIGNED_FIXED),
    FORMATS(32i, KIND_I32, SIGNED),
    FORMATS(16i, KIND_I16, SIGNED),
    FORMATS(8i, KIND_I8, SIGNED),
    FORMATS(32ui, KIND_I32, PLAIN),
    FORMATS(16ui, KIND_I16, PLAIN),
    FORMATS(8ui, KIND_I8, PLAIN),
    [SpvImageFormatR64i] = {1, KIND_I64, SIGNED},
    [SpvImageFormatR64ui] = {1, KIND_I64, PLAIN},
};
// clang-format on

const char *image_needs(const spirv_instruction *type)
{
    const uint32_t *operands = type->operands;
    if (operands[SAMPLED] != STORAGE_IMAGE || operands[DIMENSIONS] > SpvDimBuffer)
        return "sampled images";
    if (operands[MULTISAMPLED])
        return "multisampled images";
    if (operands[FORMAT] == SpvImageFormatUnknown)
        return "images without a format";
    bool is_known = operands[FORMAT] < COUNT_OF(formats) && formats[operands[FORMAT]].channel_count;
    return is_known ? NULL : "images whose channels are packed in 10 or 11 bits";
}

static const uint32_t *declaration_of(const translator *t, const data_type *image)
{
    return spirv_definition(t->module, image->id)->operands;
}

uint32_t texel_size(const translator *t, const data_type *image)
{
    const format *how = &formats[declaration_of(t, image)[FORMAT]];
    return how->channel_count * size_of_kind(how->kind);
}

/* ---- Texels ---- */

typedef struct texel {
    const format *format;
    location image;
    scalar_id is_inside;
    scalar_id number;
} texel;

static location image_operand(translator *t)
{
    location image = pointer_operand(t, 0);
    require(t, image.type->form == FORM_IMAGE, "an image is expected");
    return image;
}

static scalar_id extent_of(translator *t, location image, uint32_t axis)
{
    size_t index = image.object->start * AXES + axis;
    return workspace_field(t, WEFT_I32, offsetof(workspace, extents) + index * sizeof(uint32_t));
}

static uint32_t axis_count(const uint32_t *declared)
{
    bool is_row = declared[DIMENSIONS] == SpvDim1D || declared[DIMENSIONS] == SpvDimBuffer;
    bool is_solid = declared[DIMENSIONS] == SpvDim3D || declared[DIMENSIONS] == SpvDimCube;
    return is_solid ? AXES : (is_row ? 1U : 2U) + (declared[ARRAYED] != 0);
}

/* The coordinate is operand 1. A dispatch checks that an image has fewer than 2^32 texels. */
static texel texel_operand(translator *t)
{
    texel found = {.image = image_operand(t), i32_constant(t, 1), i32_constant(t, 0)};
    const uint32_t *declared = declaration_of(t, found.image.type);
    found.format = &formats[declared[FORMAT]];
    value coordinate = operand(t, 1);
    require(t,
            is_of(coordinate.type, KIND_I32 | KIND_I16) &&
                coordinate.type->scalar_count >= axis_count(declared),
            "the coordinate does not fit the image");
    for (uint32_t axis = axis_count(declared); axis-- > 0;) {
        scalar_id index = widened(t, coordinate.scalars[axis], coordinate.type->kind, true);
        scalar_id extent = extent_of(t, found.image, axis);
        found.is_inside = op2(t, WEFT_OP_AND, found.is_inside, op2(t, WEFT_OP_LT_U, index, extent));
        found.number = op2(t, WEFT_OP_ADD, op2(t, WEFT_OP_MUL, found.number, extent), index);
    }
    return found;
}

static location location_of(translator *t, const texel *at, scalar_id number)
{
    scalar_kind kind = at->format->kind;
    data_type *types = arena_array(t->memory, data_type, 2);
    types[0] = (data_type){0, FORM_SCALAR, kind, kind, .scalar_count = 1};
    types[1] = (data_type){0,
                           FORM_VECTOR,
                           kind,
                           kind,
                           at->format->channel_count,
                           at->format->channel_count,
                           .element = &types[0]};
    location where = at->image;
    add_subscript(t, &where, number, texel_size(t, at->image.type));
    where.type = &types[at->format->channel_count > 1];
    return where;
}

/* Runs what follows only for a texel that is inside, up to the block that this gives. */
static block_id begin_inside(translator *t, const texel *at)
{
    block_id after = program_block(t->p, t->p->block);
    block_id inside = program_block(t->p, t->p->block);
    program_branch(t->p, at->is_inside, inside, after, 0.875F);
    t->p->block = inside;
    return after;
}

static void end_inside(translator *t, block_id after)
{
    program_end(t->p, END_JUMP, after);
    t->p->block = after;
}

static uint32_t fixed_one(const format *how)
{
    return (uint32_t)mask_of_kind(how->kind) >> (how->encoding == SIGNED_FIXED);
}

static bool has_floats(const format *how)
{
    return how->kind & FLOATS || how->encoding >= UNSIGNED_FIXED;
}

static void require_suitable(translator *t, const format *how, const data_type *type)
{
    require(t, is_of(type, has_floats(how) ? KIND_F16 | KIND_F32 : INTEGERS),
            "the texel's type does not fit the image's format");
}

static scalar_id decoded_channel(translator *t, const format *how, scalar_id stored)
{
    bool is_signed = how->encoding == SIGNED || how->encoding == SIGNED_FIXED;
    scalar_id x = widened(t, stored, how->kind, is_signed);
    return how->encoding >= UNSIGNED_FIXED ? float_from_fixed(t, x, fixed_one(how), is_signed) : x;
}

/* A channel that the format lacks is 0, or 1 if it is alpha. */
static void read_texel(translator *t)
{
    texel at = texel_operand(t);
    const data_type *type = result_type(t);
    require_suitable(t, at.format, type);
    uint32_t cells = t->p->cells.count;
    for (uint32_t i = 0; i < at.format->channel_count; i++) {
        weft_type stored = machine_type(at.format->kind);
        program_set(t->p, program_cell(t->p, stored), program_constant(t->p, stored, 0));
    }
    block_id after = begin_inside(t, &at);
    const scalar_id *stored = load_through(t, location_of(t, &at, at.number));
    for (uint32_t i = 0; i < at.format->channel_count; i++)
        program_set(t->p, cells + i, stored[i]);
    end_inside(t, after);

    scalar_id *channels = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        if (i >= at.format->channel_count) {
            channels[i] = has_floats(at.format) ? float_like(t, channels[0], i == 3)
                                                : integer_like(t, channels[0], i == 3);
            continue;
        }
        channels[i] = decoded_channel(t, at.format, program_get(t->p, cells + i));
        if (!has_floats(at.format))
            channels[i] =
                resized(t, channels[i], machine_type(type->kind), at.format->encoding == SIGNED);
    }
    define_narrowed(t, channels);
}

static void write_texel(translator *t)
{
    texel at = texel_operand(t);
    const format *how = at.format;
    value given = operand(t, 2);
    require_suitable(t, how, given.type);
    require(t, given.type->scalar_count >= how->channel_count, "the texel has too few channels");
    scalar_id stored[MOST_COMPONENTS];
    for (uint32_t i = 0; i < how->channel_count; i++) {
        scalar_id x = widened(t, given.scalars[i], given.type->kind, how->encoding == SIGNED);
        if (how->encoding >= UNSIGNED_FIXED)
            x = fixed_from_float(t, x, fixed_one(how), how->encoding == SIGNED_FIXED);
        else if (!has_floats(how))
            x = resized(t, x, machine_type(how->kind), how->encoding == SIGNED);
        stored[i] = narrowed(t, x, how->kind);
    }
    block_id after = begin_inside(t, &at);
    store_through(t, location_of(t, &at, at.number), stored);
    end_inside(t, after);
}

/* For an atomic, which traps if the texel is outside. */
static void point_to_texel(translator *t)
{
    texel at = texel_operand(t);
    const data_type *pointee = result_type(t)->element;
    require(t, at.format->channel_count == 1 && pointee->kind == at.format->kind,
            "the pointer's type does not fit the image's format");
    define_pointer(t, location_of(t, &at, choose(t, at.is_inside, at.number, i32_constant(t, -1))));
}

static void query_size(translator *t)
{
    location image = image_operand(t);
    const data_type *type = result_type(t);
    require(t, type->scalar_count <= AXES, "an image has at most three axes");
    scalar_id *sizes = scalars_new(t, type);
    for (uint32_t axis = 0; axis < type->scalar_count; axis++) {
        scalar_id extent = extent_of(t, image, axis);
        if (axis == 2 && declaration_of(t, image.type)[DIMENSIONS] == SpvDimCube)
            extent = with_integer(t, WEFT_OP_DIV_U, extent, CUBE_FACES);
        sizes[axis] = resized(t, extent, machine_type(type->kind), false);
    }
    define_narrowed(t, sizes);
}

bool translate_image(translator *t)
{
    static const handler handlers[] = {
        {SpvOpImageRead, read_texel},
        {SpvOpImageWrite, write_texel},
        {SpvOpImageTexelPointer, point_to_texel},
        {SpvOpImageQuerySize, query_size},
    };
    return translate_by(t, handlers, COUNT_OF(handlers));
}
