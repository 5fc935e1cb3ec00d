/* `in`, `hasOwnProperty` and `Object.hasOwn`, where they can run no script and need no memory. */

#include "js/jit/translator.h"
#include "js/objects/property.h"

enum { IS_ABSENT, IS_PRESENT, IS_IN_DOUBT };

static inline uint64_t find_own(js_vm *vm, js_object *object, js_value name)
{
    js_key key = {name.bits};
    if (js_is_int32(name)) {
        uint32_t index = (uint32_t)js_as_int32(name);
        if (index < object->element_count && !js_is_hole(object->elements[index]))
            return IS_PRESENT;
        bool is_plain = js_kind_of(object) == JS_KIND_OBJECT || js_kind_of(object) == JS_KIND_ARRAY;
        return is_plain && !(object->cell.flags & JS_OBJECT_SPARSE) && js_as_int32(name) >= 0
                   ? IS_ABSENT
                   : IS_IN_DOUBT;
    }
    if (js_is_string(name) ? !js_string_is_name(js_as_string(name)) : !js_is_symbol(name))
        return IS_IN_DOUBT;
    if (js_kind_of(object) != JS_KIND_OBJECT && js_key_is_exotic(vm, object, key))
        return IS_IN_DOUBT;
    return js_shape_find(object->shape, key) != NO_INDEX;
}

static uint64_t find_anywhere(js_vm *vm, js_object *object, js_value name)
{
    uint64_t found = IS_ABSENT;
    for (; object && found == IS_ABSENT; object = object->shape->prototype)
        found = find_own(vm, object, name);
    return found;
}

/* Goes to `otherwise` if there is doubt. Gives an i32. */
static weft_value search(js_translator *t, weft_value function, js_term base, js_term key,
                         weft_block otherwise)
{
    weft_builder *b = t->b;
    js_split_to(t, js_apply(t, IS_OBJECT, base), otherwise);
    weft_value found = UNARY(
        WRAP,
        js_call_quietly(b, t->vm->jit->on_words[3], function,
                        VALUES(weft_context(b), js_apply(t, FILTER_OBJECT, base), key.boxed)));
    js_split_to(t, BINARY(NE, found, I32(IS_IN_DOUBT)), otherwise);
    return found;
}

static js_term close_search(js_translator *t, js_choice *choice, js_term last)
{
    return js_term_as(t, AS_BOOLEAN,
                      js_close_choice(t, choice, js_apply(t, TRUTH_OF_BOOLEAN, last)));
}

bool js_build_in(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (js_feedback(at) == JS_SAW_DENSE && js_may_guess(at)) {
        js_dense_element(t, js_apply(t, NEED_OBJECT, READ(2)), js_int32_of(t, READ(1)));
        WRITE(0, js_constant_term(t, JS_TRUE));
        return true;
    }
    js_choice choice = js_open_choice(t, WEFT_I32);
    weft_block other = js_plain_block(t, true);
    js_join(t, &choice, search(t, C_FUNCTION(find_anywhere), READ(2), READ(1), other));
    weft_begin(b, other);
    WRITE(0, close_search(t, &choice, js_boxed_term(js_call_operation(t, at))));
    return true;
}

js_term js_build_has_own(js_translator *t, const js_call_site *site, js_term base, js_term key)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I32);
    weft_block other = js_plain_block(t, true);
    js_join(t, &choice, search(t, C_FUNCTION(find_own), base, key, other));
    weft_begin(b, other);
    return close_search(t, &choice, js_call_unknown(t, site));
}
