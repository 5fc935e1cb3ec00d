/* The moves that the allocator adds, and the ordering of those that must act at once. */
#include "codegen/allocate/allocator.h"

/* All zeros between two parallel moves. */
typedef struct location_use {
    uint32_t readers;
    uint32_t writer; /* one more than its place among the waiting moves */
} location_use;

location slot_of(allocator *a, virtual_register value)
{
    virtual_register web = a->values[value].web;
    a->values[web].needs_slot = a->has_slots = true;
    return location_new(LOCATION_SLOT, web);
}

location location_of(allocator *a, virtual_register value)
{
    const value_record *record = &a->values[value];
    if (record->physical != NO_PHYSICAL)
        return in_physical(record->physical);
    return record->kind == VALUE_CONSTANT ? location_new(LOCATION_CONSTANT, value)
                                          : slot_of(a, value);
}

void add_move(allocator *a, location to, location from, uint32_t type)
{
    vector_push(a->memory, &a->moves, (move){to, from, (uint8_t)type, .before = a->at});
}

void store_if_dirty(allocator *a, uint32_t physical)
{
    if (!(a->dirty & only(physical)))
        return;
    virtual_register value = a->holder[physical];
    add_move(a, slot_of(a, value), in_physical(physical), a->values[value].type);
    vector_last(&a->moves).stored = value;
    a->values[value].store_cost += frequency_of(a, a->block);
    a->dirty &= ~only(physical);
}

void add_parallel_move(allocator *a, location to, location from, uint32_t type)
{
    if (to != from)
        vector_push(a->memory, &a->parallel, (move){to, from, .type = (uint8_t)type});
}

/* ---- Sequencing ---- */

/* A constant counts as its own slot would, which nothing writes. */
static location_use *use_of(const allocator *a, location place)
{
    uint32_t base = location_kind_of(place) == LOCATION_REGISTER ? 0 : REGISTER_LIMIT;
    return &a->location_uses[base + location_number(place)];
}

static void add_through(allocator *a, const move *wanted, uint32_t spare)
{
    location from = wanted->from;
    if (location_kind_of(wanted->to) == LOCATION_SLOT &&
        location_kind_of(from) != LOCATION_REGISTER && spare != NO_PHYSICAL &&
        (location_kind_of(from) == LOCATION_SLOT || is_vector_type(wanted->type))) {
        add_move(a, in_physical(spare), from, wanted->type);
        from = in_physical(spare);
    }
    add_move(a, wanted->to, from, wanted->type);
}

/* Makes the move into `place` if nothing still reads that, then the move into its source, and so
 * on. */
static void unwind_chain(allocator *a, location place, uint32_t spare)
{
    for (location_use *use = use_of(a, place); use->writer && use->readers == 0;) {
        const move *next = &a->parallel.items[use->writer - 1];
        use->writer = 0;
        add_through(a, next, spare);
        use = use_of(a, next->from);
        use->readers--;
    }
}

static void break_cycle(allocator *a, move *last, register_set spares)
{
    spares &= usable_registers(a, last->type);
    uint32_t parked = spares ? lowest_bit(spares) : target.scratch;
    location source = last->from;
    add_move(a, in_physical(parked), source, last->type);
    use_of(a, source)->readers--;
    last->from = in_physical(parked);
    use_of(a, last->from)->readers++;
    unwind_chain(a, source, spares ? target.scratch : NO_PHYSICAL);
}

void sequence_moves(allocator *a, register_set live)
{
    move *moves = a->parallel.items;
    uint32_t count = a->parallel.count;
    a->parallel.count = 0;
    if (count <= 1) {
        if (count == 1)
            add_through(a, moves, target.scratch);
        return;
    }

    if (!a->location_uses)
        a->location_uses =
            arena_zeroed(a->memory, location_use, REGISTER_LIMIT + a->fn->registers.count);
    for (uint32_t i = 0; i < count; i++) {
        use_of(a, moves[i].from)->readers++;
        use_of(a, moves[i].to)->writer = i + 1;
    }
    for (uint32_t i = 0; i < count; i++)
        unwind_chain(a, moves[i].to, target.scratch);

    /* Only cycles are left, and every register in one is live. */
    for (uint32_t i = 0; i < count; i++)
        if (use_of(a, moves[i].to)->writer)
            break_cycle(a, &moves[i], ~target.preserved & ~live);
}
