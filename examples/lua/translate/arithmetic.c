/* Arithmetic, bitwise operators and the length operator. */
#include "runtime/numbers.h"
#include "translate/translator.h"

#include <math.h>

enum { BITS = 64 };

/* ---- Conversions ---- */

weft_value to_float(translator *t, value number)
{
    if (number.kinds == FLOAT)
        return number.payload;
    weft_value converted = UNARY(t, TO_F64_S, number.payload);
    return number.kinds == INTEGER ? converted
                                   : choose(t, is_among(t, number, INTEGER), converted,
                                            UNARY(t, F64_FROM_BITS, number.payload));
}

/* CHOP gives the least integer for what does not fit, which converts back only from -2^63. */
weft_value to_integer(translator *t, value number)
{
    if (number.kinds == INTEGER)
        return number.payload;
    weft_value real = convert(t, number, FLOAT).payload;
    weft_value chopped = UNARY(t, CHOP, real);
    weft_value is_integer = is_among(t, number, INTEGER);
    check(t, BINARY(t, OR, is_integer, BINARY(t, FEQ, UNARY(t, TO_F64_S, chopped), real)));
    return choose(t, is_integer, bits_of(t, number), chopped);
}

/* ---- Integers ---- */

/* Lua rounds quotients down, where the machine rounds them towards zero. */
static weft_value divide_integers(translator *t, weft_value a, weft_value b, bool wants_remainder)
{
    int64_t known;
    if (is_constant(t, b, &known) && known > 0 && !(known & (known - 1)))
        return wants_remainder ? WITH(t, AND, a, known - 1)
                               : WITH(t, SHR_S, a, __builtin_ctzll((uint64_t)known));
    check(t, WITH(t, GT_U, WITH(t, ADD, b, 1), 1)); /* neither 0 nor -1 */
    weft_value quotient = BINARY(t, DIV_S, a, b);
    weft_value remainder = BINARY(t, SUB, a, BINARY(t, MUL, quotient, b));
    weft_value negated = BINARY(t, SUB, i64(t, 0), remainder);
    weft_value was_rounded_up =
        WITH(t, SHR_S, choose(t, WITH(t, GT_S, b, 0), remainder, negated), BITS - 1);
    return wants_remainder ? BINARY(t, ADD, remainder, BINARY(t, AND, was_rounded_up, b))
                           : BINARY(t, ADD, quotient, was_rounded_up);
}

/* A negative count shifts the other way, and a large one gives zero. */
static weft_value shift_left(translator *t, weft_value a, weft_value count)
{
    weft_value opposite = BINARY(t, SUB, i64(t, 0), count);
    return choose(
        t, WITH(t, LT_U, count, BITS), BINARY(t, SHL, a, count),
        choose(t, WITH(t, LT_U, opposite, BITS), BINARY(t, SHR_U, a, opposite), i64(t, 0)));
}

static weft_value shift(translator *t, weft_value a, weft_value count, bool is_left)
{
    if (is_constant(t, count, &(int64_t){0}) || has_failed(t))
        return shift_left(t, a, is_left ? count : BINARY(t, SUB, i64(t, 0), count));
    check(t, WITH(t, LT_U, count, BITS));
    return is_left ? BINARY(t, SHL, a, count) : BINARY(t, SHR_U, a, count);
}

static weft_value operate_on_integers(translator *t, TMS event, weft_value a, weft_value b)
{
    static const weft_op plain[] = {
        [TM_ADD] = WEFT_OP_ADD,  [TM_SUB] = WEFT_OP_SUB, [TM_MUL] = WEFT_OP_MUL,
        [TM_BAND] = WEFT_OP_AND, [TM_BOR] = WEFT_OP_OR,  [TM_BXOR] = WEFT_OP_XOR};
    if (event == TM_MOD || event == TM_IDIV)
        return divide_integers(t, a, b, event == TM_MOD);
    if (event == TM_SHL || event == TM_SHR)
        return shift(t, a, b, event == TM_SHL);
    return weft_binary(t->builder, plain[event], a, b);
}

/* ---- Floats ---- */

static weft_value operate_on_floats(translator *t, TMS event, weft_value a, weft_value b)
{
    static const weft_op plain[] = {[TM_ADD] = WEFT_OP_FADD,
                                    [TM_SUB] = WEFT_OP_FSUB,
                                    [TM_MUL] = WEFT_OP_FMUL,
                                    [TM_DIV] = WEFT_OP_FDIV};
    if (event == TM_IDIV)
        return UNARY(t, FLOOR, BINARY(t, FDIV, a, b));
    if (event == TM_MOD)
        return CALL_C(t, IN_NOTHING, WEFT_F64, float_modulo, a, b);
    if (event != TM_POW)
        return weft_binary(t->builder, plain[event], a, b);
    weft_block done = new_join(t, WEFT_F64);
    join_if(t, BINARY(t, FEQ, b, f64(t, 2)), done, BINARY(t, FMUL, a, a), 0.5F);
    return end_join(t, done, CALL_C(t, IN_NOTHING, WEFT_F64, pow, a, b));
}

/* ---- Two operands ---- */

static void operate(translator *t, TMS event, value a, value b, int32_t result)
{
    if (event >= TM_BAND) {
        weft_value left = to_integer(t, a);
        set(t, result, typed_value(INTEGER, operate_on_integers(t, event, left, to_integer(t, b))));
        return;
    }
    junction floats = {0};
    junction done = {0};
    if (event != TM_DIV && event != TM_POW && a.kinds & b.kinds & INTEGER) {
        if ((a.kinds | b.kinds) & FLOAT)
            branch_to(t, BINARY(t, OR, is_among(t, a, FLOAT), is_among(t, b, FLOAT)), &floats,
                      0.5F);
        set(t, result, typed_value(INTEGER, operate_on_integers(t, event, a.payload, b.payload)));
        if (!floats.edges)
            return;
        jump_to(t, &done);
        arrive_at(t, &floats);
    }
    set(t, result, typed_value(FLOAT, operate_on_floats(t, event, to_float(t, a), to_float(t, b))));
    arrive_at(t, &done);
}

static void compute_slowly(translator *t, Instruction i)
{
    RUN(t, run_arithmetic, t->frame->pc + 2, slot_a(t, i));
}

/* The instruction that follows names the operands in a uniform way, though perhaps flipped. */
static void compute(translator *t, Instruction i)
{
    Instruction follower = t->frame->proto->code[t->frame->pc + 1];
    const kinds *seen = t->site->seen.operands;
    TMS event = (TMS)GETARG_C(follower);
    bool has_registers = GET_OPCODE(follower) == OP_MMBIN;
    uint32_t first = GETARG_k(follower) ? 1 : 0;
    int32_t slots[2] = {NO_SLOT, NO_SLOT};
    kinds likely[2];
    value operands[2];
    slots[first] = slot_a(t, follower);
    likely[first] = likely_kinds(t, slots[first], seen[0]);
    if (has_registers) {
        slots[!first] = slot_b(t, follower);
        likely[!first] = likely_kinds(t, slots[!first], seen[1]);
    } else {
        operands[!first] = GET_OPCODE(follower) == OP_MMBINK
                               ? constant_value(t, &t->frame->proto->k[GETARG_B(follower)])
                               : typed_value(INTEGER, i64(t, GETARG_sB(follower)));
        likely[!first] = operands[!first].kinds;
    }

    bool are_numbers = is_within(likely[0] | likely[1], NUMBER) ||
                       (t->fallback && likely[0] & NUMBER && likely[1] & NUMBER);
    uint32_t owner = is_within(likely[0], NUMBER);
    if (!are_numbers && (likely[owner] != TABLE || !has_seen(t, SAW_METAMETHOD))) {
        compute_slowly(t, i);
        return;
    }
    for (uint32_t index = 0; index < 2; index++)
        if (slots[index] != NO_SLOT)
            operands[index] = expect(t, slots[index], likely[index] & (are_numbers ? NUMBER : ANY));

    value result;
    if (are_numbers && GET_OPCODE(i) == OP_ADDI)
        operate(t, TM_ADD, operands[first], typed_value(INTEGER, i64(t, GETARG_sC(i))),
                slot_a(t, i));
    else if (are_numbers)
        operate(t, event, operands[0], operands[1], slot_a(t, i));
    else if (!inline_metamethod(t, event, operands, 2, owner, &result))
        compute_slowly(t, i);
    else if (t->is_reachable)
        set(t, slot_a(t, i), result);
}

void translate_arithmetic(translator *t, Instruction i)
{
    with_fallback(t, i, compute, compute_slowly);
}

/* ---- One operand ---- */

static void apply_slowly(translator *t, Instruction i)
{
    RUN(t, run_unary, t->frame->pc + 1, slot_a(t, i));
}

static value negated_number(translator *t, value number)
{
    value integer = typed_value(INTEGER, BINARY(t, SUB, i64(t, 0), bits_of(t, number)));
    value real = typed_value(FLOAT, UNARY(t, FNEG, convert(t, number, FLOAT).payload));
    if (is_single(number.kinds))
        return number.kinds == INTEGER ? integer : real;
    number.payload = choose(t, is_among(t, number, INTEGER), integer.payload, bits_of(t, real));
    return number;
}

static void apply(translator *t, Instruction i)
{
    OpCode op = GET_OPCODE(i);
    kinds likely = likely_kinds(t, slot_b(t, i), t->site->seen.operands[0]);
    bool is_plain = op != OP_LEN ? is_within(likely, NUMBER)
                                 : is_within(likely, STRING) ||
                                       (likely == TABLE && !has_seen(t, SAW_METAMETHOD));
    if (!is_plain && (likely != TABLE || !has_seen(t, SAW_METAMETHOD))) {
        apply_slowly(t, i);
        return;
    }
    value operand = expect(t, slot_b(t, i), likely);
    value result;
    if (!is_plain) {
        TMS event = op == OP_LEN ? TM_LEN : op == OP_UNM ? TM_UNM : TM_BNOT;
        if (!inline_metamethod(t, event, (value[]){operand, operand}, 2, 0, &result)) {
            apply_slowly(t, i);
            return;
        }
    } else if (op == OP_UNM) {
        result = negated_number(t, operand);
    } else if (op == OP_BNOT) {
        result = typed_value(INTEGER, WITH(t, XOR, to_integer(t, operand), -1));
    } else if (likely == TABLE) {
        check_no_metamethod(t, operand.payload, TM_LEN);
        result = typed_value(INTEGER, length_of_table(t, operand.payload));
    } else {
        result = typed_value(INTEGER, length_of_string(t, operand));
    }
    if (t->is_reachable)
        set(t, slot_a(t, i), result);
}

void translate_unary(translator *t, Instruction i)
{
    with_fallback(t, i, apply, apply_slowly);
}
