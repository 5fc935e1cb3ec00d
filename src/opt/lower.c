/* Turns checks into branches to cold blocks that deoptimize.
 *
 *     %outer = frame_state 1(%a)                     branch %c, next, exit0
 *     %inner = frame_state 2(%b), parent %outer      ...
 *     check %c, %inner                       ==>     exit0:      jump inner(0)
 *     check %d, %outer                               exit1:      jump outer(1)
 *                                                    inner(%n):  store %b; jump outer(%n)
 *                                                    outer(%n):  store %a; jump last(%n)
 *                                                    last(%n):   call the runtime; return
 *
 * Each frame state has one block, which writes its values to a buffer and goes on to the block of
 * its parent. So checks that share a state share its code, and the register allocator needs to know
 * nothing of deoptimization. The last block returns the results that the runtime leaves in the
 * buffer. */
#include "ir/analysis.h"
#include "ir/fold.h"
#include "opt/speculation.h"
#include "opt/surgery.h"

#define CHECK_FAILURE_PROBABILITY 1e-6F

typedef struct lowering {
    speculation *out;
    weft_builder *b;
    number_map site_indices;  /* by position */
    number_map state_indices; /* by value */
    index_vector state_blocks;
    block_id last_block; /* all these take the number of the exit */
    value_id buffer;
} lowering;

static const uint8_t exit_parameters[] = {WEFT_I64};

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

/* ---- Exits ---- */

static block_id begin_exit_block(weft_builder *b)
{
    block_id id = build_block(b, exit_parameters, COUNT_OF(exit_parameters));
    block_at(b->fn, id)->is_cold = true;
    build_begin(b, id);
    return id;
}

static int32_t offset_of_place(uint32_t place)
{
    return (int32_t)(place * sizeof(weft_datum));
}

static void add_last_block(lowering *l)
{
    weft_builder *b = l->b;
    const weft_signature *signature = b->fn->declaration->signature;
    l->buffer = build_slot(b, 0);
    l->last_block = begin_exit_block(b);
    b->position = (source_position){HIDDEN_POSITION, 0};
    value_id arguments[] = {block_parameters(b->fn, l->last_block)[0], l->buffer, build_context(b)};
    build_hook_call(b, &l->out->on_failed_check, arguments);
    value_id *results = arena_array(b->memory, value_id, signature->result_count);
    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] =
            build_load(b, signature->results[i], l->buffer, offset_of_place(i), WEFT_ALIAS_ANY);
    build_return(b, results);
}

static void write_value(lowering *l, value_id value, uint32_t place)
{
    weft_builder *b = l->b;
    instruction ins = *instruction_at(b->fn, value);
    bool is_known = is_scalar_constant(&ins);
    vector_push(b->memory, &l->out->exit_types, ins.type);
    vector_push(b->memory, &l->out->exit_constants,
                (exit_constant){is_known ? constant_bits(&ins) : 0, is_known});
    if (!is_known)
        build_store(b, l->buffer, offset_of_place(place), value, WEFT_ALIAS_ANY);
}

/* Its parent has been added. */
static void add_state(lowering *l, value_id value)
{
    weft_builder *b = l->b;
    function *fn = b->fn;
    instruction ins = *instruction_at(fn, value);
    value_span values = copy_of_operands(fn, &ins);
    b->position = fn->positions.items[value];
    exit_state state = {NO_INDEX,
                        b->position.frame,
                        ins.tag,
                        l->out->exit_types.count,
                        values.count - ins.has_parent,
                        fn->declaration->signature->result_count};
    if (ins.has_parent) {
        state.parent = number_map_get(&l->state_indices, values.items[0]);
        const exit_state *parent = &l->out->exit_states.items[state.parent];
        state.place = parent->place + parent->count;
    }
    uint32_t *size = &fn->slot_sizes.items[instruction_at(fn, l->buffer)->immediate];
    *size = MAX(*size, (uint32_t)offset_of_place(state.place + state.count));

    block_id id = begin_exit_block(b);
    for (uint32_t i = 0; i < state.count; i++)
        write_value(l, values.items[ins.has_parent + i], state.place + i);
    build_jump(b, ins.has_parent ? l->state_blocks.items[state.parent] : l->last_block,
               &(value_id){block_parameters(fn, id)[0]});
    *number_map_at(b->memory, &l->state_indices, value) = l->state_blocks.count;
    vector_push(b->memory, &l->state_blocks, id);
    vector_push(b->memory, &l->out->exit_states, state);
}

static uint32_t index_of_state(lowering *l, value_id state)
{
    const function *fn = l->b->fn;
    if (l->last_block == NO_BLOCK)
        add_last_block(l);
    index_vector missing = {0};
    for (value_id next = state; next && number_map_get(&l->state_indices, next) == NO_INDEX;) {
        vector_push(fn->memory, &missing, next);
        const instruction *ins = instruction_at(fn, next);
        next = parent_of_state(fn, ins);
    }
    while (missing.count)
        add_state(l, vector_pop(&missing));
    return number_map_get(&l->state_indices, state);
}

/* The block that takes the latest exit. */
static block_id add_exit_block(lowering *l, uint32_t flags)
{
    weft_builder *b = l->b;
    const check_exit *exit = &vector_last(&l->out->exits);
    block_id id = add_cold_block(b);
    b->position = exit->position;
    build_begin(b, id);
    value_id number = build_constant(b, WEFT_I64, (l->out->exits.count - 1) | flags);
    build_jump(b, l->state_blocks.items[exit->state], &number);
    return id;
}

/* ---- Checks ---- */

static block_id add_stress(lowering *l, block_id next)
{
    weft_builder *b = l->b;
    block_id exit = add_exit_block(l, EXIT_UNDER_STRESS);
    block_id asking = build_block(b, NULL, 0);
    build_begin(b, asking);
    value_id fails = build_unary(b, WEFT_OP_WRAP, build_hook_call(b, &l->out->on_stress, NULL));
    build_branch(b, fails, (edge){exit, 0}, (edge){next, 1});
    return asking;
}

static void lower_check(lowering *l, block_id id, value_id check)
{
    weft_builder *b = l->b;
    function *fn = b->fn;
    value_id holds = instruction_at(fn, check)->operands[0];
    uint32_t state = index_of_state(l, instruction_at(fn, check)->operands[1]);
    vector_push(b->memory, &l->out->exits, (check_exit){state, fn->positions.items[check]});
    block_id exit = add_exit_block(l, 0);
    block_id next = cut_after(b, id, check);
    if (is_scalar_constant(instruction_at(fn, holds))) {
        bool is_certain = constant_bits(instruction_at(fn, holds));
        replace_with_jump(b, id, is_certain ? next : exit, (pool_list){0});
        return;
    }

    bool is_negated = fold_condition(fn, &holds);
    float failing = instruction_at(fn, holds)->op == WEFT_OP_ASSUME ? 0 : CHECK_FAILURE_PROBABILITY;
    edge edges[] = {{l->out->is_stressed ? add_stress(l, next) : next, 1 - failing},
                    {exit, failing}};
    if (is_negated)
        SWAP(edges[0], edges[1]);
    replace_terminator(b, id, (instruction){WEFT_OP_BRANCH, .operands = {holds}}, edges, 2);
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

static bool is_state(const instruction *ins)
{
    return ins->op == WEFT_OP_FRAME_STATE || ins->op == WEFT_OP_CALL_STATE ||
           ins->op == WEFT_OP_LOOP_STATE;
}

static bool needs_lowering(const function *fn)
{
    for (value_id value = 0; value < fn->code.count; value++)
        if (is_state(&fn->code.items[value]) || counts_failures(&fn->code.items[value]))
            return true;
    return false;
}

void lower_speculation(speculation *outcome, function *fn)
{
    if (!needs_lowering(fn))
        return;
    graph_order order = analyze_order(fn).order;
    lowering l = {outcome, builder_resume(fn), .last_block = NO_BLOCK};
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
        if (is_state(instruction_at(fn, value)))
            erase(fn, value);
}
