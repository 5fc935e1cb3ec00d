/* The floats of the text format, beside the C library's. */
#include "base/random.h"
#include "test.h"
#include "wasm/text/numbers.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t bits_of(const char *text, uint32_t width)
{
    uint64_t bits;
    assert_int_equal(wat_parse_float(text, text + strlen(text), width, &bits), NUMBER_READ);
    return bits;
}

static void decimals_round_as_strtod_does(void **state)
{
    (void)state;
    random_source chance = {1};
    for (uint32_t i = 0; i < 20000; i++) {
        char text[64];
        (void)snprintf(text, sizeof text, "%u.%llue%d", random_below(&chance, 1000),
                       (unsigned long long)random_next(&chance) >> i % 64,
                       (int)random_below(&chance, i % 2 ? 70 : 600) - (i % 2 ? 35 : 300));
        double wide = strtod(text, NULL);
        assert_memory_equal(&wide, &(uint64_t){bits_of(text, 64)}, sizeof wide);
        float narrow = strtof(text, NULL);
        if (narrow >= FLT_MIN && narrow <= FLT_MAX)
            assert_memory_equal(&narrow, &(uint64_t){bits_of(text, 32)}, sizeof narrow);
    }
}

static void a_digit_far_behind_breaks_a_tie(void **state)
{
    (void)state;
    char text[2048];
    (void)snprintf(text, sizeof text, "16777217.%01500d", 0);
    assert_int_equal(bits_of(text, 32), 0x4b800000);
    (void)snprintf(text, sizeof text, "16777217.%01500d", 1);
    assert_int_equal(bits_of(text, 32), 0x4b800001);
    (void)snprintf(text, sizeof text, "0.%01500de1500", 1);
    assert_int_equal(bits_of(text, 32), 0x3f800000);
    assert_int_equal(bits_of("0x1p-150", 32), 0);
    assert_int_equal(bits_of("0x1.000001p-150", 32), 1);
    assert_int_equal(bits_of("-1e-99999999999999999999999", 32), 0x80000000);
}

static void every_float_reads_back(void **state)
{
    (void)state;
    random_source chance = {2};
    for (uint32_t i = 0; i < 4000; i++) {
        uint64_t bits = random_next(&chance) >> (i % 4 ? 0 : random_below(&chance, 64));
        assert_int_equal(bits_of(wat_format_float(bits, 64).text, 64), bits);
        assert_int_equal(bits_of(wat_format_float((uint32_t)bits, 32).text, 32), (uint32_t)bits);
    }
    static const char *const shortest[] = {
        "0.1",  "-0",  "100",    "1e100", "5e-324", "0.00025", "1.7976931348623157e308",
        "-inf", "nan", "nan:0x1"};
    for (uint32_t i = 0; i < COUNT_OF(shortest); i++)
        assert_string_equal(wat_format_float(bits_of(shortest[i], 64), 64).text, shortest[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_round_as_strtod_does),
        cmocka_unit_test(a_digit_far_behind_breaks_a_tie),
        cmocka_unit_test(every_float_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
