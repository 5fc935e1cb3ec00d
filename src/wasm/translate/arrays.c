/* The instructions on arrays. Bounds are checked here; loops over elements are left to C.
 *
 * The address of an element does not keep its array alive, so nothing is allocated between
 * computing one and using it. */
#include "wasm/limits.h"
#include "wasm/translate/objects.h"

static value_type element_of(const defined_type *type)
{
    return type->fields.types[0];
}

/* Arrays whose elements differ in size, or in whether they are references, never overlap. */
static uint32_t element_alias(value_type element)
{
    if (is_reference_type(element))
        return ALIAS_REFERENCE_ARRAYS;
    return ALIAS_FIRST_ARRAY + MIN(lowest_bit(wasm_type_size(element)),
                                   ALIAS_REFERENCE_ARRAYS - ALIAS_FIRST_ARRAY - 1U);
}

/* An i64. */
static weft_value size_of_elements(const translator *t, value_type element, weft_value count)
{
    weft_value shift = weft_i64(t->builder, lowest_bit(wasm_type_size(element)));
    return binary(t, WEFT_OP_SHL, widen(t, count), shift);
}

static ir_place element_place(const translator *t, value_type element, weft_value array,
                              weft_value index)
{
    uint64_t known;
    if (weft_is_constant(t->builder, index, &known) && known <= WASM_MAX_FIXED_ELEMENTS)
        return (ir_place){array,
                          ARRAY_ELEMENTS_OFFSET + (int32_t)(known * wasm_type_size(element))};
    weft_value distance = size_of_elements(t, element, index);
    return (ir_place){binary(t, WEFT_OP_ADD, bits_of(t, array), distance), ARRAY_ELEMENTS_OFFSET};
}

static weft_value element_address(const translator *t, value_type element, weft_value array,
                                  weft_value index)
{
    weft_value start =
        binary(t, WEFT_OP_ADD, bits_of(t, array), size_of_elements(t, element, index));
    return address_of(t, (ir_place){start, ARRAY_ELEMENTS_OFFSET});
}

static weft_value length_of(const translator *t, typed_reference array)
{
    return load_field(t, WEFT_I32, (ir_place){array.value, 0}, ARRAY_LENGTH_OFFSET,
                      access_through(array, ACCESS_CONSTANT));
}

static void check_range(const translator *t, weft_value length, weft_value start, weft_value count)
{
    weft_value end = binary(t, WEFT_OP_ADD, widen(t, start), widen(t, count));
    weft_trap_if(t->builder, binary(t, WEFT_OP_GT_U, end, widen(t, length)),
                 WEFT_TRAP_ARRAY_BOUNDS);
}

/* ---- Many elements at once ---- */

/* Gives the low and the high eight bytes. */
static void split_bits(const translator *t, weft_value value, weft_value halves[2])
{
    weft_builder *builder = t->builder;
    halves[1] = weft_i64(builder, 0);
    switch (weft_type_of(builder, value)) {
    case WEFT_I32:
        halves[0] = widen(t, value);
        break;
    case WEFT_I64:
        halves[0] = value;
        break;
    case WEFT_F32:
        halves[0] = widen(t, weft_unary(builder, WEFT_OP_F32_BITS, value));
        break;
    case WEFT_F64:
        halves[0] = weft_unary(builder, WEFT_OP_F64_BITS, value);
        break;
    case WEFT_V128:
        for (uint32_t lane = 0; lane < 2; lane++)
            halves[lane] = weft_extract_lane(builder, WEFT_OP_I64X2_EXTRACT_LANE, value, lane);
        break;
    default:
        halves[0] = bits_of(t, value);
        break;
    }
}

static void fill(const translator *t, value_type element, weft_value first, weft_value count,
                 weft_value value, bool needs_barrier)
{
    weft_value halves[2];
    split_bits(t, value, halves);
    weft_value size = weft_constant(t->builder, WEFT_I32, wasm_type_size(element));
    weft_value heap = needs_barrier ? store_heap(t) : weft_i64(t->builder, 0);
    call_helper_writing(t, element_alias(element), wasm_fill_elements, first, count, size,
                        halves[0], halves[1], heap);
}

typedef struct segment_range {
    weft_value segment;
    weft_value start;
    weft_value count;
    bool is_data;
} segment_range;

static segment_range pop_segment_range(translator *t, bool is_data)
{
    segment_range range = {weft_constant(t->builder, WEFT_I32, read_u32(&t->reader)),
                           .is_data = is_data};
    range.count = pop(t);
    range.start = pop(t);
    return range;
}

/* Traps if the segment is too short. If `first` is zero, that is all. */
static void copy_segment(const translator *t, value_type element, weft_value first,
                         segment_range range)
{
    weft_value instance = address_of(t, context_place(t, INSTANCE_OFFSET));
    uint32_t alias = element_alias(element);
    weft_value amount =
        range.is_data ? size_of_elements(t, element, range.count) : widen(t, range.count);
    weft_value status = range.is_data
                            ? call_helper_writing(t, alias, wasm_copy_data, first, instance,
                                                  range.segment, range.start, amount)
                            : call_helper_writing(t, alias, wasm_copy_elements, first, instance,
                                                  range.segment, range.start, amount);
    wasm_trap_on_failure(t, status,
                         range.is_data ? WEFT_TRAP_MEMORY_BOUNDS : WEFT_TRAP_TABLE_BOUNDS);
}

/* Takes an array and an index, and gives the address of the `count` elements from there. */
static weft_value pop_range(translator *t, value_type element, weft_value count)
{
    weft_value start = pop(t);
    typed_reference array = pop_reference(t);
    check_range(t, length_of(t, array), start, count);
    return element_address(t, element, array.value, start);
}

static void translate_copy(translator *t, value_type element)
{
    read_defined_type(t);
    weft_value count = pop(t);
    weft_value source = pop(t);
    typed_reference from = pop_reference(t);
    weft_value target = pop(t);
    typed_reference to = pop_reference(t);
    weft_value to_length = length_of(t, to);
    weft_value from_length = length_of(t, from);
    check_range(t, to_length, target, count);
    check_range(t, from_length, source, count);

    weft_block done = skip_if_empty(t, count);
    weft_value first = element_address(t, element, to.value, target);
    weft_value read = element_address(t, element, from.value, source);
    weft_value size = size_of_elements(t, element, count);
    if (is_managed(element))
        call_helper_writing(t, ALIAS_REFERENCE_ARRAYS, wasm_copy_references, first, read, size,
                            store_heap(t));
    else
        call_helper_writing(t, element_alias(element), memmove, first, read, size);
    go_on_in(t, done);
}

/* ---- Making arrays ---- */

static weft_value new_array(const translator *t, const defined_type *type, weft_value length)
{
    weft_builder *builder = t->builder;
    const int64_t word = sizeof(uint64_t);
    weft_value longest =
        weft_constant(builder, WEFT_I32, WASM_MAX_ARRAY_BYTES / wasm_type_size(element_of(type)));
    weft_trap_if(builder, binary(t, WEFT_OP_GT_U, length, longest), WEFT_TRAP_ARRAY_SIZE);

    weft_value size = size_of_elements(t, element_of(type), length);
    size = binary(t, WEFT_OP_ADD, size, weft_i64(builder, ARRAY_ELEMENTS_OFFSET + word - 1));
    size = binary(t, WEFT_OP_AND, size, weft_i64(builder, -word));
    weft_value array = new_object(t, type->slot, size);
    weft_store(builder, WEFT_OP_STORE, array, ARRAY_LENGTH_OFFSET, length, ACCESS_CONSTANT);
    return array;
}

static weft_value new_fixed_array(translator *t, const defined_type *type)
{
    value_type element = element_of(type);
    uint32_t count = read_u32(&t->reader);
    weft_value array = new_array(t, type, weft_constant(t->builder, WEFT_I32, count));
    const weft_value *values = top(t, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_place place = {array, (int32_t)(ARRAY_ELEMENTS_OFFSET + i * wasm_type_size(element))};
        wasm_initialize_member(t, element, place, values[i], element_alias(element));
    }
    t->operands.count -= count;
    return array;
}

static weft_value translate_new(translator *t, wasm_form form, const defined_type *type)
{
    value_type element = element_of(type);
    weft_value zero = weft_i32(t->builder, 0);
    if (form == FORM_ARRAY_NEW_FIXED)
        return new_fixed_array(t, type);
    if (form == FORM_ARRAY_NEW_DATA || form == FORM_ARRAY_NEW_ELEM) {
        segment_range range = pop_segment_range(t, form == FORM_ARRAY_NEW_DATA);
        copy_segment(t, element, weft_i64(t->builder, 0), range);
        weft_value array = new_array(t, type, range.count);
        copy_segment(t, element, element_address(t, element, array, zero), range);
        return array;
    }

    weft_value length = pop(t);
    weft_value value = form == FORM_ARRAY_NEW ? pop(t) : zero;
    weft_value array = new_array(t, type, length);
    if (!is_constant_zero(t, value))
        fill(t, element, element_address(t, element, array, zero), length, value, false);
    return array;
}

/* ---- Instructions ---- */

/* Takes an array and an index. */
static ir_place pop_element(translator *t, value_type element)
{
    weft_value index = pop(t);
    typed_reference array = pop_reference(t);
    weft_trap_if(t->builder, binary(t, WEFT_OP_GE_U, index, length_of(t, array)),
                 WEFT_TRAP_ARRAY_BOUNDS);
    return element_place(t, element, array.value, index);
}

static void translate_access(translator *t, const wasm_opcode *opcode, value_type element)
{
    uint32_t alias = element_alias(element);
    if (opcode->form == FORM_ARRAY_GET) {
        ir_place place = pop_element(t, element);
        push_typed(t, wasm_load_member(t, element, opcode->op, place, alias), unpacked(element));
    } else if (opcode->form == FORM_ARRAY_SET) {
        weft_value value = pop(t);
        wasm_store_member(t, element, pop_element(t, element), value, alias);
    } else if (opcode->form == FORM_ARRAY_FILL) {
        weft_value count = pop(t);
        weft_value value = pop(t);
        fill(t, element, pop_range(t, element, count), count, value, is_managed(element));
    } else if (opcode->form == FORM_ARRAY_COPY) {
        translate_copy(t, element);
    } else {
        segment_range range = pop_segment_range(t, opcode->form == FORM_ARRAY_INIT_DATA);
        copy_segment(t, element, pop_range(t, element, range.count), range);
    }
}

void wasm_translate_array(translator *t, const wasm_opcode *opcode)
{
    if (opcode->form == FORM_ARRAY_LEN) {
        push(t, length_of(t, pop_reference(t)));
        return;
    }
    const defined_type *type = read_defined_type(t);
    if (opcode->form > FORM_ARRAY_NEW_ELEM)
        translate_access(t, opcode, element_of(type));
    else
        push_typed(t, translate_new(t, opcode->form, type),
                   reference_to(t->module, type) | TYPE_NOT_NULL);
}
