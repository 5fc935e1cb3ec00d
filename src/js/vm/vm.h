/* One JavaScript engine: its heap, its realm and its stack. Includes all that a built-in needs. */
#pragma once

#include "js/vm/array.h"
#include "js/vm/convert.h"
#include "js/vm/error.h"
#include "js/vm/function.h"
#include "js/vm/iterate.h"
#include "js/vm/library.h"
#include "js/vm/names.h"
#include "js/vm/string.h"

#include <stdatomic.h>

#define JS_DECLARE_KEY(name) js_key name;
#define JS_DECLARE_SPELLED_KEY(name, spelling) js_key name;

struct js_vm {
    /* The C stack may not grow below this. An interrupt raises it to the top of memory. */
    _Atomic uintptr_t stack_limit;
    js_value exception;
    js_termination termination;
    js_object *intrinsics[JS_INTRINSIC_COUNT]; /* roots */
    struct {
        JS_NAMES(JS_DECLARE_KEY)
        JS_SPELLED_NAMES(JS_DECLARE_SPELLED_KEY)
    } names;
    struct {
        JS_WELL_KNOWN_SYMBOLS(JS_DECLARE_KEY)
    } symbols;
};

void js_stack_limit_reached(js_vm *vm);

/* Throws a RangeError if the C stack is nearly used up, and terminates if an interrupt is pending.
 * Every recursion calls it, and every loop whose length a script chooses. */
static inline void js_poll(js_vm *vm)
{
    uintptr_t limit = atomic_load_explicit(&vm->stack_limit, memory_order_relaxed);
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < limit))
        js_stack_limit_reached(vm);
}
