/* Build callbacks that do what they must not. Each mistake is an error, and the engine goes on. */
#include "speculation/support.h"

static weft_function *victim;
static void (*mistake)(void);

static void run_victim(void)
{
    weft_error_free(run_to_error(victim, 0, WEFT_INVALID));
}

static void compile_victim(void)
{
    weft_error_free(weft_compile(&victim, 1));
}

static void discard_victim(void)
{
    weft_function_discard(victim);
}

static void free_victim(void)
{
    weft_function_free(victim);
}

static void raise_error(void)
{
    weft_raise(weft_error_new(WEFT_INVALID, "raised"));
}

static void throw_word(void)
{
    weft_throw_from_c(7);
}

static void build_mistaken(weft_builder *b, void *data)
{
    if (mistake)
        mistake();
    build_adder(b, data);
}

static void each_mistake_fails_the_compilation(void **state)
{
    (void)state;
    static const struct {
        void (*mistake)(void);
        const char *message;
    } cases[] = {
        {run_victim, "builds mistaken must not run or compile"},
        {compile_victim, "builds mistaken must not run or compile"},
        {discard_victim, "must not discard"},
        {free_victim, "must not free"},
        {raise_error, "raised"},
        {throw_word, "uncaught exception 0x7"},
    };
    for (uint32_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        reopen_engine(i % 2 ? BACKGROUND : QUICK);
        victim = declare("mistaken", build_mistaken, NULL);
        mistake = cases[i / 2].mistake;
        weft_datum datum = {0};
        weft_error *error =
            i % 2 ? weft_compile(&victim, 1) : weft_run(NULL, victim, NULL, &datum, &datum);
        assert_non_null(error);
        assert_non_null(strstr(weft_error_message(error), cases[i / 2].message));
        weft_error_free(error);
        mistake = NULL;
        assert_int_equal(run(victim, 5), 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ENGINE_TEST(each_mistake_fails_the_compilation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
