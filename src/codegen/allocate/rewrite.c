/* Lays out the slots, and writes the function anew with locations and moves. */
#include "base/heap.h"
#include "codegen/allocate/allocator.h"

/* ---- Slots ---- */

/* The stretch of code, in the order of the blocks' numbers, outside which a web is dead. */
typedef struct extent {
    point from;
    point to;
} extent;

static void extend(extent *stretch, point from, point to)
{
    stretch->from = MIN(stretch->from, from);
    stretch->to = MAX(stretch->to, to);
}

static void extend_by_occurrences(const allocator *a, extent *stretch, virtual_register value)
{
    const uint32_t *starts = a->occurrences_of.starts;
    for (uint32_t i = starts[value]; i < starts[value + 1]; i++)
        extend(stretch, a->occurrences.items[i].from, a->occurrences.items[i].to);
}

/* By block: the first point after it from which no path leads back. An edge's block counts as part
 * of its proxy: whatever it stores is live at its target too. */
static const point *find_points_of_no_return(const allocator *a)
{
    const machine_function *fn = a->fn;
    point *points = arena_array(a->memory, point, fn->blocks.count);
    block_id lowest_target = NO_BLOCK; /* of the edges from later blocks */
    for (block_id id = fn->blocks.count; id-- > 0;) {
        points[id] = lowest_target <= id ? points[id + 1] : 2 * fn->blocks.items[id].end;
        if (a->blocks[id].proxy != id)
            continue;
        for (uint32_t i = 0; i < fn->blocks.items[id].edge_count; i++) {
            block_id next = machine_edges(fn, id)[i].target;
            if (a->blocks[next].proxy != next)
                next = machine_edges(fn, next)[0].target;
            lowest_target = MIN(lowest_target, next);
        }
    }
    return points;
}

/* A value is live beyond its last read only if a loop's header lies between that and its birth. */
static void extend_by_values(const allocator *a, extent *extents)
{
    const machine_function *fn = a->fn;
    const point *no_return = find_points_of_no_return(a);
    uint32_t *headers_before = arena_zeroed(a->memory, uint32_t, fn->blocks.count + 1);
    for (block_id id = 0; id < fn->blocks.count; id++)
        headers_before[id + 1] = headers_before[id] + (fn->blocks.items[id].loop == id);

    for (virtual_register value = 0; value < fn->registers.count; value++) {
        const value_record *record = &a->values[value];
        if (!a->values[record->web].needs_slot)
            continue;
        extend(&extents[record->web], record->birth, MAX(record->birth, record->last_read));
        if (record->kind == VALUE_RESIDENT &&
            headers_before[record->last_block + 1] > headers_before[record->block + 1])
            extend(&extents[record->web], record->birth, no_return[record->last_block]);
        if (record->kind == VALUE_TRACKED)
            extend_by_occurrences(a, &extents[record->web], value);
    }
}

static extent *find_extents(const allocator *a)
{
    const machine_function *fn = a->fn;
    extent *extents = arena_array(a->memory, extent, fn->registers.count);
    for (virtual_register value = 0; value < fn->registers.count; value++)
        extents[value] = (extent){UINT32_MAX, 0};
    extend_by_values(a, extents);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const machine_block *source = &fn->blocks.items[id];
        for (uint32_t i = 0; i < source->arguments.count; i++) {
            pool_list parameters = fn->blocks.items[machine_edges(fn, id)[0].target].parameters;
            virtual_register web = a->values[machine_list(fn, parameters)[i]].web;
            extend(&extents[web], 2 * source->end - 2, 2 * source->end - 1);
        }
    }
    return extents;
}

static uint32_t slot_size(uint32_t type)
{
    return MAX(type_size(type), 8);
}

/* Returns the offset of each web's slot. References share only among themselves, so that a
 * collector never finds anything else in their slots. */
static uint32_t *lay_out_slots(const allocator *a, machine_frame *frame)
{
    const extent *extents = find_extents(a);
    heap waiting = {0};
    for (virtual_register web = 0; web < a->fn->registers.count; web++)
        if (a->values[web].needs_slot)
            heap_push(a->memory, &waiting, -(double)extents[web].from, web);

    uint32_t *offsets = arena_array(a->memory, uint32_t, a->fn->registers.count);
    heap taken[TYPE_LIMIT] = {0}; /* by type, with all words as one: the first to be free on top */
    while (waiting.count > 0) {
        virtual_register web = heap_pop(&waiting).index;
        uint32_t type = a->values[web].type;
        heap *slots = &taken[type == WEFT_REF || is_vector_type(type) ? type : WEFT_I64];
        if (slots->count > 0 && -slots->items[0].priority < extents[web].from) {
            offsets[web] = heap_pop(slots).index;
        } else {
            offsets[web] = (uint32_t)align_up(frame->spill_size, slot_size(type));
            frame->spill_size = offsets[web] + slot_size(type);
            if (type == WEFT_REF)
                vector_push(a->memory, &frame->reference_spills, offsets[web]);
        }
        heap_push(a->memory, slots, -(double)extents[web].to, offsets[web]);
    }
    return offsets;
}

/* ---- Code ---- */

typedef struct writer {
    const allocator *a;
    machine_function *out;
    const uint32_t *offsets;
    uint32_t next_move;
} writer;

static location final_location(const writer *w, location place)
{
    return location_kind_of(place) == LOCATION_SLOT
               ? location_new(LOCATION_SLOT, w->offsets[location_number(place)])
               : place;
}

/* A slot is written whole, since an i32 may be read from there as an i64. */
static void write_move(writer *w, move wanted)
{
    if (w->a->values[wanted.stored].is_stored_at_birth)
        return;
    bool is_store = location_kind_of(wanted.to) == LOCATION_SLOT;
    machine_function *out = w->out;
    vector_push(out->memory, &out->code,
                (machine_instruction){
                    .opcode = MACHINE_MOVE,
                    .size = (uint8_t)(is_store ? slot_size(wanted.type) : type_size(wanted.type)),
                    .def = final_location(w, wanted.to),
                    .uses = {final_location(w, wanted.from)},
                });
}

static void store_if_born(writer *w, virtual_register value, location place)
{
    const value_record *record = &w->a->values[value];
    if (record->is_stored_at_birth)
        write_move(w,
                   (move){location_new(LOCATION_SLOT, record->web), place, .type = record->type});
}

static void write_instruction(writer *w, uint32_t at)
{
    const machine_function *fn = w->a->fn;
    const machine_instruction *ins = &fn->code.items[at];
    if (ins->opcode == MACHINE_CALL && w->a->has_references)
        vector_push(fn->memory, &w->out->frame.safepoints,
                    (safepoint){w->out->code.count, .held = w->a->operands[at].def});
    vector_push(fn->memory, &w->out->code, *ins);
    if (ins->flags & HAS_FIXED) {
        const constraint *rule = &fn->constraints.items[ins->fixed];
        for (uint32_t i = 0; i < rule->output_count; i++) {
            fixed_operand output = fixed_outputs(fn, rule)[i];
            store_if_born(w, output.value, in_physical(output.physical));
        }
        return;
    }

    const operand_words *places = &w->a->operands[at];
    machine_instruction *copy = &vector_last(&w->out->code);
    memcpy(copy->uses, places->uses, sizeof copy->uses);
    copy->uses[USE_SECOND] = final_location(w, places->uses[USE_SECOND]);
    copy->def = places->def;
    store_if_born(w, ins->def, places->def);
}

static void write_block(writer *w, block_id id, uint32_t inner_move_count)
{
    const allocator *a = w->a;
    const machine_block *source = &a->fn->blocks.items[id];
    const block_record *record = &a->blocks[id];
    if (id == a->fn->finisher)
        vector_append(a->memory, &w->out->code, a->saves.items, a->saves.count);
    for (uint32_t i = 0; i < record->entry.count; i++) {
        holding held = a->holdings.items[record->entry.start + i];
        if (held.is_dirty && a->values[held.value].block == id)
            store_if_born(w, held.value, in_physical(held.physical));
    }
    for (uint32_t at = source->first; at < source->end; at++) {
        while (w->next_move < inner_move_count && a->moves.items[w->next_move].before == at)
            write_move(w, a->moves.items[w->next_move++]);
        for (uint32_t i = 0; at + 1 == source->end && i < record->edge_moves.count; i++)
            write_move(w, a->moves.items[record->edge_moves.start + i]);
        write_instruction(w, at);
    }
}

static void choose_stores_at_birth(allocator *a)
{
    for (uint32_t i = 0; i < a->moves.count; i++) {
        value_record *record = &a->values[a->moves.items[i].stored];
        if (a->moves.items[i].stored)
            record->is_stored_at_birth = record->store_cost >= frequency_of(a, record->block);
    }
}

machine_function *rewrite_function(allocator *a)
{
    const machine_function *fn = a->fn;
    machine_function *out = arena_copy(a->memory, fn, sizeof *fn);
    out->blocks.items =
        arena_copy(a->memory, fn->blocks.items, fn->blocks.count * sizeof(machine_block));
    out->blocks.capacity = fn->blocks.count;
    out->code.count = out->code.capacity = 0;
    vector_reserve(a->memory, &out->code, fn->code.count + a->moves.count + fn->code.count / 8);
    out->frame.used_registers = a->used;
    choose_stores_at_birth(a);

    uint32_t inner_move_count = a->moves.count;
    for (block_id id = 0; id < fn->blocks.count; id++)
        inner_move_count -= a->blocks[id].edge_moves.count;
    writer w = {a, out, .offsets = a->has_slots ? lay_out_slots(a, &out->frame) : NULL};
    if (fn->finisher)
        lay_out_exits(a, out, w.offsets);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        machine_block *result = &out->blocks.items[id];
        result->first = out->code.count;
        write_block(&w, id, inner_move_count);
        result->end = out->code.count;
        result->parameters = result->arguments = (pool_list){0};
    }
    return out;
}
