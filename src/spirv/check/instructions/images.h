/* What the rules of images share. */
#pragma once

#include "spirv/check/instructions/instructions.h"

/* The operands of an OpTypeImage. */
typedef struct spirv_image {
    const spirv_type *texel; /* the type of one component, or void */
    uint32_t dimension;
    uint32_t depth;
    uint32_t arrayed;
    uint32_t multisampled;
    uint32_t sampled; /* 1 with a sampler, 2 without, and 0 if that is not known yet */
    uint32_t format;
    uint32_t access; /* NO_INDEX if it has no qualifier */
} spirv_image;

/* What an instruction does to an image. */
typedef enum spirv_image_use {
    IMPLICIT_LOD = 1 << 0,
    EXPLICIT_LOD = 1 << 1,
    GATHERS = 1 << 2,
    FETCHES = 1 << 3,
    READS = 1 << 4,
    WRITES = 1 << 5,
    COMPARES = 1 << 6, /* with a depth reference */
    PROJECTS = 1 << 7,
    SPARSE = 1 << 8,
} spirv_image_use;

/* Of an OpTypeImage or an OpTypeSampledImage, which has passed its rule. */
spirv_image spirv_image_of(const spirv_checker *checker, const spirv_type *type);

/* The coordinates within one layer. */
static inline uint32_t spirv_axes_of(const spirv_image *image)
{
    return image->dimension == SpvDim1D || image->dimension == SpvDimBuffer ? 1
           : image->dimension == SpvDim3D || image->dimension == SpvDimCube ? 3
                                                                            : 2;
}

static inline void spirv_require_mipmaps(spirv_checker *checker, const spirv_image *image,
                                         const char *what)
{
    require(image->dimension <= SpvDimCube, "%s needs an image that is 1D, 2D, 3D or Cube", what);
    require(!image->multisampled, "%s cannot take a multisampled image", what);
}

/* `index` is where the mask is, if there is one. */
void spirv_check_image_operands(spirv_checker *checker, uint32_t index, const spirv_image *image,
                                uint32_t use, const spirv_type *texel);

/* image_types.c */
void spirv_check_image_type(spirv_checker *checker);
void spirv_check_sampled_image_type(spirv_checker *checker);

/* The class of scalar that a format's components are read as, and their width there. */
spirv_term spirv_term_of_format(uint32_t format);
