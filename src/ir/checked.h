/* What the public calls of the builder share: they check what they are given, and a failure or an
 * exhausted arena unwinds to the call itself, never across the embedder's frames. */
#pragma once

#include "ir/builder.h"
#include "weft/speculate.h"

/* Opens a public call. The argument is what it returns once the builder has failed. */
#define BUILDER_CALL(b, ...)      \
    do {                          \
        if ((b)->error)           \
            return __VA_ARGS__;   \
        if (setjmp((b)->entry)) { \
            builder_unwound(b);   \
            return __VA_ARGS__;   \
        }                         \
    } while (0)

#define FAILED_VALUE ((weft_value){NO_VALUE})

/* A build callback in progress, by which the runtime notices what such a callback must not do. */
typedef struct running_callback {
    weft_builder *builder;
    jmp_buf abandoned;
} running_callback;

/* This thread's innermost, or NULL. */
running_callback *current_callback(void);

/* An address on the stack above that callback's frames, or 0. It outlasts a longjmp past them. */
uintptr_t callback_frame(void);

void builder_unwound(weft_builder *b);

/* Fails with WEFT_INVALID. */
_Noreturn void builder_reject(weft_builder *b, const char *format, ...) WEFT_PRINTF(2, 3);

/* Fails with WEFT_OUT_OF_MEMORY, so that a front end need not check each declaration. */
_Noreturn void builder_reject_null(weft_builder *b, const char *what);

/* Makes sure that there is a current block, if only one that nothing reaches. */
void require_block(weft_builder *b);

uint8_t checked_type(weft_builder *b, weft_type type);
value_id checked_value(weft_builder *b, weft_value value);
value_id checked_typed(weft_builder *b, weft_value value, uint32_t type);

value_id checked_state(weft_builder *b, weft_state state);

/* A block that an edge without arguments may enter. */
block_id checked_target(weft_builder *b, weft_block target);

void require_list(weft_builder *b, const weft_value *values, uint32_t count);

/* Checks a call's arguments, and leaves room for `prefix` operands before them. */
value_id *checked_list(weft_builder *b, const weft_value *values, const uint8_t *types,
                       uint32_t count, uint32_t prefix);

/* These give the front end's latest counts to the call, or to the terminator of the block, that
 * has just been built. `call` is NO_VALUE for a tail call. */
void take_advice(weft_builder *b, value_id call);
void take_edge_counts(weft_builder *b, block_id source);

static inline bool is_in_lookup(const weft_builder *b)
{
    return b->lookup != NO_VALUE && b->lookup >= block_at(b->fn, b->current)->first;
}

/* Adds a call, with its exception edge if there is a handler, and fills in `results`. */
value_id finish_call(weft_builder *b, weft_op op, weft_function *callee,
                     const weft_signature *signature, const value_id *operands,
                     weft_value *results);
