/* Selects scalar float arithmetic, and all conversions. This CPU's minimum, maximum and saturating
 * conversions mean just what the IR's do. */
#include "codegen/arm64/select.h"

void select_float(selector *s, const instruction *ins)
{
    static const uint16_t opcodes[] = {
        [WEFT_OP_FADD] = A64_FADD,    [WEFT_OP_FSUB] = A64_FSUB,      [WEFT_OP_FMUL] = A64_FMUL,
        [WEFT_OP_FDIV] = A64_FDIV,    [WEFT_OP_FMIN] = A64_FMIN,      [WEFT_OP_FMAX] = A64_FMAX,
        [WEFT_OP_COPYSIGN] = A64_BIT, [WEFT_OP_FABS] = A64_FABS,      [WEFT_OP_FNEG] = A64_FNEG,
        [WEFT_OP_SQRT] = A64_FSQRT,   [WEFT_OP_CEIL] = A64_FRINTP,    [WEFT_OP_FLOOR] = A64_FRINTM,
        [WEFT_OP_TRUNC] = A64_FRINTZ, [WEFT_OP_NEAREST] = A64_FRINTN, [WEFT_OP_FMA] = A64_FMADD,
    };
    uint32_t size = type_size(ins->type);
    recipe row = {opcodes[ins->op], {NO_OPERAND}, 0};
    for (uint32_t i = 0; i < operations[ins->op].operand_count; i++)
        row.uses[i] = use(s, ins->operands[i]);
    if (ins->op == WEFT_OP_COPYSIGN)
        row.uses[2] = scalar_register(s, ins->type, UINT64_C(1) << (8 * size - 1));
    add_row(s, size, s->current, row);
}

/* What is too low saturates to the least integer by itself. */
static void select_chop(selector *s, weft_type type, virtual_register x)
{
    weft_datum bound = {0};
    if (type == WEFT_F32)
        bound.f32 = 0x1p63F;
    else
        bound.f64 = 0x1p63;
    virtual_register whole =
        compute(s, 8, WEFT_I64, ROW(type == WEFT_F32 ? A64_FCVTZS_S : A64_FCVTZS_D, {x}));
    add_row(s, type_size(type), NO_OPERAND, ROW(A64_FCMP, {x, constant_register(s, type, bound)}));
    add_on_condition(s, 8, s->current,
                     ROW(A64_CSEL, {whole, scalar_register(s, WEFT_I64, (uint64_t)INT64_MIN)}),
                     IF_NEGATIVE);
}

/* The bits of a value that is loaded can go straight to the other kind of register. */
static bool select_if_loaded(selector *s, const instruction *ins)
{
    value_id x = ins->operands[0];
    if (definition(s, x)->op != WEFT_OP_LOAD || !can_fold_load(s, x))
        return false;
    add_load(s, ins->type, s->current, fold_load(s, x));
    return true;
}

void select_conversion(selector *s, const instruction *ins)
{
    /* By whether the float is an f64. The size is that of the integer. */
    static const uint16_t opcodes[][2] = {
        [WEFT_OP_DEMOTE] = {A64_FCVT_TO_S, A64_FCVT_TO_S},
        [WEFT_OP_PROMOTE] = {A64_FCVT_TO_D, A64_FCVT_TO_D},
        [WEFT_OP_TO_I32_S] = {A64_FCVTZS_S, A64_FCVTZS_D},
        [WEFT_OP_TO_I64_S] = {A64_FCVTZS_S, A64_FCVTZS_D},
        [WEFT_OP_TO_I32_U] = {A64_FCVTZU_S, A64_FCVTZU_D},
        [WEFT_OP_TO_I64_U] = {A64_FCVTZU_S, A64_FCVTZU_D},
        [WEFT_OP_TO_F32_S] = {A64_SCVTF_S},
        [WEFT_OP_TO_F64_S] = {0, A64_SCVTF_D},
        [WEFT_OP_TO_F32_U] = {A64_UCVTF_S},
        [WEFT_OP_TO_F64_U] = {0, A64_UCVTF_D},
        [WEFT_OP_F32_BITS] = {A64_FMOV_OUT},
        [WEFT_OP_F64_BITS] = {0, A64_FMOV_OUT},
        [WEFT_OP_F32_FROM_BITS] = {A64_FMOV_IN},
        [WEFT_OP_F64_FROM_BITS] = {0, A64_FMOV_IN},
    };
    value_id x = ins->operands[0];
    weft_type from = type_of(s->fn, x);
    switch (ins->op) {
    case WEFT_OP_WRAP:
    case WEFT_OP_REF_BITS:
    case WEFT_OP_REF_FROM_BITS:
        add_row(s, type_size(ins->type), s->current, ROW(A64_ORR, {NO_OPERAND, use(s, x)}));
        break;
    case WEFT_OP_EXTEND_S:
        select_sign_extension(s, ins, 4);
        break;
    case WEFT_OP_CHOP:
        select_chop(s, from, use(s, x));
        break;
    case WEFT_OP_FROM_HALF:
        add_row(s, 4, s->current,
                ROW(A64_FCVT_FROM_H, {compute(s, 4, WEFT_F32, ROW(A64_FMOV_IN, {use_low(s, x)}))}));
        break;
    case WEFT_OP_TO_HALF:
        add_row(s, 4, s->current,
                ROW(A64_FMOV_OUT, {compute(s, 4, WEFT_F32, ROW(A64_FCVT_TO_H, {use(s, x)}))}));
        break;
    default: {
        uint32_t opcode = opcodes[ins->op][from == WEFT_F64 || ins->type == WEFT_F64];
        bool keeps_bits = opcode == A64_FMOV_IN || opcode == A64_FMOV_OUT;
        if (!keeps_bits || !select_if_loaded(s, ins))
            add_row(s, type_size(is_integer_type(from) ? from : ins->type), s->current,
                    ROW(opcode, {use_low(s, x)}));
    }
    }
}
