#include "opt/surgery.h"

block_id add_cold_block(weft_builder *b)
{
    block_id id = build_block(b, NULL, 0);
    block_at(b->fn, id)->is_cold = true;
    return id;
}

static block_id take_code_from(weft_builder *b, block_id id, value_id first)
{
    block_id taker = build_block(b, NULL, 0);
    block rest = *block_at(b->fn, id);
    rest.first = first;
    rest.parameters = block_at(b->fn, taker)->parameters;
    *block_at(b->fn, taker) = rest;
    block_at(b->fn, id)->end = first;
    block_at(b->fn, id)->edge_count = 0;
    return taker;
}

block_id reopen_block(weft_builder *b, block_id id)
{
    block_id taker = take_code_from(b, id, block_at(b->fn, id)->first);
    block_at(b->fn, id)->first = NO_VALUE;
    build_begin(b, id);
    return taker;
}

block_id cut_after(weft_builder *b, block_id id, value_id last)
{
    return take_code_from(b, id, last + 1);
}

void replace_terminator(weft_builder *b, block_id id, instruction terminator, const edge *edges,
                        uint32_t count)
{
    *block_terminator(b->fn, id) = terminator;
    block_at(b->fn, id)->first_edge = b->fn->edges.count;
    block_at(b->fn, id)->edge_count = count;
    vector_append(b->memory, &b->fn->edges, edges, count);
}

void replace_with_jump(weft_builder *b, block_id id, block_id target, pool_list arguments)
{
    instruction jump = {.op = WEFT_OP_JUMP};
    jump.list = arguments;
    replace_terminator(b, id, jump, &(edge){target, 1}, 1);
}

void make_parameter(weft_builder *b, block_id id, value_id value)
{
    function *fn = b->fn;
    pool_list *parameters = &block_at(fn, id)->parameters;
    assert(parameters->start + parameters->count == fn->pool.count);
    instruction parameter = {.op = WEFT_OP_PARAMETER, .type = type_of(fn, value)};
    parameter.block = id;
    parameter.immediate = parameters->count++;
    *instruction_at(fn, value) = parameter;
    vector_push(b->memory, &fn->pool, value);
}

block_id handler_of(const function *fn, block_id id, value_id call)
{
    value_id next = call + 1;
    while (op_is(instruction_at(fn, next)->op, IS_FLOATING) ||
           instruction_at(fn, next)->op == WEFT_OP_RESULT)
        next++;
    return instruction_at(fn, next)->op == WEFT_OP_CATCH ? block_edges(fn, id)[1].target : NO_BLOCK;
}

block_id cut_out_call(weft_builder *b, block_id id, value_id call)
{
    function *fn = b->fn;
    if (handler_of(fn, id, call) != NO_BLOCK)
        replace_with_jump(b, id, block_edges(fn, id)[0].target, (pool_list){0});
    block_id next = cut_after(b, id, call);
    for (value_id result = call + 1; instruction_at(fn, result)->op == WEFT_OP_RESULT; result++)
        make_parameter(b, next, result);

    block_id replacement = build_block(b, NULL, 0);
    block_at(fn, replacement)->is_cold = block_at(fn, id)->is_cold;
    replace_with_jump(b, id, replacement, (pool_list){0});
    b->position = fn->positions.items[call];
    build_begin(b, replacement);
    return next;
}

value_id build_call_to(weft_builder *b, weft_op op, symbol callee, value_span operands,
                       block_id next, block_id handler)
{
    value_id call = build_call(b, op, callee.function, callee.signature, operands);
    if (handler != NO_BLOCK) {
        block_id returned = build_block(b, NULL, 0);
        build_catch(b, returned, handler);
        build_begin(b, returned);
    }
    value_id *results = arena_array(b->memory, value_id, callee.signature->result_count);
    for (uint32_t i = 0; i < callee.signature->result_count; i++)
        results[i] = call + 1 + i;
    build_jump(b, next, results);
    return call;
}

block_id split_edge(weft_builder *b, block_id from, uint32_t place)
{
    block_id between = build_block(b, NULL, 0);
    block_id target = block_edges(b->fn, from)[place].target;
    block_edges(b->fn, from)[place].target = between;
    build_begin(b, between);
    return target;
}

value_span copy_of_operands(const function *fn, const instruction *ins)
{
    value_span operands = operands_of(fn, ins);
    operands.items = arena_copy(fn->memory, operands.items, operands.count * sizeof(value_id));
    return operands;
}

value_id append_mapped(weft_builder *b, value_id original, const value_id *map)
{
    function *fn = b->fn;
    instruction ins = *instruction_at(fn, original);
    value_id *operands = ins.operands;
    uint32_t count = operands_of(fn, &ins).count;
    if (op_is(ins.op, HAS_LIST)) {
        vector_reserve(b->memory, &fn->pool, count);
        operands = memcpy(fn->pool.items + fn->pool.count, pool_items(fn, ins.list),
                          count * sizeof(value_id));
        ins.list.start = fn->pool.count;
        fn->pool.count += count;
    }
    for (uint32_t i = 0; i < count; i++)
        if (map[operands[i]])
            operands[i] = map[operands[i]];

    source_position position = fn->positions.items[original];
    vector_push(b->memory, &fn->code, ins);
    vector_push(b->memory, &fn->positions, position);
    return fn->code.count - 1;
}

void close_block(weft_builder *b, uint32_t first_edge, uint32_t edge_count)
{
    block *closed = block_at(b->fn, b->current);
    closed->end = b->fn->code.count;
    closed->first_edge = first_edge;
    closed->edge_count = edge_count;
    b->current = NO_BLOCK;
}

value_id build_hook_call(weft_builder *b, const runtime_hook *hook, const value_id *arguments)
{
    value_id address = build_symbol(b, hook->name, hook->address);
    index_vector operands = {0};
    vector_push(b->memory, &operands, address);
    vector_append(b->memory, &operands, arguments, hook->signature->parameter_count);
    value_span all = {operands.items, operands.count};
    return build_call(b, WEFT_OP_CALL_C, NULL, hook->signature, all) + 1;
}
