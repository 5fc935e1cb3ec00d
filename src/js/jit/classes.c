/* `super`, and the `this` of a derived constructor. */

#include "js/jit/translator.h"

bool js_build_home(js_translator *t, js_instruction *at)
{
    const js_closure *callee = (const js_closure *)js_known_object(t->now->callee);
    if (callee && callee->home)
        WRITE(0, js_constant_term(t, js_object_value(callee->home)));
    return callee && callee->home;
}

/* The operand is a class or a home object, so it is not exotic. */
bool js_build_prototype(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_object *known = js_known_object(READ(1));
    if (!known || !known->shape->prototype || !js_may_guess(at))
        return false;
    js_term parent = js_constant_term(t, js_object_value(known->shape->prototype));
    weft_value shape = js_shape_in(t, js_cell_address(t, known));
    js_check(
        t, BINARY(EQ, LOAD(WEFT_I64, shape, FIELD(js_shape, prototype), OF_SHAPES), parent.boxed));
    WRITE(0, parent);
    return true;
}

bool js_build_get_super(js_translator *t, js_instruction *at)
{
    js_value key = READ(2).constant;
    const js_string *name = js_is_string(key) ? js_as_string(key) : NULL;
    if (!name || !js_string_is_name(name))
        return false;
    js_term value = js_get_of_known(t, js_known_object(READ(1)), (js_key){key.bits});
    if (value.boxed.id)
        WRITE(0, value);
    return value.boxed.id;
}

static weft_value is_constant(js_translator *t, js_term term, js_value constant)
{
    return js_apply_to_two(t, IS_IDENTICAL, term, js_constant_term(t, constant));
}

bool js_build_this_check(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (!js_may_guess(at))
        return false;
    if (at->opcode == OP_check_unbound) {
        js_check(t, is_constant(t, READ(0), JS_HOLE));
    } else {
        js_check(t, BINARY(AND, is_constant(t, READ(1), JS_UNDEFINED),
                           NOT(is_constant(t, READ(2), JS_HOLE))));
        WRITE(0, READ(2));
    }
    return true;
}
