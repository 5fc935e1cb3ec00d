/* What add-dead-break and add-dead-continue share. Their operands are BLOCK TARGET WITNESS FRESH:
 * the block's OpBranch gains a second arm, to the target, that is never taken. */
#pragma once

#include "spirv/transform/fuzz/values.h"

/* Gives the target for a branch of this nesting, or 0. */
typedef spirv_id spirv_target_chooser(const spirv_structure *structure, spirv_nesting nesting,
                                      random_source *random);

bool spirv_propose_dead_edge(fuzz_subject *subject, random_source *random,
                             spirv_target_chooser *choose, index_vector *operands);

/* Why the structure forbids the edge, or NULL. */
typedef const char *spirv_target_rule(const spirv_structure *structure, const spirv_block *source,
                                      const spirv_block *target);

const char *spirv_dead_edge_obstacle(fuzz_subject *subject, fuzz_step step,
                                     spirv_target_rule *rule);
void spirv_add_dead_edge(fuzz_subject *subject, fuzz_step step);
