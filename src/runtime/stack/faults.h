/* Turns a fault at a registered instruction into a trap. */
#pragma once

#include <stdbool.h>

/* A fault_callback. */
bool divert_fault(void *machine_context);
