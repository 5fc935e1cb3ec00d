/* Parses the instructions for frame states, assumptions, counters and type policies. */
#include "tools/ir_reader/reader.h"

/* Text keeps no positions, so each inlined state gets an inlined frame of its own. */
void parse_frame_state(reader *r, instruction *state)
{
    state->tag = (uint32_t)expect_integer(&r->input, 0, UINT32_MAX);
    parse_arguments(r);
    if (!accept_token(&r->input, ","))
        return;
    expect_token(&r->input, "of");
    token name = expect_kind(&r->input, TOKEN_GLOBAL, "a function, such as '@f'");
    inlined_frame frame = {.function = &mention_function(r, name)->declaration};
    expect_token(&r->input, ",");
    expect_token(&r->input, "parent");
    value_id parent = parse_operand(r);

    state->has_parent = true;
    vector_push(r->memory, &r->list, parent);
    memmove(r->list.items + 1, r->list.items, (r->list.count - 1) * sizeof parent);
    r->list.items[0] = parent;
    r->current->frame = r->current->fn->inlined_frames.count;
    vector_push(r->memory, &r->current->fn->inlined_frames, frame);
}

void parse_assume(reader *r, instruction *assume)
{
    assume->bits[0] = (uint32_t)expect_integer(&r->input, 0, UINT32_MAX);
}

/* A counter of a profile belongs to a running engine, so only those of failed guards can be read.
 */
void parse_counter(reader *r, instruction *counter)
{
    counter->counts_failures = true;
    if (operations[counter->op].operand_count)
        counter->operands[0] = parse_operand(r);
}

static void require_types(reader *r)
{
    if (!r->current->fn->declaration->types)
        fail_at(&r->input, r->input.next.place, "this needs has_types on its function");
}

void parse_box(reader *r, instruction *box)
{
    require_types(r);
    box->representation = (uint8_t)parse_representation(r);
    expect_token(&r->input, "(");
    box->operands[0] = parse_operand(r);
    expect_token(&r->input, ")");
}

void parse_apply(reader *r, instruction *apply)
{
    require_types(r);
    apply->dynamic_operation = (uint8_t)parse_dynamic_operation(r);
    expect_token(&r->input, "(");
    apply->operands[0] = apply->operands[1] = parse_operand(r);
    if (r->types->base.operations[apply->dynamic_operation].policies[1]) {
        expect_token(&r->input, ",");
        apply->operands[1] = parse_operand(r);
    }
    expect_token(&r->input, ")");
    expect_token(&r->input, ",");
    apply->operands[2] = parse_operand(r);
}
