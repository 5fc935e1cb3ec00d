/* An address is taken apart as base + extend_u(index + constant) + constant, where any part may be
 * missing. Two addresses with the same base and index differ only by their constants:
 *
 *     load  (add %memory, (extend_u %i)), offset 4            4 bytes at 4
 *     store (add %memory, (extend_u (add %i, 8)))             4 bytes at 8
 *
 * The inner sum may wrap round, so that difference is known only modulo 2^32. That is enough, since
 * ranges that are apart modulo 2^32 are apart.
 *
 * Addresses with different bases are apart if they are in different slots, or if one is in an
 * object that was made after the other had been computed. */
#include "ir/alias.h"

typedef struct place {
    value_id base;
    value_id index; /* or NO_VALUE */
    uint32_t offset;
} place;

uint32_t size_of_access(const function *fn, const instruction *access)
{
    return access_size(access->op, op_is(access->op, IS_STORE) ? type_of(fn, access->operands[1])
                                                               : access->type);
}

/* The builder has put any constant second, and has summed those that follow each other. */
static value_id without_constant(const function *fn, value_id value, uint32_t *offset)
{
    const instruction *sum = instruction_at(fn, value);
    if (sum->op != WEFT_OP_ADD || instruction_at(fn, sum->operands[1])->op != WEFT_OP_CONST)
        return value;
    *offset += instruction_at(fn, sum->operands[1])->bits[0];
    return sum->operands[0];
}

static place place_of(const function *fn, const instruction *access)
{
    place found = {.offset = access->immediate};
    found.base = without_constant(fn, access->operands[0], &found.offset);
    const instruction *sum = instruction_at(fn, found.base);
    if (sum->op != WEFT_OP_ADD)
        return found;
    const instruction *widened = instruction_at(fn, sum->operands[1]);
    if (widened->op == WEFT_OP_EXTEND_U) {
        found.base = without_constant(fn, sum->operands[0], &found.offset);
        found.index = without_constant(fn, widened->operands[0], &found.offset);
    }
    return found;
}

static bool is_in_slot(const function *fn, place where)
{
    return instruction_at(fn, where.base)->op == WEFT_OP_SLOT && where.index == NO_VALUE;
}

/* In a function that is fresh from the copier, a value that dominates another comes before it. */
static bool is_made_after(const function *fn, value_id object, place other)
{
    return fn->is_numbered && instruction_at(fn, object)->op == WEFT_OP_ALLOCATE &&
           other.base < object && other.index < object;
}

bool cannot_reach(const function *fn, const instruction *access, value_id allocation)
{
    return is_made_after(fn, allocation, place_of(fn, access));
}

static bool is_in_newer_object(const function *fn, place where, place other)
{
    return where.index == NO_VALUE && is_made_after(fn, where.base, other);
}

bool are_disjoint(const function *fn, const instruction *first, const instruction *second)
{
    place a = place_of(fn, first);
    place b = place_of(fn, second);
    if (a.base != b.base || a.index != b.index)
        return (is_in_slot(fn, a) && is_in_slot(fn, b)) || is_in_newer_object(fn, a, b) ||
               is_in_newer_object(fn, b, a);
    return b.offset - a.offset >= size_of_access(fn, first) &&
           a.offset - b.offset >= size_of_access(fn, second);
}
