/* Making objects, and reading and writing their members; and the instructions on structs. */
#include "wasm/translate/objects.h"

/* No system maps the first page, so a null reference faults at any offset below this. */
enum { NULL_GUARD = 4096 };

weft_value wasm_new_object(const translator *t, weft_value type, object_layout layout,
                           weft_value size)
{
    weft_value shifted =
        binary(t, WEFT_OP_SHL, type, weft_i64(t->builder, WEFT_HEADER_LANGUAGE_SHIFT));
    weft_value header = binary(t, WEFT_OP_OR, shifted, weft_i64(t->builder, layout));
    return weft_allocate(t->builder, WEFT_REF, store_heap(t), header, size);
}

weft_value wasm_type_of_object(const translator *t, weft_value object)
{
    weft_value header = load_field(t, WEFT_I64, (ir_place){object, 0}, 0, ACCESS_CONSTANT);
    return binary(t, WEFT_OP_SHR_U, header, weft_i64(t->builder, WEFT_HEADER_LANGUAGE_SHIFT));
}

/* ---- Members ---- */

weft_value wasm_load_member(const translator *t, value_type field, weft_op extension,
                            ir_place place, uint32_t access)
{
    weft_op op = extension;
    if (type_code(field) == PACKED_I16)
        op = extension == WEFT_OP_LOAD8_S ? WEFT_OP_LOAD16_S : WEFT_OP_LOAD16_U;
    return weft_load(t->builder, op, ir_type(unpacked(field)), place.base, place.offset, access);
}

static void store_bits(const translator *t, value_type field, ir_place place, weft_value value,
                       uint32_t access)
{
    weft_op op = !is_packed(field)               ? WEFT_OP_STORE
                 : type_code(field) == PACKED_I8 ? WEFT_OP_STORE8
                                                 : WEFT_OP_STORE16;
    weft_store(t->builder, op, place.base, place.offset, value, access);
}

void wasm_initialize_member(const translator *t, value_type field, ir_place place, weft_value value,
                            uint32_t access)
{
    if (!is_constant_zero(t, value))
        store_bits(t, field, place, value, access);
}

void wasm_store_member(const translator *t, value_type field, ir_place place, weft_value value,
                       uint32_t access)
{
    if (is_managed(field) && type_code(field) != HEAP_I31)
        weft_store_reference(t->builder, store_heap(t), place.base, place.offset, value, access);
    else
        store_bits(t, field, place, value, access);
}

/* ---- Structs ---- */

/* Subtypes keep a field's index, so fields of different indices never overlap. */
static uint32_t field_access(const defined_type *type, uint32_t index)
{
    if (!(type->fields.types[index] & TYPE_MUTABLE))
        return ACCESS_CONSTANT;
    return ALIAS_FIRST_FIELD + index % (WEFT_ALIAS_MASK + 1 - ALIAS_FIRST_FIELD);
}

weft_value wasm_new_struct(translator *t, const defined_type *model, weft_value type,
                           bool has_values)
{
    weft_value object = wasm_new_object(t, type, layout_of_kind(HEAP_STRUCT, model->has_references),
                                        weft_i64(t->builder, model->size));
    uint32_t count = has_values ? model->fields.count : 0;
    const weft_value *values = top(t, count);
    for (uint32_t i = 0; i < count; i++)
        wasm_initialize_member(t, model->fields.types[i],
                               (ir_place){object, (int32_t)model->offsets[i]}, values[i],
                               field_access(model, i));
    t->operands.count -= count;
    return object;
}

static void translate_field(translator *t, const wasm_opcode *opcode, const defined_type *type)
{
    uint32_t index = read_u32(&t->reader);
    value_type field = type->fields.types[index];
    weft_value value = opcode->form == FORM_STRUCT_SET ? pop(t) : (weft_value){0};
    typed_reference object = type->offsets[index] < NULL_GUARD
                                 ? pop_reference(t)
                                 : (typed_reference){wasm_pop_non_null(t), TYPE_NOT_NULL};
    ir_place place = {object.value, (int32_t)type->offsets[index]};
    uint32_t access = access_through(object, field_access(type, index));
    if (opcode->form == FORM_STRUCT_SET)
        wasm_store_member(t, field, place, value, access);
    else
        push_typed(t, wasm_load_member(t, field, opcode->op, place, access), unpacked(field));
}

void wasm_translate_struct(translator *t, const wasm_opcode *opcode)
{
    const defined_type *type = read_defined_type(t);
    if (opcode->form == FORM_STRUCT_GET || opcode->form == FORM_STRUCT_SET) {
        translate_field(t, opcode, type);
        return;
    }
    weft_value object =
        wasm_new_struct(t, type, wasm_key_of_type(t, type), opcode->form == FORM_STRUCT_NEW);
    push_typed(t, object, reference_to(t->module, type) | TYPE_NOT_NULL);
}
