/* Register allocation: a plan for the whole function, which a walk through each block carries out.
 *
 * Allocators that colour live ranges place the long-lived values well, but split and evict at great
 * cost. Those that walk the code once are quick and near perfect within a block, but arrive at a
 * loop or a call with the wrong values in the wrong registers. This one takes the half that each is
 * good at. Take a loop that adds up an array, and calls a function on a rare error:
 *
 *     loop(%p, %sum):  %x = load %p;  if %x < 0 (cold): call @report(%x);  jump loop(%p + 8, ...)
 *
 * A walk alone may reach the loop with %sum in memory, and colouring alone keeps %p and %sum out of
 * every register that the call destroys. Here the plan gives both a register for the whole loop,
 * and the walk saves and reloads them inside the cold block.
 *
 * 1. Liveness (liveness.c) cuts each value that outlives its block into occurrences, one a block.
 * 2. Parameters are joined with their arguments into webs (webs.c), hottest edge first. A web has
 *    one slot and tends to have one register, so most edges need no moves.
 * 3. The plan (plan.c) cuts each web into pieces, one for each loop, and gives them registers in
 *    order of their frequency-weighted worth. A call or a rival in some block does not forbid a
 *    register; it costs that block's frequency. So a cold call takes nothing from a hot loop.
 * 4. The walk (assign.c) visits blocks in reverse postorder. It follows the plan where it can, and
 *    evicts the value whose next use is farthest (Belady, 1966). Constants are made again, not
 *    spilled. The walk alone answers for correctness: the plan is only advice.
 * 5. A loop's header starts with the registers of the plan, and any other merge with those that
 *    most of its predecessors have (merges.c). Parallel moves (moves.c) mend the edges.
 * 6. A value is stored where it leaves its register, or once at its birth if that is cheaper. Slots
 *    are shared by webs whose lives do not meet (rewrite.c).
 *
 * A check's frame state asks for no register: its values need only be somewhere (exits.c).
 *
 * The quick tier skips 2 and 3, and keeps in memory whatever outlives its block. The other does so
 * with a value that waits long for a few reads, and, in a function with too much live at once, with
 * the values past a budget, which keeps the time linear. */
#include "codegen/allocate/allocator.h"
#include "codegen/stages.h"

machine_function *allocate_registers(const machine_function *fn, bool is_thorough)
{
    allocator a = {
        .memory = fn->memory,
        .fn = fn,
        .is_thorough = is_thorough,
        .has_huge_states = has_huge_states(fn),
        .flow = machine_graph(fn->memory, fn),
        .blocks = arena_zeroed(fn->memory, block_record, fn->blocks.count),
        .operands = arena_array(fn->memory, operand_words, fn->code.count),
        .fixed_next_uses = arena_array(fn->memory, uint32_t, fn->fixed_operands.count),
        .used = fn->frame.used_registers,
        .paid = fn->frame.used_registers | ~target.preserved,
    };
    vector_reserve(a.memory, &a.holdings, is_thorough ? 4 * fn->blocks.count : 1);
    vector_reserve(a.memory, &a.moves, fn->code.count / 4 + 1);

    find_liveness(&a);
    if (a.occurrences.count > 0) {
        join_webs(&a);
        plan_registers(&a);
    }
    for (block_id id = 0; id < fn->blocks.count; id++)
        assign_block(&a, id);
    for (block_id id = 0; id < fn->blocks.count; id++)
        connect_merge(&a, id);
    machine_function *allocated = rewrite_function(&a);
    find_stack_maps(allocated);
    return allocated;
}
