/* Keeps a store that faults from writing a part of its bytes.
 *
 * An unaligned store may straddle the end of accessible memory. x86-64 then writes nothing. Arm's
 * manual leaves the bytes before the fault UNKNOWN ("Effect of Data Aborts and watchpoints"), and
 * some cores do write them. WebAssembly can see that after the trap. So such a store follows a
 * probe, which loads the same bytes and faults first.
 *
 * A store needs none if an earlier access has touched all its bytes. In a function that is declared
 * with WEFT_FUNCTION_BOUNDED_ABOVE, the page before the last of those bytes will do too, since no
 * memory can end there:
 *
 *     store %p, %a, offset 12, may_fault        has a probe
 *     store %p, %b, offset 8, may_fault         is proven, and may even form a pair with the first
 *
 * A proven access still traps if it faults. A reference is either null or valid as a whole, so a
 * store through one never needs a probe. */
#include "codegen/arm64/select.h"
#include "ir/alias.h"

/* An access, by the distances of its bytes from their base. */
typedef struct proof {
    block_id block;
    int64_t start;
    int64_t end;
    value_id earlier; /* the one before it from that base, or NO_VALUE */
} proof;

typedef struct prover {
    selector *s;
    const dominator_tree *dominators; /* NULL in the quick tier */
    proof *proofs;                    /* by access */
    number_map latest;                /* from a base to its last access */
} prover;

/* The optimizer leaves a cheap sum in each block that needs it, so a sum is known by its parts. */
static uint64_t key_of(const selector *s, value_id base)
{
    const instruction *sum = definition(s, base);
    if (sum->op != WEFT_OP_ADD)
        return base;
    const instruction *index = definition(s, sum->operands[1]);
    value_id addend = index->op == WEFT_OP_EXTEND_U ? index->operands[0] : sum->operands[1];
    return (uint64_t)sum->operands[0] << 32 | addend;
}

static bool is_proven(const prover *p, value_id earlier, proof own, bool is_bounded_above)
{
    enum { LONGEST_SEARCH = 16 };
    for (uint32_t i = 0; earlier && i < LONGEST_SEARCH; i++) {
        proof known = p->proofs[earlier];
        int64_t start = is_bounded_above ? known.end - SMALLEST_PAGE + 1 : known.start;
        if (own.start >= start && own.end <= known.end &&
            (known.block == own.block ||
             (p->dominators && dominates(p->dominators, known.block, own.block))))
            return true;
        earlier = known.earlier;
    }
    return false;
}

/* Those of the function that the instruction comes from. */
static uint32_t flags_at(const function *fn, value_id value)
{
    return fn->inlined_frames.items[fn->positions.items[value].frame].function->flags;
}

static void prove_block(prover *p, block_id id)
{
    selector *s = p->s;
    for_each_instruction (value, s->fn, id) {
        const instruction *ins = definition(s, value);
        if (!op_is(ins->op, IS_LOAD | IS_STORE) || !(ins->access & WEFT_MAY_FAULT))
            continue;
        operand place = start_address(s, value);
        value_id base = strip_constants(s, ins->operands[0], &place);
        uint32_t *latest = number_map_at(s->out->memory, &p->latest, key_of(s, base));
        proof own = {id, .earlier = *latest == NO_INDEX ? NO_VALUE : *latest};
        if (type_of(s->fn, base) != WEFT_REF) {
            own.start = place.displacement;
            own.end = own.start + size_of_access(s->fn, ins);
        }
        s->accesses[value].is_proven =
            is_proven(p, own.earlier, own, flags_at(s->fn, value) & WEFT_FUNCTION_BOUNDED_ABOVE);
        if (!s->accesses[value].is_proven) {
            p->proofs[value] = own;
            *latest = value;
        }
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
    prover p = {s, dominators.parent ? &dominators : NULL,
                .proofs = arena_array(memory, proof, s->fn->code.count)};
    for (uint32_t i = 0; i < facts->order.count; i++)
        prove_block(&p, facts->order.reverse_postorder[i]);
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
