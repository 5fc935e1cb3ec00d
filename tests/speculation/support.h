/* What the tests of the runtime share. Their functions take one i64 and give one. */
#pragma once

#include "test.h"

#include "base/common.h"
#include "weft/speculate.h"

typedef struct setting {
    const char *name;
    weft_tier tier;
    bool is_stressed;
    uint32_t threads;
} setting;

/* Ends with one that has no name. */
extern const setting settings[];
#define QUICK (&settings[0])
#define OPTIMIZED (&settings[1])
#define AUTO (&settings[2])
#define BACKGROUND (&settings[3])
#define STRESSED (&settings[4])
#define OPTIMIZED_UNDER_STRESS (&settings[5])

/* With the verifier on. */
weft_engine *open_engine(const setting *chosen);
extern weft_engine *engine;

/* Frees the one before. As a cmocka teardown, `close_engine` frees the last. */
void reopen_engine(const setting *chosen);
int close_engine(void **state);
#define ENGINE_TEST(name) cmocka_unit_test_teardown(name, close_engine)

/* Runs what follows with a new engine for each setting. */
#define for_each_setting(chosen)                                                            \
    for (const setting *chosen = settings; (chosen)->name && (reopen_engine(chosen), true); \
         (chosen)++)

double statistic(weft_engine *of, const char *name);

const weft_signature *unary_signature(void);
weft_function *declare(const char *name, weft_build_callback *build, void *data);

/* The first insists on a result, and the second on an error of that status. */
int64_t run(weft_function *callee, int64_t argument);
weft_error *run_to_error(weft_function *callee, int64_t argument, weft_status status);

/* Checks an error's backtrace, written as "inner:7 outer:3", and frees it. */
void assert_backtrace(weft_error *error, const char *expected);

/* ---- Building ---- */

weft_block new_block(weft_builder *b);
weft_block cold_block(weft_builder *b);
weft_block join_block(weft_builder *b); /* with one i64 */
weft_value with(weft_builder *b, weft_op op, weft_value x, int64_t constant);
weft_value call(weft_builder *b, weft_function *callee, weft_value argument);
weft_value call_address(weft_builder *b, weft_value address, weft_value argument);
weft_value call_helper(weft_builder *b, int64_t (*helper)(int64_t), weft_value argument);
weft_value load_word(weft_builder *b, const void *address);
void finish(weft_builder *b, weft_value result);

/* Functions that add `data` to their argument; that call the function `data` at position 10, and
 * add 1; that do the same with the C function `data`; and that sum what the function `data` gives
 * for all numbers below their argument. */
weft_build_callback build_adder, build_caller, build_helper_caller, build_summer;
