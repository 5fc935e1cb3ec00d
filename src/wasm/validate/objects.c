/* Checks the instructions on structs and arrays. */
#include "wasm/validate/validator.h"

static void require_defaults(const validator *v, const defined_type *type)
{
    if (!type->has_defaults)
        invalid(v, "type mismatch: type %u is not defaultable", type->index);
}

static void require_mutable(const validator *v, value_type field, const char *what)
{
    if (!(field & TYPE_MUTABLE))
        invalid(v, "immutable %s", what);
}

/* Whether all further operands are those that unreachable code makes up. A few bytes can ask for
 * thousands of them, so they are not taken one by one. */
static bool has_run_dry(const validator *v)
{
    return v->operands.count == v->floor && vector_last(&v->frames).is_unreachable;
}

static void push_field(validator *v, const wasm_opcode *opcode, value_type field)
{
    bool extends = opcode->op != WEFT_OP_LOAD;
    if (extends != is_packed(field))
        wasm_mismatch(v, extends ? "a packed field" : "a field that is not packed",
                      describe_type(v, field));
    push(v, unpacked(field));
}

void wasm_check_struct(validator *v, const wasm_opcode *opcode)
{
    const defined_type *type = wasm_read_type_index(v->module, &v->reader, HEAP_STRUCT);
    value_type reference = reference_to(v->module, type);
    if (opcode->form == FORM_STRUCT_NEW || opcode->form == FORM_STRUCT_NEW_DEFAULT) {
        if (opcode->form == FORM_STRUCT_NEW_DEFAULT)
            require_defaults(v, type);
        note(v->module->notes.types, type_number(reference), NOTE_MADE);
        for (uint32_t i = opcode->form == FORM_STRUCT_NEW ? type->fields.count : 0;
             i-- > 0 && !has_run_dry(v);)
            pop(v, unpacked(type->fields.types[i]));
        push(v, reference | TYPE_NOT_NULL);
        return;
    }

    value_type field = type->fields.types[read_index(&v->reader, type->fields.count, "field")];
    if (opcode->form == FORM_STRUCT_SET) {
        require_mutable(v, field, "field");
        pop(v, unpacked(field));
    }
    pop(v, reference);
    if (opcode->form == FORM_STRUCT_GET)
        push_field(v, opcode, field);
}

static value_type stored_type(value_type field)
{
    return field & ~(value_type)TYPE_MUTABLE;
}

/* Reads the index of the segment that elements come from, and takes an offset there and a count. */
static void check_segment(validator *v, value_type element, bool is_data)
{
    if (!is_data)
        require_match(v, read_element_segment(v), stored_type(element));
    else if (is_reference_type(element))
        invalid(v, "array type is not numeric or vector");
    else
        read_data_index(v);
    pop_integers(v, 2);
}

static void check_new_array(validator *v, wasm_form form, const defined_type *type)
{
    value_type element = type->fields.types[0];
    switch (form) {
    case FORM_ARRAY_NEW:
        pop(v, WEFT_WASM_I32);
        pop(v, unpacked(element));
        break;
    case FORM_ARRAY_NEW_DEFAULT:
        require_defaults(v, type);
        pop(v, WEFT_WASM_I32);
        break;
    case FORM_ARRAY_NEW_FIXED:
        for (uint32_t count = wasm_read_fixed_length(&v->reader); count > 0 && !has_run_dry(v);
             count--)
            pop(v, unpacked(element));
        break;
    default:
        check_segment(v, element, form == FORM_ARRAY_NEW_DATA);
        break;
    }
    push(v, reference_to(v->module, type) | TYPE_NOT_NULL);
}

static void check_copy_source(validator *v, value_type element)
{
    const defined_type *source = wasm_read_type_index(v->module, &v->reader, HEAP_ARRAY);
    if (!matches(v->module, stored_type(source->fields.types[0]), stored_type(element)))
        invalid(v, "array types do not match");
    pop_integers(v, 2);
    pop(v, reference_to(v->module, source));
}

/* Takes the operands that follow the array and the index. */
static void check_write(validator *v, wasm_form form, value_type element)
{
    require_mutable(v, element, "array");
    if (form == FORM_ARRAY_COPY) {
        check_copy_source(v, element);
    } else if (form == FORM_ARRAY_SET || form == FORM_ARRAY_FILL) {
        pop_integers(v, form == FORM_ARRAY_FILL);
        pop(v, unpacked(element));
    } else {
        check_segment(v, element, form == FORM_ARRAY_INIT_DATA);
    }
}

void wasm_check_array(validator *v, const wasm_opcode *opcode)
{
    wasm_form form = opcode->form;
    if (form == FORM_ARRAY_LEN) {
        pop(v, HEAP_ARRAY);
        push(v, WEFT_WASM_I32);
        return;
    }
    const defined_type *type = wasm_read_type_index(v->module, &v->reader, HEAP_ARRAY);
    if (form <= FORM_ARRAY_NEW_ELEM) {
        check_new_array(v, form, type);
        return;
    }
    if (form != FORM_ARRAY_GET)
        check_write(v, form, type->fields.types[0]);
    pop(v, WEFT_WASM_I32);
    pop(v, reference_to(v->module, type));
    if (form == FORM_ARRAY_GET)
        push_field(v, opcode, type->fields.types[0]);
}
