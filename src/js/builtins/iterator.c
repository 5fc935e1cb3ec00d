/* The prototype of all iterators, and the iterators over arrays and strings. */
#include "js/builtins/iterator.h"

#include "js/builtins/array_like.h"
#include "js/builtins/typed_array.h"
#include "js/text/unicode.h"

typedef struct index_iterator {
    js_instance instance;
    js_value source; /* undefined once it has ended */
    uint64_t index;
    js_iteration iteration;
} index_iterator;

static void mark_iterator(js_vm *vm, js_object *object)
{
    js_mark_value(vm, ((index_iterator *)object)->source);
}

static const js_class array_iterator_class = {"Array Iterator", sizeof(index_iterator),
                                              mark_iterator, NULL};
static const js_class string_iterator_class = {"String Iterator", sizeof(index_iterator),
                                               mark_iterator, NULL};

js_value js_iteration_item(js_vm *vm, js_iteration iteration, js_value key, js_value value)
{
    if (iteration == JS_ITERATE_ENTRIES)
        return js_object_value(js_array_from(vm, (js_value[]){key, value}, 2));
    return iteration == JS_ITERATE_KEYS ? key : value;
}

js_value js_array_iterator_new(js_vm *vm, js_object *array_like, js_iteration iteration)
{
    js_object *prototype = vm->intrinsics[JS_ARRAY_ITERATOR_PROTOTYPE];
    index_iterator *iterator =
        (index_iterator *)js_instance_new(vm, &array_iterator_class, prototype);
    iterator->source = js_object_value(array_like);
    iterator->iteration = iteration;
    return js_object_value(&iterator->instance.object);
}

js_value js_string_iterator_new(js_vm *vm, js_string *string)
{
    js_object *prototype = vm->intrinsics[JS_STRING_ITERATOR_PROTOTYPE];
    js_object *iterator = js_instance_new(vm, &string_iterator_class, prototype);
    ((index_iterator *)iterator)->source = js_string_value(string);
    return js_object_value(iterator);
}

static js_value finish(js_vm *vm, index_iterator *iterator)
{
    iterator->source = JS_UNDEFINED;
    return js_iterator_result(vm, JS_UNDEFINED, true);
}

static js_value array_iterator_next(js_vm *vm, const js_arguments *arguments)
{
    index_iterator *iterator =
        (index_iterator *)js_this_instance(vm, arguments, &array_iterator_class);
    if (js_is_undefined(iterator->source))
        return finish(vm, iterator);
    js_object *array = js_as_object(iterator->source);
    uint64_t index = iterator->index;
    const js_typed_array *typed = js_as_typed_array(iterator->source);
    if (typed)
        js_require_in_bounds(vm, &typed->view);
    if (index >= (typed ? js_typed_length(typed) : js_length_of(vm, array)))
        return finish(vm, iterator);
    iterator->index = index + 1;
    js_value key = js_integer((int64_t)index);
    js_value value = iterator->iteration == JS_ITERATE_KEYS ? key : js_element(vm, array, index);
    return js_iterator_result(vm, js_iteration_item(vm, iterator->iteration, key, value), false);
}

static js_value string_iterator_next(js_vm *vm, const js_arguments *arguments)
{
    index_iterator *iterator =
        (index_iterator *)js_this_instance(vm, arguments, &string_iterator_class);
    js_string *string = js_as_string(iterator->source);
    if (js_is_undefined(iterator->source) || iterator->index == js_string_length(string))
        return finish(vm, iterator);
    uint32_t start = (uint32_t)iterator->index;
    uint32_t end =
        start + (span_code_point_at(js_span(string), start) < FIRST_SUPPLEMENTARY ? 1 : 2);
    iterator->index = end;
    return js_iterator_result(vm, js_string_value(js_substring(vm, string, start, end)), false);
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

void js_install_iterators(js_vm *vm)
{
    static const js_native_entry methods[] = {METHOD("[Symbol.iterator]", js_return_this, 0)};
    DEFINE_NATIVES(vm, js_new_intrinsic(vm, JS_ITERATOR_PROTOTYPE), methods);
    js_define_iterator_prototype(vm, JS_ARRAY_ITERATOR_PROTOTYPE, &array_iterator_class,
                                 array_iterator_next, 0);
    js_define_iterator_prototype(vm, JS_STRING_ITERATOR_PROTOTYPE, &string_iterator_class,
                                 string_iterator_next, 0);
    vm->intrinsics[JS_ARRAY_ITERATOR_NEXT] =
        js_as_object(js_get(vm, vm->intrinsics[JS_ARRAY_ITERATOR_PROTOTYPE], vm->names.next));
}
