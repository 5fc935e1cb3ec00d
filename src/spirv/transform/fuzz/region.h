/* Regions: the code from after the phis and variables of a block FIRST up to the branch of LAST.
 *
 * The two lie on one path at one level: from each block it goes on to the only successor, or over a
 * whole construct to its merge block. */
#pragma once

#include "spirv/transform/fuzz/subject.h"

/* Adds the operands FIRST LAST. */
bool spirv_propose_region(fuzz_subject *subject, random_source *random, index_vector *operands,
                          spirv_block **first, spirv_block **last);

/* To cutting the function at both ends of the region. Either block may be NULL. */
const char *spirv_region_obstacle(fuzz_subject *subject, const spirv_block *first,
                                  const spirv_block *last);

/* Whether the block lies after the first and up to the last. */
bool spirv_is_within(const spirv_structure *structure, const spirv_block *first,
                     const spirv_block *last, const spirv_block *block);
