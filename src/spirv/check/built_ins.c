/* Holds the built-ins to Vulkan's rules: their types, their storage classes, and the stages whose
 * code may use them. */

#include "spirv/check/built_ins.h"

#include "base/text.h"

static const char *vuid_text(const spirv_checker *checker, uint32_t built_in, uint32_t number)
{
    const char *name = ENUMERANT(BuiltIn, built_in);
    return number ? text_format(checker->module->memory, "VUID-%s-%s-%05u", name, name, number)
                  : NULL;
}

/* These need `decoration` in scope. */
#define VUID(number) vuid_text(checker, decoration->operands[0], number)
#define BUILT_IN ENUMERANT(BuiltIn, decoration->operands[0])

/* ---- Types ---- */

static bool has_its_type(const spirv_built_in_rule *rule, const spirv_type *type)
{
    if (rule->array_length != SPIRV_NO_ARRAY) {
        if (type->opcode != SpvOpTypeArray ||
            (rule->array_length != SPIRV_ANY_LENGTH && type->length != rule->array_length))
            return false;
        type = type->element;
    }
    return spirv_fits(type, rule->type) && (type->shape != MAT || type->element->length == 3);
}

static const char *type_text(const spirv_checker *checker, const spirv_built_in_rule *rule)
{
    const char *single = spirv_term_text(checker, rule->type);
    if (rule->array_length == SPIRV_NO_ARRAY)
        return rule->type & MAT ? "a matrix of 4 columns of 3 32-bit floats" : single;
    if (rule->array_length == SPIRV_ANY_LENGTH)
        return text_format(checker->module->memory, "an array, each element %s", single);
    return text_format(checker->module->memory, "an array of %u, each %s", rule->array_length,
                       single);
}

/* For each variable that an interface lists, the stages of those entry points. */
static number_map find_listing_stages(spirv_checker *checker)
{
    number_map stages = {0};
    for (uint32_t i = 0; i < checker->entry_points.count; i++) {
        const spirv_entry_point *entry = &checker->entry_points.items[i];
        for (uint32_t k = 0; k < entry->interface_count; k++) {
            uint32_t *known = number_map_at(&checker->memory, &stages, entry->interface[k]);
            *known = (*known == NO_INDEX ? 0 : *known) | entry->stage;
        }
    }
    return stages;
}

/* `stages` are those that list its target. */
static void check_declaration(spirv_checker *checker, const spirv_decoration *decoration,
                              uint32_t stages)
{
    const spirv_built_in_rule *rule = spirv_built_in_rule_of(decoration->operands[0]);
    bool is_member = decoration->member != SPIRV_NO_MEMBER;
    look_at(checker, spirv_definition(checker->module, decoration->target));
    require(decoration->operands[0] != SpvBuiltInVertexId,
            "Vulkan does not have the built-in VertexId");
    if (!rule || checker->opcode == SpvOpDecorationGroup)
        return;
    uint32_t built_in = rule->built_in;
    require(!is_member ||
                !(rule->storage == SpvStorageClassUniformConstant ||
                  (built_in >= SpvBuiltInSubgroupSize &&
                   built_in <= SpvBuiltInSubgroupLocalInvocationId) ||
                  (built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask)),
            "the built-in %s cannot be a member", BUILT_IN);

    const spirv_type *type =
        is_member
            ? spirv_type_named(&checker->facts, decoration->target)->members[decoration->member]
        : spirv_is_variable(checker->at) ? spirv_variable_type(&checker->facts, checker->at)
                                         : checker->result;
    const spirv_primitive_rule *of_primitives = spirv_primitive_rule_of(built_in);
    const spirv_primitive_rule *of_mesh = HAS(MeshShadingEXT) ? of_primitives : NULL;
    bool is_arrayed =
        !is_member && rule->is_per_vertex && type->opcode == SpvOpTypeArray &&
        (stages & (of_primitives ? IN_MESH : IN_MESH | IN_TESSELLATION | IN_GEOMETRY));
    require_as(VUID(of_mesh->type_vuid),
               !of_mesh || !is_member || built_in != SpvBuiltInCullPrimitiveEXT ||
                   is_decorated(checker, decoration->target, SpvDecorationBlock),
               "a struct with the built-in %s must be a Block", BUILT_IN);
    require_as(VUID(of_mesh ? of_mesh->type_vuid : rule->vuids[2]),
               has_its_type(rule, type) || (is_arrayed && has_its_type(rule, type->element)),
               "the built-in %s must be %s, not %s", BUILT_IN, type_text(checker, rule),
               TYPE(type));
}

/* ---- Variables ---- */

static void check_storage(spirv_checker *checker, const spirv_decoration *decoration,
                          uint32_t storage)
{
    const spirv_built_in_rule *rule = spirv_built_in_rule_of(decoration->operands[0]);
    if (!rule)
        return;
    bool is_either = rule->storage == SPIRV_EITHER;
    require_as(VUID(rule->vuids[1]),
               is_either ? is_one_of(storage, SpvStorageClassInput, SpvStorageClassOutput)
                         : storage == rule->storage,
               "the built-in %s must be in %s, not in %s", BUILT_IN,
               is_either ? "Input or Output" : ENUMERANT(StorageClass, rule->storage),
               ENUMERANT(StorageClass, storage));
}

static void check_layer_capability(spirv_checker *checker, const spirv_decoration *decoration,
                                   uint32_t stages)
{
    bool is_layer = decoration->operands[0] == SpvBuiltInLayer;
    require_as(
        VUID(is_layer ? 4273 : 4405),
        !(stages & (IN_VERTEX | IN_TESSELLATION_EVALUATION)) || HAS(ShaderViewportIndexLayerEXT) ||
            (is_layer ? HAS(ShaderLayer) : HAS(ShaderViewportIndex)),
        "before the geometry stage, the built-in %s needs ShaderViewportIndexLayerEXT or Shader%s",
        BUILT_IN, BUILT_IN);
}

static void check_use(spirv_checker *checker, const spirv_decoration *decoration, uint32_t storage,
                      uint32_t stages)
{
    const spirv_built_in_rule *rule = spirv_built_in_rule_of(decoration->operands[0]);
    if (!rule)
        return;
    for (uint32_t i = 0; i < COUNT_OF(rule->directions); i++) {
        const spirv_direction_rule *direction = &rule->directions[i];
        require_as(VUID(direction->vuid),
                   !(stages & direction->stages) || storage == direction->storage,
                   "in the execution model %s, the built-in %s must be in %s",
                   STAGES(stages & direction->stages), BUILT_IN,
                   ENUMERANT(StorageClass, direction->storage));
    }
    require_as(VUID(rule->vuids[0]), !(stages & IN_ANY_STAGE & ~rule->stages),
               "the built-in %s cannot be used in the execution model %s", BUILT_IN,
               STAGES(stages & ~rule->stages));
    if (rule->built_in == SpvBuiltInLayer || rule->built_in == SpvBuiltInViewportIndex)
        check_layer_capability(checker, decoration, stages);
    require_as(VUID(4216),
               rule->built_in != SpvBuiltInFragDepth || !(stages & WITHOUT_DEPTH_REPLACING),
               "the built-in FragDepth needs the execution mode DepthReplacing");
}

static void check_primitives(spirv_checker *checker, const spirv_decoration *decoration,
                             const spirv_entry_point *entry, const spirv_type *type)
{
    const spirv_primitive_rule *rule = spirv_primitive_rule_of(decoration->operands[0]);
    if (!rule)
        return;
    if (rule->mode)
        require_as(VUID(rule->mode_vuid), spirv_mode_of(checker, entry->function, rule->mode),
                   "the built-in %s needs the execution mode %s", BUILT_IN,
                   ENUMERANT(ExecutionMode, rule->mode));
    else
        require_as(VUID(rule->mode_vuid),
                   is_decorated(checker, checker->at->result, SpvDecorationPerPrimitiveEXT) ||
                       spirv_member_decoration(&checker->facts, decoration->target,
                                               decoration->member, SpvDecorationPerPrimitiveEXT),
                   "in a mesh shader, the built-in %s must be PerPrimitiveEXT", BUILT_IN);
    uint32_t count =
        spirv_mode_of(checker, entry->function, SpvExecutionModeOutputPrimitivesEXT)->operands[2];
    require_as(
        VUID(decoration->member == SPIRV_NO_MEMBER ? rule->length_vuid : rule->block_length_vuid),
        !spirv_is_array(type) || lengths_agree(type->length, count),
        "the array for the built-in %s must have %u elements, as OutputPrimitivesEXT says",
        BUILT_IN, count);
}

/* The built-ins of a variable: its own, or those of its struct's members. NULL past the last. */
static const spirv_decoration *built_in_in(const spirv_checker *checker,
                                           const spirv_instruction *variable, uint32_t index)
{
    const spirv_type *type = spirv_variable_type(&checker->facts, variable)->unarrayed;
    if (type->members && (type->holds & SPIRV_HOLDS_BUILT_IN))
        return spirv_member_decoration(&checker->facts, type->id, index, SpvDecorationBuiltIn);
    return index ? NULL
                 : spirv_decoration_of(&checker->facts, variable->result, SpvDecorationBuiltIn);
}

/* Many variables may have one large struct, which needs checking only once for each purpose. */
static bool is_news(spirv_checker *checker, number_map *seen, const spirv_instruction *variable,
                    uint32_t stages)
{
    const spirv_decoration *first = built_in_in(checker, variable, 0);
    if (!first)
        return false;
    uint32_t *known = number_map_at(&checker->memory, seen,
                                    (uint64_t)first->target << 32 | variable->operands[0]);
    uint32_t before = *known;
    *known = before == NO_INDEX ? stages : before | stages;
    return *known != before;
}

static void check_variable(spirv_checker *checker, number_map *seen,
                           const spirv_instruction *variable, const spirv_instruction *place,
                           uint32_t stages)
{
    if (!is_news(checker, seen, variable, stages))
        return;
    look_at(checker, place);
    const spirv_decoration *decoration;
    for (uint32_t i = 0; (decoration = built_in_in(checker, variable, i)) != NULL; i++) {
        check_storage(checker, decoration, variable->operands[0]);
        check_use(checker, decoration, variable->operands[0], stages);
    }
}

static void check_mesh_outputs(spirv_checker *checker, const spirv_entry_point *entry)
{
    for (uint32_t i = 0; i < entry->interface_count; i++) {
        const spirv_instruction *variable = spirv_definition(checker->module, entry->interface[i]);
        const spirv_decoration *decoration;
        look_at(checker, variable);
        for (uint32_t k = 0; operand(checker, 0) == SpvStorageClassOutput &&
                             (decoration = built_in_in(checker, variable, k)) != NULL;
             k++)
            check_primitives(checker, decoration, entry,
                             spirv_variable_type(&checker->facts, variable));
    }
}

void spirv_check_built_ins(spirv_checker *checker)
{
    number_map listing_stages = find_listing_stages(checker);
    for (uint32_t i = 0; i < checker->facts.decorations.count; i++) {
        const spirv_decoration *decoration = &checker->facts.decorations.items[i];
        if (decoration->kind == SpvDecorationBuiltIn)
            check_declaration(checker, decoration,
                              number_map_get(&listing_stages, decoration->target));
    }
    number_map seen = {0};
    for_each_in_list (global, &checker->module->sections[SPIRV_GLOBALS]) {
        if (spirv_is_variable(global))
            check_variable(checker, &seen, global, global, 0);
    }
    for (uint32_t i = 0; i < checker->global_uses.count; i++) {
        const spirv_global_use *use = &checker->global_uses.items[i];
        check_variable(checker, &seen, use->variable, use->user, checker->calls.stages[use->node]);
    }
    for (uint32_t i = 0; i < checker->entry_points.count; i++) {
        if (checker->entry_points.items[i].stage == IN_MESH_EXT)
            check_mesh_outputs(checker, &checker->entry_points.items[i]);
    }
}
