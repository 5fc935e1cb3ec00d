/* Makes instructions before one place, with ids from a step's run.
 *
 * A type or a constant takes its id from the run even if the module has it already. So every piece
 * keeps its id when the reducer drops the earlier step that made that type. Two calls must not be
 * arguments of one call, since C would leave their order open. */
#pragma once

#include "spirv/transform/types.h"

typedef struct spirv_builder {
    spirv_module *module;
    spirv_instruction *place;
    spirv_id next;
} spirv_builder;

spirv_id spirv_build(spirv_builder *builder, uint32_t opcode, spirv_id type,
                     const uint32_t *operands, uint32_t count);

/* A type or a constant. An array or a struct is always new, as an equal one may have a layout. */
spirv_id spirv_build_global(spirv_builder *builder, uint32_t opcode, spirv_id type,
                            const uint32_t *operands, uint32_t count);

#define SPIRV_WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

/* The same two with their operands, at least one, spelled out. */
#define SPIRV_BUILD(builder, opcode, type, ...) \
    spirv_build(builder, opcode, type, SPIRV_WORDS(__VA_ARGS__))
#define SPIRV_BUILD_TYPE(builder, opcode, ...) \
    spirv_build_global(builder, opcode, 0, SPIRV_WORDS(__VA_ARGS__))

spirv_id spirv_build_null(spirv_builder *builder, spirv_id type);

/* A constant of booleans or numbers, each with the low end of these bits. Takes two ids. */
spirv_id spirv_build_constant(spirv_builder *builder, spirv_id type, uint64_t bits);

/* An unsigned constant of 32 bits. Takes three ids. */
spirv_id spirv_build_word(spirv_builder *builder, uint32_t word);

/* `scalar` itself, or a vector of it with as many components as `shape`. Takes one id. */
spirv_id spirv_build_shaped_type(spirv_builder *builder, spirv_id scalar, spirv_id shape);

/* Chooses between two scalars or vectors by one boolean. Takes at most three ids. */
spirv_id spirv_build_select(spirv_builder *builder, spirv_id condition, spirv_id if_true,
                            spirv_id if_false);

/* Arbitrary bits that depend on `seed` alone: an odd number, or for floats a finite one. */
uint64_t spirv_key_for(const spirv_module *module, spirv_id type, uint32_t seed);
