/* DataView. */
#include "js/builtins/typed_array.h"

typedef struct data_view {
    js_instance instance;
    js_view view;
} data_view;

static void mark_view(js_vm *vm, js_object *object)
{
    js_mark_cell(vm, ((data_view *)object)->view.buffer);
}

static const js_class view_class = {"DataView", sizeof(data_view), mark_view, NULL};

const js_view *js_view_of(js_value value)
{
    if (js_has_class(value, &view_class))
        return &((data_view *)js_as_object(value))->view;
    return js_as_typed_array(value) ? &js_as_typed_array(value)->view : NULL;
}

js_value js_data_view_new(js_vm *vm, js_object *prototype, js_view view)
{
    js_object *object = js_instance_new(vm, &view_class, prototype);
    ((data_view *)object)->view = view;
    return js_object_value(object);
}

static void require_room(js_vm *vm, js_array_buffer *buffer, uint64_t end)
{
    js_require_in_bounds(vm, &(js_view){buffer, 0, 0});
    if (end > buffer->size)
        js_throw_range_error(vm, "the view does not fit the buffer's %u bytes", buffer->size);
}

static js_value view_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    js_array_buffer *buffer = js_as_buffer(js_argument(arguments, 0));
    if (!buffer)
        js_throw_type_error(vm, "DataView needs an ArrayBuffer, not %s",
                            js_describe(vm, js_argument(arguments, 0)));
    uint64_t offset = js_to_index(vm, js_argument(arguments, 1));
    require_room(vm, buffer, offset);
    js_value wanted = js_argument(arguments, 2);
    uint64_t room = buffer->size - offset;
    uint64_t size = js_is_undefined(wanted) ? room : js_to_index(vm, wanted);
    if (size > room)
        js_throw_range_error(vm, "the view does not fit the buffer's %u bytes", buffer->size);
    bool tracks = js_is_undefined(wanted) && buffer->max_size != NO_INDEX;
    js_object *prototype = js_new_prototype(vm, arguments, JS_DATA_VIEW_PROTOTYPE);
    require_room(vm, buffer, offset + (tracks ? 0 : size));
    return js_data_view_new(
        vm, prototype, (js_view){buffer, (uint32_t)offset, tracks ? NO_INDEX : (uint32_t)size});
}

static const js_view *this_view(js_vm *vm, const js_arguments *arguments)
{
    return &((data_view *)js_this_instance(vm, arguments, &view_class))->view;
}

static js_value view_buffer(js_vm *vm, const js_arguments *arguments)
{
    return js_object_value(&this_view(vm, arguments)->buffer->object);
}

enum { SIZE, OFFSET };

static js_value view_measure(js_vm *vm, const js_arguments *arguments)
{
    const js_view *view = this_view(vm, arguments);
    js_require_in_bounds(vm, view);
    return js_integer(arguments->variant == SIZE ? js_view_size(view) : view->offset);
}

static uint8_t *locate(js_vm *vm, const js_view *view, uint64_t offset, uint32_t size)
{
    if (offset + size > js_view_size(view)) {
        js_require_in_bounds(vm, view);
        js_throw_range_error(vm, "the access ends past the view's %u bytes", js_view_size(view));
    }
    return js_view_bytes(view) + offset;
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
    const js_view *view = this_view(vm, arguments);
    uint64_t offset = js_to_index(vm, js_argument(arguments, 0));
    uint32_t size = js_element_size((js_kind)arguments->variant);
    uint8_t bytes[sizeof(double)];
    copy_in_order(bytes, locate(vm, view, offset, size), size, js_argument(arguments, 1));
    return js_element_load(vm, (js_kind)arguments->variant, bytes, 0);
}

static js_value view_set(js_vm *vm, const js_arguments *arguments)
{
    const js_view *view = this_view(vm, arguments);
    js_kind kind = (js_kind)arguments->variant;
    uint64_t offset = js_to_index(vm, js_argument(arguments, 0));
    uint32_t size = js_element_size(kind);
    uint8_t bytes[sizeof(double)];
    js_element_store(kind, bytes, 0, js_to_element(vm, kind, js_argument(arguments, 1)));
    copy_in_order(locate(vm, view, offset, size), bytes, size, js_argument(arguments, 2));
    return JS_UNDEFINED;
}

#define ACCESSORS(name, kind) \
    VARIANT("get" name, view_get, 1, kind), VARIANT("set" name, view_set, 2, kind)

static const js_native_entry methods[] = {
    GETTER("buffer", view_buffer, 0),
    GETTER("byteLength", view_measure, SIZE),
    GETTER("byteOffset", view_measure, OFFSET),
    ACCESSORS("Int8", JS_KIND_INT8_ARRAY),
    ACCESSORS("Uint8", JS_KIND_UINT8_ARRAY),
    ACCESSORS("Int16", JS_KIND_INT16_ARRAY),
    ACCESSORS("Uint16", JS_KIND_UINT16_ARRAY),
    ACCESSORS("Int32", JS_KIND_INT32_ARRAY),
    ACCESSORS("Uint32", JS_KIND_UINT32_ARRAY),
    ACCESSORS("Float16", JS_KIND_FLOAT16_ARRAY),
    ACCESSORS("Float32", JS_KIND_FLOAT32_ARRAY),
    ACCESSORS("Float64", JS_KIND_FLOAT64_ARRAY),
    ACCESSORS("BigInt64", JS_KIND_BIGINT64_ARRAY),
    ACCESSORS("BigUint64", JS_KIND_BIGUINT64_ARRAY),
};

void js_install_data_view(js_vm *vm)
{
    DEFINE_NATIVES(vm, js_define_class(vm, &view_class, view_construct, 1, JS_DATA_VIEW_PROTOTYPE),
                   methods);
}
