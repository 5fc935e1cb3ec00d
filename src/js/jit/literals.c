/* Object spread by shape, and template strings. */

#include "js/jit/translator.h"

enum { MAX_CLONED_SLOTS = 24 };

bool js_build_clone(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_cache *cache = js_cache_operand(at, 3);
    const js_shape *shape = cache->entry.shape;
    if (!shape || cache->older || cache->is_irregular || !js_may_guess(at) ||
        js_shape_size(shape) > MAX_CLONED_SLOTS)
        return false;
    weft_value source = js_apply(t, NEED_OBJECT, READ(1));
    js_check(t, BINARY(EQ, js_shape_in(t, source), js_cell_address(t, shape)));
    js_check(t, NOT(LOAD(WEFT_I32, source, FIELD(js_object, element_count), OF_ARRAY_HEADERS)));
    weft_value start = LOAD(WEFT_I64, source, FIELD(js_object, slots), OF_SLOT_POINTERS);
    js_term slots[MAX_CLONED_SLOTS];
    for (uint32_t i = 0; i < js_shape_size(shape); i++)
        slots[i] = js_boxed_term(LOAD(WEFT_I64, start, (int32_t)(i * sizeof(js_value)),
                                      js_class_of_key(js_shape_property(shape, i)->key)));
    WRITE(0, js_new_literal(t, shape, slots,
                            js_literal_capacity(js_shape_size(shape) + OPERAND_AT(2))));
    return true;
}

bool js_build_concatenation(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    weft_value pieces[4];
    for (uint32_t i = 0; i < COUNT_OF(pieces); i++)
        pieces[i] = js_apply(t, FILTER_STRING, READ(i + 1));
    WRITE(0, js_term_as(t, AS_STRING,
                        js_call_runtime(t, C_FUNCTION(js_concatenate_four), pieces,
                                        COUNT_OF(pieces), JS_CALL_QUIETLY)));
    return true;
}
