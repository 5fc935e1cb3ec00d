/* The methods of arrays that leave `this` alone and return a changed copy, without holes. */
#include "js/builtins/array_like.h"

/* Room for `length` elements, which is checked before any is read. */
static js_object *new_copy(js_vm *vm, uint64_t length)
{
    if (length > UINT32_MAX)
        js_throw_range_error(vm, "an array cannot have more than 2^32 - 1 elements");
    return js_array_with_length(vm, vm->intrinsics[JS_ARRAY_PROTOTYPE], (uint32_t)length);
}

static void copy_range(js_vm *vm, js_object *copy, uint64_t to, js_object *source, uint64_t start,
                       uint64_t end)
{
    for (uint64_t i = start; i < end; i++)
        js_define_index(vm, copy, to++, js_element(vm, source, i));
}

/* With `added` items in the place of the range. */
static js_value copy_replacing(js_vm *vm, js_array_like array, js_range range,
                               const js_value *items, uint32_t added)
{
    js_object *copy = new_copy(vm, array.length - range.count + added);
    copy_range(vm, copy, 0, array.object, 0, range.start);
    for (uint32_t i = 0; i < added; i++)
        js_define_index(vm, copy, range.start + i, items[i]);
    copy_range(vm, copy, range.start + added, array.object, range.start + range.count,
               array.length);
    return js_object_value(copy);
}

static js_value array_to_reversed(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = js_to_array_like(vm, arguments->this_value);
    js_object *copy = new_copy(vm, array.length);
    for (uint64_t i = 0; i < array.length; i++)
        js_define_index(vm, copy, i, js_element(vm, array.object, array.length - 1 - i));
    return js_object_value(copy);
}

static js_value array_to_sorted(js_vm *vm, const js_arguments *arguments)
{
    js_value comparator = js_optional_function_argument(vm, arguments, 0);
    js_array_like array = js_to_array_like(vm, arguments->this_value);
    js_object *copy = new_copy(vm, array.length);
    js_list defined = {0};
    for (uint64_t i = 0; i < array.length; i++) {
        js_value element = js_element(vm, array.object, i);
        if (!js_is_undefined(element))
            js_list_push(vm, &defined, element);
    }
    const js_value *sorted = js_sort(vm, defined.items, defined.count, comparator);
    for (uint64_t i = 0; i < array.length; i++) {
        js_poll(vm);
        js_define_index(vm, copy, i, i < defined.count ? sorted[i] : JS_UNDEFINED);
    }
    return js_object_value(copy);
}

static js_value array_to_spliced(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = js_to_array_like(vm, arguments->this_value);
    js_splice splice = js_splice_arguments(vm, arguments, array.length);
    return copy_replacing(vm, array, splice.removed, splice.items, splice.added);
}

static js_value array_with(js_vm *vm, const js_arguments *arguments)
{
    js_array_like array = js_to_array_like(vm, arguments->this_value);
    uint64_t index = js_index_from_either_end(vm, js_argument(arguments, 0), array.length);
    if (index == array.length)
        js_throw_range_error(vm, "the index of `with` lies outside the array");
    return copy_replacing(vm, array, (js_range){index, 1}, (js_value[]){js_argument(arguments, 1)},
                          1);
}

static const js_native_entry methods[] = {
    METHOD("toReversed", array_to_reversed, 0),
    METHOD("toSorted", array_to_sorted, 1),
    METHOD("toSpliced", array_to_spliced, 2),
    METHOD("with", array_with, 2),
};

void js_install_array_copying(js_vm *vm)
{
    DEFINE_NATIVES(vm, vm->intrinsics[JS_ARRAY_PROTOTYPE], methods);
}
