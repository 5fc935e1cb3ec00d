/* The operations that iterate, and what they tell the optimizing tier. */

#include "js/interpreter/operation.h"
#include "js/objects/coroutine.h"
#include "js/objects/native_iterator.h"
#include "js/objects/property.h"

#define ITERATOR(index) ((js_iterator *)&REGISTER(index))

JS_OPERATION(for_in_open)
{
    js_for_in_open(vm, &REGISTER(0), REGISTER(1));
    return JS_UNDEFINED;
}

JS_OPERATION(for_in_next)
{
    frame->instruction->feedback |=
        js_for_in_goes_by_shape(&REGISTER(2)) ? JS_SAW_DENSE : JS_SAW_OTHER;
    return js_for_in_next(vm, &REGISTER(2));
}

JS_OPERATION(iterator_open)
{
    js_value iterable = REGISTER(1);
    if (OPERAND(2) == JS_ITERATE_ASYNC) {
        *ITERATOR(0) = js_async_iterator_open(vm, iterable);
    } else if (OPERAND(2) == JS_ITERATE_NATIVELY) {
        *ITERATOR(0) = (js_iterator){iterable, JS_HOLE, JS_FALSE};
    } else {
        js_value method =
            js_is_nullish(iterable) ? JS_UNDEFINED : js_cached_get(vm, CACHE(3), iterable);
        *ITERATOR(0) = OPERAND(2) == JS_ITERATE_BY_CALLS
                           ? js_iterator_open_by_calls(vm, iterable, method)
                           : js_iterator_open_with(vm, iterable, method);
    }
    frame->instruction->feedback |= js_is_int32(ITERATOR(0)->next) ? JS_SAW_DENSE : JS_SAW_OTHER;
    return JS_UNDEFINED;
}

static bool lacks_element(const js_object *array, uint64_t index)
{
    return index < array->array_length &&
           (index >= array->element_count || js_is_hole(array->elements[index]));
}

static uint16_t note_native_iterator(js_instruction *at, int32_t *operand,
                                     const js_native_iterator *iterator)
{
    if (js_is_undefined(iterator->source))
        return JS_SAW_OTHER;
    js_kind kind = ((const js_cell *)js_as_cell(iterator->source))->kind;
    js_step_profile met = {(uint8_t)(iterator->instance.class - js_native_iterator_classes),
                           (uint8_t)iterator->iteration, (uint8_t)kind, true};
    if (!js_step_profile_of(at).is_known)
        memcpy(operand, &met, sizeof met);
    bool is_usual = met.over != JS_OVER_ARRAY || js_kind_is_common_typed_array(kind) ||
                    (kind == JS_KIND_ARRAY &&
                     !lacks_element(js_as_object(iterator->source), iterator->cursor.index));
    return is_usual && memcmp(operand, &met, sizeof met) == 0 ? JS_SAW_NATIVE_ITERATOR
                                                              : JS_SAW_OTHER;
}

static uint16_t note_step(js_instruction *at, int32_t *operand, const js_iterator *iterator)
{
    if (js_is_int32(iterator->next))
        return lacks_element(js_as_object(iterator->source), (uint32_t)js_as_int32(iterator->next))
                   ? JS_SAW_DENSE | JS_SAW_HOLE
                   : JS_SAW_DENSE;
    if (!js_is_hole(iterator->next) || js_as_boolean(iterator->done))
        return JS_SAW_OTHER;
    if (!js_has_class(iterator->source, &js_generator_class))
        return note_native_iterator(at, operand, js_as_cell(iterator->source));
    const js_generator *generator = js_as_cell(iterator->source);
    return js_point_of(generator->coroutine) >= 0 ? JS_SAW_GENERATOR : JS_SAW_OTHER;
}

JS_OPERATION(iterator_next)
{
    frame->instruction->feedback |= note_step(frame->instruction, &OPERAND(2), ITERATOR(3));
    return js_iterator_step(vm, ITERATOR(3));
}

JS_OPERATION(iterator_take)
{
    frame->instruction->feedback |= note_step(frame->instruction, &OPERAND(1), ITERATOR(2));
    js_value value = js_iterator_step(vm, ITERATOR(2));
    if (!js_is_hole(value))
        return value;
    frame->instruction->feedback |= JS_SAW_MISSING;
    return JS_UNDEFINED;
}

JS_OPERATION(iterator_rest)
{
    js_object *array = js_array_new(vm);
    js_iterator_drain(vm, ITERATOR(1), array);
    return js_object_value(array);
}

static uint16_t feedback_of_spread(const js_vm *vm, const js_iterator *iterator)
{
    const js_object *array = js_as_object(iterator->source);
    if (js_is_int32(iterator->next) && array->shape == vm->shapes[JS_SHAPE_ARRAY] &&
        array->array_length < lowest_bit(JS_SAW_MANY_ARGUMENTS))
        return (uint16_t)(1 << array->array_length);
    return JS_SAW_MANY_ARGUMENTS;
}

JS_OPERATION(append_spread)
{
    js_iterator iterator = js_iterator_open(vm, REGISTER(1));
    frame->instruction->feedback |= feedback_of_spread(vm, &iterator);
    js_iterator_drain(vm, &iterator, OBJECT(0));
    return JS_UNDEFINED;
}

JS_OPERATION(iterator_close)
{
    frame->instruction->feedback |= js_is_int32(ITERATOR(0)->next) ? JS_SAW_DENSE : JS_SAW_OTHER;
    js_iterator_close(vm, ITERATOR(0));
    return JS_UNDEFINED;
}

JS_OPERATION(iterator_abandon)
{
    js_iterator_abandon(vm, ITERATOR(0));
    return JS_UNDEFINED;
}

JS_OPERATION(get_method)
{
    return js_get_method(vm, REGISTER(1), KEY(2));
}

JS_OPERATION(require_result)
{
    return js_object_value(js_require_result(vm, REGISTER(0)));
}
