/* The two steps that tell accesses apart by base and offset (ir/alias.h), and not only by class.
 *
 *     store %p, %a                       the load is %a, since the second store cannot reach it;
 *     store %p, %b, offset 8             and then nothing reads the first store before the third
 *     %x = load %p                       overwrites it, so that one goes too
 *     store %p, %c
 *
 * Loads are found by the builder, as later steps copy the function. Dead stores are found within a
 * block, and never across anything that could show memory to someone else: a call, a check, a trap,
 * or an access that may fault. */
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
        } else if (has_effect(ins) || op_is(ins->op, IS_MASKED)) {
            later.count = 0;
        } else if (op_is(ins->op, IS_LOAD)) {
            drop_those_read_by(fn, &later, ins);
        }
    }
}

/* A quick test, without branches, that rules out most blocks. */
static bool has_two_sure_stores(const function *fn, block_id id)
{
    uint32_t count = 0;
    for (value_id value = block_at(fn, id)->first; value < block_at(fn, id)->end; value++) {
        const instruction *ins = instruction_at(fn, value);
        count += op_is(ins->op, IS_STORE) & !(ins->access & WEFT_MAY_FAULT);
    }
    return count >= 2;
}

function *remove_dead_stores(function *fn)
{
    for (block_id id = 0; id < fn->blocks.count; id++)
        if (has_two_sure_stores(fn, id))
            sweep_block(fn, id);
    return fn;
}
