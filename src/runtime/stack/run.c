/* Entering compiled code, and abandoning it for a trap or an error.
 *
 * An entry takes no lock and makes no atomic write. The floating-point mode and the mask of signals
 * are slow to read, so it looks at them only for code that they matter to. */
#include "base/error.h"
#include "os/signals.h"
#include "runtime/compile/compile.h"
#include "runtime/stack/walk.h"
#include "runtime/tiering/tiering.h"

#include <stdlib.h>

enum { LONGEST_BACKTRACE = 100 };

static bool is_on_right_stack(const weft_thread *handle, uintptr_t here)
{
    if (!is_up_to_date(here))
        return false;
    if (handle && handle->stack.size)
        return handle->stack.lowest == this_thread.surely_from &&
               handle->stack.size == PEEK(this_thread.surely_size);
    return this_thread.innermost || this_thread.current == this_thread.own;
}

static activation *add_record(activation *outer)
{
    activation *run = calloc(1, sizeof *run);
    if (run) {
        run->outer = outer;
        outer->inner = run;
    }
    return run;
}

/* The record for the next run of the current stack, or NULL without memory. */
static activation *vacant_record(void)
{
    activation *outer = this_thread.innermost;
    activation *run = outer ? PEEK(outer->inner) : &this_thread.current->first;
    return UNLIKELY(!run) ? add_record(outer) : run;
}

static void begin_run(activation *run, weft_engine *engine, weft_thread *handle, uintptr_t here)
{
    if (handle && PEEK(handle->running_on) == &this_thread.words)
        handle = NULL;
    run->handle = handle;
    run->entry_frame = here;
    run->outer_exit_frame = this_thread.words.exit_frame;
    run->exit_popped = 0;
    POST(run->epoch, PEEK(engine->epoch));
    POST(run->engine, engine);
    this_thread.words.exit_frame = 0;
    this_thread.innermost = run;
    if (handle) {
        handle->run_count++;
        handle->trail.catcher = 0;
        POST(handle->running_on, &this_thread.words);
    }
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(handle && PEEK(handle->is_interrupted)))
        this_thread.words.stack_limit = INTERRUPTING_LIMIT;
}

/* Returns the entry. Code that is yet to be compiled may need anything. */
static uintptr_t prepare_host(activation *run, const function_record *record)
{
    const installed_code *code = PEEK(record->code);
    uint32_t needs = code ? code->entrance.needs : NEEDS_EVERYTHING;
    bool may_fault =
        needs & NEEDS_FAULT_SIGNALS && !(record->declaration.flags & WEFT_FUNCTION_NEVER_FAULTS);
    run->signal_mask = may_fault ? os_unblock_faults() : 0;
    run->former_mode = needs & NEEDS_STANDARD_FLOATS ? weft_set_float_mode(WEFT_FLOATS_STANDARD)
                                                     : WEFT_FLOATS_STANDARD;
    return code ? code->entrance.address : cell_of(record)->entry;
}

static inline void restore_host(const activation *run)
{
    if (run->former_mode == WEFT_FLOATS_HOST)
        weft_set_float_mode(WEFT_FLOATS_HOST);
    if (run->signal_mask)
        os_reblock_faults(run->signal_mask);
}

/* Out of line, so that `this_thread` is found anew: a fiber may have moved to another thread. */
static __attribute__((noinline)) weft_error *finish_run(activation *run, weft_error *error)
{
    weft_engine *engine = PEEK(run->engine);
    restore_host(run);
    end_run(run);
    if (UNLIKELY(PEEK(run->is_awaited))) {
        run->is_awaited = false;
        if (engine)
            reclaim_after_run(engine);
    }
    return error;
}

weft_error *weft_run(weft_thread *thread, weft_function *callee, void *context,
                     const weft_datum *arguments, weft_datum *results)
{
    if (UNLIKELY(!callee))
        return missing_function_error();
    uintptr_t here = STACK_POINTER();
    if (UNLIKELY(!is_on_right_stack(thread, here))) {
        weft_error *error = enter_stack(here, thread ? thread->stack : (stack_bounds){0});
        if (error)
            return error;
    }
    activation *run = vacant_record();
    if (UNLIKELY(!run))
        return error_out_of_memory();
    const function_record *record = record_of(callee);
    begin_run(run, record->engine, thread, here);
    if (UNLIKELY(callee->flags & WEFT_FUNCTION_ENTERS_LOOP))
        record->engine->statistics[STATISTIC_OSR_ENTRIES]++;

    /* A function that calls nothing may not check the limit itself. */
    uintptr_t limit = PEEK(this_thread.words.stack_limit);
    if (UNLIKELY(here < limit)) {
        end_run(run);
        return limit == INTERRUPTING_LIMIT ? interruption_error()
                                           : weft_trap_error(WEFT_TRAP_STACK_EXHAUSTED);
    }
    uintptr_t entry = prepare_host(run, record);
    return finish_run(
        run, target_call(entry, callee->signature, context, arguments, results, &run->entry_frame));
}

/* ---- Runs that do not return ---- */

void weft_end_abandoned_runs(void)
{
    uintptr_t here = STACK_POINTER();
    if (is_up_to_date(here) || !move_to_stack_at(here))
        return;
    while (this_thread.innermost && this_thread.innermost->entry_frame <= here)
        finish_run(this_thread.innermost, NULL);
}

void runtime_resume_hook(uintptr_t stack_pointer)
{
    catch_up(stack_pointer);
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
    target_abandon(this_thread.innermost->entry_frame, error);
}

void weft_raise(weft_error *error)
{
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
static void exit_before(const function_record *record, const uintptr_t *return_address)
{
    this_thread.words.exit_frame = (uintptr_t)(return_address + 1);
    this_thread.innermost->exit_popped = target_popped_size(record->declaration.signature);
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
