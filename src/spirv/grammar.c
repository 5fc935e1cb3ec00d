/* Searches the grammar's tables. */

#include "spirv/grammar.h"

const spirv_entry *spirv_entry_of(uint32_t kind, uint32_t value)
{
    uint32_t low = spirv_kinds[kind].first;
    uint32_t end = low + spirv_kinds[kind].count;
    for (uint32_t high = end; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (spirv_entries[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && spirv_entries[low].value == value ? &spirv_entries[low] : NULL;
}

const spirv_entry *spirv_entry_named(uint32_t kind, const char *name, size_t length)
{
    uint32_t low = spirv_kinds[kind].first;
    for (uint32_t high = low + spirv_kinds[kind].count; low < high;) {
        uint32_t middle = (low + high) / 2;
        const spirv_entry *entry = &spirv_entries[spirv_entries_by_name[middle]];
        int order = strncmp(spirv_names + entry->name, name, length);
        if (order == 0 && strlen(spirv_names + entry->name) == length)
            return entry;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const char *spirv_name_of(uint32_t kind, uint32_t value)
{
    const spirv_entry *entry = spirv_entry_of(kind, value);
    return entry ? spirv_names + entry->name : "?";
}

uint32_t spirv_set_named(const char *name)
{
    for (uint32_t kind = SPIRV_KIND_GLSLstd450; kind < SPIRV_KIND_COUNT; kind++) {
        if (spirv_kinds[kind].category != SPIRV_SET)
            continue;
        /* A name that ends in a dot takes any version after it. */
        const char *known = spirv_kind_name(kind);
        size_t length = strlen(known);
        if (strncmp(name, known, length) == 0 && (!name[length] || known[length - 1] == '.'))
            return kind;
    }
    return NO_INDEX;
}

static bool starts_with(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

bool spirv_set_is_non_semantic(const char *name)
{
    return starts_with(name, "NonSemantic.");
}

bool spirv_set_is_debug_info(const char *name)
{
    return starts_with(name, "NonSemantic.Shader.DebugInfo.") ||
           starts_with(name, "OpenCL.DebugInfo.") || starts_with(name, "DebugInfo");
}

bool spirv_capability_implies(uint32_t declared, uint32_t capability)
{
    const spirv_entry *entry = spirv_entry_of(SPIRV_KIND_Capability, declared);
    const uint32_t *implied = &spirv_lists[entry->capabilities];
    while (*implied != NO_INDEX && !spirv_capability_implies(*implied, capability))
        implied++;
    return declared == capability || *implied != NO_INDEX;
}

bool spirv_is_terminator(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpTerminateRayKHR:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpEmitMeshTasksEXT:
    case SpvOpAbortKHR:
        return true;
    default:
        return false;
    }
}

bool spirv_is_constant_operation(uint32_t opcode)
{
    static const struct {
        uint16_t first;
        uint16_t last;
    } ranges[] = {
        {SpvOpAccessChain, SpvOpPtrAccessChain},
        {SpvOpInBoundsPtrAccessChain, SpvOpInBoundsPtrAccessChain},
        {SpvOpVectorShuffle, SpvOpVectorShuffle},
        {SpvOpCompositeExtract, SpvOpCompositeInsert},
        {SpvOpConvertFToU, SpvOpConvertPtrToU},
        {SpvOpConvertUToPtr, SpvOpGenericCastToPtr},
        {SpvOpBitcast, SpvOpBitcast},
        {SpvOpSNegate, SpvOpFMod},
        {SpvOpLogicalEqual, SpvOpSLessThanEqual},
        {SpvOpShiftRightLogical, SpvOpNot},
        {SpvOpUntypedAccessChainKHR, SpvOpUntypedInBoundsAccessChainKHR},
        {SpvOpUntypedPtrAccessChainKHR, SpvOpUntypedInBoundsPtrAccessChainKHR},
        {SpvOpCooperativeMatrixLengthKHR, SpvOpCooperativeMatrixLengthKHR},
        {SpvOpCooperativeMatrixLengthNV, SpvOpCooperativeMatrixLengthNV},
    };
    for (uint32_t i = 0; i < COUNT_OF(ranges); i++) {
        if (opcode >= ranges[i].first && opcode <= ranges[i].last)
            return true;
    }
    return false;
}

bool spirv_pattern_push_mask(spirv_pattern *pattern, uint32_t kind, uint32_t mask)
{
    for (uint32_t bit = UINT32_C(1) << 31; bit; bit >>= 1) {
        if (!(mask & bit))
            continue;
        const spirv_entry *entry = spirv_entry_of(kind, bit);
        if (!entry)
            return false;
        spirv_pattern_push(pattern, entry);
    }
    return true;
}
