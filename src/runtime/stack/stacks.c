/* Runs belong to a stack. A thread holds those of one stack, the current one, in `this_thread`.
 *
 * The host switches stacks, or jumps up its stack, without telling weft. So `this_thread` goes
 * stale, and is brought up to date at the next crossing of the border, from the stack pointer:
 *
 * - A public function compares the stack pointer with the current stack and its innermost run.
 * - Compiled code compares it with `exit_frame` after each call of C. It has stored that word
 *   before the call, and a run that begins and ends meanwhile puts it back.
 *
 * If the pointer is on another stack, the current one is suspended and that one takes its place.
 * Runs that lie below the pointer have been abandoned by a longjmp, and are ended.
 *
 * A fiber's stack has a record only while it is current or has runs. One lock guards all records,
 * and it is taken only to change stacks, or to look at those of other threads. */
#include "runtime/stack/stacks.h"

#include "base/error.h"
#include "os/signals.h"
#include "runtime/stack/faults.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* Endless recursion must end soon even where stacks are unlimited. */
enum { LARGEST_STACK = 1 << 30 };

static struct {
    pthread_mutex_t lock;
    linked_list stacks;
    void *fibers; /* a tree for tsearch, of stacks that do not overlap */
    _Atomic uint32_t thread_count;
    bool has_key;
    pthread_key_t ending; /* whose destructor hears that a thread ends */
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* ---- Records ---- */

static bool contains(stack_bounds stack, uintptr_t address)
{
    return address - stack.lowest < stack.size;
}

/* A record starts with its bounds. Those that overlap are equal. */
static int compare_bounds(const void *first, const void *second)
{
    const stack_bounds *a = first;
    const stack_bounds *b = second;
    return (a->lowest >= b->lowest + b->size) - (b->lowest >= a->lowest + a->size);
}

static run_stack *fiber_within(stack_bounds range)
{
    run_stack *const *node = tfind(&range, &process.fibers, compare_bounds);
    return node ? *node : NULL;
}

static bool is_current(const run_stack *stack)
{
    return stack->thread && stack->thread->current == stack;
}

static bool is_own(const run_stack *stack)
{
    return stack->thread && stack->thread->own == stack;
}

static bool has_runs(const run_stack *stack)
{
    return is_current(stack) ? stack->thread->innermost : stack->innermost;
}

static run_stack *stack_new(stack_bounds bounds)
{
    run_stack *stack = calloc(1, sizeof *stack);
    if (stack) {
        stack->bounds = bounds;
        list_add(&process.stacks, &stack->in_process);
    }
    return stack;
}

static void stack_free(run_stack *stack)
{
    if (fiber_within(stack->bounds) == stack)
        tdelete(stack, &process.fibers, compare_bounds);
    list_remove(&stack->in_process);
    for (activation *run = stack->first.inner, *next; run; run = next) {
        next = run->inner;
        free(run);
    }
    free(stack);
}

/* ---- Changing stacks ---- */

/* Takes the stack's runs out of its thread, which may be another than the caller's. */
static void detach(run_stack *stack)
{
    system_thread *thread = stack->thread;
    if (stack->in_thread.from) {
        list_remove(&stack->in_thread);
        thread->suspended_count--;
    }
    if (!is_current(stack))
        return;
    thread->surely_size = 0;
    thread->current = NULL;
    SWAP(stack->innermost, thread->innermost);
    SWAP(stack->exit_frame, thread->words.exit_frame);
    for (const activation *run = stack->innermost; run; run = run->outer)
        if (run->handle && !let_go_of(run->handle))
            await_interrupters(run->handle);
}

static void set_aside(run_stack *stack)
{
    detach(stack);
    if (!stack->innermost && !is_own(stack)) {
        stack_free(stack);
    } else if (stack->innermost && stack->thread) {
        list_add(&stack->thread->suspended, &stack->in_thread);
        stack->thread->suspended_count++;
    }
}

/* While the runs waited, the end of another may have blocked the signals again. Or they go on in
 * another thread, and must then not block what the first had blocked. */
static void unblock_faults_again(run_stack *stack, bool has_moved)
{
    for (activation *run = this_thread.innermost; run && has_moved; run = run->outer)
        run->signal_mask = 0;
    stack->first.signal_mask |= os_unblock_faults();
}

static void make_current(run_stack *stack)
{
    if (stack != this_thread.current) {
        if (this_thread.current)
            set_aside(this_thread.current);
        detach(stack);
        bool has_moved = stack->thread != &this_thread;
        stack->thread = &this_thread;
        this_thread.current = stack;
        SWAP(stack->innermost, this_thread.innermost);
        SWAP(stack->exit_frame, this_thread.words.exit_frame);
        for (const activation *run = this_thread.innermost; run; run = run->outer)
            if (run->handle)
                POST(run->handle->running_on, &this_thread.words);
        reset_stack_limit();
        if (this_thread.innermost && stack->may_fault)
            unblock_faults_again(stack, has_moved);
    }
    /* A fiber's stack may be a local array, which leaves an address in doubt. */
    this_thread.surely_from = stack->bounds.lowest;
    POST(this_thread.surely_size,
         is_own(stack) && fiber_within(stack->bounds) ? 0 : stack->bounds.size);
}

/* Ends the runs of a stack that the caller is not on, from the innermost to `last`. */
static void end_runs_elsewhere(run_stack *stack, const activation *last)
{
    detach(stack);
    for (activation *run = stack->innermost; run != last->outer; run = run->outer) {
        if (run->handle)
            run->handle->run_count--;
        clear_run(run);
        run->engine = NULL;
    }
    stack->innermost = last->outer;
    stack->exit_frame = last->outer_exit_frame;
}

static void destroy(run_stack *stack)
{
    if (has_runs(stack))
        end_runs_elsewhere(stack, &stack->first);
    detach(stack);
    stack_free(stack);
}

/* A record that overlaps is of a fiber whose memory has been used again, unless the caller is on it
 * and has only been given other bounds for it. */
static run_stack *fiber_with_bounds(stack_bounds bounds, uintptr_t here)
{
    for (run_stack *known; (known = fiber_within(bounds)); destroy(known))
        if (memcmp(&known->bounds, &bounds, sizeof bounds) == 0 ||
            (has_runs(known) && contains(known->bounds, here) &&
             contains(bounds, known->first.entry_frame)))
            return known;
    run_stack *stack = stack_new(bounds);
    if (stack && !tsearch(stack, &process.fibers, compare_bounds)) {
        stack_free(stack);
        return NULL;
    }
    return stack;
}

static run_stack *stack_at(uintptr_t here)
{
    run_stack *fiber = fiber_within((stack_bounds){here, 1});
    if (fiber && has_runs(fiber))
        return fiber;
    return this_thread.own && contains(this_thread.own->bounds, here) ? this_thread.own : NULL;
}

static void end_runs_below(uintptr_t here)
{
    while (this_thread.innermost && this_thread.innermost->entry_frame <= here) {
        clear_run(this_thread.innermost);
        end_run(this_thread.innermost);
    }
}

/* ---- Threads ---- */

/* Its fibers keep their runs, since another thread may resume them. */
static void forget_thread(system_thread *thread)
{
    destroy(thread->own);
    thread->own = NULL;
    thread->words.direct_call = DIRECT_CALL_FORBIDDEN;
    if (thread->current)
        set_aside(thread->current);
    for_each_member (stack, &thread->suspended, run_stack, in_thread) {
        detach(stack);
        stack->thread = NULL;
    }
    process.thread_count--;
}

static void on_thread_end(void *thread)
{
    pthread_mutex_lock(&process.lock);
    forget_thread(thread);
    pthread_mutex_unlock(&process.lock);
}

static weft_error *refusal(const char *what, int cause)
{
    return weft_error_new(cause == ENOMEM ? WEFT_OUT_OF_MEMORY : WEFT_SYSTEM, "cannot %s: %s", what,
                          strerror(cause));
}

static int add_this_thread(stack_bounds bounds)
{
    int failure = process.has_key ? 0 : pthread_key_create(&process.ending, on_thread_end);
    if (failure)
        return failure;
    process.has_key = true;
    run_stack *own = stack_new(bounds);
    if (!own)
        return ENOMEM;
    failure = pthread_setspecific(process.ending, &this_thread);
    if (failure) {
        stack_free(own);
        return failure;
    }
    own->thread = &this_thread;
    this_thread.own = own;
    this_thread.words.direct_call = DIRECT_CALL_ALLOWED;
    process.thread_count++;
    return 0;
}

static weft_error *prepare_this_thread(void)
{
    stack_bounds stack;
    int failure = os_find_stack(&stack);
    if (failure)
        return refusal("find the stack", failure);
    failure = os_handle_faults(divert_fault);
    if (failure)
        return refusal("handle faults", failure);
    size_t usable = MIN(stack.size, LARGEST_STACK);
    failure = add_this_thread((stack_bounds){stack.lowest + stack.size - usable, usable});
    return failure ? refusal("keep a record of this thread", failure) : NULL;
}

bool has_other_threads(void)
{
    return process.thread_count > (this_thread.own ? 1U : 0U);
}

/* ---- Coming up to date ---- */

static weft_error *find_stack(uintptr_t here, stack_bounds given, run_stack **stack)
{
    weft_error *error = this_thread.own ? NULL : prepare_this_thread();
    if (error)
        return error;
    *stack = given.size ? NULL : stack_at(here);
    if (!*stack && !contains(given, here))
        return weft_error_new(WEFT_INVALID, "this is not the thread's own stack, and weft was not "
                                            "given its bounds");
    if (!*stack)
        *stack = fiber_with_bounds(given, here);
    return *stack ? NULL : error_out_of_memory();
}

weft_error *enter_stack(uintptr_t here, stack_bounds given)
{
    run_stack *stack;
    pthread_mutex_lock(&process.lock);
    weft_error *error = find_stack(here, given, &stack);
    if (!error) {
        make_current(stack);
        end_runs_below(here);
    }
    pthread_mutex_unlock(&process.lock);
    return error;
}

bool move_to_stack_at(uintptr_t here)
{
    if (is_surely_on_stack(here))
        return true;
    pthread_mutex_lock(&process.lock);
    run_stack *stack = stack_at(here);
    if (stack && !this_thread.own) /* a fiber has come from another thread */
        weft_error_free(prepare_this_thread());
    if (stack)
        make_current(stack);
    pthread_mutex_unlock(&process.lock);
    return stack;
}

void catch_up(uintptr_t here)
{
    if (move_to_stack_at(here))
        end_runs_below(here);
}

/* ---- The runs of other stacks ---- */

void visit_suspended_stacks(stack_visitor *visit, void *data)
{
    if (!PEEK(this_thread.suspended_count))
        return;
    pthread_mutex_lock(&process.lock);
    for_each_member (stack, &this_thread.suspended, run_stack, in_thread)
        visit(stack, data);
    pthread_mutex_unlock(&process.lock);
}

static void end_runs_from_handle_on(run_stack *stack, const weft_thread *handle)
{
    const activation *run = is_current(stack) ? stack->thread->innermost : stack->innermost;
    while (run && run->handle != handle)
        run = run->outer;
    if (!run)
        return;
    end_runs_elsewhere(stack, run);
    set_aside(stack);
}

/* Nearly always the runs are on the stack that the handle names, or on this thread's. */
void end_runs_of_handle(const weft_thread *handle)
{
    pthread_mutex_lock(&process.lock);
    run_stack *likely = handle->stack.size ? fiber_within(handle->stack) : this_thread.own;
    if (likely)
        end_runs_from_handle_on(likely, handle);
    for_each_member (stack, &process.stacks, run_stack, in_process) {
        if (!handle->run_count)
            break;
        if (!is_current(stack) || &stack->thread->words == handle->running_on)
            end_runs_from_handle_on(stack, handle);
    }
    pthread_mutex_unlock(&process.lock);
}

bool is_running_beneath(const weft_thread *handle)
{
    const activation *run = current_run();
    while (run && run->handle != handle)
        run = run->outer;
    return run;
}

bool is_engine_running(const weft_engine *engine)
{
    const run_stack *own = current_run() ? this_thread.current : NULL;
    bool is_running = false;
    pthread_mutex_lock(&process.lock);
    for_each_member (stack, &process.stacks, run_stack, in_process)
        for (activation *run = &stack->first; run; run = run->inner)
            is_running |= run->engine == engine && (stack == own || is_own(stack));
    pthread_mutex_unlock(&process.lock);
    return is_running;
}

void forget_runs_of_engine(const weft_engine *engine)
{
    pthread_mutex_lock(&process.lock);
    for_each_member (stack, &process.stacks, run_stack, in_process)
        for (activation *run = &stack->first; run; run = run->inner)
            if (run->engine == engine)
                run->engine = NULL;
    pthread_mutex_unlock(&process.lock);
}

run_survey survey_other_runs(const weft_engine *engine, uint64_t epoch)
{
    run_survey survey = {.oldest_epoch = UINT64_MAX};
    activation *oldest = NULL;
    pthread_mutex_lock(&process.lock);
    for_each_member (stack, &process.stacks, run_stack, in_process) {
        survey.has_direct_calls |=
            is_own(stack) && stack->thread->words.direct_call == DIRECT_CALL_IN_PROGRESS;
        if (stack == this_thread.current)
            continue;
        for (activation *run = &stack->first; run; run = run->inner, survey.cost++) {
            uint64_t began = run->engine == engine ? run->epoch : UINT64_MAX;
            if (began < survey.oldest_epoch) {
                survey.oldest_epoch = began;
                oldest = run;
            }
        }
    }
    if (oldest && survey.oldest_epoch < epoch)
        oldest->is_awaited = true;
    pthread_mutex_unlock(&process.lock);
    return survey;
}

/* ---- Forks ---- */

void stacks_before_fork(void)
{
    pthread_mutex_lock(&process.lock);
}

static system_thread *any_other_thread(void)
{
    for_each_member (stack, &process.stacks, run_stack, in_process)
        if (is_own(stack) && stack->thread != &this_thread)
            return stack->thread;
    return NULL;
}

void stacks_after_fork(bool is_child)
{
    for (system_thread *lost; is_child && (lost = any_other_thread());) {
        for (const activation *run = lost->innermost; run; run = run->outer)
            if (run->handle)
                run->handle->interrupters = 0;
        if (lost->current && lost->current != lost->own)
            destroy(lost->current);
        forget_thread(lost);
    }
    pthread_mutex_unlock(&process.lock);
}
