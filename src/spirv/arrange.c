/* Sorts a flat list of instructions into sections, functions and blocks, and so enforces the
 * logical layout of a module (section 2.4 of the specification). */

#include "spirv/binary.h"

static const char *const section_names[SPIRV_SECTION_COUNT] = {
    [SPIRV_CAPABILITIES] = "capabilities",
    [SPIRV_EXTENSIONS] = "extensions",
    [SPIRV_IMPORTS] = "imported instruction sets",
    [SPIRV_MEMORY_MODEL] = "memory model",
    [SPIRV_ADDRESSING_MODE] = "image addressing mode",
    [SPIRV_ENTRY_POINTS] = "entry points",
    [SPIRV_EXECUTION_MODES] = "execution modes",
    [SPIRV_SOURCES] = "strings and sources",
    [SPIRV_NAMES] = "names",
    [SPIRV_PROCESSES] = "OpModuleProcessed instructions",
    [SPIRV_ANNOTATIONS] = "annotations",
    [SPIRV_GLOBALS] = "types, constants and global variables",
};

/* The section that is the only place for an opcode, or SPIRV_SECTION_COUNT. */
static spirv_section section_of(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpCapability:
    case SpvOpConditionalCapabilityINTEL:
        return SPIRV_CAPABILITIES;
    case SpvOpExtension:
    case SpvOpConditionalExtensionINTEL:
        return SPIRV_EXTENSIONS;
    case SpvOpExtInstImport:
        return SPIRV_IMPORTS;
    case SpvOpMemoryModel:
        return SPIRV_MEMORY_MODEL;
    case SpvOpSamplerImageAddressingModeNV:
        return SPIRV_ADDRESSING_MODE;
    case SpvOpEntryPoint:
    case SpvOpConditionalEntryPointINTEL:
        return SPIRV_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SPIRV_EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return SPIRV_SOURCES;
    case SpvOpName:
    case SpvOpMemberName:
        return SPIRV_NAMES;
    case SpvOpModuleProcessed:
        return SPIRV_PROCESSES;
    case SpvOpGraphConstantARM:
    case SpvOpAsmTargetINTEL:
    case SpvOpAsmINTEL:
        return SPIRV_GLOBALS;
    case SpvOpConstantPipeStorage: /* spirv-val wants it in a block */
        return SPIRV_SECTION_COUNT;
    default:
        break;
    }
    spirv_family family = spirv_family_of(opcode);
    if (family == SPIRV_FAMILY_TYPE || family == SPIRV_FAMILY_CONSTANT)
        return SPIRV_GLOBALS;
    return family == SPIRV_FAMILY_ANNOTATION ? SPIRV_ANNOTATIONS : SPIRV_SECTION_COUNT;
}

/* Whether it may stand outside any block: among the globals, between functions or between blocks.
 */
static bool is_aside(const spirv_module *module, const spirv_instruction *instruction)
{
    return spirv_is_line(instruction) || spirv_is_debug_info(module, instruction);
}

static bool may_be_global(const spirv_module *module, const spirv_instruction *instruction)
{
    switch (instruction->opcode) {
    case SpvOpUndef:
    case SpvOpPoisonKHR:
    case SpvOpConstantPipeStorage:
    case SpvOpExtInstWithForwardRefsKHR:
        return true;
    default:
        return spirv_is_variable(instruction) || is_aside(module, instruction);
    }
}

static bool declares_aliasing(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpAliasDomainDeclINTEL ||
           instruction->opcode == SpvOpAliasScopeDeclINTEL ||
           instruction->opcode == SpvOpAliasScopeListDeclINTEL;
}

static bool starts_graphs(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpGraphEntryPointARM || instruction->opcode == SpvOpGraphARM;
}

static _Noreturn void fail_misplaced(spirv_failure *failure, const spirv_instruction *instruction,
                                     const char *where)
{
    const char *name = spirv_opcode_name(instruction->opcode);
    spirv_section home = section_of(instruction->opcode);
    if (home == SPIRV_SECTION_COUNT)
        spirv_fail(failure, instruction, "%s cannot stand %s", name, where);
    spirv_fail(failure, instruction, "%s belongs with the module's %s, and cannot stand %s", name,
               section_names[home], where);
}

static void arrange_sections(spirv_failure *failure, spirv_module *module, spirv_list *flat)
{
    spirv_section current = SPIRV_CAPABILITIES;
    while (flat->first && flat->first->opcode != SpvOpFunction && !starts_graphs(flat->first)) {
        spirv_instruction *instruction = flat->first;
        spirv_section section =
            may_be_global(module, instruction) ? SPIRV_GLOBALS : section_of(instruction->opcode);
        if (declares_aliasing(instruction))
            section = MAX(current, SPIRV_ANNOTATIONS);
        if (section == SPIRV_SECTION_COUNT)
            fail_misplaced(failure, instruction, "outside a function");
        if (section < current)
            spirv_fail(failure, instruction, "%s is out of order: it must come before the %s",
                       spirv_opcode_name(instruction->opcode), section_names[current]);
        current = section;
        spirv_append(&module->sections[section], instruction);
    }
}

static void take_asides(const spirv_module *module, spirv_list *flat, spirv_list *list)
{
    while (flat->first && is_aside(module, flat->first))
        spirv_append(list, flat->first);
}

static void take_all(spirv_list *from, spirv_list *to)
{
    while (from->first)
        spirv_append(to, from->first);
}

static void arrange_block(spirv_failure *failure, spirv_list *flat, spirv_block *block)
{
    while (!spirv_is_terminator(block->body.last->opcode)) {
        spirv_instruction *instruction = flat->first;
        if (!instruction || instruction->opcode == SpvOpLabel ||
            instruction->opcode == SpvOpFunctionEnd)
            spirv_fail(failure, block->body.last, "block %s does not end in a terminator",
                       spirv_id_name(failure->module, block->id));
        if (instruction->opcode == SpvOpFunction || instruction->opcode == SpvOpFunctionParameter ||
            section_of(instruction->opcode) != SPIRV_SECTION_COUNT)
            fail_misplaced(failure, instruction, "in a block");
        spirv_append(&block->body, instruction);
    }
}

static void arrange_function(spirv_failure *failure, spirv_module *module, spirv_list *flat)
{
    spirv_function *function = arena_array(module->memory, spirv_function, 1);
    *function = (spirv_function){.header.function = function, .footer.function = function};
    vector_push(module->memory, &module->functions, function);
    do {
        spirv_append(&function->header, flat->first);
        take_asides(module, flat, &function->header);
    } while (flat->first && flat->first->opcode == SpvOpFunctionParameter);

    /* What follows a block waits in the footer until a label claims it. */
    while (flat->first && flat->first->opcode == SpvOpLabel) {
        spirv_block *block = spirv_block_new(module, function, function->last, flat->first);
        take_all(&function->footer, &block->leading);
        arrange_block(failure, flat, block);
        take_asides(module, flat, &function->footer);
    }

    if (!flat->first || flat->first->opcode == SpvOpFunction)
        spirv_fail(failure, function->header.first, "function %s has no OpFunctionEnd",
                   spirv_id_name(module, function->header.first->result));
    if (flat->first->opcode != SpvOpFunctionEnd)
        fail_misplaced(failure, flat->first,
                       function->first ? "after a block's terminator" : "before the first OpLabel");
    spirv_append(&function->footer, flat->first);
    take_asides(module, flat, &function->footer);
}

/* The check sees to the order within. */
static void arrange_graphs(spirv_failure *failure, spirv_module *module, spirv_list *flat)
{
    while (flat->first) {
        uint32_t opcode = flat->first->opcode;
        if ((opcode < SpvOpGraphEntryPointARM || opcode > SpvOpGraphEndARM) &&
            opcode != SpvOpCompositeExtract && opcode != SpvOpExtInst)
            fail_misplaced(failure, flat->first, "among the graphs");
        spirv_append(&module->graphs, flat->first);
    }
}

void spirv_arrange(spirv_failure *failure, spirv_module *module, spirv_list *flat)
{
    arrange_sections(failure, module, flat);
    while (flat->first && !starts_graphs(flat->first)) {
        if (flat->first->opcode != SpvOpFunction)
            fail_misplaced(failure, flat->first, "between or after functions");
        arrange_function(failure, module, flat);
    }
    arrange_graphs(failure, module, flat);
}
