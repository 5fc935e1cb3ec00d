/* Joins a block, the head, with the one that it branches to, the tail. The head keeps its label,
 * and takes over the tail's part as a merge block or a continue target. */
#pragma once

#include "spirv/transform/editor.h"

/* Why the two must stay apart, or NULL. Overlooks headers that are not structurally reachable. */
const char *spirv_join_obstacle(spirv_editor *editor, const spirv_block *head);

/* Gives the tail's id, by which the phis of the head's new successors still know it. Of the
 * structure, the roles and the counts of predecessors stay true, so more joins may follow. */
spirv_id spirv_join(spirv_editor *editor, spirv_block *head);
