/* All that the rest of weft knows of the CPU. */
#pragma once

#include "codegen/machine.h"
#include "ir/analysis.h"
#include "ir/compilation.h"

/* ---- Registers ---- */

typedef struct target_registers {
    register_set integers; /* the allocator's to use, as are the vectors */
    register_set vectors;
    register_set preserved; /* by a callee */
    uint32_t context;
    uint32_t scratch; /* a vector register that holds any value between two moves of a sequence */
} target_registers;

extern const target_registers target;

static inline register_set registers_for_type(uint32_t type)
{
    return (RULE_FLOAT | RULE_VECTOR) >> type & 1 ? target.vectors : target.integers;
}

/* NULL if this CPU can run what the target emits. */
weft_error *target_check_cpu(void);

/* A bit for each of the extensions by which CPUs differ. */
uint64_t target_cpu_features(void);

/* ---- What compiled code expects of the runtime ---- */

/* Thread-local words that compiled code reads and writes. The runtime's `this_thread` starts with
 * them, and the target's routines may reach them by that name. */
typedef struct thread_words {
    _Atomic uintptr_t stack_limit; /* UINTPTR_MAX to interrupt */
    uintptr_t exit_frame;          /* the stack pointer at the latest call to C */
    uint64_t exception;
    _Atomic uint32_t direct_call; /* one of the following */
    uint8_t float_mode;           /* the weft_float_mode that is in force */
    bool is_host_mode_displaced;  /* it differs from the standard, and waits in the next field */
    uint8_t host_mode[8];         /* in the target's own form */
} thread_words;

/* See direct_entry. No such call is allowed until the runtime knows the thread. */
enum { DIRECT_CALL_FORBIDDEN, DIRECT_CALL_ALLOWED, DIRECT_CALL_IN_PROGRESS };

typedef enum runtime_routine {
    ROUTINE_TRAP,            /* called from a trap site; does not return */
    ROUTINE_COMPILE,         /* jumped to from the stub of a function that has no code */
    ROUTINE_TICK,            /* likewise from the counter in front of quick code */
    ROUTINE_C_ENTRY,         /* jumped to from a stub that C has called */
    ROUTINE_DIRECT_ENTRY,    /* likewise; see direct_entry */
    ROUTINE_HOST_FLOATS,     /* called before a call of C; keeps the arguments */
    ROUTINE_STANDARD_FLOATS, /* called after it; keeps the results */
    ROUTINE_RESUME,          /* likewise, if the call has changed `exit_frame` */
    FIRST_TARGET_ROUTINE,
    ROUTINE_COUNT = FIRST_TARGET_ROUTINE + TARGET_ROUTINE_COUNT,
} runtime_routine;

/* ---- Code ---- */

typedef enum relocation_kind {
    RELOCATE_ABSOLUTE64,  /* eight bytes of data */
    RELOCATE_PATCH_POINT, /* changes nothing yet; `index` is the `assume` in the IR */
    FIRST_TARGET_RELOCATION,
} relocation_kind;

typedef struct relocation {
    uint32_t offset;
    uint16_t kind;      /* a relocation_kind */
    uint16_t reference; /* a reference_kind */
    uint32_t index;
} relocation;

/* A place where code can be found stopped: an instruction that may fault, or a return address. */
typedef struct code_site {
    uint32_t offset;
    uint32_t trap;      /* the code, or 0 at the return from a call */
    uint32_t handler;   /* the offset where an exception lands, or 0 */
    uint32_t stack_map; /* of a call: where its own list starts in the `references`, or 0 */
    uint32_t popped;    /* how far above the frame's base a call returns the stack pointer */
    source_position position;
} code_site;

/* The trap code of a function's check of the stack, made before its frame is built. */
#define TRAP_ON_ENTRY UINT32_MAX

/* For an unwinder: what the frame is like from `offset` on. The state is the distance from the
 * stack pointer up to where the caller will have it after the return, joined with these flags. */
typedef struct frame_row {
    uint32_t offset;
    uint32_t state;
} frame_row;

enum {
    FRAME_SAVED = 1,   /* the saved registers are in the frame, and may have been changed */
    FRAME_UNKNOWN = 2, /* the frame is being moved, so that no caller can be found */
    FRAME_FLAGS = 3,
};

/* For an observer: what the code from `offset` on is. */
typedef struct code_mark {
    uint32_t offset;
    enum {
        MARK_BLOCK,  /* `index` is a machine block */
        MARK_COPY,   /* likewise */
        MARK_SOURCE, /* `index` is the IR's instruction */
        MARK_STUBS,
        MARK_DATA,
    } kind;
    uint32_t index;
} code_mark;

typedef struct machine_code {
    byte_vector bytes;
    VECTOR(relocation) relocations;
    VECTOR(code_site) sites; /* by rising offset */
    uint32_t frame_size;     /* from the stack pointer up to the return address */

    /* Lists of the places, from the stack pointer, where the frame has references; each starts with
     * its length. The first holds at every call, and the others at the calls that name them. */
    index_vector references;
    VECTOR(frame_row) frame_rows; /* by rising offset, from 0 */
    exit_tables exits;
    register_set saved;
    bool calls_compiled_code;
    bool uses_floats;
    bool may_fault;

    const machine_function *source; /* NULL for code from an image */
    VECTOR(code_mark) marks;        /* by rising offset; only if the job has an observer */
} machine_code;

enum { CODE_ALIGNMENT = 32 };

/* Splits critical edges if the job is optimizing. */
machine_function *select_instructions(const compilation *job, const function *fn,
                                      const analysis *facts);

/* Requires an allocated function with its layout and forwarding applied. */
machine_code emit_code(const compilation *job, const machine_function *fn);

/* Completes a field of one of the target's own kinds, which will lie at `place`. */
void target_relocate(uint8_t *field, uint32_t kind, uintptr_t place, uintptr_t address);

/* Makes code that has been written, perhaps over older code, fit for any thread to run. */
void target_publish_code(uintptr_t start, size_t size);

/* ---- The border with C ---- */

/* What code needs of an entry from C. */
enum {
    NEEDS_RUN = 1, /* it has sites, so it may be found on the stack, or be abandoned */
    NEEDS_STANDARD_FLOATS = 2,
    NEEDS_FAULT_SIGNALS = 4,
    NEEDS_STATISTIC = 8, /* its function has WEFT_FUNCTION_ENTERS_LOOP */
};

typedef struct code_entrance {
    uintptr_t address;
    uint32_t needs;
} code_entrance;

/* How C hands over the arguments of one signature. A loader is code without a frame, which puts
 * them into their registers and jumps to the callee. */
typedef struct entry_method {
    uintptr_t loader;     /* 0 where arguments need the stack, or there are several results */
    uint32_t result_type; /* or TYPE_NONE */
    const weft_signature *signature;
} entry_method;

/* Writes a loader that reads an array of weft_datum. Returns its size, or 0 if there can be none.
 */
enum { LARGEST_LOADER = 128 };
size_t target_write_loader(uint8_t bytes[LARGEST_LOADER], const weft_signature *signature);

/* Both call compiled code, and then return what runtime_return_hook gives; the first is for a
 * method with a loader. Before the call they store an address in their own frame, with which
 * target_abandon makes them return `error` at once, without the hook. */
weft_error *target_call_with_loader(const entry_method *method, uintptr_t code, void *context,
                                    const void *arguments, weft_datum *result,
                                    uintptr_t *entry_frame);
weft_error *target_call(const weft_signature *signature, uintptr_t code, void *context,
                        const weft_datum *arguments, weft_datum *results, uintptr_t *entry_frame);
weft_error *runtime_return_hook(uintptr_t *entry_frame);
_Noreturn void target_abandon(uintptr_t entry_frame, weft_error *error);

/* The argument of ROUTINE_DIRECT_ENTRY starts with this. The routine makes the call itself, and
 * says so in `direct_call`. If there is no code, or the code has needs that are not met, it goes on
 * to ROUTINE_C_ENTRY. No argument may travel on the stack. */
typedef struct direct_entry {
    _Atomic(const code_entrance *) *code;
    void *context;
} direct_entry;

/* A stub that C calls. It first clears what C may have left above the i32s in registers. */
enum { C_STUB_SIZE = 56 };
void target_write_c_stub(uint8_t bytes[C_STUB_SIZE], uintptr_t address,
                         const weft_signature *signature, uintptr_t argument,
                         uintptr_t routine_cell);

/* The bytes of arguments that a compiled function pops as it returns. */
uint32_t target_popped_size(const weft_signature *signature);

/* Code that jumps through `routine_cell`, and passes it `argument`, an address within reach. */
void target_write_stub(uint8_t bytes[STUB_SIZE], uintptr_t address, uintptr_t argument,
                       uintptr_t routine_cell);

/* Code to stand just before a function's. It takes one from the i64 at `counter`, and is a stub for
 * that if it passes zero. Returns its entry. */
uintptr_t target_write_prelude(uint8_t bytes[PRELUDE_SIZE], uintptr_t address, uintptr_t counter,
                               uintptr_t routine_cell);

/* The first readies a patch point in new code, and returns what the second needs to turn it into a
 * jump while other threads may be running it. */
uint32_t target_open_patch_point(uint8_t *point);
void target_patch(uint8_t *point, uintptr_t address, uint32_t jump);

/* Abandons the frames below `base`, and goes on at a site's handler. */
_Noreturn void target_land(uintptr_t base, uintptr_t handler);

/* The registers and stack of a call that C has made. */
typedef struct c_call c_call;
void target_read_c_arguments(const c_call *call, const weft_signature *signature,
                             weft_datum *arguments);

/* They all have registers. */
void target_write_c_results(c_call *call, const weft_signature *signature,
                            const weft_datum *results);

/* A loader that reads a c_call, for a signature that has no arguments on the stack. */
uintptr_t target_c_call_loader(void);

/* A routine's code. Each calls its hook, which the runtime defines. One whose hook returns an
 * address then jumps there. `return_address` is the word just below the caller's frame: on a CPU
 * whose calls leave that address in a register, the routine stores it there, as a function's
 * prologue does. The routines before a function leave the word below that to their hooks, which
 * store there how many bytes the function pops, for the routine's rules of unwinding. */
uintptr_t target_routine(runtime_routine routine);
_Noreturn void runtime_trap_hook(uintptr_t *return_address);
uintptr_t runtime_compile_hook(uintptr_t *return_address, uintptr_t cell);
uintptr_t runtime_tick_hook(uintptr_t *return_address, uintptr_t counter);
void runtime_c_entry_hook(uintptr_t argument, c_call *call);
void runtime_resume_hook(uintptr_t stack_pointer);

/* Personalities, as the unwinder of C++ calls them: that of the routines which enter compiled code,
 * and that of those which stand before a function. */
int runtime_entry_personality(int version, int actions);
int runtime_detour_personality(int version, int actions);

/* The site of an instruction that may fault is this far into it, so it is no return address. */
enum { FAULT_SITE_OFFSET = 1 };

/* For a signal handler, whose third argument is `machine_context`: resumes as if the instruction
 * where the thread has stopped were a call to ROUTINE_TRAP that returns to its site. */
void target_divert_to_trap(void *machine_context, uint32_t frame_size);

/* The offset by which compiled code reaches a thread-local object. */
intptr_t target_thread_offset(const thread_words *words);
