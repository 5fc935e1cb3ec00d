/* ArrayBuffer and SharedArrayBuffer. An engine has one thread, so the second differs only in what
 * may be done to it: it can grow, but neither shrink nor be detached. */
#include "js/builtins/typed_array.h"

/* The low bit of every variant. */
enum { PLAIN, SHARED, KEEPS_MAX_SIZE };

static const char *const names[] = {"ArrayBuffer", "SharedArrayBuffer"};

static uint32_t family_of(const js_arguments *arguments)
{
    return arguments->variant & SHARED;
}

static js_array_buffer *this_buffer(js_vm *vm, const js_arguments *arguments)
{
    js_array_buffer *buffer = js_as_buffer(arguments->this_value);
    if (!buffer || buffer->is_shared != family_of(arguments))
        js_throw_wrong_this(vm, arguments,
                            family_of(arguments) ? "a SharedArrayBuffer" : "an ArrayBuffer");
    return buffer;
}

static void require_attached(js_vm *vm, js_array_buffer *buffer)
{
    js_require_in_bounds(vm, &(js_view){buffer, 0, 0});
}

static void require_within_max(js_vm *vm, uint64_t size, uint64_t max_size)
{
    if (size > max_size)
        js_throw_range_error(vm, "the size of a buffer cannot pass its maxByteLength");
}

static js_value buffer_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    uint64_t size = js_to_index(vm, js_argument(arguments, 0));
    js_value options = js_argument(arguments, 1);
    js_value max = js_is_object(options) ? js_get_named(vm, js_as_object(options), "maxByteLength")
                                         : JS_UNDEFINED;
    uint64_t max_size = js_is_undefined(max) ? size : js_to_index(vm, max);
    require_within_max(vm, size, max_size);
    js_object *prototype =
        js_new_prototype(vm, arguments, JS_ARRAY_BUFFER_PROTOTYPE + family_of(arguments));
    if (max_size > JS_MAX_BUFFER_SIZE)
        js_throw_range_error(vm, "invalid array buffer length");
    js_array_buffer *buffer = js_array_buffer_new(vm, prototype, size);
    buffer->max_size = js_is_undefined(max) ? NO_INDEX : (uint32_t)max_size;
    buffer->is_shared = family_of(arguments);
    return js_object_value(&buffer->object);
}

static js_value buffer_is_view(js_vm *vm, const js_arguments *arguments)
{
    (void)vm;
    return js_boolean(js_view_of(js_argument(arguments, 0)) != NULL);
}

static js_value buffer_byte_length(js_vm *vm, const js_arguments *arguments)
{
    return js_integer(this_buffer(vm, arguments)->size);
}

static js_value buffer_max_byte_length(js_vm *vm, const js_arguments *arguments)
{
    const js_array_buffer *buffer = this_buffer(vm, arguments);
    return js_integer(buffer->is_detached || buffer->max_size == NO_INDEX ? buffer->size
                                                                          : buffer->max_size);
}

static js_value buffer_is_resizable(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(this_buffer(vm, arguments)->max_size != NO_INDEX);
}

static js_value buffer_is_detached(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(this_buffer(vm, arguments)->is_detached);
}

static js_value buffer_resize(js_vm *vm, const js_arguments *arguments)
{
    js_array_buffer *buffer = this_buffer(vm, arguments);
    if (buffer->max_size == NO_INDEX)
        js_throw_type_error(vm, "%s needs a buffer that has a maxByteLength",
                            js_callee_name(vm, arguments));
    uint64_t size = js_to_index(vm, js_argument(arguments, 0));
    require_attached(vm, buffer);
    require_within_max(vm, size, buffer->max_size);
    if (buffer->is_shared && size < buffer->size)
        js_throw_range_error(vm, "a SharedArrayBuffer cannot shrink");
    js_resize_buffer(vm, buffer, (uint32_t)size);
    return JS_UNDEFINED;
}

static js_value buffer_transfer(js_vm *vm, const js_arguments *arguments)
{
    js_array_buffer *buffer = this_buffer(vm, arguments);
    js_value wanted = js_argument(arguments, 0);
    uint64_t size = js_is_undefined(wanted) ? buffer->size : js_to_index(vm, wanted);
    require_attached(vm, buffer);
    uint32_t max_size = arguments->variant & KEEPS_MAX_SIZE ? buffer->max_size : NO_INDEX;
    if (max_size != NO_INDEX)
        require_within_max(vm, size, max_size);
    js_array_buffer *heir =
        js_transfer_buffer(vm, buffer, vm->intrinsics[JS_ARRAY_BUFFER_PROTOTYPE], size);
    heir->max_size = max_size;
    return js_object_value(&heir->object);
}

static js_array_buffer *derive_buffer(js_vm *vm, js_array_buffer *original, uint64_t size)
{
    js_value species = js_species_of(vm, &original->object);
    if (js_is_undefined(species))
        species =
            js_object_value(vm->intrinsics[JS_ARRAY_BUFFER_CONSTRUCTOR + original->is_shared]);
    js_array_buffer *made = js_as_buffer(js_object_value(
        js_construct(vm, species, (js_value[]){js_integer((int64_t)size)}, 1, NULL)));
    if (!made || made->is_shared != original->is_shared || made->is_detached || made == original ||
        made->size < size)
        js_throw_type_error(vm, "the constructor did not make a new %s of that size",
                            names[original->is_shared]);
    return made;
}

static js_value buffer_slice(js_vm *vm, const js_arguments *arguments)
{
    js_array_buffer *buffer = this_buffer(vm, arguments);
    require_attached(vm, buffer);
    js_range range = js_range_arguments(vm, arguments, 0, buffer->size);
    js_array_buffer *slice = derive_buffer(vm, buffer, range.count);
    require_attached(vm, buffer);
    if (range.start < buffer->size && range.count > 0)
        memcpy(slice->bytes, buffer->bytes + range.start,
               MIN(range.count, buffer->size - range.start));
    return js_object_value(&slice->object);
}

static js_object *install_family(js_vm *vm, int32_t family)
{
    const js_native_entry methods[] = {
        GETTER("byteLength", buffer_byte_length, family),
        GETTER("maxByteLength", buffer_max_byte_length, family),
        GETTER(family == SHARED ? "growable" : "resizable", buffer_is_resizable, family),
        VARIANT(family == SHARED ? "grow" : "resize", buffer_resize, 1, family),
        VARIANT("slice", buffer_slice, 2, family),
    };
    js_object *prototype = js_new_intrinsic(vm, JS_ARRAY_BUFFER_PROTOTYPE + (uint32_t)family);
    js_object *constructor =
        js_define_constructor(vm, names[family], buffer_construct, 1, family, prototype);
    vm->intrinsics[JS_ARRAY_BUFFER_CONSTRUCTOR + family] = constructor;
    js_define_species(vm, constructor);
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_tag(vm, prototype, names[family]);
    return constructor;
}

void js_install_array_buffer(js_vm *vm)
{
    static const js_native_entry functions[] = {METHOD("isView", buffer_is_view, 1)};
    static const js_native_entry methods[] = {
        GETTER("detached", buffer_is_detached, PLAIN),
        VARIANT("transfer", buffer_transfer, 0, PLAIN | KEEPS_MAX_SIZE),
        VARIANT("transferToFixedLength", buffer_transfer, 0, PLAIN),
    };
    DEFINE_NATIVES(vm, install_family(vm, PLAIN), functions);
    DEFINE_NATIVES(vm, vm->intrinsics[JS_ARRAY_BUFFER_PROTOTYPE], methods);
    install_family(vm, SHARED);
}
