/* What the instructions on references and objects have in common. wasm/objects.h shows the words.
 */
#pragma once

#include "wasm/translate/translator.h"

/* A reference that has been taken off the stack. */
typedef struct typed_reference {
    weft_value value;
    value_type type;
} typed_reference;

static inline typed_reference pop_reference(translator *t)
{
    weft_value value = pop(t);
    return (typed_reference){value, t->operand_types[t->operands.count]};
}

static inline weft_value is_null(const translator *t, weft_value reference)
{
    return is_zero(t, weft_type_of(t->builder, reference), reference);
}

static inline weft_value bits_of(const translator *t, weft_value reference)
{
    return weft_unary(t->builder, WEFT_OP_REF_BITS, reference);
}

/* An access through a reference that may be null needs no test, since it faults. */
static inline uint32_t access_through(typed_reference reference, uint32_t access)
{
    return access | (is_nullable(reference.type) ? WEFT_MAY_FAULT : 0);
}

static inline weft_value store_heap(const translator *t)
{
    return load_field(t, WEFT_I64, context_place(t, t->module->heap), 0, ACCESS_FIXED);
}

/* The type_key, which for a struct or an array is the address of its runtime_type. */
weft_value wasm_key_of_type(const translator *t, const defined_type *type);

/* The header for objects of the type, or exceptions of the tag, that has this slot. */
static inline weft_value header_in_slot(const translator *t, context_offset slot)
{
    return load_field(t, WEFT_I64, context_place(t, slot), FIELD(type_slot, header), ACCESS_FIXED);
}

static inline weft_value header_of(const translator *t, weft_value object)
{
    return load_field(t, WEFT_I64, (ir_place){object, 0}, 0, ACCESS_CONSTANT);
}

/* The address of the runtime_type. */
static inline weft_value type_in_header(const translator *t, weft_value header)
{
    return binary(t, WEFT_OP_SHR_U, header, weft_i64(t->builder, WEFT_HEADER_LANGUAGE_SHIFT));
}

/* Whether an object is not of exactly that type or tag. For one that is new, this folds. */
static inline weft_value differs_from_slot(const translator *t, weft_value object,
                                           context_offset slot)
{
    weft_value difference = binary(t, WEFT_OP_XOR, header_of(t, object), header_in_slot(t, slot));
    return binary(t, WEFT_OP_NE, type_in_header(t, difference), weft_i64(t->builder, 0));
}

/* Takes a reference, and traps if it is null. */
weft_value wasm_pop_non_null(translator *t);

/* Goes on if a function with this key has the type, and else to `otherwise`. */
void wasm_test_function_key(const translator *t, weft_value key, const defined_type *type,
                            weft_block otherwise);

/* An object of zeros, of the type or tag that has this slot. `size` is an i64. */
static inline weft_value new_object(const translator *t, context_offset slot, weft_value size)
{
    return weft_allocate(t->builder, WEFT_REF, store_heap(t), header_in_slot(t, slot), size);
}

/* A struct or an exception, with the fields of `model`. With `has_values`, it takes them off the
 * stack. */
weft_value wasm_new_struct(translator *t, const defined_type *model, context_offset slot,
                           bool has_values);

/* Replaces the struct on top of the stack with one of its fields. */
void wasm_push_field(translator *t, const defined_type *type, uint32_t index, weft_op extension);

/* Given the immediates of a struct.get, translates it together with a call_ref that follows, if
 * that gains anything. Else reads and builds nothing, and gives false. */
bool wasm_translate_virtual_call(translator *t, const defined_type *type, uint32_t field);

/* Tells each function which globals hold it. */
void wasm_find_holders(weft_wasm_module *module);

/* Before the immediates of a struct.get: tells the builder if that starts the lookup of a method.
 */
void wasm_note_lookup(translator *t);

/* These three access a field or an element. `extension` is the `op` of the instruction that reads.
 */
weft_value wasm_load_member(const translator *t, value_type field, weft_op extension,
                            ir_place place, uint32_t access);

/* Into the newest object, which needs no barrier and no zeros. */
void wasm_initialize_member(const translator *t, value_type field, ir_place place, weft_value value,
                            uint32_t access);
void wasm_store_member(const translator *t, value_type field, ir_place place, weft_value value,
                       uint32_t access);
