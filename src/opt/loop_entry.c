/* A loop over %i and $sum is left and entered like this:
 *
 *     quick code                                   the function that enters the loop
 *     header(%i):                                  entry(%buffer):
 *         if the tick has run out:                     set $sum, (load %buffer)
 *             %code = ask the runtime                  jump header(load %buffer + 8)
 *             if %code:                            header(%i):
 *                 store $sum and %i in %buffer         the loop, and all that follows it
 *                 return %code(%buffer)
 *
 * Rewriting the quick frame in place would need a map of both frames' layouts. A call needs none,
 * and the second function is compiled like any other. */
#include "opt/loop_entry.h"

#include "base/bitset.h"
#include "opt/demote.h"
#include "opt/surgery.h"

/* Liveness may be quadratic, so it gives up after this many steps for each instruction. */
enum { LIVENESS_STEPS = 32, TURNS_OF_A_LIVELY_LOOP = 3 };

/* ---- The state ---- */

static bool is_far(const block_id *homes, value_id used, block_id user)
{
    return (homes[used] != user) & (homes[used] != NO_BLOCK);
}

/* A quick test, without a branch on the number of operands, that rules out most instructions. */
static bool may_use_far(const instruction *ins, const block_id *homes, block_id id)
{
    bool may = op_is(ins->op, HAS_LIST);
    for (uint32_t i = 0; i < COUNT_OF(ins->operands); i++)
        may |= is_far(homes, fixed_operand_or_none(ins, i), id);
    return may;
}

static adjacency find_far_uses(const function *fn, const graph_order *order, const block_id *homes)
{
    pair_vector uses = {0};
    for (uint32_t i = 0; i < order->count; i++) {
        block_id id = order->preorder[i];
        for (value_id value = block_at(fn, id)->first; value < block_at(fn, id)->end; value++)
            if (may_use_far(instruction_at(fn, value), homes, id))
                for_each_operand (used, fn, instruction_at(fn, value))
                    if (is_far(homes, used, id))
                        vector_push(fn->memory, &uses, (index_pair){used, id});
    }
    return adjacency_from_pairs(fn->memory, fn->code.count, &uses);
}

/* Walks back from the uses of each value to its definition. */
static bool find_live_values(const function *fn, const analysis *facts, index_vector blocks,
                             pair_vector *live)
{
    arena *memory = fn->memory;
    bitset wanted = bitset_new(memory, fn->blocks.count);
    for (uint32_t i = 0; i < blocks.count; i++)
        bitset_add(wanted, blocks.items[i]);
    const block_id *homes = find_homes(fn, &facts->order);
    adjacency uses = find_far_uses(fn, &facts->order, homes);
    value_id *latest = arena_zeroed(memory, value_id, fn->blocks.count);
    index_vector pending = {0};
    int64_t steps = (int64_t)LIVENESS_STEPS * fn->code.count;

    for (value_id value = 0; value < fn->code.count && steps > 0; value++) {
        vector_append(memory, &pending, adjacency_list(uses, value), adjacency_count(uses, value));
        for (; pending.count; steps--) {
            block_id id = vector_pop(&pending);
            if (id == homes[value] || latest[id] == value)
                continue;
            latest[id] = value;
            if (bitset_has(wanted, id))
                vector_push(memory, live, (index_pair){id, value});
            vector_append(memory, &pending, adjacency_list(facts->flow.predecessors, id),
                          predecessor_count(facts, id));
        }
    }
    return steps > 0 && live->count <= fn->code.count;
}

handover find_handover(const function *fn, const analysis *facts, index_vector blocks)
{
    handover state = {0};
    if (blocks.count == 0)
        return state;

    bitset read = bitset_new(fn->memory, fn->variable_types.count);
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = instruction_at(fn, value);
        if (ins->op == WEFT_OP_GET && bitset_insert(read, ins->immediate))
            vector_push(fn->memory, &state.variables, ins->immediate);
        if (ins->op == WEFT_OP_SLOT)
            vector_push(fn->memory, &state.slots, value);
    }

    pair_vector live = {0};
    for (uint32_t i = 0; i < blocks.count; i++) {
        block_id id = blocks.items[i];
        for (uint32_t k = 0; k < block_at(fn, id)->parameters.count; k++)
            vector_push(fn->memory, &live, (index_pair){id, block_parameters(fn, id)[k]});
    }
    state.is_known = find_live_values(fn, facts, blocks, &live);
    state.values = adjacency_from_pairs(fn->memory, fn->blocks.count, &live);
    return state;
}

/* A frame state has no bits to hand over. */
bool can_enter(const function *fn, const handover *state, block_id id)
{
    for_each_neighbour (value, state->values, id)
        if (type_of(fn, value) == TYPE_NONE)
            return false;
    return state->is_known;
}

typedef struct buffer_cursor {
    value_id address;
    uint32_t offset;
} buffer_cursor;

static void write_next(weft_builder *b, buffer_cursor *buffer, value_id value)
{
    build_store(b, buffer->address, (int32_t)buffer->offset, value, WEFT_ALIAS_ANY);
    buffer->offset += type_size(type_of(b->fn, value));
}

static value_id read_next(weft_builder *b, buffer_cursor *buffer, uint32_t type)
{
    value_id value = build_load(b, type, buffer->address, (int32_t)buffer->offset, WEFT_ALIAS_ANY);
    buffer->offset += type_size(type);
    return value;
}

static void write_shared_state(weft_builder *b, const handover *state, buffer_cursor *buffer)
{
    for (uint32_t i = 0; i < state->variables.count; i++)
        write_next(b, buffer, build_get(b, state->variables.items[i]));
    for (uint32_t i = 0; i < state->slots.count; i++)
        write_next(b, buffer, state->slots.items[i]);
}

static void finish_in(weft_builder *b, value_id target, value_id buffer,
                      const weft_signature *signature)
{
    value_id operands[] = {target, build_context(b), buffer};
    value_id call =
        build_call(b, WEFT_OP_CALL_INDIRECT, NULL, signature, (value_span){operands, 3});
    value_id *results = arena_array(b->memory, value_id, signature->result_count);
    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] = call + 1 + i;
    build_return(b, results);
}

void build_handover(weft_builder *b, const handover *state, block_id id, value_id buffer,
                    value_id target, const weft_signature *signature)
{
    buffer_cursor cursor = {.address = buffer};
    b->position = (source_position){HIDDEN_POSITION, 0};
    write_shared_state(b, state, &cursor);
    for_each_neighbour (value, state->values, id)
        write_next(b, &cursor, value);
    uint32_t *size = &b->fn->slot_sizes.items[instruction_at(b->fn, buffer)->immediate];
    *size = MAX(*size, cursor.offset);
    finish_in(b, target, buffer, signature);
}

/* ---- Leaving quick code ---- */

typedef struct loop_exit {
    const handover *state;
    const loop_hooks *hooks;
    block_id block;       /* which all loops share */
    variable_id target;   /* what the hook gave */
    buffer_cursor values; /* where those of a loop go */
    uint32_t size;        /* of the buffer */
} loop_exit;

static void add_shared_exit(weft_builder *b, loop_exit *way)
{
    b->position = (source_position){HIDDEN_POSITION, 0};
    build_begin(b, way->block);
    write_shared_state(b, way->state, &way->values);
    way->size = way->values.offset;
    finish_in(b, build_get(b, way->target), way->values.address, way->hooks->entry_signature);
}

static void add_own_exit(weft_builder *b, loop_exit *way, block_id header)
{
    buffer_cursor buffer = way->values;
    for_each_neighbour (value, way->state->values, header)
        write_next(b, &buffer, value);
    way->size = MAX(way->size, buffer.offset);
    build_jump(b, way->block, NULL);
}

/* The tick leads back to the header, and not on into the body, which so has no merge. */
static void add_tick(weft_builder *b, loop_exit *way, const counters *counts, uint32_t index)
{
    const tick *counter = &counts->ticks[index];
    function *fn = b->fn;
    block_id header = counter->block;
    b->position = fn->positions.items[block_at(fn, header)->first];
    block_id ticked = add_cold_block(b);
    block_id body = reopen_block(b, header);
    instruction count = {WEFT_OP_TICK, WEFT_I32, .immediate = offset_in_counters(counts, counter)};
    build_branch(b, build_instruction(b, count), (edge){ticked, 0}, (edge){body, 1});

    build_begin(b, ticked);
    value_id which = build_constant(b, WEFT_I64, index);
    value_id target = build_hook_call(b, &way->hooks->on_tick, &which);
    uint32_t parameter_count = block_at(fn, header)->parameters.count;
    if (counter->can_be_entered) {
        block_id leave =
            adjacency_count(way->state->values, header) ? add_cold_block(b) : way->block;
        block_id stay = parameter_count ? add_cold_block(b) : header;
        build_set(b, way->target, target);
        value_id is_ready = build_binary(b, WEFT_OP_NE, target, build_constant(b, WEFT_I64, 0));
        build_branch(b, is_ready, (edge){leave, 0}, (edge){stay, 1});
        if (leave != way->block) {
            build_begin(b, leave);
            add_own_exit(b, way, header);
        }
        if (stay == header)
            return;
        build_begin(b, stay);
    }
    build_jump(
        b, header,
        arena_copy(b->memory, block_parameters(fn, header), parameter_count * sizeof(value_id)));
}

void add_loop_exits(weft_builder *b, const handover *state, const counters *counts,
                    const loop_hooks *hooks)
{
    if (counts->shape.tick_count == 1)
        return;
    uint32_t slot = b->fn->slot_sizes.count;
    loop_exit way = {state, hooks, add_cold_block(b), build_variable(b, WEFT_I64),
                     .values = {.address = build_slot(b, 0)}};
    add_shared_exit(b, &way);
    for (uint32_t i = 1; i < counts->shape.tick_count; i++)
        add_tick(b, &way, counts, i);
    b->fn->slot_sizes.items[slot] = way.size;
}

/* ---- Entering optimized code ---- */

uint32_t widen_loop(const function *fn, const counter_plan *plan, const counters *counts,
                    uint32_t tick_index)
{
    loop_forest loops = graph_loops(fn->memory, &plan->facts.flow, &plan->facts.order);
    block_id inner = counts->ticks[tick_index].block;
    for (uint32_t i = 1; i < tick_index; i++) {
        const tick *outer = &counts->ticks[i];
        if (outer->can_be_entered && loop_contains(&loops, outer->block, inner) &&
            tick_count(outer) >= TURNS_OF_A_LIVELY_LOOP)
            return i;
    }
    return tick_index;
}

/* What was the entry is no longer reached, and its parameters have been demoted if they are used.
 */
static void replace_entry(weft_builder *b, const weft_signature *signature)
{
    function *fn = b->fn;
    weft_function *declaration = arena_zeroed(b->memory, weft_function, 1);
    memcpy(declaration, fn->declaration, offsetof(weft_function, size));
    declaration->signature = signature;
    fn->declaration = declaration;

    for (uint32_t i = 0; i < block_at(fn, ENTRY_BLOCK)->parameters.count; i++)
        erase(fn, block_parameters(fn, ENTRY_BLOCK)[i]);
    block_id spare = build_block(b, signature->parameters, 1);
    instruction_at(fn, block_parameters(fn, spare)[0])->block = ENTRY_BLOCK;
    *block_at(fn, ENTRY_BLOCK) = *block_at(fn, spare);
    block_at(fn, spare)->parameters.count = 0;
}

/* The slots become parameters of a block that dominates the whole body. */
static void read_shared_state(weft_builder *b, const handover *state, buffer_cursor *buffer)
{
    for (uint32_t i = 0; i < state->variables.count; i++) {
        variable_id variable = state->variables.items[i];
        build_set(b, variable, read_next(b, buffer, b->fn->variable_types.items[variable]));
    }
    block_id landing = build_block(b, NULL, 0);
    value_id *addresses = arena_array(b->memory, value_id, state->slots.count);
    for (uint32_t i = 0; i < state->slots.count; i++) {
        make_parameter(b, landing, state->slots.items[i]);
        addresses[i] = read_next(b, buffer, WEFT_I64);
    }
    build_jump(b, landing, addresses);
    build_begin(b, landing);
}

void enter_at_block(function *fn, const handover *state, block_id start,
                    const weft_signature *signature)
{
    assert(can_enter(fn, state, start));
    const value_id *live = adjacency_list(state->values, start);
    uint32_t live_count = adjacency_count(state->values, start);
    uint32_t parameter_count = block_at(fn, start)->parameters.count;

    weft_builder *b = builder_resume(fn);
    b->position = fn->positions.items[block_at(fn, start)->first];
    variable_id *variables = arena_unset(fn->memory, variable_id, fn->code.count);
    for (uint32_t i = parameter_count; i < live_count; i++)
        variables[live[i]] = build_variable(b, type_of(fn, live[i]));
    if (live_count > parameter_count) {
        graph_order order = analyze_order(fn).order;
        demote(b, &order, variables);
    }

    replace_entry(b, signature);
    build_begin(b, ENTRY_BLOCK);
    buffer_cursor buffer = {.address = block_parameters(fn, ENTRY_BLOCK)[0]};
    read_shared_state(b, state, &buffer);
    value_id *arguments = arena_array(fn->memory, value_id, parameter_count);
    for (uint32_t i = 0; i < parameter_count; i++)
        arguments[i] = read_next(b, &buffer, type_of(fn, live[i]));
    for (uint32_t i = parameter_count; i < live_count; i++) {
        variable_id variable = variables[live[i]];
        build_set(b, variable, read_next(b, &buffer, fn->variable_types.items[variable]));
    }
    build_jump(b, start, arguments);
    analyze_order(fn);
}

uint64_t hash_body(const function *fn)
{
    uint64_t hash = hash_bytes(fn->code.items, fn->code.count * sizeof(instruction));
    hash = hash_number(hash) ^ hash_bytes(fn->pool.items, fn->pool.count * sizeof(uint32_t));
    for (uint32_t i = 0; i < fn->symbols.count; i++) {
        const char *name = fn->symbols.items[i].name; /* unlike its address, it holds in an image */
        hash = hash_number(hash) ^ (name ? hash_bytes(name, strlen(name)) : 0);
    }
    for (uint32_t i = 0; i < fn->slot_sizes.count; i++)
        hash = hash_number(hash) ^ fn->slot_sizes.items[i];
    return hash;
}
