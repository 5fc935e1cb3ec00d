#include "graph/forwarding.h"

#define ON_THIS_CHAIN (NO_INDEX - 1)

uint32_t *forwarding_targets(arena *memory, uint32_t node_count, const uint32_t *next)
{
    uint32_t *targets = arena_unset(memory, uint32_t, node_count);
    for (uint32_t start = 0; start < node_count; start++) {
        uint32_t last = start;
        while (targets[last] == NO_INDEX) {
            targets[last] = ON_THIS_CHAIN;
            if (next[last] != NO_INDEX)
                last = next[last];
        }

        /* The chain has met itself, at a node that works or in a cycle, or else an earlier one. */
        uint32_t end = targets[last] == ON_THIS_CHAIN ? last : targets[last];
        for (uint32_t node = start; node != NO_INDEX && targets[node] == ON_THIS_CHAIN;
             node = next[node])
            targets[node] = end;
    }
    return targets;
}
