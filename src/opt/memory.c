/* The two steps that tell accesses apart by base and offset (ir/alias.h), and not only by class.
 *
 *     store %p, %a                       the load is %a, since the second store cannot reach it;
 *     store %p, %b, offset 8             and then nothing reads the first store before the third
 *     %x = load %p                       overwrites it, so that one goes too
 *     store %p, %c
 *
 * Loads are found by the builder, as later steps copy the function. Dead stores are found within a
 * block, and never across anything that could show memory to someone else: a call, a check, a trap,
 * or an access that may fault. A store of zero into a word of a new object that nothing has written
 * yet goes too; constructors are full of those. */
#include "ir/alias.h"
#include "opt/passes.h"
#include "opt/surgery.h"

enum { MOST_OVERWRITERS = 8 };

/* Stores that are sure to run before anything reads what they overwrite. */
typedef struct overwriters {
    const instruction *items[MOST_OVERWRITERS];
    uint32_t count;
} overwriters;

function *tell_offsets_apart(function *fn)
{
    fn->tells_offsets_apart = true;
    fn->is_numbered = false;
    return fn;
}

static bool covers(const function *fn, const instruction *later, const instruction *earlier)
{
    return later->operands[0] == earlier->operands[0] && later->offset <= earlier->offset &&
           (int64_t)later->offset + size_of_access(fn, later) >=
               (int64_t)earlier->offset + size_of_access(fn, earlier);
}

static bool is_overwritten(const function *fn, const overwriters *later, const instruction *store)
{
    for (uint32_t i = 0; i < later->count; i++)
        if (covers(fn, later->items[i], store))
            return true;
    return false;
}

static void drop_those_read_by(const function *fn, overwriters *later, const instruction *load)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < later->count; i++)
        if (!(classes_written(later->items[i]) >> (load->access & WEFT_ALIAS_MASK) & 1) ||
            are_disjoint(fn, later->items[i], load))
            later->items[kept++] = later->items[i];
    later->count = kept;
}

static void sweep_block(function *fn, block_id id)
{
    overwriters later = {.count = 0};
    for (value_id value = block_at(fn, id)->end; value-- > block_at(fn, id)->first;) {
        const instruction *ins = instruction_at(fn, value);
        if (op_is(ins->op, IS_STORE) && !(ins->access & WEFT_MAY_FAULT)) {
            if (is_overwritten(fn, &later, ins))
                erase(fn, value);
            else if (later.count < MOST_OVERWRITERS)
                later.items[later.count++] = ins;
        } else if ((has_effect(ins) && ins->op != WEFT_OP_WRITE_BARRIER) ||
                   op_is(ins->op, IS_MASKED)) {
            later.count = 0;
        } else if (op_is(ins->op, IS_LOAD)) {
            drop_those_read_by(fn, &later, ins);
        }
    }
}

/* A bit for each of an object's first 64 words that the store touches; all if it goes beyond. */
static uint64_t words_written(const function *fn, const instruction *store)
{
    uint64_t first = store->immediate / sizeof(uint64_t);
    uint64_t last = ((uint64_t)store->immediate + size_of_access(fn, store) - 1) / sizeof(uint64_t);
    return last < 64 ? (UINT64_C(2) << last) - (UINT64_C(1) << first) : UINT64_MAX;
}

static void drop_first_zeros(function *fn, block_id id)
{
    value_id object = NO_VALUE;
    uint64_t zeros = 0; /* by word of that object */
    for_each_instruction (value, fn, id) {
        const instruction *ins = instruction_at(fn, value);
        if (ins->op == WEFT_OP_ALLOCATE) {
            object = value;
            zeros = ~UINT64_C(1); /* all but the header */
        } else if (op_is(ins->op, IS_STORE) && ins->operands[0] == object) {
            const instruction *stored = instruction_at(fn, ins->operands[1]);
            if (is_scalar_constant(stored) && constant_bits(stored) == 0 &&
                !(words_written(fn, ins) & ~zeros))
                erase(fn, value);
            else
                zeros &= ~words_written(fn, ins);
        } else if (zeros && classes_written(ins) &&
                   !(op_is(ins->op, IS_STORE) && cannot_reach(fn, ins, object))) {
            zeros = 0;
        }
    }
}

function *remove_dead_stores(function *fn)
{
    for (block_id id = 0; id < fn->blocks.count; id++) {
        /* A quick count, without branches, rules out most blocks. */
        uint32_t sure_stores = 0;
        bool allocates = false;
        for (value_id value = block_at(fn, id)->first; value < block_at(fn, id)->end; value++) {
            const instruction *ins = instruction_at(fn, value);
            sure_stores += op_is(ins->op, IS_STORE) & !(ins->access & WEFT_MAY_FAULT);
            allocates |= ins->op == WEFT_OP_ALLOCATE;
        }
        if (sure_stores >= 2)
            sweep_block(fn, id);
        if (sure_stores >= 1 && allocates)
            drop_first_zeros(fn, id);
    }
    return fn;
}
