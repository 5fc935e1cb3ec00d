/* Entering compiled code, and abandoning it for a trap or an error.
 *
 * An entry takes no lock and makes no atomic write. The floating-point mode and the mask of signals
 * are slow to read, so it looks at them only for code that they matter to. */
#include "runtime/stack/run.h"

#include "base/error.h"
#include "ir/checked.h"
#include "os/signals.h"
#include "runtime/code/foreign_unwinding.h"
#include "runtime/compile/compile.h"
#include "runtime/misuse.h"
#include "runtime/signatures.h"
#include "runtime/stack/walk.h"
#include "runtime/tiering/tiering.h"

#include <stdlib.h>
#include <unwind.h>

enum { LONGEST_BACKTRACE = 100 };

/* ---- Beginning ---- */

static inline bool is_on_right_stack(const weft_thread *handle, uintptr_t here)
{
    if (!is_up_to_date(here))
        return false;
    if (UNLIKELY(handle && handle->stack.size))
        return handle->stack.lowest == this_thread.surely_from &&
               handle->stack.size == PEEK(this_thread.surely_size);
    return this_thread.innermost || this_thread.current == this_thread.own;
}

/* The record for the next run of the current stack, or NULL if there has never been one so deep. */
static inline activation *vacant_record(void)
{
    const activation *outer = this_thread.innermost;
    return outer ? PEEK(outer->inner) : &this_thread.current->first;
}

static weft_error *make_room_for_run(const weft_thread *handle, uintptr_t here)
{
    if (!is_on_right_stack(handle, here)) {
        weft_error *error = enter_stack(here, handle ? handle->stack : (stack_bounds){0});
        if (error)
            return error;
    }
    if (vacant_record())
        return NULL;
    activation *run = calloc(1, sizeof *run);
    if (!run)
        return error_out_of_memory();
    run->outer = this_thread.innermost;
    run->outer->inner = run;
    return NULL;
}

/* Returns whether the code may be entered: a function that calls nothing may not check the limit of
 * the stack itself. */
static ALWAYS_INLINE bool begin_run(activation *run, weft_engine *engine, weft_thread *handle,
                                    uintptr_t here)
{
    POST(run->epoch, PEEK(engine->epoch));
    run->outer_exit_frame = this_thread.words.exit_frame;
    run->entry_frame = here;
    run->handle = NULL;
    POST(run->engine, engine);
    this_thread.words.exit_frame = 0;
    this_thread.innermost = run;
    if (handle && PEEK(handle->running_on) != &this_thread.words) {
        run->handle = handle;
        handle->run_count++;
        handle->trail.catcher = 0;
        POST(handle->running_on, &this_thread.words);
        atomic_signal_fence(memory_order_seq_cst);
        if (UNLIKELY(PEEK(handle->is_interrupted)))
            POST(this_thread.words.stack_limit, INTERRUPTING_LIMIT);
    }
    atomic_signal_fence(memory_order_seq_cst);
    return here >= PEEK(this_thread.words.stack_limit);
}

static NEVER_INLINE weft_error *refuse_run(activation *run)
{
    bool is_interrupted = this_thread.words.stack_limit == INTERRUPTING_LIMIT;
    end_run(run);
    return is_interrupted ? interruption_error() : weft_trap_error(WEFT_TRAP_STACK_EXHAUSTED);
}

static inline uint32_t unmet_needs(uint32_t needs)
{
    _Static_assert(NEEDS_RUN == 1 && NEEDS_STANDARD_FLOATS == 2 * WEFT_FLOATS_STANDARD, "");
    return needs & ~(NEEDS_RUN + 2U * this_thread.words.float_mode);
}

static NEVER_INLINE weft_error *prepare_and_call(activation *run, function_record *callee,
                                                 void *context, const void *arguments,
                                                 weft_datum *results, const entry_method *method)
{
    const installed_code *code = PEEK(callee->code);
    uint32_t needs = unmet_needs(code ? code->entrance.needs : most_needs(&callee->declaration));
    if (UNLIKELY(needs & NEEDS_STATISTIC))
        callee->engine->statistics[STATISTIC_OSR_ENTRIES]++;
    if (needs & NEEDS_FAULT_SIGNALS) {
        this_thread.current->may_fault = true;
        run->signal_mask = os_unblock_faults();
    }
    if (needs & NEEDS_STANDARD_FLOATS) {
        run->leaves_host_mode = true;
        weft_set_float_mode(WEFT_FLOATS_STANDARD);
    }
    uintptr_t entry = code ? code->entrance.address : cell_of(callee)->entry;
    if (UNLIKELY(!method->loader))
        return target_call(method->signature, entry, context, arguments, results,
                           &run->entry_frame);
    return target_call_with_loader(method, entry, context, arguments, results, &run->entry_frame);
}

static NEVER_INLINE weft_error *run_slowly(weft_thread *thread, function_record *callee,
                                           void *context, const void *arguments,
                                           weft_datum *results, const entry_method *method)
{
    weft_error *error = make_room_for_run(thread, STACK_POINTER());
    if (error)
        return error;
    activation *run = vacant_record();
    if (!begin_run(run, callee->engine, thread, STACK_POINTER()))
        return refuse_run(run);
    return prepare_and_call(run, callee, context, arguments, results, method);
}

/* Every way out of here is a tail call, so the usual run saves no register twice. */
static ALWAYS_INLINE weft_error *call_in(activation *run, function_record *callee, void *context,
                                         const void *arguments, weft_datum *results,
                                         const entry_method *method)
{
    const installed_code *code = PEEK(callee->code);
    if (UNLIKELY(!code || unmet_needs(code->entrance.needs) || !method->loader))
        return prepare_and_call(run, callee, context, arguments, results, method);
    return target_call_with_loader(method, code->entrance.address, context, arguments, results,
                                   &run->entry_frame);
}

NEVER_INLINE weft_error *run_by_method(weft_thread *thread, function_record *callee, void *context,
                                       const void *arguments, weft_datum *results,
                                       const entry_method *method)
{
    activation *run = is_on_right_stack(thread, STACK_POINTER()) ? vacant_record() : NULL;
    if (UNLIKELY(!run))
        return run_slowly(thread, callee, context, arguments, results, method);
    if (UNLIKELY(!begin_run(run, callee->engine, thread, STACK_POINTER())))
        return refuse_run(run);
    return call_in(run, callee, context, arguments, results, method);
}

static NEVER_INLINE weft_error *run_first_of_signature(weft_thread *thread, weft_function *callee,
                                                       void *context, const weft_datum *arguments,
                                                       weft_datum *results)
{
    signature_record *known = record_of_signature(callee->signature);
    if (!offer_unwinding(record_of(callee)->engine))
        return error_out_of_memory();
    choose_entry_method(record_of(callee)->engine, known);
    return run_by_method(thread, record_of(callee), context, arguments, results, &known->method);
}

static inline const entry_method *method_of(const weft_function *callee)
{
    return &record_of_signature(callee->signature)->method;
}

weft_error *weft_run(weft_thread *thread, weft_function *callee, void *context,
                     const weft_datum *arguments, weft_datum *results)
{
    if (UNLIKELY(!callee))
        return missing_function_error();
    if (UNLIKELY(!PEEK(record_of_signature(callee->signature)->has_method)))
        return run_first_of_signature(thread, callee, context, arguments, results);

    /* A host that makes many short calls makes them from no other run, on the thread's own stack.
     */
    if (UNLIKELY(!is_surely_on_stack(STACK_POINTER()) || this_thread.innermost ||
                 this_thread.current != this_thread.own) ||
        (thread && UNLIKELY(thread->stack.size)))
        return run_by_method(thread, record_of(callee), context, arguments, results,
                             method_of(callee));
    activation *run = &this_thread.own->first;
    if (UNLIKELY(!begin_run(run, record_of(callee)->engine, thread, STACK_POINTER())))
        return refuse_run(run);
    return call_in(run, record_of(callee), context, arguments, results, method_of(callee));
}

/* ---- Ending ---- */

/* Returns NULL, so that the hook can end with it. */
static NEVER_INLINE weft_error *finish_run(activation *run)
{
    weft_engine *engine = PEEK(run->engine);
    if (run->leaves_host_mode)
        weft_set_float_mode(WEFT_FLOATS_HOST);
    if (run->signal_mask)
        os_reblock_faults(run->signal_mask);
    clear_run(run);
    end_run(run);
    if (UNLIKELY(PEEK(run->is_awaited))) {
        run->is_awaited = false;
        if (engine)
            reclaim_after_run(engine);
    }
    return NULL;
}

weft_error *runtime_return_hook(uintptr_t *entry_frame)
{
    activation *run = (activation *)entry_frame;
    if (UNLIKELY(run->leaves_host_mode | run->signal_mask | PEEK(run->is_awaited)))
        return finish_run(run);
    end_run(run);
    return NULL;
}

/* ---- Runs that do not return ---- */

void weft_end_abandoned_runs(void)
{
    uintptr_t here = STACK_POINTER();
    if (UNLIKELY(callback_frame()))
        require_callback_above(here);
    if (is_up_to_date(here) || !move_to_stack_at(here))
        return;
    while (this_thread.innermost && this_thread.innermost->entry_frame <= here)
        finish_run(this_thread.innermost);
}

/* The unwinder first searches for a handler, and then comes again to clean up. */
int runtime_entry_personality(int version, int actions)
{
    (void)version;
    activation *run = actions & _UA_CLEANUP_PHASE ? current_run() : NULL;
    if (run)
        finish_run(run);
    return _URC_CONTINUE_UNWIND;
}

/* A build callback has thrown, and weft holds locks. The exception is treated as uncaught. */
int runtime_detour_personality(int version, int actions)
{
    (void)version;
    return actions & _UA_SEARCH_PHASE ? _URC_FATAL_PHASE1_ERROR : _URC_FATAL_PHASE2_ERROR;
}

void runtime_resume_hook(uintptr_t stack_pointer)
{
    catch_up(stack_pointer);
    if (!this_thread.innermost || this_thread.words.exit_frame != stack_pointer)
        stop_for_misuse("compiled code was resumed after its run had been ended: its weft_thread "
                        "was freed, or another run has used its stack");
    weft_set_float_mode(WEFT_FLOATS_STANDARD);
}

static bool add_frame(weft_function *callee, void *function_data, uint32_t position, uint32_t run,
                      void *error)
{
    (void)function_data;
    (void)run;
    weft_error_add_frame(error, callee->name, position);
    return weft_error_frame_count(error) < LONGEST_BACKTRACE;
}

void abandon_run(weft_error *error, stack_frame innermost)
{
    if (weft_error_frame_count(error) < LONGEST_BACKTRACE)
        visit_source_frames(innermost, 0, add_frame, error);
    uintptr_t entry_frame = this_thread.innermost->entry_frame;
    finish_run(this_thread.innermost);
    target_abandon(entry_frame, error);
}

void weft_raise(weft_error *error)
{
    if (is_directly_in_callback())
        abandon_callback(error);
    if (!current_run())
        stop_for_misuse("weft_raise was called outside a run, with: %s", weft_error_message(error));
    abandon_run(error, calling_frame());
}

void runtime_trap_hook(uintptr_t *return_address)
{
    stack_frame frame = frame_returned_to(this_thread.innermost, return_address, 0);
    uint32_t code =
        frame.site->trap == TRAP_ON_ENTRY ? WEFT_TRAP_STACK_EXHAUSTED : frame.site->trap;
    bool is_interrupted =
        code == WEFT_TRAP_STACK_EXHAUSTED && this_thread.words.stack_limit == INTERRUPTING_LIMIT;
    abandon_run(is_interrupted ? interruption_error() : weft_trap_error(code), frame);
}

/* Lets the stack be walked from a routine that has been reached in place of a function. */
static void exit_before(const function_record *record, uintptr_t *return_address)
{
    this_thread.words.exit_frame = (uintptr_t)(return_address + 1);
    this_thread.innermost->exit_popped = target_popped_size(record->declaration.signature);
    return_address[-1] = this_thread.innermost->exit_popped;
}

static uintptr_t resume_at(const function_record *record, weft_error *error)
{
    if (error)
        weft_raise(error);
    this_thread.innermost->exit_popped = 0;
    return cell_of(record)->entry;
}

uintptr_t runtime_compile_hook(uintptr_t *return_address, uintptr_t cell)
{
    function_record *record = ((const function_cell *)cell)->record;
    exit_before(record, return_address);
    return resume_at(record, ensure_compiled(record, false));
}

/* The profile was published with the cell that compiled code has just called through.
 * ThreadSanitizer did not see that load, so it is shown another, and spared the read before it. */
__attribute__((no_sanitize("thread"))) static const function_record *
owner_of(const profile *counted)
{
    return counted->owner;
}

uintptr_t runtime_tick_hook(uintptr_t *return_address, uintptr_t counter)
{
    profile *counted = profile_of_entry((tick *)counter);
    const function_record *record = owner_of(counted);
    (void)atomic_load(&cell_of(record)->entry);
    exit_before(record, return_address);
    return resume_at(record, on_entry_tick(counted));
}
