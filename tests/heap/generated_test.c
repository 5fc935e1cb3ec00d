/* Generated programs whose objects escape on some paths and not on others do the same in every
 * tier as in the quick one, which makes them all. WEFT_SEEDS=FIRST-LAST chooses them. */
#include "generated/samples.h"
#include "speculation/support.h"
#include "world.h"

#include <inttypes.h>

enum { DEFAULT_SEEDS = 150, HOLDER_COUNT = 4, DEEPEST = 2, INPUTS = 4 };

typedef struct author {
    weft_builder *b;
    random_source random;
    weft_variable holders[HOLDER_COUNT]; /* each has a node, whose first link is never null */
    weft_variable sum;
    uint32_t tameness; /* the odds against each statement that lets an object escape */
} author;

static uint32_t below(author *a, uint32_t bound)
{
    return random_below(&a->random, bound);
}

static weft_value address_of(weft_builder *b, const void *place)
{
    return weft_i64(b, (int64_t)(uintptr_t)place);
}

static weft_value any_node(author *a)
{
    return weft_get(a->b, a->holders[below(a, HOLDER_COUNT)]);
}

static void observe(author *a, weft_value word)
{
    weft_value scaled = with(a->b, WEFT_OP_MUL, weft_get(a->b, a->sum), 31);
    weft_set(a->b, a->sum, weft_binary(a->b, WEFT_OP_ADD, scaled, word));
}

static void link_nodes(author *a, weft_value from, weft_value to)
{
    weft_store_reference(a->b, address_of(a->b, the.heap), from, offsetof(cell, words), to, 0);
}

static weft_value load_root(weft_builder *b)
{
    return weft_load(b, WEFT_OP_LOAD, WEFT_REF, address_of(b, the.roots), 0, 0);
}

static weft_value new_node(author *a)
{
    weft_builder *b = a->b;
    weft_value made = weft_allocate(b, WEFT_REF, address_of(b, the.heap), weft_i64(b, NODE),
                                    weft_i64(b, sizeof(cell) + 2 * sizeof(uint64_t)));
    link_nodes(a, made, load_root(b));
    return made;
}

/* Changes what has escaped, behind the compiler's back. */
static int64_t meddle(int64_t amount)
{
    weft_heap_collect(the.heap, WEFT_COLLECT_MINOR);
    cell *linked = (cell *)(uintptr_t)root(0)->words[0];
    linked->name += (uint64_t)amount;
    return (int64_t)(root(0)->name++ ^ linked->name);
}

static void draw_statements(author *a, uint32_t depth);

/* NOLINTNEXTLINE(misc-no-recursion): it is a few levels deep */
static void draw_nested(author *a, uint32_t depth)
{
    weft_builder *b = a->b;
    weft_block body = new_block(b);
    weft_block done = new_block(b);
    weft_variable turns = weft_variable_new(b, WEFT_I64);
    weft_set(b, turns, with(b, WEFT_OP_AND, with(b, WEFT_OP_SHR_U, weft_get(b, a->sum), 2), 3));
    weft_branch(b, with(b, WEFT_OP_NE, weft_get(b, turns), 0), body, done);
    weft_begin(b, body);
    draw_statements(a, depth + 1);
    weft_set(b, turns, with(b, WEFT_OP_SUB, weft_get(b, turns), 1));
    weft_value again = below(a, 2) ? with(b, WEFT_OP_NE, weft_get(b, turns), 0) : weft_i32(b, 0);
    weft_branch(b, again, body, done);
    weft_begin(b, done);
}

static void draw_escape(author *a)
{
    weft_builder *b = a->b;
    weft_value node = any_node(a);
    if (below(a, 2))
        weft_store(b, WEFT_OP_STORE, address_of(b, the.roots), 0, node, 0);
    else
        observe(a, weft_unary(b, WEFT_OP_EXTEND_U, weft_binary(b, WEFT_OP_EQ, node, any_node(a))));
}

static void touch_name(author *a, weft_value node)
{
    weft_builder *b = a->b;
    uint32_t access = below(a, 2) ? WEFT_MAY_FAULT : 0;
    if (below(a, 2))
        observe(a, weft_load(b, WEFT_OP_LOAD, WEFT_I64, node, offsetof(cell, name), access));
    else
        weft_store(b, below(a, 8) ? WEFT_OP_STORE : WEFT_OP_STORE16, node, offsetof(cell, name),
                   below(a, 3) ? weft_get(b, a->sum) : weft_i64(b, 0), access);
}

/* A node that escapes only in a cold arm, which may come round again; some are used after that. */
static void draw_rare_escape(author *a)
{
    weft_builder *b = a->b;
    weft_value node = new_node(a);
    weft_block arms[] = {cold_block(b), new_block(b)};
    weft_block done = new_block(b);
    for (uint32_t count = below(a, 3); count > 0; count--)
        touch_name(a, below(a, 3) ? node : any_node(a));
    weft_branch(b, with(b, WEFT_OP_EQ, with(b, WEFT_OP_AND, weft_get(b, a->sum), 4), 0), arms[0],
                arms[1]);

    weft_begin(b, arms[0]);
    touch_name(a, node);
    weft_store(b, WEFT_OP_STORE, address_of(b, the.roots), 0, node, 0);
    observe(a, call_helper(b, meddle, weft_get(b, a->sum)));
    touch_name(a, node);
    weft_value sum = weft_get(b, a->sum);
    weft_value again = with(b, WEFT_OP_EQ, with(b, WEFT_OP_AND, sum, 0x300), 0x100);
    weft_branch(b, below(a, 4) ? weft_i32(b, 0) : again, arms[0], below(a, 4) ? done : arms[1]);

    weft_begin(b, arms[1]);
    touch_name(a, node);
    weft_jump(b, done, NULL);
    weft_begin(b, done);
    if (below(a, 4) == 0)
        touch_name(a, node);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void draw_statement(author *a, uint32_t depth)
{
    weft_builder *b = a->b;
    weft_variable holder = a->holders[below(a, HOLDER_COUNT)];
    weft_value node = any_node(a);
    switch (below(a, 12)) {
    case 0:
        weft_set(b, holder, below(a, 4) ? new_node(a) : node);
        break;
    case 1:
    case 2:
        weft_store(b, below(a, 8) ? WEFT_OP_STORE : WEFT_OP_STORE16, node, offsetof(cell, name),
                   weft_get(b, a->sum), 0);
        break;
    case 3:
        link_nodes(a, node, weft_get(b, holder));
        break;
    case 4:
        weft_set(b, holder, weft_load(b, WEFT_OP_LOAD, WEFT_REF, node, offsetof(cell, words), 0));
        break;
    case 5:
        observe(a, call_helper(b, meddle, weft_get(b, a->sum)));
        break;
    case 6:
        if (depth < DEEPEST)
            draw_nested(a, depth);
        break;
    case 7:
        draw_rare_escape(a);
        break;
    case 8:
        touch_name(a, node);
        break;
    default:
        observe(a, weft_load(b, WEFT_OP_LOAD, WEFT_I64, node, offsetof(cell, name), 0));
    }
    if (below(a, a->tameness) == 0)
        draw_escape(a);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void draw_statements(author *a, uint32_t depth)
{
    for (uint32_t count = 2 + below(a, depth ? 5 : 14); count > 0; count--)
        draw_statement(a, depth);
}

static void build_program(weft_builder *b, void *seed)
{
    author a = {b, {(uintptr_t)seed}, .sum = weft_variable_new(b, WEFT_I64)};
    a.tameness = 4U << below(&a, 4);
    weft_set(b, a.sum, weft_parameter(b, 0));
    for (uint32_t i = 0; i < HOLDER_COUNT; i++) {
        a.holders[i] = weft_variable_new(b, WEFT_REF);
        weft_set(b, a.holders[i], new_node(&a));
    }
    draw_statements(&a, 0);
    finish(b, call_helper(b, meddle, weft_get(b, a.sum)));
}

static uint64_t outcome_of(uint64_t seed, const setting *chosen)
{
    reopen_engine(chosen);
    weft_function *program = declare("program", build_program, (void *)(uintptr_t)seed);
    put(make_root(0, NODE, 2), 0, 0);
    put(root(0), 0, the.roots[0]);
    uint64_t outcome = 0;
    for (int64_t input = 0; input < INPUTS; input++)
        outcome = outcome * 3 + (uint64_t)run(program, input * 1237 + 5);
    return outcome;
}

static void objects_that_are_replaced_change_no_result(void **state)
{
    (void)state;
    weft_heap_set_checking(the.heap, count_missing_barrier);
    seed_range seeds = chosen_seeds(DEFAULT_SEEDS);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        weft_heap_set_stress(the.heap, seed % 4 ? WEFT_COLLECT_NONE : WEFT_COLLECT_MINOR);
        uint64_t expected = outcome_of(seed, QUICK);
        if (outcome_of(seed, OPTIMIZED) != expected || outcome_of(seed, STRESSED) != expected)
            fail_msg("seed %" PRIu64, seed);
    }
    assert_int_equal(the.missing_barriers, 0);
}

static int close_both(void **state)
{
    close_engine(state);
    return close_world(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(objects_that_are_replaced_change_no_result, open_world,
                                        close_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
