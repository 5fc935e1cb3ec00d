/* What the library's iterators have in common. */

#include "js/objects/native_iterator.h"

#include "js/objects/objects.h"

static void mark(js_vm *vm, js_object *object)
{
    js_mark_value(vm, ((js_native_iterator *)object)->source);
}

const js_class js_native_iterator_classes[] = {
    [JS_OVER_ARRAY] = {"Array Iterator", sizeof(js_native_iterator), mark, NULL},
    [JS_OVER_STRING] = {"String Iterator", sizeof(js_native_iterator), mark, NULL},
    [JS_OVER_MAP] = {"Map Iterator", sizeof(js_native_iterator), mark, NULL},
    [JS_OVER_SET] = {"Set Iterator", sizeof(js_native_iterator), mark, NULL},
};

js_value js_native_iterator_new(js_vm *vm, js_iterated over, js_object *prototype, js_value source,
                                js_iteration iteration, js_step_function *step)
{
    js_native_iterator *iterator =
        (js_native_iterator *)js_instance_new(vm, &js_native_iterator_classes[over], prototype);
    iterator->source = source;
    iterator->step = step;
    iterator->iteration = iteration;
    return js_object_value(&iterator->instance.object);
}

js_value js_native_iterator_step(js_vm *vm, js_native_iterator *iterator)
{
    js_value value = js_is_undefined(iterator->source) ? JS_HOLE : iterator->step(vm, iterator);
    if (js_is_hole(value))
        iterator->source = JS_UNDEFINED;
    return value;
}

js_value js_native_iterator_next(js_vm *vm, const js_arguments *arguments)
{
    const js_class *class = &js_native_iterator_classes[arguments->variant];
    if (!js_has_class(arguments->this_value, class))
        js_throw_type_error(vm, "next was called on %s, which is no %s",
                            js_describe(vm, arguments->this_value), class->name);
    js_value value = js_native_iterator_step(vm, js_as_cell(arguments->this_value));
    return js_iterator_result(vm, js_is_hole(value) ? JS_UNDEFINED : value, js_is_hole(value));
}

js_value js_iteration_item(js_vm *vm, js_iteration iteration, js_value key, js_value value)
{
    if (iteration == JS_ITERATE_ENTRIES)
        return js_object_value(js_array_from(vm, (js_value[]){key, value}, 2));
    return iteration == JS_ITERATE_KEYS ? key : value;
}
