/* Operators and tests.
 *
 * A sum of integers that has overflowed, or whose high bits are about to be dropped, is taken in 64
 * bits. The check that a double would hold it exactly is one that the core's ranges remove. */

#include "js/jit/translator.h"

#define EXACT_LIMIT (INT64_C(1) << 53)

/* An operand, and whether a double has been seen there. */
typedef struct operand {
    js_term term;
    bool was_double;
} operand;

typedef struct operands {
    operand left;
    operand right;
    uint32_t feedback;
} operands;

static bool may_specialize(const js_translator *t, const js_instruction *at)
{
    return t->vm->jit->specializes && js_may_guess(at);
}

static operands operands_of(js_translator *t, js_instruction *at)
{
    bool is_immediate = js_opcode_formats[at->opcode][2] == 'i';
    uint32_t feedback = js_feedback(at);
    js_term right = is_immediate ? js_constant_term(t, js_int32(at->operands[2])) : READ(2);
    return (operands){
        {READ(1), feedback & JS_SAW_DOUBLE}, {right, feedback & JS_SAW_RIGHT_DOUBLE}, feedback};
}

weft_value js_int32_of(js_translator *t, js_term term)
{
    return js_is_int32(term.constant) ? weft_i32(t->b, js_as_int32(term.constant))
                                      : js_apply(t, NEED_INT32, term);
}

weft_value js_bits_of(js_translator *t, js_term term, js_dynamic_operation conversion)
{
    if (js_is_number(term.constant))
        return weft_i32(t->b, js_double_to_int32(js_as_number(term.constant)));
    return term.low.id ? term.low : js_apply(t, conversion, term);
}

js_term js_wide_term(js_translator *t, weft_value wide, weft_value low)
{
    return (js_term){weft_box(t->b, AS_INTEGER, wide), AS_INTEGER, wide, .wide = wide, .low = low};
}

static bool is_integer(operand x)
{
    if (js_is_double(x.term.constant)) {
        double number = js_as_double(x.term.constant);
        return number >= 1 && number <= UINT32_MAX && number == (double)(uint32_t)number;
    }
    return x.term.wide.id || !x.was_double;
}

static bool are_integers(const operands *both)
{
    return is_integer(both->left) && is_integer(both->right) && !(both->feedback & JS_SAW_ODDBALL);
}

static bool are_int32(const operands *both)
{
    return !(both->feedback & (JS_SAW_DOUBLE | JS_SAW_RIGHT_DOUBLE | JS_SAW_ODDBALL)) &&
           !both->left.term.wide.id && !both->right.term.wide.id;
}

static js_term widened(js_translator *t, js_term term)
{
    weft_builder *b = t->b;
    if (term.wide.id)
        return term;
    if (js_is_double(term.constant))
        return js_wide_term(t, I64(js_as_double(term.constant)), js_bits_of(t, term, TO_INT32));
    weft_value low = js_int32_of(t, term);
    return js_wide_term(t, UNARY(EXTEND_S, low), low);
}

/* What is read from an object is seldom an int32 where doubles have been seen, and a branch is
 * cheaper than converting it both ways. */
static weft_value likely_double(js_translator *t, js_term term)
{
    weft_builder *b = t->b;
    const js_fact *known = js_recall(t, JS_FACT_NUMBER, term, 0);
    if (known)
        return known->value.unboxed;
    js_choice choice = js_open_choice(t, WEFT_F64);
    weft_block is_double = js_plain_block(t, false);
    weft_block other = js_plain_block(t, false);
    weft_branch_likely(b, js_has_tag_from(b, term.boxed, JS_TAG_DOUBLE), is_double, other, 0.95F);
    weft_begin(b, is_double);
    js_join(t, &choice, js_double_in(b, term.boxed));
    weft_begin(b, other);
    js_term number = {.unboxed =
                          js_close_choice(t, &choice, js_apply(t, NEED_DOUBLE_OF_INT32, term))};
    js_learn(t, (js_fact){JS_FACT_NUMBER, term, .value = number});
    return number.unboxed;
}

static weft_value double_of(js_translator *t, const operands *both, operand x)
{
    if (both->feedback & JS_SAW_ODDBALL)
        return js_apply(t, TO_DOUBLE, x.term);
    if (x.was_double && x.term.is_loaded)
        return likely_double(t, x.term);
    if (x.was_double || x.term.wide.id || t->now->at->feedback & JS_GUESS_FAILED_ONCE)
        return js_apply(t, NEED_DOUBLE, x.term);
    return js_apply(t, NEED_DOUBLE_OF_INT32, x.term);
}

/* Whether the next instruction takes only the low 32 bits of this one's result. */
static bool is_truncated(js_instruction *at)
{
    const js_instruction *next = js_next_instruction(at);
    return next->opcode >= OP_bit_and && next->opcode <= OP_shift_right_unsigned_int &&
           next->operands[1] == at->operands[0];
}

static js_term sum_of_integers(js_translator *t, const operands *both, weft_op op)
{
    weft_builder *b = t->b;
    js_term x = widened(t, both->left.term);
    js_term y = widened(t, both->right.term);
    weft_value sum = weft_binary(b, op, x.wide, y.wide);
    if (both->left.term.wide.id || both->right.term.wide.id)
        js_check(t, BINARY(LE_U, BINARY(ADD, sum, I64(EXACT_LIMIT)), I64(2 * EXACT_LIMIT)));
    return js_wide_term(t, sum, weft_binary(b, op, x.low, y.low));
}

static js_term checked(js_translator *t, weft_op op, weft_op overflows, weft_value x, weft_value y)
{
    weft_builder *b = t->b;
    js_check(t, NOT(weft_binary(b, overflows, x, y)));
    return js_term_as(t, AS_INT32, weft_binary(b, op, x, y));
}

static bool is_positive(js_term term)
{
    return js_is_int32(term.constant) && js_as_int32(term.constant) > 0;
}

static js_term on_int32(js_translator *t, const operands *both, js_opcode opcode)
{
    weft_builder *b = t->b;
    weft_value x = js_int32_of(t, both->left.term);
    weft_value y = js_int32_of(t, both->right.term);
    if (opcode == OP_add)
        return checked(t, WEFT_OP_ADD, WEFT_OP_ADD_OVERFLOWS, x, y);
    if (opcode == OP_subtract)
        return checked(t, WEFT_OP_SUB, WEFT_OP_SUB_OVERFLOWS, x, y);
    if (opcode == OP_multiply) {
        js_term product = checked(t, WEFT_OP_MUL, WEFT_OP_MUL_OVERFLOWS, x, y);
        if (!is_positive(both->left.term) && !is_positive(both->right.term)) /* no -0 */
            js_check(t, BINARY(GE_S, SELECT(BINARY(MUL, x, y), I32(0), BINARY(OR, x, y)), I32(0)));
        return product;
    }
    js_check(t, BINARY(GT_S, y, I32(0)));
    if (opcode == OP_divide) {
        weft_value quotient = BINARY(DIV_S, x, y);
        js_check(t, BINARY(EQ, BINARY(MUL, quotient, y), x));
        return js_term_as(t, AS_INT32, quotient);
    }
    if (t->now->at->feedback & JS_GUESS_FAILED_ONCE) {
        weft_value rest = BINARY(REM_S, x, y);
        js_check(t, BINARY(GE_S, SELECT(rest, I32(0), x), I32(0)));
        return js_term_as(t, AS_INT32, rest);
    }
    js_check(t, BINARY(GE_S, x, I32(0)));
    return js_term_as(t, AS_INT32, BINARY(REM_U, x, y));
}

static js_term on_doubles(js_translator *t, const operands *both, js_opcode opcode)
{
    static const weft_op ops[] = {WEFT_OP_FADD, WEFT_OP_FSUB, WEFT_OP_FMUL, WEFT_OP_FDIV};
    weft_builder *b = t->b;
    weft_value x = double_of(t, both, both->left);
    weft_value y = double_of(t, both, both->right);
    if (opcode != OP_remainder)
        return js_term_as(t, AS_DOUBLE, weft_binary(b, ops[(opcode - OP_add) / 2], x, y));
    js_term rest = js_term_as(
        t, AS_DOUBLE,
        js_call_quietly(b, t->vm->jit->on_doubles[2], C_FUNCTION(js_remainder), VALUES(x, y)));
    bool is_whole = !(t->now->at->feedback & (JS_SAW_OVERFLOW | JS_GUESS_FAILED_ONCE));
    return !is_whole ? rest : js_term_as(t, AS_INT32, js_int32_of(t, rest));
}

static weft_value bits_of(js_translator *t, const operands *both, operand x)
{
    if (both->feedback & JS_SAW_ODDBALL ||
        (x.was_double && t->now->at->feedback & JS_GUESS_FAILED_ONCE))
        return js_bits_of(t, x.term, TO_INT32);
    return js_bits_of(t, x.term, x.was_double ? BITS_OF_NUMBER : BITS_OF_INT32);
}

static js_term on_bits(js_translator *t, js_instruction *at, const operands *both, js_opcode opcode)
{
    static const weft_op ops[] = {WEFT_OP_AND, WEFT_OP_OR,    WEFT_OP_XOR,
                                  WEFT_OP_SHL, WEFT_OP_SHR_S, WEFT_OP_SHR_U};
    weft_builder *b = t->b;
    weft_value x = bits_of(t, both, both->left);
    weft_value y = bits_of(t, both, both->right);
    weft_value result = weft_binary(b, ops[(opcode - OP_bit_and) / 2], x, y);
    js_value count = both->right.term.constant;
    if (opcode == OP_shift_right_unsigned && !(js_is_int32(count) && js_as_int32(count) & 31)) {
        if (both->feedback & JS_SAW_OVERFLOW || is_truncated(at))
            return js_wide_term(t, UNARY(EXTEND_U, result), result);
        js_check(t, BINARY(GE_S, result, I32(0)));
    }
    return js_term_as(t, AS_INT32, result);
}

static js_term concatenation(js_translator *t, const operands *both)
{
    weft_builder *b = t->b;
    weft_value x = js_apply(t, NEED_STRING, both->left.term);
    weft_value y = js_apply(t, NEED_STRING, both->right.term);
    return js_term_as(t, AS_STRING, QUIET_RUNTIME(js_concatenate, x, y));
}

bool js_build_arithmetic(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_opcode opcode = at->opcode - (at->opcode - OP_add) % 2;
    operands both = operands_of(t, at);
    bool is_numeric = !(both.feedback & (JS_SAW_STRING | JS_SAW_OTHER)) && may_specialize(t, at);
    if (opcode == OP_add && both.feedback == JS_SAW_STRING && js_may_guess(at))
        WRITE(0, concatenation(t, &both));
    else if (opcode == OP_add && !is_numeric)
        WRITE(0, js_boxed_term(RUNTIME(js_add, both.left.term.boxed, both.right.term.boxed)));
    else if (!is_numeric)
        return false;
    else if (opcode >= OP_bit_and)
        WRITE(0, on_bits(t, at, &both, opcode));
    else if (opcode <= OP_subtract && are_integers(&both) &&
             (both.feedback || !are_int32(&both) || is_truncated(at)))
        WRITE(0, sum_of_integers(t, &both, opcode == OP_add ? WEFT_OP_ADD : WEFT_OP_SUB));
    else if (both.feedback == 0 && !(opcode == OP_divide && at->feedback & JS_GUESS_FAILED_ONCE))
        WRITE(0, on_int32(t, &both, opcode));
    else
        WRITE(0, on_doubles(t, &both, opcode));
    return true;
}

bool js_build_unary(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (at->feedback & JS_SAW_OTHER || !may_specialize(t, at))
        return false;
    bool is_int32 = js_feedback(at) == 0;
    js_representation as = is_int32 ? AS_INT32 : AS_DOUBLE;
    js_dynamic_operation conversion = at->feedback & JS_SAW_ODDBALL ? TO_DOUBLE : NEED_DOUBLE;
    weft_value x = is_int32 ? js_int32_of(t, READ(1)) : js_apply(t, conversion, READ(1));
    js_term result = js_term_as(t, as, x);
    if (at->opcode == OP_negate) {
        if (is_int32)
            js_check(t, BINARY(AND, x, I32(INT32_MAX)));
        result = js_term_as(t, as, is_int32 ? BINARY(SUB, I32(0), x) : UNARY(FNEG, x));
    } else if (at->opcode != OP_to_number) {
        js_term sum = is_int32
                          ? checked(t, WEFT_OP_ADD, WEFT_OP_ADD_OVERFLOWS, x, I32(at->operands[2]))
                          : js_term_as(t, as, BINARY(FADD, x, F64(at->operands[2])));
        if (at->opcode == OP_increment)
            result = sum;
        else
            WRITE(1, sum);
    }
    WRITE(0, result);
    return true;
}

bool js_build_bit_not(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (at->feedback & JS_SAW_OTHER || !may_specialize(t, at))
        return false;
    operands only = {.left = {READ(1), at->feedback & JS_SAW_DOUBLE}, .feedback = js_feedback(at)};
    WRITE(0, js_term_as(t, AS_INT32, BINARY(XOR, bits_of(t, &only, only.left), I32(-1))));
    return true;
}

bool js_build_power(js_translator *t, js_instruction *at)
{
    if (at->feedback & (JS_SAW_STRING | JS_SAW_OTHER | JS_SAW_ODDBALL) || !may_specialize(t, at))
        return false;
    js_term power = js_term_as(t, AS_DOUBLE, js_apply_to_two(t, POWER, READ(1), READ(2)));
    WRITE(0, js_feedback(at) ? power : js_term_as(t, AS_INT32, js_int32_of(t, power)));
    return true;
}

bool js_build_to_string(js_translator *t, js_instruction *at)
{
    if (at->feedback & (JS_GUESS_FAILED_ONCE | JS_GUESS_FAILED))
        return false;
    js_publish_frames(t); /* for the conversion, which may allocate */
    WRITE(0, js_term_as(t, AS_STRING, js_apply(t, TO_STRING, READ(1))));
    return true;
}

static js_cell *name_of_type(js_vm *vm, js_value value)
{
    return js_as_cell(js_type_name(vm, js_type_of(value)));
}

bool js_build_type_of(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    WRITE(0, js_term_as(t, AS_STRING,
                        js_call_quietly(b, t->vm->jit->on_words[2], C_FUNCTION(name_of_type),
                                        VALUES(weft_context(b), READ(1).boxed))));
    return true;
}

/* ---- Comparisons ----------------------------------------------------------------------------- */

static uint64_t are_strictly_equal(js_vm *vm, js_value left, js_value right)
{
    return js_strictly_equal(vm, left, right);
}

static int64_t order_of_strings(js_vm *vm, js_string *left, js_string *right)
{
    return js_string_compare(vm, left, right);
}

static weft_value string_flags(js_translator *t, js_term term, weft_value string)
{
    weft_builder *b = t->b;
    if (js_is_string(term.constant))
        return I32(js_as_string(term.constant)->cell.flags);
    return weft_load(b, WEFT_OP_LOAD16_U, WEFT_I32, string, FIELD(js_cell, flags), OF_THE_HEAP);
}

static weft_value string_length(js_translator *t, js_term term, weft_value string)
{
    return js_is_string(term.constant)
               ? weft_i32(t->b, (int32_t)js_string_length(js_as_string(term.constant)))
               : js_length_in(t->b, string);
}

/* Interned strings, and those of different lengths, are equal only if they are the same. Goes to
 * `by_identity` for those. */
static weft_value equal_units(js_translator *t, const operands *both, js_dynamic_operation unbox,
                              weft_block by_identity)
{
    weft_builder *b = t->b;
    js_term left = both->left.term;
    js_term right = both->right.term;
    weft_value x = js_apply(t, unbox, left);
    weft_value y = js_apply(t, unbox, right);
    weft_value flags = BINARY(AND, string_flags(t, left, x), string_flags(t, right, y));
    weft_block unshared = js_plain_block(t, false);
    weft_branch_likely(b, BINARY(AND, flags, I32(JS_STRING_INTERNED)), by_identity, unshared, 0.8F);
    weft_begin(b, unshared);
    js_split_to(t, BINARY(EQ, string_length(t, left, x), string_length(t, right, y)), by_identity);
    return BINARY(EQ, QUIET_RUNTIME(order_of_strings, x, y), I64(0));
}

static weft_value are_identical(js_translator *t, const operands *both)
{
    return js_apply_to_two(t, IS_IDENTICAL, both->left.term, both->right.term);
}

static weft_value equal_strings(js_translator *t, const operands *both)
{
    js_choice choice = js_open_choice(t, WEFT_I32);
    weft_block by_identity = js_plain_block(t, false);
    js_join(t, &choice, equal_units(t, both, NEED_STRING, by_identity));
    weft_begin(t->b, by_identity);
    return js_close_choice(t, &choice, are_identical(t, both));
}

/* For operands of any types. */
static weft_value equal_values(js_translator *t, const operands *both)
{
    weft_builder *b = t->b;
    js_term left = both->left.term;
    js_term right = both->right.term;
    bool has_string = left.as == AS_STRING || right.as == AS_STRING;
    js_choice choice = js_open_choice(t, WEFT_I32);
    weft_block by_identity = js_plain_block(t, false);
    if (has_string || both->feedback & JS_SAW_STRING) {
        weft_block other = has_string ? by_identity : js_plain_block(t, false);
        js_split_to(t, js_apply(t, IS_STRING, left), other);
        js_split_to(t, js_apply(t, IS_STRING, right), by_identity);
        js_join(t, &choice, equal_units(t, both, FILTER_STRING, by_identity));
        if (!has_string)
            weft_begin(b, other);
    }
    if (!has_string) {
        js_split_to(t, NOT(js_apply_to_two(t, IDENTITY_DECIDES, left, right)), by_identity);
        js_join(t, &choice,
                UNARY(WRAP, QUIET_RUNTIME(are_strictly_equal, left.boxed, right.boxed)));
    }
    weft_begin(b, by_identity);
    return js_close_choice(t, &choice, are_identical(t, both));
}

static bool has_only_identities(const operands *both)
{
    return (both->feedback & ~(uint32_t)(JS_SAW_LEFT_PRIMITIVE | JS_SAW_RIGHT_PRIMITIVE)) ==
           JS_SAW_IDENTITY;
}

/* An object on one side is enough for identity to decide. */
static weft_value strictly_equal(js_translator *t, js_instruction *at, const operands *both)
{
    js_term left = js_refined(t, both->left.term);
    js_term right = js_refined(t, both->right.term);
    if (left.as == AS_OBJECT || right.as == AS_OBJECT)
        return are_identical(t, both);
    if (!has_only_identities(both) || !js_may_guess(at))
        return equal_values(t, both);
    if (!(both->feedback & JS_SAW_LEFT_PRIMITIVE))
        js_object_of(t, left);
    else if (!(both->feedback & JS_SAW_RIGHT_PRIMITIVE))
        js_object_of(t, right);
    else
        js_check(t, js_apply_to_two(t, IDENTITY_DECIDES, left, right));
    return are_identical(t, both);
}

/* Checks that it is an object, or if it has been something else, null or undefined. Gives whether
 * it is one of those. */
static weft_value is_nullish_or_object(js_translator *t, js_term term, bool was_primitive)
{
    weft_builder *b = t->b;
    if (!was_primitive) {
        js_object_of(t, term);
        return I32(false);
    }
    weft_value is_nullish = js_apply(t, IS_NULLISH, term);
    js_check(t, BINARY(OR, is_nullish, js_apply(t, IS_OBJECT, term)));
    return is_nullish;
}

static weft_value loosely_identical(js_translator *t, const operands *both)
{
    weft_builder *b = t->b;
    weft_value left =
        is_nullish_or_object(t, both->left.term, both->feedback & JS_SAW_LEFT_PRIMITIVE);
    weft_value right =
        is_nullish_or_object(t, both->right.term, both->feedback & JS_SAW_RIGHT_PRIMITIVE);
    return BINARY(OR, are_identical(t, both), BINARY(AND, left, right));
}

static weft_value compare(js_translator *t, js_instruction *at, js_opcode opcode)
{
    static const weft_op on_integers[] = {WEFT_OP_EQ,   WEFT_OP_EQ,   WEFT_OP_LT_S,
                                          WEFT_OP_LE_S, WEFT_OP_GT_S, WEFT_OP_GE_S};
    static const weft_op on_floats[] = {WEFT_OP_FEQ, WEFT_OP_FEQ, WEFT_OP_FLT,
                                        WEFT_OP_FLE, WEFT_OP_FGT, WEFT_OP_FGE};
    weft_builder *b = t->b;
    uint32_t row = (opcode - OP_equal) / 3;
    operands both = operands_of(t, at);
    js_term left = both.left.term;
    js_term right = both.right.term;
    if (may_specialize(t, at) &&
        !(both.feedback & (JS_SAW_STRING | JS_SAW_OTHER | JS_SAW_IDENTITY))) {
        if (opcode == OP_equal && both.feedback & JS_SAW_ODDBALL)
            js_check(
                t, NOT(BINARY(OR, js_apply(t, IS_NULLISH, left), js_apply(t, IS_NULLISH, right))));
        if (are_int32(&both))
            return weft_binary(b, on_integers[row], js_int32_of(t, left), js_int32_of(t, right));
        if (are_integers(&both))
            return weft_binary(b, on_integers[row], widened(t, left).wide, widened(t, right).wide);
        return weft_binary(b, on_floats[row], double_of(t, &both, both.left),
                           double_of(t, &both, both.right));
    }
    if (js_may_guess(at) && both.feedback == JS_SAW_STRING) {
        if (opcode <= OP_strict_equal)
            return equal_strings(t, &both);
        weft_value x = js_apply(t, NEED_STRING, left);
        weft_value y = js_apply(t, NEED_STRING, right);
        return weft_binary(b, on_integers[row], QUIET_RUNTIME(order_of_strings, x, y), I64(0));
    }
    if (opcode == OP_strict_equal)
        return strictly_equal(t, at, &both);
    return js_may_guess(at) && has_only_identities(&both) ? loosely_identical(t, &both) : NO_VALUE;
}

bool js_build_comparison(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_opcode opcode = at->opcode - (at->opcode - OP_equal) % 3;
    weft_value holds = compare(t, at, opcode);
    if (holds.id && opcode == at->opcode)
        WRITE(0, js_term_as(t, AS_BOOLEAN, holds));
    else if (holds.id)
        js_branch(t, at, OPERAND_AT(3) ? holds : NOT(holds));
    return holds.id;
}

/* ---- Tests ----------------------------------------------------------------------------------- */

/* The types that a test of truth tells apart by branching, in the order in which it asks. */
static const struct {
    js_tag tag;
    js_dynamic_operation test;
} truth_cases[] = {
    {JS_TAG_OBJECT, IS_OBJECT}, {JS_TAG_SPECIAL, IS_NULLISH}, {JS_TAG_BOOLEAN, IS_BOOLEAN},
    {JS_TAG_STRING, IS_STRING}, {JS_TAG_INT32, IS_INT32},
};

static weft_value truth_with_tag(js_translator *t, js_term value, js_tag tag)
{
    weft_builder *b = t->b;
    if (tag == JS_TAG_BOOLEAN)
        return js_apply_to_two(t, IS_IDENTICAL, value, js_constant_term(t, JS_TRUE));
    if (tag == JS_TAG_STRING)
        return BINARY(NE, js_length_in(b, js_apply(t, FILTER_STRING, value)), I32(0));
    return tag == JS_TAG_INT32 ? BINARY(NE, js_apply(t, FILTER_INT32, value), I32(0))
                               : I32(tag == JS_TAG_OBJECT);
}

static weft_value truth_by_cases(js_translator *t, js_term value, uint32_t tags)
{
    js_choice choice = js_open_choice(t, WEFT_I32);
    for (uint32_t i = 0;; i++) {
        js_tag tag = truth_cases[i].tag;
        if (!(tags >> tag & 1))
            continue;
        weft_value has_tag = js_apply(t, truth_cases[i].test, value);
        if (!(tags ^= 1U << tag)) {
            js_check(t, has_tag);
            return js_close_choice(t, &choice, truth_with_tag(t, value, tag));
        }
        weft_block next = js_split(t, has_tag, false);
        js_join(t, &choice, truth_with_tag(t, value, tag));
        weft_begin(t->b, next);
    }
}

static weft_value truth_of(js_translator *t, js_instruction *at)
{
    const uint32_t rare_tags = 1 << JS_TAG_SYMBOL | 1 << JS_TAG_BIGINT | 1 << JS_TAG_DOUBLE;
    uint32_t tags = js_may_guess(at) ? js_feedback(at) : 0;
    js_term value = js_refined(t, READ(1));
    if (tags == 0 || tags & rare_tags || value.as != AS_BOXED)
        return js_apply(t, TRUTH, value);
    if (tags == 1 << JS_TAG_BOOLEAN || tags == 1 << JS_TAG_INT32)
        return js_apply(t, tags == 1 << JS_TAG_INT32 ? TRUTH_OF_INT32 : TRUTH_OF_BOOLEAN, value);
    bool is_value = at->opcode == OP_logical_not;
    if (is_value && !(tags & ~(1U << JS_TAG_OBJECT | 1U << JS_TAG_SPECIAL)))
        return js_apply(t, TRUTH_OF_OBJECT, value);
    return at->feedback & JS_GUESS_FAILED_ONCE ? js_apply(t, TRUTH, value)
                                               : truth_by_cases(t, value, tags);
}

static weft_value is_callable_or_not(js_translator *t, js_term value, bool wants_function)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I32);
    weft_block primitive = js_split(t, js_apply(t, IS_OBJECT, value), false);
    js_join(t, &choice,
            weft_binary(b, wants_function ? WEFT_OP_GE_U : WEFT_OP_LT_U,
                        js_kind_in(t, js_apply(t, FILTER_OBJECT, value)), I32(JS_KIND_CLOSURE)));
    weft_begin(b, primitive);
    return js_close_choice(
        t, &choice, wants_function ? I32(false) : BINARY(EQ, value.boxed, I64(JS_NULL.bits)));
}

static weft_value has_type(js_translator *t, js_term value, js_type type)
{
    if (value.constant.bits)
        return weft_i32(t->b, js_type_of(value.constant) == type);
    switch (type) {
    case JS_TYPE_UNDEFINED:
        return js_apply_to_two(t, IS_IDENTICAL, value, js_constant_term(t, JS_UNDEFINED));
    case JS_TYPE_BOOLEAN:
        return js_apply(t, IS_BOOLEAN, value);
    case JS_TYPE_NUMBER:
        return js_apply(t, IS_NUMBER, value);
    case JS_TYPE_STRING:
        return js_apply(t, IS_STRING, value);
    case JS_TYPE_SYMBOL:
        return js_has_tag(t->b, value.boxed, JS_TAG_SYMBOL);
    case JS_TYPE_BIGINT:
        return js_has_tag(t->b, value.boxed, JS_TAG_BIGINT);
    default:
        return is_callable_or_not(t, value, type == JS_TYPE_FUNCTION);
    }
}

bool js_build_test(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_term value = READ(1);
    weft_state earlier = t->state;
    bool when = at->opcode == OP_jump_true;
    weft_value holds;
    if (at->opcode == OP_jump_nullish) {
        holds = js_apply(t, IS_NULLISH, value);
        when = OPERAND_AT(2);
    } else if (at->opcode == OP_jump_identical) {
        holds = js_apply_to_two(t, IS_IDENTICAL, value,
                                js_constant_term(t, *js_constant_operand(at, 2)));
        when = OPERAND_AT(3);
    } else if (at->opcode == OP_jump_type) {
        holds = has_type(t, value, OPERAND_AT(2));
        when = OPERAND_AT(3);
    } else {
        holds = value.constant.bits ? I32(js_to_boolean(value.constant)) : truth_of(t, at);
    }
    t->state = earlier; /* a new one would keep the value alive past its test */
    if (at->opcode == OP_logical_not)
        WRITE(0, js_term_as(t, AS_BOOLEAN, NOT(holds)));
    else
        js_branch(t, at, when ? holds : NOT(holds));
    if (t->is_open && at->opcode == OP_jump_type && !when && OPERAND_AT(2) == JS_TYPE_STRING)
        WRITE(1,
              js_term_as(t, AS_STRING,
                         weft_apply(b, FILTER_STRING, value.boxed, value.boxed, t->unused_state)));
    return true;
}
