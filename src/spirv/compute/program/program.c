/* The building of a program, which folds constants as it goes. */
#include "spirv/compute/program/program.h"

/* Instructions and scalars, after inlining. */
enum { MOST_WORK = 1 << 22 };

enum { FRACTION_BITS = 23, EXPONENT_OF_ONE = 127 }; /* of an f32 */

void program_past_limit(program *p, const char *what, uint32_t limit)
{
    spirv_fail_at(&p->failure, WEFT_LIMIT, p->place, "%s is past the limit of %u", what, limit);
}

void program_spend(program *p, uint64_t work)
{
    p->work += work;
    if (p->work > MOST_WORK)
        program_past_limit(p, "the number of operations, with every call inlined,", MOST_WORK);
}

void program_clear(program *p)
{
    memset(&p->nodes, 0, sizeof p->nodes);
    memset(&p->blocks, 0, sizeof p->blocks);
    memset(&p->cells, 0, sizeof p->cells);
    memset(p->constants, 0, sizeof p->constants);
}

/* ---- Nodes ---- */

scalar_id program_add(program *p, node made)
{
    if (!p->nodes.count)
        vector_push(p->memory, &p->nodes, (node){NODE_CONSTANT, .block = NO_INDEX});
    made.block = is_floating(&made) ? NO_INDEX : p->block;
    made.place = p->place;
    if (made.operand_count)
        made.operands =
            arena_copy(p->memory, made.operands, made.operand_count * sizeof *made.operands);
    if (made.block != NO_INDEX) {
        block *home = &p->blocks.items[made.block];
        index_vector *list = made.op == NODE_PHI ? &home->phis : &home->nodes;
        vector_push(p->memory, list, p->nodes.count);
    }
    vector_push(p->memory, &p->nodes, made);
    return (scalar_id){p->nodes.count - 1};
}

scalar_id program_constant(program *p, weft_type type, uint64_t bits)
{
    bits = is_wide(type) ? bits : (uint32_t)bits;
    uint32_t *known = number_map_at(p->memory, &p->constants[type], bits);
    if (*known == NO_INDEX)
        *known = program_add(p, (node){NODE_CONSTANT, (uint8_t)type, .bits = bits}).id;
    return (scalar_id){*known};
}

bool program_is_constant(const program *p, scalar_id x, uint64_t *bits)
{
    if (node_of(p, x)->op != NODE_CONSTANT)
        return false;
    *bits = node_of(p, x)->bits;
    return true;
}

static scalar_id evaluated(program *p, const node *n)
{
    weft_value x[3] = {0};
    uint64_t bits;
    for (uint32_t i = 0; i < n->operand_count; i++)
        if (!program_is_constant(p, n->operands[i], &bits))
            return NO_SCALAR;
    for (uint32_t i = 0; i < n->operand_count; i++) {
        const node *operand = node_of(p, n->operands[i]);
        x[i] = weft_constant(p->b, operand->type, operand->bits);
    }
    weft_value result = n->operand_count == 1   ? weft_unary(p->b, n->op, x[0])
                        : n->operand_count == 2 ? weft_binary(p->b, n->op, x[0], x[1])
                                                : weft_ternary(p->b, n->op, x[0], x[1], x[2]);
    return weft_is_constant(p->b, result, &bits) ? program_constant(p, n->type, bits) : NO_SCALAR;
}

static bool commutes(uint32_t op)
{
    return op == WEFT_OP_ADD || op == WEFT_OP_MUL || op == WEFT_OP_AND || op == WEFT_OP_OR ||
           op == WEFT_OP_XOR || op == WEFT_OP_EQ || op == WEFT_OP_NE;
}

/* The core folds much more, later. These are what the analysis of shapes and the vector code need.
 * The caller must not hold a node of the program, which may move. */
static scalar_id fold_with_constant(program *p, node *n, uint64_t bits)
{
    bool is_shift = n->op == WEFT_OP_SHL || n->op == WEFT_OP_SHR_S || n->op == WEFT_OP_SHR_U;
    bool adds =
        n->op == WEFT_OP_ADD || n->op == WEFT_OP_SUB || n->op == WEFT_OP_OR || n->op == WEFT_OP_XOR;
    bool scales = n->op == WEFT_OP_MUL || n->op == WEFT_OP_DIV_U;
    if ((bits == 0 && (is_shift || adds)) || (bits == 1 && scales))
        return n->operands[0];
    if (bits == 0 && (n->op == WEFT_OP_MUL || n->op == WEFT_OP_AND))
        return n->operands[1];
    if (is_power_of_two(bits) && (scales || n->op == WEFT_OP_REM_U)) {
        n->operands[1] = program_constant(p, n->type, scales ? lowest_bit(bits) : bits - 1);
        n->op = n->op == WEFT_OP_MUL ? WEFT_OP_SHL : scales ? WEFT_OP_SHR_U : WEFT_OP_AND;
    }
    /* A power of two has an exact reciprocal, whose exponent is its own reflected in that of 1. */
    uint32_t exponent = (uint32_t)(bits >> FRACTION_BITS) & UINT8_MAX;
    if (n->op == WEFT_OP_FDIV && n->type == WEFT_F32 && bits % (1U << FRACTION_BITS) == 0 &&
        exponent > 0 && exponent < 2 * EXPONENT_OF_ONE) {
        n->operands[1] = program_constant(
            p, WEFT_F32, bits + ((uint64_t)(EXPONENT_OF_ONE - exponent) << (FRACTION_BITS + 1)));
        n->op = WEFT_OP_FMUL;
    }
    return NO_SCALAR;
}

scalar_id program_fold(program *p, node *n)
{
    uint64_t bits;
    if (n->op >= NODE_CONSTANT)
        return NO_SCALAR;
    if (n->op == WEFT_OP_SELECT && program_is_constant(p, n->operands[2], &bits))
        return n->operands[bits == 0];
    scalar_id result = evaluated(p, n);
    if (result.id || n->operand_count != 2)
        return result;
    if (commutes(n->op) && program_is_constant(p, n->operands[0], &bits))
        SWAP(n->operands[0], n->operands[1]);
    return program_is_constant(p, n->operands[1], &bits) ? fold_with_constant(p, n, bits) : result;
}

static weft_type result_of(weft_op op, weft_type first)
{
    enum { NONE, SAME = 0, GIVEN = 0, I32 = WEFT_I32, I64, F32, F64, REF };
    static const uint8_t results[] = {
#define RESULT(number, name, text, result, ...) [number] = (result),
        WEFT_CONVERSION_OPERATIONS(RESULT)
#undef RESULT
    };
    if (is_comparison(op))
        return WEFT_I32;
    return op < COUNT_OF(results) && results[op] ? results[op] : first;
}

scalar_id program_apply(program *p, weft_op op, scalar_id x, scalar_id y, scalar_id z)
{
    scalar_id operands[] = {x, y, z};
    node made = {(uint16_t)op, (uint8_t)result_of(op, node_of(p, x)->type),
                 .operand_count = 1U + (y.id != 0) + (z.id != 0), operands};
    scalar_id folded = program_fold(p, &made);
    return folded.id ? folded : program_add(p, made);
}

/* ---- Cells ---- */

uint32_t program_cell(program *p, weft_type type)
{
    vector_push(p->memory, &p->cells, (cell){type, .known_in = NO_INDEX});
    return p->cells.count - 1;
}

scalar_id program_get(program *p, uint32_t index)
{
    cell *read = &p->cells.items[index];
    if (read->known_in != p->block)
        read->contents = program_add(p, (node){NODE_GET, (uint8_t)read->type, .bits = index});
    read->known_in = p->block;
    return read->contents;
}

void program_set(program *p, uint32_t index, scalar_id x)
{
    program_add(p, (node){NODE_SET, .operand_count = 1, &x, .bits = index});
    p->cells.items[index].contents = x;
    p->cells.items[index].known_in = p->block;
}

/* ---- Blocks ---- */

void program_place_block(program *p, block_id previous, block_id id)
{
    p->blocks.items[id].next = p->blocks.items[previous].next;
    p->blocks.items[previous].next = id;
}

block_id program_block(program *p, block_id previous)
{
    vector_push(p->memory, &p->blocks, (block){.next = NO_INDEX, .latch = NO_INDEX});
    if (previous != NO_INDEX)
        program_place_block(p, previous, p->blocks.count - 1);
    return p->blocks.count - 1;
}

void program_end(program *p, ending how, block_id target)
{
    block *self = &p->blocks.items[p->block];
    self->ending = how;
    self->place = p->place;
    vector_push(p->memory, &self->edges, (edge){target, 0});
    p->blocks.items[target].is_targeted = true;
    p->has_barriers |= how == END_BARRIER;
}

void program_branch(program *p, scalar_id condition, block_id if_true, block_id if_false,
                    float probability)
{
    uint64_t bits = 1;
    if (if_true == if_false || program_is_constant(p, condition, &bits)) {
        program_end(p, END_JUMP, bits ? if_true : if_false);
        return;
    }
    program_end(p, END_BRANCH, if_true);
    program_end(p, END_BRANCH, if_false);
    p->blocks.items[p->block].selector = condition;
    p->blocks.items[p->block].probability = probability;
}

uint32_t program_known_edge(const program *p, const block *self, scalar_id selector)
{
    uint64_t bits;
    if (!selector.id || !program_is_constant(p, selector, &bits))
        return NO_INDEX;
    for (uint32_t i = 0; i < self->cases.count; i++)
        if (self->cases.items[i].key == bits)
            return self->cases.items[i].choice;
    return self->ending == END_BRANCH && bits == 0;
}

/* Of several cases with one key, the first counts. */
void program_switch(program *p, scalar_id selector, const switch_case *cases, uint32_t count,
                    block_id otherwise)
{
    uint64_t bits;
    if (program_is_constant(p, selector, &bits)) {
        for (uint32_t i = count; i-- > 0;)
            otherwise = cases[i].key == bits ? cases[i].choice : otherwise;
        program_end(p, END_JUMP, otherwise);
        return;
    }
    block *self = &p->blocks.items[p->block];
    number_map edges = {0};
    number_map keys = {0};
    *number_map_at(p->memory, &edges, otherwise) = 0;
    program_end(p, END_SWITCH, otherwise);
    self->selector = selector;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *first = number_map_at(p->memory, &keys, cases[i].key);
        if (*first != NO_INDEX)
            continue;
        *first = i;
        uint32_t *choice = number_map_at(p->memory, &edges, cases[i].choice);
        if (*choice == NO_INDEX) {
            *choice = self->edges.count;
            program_end(p, END_SWITCH, cases[i].choice);
        }
        vector_push(p->memory, &self->cases, (switch_case){cases[i].key, *choice});
    }
}
