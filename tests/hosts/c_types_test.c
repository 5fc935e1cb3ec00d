/* Narrow integers and small structs, against what the C compiler does with them. Each test has C
 * call a compiled function through a typed pointer, which passes all on to a C function of the same
 * type. */
#include "speculation/support.h"
#include "weft/c_types.h"

#include <stdlib.h>

#define TYPE(...)                                                                              \
    {                                                                                          \
        (const weft_c_scalar[]){__VA_ARGS__}, COUNT_OF(((weft_c_scalar[]){__VA_ARGS__})), NULL \
    }
#define PROTOTYPE(result, ...)                                                                     \
    (weft_c_prototype)                                                                             \
    {                                                                                              \
        result, (const weft_c_type[]){__VA_ARGS__}, COUNT_OF(((const weft_c_type[]){__VA_ARGS__})) \
    }

typedef struct relay {
    weft_c_prototype prototype;
    uintptr_t target;
} relay;

static uint32_t list_types(const weft_c_type *type, weft_type *types)
{
    static const weft_type wide[] = {WEFT_I64, WEFT_F32, WEFT_F64};
    for (uint32_t i = 0; i < type->field_count; i++)
        types[i] = type->fields[i] < WEFT_C_INT64 ? WEFT_I32 : wide[type->fields[i] - WEFT_C_INT64];
    return type->field_count;
}

static void build_relay(weft_builder *b, void *data)
{
    const relay *self = data;
    weft_value arguments[64];
    weft_value results[16];
    for (uint32_t i = 0, next = 0; i < self->prototype.parameter_count; i++)
        for (uint32_t k = 0; k < self->prototype.parameters[i].field_count; k++, next++)
            arguments[next] = weft_parameter(b, next);
    weft_call_c_typed(b, &self->prototype, weft_symbol(b, "target", self->target), arguments,
                      results);
    weft_return(b, results);
}

static weft_function *declare_relay(const relay *wanted)
{
    weft_type parameters[64];
    weft_type results[32];
    uint32_t count = 0;
    for (uint32_t i = 0; i < wanted->prototype.parameter_count; i++)
        count += list_types(&wanted->prototype.parameters[i], parameters + count);
    const weft_signature *signature = weft_signature_new(
        engine, parameters, count, results, list_types(&wanted->prototype.result, results));
    return weft_function_new(engine, "relay", signature, 0, build_relay, (void *)wanted);
}

static weft_c_function *pointer_through(const relay *wanted)
{
    weft_function *function = declare_relay(wanted);
    weft_c_function *pointer;
    weft_c_function *again;
    assert_null(weft_function_pointer_typed(function, &wanted->prototype, NULL, NULL, &pointer));
    assert_null(weft_function_pointer_typed(function, &wanted->prototype, NULL, NULL, &again));
    assert_ptr_equal(pointer, again);
    return pointer;
}

#define THROUGH(function, wanted) ((__typeof__(function) *)pointer_through(wanted))

/* ---- Narrow integers ---- */

static int64_t same_word(int64_t word)
{
    return word;
}

static void a_narrow_result_is_extended_whatever_lies_above_it(void **state)
{
    (void)state;
    static const struct {
        weft_c_scalar scalar;
        int32_t expected;
        int64_t bits;
    } cases[] = {
        {WEFT_C_BOOL, 0, 0x1234567800},     {WEFT_C_BOOL, 1, 0x1234567801},
        {WEFT_C_INT8, -2, 0x12345678fe},    {WEFT_C_UINT8, 254, 0x12345678fe},
        {WEFT_C_INT16, -258, 0x123456fefe}, {WEFT_C_UINT16, 0xfefe, 0x123456fefe},
    };
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        relay wanted = {{{&cases[i].scalar, 1, NULL}, &(weft_c_type)TYPE(WEFT_C_INT64), 1},
                        (uintptr_t)same_word};
        for_each_setting (chosen) {
            weft_datum datum = {.i64 = cases[i].bits};
            assert_null(weft_run(NULL, declare_relay(&wanted), NULL, &datum, &datum));
            assert_int_equal(datum.i32, cases[i].expected);
        }
        close_engine(NULL);
    }
}

/* ---- Structs ---- */

typedef struct bytes {
    int8_t a;
    bool b;
    int16_t c;
    uint8_t d;
} bytes;

typedef struct mixed {
    double x;
    int32_t n;
} mixed;

typedef struct floats {
    float x, y;
} floats;

typedef struct shared_word {
    float x;
    int16_t n;
    double y;
} shared_word;

typedef struct words {
    int64_t a, b;
} words;

typedef struct doubles {
    double x, y;
} doubles;

#define BYTES TYPE(WEFT_C_INT8, WEFT_C_BOOL, WEFT_C_INT16, WEFT_C_UINT8)
#define MIXED TYPE(WEFT_C_DOUBLE, WEFT_C_INT32)
#define FLOATS TYPE(WEFT_C_FLOAT, WEFT_C_FLOAT)
#define SHARED_WORD TYPE(WEFT_C_FLOAT, WEFT_C_INT16, WEFT_C_DOUBLE)
#define WORDS TYPE(WEFT_C_INT64, WEFT_C_INT64)
#define DOUBLES TYPE(WEFT_C_DOUBLE, WEFT_C_DOUBLE)

static bytes turn_bytes(bytes x, int8_t more)
{
    return (bytes){(int8_t)(x.a + more), !x.b, (int16_t)-x.c, (uint8_t)(x.d + 1)};
}

static mixed blend(floats f, shared_word s, mixed m)
{
    return (mixed){f.x + 10 * f.y + 100 * s.x + 1000 * s.y + 10000 * m.x, s.n * m.n};
}

/* The third struct of words, and the last of doubles, find too few registers. */
static words crowd(int64_t first, words a, words b, words c, words d, int16_t late, double x,
                   doubles p, doubles q, doubles r, doubles s, float last)
{
    return (words){first + 2 * a.a + 3 * b.b + 5 * c.a + 7 * c.b + 11 * d.b + 13 * (int64_t)late,
                   (int64_t)(x + 2 * p.y + 3 * q.x + 5 * r.y + 7 * s.x + 11 * s.y + 13 * last)};
}

static doubles swap(doubles both)
{
    return (doubles){both.y, both.x};
}

static void structs_pass_both_ways(void **state)
{
    (void)state;
    const relay turning = {PROTOTYPE(BYTES, BYTES, TYPE(WEFT_C_INT8)), (uintptr_t)turn_bytes};
    const relay blending = {PROTOTYPE(MIXED, FLOATS, SHARED_WORD, MIXED), (uintptr_t)blend};
    const relay swapping = {PROTOTYPE(DOUBLES, DOUBLES), (uintptr_t)swap};
    const relay crowding = {PROTOTYPE(WORDS, TYPE(WEFT_C_INT64), WORDS, WORDS, WORDS, WORDS,
                                      TYPE(WEFT_C_INT16), TYPE(WEFT_C_DOUBLE), DOUBLES, DOUBLES,
                                      DOUBLES, DOUBLES, TYPE(WEFT_C_FLOAT)),
                            (uintptr_t)crowd};
    for_each_setting (chosen) {
        bytes turned = THROUGH(turn_bytes, &turning)((bytes){-5, false, -300, 200}, -2);
        assert_true(turned.a == -7 && turned.b && turned.c == 300 && turned.d == 201);

        mixed blended =
            THROUGH(blend, &blending)((floats){1, 2}, (shared_word){3, -6, 4}, (mixed){5, 7});
        assert_true(blended.x == 54321 && blended.n == -42);

        doubles swapped = THROUGH(swap, &swapping)((doubles){1.5, -2.5});
        assert_true(swapped.x == -2.5 && swapped.y == 1.5);

#define CROWD                                                                                  \
    1, (words){2, 3}, (words){4, 5}, (words){6, 7}, (words){8, 9}, -10, 11, (doubles){12, 13}, \
        (doubles){14, 15}, (doubles){16, 17}, (doubles){18, 19}, 20
        words crowded = THROUGH(crowd, &crowding)(CROWD);
        assert_int_equal(crowded.a, crowd(CROWD).a);
        assert_int_equal(crowded.b, crowd(CROWD).b);
    }
    close_engine(NULL);
}

/* ---- Mistakes ---- */

static void assert_refused(weft_function *function, weft_c_prototype prototype, weft_status status)
{
    weft_c_function *pointer;
    weft_error *error = weft_function_pointer_typed(function, &prototype, NULL, NULL, &pointer);
    assert_non_null(error);
    assert_int_equal(weft_error_status(error), status);
    weft_error_free(error);
}

static void a_wrong_prototype_is_refused(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    weft_function *adder = declare("adder", build_adder, NULL);
    const weft_c_type word = TYPE(WEFT_C_INT64);
    const weft_c_type misplaced = {(weft_c_scalar[]){WEFT_C_INT64}, 1, (uint32_t[]){4}};
    assert_refused(adder, PROTOTYPE(TYPE(WEFT_C_INT64), WORDS), WEFT_INVALID);
    assert_refused(adder, (weft_c_prototype){word, &misplaced, 1}, WEFT_INVALID);
    assert_refused(adder, PROTOTYPE(TYPE(WEFT_C_INT64), TYPE((weft_c_scalar)0)), WEFT_INVALID);
    assert_refused(adder, PROTOTYPE(TYPE(WEFT_C_INT64, WEFT_C_INT64, WEFT_C_BOOL), WORDS),
                   WEFT_LIMIT);
    weft_c_function *pointer;
    assert_null(weft_function_pointer_typed(adder, &(weft_c_prototype){word, &word, 1}, NULL, NULL,
                                            &pointer));
    weft_function_free(adder);
    assert_true(statistic(engine, "code.freed") == statistic(engine, "code.bytes"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_narrow_result_is_extended_whatever_lies_above_it),
        ENGINE_TEST(structs_pass_both_ways),
        ENGINE_TEST(a_wrong_prototype_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
