/* This header is for adapting while running. It has profiles, guarded inlining, deoptimization,
 * exceptions and stack walks. docs/adapting.md is the manual, and examples/objects the tutorial.
 *
 * Under WEFT_TIER_AUTO a front end gets much of this without any work: quick code counts edges and
 * the targets of indirect calls, hot functions are optimized with those counts, likely targets are
 * inlined behind guards, and hot loops are entered. That needs a callback that builds the same body
 * each time. A callback that builds a different body is still compiled correctly, without the
 * counts.
 *
 * Call an engine's setters before declaring its first function, and a function's setters before it
 * is compiled. Everything else may be called from any thread while code runs, except the functions
 * that take a builder and those that are meant for C code which compiled code has called. */
#ifndef WEFT_SPECULATE_H
#define WEFT_SPECULATE_H

#include "weft.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tiers and profiles ---------------------------------------------------------------------- */

/* Makes the engine optimize, inline, enter loops and give up on guesses as early and as often as it
 * can. Checks then deoptimize now and then although they hold. */
WEFT_API void weft_engine_set_stress(weft_engine *engine, bool is_stressed);
WEFT_API bool weft_engine_is_stressed(const weft_engine *engine);

/* Makes every tier start with code that counts, so that there is a profile to save. Under
 * WEFT_TIER_OPTIMIZED, that code is both optimized and counting. */
WEFT_API void weft_engine_set_profiling(weft_engine *engine, bool is_profiling);

/* Gives the profile of the functions that exist now, as text that the caller frees with `free`.
 * `program` is any bytes that tell this program from others, such as its source. */
WEFT_API weft_error *weft_engine_save_profile(weft_engine *engine, const void *program,
                                              size_t program_size, char **text, size_t *size);

/* Loads a saved profile. Call it before declaring any function, and then declare the functions in
 * the same order as the run that saved it. It refuses a damaged profile, and one that belongs to
 * another program. */
WEFT_API weft_error *weft_engine_load_profile(weft_engine *engine, const void *program,
                                              size_t program_size, const char *text, size_t size);

/* Skips the quick tier, for a front end that has a first tier and a profile of its own. The
 * function's calls are inlined as boldly as those of one that weft has found to be hot. */
WEFT_API void weft_function_set_hot(weft_function *function);

/* Starts to compile the function in the background, if it has no code. This suits a front end that
 * can go on in its own first tier meanwhile. A callback that is not thread-safe runs on this
 * thread, within the first such call that finds a compile thread free. Ask until this returns true:
 * then the function has code, or weft_compile says why it has none. */
WEFT_API bool weft_compile_soon(weft_function *function);

/* States roughly how many instructions the function has, so that weft need not build it to learn
 * that it is too large to inline. */
WEFT_API void weft_function_set_size(weft_function *function, uint32_t size);

/* Forgets the function's code, and all code into which it was inlined, so that the next call builds
 * it anew. Frames that are running go on, and the code is freed after them. */
WEFT_API void weft_function_discard(weft_function *function);

/* ---- The front end's own counts -----------------------------------------------------------------
 *
 * A front end that counts in its own first tier can give its counts while it builds. They guide
 * inlining, register allocation and layout, and a wrong count changes only speed. It may give any
 * part of them: weft estimates the rest. Where weft has counted an edge itself, its own count wins.
 *
 *     weft_count_entries(b, 1000);
 *     weft_count_edge(b, then, 990);
 *     weft_count_edge(b, otherwise, 10);
 *     weft_branch(b, condition, then, otherwise);
 *     ...
 *     weft_count_call(b, area_of_circle, 900);
 *     weft_count_call(b, area_of_square, 90);
 *     weft_call_indirect(b, signature, target, weft_context(b), arguments, results); */

/* Says how often the function was entered. The counts of its calls are measured against this;
 * without it, they tell only each target's share. */
WEFT_API void weft_count_entries(weft_builder *builder, uint64_t count);

/* Says how often the next branch or switch went to `target`. Once one of its targets has a count,
 * the others have a count of zero. */
WEFT_API void weft_count_edge(weft_builder *builder, weft_block target, uint64_t count);

/* Says how often the next call, other than one of C, went to `target`. NULL stands for all targets
 * that are not named. The likeliest targets of an indirect call are inlined behind guards. */
WEFT_API void weft_count_call(weft_builder *builder, weft_function *target, uint64_t count);

/* Asks for the next call, other than one of C, to be inlined however seldom it runs. If it is
 * indirect, this applies to the targets that have counts. Optimized code grants the request, within
 * the limits in docs/adapting.md; weft_engine_report_inlining tells why if it does not. */
WEFT_API void weft_inline_next_call(weft_builder *builder);

/* ---- Assumptions ------------------------------------------------------------------------------
 *
 * An assumption is a token for a fact such as "this method was never replaced". */

typedef struct weft_assumption weft_assumption;

/* Returns NULL if memory ran out. Freeing the engine frees the assumptions that remain. */
WEFT_API weft_assumption *weft_assumption_new(weft_engine *engine);

/* Invalidates the assumption, and then frees it. */
WEFT_API void weft_assumption_free(weft_assumption *assumption);
WEFT_API bool weft_assumption_holds(const weft_assumption *assumption);

/* Makes the assumption false for ever. This rewrites its patch points, in running frames too, and
 * discards the code that has them. Other threads see the change before this returns. */
WEFT_API void weft_assumption_invalidate(weft_assumption *assumption);

/* Gives an i32 that is 1 while the assumption holds. As the condition of a branch, guard or check
 * that follows at once, it is a patch point, and costs no test. Ask again after each call. */
WEFT_API weft_value weft_assume(weft_builder *builder, weft_assumption *assumption);

/* ---- Inlining ---------------------------------------------------------------------------------
 *
 * The optimizing tier inlines direct calls by their size and frequency, by calling the callee's
 * callback. An inlined body throws to the handler of its call, and shows in backtraces. */

typedef enum weft_guard {
    WEFT_GUARD_NONE = 0,        /* the target is certain */
    WEFT_GUARD_CLASS = 1,       /* the receiver's class, or any other word, is the expected one */
    WEFT_GUARD_METHOD = 2,      /* lookup gave the expected target */
    WEFT_GUARD_PATCH_POINT = 3, /* an assumption holds */
} weft_guard;

/* Ends the block with one link of a chain of guarded calls. Unless `holds` is zero, the code calls
 * `callee`, which is inlined if it can be, and jumps to `join` with its results. If `holds` is
 * zero, it goes to `otherwise`, which may start the next link, or make tests of the embedder's own.
 *
 * The chain ends in a block that has been marked cold beforehand, and which either deoptimizes or
 * makes the original call and jumps to `join`. Each arrival there counts as a failed guard. weft
 * may take `otherwise` even where `holds` is true, so the chain must be right for every case. */
WEFT_API void weft_call_guarded(weft_builder *builder, weft_guard guard, weft_value holds,
                                weft_function *callee, const weft_value *arguments, weft_block join,
                                weft_block otherwise);

/* A class, as a class test compares it: `word` itself or, if `access` is not zero, what a load with
 * that access finds at the offset `word` from the context. */
typedef struct weft_class {
    int64_t word;
    uint32_t access;
} weft_class;

#define WEFT_MAX_CLASSES 2

/* Gives the classes for which a lookup is sure to find a target that runs in the caller's context,
 * and not to trap; or 0 if there may be more. `data` is that of the function which has the lookup,
 * and `target_data` that of the target, which may belong to another front end. This is called
 * where the function's own callback could be. */
typedef uint32_t weft_class_callback(void *data, uint32_t lookup, const void *target_data,
                                     weft_class classes[WEFT_MAX_CLASSES]);

/* Says that all from here to the next call, an indirect one, only finds its target, and that
 * `class_word` alone decides which. Optimized code may then test the class for the likeliest
 * targets, and skip the lookup. Nothing but the call's target and context may use a value that is
 * built in between. `lookup` is any number for the callback, which must be the same for all of a
 * function's lookups. This is ignored within another lookup, or if the block ends before the call.
 */
WEFT_API void weft_begin_lookup(weft_builder *builder, weft_value class_word,
                                weft_class_callback *find_classes, uint32_t lookup);

/* These two are for a front end that builds a callee into its caller itself. Between them,
 * positions and frame states are the callee's. They may nest, and the callee's own callback is not
 * called. */
WEFT_API void weft_inline_begin(weft_builder *builder, weft_function *callee, weft_guard guard);
WEFT_API void weft_inline_end(weft_builder *builder);

typedef struct weft_inlining {
    const char *callee;
    const char *caller;
    uint32_t position; /* in the caller */
    weft_guard guard;
    bool is_inlined;
    const char *reason;
} weft_inlining;

/* This callback is told of each decision when the code is installed. It runs on any thread, one
 * call at a time, and must not use the engine. */
typedef void weft_inlining_callback(const weft_inlining *decision, void *data);
WEFT_API void weft_engine_report_inlining(weft_engine *engine, weft_inlining_callback *report,
                                          void *data);

/* Lists the places where guards or checks have failed. `visit` must not use the engine. */
typedef void weft_failure_callback(const char *function, uint32_t position, uint64_t failed_guards,
                                   uint64_t failed_checks, void *data);
WEFT_API void weft_engine_list_failures(weft_engine *engine, weft_failure_callback *visit,
                                        void *data);

/* ---- Deoptimization ---------------------------------------------------------------------------
 *
 * A frame state lists the values from which the embedder can finish a function in its own way. It
 * may be used wherever it dominates, and costs nothing unless a check carries it. */

typedef struct weft_state {
    uint32_t id; /* 0 is no state */
} weft_state;

/* Makes a frame state. The embedder chooses what `tag` means, such as where to resume. Between
 * weft_inline_begin and weft_inline_end, `parent` is the state of the caller. Elsewhere it must be
 * no state. */
WEFT_API weft_state weft_frame_state(weft_builder *builder, weft_state parent, uint32_t tag,
                                     const weft_value *values, uint32_t count);

/* Sets the caller's state during the calls that follow, which may be no state. A callee that has
 * checks is inlined only at a call that has a state, which becomes the parent of its own. */
WEFT_API void weft_set_call_state(weft_builder *builder, weft_state state);

/* Deoptimizes if `holds` is zero. A check that an earlier one implies is dropped. */
WEFT_API void weft_check(weft_builder *builder, weft_value holds, weft_state state);

/* Ends the block by deoptimizing. */
WEFT_API void weft_deoptimize(weft_builder *builder, weft_state state);

/* Tells whether checks at the current position have kept failing. weft then discards the code, once
 * for each position, and the front end should build it without that guess. */
WEFT_API bool weft_has_failed_here(const weft_builder *builder);

/* This says where a check has failed. The check need not lie in a function whose frame its state
 * describes. */
typedef struct weft_failed_check {
    void *data; /* of that function's callback */
    uint32_t position;
    bool is_real; /* and not made to fail by stress */
} weft_failed_check;

typedef struct weft_frame {
    weft_function *function;
    void *data; /* of its callback */
    uint32_t tag;
    uint32_t count;
    const weft_datum *values;
    const uint8_t *types; /* weft_types */
    const weft_failed_check *check;
} weft_frame;

/* Finishes all the frames, which come innermost first, and gives the outermost's results. It runs
 * as a C function that the compiled frame has called, with no handler: it may run code, throw or
 * raise. A collector does not see `values`, so copy references out before one can run. */
typedef void weft_deoptimize_callback(const weft_frame *frames, uint32_t count, void *context,
                                      weft_datum *results);

/* A function that has checks, of its own or by inlining, must be given a deoptimizer before it is
 * compiled. */
WEFT_API void weft_function_set_deoptimizer(weft_function *function,
                                            weft_deoptimize_callback *finish);

/* How to make an object of weft/heap.h that optimized code has done without. Both callbacks run
 * just before the deoptimizer, and must not collect. They may raise. */
typedef struct weft_object_maker {
    /* Gives what weft_allocate would have, as weft_heap_allocate_now can. */
    void *(*allocate)(uint64_t header, size_t size, void *context);

    /* Boxes a value as its representation's `box` would. Only a function with types needs it. */
    uint64_t (*box)(weft_datum value, uint32_t representation, void *context);
} weft_object_maker;

/* Without a maker, an object that is in a frame state is always allocated. With one, it may be made
 * only when a check fails; the deoptimizer cannot tell. `maker` must outlive the function, and no
 * frame state of the function, or of one that is inlined into it, may have the tag UINT32_MAX. */
WEFT_API void weft_function_set_object_maker(weft_function *function,
                                             const weft_object_maker *maker);

/* ---- Exceptions -------------------------------------------------------------------------------
 *
 * An exception is one word. If no compiled frame catches it, the nearest weft_run returns a
 * WEFT_EXCEPTION error, whose code is that word. Traps cannot be caught. */

/* The calls and throws that follow go to `handler`, a block without parameters, when they throw. */
WEFT_API void weft_set_handler(weft_builder *builder, weft_block handler);
WEFT_API void weft_clear_handler(weft_builder *builder);

/* Gives what was thrown, as an i64 or a ref. Use it in a handler, before any call. */
WEFT_API weft_value weft_caught(weft_builder *builder, weft_type type);

/* Ends the block by throwing an i64 or a ref. */
WEFT_API void weft_throw(weft_builder *builder, weft_value exception);

/* Does the same with the exception that this function has caught last. If nothing catches it in the
 * end, and the run has a weft_thread, the backtrace begins where it was first thrown, unless
 * a function has been freed in between. */
WEFT_API void weft_rethrow(weft_builder *builder, weft_value exception);

/* Throws from C code that compiled code has called. The frames of that C code are abandoned. */
WEFT_API __attribute__((noreturn)) void weft_throw_from_c(uint64_t exception);

/* ---- Stack walks ------------------------------------------------------------------------------
 *
 * These are for C code that compiled code has called. They cover the compiled frames of the
 * caller's stack, innermost first, through all nested runs. */

/* Lists the frames, including inlined ones, until `visit` returns false. `run` is the number of
 * weft_runs that the walk has passed so far. */
typedef bool weft_frame_callback(weft_function *function, void *function_data, uint32_t position,
                                 uint32_t run, void *data);
WEFT_API void weft_walk_frames(weft_frame_callback *visit, void *data);

/* Lists each word of type WEFT_REF, which `visit` may change. weft never looks inside one, so it
 * may be zero, or tagged in any way. Code holds no references: a constant of that type must not be
 * one that can move or die, so load it from a root. An address made from WEFT_OP_REF_BITS is good
 * until the next call, and weft moves none across one. A build callback must not collect.
 *
 * This walk also covers the fibers that this thread has suspended. `visit` must not use the engine.
 */
typedef void weft_reference_callback(uint64_t *reference, void *data);
WEFT_API void weft_walk_references(weft_reference_callback *visit, void *data);

/* Gives, for each weft_run, the lowest address of its compiled frames. The frames of the C code
 * that it has called end there, which matters to a collector that scans those conservatively. */
typedef void weft_run_callback(const void *lowest, void *data);
WEFT_API void weft_walk_runs(weft_run_callback *visit, void *data);

#ifdef __cplusplus
}
#endif
#endif
