/* What the optimizing tier keeps: a unit for each way into a function's code that has been hot. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "js/jit/types.h"
#include "js/objects/code.h"

/* How to rebuild a frame from a frame state, whose tag is the index of this. The outermost state
 * starts with the frame's address; the other values are those of the listed registers. */
typedef struct js_resume_point {
    uint32_t offset;
    uint32_t base; /* where the frame starts, in values from the outermost */
    uint32_t argument_count;
    uint32_t flags;
    uint32_t first_register; /* in the unit's `registers` */
    uint32_t register_count;
    bool has_never_run; /* so that to resume here shows no guess to be wrong */
} js_resume_point;

typedef struct js_dependency {
    js_object *object;
    js_key key;
} js_dependency;

/* In place of a loop: the unit only names its function where that is inlined. */
#define JS_INLINED (NO_INDEX - 1)

typedef struct js_unit {
    js_vm *vm;
    js_code *code;
    uint32_t loop; /* the offset of the loop that it enters, or NO_INDEX for a call */
    weft_function *function;
    weft_assumption *assumption; /* that its dependencies hold; NULL while it has no code */
    const js_frame *sample;      /* while it is built for a loop: the frame that waits for it */
    js_closure *closure;         /* while it is built */
    uint32_t compilations;
    uint32_t size;     /* of the bytecode in its present code, with what is inlined */
    uint32_t failures; /* of that code */
    bool is_refused;   /* a compilation has failed */

    /* A unit that is invalidated again and again is compiled to rely on nothing. That code counts
     * its calls and loops, and is replaced once the culprit has not changed for a quiet period. */
    uint32_t invalidations;
    uint32_t recoveries;
    js_dependency culprit;
    int64_t quiet_countdown;

    bool is_bold;               /* in inlining */
    int64_t frugal_countdown;   /* of the calls that it has not inlined, until it is */
    int64_t surprise_countdown; /* of the runs of its cold ways, until it is compiled again */

    /* Where its last guess has failed, and a digest of the profile there before it did. */
    const js_code *failed_code;
    uint32_t failed_position;
    uint64_t failed_profile;

    js_lowering lowering;
    js_closure stand_in; /* not in the heap, and only with `code`: see js_describe_frames */

    size_t footprint; /* roughly how many bytes it and its machine code hold */

    VECTOR(js_value) roots; /* the cells that its code has built in: see roots.c */
    bool is_running;        /* during a major collection: it has a frame on the stack */
    uint64_t last_scan;

    /* These only grow, since code that was discarded may still be running. */
    arena memory;
    VECTOR(js_resume_point) resume_points;
    index_vector registers;
    VECTOR(js_dependency) dependencies;

    struct js_unit *next_of_code;
    struct js_unit *next;
} js_unit;

enum { JS_TOLERATED_INVALIDATIONS = 4 };

static inline bool js_is_cautious(const js_unit *unit)
{
    return unit->invalidations > JS_TOLERATED_INVALIDATIONS;
}

enum { JS_MAX_C_ARGUMENTS = 5, JS_MAX_INTRINSICS = 48, JS_DEPENDENCY_BITS = 1 << 17 };

typedef struct js_jit {
    weft_engine *engine;
    weft_thread *thread;
    js_unit *units;
    uint64_t stack_scans;
    bool inlines;
    bool specializes; /* else numbers stay boxed, and their operators are calls */
    size_t footprint; /* of all units */
    js_object *intrinsics[JS_MAX_INTRINSICS]; /* the natives that are built inline */

    /* Hashes of the dependencies, so that most changes need no search. */
    uint64_t depended_on[JS_DEPENDENCY_BITS / 64];

    const weft_signature *on_words[JS_MAX_C_ARGUMENTS + 1]; /* by their number */
    const weft_signature *on_doubles[3];
} js_jit;

/* tier.c. NULL if memory ran out. */
js_unit *js_unit_of(js_vm *vm, js_code *code, uint32_t loop);

void js_free_unit(js_unit *unit);

/* Counts a compilation of so much bytecode against the limit on memory. */
void js_charge_unit(js_unit *unit, uint32_t bytecode_size);

/* Sends its calls back to the interpreter, which may find it hot again. */
void js_discard_unit(js_unit *unit);

/* Each recovery doubles the period, so a program that never settles is compiled ever less often. */
void js_start_quiet_period(js_unit *unit);
void js_recover(js_unit *unit);

/* For optimized code: makes the call whose frame is filled in but for the scope and the missing
 * arguments. The callee may be anything. */
js_value js_finish_call(js_vm *vm, js_frame *frame);

/* The same for a frame that its instruction does not describe, as that of a getter or of `apply`.
 */
enum { JS_MAX_FORWARDED_ARGUMENTS = 24 };
js_value js_finish_other_call(js_vm *vm, js_frame *frame);

/* Whether code is optimized before it has a profile to speak of. */
static inline bool js_is_eager(const js_vm *vm)
{
    return vm->options.stress || vm->options.tier == WEFT_TIER_OPTIMIZED;
}

/* roots.c. Before a unit without code is compiled: drops what its earlier code had built in. */
void js_forget_roots(js_unit *unit);

/* deoptimize.c */
weft_deoptimize_callback js_deoptimize;
extern const weft_object_maker js_object_maker;

/* assume.c. Growing the unit's vectors unwinds to the jump buffer of its arena. */
void js_depend_on(js_unit *unit, js_object *object, js_key key);
void js_forget_dependencies(js_jit *jit);

/* translate.c */
weft_build_callback js_translate;
bool js_can_translate(const js_code *code);

/* intrinsics.c */
void js_find_intrinsics(js_vm *vm);
