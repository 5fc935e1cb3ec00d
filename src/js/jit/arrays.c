/* Arrays as the idioms of the language use them. */

#include "js/jit/translator.h"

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
