/* Lets both parent and child go on with an engine after `fork`. */
#pragma once

#include "weft/weft.h"

void fork_protect(weft_engine *engine);
void fork_forget(weft_engine *engine);
