#include "test.h"

#include "base/random.h"
#include "ir/text/print.h"
#include "reading.h"

static const char *print_module(arena *memory, text_module module)
{
    VECTOR(const function *) bodies = {0};
    for (uint32_t i = 0; i < module.count; i++)
        if (module.items[i]->body)
            vector_push(memory, &bodies, module.items[i]->body);
    text_buffer text = {0};
    print_functions(memory, &text, bodies.items, bodies.count);
    return text.count ? text.items : "";
}

static const char *reprint(arena *memory, const char *text)
{
    return print_module(memory, read_valid(memory, text));
}

static void each_version_reads_whole(void **state)
{
    for (uint32_t version = 1; version <= 2; version++) {
        const char *written = load_sample(*state, text_format(*state, "version-%u.weft", version));
        const char *printed =
            load_sample(*state, text_format(*state, "version-%u-printed.weft", version));
        assert_string_equal(reprint(*state, written), printed);
        assert_string_equal(reprint(*state, printed), printed);
    }
}

static void line_ends_and_a_byte_order_mark_change_nothing(void **state)
{
    const char *clean = load_sample(*state, "version-1.weft");
    text_buffer saved = {0};
    text_print(*state, &saved, "\xef\xbb\xbf");
    for (const char *at = clean; at[1]; at++) /* and no last line end */
        text_print(*state, &saved, "%s%c", *at == '\n' ? "\r" : "", *at);
    assert_string_equal(reprint(*state, saved.items), reprint(*state, clean));
}

static void every_row_of_arithmetic_round_trips(void **state)
{
    uint32_t tried = 0;
    for (uint32_t op = 0; op < OPERATION_LIMIT; op++) {
        const operation *row = &operations[op];
        if (!op_is(op, IS_ARITHMETIC) || op == WEFT_OP_I8X16_SHUFFLE ||
            row->operands[0] == RULE_V256)
            continue;
        text_buffer text = {0};
        for (uint32_t i = 0; i < row->operand_count; i++) {
            uint32_t rule = row->operands[row->operands[i] == RULE_SAME ? 0 : i];
            text_print(*state, &text, "%s%%%u: %s", i ? ", " : "function @f(", i,
                       type_name(lowest_bit(rule)));
        }
        text_print(*state, &text, ") {\n    %%%u = %s", row->operand_count, row->name);
        for (uint32_t i = 0; i < row->operand_count; i++)
            text_print(*state, &text, "%s %%%u", i ? "," : "", i);
        text_print(*state, &text, "%s\n    return\n}\n", lane_limit(op) ? ", lane 1" : "");
        assert_string_equal(reprint(*state, text.items), text.items);
        tried++;
    }
    assert_true(tried > 280);
}

static void floats_keep_their_bits(void **state)
{
    random_source random = {1};
    for (uint32_t i = 0; i < 2000; i++) {
        uint32_t type = i % 2 ? WEFT_F32 : WEFT_F64;
        uint64_t bits = random_next(&random) >> (i % 5 ? 0 : i % 64) & type_mask(type);
        text_buffer text = {0};
        text_print(*state, &text, "function @f() -> %s {\nreturn %s bits %llu\n}", type_name(type),
                   type_name(type), (unsigned long long)bits);
        const function *fn = read_valid(*state, reprint(*state, text.items)).items[0]->body;
        value_id result = operands_of(fn, block_terminator(fn, ENTRY_BLOCK)).items[0];
        assert_int_equal(constant_bits(instruction_at(fn, result)), bits);
    }
}

static void a_long_chain_may_be_written_backwards(void **state)
{
    enum { LENGTH = 50000 };
    text_buffer text = {0};
    text_print(*state, &text, "function @f(%%0: f32) {\njump b1\nb%d:\nreturn\n", LENGTH);
    for (uint32_t i = LENGTH - 1; i > 0; i--)
        text_print(*state, &text, "b%u:\n%%%u = fneg %%%u\njump b%u\n", i, i, i - 1, i + 1);
    text_print(*state, &text, "}");
    const function *fn = read_valid(*state, text.items).items[0]->body;
    assert_int_equal(type_of(fn, block_at(fn, 2)->first), WEFT_F32);
}

static void damaged_text_is_refused_with_a_place_or_round_trips(void **state)
{
    const char *samples[] = {load_sample(*state, "version-1.weft"),
                             load_sample(*state, "version-2.weft")};
    uint32_t accepted = 0;
    arena memory = {0};
    for (uint32_t seed = 0; seed < 6000; seed++) {
        const char *sample = samples[seed / 3000];
        uint32_t size = (uint32_t)strlen(sample);
        random_source random = {seed};
        char *text = arena_copy(&memory, sample, size);
        uint32_t length = 1 + random_below(&random, seed % 2 ? 2 : 30);
        memcpy(text + random_below(&random, size - length),
               sample + random_below(&random, size - length), length);
        if (seed % 7 == 0)
            text[random_below(&random, size)] = (char)random_next(&random);

        text_module module;
        weft_error *error =
            read_text(&memory, text, seed % 5 ? size : random_below(&random, size), &module);
        if (error) {
            assert_non_null(strchr(weft_error_place(error), ':'));
        } else {
            const char *printed = print_module(&memory, module);
            assert_string_equal(reprint(&memory, printed), printed);
            accepted++;
        }
        weft_error_free(error);
        arena_reset(&memory);
    }
    assert_in_range(accepted, 100, 3000);
    arena_free(&memory);
}

int main(void)
{
    static arena memory;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(each_version_reads_whole, &memory),
        cmocka_unit_test_prestate(line_ends_and_a_byte_order_mark_change_nothing, &memory),
        cmocka_unit_test_prestate(every_row_of_arithmetic_round_trips, &memory),
        cmocka_unit_test_prestate(floats_keep_their_bits, &memory),
        cmocka_unit_test_prestate(a_long_chain_may_be_written_backwards, &memory),
        cmocka_unit_test_prestate(damaged_text_is_refused_with_a_place_or_round_trips, &memory),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&memory);
    return failures;
}
