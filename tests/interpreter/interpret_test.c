#include "test.h"

#include "reference/call_c.h"
#include "reference/interpret.h"
#include "tools/ir_reader/read.h"

#include <stdio.h>

static const struct {
    const char *name;
    int64_t argument;
    weft_status status; /* 0 for a return */
    int64_t result;     /* or the trap's code */
} runs[] = {
    {"fibonacci", 50, 0, 12586269025},
    {"sum_to", 50000, 0, 1250025000},
    {"sum_to", -1, WEFT_TRAP, WEFT_TRAP_STACK_EXHAUSTED},
    {"count_down", 150000, 0, 42},
    {"choose", 2, 0, 10},
    {"choose", 1, WEFT_TRAP, WEFT_TRAP_UNREACHABLE},
    {"choose", -1, 0, 30},
    {"divide_100", 7, 0, 12},
    {"divide_100", 0, WEFT_TRAP, WEFT_TRAP_DIVIDE_BY_ZERO},
    {"read_context", 2, 0, -2},
    {"read_context", 3, WEFT_TRAP, WEFT_TRAP_MEMORY_BOUNDS},
    {"spin", 0, WEFT_INTERRUPTED, 0},
};

static text_module read_programs(arena *memory)
{
    static char text[4096];
    FILE *file = fopen(TESTS_FOLDER "/interpreter/programs.weft", "r");
    assert_non_null(file);
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    text_module module = {0};
    assert_null(read_text(memory, text, size, &module));
    return module;
}

static void programs_end_as_expected(void **state)
{
    (void)state;
    arena memory = {0};
    text_module module = read_programs(&memory);
    uint8_t bytes[] = {0, 0, 0xfe, 0xff};
    interpreter_options options = {
        .context = bytes, .step_limit = 2000000, .mapped = bytes, .mapped_size = sizeof bytes};
    for (uint32_t i = 0; i < COUNT_OF(runs); i++) {
        weft_datum value = {.i64 = runs[i].argument};
        weft_function *entry = find_text_function(&module, runs[i].name)->callee;
        weft_error *error = interpret(entry, &options, &value, &value);
        assert_int_equal(error ? weft_error_status(error) : 0, runs[i].status);
        assert_int_equal(error ? (int64_t)weft_error_code(error) : value.i64, runs[i].result);
        weft_error_free(error);
    }
    arena_free(&memory);
}

static void c_gets_arguments_from_registers_and_the_stack(void **state)
{
    (void)state;
    enum { FIXED = 3, PAIRS = 10 };
    char text[64];
    char format[] = "%d%g%d%g%d%g%d%g%d%g%d%g%d%g%d%g%d%g%d%g";
    uint8_t types[FIXED + 2 * PAIRS] = {WEFT_I64, WEFT_I64, WEFT_I64};
    weft_datum arguments[FIXED + 2 * PAIRS] = {
        {.pointer = text}, {.i64 = sizeof text}, {.pointer = format}};
    for (int32_t i = 0; i < PAIRS; i++) {
        types[FIXED + 2 * i] = WEFT_I32;
        types[FIXED + 2 * i + 1] = WEFT_F64;
        arguments[FIXED + 2 * i].i32 = i;
        arguments[FIXED + 2 * i + 1].f64 = -i - 1;
    }
    weft_signature signature = {COUNT_OF(types), 1, types, (uint8_t[]){WEFT_I32}};
    weft_datum length;
    assert_null(call_c((uintptr_t)snprintf, &signature, arguments, &length));
    assert_string_equal(text, "0-11-22-33-44-55-66-77-88-99-10");
    assert_int_equal(length.i64, strlen(text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_end_as_expected),
        cmocka_unit_test(c_gets_arguments_from_registers_and_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
