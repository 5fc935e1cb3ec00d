/* Compiled code on a heap: allocation, barriers and stack maps. */
#include "speculation/support.h"
#include "world.h"

#define WORD(index) ((int32_t)(offsetof(cell, words) + 8 * (index)))

static weft_value heap_in(weft_builder *b)
{
    return weft_i64(b, (int64_t)(uintptr_t)the.heap);
}

static weft_value allocate(weft_builder *b, weft_type type, weft_value size)
{
    return weft_allocate(b, type, heap_in(b), weft_i64(b, NODE), size);
}

static weft_value node(weft_builder *b, weft_type type)
{
    return allocate(b, type, weft_i64(b, WORD(2)));
}

static weft_value load_root(weft_builder *b)
{
    return weft_load(b, WEFT_OP_LOAD, WEFT_REF, weft_i64(b, (int64_t)(uintptr_t)the.roots), 0, 0);
}

static int close_both(void **state)
{
    close_engine(state);
    return close_world(state);
}

/* Appends n nodes to the root, each with a child. The sizes are constant, large and unknown. */
static void build_chain(weft_builder *b, void *data)
{
    (void)data;
    weft_variable last = weft_variable_new(b, WEFT_REF);
    weft_variable left = weft_variable_new(b, WEFT_I64);
    weft_block loop = new_block(b);
    weft_block done = new_block(b);
    weft_set(b, last, load_root(b));
    weft_set(b, left, weft_parameter(b, 0));
    weft_jump(b, loop, NULL);

    weft_begin(b, loop);
    weft_value n = weft_get(b, left);
    weft_value next = node(b, WEFT_REF);
    weft_store(b, WEFT_OP_STORE, next, offsetof(cell, name), n, 0);
    weft_value child =
        allocate(b, WEFT_REF, with(b, WEFT_OP_ADD, with(b, WEFT_OP_AND, n, 200), WORD(2)));
    weft_store_reference(b, heap_in(b), next, WORD(1), child, 0);
    weft_store_reference(b, heap_in(b), child, WORD(0), allocate(b, WEFT_REF, weft_i64(b, 300)), 0);
    weft_store_reference(b, heap_in(b), weft_get(b, last), WORD(0), next, 0);
    weft_set(b, last, next);
    weft_set(b, left, with(b, WEFT_OP_SUB, n, 1));
    weft_branch(b, with(b, WEFT_OP_GT_S, n, 1), loop, done);
    weft_begin(b, done);
    weft_return(b, &n);
}

static void check_chain(weft_collection stress, int64_t length)
{
    the.roots[0] = 0;
    weft_heap_collect(the.heap, WEFT_COLLECT_MAJOR);
    weft_heap_set_stress(the.heap, stress);
    make_root(0, NODE, 2);
    run(declare("chain", build_chain, NULL), length);
    weft_heap_collect(the.heap, WEFT_COLLECT_MAJOR);
    const cell *each = root(0);
    for (; length > 0; length--) {
        each = (const cell *)(uintptr_t)each->words[0];
        assert_int_equal(each->name, length);
        assert_int_equal((uint8_t)((const cell *)(uintptr_t)each->words[1])->header, NODE);
    }
    assert_int_equal(the.missing_barriers, 0);
}

static void objects_survive_every_kind_of_collection(void **state)
{
    (void)state;
    weft_heap_set_checking(the.heap, count_missing_barrier);
    for_each_setting (chosen) {
        check_chain(WEFT_COLLECT_NONE, 20000);
        for (weft_collection kind = WEFT_COLLECT_MINOR; kind <= WEFT_COLLECT_STEP; kind++)
            check_chain(kind, 100);
    }
}

static void run_ends_at_the_limit(void **state)
{
    (void)state;
    weft_heap_set_limit(the.heap, 1 << 20);
    for_each_setting (chosen) {
        make_root(0, NODE, 2);
        weft_function *chain = declare("chain", build_chain, NULL);
        assert_backtrace(run_to_error(chain, 100000, WEFT_LIMIT), "chain:0");
        make_root(0, NODE, 2);
        run(chain, 100);
    }
}

static int64_t watch(int64_t address)
{
    watched((cell *)(uintptr_t)address);
    return 0;
}

static int64_t count_deaths(int64_t unused)
{
    (void)unused;
    weft_heap_collect(the.heap, WEFT_COLLECT_MAJOR);
    return the.finalized;
}

static weft_value watched_node(weft_builder *b, weft_type type)
{
    weft_value made = node(b, type);
    call_helper(b, watch, type == WEFT_REF ? weft_unary(b, WEFT_OP_REF_BITS, made) : made);
    return made;
}

/* Gives, as decimal digits, how many of two objects have died at each of three calls. As an i64,
 * the second is known only by an address inside it. */
static void build_deaths(weft_builder *b, void *data)
{
    weft_type type = *(const weft_type *)data;
    weft_value zero = weft_i64(b, 0);
    weft_value first = watched_node(b, type);
    weft_value second = watched_node(b, type);
    if (type == WEFT_I64)
        second = weft_binary(b, WEFT_OP_ADD, second, weft_parameter(b, 0));
    weft_value digits = call_helper(b, count_deaths, zero);
    for (uint32_t i = 0; i < 2; i++) {
        weft_store(b, WEFT_OP_STORE, i ? second : first, offsetof(cell, name), zero, 0);
        digits = weft_binary(b, WEFT_OP_ADD, with(b, WEFT_OP_MUL, digits, 10),
                             call_helper(b, count_deaths, zero));
    }
    weft_return(b, &digits);
}

static void each_call_keeps_only_what_is_used_after_it(void **state)
{
    (void)state;
    static const weft_type types[] = {WEFT_REF, WEFT_I64};
    for_each_setting (chosen) {
        for (uint32_t i = 0; i < COUNT_OF(types); i++) {
            the.finalized = 0;
            weft_function *deaths = weft_function_new(engine, "deaths", unary_signature(),
                                                      i ? WEFT_FUNCTION_BOXES_REFERENCES : 0,
                                                      build_deaths, (void *)&types[i]);
            assert_int_equal(run(deaths, 8), 12);
        }
    }
}

static void build_misuse(weft_builder *b, void *data)
{
    if (data)
        weft_write_barrier(b, heap_in(b), load_root(b), 0, weft_i32(b, 1));
    weft_return(b, (weft_value[]){node(b, WEFT_I64)});
}

static void references_that_no_map_would_list_are_refused(void **state)
{
    reopen_engine(QUICK);
    weft_error *error = run_to_error(declare("plain", build_misuse, NULL), 0, WEFT_INVALID);
    assert_non_null(strstr(weft_error_message(error), "boxes references"));
    weft_error_free(error);
    error = run_to_error(declare("narrow", build_misuse, state), 0, WEFT_INVALID);
    assert_non_null(strstr(weft_error_message(error), "no i32"));
    weft_error_free(error);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_world, close_both)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(objects_survive_every_kind_of_collection),
        TEST(run_ends_at_the_limit),
        TEST(each_call_keeps_only_what_is_used_after_it),
        TEST(references_that_no_map_would_list_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
