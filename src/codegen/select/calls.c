/* Selects the entry, calls and returns. What travels on the stack is moved by plain loads and
 * stores, so the allocator sees only the values in fixed registers. */
#include "codegen/convention.h"
#include "codegen/select/selector.h"

typedef passing_place placement(passing_cursor *cursor, uint32_t type);

typedef struct fixed_list {
    fixed_operand items[MOST_REGISTER_ARGUMENTS + 2];
    uint32_t count;
    passing_cursor cursor;
} fixed_list;

/* One direction of a call: its arguments or its results. */
typedef struct passage {
    placement *place;
    machine_addressing area;
    uint32_t offset;
    bool is_from_c; /* which leaves anything above an i32 */
} passage;

static register_set all_registers(void)
{
    return target.integers | target.vectors;
}

static fixed_list send(selector *s, passage way, value_span values)
{
    fixed_list list = {0};
    for (uint32_t i = 0; i < values.count; i++) {
        passing_place place = way.place(&list.cursor, type_of(s->fn, values.items[i]));
        if (place.physical == NO_REGISTER)
            add_store(s, in_frame(way.area, way.offset + place.offset), values.items[i]);
        else
            list.items[list.count++] = (fixed_operand){use(s, values.items[i]), place.physical};
    }
    return list;
}

static fixed_list expect(selector *s, passage way, value_id first, uint32_t count)
{
    fixed_list list = {0};
    for (value_id value = first; value < first + count; value++) {
        weft_type type = type_of(s->fn, value);
        passing_place place = way.place(&list.cursor, type);
        if (place.physical == NO_REGISTER || !s->values[value].is_wanted)
            continue;
        virtual_register raw = way.is_from_c && type == WEFT_I32 ? temporary(s, WEFT_I64) : value;
        list.items[list.count++] = (fixed_operand){raw, place.physical};
    }
    return list;
}

/* Follows the instruction whose outputs are `expected`. */
static void receive(selector *s, passage way, value_id first, uint32_t count,
                    const fixed_list *expected)
{
    passing_cursor cursor = {0};
    const fixed_operand *next = expected->items;
    for (value_id value = first; value < first + count; value++) {
        weft_type type = type_of(s->fn, value);
        passing_place place = way.place(&cursor, type);
        if (!s->values[value].is_wanted)
            continue;
        if (place.physical == NO_REGISTER)
            add_load(s, type, value, in_frame(way.area, way.offset + place.offset));
        else if (next++->value != value)
            add_wrap(s, value, next[-1].value);
    }
}

void select_entry(selector *s)
{
    const weft_function *own = s->fn->declaration;
    uint32_t count = own->signature->parameter_count;
    value_id first = count ? block_parameters(s->fn, ENTRY_BLOCK)[0] : NO_VALUE;
    passage way = {place_argument, ADDRESS_INCOMING, 0, false};
    fixed_list outputs = expect(s, way, first, count);
    add_fixed(s, MACHINE_ENTER, NULL, 0, outputs.items, outputs.count,
              all_registers() & ~target.preserved)
        ->immediate = (int32_t)s->zeroed_size;
    receive(s, way, first, count, &outputs);
}

void select_return(selector *s, const instruction *ins)
{
    const weft_function *own = s->fn->declaration;
    passage way = {place_result, ADDRESS_INCOMING, stack_arguments_size(own->signature), false};
    fixed_list inputs = send(s, way, operands_of(s->fn, ins));
    machine_instruction *made = add_fixed(s, MACHINE_RETURN, inputs.items, inputs.count, NULL, 0,
                                          all_registers() & ~target.preserved);
    made->flags |= TEARS_DOWN_FRAME;
    made->immediate = (int32_t)way.offset;
}

/* Adds the target and the context to the inputs. Returns the flags of the call. */
static uint32_t send_callee(selector *s, const instruction *call, fixed_list *inputs)
{
    const value_id *operands = pool_items(s->fn, call->list);
    const weft_function *callee = call_symbol(s->fn, call)->function;
    if (callee)
        return callee->flags & WEFT_FUNCTION_LEAVES_CONTEXT ? CALL_RESTORES_CONTEXT : 0;

    inputs->items[inputs->count++] = (fixed_operand){use(s, operands[0]), convention.call_target};
    if (call->op == WEFT_OP_CALL_C)
        return CALL_THROUGH_TARGET | CALL_TO_C;
    if (definition(s, operands[1])->op == WEFT_OP_CONTEXT)
        return CALL_THROUGH_TARGET | CALL_RESTORES_CONTEXT;
    inputs->items[inputs->count++] = (fixed_operand){use(s, operands[1]), convention.new_context};
    return CALL_THROUGH_TARGET | CALL_SETS_CONTEXT | CALL_RESTORES_CONTEXT;
}

void select_call(selector *s, const instruction *call)
{
    const weft_signature *signature = call_symbol(s->fn, call)->signature;
    value_span arguments = {pool_items(s->fn, call->list) + call_prefix(call->op),
                            signature->parameter_count};
    fixed_list inputs = send(s, (passage){place_argument, ADDRESS_OUTGOING, 0, false}, arguments);
    uint32_t flags = send_callee(s, call, &inputs);
    uint32_t stack_size = (uint32_t)align_up(inputs.cursor.stack_size, STACK_ALIGNMENT);

    bool is_tail = is_tail_call(call->op);
    uint32_t result_count = is_tail ? 0 : signature->result_count;
    passage way_back = {place_result, ADDRESS_OUTGOING, stack_size, flags & CALL_TO_C};
    fixed_list outputs = expect(s, way_back, s->current + 1, result_count);

    /* Unwinding restores no register, so a handler finds all of its values in the frame. */
    machine_frame *frame = &s->out->frame;
    register_set clobbers = all_registers() & ~(s->is_catching ? 0 : target.preserved);
    frame->used_registers |= clobbers;
    if (s->is_catching || (flags & CALL_RESTORES_CONTEXT && !is_tail))
        frame->used_registers |= only(target.context);
    frame->makes_calls = true;
    uint32_t results_size = (uint32_t)align_up(outputs.cursor.stack_size, STACK_ALIGNMENT);
    frame->outgoing_size = MAX(frame->outgoing_size, stack_size + results_size);
    s->is_catching = false;

    machine_instruction *made =
        add_fixed(s, is_tail ? MACHINE_TAIL_CALL : MACHINE_CALL, inputs.items, inputs.count,
                  outputs.items, outputs.count, clobbers);
    made->flags |= (uint16_t)flags;
    made->displacement = (int32_t)call->symbol;
    made->immediate = (int32_t)stack_size;
    made->scale = (uint8_t)inputs.cursor.vectors;
    receive(s, way_back, s->current + 1, result_count, &outputs);
}
