/* Instances of one module share its code, and so its profile and its guards. */
#include "embedder.h"

/* Each instance adds its own `step` to the table, which calls must run in that instance. */
static const char guest[] =
    "(import \"host\" \"table\" (table 0 funcref)) (memory 1) (elem declare func $step)"
    "(func $step (param i32) (result i32) (i32.add (local.get 0) (i32.load (i32.const 0))))"
    "(func (export \"join\") (param i32) (result i32)"
    "  (i32.store (i32.const 0) (local.get 0)) (table.grow (ref.func $step) (i32.const 1)))"
    "(func (export \"repeat\") (param $slot i32) (result i32) (local $i i32) (local $x i32)"
    "  (loop"
    "    (local.set $x (call_indirect (param i32) (result i32) (local.get $x) (local.get $slot)))"
    "    (local.set $i (i32.add (local.get $i) (i32.const 1)))"
    "    (br_if 0 (i32.ne (local.get $i) (i32.const 1000000))))"
    "  (local.get $x))";

static void an_inlined_target_keeps_its_own_instance(void **state)
{
    embedder *e = *state;
    weft_wasm_item table = {.kind = WEFT_WASM_TABLE};
    succeeds(weft_wasm_table_new(e->store, WEFT_WASM_FUNCREF, (weft_wasm_bounds){0}, &table.table));
    succeeds(weft_wasm_define(e->store, "host", "table", table));

    weft_wasm_module *module = module_of(e, guest);
    weft_wasm_instance *instances[2];
    for (int32_t i = 0; i < 2; i++) {
        succeeds(weft_wasm_instantiate(e->store, module, NULL, &instances[i]));
        assert_int_equal(call(instances[i], "join", 3 + i), i);
    }
    for (int32_t round = 0; round < 8; round++) {
        int32_t slot = round / 2 % 2;
        assert_int_equal(call(instances[round / 4], "repeat", slot), (3 + slot) * 1000000);
    }
}

static const char provider[] =
    "(global $step i32 (i32.const 2))"
    "(func (export \"step\") (param i32) (result i32) (i32.add (local.get 0) (global.get $step)))";

static weft_error *add_five(void *data, weft_wasm_instance *caller,
                            const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)data;
    (void)caller;
    results[0].i32 = arguments[0].i32 + 5;
    return NULL;
}

static void a_hot_import_differs_between_instances(void **state)
{
    embedder *e = *state;
    weft_wasm_module *module =
        module_of(e, "(import \"m\" \"step\" (func $step (param i32) (result i32)))"
                     "(func (export \"repeat\") (param $count i32) (result i32) (local $x i32)"
                     "  (loop (local.set $x (call $step (local.get $x)))"
                     "    (br_if 0 (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))"
                     "  (local.get $x))");

    weft_wasm_instance *instance;
    succeeds(weft_wasm_define_instance(e->store, "m", instance_of(e, provider)));
    succeeds(weft_wasm_instantiate(e->store, module, NULL, &instance));
    assert_int_equal(call(instance, "repeat", 1000000), 2000000);

    succeeds(weft_wasm_define_function(e->store, "m", "step", i32_to_i32, add_five, NULL));
    succeeds(weft_wasm_instantiate(e->store, module, NULL, &instance));
    assert_int_equal(call(instance, "repeat", 1000000), 5000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        embedder_test(an_inlined_target_keeps_its_own_instance),
        embedder_test(a_hot_import_differs_between_instances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
