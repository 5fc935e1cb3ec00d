/* Symbol. */
#include "js/builtins/symbol.h"

#include "js/objects/realm.h"

static js_value symbol_construct(js_vm *vm, const js_arguments *arguments)
{
    if (arguments->new_target)
        js_throw_type_error(vm, "Symbol cannot be called with `new`");
    js_value description = js_argument(arguments, 0);
    return js_symbol_value(
        js_symbol_new(vm, js_is_undefined(description) ? NULL : js_to_string(vm, description)));
}

static js_value symbol_for(js_vm *vm, const js_arguments *arguments)
{
    js_object *registry = vm->intrinsics[JS_SYMBOL_REGISTRY];
    js_string *name = js_string_argument(vm, arguments, 0);
    js_key key = js_key_from_string(vm, name);
    js_value symbol = js_get(vm, registry, key);
    if (js_is_undefined(symbol)) {
        symbol = js_symbol_value(js_symbol_new(vm, name));
        js_as_symbol(symbol)->registry_key = name;
        js_define(vm, registry, key, symbol, JS_PLAIN);
    }
    return symbol;
}

static js_value string_or_undefined(const js_string *string)
{
    return string ? js_string_value(string) : JS_UNDEFINED;
}

static js_value symbol_key_for(js_vm *vm, const js_arguments *arguments)
{
    js_value symbol = js_argument(arguments, 0);
    if (!js_is_symbol(symbol))
        js_throw_type_error(vm, "keyFor needs a symbol, not %s", js_describe(vm, symbol));
    return string_or_undefined(js_as_symbol(symbol)->registry_key);
}

static js_value symbol_value_of(js_vm *vm, const js_arguments *arguments)
{
    js_value symbol = js_this_primitive(arguments, JS_KIND_SYMBOL_WRAPPER);
    if (!js_is_symbol(symbol))
        js_throw_wrong_this(vm, arguments, "a symbol");
    return symbol;
}

js_string *js_symbol_to_string(js_vm *vm, const js_symbol *symbol)
{
    js_builder text = {0};
    js_append_ascii(vm, &text, "Symbol(");
    if (symbol->description)
        js_append_string(vm, &text, symbol->description);
    js_append_unit(vm, &text, ')');
    return js_builder_finish(vm, &text);
}

static js_value symbol_to_string(js_vm *vm, const js_arguments *arguments)
{
    return js_string_value(js_symbol_to_string(vm, js_as_symbol(symbol_value_of(vm, arguments))));
}

static js_value symbol_description(js_vm *vm, const js_arguments *arguments)
{
    return string_or_undefined(js_as_symbol(symbol_value_of(vm, arguments))->description);
}

static const js_native_entry functions[] = {
    METHOD("for", symbol_for, 1),
    METHOD("keyFor", symbol_key_for, 1),
};

static const js_native_entry methods[] = {
    GETTER("description", symbol_description, 0),
    METHOD("toString", symbol_to_string, 0),
    METHOD("valueOf", symbol_value_of, 0),
    METHOD("[Symbol.toPrimitive]", symbol_value_of, 1),
};

void js_install_symbol(js_vm *vm)
{
    js_object *prototype = vm->intrinsics[JS_SYMBOL_PROTOTYPE];
    js_object *constructor = js_define_constructor(vm, "Symbol", symbol_construct, 0, 0, prototype);
    DEFINE_NATIVES(vm, constructor, functions);
#define DEFINE_WELL_KNOWN(name)                                                                    \
    js_define(vm, constructor, js_key_from_text(vm, #name), js_key_to_value(vm, vm->symbols.name), \
              0);
    JS_WELL_KNOWN_SYMBOLS(DEFINE_WELL_KNOWN)

    DEFINE_NATIVES(vm, prototype, methods);
    js_key key = vm->symbols.toPrimitive;
    js_define(vm, prototype, key, js_get(vm, prototype, key), JS_CONFIGURABLE);
    js_define_tag(vm, prototype, "Symbol");
    vm->intrinsics[JS_SYMBOL_REGISTRY] = vm->realm
                                             ? js_intrinsic_of_realm(vm, 0, JS_SYMBOL_REGISTRY)
                                             : js_object_with_prototype(vm, NULL);
}
