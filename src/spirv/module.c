/* Queries and edits of a module. */

#include "spirv/module.h"

static void visit_list(const spirv_list *list, spirv_visitor *visit, void *context)
{
    for_each_in_list (instruction, list)
        visit(context, instruction);
}

void spirv_visit(const spirv_module *module, spirv_visitor *visit, void *context)
{
    for (spirv_section section = 0; section < SPIRV_SECTION_COUNT; section++)
        visit_list(&module->sections[section], visit, context);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const spirv_function *function = module->functions.items[i];
        visit_list(&function->header, visit, context);
        for_each_block (block, function) {
            visit_list(&block->leading, visit, context);
            visit_list(&block->body, visit, context);
        }
        visit_list(&function->footer, visit, context);
    }
    visit_list(&module->graphs, visit, context);
}

spirv_targets spirv_targets_of(const spirv_module *module, const spirv_instruction *terminator)
{
    switch (terminator->opcode) {
    case SpvOpBranch:
        return (spirv_targets){terminator->operands, 1, 1};
    case SpvOpBranchConditional:
        return (spirv_targets){terminator->operands + 1, 2, 1};
    case SpvOpSwitch: {
        const spirv_instruction *type = spirv_type_of(module, terminator->operands[0]);
        bool is_wide = type && type->opcode == SpvOpTypeInt && type->operands[0] > 32;
        uint32_t stride = is_wide ? 3 : 2;
        return (spirv_targets){terminator->operands + 1, 1 + (terminator->count - 2u) / stride,
                               stride};
    }
    default:
        return (spirv_targets){NULL, 0, 1};
    }
}

bool spirv_declares(const spirv_module *module, uint32_t capability)
{
    for_each_in_list (declaration, &module->sections[SPIRV_CAPABILITIES]) {
        if (spirv_capability_implies(declaration->operands[declaration->count - 1], capability))
            return true;
    }
    return false;
}

const char *spirv_set_of(const spirv_module *module, const spirv_instruction *instruction)
{
    if (instruction->opcode != SpvOpExtInst &&
        instruction->opcode != SpvOpExtInstWithForwardRefsKHR)
        return NULL;
    const spirv_instruction *import =
        spirv_definition_as(module, instruction->operands[0], SpvOpExtInstImport);
    return import ? spirv_string(import, 0) : NULL;
}

bool spirv_is_debug_info(const spirv_module *module, const spirv_instruction *instruction)
{
    const char *set = spirv_set_of(module, instruction);
    return set && (spirv_set_is_non_semantic(set) || spirv_set_is_debug_info(set));
}

void spirv_define(spirv_module *module, spirv_instruction *instruction)
{
    spirv_id id = instruction->result;
    assert(id && id < SPIRV_MOST_BOUND && !spirv_definition(module, id));
    while (module->definitions.count <= id)
        vector_push(module->memory, &module->definitions, NULL);
    module->definitions.items[id] = instruction;
    module->bound = MAX(module->bound, id + 1);
}

void spirv_set_operands(spirv_module *module, spirv_instruction *instruction,
                        const uint32_t *operands, uint32_t count)
{
    assert(1u + !!instruction->type + !!instruction->result + count <= SPIRV_MOST_WORDS);
    instruction->operands = arena_copy(module->memory, operands, count * sizeof *operands);
    instruction->count = (uint16_t)count;
}

spirv_instruction *spirv_instruction_new(spirv_module *module, uint32_t opcode, spirv_id type,
                                         spirv_id result, const uint32_t *operands, uint32_t count)
{
    spirv_instruction *instruction = arena_array(module->memory, spirv_instruction, 1);
    *instruction = (spirv_instruction){.opcode = (uint16_t)opcode, .type = type, .result = result};
    spirv_set_operands(module, instruction, operands, count);
    if (result)
        spirv_define(module, instruction);
    return instruction;
}

static void detach(spirv_instruction *instruction)
{
    spirv_list *list = instruction->list;
    if (!list)
        return;
    *(instruction->previous ? &instruction->previous->next : &list->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &list->last) = instruction->previous;
    instruction->list = NULL;
}

static void attach(spirv_list *list, spirv_instruction *previous, spirv_instruction *instruction)
{
    spirv_instruction **link = previous ? &previous->next : &list->first;
    instruction->list = list;
    instruction->previous = previous;
    instruction->next = *link;
    *(instruction->next ? &instruction->next->previous : &list->last) = instruction;
    *link = instruction;
}

void spirv_append(spirv_list *list, spirv_instruction *instruction)
{
    detach(instruction);
    attach(list, list->last, instruction);
}

void spirv_insert_before(spirv_instruction *next, spirv_instruction *instruction)
{
    detach(instruction);
    attach(next->list, next->previous, instruction);
}

void spirv_insert_after(spirv_instruction *previous, spirv_instruction *instruction)
{
    detach(instruction);
    attach(previous->list, previous, instruction);
}

void spirv_delete(spirv_module *module, spirv_instruction *instruction)
{
    detach(instruction);
    if (instruction->result)
        module->definitions.items[instruction->result] = NULL;
}

static void detach_block(spirv_block *block)
{
    spirv_function *function = block->body.function;
    *(block->previous ? &block->previous->next : &function->first) = block->next;
    *(block->next ? &block->next->previous : &function->last) = block->previous;
    function->block_count--;
}

static void attach_block(spirv_block *previous, spirv_block *block)
{
    spirv_function *function = block->body.function;
    spirv_block **link = previous ? &previous->next : &function->first;
    block->previous = previous;
    block->next = *link;
    *(block->next ? &block->next->previous : &function->last) = block;
    *link = block;
    function->block_count++;
}

spirv_block *spirv_block_new(spirv_module *module, spirv_function *function, spirv_block *previous,
                             spirv_instruction *label)
{
    spirv_block *block = arena_array(module->memory, spirv_block, 1);
    *block = (spirv_block){.leading = {.function = function},
                           .body = {.block = block, .function = function},
                           .id = label->result,
                           .index = NO_INDEX};
    spirv_append(&block->body, label);
    attach_block(previous, block);
    return block;
}

void spirv_block_move_after(spirv_block *previous, spirv_block *block)
{
    assert(previous != block);
    detach_block(block);
    attach_block(previous, block);
}

void spirv_block_delete(spirv_module *module, spirv_block *block)
{
    for_each_in_list (instruction, &block->leading)
        spirv_delete(module, instruction);
    for_each_in_list (instruction, &block->body)
        spirv_delete(module, instruction);
    detach_block(block);
}
