/* `for…of`, array patterns and `for…in`.
 *
 * A js_iterator lies in three registers, so an array that goes by index needs no object and its
 * loop is an ordinary counted one. Native iterators and generators are stepped with no results in
 * between. What calls the `next` of a script is ordinary bytecode: see emit_for_of. */

#include "js/jit/translator.h"
#include "js/objects/property.h"

/* The registers of a js_iterator. Each way through an instruction ends by writing all three. */
typedef struct iterator {
    uint32_t first;
    js_term source;
    js_term next;
    js_term done;
} iterator;

static iterator read_iterator(js_translator *t, uint32_t first)
{
    return (iterator){first, js_read(t, first), js_read(t, first + JS_ITERATOR_NEXT),
                      js_read(t, first + JS_ITERATOR_DONE)};
}

static void write_iterator(js_translator *t, const iterator *it, js_term next, js_term done)
{
    js_write(t, it->first, it->source);
    js_write(t, it->first + JS_ITERATOR_NEXT, next);
    js_write(t, it->first + JS_ITERATOR_DONE, done);
}

static bool array_iterators_have(js_translator *t, js_key key, js_value expected)
{
    js_object *prototype = t->vm->intrinsics[JS_ARRAY_ITERATOR_PROTOTYPE];
    return js_identical(js_get_of_known(t, prototype, key).constant, expected);
}

static bool has_library_next(js_translator *t)
{
    return array_iterators_have(t, t->vm->names.next,
                                js_object_value(t->vm->intrinsics[JS_ARRAY_ITERATOR_NEXT]));
}

bool js_rely_on_array_iteration(js_translator *t)
{
    const js_vm *vm = t->vm;
    js_term method = js_get_of_known(t, vm->intrinsics[JS_ARRAY_PROTOTYPE], vm->symbols.iterator);
    return js_known_object(method) == vm->intrinsics[JS_ARRAY_VALUES] && has_library_next(t);
}

static weft_value array_length(weft_builder *b, weft_value array)
{
    return LOAD(WEFT_I32, array, FIELD(js_object, array_length), OF_ARRAY_HEADERS);
}

static bool expect_array(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (js_feedback(at) != JS_SAW_DENSE || !js_may_guess(at) || !has_library_next(t))
        return false;
    js_cache *cache = js_cache_operand(at, 3);
    js_term method = js_get_cached_data(t, cache, READ(1));
    if (!method.boxed.id)
        return false;
    js_check(t, BINARY(EQ, method.boxed, ADDRESS(t->vm->intrinsics[JS_ARRAY_VALUES])));
    js_term array = js_object_of(t, READ(1));
    const js_fact *known = js_recall(t, JS_FACT_SHAPES, array, 0);
    if (!known || known->shapes.count > 1 || known->shapes.items[0]->object_kind != JS_KIND_ARRAY)
        js_check(t, BINARY(EQ, js_kind_in(t, array.unboxed), I32(JS_KIND_ARRAY)));
    return true;
}

bool js_build_iterator_open(js_translator *t, js_instruction *at)
{
    bool is_native = OPERAND_AT(2) == JS_ITERATE_NATIVELY;
    bool is_made = OPERAND_AT(2) == JS_ITERATE_QUICKLY && js_made_array(t, READ(1));
    if (!is_native && !(is_made && js_rely_on_array_iteration(t)) && !expect_array(t, at))
        return false;
    write_iterator(t, &(iterator){OPERAND_AT(0), .source = js_refined(t, READ(1))},
                   js_constant_term(t, is_native ? JS_HOLE : js_int32(0)),
                   js_constant_term(t, JS_FALSE));
    return true;
}

/* Where it has not jumped yet it need not, since `iterator_next` can step any iterator. */
bool js_build_method_test(js_translator *t, js_instruction *at)
{
    if (js_feedback(at) == JS_SAW_METHOD && js_may_guess(at)) {
        js_apply(t, NEED_OBJECT, READ(1));
        js_jump(t, at);
        t->is_open = false;
    } else if (at->feedback & JS_SAW_METHOD) {
        js_branch(t, at, js_apply(t, IS_OBJECT, READ(1)));
    }
    return true;
}

/* ---- Steps ---- */

static uint32_t seen_by(const js_instruction *at)
{
    return js_may_guess(at) ? js_feedback(at) & ~(uint32_t)JS_SAW_MISSING : JS_SAW_OTHER;
}

static void give_value(js_translator *t, js_instruction *at, const iterator *it, js_term next,
                       js_term value)
{
    WRITE(1, value);
    write_iterator(t, it, next, js_constant_term(t, JS_FALSE));
    js_jump(t, at);
}

static void loop_by_index(js_translator *t, js_instruction *at, const iterator *it,
                          weft_value index, weft_block ended)
{
    weft_builder *b = t->b;
    weft_value array = js_apply(t, FILTER_OBJECT, it->source);
    js_split_to(t, BINARY(LT_U, index, array_length(b, array)), ended);
    give_value(t, at, it, js_term_as(t, AS_INT32, BINARY(ADD, index, I32(1))),
               js_dense_element(t, array, index));
}

static void require_library_next(js_translator *t, const iterator *it)
{
    js_check(t, js_apply_to_two(t, IS_IDENTICAL, it->next, js_constant_term(t, JS_HOLE)));
}

/* The next value, or JS_HOLE. */
static weft_value step_by_call(js_translator *t, js_instruction *at, const iterator *it,
                               uint32_t seen)
{
    if (seen != JS_SAW_GENERATOR)
        return js_call_operation(t, at);
    require_library_next(t, it);
    return js_step_generator(t, at, it->source, it->first + JS_ITERATOR_DONE);
}

static void loop_otherwise(js_translator *t, js_instruction *at, const iterator *it, uint32_t seen,
                           weft_block ended)
{
    weft_builder *b = t->b;
    if (seen == JS_SAW_NATIVE_ITERATOR) {
        require_library_next(t, it);
        give_value(t, at, it, it->next,
                   js_step_natively(t, it->source, js_step_profile_of(at), ended));
        return;
    }
    weft_value value = step_by_call(t, at, it, seen);
    js_split_to(t, BINARY(NE, value, I64(JS_HOLE.bits)), ended);
    give_value(t, at, it, js_read(t, it->first + JS_ITERATOR_NEXT), js_boxed_term(value));
}

/* A loop never steps an iterator that is done, and reads none of its registers after the end. */
bool js_build_iterator_next(js_translator *t, js_instruction *at)
{
    iterator it = read_iterator(t, OPERAND_AT(3));
    uint32_t seen = seen_by(at);
    weft_block ended = js_plain_block(t, false);
    if (seen == JS_SAW_DENSE) {
        loop_by_index(t, at, &it, js_int32_of(t, it.next), ended);
    } else if ((seen & (JS_SAW_DENSE | JS_SAW_HOLE)) == JS_SAW_DENSE) {
        js_term value = READ(1);
        weft_block other = js_split(t, js_apply(t, IS_INT32, it.next), false);
        loop_by_index(t, at, &it, js_apply(t, FILTER_INT32, it.next), ended);
        weft_begin(t->b, other);
        WRITE(1, value);
        write_iterator(t, &it, it.next, it.done);
        loop_otherwise(t, at, &it, seen & ~(uint32_t)JS_SAW_DENSE, ended);
    } else {
        loop_otherwise(t, at, &it, seen, ended);
    }
    weft_begin(t->b, ended);
    js_term undefined = js_constant_term(t, JS_UNDEFINED);
    WRITE(1, undefined);
    write_iterator(t, &it, undefined, js_constant_term(t, JS_TRUE));
    return true;
}

static weft_value is_done(js_translator *t, const iterator *it)
{
    return js_apply(t, TRUTH_OF_BOOLEAN, it->done);
}

static void take_by_index(js_translator *t, js_instruction *at, const iterator *it)
{
    weft_builder *b = t->b;
    weft_value index = js_int32_of(t, it->next);
    weft_value array = js_apply(t, FILTER_OBJECT, it->source);
    js_term next = js_term_as(t, AS_INT32, BINARY(ADD, index, I32(1)));
    if (js_is_int32(it->next.constant))
        next = js_constant_term(t, js_int32(js_as_int32(it->next.constant) + 1));
    if (!(at->feedback & JS_SAW_MISSING)) {
        js_check(t, NOT(is_done(t, it)));
        WRITE(0, js_dense_element(t, array, index));
        write_iterator(t, it, next, js_constant_term(t, JS_FALSE));
        return;
    }
    weft_value ends = BINARY(OR, is_done(t, it), BINARY(GE_U, index, array_length(b, array)));
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block ended = js_split(t, NOT(ends), false);
    js_join(t, &choice, js_dense_element(t, array, index).boxed);
    weft_begin(b, ended);
    WRITE(0, js_boxed_term(js_close_choice(t, &choice, js_constant_term(t, JS_UNDEFINED).boxed)));
    write_iterator(t, it, next, js_term_as(t, AS_BOOLEAN, ends));
}

static bool take_from_made(js_translator *t, js_instruction *at, const iterator *it)
{
    const js_made_cell *made = js_made_array(t, it->source);
    if (!made || !js_is_int32(it->next.constant) || !js_is_boolean(it->done.constant))
        return false;
    uint32_t index = (uint32_t)js_as_int32(it->next.constant);
    bool ends = js_as_boolean(it->done.constant) || index >= made->element_count;
    WRITE(0, ends ? js_constant_term(t, JS_UNDEFINED) : made->elements[index]);
    write_iterator(t, it, js_constant_term(t, js_integer(index + 1)),
                   js_constant_term(t, js_boolean(ends)));
    return true;
}

bool js_build_iterator_take(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    iterator it = read_iterator(t, OPERAND_AT(2));
    if (take_from_made(t, at, &it))
        return true;
    if (seen_by(at) == JS_SAW_DENSE) {
        take_by_index(t, at, &it);
        return true;
    }
    if (seen_by(at) != JS_SAW_GENERATOR)
        return false;
    js_check(t, NOT(is_done(t, &it)));
    weft_value value = step_by_call(t, at, &it, JS_SAW_GENERATOR);
    weft_value ends = BINARY(EQ, value, I64(JS_HOLE.bits));
    WRITE(0, js_boxed_term(SELECT(ends, I64(JS_UNDEFINED.bits), value)));
    write_iterator(t, &it, it.next, js_term_as(t, AS_BOOLEAN, ends));
    return true;
}

bool js_build_iterator_close(js_translator *t, js_instruction *at)
{
    iterator it = read_iterator(t, OPERAND_AT(0));
    if (js_identical(it.done.constant, JS_TRUE))
        return true;
    if (seen_by(at) != JS_SAW_DENSE || !array_iterators_have(t, t->vm->names.return_, JS_UNDEFINED))
        return false;
    js_check(t, js_apply(t, IS_INT32, it.next));
    return true;
}

/* ---- for…in ---- */

bool js_build_for_in_next(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (seen_by(at) != JS_SAW_DENSE)
        return false;
    uint32_t first = OPERAND_AT(2);
    weft_value object = js_apply(t, FILTER_OBJECT, js_read(t, first + JS_FOR_IN_OBJECT));
    weft_value tag = I64(JS_TAG_BITS(JS_TAG_INTERNAL));
    weft_value keys = BINARY(SUB, js_read(t, first + JS_FOR_IN_KEYS).boxed, tag);
    weft_value index = js_int32_of(t, js_read(t, first + JS_FOR_IN_INDEX));
    js_check(t, BINARY(EQ, LOAD(WEFT_I64, keys, js_item_offset(0), UNCHANGING),
                       BINARY(ADD, js_shape_in(t, object), tag)));
    weft_value key = LOAD(WEFT_I64, js_item_address(b, keys, index, sizeof(js_value)),
                          js_item_offset(0), OF_THE_HEAP);
    weft_block ended = js_split(t, BINARY(NE, key, I64(0)), false);
    WRITE(1, js_term_as(t, AS_STRING, js_apply(t, FILTER_STRING, js_boxed_term(key))));
    js_write(t, first + JS_FOR_IN_INDEX, js_term_as(t, AS_INT32, BINARY(ADD, index, I32(1))));
    js_jump(t, at);
    weft_begin(b, ended);
    WRITE(1, js_constant_term(t, JS_UNDEFINED));
    return true;
}
