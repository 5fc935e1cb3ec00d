/* weft/policy.h: a language whose boxed integers have a low bit of 1. Its front end boxes the
 * result of every addition and unboxes every operand, and one guard and one box remain. */
#include "must.h"

#include <weft/policy.h>

enum { INTEGER = 1 };
enum { NEED_INTEGER };

static weft_value box(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)state, (void)data;
    printf("box ");
    return weft_binary(b, WEFT_OP_OR, weft_binary(b, WEFT_OP_ADD, x, x), weft_i64(b, 1));
}

static weft_value unbox(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)data;
    weft_value one = weft_i64(b, 1);
    weft_check(b, weft_binary(b, WEFT_OP_EQ, weft_binary(b, WEFT_OP_AND, x, one), one), state);
    return weft_binary(b, WEFT_OP_SHR_S, x, one);
}

static const weft_representation representations[] = {
    [INTEGER] = {.name = "integer", .type = WEFT_I64, .box = box, .unbox = unbox},
};
static const weft_policy integer = {
    "integer", INTEGER, {[WEFT_BOXED] = {WEFT_CONVERT, unbox}, [INTEGER] = {WEFT_KEEP, NULL}}};
static const weft_dynamic_operation operations[] = {
    [NEED_INTEGER] = {.name = "need_integer", .result = WEFT_I64, .policies = {&integer}},
};
static const weft_type_system types = {representations, 2, operations, 1};

static weft_value add(weft_builder *b, weft_value x, weft_value y, weft_state state)
{
    weft_value sum = weft_binary(b, WEFT_OP_ADD, weft_apply(b, NEED_INTEGER, x, x, state),
                                 weft_apply(b, NEED_INTEGER, y, y, state));
    return weft_box(b, INTEGER, sum);
}

static void build_quadruple(weft_builder *b, void *data)
{
    (void)data;
    weft_value n = weft_parameter(b, 0);
    weft_state start = weft_frame_state(b, (weft_state){0}, 0, &n, 1);
    weft_return(b, (weft_value[]){add(b, add(b, add(b, n, n, start), n, start), n, start)});
}

static void finish_quadruple(const weft_frame *frames, uint32_t count, void *context,
                             weft_datum *results)
{
    (void)count, (void)context;
    results[0] = frames[0].values[0];
    printf("no integer: ");
}

int main(void)
{
    weft_engine *engine;
    must(weft_engine_new(&engine));
    weft_engine_set_tier(engine, WEFT_TIER_OPTIMIZED);
    const weft_type i64 = WEFT_I64;
    weft_function *quadruple =
        weft_function_new(engine, "quadruple", weft_signature_new(engine, &i64, 1, &i64, 1), 0,
                          build_quadruple, NULL);
    if (!quadruple)
        return 1;
    must(weft_function_set_types(quadruple, &types, NULL));
    weft_function_set_deoptimizer(quadruple, finish_quadruple);

    weft_datum result;
    must(weft_run(NULL, quadruple, NULL, &(weft_datum){.i64 = 5 * 2 + 1}, &result));
    printf("%ld\n", result.i64 / 2); // prints box 20
    must(weft_run(NULL, quadruple, NULL, &(weft_datum){.i64 = 8}, &result));
    printf("%ld\n", result.i64); // prints no integer: 8
    weft_engine_free(engine);
}
