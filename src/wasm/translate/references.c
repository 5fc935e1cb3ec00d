/* The instructions that make, compare and convert references, and that test them for null. */
#include "wasm/translate/control.h"
#include "wasm/translate/objects.h"

weft_value wasm_pop_non_null(translator *t)
{
    typed_reference reference = pop_reference(t);
    if (is_nullable(reference.type))
        weft_trap_if(t->builder, is_null(t, reference.value), WEFT_TRAP_NULL_REFERENCE);
    return reference.value;
}

static value_type without_null(value_type type)
{
    return type == UNKNOWN_TYPE ? type : type | TYPE_NOT_NULL;
}

static void push_function(translator *t, uint32_t index)
{
    ir_place slot = context_place(t, t->module->functions.items[index].slot);
    weft_value function =
        is_imported(t->module, WEFT_WASM_FUNCTION, index)
            ? load_field(t, WEFT_I64, slot, FIELD(function_import, entry.reference), ACCESS_FIXED)
            : address_of(t, slot);
    push_typed(t, function,
               reference_to(t->module, type_of_function(t->module, index)) | TYPE_NOT_NULL);
}

static void translate_branch_on_null(translator *t, bool is_on_null)
{
    control_frame *target = read_label(t);
    typed_reference reference = pop_reference(t);
    weft_value condition = is_null(t, reference.value);
    if (is_on_null) {
        wasm_branch_to(t, target, condition);
        push_typed(t, reference.value, without_null(reference.type));
    } else {
        push(t, reference.value);
        wasm_branch_to(t, target, is_zero(t, WEFT_I32, condition));
        pop(t);
    }
}

static weft_value make_i31(const translator *t, weft_value number)
{
    weft_value one = weft_i32(t->builder, 1);
    weft_value word =
        binary(t, WEFT_OP_OR, binary(t, WEFT_OP_SHL, number, one), weft_i32(t->builder, I31_BIT));
    return weft_unary(t->builder, WEFT_OP_REF_FROM_BITS, widen(t, word));
}

void wasm_translate_reference(translator *t, const wasm_opcode *opcode)
{
    weft_builder *builder = t->builder;
    value_type type;
    weft_value value;
    switch (opcode->form) {
    case FORM_REF_NULL:
        type = wasm_read_heap_type(t->module, &t->reader);
        push_typed(t, weft_constant(builder, ir_type(type), 0), type);
        break;
    case FORM_REF_IS_NULL:
        push(t, is_null(t, pop(t)));
        break;
    case FORM_REF_FUNC:
        push_function(t, read_u32(&t->reader));
        break;
    case FORM_REF_EQ:
        value = pop(t);
        push(t, binary(t, WEFT_OP_EQ, pop(t), value));
        break;
    case FORM_REF_AS_NON_NULL:
        type = t->operand_types[t->operands.count - 1];
        push_typed(t, wasm_pop_non_null(t), without_null(type));
        break;
    case FORM_BR_ON_NULL:
    case FORM_BR_ON_NON_NULL:
        translate_branch_on_null(t, opcode->form == FORM_BR_ON_NULL);
        break;
    case FORM_INTERNALIZE:
    case FORM_EXTERNALIZE:
        push(t, pop(t));
        break;
    case FORM_REF_I31:
        push_typed(t, make_i31(t, pop(t)), HEAP_I31 | TYPE_NOT_NULL);
        break;
    case FORM_I31_GET:
        value = weft_unary(builder, WEFT_OP_WRAP, bits_of(t, wasm_pop_non_null(t)));
        push(t, binary(t, opcode->op, value, weft_i32(builder, 1)));
        break;
    default:
        wasm_translate_cast(t, opcode->form);
        break;
    }
}
