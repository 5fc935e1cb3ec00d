/* Builds a function that was read from text as any front end would, through the public builder.
 * Only what that makes in passing, such as a `catch` or the mark of a guard, is built directly.
 *
 * Blocks are made in the order of the text, and filled in reverse postorder, so that each value is
 * there before its uses. Changes nothing in the module, so that threads may share it. */
#include "tools/ir_reader/reader.h"

#include "base/error.h"
#include "ir/checked.h"

typedef struct replay {
    weft_builder *builder;
    const function *fn;
    arena memory;
    weft_value *values;
    weft_block *blocks;
    weft_variable *variables;
    VECTOR(weft_value) operands; /* of the instruction being built */
} replay;

static weft_function *callee_of(const weft_function *declaration)
{
    return ((const text_function *)declaration->data)->callee;
}

static weft_value replay_floating(const replay *r, const instruction *ins)
{
    const symbol *symbols = r->fn->symbols.items;
    switch (ins->op) {
    case WEFT_OP_CONST:
        return is_scalar_constant(ins) ? weft_constant(r->builder, ins->type, constant_bits(ins))
                                       : (ins->type == WEFT_V128 ? weft_v128 : weft_v256)(
                                             r->builder, constant_wide(r->fn, ins).bytes);
    case WEFT_OP_CONTEXT:
        return weft_context(r->builder);
    case WEFT_OP_SYMBOL:
        return weft_symbol(r->builder, symbols[ins->immediate].name,
                           symbols[ins->immediate].address);
    case WEFT_OP_FUNCTION:
        return weft_address_of(r->builder, callee_of(symbols[ins->immediate].function));
    case WEFT_OP_SLOT:
        return weft_slot(r->builder, r->fn->slot_sizes.items[ins->immediate]);
    case WEFT_OP_PARAMETER:
        return ins->block == ENTRY_BLOCK
                   ? weft_parameter(r->builder, ins->immediate)
                   : weft_block_parameter(r->builder, r->blocks[ins->block], ins->immediate);
    default:
        return (weft_value){0};
    }
}

static void replay_declarations(replay *r)
{
    const function *fn = r->fn;
    for (variable_id id = 0; id < fn->variable_types.count; id++)
        r->variables[id] = weft_variable_new(r->builder, fn->variable_types.items[id]);
    for (block_id id = ENTRY_BLOCK + 1; id < fn->blocks.count; id++) {
        uint32_t count = block_at(fn, id)->parameters.count;
        weft_type *types = arena_array(&r->memory, weft_type, count);
        for (uint32_t i = 0; i < count; i++)
            types[i] = type_of(fn, block_parameters(fn, id)[i]);
        r->blocks[id] = weft_block_new(r->builder, types, count);
        if (block_at(fn, id)->is_cold)
            weft_block_set_cold(r->builder, r->blocks[id]);
    }
    for (value_id value = 0; value < fn->code.count; value++)
        if (op_is(instruction_at(fn, value)->op, IS_FLOATING))
            r->values[value] = replay_floating(r, instruction_at(fn, value));
}

static void replay_call(const replay *r, const instruction *call, weft_value *results)
{
    weft_builder *b = r->builder;
    const symbol *named = call_symbol(r->fn, call);
    const weft_value *in = r->operands.items;
    switch (call->op) {
    case WEFT_OP_CALL:
        weft_call(b, callee_of(named->function), in, results);
        break;
    case WEFT_OP_CALL_INDIRECT:
        weft_call_indirect(b, named->signature, in[0], in[1], in + 2, results);
        break;
    case WEFT_OP_CALL_C:
        weft_call_c_writing(b, call->access, named->signature, in[0], in + 1, results);
        break;
    case WEFT_OP_TAIL_CALL:
        weft_tail_call(b, callee_of(named->function), in);
        break;
    default:
        weft_tail_call_indirect(b, named->signature, in[0], in[1], in + 2);
    }
    weft_set_call_state(b, (weft_state){0});
    if (call->op == WEFT_OP_CALL && !weft_failed(b))
        instruction_at(b->fn, b->fn->code.count - 1 - named->signature->result_count)->guard =
            call->guard;
}

static void replay_catch(const replay *r, const edge *edges)
{
    BUILDER_CALL(r->builder, );
    build_catch(r->builder, r->blocks[edges[0].target].id, r->blocks[edges[1].target].id);
}

/* The builder may have turned the branch round, or decided it. */
static void replay_branch(const replay *r, const instruction *ins, const edge *edges)
{
    weft_builder *b = r->builder;
    block_id source = b->current;
    weft_block arms[] = {r->blocks[edges[0].target], r->blocks[edges[1].target]};
    if (edges[0].probability == UNKNOWN_PROBABILITY)
        weft_branch(b, r->operands.items[0], arms[0], arms[1]);
    else
        weft_branch_likely(b, r->operands.items[0], arms[0], arms[1], edges[0].probability);
    if (ins->failure_side != NOT_A_GUARD && !weft_failed(b))
        mark_guard(b->fn, source, arms[ins->failure_side == FAILS_IF_FALSE].id);
}

static void replay_switch(replay *r, const instruction *ins, const edge *edges)
{
    weft_block *targets = arena_array(&r->memory, weft_block, ins->list.count);
    for (uint32_t i = 0; i < ins->list.count; i++)
        targets[i] = r->blocks[edges[pool_items(r->fn, ins->list)[i]].target];
    uint32_t count = ins->list.count - 1;
    weft_switch(r->builder, r->operands.items[0], targets, count, targets[count]);
}

static void replay_terminator(replay *r, const instruction *ins, const edge *edges)
{
    weft_builder *b = r->builder;
    const weft_value *in = r->operands.items;
    if (ins->op == WEFT_OP_JUMP)
        weft_jump(b, r->blocks[edges[0].target], in);
    else if (ins->op == WEFT_OP_BRANCH)
        replay_branch(r, ins, edges);
    else if (ins->op == WEFT_OP_CATCH)
        replay_catch(r, edges);
    else if (ins->op == WEFT_OP_SWITCH)
        replay_switch(r, ins, edges);
    else if (ins->op == WEFT_OP_RETURN)
        weft_return(b, in);
    else
        weft_trap(b, ins->immediate);
}

static weft_value replay_arithmetic(const replay *r, const instruction *ins)
{
    weft_builder *b = r->builder;
    const weft_value *in = r->operands.items;
    bool has_lane = lane_limit(ins->op) > 0;
    switch (r->operands.count) {
    case 1:
        return has_lane ? weft_extract_lane(b, ins->op, in[0], ins->lane)
                        : weft_unary(b, ins->op, in[0]);
    case 2:
        return has_lane ? weft_replace_lane(b, ins->op, in[0], ins->lane, in[1])
                        : weft_binary(b, ins->op, in[0], in[1]);
    default:
        return weft_ternary(b, ins->op, in[0], in[1], in[2]);
    }
}

static weft_value replay_directly(const replay *r, const instruction *ins)
{
    BUILDER_CALL(r->builder, FAILED_VALUE);
    instruction copy = *ins;
    for (uint32_t i = 0; i < r->operands.count; i++)
        copy.operands[i] = r->operands.items[i].id;
    return (weft_value){build_instruction(r->builder, copy)};
}

/* The frame of an inlined state is opened where its parent stands. */
static weft_value replay_frame_state(const replay *r, value_id value)
{
    weft_builder *b = r->builder;
    const instruction *state = instruction_at(r->fn, value);
    const weft_value *in = r->operands.items;
    source_position outermost = b->position;
    weft_state parent = {state->has_parent ? in[0].id : NO_VALUE};
    if (parent.id) {
        b->position.frame = b->fn->positions.items[parent.id].frame;
        uint32_t frame = r->fn->positions.items[value].frame;
        weft_inline_begin(b, callee_of(r->fn->inlined_frames.items[frame].function),
                          WEFT_GUARD_NONE);
    }
    weft_state made = weft_frame_state(b, parent, state->tag, in + state->has_parent,
                                       r->operands.count - state->has_parent);
    b->position = outermost;
    return (weft_value){made.id};
}

static void replay_instruction(replay *r, block_id id, value_id value)
{
    weft_builder *b = r->builder;
    const instruction *ins = instruction_at(r->fn, value);
    r->operands.count = 0;
    for_each_operand (operand, r->fn, ins)
        vector_push(&r->memory, &r->operands, r->values[operand]);
    const weft_value *in = r->operands.items;
    weft_value *out = &r->values[value];

    weft_set_position(b, r->fn->positions.items[value].offset);
    if (op_is(ins->op, IS_CALL) || is_tail_call(ins->op))
        replay_call(r, ins, out + 1);
    else if (op_is(ins->op, IS_TERMINATOR))
        replay_terminator(r, ins, block_edges(r->fn, id));
    else if (op_is(ins->op, IS_LOAD))
        *out = weft_load(b, ins->op, ins->type, in[0], ins->offset, ins->access);
    else if (op_is(ins->op, IS_STORE))
        weft_store(b, ins->op, in[0], ins->offset, in[1], ins->access);
    else if (op_is(ins->op, IS_ATOMIC))
        *out = weft_atomic(b, ins->op, ins->type, in, ins->access);
    else if (ins->op == WEFT_OP_LOAD_MASKED)
        *out = weft_load_masked(b, in[0], in[1], ins->access);
    else if (ins->op == WEFT_OP_STORE_MASKED)
        weft_store_masked(b, in[0], in[1], in[2], ins->access);
    else if (ins->op == WEFT_OP_GATHER)
        *out = weft_gather(b, in[0], in[1], in[2], ins->access);
    else if (ins->op == WEFT_OP_GET)
        *out = weft_get(b, r->variables[ins->immediate]);
    else if (ins->op == WEFT_OP_SET)
        weft_set(b, r->variables[ins->immediate], in[0]);
    else if (ins->op == WEFT_OP_TRAP_IF)
        weft_trap_if(b, in[0], ins->immediate);
    else if (ins->op == WEFT_OP_FRAME_STATE)
        *out = replay_frame_state(r, value);
    else if (ins->op == WEFT_OP_CALL_STATE)
        weft_set_call_state(b, (weft_state){in[0].id});
    else if (op_is(ins->op, IS_ARITHMETIC))
        *out = replay_arithmetic(r, ins);
    else if (ins->op != WEFT_OP_RESULT)
        *out = replay_directly(r, ins);
}

static void replay_body(replay *r, const graph_order *order)
{
    jmp_buf exhausted;
    r->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted)) {
        weft_fail(r->builder, error_out_of_memory());
        return;
    }
    r->values = arena_zeroed(&r->memory, weft_value, r->fn->code.count);
    r->blocks = arena_array(&r->memory, weft_block, r->fn->blocks.count);
    r->variables = arena_array(&r->memory, weft_variable, r->fn->variable_types.count);
    vector_reserve(&r->memory, &r->operands, 3);

    replay_declarations(r);
    for (uint32_t rank = 0; rank < order->count; rank++) {
        block_id id = order->reverse_postorder[rank];
        if (id != ENTRY_BLOCK)
            weft_begin(r->builder, r->blocks[id]);
        for_each_instruction (value, r->fn, id)
            replay_instruction(r, id, value);
        weft_set_call_state(r->builder, (weft_state){0});
    }
}

void replay_text_function(weft_builder *builder, void *data)
{
    const text_function *source = data;
    if (!source->body) {
        weft_fail(builder, weft_error_new(WEFT_INVALID, "@%s is declared, but has no body",
                                          source->declaration.name));
        return;
    }
    replay r = {.builder = builder, .fn = source->body};
    replay_body(&r, &source->order);
    arena_free(&r.memory);
}
