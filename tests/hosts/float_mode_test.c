/* No result depends on the host's floating-point mode, and the host keeps that mode. */
#include "speculation/support.h"
#include "weft/js.h"
#include "weft/spirv.h"
#include "weft/wasm.h"

#include <stdlib.h>

#ifdef __aarch64__
/* The contents of FPCR. */
#define STANDARD 0U
static const uint32_t modes[] = {
    1 << 24, /* flushes subnormal numbers, as -ffast-math does */
    1 << 22, /* rounds upward */
    3 << 22, /* rounds toward zero */
    3 << 25, /* has only one NaN, and another format for half floats */
};

static uint32_t current_mode(void)
{
    uint64_t word;
    __asm__ volatile("mrs %0, fpcr" : "=r"(word));
    return (uint32_t)word;
}

static void set_mode(uint32_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode));
}
#else
#include <xmmintrin.h>

/* MXCSR's control bits, and above them the x87's control word. */
#define STANDARD 0x037f1f80U
static const uint32_t modes[] = {
    STANDARD | 0x8040,     /* flushes subnormal numbers, as -ffast-math does */
    STANDARD | 0x08004000, /* rounds upward */
    STANDARD | 0x0c006000, /* rounds toward zero */
    0x007f1f80,            /* gives the x87 the precision of a float */
    0x03400000,            /* traps on every exception */
};

static uint32_t current_mode(void)
{
    uint16_t word;
    __asm__ volatile("fnstcw %0" : "=m"(word));
    return (uint32_t)word << 16 | (_mm_getcsr() & 0xffc0);
}

static void set_mode(uint32_t mode)
{
    uint16_t word = (uint16_t)(mode >> 16);
    __asm__ volatile("fnclex");
    __asm__ volatile("fldcw %0" : : "m"(word));
    _mm_setcsr(mode & 0xffff);
}
#endif

static uint32_t host_mode;
static uint32_t wrong_modes; /* that callbacks have seen */

static void note_mode(void)
{
    wrong_modes += current_mode() != host_mode;
}

static void in_every_mode(void (*work)(void))
{
    for (uint32_t i = 0; i < COUNT_OF(modes); i++) {
        set_mode(host_mode = modes[i]);
        work();
        note_mode();
        set_mode(STANDARD);
        assert_int_equal(wrong_modes, 0);
    }
}

/* ---- The core ---- */

#define ONE INT64_C(0x3ff0000000000000)
#define TENTH INT64_C(0x3fb999999999999a)
#define THIRD INT64_C(0x3fd5555555555555)
#define THREE INT64_C(0x4008000000000000)

static int64_t note_in_c(int64_t word)
{
    note_mode();
    return word;
}

static weft_value on_bits(weft_builder *b, weft_op op, weft_value x, int64_t y)
{
    weft_value number = weft_unary(b, WEFT_OP_F64_FROM_BITS, x);
    return weft_unary(b, WEFT_OP_F64_BITS,
                      weft_binary(b, op, number, weft_constant(b, WEFT_F64, (uint64_t)y)));
}

/* Gives the bits of x / 3, plus those of 3 times the least subnormal number, which is folded. */
static void build_third(weft_builder *b, void *data)
{
    (void)data;
    if (engine && weft_engine_tier(engine) != WEFT_TIER_AUTO)
        note_mode();
    weft_value x = call_helper(b, note_in_c, weft_parameter(b, 0));
    weft_value folded = on_bits(b, WEFT_OP_FMUL, weft_i64(b, 1), THREE);
    finish(b, weft_binary(b, WEFT_OP_ADD, on_bits(b, WEFT_OP_FDIV, x, THREE), folded));
}

static int64_t throw_in_c(int64_t word)
{
    weft_throw_from_c((uint64_t)word);
}

static void build_catcher(weft_builder *b, void *data)
{
    (void)data;
    weft_block handler = new_block(b);
    weft_set_handler(b, handler);
    finish(b, call_helper(b, throw_in_c, weft_parameter(b, 0)));
    weft_begin(b, handler);
    finish(b, on_bits(b, WEFT_OP_FDIV, weft_caught(b, WEFT_I64), THREE));
}

static void use_the_core(void)
{
    for_each_setting (chosen) {
        weft_function *third = declare("third", build_third, NULL);
        for (uint32_t i = 0; i < 5000; i++)
            assert_int_equal(run(third, ONE), THIRD + 3);
        assert_int_equal(run(declare("catcher", build_catcher, NULL), ONE), THIRD);
        weft_error_free(
            run_to_error(declare("f", build_helper_caller, throw_in_c), 0, WEFT_EXCEPTION));
        note_mode();
        statistic(engine, "compile.seconds");
        char *text;
        assert_null(weft_function_text(third, &text));
        assert_non_null(strstr(text, "f64 3"));
        free(text);
    }
}

static void compiled_code_and_folding(void **state)
{
    (void)state;
    in_every_mode(use_the_core);
}

static int64_t round_upward(int64_t word)
{
    set_mode(modes[1]);
    return word;
}

static void build_changer(weft_builder *b, void *data)
{
    (void)data;
    finish(b, on_bits(b, WEFT_OP_FDIV, call_helper(b, round_upward, weft_parameter(b, 0)), THREE));
}

static void a_mode_that_a_callback_sets_is_the_hosts(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    int64_t third = run(declare("changer", build_changer, NULL), ONE);
    uint32_t after = current_mode();
    set_mode(STANDARD);
    assert_int_equal(third, THIRD);
    assert_int_equal(after, modes[1]);
}

/* ---- The front ends ---- */

static weft_error *note_in_wasm(void *data, weft_wasm_instance *caller,
                                const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)data, (void)caller, (void)arguments, (void)results;
    note_mode();
    return NULL;
}

static void use_wasm(void)
{
    /* (import "h" "n" (func))
     * (func (export "f") (param f64 f64) (result f64)
     *   call 0  local.get 0  local.get 1  f64.div) */
    static const uint8_t bytes[] = "\0asm\1\0\0\0\1\n\2\x60\0\0\x60\2\x7c\x7c\1\x7c\2\7\1\1h\1n\0\0"
                                   "\3\2\1\1\7\5\1\1f\0\1\n\v\1\t\0\x10\0\x20\0\x20\1\xa3\v";
    weft_wasm_module *module;
    weft_wasm_store *store;
    weft_wasm_instance *instance;
    reopen_engine(AUTO);
    assert_null(weft_wasm_module_new(engine, bytes, sizeof bytes - 1, &module));
    assert_null(weft_wasm_store_new(engine, &store));
    assert_null(
        weft_wasm_define_function(store, "h", "n", (weft_wasm_signature){0}, note_in_wasm, NULL));
    assert_null(weft_wasm_instantiate(store, module, NULL, &instance));
    static const int64_t cases[][3] = {{ONE, THREE, THIRD}, {9, THREE, 3}, {ONE, 0, 0x7ffLL << 52}};
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        weft_wasm_value values[] = {{WEFT_WASM_F64, .i64 = cases[i][0]},
                                    {WEFT_WASM_F64, .i64 = cases[i][1]}};
        assert_null(weft_wasm_call(weft_wasm_find_function(instance, "f"), values, 2, values, 1));
        assert_int_equal(values[0].i64, cases[i][2]);
    }
    weft_wasm_store_free(store);
    weft_wasm_module_free(module);
}

static void webassembly(void **state)
{
    (void)state;
    in_every_mode(use_wasm);
}

static weft_error *note_in_js(weft_js *js, void *data, weft_js_value this_value,
                              const weft_js_value *arguments, uint32_t count, weft_js_value *result)
{
    (void)data, (void)this_value, (void)count;
    note_mode();
    *result = weft_js_number(0x1p-1074);
    const char *text;
    weft_error *error = weft_js_to_text(js, arguments[0], &text, NULL);
    note_mode();
    assert_true(weft_js_to_boolean(*result));
    return error;
}

static void use_javascript(void)
{
    static const char script[] =
        "function f(x) { return [(0).toString(16), note(x) * 2, x + 1e-20, x / 0, x / 3, "
        "Math.exp(x), (0.25).toFixed(1), +'0.3', Math.SQRT1_2, (0.1).toString(3).length] }"
        "for (var i = 0, r; i < 5; i++) r = f(1); r.join(' ')";
    for (const setting *chosen = QUICK; chosen <= OPTIMIZED; chosen++) {
        reopen_engine(chosen);
        weft_js *js;
        weft_js_value value;
        const char *text;
        assert_null(weft_js_new(engine, &js));
        assert_null(weft_js_define_function(js, weft_js_global(js), "note", 1, note_in_js, NULL));
        assert_null(weft_js_evaluate(js, "mode.js", script, strlen(script), &value));
        assert_null(weft_js_to_text(js, value, &text, NULL));
        assert_string_equal(text, "0 1e-323 1 Infinity 0.3333333333333333 2.718281828459045 0.3 "
                                  "0.3 0.7071067811865476 36");
        weft_js_free(js);
    }
}

static void javascript(void **state)
{
    (void)state;
    in_every_mode(use_javascript);
}

static void use_spirv(void)
{
    static const char text[] = "OpCapability Float64\n%f = OpTypeFloat 64\n"
                               "%a = OpConstant %f 0.1\n%b = OpConstant %f 0.3\n";
    weft_spirv_output binary;
    weft_spirv_output printed;
    assert_null(weft_spirv_assemble(text, strlen(text), NULL, 0, &binary));
    assert_non_null(memmem(binary.bytes, binary.size, &(int64_t){TENTH}, sizeof(int64_t)));
    assert_null(weft_spirv_disassemble(binary.bytes, binary.size, 0, &printed));
    assert_non_null(strstr((const char *)printed.bytes, " 0.10000000000000001\n"));
    assert_non_null(strstr((const char *)printed.bytes, " 0.29999999999999999\n"));
    free(binary.bytes);
    free(printed.bytes);
}

static void spirv(void **state)
{
    (void)state;
    in_every_mode(use_spirv);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(compiled_code_and_folding),
        ENGINE_TEST(a_mode_that_a_callback_sets_is_the_hosts),
        ENGINE_TEST(webassembly),
        ENGINE_TEST(javascript),
        ENGINE_TEST(spirv),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
