#include "support.h"

#include <stdio.h>

const setting settings[] = {
    {"quick", WEFT_TIER_QUICK, false, 1},
    {"optimized", WEFT_TIER_OPTIMIZED, false, 1},
    {"auto", WEFT_TIER_AUTO, false, 1},
    {"auto in the background", WEFT_TIER_AUTO, false, 2},
    {"auto under stress", WEFT_TIER_AUTO, true, 1},
    {"optimized under stress", WEFT_TIER_OPTIMIZED, true, 1},
    {0},
};

weft_engine *engine;

weft_engine *open_engine(const setting *chosen)
{
    weft_engine *made = NULL;
    assert_null(weft_engine_new(&made));
    weft_engine_set_tier(made, chosen->tier);
    weft_engine_set_stress(made, chosen->is_stressed);
    weft_engine_set_threads(made, chosen->threads);
    weft_engine_set_checking(made, true);
    return made;
}

void reopen_engine(const setting *chosen)
{
    weft_engine_free(engine);
    engine = open_engine(chosen);
}

int close_engine(void **state)
{
    (void)state;
    weft_engine_free(engine);
    engine = NULL;
    return 0;
}

double statistic(weft_engine *of, const char *name)
{
    uint32_t index = 0;
    while (strcmp(weft_statistic_name(index), name) != 0)
        index++;
    return weft_engine_statistic(of, index);
}

const weft_signature *unary_signature(void)
{
    static const weft_type word = WEFT_I64;
    return weft_signature_new(engine, &word, 1, &word, 1);
}

weft_function *declare(const char *name, weft_build_callback *build, void *data)
{
    weft_function *made =
        weft_function_new(engine, name, unary_signature(), WEFT_FUNCTION_THREAD_SAFE, build, data);
    assert_non_null(made);
    return made;
}

int64_t run(weft_function *callee, int64_t argument)
{
    weft_datum result;
    weft_error *error = weft_run(NULL, callee, NULL, &(weft_datum){.i64 = argument}, &result);
    if (error)
        fail_msg("%s", weft_error_message(error));
    return result.i64;
}

weft_error *run_to_error(weft_function *callee, int64_t argument, weft_status status)
{
    weft_datum result;
    weft_error *error = weft_run(NULL, callee, NULL, &(weft_datum){.i64 = argument}, &result);
    assert_non_null(error);
    if (weft_error_status(error) != status)
        fail_msg("%s", weft_error_message(error));
    return error;
}

void assert_backtrace(weft_error *error, const char *expected)
{
    char text[512] = "";
    for (uint32_t i = 0; i < weft_error_frame_count(error); i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s:%u", i ? " " : "",
                 weft_error_frame_name(error, i), weft_error_frame_position(error, i));
    weft_error_free(error);
    assert_string_equal(text, expected);
}

weft_block new_block(weft_builder *b)
{
    return weft_block_new(b, NULL, 0);
}

weft_block cold_block(weft_builder *b)
{
    weft_block made = new_block(b);
    weft_block_set_cold(b, made);
    return made;
}

weft_block join_block(weft_builder *b)
{
    return weft_block_new(b, &(weft_type){WEFT_I64}, 1);
}

weft_value with(weft_builder *b, weft_op op, weft_value x, int64_t constant)
{
    return weft_binary(b, op, x, weft_i64(b, constant));
}

weft_value call(weft_builder *b, weft_function *callee, weft_value argument)
{
    weft_value result;
    weft_call(b, callee, &argument, &result);
    return result;
}

weft_value call_address(weft_builder *b, weft_value address, weft_value argument)
{
    weft_value result;
    weft_call_indirect(b, unary_signature(), address, weft_context(b), &argument, &result);
    return result;
}

weft_value call_helper(weft_builder *b, int64_t (*helper)(int64_t), weft_value argument)
{
    weft_value result;
    weft_call_c(b, unary_signature(), weft_symbol(b, "helper", (uintptr_t)helper), &argument,
                &result);
    return result;
}

weft_value load_word(weft_builder *b, const void *address)
{
    return weft_load(b, WEFT_OP_LOAD, WEFT_I64, weft_symbol(b, "word", (uintptr_t)address), 0, 0);
}

void finish(weft_builder *b, weft_value result)
{
    weft_return(b, &result);
}

void build_adder(weft_builder *b, void *data)
{
    finish(b, with(b, WEFT_OP_ADD, weft_parameter(b, 0), (intptr_t)data));
}

void build_caller(weft_builder *b, void *data)
{
    weft_set_position(b, 10);
    finish(b, with(b, WEFT_OP_ADD, call(b, data, weft_parameter(b, 0)), 1));
}

void build_helper_caller(weft_builder *b, void *data)
{
    weft_set_position(b, 10);
    weft_value result = call_helper(b, (int64_t(*)(int64_t))data, weft_parameter(b, 0));
    finish(b, with(b, WEFT_OP_ADD, result, 1));
}

void build_summer(weft_builder *b, void *data)
{
    weft_variable sum = weft_variable_new(b, WEFT_I64);
    weft_block header = join_block(b);
    weft_block body = new_block(b);
    weft_block done = new_block(b);
    weft_jump(b, header, (weft_value[]){weft_i64(b, 0)});

    weft_begin(b, header);
    weft_value index = weft_block_parameter(b, header, 0);
    weft_branch(b, weft_binary(b, WEFT_OP_LT_S, index, weft_parameter(b, 0)), body, done);
    weft_begin(b, body);
    weft_set_position(b, 20);
    weft_value term = call(b, data, index);
    weft_set(b, sum, weft_binary(b, WEFT_OP_ADD, weft_get(b, sum), term));
    weft_jump(b, header, (weft_value[]){with(b, WEFT_OP_ADD, index, 1)});
    weft_begin(b, done);
    finish(b, weft_get(b, sum));
}
