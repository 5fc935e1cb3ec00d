/* The prototype of all iterators, and the iterators over arrays and strings. */
#include "js/builtins/iterator.h"

#include "js/builtins/array_like.h"
#include "js/builtins/typed_array.h"
#include "js/text/unicode.h"

static js_value step_through_array(js_vm *vm, js_native_iterator *iterator)
{
    js_object *array = js_as_object(iterator->source);
    uint64_t index = iterator->cursor.index;
    const js_typed_array *typed = js_as_typed_array(iterator->source);
    if (typed)
        js_require_in_bounds(vm, &typed->view);
    if (index >= (typed ? js_typed_length(typed) : js_length_of(vm, array)))
        return JS_HOLE;
    iterator->cursor.index = index + 1;
    js_value key = js_integer((int64_t)index);
    js_value value = iterator->iteration == JS_ITERATE_KEYS ? key : js_element(vm, array, index);
    return js_iteration_item(vm, iterator->iteration, key, value);
}

js_value js_array_iterator_new(js_vm *vm, js_object *array_like, js_iteration iteration)
{
    return js_native_iterator_new(vm, JS_OVER_ARRAY, vm->intrinsics[JS_ARRAY_ITERATOR_PROTOTYPE],
                                  js_object_value(array_like), iteration, step_through_array);
}

static js_value step_through_string(js_vm *vm, js_native_iterator *iterator)
{
    js_string *string = js_as_string(iterator->source);
    uint32_t start = (uint32_t)iterator->cursor.index;
    if (start == js_string_length(string))
        return JS_HOLE;
    uint32_t end =
        start + (span_code_point_at(js_span(string), start) < FIRST_SUPPLEMENTARY ? 1 : 2);
    iterator->cursor.index = end;
    return js_string_value(js_copy_substring(vm, string, start, end));
}

js_value js_string_iterator_new(js_vm *vm, js_string *string)
{
    return js_native_iterator_new(vm, JS_OVER_STRING, vm->intrinsics[JS_STRING_ITERATOR_PROTOTYPE],
                                  js_string_value(string), JS_ITERATE_VALUES, step_through_string);
}

typedef struct grouping {
    js_object *groups;
    js_value (*find_group)(js_vm *vm, js_object *groups, js_value key);
    js_value classifier;
    int64_t index;
} grouping;

static void add_to_group(js_vm *vm, js_value value, void *context)
{
    grouping *g = context;
    js_value key =
        js_call(vm, g->classifier, JS_UNDEFINED, (js_value[]){value, js_integer(g->index++)}, 2);
    js_array_push(vm, js_as_object(g->find_group(vm, g->groups, key)), value);
}

js_value js_group_by(js_vm *vm, const js_arguments *arguments, js_object *groups,
                     js_value (*find_group)(js_vm *vm, js_object *groups, js_value key))
{
    grouping g = {groups, find_group, js_function_argument(vm, arguments, 1), 0};
    js_iterator iterator = js_iterator_open(vm, arguments->values[0]);
    js_iterate(vm, &iterator, add_to_group, &g);
    return js_object_value(groups);
}

void js_define_iterator_prototype(js_vm *vm, uint32_t intrinsic, const js_class *class,
                                  js_native_function *next, int32_t variant)
{
    const js_native_entry methods[] = {VARIANT("next", next, 0, variant)};
    js_object *prototype = js_object_with_prototype(vm, vm->intrinsics[JS_ITERATOR_PROTOTYPE]);
    vm->intrinsics[intrinsic] = prototype;
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_tag(vm, prototype, class->name);
}

void js_define_native_iterator_prototype(js_vm *vm, uint32_t intrinsic, js_iterated over)
{
    js_define_iterator_prototype(vm, intrinsic, &js_native_iterator_classes[over],
                                 js_native_iterator_next, (int32_t)over);
}

void js_install_iterators(js_vm *vm)
{
    static const js_native_entry methods[] = {METHOD("[Symbol.iterator]", js_return_this, 0)};
    DEFINE_NATIVES(vm, js_new_intrinsic(vm, JS_ITERATOR_PROTOTYPE), methods);
    js_define_native_iterator_prototype(vm, JS_ARRAY_ITERATOR_PROTOTYPE, JS_OVER_ARRAY);
    js_define_native_iterator_prototype(vm, JS_STRING_ITERATOR_PROTOTYPE, JS_OVER_STRING);
    vm->intrinsics[JS_ARRAY_ITERATOR_NEXT] =
        js_as_object(js_get(vm, vm->intrinsics[JS_ARRAY_ITERATOR_PROTOTYPE], vm->names.next));
}
