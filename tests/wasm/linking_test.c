/* Imports, exports and what instances share, as an embedder sees them. */
#include "embedder.h"

static void imports_and_exports_are_listed(void **state)
{
    weft_wasm_module *module =
        module_of(*state, "(import \"env\" \"f\" (func (param i64 f32) (result v128)))"
                          "(import \"env\" \"m\" (memory 2 5))"
                          "(global (export \"a\\00b\") (mut f64) (f64.const 1))"
                          "(table (export \"t\") 3 externref)");
    assert_int_equal(weft_wasm_import_count(module), 2);
    const weft_wasm_import *import = weft_wasm_import_at(module, 0);
    assert_string_equal(import->module.text, "env");
    assert_string_equal(import->name.text, "f");
    assert_int_equal(import->description.signature.parameter_count, 2);
    assert_int_equal(import->description.signature.parameters[1], WEFT_WASM_F32);
    assert_int_equal(import->description.signature.results[0], WEFT_WASM_V128);
    assert_int_equal(weft_wasm_import_at(module, 1)->description.bounds.maximum, 5);
    assert_null(weft_wasm_import_at(module, 2));

    assert_int_equal(weft_wasm_export_count(module), 2);
    const weft_wasm_export *export = weft_wasm_export_at(module, 0);
    assert_int_equal(export->name.length, 3);
    assert_true(export->description.is_mutable);
    assert_int_equal(weft_wasm_export_at(module, 1)->description.type, WEFT_WASM_EXTERNREF);
    assert_null(weft_wasm_export_at(module, 2));
}

static void a_wrong_import_is_named(void **state)
{
    embedder *e = *state;
    weft_wasm_module *module = module_of(e, "(import \"lib\" \"m\" (memory 2))");
    weft_wasm_instance *instance;
    fails(weft_wasm_instantiate(e->store, module, NULL, &instance), WEFT_INVALID,
          "unknown import lib.m");
    assert_null(instance);

    succeeds(
        weft_wasm_define_instance(e->store, "lib", instance_of(e, "(memory (export \"m\") 1)")));
    fails(weft_wasm_instantiate(e->store, module, NULL, &instance), WEFT_INVALID,
          "expected a memory of 2 or more pages, found a memory of 1 or more pages");

    succeeds(
        weft_wasm_define_instance(e->store, "lib", instance_of(e, "(memory (export \"m\") 2)")));
    succeeds(weft_wasm_instantiate(e->store, module, NULL, &instance));
}

static const char growing[] =
    "(memory (export \"memory\") 2) (table (export \"table\") 2 funcref)"
    "(func (export \"grow\") (param i32) (result i32) (memory.grow (local.get 0)))"
    "(func (export \"extend\") (param i32) (result i32) (table.grow (ref.null func) (local.get 0)))"
    "(func (export \"load\") (param i32) (result i32) (i32.load (local.get 0)))";

static void each_instance_has_its_own_limits(void **state)
{
    embedder *e = *state;
    weft_wasm_module *module = module_of(e, growing);
    weft_wasm_instance *small;
    weft_wasm_instance *large;
    weft_wasm_limits limits = {.memory_bytes = 3 * WEFT_WASM_PAGE_SIZE + 5, .table_elements = 4};
    succeeds(weft_wasm_instantiate(e->store, module, &limits, &small));
    succeeds(weft_wasm_instantiate(e->store, module, NULL, &large));
    assert_int_equal(call(small, "grow", 2), -1);
    assert_int_equal(call(small, "grow", 1), 2);
    assert_int_equal(call(small, "extend", 3), -1);
    assert_int_equal(call(small, "extend", 2), 2);
    assert_int_equal(call(large, "grow", 20), 2);
    assert_int_equal(call(large, "extend", 20), 2);
    fails(weft_wasm_memory_grow(weft_wasm_find_memory(small, "memory"), 1), WEFT_LIMIT, "grow");

    fails(weft_wasm_instantiate(e->store, module, &(weft_wasm_limits){.memory_bytes = 1}, &small),
          WEFT_LIMIT, "memory");
    fails(weft_wasm_instantiate(e->store, module, &(weft_wasm_limits){.table_elements = 1}, &small),
          WEFT_LIMIT, "table");
}

static void memory_is_read_and_written_within_its_bounds(void **state)
{
    weft_wasm_instance *instance = instance_of(*state, growing);
    weft_wasm_memory *memory = weft_wasm_find_memory(instance, "memory");
    assert_ptr_equal(memory, weft_wasm_instance_memory(instance));
    assert_null(weft_wasm_find_memory(instance, "table"));

    int32_t end = (int32_t)weft_wasm_memory_size(memory);
    int32_t word = 77;
    succeeds(weft_wasm_memory_write(memory, (uint64_t)end - 4, &word, 4));
    fails(weft_wasm_memory_write(memory, (uint64_t)end - 3, "abcd", 4), WEFT_TRAP, "out of bounds");
    fails(weft_wasm_memory_read(memory, UINT64_MAX - 1, &word, 4), WEFT_TRAP, "out of bounds");
    assert_int_equal(call(instance, "load", end - 4), 77);
    assert_null(weft_wasm_memory_span(memory, 1, UINT64_MAX));

    const uint8_t *before = weft_wasm_memory_span(memory, 0, 1);
    succeeds(weft_wasm_memory_grow(memory, 1));
    assert_ptr_equal(weft_wasm_memory_span(memory, 0, 1), before);
    succeeds(weft_wasm_memory_read(memory, (uint64_t)end, &word, 4));
    assert_int_equal(word, 0);
}

static void no_caller_has_no_exports_and_no_memory(void **state)
{
    (void)state;
    assert_null(weft_wasm_find_function(NULL, "f"));
    weft_wasm_memory *memory = weft_wasm_find_memory(NULL, "memory");
    assert_null(memory);
    assert_int_equal(weft_wasm_memory_size(memory), 0);
    fails(weft_wasm_memory_write(memory, 0, "a", 1), WEFT_TRAP, "out of bounds");
    fails(weft_wasm_memory_grow(memory, 1), WEFT_LIMIT, "cannot grow");
}

static void exported_tables_and_globals_are_the_guest_s_own(void **state)
{
    weft_wasm_instance *instance = instance_of(
        *state, "(table (export \"table\") 2 funcref) (elem (i32.const 0) $add)"
                "(global (export \"addend\") (mut i32) (i32.const 1))"
                "(func $add (param i32) (result i32) (i32.add (local.get 0) (global.get 0)))"
                "(func (export \"apply\") (param i32) (result i32)"
                "  (call_indirect (param i32) (result i32) (local.get 0) (i32.const 1)))");
    assert_null(weft_wasm_find_global(instance, "table"));
    weft_wasm_table *table = weft_wasm_find_table(instance, "table");
    weft_wasm_value add;
    succeeds(weft_wasm_table_get(table, 0, &add));
    succeeds(weft_wasm_table_set(table, 1, add));
    succeeds(weft_wasm_global_set(weft_wasm_find_global(instance, "addend"), i32(40)));
    assert_int_equal(call(instance, "apply", 2), 42);
}

static weft_error *add_data(void *data, weft_wasm_instance *caller,
                            const weft_wasm_value *arguments, weft_wasm_value *results)
{
    assert_null(caller);
    results[0].i32 = arguments[0].i32 + *(const int32_t *)data;
    return NULL;
}

static void the_host_shares_tables_and_globals(void **state)
{
    embedder *e = *state;
    weft_wasm_item table = {.kind = WEFT_WASM_TABLE};
    weft_wasm_item global = {.kind = WEFT_WASM_GLOBAL};
    succeeds(weft_wasm_table_new(e->store, WEFT_WASM_FUNCREF, (weft_wasm_bounds){1, 2, true},
                                 &table.table));
    succeeds(weft_wasm_global_new(e->store, i32(5), true, &global.global));
    succeeds(weft_wasm_define(e->store, "host", "table", table));
    succeeds(weft_wasm_define(e->store, "host", "global", global));
    weft_wasm_instance *instance = instance_of(
        e, "(import \"host\" \"table\" (table 1 funcref))"
           "(import \"host\" \"global\" (global (mut i32)))"
           "(func (export \"apply\") (param i32) (result i32)"
           "  (global.set 0 (call_indirect (param i32) (result i32) (global.get 0) (local.get 0)))"
           "  (global.get 0))");

    int32_t addend = 100;
    weft_wasm_value function = {.type = WEFT_WASM_FUNCREF};
    succeeds(weft_wasm_function_new(e->store, i32_to_i32, add_data, &addend, &function.funcref));
    succeeds(weft_wasm_table_grow(table.table, 1, function));
    fails(weft_wasm_table_grow(table.table, 1, function), WEFT_LIMIT, "grow");
    assert_int_equal(weft_wasm_table_size(table.table), 2);
    assert_int_equal(call(instance, "apply", 1), 105);
    assert_int_equal(weft_wasm_global_get(global.global).i32, 105);

    fails(try_call(instance, "apply", 0), WEFT_TRAP, "uninitialized element");
    succeeds(weft_wasm_table_get(table.table, 1, &function));
    succeeds(weft_wasm_table_set(table.table, 0, function));
    succeeds(weft_wasm_global_set(global.global, i32(1)));
    assert_int_equal(call(instance, "apply", 0), 101);

    fails(weft_wasm_table_set(table.table, 2, function), WEFT_TRAP, "out of bounds table access");
    fails(weft_wasm_table_set(table.table, 0, i32(1)), WEFT_INVALID, "expected funcref");
    fails(weft_wasm_global_set(global.global, function), WEFT_INVALID, "expected i32");
}

static void stores_share_nothing(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = instance_of(e, growing);
    weft_wasm_store *other;
    succeeds(weft_wasm_store_new(e->engine, &other));
    fails(weft_wasm_define_instance(other, "m", instance), WEFT_INVALID, "not of this store");
    weft_wasm_value function = {WEFT_WASM_FUNCREF,
                                .funcref = weft_wasm_find_function(instance, "load")};
    weft_wasm_global *global;
    fails(weft_wasm_global_new(other, function, false, &global), WEFT_INVALID, "another store");
    weft_wasm_store_free(other);
}

/* More of them than the address space could hold at once. */
static void a_freed_store_returns_its_addresses(void **state)
{
    embedder *e = *state;
    weft_wasm_module *module = module_of(e, "(memory 0)");
    for (int i = 0; i < 25000; i++) {
        weft_wasm_store *store;
        weft_wasm_instance *instance;
        succeeds(weft_wasm_store_new(e->engine, &store));
        succeeds(weft_wasm_instantiate(store, module, NULL, &instance));
        weft_wasm_store_free(store);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        embedder_test(imports_and_exports_are_listed),
        embedder_test(a_wrong_import_is_named),
        embedder_test(each_instance_has_its_own_limits),
        embedder_test(memory_is_read_and_written_within_its_bounds),
        embedder_test(no_caller_has_no_exports_and_no_memory),
        embedder_test(exported_tables_and_globals_are_the_guest_s_own),
        embedder_test(the_host_shares_tables_and_globals),
        embedder_test(stores_share_nothing),
        embedder_test(a_freed_store_returns_its_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
