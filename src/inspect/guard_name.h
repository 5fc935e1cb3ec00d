/* What reports call each kind of guard. */
#pragma once

#include "weft/speculate.h"

static inline const char *guard_name(weft_guard guard)
{
    static const char *const names[] = {[WEFT_GUARD_NONE] = "",
                                        [WEFT_GUARD_CLASS] = "class test",
                                        [WEFT_GUARD_METHOD] = "method test",
                                        [WEFT_GUARD_PATCH_POINT] = "patch point"};
    return names[guard];
}
