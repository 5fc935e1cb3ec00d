/* weft/weft.h: a loop over memory that calls C, run through a plain function pointer. */
#include "must.h"

#include <weft/weft.h>

static int64_t weigh(int64_t number)
{
    return labs(number);
}

/* int64_t mean(const int64_t *numbers, int64_t count), of what `weigh` makes of each. */
static void build_mean(weft_builder *b, void *weigh_signature)
{
    weft_value numbers = weft_parameter(b, 0);
    weft_value count = weft_parameter(b, 1);
    weft_variable index = weft_variable_new(b, WEFT_I64);
    weft_variable sum = weft_variable_new(b, WEFT_I64);
    weft_block test = weft_block_new(b, NULL, 0);
    weft_block body = weft_block_new(b, NULL, 0);
    weft_block done = weft_block_new(b, NULL, 0);
    weft_jump(b, test, NULL);

    weft_begin(b, test);
    weft_value at = weft_get(b, index);
    weft_branch(b, weft_binary(b, WEFT_OP_LT_S, at, count), body, done);

    weft_begin(b, body);
    weft_value offset = weft_binary(b, WEFT_OP_MUL, at, weft_i64(b, sizeof(int64_t)));
    weft_value address = weft_binary(b, WEFT_OP_ADD, numbers, offset);
    weft_value number = weft_load(b, WEFT_OP_LOAD, WEFT_I64, address, 0, WEFT_ALIAS_ANY);
    weft_value weight;
    weft_call_c(b, weigh_signature, weft_symbol(b, "weigh", (uintptr_t)weigh), &number, &weight);
    weft_set(b, sum, weft_binary(b, WEFT_OP_ADD, weft_get(b, sum), weight));
    weft_set(b, index, weft_binary(b, WEFT_OP_ADD, at, weft_i64(b, 1)));
    weft_jump(b, test, NULL);

    weft_begin(b, done);
    weft_set_position(b, 42);
    weft_return(b, (weft_value[]){weft_binary(b, WEFT_OP_DIV_S, weft_get(b, sum), count)});
}

static void report(weft_error *error, void *context)
{
    (void)context;
    printf("%s in %s at %u\n", weft_error_message(error), weft_error_frame_name(error, 0),
           weft_error_frame_position(error, 0));
    weft_error_free(error);
}

int main(void)
{
    weft_engine *engine;
    must(weft_engine_new(&engine));
    const weft_type words[] = {WEFT_I64, WEFT_I64};
    const weft_signature *unary = weft_signature_new(engine, words, 1, words, 1);
    const weft_signature *binary = weft_signature_new(engine, words, 2, words, 1);
    weft_function *function =
        weft_function_new(engine, "mean", binary, 0, build_mean, (void *)unary);

    char *text;
    must(weft_function_text(function, &text));
    fputs(text, stdout); // prints function @mean(%0: i64, %1: i64) -> i64 {
    free(text);

    weft_c_function *pointer;
    must(weft_function_pointer(function, NULL, report, &pointer));
    int64_t (*mean)(const int64_t *, int64_t) = (int64_t(*)(const int64_t *, int64_t))pointer;
    printf("%ld\n", mean((const int64_t[]){-30, 10, 20}, 3)); // prints 20
    mean(NULL, 0); // prints integer divide by zero in mean at 42
    weft_engine_free(engine);
}
