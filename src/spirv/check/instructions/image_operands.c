/* The optional operands of an instruction on an image. */

#include "spirv/check/instructions/images.h"

#define OF(name) SpvImageOperands##name##Mask

typedef struct access {
    const spirv_image *image;
    uint32_t use;
    uint32_t mask;
} access;

static void require_axes(spirv_checker *checker, uint32_t index, const access *of, spirv_term term)
{
    spirv_require_term(checker, index, term);
    require(type_at(checker, index)->length == spirv_axes_of(of->image),
            "%s must have %u components, not %u", OPERAND(index), spirv_axes_of(of->image),
            type_at(checker, index)->length);
}

static bool gathers_by_level(const spirv_checker *checker, const access *of)
{
    return (of->use & GATHERS) && !(of->use & COMPARES) && HAS(ImageGatherBiasLodAMD);
}

static void check_level(spirv_checker *checker, uint32_t index, const access *of)
{
    bool is_fraction = (of->use & EXPLICIT_LOD) || gathers_by_level(checker, of);
    require(is_fraction || (of->use & FETCHES) ||
                ((of->use & (READS | WRITES)) && HAS(ImageReadWriteLodAMD)),
            "Lod is only for an explicit level of detail, or a fetch");
    require(!(of->mask & OF(Grad)), "Lod and Grad exclude each other");
    spirv_require_term(checker, index, is_fraction ? FLOAT32 : INT32);
    spirv_require_mipmaps(checker, of->image, "Lod");
}

static void check_offset(spirv_checker *checker, uint32_t index, const access *of, uint32_t bit)
{
    require(of->image->dimension != SpvDimCube, "%s cannot take an image of Cube", checker->role);
    if (bit == OF(ConstOffset) || bit == OF(Offset)) {
        require_axes(checker, index, of, INT | BITS32 | (bit == OF(Offset) ? 0 : CONSTANT));
        require_in_opencl(bit == OF(Offset) || !(of->use & (READS | EXPLICIT_LOD)),
                          "OpenCL does not have ConstOffset");
        require_in_vulkan("VUID-RuntimeSpirv-Offset-10213",
                          bit == OF(ConstOffset) || (of->use & GATHERS) ||
                              has_feature(checker, WEFT_SPIRV_ALLOW_OFFSET_TEXTURE_OPERAND),
                          "Offset is only for a gather, but for --allow-offset-texture-operand");
        return;
    }
    require(of->use & GATHERS, "%s is only for a gather", checker->role);
    spirv_require_term(checker, index, ARRAY | (bit == OF(Offsets) ? 0 : CONSTANT));
    require(type_at(checker, index)->length == 4, "%s must have 4 elements", OPERAND(index));
    spirv_require_fit(checker, "each offset", type_at(checker, index)->element, INT32_VEC | OF2);
}

/* Gives the number of the operand's words. */
static uint32_t check_one(spirv_checker *checker, uint32_t index, const access *of, uint32_t bit)
{
    switch (bit) {
    case OF(Bias):
        require((of->use & IMPLICIT_LOD) || gathers_by_level(checker, of),
                "Bias is only for an implicit level of detail");
        spirv_require_term(checker, index, FLOAT32);
        spirv_require_mipmaps(checker, of->image, "Bias");
        return 1;
    case OF(Lod):
        check_level(checker, index, of);
        return 1;
    case OF(Grad):
        require(of->use & EXPLICIT_LOD, "Grad is only for an explicit level of detail");
        require_axes(checker, index, of, FLOAT | BITS32);
        require_axes(checker, index + 1, of, FLOAT | BITS32);
        return 2;
    case OF(ConstOffset):
    case OF(Offset):
    case OF(ConstOffsets):
    case OF(Offsets):
        check_offset(checker, index, of, bit);
        return 1;
    case OF(Sample):
        require(of->use & (FETCHES | READS | WRITES),
                "Sample is only for a fetch, a read or a write");
        require(of->image->multisampled, "Sample needs a multisampled image");
        spirv_require_term(checker, index, INT32);
        return 1;
    case OF(MinLod):
        require((of->use & IMPLICIT_LOD) || (of->mask & OF(Grad)),
                "MinLod is only for an implicit level of detail, or with Grad");
        spirv_require_term(checker, index, FLOAT32);
        spirv_require_mipmaps(checker, of->image, "MinLod");
        return 1;
    case OF(MakeTexelAvailable):
    case OF(MakeTexelVisible):
        require(of->use & (bit == OF(MakeTexelVisible) ? READS : WRITES), "%s is only for a %s",
                checker->role, bit == OF(MakeTexelVisible) ? "read" : "write");
        require(of->mask & OF(NonPrivateTexel), "%s needs NonPrivateTexel too", checker->role);
        spirv_check_memory_scope(checker, index);
        return 1;
    default:
        return 0;
    }
}

static void check_signedness(spirv_checker *checker, const access *of, const spirv_type *texel)
{
    uint32_t extension = of->mask & (OF(SignExtend) | OF(ZeroExtend));
    require(extension != (OF(SignExtend) | OF(ZeroExtend)),
            "SignExtend and ZeroExtend exclude each other");
    require(extension != OF(ZeroExtend) || texel->scalar_class == UINT || (of->use & WRITES),
            "with ZeroExtend the texel must be unsigned");

    spirv_term format = spirv_term_of_format(of->image->format);
    uint32_t seen = extension == OF(SignExtend)   ? SPIRV_SIGNED
                    : extension == OF(ZeroExtend) ? SPIRV_UNSIGNED
                                                  : of->image->texel->scalar_class;
    require_in_vulkan("Image-04965", !(format & INT) || (format & seen),
                      "the signedness of the format %s is not that of the access",
                      ENUMERANT(ImageFormat, of->image->format));
}

void spirv_check_image_operands(spirv_checker *checker, uint32_t index, const spirv_image *image,
                                uint32_t use, const spirv_type *texel)
{
    access of = {image, use, operand(checker, index++)};
    require(!image->multisampled || (of.mask & OF(Sample)),
            "a multisampled image needs the operand Sample");
    uint32_t offsets = of.mask & (OF(ConstOffset) | OF(Offset) | OF(ConstOffsets) | OF(Offsets));
    require(!offsets || is_power_of_two(offsets),
            "Offset, ConstOffset, ConstOffsets and Offsets exclude each other");
    for_each_bit (bit, of.mask) {
        checker->role = ENUMERANT(ImageOperands, UINT32_C(1) << bit);
        index += check_one(checker, index, &of, UINT32_C(1) << bit);
    }
    checker->role = NULL;
    check_signedness(checker, &of, texel);
}
