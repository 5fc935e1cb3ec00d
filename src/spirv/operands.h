/* Walks an instruction's operands as the grammar describes them. */
#pragma once

#include "spirv/module.h"

typedef struct spirv_cursor {
    const spirv_module *module;
    const spirv_instruction *instruction;

    /* The operand that spirv_next_operand found. */
    uint32_t *words;
    uint32_t count;
    uint32_t kind;
    spirv_category category;
    const spirv_entry *entry;             /* of an enumerant, or of an instruction if it is known */
    const spirv_instruction *number_type; /* of a SPIRV_NUMBER */

    /* Why the walk ended early, as a format for the kind's name and `words[0]`; never set for an
     * instruction that was decoded. */
    const char *fault;
    spirv_pattern pattern;
} spirv_cursor;

void spirv_cursor_start(spirv_cursor *cursor, const spirv_module *module,
                        const spirv_instruction *instruction);
bool spirv_next_operand(spirv_cursor *cursor);

/* The next operand that is an id, or NULL. */
spirv_id *spirv_next_id(spirv_cursor *cursor);

/* Declares `id`, a pointer to each id among the operands, labels included. The result's type is no
 * operand. A switch's selector must be defined while its operands are walked. */
#define for_each_id(id, module, instruction)                                                 \
    for (spirv_cursor id##_cursor,                                                           \
         *id##_once = (spirv_cursor_start(&id##_cursor, module, instruction), &id##_cursor); \
         id##_once; id##_once = NULL)                                                        \
        for (spirv_id * id; (id = spirv_next_id(id##_once)) != NULL;)
