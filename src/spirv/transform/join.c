#include "spirv/transform/join.h"

#include "spirv/transform/collective.h"

static spirv_block *tail_of(const spirv_editor *editor, const spirv_block *head)
{
    return spirv_block_of(editor->module, spirv_terminator(head)->operands[0]);
}

static const char *loop_header_obstacle(const spirv_block *head, const spirv_block *tail)
{
    if (spirv_merge(tail))
        return "both blocks are headers";
    if (!spirv_ends_in(tail, SpvOpBranch) && !spirv_ends_in(tail, SpvOpBranchConditional))
        return "a loop header must end in a branch";
    const spirv_instruction *loop = spirv_merge(head);
    if (loop->operands[0] == tail->id)
        return "a loop header cannot be its own merge block";
    const spirv_instruction *branch = spirv_terminator(tail);
    bool goes_back = branch->opcode == SpvOpBranch
                         ? branch->operands[0] == head->id
                         : branch->operands[1] == head->id || branch->operands[2] == head->id;
    if (loop->operands[1] == tail->id && !goes_back)
        return "only a loop of one block can be its own continue target";
    return NULL;
}

/* The head's code would leave its construct. Invocations that break from a loop in different
 * iterations, or from a switch with different selectors, would then run it together. */
static bool would_regroup(const spirv_editor *editor, const spirv_block *head,
                          const spirv_role *tail_role)
{
    const spirv_structure *structure = &editor->structure;
    spirv_nesting nesting = structure->nestings[head->index];
    bool leaves_loop = tail_role->merges && tail_role->merges->opcode == SpvOpLoopMerge;
    return editor->has_collectives && (leaves_loop || nesting.breakable != nesting.loop) &&
           spirv_may_be_collective_from(editor->module, head->body.first);
}

static const char *role_obstacle(const spirv_editor *editor, const spirv_block *head,
                                 const spirv_block *tail)
{
    const spirv_structure *structure = &editor->structure;
    const spirv_role *head_role = &structure->roles[head->index];
    const spirv_role *tail_role = &structure->roles[tail->index];
    if (!editor->is_structured)
        return "its successor is a merge block or a continue target in a kernel";
    if (spirv_is_join(structure, head->index))
        return "each block is a merge block or a continue target";
    if (head_role->is_case_of && head_role->is_case_of != tail_role->merges)
        return "a case cannot be another construct's merge block or continue target";
    if (would_regroup(editor, head, tail_role))
        return "other invocations would reach a collective operation together";
    return NULL;
}

const char *spirv_join_obstacle(spirv_editor *editor, const spirv_block *head)
{
    if (!spirv_ends_in(head, SpvOpBranch))
        return "the block does not end in OpBranch";
    const spirv_structure *structure = spirv_structure_of(editor, head->body.function);
    const spirv_block *tail = tail_of(editor, head);
    if (!spirv_is_live(structure, head))
        return "the block is unreachable";
    if (spirv_predecessor_count(structure, tail->index) > 1)
        return "its successor has another predecessor";
    if (!editor->is_structured && spirv_merge(tail) && spirv_is_join(structure, head->index))
        return "a header in a kernel might become its own merge block";
    if (spirv_heads(tail, SpvOpLoopMerge) && spirv_merge(tail)->operands[1] == tail->id)
        return "its successor is its own continue target"; /* of a kernel's loop that never turns */
    const char *obstacle = spirv_merge(head) ? loop_header_obstacle(head, tail) : NULL;
    if (!obstacle && spirv_is_join(structure, tail->index))
        return role_obstacle(editor, head, tail);
    return obstacle;
}

static void inherit_role(spirv_role *roles, const spirv_block *head, const spirv_block *tail)
{
    spirv_role role = roles[tail->index];
    if (role.merges)
        role.merges->operands[0] = head->id;
    if (role.continues)
        role.continues->operands[1] = head->id;
    if (role.merges || role.continues)
        roles[head->index] = role;
}

spirv_id spirv_join(spirv_editor *editor, spirv_block *head)
{
    spirv_block *tail = tail_of(editor, head);
    inherit_role(editor->structure.roles, head, tail);

    spirv_instruction *loop = spirv_merge(head);
    spirv_delete(editor->module, spirv_terminator(head));
    for_each_in_list (instruction, &tail->leading)
        spirv_append(&head->body, instruction);
    for_each_in_list (instruction, &tail->body) {
        if (instruction->opcode == SpvOpPhi) {
            instruction->opcode = SpvOpCopyObject;
            instruction->count = 1;
        }
        if (instruction->opcode != SpvOpLabel)
            spirv_append(&head->body, instruction);
    }
    if (loop)
        spirv_insert_before(spirv_terminator(head), loop);
    spirv_block_delete(editor->module, tail);
    return tail->id;
}
