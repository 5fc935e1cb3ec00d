/* Proxy. Each internal method calls its trap, or else passes on to the target. It then checks that
 * the trap's answer does not contradict what the target has promised never to change. */
#include "js/builtins/proxy.h"

#include "js/builtins/array_like.h"
#include "js/builtins/descriptor.h"
#include "js/objects/shape.h"

/* All that a method needs, read before a trap can revoke the proxy. */
typedef struct trap {
    js_object *target;
    js_object *handler;
    js_key name;
    js_value function; /* or undefined */
} trap;

static void keep_frame(const trap *t)
{
    __asm__ volatile("" : : "r"(t));
}

/* js_poll bounds a chain of proxies by the stack that it takes, so a method that passes on to the
 * target must not become a jump. A variable that has to be cleaned up after the call rules that
 * out. */
#define TRAP __attribute__((cleanup(keep_frame))) trap

static const js_proxy *unrevoked(js_vm *vm, const js_object *proxy)
{
    js_poll(vm);
    if (!((const js_proxy *)proxy)->handler)
        js_throw_type_error(vm, "the proxy has been revoked");
    return (const js_proxy *)proxy;
}

js_object *js_innermost_target(js_vm *vm, js_object *object)
{
    while (js_as_proxy(js_object_value(object)))
        object = unrevoked(vm, object)->target;
    return object;
}

static bool find_trap(js_vm *vm, js_object *object, js_key name, trap *t)
{
    const js_proxy *proxy = unrevoked(vm, object);
    *t = (trap){proxy->target, proxy->handler, name, JS_UNDEFINED};
    t->function = js_get_method(vm, js_object_value(t->handler), name);
    return !js_is_undefined(t->function);
}

/* The target is always the first argument. */
static js_value call_trap(js_vm *vm, const trap *t, const js_value *rest, uint32_t count)
{
    js_value values[4] = {js_object_value(t->target)};
    for (uint32_t i = 0; i < count; i++)
        values[i + 1] = rest[i];
    return js_call(vm, t->function, js_object_value(t->handler), values, count + 1);
}

static js_value call_trap_with_key(js_vm *vm, const trap *t, js_key key)
{
    return call_trap(vm, t, (js_value[]){js_key_to_value(vm, key)}, 1);
}

static bool refuse(js_vm *vm, const trap *t, js_refusal refusal)
{
    if (refusal == JS_OR_THROW)
        js_throw_type_error(vm, "the proxy's trap `%s` returned false",
                            js_key_to_utf8(vm, t->name));
    return false;
}

static void require(js_vm *vm, const trap *t, bool holds, const char *fact)
{
    if (!holds)
        js_throw_type_error(vm, "the proxy's trap `%s` contradicts %s", js_key_to_utf8(vm, t->name),
                            fact);
}

static void require_of_key(js_vm *vm, const trap *t, bool holds, js_key key)
{
    if (!holds)
        js_throw_type_error(
            vm, "the proxy's trap `%s` contradicts what is fixed about '%s' in its target",
            js_key_to_utf8(vm, t->name), js_key_to_utf8(vm, key));
}

/* ---- The object as a whole ---- */

static void require_prototype(js_vm *vm, const trap *t, const js_object *prototype)
{
    require(vm, t, js_is_extensible(vm, t->target) || js_get_prototype(vm, t->target) == prototype,
            "the prototype of a target that is not extensible");
}

static js_object *proxy_get_prototype(js_vm *vm, js_object *object)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.getPrototypeOf, &t))
        return js_get_prototype(vm, t.target);
    js_object *prototype = js_to_prototype(vm, call_trap(vm, &t, NULL, 0));
    require_prototype(vm, &t, prototype);
    return prototype;
}

static bool proxy_set_prototype(js_vm *vm, js_object *object, js_object *prototype,
                                js_refusal refusal)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.setPrototypeOf, &t))
        return js_set_prototype(vm, t.target, prototype, refusal);
    if (!js_to_boolean(call_trap(vm, &t, (js_value[]){js_object_or_null(prototype)}, 1)))
        return refuse(vm, &t, refusal);
    require_prototype(vm, &t, prototype);
    return true;
}

static bool proxy_is_extensible(js_vm *vm, js_object *object)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.isExtensible, &t))
        return js_is_extensible(vm, t.target);
    bool answer = js_to_boolean(call_trap(vm, &t, NULL, 0));
    require(vm, &t, answer == js_is_extensible(vm, t.target), "its target");
    return answer;
}

static bool proxy_prevent_extensions(js_vm *vm, js_object *object, js_refusal refusal)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.preventExtensions, &t))
        return js_prevent_extensions(vm, t.target, refusal);
    if (!js_to_boolean(call_trap(vm, &t, NULL, 0)))
        return refuse(vm, &t, refusal);
    require(vm, &t, !js_is_extensible(vm, t.target), "its target, which is extensible");
    return true;
}

static js_value proxy_call(js_vm *vm, js_object *object, js_value this_value,
                           const js_value *values, uint32_t count, js_object *new_target)
{
    TRAP t;
    if (!find_trap(vm, object, new_target ? vm->names.construct : vm->names.apply, &t))
        return new_target ? js_object_value(js_construct(vm, js_object_value(t.target), values,
                                                         count, new_target))
                          : js_call(vm, js_object_value(t.target), this_value, values, count);
    js_value list = js_object_value(js_array_from(vm, values, count));
    if (!new_target)
        return call_trap(vm, &t, (js_value[]){this_value, list}, 2);
    js_value made = call_trap(vm, &t, (js_value[]){list, js_object_value(new_target)}, 2);
    if (!js_is_object(made))
        js_throw_type_error(vm, "the proxy's trap `construct` must return an object, not %s",
                            js_describe(vm, made));
    return made;
}

/* ---- One property ---- */

static bool is_configurable(const js_descriptor *descriptor)
{
    return descriptor->attributes & JS_CONFIGURABLE;
}

/* For a trap which says that the property is not there. */
static void require_removable(js_vm *vm, const trap *t, js_key key)
{
    js_descriptor real;
    if (js_get_own_property(vm, t->target, key, &real))
        require_of_key(vm, t, is_configurable(&real) && js_is_extensible(vm, t->target), key);
}

/* For a trap which says that the property is as `claim` has it. `real` is NULL if there is none. */
static void require_possible(js_vm *vm, const trap *t, js_key key, const js_descriptor *claim,
                             const js_descriptor *real, bool is_extensible)
{
    uint32_t denied = claim->present & ~claim->attributes;
    bool is_possible = real ? js_is_compatible(vm, real, claim) : is_extensible;
    if (denied & JS_CONFIGURABLE)
        is_possible &= real && !is_configurable(real);
    if (real && !is_configurable(real))
        is_possible &= !(denied & real->attributes & JS_WRITABLE);
    require_of_key(vm, t, is_possible, key);
}

static bool proxy_get_own_property(js_vm *vm, js_object *object, js_key key,
                                   js_descriptor *descriptor)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.getOwnPropertyDescriptor, &t))
        return js_get_own_property(vm, t.target, key, descriptor);
    js_value answer = call_trap_with_key(vm, &t, key);
    if (js_is_undefined(answer)) {
        require_removable(vm, &t, key);
        return false;
    }
    if (!js_is_object(answer))
        js_throw_type_error(vm, "the proxy's trap `getOwnPropertyDescriptor` returned %s",
                            js_describe(vm, answer));
    js_descriptor real;
    bool exists = js_get_own_property(vm, t.target, key, &real);
    bool is_extensible = js_is_extensible(vm, t.target);
    js_descriptor given = js_to_descriptor(vm, answer);
    *descriptor = js_descriptor_is_accessor(&given)
                      ? js_accessor_descriptor(given.getter, given.setter, given.attributes)
                      : js_data_descriptor(given.value, given.attributes);
    require_possible(vm, &t, key, descriptor, exists ? &real : NULL, is_extensible);
    return true;
}

static bool proxy_define_property(js_vm *vm, js_object *object, js_key key,
                                  const js_descriptor *descriptor, js_refusal refusal)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.defineProperty, &t))
        return js_define_property(vm, t.target, key, descriptor, refusal);
    js_value values[] = {js_key_to_value(vm, key), js_from_descriptor(vm, descriptor)};
    if (!js_to_boolean(call_trap(vm, &t, values, COUNT_OF(values))))
        return refuse(vm, &t, refusal);
    js_descriptor real;
    bool exists = js_get_own_property(vm, t.target, key, &real);
    require_possible(vm, &t, key, descriptor, exists ? &real : NULL,
                     js_is_extensible(vm, t.target));
    return true;
}

static bool proxy_has_property(js_vm *vm, js_object *object, js_key key)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.has, &t))
        return js_has_property(vm, t.target, key);
    if (js_to_boolean(call_trap_with_key(vm, &t, key)))
        return true;
    require_removable(vm, &t, key);
    return false;
}

static bool proxy_delete(js_vm *vm, js_object *object, js_key key, js_refusal refusal)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.deleteProperty, &t))
        return js_delete(vm, t.target, key, refusal);
    if (!js_to_boolean(call_trap_with_key(vm, &t, key)))
        return refuse(vm, &t, refusal);
    require_removable(vm, &t, key);
    return true;
}

/* For a trap which says that it has read or written `value`. */
static void require_value(js_vm *vm, const trap *t, js_key key, js_value value, bool is_write)
{
    js_descriptor real;
    if (!js_get_own_property(vm, t->target, key, &real) || real.attributes & JS_HIDDEN)
        return;
    bool is_possible;
    if (!js_descriptor_is_accessor(&real))
        is_possible = js_same_value(vm, value, real.value);
    else if (is_write)
        is_possible = !js_is_undefined(real.setter);
    else
        is_possible = !js_is_undefined(real.getter) || js_is_undefined(value);
    require_of_key(vm, t, is_possible, key);
}

static js_value proxy_get(js_vm *vm, js_object *object, js_key key, js_value receiver)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.get, &t))
        return js_get_with_receiver(vm, t.target, key, receiver);
    js_value value = call_trap(vm, &t, (js_value[]){js_key_to_value(vm, key), receiver}, 2);
    require_value(vm, &t, key, value, false);
    return value;
}

static bool proxy_set(js_vm *vm, js_object *object, js_key key, js_value value, js_value receiver,
                      js_refusal refusal)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.set, &t))
        return js_set_with_receiver(vm, t.target, key, value, receiver, refusal);
    if (!js_to_boolean(
            call_trap(vm, &t, (js_value[]){js_key_to_value(vm, key), value, receiver}, 3)))
        return refuse(vm, &t, refusal);
    require_value(vm, &t, key, value, true);
    return true;
}

/* ---- Keys ---- */

static js_key_list read_keys(js_vm *vm, js_value answer)
{
    if (!js_is_object(answer))
        js_throw_type_error(vm, "the proxy's trap `ownKeys` must return an array, not %s",
                            js_describe(vm, answer));
    js_array_like list = js_to_array_like(vm, answer);
    js_list keys = {js_allocate_values(vm, 1), 0};
    for (uint64_t i = 0; i < list.length; i++) {
        js_value key = js_element(vm, list.object, i);
        if (!js_is_string(key) && !js_is_symbol(key))
            js_throw_type_error(vm, "a key must be a string or a symbol, not %s",
                                js_describe(vm, key));
        js_list_push(vm, &keys, (js_value){js_to_key(vm, key).bits});
    }
    return (js_key_list){(js_key *)keys.items, keys.count};
}

static js_key_list proxy_own_keys(js_vm *vm, js_object *object)
{
    TRAP t;
    if (!find_trap(vm, object, vm->names.ownKeys, &t))
        return js_own_keys(vm, t.target, JS_STRING_KEYS | JS_SYMBOL_KEYS);
    js_key_list keys = read_keys(vm, call_trap(vm, &t, NULL, 0));
    js_object *listed = js_object_with_prototype(vm, NULL);
    js_detach_shape(vm, listed);
    for (uint32_t i = 0; i < keys.count; i++) {
        if (js_has_property(vm, listed, keys.items[i]))
            js_throw_type_error(vm, "the proxy's trap `ownKeys` lists '%s' twice",
                                js_key_to_utf8(vm, keys.items[i]));
        js_define(vm, listed, keys.items[i], JS_TRUE, JS_PLAIN);
    }

    bool is_extensible = js_is_extensible(vm, t.target);
    js_key_list real = js_own_keys(vm, t.target, JS_STRING_KEYS | JS_SYMBOL_KEYS);
    const js_key *missing = NULL;
    for (uint32_t i = 0; i < real.count; i++) {
        js_descriptor property;
        bool is_fixed = js_get_own_property(vm, t.target, real.items[i], &property) &&
                        !is_configurable(&property);
        if ((is_fixed || !is_extensible) && !js_has_property(vm, listed, real.items[i]))
            missing = &real.items[i];
    }
    if (missing)
        require_of_key(vm, &t, false, *missing);
    require(vm, &t, is_extensible || keys.count == real.count,
            "the keys of a target that is not extensible");
    return keys;
}

static void mark_proxy(js_vm *vm, js_object *object)
{
    js_mark_cell(vm, ((js_proxy *)object)->target);
    js_mark_cell(vm, ((js_proxy *)object)->handler);
}

const js_exotic_class js_proxy_class = {
    .base = {"Proxy", sizeof(js_proxy), mark_proxy, NULL},
    .get_prototype = proxy_get_prototype,
    .set_prototype = proxy_set_prototype,
    .is_extensible = proxy_is_extensible,
    .prevent_extensions = proxy_prevent_extensions,
    .get_own_property = proxy_get_own_property,
    .define_property = proxy_define_property,
    .has_property = proxy_has_property,
    .get = proxy_get,
    .set = proxy_set,
    .delete_property = proxy_delete,
    .own_keys = proxy_own_keys,
    .callee = js_innermost_target,
    .call = proxy_call,
};

/* ---- The constructor ---- */

static js_value create(js_vm *vm, const js_arguments *arguments)
{
    js_object *target = js_object_argument(vm, arguments, 0);
    js_object *handler = js_object_argument(vm, arguments, 1);
    js_object *proxy = js_exotic_new(vm, &js_proxy_class, js_is_callable(js_object_value(target)));
    proxy->cell.flags |= target->cell.flags & JS_OBJECT_CONSTRUCTOR;
    ((js_proxy *)proxy)->target = target;
    ((js_proxy *)proxy)->handler = handler;
    return js_object_value(proxy);
}

static js_value proxy_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    return create(vm, arguments);
}

static js_value revoke(js_vm *vm, const js_arguments *arguments)
{
    (void)vm;
    js_proxy *proxy = js_as_proxy(arguments->callee->data);
    proxy->target = proxy->handler = NULL;
    return JS_UNDEFINED;
}

static js_value proxy_revocable(js_vm *vm, const js_arguments *arguments)
{
    js_value proxy = create(vm, arguments);
    js_native *revoker = js_native_new(vm, &(js_native_entry)METHOD("", revoke, 0));
    revoker->data = proxy;
    js_object *result = js_object_new(vm);
    js_define_named(vm, result, "proxy", proxy, JS_PLAIN);
    js_define_named(vm, result, "revoke", js_object_value(&revoker->object), JS_PLAIN);
    return js_object_value(result);
}

void js_install_proxy(js_vm *vm)
{
    static const js_native_entry entry = {"Proxy", proxy_construct, 2, 0, JS_CONSTRUCTOR};
    static const js_native_entry functions[] = {METHOD("revocable", proxy_revocable, 2)};
    js_object *constructor = &js_native_new(vm, &entry)->object;
    DEFINE_NATIVES(vm, constructor, functions);
    js_define_global(vm, entry.name, constructor);
}
