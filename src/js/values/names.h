/* The keys and objects that C code refers to by name. */
#pragma once

/* Each is vm->names.NAME, a js_key. */
/* clang-format off */
#define JS_NAMES(X)                                                                            \
    X(anonymous) X(arguments) X(callee) X(caller) X(cause) X(configurable) X(constructor)      \
    X(done) X(enumerable) X(eval) X(exec) X(flags) X(get) X(global) X(groups) X(ignoreCase)    \
    X(index) X(input) X(join) X(lastIndex) X(length) X(message) X(multiline) X(name) X(next)   \
    X(prototype) X(raw) X(set) X(source) X(stack) X(add) X(toISOString) X(toJSON)              \
    X(toLocaleString) X(toString) X(value) X(valueOf) X(writable)                              \
    X(apply) X(construct) X(defineProperty) X(deleteProperty) X(getOwnPropertyDescriptor)      \
    X(getPrototypeOf) X(has) X(isExtensible) X(ownKeys) X(preventExtensions) X(setPrototypeOf) \
    X(bigint) X(errors) X(indices) X(keys) X(size)                                             \
    X(then) X(resolve) X(type) X(url)                                                          \
    X(every) X(filter) X(find) X(findIndex) X(findLast) X(findLastIndex) X(forEach) X(map)     \
    X(reduce) X(reduceRight) X(some)                                                           \
    X(undefined) X(null) X(object) X(boolean) X(number) X(string) X(symbol) X(function)

/* Those that C cannot spell. */
#define JS_SPELLED_NAMES(X)                                                                    \
    X(return_, "return") X(default_, "default") X(true_, "true") X(false_, "false")            \
    X(buffers, "<buffers>")                                                                    \
    X(proto, "__proto__") X(this_, "this") X(new_target, "new.target") X(home, "<home>")       \
    X(throw_, "throw") X(with_, "with") X(import_meta, "<meta>") X(default_export, "<default>") \
    X(active_function, "<function>") X(with_object, "<with>") X(eval_variables, "<variables>")

/* Each is vm->symbols.NAME, a js_key. */
#define JS_WELL_KNOWN_SYMBOLS(X)                                                                \
    X(asyncIterator) X(hasInstance) X(isConcatSpreadable) X(iterator) X(match) X(matchAll)     \
    X(replace) X(search) X(species) X(split) X(toPrimitive) X(toStringTag) X(unscopables)
/* clang-format on */

/* Indices of vm->intrinsics. */
typedef enum js_intrinsic {
    /* The VM makes these, of the right kind and with the right prototype, and the library adds
     * their properties. Function.prototype has its `length`, `name`, `caller` and `arguments`. */
    JS_OBJECT_PROTOTYPE,
    JS_FUNCTION_PROTOTYPE,
    JS_ARRAY_PROTOTYPE,
    JS_BOOLEAN_PROTOTYPE,
    JS_NUMBER_PROTOTYPE,
    JS_STRING_PROTOTYPE,
    JS_SYMBOL_PROTOTYPE,
    JS_ERROR_PROTOTYPE, /* plus a js_error_type */
    JS_LAST_ERROR_PROTOTYPE = JS_ERROR_PROTOTYPE + 7,
    /* The VM makes these whole. It defines `eval`, `undefined`, `NaN`, `Infinity` and `globalThis`
     * on the global object. */
    JS_GLOBAL_OBJECT,
    JS_EVAL_FUNCTION,
    JS_THROW_TYPE_ERROR,
    /* The library makes these, and the VM uses them. */
    JS_ARRAY_VALUES, /* Array.prototype.values */
    JS_ARRAY_ITERATOR_PROTOTYPE,
    JS_ARRAY_ITERATOR_NEXT,
    JS_FUNCTION_CALL, /* Function.prototype.call */
    JS_FUNCTION_APPLY,
    JS_FUNCTION_HAS_INSTANCE,
    JS_BIGINT_PROTOTYPE,
    JS_TYPED_LENGTH_GETTER, /* NULL until typed arrays are installed */
    JS_FUNCTION_CONSTRUCTOR,

    /* The library makes these when they are wanted: see js_intrinsic_object. */
    JS_PROMISE_CONSTRUCTOR,
    JS_PROMISE_PROTOTYPE,
    JS_GENERATOR_PROTOTYPE,
    JS_GENERATOR_NEXT,
    JS_ASYNC_GENERATOR_PROTOTYPE,

    /* The library numbers its own from here. */
    JS_FIRST_LIBRARY_INTRINSIC,
    JS_INTRINSIC_COUNT = JS_FIRST_LIBRARY_INTRINSIC + 96,
} js_intrinsic;
