/* What the files of assembly share, whatever the CPU. codegen/border.h checks these numbers. */

/* The fields of thread_words, with which the runtime's `this_thread` starts. */
#define EXIT_FRAME 8
#define DIRECT_CALL 24
#define MODE 28
#define IS_DISPLACED 29
#define HOST_MODE 30

/* Two values of DIRECT_CALL. */
#define ALLOWED 1
#define IN_PROGRESS 2

/* The fields of passing_registers, and of the c_call and the outgoing_call that start with them. */
#define VECTORS 80
#define C_RESULT 208
#define C_STACK 240
#define STACK 208
#define ARGUMENTS_SIZE 216
#define RESULTS_SIZE 224

/* The fields of an entry_method, and the types that it may name. */
#define LOADER 0
#define RESULT_TYPE 8
#define F32 3
#define F64 4
#define V128 5

/* The fields of a direct_entry, and of a code_entrance. */
#define CODE 0
#define CONTEXT 8
#define NEEDS 8
#define NEEDS_STANDARD_FLOATS 2

/* DWARF's numbers: for a pointer that is a distance, for rules, and within their expressions. */
#define RELATIVE 0x1b
#define CFA_BY_EXPRESSION 0x0f
#define SAVED_AT_EXPRESSION 0x10
#define REGISTER_PLUS(number, offset) (0x70 + (number)), (((offset) & 0x7f) | 0x80), ((offset) >> 7)
#define LOAD 0x06
#define PLUS 0x22

/* These open and close a routine that stays inside the library. */
.macro routine name
    .globl \name
    .hidden \name
    .type \name, STT_FUNC
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm
