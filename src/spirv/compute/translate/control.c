/* Blocks, phis and calls.
 *
 * A call jumps to a fresh copy of its callee, whose blocks are filled once the caller's are done.
 * The inputs of phis and the results of calls travel in cells. */
#include "spirv/compute/translate/translator.h"

/* From the terminator at hand. A back edge gets a block of its own. */
static block_id block_of_label(translator *t, spirv_id label)
{
    uint32_t index = t->ids[label].local;
    if (index > t->ids[t->at->list->block->id].local)
        return t->activation->first_block + index;
    block_id origin = t->p->block;
    block_id latch = t->p->block = program_block(t->p, origin);
    program_end(t->p, END_JUMP, t->activation->headers[index]);
    t->p->block = origin;
    return latch;
}

static void define_from_cells(translator *t, uint32_t first)
{
    const data_type *type = result_type(t);
    scalar_id *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = program_get(t->p, first + i);
    define(t, scalars);
}

static void copy_to_cells(translator *t, spirv_id id, const data_type *type, uint32_t first)
{
    value copied = read_value(t, id);
    spend(t, type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        program_set(t->p, first + i, copied.scalars[i]);
}

/* ---- Calls ---- */

activation *activation_new(translator *t, spirv_id function, block_id after)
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
                         .first_block = t->p->blocks.count,
                         .headers = arena_array(t->memory, block_id, callee->blocks.count),
                         .result_type = type_named(t, callee->function->header.first->type),
                         .after = after};
    made->result_cells = cells_new(t, made->result_type);
    for (uint32_t i = 0; i < callee->blocks.count; i++)
        program_block(t->p, NO_INDEX);
    for (uint32_t i = callee->structured_order.count; i-- > 0;)
        program_place_block(t->p, t->p->block,
                            made->first_block + callee->structured_order.items[i]);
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
    block_id after = program_block(t->p, t->p->block);
    activation *callee = activation_new(t, literal(t, 0), after);
    pass_arguments(t, callee);
    program_end(t->p, END_JUMP, callee->first_block);
    t->p->block = after;
    define_from_cells(t, callee->result_cells);
}

static void translate_return(translator *t)
{
    const activation *self = t->activation;
    if (t->opcode == SpvOpReturnValue)
        copy_to_cells(t, literal(t, 0), self->result_type, self->result_cells);
    program_end(t->p, END_JUMP, self->after);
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
static void feed_phis(translator *t, uint32_t origin)
{
    const routine *self = t->activation->routine;
    for_each_neighbour (index, self->inputs_from, origin) {
        phi_input input = self->phi_inputs.items[index];
        look_at(t, input.phi);
        copy_to_cells(t, input.value, result_type(t), phi_cells(t));
    }
}

static void translate_conditional(translator *t)
{
    scalar_id condition = scalar_operand(t, 0);
    block_id if_true = block_of_label(t, literal(t, 1));
    block_id if_false = block_of_label(t, literal(t, 2));
    float weight = t->operand_count == 5 ? (float)t->operands[3] : 0;
    float total = t->operand_count == 5 ? weight + (float)t->operands[4] : 0;
    program_branch(t->p, condition, if_true, if_false, total > 0 ? weight / total : -1);
}

static void translate_switch(translator *t)
{
    scalar_id selector = scalar_operand(t, 0);
    scalar_kind kind = operand(t, 0).type->kind;
    uint32_t words = kind == KIND_I64 ? 2 : 1;
    uint32_t count = (t->operand_count - 2) / (words + 1);
    switch_case *cases = arena_array(t->memory, switch_case, count);
    spend(t, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *pair = t->operands + 2 + i * (words + 1);
        cases[i].key = (pair[0] | (words > 1 ? (uint64_t)pair[1] << 32 : 0)) & mask_of_kind(kind);
        cases[i].choice = block_of_label(t, pair[words]);
    }
    program_switch(t->p, selector, cases, count, block_of_label(t, literal(t, 1)));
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
        program_end(t->p, END_JUMP, block_of_label(t, literal(t, 0)));
        return true;
    case SpvOpBranchConditional:
        translate_conditional(t);
        return true;
    case SpvOpSwitch:
        translate_switch(t);
        return true;
    case SpvOpUnreachable:
        trap_if(t, i32_constant(t, 1), WEFT_TRAP_UNREACHABLE);
        program_end(t->p, END_JUMP, t->end);
        return true;
    default:
        return false;
    }
}

static void translate_block(translator *t, uint32_t index)
{
    const spirv_block *source = t->activation->routine->blocks.items[index];
    const spirv_instruction *merge = spirv_merge(source);
    t->p->block = t->activation->first_block + index;
    if (index > 0 && !t->p->blocks.items[t->p->block].is_targeted)
        return; /* a constant has switched it off */
    if (merge && merge->opcode == SpvOpLoopMerge) {
        block_id header = t->activation->headers[index] = program_block(t->p, t->p->block);
        program_end(t->p, END_JUMP, header);
        t->p->block = header;
        t->p->blocks.items[header].asks_to_unroll = merge->operands[2] & SpvLoopControlUnrollMask;
    }
    for_each_in_list (instruction, &source->body) {
        if (instruction == spirv_terminator(source))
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
        for (uint32_t i = 0; i < t->activation->routine->blocks.count; i++)
            translate_block(t, i);
    }
}
