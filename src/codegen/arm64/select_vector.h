/* What the files that select vector instructions share.
 *
 * Each operation has a plan: a method, and the rows that it works with. A method adds code whose
 * last instruction gives the result. */
#pragma once

#include "codegen/arm64/select.h"

typedef struct vector_plan vector_plan;
typedef void vector_method(selector *s, const instruction *ins, vector_plan plan);

struct vector_plan {
    vector_method *method;
    uint16_t opcode;
    uint16_t other_opcode;
};

/* select_vector_lanes.c */
vector_method vector_splat, vector_extract, vector_replace, vector_shuffle, vector_permute;

static inline uint32_t lane_size_of(const instruction *ins)
{
    return operations[ins->op].lane_size;
}

static inline virtual_register packed(selector *s, uint32_t lane_size, recipe row)
{
    return compute(s, lane_size, WEFT_V128, row);
}

static inline virtual_register every_lane(selector *s, uint32_t lane_size, uint64_t bits)
{
    return constant_register(s, WEFT_V128, repeated_datum(lane_size, bits));
}
