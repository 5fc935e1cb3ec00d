/* An interpreter whose values are a tag and a payload, and whose frames are only values. It has run
 *
 *     function increment(x) return x + 1 end
 *     function twice(x) return step(step(x)) end
 *
 * and has seen that `x` is an integer and that the variable `step` holds `increment`. It gives weft
 * those counts. weft inlines both calls behind guards, and hands back the callee's and the caller's
 * frame when a float comes. */
#include "must.h"

#include <string.h>
#include <weft/policy.h>

enum { INTEGER_TAG = 3, FLOAT_TAG = 19 };

typedef struct value {
    union {
        int64_t integer;
        double number;
    };
    uint64_t tag;
} value;

static const weft_signature *signature;
static weft_function *increment;
static uint64_t step; /* the address of a function */

/* ---- The types ---- */

enum { INTEGER = 1 };
enum { NEED_INTEGER };

static weft_value box(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)state, (void)data;
    return weft_pair(b, weft_i32(b, INTEGER_TAG), x);
}

static weft_value unbox(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)data;
    weft_check(b, weft_binary(b, WEFT_OP_EQ, weft_tag_of(b, x), weft_i32(b, INTEGER_TAG)), state);
    return weft_payload_of(b, x);
}

static const weft_representation representations[] = {
    [INTEGER] = {.name = "integer", .type = WEFT_I64, .box = box, .unbox = unbox},
};
static const weft_policy integer = {
    "integer", INTEGER, {[WEFT_BOXED] = {WEFT_CONVERT, unbox}, [INTEGER] = {WEFT_KEEP, NULL}}};
static const weft_dynamic_operation operations[] = {
    [NEED_INTEGER] = {.name = "need_integer", .result = WEFT_I64, .policies = {&integer}},
};
static const weft_extended_types types = {{representations, 2, operations, 1}, .has_pairs = true};

/* ---- Compiling ---- */

static void build_increment(weft_builder *b, void *data)
{
    (void)data;
    weft_value x = weft_parameter(b, 0);
    weft_state start = weft_frame_state(b, (weft_state){0}, 0, &x, 1);
    weft_value sum =
        weft_binary(b, WEFT_OP_ADD, weft_apply(b, NEED_INTEGER, x, x, start), weft_i64(b, 1));
    weft_return(b, (weft_value[]){weft_box(b, INTEGER, sum)});
}

/* The tag of a frame state says how many calls are left after the one in progress. */
static void build_twice(weft_builder *b, void *data)
{
    (void)data;
    weft_count_entries(b, 1000);
    weft_value x = weft_parameter(b, 0);
    for (uint32_t left = 2; left-- > 0;) {
        weft_value target = weft_load(b, WEFT_OP_LOAD, WEFT_I64,
                                      weft_symbol(b, "step", (uintptr_t)&step), 0, WEFT_ALIAS_ANY);
        weft_set_call_state(b, weft_frame_state(b, (weft_state){0}, left, NULL, 0));
        weft_count_call(b, increment, 1000);
        weft_call_indirect(b, signature, target, weft_context(b), (weft_value[]){x}, &x);
    }
    weft_return(b, &x);
}

/* ---- Going back to the interpreter ---- */

static value interpret_increment(value x)
{
    if (x.tag == INTEGER_TAG)
        x.integer++;
    else
        x.number++;
    return x;
}

static void finish(const weft_frame *frames, uint32_t count, void *context, weft_datum *results)
{
    (void)context;
    bool is_boxed = weft_representation_in(&frames[0], 0) == WEFT_BOXED;
    value x = {{frames[0].values[0].i64}, is_boxed ? weft_tag_in(&frames[0], 0) : INTEGER_TAG};
    x = interpret_increment(x);
    for (uint32_t left = count > 1 ? frames[1].tag : 0; left > 0; left--)
        x = interpret_increment(x);
    memcpy(results, &x, sizeof x);
    printf("%u frames interpreted: ", count);
}

/* ---- Running ---- */

static weft_function *declare(weft_engine *engine, const char *name, weft_build_callback *build)
{
    weft_function *function = weft_function_new(engine, name, signature, 0, build, NULL);
    if (!function)
        exit(EXIT_FAILURE);
    must(weft_function_set_extended_types(function, &types, NULL));
    weft_function_set_deoptimizer(function, finish);
    weft_function_set_hot(function);
    return function;
}

static value call(weft_function *function, value x)
{
    weft_datum datum;
    memcpy(&datum, &x, sizeof x);
    must(weft_run(NULL, function, NULL, &datum, &datum));
    memcpy(&x, &datum, sizeof x);
    return x;
}

int main(void)
{
    weft_engine *engine;
    must(weft_engine_new(&engine));
    const weft_type pair = WEFT_V128;
    signature = weft_signature_new(engine, &pair, 1, &pair, 1);
    increment = declare(engine, "increment", build_increment);
    weft_function *twice = declare(engine, "twice", build_twice);
    step = weft_function_address(increment);

    value sum = call(twice, (value){{.integer = 5}, INTEGER_TAG});
    printf("%ld\n", sum.integer); // prints 7
    sum = call(twice, (value){{.number = 0.5}, FLOAT_TAG});
    printf("%g\n", sum.number); // prints 2 frames interpreted: 2.5
    weft_engine_free(engine);
}
