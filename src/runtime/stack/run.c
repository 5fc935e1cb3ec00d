/* Entering compiled code, and abandoning it for a trap or an error. */
#include "os/signals.h"
#include "runtime/compile/compile.h"
#include "runtime/stack/walk.h"
#include "runtime/tiering/tiering.h"

#include <stdatomic.h>

enum { LONGEST_BACKTRACE = 100 };

static void call_until_abandoned(activation *run, uintptr_t entry, const weft_signature *signature,
                                 const weft_datum *arguments, weft_datum *results, void *context)
{
    if (!setjmp(run->abandoned))
        target_call(entry, signature, context, arguments, results);
}

static void call_in_own_mode(activation *run, function_record *record, const weft_datum *arguments,
                             weft_datum *results, void *context)
{
    uintptr_t entry = cell_of(record)->entry;
    bool may_fault = !(record->declaration.flags & WEFT_FUNCTION_NEVER_FAULTS) &&
                     entry != record->faultless_entry;
    uint32_t blocked = may_fault ? os_unblock_faults() : 0;
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    call_until_abandoned(run, entry, record->declaration.signature, arguments, results, context);
    weft_set_float_mode(former);
    if (may_fault)
        os_reblock_faults(blocked);
}

weft_error *weft_run(weft_thread *thread, weft_function *callee, void *context,
                     const weft_datum *arguments, weft_datum *results)
{
    if (!callee)
        return missing_function_error();
    function_record *record = record_of(callee);
    activation run; /* its jmp_buf is too large to clear on every call */
    run.engine = record->engine;
    run.handle = thread;
    run.error = NULL;
    weft_error *error = activation_enter(&run);
    if (error)
        return error;

    run.exit_popped = 0;
    count_run(&run);

    if (callee->flags & WEFT_FUNCTION_ENTERS_LOOP)
        run.engine->statistics[STATISTIC_OSR_ENTRIES]++;

    /* A function that calls nothing may not check the limit itself. */
    uintptr_t limit = this_thread.words.stack_limit;
    if (limit == INTERRUPTING_LIMIT)
        run.error = interruption_error();
    else if ((uintptr_t)__builtin_frame_address(0) < limit)
        run.error = weft_trap_error(WEFT_TRAP_STACK_EXHAUSTED);
    else
        call_in_own_mode(&run, record, arguments, results, context);
    activation_leave(&run);
    uncount_run(&run);
    return run.error;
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
    this_thread.innermost->error = error;
    longjmp(this_thread.innermost->abandoned, 1);
}

void weft_raise(weft_error *error)
{
    assert(this_thread.innermost);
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
