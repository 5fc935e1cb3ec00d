/* The nine typed arrays and their common parent, but for the methods in array_like.c. */
#include "js/objects/typed_array.h"

#include "js/builtins/array_like.h"

static const char *const names[] = {
    "Int8Array",  "Uint8Array",  "Uint8ClampedArray", "Int16Array",   "Uint16Array",
    "Int32Array", "Uint32Array", "Float32Array",      "Float64Array",
};

static uint32_t rank_of(js_kind kind)
{
    return kind - JS_KIND_INT8_ARRAY;
}

static js_kind kind_of(const js_typed_array *array)
{
    return js_kind_of(&array->object);
}

static size_t size_of(const js_typed_array *array, uint64_t elements)
{
    return elements * js_element_size(kind_of(array));
}

static uint32_t offset_of(const js_typed_array *array)
{
    return (uint32_t)(array->bytes - array->buffer->bytes);
}

static js_typed_array *as_typed_array(js_value value)
{
    bool is_one = js_is_object(value) && js_kind_is_typed_array(js_kind_of(js_as_object(value)));
    return is_one ? (js_typed_array *)js_as_object(value) : NULL;
}

js_typed_array *js_this_typed_array(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = as_typed_array(arguments->this_value);
    if (!array)
        js_throw_wrong_this(vm, arguments, "a typed array");
    return array;
}

static js_object *prototype_of_kind(const js_vm *vm, js_kind kind)
{
    return vm->intrinsics[JS_FIRST_TYPED_ARRAY_PROTOTYPE + rank_of(kind)];
}

static js_typed_array *allocate(js_vm *vm, js_kind kind, js_object *prototype, uint64_t length)
{
    js_array_buffer *buffer = js_array_buffer_new(vm, vm->intrinsics[JS_ARRAY_BUFFER_PROTOTYPE],
                                                  length * js_element_size(kind));
    return js_typed_array_new(vm, kind, prototype, buffer, 0, (uint32_t)length);
}

static inline void store(js_vm *vm, js_typed_array *array, uint64_t index, js_value value)
{
    js_value number = js_is_number(value) ? value : js_double(js_to_number(vm, value));
    js_store_typed(kind_of(array), array->bytes, (uint32_t)index, number);
}

/* The two may share their buffer. */
static void copy_typed(js_vm *vm, js_typed_array *target, uint64_t to, const js_typed_array *source,
                       uint64_t from, uint64_t count)
{
    const uint8_t *bytes = source->bytes + size_of(source, from);
    if (kind_of(target) == kind_of(source)) {
        memmove(target->bytes + size_of(target, to), bytes, size_of(source, count));
        return;
    }
    if (target->buffer == source->buffer)
        bytes =
            memcpy(js_allocate_bytes(vm, size_of(source, count)), bytes, size_of(source, count));
    for (uint32_t i = 0; i < count; i++) {
        js_poll(vm);
        store(vm, target, to + i, js_load_typed(kind_of(source), bytes, i));
    }
}

static void copy_array_like(js_vm *vm, js_typed_array *target, uint64_t to, js_array_like source)
{
    const js_typed_array *typed = as_typed_array(js_object_value(source.object));
    if (typed) {
        copy_typed(vm, target, to, typed, 0, source.length);
        return;
    }
    for (uint64_t i = 0; i < source.length; i++)
        store(vm, target, to + i, js_element(vm, source.object, i));
}

static js_array_like to_array_like(js_vm *vm, js_value value)
{
    js_typed_array *typed = as_typed_array(value);
    return typed ? (js_array_like){&typed->object, typed->length} : js_to_array_like(vm, value);
}

/* The values of an iterable, or else the object itself. */
static js_array_like list_source(js_vm *vm, js_value source)
{
    js_value method = js_get_method(vm, source, vm->symbols.iterator);
    if (js_is_undefined(method))
        return to_array_like(vm, source);
    js_iterator iterator = js_iterator_open_with(vm, source, method);
    js_object *values = js_array_new(vm);
    js_iterator_drain(vm, &iterator, values);
    return (js_array_like){values, values->array_length};
}

static js_typed_array *view_buffer(js_vm *vm, const js_arguments *arguments, js_object *prototype)
{
    js_array_buffer *buffer = (js_array_buffer *)js_as_object(arguments->values[0]);
    const char *name = names[rank_of((js_kind)arguments->variant)];
    uint32_t element_size = js_element_size((js_kind)arguments->variant);
    uint64_t offset = js_to_index(vm, js_argument(arguments, 1));
    if (offset % element_size)
        js_throw_range_error(vm, "the offset of a %s must be a multiple of %u", name, element_size);
    js_value length = js_argument(arguments, 2);
    uint64_t end =
        js_is_undefined(length) ? buffer->size : offset + js_to_index(vm, length) * element_size;
    if (end % element_size)
        js_throw_range_error(vm, "the size of a %s must be a multiple of %u", name, element_size);
    if (offset > end || end > buffer->size)
        js_throw_range_error(vm, "the %s does not fit the buffer's %u bytes", name, buffer->size);
    return js_typed_array_new(vm, (js_kind)arguments->variant, prototype, buffer, (uint32_t)offset,
                              (uint32_t)((end - offset) / element_size));
}

/* The variant is the kind. */
static js_value typed_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    js_kind kind = (js_kind)arguments->variant;
    js_value first = js_argument(arguments, 0);
    uint64_t length = js_is_object(first) ? 0 : js_to_index(vm, first);
    js_object *prototype =
        js_new_prototype(vm, arguments, JS_FIRST_TYPED_ARRAY_PROTOTYPE + rank_of(kind));
    if (!js_is_object(first))
        return js_object_value(&allocate(vm, kind, prototype, length)->object);
    if (js_has_kind(first, JS_KIND_ARRAY_BUFFER))
        return js_object_value(&view_buffer(vm, arguments, prototype)->object);
    js_array_like source =
        as_typed_array(first) ? to_array_like(vm, first) : list_source(vm, first);
    js_typed_array *array = allocate(vm, kind, prototype, source.length);
    copy_array_like(vm, array, 0, source);
    return js_object_value(&array->object);
}

static js_value abstract_construct(js_vm *vm, const js_arguments *arguments)
{
    (void)arguments;
    js_throw_type_error(vm, "TypedArray is only the parent of Uint8Array and its kin");
}

static js_typed_array *construct(js_vm *vm, js_value constructor, const js_value *values,
                                 uint32_t count)
{
    js_typed_array *array =
        as_typed_array(js_object_value(js_construct(vm, constructor, values, count, NULL)));
    if (!array)
        js_throw_type_error(vm, "the constructor did not make a typed array");
    return array;
}

static js_typed_array *construct_with_length(js_vm *vm, js_value constructor, uint64_t length)
{
    js_typed_array *array =
        construct(vm, constructor, (js_value[]){js_integer((int64_t)length)}, 1);
    if (array->length < length)
        js_throw_type_error(vm, "the constructor made too short a typed array");
    return array;
}

static js_value species_of(js_vm *vm, js_typed_array *array)
{
    return js_species_of(vm, &array->object);
}

js_typed_array *js_typed_array_derive(js_vm *vm, js_typed_array *original, uint64_t length)
{
    js_value species = species_of(vm, original);
    if (js_is_undefined(species))
        return allocate(vm, kind_of(original), prototype_of_kind(vm, kind_of(original)), length);
    return construct_with_length(vm, species, length);
}

static js_value typed_from(js_vm *vm, const js_arguments *arguments)
{
    if (!js_is_constructor(arguments->this_value))
        js_throw_wrong_this(vm, arguments, "a constructor");
    js_value mapper = js_optional_function_argument(vm, arguments, 1);
    js_array_like source = list_source(vm, js_argument(arguments, 0));
    js_typed_array *array = construct_with_length(vm, arguments->this_value, source.length);
    for (uint32_t i = 0; i < source.length; i++) {
        js_value value = js_element(vm, source.object, i);
        if (!js_is_undefined(mapper))
            value = js_call(vm, mapper, js_argument(arguments, 2),
                            (js_value[]){value, js_integer(i)}, 2);
        store(vm, array, i, value);
    }
    return js_object_value(&array->object);
}

static js_value typed_of(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = construct_with_length(vm, arguments->this_value, arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++)
        store(vm, array, i, arguments->values[i]);
    return js_object_value(&array->object);
}

static js_value typed_buffer(js_vm *vm, const js_arguments *arguments)
{
    return js_object_value(&js_this_typed_array(vm, arguments)->buffer->object);
}

static js_value typed_byte_length(js_vm *vm, const js_arguments *arguments)
{
    const js_typed_array *array = js_this_typed_array(vm, arguments);
    return js_integer((int64_t)size_of(array, array->length));
}

static js_value typed_byte_offset(js_vm *vm, const js_arguments *arguments)
{
    return js_integer(offset_of(js_this_typed_array(vm, arguments)));
}

static js_value typed_length(js_vm *vm, const js_arguments *arguments)
{
    return js_integer(js_this_typed_array(vm, arguments)->length);
}

static js_value typed_tag(js_vm *vm, const js_arguments *arguments)
{
    const js_typed_array *array = as_typed_array(arguments->this_value);
    return array ? js_text_value(vm, names[rank_of(kind_of(array))]) : JS_UNDEFINED;
}

static js_value typed_copy_within(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    uint64_t to = js_relative_index(vm, js_argument(arguments, 0), array->length, 0);
    js_range from = js_range_arguments(vm, arguments, 1, array->length);
    copy_typed(vm, array, to, array, from.start, MIN(from.count, array->length - to));
    return arguments->this_value;
}

/* Stores one element, and doubles what is filled. */
static js_value typed_fill(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    js_value number = js_double(js_number_argument(vm, arguments, 0));
    js_range range = js_range_arguments(vm, arguments, 1, array->length);
    if (range.count > 0)
        store(vm, array, range.start, number);
    for (uint64_t filled = 1; filled < range.count; filled *= 2)
        copy_typed(vm, array, range.start + filled, array, range.start,
                   MIN(filled, range.count - filled));
    return arguments->this_value;
}

static js_value typed_reverse(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    size_t size = size_of(array, 1);
    for (size_t low = 0; low < array->length / 2; low++) {
        js_poll(vm);
        for (size_t i = 0; i < size; i++)
            SWAP(array->bytes[low * size + i], array->bytes[(array->length - 1 - low) * size + i]);
    }
    return arguments->this_value;
}

static js_value typed_set(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    double offset = js_to_integer(vm, js_argument(arguments, 1));
    if (offset < 0)
        js_throw_range_error(vm, "the offset of `set` cannot be negative");
    js_array_like source = to_array_like(vm, js_argument(arguments, 0));
    if (offset + (double)source.length > array->length)
        js_throw_range_error(vm, "the source does not fit the array's %u elements", array->length);
    copy_array_like(vm, array, (uint64_t)offset, source);
    return JS_UNDEFINED;
}

static js_value typed_slice(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    js_range range = js_range_arguments(vm, arguments, 0, array->length);
    js_typed_array *slice = js_typed_array_derive(vm, array, range.count);
    copy_typed(vm, slice, 0, array, range.start, range.count);
    return js_object_value(&slice->object);
}

static js_value typed_sort(js_vm *vm, const js_arguments *arguments)
{
    js_value comparator = js_optional_function_argument(vm, arguments, 0);
    js_typed_array *array = js_this_typed_array(vm, arguments);
    if (js_is_undefined(comparator)) {
        js_sort_numbers(vm, array);
        return arguments->this_value;
    }
    js_value *values = js_allocate_values(vm, array->length);
    for (uint32_t i = 0; i < array->length; i++)
        values[i] = js_element_load(kind_of(array), array->bytes, i);
    const js_value *sorted = js_sort(vm, values, array->length, comparator);
    for (uint32_t i = 0; i < array->length; i++)
        store(vm, array, i, sorted[i]);
    return arguments->this_value;
}

static js_value typed_subarray(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_this_typed_array(vm, arguments);
    js_range range = js_range_arguments(vm, arguments, 0, array->length);
    uint32_t offset = offset_of(array) + (uint32_t)size_of(array, range.start);
    js_value species = species_of(vm, array);
    js_kind kind = kind_of(array);
    if (js_is_undefined(species))
        return js_object_value(&js_typed_array_new(vm, kind, prototype_of_kind(vm, kind),
                                                   array->buffer, offset, (uint32_t)range.count)
                                    ->object);
    js_value values[] = {js_object_value(&array->buffer->object), js_integer(offset),
                         js_integer((int64_t)range.count)};
    return js_object_value(&construct(vm, species, values, COUNT_OF(values))->object);
}

static const js_native_entry functions[] = {
    METHOD("from", typed_from, 1),
    METHOD("of", typed_of, 0),
};

static const js_native_entry methods[] = {
    GETTER("buffer", typed_buffer, 0),
    GETTER("byteLength", typed_byte_length, 0),
    GETTER("byteOffset", typed_byte_offset, 0),
    METHOD("copyWithin", typed_copy_within, 2),
    METHOD("fill", typed_fill, 1),
    GETTER("length", typed_length, 0),
    METHOD("reverse", typed_reverse, 0),
    METHOD("set", typed_set, 1),
    METHOD("slice", typed_slice, 2),
    METHOD("sort", typed_sort, 1),
    METHOD("subarray", typed_subarray, 2),
    GETTER("[Symbol.toStringTag]", typed_tag, 0),
};

void js_install_typed_arrays(js_vm *vm)
{
    static const js_native_entry entry = {"TypedArray", abstract_construct, 0, 0, JS_CONSTRUCTOR};
    js_object *parent = vm->intrinsics[JS_TYPED_ARRAY_CONSTRUCTOR] =
        &js_native_new(vm, &entry)->object;
    js_object *common = js_object_new(vm);
    js_link_constructor(vm, parent, common);
    DEFINE_NATIVES(vm, parent, functions);
    DEFINE_NATIVES(vm, common, methods);
    js_define_array_like_methods(vm, common, true);
    js_define(vm, common, vm->names.toString, js_object_value(vm->intrinsics[JS_ARRAY_TO_STRING]),
              JS_HIDDEN);
    js_define_species(vm, parent);
    js_descriptor length;
    js_get_own_property(vm, common, vm->names.length, &length);
    vm->intrinsics[JS_TYPED_LENGTH_GETTER] = js_as_object(length.getter);

    for (js_kind kind = JS_KIND_INT8_ARRAY; js_kind_is_typed_array(kind); kind++) {
        js_object *prototype = js_object_with_prototype(vm, common);
        vm->intrinsics[JS_FIRST_TYPED_ARRAY_PROTOTYPE + rank_of(kind)] = prototype;
        js_object *constructor = js_define_constructor(vm, names[rank_of(kind)], typed_construct, 3,
                                                       (int32_t)kind, prototype);
        js_set_prototype(vm, constructor, parent, JS_OR_THROW);
        js_constant size = {"BYTES_PER_ELEMENT", js_element_size(kind)};
        js_define_constants(vm, constructor, &size, 1);
        js_define_constants(vm, prototype, &size, 1);
    }
}
