/* What a `select_hosted` instruction keeps: see builtins/self_hosted.c. */
#pragma once

#include "js/values/vm.h"

/* How many elements a site visits natively. It is warm before the function around it is hot. */
static inline int32_t js_hosting_countdown(const js_vm *vm)
{
    return vm->first_loop_countdown / 2;
}

/* The items of its constant, which is undefined until the site is warm. */
enum {
    JS_HOSTING_NATIVE,
    JS_HOSTING_CLOSURE,
    JS_HOSTING_NEEDS_ARRAY, /* a boolean: the closure is right only if `this` is an array */
    JS_HOSTING_ITEMS,
};
