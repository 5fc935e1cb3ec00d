/* Decides which variables become parameters of which blocks. */
#pragma once

#include "ir/analysis.h"

typedef struct placement {
    adjacency parameters; /* by block: the variables, in rising order */
    bool *stays;          /* by variable: it is past the budget, and stays in the frame */
} placement;

placement place_parameters(function *fn);
