/* Assigns registers within one block: backwards to learn each value's next use, then forwards. */
#include "codegen/allocate/allocator.h"

/* Below this frequency, a store and a load cost less than saving one more register on entry. */
#define WORTH_SAVING 0.4F

/* ---- The state of the registers ---- */

void hold(allocator *a, virtual_register value, uint32_t physical, bool is_dirty)
{
    register_set bit = only(physical);
    assert(!(a->occupied & bit) && a->values[value].physical == NO_PHYSICAL);
    a->holder[physical] = value;
    a->values[value].physical = (uint8_t)physical;
    a->occupied |= bit;
    a->used |= bit;
    a->paid |= bit;
    a->dirty |= is_dirty ? bit : 0;
}

void release(allocator *a, uint32_t physical)
{
    a->values[a->holder[physical]].physical = NO_PHYSICAL;
    a->occupied &= ~only(physical);
    a->dirty &= ~only(physical);
}

void empty_registers(allocator *a)
{
    for_each_bit (physical, a->occupied)
        a->values[a->holder[physical]].physical = NO_PHYSICAL;
    a->occupied = a->dirty = 0;
}

pool_list save_registers(allocator *a)
{
    uint32_t start = a->holdings.count;
    vector_reserve(a->memory, &a->holdings, REGISTER_LIMIT);
    holding *next = a->holdings.items + start;
    for_each_bit (physical, a->occupied)
        *next++ = (holding){a->holder[physical], (uint8_t)physical, a->dirty >> physical & 1};
    a->holdings.count = (uint32_t)(next - a->holdings.items);
    return (pool_list){start, a->holdings.count - start};
}

static void evict(allocator *a, uint32_t physical)
{
    store_if_dirty(a, physical);
    release(a, physical);
}

static inline void pass_use(allocator *a, virtual_register value, uint32_t next_use)
{
    value_record *record = &a->values[value];
    register_set all_if_dead = -(register_set)((next_use == 0) & (record->kind != VALUE_CONTEXT));
    register_set freed = only(record->physical) & all_if_dead;
    record->next_use = next_use;
    record->physical |= (uint8_t)(NO_PHYSICAL & all_if_dead);
    a->occupied &= ~freed;
    a->dirty &= ~freed;
}

static void define(allocator *a, virtual_register value, uint32_t physical, uint32_t next_use)
{
    value_record *record = &a->values[value];
    if (record->kind == VALUE_RESIDENT) {
        record->is_stored_at_birth = true;
        slot_of(a, value);
    }
    hold(a, value, physical, !record->is_stored_at_birth);
    pass_use(a, value, next_use);
}

/* ---- Backwards ---- */

static inline void note_use(allocator *a, virtual_register value, uint32_t at)
{
    value_record *record = &a->values[value];
    uint32_t all_if_last = -(uint32_t)((record->next_use == 0) | (record->last_use == 0));
    record->last_use = (at & all_if_last) | (record->last_use & ~all_if_last);
    record->hint |= (uint8_t)(NO_PHYSICAL & all_if_last);
    record->next_use = at;
}

static uint32_t note_definition(allocator *a, virtual_register value)
{
    uint32_t next_use = a->values[value].next_use;
    a->values[value].next_use = 0;
    return next_use;
}

static void look_back_at_fixed(allocator *a, uint32_t at)
{
    const constraint *rule = &a->fn->constraints.items[a->fn->code.items[at].fixed];
    const fixed_operand *operands = fixed_inputs(a->fn, rule);
    uint32_t *next_uses = a->fixed_next_uses + rule->first;
    for (uint32_t i = rule->input_count; i < rule->input_count + rule->output_count; i++)
        next_uses[i] = note_definition(a, operands[i].value);
    for (uint32_t i = 0; i < rule->input_count; i++)
        next_uses[i] = a->values[operands[i].value].next_use;
    for (uint32_t i = 0; i < rule->input_count; i++) {
        note_use(a, operands[i].value, at);
        a->values[operands[i].value].hint = (uint8_t)operands[i].physical;
    }
}

static void look_back_at_plain(allocator *a, uint32_t at)
{
    const machine_instruction *ins = &a->fn->code.items[at];
    operand_words *next = &a->operands[at];
    next->def = note_definition(a, ins->def);
    for_each_use (i)
        next->uses[i] = a->values[ins->uses[i]].next_use;
    for_each_use (i)
        note_use(a, ins->uses[i], at);

    if (ins->flags & TWO_ADDRESS && next->uses[USE_FIRST] == 0) {
        const value_record *result = &a->values[ins->def];
        a->values[ins->uses[USE_FIRST]].hint =
            result->planned != NO_PHYSICAL ? result->planned : result->hint;
    }
}

static void mark_live_out(allocator *a, virtual_register value, uint32_t planned, uint32_t rank)
{
    value_record *record = &a->values[value];
    bool is_planned = planned != NO_PHYSICAL;
    record->planned = (uint8_t)planned;
    record->hint = NO_PHYSICAL;
    record->next_use = USED_BEYOND + (is_planned ? rank : UNPLANNED);
    record->last_use = is_planned ? a->fn->blocks.items[a->block].end : 0;
}

static void look_back(allocator *a)
{
    const machine_block *source = &a->fn->blocks.items[a->block];
    for (uint32_t i = 0; i < source->arguments.count; i++)
        mark_live_out(a, machine_list(a->fn, source->arguments)[i], NO_PHYSICAL, 0);
    for_each_occurrence_in (here, a, a->block)
        if (here->is_live_out)
            mark_live_out(a, here->value, here->planned, here->rank);
    a->visit++;
    for (uint32_t at = source->end; at-- > source->first;) {
        if (UNLIKELY(is_exit(a->fn->code.items[at].opcode)))
            look_back_at_exit(a, at);
        if (a->fn->code.items[at].flags & HAS_FIXED)
            look_back_at_fixed(a, at);
        else
            look_back_at_plain(a, at);
    }
}

static void forget_live_out(allocator *a)
{
    pool_list arguments = a->fn->blocks.items[a->block].arguments;
    for (uint32_t i = 0; i < arguments.count; i++)
        a->values[machine_list(a->fn, arguments)[i]].next_use = 0;
    for_each_occurrence_in (here, a, a->block) {
        a->values[here->value].next_use = 0;
        a->values[here->value].planned = NO_PHYSICAL;
    }
}

/* ---- Choosing a register ---- */

static register_set prefer(register_set candidates, register_set better)
{
    return candidates & better ? candidates & better : candidates;
}

static register_set affordable(const allocator *a)
{
    return frequency_of(a, a->block) >= WORTH_SAVING ? EVERY_REGISTER : a->paid;
}

/* Frees the value's planned register, if its holder has neither a claim to it nor a use soon. */
static bool claim_planned(allocator *a, const value_record *record, register_set allowed)
{
    if (!(only(record->planned) & allowed))
        return false;
    if (!(only(record->planned) & a->occupied))
        return true;
    const value_record *rival = &a->values[a->holder[record->planned]];
    if (rival->next_use < USED_BEYOND + UNPLANNED)
        return false;
    evict(a, record->planned);
    return true;
}

static uint32_t evict_farthest(allocator *a, register_set candidates)
{
    uint32_t victim = lowest_bit(candidates);
    for_each_bit (physical, candidates)
        if (a->values[a->holder[physical]].next_use > a->values[a->holder[victim]].next_use)
            victim = (uint32_t)physical;
    evict(a, victim);
    return victim;
}

/* Returns a free register that is not `blocked`. One of `shared` saves a move. */
static uint32_t choose_register(allocator *a, virtual_register value, register_set blocked,
                                register_set shared)
{
    const value_record *record = &a->values[value];
    register_set allowed = usable_registers(a, record->type) & ~blocked;
    if (claim_planned(a, record, allowed))
        return record->planned;

    register_set candidates = allowed & ~a->occupied & affordable(a);
    if (!candidates)
        return evict_farthest(a, allowed & a->occupied);
    if (record->kind != VALUE_CONSTANT)
        candidates =
            prefer(candidates, ~clobbered_between(a, a->at, record->last_use, record->type));
    if (candidates & only(record->hint))
        return record->hint;
    candidates = prefer(prefer(candidates, shared), a->paid);
    candidates = prefer(candidates, ~a->blocks[a->block].planned);
    return lowest_bit(prefer(candidates, ~target.preserved));
}

/* ---- Forwards ---- */

/* Loading it pays if it will be wanted again while there is room for it. */
static bool stays_in_memory(const allocator *a, virtual_register value, uint32_t next_use)
{
    const value_record *record = &a->values[value];
    if (next_use == 0 || next_use >= USED_BEYOND + UNPLANNED ||
        !(usable_registers(a, record->type) & a->paid & ~a->occupied))
        return true;
    return a->clobbers[a->at].call < MIN(next_use, a->fn->blocks.items[a->block].end);
}

/* `read` has the registers of the operands that are in one. Returns that with the new ones. */
static register_set load_uses(allocator *a, const machine_instruction *ins, register_set read)
{
    for (uint32_t i = 0; i < USE_COUNT; i++) {
        virtual_register value = ins->uses[i];
        const value_record *record = &a->values[value];
        if (record->physical != NO_PHYSICAL ||
            (i == USE_SECOND && ins->flags & SECOND_IN_MEMORY &&
             stays_in_memory(a, value, a->operands[a->at].uses[i])))
            continue;
        uint32_t physical = choose_register(a, value, read, 0);
        add_move(a, in_physical(physical), location_of(a, value), record->type);
        hold(a, value, physical, false);
        read |= only(physical);
    }
    return read;
}

/* Returns the registers that the instruction reads. */
static register_set assign_uses(allocator *a, const machine_instruction *ins, operand_words *words)
{
    register_set read = 0;
    bool lacks_register = false;
    for_each_use (i) {
        read |= only(a->values[ins->uses[i]].physical);
        lacks_register |= a->values[ins->uses[i]].physical == NO_PHYSICAL;
    }
    if (lacks_register)
        read = load_uses(a, ins, read);

    operand_words next = *words;
    for_each_use (i)
        words->uses[i] =
            in_physical(a->values[ins->uses[i]].physical) * (ins->uses[i] != NO_OPERAND);
    if (a->values[ins->uses[USE_SECOND]].physical == NO_PHYSICAL)
        words->uses[USE_SECOND] = location_of(a, ins->uses[USE_SECOND]);
    for_each_use (i)
        pass_use(a, ins->uses[i], next.uses[i]);
    return read;
}

static register_set register_at(location place)
{
    return only(location_number(place)) * (location_kind_of(place) == LOCATION_REGISTER);
}

static void assign_plain(allocator *a, const machine_instruction *ins)
{
    operand_words *words = &a->operands[a->at];
    register_set read = assign_uses(a, ins, words);
    if (!ins->def) {
        words->def = NO_OPERAND;
        return;
    }

    register_set shared = register_at(words->uses[USE_FIRST]);
    if (ins->flags & COMMUTES || !(ins->flags & TWO_ADDRESS))
        shared |= register_at(words->uses[USE_SECOND]);
    register_set blocked = ins->flags & EARLY_DEF     ? read
                           : ins->flags & TWO_ADDRESS ? read & ~shared
                                                      : 0;
    uint32_t physical = choose_register(a, ins->def, blocked, shared);
    define(a, ins->def, physical, words->def);
    words->def = in_physical(physical);
}

/* A register that outlasts the instruction, or NO_PHYSICAL if the value is better off in memory. */
static uint32_t find_refuge(allocator *a, const value_record *record, register_set safe)
{
    safe &= usable_registers(a, record->type);
    if (claim_planned(a, record, safe))
        return record->planned;
    register_set unplanned = ~a->blocks[a->block].planned;
    safe &= ~a->occupied & (record->next_use < USED_BEYOND ? affordable(a) : a->paid & unplanned);
    if (!safe || record->kind == VALUE_CONSTANT)
        return NO_PHYSICAL;
    return lowest_bit(prefer(prefer(safe, a->paid), unplanned));
}

static void vacate(allocator *a, uint32_t physical, register_set safe)
{
    virtual_register value = a->holder[physical];
    uint32_t refuge = find_refuge(a, &a->values[value], safe);
    if (refuge == NO_PHYSICAL) {
        evict(a, physical);
        return;
    }
    bool is_dirty = a->dirty & only(physical);
    add_parallel_move(a, in_physical(refuge), in_physical(physical), a->values[value].type);
    release(a, physical);
    hold(a, value, refuge, is_dirty);
}

/* Those with a plan choose first. They alone evict others, so none evicts one that is yet to move.
 */
static void vacate_clobbered(allocator *a, register_set clobbers, bool is_call)
{
    for_each_bit (physical, is_call ? a->occupied : 0)
        if (a->values[a->holder[physical]].type == WEFT_REF)
            evict(a, (uint32_t)physical);
    for_each_bit (physical, a->occupied & clobbers)
        if (a->values[a->holder[physical]].planned != NO_PHYSICAL)
            vacate(a, (uint32_t)physical, ~clobbers);
    for_each_bit (physical, a->occupied & clobbers)
        vacate(a, (uint32_t)physical, ~clobbers);
}

static void assign_fixed(allocator *a, const machine_instruction *ins)
{
    const constraint *rule = &a->fn->constraints.items[ins->fixed];
    const fixed_operand *operands = fixed_inputs(a->fn, rule);
    const uint32_t *next_uses = a->fixed_next_uses + rule->first;
    register_set inputs = 0;
    for (uint32_t i = 0; i < rule->input_count; i++) {
        add_parallel_move(a, in_physical(operands[i].physical), location_of(a, operands[i].value),
                          a->values[operands[i].value].type);
        inputs |= only(operands[i].physical);
    }
    for (uint32_t i = 0; i < rule->input_count; i++)
        pass_use(a, operands[i].value, next_uses[i]);
    vacate_clobbered(a, rule->clobbers, ins->opcode == MACHINE_CALL);
    sequence_moves(a, a->occupied | inputs);
    a->operands[a->at].def = (uint32_t)a->occupied;
    for (uint32_t i = rule->input_count; i < rule->input_count + rule->output_count; i++)
        define(a, operands[i].value, operands[i].physical, next_uses[i]);
}

void assign_block(allocator *a, block_id id)
{
    const machine_block *source = &a->fn->blocks.items[id];
    if (a->blocks[id].proxy != id) {
        a->blocks[id].exit = a->blocks[a->blocks[id].proxy].exit;
        a->operands[source->first] = (operand_words){0};
        return;
    }
    a->block = id;
    look_back(a);
    a->at = source->first;
    if (a->is_thorough && id != ENTRY_BLOCK)
        enter_block(a);
    for (; a->at < source->end; a->at++) {
        const machine_instruction *ins = &a->fn->code.items[a->at];
        if (ins->flags & HAS_FIXED)
            assign_fixed(a, ins);
        else
            assign_plain(a, ins);
        if (UNLIKELY(is_exit(ins->opcode)))
            assign_exit(a);
    }
    a->blocks[id].exit = save_registers(a);
    empty_registers(a);
    forget_live_out(a);
}
