/* What an operation makes of the shapes of its operands.
 *
 * The local index is a base plus the steps 0 to 7, and much that is computed from it is stepped
 * too, with the same operation on the bases for its base. Sums and multiples always are. So are
 * quotients, remainders and bits, if the steps fit in low bits that are zero in the base: in a
 * workgroup of 4 by 16, the x of an invocation has the steps 0 1 2 3 0 1 2 3, and its y has
 * 0 0 0 0 1 1 1 1. */
#include "spirv/compute/program/plan.h"

enum { WORD_BITS = 32, LANE_BITS = 3, FARTHEST_STEP = 1 << 24 };

static const uint32_t no_steps[LANES];

shape varying_shape(uint32_t most)
{
    return (shape){SPREAD_VARYING, 0, most, NULL};
}

static shape uniform_shape(uint32_t zeros, uint32_t most)
{
    return (shape){SPREAD_UNIFORM, (uint8_t)MIN(zeros, WORD_BITS), most, no_steps};
}

static bool have_same_steps(shape x, shape y)
{
    return x.steps && y.steps &&
           (x.steps == y.steps || memcmp(x.steps, y.steps, sizeof no_steps) == 0);
}

shape shapes_joined(shape x, shape y)
{
    if (x.spread == SPREAD_UNKNOWN || y.spread == SPREAD_UNKNOWN)
        return x.spread == SPREAD_UNKNOWN ? y : x;
    uint32_t most = MAX(x.most, y.most);
    return have_same_steps(x, y) ? (shape){x.spread, MIN(x.zeros, y.zeros), most, x.steps}
                                 : varying_shape(most);
}

static uint32_t zeros_of(uint32_t bits)
{
    return bits ? lowest_bit(bits) : WORD_BITS;
}

/* The bits that are set in some number up to this. */
static uint32_t bits_up_to(uint32_t most)
{
    return most ? UINT32_MAX >> __builtin_clz(most) : 0;
}

static uint32_t saturated(uint64_t number)
{
    return (uint32_t)MIN(number, UINT32_MAX);
}

/* ---- Operations on i32s ---- */

typedef struct operation {
    uint32_t op;
    shape x;
    shape y;
    bool has_constant; /* for y */
    uint32_t constant;
} operation;

static uint32_t most_of(const operation *of)
{
    uint64_t x = of->x.most;
    uint64_t y = of->y.most;
    uint32_t count = of->constant % WORD_BITS;
    switch (of->op) {
    case WEFT_OP_ADD:
        return saturated(x + y);
    case WEFT_OP_MUL:
        return saturated(x * y);
    case WEFT_OP_AND:
        return (uint32_t)MIN(x, y);
    case WEFT_OP_OR:
    case WEFT_OP_XOR:
        return bits_up_to((uint32_t)(x | y));
    case WEFT_OP_SHL:
        return of->has_constant ? saturated(x << count) : UINT32_MAX;
    case WEFT_OP_SHR_U:
        return (uint32_t)x >> count;
    case WEFT_OP_DIV_U:
        return (uint32_t)x / MAX(of->constant, 1);
    case WEFT_OP_REM_U:
        return (uint32_t)MIN(x, y - 1);
    default:
        return is_comparison(of->op) ? 1 : UINT32_MAX;
    }
}

static uint32_t zeros_after(const operation *of)
{
    uint32_t x = of->x.zeros;
    uint32_t y = of->y.zeros;
    uint32_t count = of->constant % WORD_BITS;
    switch (of->op) {
    case WEFT_OP_ADD:
    case WEFT_OP_SUB:
    case WEFT_OP_OR:
    case WEFT_OP_XOR:
    case WEFT_OP_REM_U:
        return MIN(x, y);
    case WEFT_OP_MUL:
        return x + y;
    case WEFT_OP_SHL:
        return x + count;
    case WEFT_OP_AND:
        return of->has_constant && (uint64_t)of->constant >> x == 0 ? WORD_BITS : MAX(x, y);
    case WEFT_OP_SHR_U:
    case WEFT_OP_SHR_S:
        return x == WORD_BITS ? x : of->has_constant && x > count ? x - count : 0;
    default:
        return 0;
    }
}

static bool steps_fit(shape of, uint32_t bits)
{
    for (uint32_t lane = 0; lane < LANES; lane++)
        if ((uint64_t)of.steps[lane] >> bits)
            return false;
    return true;
}

/* Says whether there is a step in that lane. */
static bool find_step(const operation *of, uint32_t lane, uint32_t *step)
{
    uint32_t x = of->x.steps[lane];
    uint32_t y = of->y.steps[lane];
    uint32_t c = of->constant;
    bool never_carries = of->has_constant && (uint64_t)x >> of->x.zeros == 0;
    /* No step can then take x past a multiple of y. */
    bool stays_within = y == 0 && (uint64_t)x >> MIN(of->x.zeros, of->y.zeros) == 0;
    *step = 0;
    switch (of->op) {
    case WEFT_OP_ADD:
    case WEFT_OP_SUB:
        *step = of->op == WEFT_OP_ADD ? x + y : x - y;
        return true;
    case WEFT_OP_MUL:
    case WEFT_OP_SHL:
        *step = of->op == WEFT_OP_MUL ? x * c : x << c % WORD_BITS;
        return of->has_constant;
    case WEFT_OP_AND:
        *step = x & c;
        return never_carries || (of->has_constant && (uint64_t)c >> of->x.zeros == 0);
    case WEFT_OP_OR:
    case WEFT_OP_XOR:
        *step = (of->op == WEFT_OP_OR ? x | c : x ^ c) - c;
        return never_carries;
    case WEFT_OP_SHR_U:
    case WEFT_OP_SHR_S:
        *step = x >> c % WORD_BITS;
        return never_carries && x <= INT32_MAX;
    case WEFT_OP_REM_U:
        *step = x;
        return stays_within && of->has_constant;
    case WEFT_OP_DIV_U:
        return stays_within && of->has_constant;
    case WEFT_OP_LT_U:
    case WEFT_OP_GE_U:
    case WEFT_OP_LT_S:
    case WEFT_OP_GE_S:
        return stays_within && x <= INT32_MAX;
    default:
        return false;
    }
}

static shape shape_of_binary(const plan *how, const node *n)
{
    uint64_t bits = 0;
    operation of = {n->op, shape_of(how, n->operands[0]), shape_of(how, n->operands[1]),
                    program_is_constant(how->p, n->operands[1], &bits), 0};
    of.constant = (uint32_t)bits;
    uint32_t most = most_of(&of);
    if (!of.x.steps || !of.y.steps)
        return varying_shape(most);
    shape result = uniform_shape(zeros_after(&of), most);
    if (of.x.spread == SPREAD_UNIFORM && of.y.spread == SPREAD_UNIFORM)
        return result;

    uint32_t steps[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        if (!find_step(&of, lane, &steps[lane]))
            return varying_shape(most);
    if (steps_fit((shape){.steps = steps}, 0))
        return result;
    result.spread = SPREAD_STEPPED;
    result.steps = arena_copy(how->p->memory, steps, sizeof steps);
    return result;
}

/* ---- Other nodes ---- */

static shape shape_of_choice(const plan *how, const node *n)
{
    shape x = shape_of(how, n->operands[0]);
    shape y = shape_of(how, n->operands[1]);
    shape joined = shapes_joined(x, y);
    return is_uniform(how, n->operands[2]) ? joined : varying_shape(joined.most);
}

bool is_kept_apart(const plan *how, const node *kept)
{
    block_id loop = how->p->blocks.items[kept->block].loop;
    while (!how->blocks[loop].is_divergent_loop && loop != kept->bits)
        loop = how->p->blocks.items[loop].outer;
    return how->blocks[loop].is_divergent_loop;
}

static uint32_t most_of_part(const access *what)
{
    return what->part_size < WORD_SIZE ? (1U << 8 * what->part_size) - 1 : UINT32_MAX;
}

static shape shape_by_operands(const plan *how, const node *n, uint32_t most)
{
    for (uint32_t k = 0; k < n->operand_count; k++)
        if (!is_uniform(how, n->operands[k]))
            return varying_shape(most);
    return uniform_shape(0, most);
}

shape shape_of_node(const plan *how, const node *n)
{
    static const uint32_t lanes[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    const program *p = how->p;
    switch (n->op) {
    case NODE_CONSTANT:
        return n->type == WEFT_I32 ? uniform_shape(zeros_of((uint32_t)n->bits), (uint32_t)n->bits)
                                   : uniform_shape(0, UINT32_MAX);
    case NODE_INVOCATION:
        return (shape){SPREAD_STEPPED,
                       p->interface->invocation_count > LANES ? LANE_BITS : WORD_BITS,
                       (uint32_t)align_up(p->interface->invocation_count, LANES) - 1, lanes};
    case NODE_KEPT:
        return is_kept_apart(how, n) ? varying_shape(shape_of(how, n->operands[0]).most)
                                     : shape_of(how, n->operands[0]);
    case NODE_LOAD:
        return n->access->span.region == REGION_PRIVATE
                   ? varying_shape(most_of_part(n->access))
                   : shape_by_operands(how, n, most_of_part(n->access));
    case NODE_PART:
        return shape_of(how, n->operands[0]);
    case NODE_GET:
    case NODE_ATOMIC:
        return varying_shape(UINT32_MAX);
    case NODE_ACTIVE:
        return varying_shape(1);
    case NODE_BALLOT:
        return uniform_shape(0, ALL_LANES);
    case NODE_SHUFFLE:
        return is_uniform(how, n->operands[0]) || is_uniform(how, n->operands[1])
                   ? uniform_shape(0, shape_of(how, n->operands[0]).most)
                   : varying_shape(shape_of(how, n->operands[0]).most);
    case WEFT_OP_SELECT:
        return shape_of_choice(how, n);
    default:
        if (n->op < NODE_CONSTANT && n->operand_count == 2 &&
            node_of(p, n->operands[0])->type == WEFT_I32)
            return shape_of_binary(how, n);
        return shape_by_operands(how, n, is_comparison(n->op) ? 1 : UINT32_MAX);
    }
}

/* ---- Accesses ---- */

int32_t least_step(shape of)
{
    int32_t least = (int32_t)of.steps[0];
    for (uint32_t lane = 1; lane < LANES; lane++)
        least = MIN(least, (int32_t)of.steps[lane]);
    return least;
}

spread spread_of_access(const plan *how, const node *n, uint32_t offsets[LANES])
{
    if (!is_uniform(how, n->operands[0]))
        return SPREAD_VARYING;
    spread found = SPREAD_UNIFORM;
    memset(offsets, 0, sizeof no_steps);
    for (uint32_t k = 0; k < n->access->index_count; k++) {
        shape index = shape_of(how, n->operands[1 + k]);
        if (index.spread == SPREAD_UNIFORM)
            continue;
        if (index.spread == SPREAD_VARYING || n->access->span.region == REGION_PRIVATE)
            return SPREAD_VARYING;
        found = SPREAD_STEPPED;
        uint32_t least = (uint32_t)least_step(index);
        for (uint32_t lane = 0; lane < LANES; lane++) {
            uint64_t offset =
                offsets[lane] + (uint64_t)(index.steps[lane] - least) * n->access->strides[k];
            if (offset > FARTHEST_STEP)
                return SPREAD_VARYING;
            offsets[lane] = (uint32_t)offset;
        }
    }
    return found;
}
