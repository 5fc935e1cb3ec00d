/* Making typed arrays: the twelve constructors, their common parent, and species. */
#include "js/builtins/typed_array.h"

#include "js/builtins/array_like.h"

static const char *const names[] = {
    "Int8Array",    "Uint8Array",   "Uint8ClampedArray", "Int16Array",
    "Uint16Array",  "Int32Array",   "Uint32Array",       "Float32Array",
    "Float64Array", "Float16Array", "BigInt64Array",     "BigUint64Array",
};

const char *js_typed_array_name(js_kind kind)
{
    return names[kind - JS_KIND_INT8_ARRAY];
}

static js_kind kind_of(const js_typed_array *array)
{
    return js_kind_of(&array->object);
}

static uint32_t prototype_intrinsic(js_kind kind)
{
    return JS_FIRST_TYPED_ARRAY_PROTOTYPE + kind - JS_KIND_INT8_ARRAY;
}

void js_require_in_bounds(js_vm *vm, const js_view *view)
{
    if (js_is_out_of_bounds(view))
        js_throw_type_error(vm, view->buffer->is_detached
                                    ? "the buffer is detached"
                                    : "the buffer has become too short for its view");
}

js_typed_array *js_this_typed_array(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = js_as_typed_array(arguments->this_value);
    if (!array)
        js_throw_wrong_this(vm, arguments, "a typed array");
    js_require_in_bounds(vm, &array->view);
    return array;
}

static js_typed_array *allocate(js_vm *vm, js_kind kind, js_object *prototype, uint64_t length)
{
    js_array_buffer *buffer = js_array_buffer_new(vm, vm->intrinsics[JS_ARRAY_BUFFER_PROTOTYPE],
                                                  length * js_element_size(kind));
    return js_typed_array_new(vm, kind, prototype, (js_view){buffer, 0, buffer->size});
}

js_typed_array *js_allocate_typed_array(js_vm *vm, js_kind kind, uint64_t length)
{
    js_need_part(vm, JS_PART_BUFFERS);
    return allocate(vm, kind, vm->intrinsics[prototype_intrinsic(kind)], length);
}

js_typed_array *js_view_as_typed_array(js_vm *vm, js_kind kind, js_view view)
{
    js_need_part(vm, JS_PART_BUFFERS);
    return js_typed_array_new(vm, kind, vm->intrinsics[prototype_intrinsic(kind)], view);
}

static void require_same_content(js_vm *vm, const js_typed_array *a, const js_typed_array *b)
{
    if (js_kind_holds_bigints(kind_of(a)) != js_kind_holds_bigints(kind_of(b)))
        js_throw_type_error(vm, "cannot mix a %s and a %s", js_typed_array_name(kind_of(a)),
                            js_typed_array_name(kind_of(b)));
}

void js_copy_typed(js_vm *vm, js_typed_array *target, uint64_t to, const js_typed_array *source,
                   uint64_t from, uint64_t count)
{
    require_same_content(vm, target, source);
    if (count == 0)
        return;
    assert(to + count <= js_typed_length(target) && from + count <= js_typed_length(source));
    js_kind kind = kind_of(source);
    size_t size = count * js_element_size(kind);
    const uint8_t *bytes = js_typed_bytes(source) + from * js_element_size(kind);
    uint8_t *place = js_typed_bytes(target) + to * js_element_size(kind_of(target));
    if (kind_of(target) == kind || js_kind_holds_bigints(kind)) {
        memmove(place, bytes, size);
        return;
    }
    if (target->view.buffer == source->view.buffer)
        bytes = memcpy(js_allocate_bytes(vm, size), bytes, size);
    for (uint32_t i = 0; i < count; i++) {
        js_poll(vm);
        js_element_store(kind_of(target), place, i, js_element_load(vm, kind, bytes, i));
    }
}

/* The values of an iterable, or else the object itself. */
static js_array_like list_source(js_vm *vm, js_value source)
{
    js_value method = js_get_method(vm, source, vm->symbols.iterator);
    if (js_is_undefined(method))
        return js_to_array_like(vm, source);
    js_iterator iterator = js_iterator_open_with(vm, source, method);
    js_object *values = js_array_new(vm);
    js_iterator_drain(vm, &iterator, values);
    return (js_array_like){values, values->array_length};
}

static js_view view_arguments(js_vm *vm, const js_arguments *arguments)
{
    js_array_buffer *buffer = js_as_buffer(arguments->values[0]);
    const char *name = js_typed_array_name((js_kind)arguments->variant);
    uint32_t element_size = js_element_size((js_kind)arguments->variant);
    uint64_t offset = js_to_index(vm, js_argument(arguments, 1));
    if (offset % element_size)
        js_throw_range_error(vm, "the offset of a %s must be a multiple of %u", name, element_size);
    js_value length = js_argument(arguments, 2);
    bool tracks = js_is_undefined(length) && buffer->max_size != NO_INDEX;
    uint64_t end =
        js_is_undefined(length) ? buffer->size : offset + js_to_index(vm, length) * element_size;
    js_require_in_bounds(vm, &(js_view){buffer, 0, 0});
    if (end % element_size && !tracks)
        js_throw_range_error(vm, "the size of a %s must be a multiple of %u", name, element_size);
    if (offset > end || end > buffer->size)
        js_throw_range_error(vm, "the %s does not fit the buffer's %u bytes", name, buffer->size);
    return (js_view){buffer, (uint32_t)offset, tracks ? NO_INDEX : (uint32_t)(end - offset)};
}

/* The variant is the kind. */
static js_value typed_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    js_kind kind = (js_kind)arguments->variant;
    js_value first = js_argument(arguments, 0);
    uint64_t length = js_is_object(first) ? 0 : js_to_index(vm, first);
    js_object *prototype = js_new_prototype(vm, arguments, prototype_intrinsic(kind));
    const js_typed_array *model = js_as_typed_array(first);
    js_typed_array *array;
    if (!js_is_object(first)) {
        array = allocate(vm, kind, prototype, length);
    } else if (js_as_buffer(first)) {
        array = js_typed_array_new(vm, kind, prototype, view_arguments(vm, arguments));
    } else if (model) {
        js_require_in_bounds(vm, &model->view);
        array = allocate(vm, kind, prototype, js_typed_length(model));
        js_copy_typed(vm, array, 0, model, 0, js_typed_length(model));
    } else {
        js_array_like source = list_source(vm, first);
        array = allocate(vm, kind, prototype, source.length);
        for (uint64_t i = 0; i < source.length; i++)
            js_typed_set(vm, array, i, js_element(vm, source.object, i));
    }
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
        js_as_typed_array(js_object_value(js_construct(vm, constructor, values, count, NULL)));
    if (!array)
        js_throw_type_error(vm, "the constructor did not make a typed array");
    js_require_in_bounds(vm, &array->view);
    return array;
}

static js_typed_array *construct_with_length(js_vm *vm, js_value constructor, uint64_t length)
{
    js_typed_array *array =
        construct(vm, constructor, (js_value[]){js_integer((int64_t)length)}, 1);
    if (js_typed_length(array) < length)
        js_throw_type_error(vm, "the constructor made too short a typed array");
    return array;
}

static js_value species_of(js_vm *vm, js_typed_array *array)
{
    js_value species = js_species_of(vm, &array->object);
    uint32_t usual = JS_FIRST_TYPED_ARRAY_CONSTRUCTOR + kind_of(array) - JS_KIND_INT8_ARRAY;
    return js_is_undefined(species) ? js_object_value(vm->intrinsics[usual]) : species;
}

js_typed_array *js_typed_array_derive(js_vm *vm, js_typed_array *original, uint64_t length)
{
    js_typed_array *array = construct_with_length(vm, species_of(vm, original), length);
    require_same_content(vm, original, array);
    return array;
}

js_typed_array *js_typed_array_derive_view(js_vm *vm, js_typed_array *original, js_view view)
{
    js_value values[] = {js_object_value(&view.buffer->object), js_integer(view.offset),
                         js_integer(view.size / js_element_size(kind_of(original)))};
    js_typed_array *array =
        construct(vm, species_of(vm, original), values, view.size == NO_INDEX ? 2 : 3);
    require_same_content(vm, original, array);
    return array;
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
        js_typed_set(vm, array, i, value);
    }
    return js_object_value(&array->object);
}

static js_value typed_of(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *array = construct_with_length(vm, arguments->this_value, arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++)
        js_typed_set(vm, array, i, arguments->values[i]);
    return js_object_value(&array->object);
}

static const js_native_entry functions[] = {
    METHOD("from", typed_from, 1),
    METHOD("of", typed_of, 0),
};

void js_install_typed_arrays(js_vm *vm)
{
    static const js_native_entry entry = {"TypedArray", abstract_construct, 0, 0, JS_CONSTRUCTOR};
    js_object *parent = &js_native_new(vm, &entry)->object;
    js_object *common = js_object_new(vm);
    js_link_constructor(vm, parent, common);
    DEFINE_NATIVES(vm, parent, functions);
    js_define_species(vm, parent);
    js_define_typed_array_methods(vm, common);

    for (js_kind kind = JS_KIND_INT8_ARRAY; js_kind_is_typed_array(kind); kind++) {
        js_object *prototype = js_object_with_prototype(vm, common);
        vm->intrinsics[prototype_intrinsic(kind)] = prototype;
        js_object *constructor = js_define_constructor(
            vm, js_typed_array_name(kind), typed_construct, 3, (int32_t)kind, prototype);
        vm->intrinsics[JS_FIRST_TYPED_ARRAY_CONSTRUCTOR + kind - JS_KIND_INT8_ARRAY] = constructor;
        js_set_prototype(vm, constructor, parent, JS_OR_THROW);
        js_constant size = {"BYTES_PER_ELEMENT", js_element_size(kind)};
        js_define_constants(vm, constructor, &size, 1);
        js_define_constants(vm, prototype, &size, 1);
    }
}
