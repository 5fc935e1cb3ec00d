/* The handler for SIGSEGV and SIGBUS, which shares those signals with the host. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Runs in the handler, whose third argument is `machine_context`. Returns false if the fault is the
 * host's, which then gets it just as it would without this handler. */
typedef bool fault_callback(void *machine_context);

/* Installs the handler once for the process, and gives this thread a stack for signals if it has
 * none. Every call passes the same callback. Returns 0, or an errno. */
int os_handle_faults(fault_callback *on_fault);

/* The kernel kills a process whose thread faults while it blocks the signal. These two stand around
 * code that may fault: the first unblocks both signals, and the second takes its result, unless
 * that is 0, and blocks again what was blocked. The thread must have called os_handle_faults. */
uint32_t os_unblock_faults(void);
void os_reblock_faults(uint32_t former);

/* For any signal handler, whose third argument is `machine_context`: the registers with which the
 * thread will go on. `which` is one of these two, or on AArch64 the number of an integer register.
 */
enum { OS_PROGRAM_COUNTER = 32, OS_STACK_POINTER };
uintptr_t os_saved_register(const void *machine_context, uint32_t which);
void os_set_saved_register(void *machine_context, uint32_t which, uintptr_t value);
