#include "os/signals.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SIGNAL_STACK_SIZE = 64 << 10, SIGNAL_COUNT = 2 };

static const int fault_signals[SIGNAL_COUNT] = {SIGSEGV, SIGBUS};

static struct {
    pthread_once_t once;
    int failure;
    pthread_key_t own_stack;
    fault_callback *_Atomic on_fault;
    struct sigaction former[SIGNAL_COUNT];
    _Atomic bool is_spent[SIGNAL_COUNT]; /* a former handler with SA_RESETHAND has had its turn */
} handling = {.once = PTHREAD_ONCE_INIT};

/* ---- The handler ---- */

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void pass_on(int number, siginfo_t *information, void *machine_context)
{
    uint32_t index = number == fault_signals[1];
    const struct sigaction *former = &handling.former[index];
    bool was_sent = information->si_code <= 0;
    if (former->sa_handler == SIG_IGN && was_sent)
        return;

    bool is_spent = (unsigned)former->sa_flags & SA_RESETHAND &&
                    atomic_exchange(&handling.is_spent[index], true);
    if (!is_handler(former) || is_spent) {
        /* A fault happens again when this returns. */
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (was_sent)
            raise(number);
    } else if (former->sa_flags & SA_SIGINFO) {
        former->sa_sigaction(number, information, machine_context);
    } else {
        former->sa_handler(number);
    }
}

static void on_signal(int number, siginfo_t *information, void *machine_context)
{
    bool was_sent = information->si_code <= 0;
    if (was_sent || !handling.on_fault(machine_context))
        pass_on(number, information, machine_context);
}

/* The handler takes over the mask and the flags of the host's, so the kernel itself prepares the
 * stack and the blocked signals that the host's expects. */
static bool install_handler(int number, struct sigaction *former)
{
    if (sigaction(number, NULL, former) != 0)
        return false;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_ONSTACK | SA_RESTART};
    if (is_handler(former)) {
        action.sa_mask = former->sa_mask;
        action.sa_flags = former->sa_flags & (SA_ONSTACK | SA_RESTART | SA_NODEFER);
    }
    action.sa_flags |= SA_SIGINFO;
    return sigaction(number, &action, NULL) == 0;
}

static void free_own_stack(void *memory)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && current.ss_sp == memory)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(memory);
}

static int give_signal_stack(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE))
        return 0;
    stack = (stack_t){.ss_sp = malloc(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
    if (!stack.ss_sp || pthread_setspecific(handling.own_stack, stack.ss_sp) != 0) {
        free(stack.ss_sp);
        return ENOMEM;
    }
    return sigaltstack(&stack, NULL) == 0 ? 0 : errno;
}

/* ---- The thread's mask ----
 *
 * Only a system call can tell which signals a thread blocks, and that costs several times as much
 * as a short call into compiled code. But only a system call can change the mask, too. So a mask
 * that blocked nothing is not asked for again if the thread comes back in half the time of the
 * quickest such call that it has made. Reading the clock is slow too, so it is not read on the way
 * out as long as whole calls take less than that. Times are in cycles. */

enum { TRIAL_CALLS = 4, LONGEST_TRUSTED_ABSENCE = 512, NOTES_LEAVING = 1 << SIGNAL_COUNT };

static _Thread_local struct {
    uint64_t entered_at; /* when it last entered with nothing blocked, or 0 */
    uint64_t left_at;    /* when it last left with nothing blocked, or 0 */
    uint64_t trusted_absence;
} mask_watch __attribute__((tls_model("initial-exec")));

/* AArch64 has no such counter that is fine enough, or that is sure to be cheap. There time stands
 * still, a call seems to take none, and so the mask is always asked for. */
static uint64_t cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

/* Changes the mask for the signals whose bits are in `chosen`. Returns the bits of those that were
 * blocked before. */
static uint32_t change_mask(int how, uint32_t chosen)
{
    sigset_t set;
    sigset_t former;
    sigemptyset(&set);
    for (uint32_t i = 0; i < SIGNAL_COUNT; i++)
        if (chosen >> i & 1)
            sigaddset(&set, fault_signals[i]);

    uint64_t start = cycles();
    pthread_sigmask(how, &set, &former);
    uint64_t half = (cycles() - start) / 2;
    if (half < mask_watch.trusted_absence)
        mask_watch.trusted_absence = half;

    uint32_t blocked = 0;
    for (uint32_t i = 0; i < SIGNAL_COUNT; i++)
        blocked |= (uint32_t)sigismember(&former, fault_signals[i]) << i;
    return blocked;
}

uint32_t os_unblock_faults(void)
{
    uint64_t now = cycles();
    bool is_quick = now - mask_watch.entered_at < mask_watch.trusted_absence;
    mask_watch.entered_at = now;
    if (is_quick)
        return 0;
    if (now - mask_watch.left_at < mask_watch.trusted_absence)
        return NOTES_LEAVING;
    uint32_t blocked = change_mask(SIG_UNBLOCK, (1U << SIGNAL_COUNT) - 1);
    return blocked ? blocked : NOTES_LEAVING;
}

void os_reblock_faults(uint32_t former)
{
    if (former == NOTES_LEAVING) {
        mask_watch.left_at = cycles();
        return;
    }
    change_mask(SIG_BLOCK, former);
    mask_watch.entered_at = 0;
    mask_watch.left_at = 0;
}

/* ---- Setting up ---- */

static void install_handlers(void)
{
    handling.failure = pthread_key_create(&handling.own_stack, free_own_stack);
    for (uint32_t i = 0; i < SIGNAL_COUNT && !handling.failure; i++)
        if (!install_handler(fault_signals[i], &handling.former[i]))
            handling.failure = errno;
}

int os_handle_faults(fault_callback *on_fault)
{
    handling.on_fault = on_fault;
    pthread_once(&handling.once, install_handlers);
    mask_watch.trusted_absence = LONGEST_TRUSTED_ABSENCE;
    for (uint32_t i = 0; i < TRIAL_CALLS; i++)
        change_mask(SIG_BLOCK, 0);
    return handling.failure ? handling.failure : give_signal_stack();
}
