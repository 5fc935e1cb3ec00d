/* weft/speculate.h: code that takes a setting for a constant, and a divisor for non-zero. When
 * either is wrong, C finishes the call. */
#include "must.h"

#include <weft/speculate.h>

typedef struct setting {
    int64_t value;
    weft_assumption *is_unchanged;
} setting;

/* scale(n) is the setting over n, or 0 if n is. */
static void build_scale(weft_builder *b, void *data)
{
    const setting *factor = data;
    weft_value n = weft_parameter(b, 0);
    weft_state start = weft_frame_state(b, (weft_state){0}, 0, &n, 1);
    weft_check(b, weft_assume(b, factor->is_unchanged), start);
    weft_check(b, weft_binary(b, WEFT_OP_NE, n, weft_i64(b, 0)), start);
    weft_return(b, (weft_value[]){weft_binary(b, WEFT_OP_DIV_S, weft_i64(b, factor->value), n)});
}

static void finish_scale(const weft_frame *frames, uint32_t count, void *context,
                         weft_datum *results)
{
    (void)count;
    (void)context;
    const setting *factor = frames[0].data;
    int64_t n = frames[0].values[0].i64;
    results[0].i64 = n ? factor->value / n : 0;
    printf("slowly ");
}

static void show(weft_function *scale, int64_t n)
{
    weft_datum result;
    must(weft_run(NULL, scale, NULL, &(weft_datum){.i64 = n}, &result));
    printf("%ld\n", result.i64);
}

int main(void)
{
    weft_engine *engine;
    must(weft_engine_new(&engine));
    setting factor = {100, weft_assumption_new(engine)};
    const weft_type i64 = WEFT_I64;
    weft_function *scale = weft_function_new(
        engine, "scale", weft_signature_new(engine, &i64, 1, &i64, 1), 0, build_scale, &factor);
    if (!scale || !factor.is_unchanged)
        return 1;
    weft_function_set_deoptimizer(scale, finish_scale);
    show(scale, 4); // prints 25
    show(scale, 0); // prints slowly 0

    /* This discards the code, so the next call builds it with the new value. */
    weft_assumption_free(factor.is_unchanged);
    factor = (setting){200, weft_assumption_new(engine)};
    show(scale, 4); // prints 50
    weft_engine_free(engine);
}
