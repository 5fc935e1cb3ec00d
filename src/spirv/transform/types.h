/* What transformations ask of types, and of the decorations of values. */
#pragma once

#include "spirv/transform/editor.h"

enum { SPIRV_WORD_BITS = 32 };

/* The id of an equal type or constant; if there is none, one is added with the id `fresh`. */
spirv_id spirv_find_or_add(spirv_module *module, uint32_t opcode, spirv_id type,
                           const uint32_t *operands, uint32_t count, spirv_id fresh);

/* Whether the type is made of booleans, and of numbers that the module may compute with: narrow
 * ones are often declared for storage alone. Such a type has an OpConstantNull. Gives up on a type
 * with very many parts. */
bool spirv_has_null(const spirv_editor *editor, spirv_id type);

/* Whether it has no explicit layout either. Its values may then be held in any variable, put into
 * any composite, and passed to any function. */
bool spirv_is_plain_type(const spirv_editor *editor, spirv_id type);

/* Whether a copy of the value may take its place: its type is plain, and it is not marked. */
bool spirv_is_plain_value(const spirv_editor *editor, spirv_id id);

/* The type of a vector's components, or else the type itself. */
const spirv_instruction *spirv_scalar_of(const spirv_module *module, spirv_id type);

/* The number of a composite's parts; 0 for another type, or if specialization decides it. */
uint32_t spirv_part_count(const spirv_module *module, const spirv_instruction *type);

/* The type of that part of a composite, or NULL. Only a struct looks at the index. */
const spirv_instruction *spirv_type_of_part(const spirv_module *module,
                                            const spirv_instruction *type, uint32_t index);

/* The low word of an OpConstant or an OpConstantNull; NO_INDEX for any other id. */
uint32_t spirv_constant_word(const spirv_module *module, spirv_id id);

/* What a typed pointer points to; NULL if the id is no such value. */
const spirv_instruction *spirv_pointee_of(const spirv_module *module, spirv_id pointer);

static inline bool spirv_is_access_chain(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpAccessChain ||
           instruction->opcode == SpvOpInBoundsAccessChain;
}

static inline bool spirv_makes_constant(const spirv_instruction *instruction)
{
    return spirv_family_of(instruction->opcode) == SPIRV_FAMILY_CONSTANT;
}

/* Whether the operand, an id, may be any value of its type, constant or not. Says no if in doubt.
 */
bool spirv_takes_any_value(const spirv_module *module, const spirv_instruction *user,
                           uint32_t operand);
