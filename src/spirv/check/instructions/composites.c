/* Building composites, taking them apart and copying them. */

#include "spirv/check/instructions/instructions.h"

void spirv_require_computable(spirv_checker *checker, const spirv_type *type)
{
    require(!(type->holds & checker->storage_only),
            "%s has 8 or 16 bits, so without Int8, Int16 or Float16 it can only be stored",
            TYPE(type));
}

static bool is_composite(const spirv_type *type)
{
    return (type->shape && type->shape != SCALAR) || type->opcode == SpvOpTypeArray ||
           type->opcode == SpvOpTypeStruct;
}

static void require_composite_result(spirv_checker *checker)
{
    require(is_composite(checker->result), "the result must be a composite, not %s",
            TYPE(checker->result));
}

void spirv_check_constituents(spirv_checker *checker)
{
    const spirv_type *type = checker->result;
    require_composite_result(checker);
    uint32_t length = type->shape == COOP ? 1 : type->length;
    require(checker->count == length || (!length && !type->members),
            "it has %u constituents, but %s takes %u", checker->count, TYPE(type), length);
    for (uint32_t i = 0; i < checker->count; i++)
        spirv_require_type(checker, i, spirv_part_type(type, i), "its part of the result");
    spirv_require_computable(checker, type);
}

void spirv_check_replicate(spirv_checker *checker)
{
    const spirv_type *type = checker->result;
    if (type->opcode != SpvOpTypeTensorARM)
        require_composite_result(checker);
    require(!type->members || (type->is_uniform && type->length),
            "the members of %s must all be of one type", NAME(type->id));
    spirv_require_type(checker, 0, spirv_part_type(type, 0), "each part of the result");
    spirv_require_computable(checker, type);
}

static void check_construct(spirv_checker *checker)
{
    const spirv_type *type = checker->result;
    if (type->shape != VEC) {
        spirv_check_constituents(checker);
        return;
    }
    require(checker->count >= 2 || type->opcode == SpvOpTypeVectorIdEXT || HAS(LongVectorEXT),
            "a vector is made of at least two constituents");
    uint64_t total = 0;
    bool is_known = type->length != 0;
    for (uint32_t i = 0; i < checker->count; i++) {
        spirv_require_term(checker, i, SCALAR | VEC | SAME_SCALAR);
        total += type_at(checker, i)->length;
        is_known = is_known && type_at(checker, i)->length;
    }
    require(!is_known || total == type->length,
            "its constituents have %llu components, but %s has %u", (unsigned long long)total,
            NAME(type->id), type->length);
    spirv_require_computable(checker, type);
}

/* The type of the part that the literals after this operand select in it. */
static const spirv_type *selected_part(spirv_checker *checker, uint32_t composite)
{
    const spirv_type *type = type_at(checker, composite);
    require(composite + 1 < checker->count, "it needs at least one index");
    for (uint32_t i = composite + 1; i < checker->count; i++) {
        uint32_t index = operand(checker, i);
        require(is_composite(type) ||
                    is_one_of(type->opcode, SpvOpTypeRuntimeArray, SpvOpTypeNodePayloadArrayAMDX),
                "it has an index too many: %s is no composite", TYPE(type));
        require(index < type->length || (!type->length && !type->members),
                "the index %u is out of bounds for %s, which has %u parts", index, NAME(type->id),
                type->length);
        type = spirv_part_type(type, index);
    }
    return type;
}

static void check_extract(spirv_checker *checker)
{
    spirv_require_type(checker, RESULT, selected_part(checker, 0), "the part that is selected");
    spirv_require_computable(checker, checker->result);
}

static void check_insert(spirv_checker *checker)
{
    spirv_require_type(checker, 0, selected_part(checker, 1), "the part that is selected");
    spirv_require_computable(checker, checker->result);
}

static void check_result_is_computable(spirv_checker *checker)
{
    spirv_require_computable(checker, checker->result);
}

static void check_shuffle(spirv_checker *checker)
{
    uint32_t first = type_at(checker, 0)->length, second = type_at(checker, 1)->length;
    require(lengths_agree(checker->count - 2, checker->result->length) && checker->count > 2,
            "it selects %u components, but the result has %u", checker->count - 2,
            checker->result->length);
    for (uint32_t i = 2; first && second && i < checker->count; i++)
        require(operand(checker, i) < (uint64_t)first + second || operand(checker, i) == UINT32_MAX,
                "the component %u is out of bounds: the two vectors have %u", operand(checker, i),
                first + second);
    spirv_require_computable(checker, checker->result);
}

static void check_copy(spirv_checker *checker)
{
    require(checker->result->opcode != SpvOpTypeVoid, "it cannot be of the type void");
    if (spirv_is_pointer(checker->result))
        spirv_derive_result_from(checker, operand(checker, 0));
}

/* For each type, by its index, the first that matches it logically: one that has the same parts,
 * whatever the decorations of its arrays and structs. */
static const uint32_t *find_logical_types(spirv_checker *checker)
{
    uint32_t *first = arena_array(checker->lasting, uint32_t, checker->facts.types.count);
    string_map seen = {0};
    for (uint32_t i = 0; i < checker->facts.types.count; i++) {
        const spirv_type *type = checker->facts.types.items[i];
        first[i] = i;
        if (type->opcode != SpvOpTypeArray && type->opcode != SpvOpTypeStruct)
            continue;
        uint32_t count = type->members ? type->length : 1;
        uint32_t *key = arena_array(checker->lasting, uint32_t, count + 1);
        key[0] = type->members ? 0 : type->operands[1];
        for (uint32_t k = 0; k < count; k++) {
            const spirv_type *part = spirv_part_type(type, k);
            key[k + 1] = part->index < i ? first[part->index] : part->index;
        }
        uint32_t *known =
            string_map_at(checker->lasting, &seen, (const char *)key, (count + 1) * sizeof *key);
        first[i] = *known = MIN(*known, i);
    }
    return first;
}

bool spirv_types_match_logically(spirv_checker *checker, const spirv_type *first,
                                 const spirv_type *second)
{
    if (!checker->logical_types)
        checker->logical_types = find_logical_types(checker);
    return checker->logical_types[first->index] == checker->logical_types[second->index];
}

static void check_logical_copy(spirv_checker *checker)
{
    const spirv_type *from = type_at(checker, 0), *to = checker->result;
    require(from != to, "the result must be of another type than %s", OPERAND(0));
    require(spirv_types_match_logically(checker, from, to), "%s does not logically match %s",
            TYPE(to), TYPE(from));
    spirv_require_computable(checker, to);
}

static const spirv_rule rules[] = {
    {SpvOpVectorExtractDynamic, {SCALAR, VEC | SAME_SCALAR, ONE_INT}, check_result_is_computable},
    {SpvOpVectorInsertDynamic,
     {VEC, SAME, SCALAR | SAME_SCALAR, ONE_INT},
     check_result_is_computable},
    {SpvOpVectorShuffle, {VEC, VEC | SAME_SCALAR, VEC | SAME_SCALAR}, check_shuffle},
    {SpvOpCompositeConstruct, .check = check_construct},
    {SpvOpCompositeConstructReplicateEXT, .check = spirv_check_replicate},
    {SpvOpCompositeExtract, {VALUE, VALUE}, check_extract},
    {SpvOpCompositeInsert, {VALUE, VALUE, SAME}, check_insert},
    {SpvOpCopyObject, {VALUE, SAME}, check_copy},
    {SpvOpCopyLogical, {VALUE, VALUE}, check_logical_copy},
};
RULE_TABLE(spirv_composite_rules, rules);
