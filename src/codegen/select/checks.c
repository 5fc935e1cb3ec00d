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
