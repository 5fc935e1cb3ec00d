/* cmocka, with the headers that it wants included first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* For a test of what an emulator does not imitate, such as filters of system calls, or the memory
 * that a process has. */
#define is_emulated() (getenv("WEFT_EMULATOR") != NULL)
#define skip_if_emulated() \
    do {                   \
        if (is_emulated()) \
            skip();        \
    } while (0)
