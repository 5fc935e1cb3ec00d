/* Hands the frames of a failed check to the embedder. Compiled code calls these. */
#pragma once

#include "weft/weft.h"

/* Leaves the results at the front of the buffer. */
uint64_t on_failed_check(weft_datum *buffer, void *context);

/* Whether a check that holds is to fail all the same. */
uint64_t on_stress(void);
