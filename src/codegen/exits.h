/* Where a check that has failed finds the values of its frame state.
 *
 * Most checks never fail, and speculative code has one for every ten instructions. So a check ends
 * no block and has next to no code of its own. It is one instruction, an *exit*, which keeps the
 * values of its state alive without asking for any of them in a register:
 *
 *         cmp [rax], shape                 stub 7:    mov [number], 7;  jmp finisher
 *         jne stub 7                       finisher:  save the registers;  call the runtime; return
 *
 * A value's slot is the same throughout its function, so each state lists those once. An exit adds
 * only the registers whose values are not in their slots at that point.
 *
 * Selection makes the exits and states. The allocator adds the slots and the registers. */
#pragma once

#include "ir/function.h"

typedef enum exit_source { FROM_FRAME, FROM_CONSTANT, FROM_CONTEXT } exit_source;

typedef struct exit_value {
    uint32_t value; /* a virtual register */
    uint32_t place; /* its slot, or NO_INDEX if it has none; of a constant, its index */
    uint8_t type;   /* as the state has it, which may be narrower or wider than the register's */
    uint8_t source; /* an exit_source */
} exit_value;

typedef struct exit_state {
    uint32_t parent; /* or NO_INDEX */
    uint32_t frame;  /* among the inlined ones */
    uint32_t tag;
    pool_list values;
} exit_state;

typedef struct held_value {
    uint32_t value;
    uint16_t saved_at; /* from the exit's number */
    uint8_t physical;
} held_value;

typedef struct check_exit {
    uint32_t state;
    source_position position;
    pool_list held;
    bool is_stress; /* it is taken although its check has held */
} check_exit;

typedef struct exit_tables {
    VECTOR(check_exit) exits;
    VECTOR(exit_state) states;
    VECTOR(exit_value) values;
    byte_vector types; /* of those values again, as an embedder wants them */
    VECTOR(held_value) held;
    VECTOR(weft_datum) constants;
    uint32_t number_slot;   /* where a stub leaves its exit's number; the saved registers follow */
    uint32_t spills_offset; /* from the stack pointer; set by emission */
} exit_tables;

/* Declares `state`, and runs from the state of an exit outwards. */
#define for_each_state_of(state, tables, exit)                                    \
    for (const exit_state *state = &(tables)->states.items[(exit)->state]; state; \
         state = state->parent == NO_INDEX ? NULL : &(tables)->states.items[state->parent])

/* Declares `each`, and runs through the values of one state. */
#define for_each_value_of(each, tables, state)                                            \
    for (uint32_t each##_index = 0; each##_index < (state)->values.count; each##_index++) \
        for (const exit_value *each =                                                     \
                 &(tables)->values.items[(state)->values.start + each##_index];           \
             each; each = NULL)

/* NULL if the value is in its slot at that exit. */
static inline const held_value *find_held(const exit_tables *tables, const check_exit *exit,
                                          const exit_value *wanted)
{
    for (uint32_t i = 0; i < exit->held.count; i++)
        if (tables->held.items[exit->held.start + i].value == wanted->value)
            return &tables->held.items[exit->held.start + i];
    return NULL;
}
