/* Lets blocks that end alike share their last instructions.
 *
 * The edges into a merge often need the same moves, and a function with many ways to one exit has
 * them many times over:
 *
 *     b1: mov w1, #3          b2: mov w1, #4            b2: mov w1, #4
 *     L:  ldr x8, [sp, #16]       ldr x8, [sp, #16]  =>     b L
 *         ldr x9, [sp, #48]       ldr x9, [sp, #48]
 *         b b3                    b b3
 *
 * That may cost a jump, so only rare blocks do it. A block that has nothing of its own left is not
 * emitted, and its edges lead straight to the other's instructions.
 *
 * The endings form a trie, read backwards from each successor and from the return. A node is an
 * instruction's index, and the roots are numbered above those. */
#include "base/map.h"
#include "codegen/emit/emitter.h"

typedef struct tail_trie {
    emitter *e;
    number_map children; /* from a hash of a node and an instruction before it */
    uint32_t *parents;   /* by instruction */
} tail_trie;

/* Nothing that the runtime may find by its address. */
static bool is_shareable(const machine_instruction *ins)
{
    return ins->opcode == MACHINE_MOVE || ins->opcode == MACHINE_RETURN ||
           (ins->opcode >= MACHINE_FIRST_TARGET_OPCODE && !(ins->flags & (MAY_FAULT | HAS_FIXED)));
}

static uint32_t *child_of(tail_trie *t, uint32_t node, const machine_instruction *ins)
{
    return number_map_at(t->e->as.memory, &t->children,
                         hash_bytes(ins, EFFECTIVE_SIZE) + hash_number(node));
}

/* It has one successor, or it takes down a frame and returns. */
static bool ends_plainly(const emitter *e, const machine_block *source)
{
    uint32_t last = source->first < source->end ? e->fn->code.items[source->end - 1].opcode : 0;
    if (last == MACHINE_RETURN)
        return e->as.code.frame_size > 0;
    return source->edge_count == 1 && (last == MACHINE_JUMP || !is_machine_terminator(last));
}

static bool may_share(const emitter *e, block_id id)
{
    const machine_block *source = &e->fn->blocks.items[id];
    if (id == ENTRY_BLOCK || !is_rare_block(e->fn, id))
        return false;
    if (source->edge_count == 0)
        return true;
    block_id next = machine_edges(e->fn, id)[0].target;
    return e->fn->blocks.items[next].number != source->number + 1 && !is_worth_copying(e, id, next);
}

static uint32_t end_of_work(const machine_function *fn, const machine_block *source, uint32_t end)
{
    while (end > source->first && (fn->code.items[end - 1].opcode == MACHINE_NOP ||
                                   fn->code.items[end - 1].opcode == MACHINE_JUMP))
        end--;
    return end;
}

/* Follows the block's ending as far as the trie has it, and adds the rest. */
static void visit_block(tail_trie *t, block_id id, bool shares)
{
    const machine_function *fn = t->e->fn;
    const machine_block *source = &fn->blocks.items[id];
    uint32_t node =
        fn->code.count + (source->edge_count ? machine_edges(fn, id)[0].target : fn->blocks.count);
    uint32_t shared = NO_INDEX;
    uint32_t own_end = source->end;
    uint32_t end = end_of_work(fn, source, source->end);
    for (; end > source->first; end = end_of_work(fn, source, end - 1)) {
        const machine_instruction *ins = &fn->code.items[end - 1];
        if (!is_shareable(ins))
            break;
        uint32_t *child = child_of(t, node, ins);
        if (*child == NO_INDEX) {
            *child = end - 1;
            t->parents[end - 1] = node;
        } else if (t->parents[*child] == node &&
                   is_same_instruction(ins, &fn->code.items[*child])) {
            shared = *child;
            own_end = end_of_work(fn, source, end - 1);
        } else {
            break;
        }
        node = *child;
    }
    if (!shares || shared == NO_INDEX)
        return;

    tail_plan *plan = t->e->tails;
    if (!plan->labels[shared])
        plan->labels[shared] = new_labels(&t->e->as, 1);
    plan->blocks[id] = (shared_tail){own_end, plan->labels[shared]};
}

void plan_shared_tails(emitter *e)
{
    const machine_function *fn = e->fn;
    arena *memory = e->as.memory;
    e->tails = arena_zeroed(memory, tail_plan, 1);
    e->tails->blocks = arena_zeroed(memory, shared_tail, fn->blocks.count);
    e->tails->labels = arena_zeroed(memory, label, fn->code.count);
    tail_trie t = {e, .parents = arena_array(memory, uint32_t, fn->code.count)};

    /* Those that keep their endings come first, so that all others can use them. */
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t place = 0; place < fn->blocks.count; place++) {
            block_id id = fn->layout[place];
            const machine_block *source = &fn->blocks.items[id];
            if (!source->is_skipped && ends_plainly(e, source) && may_share(e, id) == round)
                visit_block(&t, id, round);
        }
    }
}
