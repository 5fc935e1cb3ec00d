/* Imports of extended instruction sets, and the choice of the rules for each. */

#include "spirv/check/extended/extended.h"

enum { FIRST_DEBUG_VERSION = 100, LAST_REFLECTION_VERSION = 7, MOST_DIGITS = 9 };

/* 0 unless the name ends in a dot and a number. */
static uint32_t version_in(const char *name)
{
    const char *dot = strrchr(name, '.');
    size_t digits = dot ? strspn(dot + 1, "0123456789") : 0;
    uint32_t version = 0;
    for (size_t i = 1; digits <= MOST_DIGITS && i <= digits && !dot[digits + 1]; i++)
        version = version * 10 + (uint32_t)(dot[i] - '0');
    return version;
}

static void check_import(spirv_checker *checker)
{
    static const char graph_set[] = "NonSemantic.Graph.DebugInfo.";
    const char *name = spirv_string(checker->at, 0);
    uint32_t set = spirv_set_named(name), version = version_in(name);
    require(!spirv_set_is_non_semantic(name) || checker->minor_version >= 6 ||
                has_extension(checker, "SPV_KHR_non_semantic_info"),
            "a non-semantic set needs SPIR-V 1.6 or the extension SPV_KHR_non_semantic_info");
    require(set != SPIRV_KIND_NonSemanticShaderDebugInfo || version >= FIRST_DEBUG_VERSION,
            "the set's name must end in a version from 100 on");
    require(strncmp(name, graph_set, strlen(graph_set)) != 0 || version == 1,
            "the set's name must end in the version 1");
    *number_map_at(checker->lasting, &checker->set_kinds, checker->at->result) = set;
    *number_map_at(checker->lasting, &checker->set_versions, checker->at->result) = version;
}

uint32_t spirv_sibling_number(const spirv_checker *checker, spirv_id id)
{
    const spirv_instruction *other = spirv_definition(checker->module, id);
    return other && spirv_set_of(checker->module, other) &&
                   other->operands[0] == checker->at->operands[0]
               ? other->operands[1]
               : NO_INDEX;
}

static void check_forward_references(spirv_checker *checker)
{
    require(spirv_set_is_non_semantic(spirv_set_of(checker->module, checker->at)),
            "it is only for a non-semantic set");
    bool looks_ahead = false;
    for (uint32_t i = 2; i < checker->count; i++)
        looks_ahead |= !bitset_has(checker->defined, operand(checker, i)) ||
                       operand(checker, i) == checker->at->result;
    require(looks_ahead, "it must use an id that is defined later");
}

static void apply_table(spirv_checker *checker, const spirv_rule_table *table)
{
    spirv_require_capability_for(checker, checker->entry);
    if (checker->opcode < table->count)
        spirv_apply_rule(checker, &table->rules[checker->opcode]);
}

/* Reading has counted the operands only of a set that is semantic. */
static void require_operands(spirv_checker *checker)
{
    const spirv_form *form = &spirv_forms[checker->entry->forms];
    uint32_t least = 0;
    while (form[least].quantity == SPIRV_ONE)
        least++;
    require(checker->count >= least, "it lacks its %s",
            spirv_operand_name(checker->entry, checker->count));
}

static void check_extended(spirv_checker *checker)
{
    if (checker->opcode == SpvOpExtInstWithForwardRefsKHR)
        check_forward_references(checker);
    uint32_t set = number_map_get(&checker->set_kinds, operand(checker, 0));
    uint32_t version = number_map_get(&checker->set_versions, operand(checker, 0));
    const spirv_entry *entry = set == NO_INDEX ? NULL : spirv_entry_of(set, operand(checker, 1));
    if (!entry)
        return;
    look_within(checker, entry, 2);
    require_operands(checker);
    switch (set) {
    case SPIRV_KIND_GLSLstd450:
        apply_table(checker, &spirv_glsl_rules);
        break;
    case SPIRV_KIND_OpenCLstd:
        apply_table(checker, &spirv_opencl_rules);
        break;
    case SPIRV_KIND_OpenCLDebugInfo100:
    case SPIRV_KIND_NonSemanticShaderDebugInfo:
        spirv_check_debug_info(checker, set == SPIRV_KIND_NonSemanticShaderDebugInfo, version);
        break;
    case SPIRV_KIND_NonSemanticClspvReflection:
        require(version >= 1 && version <= LAST_REFLECTION_VERSION,
                "the name of its set must end in a version from 1 to %u", LAST_REFLECTION_VERSION);
        spirv_check_reflection(checker, version);
        break;
    default:
        break;
    }
}

static const spirv_rule rules[] = {
    {SpvOpExtInstImport, .check = check_import},
    {SpvOpExtInst, .check = check_extended},
    {SpvOpExtInstWithForwardRefsKHR, .check = check_extended},
};
RULE_TABLE(spirv_extended_rules, rules);
