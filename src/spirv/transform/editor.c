#include "spirv/transform/editor.h"

#include "spirv/transform/collective.h"
#include "spirv/transform/strays.h"

static void close_editor(spirv_editor *editor, jmp_buf *outer)
{
    arena_free(&editor->scratch);
    arena_free(&editor->analysis);
    editor->module->memory->on_exhausted = outer;
}

weft_error *spirv_with_editor(spirv_module *module, spirv_edit *work, void *context)
{
    weft_error *refusal = spirv_refuse_strays(module);
    if (refusal)
        return refusal;

    jmp_buf exhausted;
    jmp_buf *outer = module->memory->on_exhausted;
    spirv_editor *editor = arena_array(module->memory, spirv_editor, 1);
    *editor = (spirv_editor){.module = module,
                             .is_structured = spirv_declares(module, SpvCapabilityShader),
                             .has_collectives = spirv_has_collectives(module),
                             .scratch.on_exhausted = &exhausted,
                             .analysis.on_exhausted = &exhausted};
    module->memory->on_exhausted = &exhausted;
    if (setjmp(exhausted)) {
        close_editor(editor, outer);
        arena_exhausted(module->memory);
    }
    for_each_in_list (note, &module->sections[SPIRV_ANNOTATIONS])
        spirv_note_marks(editor, note);
    weft_error *error = work(editor, context);
    close_editor(editor, outer);
    return error;
}

const spirv_structure *spirv_structure_of(spirv_editor *editor, const spirv_function *function)
{
    if (editor->analyzed != function) {
        arena_reset(&editor->analysis);
        editor->structure = spirv_structure_new(&editor->analysis, editor->module, function);
        editor->analyzed = function;
    }
    return &editor->structure;
}

/* ---- Phis and branches ---- */

spirv_instruction *spirv_next_phi(const spirv_instruction *previous)
{
    spirv_instruction *next = previous->next;
    while (next && (spirv_is_line(next) || next->opcode == SpvOpExtInst))
        next = next->next;
    return next && next->opcode == SpvOpPhi ? next : NULL;
}

void spirv_add_operand(spirv_module *module, spirv_instruction *instruction, uint32_t operand)
{
    uint32_t *operands = arena_array(module->memory, uint32_t, instruction->count + 1U);
    memcpy(operands, instruction->operands, instruction->count * sizeof *operands);
    operands[instruction->count++] = operand;
    instruction->operands = operands;
}

void spirv_add_incoming(spirv_module *module, spirv_instruction *phi, spirv_id value,
                        spirv_id parent)
{
    spirv_add_operand(module, phi, value);
    spirv_add_operand(module, phi, parent);
}

void spirv_succeed(spirv_editor *editor, const spirv_block *block, spirv_id former)
{
    arena_reset(&editor->scratch);
    bitset is_told = bitset_new(&editor->scratch, editor->module->definitions.count);
    spirv_targets targets = spirv_targets_of(editor->module, spirv_terminator(block));
    for (uint32_t i = 0; i < targets.count; i++) {
        spirv_id target = targets.first[i * targets.stride];
        if (!bitset_insert(is_told, target))
            continue;
        for_each_phi (phi, spirv_block_of(editor->module, target))
            for (uint32_t parent = 1; parent < phi->count; parent += 2)
                if (phi->operands[parent] == former)
                    phi->operands[parent] = block->id;
    }
}

void spirv_branch_only_to(spirv_module *module, spirv_block *block, spirv_id target)
{
    if (spirv_heads(block, SpvOpSelectionMerge))
        spirv_delete(module, spirv_merge(block));
    spirv_instruction *terminator = spirv_terminator(block);
    terminator->opcode = SpvOpBranch;
    spirv_set_operands(module, terminator, &target, 1);
}

/* ---- Names and decorations ---- */

bitset spirv_decorated_ids(arena *memory, const spirv_module *module)
{
    bitset decorated = bitset_new(memory, module->bound);
    for_each_in_list (note, &module->sections[SPIRV_ANNOTATIONS])
        for (uint32_t i = spirv_first_target(note); i < spirv_end_of_targets(note); i++)
            bitset_add(decorated, note->operands[i]);
    return decorated;
}

bool spirv_is_hint(const spirv_instruction *note)
{
    if (note->opcode != SpvOpDecorate && note->opcode != SpvOpMemberDecorate)
        return false;
    switch (note->operands[note->opcode == SpvOpDecorate ? 1 : 2]) {
    case SpvDecorationRelaxedPrecision:
    case SpvDecorationNoContraction:
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
    case SpvDecorationFPFastMathMode:
    case SpvDecorationSpecId:
        return true;
    default:
        return false;
    }
}

void spirv_note_marks(spirv_editor *editor, const spirv_instruction *note)
{
    if (spirv_is_hint(note))
        return;
    bool has_pairs = note->opcode == SpvOpGroupMemberDecorate;
    uint32_t end = has_pairs ? note->count : spirv_end_of_targets(note);
    for (uint32_t i = has_pairs ? 1 : spirv_first_target(note); i < end; i += has_pairs ? 2 : 1)
        *number_map_at(editor->module->memory, &editor->marked, note->operands[i]) = 0;
}

static void drop_orphans_of(spirv_module *module, spirv_section section)
{
    for_each_in_list (note, &module->sections[section]) {
        uint32_t end = spirv_end_of_targets(note);
        uint32_t kept = spirv_first_target(note);
        for (uint32_t i = kept; i < end; i++)
            if (spirv_definition(module, note->operands[i]))
                note->operands[kept++] = note->operands[i];
        if (kept < end && kept == spirv_first_target(note))
            spirv_delete(module, note);
        else if (kept < end)
            note->count = (uint16_t)kept;
    }
}

void spirv_drop_orphans(spirv_module *module)
{
    drop_orphans_of(module, SPIRV_NAMES);
    drop_orphans_of(module, SPIRV_ANNOTATIONS);
}
