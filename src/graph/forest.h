/* Numbers a forest so that each subtree is a range, which makes ancestry one comparison. */
#pragma once

#include "base/common.h"

/* `nodes` lists parents before their children, and a root's parent is NO_INDEX. The other arrays
 * are by node. `size` must be zero for the listed nodes; the entries of others are left alone. */
static inline void number_forest(const uint32_t *nodes, uint32_t count, const uint32_t *parent,
                                 uint32_t *enter, uint32_t *size)
{
    /* First each node learns how far before the end of its parent's range its own starts. */
    uint32_t total = 0;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t node = nodes[i];
        uint32_t *around = parent[node] == NO_INDEX ? &total : &size[parent[node]];
        *around += ++size[node];
        enter[node] = *around;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = nodes[i];
        uint32_t above = parent[node];
        enter[node] = (above == NO_INDEX ? total : enter[above] + size[above]) - enter[node];
    }
}
