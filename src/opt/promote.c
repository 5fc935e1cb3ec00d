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
 * takes blocks times variables, and generated code has many thousands of each. placement.c decides
 * where parameters are needed, and a copy of the function then renames the variables. */
#include "opt/copy.h"
#include "opt/passes.h"
#include "opt/placement.h"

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
    placement placed = place_parameters(fn);
    renamer r = {copier_new(fn), .values = arena_zeroed(fn->memory, value_id, count)};
    bool promotes_all = true;
    for (variable_id variable = 0; variable < count; variable++) {
        if (!placed.stays[variable])
            r.values[variable] = build_constant(r.c.b, fn->variable_types.items[variable], 0);
        promotes_all &= !placed.stays[variable];
    }
    r.c.added = placed.parameters;
    r.c.variables = r.values;
    while (copy_next_block(&r.c))
        rename_block(&r);
    if (promotes_all)
        r.c.b->fn->variable_types.count = 0;
    return finish_copy(&r.c);
}
