/* Completes a draft once the whole file is known: its names, then its types, then its signatures.
 * What is wrong beyond that is left for the verifier to find. */
#include "tools/ir_reader/reader.h"

#include "graph/forwarding.h"

static void resolve_labels(reader *r, const draft *body)
{
    for (uint32_t i = 0; i < body->fn->edges.count; i++) {
        edge *out = &body->fn->edges.items[i];
        const label *target = &body->labels.items[out->target];
        if (target->block == NO_BLOCK)
            fail_at(&r->input, target->name.place, "block %.*s is not defined",
                    TOKEN_SHOWN(target->name));
        out->target = target->block;
    }
}

static void resolve_values(reader *r, const draft *body)
{
    const function *fn = body->fn;
    for (uint32_t i = 0; i < body->forward_uses.count; i++) {
        forward_use use = body->forward_uses.items[i];
        if (instruction_at(fn, use.stand_in)->immediate == NO_VALUE)
            fail_at(&r->input, use.name.place, "%.*s is not defined", TOKEN_SHOWN(use.name));
    }
    for (value_id value = 0; value < fn->code.count; value++) {
        instruction *ins = instruction_at(fn, value);
        value_id *operands = op_is(ins->op, HAS_LIST) ? pool_items(fn, ins->list) : ins->operands;
        for (uint32_t i = 0; i < operands_of(fn, ins).count; i++)
            if (instruction_at(fn, operands[i])->op == WEFT_OP_NOP)
                operands[i] = instruction_at(fn, operands[i])->immediate;
    }
}

static uint32_t count_results(const function *fn, value_id call)
{
    value_id end = call + 1;
    while (end < fn->code.count && instruction_at(fn, end)->op == WEFT_OP_RESULT)
        end++;
    return end - call - 1;
}

static void type_results(reader *r, const draft *body, value_id call)
{
    const function *fn = body->fn;
    const weft_signature *signature =
        call_symbol(fn, instruction_at(fn, call))->function->signature;
    uint32_t count = count_results(fn, call);
    if (count != signature->result_count)
        fail_at(&r->input, body->places.items[call], "the callee gives %u result%s, not %u",
                signature->result_count, signature->result_count == 1 ? "" : "s", count);
    for (uint32_t i = 0; i < count; i++)
        if (type_of(fn, call + 1 + i) == TYPE_NONE)
            instruction_at(fn, call + 1 + i)->type = signature->results[i];
}

/* Most results have the type of their first operand, which may stand further down. A cycle of those
 * gets no type, and is either unreachable or a fault of dominance. */
static void infer_types(reader *r, const draft *body)
{
    const function *fn = body->fn;
    uint32_t *typed_as = arena_unset(r->memory, uint32_t, fn->code.count);
    for (value_id value = 0; value < fn->code.count; value++) {
        instruction *ins = instruction_at(fn, value);
        if (ins->op == WEFT_OP_CALL)
            type_results(r, body, value);
        else if (ins->type != TYPE_NONE)
            continue;
        else if (ins->op == WEFT_OP_GET)
            ins->type = fn->variable_types.items[ins->immediate];
        else if (operations[ins->op].result == RULE_SAME ||
                 (has_wide_form(ins->op) && operations[ins->op].result == RULE_V128))
            typed_as[value] = ins->operands[0];
        else
            ins->type = operation_result(ins->op, TYPE_NONE);
    }

    const uint32_t *sources = forwarding_targets(r->memory, fn->code.count, typed_as);
    for (value_id value = 0; value < fn->code.count; value++) {
        if (typed_as[sources[value]] != NO_INDEX)
            fail_at(&r->input, body->places.items[sources[value]], "the result depends on itself");
        instruction_at(fn, value)->type = type_of(fn, sources[value]);
    }
}

/* That of a call which is not direct is told by its arguments and results. */
static const weft_signature *signature_of(arena *memory, const function *fn, value_id value)
{
    const instruction *call = instruction_at(fn, value);
    uint32_t prefix = call_prefix(call->op);
    if (prefix == 0)
        return call_symbol(fn, call)->function->signature;

    weft_signature signature = *fn->declaration->signature;
    signature.parameter_count = call->list.count - prefix;
    uint8_t *parameters = arena_array(memory, uint8_t, signature.parameter_count);
    for (uint32_t i = 0; i < signature.parameter_count; i++)
        parameters[i] = type_of(fn, pool_items(fn, call->list)[prefix + i]);
    signature.parameters = parameters;

    if (!is_tail_call(call->op)) {
        signature.result_count = count_results(fn, value);
        uint8_t *results = arena_array(memory, uint8_t, signature.result_count);
        for (uint32_t i = 0; i < signature.result_count; i++)
            results[i] = type_of(fn, value + 1 + i);
        signature.results = results;
    }
    return arena_copy(memory, &signature, sizeof signature);
}

void resolve_draft(reader *r, draft *body)
{
    function *fn = body->fn;
    resolve_labels(r, body);
    resolve_values(r, body);
    infer_types(r, body);
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = instruction_at(fn, value);
        if (op_is(ins->op, IS_CALL) || is_tail_call(ins->op))
            fn->symbols.items[ins->symbol].signature = signature_of(r->memory, fn, value);
    }
}
