/* Loads and stores. Every access is checked against the bounds of its variable. One in memory is
 * cut into runs of neighbouring scalars, each of which is checked as the whole is. */
#include "spirv/compute/translate/translator.h"

void trap_if(translator *t, scalar_id condition, uint32_t code)
{
    uint64_t bits;
    if (!program_is_constant(t->p, condition, &bits) || bits)
        program_add(t->p, (node){NODE_CHECK, .operand_count = 1, &condition, .bits = code});
}

static bool is_in_memory(const object *storage)
{
    return storage->home != IN_CELLS && storage->home != IN_BUILT_IN;
}

/* ---- Cells have no address, so an unknown index chooses among all that it could reach ---- */

static scalar_id read_cell(translator *t, const object *storage, uint32_t index)
{
    return storage->home == IN_CELLS ? program_get(t->p, storage->start + index)
                                     : built_in(t, storage->start, index);
}

/* The next unknown offset that the pointer could have, or NO_INDEX. */
static uint32_t next_shift(translator *t, const location *where, uint32_t shift)
{
    spend(t, 1);
    return where->last && shift + where->last->stride < where->index_span
               ? shift + where->last->stride
               : NO_INDEX;
}

static scalar_id checked_shift(translator *t, const location *where)
{
    scalar_id shift = i32_constant(t, 0);
    scalar_id limit = i32_constant(t, (int32_t)MAX(where->index_span, 1));
    for (const subscript *each = where->last; each; each = each->previous) {
        scalar_id index = keep_if(t, (application){WEFT_OP_LT_U, .x = each->index, limit});
        shift = op2(t, WEFT_OP_ADD, shift, with_integer(t, WEFT_OP_MUL, index, each->stride));
    }
    trap_if(t, op2(t, WEFT_OP_GE_U, shift, limit), TRAP_OUTSIDE + where->object->variable->result);
    return shift;
}

static void load_cells(translator *t, const location *where, scalar_id *scalars)
{
    scalar_id meant = checked_shift(t, where);
    for (uint32_t shift = 0; shift != NO_INDEX; shift = next_shift(t, where, shift)) {
        scalar_id is_meant = with_integer(t, WEFT_OP_EQ, meant, shift);
        for (uint32_t i = 0; i < where->type->scalar_count; i++) {
            scalar_id found = read_cell(t, where->object, (uint32_t)where->offset + shift + i);
            scalars[i] = shift ? choose(t, is_meant, found, scalars[i]) : found;
        }
    }
}

static void store_cells(translator *t, const location *where, const scalar_id *scalars)
{
    scalar_id meant = checked_shift(t, where);
    for (uint32_t shift = 0; shift != NO_INDEX; shift = next_shift(t, where, shift)) {
        scalar_id is_meant = with_integer(t, WEFT_OP_EQ, meant, shift);
        for (uint32_t i = 0; i < where->type->scalar_count; i++) {
            uint32_t index = where->object->start + (uint32_t)where->offset + shift + i;
            program_set(t->p, index,
                        where->last ? choose(t, is_meant, scalars[i], program_get(t->p, index))
                                    : scalars[i]);
        }
    }
}

/* ---- Memory ---- */

/* What the runs of one instruction share. */
typedef struct transfer {
    access whole;
    const scalar_place *places;
    uint32_t count;
    scalar_id *operands; /* the view and the indices, and room for a run's scalars */
} transfer;

static access access_to(const object *storage)
{
    static const region regions[] = {
        [IN_WORKGROUP] = REGION_WORKGROUP,
        [IN_FRAME] = REGION_PRIVATE,
        [IN_CONSTANTS] = REGION_CONSTANTS,
        [IN_BUFFER] = REGION_BUFFER,
    };
    access whole = {{.region = regions[storage->home]}, .alias = storage->alias};
    whole.variable = storage->variable ? storage->variable->result : 0;
    if (storage->home != IN_BUFFER) {
        whole.span.start = storage->start;
        whole.span.size = storage->type->scalar_count * storage->unit;
    }
    return whole;
}

/* An invocation's own variables are made of whole words. */
static uint32_t size_at(const transfer *how, uint32_t index)
{
    uint32_t size = size_of_kind(how->places[index].kind);
    return how->whole.span.region == REGION_PRIVATE ? MAX(size, WORD_SIZE) : size;
}

static void list_subscripts(translator *t, transfer *how, location where)
{
    scalar_id view = view_of(t, &where);
    uint32_t count = 0;
    for (const subscript *each = where.last; each; each = each->previous)
        count++;
    uint32_t *strides = arena_array(t->memory, uint32_t, count);
    how->operands = arena_array(t->memory, scalar_id, 1 + count + MOST_WORDS);
    how->operands[0] = view;
    how->whole.strides = strides;
    how->whole.index_count = count;
    for (const subscript *each = where.last; each; each = each->previous) {
        how->operands[count--] = each->index;
        strides[count] = each->stride;
    }
}

/* A dispatch checks once that the buffers have the parts whose place is known. */
static transfer transfer_at(translator *t, location where)
{
    transfer how = {access_to(where.object), scalar_places(t, where),
                    .count = where.type->scalar_count};
    list_subscripts(t, &how, where);
    span *extent = &how.whole.span;
    for (uint32_t i = 0; i < how.count; i++)
        extent->end = MAX(extent->end, how.places[i].offset + size_at(&how, i));
    if (extent->region != REGION_BUFFER)
        return how;
    if (where.is_volatile)
        program_add(t->p, (node){.op = NODE_FENCE});
    if (how.whole.index_count == 0 && !t->source->has_short_buffer) {
        buffer_use *use = &t->interface->buffers.items[where.object->start];
        use->least_size = MAX(use->least_size, extent->end);
        how.whole.is_safe = true;
    }
    return how;
}

/* The node for up to `most` scalars from `first` on. */
static node run_from(translator *t, const transfer *how, node_op op, uint32_t first, uint32_t most)
{
    const scalar_place *places = how->places + first;
    uint32_t size = size_at(how, first);
    uint32_t count = 1;
    while (count < MIN(most, how->count - first) && (count + 1) * size <= MOST_WORDS * WORD_SIZE &&
           places[count].kind == places->kind &&
           places[count].offset == places->offset + count * size)
        count++;
    count -= count == 3 && size < WORD_SIZE;

    spend(t, how->whole.index_count);
    access *run = arena_copy(t->memory, &how->whole, sizeof *run);
    run->span.offset = places->offset;
    run->span.length = count * size;
    run->type = machine_type(places->kind);
    run->part_size = size;
    return (node){(uint16_t)op, .operand_count = 1 + run->index_count, how->operands,
                  .access = run};
}

static void load_fixed(translator *t, transfer *how, scalar_id *scalars)
{
    how->whole.alias |= WEFT_MOVABLE;
    for (uint32_t i = 0; i < how->count; i++) {
        node load = run_from(t, how, NODE_FIXED_LOAD, i, 1);
        load.type = (uint8_t)load.access->type;
        scalars[i] = program_add(t->p, load);
    }
}

scalar_id *load_through(translator *t, location where)
{
    scalar_id *scalars = scalars_new(t, where.type);
    if (!is_in_memory(where.object)) {
        load_cells(t, &where, scalars);
        return scalars;
    }
    transfer how = transfer_at(t, where);
    if (how.whole.is_safe && where.object->is_read_only) {
        load_fixed(t, &how, scalars);
        return scalars;
    }
    for (uint32_t done = 0; done < how.count;) {
        node run = run_from(t, &how, NODE_LOAD, done, MOST_WORDS);
        scalar_id load = program_add(t->p, run);
        for (uint32_t i = 0; i < part_count(run.access); i++)
            scalars[done++] = program_add(t->p, (node){NODE_PART, (uint8_t)run.access->type,
                                                       .operand_count = 1, &load, .bits = i});
    }
    return scalars;
}

static void require_writable(translator *t, location where)
{
    require(t, !where.object->is_read_only, "it writes to memory that can only be read");
}

void store_through(translator *t, location where, const scalar_id *scalars)
{
    require_writable(t, where);
    require_storable(t, where.type);
    if (where.object->home == IN_CONSTANTS)
        return; /* the survey found that this stores what is there */
    if (where.object->home == IN_CELLS) {
        store_cells(t, &where, scalars);
        return;
    }
    transfer how = transfer_at(t, where);
    for (uint32_t done = 0; done < how.count;) {
        node run = run_from(t, &how, NODE_STORE, done, MOST_WORDS);
        for (uint32_t i = 0; i < part_count(run.access); i++)
            run.operands[run.operand_count++] = scalars[done++];
        program_add(t->p, run);
    }
}

scalar_id update_through(translator *t, location where, weft_op update, scalar_id given,
                         scalar_id expected)
{
    require_writable(t, where);
    transfer how = transfer_at(t, where);
    how.whole.update = update;
    node run = run_from(t, &how, NODE_ATOMIC, 0, 1);
    run.type = (uint8_t)run.access->type;
    run.operands[run.operand_count++] = given;
    run.operands[run.operand_count++] = expected;
    return program_add(t->p, run);
}

void clear_object(translator *t, const object *storage)
{
    access whole = access_to(storage);
    program_add(t->p, (node){NODE_CLEAR, .access = arena_copy(t->memory, &whole, sizeof whole)});
}

/* ---- Instructions ---- */

/* With the memory operands that may stand at `flags`. */
static location accessed_pointer(translator *t, uint32_t index, uint32_t flags)
{
    location where = pointer_operand(t, index);
    where.is_volatile |=
        flags < t->operand_count && t->operands[flags] & SpvMemoryAccessVolatileMask;
    return where;
}

static void translate_variable(translator *t)
{
    value pointer = declare_variable(t, t->at);
    initialize_variable(t, pointer.location->object);
    define_value(t, pointer);
}

static void translate_load(translator *t)
{
    location where = accessed_pointer(t, 0, 1);
    if (where.type->form == FORM_IMAGE)
        define_pointer(t, where);
    else
        define(t, load_through(t, where));
}

static void translate_store(translator *t)
{
    location where = accessed_pointer(t, 0, 2);
    store_through(t, where, operand(t, 1).scalars);
}

static void translate_copy(translator *t)
{
    location target = accessed_pointer(t, 0, 2);
    location origin = accessed_pointer(t, 1, 2);
    require(t, target.type == origin.type, "the pointers' types differ");
    store_through(t, target, load_through(t, origin));
}

bool translate_memory(translator *t)
{
    static const handler handlers[] = {
        {SpvOpLoad, translate_load},
        {SpvOpStore, translate_store},
        {SpvOpVariable, translate_variable},
        {SpvOpCopyMemory, translate_copy},
    };
    return translate_by(t, handlers, COUNT_OF(handlers));
}
