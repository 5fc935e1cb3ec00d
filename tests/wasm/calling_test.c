/* Calls into a guest and out of it, and the ways in which they end. */
#include "coroutine.h"
#include "embedder.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

static const char guest[] =
    "(import \"host\" \"f\" (func $host (param i32) (result i32)))"
    "(memory 1)"
    "(func $relay (export \"relay\") (param i32) (result i32)"
    "  (i32.add (call $host (local.get 0)) (i32.const 1)))"
    "(func $divide (param i32) (result i32) (i32.div_u (i32.const 12) (local.get 0)))"
    "(func $outer (export \"divide\") (param i32) (result i32)"
    "  (i32.store (i32.const 0) (call $divide (local.get 0))) (i32.load (i32.const 0)))"
    "(func $sum (export \"sum\") (param i32) (result i32)"
    "  (if (result i32) (local.get 0) (then"
    "    (i32.add (call $sum (i32.sub (local.get 0) (i32.const 1))) (local.get 0)))"
    "    (else (i32.const 0))))"
    "(func (export \"spin\") (param i32) (result i32) (loop (br_if 0 (local.get 0))) (i32.const "
    "3))";

static weft_wasm_instance *guest_with(embedder *e, weft_wasm_callback *callback)
{
    succeeds(weft_wasm_define_function(e->store, "host", "f", i32_to_i32, callback, e->store));
    return instance_of(e, guest);
}

static weft_error *reverse(void *data, weft_wasm_instance *caller, const weft_wasm_value *arguments,
                           weft_wasm_value *results)
{
    (void)caller;
    uint32_t count = *(const uint32_t *)data;
    for (uint32_t i = 0; i < count; i++)
        results[i] = arguments[count - 1 - i];
    return NULL;
}

static void every_type_crosses_the_border(void **state)
{
    embedder *e = *state;
    uint32_t count = 7;
    weft_wasm_value values[7] = {
        i32(-5),
        {WEFT_WASM_I64, .i64 = INT64_MIN + 3},
        {WEFT_WASM_F32, .i32 = 0x7fa00001},
        {WEFT_WASM_F64, .f64 = -0.25},
        {WEFT_WASM_V128, .v128 = {1, [15] = 2}},
        {WEFT_WASM_EXTERNREF, .externref = &count},
        {WEFT_WASM_FUNCREF, .funcref = NULL},
    };
    weft_wasm_type forward[7];
    weft_wasm_type backward[7];
    for (uint32_t i = 0; i < count; i++)
        forward[i] = backward[count - 1 - i] = values[i].type;
    weft_wasm_signature signature = {forward, count, backward, count};
    succeeds(weft_wasm_define_function(e->store, "host", "f", signature, reverse, &count));
    weft_wasm_instance *instance = instance_of(
        e, "(type (func (param i32 i64 f32 f64 v128 externref funcref)"
           "            (result funcref externref v128 f64 f32 i64 i32)))"
           "(import \"host\" \"f\" (func (type 0)))"
           "(func (export \"f\") (type 0) local.get 0 local.get 1 local.get 2 local.get 3"
           "  local.get 4 local.get 5 local.get 6 call 0)");

    weft_wasm_value results[7];
    weft_wasm_function *function = values[6].funcref = weft_wasm_find_function(instance, "f");
    succeeds(weft_wasm_call(function, values, count, results, count));
    const size_t sizes[] = {4, 8, 4, 8, 16, 8, 8};
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(results[count - 1 - i].type, values[i].type);
        assert_memory_equal(results[count - 1 - i].v128, values[i].v128, sizes[i]);
    }
    fails(weft_wasm_call(function, values, 6, results, count), WEFT_INVALID, "7 parameters");
    fails(weft_wasm_call(function, results, count, values, count), WEFT_INVALID, "expected i32");
    fails(try_call(instance, "absent", 0), WEFT_INVALID, "no function");
}

static weft_error *misbehave(void *data, weft_wasm_instance *caller,
                             const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)data, (void)caller;
    switch (arguments[0].i32) {
    case 0:
        return weft_error_new(WEFT_TRAP, "the host says no");
    case 1:
        return weft_error_set_code(weft_error_new(WEFT_EXIT, "exit"), 9);
    default:
        results[0].type = WEFT_WASM_F64;
        return NULL;
    }
}

static void a_trap_has_a_backtrace_and_leaves_the_instance_usable(void **state)
{
    weft_wasm_instance *instance = guest_with(*state, misbehave);
    for (int i = 0; i < 3000; i++) {
        weft_error *error = try_call(instance, "divide", 0);
        assert_int_equal(weft_error_code(error), WEFT_TRAP_DIVIDE_BY_ZERO);
        assert_int_equal(weft_error_frame_count(error), 2);
        assert_string_equal(weft_error_frame_name(error, 0), "divide");
        assert_string_equal(weft_error_frame_name(error, 1), "outer");
        assert_true(weft_error_frame_position(error, 0) < weft_error_frame_position(error, 1));
        fails(error, WEFT_TRAP, "integer divide by zero");
        assert_int_equal(call(instance, "divide", 4), 3);
    }
    fails(try_call(instance, "sum", -1), WEFT_TRAP, "call stack exhausted");
    assert_int_equal(call(instance, "sum", 100), 5050);
}

static void an_error_of_the_host_reaches_the_caller(void **state)
{
    weft_wasm_instance *instance = guest_with(*state, misbehave);
    weft_error *error = try_call(instance, "relay", 0);
    assert_string_equal(weft_error_frame_name(error, weft_error_frame_count(error) - 1), "relay");
    fails(error, WEFT_TRAP, "the host says no");
    error = try_call(instance, "relay", 1);
    assert_int_equal(weft_error_code(error), 9);
    fails(error, WEFT_EXIT, "exit");
    fails(try_call(instance, "relay", 2), WEFT_INVALID, "expected i32, found f64");
}

/* Goes back in until the argument is used up, and there survives a trap. */
static weft_error *call_back(void *data, weft_wasm_instance *caller,
                             const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)data;
    if (arguments[0].i32 == 0) {
        fails(try_call(caller, "divide", 0), WEFT_TRAP, "divide by zero");
        return NULL;
    }
    weft_wasm_value less = i32(arguments[0].i32 - 1);
    return weft_wasm_call(weft_wasm_find_function(caller, "relay"), &less, 1, results, 1);
}

static void the_host_calls_back_in(void **state)
{
    weft_wasm_instance *instance = guest_with(*state, call_back);
    assert_int_equal(call(instance, "relay", 50), 51);
    fails(try_call(instance, "relay", -1), WEFT_TRAP, "call stack exhausted");
    assert_int_equal(call(instance, "relay", 2), 3);
}

static void an_import_that_is_exported_behaves_as_the_guests_own(void **state)
{
    embedder *e = *state;
    succeeds(weft_wasm_define_function(e->store, "host", "f", i32_to_i32, call_back, NULL));
    weft_wasm_instance *instance = instance_of(
        e, "(func (export \"relay\") (import \"host\" \"f\") (param i32) (result i32))");
    fails(try_call(instance, "relay", -1), WEFT_TRAP, "call stack exhausted");

    uint32_t count = 1;
    weft_wasm_function *function;
    weft_wasm_value value = i32(7);
    succeeds(weft_wasm_function_new(e->store, i32_to_i32, reverse, &count, &function));
    succeeds(weft_wasm_call(function, &value, 1, &value, 1));
    assert_int_equal(value.i32, 7);
}

static struct {
    weft_wasm_instance *instance;
    weft_error *error;
    uint8_t stack[256 << 10];
} coroutine;

static void recurse_without_end(void)
{
    coroutine.error = try_call(coroutine.instance, "sum", -1);
}

static void a_coroutine_calls_once_its_stack_is_known(void **state)
{
    embedder *e = *state;
    coroutine.instance = guest_with(e, misbehave);
    run_on_stack(recurse_without_end, coroutine.stack, sizeof coroutine.stack);
    fails(coroutine.error, WEFT_INVALID, "not the thread's own stack");
    weft_wasm_set_stack(e->store, coroutine.stack, sizeof coroutine.stack);
    run_on_stack(recurse_without_end, coroutine.stack, sizeof coroutine.stack);
    fails(coroutine.error, WEFT_TRAP, "call stack exhausted");
    weft_wasm_set_stack(e->store, NULL, 0);
    assert_int_equal(call(coroutine.instance, "sum", 3), 6);
}

static void nothing_runs_without_an_engine(void **state)
{
    byte_vector binary = binary_of(*state, "");
    fails(weft_wasm_store_new(NULL, &(weft_wasm_store *){NULL}), WEFT_INVALID, "needs an engine");
    fails(weft_wasm_module_new(NULL, binary.items, binary.count, &(weft_wasm_module *){NULL}),
          WEFT_INVALID, "needs an engine");
}

static void *interrupt_soon(void *store)
{
    usleep(20000);
    weft_wasm_interrupt(store);
    return NULL;
}

/* Blocks until it is interrupted, or else spins in the guest. */
static weft_error *wait_for_ever(void *store, weft_wasm_instance *caller,
                                 const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)results;
    if (arguments[0].i32)
        return try_call(caller, "spin", 1);
    poll(&(struct pollfd){.fd = weft_wasm_interrupt_descriptor(store), .events = POLLIN}, 1, -1);
    return weft_error_new(WEFT_INTERRUPTED, "interrupted");
}

static void another_thread_interrupts_one_call(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = guest_with(e, wait_for_ever);
    for (int32_t i = 0; i < 3; i++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, interrupt_soon, e->store), 0);
        fails(try_call(instance, i == 2 ? "spin" : "relay", i), WEFT_INTERRUPTED, "");
        pthread_join(thread, NULL);
        assert_int_equal(call(instance, "spin", 0), 3);
    }
    weft_wasm_interrupt(e->store);
    fails(try_call(instance, "spin", 0), WEFT_INTERRUPTED, "");
    struct pollfd pending = {.fd = weft_wasm_interrupt_descriptor(e->store), .events = POLLIN};
    assert_int_equal(poll(&pending, 1, 0), 0);

    weft_wasm_interrupt(e->store);
    weft_wasm_resume(e->store);
    assert_int_equal(poll(&pending, 1, 0), 0);
    assert_int_equal(call(instance, "spin", 0), 3);
}

static void *use_own_store(void *data)
{
    const embedder *e = data;
    weft_wasm_store *store;
    weft_wasm_instance *instance;
    succeeds(weft_wasm_store_new(e->engine, &store));
    succeeds(weft_wasm_define_function(store, "host", "f", i32_to_i32, call_back, NULL));
    succeeds(weft_wasm_instantiate(store, e->modules.items[0], NULL, &instance));
    for (int32_t i = 0; i < 500; i++) {
        assert_int_equal(call(instance, "sum", i), i * (i + 1) / 2);
        assert_int_equal(call(instance, "relay", 3), 4);
    }
    fails(try_call(instance, "sum", -1), WEFT_TRAP, "call stack exhausted");
    weft_wasm_store_free(store);
    return NULL;
}

static void one_module_serves_many_threads_with_small_stacks(void **state)
{
    module_of(*state, guest);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    pthread_t threads[4];
    for (uint32_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, use_own_store, *state), 0);
    for (uint32_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        embedder_test(every_type_crosses_the_border),
        embedder_test(a_trap_has_a_backtrace_and_leaves_the_instance_usable),
        embedder_test(an_error_of_the_host_reaches_the_caller),
        embedder_test(the_host_calls_back_in),
        embedder_test(an_import_that_is_exported_behaves_as_the_guests_own),
        embedder_test(a_coroutine_calls_once_its_stack_is_known),
        embedder_test(nothing_runs_without_an_engine),
        embedder_test(another_thread_interrupts_one_call),
        embedder_test(one_module_serves_many_threads_with_small_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
