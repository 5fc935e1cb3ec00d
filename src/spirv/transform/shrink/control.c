/* Passes on control flow. Most of them only redirect branches, and leave the rest to a repair: a
 * use that its definition no longer dominates gets a null, and the optimizer tidies the function.
 */
#include "spirv/operands.h"
#include "spirv/transform/join.h"
#include "spirv/transform/opt/passes.h"
#include "spirv/transform/shrink/passes.h"

/* Says whether it has changed the function. */
typedef bool function_edit(spirv_reducer *reducer, spirv_optimizer *optimizer);

/* ---- Repair ---- */

static void cut_stray_uses(spirv_reducer *reducer, const spirv_structure *structure,
                           spirv_instruction *user)
{
    spirv_module *module = reducer->module;
    for_each_id (id, module, user) {
        const spirv_instruction *value = spirv_definition(module, *id);
        if (!value->list->block || value->opcode == SpvOpLabel)
            continue;
        const spirv_block *place =
            user->opcode == SpvOpPhi ? spirv_block_of(module, id[1]) : user->list->block;
        if (!spirv_is_live(structure, place) ||
            spirv_dominates(structure, value->list->block, place))
            continue;
        if (!spirv_has_null(reducer->editor, value->type)) {
            spirv_remove(reducer, user, 0);
            return;
        }
        *id = spirv_null_of(reducer, value->type);
    }
}

static void end_with_return(spirv_reducer *reducer, const spirv_block *block)
{
    spirv_module *module = reducer->module;
    spirv_instruction *ending = spirv_terminator(block);
    spirv_id type = block->body.function->header.first->type;
    if (spirv_definition_as(module, type, SpvOpTypeVoid)) {
        ending->opcode = SpvOpReturn;
    } else if (spirv_has_null(reducer->editor, type)) {
        ending->opcode = SpvOpReturnValue;
        spirv_add_operand(module, ending, spirv_null_of(reducer, type));
    }
}

/* To reach an OpUnreachable is undefined, so a block that has just come to life returns. */
static void repair(spirv_reducer *reducer, const spirv_function *function, bitset was_live)
{
    spirv_forget_structure(reducer->editor);
    const spirv_structure *structure = spirv_structure_of(reducer->editor, function);
    for_each_block (block, function) {
        if (spirv_ends_in(block, SpvOpUnreachable) && spirv_is_live(structure, block) &&
            !bitset_has(was_live, block->id))
            end_with_return(reducer, block);
        for_each_in_list (user, &block->body)
            cut_stray_uses(reducer, structure, user);
    }
}

/* Every phi is kept, since the fault may need one that chooses nothing. */
static spirv_optimizer optimizer_for(const spirv_reducer *reducer)
{
    spirv_module *module = reducer->module;
    return (spirv_optimizer){.editor = reducer->editor,
                             .module = module,
                             .keeps_phis = true,
                             .taken_arms = arena_zeroed(module->memory, spirv_id, module->bound)};
}

static void edit_functions(spirv_reducer *reducer, function_edit *edit)
{
    spirv_module *module = reducer->module;
    spirv_optimizer optimizer = optimizer_for(reducer);
    bitset was_live = bitset_new(module->memory, module->bound);
    VECTOR(spirv_function *) changed = {0};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        optimizer.function = module->functions.items[i];
        for_each_block (block, optimizer.function)
            if (spirv_is_live(spirv_structure_of(reducer->editor, optimizer.function), block))
                bitset_add(was_live, block->id);
        if (optimizer.function->first && edit(reducer, &optimizer)) {
            repair(reducer, optimizer.function, was_live);
            vector_push(module->memory, &changed, optimizer.function);
        }
    }
    spirv_finish_removals(reducer);
    for (uint32_t i = 0; i < changed.count; i++) {
        optimizer.function = changed.items[i];
        spirv_tidy(&optimizer);
    }
}

/* Each phi of the target takes itself on the new edge, which the repair will turn into a null. */
static void note_edge(spirv_module *module, const spirv_block *source, spirv_id target)
{
    for_each_phi (phi, spirv_block_of(module, target)) {
        bool is_known = false;
        for (uint32_t parent = 1; parent < phi->count; parent += 2)
            is_known |= phi->operands[parent] == source->id;
        if (!is_known)
            spirv_add_incoming(module, phi, phi->result, source->id);
    }
}

/* ---- Whole constructs ---- */

static bool skip_constructs(spirv_reducer *reducer, spirv_optimizer *optimizer)
{
    bool has_changed = false;
    for_each_block (block, optimizer->function) {
        if (!spirv_merge(block) || !spirv_cuts_next(reducer))
            continue;
        spirv_id merge = spirv_merge(block)->operands[0];
        spirv_delete(reducer->module, spirv_merge(block));
        spirv_branch_only_to(reducer->module, block, merge);
        note_edge(reducer->module, block, merge);
        has_changed = true;
    }
    return has_changed;
}

/* Sends a header straight to its merge block. */
void spirv_skip_constructs(spirv_reducer *reducer)
{
    edit_functions(reducer, skip_constructs);
}

/* Where a branch to `target` goes once the construct of `header` is gone: a back edge leaves the
 * loop, and a break or a continue from a nested selection leaves only that. */
static spirv_id without_construct(const spirv_structure *structure, const spirv_block *block,
                                  uint32_t header, spirv_id target)
{
    const spirv_block *opening = structure->branches.blocks[header];
    const spirv_instruction *merge = spirv_merge(opening);
    if (target == opening->id)
        return merge->operands[0];
    uint32_t innermost = spirv_nesting_at_exit(structure, block->index).header;
    bool is_exit = target == merge->operands[0] ||
                   (merge->opcode == SpvOpLoopMerge && target == merge->operands[1]);
    return is_exit && innermost != header
               ? spirv_merge(structure->branches.blocks[innermost])->operands[0]
               : target;
}

static void redirect(spirv_module *module, const spirv_structure *structure, spirv_block *block,
                     uint32_t header)
{
    spirv_targets targets = spirv_targets_of(module, spirv_terminator(block));
    for (uint32_t i = 0; i < targets.count; i++) {
        spirv_id *target = &targets.first[i * targets.stride];
        *target = without_construct(structure, block, header, *target);
        note_edge(module, block, *target);
    }
}

/* A conditional branch at a dissolved construct's own level has no merge instruction any more, so
 * it takes the arm that stays inside. */
static spirv_id inner_arm(const spirv_instruction *merge, const spirv_instruction *branch)
{
    if (branch->opcode != SpvOpBranchConditional)
        return branch->operands[branch->opcode == SpvOpSwitch];
    bool is_first_out =
        branch->operands[1] == merge->operands[0] ||
        (merge->opcode == SpvOpLoopMerge && branch->operands[1] == merge->operands[1] &&
         branch->operands[2] != merge->operands[0]);
    return branch->operands[is_first_out ? 2 : 1];
}

static void leave_construct(spirv_module *module, const spirv_structure *structure,
                            spirv_block *block, bitset is_dissolved)
{
    spirv_nesting nesting = spirv_nesting_at_exit(structure, block->index);
    if (nesting.loop != NO_INDEX && bitset_has(is_dissolved, nesting.loop))
        redirect(module, structure, block, nesting.loop);
    if (nesting.breakable != nesting.loop && bitset_has(is_dissolved, nesting.breakable))
        redirect(module, structure, block, nesting.breakable);
}

static bool is_dissolvable(const spirv_block *block)
{
    return spirv_heads(block, SpvOpLoopMerge) ||
           (spirv_merge(block) && spirv_ends_in(block, SpvOpSwitch));
}

static bool dissolve_constructs(spirv_reducer *reducer, spirv_optimizer *optimizer)
{
    spirv_module *module = reducer->module;
    const spirv_structure *structure = spirv_structure_of(reducer->editor, optimizer->function);
    bitset is_dissolved = bitset_new(module->memory, optimizer->function->block_count);
    bool has_changed = false;
    for_each_block (block, optimizer->function)
        if (is_dissolvable(block) && spirv_is_live(structure, block) && spirv_cuts_next(reducer))
            has_changed |= bitset_insert(is_dissolved, block->index);
    if (!has_changed)
        return false;

    for_each_block (block, optimizer->function)
        leave_construct(module, structure, block, is_dissolved);
    spirv_id *only_targets =
        arena_zeroed(module->memory, spirv_id, optimizer->function->block_count);
    for_each_block (block, optimizer->function) {
        const spirv_instruction *branch = spirv_terminator(block);
        uint32_t header = spirv_nesting_at_exit(structure, block->index).header;
        if (spirv_targets_of(module, branch).count == 0 || header == NO_INDEX)
            continue;
        if (bitset_has(is_dissolved, header))
            only_targets[block->index] =
                inner_arm(spirv_merge(structure->branches.blocks[header]), branch);
        else if (branch->opcode == SpvOpBranchConditional &&
                 branch->operands[1] == branch->operands[2])
            only_targets[block->index] = branch->operands[1];
    }
    for_each_block (block, optimizer->function) {
        if (bitset_has(is_dissolved, block->index))
            spirv_delete(module, spirv_merge(block));
        if (only_targets[block->index])
            spirv_branch_only_to(module, block, only_targets[block->index]);
    }
    return true;
}

/* Leaves a loop's body, to run once, or a switch's default case. */
void spirv_dissolve_constructs(spirv_reducer *reducer)
{
    edit_functions(reducer, dissolve_constructs);
}

/* ---- Branches ---- */

/* Of several arms of one branch in the cut, the first is taken. */
static bool take_arms(spirv_reducer *reducer, spirv_optimizer *optimizer)
{
    bool has_chosen = false;
    for_each_block (block, optimizer->function) {
        spirv_targets targets = spirv_targets_of(reducer->module, spirv_terminator(block));
        for (uint32_t i = 0; i < targets.count && !spirv_ends_in(block, SpvOpBranch); i++) {
            if (spirv_cuts_next(reducer) && !optimizer->taken_arms[block->id]) {
                optimizer->taken_arms[block->id] = targets.first[i * targets.stride];
                has_chosen = true;
            }
        }
    }
    if (!has_chosen)
        return false;
    spirv_tidy(optimizer);
    return spirv_fold_branches(optimizer);
}

void spirv_take_arms(spirv_reducer *reducer)
{
    edit_functions(reducer, take_arms);
}

static bool remove_cases(spirv_reducer *reducer, spirv_optimizer *optimizer)
{
    bool has_changed = false;
    for_each_block (block, optimizer->function) {
        spirv_instruction *branch = spirv_terminator(block);
        if (branch->opcode != SpvOpSwitch)
            continue;
        uint32_t stride = spirv_targets_of(reducer->module, branch).stride;
        uint32_t kept = 2;
        for (uint32_t at = kept; at < branch->count; at += stride) {
            memmove(branch->operands + kept, branch->operands + at, stride * sizeof(uint32_t));
            kept += spirv_cuts_next(reducer) ? 0 : stride;
        }
        has_changed |= kept < branch->count;
        branch->count = (uint16_t)kept;
    }
    return has_changed;
}

void spirv_remove_cases(spirv_reducer *reducer)
{
    edit_functions(reducer, remove_cases);
}

/* ---- Blocks ---- */

static bool choose_function(spirv_reducer *reducer, spirv_optimizer *optimizer)
{
    (void)optimizer;
    return spirv_cuts_next(reducer);
}

/* Tidies a function as it is, which removes its unreachable blocks. */
void spirv_remove_dead_code(spirv_reducer *reducer)
{
    edit_functions(reducer, choose_function);
}

static void join_blocks(spirv_reducer *reducer, const spirv_function *function, bitset is_chosen)
{
    spirv_editor *editor = reducer->editor;
    for_each_block (head, function)
        if (!spirv_join_obstacle(editor, head) && spirv_cuts_next(reducer))
            bitset_add(is_chosen, spirv_terminator(head)->operands[0]);
    for (spirv_block *head = function->first; head; head = head->next)
        while (!spirv_join_obstacle(editor, head) &&
               bitset_has(is_chosen, spirv_terminator(head)->operands[0]))
            spirv_succeed(editor, head, spirv_join(editor, head));
}

void spirv_join_blocks(spirv_reducer *reducer)
{
    spirv_module *module = reducer->module;
    bitset is_chosen = bitset_new(module->memory, module->bound);
    reducer->editor->has_collectives = false; /* what the module computes need not stay */
    for (uint32_t i = 0; i < module->functions.count; i++)
        join_blocks(reducer, module->functions.items[i], is_chosen);
}
