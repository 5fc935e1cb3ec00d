/* What matching and compiling a regular expression cost, counted in steps and polls. */
#include "test.h"

#include "js/regexp/regexp.h"
#include "js/text/number.h"

#include <fenv.h>
#include <float.h>

enum { LONG_TEXT = 100000 };

static void count_poll(void *polls, size_t held)
{
    (void)held;
    ++*(uint32_t *)polls;
}

static void go_on(void *context)
{
    (void)context;
}

static const regexp_program *compiled(arena *memory, const char *source, uint32_t flags,
                                      uint32_t *polls)
{
    const regexp_program *program;
    assert_null(regexp_compile(memory, &(regexp_host){count_poll, polls},
                               span_of_latin1(source, (uint32_t)strlen(source)), flags, &program));
    return program;
}

static void a_bounded_pattern_that_ends_the_text_starts_near_its_end(void **state)
{
    (void)state;
    static const char *const sources[] = {"\\s$", "(a| b){2,5}$", "(?:a$| $)", "(?<= )a.?$"};
    static char text[LONG_TEXT];
    for (uint32_t i = 0; i < LONG_TEXT; i++)
        text[i] = i + 1 == LONG_TEXT || i + 2 == LONG_TEXT ? '.' : "a b"[i % 3];
    arena memory = {0};
    for (uint32_t i = 0; i < COUNT_OF(sources); i++) {
        regexp_matcher matcher = {.memory_limit = SIZE_MAX, .poll = go_on};
        regexp_pattern pattern = {.program = compiled(&memory, sources[i], 0, &(uint32_t){0})};
        assert_int_equal(regexp_match(&matcher, &pattern, span_of_latin1(text, LONG_TEXT), 0),
                         REGEXP_NO_MATCH);
        assert_in_range(pattern.steps, 0, LONG_TEXT / 100);
        regexp_matcher_free(&matcher);
    }
    arena_free(&memory);
}

static void compiling_polls_for_each_range_that_it_folds(void **state)
{
    (void)state;
    arena memory = {0};
    uint32_t polls = 0;
    compiled(&memory, "\\p{Lu}", REGEXP_UNICODE | REGEXP_IGNORE_CASE, &polls);
    assert_true(polls > 600);
    arena_free(&memory);
}

static void a_radix_has_bounded_digits_however_products_are_rounded(void **state)
{
    (void)state;
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    static const double numbers[] = {0, DBL_TRUE_MIN, 1 - DBL_EPSILON / 2, 1.0 / 3, DBL_MAX};
    for (uint32_t i = 0; i < COUNT_OF(modes) * COUNT_OF(numbers); i++) {
        fesetround(modes[i / COUNT_OF(numbers)]);
        for (uint32_t radix = 2; radix <= 9; radix++) {
            char text[NUMBER_LONG_TEXT_SIZE];
            uint32_t length = number_format_radix(numbers[i % COUNT_OF(numbers)], radix, text);
            for (uint32_t at = 0; at < length; at++)
                assert_true(text[at] == '.' || digit_value((uint8_t)text[at]) < radix);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bounded_pattern_that_ends_the_text_starts_near_its_end),
        cmocka_unit_test(compiling_polls_for_each_range_that_it_folds),
        cmocka_unit_test(a_radix_has_bounded_digits_however_products_are_rounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
