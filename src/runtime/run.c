/* Entering compiled code, and abandoning it for a trap or an error. */
#include "runtime/compile.h"
#include "runtime/thread.h"
#include "runtime/walk.h"

enum { LONGEST_BACKTRACE = 100 };

static void run_until_abandoned(activation *run, function_record *record,
                                const weft_datum *arguments, weft_datum *results, void *context)
{
    if (!setjmp(run->abandoned))
        target_call(cell_of(record)->entry, record->declaration.signature, context, arguments,
                    results);
}

weft_error *weft_run(weft_thread *thread, weft_function *callee, void *context,
                     const weft_datum *arguments, weft_datum *results)
{
    function_record *record = record_of(callee);
    activation run; /* its jmp_buf is too large to clear on every call */
    run.engine = record->engine;
    run.handle = thread;
    run.error = NULL;
    weft_error *error = activation_enter(&run);
    if (error)
        return error;

    /* A function that calls nothing may not check the limit itself. */
    uintptr_t limit = this_thread.words.stack_limit;
    if (limit == INTERRUPTING_LIMIT)
        run.error = interruption_error();
    else if ((uintptr_t)__builtin_frame_address(0) < limit)
        run.error = weft_trap_error(WEFT_TRAP_STACK_EXHAUSTED);
    else
        run_until_abandoned(&run, record, arguments, results, context);
    activation_leave(&run);
    return run.error;
}

static void add_backtrace(weft_error *error, stack_frame frame)
{
    for (; frame.code && weft_error_frame_count(error) < LONGEST_BACKTRACE;
         frame = frame_caller(&frame)) {
        source_position position = frame.site->position;
        for (bool is_inlined = true; is_inlined;) {
            const inlined_frame *inlined = &frame.code->frames[position.frame];
            weft_error_add_frame(error, inlined->function->name, position.offset);
            is_inlined = position.frame != 0;
            position = inlined->call_site;
        }
    }
}

static _Noreturn void abandon(weft_error *error, stack_frame innermost)
{
    add_backtrace(error, innermost);
    this_thread.innermost->error = error;
    longjmp(this_thread.innermost->abandoned, 1);
}

void weft_raise(weft_error *error)
{
    assert(this_thread.innermost);
    abandon(error, frame_at_exit(this_thread.innermost, this_thread.words.exit_frame));
}

void runtime_trap_hook(uintptr_t *return_address)
{
    stack_frame frame = frame_returned_to(this_thread.innermost, return_address, 0);
    uint32_t code =
        frame.site->trap == TRAP_ON_ENTRY ? WEFT_TRAP_STACK_EXHAUSTED : frame.site->trap;
    bool is_interrupted =
        code == WEFT_TRAP_STACK_EXHAUSTED && this_thread.words.stack_limit == INTERRUPTING_LIMIT;
    abandon(is_interrupted ? interruption_error() : weft_trap_error(code), frame);
}

uintptr_t runtime_compile_hook(uintptr_t *return_address, uintptr_t cell)
{
    function_record *record = ((const function_cell *)cell)->record;
    weft_error *error = ensure_compiled(record);
    if (error)
        abandon(error, frame_returned_to(this_thread.innermost, return_address,
                                         target_popped_size(record->declaration.signature)));
    return cell_of(record)->entry;
}
