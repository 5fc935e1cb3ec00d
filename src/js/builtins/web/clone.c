/* structuredClone: a deep copy that keeps cycles and sharing. An object is entered among the copies
 * as soon as it is made, and filled afterwards. */
#include "js/builtins/collection.h"
#include "js/builtins/date.h"
#include "js/builtins/regexp.h"
#include "js/builtins/typed_array.h"
#include "js/builtins/web/web.h"
#include "js/objects/property.h"

#include <stdio.h>

static _Noreturn void refuse(js_vm *vm, js_value value, const char *verb)
{
    enum { DATA_CLONE_CODE = 25, MESSAGE_SIZE = 256 };
    char message[MESSAGE_SIZE];
    bool has_class = js_has_kind(value, JS_KIND_INSTANCE) || js_has_kind(value, JS_KIND_EXOTIC);
    snprintf(message, sizeof message, "%s%s cannot be %s", has_class ? "this " : "",
             has_class ? ((js_instance *)js_as_object(value))->class->name : js_describe(vm, value),
             verb);
    js_throw_web_error(vm, "DataCloneError", DATA_CLONE_CODE, message);
}

static js_value copy_value(js_vm *vm, js_ordered_table *copies, js_value value);

static js_object *copy_buffer(js_vm *vm, js_array_buffer *buffer)
{
    if (buffer->is_shared)
        return &buffer->object;
    if (buffer->is_detached)
        refuse(vm, js_object_value(&buffer->object), "cloned, since it is detached");
    js_array_buffer *copy =
        js_array_buffer_new(vm, vm->intrinsics[JS_ARRAY_BUFFER_PROTOTYPE], buffer->size);
    memcpy(copy->bytes, buffer->bytes, buffer->size);
    copy->max_size = buffer->max_size;
    return &copy->object;
}

static js_object *copy_view(js_vm *vm, js_ordered_table *copies, js_value value)
{
    js_view view = *js_view_of(value);
    if (js_is_out_of_bounds(&view))
        refuse(vm, value, "cloned, since it lies outside its buffer");
    view.buffer = js_as_buffer(copy_value(vm, copies, js_object_value(&view.buffer->object)));
    if (js_as_typed_array(value))
        return &js_view_as_typed_array(vm, js_kind_of(js_as_object(value)), view)->object;
    return js_as_object(js_data_view_new(vm, vm->intrinsics[JS_DATA_VIEW_PROTOTYPE], view));
}

static js_object *copy_error(js_vm *vm, js_object *error)
{
    js_value name = js_get(vm, error, vm->names.name);
    js_error_type type = JS_URI_ERROR;
    while (type > JS_ERROR && !js_strictly_equal(vm, name, js_text_value(vm, js_error_name(type))))
        type--;
    js_descriptor message;
    bool has_message = js_get_own_property(vm, error, vm->names.message, &message) &&
                       !js_descriptor_is_accessor(&message);
    return js_error_new(vm, vm->intrinsics[JS_ERROR_PROTOTYPE + type],
                        has_message ? js_to_string(vm, message.value) : NULL);
}

/* An object of the same sort, without what may lead back to it. */
static js_object *copy_shell(js_vm *vm, js_ordered_table *copies, js_value value)
{
    js_object *object = js_as_object(value);
    js_kind kind = js_kind_of(object);
    if (kind == JS_KIND_OBJECT)
        return js_object_new(vm);
    if (kind == JS_KIND_ARRAY)
        return js_array_with_length(vm, vm->intrinsics[JS_ARRAY_PROTOTYPE], object->array_length);
    if (kind == JS_KIND_ERROR)
        return copy_error(vm, object);
    if (kind >= JS_KIND_BOOLEAN_WRAPPER && kind < JS_KIND_SYMBOL_WRAPPER)
        return js_to_object(vm, ((js_wrapper *)object)->primitive);
    if (js_as_buffer(value))
        return copy_buffer(vm, js_as_buffer(value));
    if (js_view_of(value))
        return copy_view(vm, copies, value);
    if (js_family_of(value) <= JS_SET)
        return &js_collection_new(vm, js_family_of(value))->instance.object;
    const js_regexp *regexp = js_as_regexp(value);
    if (regexp)
        return &js_regexp_new(vm, vm->intrinsics[JS_REGEXP_PROTOTYPE], regexp->source,
                              regexp->flags)
                    ->instance.object;
    if (!js_has_class(value, &js_date_class))
        refuse(vm, value, "cloned");
    js_object *date = js_instance_new(vm, &js_date_class, vm->intrinsics[JS_DATE_PROTOTYPE]);
    ((js_date *)date)->time = ((js_date *)object)->time;
    return date;
}

static void copy_property(js_vm *vm, js_ordered_table *copies, js_object *copy, js_object *object,
                          js_key key, uint32_t attributes)
{
    if (js_get_own_property(vm, object, key, NULL))
        js_define(vm, copy, key, copy_value(vm, copies, js_get(vm, object, key)), attributes);
}

/* A getter may change the original, so its entries are listed first. */
static void copy_entries(js_vm *vm, js_ordered_table *copies, js_collection *copy,
                         const js_collection *original)
{
    js_list items = {0};
    js_cursor cursor = {0};
    for (const js_entry *entry; (entry = js_ordered_next(&original->table, &cursor));) {
        js_list_push(vm, &items, entry->key);
        js_list_push(vm, &items, entry->value);
    }
    for (uint32_t i = 0; i < items.count; i += 2) {
        js_value key = copy_value(vm, copies, items.items[i]);
        js_ordered_put(vm, &copy->table, key, copy_value(vm, copies, items.items[i + 1]));
    }
}

static js_value copy_value(js_vm *vm, js_ordered_table *copies, js_value value)
{
    js_poll(vm);
    if (js_is_symbol(value))
        refuse(vm, value, "cloned");
    if (!js_is_object(value))
        return value;
    const js_entry *known = js_ordered_find(vm, copies, value);
    if (known)
        return known->value;
    js_object *object = js_as_object(value);
    js_object *copy = copy_shell(vm, copies, value);
    js_ordered_put(vm, copies, value, js_object_value(copy));

    if (js_kind_of(object) <= JS_KIND_ARRAY) {
        js_key_list keys = js_own_keys(vm, object, JS_STRING_KEYS | JS_ONLY_ENUMERABLE);
        for (uint32_t i = 0; i < keys.count; i++)
            copy_property(vm, copies, copy, object, keys.items[i], JS_PLAIN);
    } else if (js_kind_of(object) == JS_KIND_ERROR) {
        copy_property(vm, copies, copy, object, vm->names.stack, JS_HIDDEN);
        copy_property(vm, copies, copy, object, vm->names.cause, JS_HIDDEN);
    } else if (js_family_of(value) <= JS_SET) {
        copy_entries(vm, copies, (js_collection *)copy, (js_collection *)object);
    }
    return js_object_value(copy);
}

static js_array_buffer *transferable(js_vm *vm, js_value value)
{
    js_array_buffer *buffer = js_as_buffer(value);
    if (!buffer || buffer->is_shared || buffer->is_detached)
        refuse(vm, value, "transferred");
    return buffer;
}

/* A buffer that is transferred is copied like any other, and detached once all has gone well. */
static js_value structured_clone(js_vm *vm, const js_arguments *arguments)
{
    if (arguments->count == 0)
        js_throw_type_error(vm, "structuredClone needs a value");
    js_object *transferred = js_array_new(vm);
    js_value list = js_is_nullish(js_argument(arguments, 1))
                        ? JS_UNDEFINED
                        : js_get_named(vm, js_object_argument(vm, arguments, 1), "transfer");
    if (!js_is_undefined(list)) {
        js_iterator iterator = js_iterator_open(vm, list);
        js_iterator_drain(vm, &iterator, transferred);
    }
    js_ordered_table listed = {0};
    for (uint32_t i = 0; i < transferred->array_length; i++) {
        js_value buffer =
            js_object_value(&transferable(vm, js_get_index(vm, transferred, i))->object);
        if (js_ordered_find(vm, &listed, buffer))
            refuse(vm, buffer, "transferred twice");
        js_ordered_put(vm, &listed, buffer, JS_TRUE);
    }
    js_ordered_table copies = {0};
    js_value copy = copy_value(vm, &copies, arguments->values[0]);
    for (uint32_t i = 0; i < transferred->array_length; i++)
        js_transfer_buffer(vm, transferable(vm, js_get_index(vm, transferred, i)), NULL, 0);
    return copy;
}

void js_install_structured_clone(js_vm *vm)
{
    static const js_native_entry functions[] = {METHOD("structuredClone", structured_clone, 1)};
    DEFINE_NATIVES(vm, vm->intrinsics[JS_GLOBAL_OBJECT], functions);
}
