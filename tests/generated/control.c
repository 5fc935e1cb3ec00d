/* Draws a function's control-flow graph, and then fills its nodes.
 *
 * Every node has an edge from an earlier one, so all are reached, and dominators have lower
 * numbers. An edge to a node that is no later than its source burns fuel, and leaves the function
 * when there is none. `state` is a variable that edges set to constants and that switches test,
 * as an interpreter's or a Go program's dispatch does. */
#include "generator.h"

enum { NODE_LIMIT = 32, EDGE_LIMIT = 5, NODE_PARAMETER_LIMIT = 20, CASE_LIMIT = 12, FUEL = 12 };

typedef struct node {
    uint64_t seed;
    weft_block block;
    uint32_t parameter_count;
    weft_type parameters[NODE_PARAMETER_LIMIT];
    uint32_t edge_count;
    uint32_t targets[EDGE_LIMIT];
    uint64_t dominators; /* a set of nodes, without this one */
    scope scope;         /* at its end */
} node;

typedef struct plan {
    node nodes[NODE_LIMIT];
    uint32_t count;
    weft_block exit;
    weft_variable fuel;
    weft_variable state;
} plan;

static uint64_t singleton(uint32_t index)
{
    return UINT64_C(1) << index;
}

static void find_dominators(plan *p)
{
    for (uint32_t i = 1; i < p->count; i++)
        p->nodes[i].dominators = singleton(i) - 1;
    for (uint32_t round = 0; round < p->count; round++) {
        for (uint32_t i = 0; i < p->count; i++) {
            for (uint32_t k = 0; k < p->nodes[i].edge_count; k++)
                p->nodes[p->nodes[i].targets[k]].dominators &=
                    p->nodes[i].dominators | singleton(i);
        }
    }
}

static void add_edge(node *source, uint32_t target)
{
    if (source->edge_count < EDGE_LIMIT)
        source->targets[source->edge_count++] = target;
}

static void draw_forward_edges(generator *g, plan *p)
{
    uint32_t limit = has(g, HAS_SWITCHES) ? EDGE_LIMIT : 2;
    for (uint32_t i = 1; i < p->count; i++) {
        node *parent = &p->nodes[i - 1 - below(g, MIN(i, 3))];
        add_edge(parent->edge_count < limit ? parent : &p->nodes[i - 1], i);
    }
    for (uint32_t i = 0; i + 1 < p->count; i++) {
        node *source = &p->nodes[i];
        while (source->edge_count < limit && below(g, 8) < (source->edge_count ? 2U : 7U))
            add_edge(source, i + 1 + below(g, MIN(p->count - i - 1, 4)));
    }
}

/* An edge to a dominator changes no dominance, and keeps the graph reducible. */
static void draw_back_edges(generator *g, plan *p)
{
    for (uint32_t i = 0; i < p->count; i++) {
        node *source = &p->nodes[i];
        uint32_t target = below(g, i + 1);
        bool is_natural = (source->dominators | singleton(i)) & singleton(target);
        if (one_in(g, 2) && (is_natural || has(g, HAS_IRREDUCIBLE_LOOPS)) &&
            (source->edge_count < 2 || has(g, HAS_SWITCHES)))
            add_edge(source, target);
    }
}

static void draw_graph(generator *g, plan *p)
{
    p->count = 1 + below(g, MIN(NODE_LIMIT, 3 * g->program->size + 1));
    draw_forward_edges(g, p);
    find_dominators(p);
    if (has(g, HAS_LOOPS))
        draw_back_edges(g, p);
    find_dominators(p);

    for (node *made = p->nodes; made < p->nodes + p->count; made++) {
        made->seed = random_next(&g->random);
        bool is_crowded = has(g, HAS_PRESSURE) && one_in(g, 6);
        made->parameter_count = one_in(g, 2) ? 0 : below(g, is_crowded ? NODE_PARAMETER_LIMIT : 4);
        for (uint32_t i = 0; i < made->parameter_count; i++)
            made->parameters[i] = draw_type(g);
        made->block = weft_block_new(g->b, made->parameters, made->parameter_count);
        if (one_in(g, 8))
            weft_block_set_cold(g->b, made->block);
    }
}

static void burn_fuel(generator *g, const plan *p)
{
    weft_block onward = weft_block_new(g->b, NULL, 0);
    weft_value left = with_constant(g, WEFT_OP_SUB, WEFT_I32, weft_get(g->b, p->fuel), 1);
    weft_set(g->b, p->fuel, left);
    draw_branch(g, left, onward, p->exit);
    weft_begin(g->b, onward);
}

static void draw_edge(generator *g, const plan *p, uint32_t source, uint32_t target)
{
    if (target <= source)
        burn_fuel(g, p);
    if (one_in(g, 2))
        weft_set(g->b, p->state, weft_i32(g->b, (int32_t)below(g, 4)));
    weft_value arguments[NODE_PARAMETER_LIMIT];
    draw_values(g, p->nodes[target].parameters, p->nodes[target].parameter_count, arguments);
    weft_jump(g->b, p->nodes[target].block, arguments);
}

static void draw_switch(generator *g, weft_value index, const weft_block *blocks, uint32_t count)
{
    weft_block cases[CASE_LIMIT];
    uint32_t case_count = count - 1 + below(g, CASE_LIMIT - count);
    for (uint32_t i = 0; i < case_count; i++)
        cases[i] = blocks[i + 1 < count ? i + 1 : below(g, count)];
    weft_switch(g->b, index, cases, case_count, blocks[0]);
}

static void draw_fork(generator *g, const plan *p, uint32_t index)
{
    const node *source = &p->nodes[index];
    weft_block blocks[EDGE_LIMIT] = {0};
    bool is_direct[EDGE_LIMIT];
    for (uint32_t i = 0; i < source->edge_count; i++) {
        const node *target = &p->nodes[source->targets[i]];
        is_direct[i] = target > source && !target->parameter_count && !one_in(g, 3);
        blocks[i] = is_direct[i] ? target->block : weft_block_new(g->b, NULL, 0);
    }

    bool tests_state = one_in(g, 3);
    weft_value state = tests_state ? weft_get(g->b, p->state) : draw_value(g, WEFT_I32);
    if (source->edge_count > 2 || (has(g, HAS_SWITCHES) && one_in(g, 4))) {
        if (!tests_state && !one_in(g, 4))
            state = with_constant(g, WEFT_OP_AND, WEFT_I32, state, 7);
        draw_switch(g, state, blocks, source->edge_count);
    } else {
        weft_value condition = tests_state
                                   ? with_constant(g, WEFT_OP_EQ, WEFT_I32, state, below(g, 3))
                                   : draw_condition(g);
        draw_branch(g, condition, blocks[0], blocks[1]);
    }

    for (uint32_t i = 0; i < source->edge_count; i++) {
        if (!is_direct[i]) {
            weft_begin(g->b, blocks[i]);
            draw_edge(g, p, index, source->targets[i]);
        }
    }
}

static void draw_return(generator *g)
{
    const routine *self = g->routine;
    weft_value results[RESULT_LIMIT];
    for (uint32_t i = 0; i < self->result_count; i++)
        results[i] = settled(g, self->results[i], draw_value(g, self->results[i]));
    weft_return(g->b, results);
}

static void draw_ending(generator *g)
{
    for (uint32_t i = 0; i < g->variable_count; i++) {
        if (!one_in(g, 4) && draw_part(g, NULL))
            observe(g, g->variable_types[i], weft_get(g->b, g->variables[i]));
    }
    publish_checksum(g);
    if (has(g, HAS_TRAPS) && one_in(g, 10))
        weft_trap(g->b, WEFT_TRAP_UNREACHABLE);
    else if (one_in(g, 2) || !draw_tail_call(g))
        draw_return(g);
}

static void draw_node(generator *g, plan *p, uint32_t index)
{
    node *filled = &p->nodes[index];
    g->random = (random_source){filled->seed};
    weft_begin(g->b, filled->block);
    for (uint32_t i = 0; i < filled->parameter_count; i++)
        remember(g, filled->parameters[i], weft_block_parameter(g->b, filled->block, i));
    if (!one_in(g, 5))
        draw_statements(g);
    filled->scope = g->scope;

    /* Without an edge, no value loses its dominance. */
    uint32_t kept = 0;
    for (uint32_t i = 0; i < filled->edge_count; i++) {
        if (draw_part(g, NULL))
            filled->targets[kept++] = filled->targets[i];
    }
    filled->edge_count = kept;
    if (kept == 0)
        draw_ending(g);
    else if (kept == 1)
        draw_edge(g, p, index, filled->targets[0]);
    else
        draw_fork(g, p, index);
}

/* Each after its dominators, whose values it may use, and otherwise in any order. */
static void draw_nodes(generator *g, plan *p)
{
    random_source order = g->random;
    draw_node(g, p, 0);
    for (uint64_t filled = 1; filled != singleton(p->count) - 1;) {
        uint32_t index = random_below(&order, p->count);
        uint64_t dominators = p->nodes[index].dominators;
        if (filled & singleton(index) || dominators & ~filled)
            continue;
        g->scope = p->nodes[63 - __builtin_clzll(dominators)].scope;
        draw_node(g, p, index);
        filled |= singleton(index);
    }
}

static void draw_variables(generator *g, plan *p)
{
    g->checksum = weft_variable_new(g->b, WEFT_I64);
    p->state = weft_variable_new(g->b, WEFT_I32);
    p->fuel = weft_variable_new(g->b, WEFT_I32);
    weft_set(g->b, p->fuel, weft_i32(g->b, FUEL));
    g->variable_count = 1 + below(g, has(g, HAS_PRESSURE) ? VARIABLE_LIMIT : 4);
    for (uint32_t i = 0; i < g->variable_count; i++) {
        g->variable_types[i] = draw_type(g);
        g->variables[i] = weft_variable_new(g->b, g->variable_types[i]);
        if (!one_in(g, 4))
            weft_set(g->b, g->variables[i], draw_value(g, g->variable_types[i]));
    }
}

static void draw_entry(generator *g, plan *p)
{
    for (uint32_t i = 0; i < g->routine->parameter_count; i++)
        remember(g, g->routine->parameters[i], weft_parameter(g->b, i));
    draw_slots(g);
    draw_variables(g, p);
    p->exit = weft_block_new(g->b, NULL, 0);
    if (!g->routine->is_leaf) {
        weft_block body = weft_block_new(g->b, NULL, 0);
        weft_branch(g->b, spend_call(g), p->exit, body);
        weft_begin(g->b, body);
    }
    weft_value arguments[NODE_PARAMETER_LIMIT];
    draw_values(g, p->nodes[0].parameters, p->nodes[0].parameter_count, arguments);
    weft_jump(g->b, p->nodes[0].block, arguments);
}

void generate_function(weft_builder *b, void *data)
{
    const routine *self = data;
    generator g = {.b = b, .program = self->program, .routine = self, .random = {self->seed}};
    plan *p = &(plan){0};
    draw_graph(&g, p);
    draw_entry(&g, p);
    scope at_entry = g.scope;
    draw_nodes(&g, p);

    g.scope = at_entry;
    weft_begin(b, p->exit);
    publish_checksum(&g);
    draw_return(&g);
}
