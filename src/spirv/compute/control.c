/* Blocks, phis and calls.
 *
 * A call jumps to a fresh copy of its callee, whose blocks are filled once the caller's are done.
 * The inputs of phis and the results of calls travel in cells. */
#include "spirv/compute/translator.h"

static segment_id segment_new(translator *t)
{
    segment made = {weft_block_new(t->b, NULL, 0), .next = NO_INDEX, .header = NO_INDEX};
    vector_push(t->memory, &t->segments, made);
    return t->segments.count - 1;
}

static void place_after(translator *t, segment_id previous, segment_id id)
{
    t->segments.items[id].next = t->segments.items[previous].next;
    t->segments.items[previous].next = id;
}

segment_id segment_after(translator *t, segment_id previous)
{
    segment_id made = segment_new(t);
    if (previous != NO_INDEX)
        place_after(t, previous, made);
    return made;
}

void segment_begin(translator *t, segment_id id)
{
    t->segment = id;
    weft_begin(t->b, t->segments.items[id].block);
}

weft_block edge_to(translator *t, segment_id target)
{
    vector_push(t->memory, &t->edges, (index_pair){t->segment, target});
    return t->segments.items[target].block;
}

/* From the terminator at hand. */
static weft_block edge_to_label(translator *t, spirv_id label)
{
    segment_id target = t->activation->first_segment + t->ids[label].local;
    bool goes_back = t->ids[label].local <= t->ids[t->at->list->block->id].local;
    return goes_back && t->has_meetings ? edge_back_to(t, target) : edge_to(t, target);
}

static void define_from_cells(translator *t, uint32_t first)
{
    const data_type *type = result_type(t);
    weft_value *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = cell_get(t, first + i);
    define(t, scalars);
}

static void copy_to_cells(translator *t, spirv_id id, const data_type *type, uint32_t first)
{
    value copied = read_value(t, id);
    spend(t, type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        cell_set(t, first + i, copied.scalars[i]);
}

/* ---- Calls ---- */

activation *activation_new(translator *t, spirv_id function)
{
    const routine *callee = t->ids[function].routine;
    uint32_t depth = t->activation ? t->activation->depth + 1 : 0;
    require(t, depth < t->routines.count, "a shader cannot be recursive");
    spend(t, callee->value_count + callee->blocks.count);

    activation *made = arena_array(t->memory, activation, 1);
    *made = (activation){callee,
                         depth,
                         arena_zeroed(t->memory, value, callee->value_count),
                         arena_unset(t->memory, uint32_t, callee->value_count),
                         .first_segment = t->segments.count,
                         .result_type = type_named(t, callee->function->header.first->type),
                         .after = NO_INDEX};
    made->result_cells = cells_new(t, made->result_type);
    for (uint32_t i = 0; i < callee->blocks.count; i++)
        segment_new(t);
    for (uint32_t i = callee->structured_order.count; i-- > 0;)
        place_after(t, t->segment, made->first_segment + callee->structured_order.items[i]);
    vector_push(t->memory, &t->pending, made);
    return made;
}

static void pass_arguments(translator *t, activation *callee)
{
    uint32_t next = 1;
    for_each_in_list (parameter, &callee->routine->function->header) {
        if (parameter->opcode != SpvOpFunctionParameter)
            continue;
        value argument = *value_named(t, literal(t, next++));
        callee->values[t->ids[parameter->result].local] = argument;
    }
}

static void translate_call(translator *t)
{
    segment_id after = segment_after(t, t->segment);
    activation *callee = activation_new(t, literal(t, 0));
    pass_arguments(t, callee);
    callee->after = after;
    weft_jump(t->b, edge_to(t, callee->first_segment), NULL);
    segment_begin(t, callee->after);
    define_from_cells(t, callee->result_cells);
}

static void translate_return(translator *t)
{
    const activation *self = t->activation;
    if (t->opcode == SpvOpReturnValue)
        copy_to_cells(t, literal(t, 0), self->result_type, self->result_cells);
    if (self->after == NO_INDEX)
        stop_invocation(t, 0);
    else
        weft_jump(t->b, edge_to(t, self->after), NULL);
}

/* ---- Branches ---- */

/* Of the phi at hand. */
static uint32_t phi_cells(translator *t)
{
    uint32_t *first = &t->activation->phi_cells[t->ids[t->at->result].local];
    if (*first == NO_INDEX)
        *first = cells_new(t, result_type(t));
    return *first;
}

/* Only its phi reads an input's cells, so they can be set for every successor at once. */
static void feed_phis(translator *t, uint32_t block)
{
    const routine *self = t->activation->routine;
    for_each_neighbour (index, self->inputs_from, block) {
        phi_input input = self->phi_inputs.items[index];
        look_at(t, input.phi);
        copy_to_cells(t, input.value, result_type(t), phi_cells(t));
    }
}

static void translate_conditional(translator *t)
{
    weft_value condition = scalar_operand(t, 0);
    weft_block if_true = edge_to_label(t, literal(t, 1));
    weft_block if_false = edge_to_label(t, literal(t, 2));
    float weight = t->operand_count == 5 ? (float)t->operands[3] : 0;
    float total = t->operand_count == 5 ? weight + (float)t->operands[4] : 0;
    if (total > 0)
        weft_branch_likely(t->b, condition, if_true, if_false, weight / total);
    else
        weft_branch(t->b, condition, if_true, if_false);
}

static void translate_switch(translator *t)
{
    weft_value selector = scalar_operand(t, 0);
    scalar_kind kind = operand(t, 0).type->kind;
    uint32_t words = kind == KIND_I64 ? 2 : 1;
    uint32_t count = (t->operand_count - 2) / (words + 1);
    switch_case *cases = arena_array(t->memory, switch_case, count);
    spend(t, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *pair = t->operands + 2 + i * (words + 1);
        cases[i].key = (pair[0] | (words > 1 ? (uint64_t)pair[1] << 32 : 0)) & mask_of_kind(kind);
        cases[i].target = edge_to_label(t, pair[words]);
    }
    build_cases(t, selector, cases, count, edge_to_label(t, literal(t, 1)));
}

static bool translate_control(translator *t)
{
    switch (t->opcode) {
    case SpvOpNop:
    case SpvOpAssumeTrueKHR:
    case SpvOpLabel:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
        return true;
    case SpvOpPhi:
        define_from_cells(t, phi_cells(t));
        return true;
    case SpvOpFunctionCall:
        translate_call(t);
        return true;
    case SpvOpReturn:
    case SpvOpReturnValue:
        translate_return(t);
        return true;
    case SpvOpBranch:
        weft_jump(t->b, edge_to_label(t, literal(t, 0)), NULL);
        return true;
    case SpvOpBranchConditional:
        translate_conditional(t);
        return true;
    case SpvOpSwitch:
        translate_switch(t);
        return true;
    case SpvOpUnreachable:
        weft_trap(t->b, WEFT_TRAP_UNREACHABLE);
        return true;
    default:
        return false;
    }
}

static void translate_block(translator *t, uint32_t index)
{
    const spirv_block *block = t->activation->routine->blocks.items[index];
    segment_begin(t, t->activation->first_segment + index);
    for_each_in_list (instruction, &block->body) {
        if (instruction == spirv_terminator(block))
            feed_phis(t, index);
        look_at(t, instruction);
        if (!translate_control(t))
            translate_instruction(t);
    }
}

void translate_activations(translator *t)
{
    while (t->pending.count) {
        t->activation = vector_pop(&t->pending);
        for (uint32_t i = 0; i < t->activation->routine->blocks.count && !weft_failed(t->b); i++)
            translate_block(t, i);
    }
}
