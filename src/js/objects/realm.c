/* Exchanging the current realm, and calls from one into another. */

#include "js/objects/realm.h"

#include "js/objects/exotic.h"
#include "js/objects/shape.h"

/* The items of a js_values, which traces them as it would objects. */
typedef struct saved_realm {
    js_object *intrinsics[JS_INTRINSIC_COUNT];
    js_shape *shapes[JS_COMMON_SHAPE_COUNT];
    js_object *global_lexicals;
    js_value thrower_accessors;
} saved_realm;

enum { SAVED_ITEMS = sizeof(saved_realm) / sizeof(js_value) };

static saved_realm *saved(const js_vm *vm, uint32_t realm)
{
    return (saved_realm *)js_as_items(vm->realms.items[realm]);
}

void js_open_realm(js_vm *vm)
{
    if (vm->realms.count == JS_MAX_REALMS)
        js_throw_range_error(vm, "too many realms");
    do
        js_list_push(vm, &vm->realms,
                     js_internal_value(js_values_of(js_allocate_values(vm, SAVED_ITEMS))));
    while (vm->realms.count < 2);
    js_switch_realm(vm, vm->realms.count - 1);
}

void js_switch_realm(js_vm *vm, uint32_t realm)
{
    if (realm == vm->realm)
        return;
    saved_realm *old = saved(vm, vm->realm);
    memcpy(old->intrinsics, vm->intrinsics, sizeof old->intrinsics);
    memcpy(old->shapes, vm->shapes, sizeof old->shapes);
    old->global_lexicals = vm->global_lexicals;
    old->thrower_accessors = vm->thrower_accessors;
    js_note_stores(vm, (const js_value *)old, SAVED_ITEMS);

    const saved_realm *next = saved(vm, realm);
    memcpy(vm->intrinsics, next->intrinsics, sizeof next->intrinsics);
    memcpy(vm->shapes, next->shapes, sizeof next->shapes);
    vm->global_lexicals = next->global_lexicals;
    vm->thrower_accessors = next->thrower_accessors;
    vm->realm = realm;
}

bool js_protect_in_realm(js_vm *vm, uint32_t realm, void (*body)(js_vm *vm, void *context),
                         void *context)
{
    uint32_t outer = vm->realm;
    js_switch_realm(vm, realm);
    bool returned = js_protect(vm, body, context);
    js_switch_realm(vm, outer);
    return returned;
}

typedef struct foreign_call {
    js_object *function;
    const js_arguments *arguments;
    js_value result;
} foreign_call;

static void make_call(js_vm *vm, void *context)
{
    foreign_call *call = context;
    const js_arguments *given = call->arguments;
    js_poll(vm);
    if (js_kind_of(call->function) == JS_KIND_NATIVE)
        call->result = ((js_native *)call->function)->function(vm, given);
    else
        call->result = vm->hooks.call_closure(vm, (js_closure *)call->function, given->this_value,
                                              given->values, given->count, given->new_target);
}

js_value js_call_in_realm(js_vm *vm, js_object *function, const js_arguments *arguments)
{
    foreign_call call = {function, arguments, JS_UNDEFINED};
    if (!js_protect_in_realm(vm, js_own_realm(function), make_call, &call))
        js_rethrow(vm);
    return call.result;
}

js_object *js_intrinsic_of_realm(const js_vm *vm, uint32_t realm, uint32_t intrinsic)
{
    return realm == vm->realm ? vm->intrinsics[intrinsic] : saved(vm, realm)->intrinsics[intrinsic];
}

uint32_t js_realm_of_function(js_vm *vm, js_object *function)
{
    while (js_kind_of(function) == JS_KIND_BOUND || js_is_exotic(function))
        function = js_is_exotic(function) ? js_exotic_class_of(function)->callee(vm, function)
                                          : ((js_bound *)function)->target;
    return js_own_realm(function);
}

js_object *js_counterpart(js_vm *vm, js_object *function, js_object *prototype)
{
    uint32_t realm = js_realm_of_function(vm, function);
    if (realm == vm->realm)
        return prototype;
    for (uint32_t i = 0; i < JS_INTRINSIC_COUNT; i++)
        if (vm->intrinsics[i] == prototype)
            return saved(vm, realm)->intrinsics[i];
    for (uint32_t i = JS_SHAPE_CLOSURE; i <= JS_SHAPE_LAST_CLOSURE; i++)
        if (vm->shapes[i]->prototype == prototype)
            return saved(vm, realm)->shapes[i]->prototype;
    return prototype;
}
