/* Whether each instruction and enumerant is enabled: by a capability, and by the module's version
 * or an extension. The grammar says which are needed, and this file adds the exceptions. */

#include "base/text.h"
#include "spirv/check/checker.h"
#include "spirv/operands.h"

static void declare(spirv_checker *checker, uint32_t capability)
{
    if (capability >= SPIRV_CAPABILITY_BOUND || !bitset_insert(checker->capabilities, capability))
        return;
    const spirv_entry *entry = spirv_entry_of(SPIRV_KIND_Capability, capability);
    for (const uint32_t *each = &spirv_lists[entry->capabilities]; *each != NO_INDEX; each++)
        declare(checker, *each);
}

void spirv_gather_capabilities(spirv_checker *checker)
{
    const spirv_list *sections = checker->module->sections;
    checker->capabilities = bitset_new(checker->lasting, SPIRV_CAPABILITY_BOUND);
    for_each_in_list (each, &sections[SPIRV_CAPABILITIES])
        declare(checker, each->operands[each->count - 1]);
    for_each_in_list (each, &sections[SPIRV_EXTENSIONS]) {
        const char *name = spirv_string(each, each->opcode == SpvOpExtension ? 0 : 1);
        *string_map_at(checker->lasting, &checker->extensions, name, strlen(name)) = 0;
    }
    checker->is_shader = HAS(Shader);
    if (checker->is_shader)
        checker->storage_only = (HAS(Int8) ? 0 : SPIRV_HOLDS_INT8) |
                                (HAS(Int16) ? 0 : SPIRV_HOLDS_INT16) |
                                (HAS(Float16) ? 0 : SPIRV_HOLDS_FLOAT16);
}

static bool has_capability_for(const spirv_checker *checker, const spirv_entry *entry)
{
    const uint32_t *each = &spirv_lists[entry->capabilities];
    if (*each == NO_INDEX)
        return true;
    while (*each != NO_INDEX && !has_capability(checker, *each))
        each++;
    return *each != NO_INDEX;
}

bool spirv_has_extension_for(const spirv_checker *checker, const spirv_entry *entry)
{
    const uint32_t *each = &spirv_lists[entry->extensions];
    while (*each != NO_INDEX && !has_extension(checker, spirv_names + *each))
        each++;
    return *each != NO_INDEX;
}

/* How a message calls the entry: the instruction at hand, or an enumerant of this kind in it. */
static const char *subject(const spirv_checker *checker, uint32_t kind, const spirv_entry *entry)
{
    return kind == SPIRV_KIND_Op ? "it"
                                 : text_format(checker->module->memory, "the %s %s",
                                               spirv_kind_name(kind), spirv_names + entry->name);
}

static void require_capability(spirv_checker *checker, uint32_t kind, const spirv_entry *entry)
{
    if (has_capability_for(checker, entry))
        return;
    text_buffer list = {0};
    for (const uint32_t *each = &spirv_lists[entry->capabilities]; *each != NO_INDEX; each++)
        text_print(checker->module->memory, &list, "%s%s", list.count ? " or " : "",
                   ENUMERANT(Capability, *each));
    spirv_break_rule(checker, NULL, "%s needs the capability %s", subject(checker, kind, entry),
                     list.items);
}

void spirv_require_capability_for(spirv_checker *checker, const spirv_entry *entry)
{
    require_capability(checker, SPIRV_KIND_Op, entry);
}

static void require_version(spirv_checker *checker, uint32_t kind, const spirv_entry *entry)
{
    require(checker->minor_version <= entry->last_version, "%s is missing after SPIR-V 1.%u",
            subject(checker, kind, entry), entry->last_version);
    if (checker->minor_version >= entry->first_version || spirv_has_extension_for(checker, entry))
        return;

    /* A capability has been checked for its own version or extension. */
    const uint32_t *extension = &spirv_lists[entry->extensions];
    bool has_capabilities =
        kind != SPIRV_KIND_Capability && spirv_lists[entry->capabilities] != NO_INDEX;
    if (kind == SPIRV_KIND_Op ? has_capabilities && entry->value != SpvOpTerminateInvocation
                              : entry->first_version == SPIRV_NO_VERSION && *extension == NO_INDEX)
        return;

    arena *memory = checker->module->memory;
    text_buffer list = {0};
    if (entry->first_version != SPIRV_NO_VERSION)
        text_print(memory, &list, "SPIR-V 1.%u", entry->first_version);
    for (; *extension != NO_INDEX; extension++)
        text_print(memory, &list, "%sthe extension %s", list.count ? " or " : "",
                   spirv_names + *extension);
    spirv_break_rule(checker, NULL, "%s needs %s", subject(checker, kind, entry),
                     list.count ? list.items : "a version of SPIR-V that is yet to come");
}

static bool has_amd_ballot(const spirv_checker *checker)
{
    return has_extension(checker, "SPV_AMD_shader_ballot");
}

static void check_enumerant(spirv_checker *checker, uint32_t kind, const spirv_entry *entry)
{
    /* Compilers declare these three in every block of built-ins, used or not. */
    if (kind == SPIRV_KIND_BuiltIn && is_one_of(entry->value, SpvBuiltInPointSize,
                                                SpvBuiltInClipDistance, SpvBuiltInCullDistance))
        return;
    if (kind == SPIRV_KIND_GroupOperation && entry->value <= SpvGroupOperationExclusiveScan &&
        has_amd_ballot(checker))
        return;
    if (kind == SPIRV_KIND_Decoration && entry->value == SpvDecorationFPRoundingMode)
        require_in_vulkan(NULL,
                          HAS(StorageBuffer16BitAccess) || HAS(StoragePushConstant16) ||
                              HAS(StorageInputOutput16),
                          "under Vulkan, FPRoundingMode needs a capability of 16-bit storage");
    if (kind != SPIRV_KIND_Capability)
        require_capability(checker, kind, entry);
    require_version(checker, kind, entry);
}

static void check_enumerants(spirv_checker *checker)
{
    spirv_cursor cursor;
    spirv_cursor_start(&cursor, checker->module, checker->at);
    while (spirv_next_operand(&cursor)) {
        if (cursor.category == SPIRV_ENUMERATION)
            check_enumerant(checker, cursor.kind, cursor.entry);
        for_each_bit (bit, cursor.category == SPIRV_MASK ? cursor.words[0] : 0)
            check_enumerant(checker, cursor.kind, spirv_entry_of(cursor.kind, UINT32_C(1) << bit));
    }
}

static void check_instruction(void *context, spirv_instruction *instruction)
{
    spirv_checker *checker = context;
    const spirv_entry *entry = spirv_opcode_entry(instruction->opcode);
    if (!entry->has_enumerants && spirv_lists[entry->capabilities] == NO_INDEX &&
        entry->first_version == 0 && entry->last_version == SPIRV_NO_VERSION)
        return;
    look_at(checker, instruction);
    bool is_amd_ballot = instruction->opcode >= SpvOpGroupIAddNonUniformAMD &&
                         instruction->opcode <= SpvOpGroupSMaxNonUniformAMD;
    if (!(is_amd_ballot && has_amd_ballot(checker)))
        require_capability(checker, SPIRV_KIND_Op, entry);
    if (entry->has_enumerants)
        check_enumerants(checker);
    require_version(checker, SPIRV_KIND_Op, entry);
}

static void check_extension(spirv_checker *checker)
{
    static const struct {
        char name[48];
        uint32_t minor_version;
    } needs[] = {
        {"SPV_KHR_vulkan_memory_model", 3},
        {"SPV_QCOM_cooperative_matrix_conversion", 3},
        {"SPV_EXT_mesh_shader", 4},
        {"SPV_EXT_shader_invocation_reorder", 4},
        {"SPV_KHR_workgroup_memory_explicit_layout", 4},
        {"SPV_NV_cluster_acceleration_structure", 4},
        {"SPV_NV_linear_swept_spheres", 4},
        {"SPV_NV_shader_invocation_reorder", 4},
        {"SPV_QCOM_image_processing", 4},
        {"SPV_QCOM_image_processing2", 4},
    };
    for (uint32_t i = 0; i < COUNT_OF(needs); i++)
        require(checker->minor_version >= needs[i].minor_version ||
                    strcmp(spirv_string(checker->at, 0), needs[i].name) != 0,
                "%s needs SPIR-V 1.%u", needs[i].name, needs[i].minor_version);
}

void spirv_check_enabled(spirv_checker *checker)
{
    spirv_visit(checker->module, check_instruction, checker);
    for_each_in_list (extension, &checker->module->sections[SPIRV_EXTENSIONS]) {
        look_at(checker, extension);
        if (extension->opcode == SpvOpExtension)
            check_extension(checker);
    }
}
