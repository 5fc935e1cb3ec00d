/* Copies a function through the builder, which on the way folds, numbers values over the dominator
 * tree, drops redundant loads and decided branches, and joins blocks that follow each other.
 *
 *     copier c = copier_new(fn);
 *     while (copy_next_block(&c))
 *         for_each_instruction (value, fn, c.block)
 *             copy_instruction(&c, value);
 *     return finish_copy(&c);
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
    float foreseen; /* the probability that was given to all the edges that decided forks take */
    uint32_t *loop_writes;
    const memory_versions *saved_versions;
    index_vector list;
    byte_vector types;
} copier;

copier copier_new(function *fn);
bool copy_next_block(copier *c);
void copy_instruction(copier *c, value_id value);

/* Gives the copy, with the frequencies of the original if they still hold. A pass that has made
 * blocks of its own takes `b->fn` in place of this. */
function *finish_copy(const copier *c);

/* Whether a copy would pay for itself, if it can save so many instructions for each run. */
bool is_worth_a_copy(const function *fn, float saving);

/* Of a floating value, or of one that was copied already. */
value_id copy_of(copier *c, value_id value);

/* By header: the alias classes that its loop may write. */
uint32_t *find_loop_writes(const function *fn, const analysis *facts);
