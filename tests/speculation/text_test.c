/* The manual's recipe: what weft_function_text gives reads back, can be optimized, and compiles. */
#include "ir/text/print.h"
#include "machine.h"
#include "support.h"
#include "tools/ir_reader/read.h"
#include "tools/ir_text.h"

#include <stdlib.h>

static arena memory;

static void assert_prints_the_same(const char *text)
{
    text_module module;
    weft_error *error = read_text(&memory, text, strlen(text), &module);
    if (error)
        fail_msg("%s: %s\n%s", weft_error_place(error), weft_error_message(error), text);
    const function *body = vector_last(&module)->body;
    text_buffer again = {0};
    print_functions(&memory, &again, &body, 1);
    assert_string_equal(strstr(again.items, "function @"), strstr(text, "function @"));
}

static void assert_usable(const char *text)
{
    assert_prints_the_same(text);
    ir_source source = {text, strlen(text)};
    weft_engine *second = open_engine(OPTIMIZED);
    text_buffer optimized = {0};
    assert_null(ir_optimize(&memory, source, second, NULL, 0, &optimized));
    assert_prints_the_same(optimized.items);
    ir_exports exports = {0};
    assert_null(ir_load(&memory, source, second, false, &exports));
    assert_null(weft_compile(&exports.items[0].function, 1));
    weft_engine_free(second);
    arena_free(&memory);
}

static void generated_functions_that_speculate_read_back(void **state)
{
    (void)state;
    static const char *const forms[] = {"frame_state", "parent", "check",    "assume",    "catch",
                                        "exception",   "guard",  "fails_to", "call_state"};
    static machine drawn;
    uint32_t seen = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        reopen_engine(AUTO);
        machine_draw(&drawn, seed);
        machine_declare(&drawn, engine);
        for (uint32_t i = 0; i < COUNT_OF(drawn.routines); i++) {
            char *text;
            assert_null(weft_function_text(drawn.routines[i].function, &text));
            assert_usable(text);
            for (uint32_t k = 0; k < COUNT_OF(forms); k++)
                seen |= (uint32_t)(strstr(text, forms[k]) != NULL) << k;
            free(text);
        }
    }
    assert_int_equal(seen, (1U << COUNT_OF(forms)) - 1);
}

static void build_namesakes(weft_builder *b, void *callees)
{
    weft_function *const *two = callees;
    finish(b, call(b, two[0], call(b, two[1], weft_parameter(b, 0))));
}

static void functions_of_one_name_stay_apart(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    weft_function *callees[] = {declare("f", build_adder, NULL), declare("f", build_adder, NULL)};
    char *text;
    assert_null(weft_function_text(declare("f", build_namesakes, callees), &text));
    assert_non_null(strstr(text, "%1 = call @f.2(%0)\n    %2 = call @f.3(%1)"));
    assert_usable(text);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(generated_functions_that_speculate_read_back),
        ENGINE_TEST(functions_of_one_name_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
