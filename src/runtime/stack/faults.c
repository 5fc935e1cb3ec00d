#include "runtime/stack/faults.h"

#include "base/error.h"
#include "runtime/code/installed.h"
#include "runtime/engine.h"
#include "runtime/stack/thread.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

enum { SIGNAL_STACK_SIZE = 64 << 10 };

static struct {
    pthread_once_t once;
    int failure;
    pthread_key_t own_stack;
    struct sigaction former_segv;
    struct sigaction former_bus;
} handling = {.once = PTHREAD_ONCE_INIT};

static bool is_registered_fault(const siginfo_t *information, const void *machine_context)
{
    const activation *run = this_thread.innermost;
    bool was_sent = information->si_code <= 0;
    if (!run || was_sent)
        return false;

    uintptr_t address = target_fault_address(machine_context);
    const installed_code *code = space_owner(&run->engine->space, address);
    const code_site *site = code ? find_site(code, address + FAULT_SITE_OFFSET) : NULL;
    return site && site->trap == WEFT_TRAP_MEMORY_BOUNDS;
}

static void pass_on(int number, siginfo_t *information, void *machine_context)
{
    const struct sigaction *former =
        number == SIGBUS ? &handling.former_bus : &handling.former_segv;
    bool was_sent = information->si_code <= 0;
    if (former->sa_handler == SIG_IGN && was_sent)
        return;

    if (former->sa_handler == SIG_DFL || former->sa_handler == SIG_IGN) {
        /* A fault happens again when this returns. */
        sigaction(number, former, NULL);
        if (was_sent)
            raise(number);
    } else if (former->sa_flags & SA_SIGINFO) {
        former->sa_sigaction(number, information, machine_context);
    } else {
        former->sa_handler(number);
    }
}

static void on_fault(int number, siginfo_t *information, void *machine_context)
{
    if (is_registered_fault(information, machine_context))
        target_divert_to_trap(machine_context);
    else
        pass_on(number, information, machine_context);
}

static void free_own_stack(void *memory)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && current.ss_sp == memory)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(memory);
}

static void install_handler(void)
{
    handling.failure = pthread_key_create(&handling.own_stack, free_own_stack);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    if (sigaction(SIGSEGV, &action, &handling.former_segv) != 0 ||
        sigaction(SIGBUS, &action, &handling.former_bus) != 0)
        handling.failure = errno;
}

static weft_error *refusal(int cause)
{
    return weft_error_new(WEFT_SYSTEM, "cannot handle faults: %s", strerror(cause));
}

weft_error *faults_prepare_thread(void)
{
    pthread_once(&handling.once, install_handler);
    if (handling.failure)
        return refusal(handling.failure);

    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE))
        return NULL;
    stack = (stack_t){.ss_sp = malloc(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
    if (!stack.ss_sp || pthread_setspecific(handling.own_stack, stack.ss_sp) != 0) {
        free(stack.ss_sp);
        return error_out_of_memory();
    }
    return sigaltstack(&stack, NULL) == 0 ? NULL : refusal(errno);
}
