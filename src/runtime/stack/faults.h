/* Turns a fault at a registered instruction into a trap, and passes on all others. */
#pragma once

#include "weft/error.h"

/* Installs the handler, once for the process, and gives this thread a stack for it. */
weft_error *faults_prepare_thread(void);
