/* What exits ask of the allocator: that the values of their states are somewhere, and a note of the
 * registers that have any. See codegen/exits.h.
 *
 * Within a block, only the last exit that leads to a state matters for the lives of its values. */
#include "codegen/allocate/allocator.h"

enum { BUDGET_BASE = 1 << 16, BUDGET_PER_INSTRUCTION = 64 }; /* in values of all exits' states */

/* Before anything else, a value that only an exit wants gives up its register. */
enum { KEPT_FOR_EXIT = USED_BEYOND + UNPLANNED };

bool has_huge_states(const machine_function *fn)
{
    int64_t budget = BUDGET_BASE + (int64_t)BUDGET_PER_INSTRUCTION * fn->code.count;
    for (uint32_t i = 0; i < fn->exits.exits.count && budget >= 0; i++)
        for_each_state_of(state, &fn->exits, &fn->exits.exits.items[i]) budget -=
            state->values.count + 1;
    return budget < 0;
}

const index_vector *newly_kept_values(allocator *a, uint32_t at)
{
    const exit_tables *tables = &a->fn->exits;
    if (!a->state_visits)
        a->state_visits = arena_zeroed(a->memory, uint32_t, tables->states.count);
    a->kept.count = 0;
    for_each_state_of(state, tables, &tables->exits.items[a->fn->code.items[at].exit])
    {
        uint32_t *visit = &a->state_visits[state - tables->states.items];
        if (*visit == a->visit)
            break;
        *visit = a->visit;
        for_each_value_of(each, tables, state) if (each->source == FROM_FRAME)
            vector_push(a->memory, &a->kept, each->value);
    }
    return &a->kept;
}

void look_back_at_exit(allocator *a, uint32_t at)
{
    if (a->has_huge_states)
        return;
    const index_vector *kept = newly_kept_values(a, at);
    for (uint32_t i = 0; i < kept->count; i++) {
        value_record *record = &a->values[kept->items[i]];
        if (record->next_use != 0 || record->kind == VALUE_RESIDENT)
            continue;
        record->next_use = KEPT_FOR_EXIT;
        record->last_use = 0;
        record->hint = NO_PHYSICAL;
        vector_push(a->memory, &a->expiring, (index_pair){at, kept->items[i]});
    }
}

void assign_exit(allocator *a)
{
    check_exit *exit = &a->fn->exits.exits.items[a->fn->code.items[a->at].exit];
    exit->held = (pool_list){a->held.count, register_count(a->dirty)};
    for_each_bit (physical, a->dirty)
        vector_push(a->memory, &a->held,
                    (held_value){a->holder[physical], .physical = (uint8_t)physical});
    a->held_at_exits |= a->dirty;

    while (a->expiring.count > 0 && vector_last(&a->expiring).key == a->at) {
        value_record *record = &a->values[vector_pop(&a->expiring).item];
        record->next_use = 0;
        if (record->physical != NO_PHYSICAL)
            release(a, record->physical);
    }
}

static uint32_t saved_size(uint32_t physical)
{
    return only(physical) & target.vectors ? sizeof(weft_datum) : sizeof(uint64_t);
}

void lay_out_exits(allocator *a, machine_function *out, const uint32_t *offsets)
{
    exit_tables *tables = &out->exits;
    for (uint32_t i = 0; i < tables->values.count; i++) {
        exit_value *each = &tables->values.items[i];
        virtual_register web = a->values[each->value].web;
        if (each->source == FROM_FRAME && a->values[web].needs_slot)
            each->place = offsets[web];
    }

    uint16_t saved_at[REGISTER_LIMIT];
    tables->number_slot = out->frame.spill_size;
    out->frame.spill_size += sizeof(uint64_t);
    for_each_bit (physical, a->held_at_exits) {
        uint32_t size = saved_size((uint32_t)physical);
        uint32_t slot = (uint32_t)align_up(out->frame.spill_size, size);
        saved_at[physical] = (uint16_t)(slot - tables->number_slot);
        out->frame.spill_size = slot + size;
        vector_push(a->memory, &a->saves,
                    (machine_instruction){.opcode = MACHINE_MOVE,
                                          .size = (uint8_t)size,
                                          .def = location_new(LOCATION_SLOT, slot),
                                          .uses = {in_physical((uint32_t)physical)}});
    }
    for (uint32_t i = 0; i < a->held.count; i++)
        a->held.items[i].saved_at = saved_at[a->held.items[i].physical];
    tables->held.items = a->held.items;
    tables->held.count = tables->held.capacity = a->held.count;
}
