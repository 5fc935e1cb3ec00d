/* Decides what the registers hold as a block starts, and makes each edge into a merge agree. */
#include "codegen/allocate/allocator.h"

/* What the predecessors seen so far say of one value, each with the weight of its frequency. */
typedef struct ballot {
    virtual_register value;
    float for_register; /* it has one there, or needs a move whatever is chosen */
    float for_plan;
    float for_dirty;
    float heaviest;
    uint8_t physical; /* in the heaviest predecessor that gives it one */
} ballot;

typedef struct ballot_box {
    VECTOR(ballot) ballots;
    uint32_t *number; /* by value; meaningless unless that ballot is the value's */
    float total;
} ballot_box;

static const holding *holdings_of(const allocator *a, pool_list list)
{
    return a->holdings.items + list.start;
}

/* The registers are empty, and these have been held before, so they are paid for. */
static void restore_registers(allocator *a, pool_list saved)
{
    register_set occupied = 0;
    register_set dirty = 0;
    for (uint32_t i = 0; i < saved.count; i++) {
        holding held = holdings_of(a, saved)[i];
        a->holder[held.physical] = held.value;
        a->values[held.value].physical = held.physical;
        occupied |= (register_set)1 << held.physical;
        dirty |= (register_set)held.is_dirty << held.physical;
    }
    a->occupied = occupied;
    a->dirty = dirty;
}

/* Whether passing it to a parameter that is in memory takes no move. */
static bool is_in_slot_of(const allocator *a, virtual_register argument, virtual_register parameter)
{
    const value_record *record = &a->values[argument];
    return record->web == a->values[parameter].web && !(a->dirty & only(record->physical));
}

/* ---- Voting ---- */

static ballot *ballot_for(allocator *a, virtual_register value)
{
    ballot_box *box = a->ballots;
    uint32_t *number = &box->number[value];
    if (*number >= box->ballots.count || box->ballots.items[*number].value != value) {
        *number = box->ballots.count;
        vector_push(a->memory, &box->ballots, (ballot){value, .physical = NO_PHYSICAL});
    }
    return &box->ballots.items[*number];
}

static void vote(allocator *a, virtual_register value, virtual_register source, float weight)
{
    uint32_t physical =
        a->values[source].kind == VALUE_CONTEXT ? NO_PHYSICAL : a->values[source].physical;
    bool is_stored = is_in_slot_of(a, source, value);
    if (physical == NO_PHYSICAL && is_stored)
        return;
    ballot *paper = ballot_for(a, value);
    paper->for_register += weight;
    paper->for_plan += physical == a->values[value].planned || physical == NO_PHYSICAL ? weight : 0;
    paper->for_dirty += is_stored ? 0 : weight;
    if (physical != NO_PHYSICAL && weight > paper->heaviest) {
        paper->heaviest = weight;
        paper->physical = (uint8_t)physical;
    }
}

static bool wants_register(const value_record *record)
{
    return record->kind == VALUE_TRACKED && record->next_use != 0;
}

static void poll_predecessor(allocator *a, block_id from)
{
    const machine_function *fn = a->fn;
    pool_list arguments = fn->blocks.items[from].arguments;
    const virtual_register *parameters = machine_list(fn, fn->blocks.items[a->block].parameters);
    float weight = MAX(frequency_of(a, from), 1e-20F);
    restore_registers(a, a->blocks[from].exit);
    for_each_bit (physical, a->occupied)
        if (wants_register(&a->values[a->holder[physical]]))
            vote(a, a->holder[physical], a->holder[physical], weight);
    for (uint32_t i = 0; i < arguments.count; i++)
        if (wants_register(&a->values[parameters[i]]))
            vote(a, parameters[i], machine_list(fn, arguments)[i], weight);
    empty_registers(a);
    a->ballots->total += weight;
}

static void poll_predecessors(allocator *a)
{
    if (!a->ballots) {
        a->ballots = arena_zeroed(a->memory, ballot_box, 1);
        a->ballots->number = arena_unset(a->memory, uint32_t, a->fn->registers.count);
    }
    a->ballots->ballots.count = 0;
    a->ballots->total = 0;
    for_each_neighbour (predecessor, a->flow.predecessors, a->block)
        if (predecessor < a->block)
            poll_predecessor(a, predecessor);
}

static bool is_voted_dirty(const allocator *a, const ballot *paper)
{
    return paper->for_dirty >= a->ballots->total / 4;
}

/* ---- Entering a block ---- */

static void follow_plan(allocator *a)
{
    const occurrence *winners[REGISTER_LIMIT] = {0};
    for_each_occurrence_in (here, a, a->block) {
        bool is_live = wants_register(&a->values[here->value]);
        if (is_live && here->planned != NO_PHYSICAL &&
            (!winners[here->planned] || here->rank < winners[here->planned]->rank))
            winners[here->planned] = here;
    }
    for_each_bit (physical, a->blocks[a->block].planned) {
        const occurrence *here = winners[physical];
        if (here)
            hold(a, here->value, here->planned,
                 !here->is_live_in || is_voted_dirty(a, ballot_for(a, here->value)));
    }
}

/* Loading it on the edges that lack it is in vain if a call comes before its next use. */
static bool is_elected(const allocator *a, const ballot *paper, uint32_t physical)
{
    const value_record *record = &a->values[paper->value];
    float share = paper->for_register / a->ballots->total;
    if (share > 0.99F)
        return true;
    uint32_t end = MIN(record->next_use, a->fn->blocks.items[a->block].end);
    return (share >= 0.5F || record->next_use < USED_BEYOND) &&
           !(clobbered_between(a, a->at, end, record->type) & only(physical));
}

typedef enum round { ROUND_PLANNED, ROUND_HEAVIEST, ROUND_ANY, ROUND_COUNT } round;

static register_set candidates_in(const allocator *a, const ballot *paper, round stage)
{
    const value_record *record = &a->values[paper->value];
    if (stage == ROUND_PLANNED)
        return paper->for_plan >= paper->for_register / 4 ? only(record->planned) : 0;
    if (stage == ROUND_HEAVIEST)
        return only(paper->physical);
    register_set spare = usable_registers(a, record->type) & a->paid & ~a->occupied;
    register_set best = spare & (only(record->planned) | only(record->hint));
    register_set good = spare & ~a->blocks[a->block].planned;
    return best ? best : good ? good : spare;
}

static void follow_majority(allocator *a)
{
    for (round stage = ROUND_PLANNED; stage < ROUND_COUNT; stage++) {
        for (uint32_t i = 0; i < a->ballots->ballots.count; i++) {
            const ballot *paper = &a->ballots->ballots.items[i];
            if (a->values[paper->value].physical != NO_PHYSICAL)
                continue;
            register_set candidates = candidates_in(a, paper, stage) & ~a->occupied;
            if (candidates && is_elected(a, paper, lowest_bit(candidates)))
                hold(a, paper->value, lowest_bit(candidates), is_voted_dirty(a, paper));
        }
    }
}

/* An exception arrives with nothing in the registers. */
static void inherit(allocator *a, block_id from)
{
    const machine_function *fn = a->fn;
    if (fn->code.items[fn->blocks.items[from].end - 1].opcode == MACHINE_CATCH &&
        machine_edges(fn, from)[1].target == a->block)
        return;
    pool_list saved = a->blocks[from].exit;
    for (uint32_t i = 0; i < saved.count; i++) {
        holding held = holdings_of(a, saved)[i];
        if (a->values[held.value].next_use)
            hold(a, held.value, held.physical, held.is_dirty);
    }
}

void enter_block(allocator *a)
{
    block_id id = a->block;
    if (!is_merge(a, id)) {
        inherit(a, adjacency_list(a->flow.predecessors, id)[0]);
        return;
    }
    poll_predecessors(a);
    if (a->fn->blocks.items[id].loop == id)
        follow_plan(a);
    else
        follow_majority(a);
    a->blocks[id].entry = save_registers(a);
}

/* ---- Connecting the edges ----
 *
 * Meanwhile a value's `planned` is its register in the merge, and its `next_use` is what the merge
 * expects of its slot. */

enum { SLOT_UNUSED, SLOT_FILLED };

static void describe_entry(allocator *a, block_id id, bool is_described)
{
    for_each_occurrence_in (here, a, id)
        if (here->is_live_in)
            a->values[here->value].next_use = is_described ? SLOT_FILLED : SLOT_UNUSED;
    pool_list parameters = a->fn->blocks.items[id].parameters;
    for (uint32_t i = 0; i < parameters.count; i++) {
        value_record *record = &a->values[machine_list(a->fn, parameters)[i]];
        record->next_use = is_described && record->last_read ? SLOT_FILLED : SLOT_UNUSED;
    }
    pool_list entry = a->blocks[id].entry;
    for (uint32_t i = 0; i < entry.count; i++) {
        holding held = holdings_of(a, entry)[i];
        a->values[held.value].planned = is_described ? held.physical : NO_PHYSICAL;
        if (held.is_dirty)
            a->values[held.value].next_use = SLOT_UNUSED;
    }
}

static void pass_argument(allocator *a, virtual_register argument, virtual_register parameter)
{
    const value_record *source = &a->values[argument];
    const value_record *goal = &a->values[parameter];
    if (goal->planned != NO_PHYSICAL)
        add_parallel_move(a, in_physical(goal->planned), location_of(a, argument), source->type);
    if (goal->next_use == SLOT_UNUSED)
        return;
    if (source->web != goal->web)
        add_parallel_move(a, slot_of(a, parameter), location_of(a, argument), source->type);
    else if (source->physical != NO_PHYSICAL)
        store_if_dirty(a, source->physical);
}

static bool is_parameter_of(const value_record *record, block_id id)
{
    return record->is_parameter && record->block == id;
}

static void connect_edge(allocator *a, block_id from, block_id to)
{
    const machine_function *fn = a->fn;
    uint32_t first_move = a->moves.count;
    a->block = from;
    a->at = fn->blocks.items[from].end - 1;
    restore_registers(a, a->blocks[from].exit);

    for_each_bit (physical, a->dirty) {
        const value_record *record = &a->values[a->holder[physical]];
        if (record->next_use == SLOT_FILLED && !is_parameter_of(record, to))
            store_if_dirty(a, (uint32_t)physical);
    }
    register_set live = 0;
    pool_list entry = a->blocks[to].entry;
    for (uint32_t i = 0; i < entry.count; i++) {
        holding held = holdings_of(a, entry)[i];
        const value_record *record = &a->values[held.value];
        live |= only(held.physical);
        if (!is_parameter_of(record, to))
            add_parallel_move(a, in_physical(held.physical), location_of(a, held.value),
                              record->type);
    }
    pool_list arguments = fn->blocks.items[from].arguments;
    for (uint32_t i = 0; i < arguments.count; i++)
        pass_argument(a, machine_list(fn, arguments)[i],
                      machine_list(fn, fn->blocks.items[to].parameters)[i]);

    sequence_moves(a, live);
    empty_registers(a);
    a->blocks[from].edge_moves = (pool_list){first_move, a->moves.count - first_move};
}

void connect_merge(allocator *a, block_id id)
{
    if (a->is_thorough ? !is_merge(a, id) : a->fn->blocks.items[id].parameters.count == 0)
        return;
    describe_entry(a, id, true);
    for_each_neighbour (predecessor, a->flow.predecessors, id)
        connect_edge(a, predecessor, id);
    describe_entry(a, id, false);
}
