/* Keeps a store that faults from writing a part of its bytes.
 *
 * An unaligned store may straddle the end of accessible memory. x86-64 then writes nothing. Arm's
 * manual leaves the bytes before the fault UNKNOWN ("Effect of Data Aborts and watchpoints"), and
 * some cores do write them. WebAssembly can see that after the trap. So such a store follows a
 * probe, which loads the same bytes and faults first.
 *
 * Most need none. Once an access has succeeded, the bytes before its end are taken to be accessible
 * too, for less than the smallest page, as they are in a memory that has only an upper bound:
 *
 *     store %p, %a, offset 12, may_fault        has a probe
 *     store %p, %b, offset 8, may_fault         is proven, and may even form a pair with the first
 *
 * A proven access still traps if it faults. A reference is either null or valid as a whole, so a
 * store through one never needs a probe. */
#include "codegen/arm64/select.h"
#include "ir/alias.h"

enum { SMALLEST_PAGE = 4096 };

/* What is known of the accesses from one address. */
typedef struct proof {
    block_id block; /* plus one */
    int32_t offset;
    uint32_t size;
} proof;

static void prove_block(selector *s, const dominator_tree *dominators, proof *proofs, block_id id)
{
    for_each_instruction (value, s->fn, id) {
        const instruction *ins = definition(s, value);
        if (!op_is(ins->op, IS_LOAD | IS_STORE) || !(ins->access & WEFT_MAY_FAULT))
            continue;
        operand place = start_address(s, value);
        value_id base = strip_constants(s, ins->operands[0], &place);
        proof *known = &proofs[base];
        proof own = {id + 1, place.displacement, size_of_access(s->fn, ins)};
        int64_t slack = ((int64_t)known->offset + known->size) - ((int64_t)own.offset + own.size);
        bool has_run = known->block == own.block ||
                       (known->block && dominators && dominates(dominators, known->block - 1, id));
        if (has_run &&
            (type_of(s->fn, base) == WEFT_REF || (slack >= 0 && slack + own.size < SMALLEST_PAGE)))
            s->accesses[value].is_proven = true;
        else
            *known = own;
    }
}

void prepare_selection(selector *s, const compilation *job)
{
    arena *memory = s->out->memory;
    const analysis *facts = s->facts;
    dominator_tree dominators = facts->dominators;
    if (job->is_optimizing && !dominators.parent)
        dominators = graph_dominators(memory, &facts->flow, &facts->order);
    s->accesses = arena_zeroed(memory, access_facts, s->fn->code.count);
    proof *proofs = arena_zeroed(memory, proof, s->fn->code.count);
    for (uint32_t i = 0; i < facts->order.count; i++)
        prove_block(s, dominators.parent ? &dominators : NULL, proofs,
                    facts->order.reverse_postorder[i]);
}

uint32_t fault_flags(const selector *s, value_id access)
{
    const instruction *ins = definition(s, access);
    if (s->accesses[access].is_proven)
        return IS_PROVEN;
    bool may_tear = op_is(ins->op, IS_STORE) && size_of_access(s->fn, ins) > 1 &&
                    type_of(s->fn, ins->operands[0]) != WEFT_REF;
    return may_tear ? NEEDS_PROBE : 0;
}
