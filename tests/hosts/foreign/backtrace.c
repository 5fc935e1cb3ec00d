/* A program in plain C, which has no unwinder until it first calls backtrace(). */
#include <execinfo.h>
#include <stdio.h>
#include <weft/weft.h>

static const weft_type word = WEFT_I64;
static const weft_signature *signature;
static weft_function *descend;
static void *outermost;

/* Gives the depth of the stack, or 0 if the trace does not reach its end. */
static int64_t measure(int64_t unused)
{
    (void)unused;
    void *frames[64];
    int count = backtrace(frames, 64);
    outermost = outermost ? outermost : frames[count - 1];
    return frames[count - 1] == outermost ? count : 0;
}

static void build(weft_builder *b, void *data)
{
    (void)data;
    weft_value n = weft_parameter(b, 0), depth;
    weft_block deeper = weft_block_new(b, NULL, 0), bottom = weft_block_new(b, NULL, 0);
    weft_branch(b, weft_unary(b, WEFT_OP_WRAP, n), deeper, bottom);
    weft_begin(b, deeper);
    weft_call(b, descend, (weft_value[]){weft_binary(b, WEFT_OP_SUB, n, weft_i64(b, 1))}, &depth);
    weft_return(b, &depth);
    weft_begin(b, bottom);
    weft_call_c(b, signature, weft_symbol(b, "measure", (uintptr_t)measure), &n, &depth);
    weft_return(b, &depth);
}

static int64_t depth_below(int64_t calls)
{
    weft_datum datum = {.i64 = calls};
    weft_run(NULL, descend, NULL, &datum, &datum);
    return datum.i64;
}

int main(void)
{
    weft_engine *engine;
    if (weft_engine_new(&engine))
        return 1;
    weft_engine_set_tier(engine, WEFT_TIER_QUICK);
    signature = weft_signature_new(engine, &word, 1, &word, 1);
    descend = weft_function_new(engine, "descend", signature, 0, build, NULL);
    depth_below(0);
    printf("%s\n", measure(0) ? "whole" : "cut short");     // prints whole
    printf("%d\n", (int)(depth_below(9) - depth_below(2))); // prints 7
    weft_engine_free(engine);
}
