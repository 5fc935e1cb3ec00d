/* What a call has called.
 *
 * The instruction's constant is a hole, then the one function that it has met, and then a record of
 * the few that it meets most often. Closures of one code count as one target there. */
#pragma once

#include "js/objects/code.h"

enum { JS_PROFILED_TARGETS = 4 };

typedef struct js_call_target {
    js_object *function; /* NULL for several closures of: */
    js_code *code;       /* NULL for what is no closure */
    uint32_t weight;     /* how often it has been called of late */
} js_call_target;

typedef struct js_call_profile {
    js_call_target targets[JS_PROFILED_TARGETS]; /* the heaviest first */
    uint32_t count;
    bool is_complete; /* nothing else has been called */
} js_call_profile;

static inline js_value *js_profile_operand(js_instruction *call)
{
    return js_constant_operand(call, 3);
}

static inline uint32_t js_call_count(const js_instruction *call)
{
    return (call->feedback & JS_CALL_COUNT_BITS) / JS_ONE_CALL;
}

/* For a callee that is not the profile's constant. This may allocate. */
void js_note_callee(js_vm *vm, js_instruction *call, js_value callee);

static inline void js_note_call(js_vm *vm, js_instruction *call, js_value callee)
{
    if (!(call->feedback & JS_MANY_CALLS))
        call->feedback += JS_ONE_CALL;
    if (!js_identical(callee, *js_profile_operand(call)))
        js_note_callee(vm, call, callee);
}

void js_forget_call_profile(js_instruction *call);
js_call_profile js_read_call_profile(js_instruction *call);
