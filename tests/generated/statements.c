/* Draws the code of a block. Some statements nest others, in the shapes that front ends make. */
#include "generator.h"

enum { HELD_LIMIT = 40, CARRIED_LIMIT = 6 };

static void draw_arithmetic(generator *g)
{
    weft_type type = draw_type(g);
    remember(g, type, draw_expression(g, type));
}

static void draw_reading(generator *g)
{
    weft_type type = draw_type(g);
    remember(g, type, draw_load(g, type));
}

static void draw_get(generator *g)
{
    uint32_t index = below(g, g->variable_count);
    remember(g, g->variable_types[index], weft_get(g->b, g->variables[index]));
}

static void draw_set(generator *g)
{
    uint32_t index = below(g, g->variable_count);
    weft_set(g->b, g->variables[index], draw_value(g, g->variable_types[index]));
}

static void draw_trap(generator *g)
{
    weft_value condition = one_in(g, 8) ? draw_condition(g) : draw_rare_condition(g);
    weft_trap_if(g->b, condition, WEFT_TRAP_USER + below(g, 3));
}

static void draw_nested(generator *g)
{
    g->nesting++;
    draw_statements(g);
    g->nesting--;
}

/* Keeps more values alive than there are registers, across whatever comes. */
static void draw_pressure(generator *g)
{
    typed_value held[HELD_LIMIT];
    uint32_t count = 8 + below(g, HELD_LIMIT - 8);
    uint32_t odds_of_change = one_in(g, 2) ? 1 : HELD_LIMIT;
    weft_type type = draw_type(g);
    for (uint32_t i = 0; i < count; i++) {
        type = one_in(g, odds_of_change) ? draw_type(g) : type;
        held[i] = (typed_value){one_in(g, 3) ? draw_load(g, type) : draw_expression(g, type), type};
        remember(g, type, held[i].value);
    }
    draw_nested(g);
    for (uint32_t i = 0; i < count; i++)
        observe(g, held[i].type, held[i].value);
}

void draw_branch(generator *g, weft_value condition, weft_block if_true, weft_block if_false)
{
    if (one_in(g, 4))
        weft_branch_likely(g->b, condition, if_true, if_false, (float)below(g, 5) / 4);
    else
        weft_branch(g->b, condition, if_true, if_false);
}

typedef struct junction {
    weft_block block;
    weft_type types[CARRIED_LIMIT];
    uint32_t count;
} junction;

/* The first parameter is an i32. */
static junction draw_junction(generator *g)
{
    junction meeting = {.types = {WEFT_I32}, .count = 1 + below(g, CARRIED_LIMIT)};
    for (uint32_t i = 1; i < meeting.count; i++)
        meeting.types[i] = draw_type(g);
    meeting.block = weft_block_new(g->b, meeting.types, meeting.count);
    return meeting;
}

static void draw_jump(generator *g, const junction *meeting, weft_value first)
{
    weft_value arguments[CARRIED_LIMIT] = {first};
    draw_values(g, meeting->types + 1, meeting->count - 1, arguments + 1);
    weft_jump(g->b, meeting->block, arguments);
}

static void begin_junction(generator *g, const junction *meeting)
{
    weft_begin(g->b, meeting->block);
    for (uint32_t i = 0; i < meeting->count; i++)
        remember(g, meeting->types[i], weft_block_parameter(g->b, meeting->block, i));
}

static void draw_diamond(generator *g)
{
    junction merge = draw_junction(g);
    weft_block arms[2];
    for (uint32_t i = 0; i < 2; i++)
        arms[i] = weft_block_new(g->b, NULL, 0);
    draw_branch(g, draw_condition(g), arms[0], arms[1]);

    uint32_t outer_count = g->scope.count;
    for (uint32_t i = 0; i < 2; i++) {
        weft_begin(g->b, arms[i]);
        if (one_in(g, 2))
            draw_nested(g);
        else if (one_in(g, 2))
            draw_arithmetic(g);
        draw_jump(g, &merge, draw_value(g, WEFT_I32));
        g->scope.count = outer_count;
    }
    begin_junction(g, &merge);
}

/* Counts to at most 3, and tests before its body or after it. */
static void draw_counted_loop(generator *g)
{
    weft_value limit = with_constant(g, WEFT_OP_AND, WEFT_I32, draw_value(g, WEFT_I32), 3);
    junction header = draw_junction(g);
    weft_block again = weft_block_new(g->b, NULL, 0);
    weft_block done = weft_block_new(g->b, NULL, 0);
    draw_jump(g, &header, weft_i32(g->b, 0));

    begin_junction(g, &header);
    weft_value index = weft_block_parameter(g->b, header.block, 0);
    bool tests_first = one_in(g, 2);
    if (!tests_first)
        draw_nested(g);
    weft_value next = with_constant(g, WEFT_OP_ADD, WEFT_I32, index, 1);
    draw_branch(g, weft_binary(g->b, WEFT_OP_LE_S, next, limit), again, done);

    uint32_t outer_count = g->scope.count;
    weft_begin(g->b, again);
    if (tests_first)
        draw_nested(g);
    draw_jump(g, &header, next);
    g->scope.count = outer_count;
    weft_begin(g->b, done);
}

static const struct {
    void (*draw)(generator *g);
    uint32_t weight; /* out of WEIGHT_LIMIT */
    feature needs;
    bool nests;
} statements[] = {
    {draw_arithmetic, 20, 0, false},
    {draw_get, 8, 0, false},
    {draw_set, 8, 0, false},
    {draw_reading, 8, HAS_MEMORY, false},
    {draw_store, 8, HAS_MEMORY, false},
    {draw_update, 3, HAS_MEMORY, false},
    {draw_masked, 3, HAS_MEMORY | HAS_VECTORS, false},
    {draw_atomic, 1, HAS_ATOMICS, false},
    {draw_call, 4, HAS_CALLS, false},
    {draw_c_call, 2, HAS_C_CALLS, false},
    {draw_trap, 1, HAS_TRAPS, false},
    {draw_pressure, 1, HAS_PRESSURE, true},
    {draw_diamond, 3, HAS_NESTING, true},
    {draw_counted_loop, 2, HAS_NESTING | HAS_LOOPS, true},
    {draw_neighbours, 3, HAS_MEMORY, false},
    {draw_record, 2, HAS_SLOTS, false},
    {draw_related_tests, 3, 0, false},
    {draw_stepping_loop, 2, HAS_LOOPS, false},
    {draw_guarded_loop, 2, HAS_TRAPS | HAS_LOOPS, false},
};

enum { WEIGHT_LIMIT = 20 };

static void draw_statement(generator *g)
{
    weft_set_position(g->b, ++g->position);
    for (;;) {
        uint32_t index = below(g, COUNT_OF(statements));
        bool fits = !statements[index].nests || g->nesting + 1 < NESTING_LIMIT;
        if (below(g, WEIGHT_LIMIT) < statements[index].weight && fits &&
            has(g, statements[index].needs)) {
            statements[index].draw(g);
            return;
        }
    }
}

/* Some values are left unobserved, to be dead or to have a single user. */
static void draw_sequence(generator *g)
{
    uint32_t first = g->scope.count;
    for (uint32_t count = below(g, 4 + g->program->size); count; count--)
        draw_part(g, draw_statement);
    for (uint32_t i = first; i < g->scope.count; i++) {
        if (!one_in(g, 3) && draw_part(g, NULL))
            observe(g, g->scope.items[i].type, g->scope.items[i].value);
    }
}

void draw_statements(generator *g)
{
    draw_part(g, draw_sequence);
}
