/* What the builder and the passes share about an embedder's types. */
#pragma once

#include "ir/function.h"
#include "weft/policy.h"

enum { REPRESENTATION_BITS = 4, REPRESENTATIONS_PER_WORD = 64 / REPRESENTATION_BITS };

enum { MOST_DYNAMIC_OPERANDS = 3 };

static inline bool has_pairs(const weft_function *typed)
{
    return typed->extended_types && typed->extended_types->has_pairs;
}

static inline weft_type type_represented(const weft_function *typed, uint32_t representation)
{
    if (representation == WEFT_BOXED)
        return has_pairs(typed) ? WEFT_V128 : WEFT_I64;
    return typed->types->representations[representation].type;
}

/* NULL if the operation has no such operand. An `apply` has room for two operands. So where there
 * are three, its second is an `operands` instruction, which names the last two. */
static inline const weft_policy *policy_of(const weft_function *typed, uint32_t index,
                                           uint32_t operand)
{
    const weft_dynamic_operation *wanted = &typed->types->operations[index];
    if (operand < COUNT_OF(wanted->policies))
        return wanted->policies[operand];
    const weft_extended_types *extended = typed->extended_types;
    return operand < MOST_DYNAMIC_OPERANDS && extended && extended->third_policies
               ? extended->third_policies[index]
               : NULL;
}

static inline bool is_box(uint32_t op)
{
    return op == WEFT_OP_BOX || op == WEFT_OP_BOX_PAIR;
}

/* The loop_state of a block that jumps into a loop, or NO_VALUE. */
value_id find_loop_guard(const function *fn, block_id id);
