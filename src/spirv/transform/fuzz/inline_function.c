/* inline-function CALL FRESH: replaces the call with a copy of its callee, which stays.
 *
 * A return becomes a jump to the code after the call. In a shader that would be no structured exit,
 * unless it is the only return and lies in no construct. So otherwise the copy goes into a loop
 * that never turns, and returns become breaks; no break can leave two loops, though. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/operands.h"
#include "spirv/transform/calls.h"
#include "spirv/transform/types.h"

enum { TAIL, LOOP, CONTINUE, FIRST_COPY };
enum { MOST_RESULTS = 4096 }; /* or repeated inlining would grow a module exponentially */

typedef struct callee_shape {
    uint32_t result_count;
    uint32_t return_count; /* of those that are reachable, as in the next two */
    uint32_t deepest;
    bool has_nested_return;
    bool has_return_in_loop;
    bool has_other_end; /* a block that leads nowhere, and is no such return */
    bool is_unusual;
} callee_shape;

static const spirv_function *callee_of(const fuzz_subject *subject, const spirv_instruction *call)
{
    return spirv_function_of(subject->module, call->operands[0]);
}

/* Debug information describes the original alone. */
static bool is_copied(const spirv_module *module, const spirv_instruction *instruction)
{
    const char *set = spirv_set_of(module, instruction);
    return !set || !spirv_set_is_debug_info(set);
}

static callee_shape shape_of(fuzz_subject *subject, const spirv_function *callee)
{
    const spirv_structure *structure = spirv_structure_of(subject->editor, callee);
    callee_shape shape = {.deepest = structure->deepest};
    for_each_in_list (each, &callee->header)
        shape.is_unusual |= each->opcode == SpvOpFunctionParameter &&
                            spirv_is_marked(subject->editor, each->result);
    for_each_block (block, callee) {
        for_each_in_list (each, &block->body) {
            shape.result_count += each->result != 0;
            shape.is_unusual |= each->opcode == SpvOpUntypedVariableKHR;
        }
        if (!spirv_is_return(spirv_terminator(block)) || !spirv_is_live(structure, block)) {
            shape.has_other_end |=
                adjacency_count(structure->branches.flow.successors, block->index) == 0;
            continue;
        }
        shape.return_count++;
        shape.has_nested_return |= structure->nestings[block->index].header != NO_INDEX;
        shape.has_return_in_loop |= structure->nestings[block->index].loop != NO_INDEX;
    }
    return shape;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_instruction *call = spirv_draw(subject, random, spirv_is_call);
    if (!call || !callee_of(subject, call))
        return false;
    spirv_propose(subject, operands, call->result);
    spirv_propose_fresh(subject, operands,
                        FIRST_COPY + shape_of(subject, callee_of(subject, call)).result_count);
    return true;
}

static bool has_decoration_groups(const spirv_module *module)
{
    for_each_in_list (note, &module->sections[SPIRV_ANNOTATIONS])
        if (note->opcode == SpvOpGroupDecorate)
            return true;
    return false;
}

static const char *shape_obstacle(fuzz_subject *subject, const spirv_instruction *call,
                                  const callee_shape *shape)
{
    const spirv_block *block = call->list->block;
    bool is_void = spirv_definition_as(subject->module, call->type, SpvOpTypeVoid);
    if (shape->result_count > MOST_RESULTS)
        return "the callee is too large";
    if (shape->is_unusual || has_decoration_groups(subject->module))
        return "a parameter is decorated, a variable is untyped, or decorations come in groups";
    if (shape->return_count == 0)
        return "the callee never returns";
    if (!is_void && shape->return_count > 1 && !spirv_is_plain_type(subject->editor, call->type))
        return "the result cannot pass through a phi";
    if (!subject->editor->is_structured)
        return NULL;
    if (shape->has_return_in_loop)
        return "the callee returns from a loop";
    if (shape->has_other_end &&
        spirv_structure_around(subject, block)->nestings[block->index].is_under_continue)
        return "a path of the callee would end in a continue construct";
    return spirv_nesting_obstacle(subject, block, shape->deepest + 1);
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_instruction *call =
        spirv_definition_as(subject->module, step.operands[0], SpvOpFunctionCall);
    const spirv_function *callee = call ? callee_of(subject, call) : NULL;
    if (!callee || callee == call->list->function)
        return "there is no such call of another function with a body";
    callee_shape shape = shape_of(subject, callee);
    const char *reason = spirv_liveness_obstacle(subject, call->list->block);
    if (!reason)
        reason = spirv_cut_obstacle(subject, call);
    if (!reason)
        reason = shape_obstacle(subject, call, &shape);
    return reason ? reason : spirv_fresh_obstacle(subject, step, FIRST_COPY + shape.result_count);
}

/* ---- The effect ---- */

typedef struct inlining {
    fuzz_subject *subject;
    spirv_id first_copy;
    number_map names; /* by the callee's ids: that of the copy, or of the argument */
    spirv_id tail;
    index_vector results; /* the operands of a phi */
} inlining;

static spirv_id renamed(const inlining *in, spirv_id id)
{
    spirv_id name = number_map_get(&in->names, id);
    return name == NO_INDEX ? id : name;
}

static void choose_names(inlining *in, const spirv_instruction *call, const spirv_function *callee)
{
    arena *scratch = &in->subject->editor->scratch;
    const spirv_id *argument = call->operands + 1;
    for_each_in_list (each, &callee->header)
        if (each->opcode == SpvOpFunctionParameter)
            *number_map_at(scratch, &in->names, each->result) = *argument++;
    spirv_id next = in->first_copy;
    for_each_block (block, callee)
        for_each_in_list (each, &block->body)
            if (each->result)
                *number_map_at(scratch, &in->names, each->result) = next++;
}

static spirv_instruction *copy_of(const inlining *in, const spirv_instruction *original)
{
    spirv_module *module = in->subject->module;
    spirv_instruction *copy =
        spirv_instruction_new(module, original->opcode, original->type,
                              renamed(in, original->result), original->operands, original->count);
    for_each_id (id, module, original)
        copy->operands[id - original->operands] = renamed(in, *id);
    return copy;
}

/* A variable joins the caller's, and takes its initializer anew at each call. */
static void copy_variable(const inlining *in, spirv_block *block, const spirv_instruction *original)
{
    spirv_instruction *variable = copy_of(in, original);
    spirv_insert_after(block->body.function->first->body.first, variable);
    if (variable->count > 1)
        spirv_append(&block->body, SPIRV_NEW(in->subject->module, SpvOpStore, 0, 0,
                                             variable->result, variable->operands[1]));
    variable->count = 1;
}

static void turn_into_jump(inlining *in, spirv_block *block, bool is_live)
{
    arena *scratch = &in->subject->editor->scratch;
    spirv_instruction *ending = spirv_terminator(block);
    if (is_live && ending->opcode == SpvOpReturnValue) {
        vector_push(scratch, &in->results, ending->operands[0]);
        vector_push(scratch, &in->results, block->id);
    }
    ending->opcode = is_live ? SpvOpBranch : SpvOpUnreachable;
    spirv_set_operands(in->subject->module, ending, &in->tail, is_live ? 1 : 0);
}

/* Gives the last of the copies. */
static spirv_block *copy_blocks(inlining *in, const spirv_function *callee, spirv_block *previous)
{
    spirv_module *module = in->subject->module;
    const spirv_structure *structure = spirv_structure_of(in->subject->editor, callee);
    for_each_block (block, callee) {
        previous = spirv_add_block(module, previous, renamed(in, block->id));
        for (const spirv_instruction *each = block->body.first->next; each; each = each->next) {
            if (each->opcode == SpvOpVariable)
                copy_variable(in, previous, each);
            else if (is_copied(module, each))
                spirv_append(&previous->body, copy_of(in, each));
        }
        if (spirv_is_return(spirv_terminator(block)))
            turn_into_jump(in, previous, spirv_is_live(structure, block));
    }
    return previous;
}

static void copy_decorations(const inlining *in)
{
    const spirv_module *module = in->subject->module;
    for_each_in_list (note, &module->sections[SPIRV_ANNOTATIONS]) {
        spirv_id target = note->count ? note->operands[0] : 0;
        if (renamed(in, target) == target || !spirv_definition(module, target)->list->block)
            continue;
        spirv_insert_before(note, copy_of(in, note));
        spirv_note_marks(in->subject->editor, note->previous);
    }
}

static void wrap_in_loop(spirv_module *module, spirv_block *head, spirv_block *last, spirv_id fresh)
{
    const spirv_block *entry = head->next;
    spirv_block *loop = spirv_add_block(module, head, fresh + LOOP);
    spirv_append(&loop->body,
                 SPIRV_NEW(module, SpvOpLoopMerge, 0, 0, fresh + TAIL, fresh + CONTINUE, 0));
    spirv_end_with_jump(module, loop, entry);
    spirv_end_with_jump(module, spirv_add_block(module, last, fresh + CONTINUE), loop);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_module *module = subject->module;
    spirv_instruction *call = spirv_definition(module, step.operands[0]);
    const spirv_function *callee = callee_of(subject, call);
    callee_shape shape = shape_of(subject, callee);
    spirv_id fresh = spirv_step_fresh(step);
    spirv_block *head = call->list->block;
    spirv_cut(subject, call, fresh + TAIL);

    inlining in = {.subject = subject, .first_copy = fresh + FIRST_COPY, .tail = fresh + TAIL};
    choose_names(&in, call, callee);
    spirv_block *last = copy_blocks(&in, callee, head);
    copy_decorations(&in);
    if (subject->editor->is_structured && (shape.return_count > 1 || shape.has_nested_return))
        wrap_in_loop(module, head, last, fresh);
    spirv_terminator(head)->operands[0] = head->next->id;

    if (in.results.count == 0) {
        spirv_delete(module, call);
        spirv_drop_orphans(module);
        return;
    }
    call->opcode = shape.return_count > 1 ? SpvOpPhi : SpvOpCopyObject;
    spirv_set_operands(module, call, in.results.items,
                       shape.return_count > 1 ? in.results.count : 1);
}

const transformation spirv_step_inline_function = {
    .name = "inline-function",
    .operand_count = 2,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
