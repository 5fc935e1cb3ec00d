/* `evaluate` against answers worked out from the WebAssembly specification, and against libm. */
#include "test.h"

#include "base/random.h"
#include "ir/evaluate.h"

#include <math.h>

typedef struct scalar_case {
    weft_op op;
    weft_type type;
    uint64_t a;
    uint64_t b;
    uint64_t result;
    uint32_t trap;
} scalar_case;

#define MINUS(n) ((uint64_t) - (n))
#define SIGN_64 (UINT64_C(1) << 63)

static const scalar_case scalar_cases[] = {
    {WEFT_OP_ADD, WEFT_I32, 0xffffffff, 2, 1, 0},
    {WEFT_OP_MUL_HIGH_S, WEFT_I32, 0xffffffff, 2, 0xffffffff, 0},
    {WEFT_OP_MUL_HIGH_U, WEFT_I64, MINUS(1), MINUS(1), MINUS(2), 0},
    {WEFT_OP_DIV_S, WEFT_I64, MINUS(7), 2, MINUS(3), 0},
    {WEFT_OP_DIV_S, WEFT_I32, 0x80000000, 0xffffffff, 0, WEFT_TRAP_OVERFLOW},
    {WEFT_OP_REM_S, WEFT_I64, SIGN_64, MINUS(1), 0, 0},
    {WEFT_OP_REM_U, WEFT_I32, 1, 0, 0, WEFT_TRAP_DIVIDE_BY_ZERO},
    {WEFT_OP_SHR_S, WEFT_I32, 0x80000000, 33, 0xc0000000, 0},
    {WEFT_OP_ROTR, WEFT_I32, 3, 1, 0x80000001, 0},
    {WEFT_OP_ROTL, WEFT_I64, 5, 64, 5, 0},
    {WEFT_OP_CLZ, WEFT_I32, 0, 0, 32, 0},
    {WEFT_OP_BYTE_SWAP, WEFT_I32, 0x01020304, 0, 0x04030201, 0},
    {WEFT_OP_ADD_OVERFLOWS, WEFT_I32, 0x7fffffff, 1, 1, 0},
    {WEFT_OP_ADD_OVERFLOWS, WEFT_I32, 0xffffffff, 1, 0, 0},
    {WEFT_OP_ADD_OVERFLOWS_U, WEFT_I32, 0xffffffff, 1, 1, 0},
    {WEFT_OP_ADD_OVERFLOWS_U, WEFT_I64, 0xffffffff, 1, 0, 0},
    {WEFT_OP_SUB_OVERFLOWS_U, WEFT_I64, 1, SIGN_64, 1, 0},
    {WEFT_OP_MUL_OVERFLOWS_U, WEFT_I32, 0x10000, 0x10000, 1, 0},
    {WEFT_OP_MUL_OVERFLOWS_U, WEFT_I32, 0x10001, 0xffff, 0, 0},
    {WEFT_OP_FROM_HALF, WEFT_I32, 0xabcd0001, 0, 0x33800000, 0},
    {WEFT_OP_TO_HALF, WEFT_F32, 0x477fefff, 0, 0x7bff, 0},
    {WEFT_OP_TO_HALF, WEFT_F32, 0x477ff000, 0, 0x7c00, 0},
    {WEFT_OP_TO_HALF, WEFT_F32, 0x3f801000, 0, 0x3c00, 0},
    {WEFT_OP_TO_HALF, WEFT_F32, 0xb3000000, 0, 0x8000, 0},
    {WEFT_OP_MUL_OVERFLOWS, WEFT_I64, SIGN_64, MINUS(1), 1, 0},
    {WEFT_OP_FMIN, WEFT_F32, 0, 0x80000000, 0x80000000, 0},
    {WEFT_OP_FMAX, WEFT_F64, SIGN_64, 0, 0, 0},
    {WEFT_OP_FMAX, WEFT_F32, 0x3f800000, 0x7fa00000, 0x7fe00000, 0},
    {WEFT_OP_FLOOR, WEFT_F64, 0x7ff4000000000000, 0, 0x7ffc000000000000, 0},
    {WEFT_OP_FNEG, WEFT_F32, 0x7fa00000, 0, 0xffa00000, 0},
    {WEFT_OP_COPYSIGN, WEFT_F32, 0xffa00000, 0, 0x7fa00000, 0},
    {WEFT_OP_TO_I32_S, WEFT_F32, 0x4f000000, 0, 0x7fffffff, 0},
    {WEFT_OP_TO_I64_U, WEFT_F32, 0xbf800000, 0, 0, 0},
    {WEFT_OP_TO_I64_S, WEFT_F32, 0x7fc00000, 0, 0, 0},
    {WEFT_OP_CHOP, WEFT_F32, 0x7fc00000, 0, 0x8000000000000000, 0},
    {WEFT_OP_CHOP, WEFT_F32, 0x5f000000, 0, 0x8000000000000000, 0},
    {WEFT_OP_CHOP, WEFT_F32, 0xc0200000, 0, 0xfffffffffffffffe, 0},
    {WEFT_OP_TO_F32_S, WEFT_I64, 0x20000020000001, 0, 0x5a000001, 0}, /* rounds once */
};

static void scalars_give_known_answers(void **state)
{
    (void)state;
    for (const scalar_case *c = scalar_cases; c < scalar_cases + COUNT_OF(scalar_cases); c++) {
        weft_datum operands[3] = {0};
        weft_datum result;
        operands[0].i64 = (int64_t)c->a;
        operands[1].i64 = (int64_t)c->b;
        assert_int_equal(evaluate(c->op, c->type, 0, operands, &result), c->trap);
        assert_int_equal(result.i64, c->result);
    }
}

static const struct {
    weft_op op;
    int16_t a[8];
    int16_t b[8];
    int16_t result[8];
} vector_cases[] = {
    {WEFT_OP_I16X8_ADD_SAT_S, {32767, -32768, 1}, {1, -1, 2}, {32767, -32768, 3}},
    {WEFT_OP_I16X8_SUB_SAT_U, {1, -1}, {2, 1}, {0, -2}},
    {WEFT_OP_I16X8_AVGR_U, {-1, 1}, {-1, 2}, {-1, 2}},
    {WEFT_OP_I16X8_Q15MULR_SAT_S, {-32768, 16384}, {-32768, -16384}, {32767, -8192}},
    {WEFT_OP_I16X8_SHR_U, {-1, 4}, {17}, {32767, 2}},
    {WEFT_OP_I16X8_LT_U, {1, -1}, {-1, 1}, {-1, 0}},
    {WEFT_OP_I16X8_NARROW_I32X4_U, {-1, -1, 0, 1}, {5}, {0, -1, 0, 0, 5}},
    {WEFT_OP_I32X4_DOT_I16X8_S,
     {-32768, -32768, 2, 3},
     {-32768, -32768, 4, -5},
     {0, -32768, -7, -1}},
    {WEFT_OP_I32X4_EXTMUL_HIGH_I16X8_U, {9, 9, 9, 9, -1}, {9, 9, 9, 9, 2}, {-2, 1}},
    {WEFT_OP_I8X16_SWIZZLE, {0x0201}, {0x1001, -256}, {0x0002, 1, 257, 257, 257, 257, 257, 257}},
    {WEFT_OP_I16X8_BITMASK, {-1, 1, 0, -5}, {0}, {9}},
};

static void vectors_give_known_answers(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < COUNT_OF(vector_cases); i++) {
        weft_datum operands[3] = {0};
        weft_datum result;
        memcpy(&operands[0], vector_cases[i].a, sizeof(weft_datum));
        memcpy(&operands[1], vector_cases[i].b, sizeof(weft_datum));
        assert_int_equal(evaluate(vector_cases[i].op, WEFT_V128, 0, operands, &result), 0);
        assert_memory_equal(&result, vector_cases[i].result, sizeof result);
    }
}

static void roots_and_rounding_agree_with_libm(void **state)
{
    (void)state;
    double (*const references[])(double) = {sqrt, ceil, floor, trunc, nearbyint};
    random_source random = {1};
    for (uint32_t i = 0; i < 100000; i++) {
        weft_datum x = {.i64 = (int64_t)(random_next(&random) >> (i % 3 ? 0 : i % 64))};
        if (i % 3 == 1)
            x.f64 = (double)(x.i64 % 2000) / 4;
        for (uint32_t k = 0; k < COUNT_OF(references); k++) {
            weft_datum expected = {.f64 = references[k](x.f64)};
            weft_datum actual = {
                .i64 = (int64_t)evaluate_scalar(WEFT_OP_SQRT + k, WEFT_F64, (uint64_t)x.i64, 0)};
            assert_true(isnan(expected.f64) ? isnan(actual.f64) : expected.i64 == actual.i64);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_give_known_answers),
        cmocka_unit_test(vectors_give_known_answers),
        cmocka_unit_test(roots_and_rounding_agree_with_libm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
