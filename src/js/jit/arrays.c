/* Arrays as the idioms of the language use them. */

#include "js/jit/translator.h"

const js_made_cell *js_made_array(const js_translator *t, js_term term)
{
    const js_fact *known = js_recall(t, JS_FACT_SHAPES, term, 0);
    bool is_usual = known && known->shapes.count == 1 &&
                    known->shapes.items[0] == t->vm->shapes[JS_SHAPE_ARRAY];
    return is_usual && js_recall(t, JS_FACT_ELEMENTS, term, 0) ? term.made : NULL;
}

js_term js_dense_element(js_translator *t, weft_value object, weft_value index)
{
    weft_builder *b = t->b;
    weft_value count = LOAD(WEFT_I32, object, FIELD(js_object, element_count), OF_ARRAY_HEADERS);
    weft_value elements = LOAD(WEFT_I64, object, FIELD(js_object, elements), OF_ARRAY_HEADERS);
    js_check(t, BINARY(LT_U, index, count));
    weft_value element =
        LOAD(WEFT_I64, js_item_address(b, elements, index, sizeof(js_value)), 0, OF_ELEMENTS);
    js_check(t, BINARY(NE, element, I64(JS_HOLE.bits)));
    return js_boxed_term(element);
}

/* ---- Growing ---- */

static js_value *grown_elements(js_vm *vm, js_object *array, uint64_t count)
{
    js_array_reserve(vm, array, (uint32_t)count);
    return array->elements;
}

/* The store tells weft that they may have moved. */
weft_value js_elements_with_room(js_translator *t, weft_value array, weft_value count)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_value elements = LOAD(WEFT_I64, array, FIELD(js_object, elements), OF_ARRAY_HEADERS);
    weft_block full = js_split(t, BINARY(NE, elements, I64(0)), true);
    weft_value capacity = LOAD(WEFT_I32, elements, FIELD(js_cell, length) - FIELD(js_values, items),
                               OF_ARRAY_HEADERS);
    js_split_to(t, BINARY(LE_U, count, capacity), full);
    js_join(t, &choice, elements);
    weft_begin(b, full);
    weft_value grown = QUIET_RUNTIME(grown_elements, array, UNARY(EXTEND_U, count));
    STORE(array, FIELD(js_object, elements), grown, OF_ARRAY_HEADERS);
    return js_close_choice(t, &choice, grown);
}

weft_value js_plain_array_length(js_translator *t, weft_value array)
{
    weft_builder *b = t->b;
    js_check(t, BINARY(EQ, js_shape_in(t, array), ADDRESS(t->vm->shapes[JS_SHAPE_ARRAY])));
    weft_value flags =
        weft_load(b, WEFT_OP_LOAD16_U, WEFT_I32, array, FIELD(js_cell, flags), OF_ARRAY_HEADERS);
    weft_value count = LOAD(WEFT_I32, array, FIELD(js_object, element_count), OF_ARRAY_HEADERS);
    weft_value length = LOAD(WEFT_I32, array, FIELD(js_object, array_length), OF_ARRAY_HEADERS);
    js_check(t, NOT(BINARY(OR, flags, BINARY(XOR, count, length))));
    return count;
}

weft_value js_push(js_translator *t, js_term array, const js_term *values, uint32_t count)
{
    weft_builder *b = t->b;
    weft_value object = js_apply(t, NEED_OBJECT, array);
    weft_value old = js_plain_array_length(t, object);
    js_check(t, BINARY(LT_U, old, I32(INT32_MAX - count)));
    weft_value length = BINARY(ADD, old, I32(count));
    weft_value end =
        js_item_address(b, js_elements_with_room(t, object, length), old, sizeof(js_value));
    for (uint32_t i = 0; i < count; i++)
        js_store_term(t, end, (int32_t)(i * sizeof(js_value)), values[i], OF_ELEMENTS);
    STORE(object, FIELD(js_object, element_count), length, OF_ARRAY_HEADERS);
    STORE(object, FIELD(js_object, array_length), length, OF_ARRAY_HEADERS);
    js_note_own_effect(t);
    js_forget_elements(t);
    return length;
}
