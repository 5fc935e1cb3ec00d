/* 64-bit bounds, several memories and shared memories, as an embedder sees them. */
#include "embedder.h"

#include <pthread.h>

static void define_memory(weft_wasm_store *store, weft_wasm_memory *memory)
{
    weft_wasm_item item = {WEFT_WASM_MEMORY, .memory = memory};
    succeeds(weft_wasm_define(store, "env", "memory", item));
}

static void bounds_have_64_bits(void **state)
{
    embedder *e = *state;
    weft_wasm_module *module = module_of(
        e, "(import \"env\" \"memory\" (memory i64 1 0x1_0000_0000_0000))"
           "(import \"env\" \"table\" (table i64 1 funcref))"
           "(func (export \"f\") (param i32) (result i32) (i32.load (i64.const 0x1_0000_0000)))");
    const weft_wasm_description *wanted = &weft_wasm_import_at(module, 0)->description;
    assert_true(wanted->bounds64.is_64);
    assert_int_equal(wanted->bounds64.maximum, UINT64_C(1) << 48);
    assert_int_equal(wanted->bounds.maximum, UINT32_MAX);

    weft_wasm_memory *memory;
    succeeds(weft_wasm_memory_new64(e->store, wanted->bounds64, &memory));
    define_memory(e->store, memory);
    weft_wasm_item table = {.kind = WEFT_WASM_TABLE};
    succeeds(weft_wasm_table_new64(e->store, WEFT_WASM_FUNCREF,
                                   weft_wasm_import_at(module, 1)->description.bounds64,
                                   &table.table));
    assert_true(weft_wasm_table_bounds(table.table).is_64);
    succeeds(weft_wasm_define(e->store, "env", "table", table));
    weft_wasm_instance *instance;
    succeeds(weft_wasm_instantiate(e->store, module, NULL, &instance));

    fails(try_call(instance, "f", 0), WEFT_TRAP, "out of bounds");
    succeeds(weft_wasm_memory_grow(memory, 65536));
    succeeds(weft_wasm_memory_write(memory, UINT64_C(1) << 32, &(int32_t){42}, sizeof(int32_t)));
    assert_int_equal(call(instance, "f", 0), 42);
    assert_int_equal(weft_wasm_memory_bounds(memory).minimum, 65537);

    fails(weft_wasm_memory_new64(e->store, (weft_wasm_bounds64){1, .is_shared = true}, &memory),
          WEFT_INVALID, "must have maximum");
    fails(weft_wasm_memory_new64(e->store, (weft_wasm_bounds64){1 << 20, .is_64 = true}, &memory),
          WEFT_LIMIT, "the limit is");
}

static void memories_share_their_cap(void **state)
{
    embedder *e = *state;
    weft_wasm_limits four_pages = {.memory_bytes = 4 * WEFT_WASM_PAGE_SIZE};
    weft_wasm_instance *instance;
    fails(weft_wasm_instantiate(e->store, module_of(e, "(memory 2) (memory 3)"), &four_pages,
                                &instance),
          WEFT_LIMIT, "the limit is");
    weft_wasm_module *module = module_of(
        e, "(memory 1) (memory (export \"memory\") 2)"
           "(func (export \"grow\") (param i32) (result i32) (memory.grow (local.get 0)))");
    succeeds(weft_wasm_instantiate(e->store, module, &four_pages, &instance));
    assert_int_equal(call(instance, "grow", 2), -1);
    assert_int_equal(call(instance, "grow", 1), 1);
    assert_ptr_equal(weft_wasm_instance_memory(instance),
                     weft_wasm_find_memory(instance, "memory"));
}

static void a_store_has_one_limit_for_all_that_it_holds(void **state)
{
    embedder *e = *state;
    succeeds(weft_wasm_set_memory_limit(e->store, (uint64_t)4 * WEFT_WASM_PAGE_SIZE));
    weft_wasm_memory *memory;
    succeeds(weft_wasm_memory_new(e->store, (weft_wasm_bounds){.minimum = 1}, &memory));
    weft_wasm_instance *instance;
    fails(weft_wasm_instantiate(e->store, module_of(e, "(memory 2) (memory 2)"), NULL, &instance),
          WEFT_LIMIT, "the limit is");
    succeeds(weft_wasm_memory_grow(memory, 3));
    fails(weft_wasm_memory_grow(memory, 1), WEFT_LIMIT, "cannot grow");
    fails(weft_wasm_set_memory_limit(e->store, UINT64_MAX), WEFT_INVALID, "set once");
}

#define WAITER                                                             \
    "(import \"env\" \"memory\" (memory 1 1 shared))"                      \
    "(func (export \"wait\") (param i32) (result i32)"                     \
    "  (memory.atomic.wait32 (i32.const 0) (local.get 0) (i64.const -1)))" \
    "(func (export \"wake\") (param i32) (result i32)"                     \
    "  (loop (br_if 0 (i32.eqz (memory.atomic.notify (i32.const 0) (local.get 0))))) i32.const 1)"

static void *wait_twice(void *instance)
{
    weft_error *error = try_call(instance, "wait", 0);
    return error ? error : try_call(instance, "wait", 0);
}

static void a_shared_memory_outlives_the_store_that_made_it(void **state)
{
    embedder *e = *state;
    weft_wasm_store *maker;
    weft_wasm_store *other;
    succeeds(weft_wasm_store_new(e->engine, &maker));
    succeeds(weft_wasm_store_new(e->engine, &other));
    weft_wasm_instance *instance;
    succeeds(weft_wasm_instantiate(maker, module_of(e, "(memory 1 1 shared)"), NULL, &instance));
    define_memory(e->store, weft_wasm_instance_memory(instance));
    define_memory(other, weft_wasm_instance_memory(instance));
    weft_wasm_store_free(maker);

    weft_wasm_instance *waker = instance_of(e, WAITER);
    succeeds(weft_wasm_instantiate(other, module_of(e, WAITER), NULL, &instance));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, wait_twice, instance), 0);
    call(waker, "wake", 1);
    weft_wasm_interrupt(other);
    void *outcome;
    assert_int_equal(pthread_join(thread, &outcome), 0);
    fails(outcome, WEFT_INTERRUPTED, "interrupted");
    weft_wasm_store_free(other);
    assert_int_equal(call(waker, "wait", 1), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        embedder_test(bounds_have_64_bits),
        embedder_test(memories_share_their_cap),
        embedder_test(a_store_has_one_limit_for_all_that_it_holds),
        embedder_test(a_shared_memory_outlives_the_store_that_made_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
