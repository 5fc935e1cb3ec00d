/* DWARF's rules for finding a frame's caller, as debuggers and the unwinders of other languages
 * want them. Each function writes an .eh_frame section, unless `section` is NULL, and returns its
 * size. */
#pragma once

#include "codegen/target.h"

/* What the rules need to know of one piece of code. Depths are distances below the stack pointer
 * that the caller has after the return, which is DWARF's canonical frame address. */
typedef struct frame_table {
    uintptr_t start;
    const frame_row *rows;
    uint32_t row_count;
    uint32_t return_depth;
    uint32_t frame_pointer_depth; /* 0 if the code does not save that register */
} frame_table;

/* Leaves `start` and `rows` to the caller. */
frame_table describe_frames(const weft_function *declaration, const machine_code *code);

/* The rules of one function at `start`. */
size_t write_function_unwinding(uint8_t *section, const weft_function *declaration,
                                const machine_code *code, uintptr_t start);

/* How to get from an address to its frame_table; runtime/code/space.c has the same steps in C. */
typedef struct code_index {
    uintptr_t start;
    size_t size;
    const uint8_t
        *steps; /* for each CODE_ALIGNMENT bytes, how many of those to go back; 0 to stop */
    size_t table_offset; /* in the owner, whose address, or else 0, is the word before that place */
} code_index;

/* Rules for all the code that is or will be in that range. They begin at `*description`, behind
 * their common entry, and end with a zero. */
size_t write_range_unwinding(uint8_t *section, const code_index *index, size_t *description);

/* ---- What a target defines ---- */

typedef struct dwarf_registers {
    const uint8_t *numbers; /* by physical register */
    uint8_t stack_pointer;  /* this and the next are DWARF's numbers */
    uint8_t return_address;
    uint8_t frame_pointer; /* the physical register by which the entry routines find their frames */
    bool has_link_register; /* which holds the return address except under FRAME_SAVED */
} dwarf_registers;

extern const dwarf_registers target_dwarf;

/* How far below the return address a frame that saves these registers has one of them. */
uint32_t target_saved_depth(register_set saved, uint32_t physical);
