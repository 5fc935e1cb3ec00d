/* Type policies, for dynamic languages. docs/policies.md is the manual.
 *
 * A front end builds with boxed values, which are i64s or pairs of words, and says at each
 * operation what it needs of its operands. The `specialize` pass finds how each value is really
 * represented, and inserts only the boxes, guards and conversions that are left to do. weft knows
 * none of the language's types: they are the tables below, which must outlive the functions that
 * use them.
 *
 * The callbacks in those tables run during that pass. So they may run on any of the engine's
 * threads, several at once, and always under WEFT_FLOATS_STANDARD, whatever the function's flags.
 */
#ifndef WEFT_POLICY_H
#define WEFT_POLICY_H

#include "speculate.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Representations are numbered from 0, which is that of a boxed value. */
enum { WEFT_BOXED = 0, WEFT_MAX_REPRESENTATIONS = 16, WEFT_MAX_DYNAMIC_OPERATIONS = 256 };

/* A callback builds straight-line code that computes a value from what it is given, from constants
 * and from the context. It may load, and check with `state`. Blocks, variables, stores, calls of
 * compiled code, weft_box and weft_apply are refused. It may call C, for example to allocate. That
 * call must change nothing that the function has loaded or stored, and the function's handlers do
 * not catch what it throws. Where a conversion could write such memory or throw, deoptimize
 * instead. */
typedef weft_value weft_conversion(weft_builder *builder, weft_value value, weft_state state,
                                   void *data);

typedef struct weft_representation {
    const char *name;
    weft_type type;
    weft_conversion *box;   /* gets no state */
    weft_conversion *unbox; /* under a guard; NULL if a loop must not guess this representation */
    uint32_t wider;         /* one of a higher number that holds all its values, or WEFT_BOXED */
    weft_conversion *widen; /* gets no state */
} weft_representation;

typedef enum weft_treatment {
    WEFT_DEOPTIMIZE = 0, /* no conversion can exist */
    WEFT_KEEP = 1,
    WEFT_BOX = 2,     /* and then treat it as a boxed value */
    WEFT_WIDEN = 3,   /* and then treat it as the wider representation */
    WEFT_CONVERT = 4, /* to the policy's target */
} weft_treatment;

typedef struct weft_rule {
    weft_treatment treatment;
    weft_conversion *convert;
} weft_rule;

/* What becomes of one operand, for each representation that it may have. */
typedef struct weft_policy {
    const char *name;
    uint32_t target;
    weft_rule rules[WEFT_MAX_REPRESENTATIONS];
} weft_policy;

typedef struct weft_operand {
    weft_value value;
    uint32_t representation;
} weft_operand;

typedef weft_value weft_lowering(weft_builder *builder, const weft_operand *operands,
                                 weft_state state, void *data);

typedef struct weft_dynamic_operation {
    const char *name;
    weft_type result;
    const weft_policy *policies[2]; /* the second is NULL if it has one operand */
    weft_lowering *lower;           /* NULL to give the first operand as its policy leaves it */
} weft_dynamic_operation;

typedef struct weft_type_system {
    const weft_representation *representations; /* the first stands for WEFT_BOXED, and is unused */
    uint32_t representation_count;
    const weft_dynamic_operation *operations;
    uint32_t operation_count;
} weft_type_system;

/* Call this before the function is compiled. `data` is passed to the callbacks. Tables that
 * contradict themselves are refused. Functions that differ in `types` or `data` are not inlined
 * into each other. */
WEFT_API weft_error *weft_function_set_types(weft_function *function, const weft_type_system *types,
                                             void *data);

/* Gives a boxed value, which can be used like any i64. The box is really made only where something
 * uses it in that way. */
WEFT_API weft_value weft_box(weft_builder *builder, uint32_t representation, weft_value value);

/* Applies an operation to boxed values; `second` is ignored if it has one operand. A guard that
 * fails resumes at `state`. */
WEFT_API weft_value weft_apply(weft_builder *builder, uint32_t operation, weft_value first,
                               weft_value second, weft_state state);

/* Call this just before the only jump into a loop. weft may then move checks out of the loop, and
 * unbox the values that enter it. If one of those fails, it resumes at `state`, and counts as a
 * failure at the current position.
 *
 * A load that the loop does not change moves out too, behind the checks that come before it. It
 * never passes a check, a trap, a call or a branch that stays in the loop, with one exception: the
 * test that ends the loop by comparing its counter. So that test must not be what makes such a load
 * safe. In the first loop below, both the check and the load of a->length move out. The second loop
 * must not be guarded as it is, because a[0] would be read although `n` is 0:
 *
 *     for (i = 0; i < n; i++) { check(is_array(a)); sum += a->length; }
 *     for (i = 0; i < n; i++) { sum += a[0]; }
 *
 * With `check(n > 0)` in front of that load, it is right again. */
WEFT_API void weft_guard_loop(weft_builder *builder, weft_state state);

/* Frame states hold values unboxed. This tells how the value `index` is represented, in a frame of
 * a function that has types. The frame's `count` includes some more values, which record this. */
WEFT_API uint32_t weft_representation_in(const weft_frame *frame, uint32_t index);

/* ---- Values of two words, and operations of three operands ----------------------------------- */

typedef struct weft_extended_types {
    weft_type_system base;

    /* A boxed value is a tag and a payload. Its type is then WEFT_V128 wherever it would be
     * WEFT_I64: in variables, parameters and results, and for the callbacks. In memory the payload
     * comes first. Within a function, weft keeps the two words in integer registers. */
    bool has_pairs;

    /* By operation: the policy of its third operand, or NULL if it has fewer. May be NULL itself.
     */
    const weft_policy *const *third_policies;
} weft_extended_types;

/* In place of weft_function_set_types. */
WEFT_API weft_error *weft_function_set_extended_types(weft_function *function,
                                                      const weft_extended_types *types, void *data);

/* The tag is an i32, and the payload an i64. A callback may use these too. */
WEFT_API weft_value weft_pair(weft_builder *builder, weft_value tag, weft_value payload);
WEFT_API weft_value weft_tag_of(weft_builder *builder, weft_value pair);
WEFT_API weft_value weft_payload_of(weft_builder *builder, weft_value pair);

/* A frame state holds the payload of a pair, as an i64, and this gives the tag. It serves for any
 * v128 of a function whose types have pairs, and gives the second half. */
WEFT_API uint64_t weft_tag_in(const weft_frame *frame, uint32_t index);

WEFT_API weft_value weft_apply_ternary(weft_builder *builder, uint32_t operation, weft_value first,
                                       weft_value second, weft_value third, weft_state state);

#ifdef __cplusplus
}
#endif
#endif
