/* Elements of arrays, typed arrays and strings.
 *
 * An access that has only met what is there is a few guards and a load or store. One that has met
 * more tries each kind in turn, and then calls the runtime. */

#include "js/jit/translator.h"
#include "js/objects/property.h"

enum { TYPED_KIND_COUNT = JS_KIND_FLOAT64_ARRAY - JS_KIND_INT8_ARRAY + 1, MAX_TYPED_KINDS = 5 };

static const struct {
    weft_op load;
    weft_op store;
    weft_type type;
    js_representation representation;
} typed_kinds[TYPED_KIND_COUNT] = {
    {WEFT_OP_LOAD8_S, WEFT_OP_STORE8, WEFT_I32, AS_INT32},
    {WEFT_OP_LOAD8_U, WEFT_OP_STORE8, WEFT_I32, AS_INT32},
    {WEFT_OP_LOAD8_U, WEFT_OP_STORE8, WEFT_I32, AS_INT32},
    {WEFT_OP_LOAD16_S, WEFT_OP_STORE16, WEFT_I32, AS_INT32},
    {WEFT_OP_LOAD16_U, WEFT_OP_STORE16, WEFT_I32, AS_INT32},
    {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_I32, AS_INT32},
    {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_I32, AS_INTEGER},
    {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_F32, AS_FLOAT32},
    {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_F64, AS_DOUBLE},
};

typedef struct access {
    js_instruction *at;
    js_term base;
    js_term key;
    js_term stored; /* without `boxed` for a load */
    weft_value object;
    weft_value index;
    weft_block miss; /* none if a miss deoptimizes */
} access;

static void require(js_translator *t, const access *a, weft_value holds)
{
    if (a->miss.id)
        js_split_to(t, holds, a->miss);
    else
        js_check(t, holds);
}

static void note_element_store(js_translator *t)
{
    js_note_own_effect(t);
    js_forget_elements(t);
}

static weft_value header_field(weft_builder *b, weft_type type, weft_value object, int32_t offset)
{
    return LOAD(type, object, offset, OF_ARRAY_HEADERS);
}

static js_term access_dense(js_translator *t, const access *a)
{
    weft_builder *b = t->b;
    weft_value count = header_field(b, WEFT_I32, a->object, FIELD(js_object, element_count));
    weft_value elements = header_field(b, WEFT_I64, a->object, FIELD(js_object, elements));
    require(t, a, BINARY(LT_U, a->index, count));
    weft_value address = js_item_address(b, elements, a->index, sizeof(js_value));
    weft_value element = LOAD(WEFT_I64, address, 0, OF_ELEMENTS);
    require(t, a, BINARY(NE, element, I64(JS_HOLE.bits)));
    if (!a->stored.boxed.id)
        return js_loaded_term(element);
    js_store_term(t, address, 0, a->stored, OF_ELEMENTS);
    note_element_store(t);
    return a->stored;
}

static weft_value as_element(js_translator *t, const access *a, js_kind kind)
{
    if (kind == JS_KIND_UINT8_CLAMPED_ARRAY)
        return js_apply(t, TO_CLAMPED_BYTE, a->stored);
    if (kind == JS_KIND_FLOAT32_ARRAY)
        return js_apply(t, TO_FLOAT32, a->stored);
    bool has_failed_once = a->at->feedback & JS_GUESS_FAILED_ONCE;
    if (kind == JS_KIND_FLOAT64_ARRAY)
        return js_apply(t, has_failed_once ? TO_DOUBLE : NEED_DOUBLE, a->stored);
    return js_bits_of(t, a->stored, has_failed_once ? TO_INT32 : BITS_OF_INT32);
}

/* js_typed_length and js_typed_bytes, for a buffer that may have changed. */
static js_typed_range range_in_buffer(weft_builder *b, weft_value array, js_kind kind)
{
    weft_value buffer = LOAD(WEFT_I64, array, FIELD(js_typed_array, view.buffer), UNCHANGING);
    weft_value offset = LOAD(WEFT_I32, array, FIELD(js_typed_array, view.offset), UNCHANGING);
    weft_value wanted = LOAD(WEFT_I32, array, FIELD(js_typed_array, view.size), UNCHANGING);
    weft_value room =
        BINARY(SUB, header_field(b, WEFT_I32, buffer, FIELD(js_array_buffer, size)), offset);
    weft_value size = SELECT(BINARY(EQ, wanted, I32(-1)), room, wanted);
    weft_value fits = BINARY(AND, BINARY(GE_S, room, I32(0)), BINARY(LE_S, size, room));
    weft_value bytes = header_field(b, WEFT_I64, buffer, FIELD(js_array_buffer, bytes));
    return (js_typed_range){
        BINARY(SHR_U, SELECT(fits, size, I32(0)), I32(lowest_bit(js_element_size(kind)))),
        js_item_address(b, bytes, offset, 1)};
}

js_typed_range js_typed_range_of(js_translator *t, js_term base, weft_value array, js_kind kind)
{
    weft_builder *b = t->b;
    if (t->vm->has_changed_buffers || js_is_cautious(t->unit))
        return range_in_buffer(b, array, kind);
    js_rely_on(t, js_intrinsic_of_realm(t->vm, 0, JS_OBJECT_PROTOTYPE), t->vm->names.buffers);
    if (js_has_kind(base.constant.bits ? base.constant : JS_NULL, kind)) {
        const js_typed_array *known = js_as_cell(base.constant);
        return (js_typed_range){I32(known->first_length), ADDRESS(known->first_bytes)};
    }
    return (js_typed_range){LOAD(WEFT_I32, array, FIELD(js_typed_array, first_length), UNCHANGING),
                            LOAD(WEFT_I64, array, FIELD(js_typed_array, first_bytes), UNCHANGING)};
}

static js_term access_typed(js_translator *t, const access *a, js_kind kind)
{
    weft_builder *b = t->b;
    uint32_t row = kind - JS_KIND_INT8_ARRAY;
    js_typed_range range = js_typed_range_of(t, a->base, a->object, kind);
    require(t, a, BINARY(LT_U, a->index, range.length));
    weft_value address = js_item_address(b, range.bytes, a->index, js_element_size(kind));
    if (a->stored.boxed.id) {
        weft_store(b, typed_kinds[row].store, address, 0, as_element(t, a, kind),
                   OF_TYPED_ELEMENTS);
        js_note_own_effect(t);
        return a->stored;
    }
    if (kind >= JS_KIND_FLOAT32_ARRAY)
        js_admit_any_nan(t);
    weft_value element =
        weft_load(b, typed_kinds[row].load, typed_kinds[row].type, address, 0, OF_TYPED_ELEMENTS);
    if (kind == JS_KIND_UINT32_ARRAY)
        return js_wide_term(t, UNARY(EXTEND_U, element), element);
    return js_term_as(t, typed_kinds[row].representation, element);
}

static weft_value has_kind(js_translator *t, const access *a, js_kind kind)
{
    weft_builder *b = t->b;
    const js_object *known = js_known_object(a->base);
    return BINARY(EQ, known ? I32(js_kind_of(known)) : js_kind_in(t, a->object), I32(kind));
}

static const uint8_t *flattened_units(js_vm *vm, js_string *rope)
{
    return js_flatten(vm, rope)->narrow;
}

weft_value js_code_unit_at(js_translator *t, weft_value string, weft_value index)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_value units = LOAD(WEFT_I64, string, FIELD(js_string, narrow), OF_THE_HEAP);
    weft_block rope = js_split(t, BINARY(NE, units, I64(0)), true);
    js_join(t, &choice, units);
    weft_begin(b, rope);
    units = js_close_choice(t, &choice, QUIET_RUNTIME(flattened_units, string));

    choice = js_open_choice(t, WEFT_I32);
    weft_value flags =
        weft_load(b, WEFT_OP_LOAD8_U, WEFT_I32, string, FIELD(js_cell, flags), OF_THE_HEAP);
    weft_block wide = js_split(t, NOT(BINARY(AND, flags, I32(JS_STRING_WIDE))), false);
    js_join(t, &choice,
            weft_load(b, WEFT_OP_LOAD8_U, WEFT_I32, js_item_address(b, units, index, 1), 0,
                      OF_THE_HEAP));
    weft_begin(b, wide);
    return js_close_choice(t, &choice,
                           weft_load(b, WEFT_OP_LOAD16_U, WEFT_I32,
                                     js_item_address(b, units, index, 2), 0, OF_THE_HEAP));
}

js_term js_unit_string(js_translator *t, weft_value unit)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block other = js_split(t, BINARY(LT_U, unit, I32(COUNT_OF(t->vm->unit_strings))), true);
    weft_value string =
        LOAD(WEFT_I64, js_item_address(b, weft_context(b), unit, sizeof(js_string *)),
             FIELD(js_vm, unit_strings), OF_THE_HEAP);
    js_split_to(t, BINARY(NE, string, I64(0)), other);
    js_join(t, &choice, string);
    weft_begin(b, other);
    string = QUIET_RUNTIME(js_string_from_unit, UNARY(EXTEND_U, unit));
    return js_term_as(t, AS_STRING, js_close_choice(t, &choice, string));
}

static js_term access_string(js_translator *t, const access *a, weft_value string)
{
    weft_builder *b = t->b;
    require(t, a, BINARY(LT_U, a->index, js_length_in(b, string)));
    return js_unit_string(t, js_code_unit_at(t, string, a->index));
}

/* That an array of the usual shape inherits no index. */
bool js_rely_on_plain_arrays(js_translator *t)
{
    js_object *first = t->vm->intrinsics[JS_ARRAY_PROTOTYPE];
    for (const js_object *each = first; each; each = each->shape->prototype)
        if (js_is_cautious(t->unit) || each->element_count || !js_has_only_dense_indices(each) ||
            !js_shape_is_unique(each->shape))
            return false;
    for (js_object *each = first; each; each = each->shape->prototype)
        js_rely_on(t, each, js_index_key(0));
    return true;
}

/* Such an array is extensible, and has no index among its slots. */
static void require_plain_array(js_translator *t, weft_value array, weft_block otherwise)
{
    weft_builder *b = t->b;
    js_split_to(t, BINARY(EQ, js_shape_in(t, array), ADDRESS(t->vm->shapes[JS_SHAPE_ARRAY])),
                otherwise);
}

/* Gives its length, which is the number of its elements and can be changed. */
static weft_value require_dense_array(js_translator *t, weft_value array, weft_block otherwise)
{
    weft_builder *b = t->b;
    require_plain_array(t, array, otherwise);
    weft_value flags =
        weft_load(b, WEFT_OP_LOAD16_U, WEFT_I32, array, FIELD(js_cell, flags), OF_ARRAY_HEADERS);
    weft_value count = header_field(b, WEFT_I32, array, FIELD(js_object, element_count));
    weft_value length = header_field(b, WEFT_I32, array, FIELD(js_object, array_length));
    js_split_to(t, NOT(BINARY(OR, flags, BINARY(XOR, count, length))), otherwise);
    return count;
}

static void set_length(js_translator *t, weft_value array, weft_value length)
{
    weft_builder *b = t->b;
    STORE(array, FIELD(js_object, element_count), length, OF_ARRAY_HEADERS);
    STORE(array, FIELD(js_object, array_length), length, OF_ARRAY_HEADERS);
    note_element_store(t);
}

weft_value js_append_densely(js_translator *t, weft_value array, js_term value,
                             weft_block otherwise)
{
    weft_builder *b = t->b;
    weft_value count = require_dense_array(t, array, otherwise);
    js_split_to(t, BINARY(LT_U, count, I32(INT32_MAX)), otherwise);
    weft_value elements = js_elements_with_room(t, array, BINARY(ADD, count, I32(1)));
    js_store_term(t, js_item_address(b, elements, count, sizeof(js_value)), 0, value, OF_ELEMENTS);
    set_length(t, array, BINARY(ADD, count, I32(1)));
    return BINARY(ADD, count, I32(1));
}

weft_value js_take_last(js_translator *t, weft_value array, weft_block otherwise)
{
    weft_builder *b = t->b;
    access a = {.object = array, .miss = otherwise};
    a.index = BINARY(SUB, require_dense_array(t, array, otherwise), I32(1));
    weft_value last = access_dense(t, &a).boxed;
    weft_value elements = header_field(b, WEFT_I64, array, FIELD(js_object, elements));
    STORE(js_item_address(b, elements, a.index, sizeof(js_value)), 0, I64(JS_HOLE.bits),
          OF_ELEMENTS);
    set_length(t, array, a.index);
    return last;
}

/* What a plain array lacks is undefined; a store fills a hole, or appends. */
static void access_missing(js_translator *t, const access *a, js_choice *choice)
{
    weft_builder *b = t->b;
    require_plain_array(t, a->object, a->miss);
    if (!a->stored.boxed.id) {
        js_split_to(t, BINARY(GE_S, a->index, I32(0)), a->miss);
        js_join(t, choice, js_constant_term(t, JS_UNDEFINED).boxed);
        return;
    }
    weft_value count = header_field(b, WEFT_I32, a->object, FIELD(js_object, element_count));
    weft_block beyond = js_split(t, BINARY(LT_U, a->index, count), false);
    weft_value elements = header_field(b, WEFT_I64, a->object, FIELD(js_object, elements));
    js_store_term(t, js_item_address(b, elements, a->index, sizeof(js_value)), 0, a->stored,
                  OF_ELEMENTS);
    note_element_store(t);
    js_join(t, choice, a->stored.boxed);
    weft_begin(b, beyond);
    js_split_to(t, BINARY(EQ, a->index, count), a->miss);
    js_append_densely(t, a->object, a->stored, a->miss);
    js_join(t, choice, a->stored.boxed);
}

static weft_value access_by_runtime(js_translator *t, const access *a)
{
    weft_builder *b = t->b;
    if (!a->stored.boxed.id && a->at->feedback & JS_SAW_OTHER)
        return js_get_by_table(t, a->base, a->key.boxed, C_FUNCTION(js_get_element)).boxed;
    if (!a->stored.boxed.id)
        return RUNTIME(js_get_element, a->base.boxed, a->key.boxed);
    RUNTIME(js_set_element, a->base.boxed, a->key.boxed, a->stored.boxed,
            I64(js_code_is_strict(t->now->code) ? JS_OR_THROW : JS_OR_FALSE));
    return a->stored.boxed;
}

static uint32_t typed_kinds_of(uint32_t feedback)
{
    return feedback / JS_SAW_INT8_ARRAY;
}

static js_term access_any(js_translator *t, access *a, uint32_t seen)
{
    weft_builder *b = t->b;
    bool is_plain = seen & JS_SAW_DENSE && seen & JS_SAW_MISSING && js_rely_on_plain_arrays(t);
    js_choice choice = js_open_choice(t, WEFT_I64);
    bool tries_typed = __builtin_popcount(typed_kinds_of(seen)) <= MAX_TYPED_KINDS &&
                       (js_may_guess(a->at) || !a->stored.boxed.id);
    bool is_miss_cold = !(seen & JS_SAW_OTHER) && js_may_guess(a->at) && tries_typed &&
                        !(seen & JS_SAW_STRING && a->stored.boxed.id);
    a->miss = js_plain_block(t, is_miss_cold);
    if (!a->index.id) {
        js_split_to(t, js_apply(t, IS_INT32, a->key), a->miss);
        a->index = js_apply(t, FILTER_INT32, a->key);
    }
    if (seen & JS_SAW_STRING && !a->stored.boxed.id) {
        weft_block next = js_split(t, js_apply(t, IS_STRING, a->base), false);
        js_join(t, &choice, access_string(t, a, js_apply(t, FILTER_STRING, a->base)).boxed);
        weft_begin(b, next);
    }
    js_split_to(t, js_apply(t, IS_OBJECT, a->base), a->miss);
    a->object = js_apply(t, FILTER_OBJECT, a->base);
    for_each_bit (row, tries_typed ? typed_kinds_of(seen) : 0) {
        js_kind kind = JS_KIND_INT8_ARRAY + (uint32_t)row;
        weft_block next = js_split(t, has_kind(t, a, kind), false);
        js_join(t, &choice, access_typed(t, a, kind).boxed);
        weft_begin(b, next);
    }
    if (seen & JS_SAW_DENSE) {
        access dense = *a;
        dense.miss = is_plain ? js_plain_block(t, false) : a->miss;
        js_join(t, &choice, access_dense(t, &dense).boxed);
        if (is_plain) {
            weft_begin(b, dense.miss);
            access_missing(t, a, &choice);
        }
    } else {
        weft_jump(b, a->miss, NULL);
    }
    weft_begin(b, a->miss);
    if (is_miss_cold && !(seen & JS_SAW_MISSING)) {
        weft_deoptimize(b, js_state(t));
        t->is_open = false;
        return js_close_term_choice(t, &choice, NO_TERM);
    }
    if (is_miss_cold && typed_kinds_of(seen))
        js_count_surprise(t);
    return js_boxed_term(js_close_choice(t, &choice, access_by_runtime(t, a)));
}

static js_term build_access(js_translator *t, access *a)
{
    uint32_t seen = js_feedback(a->at) & ~(uint32_t)JS_SAW_DOUBLE;
    if (seen == 0 || seen == JS_SAW_OTHER)
        return js_boxed_term(access_by_runtime(t, a));
    if (js_may_guess(a->at) && !(seen & JS_SAW_OTHER))
        a->index = a->at->feedback & JS_SAW_DOUBLE ? js_apply(t, NEED_INDEX, a->key)
                                                   : js_int32_of(t, a->key);
    if (!is_power_of_two(seen) || !a->index.id || (seen == JS_SAW_STRING && a->stored.boxed.id))
        return access_any(t, a, seen);
    if (seen == JS_SAW_STRING)
        return access_string(t, a, js_apply(t, NEED_STRING, a->base));
    a->object = js_object_of(t, a->base).unboxed;
    if (seen == JS_SAW_DENSE)
        return access_dense(t, a);
    js_kind kind = JS_KIND_INT8_ARRAY + lowest_bit(typed_kinds_of(seen));
    js_check(t, has_kind(t, a, kind));
    return access_typed(t, a, kind);
}

bool js_build_get_element(js_translator *t, js_instruction *at)
{
    js_term key =
        at->opcode == OP_get_element ? READ(2) : js_constant_term(t, js_int32(at->operands[2]));
    WRITE(0, build_access(t, &(access){at, READ(1), key, .stored = NO_TERM}));
    return true;
}

bool js_build_set_element(js_translator *t, js_instruction *at)
{
    build_access(t, &(access){at, READ(0), READ(1), .stored = READ(2)});
    return true;
}

bool js_build_element_key(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (at->feedback & (JS_SAW_OTHER | JS_GUESS_FAILED))
        return false;
    js_check(t, NOT(js_apply(t, IS_OBJECT, READ(2))));
    WRITE(0, READ(2));
    return true;
}

js_term js_typed_element(js_translator *t, weft_value array, js_kind kind, weft_value index,
                         weft_block outside)
{
    return access_typed(t, &(access){.object = array, .index = index, .miss = outside}, kind);
}
