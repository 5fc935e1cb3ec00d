/* Sampling, reading, writing and querying images. */

#include "spirv/check/instructions/images.h"

static uint32_t use_of(uint32_t opcode)
{
    /* From OpImageSampleImplicitLod on. The sparse ones follow the same order. */
    static const uint16_t uses[] = {
        IMPLICIT_LOD,
        EXPLICIT_LOD,
        IMPLICIT_LOD | COMPARES,
        EXPLICIT_LOD | COMPARES,
        IMPLICIT_LOD | PROJECTS,
        EXPLICIT_LOD | PROJECTS,
        IMPLICIT_LOD | PROJECTS | COMPARES,
        EXPLICIT_LOD | PROJECTS | COMPARES,
        FETCHES,
        GATHERS,
        GATHERS | COMPARES,
        READS,
        WRITES,
    };
    if (opcode == SpvOpImageSparseRead)
        return READS | SPARSE;
    return opcode >= SpvOpImageSparseSampleImplicitLod
               ? uses[opcode - SpvOpImageSparseSampleImplicitLod] | SPARSE
               : uses[opcode - SpvOpImageSampleImplicitLod];
}

static spirv_image image_at(const spirv_checker *checker, uint32_t index)
{
    return spirv_image_of(checker, type_at(checker, index));
}

static const spirv_type *texel_of(spirv_checker *checker, uint32_t use)
{
    const spirv_type *result = checker->result;
    if (use & WRITES)
        return type_at(checker, 2);
    if (!(use & SPARSE))
        return result;
    require(result->members && result->length == 2 && spirv_fits(result->members[0], ONE_INT),
            "the result must be a struct of an integer and a texel");
    return result->members[1];
}

static void check_texel(spirv_checker *checker, const spirv_image *image, uint32_t use,
                        const spirv_type *texel)
{
    spirv_term shape = use & (READS | WRITES)                 ? NONE
                       : (use & COMPARES) && !(use & GATHERS) ? SCALAR
                                                              : VEC | OF4;
    spirv_require_fit(checker, "the texel", texel, INT | FLOAT | shape);
    if (use & READS) {
        require_in_vulkan("Result-04780", texel->length == 4, "the texel must have 4 components");
        require_in_opencl(image->depth ? spirv_fits(texel, ONE_FLOAT) : texel->length == 4,
                          "the texel must be %s", image->depth ? "one float" : "of 4 components");
    }
    require(texel->scalar == image->texel ||
                (image->texel->opcode == SpvOpTypeVoid && !(use & COMPARES)),
            "the texel, %s, must be made of the image's sampled type, %s", TYPE(texel),
            TYPE(image->texel));
}

static void require_coordinates(spirv_checker *checker, spirv_term scalars, uint32_t least)
{
    spirv_require_term(checker, 1, scalars | BITS32);
    require(type_at(checker, 1)->length >= least, "%s must have at least %u components, not %u",
            OPERAND(1), least, type_at(checker, 1)->length);
}

static void check_coordinates(spirv_checker *checker, const spirv_image *image, uint32_t use)
{
    bool is_direct = use & (READS | WRITES);
    spirv_term scalars = use & FETCHES                                            ? INT
                         : is_direct || (use & ~(uint32_t)SPARSE) == EXPLICIT_LOD ? INT | FLOAT
                                                                                  : FLOAT;
    require_coordinates(checker, scalars,
                        is_direct && image->dimension == SpvDimCube
                            ? 3 /* the layer and the face are one */
                            : spirv_axes_of(image) + image->arrayed + !!(use & PROJECTS));
}

static void check_sampling(spirv_checker *checker, const spirv_image *image, uint32_t use)
{
    require(!image->multisampled, "a multisampled image cannot be sampled");
    if (use & PROJECTS)
        require(is_one_of(image->dimension, SpvDim1D, SpvDim2D, SpvDim3D, SpvDimRect) &&
                    !image->arrayed,
                "a projection needs an image that is 1D, 2D, 3D or Rect, and not arrayed");
    if (use & GATHERS)
        require_as("OpImage-04777", is_one_of(image->dimension, SpvDim2D, SpvDimCube, SpvDimRect),
                   "a gather needs an image that is 2D, Cube or Rect");
    if (use & COMPARES) {
        spirv_require_term(checker, 2, FLOAT32);
        require_in_vulkan("OpImage-04777", image->dimension != SpvDim3D,
                          "a depth reference cannot be compared with a 3D image");
    } else if (use & GATHERS) {
        spirv_require_term(checker, 2, INT32);
        require_in_vulkan("OpImageGather-04664", is_constant_at(checker, 2),
                          "%s must be a constant", OPERAND(2));
    }
    if (use & IMPLICIT_LOD)
        spirv_require_derivatives(checker);
}

static bool is_zero(const spirv_checker *checker, spirv_id id)
{
    const spirv_instruction *constant = spirv_definition(checker->module, id);
    uint64_t value;
    for (uint32_t i = 0; constant->opcode == SpvOpConstantComposite && i < constant->count; i++) {
        if (!spirv_integer_value(&checker->facts, constant->operands[i], &value) || value != 0)
            return false;
    }
    return constant->opcode == SpvOpConstantComposite || constant->opcode == SpvOpConstantNull;
}

static void check_storage_capabilities(spirv_checker *checker, const spirv_image *image,
                                       uint32_t use)
{
    uint32_t dimension = image->dimension;
    uint32_t needed = dimension == SpvDim1D                       ? SpvCapabilityImage1D
                      : dimension == SpvDimRect                   ? SpvCapabilityImageRect
                      : dimension == SpvDimBuffer                 ? SpvCapabilityImageBuffer
                      : dimension == SpvDimCube && image->arrayed ? SpvCapabilityImageCubeArray
                      : image->multisampled && image->arrayed     ? SpvCapabilityImageMSArray
                                                                  : NO_INDEX;
    require(image->sampled != 2 || needed == NO_INDEX || has_capability(checker, needed),
            "such a storage image needs the capability %s", ENUMERANT(Capability, needed));
    needed = use & READS ? SpvCapabilityStorageImageReadWithoutFormat
                         : SpvCapabilityStorageImageWriteWithoutFormat;
    require_in_vulkan(NULL,
                      image->format != SpvImageFormatUnknown || dimension == SpvDimSubpassData ||
                          has_capability(checker, needed),
                      "an image of the format Unknown needs the capability %s",
                      ENUMERANT(Capability, needed));
}

static void check_direct_access(spirv_checker *checker, const spirv_image *image, uint32_t use)
{
    require(image->dimension != SpvDimTileImageDataEXT &&
                (image->dimension != SpvDimSubpassData || use == READS),
            "it cannot take an image of %s", ENUMERANT(Dim, image->dimension));
    require(image->sampled != 1, "its image must have Sampled 0 or 2");
    if (image->dimension == SpvDimSubpassData) {
        spirv_require_stages(checker, NULL, IN_FRAGMENT, "an image of SubpassData");
        require_as("SubpassData-04660", is_zero(checker, operand(checker, 1)),
                   "for SubpassData, %s must be a constant of zeros", OPERAND(1));
    }
    check_storage_capabilities(checker, image, use);
    require_in_opencl(use != WRITES || checker->count == 3,
                      "under OpenCL it takes no image operands");
}

static void check_access(spirv_checker *checker)
{
    uint32_t use = use_of(checker->opcode);
    require((use & (SPARSE | PROJECTS)) != (SPARSE | PROJECTS),
            "it is reserved, and cannot be used");
    spirv_image image = image_at(checker, 0);
    const spirv_type *texel = texel_of(checker, use);
    check_texel(checker, &image, use, texel);
    if (use & FETCHES) {
        require(image.dimension != SpvDimCube, "it cannot take an image of Cube");
        require(image.sampled == 1, "its image must have Sampled 1");
    } else if (use & (READS | WRITES)) {
        check_direct_access(checker, &image, use);
    } else {
        check_sampling(checker, &image, use);
    }
    check_coordinates(checker, &image, use);
    spirv_check_image_operands(checker, use & (COMPARES | GATHERS | WRITES) ? 3 : 2, &image, use,
                               texel);
    spirv_check_processing_texture(checker);
}

/* ---- Images and samplers together ---- */

static void check_combination(spirv_checker *checker)
{
    spirv_image image = image_at(checker, 0), combined = image_at(checker, RESULT);
    require(image.texel == combined.texel && image.dimension == combined.dimension &&
                image.arrayed == combined.arrayed && image.multisampled == combined.multisampled &&
                image.sampled == combined.sampled && image.format == combined.format &&
                image.access == combined.access,
            "%s must match the result's image in all but Depth", OPERAND(0));
}

static void check_separation(spirv_checker *checker)
{
    spirv_require_type(checker, RESULT,
                       spirv_type_named(&checker->facts, type_at(checker, 0)->operands[0]),
                       "the image that is sampled");
}

/* ---- Pointers to texels ---- */

static void check_texel_pointer(spirv_checker *checker)
{
    bool is_typed = checker->opcode == SpvOpImageTexelPointer;
    uint32_t coordinate = is_typed ? 1 : 2;
    const spirv_type *type = is_typed ? type_at(checker, 0)->element : type_named_at(checker, 0);
    const spirv_type *texel = checker->result->element;
    require(checker->result->storage == SpvStorageClassImage, "the result must point into Image");
    require(type->opcode == SpvOpTypeImage, "%s must be of an OpTypeImage", OPERAND(0));
    spirv_image image = spirv_image_of(checker, type);
    bool has_halves =
        HAS(AtomicFloat16VectorNV) && spirv_fits(texel, FLOAT | BITS16 | VEC | OF2 | OF4);
    require(!texel->id || has_halves || texel == image.texel,
            "the result must point to the image's sampled type, %s, not %s", TYPE(image.texel),
            TYPE(texel));
    require(!is_one_of(image.dimension, SpvDimSubpassData, SpvDimTileImageDataEXT),
            "it cannot take an image of %s", ENUMERANT(Dim, image.dimension));
    require(!image.arrayed || is_one_of(image.dimension, SpvDim1D, SpvDim2D, SpvDimCube),
            "an arrayed image must be 1D, 2D or Cube");

    uint32_t axes = spirv_axes_of(&image) + (image.arrayed && image.dimension != SpvDimCube);
    uint64_t sample;
    require(type_at(checker, coordinate)->length == axes, "%s must have %u components, not %u",
            OPERAND(coordinate), axes, type_at(checker, coordinate)->length);
    require(image.multisampled || (is_known_at(checker, coordinate + 1, &sample) && sample == 0),
            "the image is not multisampled, so %s must be the constant 0", OPERAND(coordinate + 1));
    require_in_vulkan(
        is_typed ? "OpImageTexelPointer-04658" : "OpUntypedImageTexelPointerEXT-11416",
        has_halves || is_one_of(image.format, SpvImageFormatR64i, SpvImageFormatR64ui,
                                SpvImageFormatR32f, SpvImageFormatR32i, SpvImageFormatR32ui),
        "the image's format must be R64i, R64ui, R32f, R32i or R32ui");
}

/* ---- Queries ---- */

static void check_query(spirv_checker *checker)
{
    require(image_at(checker, 0).dimension != SpvDimTileImageDataEXT,
            "it cannot take an image of TileImageDataEXT");
    const spirv_instruction *load =
        spirv_definition_as(checker->module, operand(checker, 0), SpvOpLoad);
    require_as("TileAttachmentQCOM-10697",
               !load || spirv_value_type(&checker->facts, load->operands[0])->storage !=
                            SpvStorageClassTileAttachmentQCOM,
               "an image in TileAttachmentQCOM cannot be queried");
}

static void check_levels_query(spirv_checker *checker)
{
    spirv_image image = image_at(checker, 0);
    spirv_require_mipmaps(checker, &image, "it");
    check_query(checker);
    require_in_vulkan("OpImageQuerySizeLod-04659", image.sampled == 1,
                      "its image must have Sampled 1");
}

static void check_size_query(spirv_checker *checker)
{
    spirv_image image = image_at(checker, 0);
    if (checker->opcode == SpvOpImageQuerySizeLod) {
        check_levels_query(checker);
    } else {
        require(image.dimension <= SpvDimBuffer,
                "its image must be 1D, 2D, 3D, Cube, Rect or Buffer");
        require(image.dimension > SpvDimCube || image.multisampled || image.sampled != 1,
                "its image may have levels, so it needs OpImageQuerySizeLod");
        check_query(checker);
    }
    uint32_t axes = (image.dimension == SpvDimCube ? 2 : spirv_axes_of(&image)) + image.arrayed;
    require(checker->result->length == axes, "the result must have %u components, not %u", axes,
            checker->result->length);
}

static void check_detail_query(spirv_checker *checker)
{
    spirv_image image = image_at(checker, 0);
    require(image.dimension <= SpvDimCube, "its image must be 1D, 2D, 3D or Cube");
    require_coordinates(checker, FLOAT, spirv_axes_of(&image));
    spirv_require_derivatives(checker);
}

static void check_samples_query(spirv_checker *checker)
{
    spirv_image image = image_at(checker, 0);
    require(image.dimension == SpvDim2D && image.multisampled,
            "its image must be 2D and multisampled");
    check_query(checker);
}

static void check_color_attachment(spirv_checker *checker)
{
    spirv_image image = image_at(checker, 0);
    require(checker->result->scalar == image.texel,
            "the result must be made of the image's sampled type, %s", TYPE(image.texel));
    require(image.dimension == SpvDimTileImageDataEXT, "its image must be of TileImageDataEXT");
}

static const spirv_rule rules[] = {
    {SpvOpTypeImage, {NONE, A_TYPE}, spirv_check_image_type},
    {SpvOpTypeSampledImage, .check = spirv_check_sampled_image_type},
    {SpvOpSampledImage, {SAMPLED_IMAGE, IMAGE, SAMPLER}, check_combination},
    {SpvOpImage, {IMAGE, SAMPLED_IMAGE}, check_separation},
    {SpvOpImageTexelPointer, {POINTER, POINTER_TO | IMAGE, INT, ONE_INT}, check_texel_pointer},
    {SpvOpUntypedImageTexelPointerEXT,
     {POINTER, A_TYPE, POINTER, INT, ONE_INT},
     check_texel_pointer},

    {SpvOpImageSampleImplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSampleExplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSampleDrefImplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSampleDrefExplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSampleProjImplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSampleProjExplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSampleProjDrefImplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSampleProjDrefExplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageGather, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageDrefGather, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseSampleImplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseSampleExplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseSampleDrefImplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseSampleDrefExplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseSampleProjImplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseSampleProjExplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseSampleProjDrefImplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseSampleProjDrefExplicitLod, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseGather, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageSparseDrefGather, {VALUE, SAMPLED_IMAGE}, check_access},
    {SpvOpImageFetch, {VALUE, IMAGE}, check_access},
    {SpvOpImageRead, {VALUE, IMAGE}, check_access},
    {SpvOpImageSparseFetch, {VALUE, IMAGE}, check_access},
    {SpvOpImageSparseRead, {VALUE, IMAGE}, check_access},
    {SpvOpImageWrite, {NONE, IMAGE}, check_access},
    {SpvOpImageSparseTexelsResident, {ONE_BOOL, ONE_INT}},

    {SpvOpImageQueryFormat, {ONE_INT, IMAGE}, check_query},
    {SpvOpImageQueryOrder, {ONE_INT, IMAGE}, check_query},
    {SpvOpImageQuerySizeLod, {INT, IMAGE, INT32}, check_size_query},
    {SpvOpImageQuerySize, {INT, IMAGE}, check_size_query},
    {SpvOpImageQueryLod, {FLOAT | VEC | OF2, SAMPLED_IMAGE}, check_detail_query},
    {SpvOpImageQueryLevels, {ONE_INT, IMAGE}, check_levels_query},
    {SpvOpImageQuerySamples, {ONE_INT, IMAGE}, check_samples_query},

    {SpvOpColorAttachmentReadEXT, {INT | FLOAT, IMAGE, INT32}, check_color_attachment, IN_FRAGMENT},
    {SpvOpDepthAttachmentReadEXT, {FLOAT32, INT32}, .stages = IN_FRAGMENT},
    {SpvOpStencilAttachmentReadEXT, {INT32, INT32}, .stages = IN_FRAGMENT},
};
RULE_TABLE(spirv_image_rules, rules);
