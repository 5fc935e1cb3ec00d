/* NonSemantic.ClspvReflection. Its operands are told by their names in the grammar. */

#include "spirv/check/extended/extended.h"

static uint32_t first_version_of(uint32_t number)
{
    return number <= ClspvPropertyRequiredWorkgroupSize             ? 1
           : number == ClspvSpecConstantSubgroupMaxSize             ? 2
           : number <= ClspvImageArgumentInfoChannelDataTypeUniform ? 3
           : number <= ClspvArgumentUniformTexelBuffer              ? 4
                                                                    : 5;
}

static bool is_named(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

static void check_operand(spirv_checker *checker, uint32_t index)
{
    static const char *const strings[] = {"Name", "TypeName",     "Type Name", "Attributes",
                                          "Data", "FormatString", NULL};
    static const char *const kernels[] = {"Decl", "Kernel", NULL};
    const char *name = spirv_operand_name(checker->entry, index);
    spirv_id id = operand(checker, index);
    if (is_named(name, strings))
        require(opcode_of(checker, id) == SpvOpString, "%s must be an OpString", OPERAND(index));
    else if (is_named(name, kernels))
        require(spirv_sibling_number(checker, id) == ClspvKernel,
                "%s must be a Kernel of the same import", OPERAND(index));
    else if (strcmp(name, "ArgInfo") == 0)
        require(spirv_sibling_number(checker, id) == ClspvArgumentInfo,
                "%s must be an ArgumentInfo of the same import", OPERAND(index));
    else if (strcmp(name, "Variable") != 0)
        require(is_word_constant(checker, id),
                "%s must be an OpConstant of an unsigned 32-bit integer", OPERAND(index));
}

static void check_kernel(spirv_checker *checker, uint32_t version)
{
    spirv_id function = operand(checker, 0);
    const spirv_instruction *name =
        spirv_definition_as(checker->module, operand(checker, 1), SpvOpString);
    require(spirv_stages_entering(checker, function) == IN_COMPUTE,
            "%s must be an entry point of GLCompute, and of no other model", OPERAND(0));
    require(name, "%s must be an OpString", OPERAND(1));
    const spirv_entry_point *entry =
        spirv_entry_point_named(checker, IN_COMPUTE, spirv_string(name, 0));
    require(entry && entry->function == function, "%s is not the name of that entry point",
            OPERAND(1));
    require(checker->count == 2 || version >= 5, "its further operands need version 5 of the set");
}

void spirv_check_reflection(spirv_checker *checker, uint32_t version)
{
    spirv_require_term(checker, RESULT, VOID);
    require(version >= first_version_of(checker->opcode), "it needs version %u of the set",
            first_version_of(checker->opcode));
    if (checker->opcode == ClspvKernel)
        check_kernel(checker, version);
    for (uint32_t i = checker->opcode == ClspvKernel ? 2 : 0; i < checker->count; i++)
        check_operand(checker, i);
}
