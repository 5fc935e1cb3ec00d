/* Array, but for the methods in array_like.c.
 *
 * Each method is written once, over a few operations on ranges of any object. Those move memory
 * when the object is a dense array, and otherwise go element by element as the standard says. */
#include "js/builtins/array_like.h"
#include "js/builtins/proxy.h"
#include "js/objects/realm.h"
#include "js/objects/shape.h"

enum { FEW_ARGUMENTS = 16 };

static bool is_dense(const js_object *object)
{
    return js_kind_of(object) == JS_KIND_ARRAY && js_array_is_dense(object);
}

/* A script that ran since the length was read may have changed it. */
static bool is_whole_and_dense(js_array_like array)
{
    return is_dense(array.object) && array.object->array_length == array.length;
}

static js_array_like this_array(js_vm *vm, const js_arguments *arguments)
{
    return js_to_array_like(vm, arguments->this_value);
}

static void set_length(js_vm *vm, js_object *object, uint64_t length)
{
    if (!is_whole_and_dense((js_array_like){object, length}))
        js_set(vm, object, vm->names.length, js_integer((int64_t)length));
}

static void check_length(js_vm *vm, uint64_t length)
{
    if (length > JS_MAX_SAFE_INTEGER)
        js_throw_type_error(vm, "a length cannot pass 2^53 - 1");
}

static js_object *new_array(js_vm *vm, js_object *prototype, double length)
{
    if (!(length >= 0 && length <= UINT32_MAX) || length != (uint32_t)length)
        js_throw_range_error(vm, "%s is not a valid array length",
                             js_describe(vm, js_number(length)));
    return js_array_with_length(vm, prototype, (uint32_t)length);
}

js_object *js_array_construct(js_vm *vm, js_value constructor, uint64_t length)
{
    js_value argument = js_integer((int64_t)length);
    if (js_is_constructor(constructor) &&
        js_as_object(constructor) != vm->intrinsics[JS_ARRAY_CONSTRUCTOR])
        return js_construct(vm, constructor, &argument, 1, NULL);
    return new_array(vm, vm->intrinsics[JS_ARRAY_PROTOTYPE], (double)length);
}

/* A constructor, or undefined. */
static js_value species_of(js_vm *vm, js_object *original)
{
    if (original->shape == vm->shapes[JS_SHAPE_ARRAY] &&
        vm->intrinsics[JS_ARRAY_PROTOTYPE]->cell.flags &
            vm->intrinsics[JS_ARRAY_CONSTRUCTOR]->cell.flags & JS_OBJECT_INTACT)
        return JS_UNDEFINED;
    if (js_kind_of(original) != JS_KIND_ARRAY && !js_is_array(vm, js_object_value(original)))
        return JS_UNDEFINED;
    js_value species = js_get_of_array(vm, original, vm->names.constructor);
    if (vm->realms.count &&
        js_is_constructor(species)) { /* the Array of another realm stands for ours */
        uint32_t realm = js_realm_of_function(vm, js_as_object(species));
        if (realm != vm->realm &&
            js_as_object(species) == js_intrinsic_of_realm(vm, realm, JS_ARRAY_CONSTRUCTOR))
            return JS_UNDEFINED;
    }
    if (js_is_object(species))
        species = js_get_species(vm, js_as_object(species));
    if (!js_is_undefined(species) && !js_is_constructor(species))
        js_throw_type_error(vm, "the species is %s, not a constructor", js_describe(vm, species));
    return species;
}

js_object *js_array_derive(js_vm *vm, js_object *original, uint64_t length)
{
    return js_array_construct(vm, species_of(vm, original), length);
}

static void set_or_delete(js_vm *vm, js_object *object, uint64_t index, js_value value)
{
    if (js_is_hole(value))
        js_delete(vm, object, js_key_from_integer(vm, index), JS_OR_THROW);
    else
        js_set_index(vm, object, index, value);
}

static void move_elements(js_vm *vm, js_object *object, uint64_t to, uint64_t from, uint64_t count,
                          bool backwards)
{
    for (uint64_t step = 0; step < count; step++) {
        uint64_t i = backwards ? count - 1 - step : step;
        set_or_delete(vm, object, to + i, js_element_or_hole(vm, object, from + i));
    }
}

/* Defines elements of a new object from a range of another, leaving its holes. */
static void copy_elements(js_vm *vm, js_object *target, uint64_t to, js_object *source,
                          uint64_t from, uint64_t count)
{
    if (count > 0 && target != source && is_dense(target) && is_dense(source) &&
        from + count <= source->array_length && to == target->array_length &&
        to + count <= INT32_MAX) {
        js_array_resize(vm, target, (uint32_t)(to + count));
        memcpy(target->elements + to, source->elements + from, count * sizeof(js_value));
        js_note_stores(vm, target->elements + to, count);
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        js_value element = js_element_or_hole(vm, source, from + i);
        if (!js_is_hole(element))
            js_define_index(vm, target, to + i, element);
    }
}

/* A derived array of the `count` elements from `start`. */
static js_object *extract(js_vm *vm, js_object *source, uint64_t start, uint64_t count)
{
    js_object *base = vm->intrinsics[JS_ARRAY_CONSTRUCTOR];
    js_value species = species_of(vm, source);
    bool is_ordinary = js_is_undefined(species) || js_as_object(species) == base;
    if (is_ordinary && count > 0 && is_dense(source) && start + count <= source->array_length)
        return js_array_from(vm, source->elements + start, (uint32_t)count);
    if (is_ordinary && count > 0 && js_has_frozen_elements(source, start + count))
        return js_array_from(vm, source->slots + start, (uint32_t)count);
    bool is_all_there = is_ordinary && count > 0 && start + count <= source->element_count;
    for (uint64_t i = 0; i < count && is_all_there; i++)
        is_all_there = !js_is_hole(source->elements[start + i]);
    if (is_all_there)
        return js_array_from(vm, source->elements + start, (uint32_t)count);
    js_value few[FEW_ARGUMENTS];
    uint32_t listed = is_ordinary ? js_copy_short_list(vm, source, few, FEW_ARGUMENTS) : NO_INDEX;
    if (listed != NO_INDEX && start + count <= listed)
        return js_array_from(vm, few + start, (uint32_t)count);
    js_object *result = js_array_construct(vm, species, count);
    copy_elements(vm, result, 0, source, start, count);
    set_length(vm, result, count);
    return result;
}

static void move_dense(const js_vm *vm, const js_object *array, uint32_t to, uint32_t from,
                       uint32_t count)
{
    memmove(array->elements + to, array->elements + from, count * sizeof(js_value));
    js_note_stores(vm, array->elements + to, count);
}

enum { SHORT_TAIL = 32 };

/* Moves the shorter side. A short array moves its tail, which keeps its storage simple. */
static void replace_dense_range(js_vm *vm, js_object *array, uint32_t start, uint32_t removed,
                                const js_value *items, uint32_t added)
{
    uint32_t tail = array->array_length - start - removed;
    uint32_t length = start + added + tail;
    bool moves_head = tail > start + SHORT_TAIL;
    if (added > removed && moves_head) {
        js_array_resize_front(vm, array, length);
        move_dense(vm, array, 0, added - removed, start);
    } else if (added > removed) {
        js_array_resize(vm, array, length);
        move_dense(vm, array, start + added, start + removed, tail);
    } else if (added < removed && moves_head) {
        move_dense(vm, array, removed - added, 0, start);
        js_array_resize_front(vm, array, length);
    } else if (added < removed) {
        move_dense(vm, array, start + added, start + removed, tail);
        js_array_resize(vm, array, length);
    }
    for (uint32_t i = 0; i < added; i++)
        js_store(vm, &array->elements[start + i], items[i]);
}

/* Puts `added` items in the place of `removed` elements, and returns the new length. */
static js_value replace_range(js_vm *vm, js_array_like array, uint64_t start, uint64_t removed,
                              const js_value *items, uint32_t added)
{
    uint64_t length = array.length - removed + added;
    check_length(vm, length);
    if (is_whole_and_dense(array) && length <= INT32_MAX) {
        replace_dense_range(vm, array.object, (uint32_t)start, (uint32_t)removed, items, added);
        return js_int32((int32_t)length);
    }
    if (added != removed)
        move_elements(vm, array.object, start + added, start + removed,
                      array.length - start - removed, added > removed);
    for (uint64_t i = array.length; i > length; i--) {
        js_poll(vm);
        set_or_delete(vm, array.object, i - 1, JS_HOLE);
    }
    for (uint32_t i = 0; i < added; i++)
        js_set_index(vm, array.object, start + i, items[i]);
    set_length(vm, array.object, length);
    return js_integer((int64_t)length);
}

static js_value array_construct(js_vm *vm, const js_arguments *arguments)
{
    js_object *prototype = js_new_prototype(vm, arguments, JS_ARRAY_PROTOTYPE);
    if (arguments->count == 1 && js_is_number(arguments->values[0]))
        return js_object_value(new_array(vm, prototype, js_as_number(arguments->values[0])));
    js_object *array = js_array_with_length(vm, prototype, arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++)
        js_define_index(vm, array, i, arguments->values[i]);
    return js_object_value(array);
}

static js_value array_is_array(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(js_is_array(vm, js_argument(arguments, 0)));
}

static js_value array_of(js_vm *vm, const js_arguments *arguments)
{
    js_object *array = js_array_construct(vm, arguments->this_value, arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++)
        js_define_index(vm, array, i, arguments->values[i]);
    set_length(vm, array, arguments->count);
    return js_object_value(array);
}

typedef struct gathering {
    js_array_like array;
    js_value mapper; /* or undefined */
    js_value receiver;
} gathering;

static void gather(js_vm *vm, js_value value, void *context)
{
    gathering *g = context;
    js_value values[] = {value, js_integer((int64_t)g->array.length)};
    if (!js_is_undefined(g->mapper))
        value = js_call(vm, g->mapper, g->receiver, values, COUNT_OF(values));
    js_define_index(vm, g->array.object, g->array.length++, value);
}

static js_value array_from(js_vm *vm, const js_arguments *arguments)
{
    js_value source = js_argument(arguments, 0);
    js_value constructor = arguments->this_value;
    gathering g = {.mapper = js_optional_function_argument(vm, arguments, 1),
                   .receiver = js_argument(arguments, 2)};
    js_value method = js_get_method(vm, source, vm->symbols.iterator);
    if (js_is_undefined(method)) {
        js_array_like items = js_to_array_like(vm, source);
        g.array.object = js_array_construct(vm, constructor, items.length);
        for (uint64_t i = 0; i < items.length; i++)
            gather(vm, js_element(vm, items.object, i), &g);
    } else {
        bool is_plain = !js_is_constructor(constructor) ||
                        js_as_object(constructor) == vm->intrinsics[JS_ARRAY_CONSTRUCTOR];
        g.array.object = is_plain ? js_array_new(vm) : js_construct(vm, constructor, NULL, 0, NULL);
        js_iterator iterator = js_iterator_open_with(vm, source, method);
        if (is_plain && js_is_undefined(g.mapper)) {
            js_iterator_drain(vm, &iterator, g.array.object);
            return js_object_value(g.array.object);
        }
        js_iterate(vm, &iterator, gather, &g);
    }
    set_length(vm, g.array.object, g.array.length);
    return js_object_value(g.array.object);
}

static bool is_spread(js_vm *vm, js_value item)
{
    if (!js_is_object(item))
        return false;
    js_value wish = js_get_of_array(vm, js_as_object(item), vm->symbols.isConcatSpreadable);
    return js_is_undefined(wish) ? js_is_array(vm, item) : js_to_boolean(wish);
}

static uint32_t likely_length(const js_arguments *arguments)
{
    uint64_t length = 0;
    for (uint32_t i = 0; i <= arguments->count; i++) {
        js_value item = i == 0 ? arguments->this_value : arguments->values[i - 1];
        length += js_has_kind(item, JS_KIND_ARRAY) ? js_as_object(item)->element_count : 1;
    }
    return length <= INT32_MAX ? (uint32_t)length : 0;
}

static js_value array_concat(js_vm *vm, const js_arguments *arguments)
{
    js_object *first = js_to_object(vm, arguments->this_value);
    js_object *result = js_array_derive(vm, first, 0);
    if (js_kind_of(result) == JS_KIND_ARRAY && !result->elements)
        js_array_reserve(vm, result, likely_length(arguments));
    uint64_t length = 0;
    for (uint32_t i = 0; i <= arguments->count; i++) {
        js_value item = i == 0 ? js_object_value(first) : arguments->values[i - 1];
        if (is_spread(vm, item)) {
            uint64_t count = js_length_of(vm, js_as_object(item));
            check_length(vm, length + count);
            copy_elements(vm, result, length, js_as_object(item), 0, count);
            length += count;
        } else {
            check_length(vm, length + 1);
            js_define_index(vm, result, length++, item);
        }
    }
    set_length(vm, result, length);
    return js_object_value(result);
}

static js_value array_copy_within(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    uint64_t to = js_relative_index(vm, js_argument(arguments, 0), array.length, 0);
    js_range from = js_range_arguments(vm, arguments, 1, array.length);
    uint64_t count = MIN(from.count, array.length - to);
    move_elements(vm, array.object, to, from.start, count,
                  from.start < to && to < from.start + count);
    return js_object_value(array.object);
}

static js_value array_fill(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    js_range range = js_range_arguments(vm, arguments, 1, array.length);
    js_value value = js_argument(arguments, 0);
    if (is_whole_and_dense(array)) {
        for (uint64_t i = 0; i < range.count; i++)
            array.object->elements[range.start + i] = value;
        if (range.count > 0)
            js_note_stores(vm, array.object->elements + range.start, range.count);
        return js_object_value(array.object);
    }
    for (uint64_t i = 0; i < range.count; i++) {
        js_poll(vm);
        js_set_index(vm, array.object, range.start + i, value);
    }
    return js_object_value(array.object);
}

/* Adds the elements of `source`, opening arrays down to `depth`. Only the top level is mapped. */
static void flatten(js_vm *vm, gathering *g, js_array_like source, js_value mapper, uint64_t depth)
{
    for (uint64_t i = 0; i < source.length; i++) {
        js_value element = js_element_or_hole(vm, source.object, i);
        if (js_is_hole(element))
            continue;
        js_value values[] = {element, js_integer((int64_t)i), js_object_value(source.object)};
        if (!js_is_undefined(mapper))
            element = js_call(vm, mapper, g->receiver, values, COUNT_OF(values));
        if (depth > 0 && js_is_array(vm, element))
            flatten(vm, g, js_to_array_like(vm, element), JS_UNDEFINED, depth - 1);
        else
            js_define_index(vm, g->array.object, g->array.length++, element);
    }
}

/* The variant says whether it is `flatMap`. */
static js_value array_flat(js_vm *vm, const js_arguments *arguments)
{
    js_array_like source = this_array(vm, arguments);
    js_value mapper = arguments->variant ? js_function_argument(vm, arguments, 0) : JS_UNDEFINED;
    bool has_depth = !arguments->variant && !js_is_undefined(js_argument(arguments, 0));
    uint64_t depth = has_depth ? js_to_length(vm, arguments->values[0]) : 1;
    gathering g = {{js_array_derive(vm, source.object, 0), 0}, mapper, js_argument(arguments, 1)};
    flatten(vm, &g, source, mapper, depth);
    return js_object_value(g.array.object);
}

static js_value array_push(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_as_object(arguments->this_value);
    if (js_is_object(arguments->this_value) && is_dense(object)) {
        for (uint32_t i = 0; i < arguments->count; i++)
            js_array_push(vm, object, arguments->values[i]);
        return js_integer(object->array_length);
    }
    js_array_like array = this_array(vm, arguments);
    return replace_range(vm, array, array.length, 0, arguments->values, arguments->count);
}

static js_value array_unshift(js_vm *vm, const js_arguments *arguments)
{
    return replace_range(vm, this_array(vm, arguments), 0, 0, arguments->values, arguments->count);
}

enum { FIRST, LAST };

static js_value take_from_dense(js_vm *vm, js_object *array, int32_t end)
{
    uint32_t rest = array->array_length - 1;
    js_value taken = array->elements[end == FIRST ? 0 : rest];
    if (end == FIRST && rest > SHORT_TAIL) {
        js_array_resize_front(vm, array, rest);
    } else {
        for (uint32_t i = 0; end == FIRST && i < rest; i++)
            js_store(vm, &array->elements[i], array->elements[i + 1]);
        array->elements[rest] = JS_HOLE;
        array->element_count = array->array_length = rest;
    }
    return js_is_hole(taken) ? JS_UNDEFINED : taken;
}

/* `shift` and `pop`. */
static js_value array_take(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_as_object(arguments->this_value);
    if (js_is_object(arguments->this_value) && is_dense(object) && object->array_length > 0)
        return take_from_dense(vm, object, arguments->variant);
    js_array_like array = this_array(vm, arguments);
    if (array.length == 0) {
        set_length(vm, array.object, 0);
        return JS_UNDEFINED;
    }
    uint64_t index = arguments->variant == FIRST ? 0 : array.length - 1;
    js_value element = js_element(vm, array.object, index);
    replace_range(vm, array, index, 1, NULL, 0);
    return element;
}

static js_value array_reverse(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    bool swaps_in_place = is_whole_and_dense(array);
    if (swaps_in_place)
        js_note_stores(vm, array.object->elements, array.length);
    for (uint64_t low = 0; low < array.length / 2; low++) {
        uint64_t high = array.length - 1 - low;
        if (swaps_in_place) {
            SWAP(array.object->elements[low], array.object->elements[high]);
            continue;
        }
        js_value low_value = js_element_or_hole(vm, array.object, low);
        js_value high_value = js_element_or_hole(vm, array.object, high);
        if (!js_is_hole(low_value) || !js_is_hole(high_value)) {
            set_or_delete(vm, array.object, low, high_value);
            set_or_delete(vm, array.object, high, low_value);
        }
    }
    return js_object_value(array.object);
}

static js_value array_slice(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    js_range range = js_range_arguments(vm, arguments, 0, array.length);
    return js_object_value(extract(vm, array.object, range.start, range.count));
}

js_splice js_splice_arguments(js_vm *vm, const js_arguments *arguments, uint64_t length)
{
    uint64_t start = js_relative_index(vm, js_argument(arguments, 0), length, 0);
    uint64_t removed = arguments->count == 0 ? 0 : length - start;
    if (arguments->count > 1) {
        uint64_t wanted = js_to_length(vm, arguments->values[1]);
        removed = MIN(removed, wanted);
    }
    uint32_t added = arguments->count > 2 ? arguments->count - 2 : 0;
    check_length(vm, length - removed + added);
    return (js_splice){{start, removed}, added > 0 ? arguments->values + 2 : NULL, added};
}

static js_value array_splice(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = this_array(vm, arguments);
    js_splice splice = js_splice_arguments(vm, arguments, array.length);
    js_object *result = extract(vm, array.object, splice.removed.start, splice.removed.count);
    replace_range(vm, array, splice.removed.start, splice.removed.count, splice.items,
                  splice.added);
    return js_object_value(result);
}

/* Undefined elements go behind all others, and holes behind those. */
static js_value array_sort(js_vm *vm, const js_arguments *arguments)
{
    js_value comparator = js_optional_function_argument(vm, arguments, 0);
    js_array_like array = this_array(vm, arguments);
    js_list defined = {js_allocate_values(vm, array.object->element_count), 0};
    uint64_t present = 0;
    for (uint64_t i = 0; i < array.length; i++) {
        js_value element = js_element_or_hole(vm, array.object, i);
        present += !js_is_hole(element);
        if (!js_is_hole(element) && !js_is_undefined(element))
            js_list_push(vm, &defined, element);
    }
    const js_value *sorted = js_sort(vm, defined.items, defined.count, comparator);
    if (defined.count == array.length && is_whole_and_dense(array)) {
        replace_dense_range(vm, array.object, 0, defined.count, sorted, defined.count);
        return js_object_value(array.object);
    }
    for (uint64_t i = 0; i < array.length; i++) {
        js_poll(vm);
        set_or_delete(vm, array.object, i,
                      i < defined.count ? sorted[i]
                      : i < present     ? JS_UNDEFINED
                                        : JS_HOLE);
    }
    return js_object_value(array.object);
}

static js_value array_to_string(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_to_object(vm, arguments->this_value);
    js_value join = js_get(vm, object, vm->names.join);
    if (!js_is_callable(join))
        join = js_object_value(vm->intrinsics[JS_OBJECT_TO_STRING]);
    return js_call(vm, join, js_object_value(object), NULL, 0);
}

static const js_native_entry functions[] = {
    METHOD("from", array_from, 1),
    METHOD("fromAsync", js_array_from_async, 1),
    METHOD("isArray", array_is_array, 1),
    METHOD("of", array_of, 0),
};

static const js_native_entry methods[] = {
    METHOD("concat", array_concat, 1),       METHOD("copyWithin", array_copy_within, 2),
    METHOD("fill", array_fill, 1),           VARIANT("flat", array_flat, 0, false),
    VARIANT("flatMap", array_flat, 1, true), VARIANT("pop", array_take, 0, LAST),
    METHOD("push", array_push, 1),           METHOD("reverse", array_reverse, 0),
    VARIANT("shift", array_take, 0, FIRST),  METHOD("slice", array_slice, 2),
    METHOD("sort", array_sort, 1),           METHOD("splice", array_splice, 2),
    METHOD("toString", array_to_string, 0),  METHOD("unshift", array_unshift, 1),
};

/* The methods that came after `with` statements had been written. */
static js_value make_unscopables(js_vm *vm)
{
    static const char *const names[] = {"at",         "copyWithin", "entries",   "fill",
                                        "find",       "findIndex",  "findLast",  "findLastIndex",
                                        "flat",       "flatMap",    "includes",  "keys",
                                        "toReversed", "toSorted",   "toSpliced", "values"};
    js_object *unscopables = js_object_with_prototype(vm, NULL);
    js_detach_shape(vm, unscopables);
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        js_define_named(vm, unscopables, names[i], JS_TRUE, JS_PLAIN);
    return js_object_value(unscopables);
}

void js_install_array(js_vm *vm)
{
    js_object *prototype = vm->intrinsics[JS_ARRAY_PROTOTYPE];
    js_object *constructor = js_define_constructor(vm, "Array", array_construct, 1, 0, prototype);
    DEFINE_NATIVES(vm, constructor, functions);
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_array_like_methods(vm, prototype, false);
    js_define_species(vm, constructor);
    js_define(vm, prototype, vm->symbols.unscopables, make_unscopables(vm), JS_CONFIGURABLE);
    vm->intrinsics[JS_ARRAY_CONSTRUCTOR] = constructor;
    vm->intrinsics[JS_ARRAY_TO_STRING] = js_as_object(js_get(vm, prototype, vm->names.toString));
    vm->intrinsics[JS_ARRAY_VALUES] = js_as_object(js_get(vm, prototype, vm->symbols.iterator));
    js_note_intact(vm, constructor);
    js_note_intact(vm, prototype);
}
