/* Tests, each of which is followed by the jump that it takes or skips. */
#include "translate/translator.h"

/* ---- Jumps ---- */

void jump_to_pc(translator *t, uint32_t pc)
{
    if (t->is_reachable)
        tidy_slots(t, pc);
    jump_to(t, &t->frame->junctions[pc]);
}

/* Not every instruction is observed, so this looks a little further. */
static float visits_at(const translator *t, uint32_t pc)
{
    const frame *f = t->frame;
    if (GET_OPCODE(f->proto->code[pc]) == OP_JMP)
        pc = jump_target(f->proto, pc);
    return (float)f->function->sites[pc].visits;
}

/* The visits of a place count all ways into it, so the place that has fewer tells more. */
static float probability_of(const translator *t, uint32_t target, uint32_t other)
{
    float all = (float)t->site->visits;
    float taken = visits_at(t, target);
    float untaken = visits_at(t, other);
    float share = (taken < untaken ? taken : untaken) / (all + 1);
    share = share > 0.5F ? 0.5F : share < 0.01F ? 0.01F : share;
    return taken == untaken ? 0.5F : taken < untaken ? share : 1 - share;
}

bool branch_away(translator *t, weft_value condition, uint32_t target, uint32_t other)
{
    int64_t known;
    junction onward = {0};
    if (!is_constant(t, condition, &known))
        branch_to(t, negate(t, condition), &onward, 1 - probability_of(t, target, other));
    else if (!known)
        return true;
    jump_to_pc(t, target);
    return arrive_at(t, &onward);
}

void branch_between(translator *t, weft_value condition, uint32_t target, uint32_t other)
{
    if (branch_away(t, condition, target, other))
        jump_to_pc(t, other);
}

static void end_test(translator *t, Instruction i, weft_value holds)
{
    uint32_t pc = t->frame->pc;
    branch_between(t, GETARG_k(i) ? holds : negate(t, holds), jump_target(t->frame->proto, pc + 1),
                   pc + 2);
}

/* Each side learns which kinds the slot can hold. TESTSET also copies it, if it jumps. */
static void test_kinds(translator *t, Instruction i, int32_t index, kinds when_true)
{
    uint32_t pc = t->frame->pc;
    uint32_t target = jump_target(t->frame->proto, pc + 1);
    kinds jumping = GETARG_k(i) ? when_true : ANY & ~when_true;
    value known = t->slots[index].value;
    if (!t->slots[index].is_held && !is_single(known.kinds))
        known.tag = read_tag(t, location_of_slot(t, index));

    junction skipped = {0};
    if (!(known.kinds & jumping))
        jump_to(t, &skipped);
    else if (known.kinds & ~jumping)
        branch_to(t, is_among(t, known, ANY & ~jumping), &skipped,
                  probability_of(t, pc + 2, target));
    if (t->is_reachable) {
        learn_kinds(t, index, jumping);
        if (GET_OPCODE(i) == OP_TESTSET)
            set(t, slot_a(t, i), get(t, index));
        jump_to_pc(t, target);
    }
    if (arrive_at(t, &skipped)) {
        learn_kinds(t, index, ANY & ~jumping);
        jump_to_pc(t, pc + 2);
    }
}

void translate_test(translator *t, Instruction i)
{
    test_kinds(t, i, GET_OPCODE(i) == OP_TEST ? slot_a(t, i) : slot_b(t, i), ANY & ~FALSY);
}

/* ---- Numbers ---- */

/* Lua compares an integer with a float exactly, which a conversion does only up to 2^53. */
static weft_value to_exact_float(translator *t, value number)
{
    if (number.kinds & INTEGER) {
        weft_value fits =
            WITH(t, LE_U, WITH(t, ADD, number.payload, INT64_C(1) << 53), INT64_C(1) << 54);
        check(t, BINARY(t, OR, fits, is_among(t, number, FLOAT)));
    }
    return to_float(t, number);
}

weft_value compare_numbers(translator *t, value left, value right, weft_op integer_op,
                           weft_op float_op)
{
    if (left.kinds == INTEGER && right.kinds == INTEGER)
        return weft_binary(t->builder, integer_op, left.payload, right.payload);
    weft_value converted = to_exact_float(t, left);
    return weft_binary(t->builder, float_op, converted, to_exact_float(t, right));
}

static value expect_number(translator *t, int32_t index, uint32_t operand)
{
    kinds likely = likely_kinds(t, index, t->site->seen.operands[operand]) & NUMBER;
    return expect(t, index, likely ? likely : NUMBER);
}

/* ---- Equality ---- */

bool is_hard_to_equate(kinds left, kinds right)
{
    return (left & FLOAT && right & NUMBER) || (left & NUMBER && right & FLOAT) ||
           left & right & LONG_STRING;
}

/* The kinds must not be hard to equate. */
weft_value are_raw_equal(translator *t, value left, value right)
{
    kinds common = left.kinds & right.kinds;
    if (!common)
        return i32(t, false);
    weft_value same_tags = BINARY(t, EQ, tag_of(t, left), tag_of(t, right));
    if (!has_payload(common))
        return same_tags;
    weft_value same_payloads = BINARY(t, EQ, bits_of(t, left), bits_of(t, right));
    if (common & (NIL | BOOLEAN))
        same_payloads = BINARY(t, OR, same_payloads, is_among(t, left, NIL | BOOLEAN));
    return BINARY(t, AND, same_tags, same_payloads);
}

static void check_no_equality_method(translator *t, value left, value right)
{
    junction other = {0};
    weft_value are_tables = BINARY(t, AND, is_among(t, left, TABLE), is_among(t, right, TABLE));
    if (left.kinds != TABLE || right.kinds != TABLE)
        branch_to(t, negate(t, are_tables), &other, 0.5F);
    check_no_metamethod(t, left.payload, TM_EQ);
    check_no_metamethod(t, right.payload, TM_EQ);
    arrive_at(t, &other);
}

static void compare_slowly(translator *t, Instruction i)
{
    begin_escape(t, t->frame->pc + 1);
    weft_value holds = CALL_C(t, ANYWHERE, WEFT_I32, run_comparison, t->L);
    end_escape(t, frame_top(t->frame));
    end_test(t, i, holds);
}

static value constant_operand(translator *t, Instruction i)
{
    return GET_OPCODE(i) == OP_EQK ? constant_value(t, &t->frame->proto->k[GETARG_B(i)])
                                   : typed_value(INTEGER, i64(t, GETARG_sB(i)));
}

/* A check is needed only where it rules out a hard case, or makes the comparison one of words. */
static value operand_of_equality(translator *t, int32_t index, kinds likely, kinds other)
{
    kinds known = t->slots[index].value.kinds;
    bool is_hard = is_hard_to_equate(known, other) || known & other & (TABLE | USERDATA);
    return is_hard || is_single(likely) ? expect(t, index, likely) : get(t, index);
}

static void test_equality(translator *t, Instruction i)
{
    const kinds *seen = t->site->seen.operands;
    bool is_constant = GET_OPCODE(i) != OP_EQ;
    value right = is_constant ? constant_operand(t, i) : t->slots[slot_b(t, i)].value;
    kinds left_kinds = likely_kinds(t, slot_a(t, i), seen[0]);
    kinds right_kinds = is_constant ? right.kinds : likely_kinds(t, slot_b(t, i), seen[1]);
    if (is_single(right.kinds) && !has_payload(right.kinds)) {
        test_kinds(t, i, slot_a(t, i), right.kinds);
        return;
    }
    bool are_numbers = is_within(left_kinds | right_kinds, NUMBER);
    if (!are_numbers &&
        (is_hard_to_equate(left_kinds, right_kinds) || left_kinds & right_kinds & USERDATA)) {
        compare_slowly(t, i);
        return;
    }
    if (!is_constant)
        right = are_numbers ? expect(t, slot_b(t, i), right_kinds)
                            : operand_of_equality(t, slot_b(t, i), right_kinds, ANY);
    if (are_numbers) {
        end_test(t, i,
                 compare_numbers(t, expect(t, slot_a(t, i), left_kinds), right, WEFT_OP_EQ,
                                 WEFT_OP_FEQ));
        return;
    }
    value left = operand_of_equality(t, slot_a(t, i), left_kinds, right.kinds);
    weft_value holds = are_raw_equal(t, left, right);
    if (left.kinds & right.kinds & TABLE)
        check_no_equality_method(t, left, right);
    end_test(t, i, holds);
}

/* ---- Order ---- */

static void test_order(translator *t, Instruction i)
{
    OpCode op = GET_OPCODE(i);
    bool is_strict = op == OP_LT || op == OP_LTI || op == OP_GTI;
    bool is_immediate = op != OP_LT && op != OP_LE;
    kinds likely = likely_kinds(t, slot_a(t, i), t->site->seen.operands[0]);
    value result;
    if (!is_immediate && likely == TABLE && has_seen(t, SAW_METAMETHOD)) {
        value operands[] = {expect(t, slot_a(t, i), TABLE), get(t, slot_b(t, i))};
        if (inline_metamethod(t, is_strict ? TM_LT : TM_LE, operands, 2, 0, &result)) {
            if (t->is_reachable)
                end_test(t, i, is_truthy(t, result));
            return;
        }
    }
    kinds other = is_immediate ? INTEGER : likely_kinds(t, slot_b(t, i), t->site->seen.operands[1]);
    if (is_within(likely | other, STRING)) {
        weft_value first = expect(t, slot_a(t, i), likely).payload;
        weft_value second = expect(t, slot_b(t, i), other).payload;
        weft_value holds = CALL_C(t, IN_NOTHING, WEFT_I32, is_before, is_strict ? first : second,
                                  is_strict ? second : first);
        end_test(t, i, is_strict ? holds : negate(t, holds));
        return;
    }
    if (!is_within(likely, NUMBER) && !(likely & NUMBER && t->fallback)) {
        compare_slowly(t, i);
        return;
    }
    value left = expect_number(t, slot_a(t, i), 0);
    value right = is_immediate ? constant_operand(t, i) : expect_number(t, slot_b(t, i), 1);
    bool is_swapped = op == OP_GTI || op == OP_GEI;
    end_test(t, i,
             compare_numbers(t, is_swapped ? right : left, is_swapped ? left : right,
                             is_strict ? WEFT_OP_LT_S : WEFT_OP_LE_S,
                             is_strict ? WEFT_OP_FLT : WEFT_OP_FLE));
}

void translate_comparison(translator *t, Instruction i)
{
    OpCode op = GET_OPCODE(i);
    bool is_equality = op == OP_EQ || op == OP_EQK || op == OP_EQI;
    with_fallback(t, i, is_equality ? test_equality : test_order, compare_slowly);
}
