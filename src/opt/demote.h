/* Takes values out of SSA form, so that a pass may give their users new paths to come by. */
#pragma once

#include "ir/analysis.h"
#include "ir/builder.h"

/* By value, its block; NO_BLOCK for one that may be used anywhere. */
block_id *find_homes(const function *fn, const graph_order *order);

/* Each value for which `variables` has one, and not NO_INDEX, is set to it where it is defined, and
 * got from it in all other blocks. Blocks and floating values keep their numbers; code does not. */
void demote(weft_builder *b, const graph_order *order, const variable_id *variables);
