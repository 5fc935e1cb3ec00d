/* The instructions on structs, and the reading and writing of any object's members. */
#include "wasm/translate/objects.h"

/* No system maps the first page, so a null reference faults at any offset below this. */
enum { NULL_GUARD = 4096 };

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

weft_value wasm_new_struct(translator *t, const defined_type *model, context_offset slot,
                           bool has_values)
{
    weft_value object = new_object(t, slot, weft_i64(t->builder, model->size));
    uint32_t count = has_values ? model->fields.count : 0;
    const weft_value *values = top(t, count);
    for (uint32_t i = 0; i < count; i++)
        wasm_initialize_member(t, model->fields.types[i],
                               (ir_place){object, (int32_t)model->offsets[i]}, values[i],
                               field_access(model, i));
    t->operands.count -= count;
    return object;
}

static typed_reference pop_struct(translator *t, uint32_t offset)
{
    if (offset < NULL_GUARD)
        return pop_reference(t);
    return (typed_reference){wasm_pop_non_null(t), TYPE_NOT_NULL};
}

void wasm_push_field(translator *t, const defined_type *type, uint32_t index, weft_op extension)
{
    value_type field = type->fields.types[index];
    typed_reference object = pop_struct(t, type->offsets[index]);
    ir_place place = {object.value, (int32_t)type->offsets[index]};
    uint32_t access = access_through(object, field_access(type, index));
    push_typed(t, wasm_load_member(t, field, extension, place, access), unpacked(field));
}

static void translate_set(translator *t, const defined_type *type, uint32_t index)
{
    weft_value value = pop(t);
    typed_reference object = pop_struct(t, type->offsets[index]);
    ir_place place = {object.value, (int32_t)type->offsets[index]};
    wasm_store_member(t, type->fields.types[index], place, value,
                      access_through(object, field_access(type, index)));
}

void wasm_translate_struct(translator *t, const wasm_opcode *opcode)
{
    if (opcode->form == FORM_STRUCT_GET)
        wasm_note_lookup(t);
    const defined_type *type = read_defined_type(t);
    if (opcode->form == FORM_STRUCT_SET) {
        translate_set(t, type, read_u32(&t->reader));
    } else if (opcode->form == FORM_STRUCT_GET) {
        uint32_t index = read_u32(&t->reader);
        if (!wasm_translate_virtual_call(t, type, index))
            wasm_push_field(t, type, index, opcode->op);
    } else {
        weft_value object = wasm_new_struct(t, type, type->slot, opcode->form == FORM_STRUCT_NEW);
        push_typed(t, object, reference_to(t->module, type) | TYPE_NOT_NULL);
    }
}
