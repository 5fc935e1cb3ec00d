/* ArrayBuffer and DataView. */
#include "js/builtins/builtins.h"

typedef struct data_view {
    js_instance instance;
    js_array_buffer *buffer;
    uint32_t offset;
    uint32_t size;
} data_view;

static void mark_view(js_vm *vm, js_object *object)
{
    js_mark_cell(vm, ((data_view *)object)->buffer);
}

static const js_class view_class = {"DataView", sizeof(data_view), mark_view, NULL};

static js_value buffer_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    uint64_t size = js_to_index(vm, js_argument(arguments, 0));
    js_object *prototype = js_new_prototype(vm, arguments, JS_ARRAY_BUFFER_PROTOTYPE);
    return js_object_value(&js_array_buffer_new(vm, prototype, size)->object);
}

static js_value buffer_is_view(js_vm *vm, const js_arguments *arguments)
{
    (void)vm;
    js_value value = js_argument(arguments, 0);
    return js_boolean(
        js_has_class(value, &view_class) ||
        (js_is_object(value) && js_kind_is_typed_array(js_kind_of(js_as_object(value)))));
}

static js_array_buffer *this_buffer(js_vm *vm, const js_arguments *arguments)
{
    if (!js_has_kind(arguments->this_value, JS_KIND_ARRAY_BUFFER))
        js_throw_wrong_this(vm, arguments, "an ArrayBuffer");
    return (js_array_buffer *)js_as_object(arguments->this_value);
}

static js_value buffer_byte_length(js_vm *vm, const js_arguments *arguments)
{
    return js_integer(this_buffer(vm, arguments)->size);
}

static js_array_buffer *derive_buffer(js_vm *vm, js_array_buffer *original, uint64_t size)
{
    js_value species = js_species_of(vm, &original->object);
    if (js_is_undefined(species))
        return js_array_buffer_new(vm, vm->intrinsics[JS_ARRAY_BUFFER_PROTOTYPE], size);
    js_object *made = js_construct(vm, species, (js_value[]){js_integer((int64_t)size)}, 1, NULL);
    if (js_kind_of(made) != JS_KIND_ARRAY_BUFFER || made == &original->object ||
        ((js_array_buffer *)made)->size < size)
        js_throw_type_error(vm, "the constructor did not make a new ArrayBuffer of that size");
    return (js_array_buffer *)made;
}

static js_value buffer_slice(js_vm *vm, const js_arguments *arguments)
{
    js_array_buffer *buffer = this_buffer(vm, arguments);
    js_range range = js_range_arguments(vm, arguments, 0, buffer->size);
    js_array_buffer *slice = derive_buffer(vm, buffer, range.count);
    memcpy(slice->bytes, buffer->bytes + range.start, range.count);
    return js_object_value(&slice->object);
}

static const js_native_entry buffer_functions[] = {METHOD("isView", buffer_is_view, 1)};

static const js_native_entry buffer_methods[] = {
    GETTER("byteLength", buffer_byte_length, 0),
    METHOD("slice", buffer_slice, 2),
};

void js_install_array_buffer(js_vm *vm)
{
    js_object *prototype = js_new_intrinsic(vm, JS_ARRAY_BUFFER_PROTOTYPE);
    js_object *constructor =
        js_define_constructor(vm, "ArrayBuffer", buffer_construct, 1, 0, prototype);
    vm->intrinsics[JS_ARRAY_BUFFER_CONSTRUCTOR] = constructor;
    DEFINE_NATIVES(vm, constructor, buffer_functions);
    js_define_species(vm, constructor);
    DEFINE_NATIVES(vm, prototype, buffer_methods);
    js_define_tag(vm, prototype, "ArrayBuffer");
}

static js_value view_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    js_value first = js_argument(arguments, 0);
    if (!js_has_kind(first, JS_KIND_ARRAY_BUFFER))
        js_throw_type_error(vm, "DataView needs an ArrayBuffer, not %s", js_describe(vm, first));
    js_array_buffer *buffer = (js_array_buffer *)js_as_object(first);
    uint64_t offset = js_to_index(vm, js_argument(arguments, 1));
    if (offset > buffer->size)
        js_throw_range_error(vm, "the view starts past the buffer's %u bytes", buffer->size);
    js_value wanted = js_argument(arguments, 2);
    uint64_t size = js_is_undefined(wanted) ? buffer->size - offset : js_to_index(vm, wanted);
    if (offset + size > buffer->size)
        js_throw_range_error(vm, "the view ends past the buffer's %u bytes", buffer->size);

    data_view *view = (data_view *)js_instance_new(
        vm, &view_class, js_new_prototype(vm, arguments, JS_DATA_VIEW_PROTOTYPE));
    view->buffer = buffer;
    view->offset = (uint32_t)offset;
    view->size = (uint32_t)size;
    return js_object_value(&view->instance.object);
}

static data_view *this_view(js_vm *vm, const js_arguments *arguments)
{
    return (data_view *)js_this_instance(vm, arguments, &view_class);
}

static js_value view_buffer(js_vm *vm, const js_arguments *arguments)
{
    return js_object_value(&this_view(vm, arguments)->buffer->object);
}

static js_value view_byte_length(js_vm *vm, const js_arguments *arguments)
{
    return js_integer(this_view(vm, arguments)->size);
}

static js_value view_byte_offset(js_vm *vm, const js_arguments *arguments)
{
    return js_integer(this_view(vm, arguments)->offset);
}

static uint8_t *locate(js_vm *vm, const data_view *view, uint64_t offset, uint32_t size)
{
    if (offset + size > view->size)
        js_throw_range_error(vm, "the access ends past the view's %u bytes", view->size);
    return view->buffer->bytes + view->offset + offset;
}

/* Between the machine's order, which is little-endian, and the one asked for. */
static void copy_in_order(uint8_t *to, const uint8_t *from, uint32_t size,
                          js_value is_little_endian)
{
    bool keeps_order = js_to_boolean(is_little_endian);
    for (uint32_t i = 0; i < size; i++)
        to[i] = from[keeps_order ? i : size - 1 - i];
}

/* The variant of these two is the kind of the typed array with such elements. */
static js_value view_get(js_vm *vm, const js_arguments *arguments)
{
    const data_view *view = this_view(vm, arguments);
    uint64_t offset = js_to_index(vm, js_argument(arguments, 0));
    uint32_t size = js_element_size((js_kind)arguments->variant);
    uint8_t bytes[sizeof(double)];
    copy_in_order(bytes, locate(vm, view, offset, size), size, js_argument(arguments, 1));
    return js_element_load((js_kind)arguments->variant, bytes, 0);
}

static js_value view_set(js_vm *vm, const js_arguments *arguments)
{
    const data_view *view = this_view(vm, arguments);
    uint64_t offset = js_to_index(vm, js_argument(arguments, 0));
    uint32_t size = js_element_size((js_kind)arguments->variant);
    uint8_t bytes[sizeof(double)];
    js_element_store((js_kind)arguments->variant, bytes, 0, js_number_argument(vm, arguments, 1));
    copy_in_order(locate(vm, view, offset, size), bytes, size, js_argument(arguments, 2));
    return JS_UNDEFINED;
}

#define ACCESSORS(name, kind) \
    VARIANT("get" name, view_get, 1, kind), VARIANT("set" name, view_set, 2, kind)

static const js_native_entry view_methods[] = {
    GETTER("buffer", view_buffer, 0),
    GETTER("byteLength", view_byte_length, 0),
    GETTER("byteOffset", view_byte_offset, 0),
    ACCESSORS("Int8", JS_KIND_INT8_ARRAY),
    ACCESSORS("Uint8", JS_KIND_UINT8_ARRAY),
    ACCESSORS("Int16", JS_KIND_INT16_ARRAY),
    ACCESSORS("Uint16", JS_KIND_UINT16_ARRAY),
    ACCESSORS("Int32", JS_KIND_INT32_ARRAY),
    ACCESSORS("Uint32", JS_KIND_UINT32_ARRAY),
    ACCESSORS("Float32", JS_KIND_FLOAT32_ARRAY),
    ACCESSORS("Float64", JS_KIND_FLOAT64_ARRAY),
};

void js_install_data_view(js_vm *vm)
{
    js_object *prototype = js_new_intrinsic(vm, JS_DATA_VIEW_PROTOTYPE);
    js_define_constructor(vm, view_class.name, view_construct, 1, 0, prototype);
    DEFINE_NATIVES(vm, prototype, view_methods);
    js_define_tag(vm, prototype, view_class.name);
}
