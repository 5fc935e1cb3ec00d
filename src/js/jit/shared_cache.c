/* Looks in the table that all caches share, without a call. */

#include "js/jit/translator.h"

js_term js_get_by_table(js_translator *t, js_term base, weft_value key, weft_value slow_function)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block miss = js_split(t, js_apply(t, IS_OBJECT, base), true);
    weft_value object = js_apply(t, FILTER_OBJECT, base);
    weft_value shape = js_shape_in(t, object);
    weft_value mixed = BINARY(XOR, UNARY(WRAP, shape), UNARY(WRAP, key));
    weft_value index =
        BINARY(SHR_U, BINARY(MUL, mixed, I32(JS_SHARED_MULTIPLIER)), I32(32 - JS_SHARED_GET_BITS));
    weft_value entry =
        js_item_address(b, ADDRESS(t->vm->shared_cache->gets), index, sizeof(js_shared_entry));
#define ENTRY(member) LOAD(WEFT_I64, entry, FIELD(js_shared_entry, member), OF_THE_ENGINE)
    js_split_to(t, BINARY(EQ, shape, ENTRY(shape)), miss);
    js_split_to(t, BINARY(EQ, key, ENTRY(key)), miss);
    weft_value epoch =
        LOAD(WEFT_I64, weft_context(b), FIELD(js_vm, prototype_epoch), OF_THE_ENGINE);
    js_split_to(t, BINARY(LE_U, epoch, ENTRY(last_epoch)), miss);
    weft_value holder = ENTRY(holder);
    holder = SELECT(BINARY(NE, holder, I64(0)), holder, object);
    weft_value slots = LOAD(WEFT_I64, holder, FIELD(js_object, slots), OF_SLOT_POINTERS);
    weft_value slot = LOAD(WEFT_I32, entry, FIELD(js_shared_entry, slot), OF_THE_ENGINE);
    js_join(t, &choice,
            LOAD(WEFT_I64, js_item_address(b, slots, slot, sizeof(js_value)), 0, WEFT_ALIAS_ANY));
    weft_begin(b, miss);
    weft_value found =
        js_call_runtime(t, slow_function, VALUES(base.boxed, key), 2, JS_CALL_ANYTHING);
    return js_boxed_term(js_close_choice(t, &choice, found));
}
