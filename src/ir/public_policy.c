/* The public calls for type policies, and the check of an embedder's tables. */
#include "ir/checked.h"
#include "ir/pairs.h"
#include "ir/types.h"

static const char *fault_of_representation(const weft_type_system *types, uint32_t index)
{
    const weft_representation *each = &types->representations[index];
    if (!is_datum_type(each->type) || !each->box)
        return "needs a type and a way to box it";
    if (each->wider != WEFT_BOXED &&
        (each->wider <= index || each->wider >= types->representation_count || !each->widen))
        return "can only widen to a later one, and needs a way to";
    return NULL;
}

static const char *fault_of_policy(const weft_type_system *types, const weft_policy *policy)
{
    if (policy->target >= types->representation_count)
        return "has a policy whose target is no representation";
    for (uint32_t i = 0; i < types->representation_count; i++) {
        weft_treatment treatment = policy->rules[i].treatment;
        if ((uint32_t)treatment > WEFT_CONVERT ||
            (treatment == WEFT_CONVERT && !policy->rules[i].convert))
            return "has a rule without a treatment or its conversion";
        if (treatment == WEFT_BOX && i == WEFT_BOXED)
            return "has a rule that boxes a boxed value";
        if (treatment == WEFT_WIDEN &&
            (i == WEFT_BOXED || types->representations[i].wider == WEFT_BOXED))
            return "has a rule that widens what has nothing wider";
    }
    return NULL;
}

static const char *fault_of_operation(const weft_function *typed, uint32_t index)
{
    if (!is_datum_type(typed->types->operations[index].result) || !policy_of(typed, index, 0))
        return "needs a result and a policy";
    if (policy_of(typed, index, 2) && !policy_of(typed, index, 1))
        return "has a third policy without a second";
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && policy_of(typed, index, i); i++)
        fault = fault_of_policy(typed->types, policy_of(typed, index, i));
    return fault;
}

static weft_error *check_types(const weft_function *typed)
{
    const weft_type_system *types = typed->types;
    if (types->representation_count > WEFT_MAX_REPRESENTATIONS ||
        types->operation_count > WEFT_MAX_DYNAMIC_OPERATIONS)
        return weft_error_new(WEFT_LIMIT,
                              "a type system has at most %d representations and %d operations",
                              WEFT_MAX_REPRESENTATIONS, WEFT_MAX_DYNAMIC_OPERATIONS);
    const char *fault;
    for (uint32_t i = 1; i < types->representation_count; i++)
        if ((fault = fault_of_representation(types, i)))
            return weft_error_new(WEFT_INVALID, "representation %u %s", i, fault);
    for (uint32_t i = 0; i < types->operation_count; i++)
        if ((fault = fault_of_operation(typed, i)))
            return weft_error_new(WEFT_INVALID, "dynamic operation %u %s", i, fault);
    return NULL;
}

static weft_error *set_types(weft_function *declaration, const weft_type_system *types,
                             const weft_extended_types *extended, void *data)
{
    weft_error *error = check_types(&(weft_function){.types = types, .extended_types = extended});
    if (!error) {
        declaration->types = types;
        declaration->extended_types = extended;
        declaration->types_data = data;
    }
    return error;
}

weft_error *weft_function_set_types(weft_function *declaration, const weft_type_system *types,
                                    void *data)
{
    return set_types(declaration, types, NULL, data);
}

weft_error *weft_function_set_extended_types(weft_function *declaration,
                                             const weft_extended_types *types, void *data)
{
    return set_types(declaration, &types->base, types, data);
}

static const weft_type_system *required_types(weft_builder *b)
{
    if (!b->fn->declaration->types)
        builder_reject(b, "this needs weft_function_set_types");
    require_block(b);
    return b->fn->declaration->types;
}

weft_value weft_box(weft_builder *builder, uint32_t representation, weft_value value)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    const weft_type_system *types = required_types(builder);
    if (representation == WEFT_BOXED || representation >= types->representation_count)
        builder_reject(builder, "%u is not a representation that can be boxed", representation);
    const weft_function *typed = builder->fn->declaration;
    value_id content = checked_typed(builder, value, type_represented(typed, representation));
    instruction box = {has_pairs(typed) ? WEFT_OP_BOX_PAIR : WEFT_OP_BOX,
                       (uint8_t)type_represented(typed, WEFT_BOXED),
                       .representation = (uint8_t)representation, .operands = {content}};
    return (weft_value){build_instruction(builder, box)};
}

/* `third` is NULL for weft_apply. */
static weft_value add_apply(weft_builder *builder, uint32_t index, weft_value first,
                            weft_value second, const weft_value *third, weft_state state)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    const weft_type_system *types = required_types(builder);
    const weft_function *typed = builder->fn->declaration;
    if (index >= types->operation_count)
        builder_reject(builder, "%u is not a dynamic operation", index);
    if (!third != !policy_of(typed, index, 2))
        builder_reject(builder, "dynamic operation %u needs %s", index,
                       third ? "weft_apply" : "weft_apply_ternary");
    weft_type boxed = type_represented(typed, WEFT_BOXED);
    instruction apply = {WEFT_OP_APPLY, (uint8_t)types->operations[index].result,
                         .dynamic_operation = (uint8_t)index};
    apply.operands[0] = checked_typed(builder, first, boxed);
    apply.operands[1] = checked_typed(builder, policy_of(typed, index, 1) ? second : first, boxed);
    apply.operands[2] = checked_state(builder, state);
    if (third)
        apply.operands[1] = build_instruction(
            builder,
            (instruction){WEFT_OP_OPERANDS, WEFT_I64,
                          .operands = {apply.operands[1], checked_typed(builder, *third, boxed)}});
    return (weft_value){build_instruction(builder, apply)};
}

weft_value weft_apply(weft_builder *builder, uint32_t index, weft_value first, weft_value second,
                      weft_state state)
{
    return add_apply(builder, index, first, second, NULL, state);
}

weft_value weft_apply_ternary(weft_builder *builder, uint32_t index, weft_value first,
                              weft_value second, weft_value third, weft_state state)
{
    return add_apply(builder, index, first, second, &third, state);
}

weft_value weft_pair(weft_builder *builder, weft_value tag, weft_value payload)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    require_block(builder);
    value_id wide = build_unary(builder, WEFT_OP_EXTEND_U, checked_typed(builder, tag, WEFT_I32));
    return (weft_value){build_pair(builder, checked_typed(builder, payload, WEFT_I64), wide)};
}

static weft_value word_of(weft_builder *builder, weft_value pair, pair_word word)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    require_block(builder);
    return (weft_value){build_word_of_pair(builder, checked_typed(builder, pair, WEFT_V128), word)};
}

weft_value weft_tag_of(weft_builder *builder, weft_value pair)
{
    return weft_unary(builder, WEFT_OP_WRAP, word_of(builder, pair, PAIR_TAG));
}

weft_value weft_payload_of(weft_builder *builder, weft_value pair)
{
    return word_of(builder, pair, PAIR_PAYLOAD);
}

void weft_guard_loop(weft_builder *builder, weft_state state)
{
    BUILDER_CALL(builder, );
    require_block(builder);
    build_instruction(
        builder, (instruction){WEFT_OP_LOOP_STATE, .operands = {checked_state(builder, state)}});
}

/* One that an effect has followed no longer says where to resume. */
value_id find_loop_guard(const function *fn, block_id id)
{
    const block *source = block_at(fn, id);
    if (block_terminator(fn, id)->op != WEFT_OP_JUMP)
        return NO_VALUE;
    for (value_id value = source->end - 1; value-- > source->first;) {
        if (instruction_at(fn, value)->op == WEFT_OP_LOOP_STATE)
            return value;
        if (classes_written(instruction_at(fn, value)))
            break;
    }
    return NO_VALUE;
}

uint32_t weft_representation_in(const weft_frame *frame, uint32_t index)
{
    uint64_t bits =
        (uint64_t)frame->values[frame->count - 1 - index / REPRESENTATIONS_PER_WORD].i64;
    return (uint32_t)(bits >> index % REPRESENTATIONS_PER_WORD * REPRESENTATION_BITS) %
           WEFT_MAX_REPRESENTATIONS;
}

/* The values are followed by as many tags, and then by one word for each 16 of them. */
uint64_t weft_tag_in(const weft_frame *frame, uint32_t index)
{
    uint64_t count = (uint64_t)frame->count * REPRESENTATIONS_PER_WORD /
                     (PAIR_WORDS * REPRESENTATIONS_PER_WORD + 1);
    return (uint64_t)frame->values[count + index].i64;
}
