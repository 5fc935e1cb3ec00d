/* Drops the nodes that nothing needs, and marks those that other blocks use.
 *
 * A value that is used after its loop is read there through a NODE_KEPT. Lanes may leave a loop in
 * different turns, so its counter is the same in all of them within the loop, but not after it. */
#include "spirv/compute/program/program.h"

typedef struct pruning {
    program *p;
    index_vector stack;
    number_map kept; /* by value and loop */
} pruning;

/* The outermost one that holds `origin` but not `user`, or NO_INDEX. */
static block_id loop_left(const program *p, block_id origin, block_id user)
{
    block_id left = NO_INDEX;
    for (block_id loop = p->blocks.items[origin].loop;
         loop != NO_INDEX && !loop_holds(p, loop, user); loop = p->blocks.items[loop].outer)
        left = loop;
    return left;
}

static scalar_id kept_after(pruning *pass, scalar_id x, block_id loop)
{
    program *p = pass->p;
    uint32_t *known = number_map_at(p->memory, &pass->kept, (uint64_t)x.id << 32 | loop);
    p->block = node_of(p, x)->block;
    if (*known == NO_INDEX)
        *known = program_add(p, (node){NODE_KEPT, node_of(p, x)->type, .operand_count = 1, &x,
                                       .bits = loop})
                     .id;
    return (scalar_id){*known};
}

static void use(pruning *pass, scalar_id *x, block_id user)
{
    program *p = pass->p;
    block_id origin = node_of(p, *x)->block;
    if (origin == NO_INDEX)
        return;
    block_id left = origin == user ? NO_INDEX : loop_left(p, origin, user);
    if (left != NO_INDEX)
        *x = kept_after(pass, *x, left);
    node *used = node_of(p, *x);
    used->is_shared |= origin != user;
    if (!used->is_used && !has_effect(used))
        vector_push(p->memory, &pass->stack, x->id);
    used->is_used = true;
}

static void drop_unused(const program *p, index_vector *list)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const node *n = &p->nodes.items[list->items[i]];
        if (n->is_used || has_effect(n))
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

void prune_program(program *p)
{
    pruning pass = {.p = p};
    for (block_id id = 0; id < p->blocks.count; id++) {
        block *self = &p->blocks.items[id];
        for (uint32_t i = 0; i < self->nodes.count; i++)
            if (has_effect(&p->nodes.items[self->nodes.items[i]]))
                vector_push(p->memory, &pass.stack, self->nodes.items[i]);
        if (self->selector.id)
            use(&pass, &self->selector, id);
    }
    while (pass.stack.count) {
        node user = p->nodes.items[vector_pop(&pass.stack)];
        const block_id *predecessors = p->blocks.items[user.block].predecessors.items;
        for (uint32_t k = 0; k < user.operand_count; k++)
            use(&pass, &user.operands[k], user.op == NODE_PHI ? predecessors[k] : user.block);
    }
    for (block_id id = 0; id < p->blocks.count; id++) {
        drop_unused(p, &p->blocks.items[id].phis);
        drop_unused(p, &p->blocks.items[id].nodes);
    }
}
