/* The methods that call a function for each element, once more in JavaScript.
 *
 * Native code can only call a callback, and that costs more than most callbacks do. So a call site
 * that has become warm gets a copy of its method that is compiled from the text below, for it alone
 * (see interpreter/hosting.c). That copy has a profile of its own, which has seen one callback and
 * one sort of element. From there on nothing is special: the optimizing tier inlines the callback
 * into the method and the method into its caller, and deoptimizes into the interpreter as ever.
 *
 * No script can tell. A copy never leaves its call site, takes nothing from the global object,
 * follows the standard's steps, and is left out of stack traces. Nothing is made at start-up. */
#include "js/builtins/self_hosted.h"

#include "js/builtins/array_like.h"
#include "js/builtins/collection.h"
#include "js/builtins/typed_array.h"
#include "js/objects/hosting.h"
#include "js/parse/compile.h"

/* ---- The natives that they call. Each has the method that it serves as its data. ---- */

static js_arguments as_method(const js_arguments *arguments)
{
    js_native *method = js_as_cell(arguments->callee->data);
    return (js_arguments){arguments->values[0], .variant = method->variant, .callee = method};
}

static uint64_t integer_argument(const js_arguments *arguments, uint32_t index)
{
    return (uint64_t)js_as_number(arguments->values[index]);
}

js_value js_hosted_derive(js_vm *vm, const js_arguments *arguments)
{
    return js_object_value(
        js_array_derive(vm, js_as_object(arguments->values[0]), integer_argument(arguments, 1)));
}

static js_value hosted_derive_typed(js_vm *vm, const js_arguments *arguments)
{
    js_typed_array *typed = js_as_typed_array(arguments->values[0]);
    return js_object_value(
        &js_typed_array_derive(vm, typed, integer_argument(arguments, 1))->object);
}

js_value js_hosted_define(js_vm *vm, const js_arguments *arguments)
{
    js_define_index(vm, js_as_object(arguments->values[0]), integer_argument(arguments, 1),
                    arguments->values[2]);
    return JS_UNDEFINED;
}

static js_value hosted_length(js_vm *vm, const js_arguments *arguments)
{
    js_arguments call = as_method(arguments);
    return js_integer(js_typed_length(js_this_typed_array(vm, &call)));
}

static js_value hosted_refuse(js_vm *vm, const js_arguments *arguments)
{
    js_arguments call = as_method(arguments);
    js_throw_nothing_to_reduce(vm, &call);
}

static js_value hosted_iterate(js_vm *vm, const js_arguments *arguments)
{
    js_arguments call = as_method(arguments);
    return js_collection_iterator_new(vm, &call, NULL, (js_iteration)arguments->variant);
}

static const js_native_entry helpers[] = {
    METHOD("derive", js_hosted_derive, 2),
    METHOD("deriveTyped", hosted_derive_typed, 2),
    VARIANT("define", js_hosted_define, 3, false),
    VARIANT("append", js_hosted_define, 3, true),
    METHOD("length", hosted_length, 1),
    METHOD("refuse", hosted_refuse, 1),
    VARIANT("keys", hosted_iterate, 1, JS_ITERATE_KEYS),
    VARIANT("entries", hosted_iterate, 1, JS_ITERATE_ENTRIES),
};

js_value js_self_host(js_vm *vm, js_string *name, const char *text, js_native *method)
{
    js_value natives[COUNT_OF(helpers)];
    uint32_t count = 0;
    js_builder maker = {0};
    js_append_unit(vm, &maker, '(');
    for (uint32_t i = 0; method && i < COUNT_OF(helpers); i++) {
        js_native *helper = js_native_new(vm, &helpers[i]);
        helper->data = js_object_value(&method->object);
        natives[count++] = js_object_value(&helper->object);
        js_append_ascii(vm, &maker, helpers[i].name);
        js_append_unit(vm, &maker, ',');
    }
    js_append_ascii(vm, &maker, ") { return function ");
    js_append_ascii(vm, &maker, text);
    js_append_ascii(vm, &maker, "; }");
    js_code *code = js_declare_self_hosted(vm, js_builder_finish(vm, &maker));
    js_value made = js_call(vm, js_object_value(&js_closure_new(vm, code, JS_UNDEFINED)->object),
                            JS_UNDEFINED, natives, count);
    JS_STORE(vm, ((js_closure *)js_as_object(made))->code->name, name);
    return made;
}

/* ---- The methods ---- */

typedef struct hosted_method {
    const char *name;
    uint32_t argument_count;
    const char *text;
} hosted_method;

/* clang-format off */
#define UP "for (let i = 0; i < n; i++)"
#define DOWN "for (let i = n - 1; i >= 0; i--)"
#define FIND(name, n, loop, found, otherwise) {name, 1, \
    "(f) {" n loop "{ const v = this[i]; if (f(v, i, this)) return " found "; }" otherwise "}"}
#define REDUCE(name, n, loop, if_there) {name, 2, \
    "(f, total) {" n loop if_there "total = f(total, this[i], i, this); return total; }"}
#define REDUCE_FROM(name, n, first, is_inside, step, if_there) {name, 1, \
    "(f) {" n "let i = " first ";" \
    "  for (;;" step ") { if (!(" is_inside ")) refuse(this);" if_there "break; }" \
    "  let total = this[i];" \
    "  for (" step ";" is_inside ";" step ")" if_there "total = f(total, this[i], i, this);" \
    "  return total; }"}

/* `n` declares the length, and `if_there` passes over holes. */
#define VISITS(n, if_there) \
    {"forEach", 1, "(f) {" n UP if_there "f(this[i], i, this); }"}, \
    {"every", 1, "(f) {" n UP if_there "if (!f(this[i], i, this)) return false; return true; }"}, \
    {"some", 1, "(f) {" n UP if_there "if (f(this[i], i, this)) return true; return false; }"}, \
    FIND("find", n, UP, "v", ""), \
    FIND("findIndex", n, UP, "i", "return -1;"), \
    FIND("findLast", n, DOWN, "v", ""), \
    FIND("findLastIndex", n, DOWN, "i", "return -1;"), \
    REDUCE("reduce", n, UP, if_there), \
    REDUCE("reduceRight", n, DOWN, if_there), \
    REDUCE_FROM("reduce", n, "0", "i < n", "i++", if_there), \
    REDUCE_FROM("reduceRight", n, "n - 1", "i >= 0", "i--", if_there)

static const hosted_method of_arrays[] = {
    VISITS("const n = this.length;", "if (i in this)"),
    {"map", 1,
     "(f) { const n = this.length, made = derive(this, n);"
        UP "if (i in this) define(made, i, f(this[i], i, this));"
     "  return made; }"},
    {"filter", 1,
     "(f) { const n = this.length, made = derive(this, 0); let count = 0;"
        UP "if (i in this) { const v = this[i]; if (f(v, i, this)) append(made, count++, v); }"
     "  return made; }"},
    {NULL, 0, NULL},
};

static const hosted_method of_typed_arrays[] = {
    VISITS("const n = length(this);", ""),
    {"map", 1,
     "(f) { const n = length(this), made = deriveTyped(this, n);"
        UP "made[i] = f(this[i], i, this);"
     "  return made; }"},
    {NULL, 0, NULL},
};

static const hosted_method of_collections[][2] = {
    [JS_MAP] = {{"forEach", 1, "(f) { for (const e of entries(this)) f(e[1], e[0], this); }"}},
    [JS_SET] = {{"forEach", 1, "(f) { for (const key of keys(this)) f(key, key, this); }"}},
};
/* clang-format on */

static const hosted_method *table_for(const js_native *native)
{
    if (native->function == js_collection_for_each)
        return of_collections[native->variant];
    if (js_is_array_like_method(native, false))
        return of_arrays;
    return js_is_array_like_method(native, true) ? of_typed_arrays : NULL;
}

js_value js_host_method(js_vm *vm, js_value method, uint32_t argument_count)
{
    js_native *native = js_as_cell(method);
    const hosted_method *table = native->realm == vm->realm ? table_for(native) : NULL;
    for (const hosted_method *row = table; row && row->name; row++) {
        if (row->argument_count != argument_count ||
            !js_string_equals(vm, native->name, js_string_from_text(vm, row->name)))
            continue;
        js_value hosting[JS_HOSTING_ITEMS] = {
            [JS_HOSTING_NATIVE] = method,
            [JS_HOSTING_CLOSURE] = js_self_host(vm, native->name, row->text, native),
            [JS_HOSTING_NEEDS_ARRAY] = js_boolean(table == of_arrays),
        };
        return js_record_new(vm, hosting, JS_HOSTING_ITEMS);
    }
    return JS_UNDEFINED;
}
