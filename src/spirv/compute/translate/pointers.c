/* Pointers. One that is never followed may point anywhere.
 *
 * Most are known down to their variable, and are a location. A buffer address is a number, and so
 * is a variable pointer when it is chosen, stored or returned: a view, above 32 bits of offset. */
#include "spirv/compute/translate/translator.h"

enum { OFFSET_BITS = 32 };

static location decoded(translator *t, value pointer)
{
    uint32_t storage_class = pointer.type->storage_class;
    require(t, pointer.type->form == FORM_POINTER && pointer.type->element,
            "a pointer is expected");
    if (pointer.type->element->needs)
        refuse(t, pointer.type->element->needs);
    object any = {.home = IN_BUFFER, .alias = BUFFER_CLASS};
    if (storage_class == SpvStorageClassWorkgroup) {
        any.unit = MAX(workgroup_unit(t), WORD_SIZE);
        any.alias = WEFT_ALIAS_ANY;
    }
    t->interface->uses_addresses |= storage_class == SpvStorageClassPhysicalStorageBuffer;
    return (location){arena_copy(t->memory, &any, sizeof any), pointer.type->element,
                      pointer.scalars[0], .matrix_stride = NO_INDEX};
}

location pointer_operand(translator *t, uint32_t index)
{
    value pointer = *value_named(t, literal(t, index));
    return pointer.location ? *pointer.location : decoded(t, pointer);
}

void define_pointer(translator *t, location where)
{
    define_value(t,
                 (value){result_type(t), .location = arena_copy(t->memory, &where, sizeof where)});
}

/* The sum of the strides is limited, so no offset can wrap around. */
void add_subscript(translator *t, location *where, scalar_id index, uint32_t stride)
{
    where->stride_sum += stride;
    if (where->stride_sum > MOST_BYTES)
        past_limit(t, "the sum of the strides", MOST_BYTES);
    where->last =
        arena_copy(t->memory, &(subscript){index, stride, where->last}, sizeof(subscript));
}

static scalar_id high_word(translator *t, scalar_id pointer)
{
    return op1(t, WEFT_OP_WRAP, with_integer(t, WEFT_OP_SHR_U, pointer, OFFSET_BITS));
}

static uint32_t view_of_variable(translator *t, const object *storage)
{
    if (storage->home == IN_BUFFER)
        return t->interface->buffers.items[storage->start].view;
    spirv_id id = storage->variable->result;
    if (!t->ids[id].view) {
        buffer_use use = {id, WORKGROUP_SET, storage->start,
                          .least_size = storage->type->scalar_count * storage->unit};
        uint32_t index = add_buffer(t, use);
        t->ids[id].view = t->interface->buffers.items[index].view;
    }
    return t->ids[id].view;
}

scalar_id view_of(translator *t, location *where)
{
    if (!where->origin.id)
        return i32_constant(
            t, where->object->home == IN_BUFFER ? (int32_t)view_of_variable(t, where->object) : 0);
    scalar_id view = high_word(t, where->origin);
    add_subscript(t, where, op1(t, WEFT_OP_WRAP, where->origin), 1);
    return choose(t, with_integer(t, WEFT_OP_LT_U, view, PUSH_CONSTANT_VIEW), view,
                  i32_constant(t, 0));
}

/* Only an address can move from one view to another. Other pointers then become null. */
static scalar_id moved(translator *t, const data_type *type, scalar_id pointer, scalar_id distance)
{
    scalar_id result = op2(t, WEFT_OP_ADD, pointer, distance);
    if (type->storage_class == SpvStorageClassPhysicalStorageBuffer)
        return result;
    scalar_id view = high_word(t, pointer);
    return choose(t, op2(t, WEFT_OP_EQ, view, high_word(t, result)), result, i64_constant(t, 0));
}

scalar_id encoded_pointer(translator *t, value pointer)
{
    const location *where = pointer.location;
    scalar_id distance = i64_constant(t, where->offset);
    for (const subscript *each = where->last; each; each = each->previous) {
        spend(t, 1);
        distance =
            op2(t, WEFT_OP_ADD, distance,
                with_integer(t, WEFT_OP_MUL, op1(t, WEFT_OP_EXTEND_U, each->index), each->stride));
    }
    if (where->origin.id)
        return moved(t, pointer.type, where->origin, distance);
    require(t,
            where->object->home == IN_BUFFER ||
                (where->object->home == IN_WORKGROUP && workgroup_unit(t)),
            "this pointer cannot be a variable pointer");
    uint64_t start = (uint64_t)view_of_variable(t, where->object) << OFFSET_BITS;
    return moved(t, pointer.type, i64_constant(t, start), distance);
}

/* ---- Instructions ---- */

static scalar_id signed_operand(translator *t, uint32_t index)
{
    value given = operand(t, index);
    return widened(t, given.scalars[0], given.type->kind, true);
}

/* Indices count as unsigned, and saturate at 32 bits. */
static void step_to_element(translator *t, location *where, scalar_id index)
{
    uint32_t length = where->type->length;
    uint32_t stride;
    uint64_t known;
    *where = element_location(t, *where, &stride);
    if (program_is_constant(t->p, index, &known) && known < (length ? length : MOST_BYTES) &&
        where->offset + known * stride < MOST_BYTES / 2) {
        where->offset += known * stride;
        return;
    }
    if (type_of(t, index) == WEFT_I64)
        index = choose(t, high_word(t, index), i32_constant(t, -1), op1(t, WEFT_OP_WRAP, index));
    add_subscript(t, where, index, stride);
    where->index_span = MAX(where->index_span, 1) + (uint64_t)(MAX(length, 1) - 1) * stride;
}

static void follow_indices(translator *t, location where, uint32_t first)
{
    for (uint32_t i = first; i < t->operand_count; i++) {
        if (where.type->form == FORM_STRUCT) {
            uint64_t index = constant_named(t, t->operands[i]);
            where = member_location(t, where, (uint32_t)MIN(index, UINT32_MAX));
        } else {
            step_to_element(t, &where, signed_operand(t, i));
        }
    }
    define_pointer(t, where);
}

static void access_chain(translator *t)
{
    follow_indices(t, pointer_operand(t, 0), 1);
}

static uint32_t stride_of(translator *t, const data_type *pointer)
{
    if (pointer->storage_class == SpvStorageClassWorkgroup)
        return (uint32_t)MIN((uint64_t)pointer->element->scalar_count * workgroup_unit(t),
                             MOST_BYTES);
    uint32_t stride = decoration(t, pointer->id, SpvDecorationArrayStride);
    require(t, stride != NO_INDEX, "the pointer's type has no ArrayStride");
    return stride;
}

static void pointer_chain(translator *t)
{
    value base = operand(t, 0);
    scalar_id element = resized(t, signed_operand(t, 1), WEFT_I64, true);
    scalar_id start = moved(t, base.type, base.scalars[0],
                            with_integer(t, WEFT_OP_MUL, element, stride_of(t, base.type)));
    follow_indices(t, decoded(t, (value){base.type, .scalars = &start}), 2);
}

static void compare_pointers(translator *t)
{
    value first = operand(t, 0);
    scalar_id second = scalar_operand(t, 1);
    if (t->opcode != SpvOpPtrDiff) {
        define_scalar(t, op2(t, t->opcode == SpvOpPtrEqual ? WEFT_OP_EQ : WEFT_OP_NE,
                             first.scalars[0], second));
        return;
    }
    uint32_t stride = stride_of(t, first.type);
    require(t, stride > 0, "the pointer's stride is zero");
    scalar_id count =
        with_integer(t, WEFT_OP_DIV_S, op2(t, WEFT_OP_SUB, first.scalars[0], second), stride);
    scalar_kind kind = result_type(t)->kind;
    define_scalar(t, narrowed(t, resized(t, count, machine_type(kind), true), kind));
}

static void array_length(translator *t)
{
    location array = member_location(t, pointer_operand(t, 0), literal(t, 1));
    if (array.origin.id)
        refuse(t, "the length of an array behind a variable pointer or an address");
    uint32_t stride;
    element_location(t, array, &stride);
    require(t, stride > 0, "the array's stride is zero");

    size_t view =
        offsetof(workspace, views) + view_of_variable(t, array.object) * sizeof(buffer_view);
    scalar_id size = workspace_field(t, WEFT_I64, view + offsetof(buffer_view, size));
    scalar_id rest = with_integer(t, WEFT_OP_SUB, size, array.offset);
    rest = choose(t, with_integer(t, WEFT_OP_LT_S, rest, 0), i64_constant(t, 0), rest);
    define_scalar(t, resized(t, with_integer(t, WEFT_OP_DIV_U, rest, stride),
                             machine_type(result_type(t)->kind), false));
}

bool translate_pointer(translator *t)
{
    static const handler handlers[] = {
        {SpvOpAccessChain, access_chain},     {SpvOpInBoundsAccessChain, access_chain},
        {SpvOpPtrAccessChain, pointer_chain}, {SpvOpInBoundsPtrAccessChain, pointer_chain},
        {SpvOpPtrEqual, compare_pointers},    {SpvOpPtrNotEqual, compare_pointers},
        {SpvOpPtrDiff, compare_pointers},     {SpvOpArrayLength, array_length},
    };
    return translate_by(t, handlers, COUNT_OF(handlers));
}
