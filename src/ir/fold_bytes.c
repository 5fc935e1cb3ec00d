/* Finds a byte swap that is spelled with shifts and masks, as it must be in WebAssembly:
 *
 *     x << 24 | x << 8 & 0xff0000 | x >> 8 & 0xff00 | x >> 24
 *
 * Each term is tried on a number whose bytes are 1, 2, 3 and so on, which shows where they go. */
#include "ir/fold.h"

typedef struct byte_trace {
    const function *fn;
    uint64_t all; /* the bits of the type */
    value_id source;
    uint64_t bytes; /* what the terms so far make of the numbered bytes */
    uint32_t ors_left;
} byte_trace;

#define NUMBERED_BYTES UINT64_C(0x0807060504030201)

static bool keeps_whole_bytes(uint64_t mask)
{
    return (mask & UINT64_C(0x0101010101010101)) * UINT8_MAX == mask;
}

/* Looks through `depth` shifts and masks at most, and leaves in `value` what they start from. */
static uint64_t trace_term(const byte_trace *t, value_id *value, uint32_t depth)
{
    const instruction *ins = instruction_at(t->fn, *value);
    bool is_shift = ins->op == WEFT_OP_SHL || ins->op == WEFT_OP_SHR_U;
    if (depth == 0 || (!is_shift && ins->op != WEFT_OP_AND) ||
        !is_scalar_constant(instruction_at(t->fn, ins->operands[1])))
        return NUMBERED_BYTES & t->all;
    uint64_t constant = constant_bits(instruction_at(t->fn, ins->operands[1]));
    if (is_shift ? constant % 8 || constant >= 8 * type_size(ins->type)
                 : !keeps_whole_bytes(constant))
        return NUMBERED_BYTES & t->all;

    *value = ins->operands[0];
    uint64_t bytes = trace_term(t, value, depth - 1);
    return !is_shift                ? bytes & constant
           : ins->op == WEFT_OP_SHL ? bytes << constant & t->all
                                    : bytes >> constant;
}

/* False unless all terms have one source, and put its bytes where a swap has them. */
static bool trace_terms(byte_trace *t, value_id value, uint64_t swapped)
{
    enum { SHIFT_AND_MASK = 2 };
    const instruction *ins = instruction_at(t->fn, value);
    if (ins->op == WEFT_OP_OR)
        return t->ors_left-- > 0 && trace_terms(t, ins->operands[0], swapped) &&
               trace_terms(t, ins->operands[1], swapped);

    uint64_t bytes = trace_term(t, &value, SHIFT_AND_MASK);
    if (t->source && t->source != value)
        return false;
    for (uint64_t byte = UINT8_MAX; byte; byte <<= 8)
        if (bytes & byte && (bytes ^ swapped) & byte)
            return false;
    t->source = value;
    t->bytes |= bytes;
    return true;
}

value_id fold_byte_swap(weft_builder *b, const instruction *ins)
{
    uint32_t size = type_size(ins->type);
    uint64_t swapped = __builtin_bswap64(NUMBERED_BYTES << (64 - 8 * size));
    byte_trace t = {b->fn, type_mask(ins->type), .ors_left = size - 2};
    bool is_swap = trace_terms(&t, ins->operands[0], swapped) &&
                   trace_terms(&t, ins->operands[1], swapped) && t.bytes == swapped;
    return is_swap ? build_unary(b, WEFT_OP_BYTE_SWAP, t.source) : NO_VALUE;
}
