/* The process's unwinders, which serve C++ exceptions, Rust's panics, backtrace() and profilers. */
#pragma once

#include <stdint.h>

/* Must precede the others. The first call may load a library. */
void os_find_unwinders(void);

/* `description` is an entry of an .eh_frame section, for code at `start`. Its common entry stands
 * before it, and a zero behind it. It must stay in place until it is withdrawn. These do nothing in
 * a process that can have no unwinder. */
void os_register_unwinding(const uint8_t *description, uintptr_t start);
void os_withdraw_unwinding(const uint8_t *description);
