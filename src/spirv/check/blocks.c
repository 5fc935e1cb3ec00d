/* The rules for blocks that hold in every module, structured or not. */

#include "spirv/check/checker.h"

static const spirv_block *require_label(spirv_checker *checker, const spirv_instruction *use,
                                        spirv_id id)
{
    const spirv_block *block = spirv_block_of(checker->module, id);
    if (!block || block->body.function != checker->function)
        reject(checker, use, "%s names %s, which is no block of function %s",
               spirv_opcode_name(use->opcode), NAME(id),
               NAME(checker->function->header.first->result));
    return block;
}

static void check_targets(spirv_checker *checker, const spirv_block *block)
{
    const spirv_instruction *terminator = spirv_terminator(block);
    spirv_targets targets = spirv_targets_of(checker->module, terminator);
    for (uint32_t i = 0; i < targets.count; i++) {
        spirv_id target = targets.first[i * targets.stride];
        if (require_label(checker, terminator, target) == checker->function->first)
            reject(checker, terminator, "block %s branches to the entry block, %s", NAME(block->id),
                   NAME(target));
    }
}

static void check_merge(spirv_checker *checker, const spirv_instruction *merge)
{
    bool is_loop = merge->opcode == SpvOpLoopMerge;
    if (merge->next->opcode != SpvOpBranchConditional &&
        merge->next->opcode != (is_loop ? SpvOpBranch : SpvOpSwitch))
        reject(checker, merge, "%s must stand right before the block's OpBranchConditional or %s",
               spirv_opcode_name(merge->opcode), is_loop ? "OpBranch" : "OpSwitch");

    const spirv_block *block = require_label(checker, merge, merge->operands[0]);
    if (!is_loop)
        return;
    if (block == merge->list->block)
        reject(checker, merge, "loop header %s is its own merge block", NAME(block->id));
    if (block == require_label(checker, merge, merge->operands[1]))
        reject(checker, merge, "block %s is both the merge block and the continue target",
               NAME(block->id));
}

/* Lines, and the older sets of debug information, may stand among phis and variables. */
static bool is_transparent(const spirv_checker *checker, const spirv_instruction *instruction)
{
    const char *set = spirv_set_of(checker->module, instruction);
    return spirv_is_line(instruction) ||
           (set && spirv_set_is_debug_info(set) && !spirv_set_is_non_semantic(set));
}

static void check_variable(spirv_checker *checker, const spirv_instruction *variable,
                           bool opens_function)
{
    if (variable->operands[0] != SpvStorageClassFunction)
        reject(checker, variable,
               "variable %s is in a function, but not of the Function storage class",
               NAME(variable->result));
    if (!opens_function)
        reject(checker, variable, "variable %s must stand at the start of the entry block",
               NAME(variable->result));
}

static void check_instructions(spirv_checker *checker, const spirv_block *block)
{
    bool is_entry = !block->previous, is_opening = true;
    for (const spirv_instruction *each = block->body.first->next; each; each = each->next) {
        if (each->opcode == SpvOpPhi) {
            if (is_entry || !is_opening)
                reject(checker, each,
                       "phi %s must stand at the start of a block other than the entry",
                       NAME(each->result));
        } else if (spirv_is_variable(each)) {
            check_variable(checker, each, is_entry && is_opening);
        } else if (each->opcode == SpvOpSelectionMerge || each->opcode == SpvOpLoopMerge) {
            check_merge(checker, each);
        } else {
            is_opening = is_opening && is_transparent(checker, each);
        }
    }
}

static void check_merges_differ(spirv_checker *checker)
{
    spirv_id *header_of = arena_zeroed(&checker->memory, spirv_id, checker->function->block_count);
    for_each_block (block, checker->function) {
        const spirv_instruction *merge = spirv_merge(block);
        if (!merge)
            continue;
        spirv_id *header = &header_of[spirv_node_of(checker->module, merge->operands[0])];
        if (*header)
            reject(checker, merge, "block %s is already the merge of %s", NAME(merge->operands[0]),
                   NAME(*header));
        *header = block->id;
    }
}

void spirv_check_block_forms(spirv_checker *checker)
{
    uint32_t count = 0;
    for_each_block (block, checker->function) {
        block->index = count++;
        check_instructions(checker, block);
        check_targets(checker, block);
    }
    check_merges_differ(checker);
}

void spirv_check_block_order(spirv_checker *checker)
{
    const spirv_cfg *cfg = &checker->cfg;
    for (uint32_t node = 0; node < cfg->flow.node_count; node++) {
        uint32_t dominator = cfg->dominators.parent[node];
        if (dominator != NO_INDEX && dominator > node)
            reject(checker, cfg->blocks[node]->body.first,
                   "block %s comes before its dominator, %s", NAME(cfg->blocks[node]->id),
                   NAME(cfg->blocks[dominator]->id));
    }
}

/* `awaited` marks each predecessor with the phi that is yet to name it. */
static void check_parents(spirv_checker *checker, const spirv_instruction *phi, spirv_id *awaited)
{
    const spirv_block *block = phi->list->block;
    for_each_neighbour (predecessor, checker->cfg.flow.predecessors, block->index)
        awaited[predecessor] = phi->result;
    for (uint32_t i = 1; i < phi->count; i += 2) {
        spirv_id *mark = &awaited[require_label(checker, phi, phi->operands[i])->index];
        if (*mark == ~phi->result)
            reject(checker, phi, "phi %s names its parent %s twice", NAME(phi->result),
                   NAME(phi->operands[i]));
        if (*mark != phi->result)
            reject(checker, phi, "phi %s names %s, which is no predecessor of block %s",
                   NAME(phi->result), NAME(phi->operands[i]), NAME(block->id));
        *mark = ~phi->result;
    }
    for_each_neighbour (predecessor, checker->cfg.flow.predecessors, block->index) {
        if (awaited[predecessor] == phi->result)
            reject(checker, phi, "phi %s has no value for the predecessor %s", NAME(phi->result),
                   NAME(checker->cfg.blocks[predecessor]->id));
    }
}

void spirv_check_phi_parents(spirv_checker *checker)
{
    spirv_id *awaited = arena_zeroed(&checker->memory, spirv_id, checker->function->block_count);
    for_each_block (block, checker->function) {
        for (const spirv_instruction *each = block->body.first->next;
             each->opcode == SpvOpPhi || is_transparent(checker, each); each = each->next) {
            if (each->opcode == SpvOpPhi)
                check_parents(checker, each, awaited);
        }
    }
}
