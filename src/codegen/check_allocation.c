/* The symbolic checker of register allocation. It shares no code or facts with the allocator.
 *
 * Each operand makes a claim: just before this instruction, this location holds this virtual
 * register. A claim is followed backwards along every path. A move into the location passes it on
 * to the move's source; at the top of a block it passes to each predecessor, with the argument in
 * place of a parameter. It is proved by the register's own definition, and refuted by any other
 * write or by the function's entry. A claim that comes round a loop to itself holds by induction.
 *
 * No claim is followed twice from one point, so the work is about the total size of live ranges. */
#include "codegen/stages.h"

#include "base/bitset.h"
#include "base/error.h"
#include "base/map.h"
#include "base/text.h"
#include "codegen/target.h"

typedef struct claim {
    block_id block;
    uint32_t before; /* in the allocated code; at most the block's end */
    location place;
    virtual_register value;
} claim;

/* Not a real location: every call counts as writing it, so that calls are found as writes are. */
enum { CALLS = LOCATION_NONE };

typedef struct checker {
    arena *memory;
    const machine_function *original;
    const machine_function *allocated;
    graph flow;
    uint32_t *counterparts;     /* by allocated instruction: the original one */
    block_id *parameter_blocks; /* by virtual register; NO_BLOCK unless it is a parameter */
    uint32_t *parameter_places;
    uint32_t *slot_starts; /* by byte of the spill area: the slot that covers it */
    bitset reference_slots;
    pair_vector write_pairs;
    adjacency writes; /* by location: the instructions that write it, in order */
    VECTOR(claim) operand_claims;
    VECTOR(claim) open_claims;
    number_map statements; /* numbers each pair of a location and a virtual register */
    number_map followed;   /* pairs of a point and a statement */
    weft_error *error;
} checker;

/* ---- Messages ---- */

static WEFT_PRINTF(4, 5) void fail(checker *c, block_id id, uint32_t at, const char *format, ...)
{
    if (c->error)
        return;
    text_buffer reason = {0};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(c->memory, &reason, format, arguments);
    va_end(arguments);
    const function *source = c->original->source;
    const char *name = source ? source->declaration->name : NULL;
    c->error = weft_error_new(WEFT_INVALID, "wrong allocation of %s, block %u, instruction %u: %s",
                              name ? name : "a function", id, at, reason.items);
}

static const char *location_name(const checker *c, location place)
{
    static const char *const kinds[] = {"nothing", "register", "slot", "constant"};
    text_buffer name = {0};
    text_print(c->memory, &name, "%s %u", kinds[location_kind_of(place)], location_number(place));
    return name.items;
}

/* ---- The rules for each instruction ---- */

static location register_location(uint32_t physical)
{
    return location_new(LOCATION_REGISTER, physical);
}

static bool is_register_in(location place, register_set set)
{
    return location_kind_of(place) == LOCATION_REGISTER &&
           location_number(place) < REGISTER_LIMIT && set >> location_number(place) & 1;
}

static const register_info *info_of(const checker *c, virtual_register value)
{
    return &c->original->registers.items[value];
}

static void note_write(checker *c, location place, uint32_t at)
{
    vector_push(c->memory, &c->write_pairs, (index_pair){place, at});
}

static void note_read(checker *c, block_id id, uint32_t at, location place, virtual_register value)
{
    vector_push(c->memory, &c->operand_claims, (claim){id, at, place, value});
}

static void check_slot(checker *c, block_id id, uint32_t at, location place, uint32_t size)
{
    uint32_t start = location_number(place);
    if (start + size > c->allocated->frame.spill_size)
        fail(c, id, at, "slot %u is outside the spill area", start);
    for (uint32_t byte = start; byte < start + size && !c->error; byte++) {
        if (c->slot_starts[byte] != NO_INDEX && c->slot_starts[byte] != start)
            fail(c, id, at, "slot %u overlaps slot %u", start, c->slot_starts[byte]);
        c->slot_starts[byte] = start;
    }
}

static void check_written_register(checker *c, block_id id, uint32_t at, register_set allowed)
{
    location place = c->allocated->code.items[at].def;
    if (!is_register_in(place, allowed))
        fail(c, id, at, "the result cannot be in %s", location_name(c, place));
    else if (is_register_in(place, target.preserved & ~c->allocated->frame.used_registers))
        fail(c, id, at, "the frame does not save %s", location_name(c, place));
}

static void check_move(checker *c, block_id id, uint32_t at)
{
    const machine_instruction *move = &c->allocated->code.items[at];
    if (location_kind_of(move->def) == LOCATION_SLOT)
        check_slot(c, id, at, move->def, move->size);
    else
        check_written_register(c, id, at, target.integers | target.vectors | only(target.scratch));
    note_write(c, move->def, at);
}

static void check_fixed(checker *c, block_id id, uint32_t at, const machine_instruction *wanted)
{
    const constraint *rule = &c->original->constraints.items[wanted->fixed];
    for (uint32_t i = 0; i < rule->input_count; i++) {
        fixed_operand input = fixed_inputs(c->original, rule)[i];
        note_read(c, id, at, register_location(input.physical), input.value);
    }
    for_each_bit (physical, rule->clobbers)
        note_write(c, register_location((uint32_t)physical), at);
}

static bool may_share_with_use(const machine_instruction *ins)
{
    if (ins->flags & EARLY_DEF)
        return false;
    return !(ins->flags & TWO_ADDRESS) || ins->def == ins->uses[USE_FIRST] ||
           (ins->flags & COMMUTES && ins->def == ins->uses[USE_SECOND]);
}

static void check_operands(checker *c, block_id id, uint32_t at, const machine_instruction *wanted)
{
    const machine_instruction *ins = &c->allocated->code.items[at];
    for (uint32_t i = 0; i < USE_COUNT; i++) {
        location place = ins->uses[i];
        if (wanted->uses[i] == NO_OPERAND)
            continue;
        register_set allowed = registers_for_type(info_of(c, wanted->uses[i])->type);
        bool is_in_memory = i == USE_SECOND && ins->flags & SECOND_IN_MEMORY &&
                            location_kind_of(place) != LOCATION_REGISTER;
        if (!is_in_memory && !is_register_in(place, allowed | only(target.context)))
            fail(c, id, at, "use %u cannot be in %s", i, location_name(c, place));
        if (place == ins->def && !may_share_with_use(ins))
            fail(c, id, at, "the result cannot share a register with use %u", i);
        note_read(c, id, at, place, wanted->uses[i]);
    }
    if (wanted->def != NO_OPERAND) {
        check_written_register(c, id, at, registers_for_type(info_of(c, wanted->def)->type));
        note_write(c, ins->def, at);
    }
}

/* Whether the finisher opens by saving the register where the runtime will look for it. */
static bool is_saved(const checker *c, const held_value *held)
{
    const machine_function *fn = c->allocated;
    location slot = location_new(LOCATION_SLOT, fn->exits.number_slot + held->saved_at);
    for (const machine_instruction *ins = &fn->code.items[fn->blocks.items[fn->finisher].first];
         ins->opcode == MACHINE_MOVE && location_kind_of(ins->def) == LOCATION_SLOT; ins++)
        if (ins->def == slot && ins->uses[0] == register_location(held->physical))
            return true;
    return false;
}

static void check_state(checker *c, block_id id, uint32_t at, const check_exit *exit)
{
    const exit_tables *tables = &c->allocated->exits;
    for_each_state_of(state, tables, exit)
    {
        for_each_value_of(each, tables, state)
        {
            if (each->source != FROM_FRAME)
                continue;
            const held_value *held = find_held(tables, exit, each);
            if (held ? !is_saved(c, held) : each->place == NO_INDEX)
                fail(c, id, at, "the exit will not find v%u", each->value);
            note_read(c, id, at,
                      held ? register_location(held->physical)
                           : location_new(LOCATION_SLOT, each->place),
                      each->value);
        }
    }
}

static bool is_same_but_for_operands(const machine_instruction *a, const machine_instruction *b)
{
    for (uint32_t i = 0; i < USE_COUNT; i++)
        if ((a->uses[i] == NO_OPERAND) != (b->uses[i] == NO_OPERAND))
            return false;
    return (a->def == NO_OPERAND) == (b->def == NO_OPERAND) && a->opcode == b->opcode &&
           a->flags == b->flags && a->size == b->size && a->condition == b->condition &&
           a->addressing == b->addressing && a->scale == b->scale &&
           a->displacement == b->displacement && a->immediate == b->immediate;
}

static void check_instruction(checker *c, block_id id, uint32_t at)
{
    const machine_instruction *wanted = &c->original->code.items[c->counterparts[at]];
    if (!is_same_but_for_operands(wanted, &c->allocated->code.items[at]))
        fail(c, id, at, "the instruction is not the original one");
    else if (wanted->flags & HAS_FIXED)
        check_fixed(c, id, at, wanted);
    else
        check_operands(c, id, at, wanted);
    if (is_exit(wanted->opcode))
        check_state(c, id, at, &c->allocated->exits.exits.items[wanted->exit]);

    if (is_machine_terminator(wanted->opcode) && at + 1 != c->allocated->blocks.items[id].end)
        fail(c, id, at, "code follows the terminator");
    if (wanted->opcode == MACHINE_CALL)
        note_write(c, CALLS, at);
    note_write(c, register_location(target.scratch), at);
}

static uint32_t skip_nops(const machine_function *fn, uint32_t at, uint32_t end)
{
    while (at < end && fn->code.items[at].opcode == MACHINE_NOP)
        at++;
    return at;
}

static void check_block(checker *c, block_id id)
{
    const machine_block *wanted = &c->original->blocks.items[id];
    const machine_block *got = &c->allocated->blocks.items[id];
    uint32_t next = skip_nops(c->original, wanted->first, wanted->end);
    for (uint32_t at = got->first; at < got->end && !c->error; at++) {
        uint32_t opcode = c->allocated->code.items[at].opcode;
        if (opcode == MACHINE_MOVE) {
            check_move(c, id, at);
        } else if (opcode != MACHINE_NOP && next == wanted->end) {
            fail(c, id, at, "the instruction is not in the original");
        } else if (opcode != MACHINE_NOP) {
            c->counterparts[at] = next;
            check_instruction(c, id, at);
            next = skip_nops(c->original, next + 1, wanted->end);
        }
    }
    if (next != wanted->end)
        fail(c, id, got->end, "an instruction is missing");

    bool has_same_edges = got->edge_count == wanted->edge_count;
    for (uint32_t i = 0; i < got->edge_count && has_same_edges; i++)
        has_same_edges =
            machine_edges(c->allocated, id)[i].target == machine_edges(c->original, id)[i].target;
    if (!has_same_edges)
        fail(c, id, got->end, "the successors are not the original ones");
}

/* ---- Following claims ---- */

static uint32_t location_limit(const checker *c)
{
    return location_new(LOCATION_NONE, MAX(c->allocated->frame.spill_size, REGISTER_LIMIT));
}

/* The last instruction of the block that writes `place` before `before`, or NO_INDEX. */
static uint32_t last_write(const checker *c, block_id id, uint32_t before, location place)
{
    if (place >= location_limit(c))
        return NO_INDEX;
    const uint32_t *writes = adjacency_list(c->writes, place);
    uint32_t low = 0;
    for (uint32_t high = adjacency_count(c->writes, place); low < high;) {
        uint32_t middle = (low + high) / 2;
        if (writes[middle] < before)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_in_block = low > 0 && writes[low - 1] >= c->allocated->blocks.items[id].first;
    return is_in_block ? writes[low - 1] : NO_INDEX;
}

/* A point is an instruction, or past those the top of a block. */
static bool is_new_at(checker *c, uint32_t point, claim held)
{
    uint32_t count = c->statements.count;
    uint32_t *statement =
        number_map_at(c->memory, &c->statements, (uint64_t)held.place << 32 | held.value);
    *statement = MIN(*statement, count);
    uint32_t *mark = number_map_at(c->memory, &c->followed, (uint64_t)point << 32 | *statement);
    bool is_new = *mark == NO_INDEX;
    *mark = 0;
    return is_new;
}

static bool defines(const checker *c, uint32_t at, claim held)
{
    const machine_instruction *wanted = &c->original->code.items[c->counterparts[at]];
    if (!(wanted->flags & HAS_FIXED))
        return wanted->def == held.value && c->allocated->code.items[at].def == held.place;
    const constraint *rule = &c->original->constraints.items[wanted->fixed];
    for (uint32_t i = 0; i < rule->output_count; i++) {
        fixed_operand output = fixed_outputs(c->original, rule)[i];
        if (output.value == held.value && register_location(output.physical) == held.place)
            return true;
    }
    return false;
}

/* An exception leaves at the call, and skips whatever stands between that and the catch. */
static uint32_t point_of_leaving(const checker *c, block_id from, block_id to)
{
    const machine_block *source = &c->allocated->blocks.items[from];
    bool is_handler = source->edge_count == 2 &&
                      machine_edges(c->allocated, from)[1].target == to &&
                      c->allocated->code.items[source->end - 1].opcode == MACHINE_CATCH;
    uint32_t call = is_handler ? last_write(c, from, source->end, CALLS) : NO_INDEX;
    return call != NO_INDEX ? call + 1 : source->end;
}

static void pass_to_predecessors(checker *c, claim held)
{
    for_each_neighbour (from, c->flow.predecessors, held.block) {
        claim passed = {from, point_of_leaving(c, from, held.block), held.place, held.value};
        if (c->parameter_blocks[held.value] == held.block) {
            pool_list arguments = c->original->blocks.items[from].arguments;
            passed.value =
                c->original->pool.items[arguments.start + c->parameter_places[held.value]];
        }
        vector_push(c->memory, &c->open_claims, passed);
    }
}

static bool is_mapped(const machine_frame *frame, uint32_t call, location slot)
{
    pool_list map = safepoint_at(frame, call)->map;
    for (uint32_t i = 0; i < map.count; i++)
        if (frame->stack_maps.items[map.start + i] == location_number(slot))
            return true;
    return false;
}

static bool is_hidden_from_collector(const checker *c, claim held, uint32_t write)
{
    const register_info *info = info_of(c, held.value);
    if (info->type != WEFT_REF || info->kind != VIRTUAL_VALUE)
        return false;
    const machine_frame *frame = &c->allocated->frame;
    for (uint32_t call = held.before;;) {
        call = last_write(c, held.block, call, CALLS);
        if (call == NO_INDEX || (write != NO_INDEX && write >= call))
            return false;
        if (location_kind_of(held.place) != LOCATION_SLOT || held.place >= location_limit(c) ||
            !bitset_has(c->reference_slots, location_number(held.place)) ||
            (frame->has_stack_maps && !is_mapped(frame, call, held.place)))
            return true;
    }
}

/* Takes one step backwards. Returns why the claim is false, or NULL. */
static const char *follow(checker *c, claim held)
{
    const register_info *info = info_of(c, held.value);
    if (held.place == register_location(target.context))
        return info->kind == VIRTUAL_CONTEXT ? NULL : "is not the context";
    if (location_kind_of(held.place) == LOCATION_CONSTANT) {
        bool is_right = info->kind == VIRTUAL_CONSTANT && location_number(held.place) == held.value;
        return is_right ? NULL : "is not that constant";
    }
    if (location_kind_of(held.place) == LOCATION_NONE)
        return "is nowhere";

    uint32_t write = last_write(c, held.block, held.before, held.place);
    if (is_hidden_from_collector(c, held, write))
        return "is a reference that a call would hide from the collector";
    if (write == NO_INDEX) {
        if (held.block == ENTRY_BLOCK)
            return "was never put there";
        if (is_new_at(c, c->allocated->code.count + held.block, held))
            pass_to_predecessors(c, held);
        return NULL;
    }

    const machine_instruction *move = &c->allocated->code.items[write];
    if (move->opcode != MACHINE_MOVE)
        return defines(c, write, held) ? NULL : "has been overwritten";
    if (move->size < type_size(info->type))
        return "was moved only in part";
    if (is_new_at(c, write, held))
        vector_push(c->memory, &c->open_claims,
                    (claim){held.block, write, move->uses[0], held.value});
    return NULL;
}

static void prove(checker *c, claim operand)
{
    vector_push(c->memory, &c->open_claims, operand);
    while (c->open_claims.count > 0 && !c->error) {
        claim held = vector_pop(&c->open_claims);
        const char *reason = follow(c, held);
        if (reason)
            fail(c, operand.block, operand.before,
                 "reads v%u from %s, but before instruction %u of block %u, v%u in %s %s",
                 operand.value, location_name(c, operand.place), held.before, held.block,
                 held.value, location_name(c, held.place), reason);
    }
}

/* ---- The whole ---- */

static void index_parameters(checker *c)
{
    const machine_function *fn = c->original;
    c->parameter_blocks = arena_unset(c->memory, block_id, fn->registers.count);
    c->parameter_places = arena_array(c->memory, uint32_t, fn->registers.count);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        pool_list parameters = fn->blocks.items[id].parameters;
        for (uint32_t i = 0; i < parameters.count && id != ENTRY_BLOCK; i++) {
            c->parameter_blocks[fn->pool.items[parameters.start + i]] = id;
            c->parameter_places[fn->pool.items[parameters.start + i]] = i;
        }
    }
}

/* Blocks may lie in the code in any order, so the writes are sorted by instruction first. */
static void index_writes(checker *c)
{
    pair_vector *pairs = &c->write_pairs;
    for (uint32_t i = 0; i < pairs->count; i++)
        SWAP(pairs->items[i].key, pairs->items[i].item);
    adjacency written = adjacency_from_pairs(c->memory, c->allocated->code.count, pairs);
    pairs->count = 0;
    for (uint32_t at = 0; at < c->allocated->code.count; at++)
        for_each_neighbour (place, written, at)
            note_write(c, place, at);
    c->writes = adjacency_from_pairs(c->memory, location_limit(c), pairs);
}

weft_error *check_allocation(const machine_function *original, const machine_function *allocated)
{
    arena *memory = original->memory;
    const machine_frame *frame = &allocated->frame;
    checker c = {
        .memory = memory,
        .original = original,
        .allocated = allocated,
        .flow = machine_graph(memory, original),
        .counterparts = arena_array(memory, uint32_t, allocated->code.count),
        .slot_starts = arena_unset(memory, uint32_t, frame->spill_size),
        .reference_slots = bitset_new(memory, frame->spill_size),
    };
    for (uint32_t i = 0; i < frame->reference_spills.count; i++)
        bitset_add(c.reference_slots, frame->reference_spills.items[i]);

    if (allocated->blocks.count != original->blocks.count)
        fail(&c, ENTRY_BLOCK, 0, "the blocks are not the original ones");
    for (block_id id = 0; id < original->blocks.count && !c.error; id++)
        check_block(&c, id);
    if (c.error)
        return c.error;

    index_parameters(&c);
    index_writes(&c);
    for (uint32_t i = 0; i < c.operand_claims.count && !c.error; i++)
        prove(&c, c.operand_claims.items[i]);
    return c.error;
}
