/* The methods of typed arrays, but for those in array_like.c. Each works out its range from the
 * length at its start, and then keeps to what converting its arguments has left of that. */
#include "js/builtins/array_like.h"
#include "js/builtins/typed_array.h"

static js_kind kind_of(const js_typed_array *array)
{
    return js_kind_of(&array->object);
}

static size_t size_of(const js_typed_array *array, uint64_t elements)
{
    return elements * js_element_size(kind_of(array));
}

/* It may be out of bounds. */
static js_typed_array *this_any(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_as_typed_array(arguments->this_value);
    if (!array)
        js_throw_wrong_this(vm, arguments, "a typed array");
    return array;
}

/* How many of `count` elements from `start` the array has now. */
static uint64_t count_left(js_vm *vm, const js_typed_array *array, uint64_t start, uint64_t count)
{
    js_require_in_bounds(vm, &array->view);
    uint64_t length = js_typed_length(array);
    return start < length ? MIN(count, length - start) : 0;
}

static js_value typed_buffer(js_vm *vm, const js_arguments *arguments)
{
    return js_object_value(&this_any(vm, arguments)->view.buffer->object);
}

static js_value typed_byte_length(js_vm *vm, const js_arguments *arguments)
{
    const js_typed_array *array = this_any(vm, arguments);
    return js_integer((int64_t)size_of(array, js_typed_length(array)));
}

static js_value typed_byte_offset(js_vm *vm, const js_arguments *arguments)
{
    const js_view *view = &this_any(vm, arguments)->view;
    return js_integer(js_is_out_of_bounds(view) ? 0 : view->offset);
}

static js_value typed_length(js_vm *vm, const js_arguments *arguments)
{
    return js_integer(js_typed_length(this_any(vm, arguments)));
}

static js_value typed_tag(js_vm *vm, const js_arguments *arguments)
{
    const js_typed_array *array = js_as_typed_array(arguments->this_value);
    return array ? js_text_value(vm, js_typed_array_name(kind_of(array))) : JS_UNDEFINED;
}

static js_value typed_copy_within(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    uint64_t length = js_typed_length(array);
    uint64_t to = js_relative_index(vm, js_argument(arguments, 0), length, 0);
    js_range from = js_range_arguments(vm, arguments, 1, length);
    uint64_t count = MIN(from.count, length - to);
    if (count > 0)
        js_copy_typed(vm, array, to, array, from.start,
                      count_left(vm, array, MAX(to, from.start), count));
    return arguments->this_value;
}

/* Stores one element, and doubles what is filled. */
static js_value typed_fill(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    uint64_t length = js_typed_length(array);
    js_value element = js_to_element(vm, kind_of(array), js_argument(arguments, 0));
    js_range range = js_range_arguments(vm, arguments, 1, length);
    uint64_t count = count_left(vm, array, range.start, range.count);
    if (count > 0)
        js_typed_set(vm, array, range.start, element);
    for (uint64_t filled = 1; filled < count; filled *= 2)
        js_copy_typed(vm, array, range.start + filled, array, range.start,
                      MIN(filled, count - filled));
    return arguments->this_value;
}

static js_typed_array *copy_of(js_vm *vm, const js_typed_array *array)
{
    js_typed_array *copy = js_allocate_typed_array(vm, kind_of(array), js_typed_length(array));
    js_copy_typed(vm, copy, 0, array, 0, js_typed_length(array));
    return copy;
}

enum { IN_PLACE, IN_A_COPY };

static js_typed_array *array_to_change(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    return arguments->variant == IN_A_COPY ? copy_of(vm, array) : array;
}

static js_value typed_reverse(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = array_to_change(vm, arguments);
    size_t size = size_of(array, 1);
    size_t length = js_typed_length(array);
    uint8_t *bytes = js_typed_bytes(array);
    for (size_t low = 0; low < length / 2; low++) {
        js_poll(vm);
        for (size_t i = 0; i < size; i++)
            SWAP(bytes[low * size + i], bytes[(length - 1 - low) * size + i]);
    }
    return js_object_value(&array->object);
}

static js_value typed_sort(js_vm *vm, const js_arguments *arguments)
{
    js_value comparator = js_optional_function_argument(vm, arguments, 0);
    js_typed_array *array = array_to_change(vm, arguments);
    if (js_is_undefined(comparator)) {
        js_sort_elements(vm, array);
        return js_object_value(&array->object);
    }
    uint32_t length = js_typed_length(array);
    js_value *values = js_allocate_values(vm, length);
    for (uint32_t i = 0; i < length; i++)
        js_store(vm, &values[i], js_element(vm, &array->object, i));
    const js_value *sorted = js_sort(vm, values, length, comparator);
    for (uint32_t i = 0; i < length; i++)
        js_typed_set(vm, array, i, sorted[i]);
    return js_object_value(&array->object);
}

static js_value typed_with(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    uint32_t length = js_typed_length(array);
    double index = js_to_integer(vm, js_argument(arguments, 0));
    index += index < 0 ? length : 0;
    js_value element = js_to_element(vm, kind_of(array), js_argument(arguments, 1));
    if (index < 0 || index >= js_typed_length(array))
        js_throw_range_error(vm, "the index of `with` lies outside the array");
    js_typed_array *copy = js_allocate_typed_array(vm, kind_of(array), length);
    uint64_t kept = count_left(vm, array, 0, length);
    js_copy_typed(vm, copy, 0, array, 0, kept);
    for (uint64_t i = kept; i < length; i++)
        js_typed_set(vm, copy, i, JS_UNDEFINED);
    js_typed_set(vm, copy, (uint64_t)index, element);
    return js_object_value(&copy->object);
}

static js_value typed_set(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = this_any(vm, arguments);
    double offset = js_to_integer(vm, js_argument(arguments, 1));
    if (offset < 0)
        js_throw_range_error(vm, "the offset of `set` cannot be negative");
    uint64_t length = count_left(vm, array, 0, UINT32_MAX);
    js_typed_array *typed = js_as_typed_array(js_argument(arguments, 0));
    js_array_like source =
        typed ? (js_array_like){&typed->object, count_left(vm, typed, 0, UINT32_MAX)}
              : js_to_array_like(vm, js_argument(arguments, 0));
    if (offset + (double)source.length > (double)length)
        js_throw_range_error(vm, "the source does not fit the array's %u elements",
                             (uint32_t)length);
    if (typed)
        js_copy_typed(vm, array, (uint64_t)offset, typed, 0, source.length);
    for (uint64_t i = 0; !typed && i < source.length; i++)
        js_typed_set(vm, array, (uint64_t)offset + i, js_element(vm, source.object, i));
    return JS_UNDEFINED;
}

static js_value typed_slice(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    js_range range = js_range_arguments(vm, arguments, 0, js_typed_length(array));
    js_typed_array *slice = js_typed_array_derive(vm, array, range.count);
    uint64_t count = range.count > 0 ? count_left(vm, array, range.start, range.count) : 0;
    /* On one buffer, it goes forwards and so reads what it has just written. */
    uint64_t step = slice->view.buffer == array->view.buffer ? 1 : count;
    for (uint64_t i = 0; i < count; i += step) {
        js_poll(vm);
        js_copy_typed(vm, slice, i, array, range.start + i, step);
    }
    return js_object_value(&slice->object);
}

static js_value typed_subarray(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = this_any(vm, arguments);
    js_range range = js_range_arguments(vm, arguments, 0, js_typed_length(array));
    bool tracks = array->view.size == NO_INDEX && js_is_undefined(js_argument(arguments, 1));
    js_view part = {array->view.buffer, array->view.offset + (uint32_t)size_of(array, range.start),
                    tracks ? NO_INDEX : (uint32_t)size_of(array, range.count)};
    return js_object_value(&js_typed_array_derive_view(vm, array, part)->object);
}

static const js_native_entry methods[] = {
    GETTER("buffer", typed_buffer, 0),
    GETTER("byteLength", typed_byte_length, 0),
    GETTER("byteOffset", typed_byte_offset, 0),
    METHOD("copyWithin", typed_copy_within, 2),
    METHOD("fill", typed_fill, 1),
    GETTER("length", typed_length, 0),
    VARIANT("reverse", typed_reverse, 0, IN_PLACE),
    METHOD("set", typed_set, 1),
    METHOD("slice", typed_slice, 2),
    VARIANT("sort", typed_sort, 1, IN_PLACE),
    METHOD("subarray", typed_subarray, 2),
    VARIANT("toReversed", typed_reverse, 0, IN_A_COPY),
    VARIANT("toSorted", typed_sort, 1, IN_A_COPY),
    METHOD("with", typed_with, 2),
    GETTER("[Symbol.toStringTag]", typed_tag, 0),
};

void js_define_typed_array_methods(js_vm *vm, js_object *prototype)
{
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_array_like_methods(vm, prototype, true);
    js_define(vm, prototype, vm->names.toString,
              js_object_value(vm->intrinsics[JS_ARRAY_TO_STRING]), JS_HIDDEN);
    js_descriptor length;
    js_get_own_property(vm, prototype, vm->names.length, &length);
    vm->intrinsics[JS_TYPED_LENGTH_GETTER] = js_as_object(length.getter);
}
