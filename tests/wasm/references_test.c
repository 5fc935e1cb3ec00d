/* Objects and exceptions, as they cross between the host and a guest. Every allocation collects. */
#include "embedder.h"

enum { PAIR_TYPE, BYTES_TYPE, CELL_TYPE };

static const char guest[] =
    "(type $pair (struct (field (mut i32)) (field anyref)))"
    "(type $bytes (array (mut i8)))"
    "(type $cell (struct (field (mut externref))))"
    "(global $kept (export \"kept\") (mut externref) (ref.null extern))"
    "(func (export \"pair\") (param i32) (result (ref $pair))"
    "  (struct.new $pair (local.get 0) (array.new $bytes (i32.const -1) (i32.const 3))))"
    "(func (export \"first\") (param (ref $pair)) (result i32) (struct.get $pair 0 (local.get 0)))"
    "(func (export \"hide\") (param anyref) (result externref) (extern.convert_any (local.get 0)))"
    "(func (export \"show\") (param externref) (result anyref) (any.convert_extern (local.get 0)))"
    "(func (export \"swap\") (param externref externref) (result externref externref)"
    "  (local.get 1) (struct.get $cell 0 (struct.new $cell (local.get 0))))";

static int set_up(void **state)
{
    embedder_set_up(state);
    weft_wasm_set_heap_stress(((embedder *)*state)->store, WEFT_COLLECT_MAJOR);
    return 0;
}

static weft_wasm_value any(weft_wasm_ref *ref)
{
    return (weft_wasm_value){WEFT_WASM_ANYREF, .anyref = ref};
}

static weft_wasm_value word(uint64_t bits)
{
    return (weft_wasm_value){WEFT_WASM_EXTERNREF, .externref = (void *)(uintptr_t)bits};
}

static weft_error *try_apply(weft_wasm_instance *instance, const char *name, weft_wasm_value *value)
{
    return weft_wasm_call(weft_wasm_find_function(instance, name), value, 1, value, 1);
}

static weft_wasm_value apply(weft_wasm_instance *instance, const char *name, weft_wasm_value value)
{
    succeeds(try_apply(instance, name, &value));
    return value;
}

static weft_wasm_value member(weft_wasm_store *store, const weft_wasm_ref *ref, uint32_t index)
{
    weft_wasm_value value;
    succeeds(weft_wasm_ref_get(store, ref, index, &value));
    return value;
}

static void the_host_inspects_and_changes_objects(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = instance_of(e, guest);
    weft_wasm_ref *pair = apply(instance, "pair", i32(5)).anyref;
    assert_int_equal(weft_wasm_ref_kind_of(e->store, pair), WEFT_WASM_REF_STRUCT);
    assert_true(weft_wasm_ref_test(instance, PAIR_TYPE, pair));
    assert_false(weft_wasm_ref_test(instance, CELL_TYPE, pair));
    assert_int_equal(member(e->store, pair, 0).i32, 5);

    weft_wasm_ref *bytes = member(e->store, pair, 1).anyref;
    size_t size;
    assert_int_equal(weft_wasm_ref_length(e->store, bytes), 3);
    succeeds(weft_wasm_ref_set(e->store, bytes, 1, i32(0x141)));
    assert_memory_equal(weft_wasm_array_span(e->store, bytes, &size), "\xff\x41\xff", 3);
    assert_int_equal(size, 3);
    assert_int_equal(member(e->store, bytes, 2).i32, 255);
    assert_null(weft_wasm_array_span(e->store, pair, &size));

    fails(weft_wasm_ref_set(e->store, bytes, 3, i32(0)), WEFT_INVALID, "the length is 3");
    fails(weft_wasm_ref_set(e->store, pair, 1, any(NULL)), WEFT_INVALID, "immutable");
    fails(weft_wasm_ref_set(e->store, pair, 0, any(NULL)), WEFT_INVALID, "expected i32");
    succeeds(weft_wasm_ref_set(e->store, pair, 0, i32(6)));
    assert_int_equal(apply(instance, "first", any(pair)).i32, 6);
}

static void the_host_makes_objects_of_exact_types(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = instance_of(e, guest);
    weft_wasm_ref *bytes;
    weft_wasm_ref *pair;
    succeeds(weft_wasm_object_new(instance, BYTES_TYPE, NULL, 1000, &bytes));
    succeeds(weft_wasm_object_new(instance, PAIR_TYPE, (weft_wasm_value[]){i32(7), any(bytes)}, 2,
                                  &pair));
    assert_ptr_equal(member(e->store, pair, 1).anyref, bytes);

    fails(try_apply(instance, "first", (weft_wasm_value[]){any(bytes)}), WEFT_INVALID,
          "not of the type");
    fails(try_apply(instance, "first", (weft_wasm_value[]){any(weft_wasm_i31(1))}), WEFT_INVALID,
          "not of the type");
    fails(try_apply(instance, "first", (weft_wasm_value[]){any(NULL)}), WEFT_INVALID,
          "must not be null");
    assert_int_equal(apply(instance, "first", any(pair)).i32, 7);

    fails(weft_wasm_object_new(instance, PAIR_TYPE, NULL, 1, &pair), WEFT_INVALID, "2 fields");
    fails(weft_wasm_object_new(instance, 99, NULL, 0, &pair), WEFT_INVALID, "neither");
    fails(weft_wasm_object_new(instance, BYTES_TYPE, NULL, UINT32_MAX, &pair), WEFT_TRAP,
          "array too large");
}

static void a_loan_ends_with_the_next_call_unless_it_is_held(void **state)
{
    enum { COUNT = 300 };
    embedder *e = *state;
    weft_wasm_instance *instance = instance_of(e, guest);
    weft_wasm_ref *held[COUNT];
    for (int32_t i = 0; i < COUNT; i++) {
        held[i] = apply(instance, "pair", i32(i)).anyref;
        succeeds(weft_wasm_hold(e->store, held[i]));
    }
    for (int32_t i = 0; i < COUNT; i += 2)
        succeeds(weft_wasm_release(e->store, held[i]));
    weft_wasm_collect(e->store);
    for (int32_t i = 0; i < COUNT; i++) {
        if (i % 2)
            assert_int_equal(apply(instance, "first", any(held[i])).i32, i);
        else
            fails(try_apply(instance, "first", (weft_wasm_value[]){any(held[i])}), WEFT_INVALID,
                  "expired");
    }

    weft_wasm_ref *lent = apply(instance, "pair", i32(1)).anyref;
    fails(weft_wasm_release(e->store, lent), WEFT_INVALID, "not held");
    assert_int_equal(apply(instance, "first", any(lent)).i32, 1);
    assert_int_equal(weft_wasm_ref_kind_of(e->store, lent), WEFT_WASM_REF_EXPIRED);
    fails(weft_wasm_hold(e->store, lent), WEFT_INVALID, "expired");
}

static void another_store_refuses_an_object(void **state)
{
    void *other;
    embedder_set_up(&other);
    weft_wasm_value pair = apply(instance_of(*state, guest), "pair", i32(1));
    fails(try_apply(instance_of(other, guest), "first", &pair), WEFT_INVALID, "another store");
    embedder_tear_down(&other);
}

static void an_externref_is_any_word_of_the_hosts(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = instance_of(e, guest);
    weft_wasm_global *kept = weft_wasm_find_global(instance, "kept");
    const uint64_t words[] = {1,
                              2,
                              3,
                              8,
                              (uintptr_t)e,
                              UINT64_MAX,
                              UINT64_C(1) << 61,
                              UINT64_C(1) << 63,
                              UINT64_C(0x7ff8313100000003),
                              UINT64_C(0x7ff8313100000004)};
    for (uint32_t i = 0; i < COUNT_OF(words); i++) {
        uint64_t other = words[i] ^ UINT64_C(1) << 62;
        succeeds(weft_wasm_global_set(kept, word(words[i])));
        weft_wasm_value values[] = {word(other), word(words[i])};
        succeeds(weft_wasm_call(weft_wasm_find_function(instance, "swap"), values, 2, values, 2));
        assert_int_equal((uintptr_t)values[0].externref, words[i]);
        assert_int_equal((uintptr_t)values[1].externref, other);
        assert_int_equal((uintptr_t)weft_wasm_global_get(kept).externref, words[i]);
        weft_wasm_value inside = apply(instance, "show", word(other));
        assert_int_equal((uintptr_t)apply(instance, "hide", inside).externref, other);
    }
}

static void a_guests_reference_comes_back_from_being_external(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = instance_of(e, guest);
    weft_wasm_value number =
        apply(instance, "show", apply(instance, "hide", any(weft_wasm_i31(-9))));
    assert_int_equal(weft_wasm_ref_kind_of(e->store, number.anyref), WEFT_WASM_REF_I31);
    assert_int_equal(weft_wasm_i31_value(number.anyref), -9);

    weft_wasm_value hidden = apply(instance, "hide", apply(instance, "pair", i32(4)));
    weft_wasm_ref *pair;
    void *again;
    succeeds(weft_wasm_internalize(e->store, hidden.externref, &pair));
    succeeds(weft_wasm_hold(e->store, pair));
    weft_wasm_collect(e->store);
    succeeds(weft_wasm_externalize(e->store, pair, &again));
    assert_ptr_equal(again, hidden.externref);
    assert_int_equal(apply(instance, "first", apply(instance, "show", hidden)).i32, 4);
}

/* Calls back in, which collects, and then gives its argument's second field. */
static weft_error *second_field(void *data, weft_wasm_instance *caller,
                                const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)data;
    assert_int_equal(call(caller, "churn", 0), 0);
    return weft_wasm_ref_get(weft_wasm_instance_store(caller), arguments[0].anyref, 1, &results[0]);
}

static void a_host_function_takes_the_types_of_its_import(void **state)
{
    embedder *e = *state;
    const weft_wasm_type type = WEFT_WASM_ANYREF;
    succeeds(weft_wasm_define_function(
        e->store, "host", "second", (weft_wasm_signature){&type, 1, &type, 1}, second_field, NULL));
    weft_wasm_instance *instance = instance_of(
        e, "(type $box (struct (field i32))) (type $pair (struct (field i32) (field anyref)))"
           "(import \"host\" \"second\" (func $second (param (ref $pair)) (result (ref $box))))"
           "(global $last (mut anyref) (ref.null any))"
           "(func (export \"churn\") (param i32) (result i32)"
           "  (global.set $last (struct.new_default $pair)) (i32.const 0))"
           "(func (export \"f\") (param i32) (result i32)"
           "  (struct.get $box 0 (call $second (struct.new $pair (i32.const 0)"
           "    (select (result anyref) (struct.new $box (local.get 0)) (ref.i31 (i32.const 0)) "
           "(local.get 0))))))");
    assert_int_equal(call(instance, "f", 8), 8);
    fails(try_call(instance, "f", 0), WEFT_INVALID, "not of the type");
}

/* ---- Exceptions ---- */

static const char thrower[] =
    "(import \"host\" \"error\" (tag $error (param i32)))"
    "(import \"host\" \"f\" (func $host (param i32) (result i32)))"
    "(tag $oops (export \"oops\") (param i32 f64 anyref))"
    "(func $inner (param i32) (throw $oops (local.get 0) (f64.const 1.5) (ref.null any)))"
    "(func $outer (export \"throw\") (param i32) (result i32) (call $inner (local.get 0)) "
    "(i32.const 0))"
    "(func (export \"catch\") (param i32) (result i32)"
    "  try (result i32) (call $host (local.get 0))"
    "  catch $error (i32.add (i32.const 100)) catch $oops (drop) (drop) (i32.add (i32.const 200)) "
    "end)";

/* Calls the guest again before it returns the error, as one that cleans up does. */
static weft_error *after_more_calls(weft_wasm_instance *instance, weft_error *error)
{
    for (int32_t i = 0; i < 3; i++)
        weft_error_free(try_call(instance, "throw", 50));
    return error;
}

/* Throws its own tag for 1, passes on a guest's exception for 2 and 4, and else fails in another
 * way. */
static weft_error *throw_somehow(void *data, weft_wasm_instance *caller,
                                 const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)results;
    weft_wasm_ref *exception;
    if (arguments[0].i32 == 2)
        return try_call(caller, "throw", 2);
    if (arguments[0].i32 == 4)
        return after_more_calls(caller, try_call(caller, "throw", 4));
    if (arguments[0].i32 != 1)
        return weft_error_set_code(weft_error_new(WEFT_EXCEPTION, "of a script"), 64);
    weft_error *error = weft_wasm_exception_new(data, arguments, 1, &exception);
    return error ? error : weft_wasm_throw(weft_wasm_instance_store(caller), exception);
}

static weft_wasm_instance *thrower_in(embedder *e)
{
    weft_wasm_item item = {.kind = WEFT_WASM_TAG};
    succeeds(weft_wasm_tag_new(e->store, "error", i32_to_i32.parameters, 1, &item.tag));
    succeeds(weft_wasm_define(e->store, "host", "error", item));
    succeeds(weft_wasm_define_function(e->store, "host", "f", i32_to_i32, throw_somehow, item.tag));
    return instance_of(e, thrower);
}

static void an_uncaught_exception_reaches_the_host(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = thrower_in(e);
    weft_error *error = try_call(instance, "throw", -3);
    weft_wasm_ref *exception = weft_wasm_thrown(e->store, error);
    weft_wasm_tag *tag = weft_wasm_find_tag(instance, "oops");
    assert_ptr_equal(weft_wasm_exception_tag(e->store, exception), tag);
    assert_int_equal(weft_wasm_tag_signature(tag).parameter_count, 3);
    assert_int_equal(member(e->store, exception, 0).i32, -3);
    assert_int_equal(weft_error_frame_count(error), 2);
    assert_string_equal(weft_error_frame_name(error, 0), "inner");
    fails(error, WEFT_EXCEPTION, "uncaught exception with tag oops (-3, 1.5, null)");
}

static void a_guest_catches_what_the_host_throws(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = thrower_in(e);
    assert_int_equal(call(instance, "catch", 1), 101);
    assert_int_equal(call(instance, "catch", 2), 202);
    weft_error *foreign = try_call(instance, "catch", 3);
    assert_null(weft_wasm_thrown(e->store, foreign));
    fails(foreign, WEFT_EXCEPTION, "of a script");
    fails(weft_wasm_throw(e->store, weft_wasm_i31(1)), WEFT_INVALID, "no exception");
}

static void an_error_keeps_its_exception(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = thrower_in(e);
    assert_int_equal(call(instance, "catch", 4), 204);

    weft_error *error = after_more_calls(instance, try_call(instance, "throw", 7));
    weft_wasm_collect(e->store);
    weft_wasm_ref *exception = weft_wasm_thrown(e->store, error);
    fails(weft_wasm_release(e->store, exception), WEFT_INVALID, "not held");
    assert_int_equal(member(e->store, exception, 0).i32, 7);
    weft_error_free(error);
    weft_wasm_collect(e->store);
    assert_int_equal(weft_wasm_heap_size(e->store), 0);
}

static void an_error_outlives_its_store(void **state)
{
    embedder *e = *state;
    weft_wasm_store *store;
    weft_wasm_tag *tag;
    weft_wasm_ref *exception;
    succeeds(weft_wasm_store_new(e->engine, &store));
    succeeds(weft_wasm_tag_new(store, "old", NULL, 0, &tag));
    succeeds(weft_wasm_exception_new(tag, NULL, 0, &exception));
    weft_error *first = weft_wasm_throw(store, exception);
    weft_error *second = weft_wasm_throw(store, exception);
    weft_error_free(first);
    weft_wasm_collect(store);
    assert_ptr_equal(weft_wasm_thrown(store, second), exception);
    weft_wasm_store_free(store);

    /* This store's exception may well have the same address. */
    weft_error *other = try_call(thrower_in(e), "throw", 1);
    assert_null(weft_wasm_thrown(e->store, second));
    weft_error_free(other);
    fails(second, WEFT_EXCEPTION, "with tag old");
}

static void exceptions_that_nothing_holds_are_freed(void **state)
{
    embedder *e = *state;
    weft_wasm_instance *instance = thrower_in(e);
    weft_wasm_set_heap_stress(e->store, WEFT_COLLECT_NONE);
    for (int32_t i = 0; i < 5000; i++) {
        assert_int_equal(call(instance, "catch", 1 + i % 2), 101 + i % 2 * 101);
        weft_error_free(try_call(instance, "throw", i));
    }
    assert_true(weft_wasm_heap_size(e->store) > 0);
    weft_wasm_collect(e->store);
    assert_int_equal(weft_wasm_heap_size(e->store), 0);
}

#define stressed_test(test) cmocka_unit_test_setup_teardown(test, set_up, embedder_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        stressed_test(the_host_inspects_and_changes_objects),
        stressed_test(the_host_makes_objects_of_exact_types),
        stressed_test(a_loan_ends_with_the_next_call_unless_it_is_held),
        stressed_test(another_store_refuses_an_object),
        stressed_test(an_externref_is_any_word_of_the_hosts),
        stressed_test(a_guests_reference_comes_back_from_being_external),
        stressed_test(a_host_function_takes_the_types_of_its_import),
        stressed_test(an_uncaught_exception_reaches_the_host),
        stressed_test(a_guest_catches_what_the_host_throws),
        stressed_test(an_error_keeps_its_exception),
        stressed_test(an_error_outlives_its_store),
        stressed_test(exceptions_that_nothing_holds_are_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
