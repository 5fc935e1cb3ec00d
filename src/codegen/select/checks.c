/* Selects checks, which become exits, and lists their frame states; see codegen/exits.h. */
#include "codegen/select/selector.h"
#include "ir/fold.h"

/* The state is described when selection comes to it, after all that use it. */
static uint32_t number_of_state(selector *s, value_id state)
{
    machine_function *out = s->out;
    if (!s->state_numbers)
        s->state_numbers = arena_array(out->memory, uint32_t, s->fn->code.count);
    if (!s->values[state].is_wanted) {
        s->values[state].is_wanted = true;
        s->state_numbers[state] = out->exits.states.count;
        vector_push(out->memory, &out->exits.states, (exit_state){0});
    }
    return s->state_numbers[state];
}

static exit_value describe_value(selector *s, value_id value)
{
    virtual_register held = use_low(s, value);
    register_info info = s->out->registers.items[held];
    exit_value described = {held, NO_INDEX, type_of(s->fn, value), FROM_FRAME};
    if (info.kind == VIRTUAL_CONTEXT)
        described.source = FROM_CONTEXT;
    if (info.kind == VIRTUAL_CONSTANT) {
        described.source = FROM_CONSTANT;
        described.place = info.constant;
    }
    return described;
}

void select_state(selector *s, const instruction *state)
{
    exit_tables *tables = &s->out->exits;
    value_span values = values_of_state(s->fn, state);
    exit_state described = {
        .parent = state->has_parent ? number_of_state(s, parent_of_state(s->fn, state)) : NO_INDEX,
        .frame = s->fn->positions.items[s->current].frame,
        .tag = state->tag,
        .values = {tables->values.count, values.count},
    };
    tables->states.items[s->state_numbers[s->current]] = described;
    for (uint32_t i = 0; i < values.count; i++) {
        exit_value each = describe_value(s, values.items[i]);
        vector_push(s->out->memory, &tables->values, each);
        vector_push(s->out->memory, &tables->types, each.type);
    }
}

static machine_instruction *add_exit(selector *s, value_id holds)
{
    if (definition(s, holds)->op == WEFT_OP_CONST)
        return add_bare(s, MACHINE_EXIT);
    value_id tested = holds;
    bool is_negated = s->values[holds].use_count == 1 && fold_condition(s->fn, &tested);
    if (!is_negated && is_patch_point(s, tested)) {
        machine_instruction *exit = add_bare(s, MACHINE_EXIT_IF_PATCHED);
        exit->immediate = (int32_t)tested;
        return exit;
    }
    machine_instruction *exit = add_conditional(s, MACHINE_EXIT_IF, tested);
    exit->condition ^= !is_negated;
    return exit;
}

void select_check(selector *s, const instruction *check)
{
    exit_tables *tables = &s->out->exits;
    add_exit(s, check->operands[0])->exit = tables->exits.count;
    check_exit exit = {number_of_state(s, check->operands[1]), s->fn->positions.items[s->current],
                       .is_stress = check->is_stress};
    vector_push(s->out->memory, &tables->exits, exit);
}

/* The builder turns the subtraction of a constant into a sum. */
static bool tests_overflow_of(const selector *s, const instruction *test, const instruction *ins)
{
    bool is_subtraction = test->op == WEFT_OP_SUB_OVERFLOWS;
    if (class_of(test->op) != CLASS_OVERFLOW)
        return false;
    int32_t subtrahend;
    int32_t addend;
    if (is_subtraction && ins->op == WEFT_OP_ADD)
        return test->operands[0] == ins->operands[0] &&
               is_immediate(s, test->operands[1], &subtrahend) &&
               is_immediate(s, ins->operands[1], &addend) && addend == -(int64_t)subtrahend;
    weft_op tested = is_subtraction                      ? WEFT_OP_SUB
                     : test->op == WEFT_OP_ADD_OVERFLOWS ? WEFT_OP_ADD
                                                         : WEFT_OP_MUL;
    uint32_t first = !is_subtraction && test->operands[0] != ins->operands[0];
    return ins->op == tested && test->operands[first] == ins->operands[0] &&
           test->operands[1 - first] == ins->operands[1];
}

bool leave_to_check(selector *s, const instruction *ins)
{
    value_id check = s->current - 1;
    if (definition(s, check)->op == WEFT_OP_CONST)
        check--;
    if (definition(s, check)->op != WEFT_OP_CHECK || !is_nearby(s, check))
        return false;
    value_id holds = definition(s, check)->operands[0];
    value_id test = holds;
    if (!is_exclusive(s, holds) || !fold_condition(s->fn, &test) || !is_exclusive(s, test) ||
        definition(s, holds)->operands[0] != test ||
        !tests_overflow_of(s, definition(s, test), ins))
        return false;
    s->values[test].result = s->current;
    return true;
}

/* Code with exits is never saved in an image, so the addresses of its symbols are final. */
void list_exit_constants(machine_function *out)
{
    for (uint32_t i = 0; out->exits.exits.count && i < out->constants.count; i++) {
        const machine_constant *constant = &out->constants.items[i];
        weft_datum datum = constant->bits.halves[0];
        if (constant->reference == REFERENCE_SYMBOL)
            datum.i64 = (int64_t)out->source->symbols.items[constant->index].address;
        vector_push(out->memory, &out->exits.constants, datum);
    }
}
