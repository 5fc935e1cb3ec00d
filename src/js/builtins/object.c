/* Object. */
#include "js/builtins/builtins.h"
#include "js/builtins/date.h"
#include "js/builtins/descriptor.h"
#include "js/builtins/iterator.h"
#include "js/builtins/proxy.h"
#include "js/builtins/regexp.h"
#include "js/objects/copy.h"
#include "js/objects/shape.h"

static js_object *coerced_argument(js_vm *vm, const js_arguments *arguments)
{
    return js_to_object(vm, js_argument(arguments, 0));
}

static js_value object_construct(js_vm *vm, const js_arguments *arguments)
{
    bool is_derived = arguments->new_target && arguments->new_target != &arguments->callee->object;
    if (!is_derived && !js_is_nullish(js_argument(arguments, 0)))
        return js_object_value(coerced_argument(vm, arguments));
    js_object *prototype = js_new_prototype(vm, arguments, JS_OBJECT_PROTOTYPE);
    return js_object_value(js_object_with_prototype(vm, prototype));
}

static js_value object_get_own_property_descriptor(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = coerced_argument(vm, arguments);
    return js_describe_property(vm, object, js_to_key(vm, js_argument(arguments, 1)));
}

static js_value object_get_own_property_descriptors(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = coerced_argument(vm, arguments);
    js_key_list keys = js_own_keys(vm, object, JS_STRING_KEYS | JS_SYMBOL_KEYS);
    js_object *all = js_object_new(vm);
    for (uint32_t i = 0; i < keys.count; i++) {
        js_poll(vm);
        js_value descriptor = js_describe_property(vm, object, keys.items[i]);
        if (!js_is_undefined(descriptor))
            js_define(vm, all, keys.items[i], descriptor, JS_PLAIN);
    }
    return js_object_value(all);
}

static js_value object_define_property(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_object_argument(vm, arguments, 0);
    js_key key = js_to_key(vm, js_argument(arguments, 1));
    js_descriptor descriptor = js_to_descriptor(vm, js_argument(arguments, 2));
    js_define_property(vm, object, key, &descriptor, JS_OR_THROW);
    return js_object_value(object);
}

/* Reads all descriptors before it defines any. They wait as values, where the collector sees them.
 */
static js_value define_properties(js_vm *vm, js_object *object, js_value properties)
{
    enum { PENDING_FIELDS = 6 };
    js_object *source = js_to_object(vm, properties);
    js_key_list keys = js_own_keys(vm, source, JS_STRING_KEYS | JS_SYMBOL_KEYS);
    js_list pending = {0};
    for (uint32_t i = 0; i < keys.count; i++) {
        if (!js_is_enumerable(vm, source, keys.items[i]))
            continue;
        js_descriptor read = js_to_descriptor(vm, js_get(vm, source, keys.items[i]));
        js_value row[PENDING_FIELDS] = {js_integer(i),
                                        js_integer(read.present),
                                        js_integer(read.attributes),
                                        read.value,
                                        read.getter,
                                        read.setter};
        for (uint32_t field = 0; field < PENDING_FIELDS; field++)
            js_list_push(vm, &pending, row[field]);
    }
    for (uint32_t i = 0; i < pending.count; i += PENDING_FIELDS) {
        const js_value *row = pending.items + i;
        js_descriptor descriptor = {(uint32_t)js_as_int32(row[1]), (uint32_t)js_as_int32(row[2]),
                                    row[3], row[4], row[5]};
        js_define_property(vm, object, keys.items[js_as_int32(row[0])], &descriptor, JS_OR_THROW);
    }
    return js_object_value(object);
}

static js_value object_define_properties(js_vm *vm, const js_arguments *arguments)
{
    return define_properties(vm, js_object_argument(vm, arguments, 0), js_argument(arguments, 1));
}

static js_value object_create(js_vm *vm, const js_arguments *arguments)
{
    js_object *object =
        js_object_with_prototype(vm, js_to_prototype(vm, js_argument(arguments, 0)));
    js_value properties = js_argument(arguments, 1);
    return js_is_undefined(properties) ? js_object_value(object)
                                       : define_properties(vm, object, properties);
}

static js_value object_assign(js_vm *vm, const js_arguments *arguments)
{
    js_object *target = coerced_argument(vm, arguments);
    for (uint32_t i = 1; i < arguments->count; i++)
        js_assign_properties(vm, target, arguments->values[i]);
    return js_object_value(target);
}

/* The variant says which keys. */
static js_value object_keys(js_vm *vm, const js_arguments *arguments)
{
    return js_array_of_keys(
        vm, js_own_keys(vm, coerced_argument(vm, arguments), (uint32_t)arguments->variant));
}

static js_value object_entries(js_vm *vm, const js_arguments *arguments)
{
    return js_object_value(
        js_list_properties(vm, coerced_argument(vm, arguments), (js_iteration)arguments->variant));
}

static void define_entry(js_vm *vm, js_value pair, void *object)
{
    js_entry entry = js_read_entry(vm, pair);
    js_define(vm, object, js_to_key(vm, entry.key), entry.value, JS_PLAIN);
}

static js_value object_from_entries(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_object_new(vm);
    js_iterator iterator = js_iterator_open(vm, js_argument(arguments, 0));
    js_iterate(vm, &iterator, define_entry, object);
    return js_object_value(object);
}

static js_value group_in_object(js_vm *vm, js_object *groups, js_value name)
{
    js_key key = js_to_key(vm, name);
    if (!js_has_property(vm, groups, key))
        js_define(vm, groups, key, js_object_value(js_array_new(vm)), JS_PLAIN);
    return js_get(vm, groups, key);
}

static js_value object_group_by(js_vm *vm, const js_arguments *arguments)
{
    return js_group_by(vm, arguments, js_object_with_prototype(vm, NULL), group_in_object);
}

static js_value object_has_own(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = coerced_argument(vm, arguments);
    return js_boolean(
        js_get_own_property(vm, object, js_to_key(vm, js_argument(arguments, 1)), NULL));
}

static js_value prototype_value(js_vm *vm, js_value value)
{
    return js_object_or_null(js_get_prototype(vm, js_to_object(vm, value)));
}

static js_value object_get_prototype_of(js_vm *vm, const js_arguments *arguments)
{
    return prototype_value(vm, js_argument(arguments, 0));
}

static js_value object_set_prototype_of(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = coerced_argument(vm, arguments);
    js_object *prototype = js_to_prototype(vm, js_argument(arguments, 1));
    if (js_is_object(arguments->values[0]))
        js_set_prototype(vm, object, prototype, JS_OR_THROW);
    return arguments->values[0];
}

static js_value object_is(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(js_same_value(vm, js_argument(arguments, 0), js_argument(arguments, 1)));
}

/* A level of integrity is the attributes that it takes from every property. */
enum { INEXTENSIBLE = 0, SEALED = JS_CONFIGURABLE, FROZEN = JS_CONFIGURABLE | JS_WRITABLE };

static uint32_t attributes_beyond(js_vm *vm, js_object *object, js_key key, int32_t level)
{
    js_descriptor descriptor;
    if (!js_get_own_property(vm, object, key, &descriptor))
        return 0;
    return descriptor.attributes & descriptor.present & (uint32_t)level;
}

static void restrict_property(js_vm *vm, js_object *object, js_key key, int32_t level)
{
    js_descriptor old = {.present = SEALED};
    if (level == FROZEN && !js_get_own_property(vm, object, key, &old))
        return;
    js_descriptor change = {old.present & (uint32_t)level, 0, JS_UNDEFINED, JS_UNDEFINED,
                            JS_UNDEFINED};
    js_define_property(vm, object, key, &change, JS_OR_THROW);
}

static js_value object_restrict(js_vm *vm, const js_arguments *arguments)
{
    js_value value = js_argument(arguments, 0);
    if (!js_is_object(value))
        return value;
    js_object *object = js_as_object(value);
    if (js_restrict_shape(vm, object, (uint32_t)arguments->variant) ||
        (arguments->variant == FROZEN && js_freeze_list(vm, object)))
        return value;
    js_prevent_extensions(vm, object, JS_OR_THROW);
    if (arguments->variant == INEXTENSIBLE)
        return value;
    js_key_list keys = js_own_keys(vm, object, JS_STRING_KEYS | JS_SYMBOL_KEYS);
    for (uint32_t i = 0; i < keys.count; i++) {
        js_poll(vm);
        restrict_property(vm, object, keys.items[i], arguments->variant);
    }
    return value;
}

static js_value object_is_extensible(js_vm *vm, const js_arguments *arguments)
{
    js_value value = js_argument(arguments, 0);
    return js_boolean(js_is_object(value) && js_is_extensible(vm, js_as_object(value)));
}

/* Of one that is inextensible. False leaves it open. */
static bool is_plainly_frozen(const js_object *object)
{
    if (js_kind_of(object) != JS_KIND_OBJECT || object->element_count)
        return false;
    for (uint32_t slot = 0; slot < js_shape_size(object->shape); slot++)
        if (js_shape_property(object->shape, slot)->attributes & FROZEN)
            return false;
    return true;
}

static js_value object_is_restricted(js_vm *vm, const js_arguments *arguments)
{
    if (!js_is_object(js_argument(arguments, 0)))
        return JS_TRUE;
    js_object *object = js_as_object(arguments->values[0]);
    if (js_is_extensible(vm, object))
        return JS_FALSE;
    if (object->cell.flags & JS_OBJECT_FROZEN_LIST || is_plainly_frozen(object))
        return JS_TRUE;
    js_key_list keys = js_own_keys(vm, object, JS_STRING_KEYS | JS_SYMBOL_KEYS);
    for (uint32_t i = 0; i < keys.count; i++) {
        if (attributes_beyond(vm, object, keys.items[i], arguments->variant))
            return JS_FALSE;
    }
    return JS_TRUE;
}

static js_value object_has_own_property(js_vm *vm, const js_arguments *arguments)
{
    js_key key = js_to_key(vm, js_argument(arguments, 0));
    return js_boolean(js_get_own_property(vm, js_to_object(vm, arguments->this_value), key, NULL));
}

static js_value object_property_is_enumerable(js_vm *vm, const js_arguments *arguments)
{
    js_key key = js_to_key(vm, js_argument(arguments, 0));
    return js_boolean(js_is_enumerable(vm, js_to_object(vm, arguments->this_value), key));
}

static js_value object_is_prototype_of(js_vm *vm, const js_arguments *arguments)
{
    if (!js_is_object(js_argument(arguments, 0)))
        return JS_FALSE;
    js_object *object = js_to_object(vm, arguments->this_value);
    js_object *link = js_as_object(arguments->values[0]);
    uint32_t steps = 0;
    while ((link = js_next_prototype(vm, link, &steps)) && link != object)
        continue;
    return js_boolean(link != NULL);
}

static const char *builtin_tag(js_value object)
{
    static const char *const tags[JS_KIND_COUNT] = {
        [JS_KIND_ARRAY] = "Array",           [JS_KIND_ARGUMENTS] = "Arguments",
        [JS_KIND_ERROR] = "Error",           [JS_KIND_BOOLEAN_WRAPPER] = "Boolean",
        [JS_KIND_NUMBER_WRAPPER] = "Number", [JS_KIND_STRING_WRAPPER] = "String",
    };
    if (js_is_callable(object))
        return "Function";
    if (js_has_class(object, &js_date_class) || js_has_class(object, &js_regexp_class))
        return ((const js_instance *)js_as_object(object))->class->name;
    const char *tag = tags[js_kind_of(js_as_object(object))];
    return tag ? tag : "Object";
}

static js_value object_to_string(js_vm *vm, const js_arguments *arguments)
{
    if (js_is_nullish(arguments->this_value))
        return js_text_value(vm, js_is_null(arguments->this_value) ? "[object Null]"
                                                                   : "[object Undefined]");
    js_object *object = js_to_object(vm, arguments->this_value);
    bool is_array = js_is_array(vm, js_object_value(object));
    js_value tag = js_get(vm, object, vm->symbols.toStringTag);
    bool is_usual =
        !js_is_string(tag) && js_kind_of(object) != JS_KIND_INSTANCE && !js_is_exotic(object);
    js_string **usual = &js_library(vm)->descriptions[js_kind_of(object)];
    if (is_usual && *usual)
        return js_string_value(*usual);

    js_builder text = {0};
    js_append_ascii(vm, &text, "[object ");
    if (js_is_string(tag))
        js_append_string(vm, &text, js_as_string(tag));
    else
        js_append_ascii(vm, &text, is_array ? "Array" : builtin_tag(js_object_value(object)));
    js_append_unit(vm, &text, ']');
    js_string *description = js_builder_finish(vm, &text);
    if (is_usual)
        JS_STORE(vm, *usual, description = js_intern(vm, description));
    return js_string_value(description);
}

static js_value object_to_locale_string(js_vm *vm, const js_arguments *arguments)
{
    return js_invoke(vm, arguments->this_value, vm->names.toString);
}

static js_value object_value_of(js_vm *vm, const js_arguments *arguments)
{
    return js_object_value(js_to_object(vm, arguments->this_value));
}

static js_value object_get_proto(js_vm *vm, const js_arguments *arguments)
{
    return prototype_value(vm, arguments->this_value);
}

static js_value object_set_proto(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_to_object(vm, arguments->this_value);
    js_value prototype = js_argument(arguments, 0);
    if (js_is_object(arguments->this_value) && (js_is_object(prototype) || js_is_null(prototype)))
        js_set_prototype(vm, object, js_to_prototype(vm, prototype), JS_OR_THROW);
    return JS_UNDEFINED;
}

static js_value object_define_accessor(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_to_object(vm, arguments->this_value);
    js_value function = js_function_argument(vm, arguments, 1);
    uint32_t attributes = JS_ENUMERABLE | JS_CONFIGURABLE;
    bool is_getter = arguments->variant == JS_HAS_GETTER;
    js_descriptor descriptor = js_accessor_descriptor(
        is_getter ? function : JS_UNDEFINED, is_getter ? JS_UNDEFINED : function, attributes);
    descriptor.present = attributes | (uint32_t)arguments->variant;
    js_define_property(vm, object, js_to_key(vm, arguments->values[0]), &descriptor, JS_OR_THROW);
    return JS_UNDEFINED;
}

static js_value object_look_up_accessor(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_to_object(vm, arguments->this_value);
    js_key key = js_to_key(vm, js_argument(arguments, 0));
    js_descriptor descriptor;
    for (uint32_t steps = 0; object && !js_get_own_property(vm, object, key, &descriptor);)
        object = js_next_prototype(vm, object, &steps);
    if (!object || !js_descriptor_is_accessor(&descriptor))
        return JS_UNDEFINED;
    return arguments->variant == JS_HAS_GETTER ? descriptor.getter : descriptor.setter;
}

static const js_native_entry functions[] = {
    METHOD("assign", object_assign, 2),
    METHOD("create", object_create, 2),
    METHOD("defineProperties", object_define_properties, 2),
    METHOD("defineProperty", object_define_property, 3),
    VARIANT("entries", object_entries, 1, JS_ITERATE_ENTRIES),
    VARIANT("freeze", object_restrict, 1, FROZEN),
    METHOD("fromEntries", object_from_entries, 1),
    METHOD("getOwnPropertyDescriptor", object_get_own_property_descriptor, 2),
    METHOD("getOwnPropertyDescriptors", object_get_own_property_descriptors, 1),
    VARIANT("getOwnPropertyNames", object_keys, 1, JS_STRING_KEYS),
    VARIANT("getOwnPropertySymbols", object_keys, 1, JS_SYMBOL_KEYS),
    METHOD("getPrototypeOf", object_get_prototype_of, 1),
    METHOD("groupBy", object_group_by, 2),
    METHOD("hasOwn", object_has_own, 2),
    METHOD("is", object_is, 2),
    METHOD("isExtensible", object_is_extensible, 1),
    VARIANT("isFrozen", object_is_restricted, 1, FROZEN),
    VARIANT("isSealed", object_is_restricted, 1, SEALED),
    VARIANT("keys", object_entries, 1, JS_ITERATE_KEYS),
    VARIANT("preventExtensions", object_restrict, 1, INEXTENSIBLE),
    VARIANT("seal", object_restrict, 1, SEALED),
    METHOD("setPrototypeOf", object_set_prototype_of, 2),
    VARIANT("values", object_entries, 1, JS_ITERATE_VALUES),
};

static const js_native_entry methods[] = {
    METHOD("hasOwnProperty", object_has_own_property, 1),
    METHOD("isPrototypeOf", object_is_prototype_of, 1),
    METHOD("propertyIsEnumerable", object_property_is_enumerable, 1),
    METHOD("toLocaleString", object_to_locale_string, 0),
    METHOD("toString", object_to_string, 0),
    METHOD("valueOf", object_value_of, 0),
    GETTER("__proto__", object_get_proto, 0),
    SETTER("__proto__", object_set_proto, 0),
    VARIANT("__defineGetter__", object_define_accessor, 2, JS_HAS_GETTER),
    VARIANT("__defineSetter__", object_define_accessor, 2, JS_HAS_SETTER),
    VARIANT("__lookupGetter__", object_look_up_accessor, 1, JS_HAS_GETTER),
    VARIANT("__lookupSetter__", object_look_up_accessor, 1, JS_HAS_SETTER),
};

void js_install_object(js_vm *vm)
{
    js_object *prototype = vm->intrinsics[JS_OBJECT_PROTOTYPE];
    js_object *constructor = js_define_constructor(vm, "Object", object_construct, 1, 0, prototype);
    DEFINE_NATIVES(vm, constructor, functions);
    DEFINE_NATIVES(vm, prototype, methods);
    vm->intrinsics[JS_OBJECT_TO_STRING] = js_as_object(js_get(vm, prototype, vm->names.toString));
}
