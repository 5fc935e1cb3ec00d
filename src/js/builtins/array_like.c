/* The methods that Array.prototype and the prototype of typed arrays share. They differ only in how
 * they take `this`, and in the kind of array that they make. */
#include "js/builtins/array_like.h"

#include "js/builtins/iterator.h"
#include "js/builtins/typed_array.h"

/* Added to a method's own variant. */
enum { ON_TYPED_ARRAY = 1 << 8 };

static bool on_typed_array(const js_arguments *arguments)
{
    return arguments->variant & ON_TYPED_ARRAY;
}

static int32_t variant_of(const js_arguments *arguments)
{
    return arguments->variant & ~ON_TYPED_ARRAY;
}

js_array_like js_to_array_like(js_vm *vm, js_value value)
{
    if (js_has_kind(value, JS_KIND_ARRAY))
        return (js_array_like){js_as_object(value), js_as_object(value)->array_length};
    js_object *object = js_to_object(vm, value);
    return (js_array_like){object, js_length_of(vm, object)};
}

static js_array_like this_array(js_vm *vm, const js_arguments *arguments)
{
    if (!on_typed_array(arguments))
        return js_to_array_like(vm, arguments->this_value);
    js_typed_array *array = js_this_typed_array(vm, arguments);
    return (js_array_like){&array->object, js_typed_length(array)};
}

static js_value array_at(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    uint64_t index = js_index_from_either_end(vm, js_argument(arguments, 0), array.length);
    return index < array.length ? js_element(vm, array.object, index) : JS_UNDEFINED;
}

/* A pass over `this` that calls the first argument, with the second as its `this`. */
typedef struct visit {
    js_array_like array;
    js_value callback;
    js_value receiver;
    bool is_typed;
} visit;

static visit begin_visit(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    return (visit){array, js_function_argument(vm, arguments, 0), js_argument(arguments, 1),
                   on_typed_array(arguments)};
}

/* JS_HOLE for one that is passed over. What a typed array has lost is undefined. */
static inline js_value visited(js_vm *vm, const visit *v, uint64_t index)
{
    return v->is_typed ? js_element(vm, v->array.object, index)
                       : js_element_or_hole(vm, v->array.object, index);
}

static js_value call_back(js_vm *vm, const visit *v, js_value element, uint64_t index)
{
    js_value values[] = {element, js_integer((int64_t)index), js_object_value(v->array.object)};
    return js_call(vm, v->callback, v->receiver, values, COUNT_OF(values));
}

static js_value array_for_each(js_vm *vm, const js_arguments *arguments)
{
    visit v = begin_visit(vm, arguments);
    for (uint64_t i = 0; i < v.array.length; i++) {
        js_value element = visited(vm, &v, i);
        if (!js_is_hole(element))
            call_back(vm, &v, element, i);
    }
    return JS_UNDEFINED;
}

/* `every` and `some`: the variant is the answer that ends the pass. */
static js_value array_quantify(js_vm *vm, const js_arguments *arguments)
{
    visit v = begin_visit(vm, arguments);
    bool decisive = variant_of(arguments);
    for (uint64_t i = 0; i < v.array.length; i++) {
        js_value element = visited(vm, &v, i);
        if (!js_is_hole(element) && js_to_boolean(call_back(vm, &v, element, i)) == decisive)
            return js_boolean(decisive);
    }
    return js_boolean(!decisive);
}

enum { FORWARDS, BACKWARDS, FOR_INDEX };

static js_value array_find(js_vm *vm, const js_arguments *arguments)
{
    visit v = begin_visit(vm, arguments);
    bool wants_index = variant_of(arguments) & FOR_INDEX;
    for (uint64_t step = 0; step < v.array.length; step++) {
        uint64_t i = variant_of(arguments) & BACKWARDS ? v.array.length - 1 - step : step;
        js_value element = js_element(vm, v.array.object, i);
        if (js_to_boolean(call_back(vm, &v, element, i)))
            return wants_index ? js_integer((int64_t)i) : element;
    }
    return wants_index ? js_int32(-1) : JS_UNDEFINED;
}

static js_value array_map(js_vm *vm, const js_arguments *arguments)
{
    visit v = begin_visit(vm, arguments);
    js_object *result =
        on_typed_array(arguments)
            ? &js_typed_array_derive(vm, (js_typed_array *)v.array.object, v.array.length)->object
            : js_array_derive(vm, v.array.object, v.array.length);
    for (uint64_t i = 0; i < v.array.length; i++) {
        js_value element = visited(vm, &v, i);
        if (js_is_hole(element))
            continue;
        js_value mapped = call_back(vm, &v, element, i);
        if (on_typed_array(arguments))
            js_set_index(vm, result, i, mapped);
        else
            js_define_index(vm, result, i, mapped);
    }
    return js_object_value(result);
}

static js_value array_filter(js_vm *vm, const js_arguments *arguments)
{
    visit v = begin_visit(vm, arguments);
    js_object *kept =
        on_typed_array(arguments) ? js_array_new(vm) : js_array_derive(vm, v.array.object, 0);
    uint64_t count = 0;
    for (uint64_t i = 0; i < v.array.length; i++) {
        js_value element = visited(vm, &v, i);
        if (!js_is_hole(element) && js_to_boolean(call_back(vm, &v, element, i)))
            js_define_index(vm, kept, count++, element);
    }
    if (!on_typed_array(arguments))
        return js_object_value(kept);
    js_object *result = &js_typed_array_derive(vm, (js_typed_array *)v.array.object, count)->object;
    for (uint64_t i = 0; i < count; i++)
        js_set_index(vm, result, i, js_element(vm, kept, i));
    return js_object_value(result);
}

void js_throw_nothing_to_reduce(js_vm *vm, const js_arguments *arguments)
{
    js_throw_type_error(vm, "%s of an empty array needs an initial value",
                        js_callee_name(vm, arguments));
}

static js_value array_reduce(js_vm *vm, const js_arguments *arguments)
{
    visit v = begin_visit(vm, arguments);
    js_value total = arguments->count > 1 ? arguments->values[1] : JS_HOLE;
    for (uint64_t step = 0; step < v.array.length; step++) {
        uint64_t i = variant_of(arguments) == FORWARDS ? step : v.array.length - 1 - step;
        js_value element = visited(vm, &v, i);
        if (js_is_hole(element))
            continue;
        js_value values[] = {total, element, js_integer((int64_t)i),
                             js_object_value(v.array.object)};
        total = js_is_hole(total) ? element
                                  : js_call(vm, v.callback, JS_UNDEFINED, values, COUNT_OF(values));
    }
    if (js_is_hole(total))
        js_throw_nothing_to_reduce(vm, arguments);
    return total;
}

static inline __attribute__((always_inline)) bool holds_at(js_vm *vm, js_object *object,
                                                           uint64_t index, js_value wanted)
{
    js_value element = js_element_or_hole(vm, object, index);
    if (js_is_number(wanted))
        return js_is_number(element) && js_as_number(element) == js_as_number(wanted);
    if (js_is_string(wanted) && js_is_string(element))
        return js_may_be_equal(js_as_string(element), js_as_string(wanted)) &&
               js_string_equals(vm, js_as_string(element), js_as_string(wanted));
    return js_identical(element, wanted) ||
           (js_is_bigint(wanted) && js_strictly_equal(vm, element, wanted));
}

/* Passes over the elements from `index` on whose bits show that they are not `wanted`. */
static inline uint64_t skip_others(js_array_like array, uint64_t index, js_value wanted)
{
    const js_value *elements = array.object->elements;
    uint64_t end = MIN(array.length, array.object->element_count);
    if (js_is_int32(wanted))
        while (index < end && js_is_int32(elements[index]) &&
               !js_identical(elements[index], wanted))
            index++;
    else if (!js_is_number(wanted) && !js_is_string(wanted) && !js_is_bigint(wanted))
        while (index < end && !js_is_hole(elements[index]) &&
               !js_identical(elements[index], wanted))
            index++;
    return index;
}

static uint64_t search_start(js_vm *vm, const js_arguments *arguments, uint64_t length)
{
    return length > 0 ? js_relative_index(vm, js_argument(arguments, 1), length, 0) : 0;
}

static js_value array_index_of(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    js_value wanted = js_argument(arguments, 0);
    for (uint64_t i = search_start(vm, arguments, array.length);
         (i = skip_others(array, i, wanted)) < array.length; i++) {
        if (holds_at(vm, array.object, i, wanted))
            return js_integer((int64_t)i);
    }
    return js_int32(-1);
}

static js_value array_last_index_of(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    double last = (double)array.length - 1;
    if (array.length > 0 && arguments->count > 1) {
        double from = js_to_integer(vm, arguments->values[1]);
        last = from < 0 ? MAX(from + (double)array.length, -1) : MIN(from, last);
    }
    int64_t index = (int64_t)last;
    while (index >= 0 && !holds_at(vm, array.object, (uint64_t)index, js_argument(arguments, 0)))
        index--;
    return js_integer(index);
}

static js_value array_includes(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    js_value wanted = js_argument(arguments, 0);
    for (uint64_t i = search_start(vm, arguments, array.length);
         (i = skip_others(array, i, wanted)) < array.length; i++) {
        if (js_same_value_zero(vm, js_element(vm, array.object, i), wanted))
            return JS_TRUE;
    }
    return JS_FALSE;
}

/* A join under way. As in every engine, an array that holds itself is empty the second time. */
typedef struct js_join {
    js_array_like array;
    js_string *separator;
    bool is_for_locale;
    js_string *head; /* what goes before `text` */
    js_builder text;
    const struct js_join *outer;
} js_join;

static js_string *joined_so_far(js_vm *vm, js_join *join)
{
    return js_concatenate(vm, join->head, js_builder_finish(vm, &join->text));
}

/* A long string is not copied, so that one may be built by joining it with more, again and again.
 */
static void add_to_join(js_vm *vm, js_join *join, js_string *string)
{
    enum { MAX_COPIED_LENGTH = 1024 };
    if (js_string_length(string) <= MAX_COPIED_LENGTH) {
        js_append_string(vm, &join->text, string);
        return;
    }
    join->head = js_concatenate(vm, joined_so_far(vm, join), string);
    join->text.length = 0;
}

static void join_elements(js_vm *vm, void *context)
{
    js_join *join = context;
    for (uint64_t i = 0; i < join->array.length; i++) {
        if (i > 0)
            js_append_string(vm, &join->text, join->separator);
        js_value element = js_element(vm, join->array.object, i);
        if (js_is_nullish(element))
            continue;
        if (join->is_for_locale)
            element = js_invoke(vm, element, vm->names.toLocaleString);
        add_to_join(vm, join, js_to_rope(vm, element));
    }
}

enum { PLAIN, FOR_LOCALE };

static js_value array_join(js_vm *vm, const js_arguments *arguments)
{
    js_library_state *state = js_library(vm);
    js_join join = {this_array(vm, arguments), .is_for_locale = variant_of(arguments) == FOR_LOCALE,
                    .head = js_empty_string(vm), .outer = state->joining};
    js_value separator = join.is_for_locale ? JS_UNDEFINED : js_argument(arguments, 0);
    join.separator =
        js_is_undefined(separator) ? js_string_from_unit(vm, ',') : js_to_string(vm, separator);
    for (const js_join *outer = join.outer; outer; outer = outer->outer) {
        if (outer->array.object == join.array.object)
            return js_string_value(js_empty_string(vm));
    }
    state->joining = &join;
    bool returned = js_protect(vm, join_elements, &join);
    state->joining = join.outer;
    if (!returned)
        js_rethrow(vm);
    return js_string_value(joined_so_far(vm, &join));
}

static js_value array_iterate(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = on_typed_array(arguments) ? &js_this_typed_array(vm, arguments)->object
                                                  : js_to_object(vm, arguments->this_value);
    return js_array_iterator_new(vm, object, (js_iteration)variant_of(arguments));
}

static const js_native_entry methods[] = {
    METHOD("at", array_at, 1),
    VARIANT("entries", array_iterate, 0, JS_ITERATE_ENTRIES),
    VARIANT("every", array_quantify, 1, false),
    METHOD("filter", array_filter, 1),
    VARIANT("find", array_find, 1, FORWARDS),
    VARIANT("findIndex", array_find, 1, FORWARDS | FOR_INDEX),
    VARIANT("findLast", array_find, 1, BACKWARDS),
    VARIANT("findLastIndex", array_find, 1, BACKWARDS | FOR_INDEX),
    METHOD("forEach", array_for_each, 1),
    METHOD("includes", array_includes, 1),
    METHOD("indexOf", array_index_of, 1),
    VARIANT("join", array_join, 1, PLAIN),
    VARIANT("keys", array_iterate, 0, JS_ITERATE_KEYS),
    METHOD("lastIndexOf", array_last_index_of, 1),
    METHOD("map", array_map, 1),
    VARIANT("reduce", array_reduce, 1, FORWARDS),
    VARIANT("reduceRight", array_reduce, 1, BACKWARDS),
    VARIANT("some", array_quantify, 1, true),
    VARIANT("toLocaleString", array_join, 0, FOR_LOCALE),
    VARIANT("values", array_iterate, 0, JS_ITERATE_VALUES),
};

bool js_is_array_like_method(const js_native *native, bool is_typed)
{
    for (uint32_t i = 0; i < COUNT_OF(methods); i++)
        if (native->function == methods[i].function)
            return !(native->variant & ON_TYPED_ARRAY) == !is_typed;
    return false;
}

void js_define_array_like_methods(js_vm *vm, js_object *prototype, bool is_typed)
{
    for (uint32_t i = 0; i < COUNT_OF(methods); i++) {
        js_native_entry entry = methods[i];
        entry.variant |= is_typed ? ON_TYPED_ARRAY : 0;
        js_define_natives(vm, prototype, &entry, 1);
    }
    js_define_alias(vm, prototype, vm->symbols.iterator, "values");
}
