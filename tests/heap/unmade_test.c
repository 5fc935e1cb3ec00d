/* Objects that only deoptimization makes. Generated functions store into objects, link them,
 * branch, loop and let some escape. A check that fails must show the objects that quick code would.
 */
#include "base/random.h"
#include "speculation/support.h"
#include "world.h"

#define WORD(index) ((int32_t)(offsetof(cell, words) + 8 * (index)))

enum { PROGRAMS = 300, MOST_OBJECTS = 32, ARGUMENTS = 24, DEEPEST = 3 };

static uint32_t made_late;

static uint64_t digest(const cell *object, const cell *first, uint32_t depth)
{
    uint64_t sum = (object->name * 31 + object->count) * 2 + (object == first);
    for (uint32_t i = 0; depth && i < 2; i++)
        sum = sum * 1000003 + digest((const cell *)(uintptr_t)object->words[i], first, depth - 1);
    return sum;
}

static int64_t inspect(int64_t address)
{
    cell *object = (cell *)(uintptr_t)address;
    object->name++;
    return (int64_t)digest(object, object, 2);
}

static void digest_frames(const weft_frame *frames, uint32_t count, void *context,
                          weft_datum *results)
{
    (void)context;
    assert_int_equal(count, 1);
    const weft_datum *values = frames->values;
    results[0].i64 = (int64_t)(digest(values[0].pointer, values[1].pointer, 3) +
                               digest(values[1].pointer, values[0].pointer, 3) * 7 + frames->tag);
}

static void *allocate_now(uint64_t header, size_t size, void *context)
{
    (void)context;
    made_late++;
    return weft_heap_allocate_now(the.heap, header, size);
}

typedef struct generator {
    weft_builder *b;
    random_source random;
    weft_variable sum;
    weft_value objects[MOST_OBJECTS]; /* those that dominate */
    uint32_t count;
    weft_state state;
} generator;

static weft_value heap_in(weft_builder *b)
{
    return weft_i64(b, (int64_t)(uintptr_t)the.heap);
}

static weft_value some_object(generator *g)
{
    return g->objects[random_below(&g->random, g->count)];
}

static weft_value some_condition(generator *g, int64_t mask)
{
    weft_builder *b = g->b;
    weft_value mixed = weft_binary(b, WEFT_OP_ADD, weft_get(b, g->sum), weft_parameter(b, 0));
    mixed =
        with(b, WEFT_OP_SHR_U, with(b, WEFT_OP_MUL, mixed, (int64_t)random_next(&g->random)), 40);
    return with(b, WEFT_OP_NE, with(b, WEFT_OP_AND, mixed, mask), 0);
}

static void add_to_sum(generator *g, weft_value value)
{
    weft_value scaled = with(g->b, WEFT_OP_MUL, weft_get(g->b, g->sum), 33);
    weft_set(g->b, g->sum, weft_binary(g->b, WEFT_OP_ADD, scaled, value));
}

static void link_to_some(generator *g, weft_value holder, uint32_t index)
{
    weft_store_reference(g->b, heap_in(g->b), holder, WORD(index), some_object(g), 1);
}

static void add_object(generator *g)
{
    weft_builder *b = g->b;
    weft_value header = weft_i64(b, NODE | (int64_t)random_below(&g->random, 3) << 32);
    weft_value made = weft_allocate(b, WEFT_REF, heap_in(b), header, weft_i64(b, WORD(2)));
    g->objects[g->count++] = made;
    link_to_some(g, made, 0);
    link_to_some(g, made, 1);
}

static void renew_state(generator *g)
{
    weft_value first = some_object(g);
    weft_value values[] = {first, some_object(g)};
    g->state = weft_frame_state(g->b, (weft_state){0}, g->count, values, COUNT_OF(values));
}

static void add_statements(generator *g, uint32_t depth);

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_region(generator *g, uint32_t depth, bool loops)
{
    weft_builder *b = g->b;
    generator before = *g;
    weft_block body = new_block(b);
    weft_block after = new_block(b);
    weft_variable turns = weft_variable_new(b, WEFT_I64);
    weft_set(b, turns, weft_i64(b, 3));
    weft_branch(b, some_condition(g, 1), body, after);
    weft_begin(b, body);
    add_statements(g, depth + 1);
    weft_set(b, turns, with(b, WEFT_OP_SUB, weft_get(b, turns), 1));
    weft_branch(b, with(b, WEFT_OP_GT_S, weft_get(b, turns), loops ? 0 : 3), loops ? body : after,
                after);
    weft_begin(b, after);
    g->count = before.count;
    g->state = before.state;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_statement(generator *g, uint32_t depth)
{
    weft_builder *b = g->b;
    weft_value object = some_object(g);
    uint32_t index = random_below(&g->random, 2);
    uint32_t kind = random_below(&g->random, 40);
    if (kind < 6 && g->count < MOST_OBJECTS)
        add_object(g);
    else if (kind < 10 && g->count < MOST_OBJECTS)
        g->objects[g->count++] = weft_load(b, WEFT_OP_LOAD, WEFT_REF, object, WORD(index), 1);
    else if (kind < 12)
        link_to_some(g, object, index);
    else if (kind < 18)
        weft_store(b, WEFT_OP_STORE, object, offsetof(cell, name), weft_get(b, g->sum), 2);
    else if (kind < 20)
        weft_store(b, WEFT_OP_STORE32, object, offsetof(cell, count), weft_get(b, g->sum), 3);
    else if (kind < 24)
        add_to_sum(g, weft_load(b, WEFT_OP_LOAD, WEFT_I64, object, offsetof(cell, name), 2));
    else if (kind < 26)
        add_to_sum(g, weft_load(b, WEFT_OP_LOAD32_S, WEFT_I64, object, offsetof(cell, count), 3));
    else if (kind < 27)
        add_to_sum(g, call_helper(b, inspect, weft_unary(b, WEFT_OP_REF_BITS, object)));
    else if (kind < 30)
        renew_state(g);
    else if (kind < 35 || depth == DEEPEST)
        weft_check(b, some_condition(g, 7), g->state);
    else
        add_region(g, depth, index);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_statements(generator *g, uint32_t depth)
{
    for (uint32_t left = 2 + random_below(&g->random, depth ? 6 : 20); left > 0; left--)
        add_statement(g, depth);
}

static void build_generated(weft_builder *b, void *seed)
{
    generator g = {b, {*(const uint64_t *)seed}, .sum = weft_variable_new(b, WEFT_I64)};
    weft_set(b, g.sum, weft_parameter(b, 0));
    add_object(&g);
    renew_state(&g);
    add_statements(&g, 0);
    finish(b, weft_get(b, g.sum));
}

static void run_generated(const setting *chosen, uint64_t seed, int64_t results[ARGUMENTS])
{
    static const weft_object_maker maker = {allocate_now, NULL};
    reopen_engine(chosen);
    weft_function *generated = declare("generated", build_generated, &seed);
    weft_function_set_deoptimizer(generated, digest_frames);
    weft_function_set_object_maker(generated, &maker);
    for (int64_t i = 0; i < ARGUMENTS; i++)
        results[i] = run(generated, i);
}

static void a_failed_check_sees_the_objects_that_were_done_without(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        int64_t expected[ARGUMENTS];
        int64_t results[ARGUMENTS];
        weft_heap_set_stress(the.heap, seed % 8 ? WEFT_COLLECT_NONE : WEFT_COLLECT_MINOR);
        run_generated(QUICK, seed, expected);
        run_generated(OPTIMIZED, seed, results);
        if (memcmp(results, expected, sizeof results) != 0)
            fail_msg("the results differ for seed %lu", seed);
    }
    assert_true(made_late > PROGRAMS);
}

static void allocating_now_never_collects(void **state)
{
    (void)state;
    weft_heap_set_stress(the.heap, WEFT_COLLECT_MINOR);
    weft_heap_set_limit(the.heap, 0);
    assert_non_null(weft_heap_allocate_now(the.heap, NODE, WORD(2)));
    assert_int_equal(weft_heap_measure(the.heap).minor_collections, 0);
    assert_null(weft_heap_allocate(the.heap, NODE, WORD(2)));
}

static int close_both(void **state)
{
    close_engine(state);
    return close_world(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_failed_check_sees_the_objects_that_were_done_without,
                                        open_world, close_both),
        WORLD_TEST(allocating_now_never_collects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
