/* Copies a function through the builder, which on the way folds, numbers values over the dominator
 * tree, drops redundant loads and decided branches, and joins blocks that follow each other.
 *
 *     copier c = copier_new(fn);
 *     while (copy_next_block(&c))
 *         for_each_instruction (value, fn, c.block)
 *             copy_instruction(&c, value);
 *     return c.b->fn;
 *
 * A pass changes what it likes in between. Blocks come in a preorder of the dominator tree, each
 * after all that reach it by forward edges; those that turn out to be unreachable are left out. */
#pragma once

#include "ir/analysis.h"
#include "ir/builder.h"

typedef struct copier {
    const function *from;
    const analysis *facts;
    weft_builder *b;
    block_id block;   /* of `from`: the one being copied */
    value_id *values; /* by value of `from`: its copy */

    /* A pass may set these before the first block. */
    const value_id
        *substitutes;          /* by value: for a parameter to drop, what dominates and equals it */
    adjacency added;           /* by block: variables that it takes as further parameters */
    const value_id *variables; /* by variable: the copy that a jump passes for it now */

    value_id *parameters; /* the current block's, the added ones last */

    struct copied_block *blocks;
    block_id *order;
    uint32_t copied_count;
    uint32_t *loop_writes;
    const memory_versions *saved_versions;
    index_vector list;
    byte_vector types;
} copier;

copier copier_new(function *fn);
bool copy_next_block(copier *c);
void copy_instruction(copier *c, value_id value);

/* Of a floating value, or of one that was copied already. */
value_id copy_of(copier *c, value_id value);

/* By header: the alias classes that its loop may write. */
uint32_t *find_loop_writes(const function *fn, const analysis *facts);
