/* Draws tests that say something of each other: a few integers and their near relatives are
 * compared again and again, with each other and with the edges of their type. Each outcome is
 * observed, so a test that is wrongly decided shows. */
#include "generator.h"

enum { RELATIVE_LIMIT = 8, MOST_TURNS = 5 };

typedef struct family {
    weft_type type;
    weft_value members[RELATIVE_LIMIT];
    uint32_t count;
} family;

/* Near zero, or near the least or the greatest signed integer. */
static weft_value draw_edge_constant(generator *g, weft_type type)
{
    uint64_t middle = one_in(g, 4) ? type_mask(type) / 2 + 1 : 0;
    return weft_constant(g->b, type, middle + below(g, 7) - 3);
}

static weft_value draw_member(generator *g, const family *of)
{
    return of->members[below(g, of->count)];
}

static weft_value draw_operand(generator *g, const family *of)
{
    return one_in(g, 3) ? draw_edge_constant(g, of->type) : draw_member(g, of);
}

static weft_op draw_comparison(generator *g)
{
    static const weft_op ops[] = {
#define X(number, name, ...) WEFT_OP_##name,
        WEFT_INTEGER_COMPARISON_OPERATIONS(X)
#undef X
    };
    return ops[below(g, COUNT_OF(ops))];
}

static void draw_relative(generator *g, family *of)
{
    static const weft_op ops[] = {
        WEFT_OP_ADD,   WEFT_OP_ADD,   WEFT_OP_ADD,   WEFT_OP_SUB,   WEFT_OP_MUL,    WEFT_OP_AND,
        WEFT_OP_AND,   WEFT_OP_OR,    WEFT_OP_XOR,   WEFT_OP_SHL,   WEFT_OP_SHR_S,  WEFT_OP_SHR_U,
        WEFT_OP_REM_U, WEFT_OP_REM_S, WEFT_OP_DIV_U, WEFT_OP_DIV_S, WEFT_OP_SELECT, WEFT_OP_SELECT};
    weft_op op = ops[below(g, COUNT_OF(ops))];
    weft_value first = draw_member(g, of);
    weft_value second = one_in(g, 2) ? draw_edge_constant(g, of->type) : draw_member(g, of);
    if (class_of(op) == CLASS_DIVISION)
        second = with_constant(g, WEFT_OP_OR, of->type, second, 1);
    uint32_t place = of->count < RELATIVE_LIMIT ? of->count++ : below(g, RELATIVE_LIMIT);
    if (op == WEFT_OP_SELECT) {
        weft_value picks = weft_binary(g->b, draw_comparison(g), first, second);
        if (one_in(g, 2))
            SWAP(first, second);
        of->members[place] = weft_ternary(g->b, op, first, second, picks);
    } else {
        of->members[place] = weft_binary(g->b, op, first, second);
    }
    if (of->type == WEFT_I32)
        observe(g, WEFT_I64, weft_unary(g->b, WEFT_OP_EXTEND_S, of->members[place]));
}

static weft_value draw_test(generator *g, const family *of)
{
    static const weft_op ops[] = {
#define X(number, name, ...) WEFT_OP_##name,
        WEFT_INTEGER_COMPARISON_OPERATIONS(X) WEFT_OVERFLOW_OPERATIONS(X)
#undef X
    };
    weft_op op = ops[below(g, COUNT_OF(ops))];
    weft_value first = draw_member(g, of);
    return weft_binary(g->b, op, first, draw_operand(g, of));
}

/* Small numbers, so that the members are often equal or next to each other. */
static family draw_family(generator *g)
{
    family made = {.type = one_in(g, 3) ? WEFT_I64 : WEFT_I32};
    for (made.count = 0; made.count < 2 || (made.count < 3 && one_in(g, 2)); made.count++) {
        weft_value few = with_constant(g, WEFT_OP_AND, made.type, draw_value(g, made.type), 3);
        weft_value near = weft_binary(g->b, WEFT_OP_ADD, few, draw_edge_constant(g, made.type));
        /* This is the complement, by a way that hides its range. */
        weft_value hidden = with_constant(g, WEFT_OP_ROTL, made.type, near, 8);
        hidden = with_constant(g, WEFT_OP_XOR, made.type, hidden, UINT64_MAX);
        hidden = with_constant(g, WEFT_OP_ROTR, made.type, hidden, 8);
        made.members[made.count] = one_in(g, 4) ? near : hidden;
    }
    return made;
}

/* A trap that never comes, since the pass looks only at functions with such a guard. */
static void draw_idle_guard(generator *g, const family *of)
{
    weft_value low =
        with_constant(g, WEFT_OP_ROTR, of->type,
                      with_constant(g, WEFT_OP_SHL, of->type, draw_member(g, of), 1), 1);
    weft_trap_if(g->b, with_constant(g, WEFT_OP_LT_S, of->type, low, 0), WEFT_TRAP_USER);
}

/* NOLINTNEXTLINE(misc-no-recursion): it is a few levels deep */
static void draw_tree_of_tests(generator *g, family members, uint32_t depth)
{
    if (one_in(g, 2))
        draw_relative(g, &members);
    if (has(g, HAS_TRAPS) && one_in(g, 40))
        weft_trap_if(g->b, draw_test(g, &members), WEFT_TRAP_USER + 1);
    weft_block join = weft_block_new(g->b, NULL, 0);
    weft_block arms[] = {weft_block_new(g->b, NULL, 0), weft_block_new(g->b, NULL, 0)};
    weft_value test = draw_test(g, &members);
    if (one_in(g, 5)) {
        weft_op joint = one_in(g, 2) ? WEFT_OP_AND : WEFT_OP_OR;
        test = weft_binary(g->b, joint, test, draw_test(g, &members));
    }
    weft_branch(g->b, test, arms[0], arms[1]);
    for (uint32_t i = 0; i < COUNT_OF(arms); i++) {
        weft_begin(g->b, arms[i]);
        observe(g, WEFT_I32, weft_i32(g->b, (int32_t)(2 * depth + i)));
        if (depth > 0)
            draw_tree_of_tests(g, members, depth - 1);
        weft_jump(g->b, join, NULL);
    }
    weft_begin(g->b, join);
}

void draw_related_tests(generator *g)
{
    family members = draw_family(g);
    draw_idle_guard(g, &members);
    draw_tree_of_tests(g, members, 1 + below(g, 3));
}

/* A counter moves by a small step while a test of it, or of its next value, holds. It may well wrap
 * round, so fuel ends the loop. */
void draw_stepping_loop(generator *g)
{
    family members = draw_family(g);
    draw_idle_guard(g, &members);
    weft_block header = weft_block_new(g->b, (weft_type[]){members.type, WEFT_I32}, 2);
    weft_block body = weft_block_new(g->b, NULL, 0);
    weft_block latch = weft_block_new(g->b, NULL, 0);
    weft_block done = weft_block_new(g->b, NULL, 0);
    weft_value start = draw_operand(g, &members);
    weft_value limit = draw_operand(g, &members);
    if (one_in(g, 2)) {
        weft_block entering = weft_block_new(g->b, NULL, 0);
        weft_branch(g->b, weft_binary(g->b, draw_comparison(g), start, limit), entering, done);
        weft_begin(g->b, entering);
    }
    weft_jump(g->b, header, (weft_value[]){start, weft_i32(g->b, MOST_TURNS)});

    weft_begin(g->b, header);
    weft_value counter = weft_block_parameter(g->b, header, 0);
    weft_value step = weft_constant(g->b, members.type, below(g, 5) - UINT64_C(2));
    static const weft_op tests[] = {WEFT_OP_LT_S, WEFT_OP_LE_S, WEFT_OP_GT_S,         WEFT_OP_GE_S,
                                    WEFT_OP_LT_U, WEFT_OP_NE,   WEFT_OP_ADD_OVERFLOWS};
    weft_op test = tests[below(g, COUNT_OF(tests))];
    bool leaves = test == WEFT_OP_ADD_OVERFLOWS;
    members.members[members.count++] = counter;
    members.members[members.count++] = limit;
    bool tests_last = !leaves && one_in(g, 2);
    if (tests_last)
        draw_tree_of_tests(g, members, below(g, 2));
    weft_value tested = tests_last ? weft_binary(g->b, WEFT_OP_ADD, counter, step) : counter;
    weft_value holds = weft_binary(g->b, test, tested, leaves ? step : limit);
    weft_branch(g->b, holds, leaves ? done : body, leaves ? body : done);

    weft_begin(g->b, body);
    members.members[members.count++] = counter;
    draw_tree_of_tests(g, members, below(g, 2));
    weft_value fuel =
        with_constant(g, WEFT_OP_SUB, WEFT_I32, weft_block_parameter(g->b, header, 1), 1);
    weft_branch(g->b, fuel, latch, done);
    weft_begin(g->b, latch);
    weft_jump(g->b, header, (weft_value[]){weft_binary(g->b, WEFT_OP_ADD, counter, step), fuel});
    weft_begin(g->b, done);
}
