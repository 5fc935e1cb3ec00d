/* Calls of natives that are known: straight to their C functions, and for Map and Set straight to
 * their tables. */

#include "js/builtins/collection.h"
#include "js/jit/translator.h"

_Static_assert(sizeof(js_arguments) <= sizeof(js_frame) && offsetof(js_arguments, this_value) == 0,
               "they lie where the callee's frame would start, and the collector finds `this`");

js_term js_call_native_directly(js_translator *t, const js_call_site *site, const js_native *native)
{
    weft_builder *b = t->b;
    js_instruction *at = site->at;
    if (!js_is_call(at) || site->count > OPERAND_AT(2) || at->feedback & JS_SAW_CALLBACK ||
        (site->new_target.boxed.id && !site->new_target.constant.bits))
        return NO_TERM;
    uint32_t first = OPERAND_AT(1) + JS_REGISTER_ARGUMENTS;
    for (uint32_t i = 0; i < site->count; i++)
        js_store_register(t, first + i, site->arguments[i]);
    int32_t start = js_register_offset(t, OPERAND_AT(1));
    js_store_register(t, OPERAND_AT(1), site->receiver);
    STORE(t->frame, start + FIELD(js_arguments, values), js_frame_address(t, t->now->base + first),
          OF_FRAMES);
    STORE(t->frame, start + FIELD(js_arguments, count),
          I64((uint64_t)(uint32_t)native->variant << 32 | site->count), OF_FRAMES);
    STORE(t->frame, start + FIELD(js_arguments, callee), js_cell_address(t, native), OF_FRAMES);
    STORE(t->frame, start + FIELD(js_arguments, new_target), I64(site->new_target.constant.bits),
          OF_FRAMES);
    weft_value function = weft_symbol(b, "native", (uintptr_t)native->function);
    weft_value arguments = js_frame_address(t, t->now->base + OPERAND_AT(1));
    return js_boxed_term(js_call_runtime(t, function, &arguments, 1, JS_CALL_OPERATION));
}

/* ---- Map and Set ---- */

static uint64_t put_entry(js_vm *vm, js_ordered_table *table, js_value key, js_value value)
{
    js_ordered_put(vm, table, key, value);
    return 0;
}

js_term js_build_collection_call(js_translator *t, const js_call_site *site,
                                 const js_native *native)
{
    static const js_entry absent = {.value = {JS_TAG_BITS(JS_TAG_SPECIAL)}}; /* undefined */
    weft_builder *b = t->b;
    bool puts = native->function == js_collection_put;
    bool gets = native->function == js_collection_get;
    uint32_t count = puts && native->variant == JS_MAP ? 2 : 1;
    if (!(puts || gets || native->function == js_collection_has) || site->count < count)
        return NO_TERM;
    weft_value object = js_apply(t, NEED_OBJECT, site->receiver);
    js_check(t, BINARY(EQ, js_kind_in(t, object), I32(JS_KIND_INSTANCE)));
    js_check(t, BINARY(EQ, LOAD(WEFT_I64, object, FIELD(js_instance, class), UNCHANGING),
                       ADDRESS(&js_collection_classes[native->variant])));
    weft_value table = BINARY(ADD, object, I64(FIELD(js_collection, table)));
    weft_value key = site->arguments[0].boxed;
    if (puts) {
        QUIET_RUNTIME(put_entry, table, key,
                      count == 2 ? site->arguments[1].boxed : I64(JS_UNDEFINED.bits));
        js_note_own_effect(t);
        return site->receiver;
    }
    weft_value entry = QUIET_RUNTIME(js_ordered_find, table, key);
    weft_value is_found = BINARY(NE, entry, I64(0));
    if (!gets)
        return js_term_as(t, AS_BOOLEAN, is_found);
    return js_boxed_term(LOAD(WEFT_I64, SELECT(is_found, entry, ADDRESS(&absent)),
                              FIELD(js_entry, value), OF_THE_HEAP));
}
