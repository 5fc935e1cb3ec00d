/* Lets the unwinders of other languages pass through an engine's code. */
#pragma once

#include "runtime/engine.h"

/* Must precede the engine's first run, and does nothing after that. The caller holds no lock.
 * Returns false if memory ran out. */
bool offer_unwinding(weft_engine *engine);

void withdraw_unwinding(weft_engine *engine);
