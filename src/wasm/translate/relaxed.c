/* Relaxed SIMD, as the specification's deterministic profile defines it, so that a result depends
 * on neither the tier nor the processor. Most instructions are then their strict counterparts, and
 * the table of opcodes says so. Here are those that add up products: `op` is their last addition.
 */
#include "wasm/translate/translator.h"

/* The even or the odd bytes, each extended with its sign to 16 bits. */
static weft_value alternate_bytes(const translator *t, weft_value vector, bool are_odd)
{
    weft_value byte = weft_i32(t->builder, 8);
    return binary(t, WEFT_OP_I16X8_SHR_S,
                  are_odd ? vector : binary(t, WEFT_OP_I16X8_SHL, vector, byte), byte);
}

static weft_value dot_product(const translator *t, weft_value a, weft_value b)
{
    weft_value products[2];
    for (uint32_t i = 0; i < COUNT_OF(products); i++) {
        weft_value left = alternate_bytes(t, a, i);
        products[i] = binary(t, WEFT_OP_I16X8_MUL, left, alternate_bytes(t, b, i));
    }
    return binary(t, WEFT_OP_I16X8_ADD_SAT_S, products[0], products[1]);
}

static weft_value product(const translator *t, weft_op addition, weft_value a, weft_value b)
{
    if (addition == WEFT_OP_I32X4_ADD)
        return weft_unary(t->builder, WEFT_OP_I32X4_EXTADD_PAIRWISE_I16X8_S, dot_product(t, a, b));
    bool is_single = addition == WEFT_OP_F32X4_ADD || addition == WEFT_OP_F32X4_SUB;
    return binary(t, is_single ? WEFT_OP_F32X4_MUL : WEFT_OP_F64X2_MUL, a, b);
}

void wasm_translate_relaxed(translator *t, const wasm_opcode *opcode)
{
    const weft_value *operands = top(t, opcode->size);
    t->operands.count -= opcode->size;
    weft_value result =
        opcode->op == WEFT_OP_I16X8_ADD_SAT_S
            ? dot_product(t, operands[0], operands[1])
            : binary(t, opcode->op, operands[2], product(t, opcode->op, operands[0], operands[1]));
    push(t, result);
}
