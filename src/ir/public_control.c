/* The public calls of the builder that make blocks, calls and terminators. */
#include "ir/checked.h"

static block *checked_block(weft_builder *b, weft_block named)
{
    if (named.id >= b->fn->blocks.count)
        builder_reject(b, "no such block in this function");
    return block_at(b->fn, named.id);
}

weft_block weft_block_new(weft_builder *builder, const weft_type *parameters,
                          uint32_t parameter_count)
{
    BUILDER_CALL(builder, (weft_block){ENTRY_BLOCK});
    uint8_t *types = arena_array(builder->memory, uint8_t, parameter_count);
    for (uint32_t i = 0; i < parameter_count; i++)
        types[i] = checked_type(builder, parameters[i]);
    return (weft_block){build_block(builder, types, parameter_count)};
}

weft_value weft_block_parameter(weft_builder *builder, weft_block owner, uint32_t index)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    if (index >= checked_block(builder, owner)->parameters.count)
        builder_reject(builder, "there is no parameter %u", index);
    return (weft_value){block_parameters(builder->fn, owner.id)[index]};
}

void weft_block_set_cold(weft_builder *builder, weft_block cold)
{
    BUILDER_CALL(builder, );
    checked_block(builder, cold)->is_cold = cold.id != ENTRY_BLOCK;
}

void weft_begin(weft_builder *builder, weft_block next)
{
    BUILDER_CALL(builder, );
    if (checked_block(builder, next)->first != NO_VALUE)
        builder_reject(builder, "a block is begun twice");
    if (builder->current != NO_BLOCK && builder->current != builder->dropped)
        builder_reject(builder, "a block is begun before the last one has a terminator");
    if (builder->current != NO_BLOCK)
        build_trap(builder, WEFT_TRAP_UNREACHABLE);
    build_begin(builder, next.id);
}

/* ---- Calls ---- */

value_id finish_call(weft_builder *b, weft_op op, weft_function *callee,
                     const weft_signature *signature, const value_id *operands, weft_value *results)
{
    require_block(b);
    value_span all = {operands, call_prefix(op) + signature->parameter_count};
    bool ends_lookup = is_in_lookup(b); /* whose values no later code may share */
    value_id call = build_call(b, op, callee, signature, all);
    if (UNLIKELY(b->next_advice.count) && op != WEFT_OP_CALL_C)
        take_advice(b, call);
    if (is_tail_call(op))
        return call;

    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] = (weft_value){call + 1 + i};
    if (b->handler != NO_BLOCK || ends_lookup) {
        block_id next = build_block(b, NULL, 0);
        if (b->current == b->dropped)
            b->dropped = next;
        if (b->handler != NO_BLOCK)
            build_catch(b, next, b->handler);
        else
            build_jump(b, next, NULL);
        build_begin(b, next);
    }
    return call;
}

static void check_tail_call(weft_builder *b, const weft_signature *signature, bool leaves_context)
{
    const weft_function *caller = b->fn->declaration;
    const weft_signature *own = caller->signature;
    if (signature->result_count != own->result_count ||
        memcmp(signature->results, own->results, own->result_count) != 0)
        builder_reject(b, "a tail call's results are not the caller's");
    if (leaves_context && !(caller->flags & WEFT_FUNCTION_LEAVES_CONTEXT))
        builder_reject(b, "this tail call needs WEFT_FUNCTION_LEAVES_CONTEXT on its caller");
}

/* What a public call has been asked to call. */
typedef struct call_request {
    weft_op op;
    weft_function *callee;
    const weft_signature *signature;
    weft_value prefix[2]; /* the target and the context */
} call_request;

static void add_checked_call(weft_builder *b, const call_request *wanted,
                             const weft_value *arguments, weft_value *results)
{
    BUILDER_CALL(b, );
    const weft_signature *signature = wanted->signature;
    if (!signature)
        builder_reject_null(b, "a call's function or signature");
    if (wanted->op == WEFT_OP_CALL_C && !c_can_return(signature))
        builder_reject(b, "a C function has at most two results, or on AArch64 four f32s");

    uint32_t prefix = call_prefix(wanted->op);
    value_id *operands =
        checked_list(b, arguments, signature->parameters, signature->parameter_count, prefix);
    for (uint32_t i = 0; i < prefix; i++)
        operands[i] = checked_typed(b, wanted->prefix[i], WEFT_I64);
    if (is_tail_call(wanted->op))
        check_tail_call(b, signature,
                        wanted->callee ? wanted->callee->flags & WEFT_FUNCTION_LEAVES_CONTEXT
                                       : true);
    else
        require_list(b, results, signature->result_count);
    finish_call(b, wanted->op, wanted->callee, signature, operands, results);
}

static void add_call(weft_builder *b, call_request wanted, const weft_value *arguments,
                     weft_value *results)
{
    if (wanted.callee)
        wanted.signature = wanted.callee->signature;
    add_checked_call(b, &wanted, arguments, results);
    if (b->error && results && wanted.signature)
        memset(results, 0, wanted.signature->result_count * sizeof *results);
}

void weft_call(weft_builder *builder, weft_function *callee, const weft_value *arguments,
               weft_value *results)
{
    add_call(builder, (call_request){WEFT_OP_CALL, .callee = callee}, arguments, results);
}

void weft_call_indirect(weft_builder *builder, const weft_signature *signature, weft_value target,
                        weft_value context, const weft_value *arguments, weft_value *results)
{
    add_call(builder, (call_request){WEFT_OP_CALL_INDIRECT, NULL, signature, {target, context}},
             arguments, results);
}

void weft_call_c(weft_builder *builder, const weft_signature *signature, weft_value target,
                 const weft_value *arguments, weft_value *result)
{
    add_call(builder, (call_request){WEFT_OP_CALL_C, NULL, signature, {target}}, arguments, result);
}

void weft_call_c_writing(weft_builder *builder, uint32_t alias, const weft_signature *signature,
                         weft_value target, const weft_value *arguments, weft_value *result)
{
    builder->call_alias = alias & WEFT_ALIAS_MASK;
    weft_call_c(builder, signature, target, arguments, result);
}

void weft_tail_call(weft_builder *builder, weft_function *callee, const weft_value *arguments)
{
    add_call(builder, (call_request){WEFT_OP_TAIL_CALL, .callee = callee}, arguments, NULL);
}

void weft_tail_call_indirect(weft_builder *builder, const weft_signature *signature,
                             weft_value target, weft_value context, const weft_value *arguments)
{
    add_call(builder,
             (call_request){WEFT_OP_TAIL_CALL_INDIRECT, NULL, signature, {target, context}},
             arguments, NULL);
}

/* ---- Traps and terminators ---- */

static uint32_t checked_code(weft_builder *b, uint32_t code)
{
    if (code == 0 || code > INT32_MAX)
        builder_reject(b, "%u is not a trap code", code);
    require_block(b);
    return code;
}

void weft_trap_if(weft_builder *builder, weft_value condition, uint32_t code)
{
    BUILDER_CALL(builder, );
    instruction guard = {WEFT_OP_TRAP_IF, .immediate = checked_code(builder, code)};
    guard.operands[0] = checked_typed(builder, condition, WEFT_I32);
    build_instruction(builder, guard);
}

void weft_trap(weft_builder *builder, uint32_t code)
{
    BUILDER_CALL(builder, );
    build_trap(builder, checked_code(builder, code));
}

void weft_jump(weft_builder *builder, weft_block target, const weft_value *arguments)
{
    BUILDER_CALL(builder, );
    uint32_t count = checked_block(builder, target)->parameters.count;
    if (target.id == ENTRY_BLOCK)
        builder_reject(builder, "nothing can jump to the entry block");

    require_list(builder, arguments, count);
    value_id *list = arena_array(builder->memory, value_id, count);
    for (uint32_t i = 0; i < count; i++) {
        value_id parameter = block_parameters(builder->fn, target.id)[i];
        list[i] = checked_typed(builder, arguments[i], type_of(builder->fn, parameter));
    }
    require_block(builder);
    build_jump(builder, target.id, list);
}

static void add_branch(weft_builder *b, weft_value condition, weft_block if_true,
                       weft_block if_false, const float *probability)
{
    BUILDER_CALL(b, );
    if (probability && !(*probability >= 0 && *probability <= 1))
        builder_reject(b, "a probability lies between 0 and 1");
    require_block(b);
    block_id source = b->current;
    build_branch(
        b, checked_typed(b, condition, WEFT_I32),
        (edge){checked_target(b, if_true), probability ? *probability : UNKNOWN_PROBABILITY},
        (edge){checked_target(b, if_false), probability ? 1 - *probability : UNKNOWN_PROBABILITY});
    if (UNLIKELY(b->next_counts.count))
        take_edge_counts(b, source);
}

void weft_branch(weft_builder *builder, weft_value condition, weft_block if_true,
                 weft_block if_false)
{
    add_branch(builder, condition, if_true, if_false, NULL);
}

void weft_branch_likely(weft_builder *builder, weft_value condition, weft_block if_true,
                        weft_block if_false, float probability)
{
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    add_branch(builder, condition, if_true, if_false, &probability);
    weft_set_float_mode(former);
}

void weft_switch(weft_builder *builder, weft_value index, const weft_block *targets, uint32_t count,
                 weft_block otherwise)
{
    BUILDER_CALL(builder, );
    block_id *all = arena_array(builder->memory, block_id, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        all[i] = checked_target(builder, targets[i]);
    all[count] = checked_target(builder, otherwise);
    require_block(builder);
    block_id source = builder->current;
    build_switch(builder, checked_typed(builder, index, WEFT_I32), all, count + 1);
    if (builder->next_counts.count)
        take_edge_counts(builder, source);
}

void weft_return(weft_builder *builder, const weft_value *results)
{
    BUILDER_CALL(builder, );
    const weft_signature *signature = builder->fn->declaration->signature;
    require_block(builder);
    build_return(builder,
                 checked_list(builder, results, signature->results, signature->result_count, 0));
}
