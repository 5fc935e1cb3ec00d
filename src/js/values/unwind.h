/* Exceptions and termination.
 *
 * Both unwind the C stack with longjmp, so no call needs a check after it, and no function may hold
 * memory from malloc across a call that takes a `vm`, unless under js_protect. A script can catch
 * an exception; nothing but a public entry stops a termination. */
#pragma once

#include "js/values/value.h"

#include <setjmp.h>

typedef enum js_termination {
    JS_NOT_TERMINATED,
    JS_INTERRUPTED,
    JS_PAST_MEMORY_LIMIT,
    JS_OUT_OF_MEMORY,
    JS_ENDED_BY_HOST,
    JS_MISSING_BARRIER, /* a fault of the engine, which the heap's checker has found */
} js_termination;

typedef struct js_catcher {
    jmp_buf target;
    struct js_catcher *outer;
    struct js_run *run;
    uint32_t pauses;
    bool is_boundary; /* optimized code was entered here, so weft does the unwinding */
} js_catcher;

/* Runs `body`, and says whether it returned. If not, the caller cleans up and calls js_rethrow; or,
 * unless vm->termination is set, it may take vm->exception and go on. */
bool js_protect(js_vm *vm, void (*body)(js_vm *vm, void *context), void *context);
_Noreturn void js_rethrow(js_vm *vm);

/* js_protect, but it passes a termination on. So after false, vm->exception has been caught. */
bool js_try(js_vm *vm, void (*body)(js_vm *vm, void *context), void *context);

_Noreturn void js_terminate(js_vm *vm, js_termination reason);

/* Throws a RangeError, for the code below the layer of objects. */
_Noreturn void js_throw_past_limit(js_vm *vm, const char *message);
