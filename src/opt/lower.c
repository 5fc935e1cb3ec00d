/* Gives a function that has checks its *finisher*, the block in which all that fail go on.
 *
 *                                                 branch 1, body, finisher
 *     %state = frame_state 1(%a)          ==>   finisher:  call the runtime; return
 *     check %c, %state                          body:
 *                                                 %state = frame_state 1(%a)
 *                                                 check %c, %state
 *
 * The branch makes no code, and only keeps the finisher in the graph; codegen/exits.h says how a
 * check gets there. The runtime gathers the values of the states in a buffer, finishes the
 * function, and leaves its results in the same buffer. */
#include "ir/analysis.h"
#include "opt/speculation.h"
#include "opt/surgery.h"

typedef struct lowering {
    speculation *out;
    weft_builder *b;
    number_map site_indices; /* by position */
} lowering;

enum { DATUM_SIZE = sizeof(weft_datum) };

static bool is_certain(const function *fn, const instruction *check, bool holds)
{
    const instruction *condition = instruction_at(fn, check->operands[0]);
    return is_scalar_constant(condition) && (constant_bits(condition) != 0) == holds;
}

/* ---- Failed guards ---- */

static void assign_counter(lowering *l, value_id value)
{
    const function *fn = l->b->fn;
    source_position position = fn->positions.items[value];
    uint32_t *index = number_map_at(fn->memory, &l->site_indices,
                                    (uint64_t)position.frame << 32 | position.offset);
    if (*index == NO_INDEX) {
        *index = l->out->failure_sites.count;
        vector_push(fn->memory, &l->out->failure_sites, position);
    }
    instruction *ins = instruction_at(fn, value);
    size_t field = ins->op == WEFT_OP_COUNT  ? offsetof(failure_counters, guards)
                   : ins->op == WEFT_OP_TICK ? offsetof(failure_counters, guesses)
                                             : offsetof(failure_counters, targets);
    ins->immediate = (uint32_t)(FIRST_FAILURE_OFFSET + *index * sizeof(failure_counters) + field);
}

/* ---- The finisher ---- */

/* How many values the largest state has together with its parents; NO_INDEX without checks. */
static uint32_t largest_state(const function *fn, const graph_order *order)
{
    uint32_t *sizes = arena_array(fn->memory, uint32_t, fn->code.count);
    uint32_t largest = 0;
    bool has_checks = false;
    sizes[NO_VALUE] = 0;
    for (uint32_t i = 0; i < order->count; i++) {
        for_each_instruction (value, fn, order->preorder[i]) {
            const instruction *ins = instruction_at(fn, value);
            if (ins->op == WEFT_OP_FRAME_STATE)
                sizes[value] = sizes[parent_of_state(fn, ins)] + values_of_state(fn, ins).count;
            if (ins->op == WEFT_OP_CHECK && !is_certain(fn, ins, true)) {
                largest = MAX(largest, sizes[ins->operands[1]]);
                has_checks = true;
            }
        }
    }
    return has_checks ? largest : NO_INDEX;
}

static void add_finisher(const lowering *l, uint32_t value_count)
{
    weft_builder *b = l->b;
    function *fn = b->fn;
    const weft_signature *signature = fn->declaration->signature;
    b->position = (source_position){HIDDEN_POSITION, 0};
    fn->finisher = add_cold_block(b);
    build_begin(b, fn->finisher);
    value_id buffer = build_slot(b, (signature->result_count + value_count) * DATUM_SIZE);
    build_hook_call(b, &l->out->on_failed_check, (value_id[]){buffer, build_context(b)});
    value_id *results = arena_array(b->memory, value_id, signature->result_count);
    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] =
            build_load(b, signature->results[i], buffer, (int32_t)(i * DATUM_SIZE), WEFT_ALIAS_ANY);
    build_return(b, results);

    b->position = fn->positions.items[block_at(fn, ENTRY_BLOCK)->first];
    block_id body = reopen_block(b, ENTRY_BLOCK);
    build_branch(b, build_constant(b, WEFT_I32, true), (edge){body, 1}, (edge){fn->finisher, 0});
}

/* ---- Checks ---- */

/* Cuts a check out of its block, and builds it again in a block of its own. Returns what follows.
 */
static block_id move_check(weft_builder *b, block_id id, value_id check, block_id own)
{
    instruction moved = *instruction_at(b->fn, check);
    block_id next = cut_after(b, id, check);
    replace_with_jump(b, id, own, (pool_list){0});
    b->position = b->fn->positions.items[check];
    build_begin(b, own);
    build_instruction(b, moved);
    return next;
}

static void add_stress(const lowering *l, block_id id, value_id check)
{
    weft_builder *b = l->b;
    value_id state = instruction_at(b->fn, check)->operands[1];
    block_id next = move_check(b, id, check, build_block(b, NULL, 0));
    value_id fails = build_hook_call(b, &l->out->on_stress, NULL);
    value_id holds = build_binary(b, WEFT_OP_EQ, fails, build_constant(b, WEFT_I64, 0));
    build_instruction(b,
                      (instruction){WEFT_OP_CHECK, .is_stress = true, .operands = {holds, state}});
    build_jump(b, next, NULL);
}

static void lower_check(const lowering *l, block_id id, value_id check)
{
    weft_builder *b = l->b;
    const instruction *ins = instruction_at(b->fn, check);
    if (is_certain(b->fn, ins, true)) {
        erase(b->fn, check);
    } else if (!is_certain(b->fn, ins, false)) {
        if (l->out->is_stressed)
            add_stress(l, id, check);
    } else if (ins[1].op != WEFT_OP_TRAP) {
        move_check(b, id, check, add_cold_block(b));
        build_trap(b, WEFT_TRAP_UNREACHABLE);
    }
}

static bool always_deoptimizes(const function *fn, block_id id)
{
    enum { FARTHEST = 4 };
    for (uint32_t step = 0; step < FARTHEST; step++) {
        for_each_instruction (value, fn, id) {
            const instruction *ins = instruction_at(fn, value);
            if (ins->op == WEFT_OP_CHECK &&
                is_scalar_constant(instruction_at(fn, ins->operands[0])))
                return constant_bits(instruction_at(fn, ins->operands[0])) == 0;
        }
        if (block_terminator(fn, id)->op != WEFT_OP_JUMP)
            break;
        id = block_edges(fn, id)->target;
    }
    return false;
}

/* Code that a patch point would deoptimize is discarded, so that way is as good as never taken. */
static void weigh_patch_point(const function *fn, block_id id)
{
    const instruction *branch = block_terminator(fn, id);
    edge *edges = block_edges(fn, id);
    if (branch->op == WEFT_OP_BRANCH &&
        instruction_at(fn, branch->operands[0])->op == WEFT_OP_ASSUME &&
        always_deoptimizes(fn, edges[1].target)) {
        edges[0].probability = 1;
        edges[1].probability = 0;
    }
}

static bool counts_failures(const instruction *ins)
{
    return class_of(ins->op) == CLASS_COUNTER && ins->counts_failures;
}

static bool only_names_state(const instruction *ins)
{
    return ins->op == WEFT_OP_CALL_STATE || ins->op == WEFT_OP_LOOP_STATE;
}

static bool needs_lowering(const function *fn)
{
    for (value_id value = 0; value < fn->code.count; value++)
        if (fn->code.items[value].op == WEFT_OP_FRAME_STATE ||
            counts_failures(&fn->code.items[value]))
            return true;
    return false;
}

void lower_speculation(speculation *outcome, function *fn)
{
    if (!needs_lowering(fn))
        return;
    graph_order order = analyze_order(fn).order;
    lowering l = {outcome, .b = builder_resume(fn)};
    uint32_t value_count = largest_state(fn, &order);
    for (uint32_t i = 0; i < order.count; i++)
        weigh_patch_point(fn, order.preorder[i]);
    for (uint32_t i = 0; i < order.count; i++) {
        block_id id = order.preorder[i];
        for (value_id value = block_at(fn, id)->end; value-- > block_at(fn, id)->first;) {
            if (instruction_at(fn, value)->op == WEFT_OP_CHECK)
                lower_check(&l, id, value);
            else if (counts_failures(instruction_at(fn, value)))
                assign_counter(&l, value);
        }
    }
    for (value_id value = 0; value < fn->code.count; value++)
        if (only_names_state(instruction_at(fn, value)))
            erase(fn, value);
    if (value_count != NO_INDEX)
        add_finisher(&l, value_count);
}
