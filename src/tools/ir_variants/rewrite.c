/* Steps that say the same with other instructions. */
#include "tools/ir_variants/transformations.h"

enum { PERCENT = 100 };

/* ---- swap-branch-operands BLOCK, and set-branch-weights BLOCK PERCENT ---- */

static const char *branch_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = naming_obstacle(subject, step, 0);
    if (!obstacle && terminator_of(block_of(subject, step))->op != WEFT_OP_BRANCH)
        return "the block does not end in a branch";
    return obstacle;
}

static void swap_arms(fuzz_subject *subject, fuzz_step step)
{
    loose_block *source = block_of(subject, step);
    instruction negation = {.op = WEFT_OP_EQ, .type = WEFT_I32};
    negation.operands[0] = terminator_of(source)->operands[0];
    negation.operands[1] = make_constant(source->fn, WEFT_I32, 0);
    value_id negated = insert_instruction(source, source->code.count - 1, negation);
    terminator_of(source)->operands[0] = negated;
    SWAP(source->edges.items[0], source->edges.items[1]);
}

const transformation ir_swap_branch_operands = {
    "swap-branch-operands", 1, false, propose_any_block, branch_obstacle, swap_arms};

static bool propose_weights(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    static const uint8_t percentages[] = {0, 1, 30, 50, 70, 99, 100};
    propose_block(subject, random, operands);
    vector_push(subject->memory, operands,
                percentages[random_below(random, COUNT_OF(percentages))]);
    return true;
}

static const char *weights_obstacle(fuzz_subject *subject, fuzz_step step)
{
    return step.operands[1] > PERCENT ? "the weight is above 100" : branch_obstacle(subject, step);
}

static void set_weights(fuzz_subject *subject, fuzz_step step)
{
    edge *arms = block_of(subject, step)->edges.items;
    arms[0].probability = (float)step.operands[1] / PERCENT;
    arms[1].probability = 1 - arms[0].probability;
}

const transformation ir_set_branch_weights = {
    "set-branch-weights", 2, false, propose_weights, weights_obstacle, set_weights};

/* ---- swap-parameters BLOCK PLACE: that parameter and the first ---- */

static bool propose_parameter(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    uint32_t count = propose_block(subject, random, operands)->parameters.count;
    vector_push(subject->memory, operands, random_below(random, count));
    return count > 1;
}

static const char *parameter_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = naming_obstacle(subject, step, 0);
    if (obstacle)
        return obstacle;
    if (!block_of(subject, step)->previous)
        return "the block is an entry";
    if (step.operands[1] == 0 || step.operands[1] >= block_of(subject, step)->parameters.count)
        return "the block has no such parameter after its first";
    return NULL;
}

static void swap_parameters(fuzz_subject *subject, fuzz_step step)
{
    loose_block *target = block_of(subject, step);
    uint32_t place = step.operands[1];
    SWAP(target->parameters.items[0], target->parameters.items[place]);
    for (const loose_block *source = target->entry; source; source = source->next) {
        if (source->edges.count > 0 && successor_of(subject, source, 0) == target) {
            value_id *arguments = pool_items(source->fn, terminator_of(source)->list);
            SWAP(arguments[0], arguments[place]);
        }
    }
}

const transformation ir_swap_parameters = {
    "swap-parameters", 2, false, propose_parameter, parameter_obstacle, swap_parameters};

/* ---- select-to-branch BLOCK POSITION NEW NEW NEW ---- */

static bool propose_select(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const loose_block *holder = propose_block(subject, random, operands);
    uint32_t position = random_below(random, holder->code.count);
    while (position > 0 && instruction_in(holder, position)->op != WEFT_OP_SELECT)
        position--;
    vector_push(subject->memory, operands, position);
    propose_fresh_ids(subject, 3, operands);
    return true;
}

static const char *select_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = naming_obstacle(subject, step, 3);
    if (obstacle)
        return obstacle;
    const loose_block *holder = block_of(subject, step);
    if (step.operands[1] >= holder->code.count ||
        instruction_in(holder, step.operands[1])->op != WEFT_OP_SELECT)
        return "there is no select at that position";
    return NULL;
}

static void select_to_branch(fuzz_subject *subject, fuzz_step step)
{
    loose_block *head = block_of(subject, step);
    loose_block *merge = cut_block(subject, head, step.operands[1] + 1, step.operands[2]);
    value_id value = vector_pop(&head->code);
    instruction select = *instruction_at(head->fn, value);
    *instruction_at(head->fn, value) = (instruction){.op = WEFT_OP_PARAMETER, .type = select.type};
    vector_push(subject->memory, &merge->parameters, value);

    loose_block *arms[2];
    for (uint32_t i = 0; i < COUNT_OF(arms); i++) {
        arms[i] = add_block_after(subject, merge->previous, step.operands[3 + i]);
        end_with_jump(arms[i], merge, (value_span){&select.operands[i], 1});
    }
    end_with_branch(head, select.operands[2], arms[0], arms[1]);
}

const transformation ir_select_to_branch = {
    "select-to-branch", 5, false, propose_select, select_obstacle, select_to_branch};

/* ---- pass-through-variable and pass-through-slot BLOCK POSITION OPERAND ----
 *
 * Both put the value away just before its use; later steps may part the two. */

static bool propose_operand(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const loose_block *holder = propose_block(subject, random, operands);
    uint32_t position = random_below(random, holder->code.count);
    uint32_t count = operands_of(holder->fn, instruction_in(holder, position)).count;
    vector_push(subject->memory, operands, position);
    vector_push(subject->memory, operands, random_below(random, count));
    return count > 0;
}

static const char *operand_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = naming_obstacle(subject, step, 0);
    if (obstacle)
        return obstacle;
    const loose_block *holder = block_of(subject, step);
    if (step.operands[1] >= holder->code.count)
        return "the block has no such position";
    const instruction *user = instruction_in(holder, step.operands[1]);
    if (step.operands[2] >= operands_of(holder->fn, user).count)
        return "the instruction has no such operand";
    if (user->op == WEFT_OP_I8X16_SHUFFLE || user->op == WEFT_OP_TAIL_CALL_INDIRECT)
        return "the compiler must see what the operands of that instruction are";
    return NULL;
}

/* Valid until an instruction is added. */
static value_id *operand_at(const loose_block *holder, uint32_t position, uint32_t place)
{
    return (value_id *)operands_of(holder->fn, instruction_in(holder, position)).items + place;
}

/* `put` lacks its last operand, and `take` its type. */
static void pass_through(loose_block *holder, fuzz_step step, instruction put, instruction take)
{
    uint32_t position = step.operands[1];
    value_id value = *operand_at(holder, position, step.operands[2]);
    put.operands[operations[put.op].operand_count - 1] = value;
    take.type = type_of(holder->fn, value);
    insert_instruction(holder, position, put);
    value_id taken = insert_instruction(holder, position + 1, take);
    *operand_at(holder, position + 2, step.operands[2]) = taken;
}

static void pass_through_variable(fuzz_subject *subject, fuzz_step step)
{
    loose_block *holder = block_of(subject, step);
    function *fn = holder->fn;
    variable_id variable = fn->variable_types.count;
    vector_push(fn->memory, &fn->variable_types,
                type_of(fn, *operand_at(holder, step.operands[1], step.operands[2])));
    pass_through(holder, step, (instruction){.op = WEFT_OP_SET, .immediate = variable},
                 (instruction){.op = WEFT_OP_GET, .immediate = variable});
}

const transformation ir_pass_through_variable = {
    "pass-through-variable", 3, false, propose_operand, operand_obstacle, pass_through_variable};

static void pass_through_slot(fuzz_subject *subject, fuzz_step step)
{
    loose_block *holder = block_of(subject, step);
    function *fn = holder->fn;
    value_id slot = make_value(
        fn, (instruction){.op = WEFT_OP_SLOT, .type = WEFT_I64, .immediate = fn->slot_sizes.count});
    vector_push(fn->memory, &fn->slot_sizes, type_size(WEFT_V128));
    pass_through(holder, step, (instruction){.op = WEFT_OP_STORE, .operands = {slot}},
                 (instruction){.op = WEFT_OP_LOAD, .operands = {slot}});
}

const transformation ir_pass_through_slot = {
    "pass-through-slot", 3, false, propose_operand, operand_obstacle, pass_through_slot};
