#include "spirv/transform/collective.h"

enum { FIRST_EXTENSION_OPCODE = 4096 };

/* The grammar files implicit derivatives under images, and much of the extensions under nothing. */
static bool is_named_as_collective(const char *name)
{
    static const char *const marks[] = {"ImplicitLod", "QueryLod",    "Footprint", "Subgroup",
                                        "Group",       "Cooperative", "Interlock", "Mesh",
                                        "Barrier",     "ballot"};
    for (uint32_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(name, marks[i]))
            return true;
    return false;
}

static bool is_collective(const spirv_module *module, const spirv_instruction *instruction)
{
    if (instruction->opcode == SpvOpExtInst)
        return is_named_as_collective(spirv_set_of(module, instruction));
    spirv_family family = spirv_family_of(instruction->opcode);
    if (family == SPIRV_FAMILY_IMAGE || instruction->opcode >= FIRST_EXTENSION_OPCODE)
        return is_named_as_collective(spirv_opcode_name(instruction->opcode));
    return family == SPIRV_FAMILY_BARRIER || family == SPIRV_FAMILY_DERIVATIVE ||
           family == SPIRV_FAMILY_GROUP || family == SPIRV_FAMILY_NON_UNIFORM;
}

bool spirv_has_collectives(const spirv_module *module)
{
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (!module->functions.items[i]->first)
            return true;
        for_each_block (block, module->functions.items[i])
            for_each_in_list (instruction, &block->body)
                if (is_collective(module, instruction))
                    return true;
    }
    return false;
}

bool spirv_may_be_collective_from(const spirv_module *module, const spirv_instruction *first)
{
    for (const spirv_instruction *each = first; each; each = each->next)
        if (each->opcode == SpvOpFunctionCall || is_collective(module, each))
            return true;
    return false;
}
