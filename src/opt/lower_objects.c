/* Turns each allocation into the bump of a pointer, and drops the barriers that are not needed.
 *
 *     %p = allocate ref %heap, %header, 24         %cell = load %heap, next of the run for 24
 *     store %p+8, %x                               branch %cell == end of that run, slow, fast
 *     write_barrier %heap, %p+8, %x           =>   fast: next = %cell + 24;  store %cell, %header
 *                                                  slow: call the heap, which may collect
 *                                                  join(%p): store %p+8, %x
 *
 * The barrier goes because %p is young: nothing that can collect has run since it was made. The
 * barriers that stay are a few instructions with no branch, which selection makes.
 *
 * It comes after the other passes, for which an allocation is one instruction that writes no memory
 * and ends no block. */
#include "ir/analysis.h"
#include "opt/passes.h"
#include "opt/surgery.h"
#include "weft/heap.h"

#define EMPTY_RUN_PROBABILITY 0.002F
#define LARGE_PROBABILITY 0.1F /* of an object whose size is not a constant */

/* ---- Barriers ---- */

/* The allocation that an address lies in, if that shows; else NO_VALUE. */
static value_id object_of(const function *fn, value_id address)
{
    enum { DEEPEST = 6 };
    for (uint32_t depth = 0; depth < DEEPEST; depth++) {
        const instruction *ins = instruction_at(fn, address);
        if (ins->op == WEFT_OP_ALLOCATE)
            return address;
        if (ins->op != WEFT_OP_ADD && ins->op != WEFT_OP_REF_BITS)
            break;
        if (ins->op == WEFT_OP_ADD && !is_scalar_constant(instruction_at(fn, ins->operands[1])))
            break;
        address = ins->operands[0];
    }
    return NO_VALUE;
}

/* What all of a block's predecessors agree on. One that is yet to be seen agrees on nothing. */
static value_id newest_on_entry(const analysis *facts, const value_id *newest, block_id id)
{
    value_id agreed = NO_INDEX;
    for_each_neighbour (predecessor, facts->flow.predecessors, id)
        agreed =
            agreed == NO_INDEX || agreed == newest[predecessor] ? newest[predecessor] : NO_VALUE;
    return agreed == NO_INDEX ? NO_VALUE : agreed;
}

static void drop_barriers(function *fn, const analysis *facts)
{
    value_id *newest = arena_zeroed(fn->memory, value_id, fn->blocks.count);
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.reverse_postorder[i];
        value_id young = newest_on_entry(facts, newest, id);
        for_each_instruction (value, fn, id) {
            const instruction *ins = instruction_at(fn, value);
            if (ins->op == WEFT_OP_ALLOCATE || op_is(ins->op, IS_CALL))
                young = ins->op == WEFT_OP_ALLOCATE ? value : NO_VALUE;
            else if (ins->op == WEFT_OP_WRITE_BARRIER && young &&
                     object_of(fn, ins->operands[1]) == young)
                erase(fn, value);
        }
        newest[id] = young;
    }
}

/* ---- Allocations ---- */

static const uint8_t slow_parameters[] = {WEFT_I64, WEFT_I64, WEFT_I64};
static const uint8_t slow_results[] = {WEFT_I64, WEFT_REF};
static const weft_signature slow_signatures[] = {{3, 1, slow_parameters, &slow_results[0]},
                                                 {3, 1, slow_parameters, &slow_results[1]}};

static void build_slow_path(weft_builder *b, const instruction *wanted, block_id join)
{
    value_id heap = wanted->operands[0];
    value_id target =
        build_load(b, WEFT_I64, heap, offsetof(weft_heap_front, allocate_or_raise), WEFT_ALIAS_ANY);
    value_id operands[] = {target, heap, wanted->operands[1], wanted->operands[2]};
    symbol callee = {.signature = &slow_signatures[wanted->type == WEFT_REF]};
    build_call_to(b, WEFT_OP_CALL_C, callee, (value_span){operands, COUNT_OF(operands)}, join,
                  NO_BLOCK);
}

static block_id add_block_like_current(weft_builder *b)
{
    return block_at(b->fn, b->current)->is_cold ? add_cold_block(b) : build_block(b, NULL, 0);
}

/* Where the heap has its run of cells of `size` bytes. */
typedef struct run_place {
    value_id base;
    int32_t offset;
    value_id size;
} run_place;

static run_place run_for_constant(weft_builder *b, value_id heap, uint64_t size)
{
    size = MAX(align_up(size, 8), WEFT_MIN_OBJECT_SIZE);
    return (run_place){heap, (int32_t)(size / 8 * sizeof(weft_heap_run)),
                       build_constant(b, WEFT_I64, size)};
}

/* Goes to `slow` unless there is such a run. Those below the least size are always empty. */
static run_place run_for_value(weft_builder *b, value_id heap, value_id size, block_id slow)
{
    block_id small = add_block_like_current(b);
    value_id largest = build_constant(b, WEFT_I64, WEFT_MAX_INLINE_SIZE);
    build_branch(b, build_binary(b, WEFT_OP_GT_U, size, largest), (edge){slow, LARGE_PROBABILITY},
                 (edge){small, 1 - LARGE_PROBABILITY});
    build_begin(b, small);
    size = build_binary(b, WEFT_OP_ADD, size, build_constant(b, WEFT_I64, 7));
    size = build_binary(b, WEFT_OP_AND, size, build_constant(b, WEFT_I64, ~UINT64_C(7)));
    value_id scale = build_constant(b, WEFT_I64, lowest_bit(sizeof(weft_heap_run) / 8));
    return (run_place){
        build_binary(b, WEFT_OP_ADD, heap, build_binary(b, WEFT_OP_SHL, size, scale)), 0, size};
}

/* Leaves the builder in the block for an object that no run has room for. */
static void build_fast_path(weft_builder *b, const instruction *wanted, block_id join)
{
    instruction size = *instruction_at(b->fn, wanted->operands[2]);
    if (is_scalar_constant(&size) && constant_bits(&size) > WEFT_MAX_INLINE_SIZE)
        return;
    block_id slow = add_cold_block(b);
    run_place run = is_scalar_constant(&size)
                        ? run_for_constant(b, wanted->operands[0], constant_bits(&size))
                        : run_for_value(b, wanted->operands[0], wanted->operands[2], slow);
    int32_t next = run.offset + (int32_t)offsetof(weft_heap_front, runs[0].next);
    int32_t end = run.offset + (int32_t)offsetof(weft_heap_front, runs[0].end);
    value_id cell = build_load(b, WEFT_I64, run.base, next, WEFT_ALIAS_ANY);
    value_id is_empty =
        build_binary(b, WEFT_OP_EQ, cell, build_load(b, WEFT_I64, run.base, end, WEFT_ALIAS_ANY));
    block_id roomy = add_block_like_current(b);
    build_branch(b, is_empty, (edge){slow, EMPTY_RUN_PROBABILITY},
                 (edge){roomy, 1 - EMPTY_RUN_PROBABILITY});

    build_begin(b, roomy);
    build_store(b, run.base, next, build_binary(b, WEFT_OP_ADD, cell, run.size), WEFT_ALIAS_ANY);
    build_store(b, cell, 0, wanted->operands[1], WEFT_ALIAS_ANY);
    value_id made = wanted->type == WEFT_REF ? build_unary(b, WEFT_OP_REF_FROM_BITS, cell) : cell;
    build_jump(b, join, &made);
    build_begin(b, slow);
}

/* Returns the value that takes its place. */
static value_id lower_allocation(weft_builder *b, block_id id, value_id value)
{
    function *fn = b->fn;
    instruction wanted = *instruction_at(fn, value);
    b->position = fn->positions.items[value];
    block_id rest = cut_after(b, id, value);
    block_id start = build_block(b, NULL, 0);
    block_id join = build_block(b, &wanted.type, 1);
    block_at(fn, start)->is_cold = block_at(fn, join)->is_cold = block_at(fn, id)->is_cold;
    replace_with_jump(b, id, start, (pool_list){0});

    build_begin(b, start);
    build_fast_path(b, &wanted, join);
    build_slow_path(b, &wanted, join);
    build_begin(b, join);
    build_jump(b, rest, NULL);
    return block_parameters(fn, join)[0];
}

static void replace_uses(function *fn, const value_id *replacements, uint32_t count)
{
    for (value_id value = 0; value < fn->code.count; value++) {
        value_span operands = operands_of(fn, instruction_at(fn, value));
        for (uint32_t i = 0; i < operands.count; i++)
            if (operands.items[i] < count && replacements[operands.items[i]])
                ((value_id *)operands.items)[i] = replacements[operands.items[i]];
    }
}

static bool allocates(const function *fn)
{
    for (value_id value = 0; value < fn->code.count; value++)
        if (fn->code.items[value].op == WEFT_OP_ALLOCATE)
            return true;
    return false;
}

function *lower_objects(function *fn)
{
    if (!allocates(fn))
        return fn;
    const analysis *facts = known_facts(fn);
    drop_barriers(fn, facts);
    uint32_t count = fn->code.count;
    value_id *replacements = arena_zeroed(fn->memory, value_id, count);
    weft_builder *b = builder_resume(fn);
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.reverse_postorder[i];
        for (value_id value = block_at(fn, id)->end; value-- > block_at(fn, id)->first;)
            if (instruction_at(fn, value)->op == WEFT_OP_ALLOCATE)
                replacements[value] = lower_allocation(b, id, value);
    }
    replace_uses(fn, replacements, count);
    fn->facts = NULL;
    return fn;
}
