/* How a program runs in the lanes of vectors: which values differ between the lanes, and where
 * lanes wait for each other. Running one invocation at a time is the plan in which nothing does. */
#pragma once

#include "spirv/compute/program/program.h"

typedef enum spread {
    SPREAD_UNKNOWN, /* only during the analysis */
    SPREAD_UNIFORM, /* the same in all active lanes, and held as a scalar */
    SPREAD_STEPPED, /* an i32 that is a uniform base plus a known step in each lane; held as that */
    SPREAD_VARYING,
} spread;

typedef struct shape {
    uint8_t spread;
    uint8_t zeros;         /* how many low bits of an i32's base are known to be 0 */
    uint32_t most;         /* of an unsigned i32, in any lane, even one that is not active */
    const uint32_t *steps; /* by lane; all 0 if it is uniform */
} shape;

typedef struct block_plan {
    /* The first block during which lanes may be waiting at this one, or NO_INDEX if none ever do.
     */
    block_id waits_since;
    /* The first later block at which lanes may be waiting meanwhile. NO_INDEX means that all lanes
     * run this block together. */
    block_id next_wait;
    bool is_divergent_loop; /* it is the header of one that lanes may leave at different times */
} block_plan;

typedef struct plan {
    const program *p;
    uint32_t width;
    shape *shapes;      /* by node */
    block_plan *blocks; /* by block */
} plan;

static inline shape shape_of(const plan *how, scalar_id x)
{
    return how->shapes[x.id];
}

static inline bool is_uniform(const plan *how, scalar_id x)
{
    return how->shapes[x.id].spread == SPREAD_UNIFORM;
}

static inline bool is_varying(const plan *how, scalar_id x)
{
    return how->shapes[x.id].spread == SPREAD_VARYING;
}

static inline bool ends_divergently(const plan *how, const block *self)
{
    return self->selector.id && !is_uniform(how, self->selector);
}

/* uniformity.c */
plan plan_for(const program *p, uint32_t width);

/* shapes.c. The first is for a node that is no phi, from the shapes of its operands. */
shape shape_of_node(const plan *how, const node *n);
shape shapes_joined(shape x, shape y);
shape varying_shape(uint32_t most);

/* Whether lanes may have left the loops of a NODE_KEPT in different turns. */
bool is_kept_apart(const plan *how, const node *kept);

/* How the places of an access's lanes differ. If they are stepped, `offsets` gets each one's
 * distance from the place of the least steps. */
spread spread_of_access(const plan *how, const node *n, uint32_t offsets[LANES]);
int32_t least_step(shape of);

/* choice.c */
plan choose_plan(program *p);
