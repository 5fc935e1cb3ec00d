/* Selects what moves 32-bit lanes to and from a denser form: narrow accesses and half floats. In
 * that form the elements lie side by side at the bottom of a register, or in memory. */

#include "codegen/x64/select_vector.h"

enum { TO_NEAREST = 0 };

void select_widening_load(selector *s, const instruction *load)
{
    static const uint16_t opcodes[] = {
        [WEFT_OP_LOAD8_S] = X64_VPMOVSXBD,
        [WEFT_OP_LOAD8_U] = X64_VPMOVZXBD,
        [WEFT_OP_LOAD16_S] = X64_VPMOVSXWD,
        [WEFT_OP_LOAD16_U] = X64_VPMOVZXWD,
    };
    add(s, opcodes[load->op], VECTOR_SIZE, s->current, NO_OPERAND,
        address_of_access(s, s->current));
}

static virtual_register dense_halves(selector *s, value_id singles)
{
    return compute(s, X64_VCVTPS2PH, VECTOR_SIZE, WEFT_V128, use(s, singles), NO_OPERAND,
                   TO_NEAREST);
}

/* The low `size` bytes of each lane. Each half of a v256 packs its own, to different places. */
static virtual_register dense_elements(selector *s, value_id vector, uint32_t size)
{
    const instruction *source = definition(s, vector);
    if (size == 2 && source->op == WEFT_OP_I32X4_TO_HALF && is_nearby(s, vector))
        return dense_halves(s, source->operands[0]);

    wide_datum control = {0};
    memset(control.bytes, BYTE_OF_ZERO, type_size(s->vector_type));
    for (uint32_t i = 0; i < type_size(s->vector_type) / 4 * size; i++) {
        uint32_t from = i / size * 4 + i % size;
        control.bytes[from / VECTOR_SIZE * VECTOR_SIZE + i] = from % VECTOR_SIZE;
    }
    virtual_register apart =
        packed(s, X64_VPSHUFB, use(s, vector), wide_constant_register(s, s->vector_type, &control));
    if (s->vector_type == WEFT_V128)
        return apart;
    virtual_register high = packed_unary(s, X64_VPERMQ, apart, PICK(2, 3, 2, 3));
    return compute(s, X64_VPOR, VECTOR_SIZE, WEFT_V128, apart, high, 0);
}

void select_narrowing_store(selector *s, const instruction *store)
{
    s->vector_type = type_of(s->fn, store->operands[1]);
    uint32_t size = access_size(store->op, s->vector_type);
    virtual_register dense =
        dense_elements(s, store->operands[1], store->op == WEFT_OP_STORE8 ? 1 : 2);
    add(s, size == VECTOR_SIZE ? X64_VMOVUPS_STORE : X64_VMOVSS_STORE, size, NO_OPERAND, dense,
        address_of_access(s, s->current));
}

void vector_from_halves(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    value_id halves = ins->operands[0];
    uint32_t op = definition(s, halves)->op;
    bool is_loaded = (op == WEFT_OP_LOAD16_U || op == WEFT_OP_LOAD16_S) && can_fold_load(s, halves);
    operand dense = is_loaded ? fold_load(s, halves) : in_register(dense_elements(s, halves, 2));
    packed_from(s, X64_VCVTPH2PS, VECTOR_SIZE, NO_OPERAND, dense, 0);
}

void vector_to_halves(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    packed_unary(s, X64_VPMOVZXWD, dense_halves(s, ins->operands[0]), 0);
}
