/* `super`, the `this` of a derived constructor, and `instanceof`. */

#include "js/jit/translator.h"

bool js_build_home(js_translator *t, js_instruction *at)
{
    const js_closure *callee = (const js_closure *)js_known_object(t->now->callee);
    if (callee && callee->home)
        WRITE(0, js_constant_term(t, js_object_value(callee->home)));
    return callee && callee->home;
}

static bool can_rely_on_prototype_of(const js_translator *t, const js_object *object)
{
    return js_shape_is_unique(object->shape) && !js_is_exotic(object) && !js_is_cautious(t->unit);
}

/* A new prototype counts as a change of every key, so one that no script can change will do. */
static void rely_on_prototype_of(js_translator *t, js_object *object)
{
    js_rely_on(t, object, t->vm->fields_key);
}

/* The operand is a class or a home object, so it is not exotic. */
bool js_build_prototype(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_object *known = js_known_object(READ(1));
    if (!known || !known->shape->prototype || !js_may_guess(at))
        return false;
    js_term parent = js_constant_term(t, js_object_value(known->shape->prototype));
    if (can_rely_on_prototype_of(t, known)) {
        rely_on_prototype_of(t, known);
    } else {
        weft_value shape = js_shape_in(t, js_cell_address(t, known));
        js_check(t, BINARY(EQ, LOAD(WEFT_I64, shape, FIELD(js_shape, prototype), OF_SHAPES),
                           parent.boxed));
    }
    WRITE(0, parent);
    return true;
}

bool js_build_get_super(js_translator *t, js_instruction *at)
{
    js_value key = READ(2).constant;
    const js_string *name = js_is_string(key) ? js_as_string(key) : NULL;
    if (!name || !js_string_is_name(name))
        return false;
    js_object *holder = js_known_object(READ(1));
    js_term value = js_get_of_known(t, holder, (js_key){key.bits});
    if (!value.boxed.id) {
        js_value accessors = js_known_getter(t, holder, (js_key){key.bits});
        if (js_is_undefined(accessors))
            return false;
        value = js_call_accessor(t, at, accessors, READ(3), NO_TERM);
    }
    if (t->is_open)
        WRITE(0, value);
    return true;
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

/* ---- instanceof ------------------------------------------------------------------------------ */

/* A chain that ends in an exotic object, or in a function, is left to the interpreter. */
static weft_value inherits_from(js_translator *t, js_term value, weft_value prototype)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I32);
    weft_block no = js_split(t, js_apply(t, IS_INSTANCE_CANDIDATE, value), false);
    weft_block step = weft_block_new(b, (const weft_type[]){WEFT_I64}, 1);
    weft_jump(b, step, VALUES(js_apply(t, FILTER_OBJECT, value)));
    weft_begin(b, step);
    weft_value shape = js_shape_in(t, weft_block_parameter(b, step, 0));
    weft_value parent = LOAD(WEFT_I64, shape, FIELD(js_shape, prototype), OF_SHAPES);
    weft_block other = js_split(t, BINARY(EQ, parent, prototype), false);
    js_join(t, &choice, I32(true));
    weft_begin(b, other);
    weft_block again = js_plain_block(t, false);
    weft_block end = js_plain_block(t, false);
    weft_branch_likely(b, BINARY(NE, parent, I64(0)), again, end, 0.5F);
    weft_begin(b, end);
    weft_value kind = LOAD(WEFT_I32, shape, FIELD(js_shape, object_kind), UNCHANGING);
    js_check(t, BINARY(LT_U, kind, I32(JS_KIND_EXOTIC)));
    weft_jump(b, no, NULL);
    weft_begin(b, again);
    weft_jump(b, step, &parent);
    weft_begin(b, no);
    return js_close_choice(t, &choice, I32(false));
}

typedef enum verdict { UNKNOWN, NEVER, ALWAYS } verdict;

static verdict judge_shape(js_translator *t, const js_shape *shape, const js_object *prototype)
{
    if (js_shape_is_unique(shape) || shape->object_kind >= JS_KIND_EXOTIC)
        return UNKNOWN;
    for (js_object *each = shape->prototype; each; each = each->shape->prototype) {
        if (each == prototype)
            return ALWAYS;
        if (!can_rely_on_prototype_of(t, each))
            return UNKNOWN;
        rely_on_prototype_of(t, each);
    }
    return NEVER;
}

static verdict judge_by_shapes(js_translator *t, js_term value, const js_object *prototype)
{
    const js_fact *known = js_recall(t, JS_FACT_SHAPES, value, 0);
    verdict all = known && prototype ? judge_shape(t, known->shapes.items[0], prototype) : UNKNOWN;
    for (uint32_t i = 1; all != UNKNOWN && i < known->shapes.count; i++)
        if (judge_shape(t, known->shapes.items[i], prototype) != all)
            return UNKNOWN;
    return all;
}

bool js_build_instance_of(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (at->feedback & (JS_SAW_OTHER | JS_GUESS_FAILED))
        return false;
    js_term method = js_get_cached_data(t, js_cache_operand(at, 3), READ(2));
    js_term prototype = js_get_cached_data(t, js_cache_operand(at, 4), READ(2));
    if (!method.boxed.id || !prototype.boxed.id)
        return false;
    js_check(t, BINARY(EQ, method.boxed, ADDRESS(t->vm->intrinsics[JS_FUNCTION_HAS_INSTANCE])));
    weft_value kind = js_kind_in(t, js_apply(t, NEED_OBJECT, READ(2)));
    js_check(t, BINARY(LE_U, BINARY(SUB, kind, I32(JS_KIND_CLOSURE)),
                       I32(JS_KIND_NATIVE - JS_KIND_CLOSURE)));
    verdict known = judge_by_shapes(t, READ(1), js_known_object(prototype));
    WRITE(0, known != UNKNOWN
                 ? js_constant_term(t, js_boolean(known == ALWAYS))
                 : js_term_as(t, AS_BOOLEAN,
                              inherits_from(t, READ(1), js_apply(t, NEED_OBJECT, prototype))));
    return true;
}
