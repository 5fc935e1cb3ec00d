/* Short spellings for weft's builder, which is always named `b`. */
#pragma once

#include "js/jit/types.h"
#include "js/jit/unit.h"

#define I32(value) weft_i32(b, (int32_t)(value))
#define I64(value) weft_i64(b, (int64_t)(value))
#define F64(value) weft_f64(b, value)
#define ADDRESS(pointer) weft_i64(b, (int64_t)(uintptr_t)(pointer))
#define UNARY(op, x) weft_unary(b, WEFT_OP_##op, x)
#define BINARY(op, x, y) weft_binary(b, WEFT_OP_##op, x, y)
#define SELECT(condition, x, y) weft_ternary(b, WEFT_OP_SELECT, x, y, condition)
#define NOT(condition) BINARY(EQ, condition, I32(0))
#define FIELD(type, member) ((int32_t)offsetof(type, member))
#define LOAD(type, address, offset, access) \
    weft_load(b, WEFT_OP_LOAD, type, address, offset, access)
#define STORE(address, offset, value, access) \
    weft_store(b, WEFT_OP_STORE, address, offset, value, access)

#define NO_VALUE ((weft_value){0})
#define NO_STATE ((weft_state){0})

/* Alias classes. Slots have one of several, by their key or their place. */
enum {
    OF_SHAPES = 1,
    OF_SLOT_POINTERS, /* and capacities */
    OF_ARRAY_HEADERS, /* `elements`, their count and capacity, the length and the flags */
    OF_ELEMENTS,
    OF_TYPED_ELEMENTS,
    OF_FRAMES,
    OF_THE_HEAP, /* the allocator, and strings, which are flattened in place */
    OF_THE_ENGINE,
    FIRST_SCOPE_CLASS,
    FIRST_PROPERTY_CLASS = FIRST_SCOPE_CLASS + 8,
    UNCHANGING = OF_THE_ENGINE | WEFT_INVARIANT,
};

static inline weft_value js_tag_in(weft_builder *b, weft_value boxed)
{
    return UNARY(WRAP, BINARY(SHR_U, boxed, I64(48)));
}

static inline weft_value js_has_tag_from(weft_builder *b, weft_value boxed, js_tag lowest)
{
    return BINARY(GE_U, boxed, I64(JS_TAG_BITS(lowest)));
}

static inline weft_value js_has_tag(weft_builder *b, weft_value boxed, js_tag tag)
{
    if (tag == JS_TAG_OBJECT)
        return BINARY(LT_U, boxed, I64(JS_TAG_BITS(JS_TAG_OBJECT + 1)));
    return BINARY(EQ, js_tag_in(b, boxed), I32(tag));
}

static inline weft_value js_double_in(weft_builder *b, weft_value boxed)
{
    return UNARY(F64_FROM_BITS, BINARY(SUB, boxed, I64(JS_TAG_BITS(JS_TAG_DOUBLE))));
}

static inline weft_value js_length_in(weft_builder *b, weft_value string)
{
    return LOAD(WEFT_I32, string, FIELD(js_cell, length), UNCHANGING);
}

static inline weft_value js_item_address(weft_builder *b, weft_value start, weft_value index,
                                         uint32_t size)
{
    return BINARY(ADD, start, BINARY(MUL, UNARY(EXTEND_U, index), I64(size)));
}

/* From the start of a js_values. */
static inline int32_t js_item_offset(uint32_t index)
{
    return (int32_t)(offsetof(js_values, items) + index * sizeof(js_value));
}

/* Calls a C function that changes nothing but OF_THE_HEAP. */
static inline weft_value js_call_quietly(weft_builder *b, const weft_signature *signature,
                                         weft_value target, const weft_value *arguments)
{
    weft_value result;
    weft_call_c_writing(b, OF_THE_HEAP, signature, target, arguments, &result);
    return result;
}

#define C_FUNCTION(name) weft_symbol(b, #name, (uintptr_t)(name))
#define VALUES(...) ((const weft_value[]){__VA_ARGS__})
