/* What the builder and the passes share about an embedder's types. */
#pragma once

#include "ir/function.h"
#include "weft/policy.h"

enum { REPRESENTATION_BITS = 4, REPRESENTATIONS_PER_WORD = 64 / REPRESENTATION_BITS };

static inline weft_type type_represented(const weft_type_system *types, uint32_t representation)
{
    return representation == WEFT_BOXED ? WEFT_I64 : types->representations[representation].type;
}

/* The loop_state of a block that jumps into a loop, or NO_VALUE. */
value_id find_loop_guard(const function *fn, block_id id);
