/* Finds, for each call, the slots that hold a reference which is read again afterwards.
 *
 * In
 *
 *     slot 0 = first;  call f;  use slot 0;  slot 8 = second;  loop { call g;  use slot 8 }
 *
 * the call of g lists only slot 8. If it listed slot 0 too, `first` and all that it leads to would
 * live for as long as the loop runs, and every slot would have to be zeroed on entry.
 *
 * This is liveness over the slots of the allocated code, so it needs nothing from the allocator but
 * which slots are those of references. Past a budget it gives up, and the frame then has one map.
 */
#include "base/bitset.h"
#include "codegen/stages.h"
#include "codegen/target.h"

enum { BUDGET_BASE = 1 << 14, BUDGET_PER_INSTRUCTION = 24, SLOT_SIZE = 8 };
enum { EXIT_BUDGET_FACTOR = 8 };

typedef struct mapper {
    machine_function *fn;
    uint32_t *numbers; /* of the references' slots, by offset in words; NO_INDEX for others */
    uint32_t words;
    uint64_t *live_in; /* by block, `words` each */
    uint64_t *written; /* likewise */
    uint64_t *live;
    int64_t budget;
    int64_t exit_budget; /* in values of states */
} mapper;

static uint32_t number_of(const mapper *m, location place)
{
    return location_kind_of(place) == LOCATION_SLOT ? m->numbers[location_number(place) / SLOT_SIZE]
                                                    : NO_INDEX;
}

static bitset set_of(const mapper *m, uint64_t *sets, block_id id)
{
    return (bitset){sets + (size_t)id * m->words};
}

static void find_live_out(mapper *m, block_id id)
{
    uint32_t count = m->fn->blocks.items[id].edge_count;
    for (uint32_t k = 0; k < m->words; k++) {
        uint64_t live = 0;
        for (uint32_t i = 0; i < count; i++)
            live |= set_of(m, m->live_in, machine_edges(m->fn, id)[i].target).words[k];
        m->live[k] = live;
    }
    m->budget -= (int64_t)m->words * (count + 1);
}

/* A quick test, without branches, that rules out most instructions. */
static bool touches_slot(const machine_instruction *ins)
{
    uint32_t kinds = 1U << location_kind_of(ins->def) |
                     1U << location_kind_of(ins->uses[USE_FIRST]) |
                     1U << location_kind_of(ins->uses[USE_SECOND]);
    return (kinds >> LOCATION_SLOT & 1 && !(ins->flags & HAS_FIXED)) | is_exit(ins->opcode);
}

static void note_exit(mapper *m, const check_exit *exit, bitset live)
{
    const exit_tables *tables = &m->fn->exits;
    for_each_state_of(state, tables, exit)
    {
        m->exit_budget -= state->values.count + 1;
        if (m->exit_budget < 0) {
            m->budget = -1;
            return;
        }
        for_each_value_of(each, tables, state)
        {
            if (each->source != FROM_FRAME || each->place == NO_INDEX)
                continue;
            uint32_t number = m->numbers[each->place / SLOT_SIZE];
            if (number != NO_INDEX && !bitset_has(live, number) && !find_held(tables, exit, each))
                bitset_add(live, number);
        }
    }
}

static void step_back(mapper *m, const machine_instruction *ins, bitset live, bitset written)
{
    if (is_exit(ins->opcode))
        note_exit(m, &m->fn->exits.exits.items[ins->exit], live);
    uint32_t defined = number_of(m, ins->def);
    if (defined != NO_INDEX) {
        bitset_remove(live, defined);
        bitset_add(written, defined);
    }
    for (uint32_t i = USE_FIRST; i <= USE_SECOND; i++)
        if (number_of(m, ins->uses[i]) != NO_INDEX)
            bitset_add(live, number_of(m, ins->uses[i]));
}

/* A call that is like the one before it shares that one's map. */
static void record(mapper *m, safepoint *call, const safepoint *previous)
{
    machine_frame *frame = &m->fn->frame;
    index_vector *maps = &frame->stack_maps;
    call->map = (pool_list){maps->count, 0};
    for (uint32_t i = 0; i < m->words; i++)
        for_each_bit (bit, m->live[i])
            vector_push(m->fn->memory, maps, frame->reference_spills.items[i * 64 + bit]);
    call->map.count = maps->count - call->map.start;
    m->budget -= m->words;
    if (previous && previous->map.count == call->map.count && call->map.count > 0 &&
        memcmp(maps->items + previous->map.start, maps->items + call->map.start,
               call->map.count * sizeof *maps->items) == 0) {
        maps->count = call->map.start;
        call->map = previous->map;
    } else {
        m->budget -= call->map.count;
    }
}

/* Records the maps of the block's calls, which are the last of the first `left` safepoints. Returns
 * how many come before those. */
static uint32_t record_calls(mapper *m, block_id id, uint32_t left)
{
    const machine_function *fn = m->fn;
    const machine_block *source = &fn->blocks.items[id];
    safepoint *calls = fn->frame.safepoints.items;
    uint32_t at = source->end;
    for (; left > 0 && calls[left - 1].call >= source->first && m->budget >= 0; left--) {
        if (at == source->end)
            find_live_out(m, id);
        while (--at > calls[left - 1].call)
            if (touches_slot(&fn->code.items[at]))
                step_back(m, &fn->code.items[at], (bitset){m->live}, set_of(m, m->written, id));
        record(m, &calls[left - 1], left == fn->frame.safepoints.count ? NULL : &calls[left]);
    }
    return left;
}

/* The code is read once, for what each block reads first and what it writes. */
static void find_live_slots(mapper *m)
{
    const machine_function *fn = m->fn;
    for (block_id id = 0; id < fn->blocks.count; id++)
        for (uint32_t at = fn->blocks.items[id].end; at-- > fn->blocks.items[id].first;)
            if (touches_slot(&fn->code.items[at]))
                step_back(m, &fn->code.items[at], set_of(m, m->live_in, id),
                          set_of(m, m->written, id));

    for (uint64_t growth = 1; growth && m->budget >= 0;) {
        growth = 0;
        for (block_id id = fn->blocks.count; id-- > 0;) {
            find_live_out(m, id);
            for (uint32_t k = 0; k < m->words; k++) {
                uint64_t *known = &set_of(m, m->live_in, id).words[k];
                uint64_t passed = m->live[k] & ~set_of(m, m->written, id).words[k];
                growth |= passed & ~*known;
                *known |= passed;
            }
        }
    }
}

static bool map_calls(machine_function *fn)
{
    const index_vector *slots = &fn->frame.reference_spills;
    mapper m = {fn, .words = (slots->count + 63) / 64,
                .budget = BUDGET_BASE + (int64_t)BUDGET_PER_INSTRUCTION * fn->code.count};
    m.exit_budget = EXIT_BUDGET_FACTOR * m.budget;
    if ((int64_t)m.words * fn->blocks.count > m.budget)
        return false;
    m.numbers = arena_unset(fn->memory, uint32_t, fn->frame.spill_size / SLOT_SIZE);
    for (uint32_t i = 0; i < slots->count; i++)
        m.numbers[slots->items[i] / SLOT_SIZE] = i;
    m.live_in = arena_zeroed(fn->memory, uint64_t, (size_t)m.words * fn->blocks.count);
    m.live = arena_array(fn->memory, uint64_t, m.words);
    m.written = arena_zeroed(fn->memory, uint64_t, (size_t)m.words * fn->blocks.count);
    find_live_slots(&m);
    uint32_t left = fn->frame.safepoints.count;
    for (block_id id = fn->blocks.count; id-- > 0 && m.budget >= 0;)
        left = record_calls(&m, id, left);
    return m.budget >= 0;
}

/* ---- Stale registers ----
 *
 * A callee saves the preserved registers in its frame, even those that hold a dead copy of a
 * reference. Where C's frames are scanned conservatively, such a copy would keep its object for as
 * long as the register is not used again. So a function that boxes references zeroes them. */

static register_set word_written(const machine_instruction *ins)
{
    bool is_word = !(ins->flags & HAS_FIXED) && location_kind_of(ins->def) == LOCATION_REGISTER;
    return is_word ? (register_set)1 << location_number(ins->def) : 0;
}

/* A loop's header takes any register for written, so that one pass is enough. */
static void find_stale_registers(machine_function *fn)
{
    register_set *written_before = arena_zeroed(fn->memory, register_set, fn->blocks.count);
    register_set preserved = fn->frame.used_registers & target.preserved & ~fn->frame.frame_pointer;
    for (block_id id = 0; id < fn->blocks.count; id++)
        for (uint32_t i = 0; i < fn->blocks.items[id].edge_count; i++)
            if (machine_edges(fn, id)[i].target <= id)
                written_before[machine_edges(fn, id)[i].target] = preserved;
    if (fn->finisher)
        written_before[fn->finisher] = preserved;

    safepoint *call = fn->frame.safepoints.items;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const machine_block *source = &fn->blocks.items[id];
        register_set written = written_before[id];
        for (uint32_t at = source->first; at < source->end; at++) {
            written |= word_written(&fn->code.items[at]) & preserved;
            if (fn->code.items[at].opcode == MACHINE_CALL) {
                call->stale = written & ~call->held;
                written &= call++->held;
            }
        }
        for (uint32_t i = 0; i < source->edge_count; i++)
            written_before[machine_edges(fn, id)[i].target] |= written;
    }
}

void find_stack_maps(machine_function *fn)
{
    if (fn->frame.safepoints.count == 0)
        return;
    fn->frame.has_stack_maps = fn->frame.reference_spills.count > 0 && map_calls(fn);
    if (fn->source && boxes_references(fn->source))
        find_stale_registers(fn);
}

const safepoint *safepoint_at(const machine_frame *frame, uint32_t call)
{
    uint32_t low = 0;
    for (uint32_t high = frame->safepoints.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (frame->safepoints.items[middle].call < call)
            low = middle + 1;
        else
            high = middle;
    }
    return low < frame->safepoints.count ? &frame->safepoints.items[low] : NULL;
}
