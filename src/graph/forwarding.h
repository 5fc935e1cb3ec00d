/* Where a jump to each node may go instead, skipping the nodes that do nothing. */
#pragma once

#include "base/arena.h"

/* `next` has, for an empty node, the one node that it leads to, and NO_INDEX for any other. The
 * result has, for each node, the end of its chain of empty nodes.
 *
 * A cycle of empty nodes stays an endless loop: it ends at the first of its nodes that is met when
 * the chains are followed from node 0, then from node 1, and so on. */
uint32_t *forwarding_targets(arena *memory, uint32_t node_count, const uint32_t *next);
