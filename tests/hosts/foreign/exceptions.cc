// C++ exceptions pass through compiled frames to the host's handlers, and weft can be used again.
#include <cfenv>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <weft/speculate.h>
#include <weft/wasm.h>
#include <weft/wasm_text.h>

static weft_engine *engine;
static weft_function *entry;
static const weft_type words[] = {WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64,
                                  WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64};
static int destroyed;

struct Witness {
    ~Witness()
    {
        destroyed++;
    }
};

static int64_t run(int64_t n)
{
    weft_datum argument, result;
    argument.i64 = n;
    if (weft_run(nullptr, entry, nullptr, &argument, &result))
        throw std::logic_error("a run has failed");
    return result.i64;
}

// From 1000 up it goes through another run, and from 2000 up it catches what that throws.
static int64_t half(int64_t n)
{
    Witness witness;
    if (n >= 2000) {
        try {
            return run(n - 1000);
        } catch (const std::runtime_error &) {
            return -1;
        }
    }
    if (n >= 1000)
        return run(n - 1000);
    if (n % 2)
        throw std::runtime_error("odd");
    return n / 2;
}

// It has arguments on the stack, and keeps enough across the call to need every saved register.
static void build_inner(weft_builder *b, void *)
{
    weft_value n = weft_parameter(b, 0), sum;
    weft_call_c(b, weft_signature_new(engine, words, 1, words, 1),
                weft_symbol(b, "half", (uintptr_t)half), &n, &sum);
    for (uint32_t i = 1; i < 10; i++)
        sum = weft_binary(b, WEFT_OP_XOR, sum, weft_parameter(b, i));
    sum = weft_binary(b, WEFT_OP_XOR, sum, n);
    weft_return(b, &sum);
}

static void build_outer(weft_builder *b, void *inner)
{
    weft_value arguments[10], result;
    for (weft_value &each : arguments)
        each = weft_parameter(b, 0);
    weft_call(b, (weft_function *)inner, arguments, &result);
    weft_return(b, &result);
}

static bool count_frame(weft_function *, void *, uint32_t, uint32_t, void *count)
{
    return ++*(int *)count;
}

static void throw_through_functions(weft_tier tier)
{
    weft_engine_new(&engine);
    weft_engine_set_tier(engine, tier);
    weft_function *inner = weft_function_new(
        engine, "inner", weft_signature_new(engine, words, 10, words, 1), 0, build_inner, nullptr);
    entry = weft_function_new(engine, "outer", weft_signature_new(engine, words, 1, words, 1), 0,
                              build_outer, inner);
    weft_c_function *pointer;
    weft_function_pointer(entry, nullptr, nullptr, &pointer);

    int64_t sum = 0;
    int caught = 0, frames = 0;
    destroyed = 0;
    for (int64_t n = 0; n < 3000; n++) {
        try {
            sum += n % 3 ? run(n) : ((int64_t(*)(int64_t))pointer)(n);
        } catch (const std::runtime_error &) {
            caught++;
            weft_walk_frames(count_frame, &frames);
        }
    }
    std::printf("%ld %d %d %d\n", sum, caught, destroyed, frames);
    weft_engine_free(engine);
}

static weft_error *refuse(void *, weft_wasm_instance *, const weft_wasm_value *, weft_wasm_value *)
{
    throw std::runtime_error("from a host function");
}

static void throw_through_a_guest()
{
    static const char text[] = "(import \"host\" \"refuse\" (func $refuse))"
                               "(func (export \"ask\") (call $refuse))";
    weft_wasm_assembly assembly;
    weft_wasm_module *module;
    weft_wasm_store *store;
    weft_wasm_instance *instance;
    weft_engine_new(&engine);
    weft_wasm_assemble(text, std::strlen(text), &assembly);
    weft_wasm_module_new(engine, assembly.bytes, assembly.size, &module);
    weft_wasm_store_new(engine, &store);
    weft_wasm_define_function(store, "host", "refuse", weft_wasm_signature{}, refuse, nullptr);
    weft_wasm_instantiate(store, module, nullptr, &instance);
    std::fesetround(FE_UPWARD);
    for (int i = 0; i < 2; i++) {
        try {
            weft_wasm_call(weft_wasm_find_function(instance, "ask"), nullptr, 0, nullptr, 0);
        } catch (const std::exception &error) {
            std::printf("%s, rounding %s\n", error.what(),
                        std::fegetround() == FE_UPWARD ? "up" : "otherwise");
        }
    }
    weft_wasm_store_free(store);
    weft_wasm_module_free(module);
    weft_wasm_assembly_free(&assembly);
    weft_engine_free(engine);
}

int main()
{
    throw_through_functions(WEFT_TIER_AUTO);      // prints 373750 1000 6000 0
    throw_through_functions(WEFT_TIER_OPTIMIZED); // prints 373750 1000 6000 0
    throw_through_a_guest();                      // prints from a host function, rounding up
                                                  // prints from a host function, rounding up
}
