/* The transformations of IR, judged by the reference interpreter. */
#include "test.h"

#include "reference/interpret.h"
#include "tools/ir_reader/read.h"
#include "tools/ir_variants/language.h"

#include <stdio.h>

static fuzz_file load_subject(arena *memory)
{
    enum { LONGEST = 8192 };
    FILE *file = fopen(TESTS_FOLDER "/tools/subject.weft", "rb");
    assert_non_null(file);
    uint8_t *bytes = arena_array(memory, uint8_t, LONGEST);
    fuzz_file subject = {bytes, fread(bytes, 1, LONGEST, file)};
    assert_int_equal(fclose(file), 0);
    return subject;
}

static void succeed(weft_error *error)
{
    if (error)
        fail_msg("%s: %s", weft_error_place(error), weft_error_message(error));
}

static int64_t meaning(arena *memory, fuzz_file file)
{
    text_module module;
    succeed(read_text(memory, (const char *)file.bytes, file.size, &module));
    interpreter_options options = {.context = &module, .step_limit = 10000000};
    weft_datum results[2];
    succeed(interpret(&find_text_function(&module, "main")->declaration, &options,
                      &(weft_datum){.i32 = 27}, results));
    return results[0].i64 ^ results[1].i32;
}

static void count_skip(void *context, uint32_t line, const char *kind, const char *reason)
{
    (void)line, (void)kind, (void)reason;
    ++*(uint32_t *)context;
}

static fuzz_file replay(arena *memory, fuzz_file original, const text_buffer *log, uint32_t *skips)
{
    fuzz_file variant;
    succeed(ir_fuzz_language.replay(memory, original, log->items, log->count,
                                    (skip_listener){count_skip, skips}, &variant));
    return variant;
}

static void variants_mean_the_same_and_replay_exactly(void **state)
{
    fuzz_file original = load_subject(*state);
    int64_t expected = meaning(*state, original);
    for (uint32_t seed = 0; seed < 30; seed++) {
        text_buffer log = {0};
        fuzz_file variant;
        succeed(ir_fuzz_language.generate(
            *state, original, &(fuzz_plan){seed, 10 + 5 * seed, NULL, 0}, &log, &variant));
        assert_int_equal(meaning(*state, variant), expected);
        uint32_t skips = 0;
        assert_string_equal(replay(*state, original, &log, &skips).bytes, variant.bytes);
        assert_int_equal(skips, 0);
    }
}

static void every_kind_applies_and_changes_the_text(void **state)
{
    static const char *const kinds[] = {
        "move-block-down", "split-block",      "merge-blocks",          "add-loop-preheader",
        "add-dead-edge",   "toggle-cold",      "swap-branch-operands",  "set-branch-weights",
        "swap-parameters", "select-to-branch", "pass-through-variable", "pass-through-slot",
    };
    static const char text[] = "function @main(%n: i32) -> i64, i32 {\n"
                               "%s = select i64 1, i64 2, %n\njump a(%s, %n)\n"
                               "a(%x: i64, %y: i32):\nbranch %y, b, c\n"
                               "b:\nreturn %x, %y\nc:\ntrap 1\n}";
    fuzz_file original = {(const uint8_t *)text, sizeof text - 1};
    fuzz_file unchanged = replay(*state, original, &(text_buffer){"", 0, 0}, NULL);
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++) {
        text_buffer log = {0};
        fuzz_file variant;
        succeed(ir_fuzz_language.generate(*state, original, &(fuzz_plan){i, 1, &kinds[i], 1}, &log,
                                          &variant));
        assert_memory_equal(log.items, kinds[i], strlen(kinds[i]));
        assert_string_not_equal(variant.bytes, unchanged.bytes);
        assert_int_equal(meaning(*state, variant), 1 ^ 27);
    }
}

/* As the reducer and a user's editor leave them. */
static void a_log_with_lines_dropped_or_digits_changed_still_keeps_the_meaning(void **state)
{
    fuzz_file original = load_subject(*state);
    int64_t expected = meaning(*state, original);
    uint32_t skips = 0;
    for (uint32_t seed = 0; seed < 30; seed++) {
        random_source random = {seed};
        text_buffer log = {0};
        fuzz_file variant;
        succeed(ir_fuzz_language.generate(*state, original, &(fuzz_plan){seed, 150, NULL, 0}, &log,
                                          &variant));
        for (char *at = log.items; *at; at++) {
            if (*at >= '0' && *at <= '9' && random_below(&random, 8) == 0)
                *at = (char)('0' + random_below(&random, 10));
            if (*at == '\n' && at[1] && random_below(&random, 4) == 0)
                at[1] = '#';
        }
        assert_int_equal(meaning(*state, replay(*state, original, &log, &skips)), expected);
    }
    assert_in_range(skips, 100, 3000);
}

int main(void)
{
    static arena memory;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(variants_mean_the_same_and_replay_exactly, &memory),
        cmocka_unit_test_prestate(every_kind_applies_and_changes_the_text, &memory),
        cmocka_unit_test_prestate(
            a_log_with_lines_dropped_or_digits_changed_still_keeps_the_meaning, &memory),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&memory);
    return failures;
}
