/* The prototypes of generators, of async generators, and of the three kinds of function that run as
 * coroutines. No global leads to them, so they are made with the first such function. */
#include "js/builtins/builtins.h"
#include "js/objects/coroutine.h"

static js_value generator_method(js_vm *vm, const js_arguments *arguments)
{
    const js_generator *generator =
        (js_generator *)js_this_instance(vm, arguments, &js_generator_class);
    return js_generator_resume(vm, generator, (js_resumption)arguments->variant,
                               js_argument(arguments, 0));
}

static void check_async_generator(js_vm *vm, void *arguments)
{
    js_this_instance(vm, arguments, &js_async_generator_class);
}

static js_value async_generator_method(js_vm *vm, const js_arguments *arguments)
{
    js_promise *promise = js_promise_new(vm, NULL);
    js_capability answer = {js_promise_value(promise), JS_UNDEFINED, JS_UNDEFINED};
    if (js_has_class(arguments->this_value, &js_async_generator_class))
        js_async_generator_enqueue(vm, js_as_cell(arguments->this_value),
                                   (js_resumption)arguments->variant, js_argument(arguments, 0),
                                   promise);
    else
        js_reject_if_thrown(vm, &answer, check_async_generator, (void *)arguments);
    return answer.promise;
}

static js_object *define_generator_prototype(js_vm *vm, uint32_t intrinsic, js_object *parent,
                                             const js_class *class, js_native_function *method)
{
    const js_native_entry methods[] = {
        VARIANT("next", method, 1, JS_RESUME_NEXT),
        VARIANT("return", method, 1, JS_RESUME_RETURN),
        VARIANT("throw", method, 1, JS_RESUME_THROW),
    };
    js_object *prototype = vm->intrinsics[intrinsic] = js_object_with_prototype(vm, parent);
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_tag(vm, prototype, class->name);
    return prototype;
}

/* `instances` is the prototype of its generators, or NULL. */
static void define_function_kind(js_vm *vm, js_function_kind kind, const char *name,
                                 js_object *instances)
{
    js_object *prototype = js_object_with_prototype(vm, vm->intrinsics[JS_FUNCTION_PROTOTYPE]);
    js_native_entry entry = {name, js_function_construct, 1, (int32_t)kind, JS_CONSTRUCTOR};
    js_object *constructor = &js_native_new(vm, &entry)->object;
    js_set_prototype(vm, constructor, vm->intrinsics[JS_FUNCTION_CONSTRUCTOR], JS_OR_THROW);
    js_define(vm, constructor, vm->names.prototype, js_object_value(prototype), 0);
    js_define(vm, prototype, vm->names.constructor, js_object_value(constructor), JS_CONFIGURABLE);
    js_define_tag(vm, prototype, name);
    if (instances) {
        js_define(vm, prototype, vm->names.prototype, js_object_value(instances), JS_CONFIGURABLE);
        js_define(vm, instances, vm->names.constructor, js_object_value(prototype),
                  JS_CONFIGURABLE);
    }
    vm->shapes[JS_SHAPE_CLOSURE + kind] = js_root_shape(vm, JS_KIND_CLOSURE, prototype);
}

void js_install_coroutines(js_vm *vm)
{
    static const js_native_entry iterable[] = {METHOD("[Symbol.asyncIterator]", js_return_this, 0)};
    js_object *async_iterator = js_object_new(vm);
    DEFINE_NATIVES(vm, async_iterator, iterable);
    js_object *generator = define_generator_prototype(vm, JS_GENERATOR_PROTOTYPE,
                                                      vm->intrinsics[JS_ITERATOR_PROTOTYPE],
                                                      &js_generator_class, generator_method);
    js_object *async_generator =
        define_generator_prototype(vm, JS_ASYNC_GENERATOR_PROTOTYPE, async_iterator,
                                   &js_async_generator_class, async_generator_method);
    vm->intrinsics[JS_GENERATOR_NEXT] = js_as_object(js_get(vm, generator, vm->names.next));
    define_function_kind(vm, JS_FUNCTION_GENERATOR, "GeneratorFunction", generator);
    define_function_kind(vm, JS_FUNCTION_ASYNC, "AsyncFunction", NULL);
    define_function_kind(vm, JS_FUNCTION_ASYNC_GENERATOR, "AsyncGeneratorFunction",
                         async_generator);
}
