/* Realms: global objects that each have a library of their own, and share one heap.
 *
 * Most engines have one. So the intrinsics of the current realm lie in the js_vm itself, and a call
 * into another exchanges them. Every function knows the number of its realm. A realm lasts as long
 * as its engine. */
#pragma once

#include "js/objects/code.h"

/* Puts the current realm aside, and makes the engine's intrinsics those of a new one: all NULL. */
void js_open_realm(js_vm *vm);
void js_switch_realm(js_vm *vm, uint32_t realm);

/* js_protect, with that realm as the current one meanwhile. */
bool js_protect_in_realm(js_vm *vm, uint32_t realm, void (*body)(js_vm *vm, void *context),
                         void *context);

/* js_call_object, for a native or a closure of another realm. A closure that is to construct is
 * given its `this`. */
js_value js_call_in_realm(js_vm *vm, js_object *function, const js_arguments *arguments);

js_object *js_intrinsic_of_realm(const js_vm *vm, uint32_t realm, uint32_t intrinsic);

/* GetFunctionRealm, which looks through bound functions and proxies. */
uint32_t js_realm_of_function(js_vm *vm, js_object *function);

/* What the function's realm has in place of a prototype of the current one. */
js_object *js_counterpart(js_vm *vm, js_object *function, js_object *prototype);

/* Of a closure or a native. */
static inline uint32_t js_own_realm(const js_object *function)
{
    return js_kind_of(function) == JS_KIND_CLOSURE ? ((const js_closure *)function)->code->realm
                                                   : ((const js_native *)function)->realm;
}

static inline js_value js_call_native(js_vm *vm, const js_arguments *arguments)
{
    js_native *native = arguments->callee;
    if (UNLIKELY(native->realm != vm->realm))
        return js_call_in_realm(vm, &native->object, arguments);
    return native->function(vm, arguments);
}
