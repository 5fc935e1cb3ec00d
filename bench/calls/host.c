/* What a call across the border costs, in each way that there is. Prints a line for each measure:
 * the least processor time of several rounds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <weft/speculate.h>
#include <weft/wasm.h>
#include <weft/wasm_text.h>

enum { CALLS = 200000, ROUNDS = 35 };

typedef int32_t integer_function(int32_t a, int32_t b);
typedef double float_function(double a, double b);

static const char guest[] =
    "(module (memory 1)"
    "  (func (export \"add\") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1)))"
    "  (func (export \"load\") (param i32 i32) (result i32)"
    "    (i32.add (i32.add (local.get 0) (local.get 1)) (i32.load (local.get 1))))"
    "  (func (export \"scan\") (param i32 i32) (result i32)"
    "    (loop (br_if 0 (i32.load (local.get 1))))"
    "    (i32.add (local.get 0) (local.get 1))))";

static weft_engine *engine;
static integer_function *volatile integer_callee;
static float_function *volatile float_callee;
static weft_function *callee;
static weft_wasm_function *guest_callee;

static void must(weft_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "%s\n", weft_error_message(error));
    exit(EXIT_FAILURE);
}

static int32_t add_in_c(int32_t a, int32_t b)
{
    return a + b;
}

/* ---- Functions that give the sum of their arguments ---- */

static weft_value sum(weft_builder *b)
{
    bool is_float = weft_type_of(b, weft_parameter(b, 0)) == WEFT_F64;
    return weft_binary(b, is_float ? WEFT_OP_FADD : WEFT_OP_ADD, weft_parameter(b, 0),
                       weft_parameter(b, 1));
}

static void build_sum(weft_builder *b, void *data)
{
    (void)data;
    weft_return(b, (weft_value[]){sum(b)});
}

static void build_checked_sum(weft_builder *b, void *data)
{
    weft_trap_if(b,
                 weft_binary(b, WEFT_OP_ADD_OVERFLOWS, weft_parameter(b, 0), weft_parameter(b, 1)),
                 WEFT_TRAP_OVERFLOW);
    build_sum(b, data);
}

static void build_caller(weft_builder *b, void *data)
{
    (void)data;
    static const weft_type types[] = {WEFT_I32, WEFT_I32};
    weft_value result;
    weft_call_c(b, weft_signature_new(engine, types, 2, types, 1),
                weft_symbol(b, "add_in_c", (uintptr_t)add_in_c),
                (weft_value[]){weft_parameter(b, 0), weft_parameter(b, 1)}, &result);
    weft_return(b, &result);
}

static void build_thrower(weft_builder *b, void *data)
{
    (void)data;
    weft_throw(b, weft_unary(b, WEFT_OP_EXTEND_U, sum(b)));
}

static weft_function *declare(weft_type type, weft_build_callback *build)
{
    const weft_type types[] = {type, type};
    return weft_function_new(engine, "sum", weft_signature_new(engine, types, 2, types, 1), 0,
                             build, NULL);
}

static weft_c_function *pointer_to(weft_type type, weft_build_callback *build)
{
    weft_c_function *pointer;
    must(weft_function_pointer(declare(type, build), NULL, NULL, &pointer));
    return pointer;
}

/* ---- Ways to call them ---- */

static int32_t through_integer_pointer(int32_t a)
{
    return integer_callee(a, 1);
}

static int32_t through_float_pointer(int32_t a)
{
    return (int32_t)float_callee(a, 1);
}

static int32_t through_run(int32_t a)
{
    weft_datum result;
    must(weft_run(NULL, callee, NULL, (weft_datum[]){{.i32 = a}, {.i32 = 1}}, &result));
    return result.i32;
}

static int32_t through_exception(int32_t a)
{
    weft_datum result;
    weft_error *error =
        weft_run(NULL, callee, NULL, (weft_datum[]){{.i32 = a}, {.i32 = 1}}, &result);
    int32_t thrown = (int32_t)weft_error_code(error);
    weft_error_free(error);
    return thrown;
}

static int32_t through_store(int32_t a)
{
    weft_wasm_value arguments[] = {{WEFT_WASM_I32, .i32 = a}, {WEFT_WASM_I32, .i32 = 1}};
    weft_wasm_value result;
    must(weft_wasm_call(guest_callee, arguments, 2, &result, 1));
    return result.i32;
}

static inline __attribute__((always_inline)) void measure(const char *name,
                                                          int32_t (*add_one)(int32_t))
{
    clock_t least = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        for (int32_t i = 0; i < CALLS; i++)
            if (add_one(i) != i + 1)
                must(weft_error_new(WEFT_INVALID, "%s gave a wrong sum", name));
        clock_t spent = clock() - start;
        least = round == 0 || spent < least ? spent : least;
    }
    printf("%s\t%.1f ns\n", name, (double)least / CLOCKS_PER_SEC * 1e9 / CALLS);
}

static void measure_core(void)
{
    integer_callee = add_in_c;
    measure("a function in C, through a pointer", through_integer_pointer);
    integer_callee = (integer_function *)pointer_to(WEFT_I32, build_sum);
    measure("`weft_function_pointer`, if it cannot trap", through_integer_pointer);
    float_callee = (float_function *)pointer_to(WEFT_F64, build_sum);
    measure("the same, with floats", through_float_pointer);
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    measure("the same, with floats, in the standard mode", through_float_pointer);
    weft_set_float_mode(former);
    integer_callee = (integer_function *)pointer_to(WEFT_I32, build_checked_sum);
    measure("`weft_function_pointer`, if it can trap", through_integer_pointer);
    callee = declare(WEFT_I32, build_checked_sum);
    measure("`weft_run`", through_run);
    callee = declare(WEFT_I32, build_caller);
    measure("the same, and a call back to C", through_run);
    callee = declare(WEFT_I32, build_thrower);
    measure("the same, ended by an exception", through_exception);
}

static void measure_webassembly(void)
{
    weft_wasm_assembly assembly;
    weft_wasm_module *module;
    weft_wasm_store *store;
    weft_wasm_instance *instance;
    must(weft_wasm_assemble(guest, strlen(guest), &assembly));
    must(weft_wasm_module_new(engine, assembly.bytes, assembly.size, &module));
    must(weft_wasm_store_new(engine, &store));
    must(weft_wasm_instantiate(store, module, NULL, &instance));
    guest_callee = weft_wasm_find_function(instance, "add");
    measure("`weft_wasm_call`", through_store);
    guest_callee = weft_wasm_find_function(instance, "load");
    measure("the same, of a small function that loads", through_store);
    guest_callee = weft_wasm_find_function(instance, "scan");
    measure("the same, if it can fault", through_store);
    weft_wasm_store_free(store);
    weft_wasm_module_free(module);
    weft_wasm_assembly_free(&assembly);
}

int main(void)
{
    must(weft_engine_new(&engine));
    measure_core();
    measure_webassembly();
    weft_engine_free(engine);
}
