/* Turns variables into SSA values and block parameters.
 *
 *         set $i, 0                      jump loop(0)
 *         set $n, %count             loop(%i):
 *     loop:                    ==>       %j = add %i, 1
 *         %j = add (get $i), 1           branch (lt %j, %count), again, done
 *         set $i, %j                 again:
 *         branch (lt %j, get $n), ...    jump loop(%j)
 *
 * $i becomes a parameter of `loop`, because two different sets reach that block. $n does not,
 * because only one does. Giving every merge a parameter for every variable would be right too, but
 * takes blocks times variables, and generated code has many thousands of each.
 *
 * So a variable becomes a parameter only of those blocks of its iterated dominance frontier at
 * which it is live. They are found as by Sreedhar and Gao, "A Linear Time Algorithm for Placing
 * Phi-nodes" (1995), but by a walk that keeps within the variable's life. Once the lives add up to
 * more than a budget, the long-lived variables that remain stay in the frame. */
#include "base/heap.h"
#include "opt/copy.h"
#include "opt/passes.h"

enum { BUDGET_BASE = 1 << 18, BUDGET_PER_INSTRUCTION = 32, BUDGET_PER_VARIABLE = 32 }; /* edges */

/* Each is the latest variable of which that holds. */
typedef struct block_marks {
    variable_id is_set;
    variable_id is_live;
    variable_id is_visited;
    variable_id is_parameter;
} block_marks;

typedef struct placer {
    const function *fn;
    const analysis *facts;
    adjacency setters; /* by variable, the blocks */
    adjacency readers; /* likewise, those that get it before they set it */
    block_marks *marks;
    index_vector work;
    heap roots;
    pair_vector parameters; /* of a block and a variable */
    int64_t budget;
} placer;

static void find_mentions(placer *p)
{
    const function *fn = p->fn;
    block_id *last_mentioned = arena_unset(fn->memory, block_id, fn->variable_types.count);
    pair_vector sets = {0};
    pair_vector gets = {0};
    for (uint32_t i = 0; i < p->facts->order.count; i++) {
        block_id id = p->facts->order.reverse_postorder[i];
        for (value_id value = block_at(fn, id)->first; value < block_at(fn, id)->end; value++) {
            const instruction *ins = instruction_at(fn, value);
            if (ins->op == WEFT_OP_SET)
                vector_push(fn->memory, &sets, (index_pair){ins->immediate, id});
            else if (ins->op != WEFT_OP_GET)
                continue;
            else if (last_mentioned[ins->immediate] != id)
                vector_push(fn->memory, &gets, (index_pair){ins->immediate, id});
            last_mentioned[ins->immediate] = id;
        }
    }
    p->setters = adjacency_from_pairs(fn->memory, fn->variable_types.count, &sets);
    p->readers = adjacency_from_pairs(fn->memory, fn->variable_types.count, &gets);
}

/* Marks the blocks at whose start the variable is live. Returns false if the budget runs out. */
static bool mark_life(placer *p, variable_id variable)
{
    const graph *flow = &p->facts->flow;
    p->work.count = 0;
    for_each_neighbour (id, p->readers, variable) {
        p->marks[id].is_live = variable;
        vector_push(p->fn->memory, &p->work, id);
    }
    p->budget = MAX(p->budget, BUDGET_PER_VARIABLE);
    /* Placing will scan the edges out of each setter, which counts where that is a switch. */
    for_each_neighbour (id, p->setters, variable)
        p->budget -= adjacency_count(flow->successors, id) / 4;
    while (p->work.count > 0) {
        block_id id = vector_pop(&p->work);
        p->budget -=
            adjacency_count(flow->predecessors, id) + adjacency_count(flow->successors, id) / 2;
        if (p->budget < 0)
            return false;
        for_each_neighbour (predecessor, flow->predecessors, id) {
            block_marks *marks = &p->marks[predecessor];
            if (marks->is_live != variable && marks->is_set != variable) {
                marks->is_live = variable;
                vector_push(p->fn->memory, &p->work, predecessor);
            }
        }
    }
    return true;
}

static bool is_live_out(const placer *p, block_id id, variable_id variable)
{
    for_each_neighbour (successor, p->facts->flow.successors, id)
        if (p->marks[successor].is_live == variable)
            return true;
    return false;
}

static void add_root(placer *p, block_id id, variable_id variable)
{
    if (p->marks[id].is_visited != variable)
        heap_push(p->fn->memory, &p->roots, p->facts->dominators.depth[id], id);
    p->marks[id].is_visited = variable;
}

/* Follows the value that `root` gives the variable, to the blocks that `root` does not dominate. */
static void flood(placer *p, block_id root, variable_id variable)
{
    const uint32_t *depth = p->facts->dominators.depth;
    vector_push(p->fn->memory, &p->work, root);
    while (p->work.count > 0) {
        block_id id = vector_pop(&p->work);
        for_each_neighbour (successor, p->facts->flow.successors, id) {
            block_marks *marks = &p->marks[successor];
            if (marks->is_live != variable || marks->is_parameter == variable)
                continue;
            if (depth[successor] <= depth[root]) {
                marks->is_parameter = variable;
                vector_push(p->fn->memory, &p->parameters, (index_pair){successor, variable});
                add_root(p, successor, variable);
            } else if (marks->is_visited != variable) {
                marks->is_visited = variable;
                vector_push(p->fn->memory, &p->work, successor);
            }
        }
    }
}

static bool place_parameters(placer *p, variable_id variable)
{
    bool is_set_past_entry = false;
    for_each_neighbour (id, p->setters, variable) {
        p->marks[id].is_set = variable;
        is_set_past_entry |= id != ENTRY_BLOCK;
    }
    if (!is_set_past_entry || adjacency_count(p->readers, variable) == 0)
        return true;
    if (!mark_life(p, variable))
        return false;
    for_each_neighbour (id, p->setters, variable)
        if (is_live_out(p, id, variable))
            add_root(p, id, variable);
    while (p->roots.count > 0)
        flood(p, heap_pop(&p->roots).index, variable);
    return true;
}

/* ---- Renaming ---- */

typedef struct shadowed {
    variable_id variable;
    value_id value;
    block_id block; /* whose subtree of the dominator tree hides it */
} shadowed;

typedef struct renamer {
    copier c;
    value_id *values; /* by variable; NO_VALUE for one that stays in the frame */
    VECTOR(shadowed) hidden;
} renamer;

static void rename_variable(renamer *r, variable_id variable, value_id value)
{
    vector_push(r->c.b->memory, &r->hidden, (shadowed){variable, r->values[variable], r->c.block});
    r->values[variable] = value;
}

static void rename_block(renamer *r)
{
    copier *c = &r->c;
    while (r->hidden.count > 0 &&
           !dominates(&c->facts->dominators, vector_last(&r->hidden).block, c->block)) {
        shadowed older = vector_pop(&r->hidden);
        r->values[older.variable] = older.value;
    }
    const value_id *added = c->parameters + block_at(c->from, c->block)->parameters.count;
    for_each_neighbour (variable, c->added, c->block)
        rename_variable(r, variable, *added++);

    for_each_instruction (value, c->from, c->block) {
        const instruction *ins = instruction_at(c->from, value);
        if (ins->op == WEFT_OP_GET && r->values[ins->immediate])
            c->values[value] = r->values[ins->immediate];
        else if (ins->op == WEFT_OP_SET && r->values[ins->immediate])
            rename_variable(r, ins->immediate, copy_of(c, ins->operands[0]));
        else
            copy_instruction(c, value);
    }
}

function *promote_variables(function *fn)
{
    uint32_t count = fn->variable_types.count;
    if (count == 0)
        return fn;
    placer p = {
        .fn = fn,
        .facts = known_facts(fn),
        .marks = arena_unset(fn->memory, block_marks, fn->blocks.count),
        .budget = BUDGET_BASE + (int64_t)BUDGET_PER_INSTRUCTION * fn->code.count,
    };
    find_mentions(&p);

    renamer r = {copier_new(fn), .values = arena_zeroed(fn->memory, value_id, count)};
    bool promotes_all = true;
    for (variable_id variable = 0; variable < count; variable++) {
        if (place_parameters(&p, variable))
            r.values[variable] = build_constant(r.c.b, fn->variable_types.items[variable], 0);
        else
            promotes_all = false;
    }
    r.c.added = adjacency_from_pairs(fn->memory, fn->blocks.count, &p.parameters);
    r.c.variables = r.values;
    while (copy_next_block(&r.c))
        rename_block(&r);
    if (promotes_all)
        r.c.b->fn->variable_types.count = 0;
    return r.c.b->fn;
}
