/* The choice of a self-hosted method, and the natives that those call: see builtins/self_hosted.c.
 */

#include "js/objects/hosting.h"

#include "js/builtins/self_hosted.h"
#include "js/jit/translator.h"
#include "js/objects/property.h"

bool js_build_hosting(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (js_is_undefined(*js_constant_operand(at, 4)))
        return true;
    if (at->feedback & JS_SAW_OTHER || !js_may_guess(at))
        return false;
    const js_value *hosting = js_as_items(*js_constant_operand(at, 4));
    js_check(t, BINARY(EQ, READ(0).boxed, js_constant_term(t, hosting[JS_HOSTING_NATIVE]).boxed));
    if (js_as_boolean(hosting[JS_HOSTING_NEEDS_ARRAY]))
        js_check(t,
                 BINARY(EQ, js_kind_in(t, js_apply(t, NEED_OBJECT, READ(1))), I32(JS_KIND_ARRAY)));
    js_check(t,
             BINARY(GE_U, js_kind_in(t, js_apply(t, NEED_OBJECT, READ(2))), I32(JS_KIND_CLOSURE)));
    WRITE(0, js_constant_term(t, hosting[JS_HOSTING_CLOSURE]));
    return true;
}

static bool rely_on_array_species(js_translator *t)
{
    js_vm *vm = t->vm;
    js_object *array = vm->intrinsics[JS_ARRAY_CONSTRUCTOR];
    js_term constructor =
        js_get_of_known(t, vm->intrinsics[JS_ARRAY_PROTOTYPE], vm->names.constructor);
    uint32_t slot = js_shape_find(array->shape, vm->symbols.species);
    if (!constructor.constant.bits || js_known_object(constructor) != array ||
        !js_has_usual_species(vm, array) || !js_shape_is_unique(array->shape) ||
        js_shape_property(array->shape, slot)->overwrites >= JS_VOLATILE_OVERWRITES)
        return false;
    js_rely_on(t, array, vm->symbols.species);
    return true;
}

static js_object *new_holes(js_vm *vm, uint64_t length)
{
    return js_array_with_length(vm, vm->intrinsics[JS_ARRAY_PROTOTYPE], (uint32_t)length);
}

static js_term build_derive(js_translator *t, const js_call_site *site)
{
    weft_builder *b = t->b;
    if (!rely_on_array_species(t))
        return NO_TERM;
    weft_value shape = js_shape_in(t, js_apply(t, NEED_OBJECT, site->arguments[0]));
    js_check(t, BINARY(EQ, shape, ADDRESS(t->vm->shapes[JS_SHAPE_ARRAY])));
    if (js_identical(site->arguments[1].constant, js_int32(0)))
        return js_new_array(t, NULL, 0);
    weft_value length = UNARY(EXTEND_U, js_int32_of(t, site->arguments[1]));
    return js_term_as(t, AS_OBJECT, QUIET_RUNTIME(new_holes, length));
}

static js_term build_define(js_translator *t, const js_call_site *site, bool appends)
{
    weft_builder *b = t->b;
    weft_value array = js_apply(t, NEED_OBJECT, site->arguments[0]);
    weft_value index = js_int32_of(t, site->arguments[1]);
    weft_value length = js_plain_array_length(t, array);
    js_check(t, appends ? BINARY(EQ, index, length) : BINARY(LT_U, index, length));
    if (appends) {
        js_push(t, site->arguments[0], &site->arguments[2], 1);
    } else {
        weft_value elements = LOAD(WEFT_I64, array, FIELD(js_object, elements), OF_ARRAY_HEADERS);
        js_store_term(t, js_item_address(b, elements, index, sizeof(js_value)), 0,
                      site->arguments[2], OF_ELEMENTS);
        js_note_own_effect(t);
        js_forget_elements(t);
    }
    return js_constant_term(t, JS_UNDEFINED);
}

js_term js_build_hosted_helper(js_translator *t, const js_call_site *site, const js_native *native)
{
    if (site->at->feedback & JS_GUESS_FAILED_ONCE)
        return NO_TERM;
    if (native->function == js_hosted_derive)
        return build_derive(t, site);
    return native->function == js_hosted_define ? build_define(t, site, native->variant) : NO_TERM;
}
