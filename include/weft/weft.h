/* The engine, its functions, and the builder that describes them.
 *
 * A function is declared with a callback that builds its body. The engine calls that callback when
 * it first needs the code, and again whenever it compiles or inlines the function. Each body must
 * compute the same results until weft_function_discard is called, but it may do so in another way,
 * such as without a guess that has failed. weft can use a profile only for the body that gathered
 * it.
 *
 * These rules hold in all of weft's headers, unless a header says otherwise:
 * - weft uses a pointer that you pass only during the call. The exception is the `data` of a
 *   callback, which weft keeps but does not own.
 * - A pointer may be NULL only if it stands for an array of no elements.
 * - You do not free a string that weft returns.
 * - A function whose name ends in _free accepts NULL.
 * - A callback ends by returning, and on the stack where it began. The exceptions are the C
 * functions that compiled code calls, and deoptimizers; "Running" below says what else they may do.
 */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include "error.h"
#include "operations.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_engine weft_engine;
typedef struct weft_signature weft_signature;
typedef struct weft_function weft_function;
typedef struct weft_builder weft_builder;
typedef struct weft_thread weft_thread;

typedef enum weft_type {
    WEFT_I32 = 1,
    WEFT_I64 = 2, /* addresses too */
    WEFT_F32 = 3,
    WEFT_F64 = 4,
    WEFT_V128 = 5,
    WEFT_REF = 6,  /* a word that the embedder's collector manages */
    WEFT_V256 = 7, /* too large for a weft_datum, so signatures and frame states take its halves */
} weft_type;

/* An argument or a result, as C sees it. */
typedef union weft_datum {
    uint8_t v128[16];
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    void *pointer;
} weft_datum;

/* The code of a WEFT_TRAP error. Those from WEFT_TRAP_USER up are the embedder's. */
typedef enum weft_trap_code {
    WEFT_TRAP_UNREACHABLE = 1,
    WEFT_TRAP_DIVIDE_BY_ZERO = 2,
    WEFT_TRAP_OVERFLOW = 3,
    WEFT_TRAP_INVALID_CONVERSION = 4,
    WEFT_TRAP_MEMORY_BOUNDS = 5,
    WEFT_TRAP_TABLE_BOUNDS = 6,
    WEFT_TRAP_UNDEFINED_ELEMENT = 7,
    WEFT_TRAP_UNINITIALIZED_ELEMENT = 8,
    WEFT_TRAP_CALL_TYPE = 9,
    WEFT_TRAP_STACK_EXHAUSTED = 10,
    WEFT_TRAP_NULL_REFERENCE = 11,
    WEFT_TRAP_CAST = 12,
    WEFT_TRAP_ARRAY_BOUNDS = 13,
    WEFT_TRAP_ARRAY_SIZE = 14,
    WEFT_TRAP_OUT_OF_MEMORY = 15,
    WEFT_TRAP_UNALIGNED = 16,
    WEFT_TRAP_UNSHARED_WAIT = 17,
    WEFT_TRAP_WRONG_RANGE = 18, /* a fault of weft's, which checking under stress has found */
    WEFT_TRAP_USER = 256,
} weft_trap_code;

/* A WEFT_TRAP error with that code and its usual message. */
WEFT_API weft_error *weft_trap_error(uint32_t code);

/* ---- Engines ---------------------------------------------------------------------------------
 *
 * An engine owns compiled code. Set its options before declaring functions; after that it may be
 * used from any number of threads. */

typedef enum weft_tier {
    WEFT_TIER_AUTO = 0,
    WEFT_TIER_QUICK = 1,
    WEFT_TIER_OPTIMIZED = 2,
} weft_tier;

typedef enum weft_layout {
    WEFT_LAYOUT_PETTIS_HANSEN = 0,
    WEFT_LAYOUT_EXILE = 1,
    WEFT_LAYOUT_SOURCE = 2,
} weft_layout;

WEFT_API const char *weft_version(void);

WEFT_API weft_error *weft_engine_new(weft_engine **engine);

/* Also frees the engine's signatures, and the functions that remain. Fibers that wait in its code
 * are given up. If any other run of its code is in progress, this is misuse and frees nothing. */
WEFT_API void weft_engine_free(weft_engine *engine);

WEFT_API void weft_engine_set_tier(weft_engine *engine, weft_tier tier);
WEFT_API weft_tier weft_engine_tier(const weft_engine *engine);
WEFT_API void weft_engine_set_layout(weft_engine *engine, weft_layout layout);

/* How many threads may compile at once; 1, the default, means only the caller's. */
WEFT_API void weft_engine_set_threads(weft_engine *engine, uint32_t count);

/* Makes loops poll for weft_thread_interrupt, as function entries always do. */
WEFT_API void weft_engine_set_interruptible(weft_engine *engine, bool is_interruptible);

/* Verifies the code after each step of the compiler, the register allocation included. This is
 * slow. It is the default only in a build with assertions, and there only for small functions. */
WEFT_API void weft_engine_set_checking(weft_engine *engine, bool is_checking);

/* By default an engine describes its frames to the process's unwinder, for C++ exceptions, Rust's
 * panics, backtrace() and in-process profilers. That loads libgcc_s if the system has it. A program
 * that has no use for them can save the time. */
WEFT_API void weft_engine_set_unwinding(weft_engine *engine, bool is_unwinding);

/* Names each function that is compiled from now on in /tmp/perf-PID.map, where perf looks, and
 * gives it a frame pointer for perf's call graphs. (gdb needs no option.) */
WEFT_API weft_error *weft_engine_write_perf_map(weft_engine *engine);

/* Gives the name of each pass that can be disabled, by an index from 0, and NULL past the last. */
WEFT_API const char *weft_pass_name(uint32_t index);
WEFT_API weft_error *weft_engine_disable_pass(weft_engine *engine, const char *name);
WEFT_API bool weft_engine_runs_pass(const weft_engine *engine, const char *name);

/* These give the engine's counters, such as "compile.seconds", by an index from 0. The name is NULL
 * past the last. */
WEFT_API const char *weft_statistic_name(uint32_t index);
WEFT_API double weft_engine_statistic(weft_engine *engine, uint32_t index);

/* Calls `job` with each index below `count`, on the engine's threads. If `engine` is NULL, all run
 * on this thread. The result is the error of the lowest index that fails; later jobs may be left
 * undone. */
typedef weft_error *weft_job_callback(uint32_t index, void *data);
WEFT_API weft_error *weft_engine_share_work(weft_engine *engine, uint32_t count,
                                            weft_job_callback *job, void *data);

/* ---- Functions ------------------------------------------------------------------------------- */

/* Equal signatures of one engine are the same pointer. Returns NULL if memory ran out, or if a type
 * is WEFT_V256 or no weft_type. */
WEFT_API const weft_signature *weft_signature_new(weft_engine *engine, const weft_type *parameters,
                                                  uint32_t parameter_count,
                                                  const weft_type *results, uint32_t result_count);

/* The callback may declare signatures and functions, and reports an error with weft_fail. If it has
 * a function of its engine compiled, or discards or frees one, that is refused, and the compilation
 * fails. weft_raise fails it too, and leaves the callback. */
typedef void weft_build_callback(weft_builder *builder, void *data);

typedef enum weft_function_flag {
    /* The callback may run on any thread, at the same time as other callbacks, and as soon as
     * a body that names the function has been built. */
    WEFT_FUNCTION_THREAD_SAFE = 1,
    /* It may make indirect tail calls, or tail-call a function that has this flag. */
    WEFT_FUNCTION_LEAVES_CONTEXT = 2,
    /* Checks that keep failing do not discard its code: its deoptimizer decides that. */
    WEFT_FUNCTION_KEEPS_FAILING_CODE = 4,
    /* The function continues a loop of the front end's own first tier, so each weft_run of it
     * counts in the statistic "osr.entries". */
    WEFT_FUNCTION_ENTERS_LOOP = 8,
    /* Its callback is known to use a value only where the definition dominates, so the body is
     * verified only while the engine is checking. This saves some time in compiling. */
    WEFT_FUNCTION_TRUSTED = 16,
    /* Its callback, its deoptimizer and the C functions that it calls are part of the language's
     * arithmetic. They run under WEFT_FLOATS_STANDARD, which also makes those calls cheaper. */
    WEFT_FUNCTION_STANDARD_FLOATS = 32,
    /* Neither it nor any function that it calls has an access with WEFT_MAY_FAULT. weft_run then
     * need not find out whether the thread blocks the signals for faults. */
    WEFT_FUNCTION_NEVER_FAULTS = 64,
    /* Any of its i64s may be a boxed reference, or an address inside an object, which a collector
     * that moves nothing must then keep. Its stack maps list the live i64s beside the refs. */
    WEFT_FUNCTION_BOXES_REFERENCES = 128,
    /* Its loops poll for weft_thread_interrupt, even if the engine's do not. */
    WEFT_FUNCTION_INTERRUPTIBLE = 256,
    /* Its accesses fault only past the end of a memory, and never before the start. On AArch64,
     * fewer stores then need a load ahead of them to make sure that they write all or nothing. */
    WEFT_FUNCTION_BOUNDED_ABOVE = 512,
} weft_function_flag;

/* Copies the name. Returns NULL if memory ran out, if `signature` is NULL, or if a flag is unknown.
 * The builder, weft_run, weft_compile and weft_function_pointer refuse a NULL function. */
WEFT_API weft_function *weft_function_new(weft_engine *engine, const char *name,
                                          const weft_signature *signature, uint32_t flags,
                                          weft_build_callback *build, void *data);

/* Also frees the function's code, once the frames that are running in it have ended. Its callback
 * is not called again, but the deoptimizer of such a frame still gets its `data`. From now on, a
 * call of it from compiled code that names it fails with WEFT_INVALID. */
WEFT_API void weft_function_free(weft_function *function);

/* Gives the target for weft_call_indirect. It stays the same when the code is replaced. */
WEFT_API uint64_t weft_function_address(const weft_function *function);

/* Runs the function's callback on this thread, and gives what it builds as IR text. Free the text
 * with `free`. */
WEFT_API weft_error *weft_function_text(weft_function *function, char **text);

/* Compiles now, on the engine's threads, what would be compiled at its first call. */
WEFT_API weft_error *weft_compile(weft_function *const *functions, uint32_t count);

/* ---- Running ---------------------------------------------------------------------------------
 *
 * A weft_thread is a handle on running code. It serves one system thread at a time.
 *
 * C code that compiled code has called may switch to another stack, and so suspend its fiber in the
 * middle of a run. Any number of fibers may wait like that, and be resumed in any order. weft need
 * not be told of a switch, but each fiber needs a stack at an address of its own: a library that
 * copies stacks in and out may switch only between runs.
 *
 * Such C code may also throw a C++ exception or a Rust panic, which passes through the compiled
 * frames and ends their runs; compiled handlers do not see it. Or it may leave by longjmp; see
 * weft_end_abandoned_runs. */

/* Returns NULL if memory ran out. */
WEFT_API weft_thread *weft_thread_new(void);

/* Also ends its runs, which gives up a fiber that is suspended. Do that before the fiber's stack is
 * freed. To free it within its own run, or to resume that fiber afterwards, is misuse. */
WEFT_API void weft_thread_free(weft_thread *thread);

/* Call this before running code on a stack other than the system thread's own, such as a fiber's,
 * and give the weft_thread to the outermost run on that stack. A size of 0 goes back to the system
 * thread's stack. */
WEFT_API void weft_thread_set_stack(weft_thread *thread, void *lowest, size_t size);

/* Whether one of its runs has begun and not ended. That run may be suspended. */
WEFT_API bool weft_thread_is_running(const weft_thread *thread);

/* Any thread may interrupt. That ends the current run with WEFT_INTERRUPTED, and every later run
 * too, until weft_thread_resume is called. */
WEFT_API void weft_thread_interrupt(weft_thread *thread);
WEFT_API void weft_thread_resume(weft_thread *thread);
WEFT_API bool weft_thread_is_interrupted(const weft_thread *thread);

/* Runs a function. `context` is what weft_context gives it and its callees. `thread` may be NULL. C
 * code that compiled code has called may call back in; then an interrupt of the outer call's thread
 * ends the inner call too. A trap is an error with a backtrace. */
WEFT_API weft_error *weft_run(weft_thread *thread, weft_function *function, void *context,
                              const weft_datum *arguments, weft_datum *results);

/* This is for C code that compiled code has called. It abandons all frames, those of C too, up to
 * the nearest weft_run, which returns `error` with a backtrace added. */
WEFT_API __attribute__((noreturn)) void weft_raise(weft_error *error);

/* Ends the runs that a longjmp has left, which are those on this stack that lie deeper than the
 * caller. Call it in the function that called setjmp. It is cheap, and harmless if there are none:
 *
 *     if (setjmp(recovery))
 *         weft_end_abandoned_runs();
 *     else
 *         interpret(); */
WEFT_API void weft_end_abandoned_runs(void);

/* Gives a pointer that C can cast to the function's type and call, for as long as the function
 * lives. The function has at most one result. A call that fails returns zero, and hands its error
 * to `on_error`. Once a function is optimized, and if it neither calls nor traps, a call through
 * the pointer costs little more than one in C. One that computes with floats also reads the
 * floating-point mode, unless weft_set_float_mode has put the thread in the standard one. */
typedef void weft_c_function(void);
typedef void weft_error_callback(weft_error *error, void *context);
WEFT_API weft_error *weft_function_pointer(weft_function *function, void *context,
                                           weft_error_callback *on_error,
                                           weft_c_function **pointer);

/* ---- Misuse ----------------------------------------------------------------------------------
 *
 * A mistake in using weft is a WEFT_INVALID error. Where no call could return that, it goes to this
 * handler, which is the whole process's and takes the error. Set it before there are threads.
 *
 * weft goes on after it has reported an engine or a weft_thread that is freed too early. These
 * mistakes leave no place to go on from, so unless the handler ends the process, a trap
 * instruction does:
 * - weft_raise or weft_throw_from_c outside a run;
 * - a return into compiled code whose run has been ended;
 * - a longjmp out of a build callback, which weft_end_abandoned_runs finds;
 * - use of the engine by a callback that lists failures or is told of inlining.
 *
 * As anywhere in C, weft cannot check a pointer or an address of something that has been freed. */
WEFT_API void weft_set_misuse_handler(weft_error_callback *handler, void *data);

/* ---- The floating-point mode -----------------------------------------------------------------
 *
 * No result depends on how the host has set up the processor's floating-point unit, for example by
 * linking with -ffast-math or by calling fesetround. weft switches to the standard mode while it
 * compiles or runs code. The host has its own mode back when a call returns, and in its callbacks.
 */

typedef enum weft_float_mode {
    WEFT_FLOATS_HOST = 0,     /* whatever the host has set on this thread */
    WEFT_FLOATS_STANDARD = 1, /* rounds to nearest, keeps subnormal numbers, and never traps */
} weft_float_mode;

/* For a front end whose own C code computes, parses or prints floats. Puts this thread in a mode,
 * and returns the mode that it was in, which the caller sets again before it returns. A front end
 * asks for the standard mode at its entries, and for the host's around its host's callbacks. */
WEFT_API weft_float_mode weft_set_float_mode(weft_float_mode mode);

/* ---- Building --------------------------------------------------------------------------------
 *
 * A builder, and the values, blocks and variables that it makes, last until its callback returns,
 * and are for that thread alone.
 *
 * The builder starts in the entry block. Each block is filled in one go, from weft_begin to a
 * terminator, and blocks may be filled in any order. A value may be used wherever its definition
 * dominates; constants, addresses, slots and the context, anywhere. Between a terminator and the
 * next weft_begin, code is unreachable, and is dropped.
 *
 * Errors are sticky: after the first, calls do nothing and return handles whose id is 0, and the
 * compilation fails with it. A loop that waits for such a handle must also test weft_failed. */

typedef struct weft_value {
    uint32_t id; /* 0 is no value */
} weft_value;

typedef struct weft_block {
    uint32_t id;
} weft_block;

typedef struct weft_variable {
    uint32_t id;
} weft_variable;

/* Fails the compilation with `error`, which the builder takes. */
WEFT_API void weft_fail(weft_builder *builder, weft_error *error);
WEFT_API bool weft_failed(const weft_builder *builder);

/* Says which place in the source the next instructions come from. The front end chooses the unit.
 */
WEFT_API void weft_set_position(weft_builder *builder, uint32_t position);

WEFT_API weft_type weft_type_of(const weft_builder *builder, weft_value value);

/* Returns whether the value is known to be a scalar constant. If so, `bits` gets its bits, extended
 * with zeros. */
WEFT_API bool weft_is_constant(const weft_builder *builder, weft_value value, uint64_t *bits);

/* A block that has parameters can be entered only by weft_jump. */
WEFT_API weft_block weft_block_new(weft_builder *builder, const weft_type *parameters,
                                   uint32_t parameter_count);
WEFT_API weft_value weft_block_parameter(weft_builder *builder, weft_block block, uint32_t index);
WEFT_API void weft_block_set_cold(weft_builder *builder, weft_block block);
WEFT_API void weft_begin(weft_builder *builder, weft_block block);

/* Variables start as zero, and may be set anywhere; weft turns them into SSA values. */
WEFT_API weft_variable weft_variable_new(weft_builder *builder, weft_type type);
WEFT_API weft_value weft_get(weft_builder *builder, weft_variable variable);
WEFT_API void weft_set(weft_builder *builder, weft_variable variable, weft_value value);

WEFT_API weft_value weft_parameter(weft_builder *builder, uint32_t index);
WEFT_API weft_value weft_context(weft_builder *builder);

/* A scalar of any type, from its bits; those beyond the type's width are ignored. */
WEFT_API weft_value weft_constant(weft_builder *builder, weft_type type, uint64_t bits);
WEFT_API weft_value weft_i32(weft_builder *builder, int32_t value);
WEFT_API weft_value weft_i64(weft_builder *builder, int64_t value);
WEFT_API weft_value weft_f32(weft_builder *builder, float value);
WEFT_API weft_value weft_f64(weft_builder *builder, double value);
WEFT_API weft_value weft_v128(weft_builder *builder, const uint8_t bytes[16]);
WEFT_API weft_value weft_v256(weft_builder *builder, const uint8_t bytes[32]);

/* The address of C data or a C function. `name` stands for it in text and relocations. */
WEFT_API weft_value weft_symbol(weft_builder *builder, const char *name, uintptr_t address);

/* weft_function_address, as a value. */
WEFT_API weft_value weft_address_of(weft_builder *builder, weft_function *function);

/* The address of `size` bytes in the frame, aligned to 16 and not initialized. */
WEFT_API weft_value weft_slot(weft_builder *builder, uint32_t size);

/* Arithmetic, comparisons and conversions, as operations.h lists them. */
WEFT_API weft_value weft_unary(weft_builder *builder, weft_op op, weft_value a);
WEFT_API weft_value weft_binary(weft_builder *builder, weft_op op, weft_value a, weft_value b);

/* WEFT_OP_SELECT gives `a` unless `c` is zero. A shuffle's `c` is a constant of lanes below 32. */
WEFT_API weft_value weft_ternary(weft_builder *builder, weft_op op, weft_value a, weft_value b,
                                 weft_value c);
WEFT_API weft_value weft_extract_lane(weft_builder *builder, weft_op op, weft_value vector,
                                      uint32_t lane);
WEFT_API weft_value weft_replace_lane(weft_builder *builder, weft_op op, weft_value vector,
                                      uint32_t lane, weft_value scalar);

/* An access is an alias class, from 0 to 31, joined with these flags. Accesses of different classes
 * never overlap, except that class 0 may overlap any. Addresses need no alignment. */
typedef enum weft_access {
    WEFT_ALIAS_ANY = 0,
    WEFT_ALIAS_MASK = 31,
    WEFT_MAY_FAULT = 32,  /* a fault traps: NULL_REFERENCE through a ref, else MEMORY_BOUNDS */
    WEFT_MOVABLE = 64,    /* safe to read even where the program would not have */
    WEFT_INVARIANT = 128, /* does not change while the function runs */
} weft_access;

WEFT_API weft_value weft_load(weft_builder *builder, weft_op op, weft_type type, weft_value address,
                              int32_t offset, uint32_t access);
WEFT_API void weft_store(weft_builder *builder, weft_op op, weft_value address, int32_t offset,
                         weft_value value, uint32_t access);

/* Accesses of 32-bit lanes. A lane is active if that of `mask` has its top bit set. The others
 * touch no memory, and load as zero. All vectors of one call have the same type, and `access` may
 * not have WEFT_MAY_FAULT. A gather reads each lane at `base` plus its signed offset in bytes. */
WEFT_API weft_value weft_load_masked(weft_builder *builder, weft_value address, weft_value mask,
                                     uint32_t access);
WEFT_API void weft_store_masked(weft_builder *builder, weft_value address, weft_value value,
                                weft_value mask, uint32_t access);
WEFT_API weft_value weft_gather(weft_builder *builder, weft_value base, weft_value offsets,
                                weft_value mask, uint32_t access);

/* Sequentially consistent, on an aligned i32 or i64; gives the old contents. `operands` holds what
 * the operation's row lists, the address first. */
WEFT_API weft_value weft_atomic(weft_builder *builder, weft_op op, weft_type type,
                                const weft_value *operands, uint32_t access);

/* Calls take as many arguments, and fill in as many results, as the signature has. A direct call
 * passes on the caller's context. */
WEFT_API void weft_call(weft_builder *builder, weft_function *callee, const weft_value *arguments,
                        weft_value *results);
WEFT_API void weft_call_indirect(weft_builder *builder, const weft_signature *signature,
                                 weft_value target, weft_value context, const weft_value *arguments,
                                 weft_value *results);

/* Calls a C function, which may be variadic, with at most one result. For a result of type bool,
 * char or short, and for structs, see weft/c_types.h. */
WEFT_API void weft_call_c(weft_builder *builder, const weft_signature *signature, weft_value target,
                          const weft_value *arguments, weft_value *result);

/* Calls a C function that writes only memory of one alias class, and invalidates no assumption. */
WEFT_API void weft_call_c_writing(weft_builder *builder, uint32_t alias,
                                  const weft_signature *signature, weft_value target,
                                  const weft_value *arguments, weft_value *result);

/* Traps unless `condition` is zero. */
WEFT_API void weft_trap_if(weft_builder *builder, weft_value condition, uint32_t code);

/* Each of the remaining calls is a terminator: it ends the current block. */
WEFT_API void weft_jump(weft_builder *builder, weft_block target, const weft_value *arguments);
WEFT_API void weft_branch(weft_builder *builder, weft_value condition, weft_block if_true,
                          weft_block if_false);

/* The same, with the probability that the condition holds. */
WEFT_API void weft_branch_likely(weft_builder *builder, weft_value condition, weft_block if_true,
                                 weft_block if_false, float probability);

/* Goes to `targets[index]`, or to `otherwise` if the unsigned index is not below `count`. */
WEFT_API void weft_switch(weft_builder *builder, weft_value index, const weft_block *targets,
                          uint32_t count, weft_block otherwise);
WEFT_API void weft_return(weft_builder *builder, const weft_value *results);
WEFT_API void weft_trap(weft_builder *builder, uint32_t code);

/* The callee must have the same results as the caller. The caller's frame and slots are gone by the
 * time it runs. */
WEFT_API void weft_tail_call(weft_builder *builder, weft_function *callee,
                             const weft_value *arguments);
WEFT_API void weft_tail_call_indirect(weft_builder *builder, const weft_signature *signature,
                                      weft_value target, weft_value context,
                                      const weft_value *arguments);

#ifdef __cplusplus
}
#endif
#endif
