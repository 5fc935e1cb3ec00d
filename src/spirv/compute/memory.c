/* Pointers, loads and stores. Every access is checked against the bounds of its variable, but a
 * pointer that is never followed may point anywhere. */
#include "spirv/compute/translator.h"

enum { VECTOR_BYTES = 16, LARGEST_INLINE_CLEARING = 256 };

weft_value workspace_field(translator *t, weft_type type, size_t offset)
{
    return weft_load(t->b, WEFT_OP_LOAD, type, weft_context(t->b), (int32_t)offset,
                     FIXED_CLASS | WEFT_INVARIANT | WEFT_MOVABLE);
}

static weft_value buffer_field(translator *t, const object *storage, size_t field)
{
    size_t view = offsetof(workspace, buffers) + storage->start * sizeof(buffer_view);
    return workspace_field(t, WEFT_I64, view + field);
}

typedef struct address {
    weft_value base;
    uint32_t offset;
} address;

static address start_of(translator *t, const object *storage)
{
    switch (storage->home) {
    case IN_WORKSPACE:
        return (address){weft_context(t->b),
                         (uint32_t)offsetof(workspace, variables) + storage->start};
    case IN_FRAME:
        return (address){weft_get(t->b, t->frame), storage->start};
    case IN_CONSTANTS:
        return (address){workspace_field(t, WEFT_I64, offsetof(workspace, constants)),
                         storage->start};
    default:
        return (address){buffer_field(t, storage, offsetof(buffer_view, bytes)), 0};
    }
}

static bool is_in_memory(const object *storage)
{
    return storage->home != IN_CELLS && storage->home != IN_BUILT_IN;
}

static void check_bounds(translator *t, value pointer, const scalar_place *places)
{
    const object *storage = pointer.location->object;
    uint64_t end = 0;
    for (uint32_t i = 0; i < pointer.location->type->scalar_count; i++)
        end =
            MAX(end, places[i].offset + (is_in_memory(storage) ? size_of_kind(places[i].kind) : 1));

    weft_value is_outside;
    if (storage->home == IN_BUFFER) {
        is_outside = op2(t, WEFT_OP_GT_U, with_integer(t, WEFT_OP_ADD, pointer.scalars[0], end),
                         buffer_field(t, storage, offsetof(buffer_view, size)));
    } else {
        uint64_t size = (uint64_t)storage->type->scalar_count * storage->unit;
        is_outside = with_integer(t, WEFT_OP_GT_U, pointer.scalars[0], size - end);
    }
    weft_trap_if(t->b, is_outside, TRAP_OUTSIDE + storage->variable->result);
}

/* That to which the offsets of the scalars are added. */
static address address_of(translator *t, value pointer)
{
    const location *where = pointer.location;
    if (where->is_volatile && where->object->home == IN_BUFFER)
        weft_atomic(t->b, WEFT_OP_FENCE, WEFT_I32, NULL, WEFT_ALIAS_ANY);
    address start = start_of(t, where->object);
    return (address){op2(t, WEFT_OP_ADD, start.base, pointer.scalars[0]), start.offset};
}

weft_value checked_address(translator *t, value pointer)
{
    const scalar_place *place = scalar_places(t, *pointer.location);
    check_bounds(t, pointer, place);
    address at = address_of(t, pointer);
    return with_integer(t, WEFT_OP_ADD, at.base, at.offset + place->offset);
}

/* ---- Cells have no address, so an unknown index chooses among all that it could reach ---- */

static weft_value read_cell(translator *t, const object *storage, uint32_t index)
{
    return storage->home == IN_CELLS ? cell_get(t, storage->start + index)
                                     : built_in(t, storage->start, index);
}

/* The next unknown offset that the pointer could have, or NO_INDEX. */
static uint32_t next_shift(translator *t, const location *where, uint32_t shift)
{
    spend(t, 1);
    shift += where->last_stride;
    return where->last_stride && shift < where->index_span ? shift : NO_INDEX;
}

static void check_shift(translator *t, value pointer)
{
    const location *where = pointer.location;
    weft_value is_outside =
        with_integer(t, WEFT_OP_GE_U, pointer.scalars[0], MAX(where->index_span, 1));
    weft_trap_if(t->b, is_outside, TRAP_OUTSIDE + where->object->variable->result);
}

static void load_cells(translator *t, value pointer, weft_value *scalars)
{
    const location *where = pointer.location;
    check_shift(t, pointer);
    for (uint32_t shift = 0; shift != NO_INDEX; shift = next_shift(t, where, shift)) {
        weft_value is_meant = with_integer(t, WEFT_OP_EQ, pointer.scalars[0], shift);
        for (uint32_t i = 0; i < where->type->scalar_count; i++) {
            weft_value found = read_cell(t, where->object, (uint32_t)where->offset + shift + i);
            scalars[i] = shift ? choose(t, is_meant, found, scalars[i]) : found;
        }
    }
}

static void store_cells(translator *t, value pointer, const weft_value *scalars)
{
    const location *where = pointer.location;
    check_shift(t, pointer);
    for (uint32_t shift = 0; shift != NO_INDEX; shift = next_shift(t, where, shift)) {
        weft_value is_meant = with_integer(t, WEFT_OP_EQ, pointer.scalars[0], shift);
        for (uint32_t i = 0; i < where->type->scalar_count; i++) {
            uint32_t index = where->object->start + (uint32_t)where->offset + shift + i;
            cell_set(t, index,
                     where->last_stride ? choose(t, is_meant, scalars[i], cell_get(t, index))
                                        : scalars[i]);
        }
    }
}

/* ---- Accesses ---- */

weft_value *load_through(translator *t, value pointer)
{
    const location *where = pointer.location;
    weft_value *scalars = scalars_new(t, where->type);
    if (!is_in_memory(where->object)) {
        load_cells(t, pointer, scalars);
        return scalars;
    }
    const scalar_place *places = scalar_places(t, *where);
    check_bounds(t, pointer, places);
    address at = address_of(t, pointer);
    for (uint32_t i = 0; i < where->type->scalar_count; i++) {
        scalars[i] = load_scalar(t, places[i].kind, at.base, at.offset + places[i].offset,
                                 where->object->access);
    }
    return scalars;
}

void store_through(translator *t, value pointer, const weft_value *scalars)
{
    const location *where = pointer.location;
    require(t, !where->object->is_read_only, "it writes to memory that can only be read");
    const scalar_place *places = scalar_places(t, *where);
    if (where->object->home == IN_CONSTANTS)
        return; /* the survey found that this stores what is there */
    if (where->object->home == IN_CELLS) {
        store_cells(t, pointer, scalars);
        return;
    }
    check_bounds(t, pointer, places);
    address at = address_of(t, pointer);
    for (uint32_t i = 0; i < where->type->scalar_count; i++) {
        store_scalar(t, places[i].kind, at.base, at.offset + places[i].offset, scalars[i],
                     where->object->access);
    }
}

/* Sizes are rounded up to eight bytes when they are reserved. */
void clear_object(translator *t, const object *storage)
{
    uint32_t size = storage->type->scalar_count * storage->unit;
    address at = start_of(t, storage);
    if (size > LARGEST_INLINE_CLEARING) {
        const weft_value arguments[] = {with_integer(t, WEFT_OP_ADD, at.base, at.offset),
                                        weft_i32(t->b, 0), weft_i64(t->b, size)};
        call_out(t, (c_callee){"memset", (weft_c_function *)memset, WEFT_I64, storage->access},
                 arguments, COUNT_OF(arguments));
        return;
    }
    for (uint32_t done = 0; done < size; done += VECTOR_BYTES) {
        weft_value zero = size - done > sizeof(uint64_t)
                              ? weft_v128(t->b, (const uint8_t[VECTOR_BYTES]){0})
                              : weft_i64(t->b, 0);
        weft_store(t->b, WEFT_OP_STORE, at.base, (int32_t)(at.offset + done), zero,
                   storage->access);
    }
}

/* ---- Instructions ---- */

/* With the memory operands that may stand at `flags`. */
static value accessed_pointer(translator *t, uint32_t index, uint32_t flags)
{
    value pointer = operand(t, index);
    if (flags < t->operand_count && t->operands[flags] & SpvMemoryAccessVolatileMask) {
        location *marked = arena_copy(t->memory, pointer.location, sizeof *marked);
        marked->is_volatile = true;
        pointer.location = marked;
    }
    return pointer;
}

/* Indices count as unsigned and saturate at 32 bits, and the sum of strides is limited, so no
 * offset can wrap around. */
static void step_to_element(translator *t, location *where, weft_value *shift, weft_value index)
{
    uint32_t length = where->type->length;
    uint32_t stride;
    uint64_t known;
    *where = element_location(t, *where, &stride);
    if (weft_is_constant(t->b, index, &known) && known < (length ? length : MOST_BYTES) &&
        where->offset + known * stride < MOST_BYTES / 2) {
        where->offset += known * stride;
        return;
    }

    where->stride_sum += stride;
    if (where->stride_sum > MOST_BYTES)
        past_limit(t, "the sum of the strides", MOST_BYTES);
    where->index_span = MAX(where->index_span, 1) + (uint64_t)(MAX(length, 1) - 1) * stride;
    where->last_stride = stride;
    if (weft_type_of(t->b, index) == WEFT_I64)
        index = choose(t, with_integer(t, WEFT_OP_GT_U, index, UINT32_MAX),
                       weft_i64(t->b, UINT32_MAX), index);
    weft_value distance = with_integer(t, WEFT_OP_MUL, resized(t, index, WEFT_I64, false), stride);
    *shift = op2(t, WEFT_OP_ADD, *shift, distance);
}

static void translate_access_chain(translator *t)
{
    value base = operand(t, 0);
    location *where = arena_copy(t->memory, base.location, sizeof *where);
    weft_value *shift = arena_copy(t->memory, base.scalars, sizeof *shift);
    for (uint32_t i = 1; i < t->operand_count; i++) {
        if (where->type->form == FORM_STRUCT) {
            uint64_t index = constant_named(t, t->operands[i]);
            *where = member_location(t, *where, (uint32_t)MIN(index, UINT32_MAX));
        } else {
            weft_value index = scalar_operand(t, i);
            step_to_element(t, where, shift, widened(t, index, operand(t, i).type->kind, true));
        }
    }
    const data_type *type = result_type(t);
    define_value(t, (value){type, shift, .location = where});
}

static void translate_array_length(translator *t)
{
    location array = *operand(t, 0).location;
    array = member_location(t, array, literal(t, 1));
    uint32_t stride;
    element_location(t, array, &stride);
    require(t, stride > 0, "the array's stride is zero");

    weft_value size = buffer_field(t, array.object, offsetof(buffer_view, size));
    weft_value rest = with_integer(t, WEFT_OP_SUB, size, array.offset);
    rest = choose(t, with_integer(t, WEFT_OP_LT_S, rest, 0), weft_i64(t->b, 0), rest);
    define_scalar(t, resized(t, with_integer(t, WEFT_OP_DIV_U, rest, stride),
                             machine_type(result_type(t)->kind), false));
}

static void translate_variable(translator *t)
{
    value pointer = declare_variable(t, t->at);
    initialize_variable(t, pointer.location->object);
    define_value(t, pointer);
}

static void translate_load(translator *t)
{
    value pointer = accessed_pointer(t, 0, 1);
    define(t, load_through(t, pointer));
}

static void translate_store(translator *t)
{
    value pointer = accessed_pointer(t, 0, 2);
    store_through(t, pointer, operand(t, 1).scalars);
}

static void translate_copy(translator *t)
{
    value target = accessed_pointer(t, 0, 2);
    value origin = accessed_pointer(t, 1, 2);
    require(t, target.location->type == origin.location->type, "the pointers' types differ");
    store_through(t, target, load_through(t, origin));
}

static void refuse_arithmetic(translator *t)
{
    operand(t, 0);
    refuse(t, "variable pointers");
}

bool translate_memory(translator *t)
{
    static const handler handlers[] = {
        {SpvOpLoad, translate_load},
        {SpvOpStore, translate_store},
        {SpvOpAccessChain, translate_access_chain},
        {SpvOpInBoundsAccessChain, translate_access_chain},
        {SpvOpVariable, translate_variable},
        {SpvOpCopyMemory, translate_copy},
        {SpvOpArrayLength, translate_array_length},
        {SpvOpPtrAccessChain, refuse_arithmetic},
    };
    return translate_by(t, handlers, COUNT_OF(handlers));
}
