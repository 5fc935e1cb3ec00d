/* Saving a module's code, and restoring it in another engine. */
#include "embedder.h"
#include "weft/image.h"

/* Its second function grows the table, which only validation tells. */
static const char guest[] =
    "(table 1 funcref) (elem declare func $triple)"
    "(func $triple (param i32) (result i32) (i32.mul (local.get 0) (i32.const 3)))"
    "(func (export \"f\") (param i32) (result i32)"
    "  (call_indirect (param i32) (result i32)"
    "    (local.get 0) (table.grow (ref.func $triple) (i32.const 1))))";

typedef struct saved_bytes {
    arena *memory;
    byte_vector bytes;
} saved_bytes;

static weft_error *append(const void *bytes, size_t size, void *data)
{
    saved_bytes *saved = data;
    vector_append(saved->memory, &saved->bytes, bytes, size);
    return NULL;
}

static weft_error *restore(embedder *e, byte_vector binary, byte_vector saved)
{
    vector_push(&e->memory, &e->modules, NULL);
    return weft_wasm_module_restore(e->engine, binary.items, binary.count, saved.items, saved.count,
                                    &vector_last(&e->modules));
}

static weft_wasm_module *restore_and_run(embedder *e, byte_vector binary, byte_vector saved)
{
    weft_wasm_instance *instance;
    succeeds(restore(e, binary, saved));
    succeeds(weft_wasm_instantiate(e->store, vector_last(&e->modules), NULL, &instance));
    assert_int_equal(call(instance, "f", 14), 42);
    return vector_last(&e->modules);
}

static byte_vector saved_after_a_run(embedder *e, byte_vector binary)
{
    weft_wasm_module *module = restore_and_run(e, binary, (byte_vector){0});
    assert_true(weft_wasm_module_has_new_code(module));
    saved_bytes saved = {.memory = &e->memory};
    succeeds(weft_wasm_module_save(module, append, &saved));
    return saved.bytes;
}

static void saved_code_runs_in_another_engine(void **state)
{
    byte_vector binary = binary_of(*state, guest);
    byte_vector saved = saved_after_a_run(*state, binary);

    void *other;
    embedder_set_up(&other);
    instance_of(other, guest); /* so that nothing is where it was */
    assert_false(weft_wasm_module_has_new_code(restore_and_run(other, binary, saved)));
    embedder_tear_down(&other);
}

static void other_options_and_cut_bytes_are_refused(void **state)
{
    byte_vector binary = binary_of(*state, guest);
    byte_vector saved = saved_after_a_run(*state, binary);
    for (uint32_t size = 0; size < saved.count; size++)
        fails(restore(*state, binary, (byte_vector){saved.items, size, size}), WEFT_INVALID,
              "saved code");

    void *other;
    embedder_set_up(&other);
    weft_engine_set_layout(((embedder *)other)->engine, WEFT_LAYOUT_SOURCE);
    fails(restore(other, binary, saved), WEFT_INVALID, "another engine");
    embedder_tear_down(&other);
}

static weft_error *refuse(const void *bytes, size_t size, void *data)
{
    (void)bytes;
    (void)size;
    return ++*(int *)data == 2 ? weft_error_new(WEFT_SYSTEM, "full") : NULL;
}

static void saving_stops_at_an_error(void **state)
{
    int calls = 0;
    weft_wasm_module *module = restore_and_run(*state, binary_of(*state, guest), (byte_vector){0});
    fails(weft_wasm_module_save(module, refuse, &calls), WEFT_SYSTEM, "full");
    fails(weft_wasm_module_save(module_of(*state, guest), refuse, &calls), WEFT_INVALID, "restore");
    assert_int_equal(calls, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        embedder_test(saved_code_runs_in_another_engine),
        embedder_test(other_options_and_cut_bytes_are_refused),
        embedder_test(saving_stops_at_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
