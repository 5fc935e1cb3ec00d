/* Steps through arrays, typed arrays, strings, maps and sets by their native iterators, without a
 * call for each value. A pair of `entries` is allocated here, so that it can be optimized away. */

#include "js/builtins/collection.h"
#include "js/jit/translator.h"
#include "js/text/unicode.h"

#define ITERATOR_FIELD(type, member, access) \
    LOAD(type, s->iterator, FIELD(js_native_iterator, member), access)
#define TABLE_FIELD(type, member) \
    LOAD(type, s->source, FIELD(js_collection, table.member), OF_THE_HEAP)

typedef struct step {
    js_step_profile sort;
    weft_value iterator;
    weft_value source; /* its cell */
    weft_value index;
    weft_block last; /* where there is no more */
} step;

static void advance(js_translator *t, const step *s, weft_value distance)
{
    weft_builder *b = t->b;
    STORE(s->iterator, FIELD(js_native_iterator, cursor.index), BINARY(ADD, s->index, distance),
          OF_THE_HEAP);
}

static js_term item_of(js_translator *t, const step *s, js_term key, js_term value)
{
    if (s->sort.iteration == JS_ITERATE_ENTRIES)
        return js_new_array(t, (const js_term[]){key, value}, 2);
    return s->sort.iteration == JS_ITERATE_KEYS ? key : value;
}

static js_term step_through_array(js_translator *t, const step *s)
{
    weft_builder *b = t->b;
    js_check(t, BINARY(LT_U, s->index, I64(INT32_MAX)));
    weft_value index = UNARY(WRAP, s->index);
    js_term value = NO_TERM;
    if (s->sort.kind != JS_KIND_ARRAY) {
        value = js_typed_element(t, s->source, s->sort.kind, index, s->last);
    } else {
        weft_value length =
            LOAD(WEFT_I32, s->source, FIELD(js_object, array_length), OF_ARRAY_HEADERS);
        js_split_to(t, BINARY(LT_U, index, length), s->last);
        if (s->sort.iteration != JS_ITERATE_KEYS)
            value = js_dense_element(t, s->source, index);
    }
    advance(t, s, I64(1));
    return item_of(t, s, js_term_as(t, AS_INT32, index), value);
}

static js_string *take_code_point(js_vm *vm, js_native_iterator *iterator)
{
    return js_as_string(iterator->step(vm, iterator));
}

static js_term step_through_string(js_translator *t, const step *s)
{
    weft_builder *b = t->b;
    weft_value index = UNARY(WRAP, s->index);
    js_split_to(t, BINARY(LT_U, index, js_length_in(b, s->source)), s->last);
    weft_value unit = js_code_unit_at(t, s->source, index);
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block wide = js_split(t, BINARY(LT_U, unit, I32(FIRST_LEAD_SURROGATE)), true);
    js_term character = js_unit_string(t, unit);
    advance(t, s, I64(1));
    js_join(t, &choice, js_apply(t, FILTER_STRING, character));
    weft_begin(b, wide);
    return js_term_as(t, AS_STRING,
                      js_close_choice(t, &choice, QUIET_RUNTIME(take_code_point, s->iterator)));
}

static uint64_t seek(js_vm *vm, js_native_iterator *iterator)
{
    (void)vm;
    const js_collection *source = js_as_cell(iterator->source);
    return js_ordered_seek(&source->table, &iterator->cursor);
}

static weft_value item_at(weft_builder *b, weft_value start, const step *s, uint32_t size)
{
    return BINARY(ADD, start, BINARY(MUL, s->index, I64(size)));
}

/* An entry whose serial follows the cursor's is the next, however the table has changed. */
static void require_next_entry(js_translator *t, const step *s, weft_block otherwise)
{
    weft_builder *b = t->b;
    js_split_to(t, BINARY(LT_U, UNARY(WRAP, s->index), TABLE_FIELD(WEFT_I32, used)), otherwise);
    weft_value link = item_at(b, TABLE_FIELD(WEFT_I64, links), s, sizeof(js_entry_link));
    weft_value entry = item_at(b, TABLE_FIELD(WEFT_I64, entries), s, sizeof(js_entry));
    weft_value passed = ITERATOR_FIELD(WEFT_I64, cursor.serial, OF_THE_HEAP);
    js_split_to(t,
                BINARY(EQ, LOAD(WEFT_I64, link, FIELD(js_entry_link, serial), OF_THE_HEAP),
                       BINARY(ADD, passed, I64(1))),
                otherwise);
    js_split_to(
        t, BINARY(NE, LOAD(WEFT_I64, entry, FIELD(js_entry, key), OF_THE_HEAP), I64(JS_HOLE.bits)),
        otherwise);
}

static js_term step_through_table(js_translator *t, step *s)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block lost = js_plain_block(t, true);
    require_next_entry(t, s, lost);
    js_join(t, &choice, s->index);
    weft_begin(b, lost);
    js_split_to(t, UNARY(WRAP, QUIET_RUNTIME(seek, s->iterator)), s->last);
    s->index = js_close_choice(t, &choice, ITERATOR_FIELD(WEFT_I64, cursor.index, OF_THE_HEAP));

    weft_value entry = item_at(b, TABLE_FIELD(WEFT_I64, entries), s, sizeof(js_entry));
    js_term key = js_boxed_term(LOAD(WEFT_I64, entry, FIELD(js_entry, key), OF_THE_HEAP));
    js_term value = key;
    if (s->sort.over == JS_OVER_MAP)
        value = js_boxed_term(LOAD(WEFT_I64, entry, FIELD(js_entry, value), OF_THE_HEAP));
    STORE(s->iterator, FIELD(js_native_iterator, cursor.serial),
          BINARY(ADD, ITERATOR_FIELD(WEFT_I64, cursor.serial, OF_THE_HEAP), I64(1)), OF_THE_HEAP);
    advance(t, s, I64(1));
    return item_of(t, s, key, value);
}

static void open_step(js_translator *t, step *s, js_term iterator)
{
    weft_builder *b = t->b;
    s->iterator = js_apply(t, FILTER_OBJECT, iterator);
    js_check(t, BINARY(EQ, ITERATOR_FIELD(WEFT_I64, instance.class, UNCHANGING),
                       ADDRESS(&js_native_iterator_classes[s->sort.over])));
    js_check(t,
             BINARY(EQ, ITERATOR_FIELD(WEFT_I32, iteration, UNCHANGING), I32(s->sort.iteration)));
    js_term source = js_boxed_term(ITERATOR_FIELD(WEFT_I64, source, OF_THE_ENGINE));
    s->source = js_apply(t, s->sort.over == JS_OVER_STRING ? NEED_STRING : NEED_OBJECT, source);
    if (s->sort.over == JS_OVER_ARRAY)
        js_check(t, BINARY(EQ, js_kind_in(t, s->source), I32(s->sort.kind)));
    s->index = ITERATOR_FIELD(WEFT_I64, cursor.index, OF_THE_HEAP);
    s->last = js_plain_block(t, false);
}

js_term js_step_natively(js_translator *t, js_term iterator, js_step_profile sort, weft_block ended)
{
    weft_builder *b = t->b;
    step s = {.sort = sort};
    open_step(t, &s, iterator);
    js_term value = sort.over == JS_OVER_ARRAY    ? step_through_array(t, &s)
                    : sort.over == JS_OVER_STRING ? step_through_string(t, &s)
                                                  : step_through_table(t, &s);
    weft_block goes_on = js_plain_block(t, false);
    weft_jump(b, goes_on, NULL);

    weft_begin(b, s.last);
    if (js_kind_is_typed_array(sort.kind)) /* this throws if its buffer has shrunk too far */
        QUIET_RUNTIME(js_native_iterator_step, s.iterator);
    STORE(s.iterator, FIELD(js_native_iterator, source), I64(JS_UNDEFINED.bits), OF_THE_ENGINE);
    weft_jump(b, ended, NULL);

    weft_begin(b, goes_on);
    js_note_own_effect(t);
    return value;
}
