/* The types of images. */

#include "spirv/check/instructions/images.h"

spirv_image spirv_image_of(const spirv_checker *checker, const spirv_type *type)
{
    if (type->opcode == SpvOpTypeSampledImage)
        type = spirv_type_named(&checker->facts, type->operands[0]);
    const uint32_t *words = type->operands;
    return (spirv_image){spirv_type_named(&checker->facts, words[0]),
                         words[1],
                         words[2],
                         words[3],
                         words[4],
                         words[5],
                         words[6],
                         type->operand_count > 7 ? words[7] : NO_INDEX};
}

spirv_term spirv_term_of_format(uint32_t format)
{
    if (format == SpvImageFormatUnknown)
        return NONE;
    if (format >= SpvImageFormatR64ui)
        return BITS64 | (format == SpvImageFormatR64ui ? UINT : SPIRV_SIGNED);
    return BITS32 | (format < SpvImageFormatRgba32i    ? FLOAT
                     : format < SpvImageFormatRgba32ui ? SPIRV_SIGNED
                                                       : UINT);
}

static void check_sampled_type(spirv_checker *checker, const spirv_type *texel)
{
    require_in_vulkan("OpTypeImage-04656",
                      spirv_fits(texel, INT32 | BITS64) || spirv_fits(texel, FLOAT32),
                      "its sampled type must be a 32-bit float, or an integer of 32 or 64 bits");
    require_in_opencl(texel->opcode == SpvOpTypeVoid, "under OpenCL its sampled type must be void");
    require(texel->opcode == SpvOpTypeVoid || spirv_fits(texel, NUMBER | SCALAR),
            "its sampled type must be void or a numerical scalar, not %s", TYPE(texel));
}

static void check_attachment(spirv_checker *checker, const spirv_image *image)
{
    const char *name = ENUMERANT(Dim, image->dimension);
    require_as(image->dimension == SpvDimSubpassData ? "OpTypeImage-06214" : NULL,
               image->sampled == 2, "an image of %s must have Sampled 2", name);
    require(image->format == SpvImageFormatUnknown, "an image of %s must have the format Unknown",
            name);
    if (image->dimension == SpvDimSubpassData)
        require_in_vulkan("OpTypeImage-06214", !image->arrayed,
                          "an image of SubpassData cannot be arrayed");
    else
        require(image->texel->opcode != SpvOpTypeVoid && !image->depth && !image->arrayed,
                "an image of %s must have a sampled type, Depth 0 and Arrayed 0", name);
}

static void check_vulkan_image(spirv_checker *checker, const spirv_image *image)
{
    require_as("OpTypeImage-04657", image->sampled != 0, "under Vulkan, Sampled must be 1 or 2");
    require_as("OpTypeImage-09638", image->dimension != SpvDimRect, "Vulkan has no images of Rect");
    spirv_term format = spirv_term_of_format(image->format);
    require_as("Image-04965", spirv_fits(image->texel, format & INT ? format | INT : format),
               "the format %s does not fit its sampled type, %s",
               ENUMERANT(ImageFormat, image->format), TYPE(image->texel));
}

static void check_opencl_image(spirv_checker *checker, const spirv_image *image)
{
    require(!image->arrayed || image->dimension <= SpvDim2D,
            "under OpenCL only 1D and 2D can be arrayed");
    require(!image->multisampled && !image->sampled, "under OpenCL, MS and Sampled must be 0");
    require(image->access != NO_INDEX, "under OpenCL it needs an access qualifier");
}

void spirv_check_image_type(spirv_checker *checker)
{
    spirv_image image =
        spirv_image_of(checker, spirv_type_named(&checker->facts, checker->at->result));
    check_sampled_type(checker, image.texel);
    require(image.depth <= 2 && image.sampled <= 2, "Depth and Sampled must be 0, 1 or 2");
    require(image.arrayed <= 1 && image.multisampled <= 1, "Arrayed and MS must be 0 or 1");
    if (is_one_of(image.dimension, SpvDimSubpassData, SpvDimTileImageDataEXT))
        check_attachment(checker, &image);
    else
        require(!image.multisampled || image.sampled != 2 || HAS(StorageImageMultisample),
                "a multisampled storage image needs the capability StorageImageMultisample");
    if (checker->is_vulkan)
        check_vulkan_image(checker, &image);
    if (checker->environment.api == SPIRV_OPENCL)
        check_opencl_image(checker, &image);
}

void spirv_check_sampled_image_type(spirv_checker *checker)
{
    const spirv_type *type = type_named_at(checker, 0);
    require(type->opcode == SpvOpTypeImage, "%s must be an OpTypeImage", OPERAND(0));
    spirv_image image = spirv_image_of(checker, type);
    require_as("OpTypeImage-04657", image.sampled != 2, "its image must have Sampled 0 or 1");
    require(checker->minor_version < 6 || image.dimension != SpvDimBuffer,
            "from SPIR-V 1.6 on, an image of Buffer cannot be sampled");
}
