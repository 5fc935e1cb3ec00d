/* Joins each block with the chain of blocks that only it leads to. Dominators come first in a
 * function, so no instruction moves twice. */
#include "spirv/transform/join.h"
#include "spirv/transform/opt/passes.h"

bool spirv_merge_blocks(spirv_optimizer *optimizer)
{
    bool has_joined = false;
    for (spirv_block *head = optimizer->function->first; head; head = head->next) {
        while (!spirv_join_obstacle(optimizer->editor, head)) {
            optimizer->replacements[spirv_join(optimizer->editor, head)] = head->id;
            has_joined = true;
        }
    }
    if (has_joined)
        spirv_replace_parents(optimizer);
    return has_joined;
}
