/* The interface of each entry point: what it may list, and that it lists all that it uses. */

#include "spirv/check/terms.h"

static bool is_input_or_output(uint32_t storage)
{
    return storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
}

/* ---- What an interface lists ---- */

typedef struct listing {
    const spirv_entry_point *entry;
    number_map listed; /* the variables, by id */
    number_map
        singular; /* the storage classes, and the built-ins in each, that occur once at most */
    uint32_t workgroup_blocks;
    bool has_other_workgroup_variable;
    bool has_unaliased_block;
} listing;

static bool is_new(spirv_checker *checker, number_map *seen, uint64_t key)
{
    uint32_t *mark = number_map_at(&checker->memory, seen, key);
    bool is_first = *mark == NO_INDEX;
    *mark = 0;
    return is_first;
}

static void check_only_one(spirv_checker *checker, listing *list, uint32_t storage)
{
    static const struct {
        uint32_t storage;
        char vuid[32];
    } singular[] = {
        {SpvStorageClassPushConstant, "OpVariable-06673"},
        {SpvStorageClassIncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"},
        {SpvStorageClassHitAttributeKHR, "HitAttributeKHR-04702"},
        {SpvStorageClassIncomingCallableDataKHR, "IncomingCallableDataKHR-04706"},
    };
    const char *vuid = NULL;
    for (uint32_t i = 0; checker->is_vulkan && i < COUNT_OF(singular); i++)
        vuid = singular[i].storage == storage ? singular[i].vuid : vuid;
    if (storage == SpvStorageClassPushConstant && HAS(PushConstantBanksNV))
        return;
    if (vuid || storage == SpvStorageClassTaskPayloadWorkgroupEXT)
        require_as(vuid, is_new(checker, &list->singular, storage),
                   "its interface can have only one variable in %s",
                   ENUMERANT(StorageClass, storage));
}

static void check_built_in_once(spirv_checker *checker, listing *list, uint32_t storage,
                                const spirv_decoration *built_in)
{
    if (built_in)
        require_in_vulkan(
            built_in->operands[0] == SpvBuiltInCullPrimitiveEXT
                ? "VUID-CullPrimitiveEXT-CullPrimitiveEXT-10591"
            : storage == SpvStorageClassInput ? "OpEntryPoint-09658"
                                              : "OpEntryPoint-09659",
            is_new(checker, &list->singular, (built_in->operands[0] + UINT64_C(2)) << 32 | storage),
            "its interface has the built-in %s twice in %s",
            ENUMERANT(BuiltIn, built_in->operands[0]), ENUMERANT(StorageClass, storage));
}

static void check_built_ins(spirv_checker *checker, listing *list, spirv_id id, uint32_t storage,
                            const spirv_type *type)
{
    check_built_in_once(checker, list, storage,
                        spirv_decoration_of(&checker->facts, id, SpvDecorationBuiltIn));
    bool is_single = type->members;
    type = type->unarrayed;
    if (!type->members || !(type->holds & SPIRV_HOLDS_BUILT_IN))
        return;
    require(!is_single || is_new(checker, &list->singular, UINT64_C(1) << 32 | storage),
            "its interface can have only one struct of built-ins in %s",
            ENUMERANT(StorageClass, storage));
    for (uint32_t i = 0; checker->is_vulkan && i < type->length; i++)
        check_built_in_once(
            checker, list, storage,
            spirv_member_decoration(&checker->facts, type->id, i, SpvDecorationBuiltIn));
}

static void check_interpolation(spirv_checker *checker, uint32_t stage, const spirv_type *type)
{
    static const uint32_t kinds[] = {SpvDecorationFlat, SpvDecorationNoPerspective,
                                     SpvDecorationSample, SpvDecorationCentroid};
    spirv_id id = checker->at->result;
    bool is_input = operand(checker, 0) == SpvStorageClassInput;
    for (uint32_t i = 0; stage == (is_input ? IN_VERTEX : IN_FRAGMENT) && i < COUNT_OF(kinds); i++)
        require_as(is_input ? "Flat-06202" : "Flat-06201", !is_decorated(checker, id, kinds[i]),
                   "%s is not for %s", ENUMERANT(Decoration, kinds[i]),
                   is_input ? "an input of a vertex shader" : "an output of a fragment shader");
    if (stage == IN_FRAGMENT && is_input &&
        (spirv_fits(type, INT) || spirv_fits(type, ONE_FLOAT | BITS64)))
        require_as("Flat-04744", is_decorated(checker, id, SpvDecorationFlat),
                   "as an input of a fragment shader, %s must be Flat", TYPE(type));
    if (is_decorated(checker, id, SpvDecorationPerVertexKHR)) {
        require_as("PerVertexKHR-06777", stage == IN_FRAGMENT,
                   "PerVertexKHR is only for a fragment shader");
        require_as("Input-06778", spirv_is_array(type),
                   "it is PerVertexKHR, so it must be an array");
    }
}

static void check_vulkan_interface(spirv_checker *checker, uint32_t stage, const spirv_type *type)
{
    spirv_id id = checker->at->result;
    require_as("Location-04915",
               !is_decorated(checker, id, SpvDecorationBuiltIn) ||
                   !(is_decorated(checker, id, SpvDecorationLocation) ||
                     is_decorated(checker, id, SpvDecorationComponent)),
               "a built-in cannot have a Location or a Component");
    require_as("Location-04919",
               !type->members || !(type->holds & SPIRV_HOLDS_BUILT_IN) || type->is_block,
               "%s has built-ins, so it must be a Block", NAME(type->id));
    require_as(
        "TessLevelInner-10880",
        !is_one_of(built_in_of(checker, id), SpvBuiltInTessLevelInner, SpvBuiltInTessLevelOuter) ||
            is_decorated(checker, id, SpvDecorationPatch) || !(stage & IN_TESSELLATION),
        "a level of tessellation must be decorated Patch");
    require_as("Input-09557", !(type->holds & SPIRV_HOLDS_BUFFER_ADDRESS),
               "an input or an output cannot hold a pointer into PhysicalStorageBuffer");
    require_as("OpTypeFloat-10370", !(type->holds & SPIRV_HOLDS_BFLOAT16),
               "an input or an output cannot hold BFloat16");
    require_as("OpTypeFloat-10823", !(type->holds & SPIRV_HOLDS_FLOAT8),
               "an input or an output cannot hold floats of 8 bits");
    check_interpolation(checker, stage, type);
}

static void check_meshes(spirv_checker *checker, uint32_t stage, uint32_t storage,
                         const spirv_type *type)
{
    spirv_id id = checker->at->result;
    if (HAS(MeshShadingEXT) && is_decorated(checker, id, SpvDecorationPerPrimitiveEXT) &&
        (stage & (IN_FRAGMENT | IN_MESH_EXT)))
        require_as(
            stage == IN_MESH_EXT ? "VUID-PrimitiveId-PrimitiveId-04336" : NULL,
            storage == (stage == IN_FRAGMENT ? SpvStorageClassInput : SpvStorageClassOutput),
            "PerPrimitiveEXT is for an input of a fragment shader, or an output of a mesh shader");
    require(stage != IN_MESH_EXT || storage != SpvStorageClassOutput ||
                type->opcode == SpvOpTypeArray || is_decorated(checker, id, SpvDecorationBuiltIn),
            "an output of a mesh shader must be an array");
}

static void note_workgroup_variable(spirv_checker *checker, listing *list, const spirv_type *type)
{
    bool is_block = is_decorated(checker, type->id, SpvDecorationBlock);
    require(is_block || checker->opcode == SpvOpVariable || !checker->is_shader,
            "in Workgroup, an untyped variable must hold a Block");
    require(!is_block || HAS(WorkgroupMemoryExplicitLayoutKHR),
            "a Block in Workgroup needs the capability WorkgroupMemoryExplicitLayoutKHR");
    list->workgroup_blocks += is_block;
    list->has_other_workgroup_variable |= !is_block;
    list->has_unaliased_block |=
        is_block && !is_decorated(checker, checker->at->result, SpvDecorationAliased);
}

static void check_listed(spirv_checker *checker, listing *list, spirv_id id)
{
    const spirv_instruction *variable = spirv_definition(checker->module, id);
    look_at(checker, list->entry->declaration);
    require(spirv_is_variable(variable), "its interface lists %s, which is no variable", NAME(id));
    uint32_t storage = variable->operands[0];
    const spirv_type *type = spirv_variable_type(&checker->facts, variable);
    require(storage != SpvStorageClassFunction, "its interface lists %s, which is not global",
            NAME(id));
    require(checker->minor_version >= 4 || is_input_or_output(storage),
            "before SPIR-V 1.4 an interface lists only inputs and outputs, and %s is in %s",
            NAME(id), ENUMERANT(StorageClass, storage));
    bool is_first = is_new(checker, &list->listed, id);
    require(is_first || checker->minor_version < 4, "its interface lists %s twice", NAME(id));
    check_only_one(checker, list, storage);
    if (is_input_or_output(storage) && (is_first || checker->is_vulkan))
        check_built_ins(checker, list, id, storage, type);

    look_at(checker, variable);
    check_meshes(checker, list->entry->stage, storage, type);
    if (is_input_or_output(storage) && type->has_offsets &&
        !(list->entry->stage & (IN_TASK_NV | IN_MESH_NV)))
        require_as(
            storage == SpvStorageClassInput ? "Offset-12509" : "Offset-04716",
            storage == SpvStorageClassOutput && HAS(TransformFeedback),
            "the members of %s have offsets, which are only for an output under TransformFeedback",
            NAME(type->id));
    if (checker->is_vulkan && is_input_or_output(storage))
        check_vulkan_interface(checker, list->entry->stage, type);
    if (storage == SpvStorageClassWorkgroup)
        note_workgroup_variable(checker, list, type);
}

static void check_listing(spirv_checker *checker, const spirv_entry_point *entry)
{
    listing list = {entry, .workgroup_blocks = 0};
    for (uint32_t i = 0; i < entry->interface_count; i++)
        check_listed(checker, &list, entry->interface[i]);
    look_at(checker, entry->declaration);
    if (!list.workgroup_blocks || HAS(UntypedPointersKHR))
        return;
    require(!list.has_other_workgroup_variable,
            "either all its variables in Workgroup are blocks, or none is");
    require(list.workgroup_blocks == 1 || !list.has_unaliased_block,
            "it has several blocks in Workgroup, so each must be Aliased");
}

/* ---- What an entry point uses ----
 *
 * Entry points are followed through the calls 64 at a time, each as one bit of a mask. */

enum { BATCH = 64 };

typedef struct usage {
    adjacency uses;     /* of each function, as places in `global_uses` */
    uint64_t *reaching; /* by node */
    bitset is_queued;
    index_vector queue;
} usage;

static void reach(spirv_checker *checker, usage *walk, uint32_t node, uint64_t entries)
{
    if (!(entries & ~walk->reaching[node]))
        return;
    walk->reaching[node] |= entries;
    if (bitset_insert(walk->is_queued, node))
        vector_push(checker->lasting, &walk->queue, node);
}

/* Leaves every function that is reached in the queue, some more than once. */
static void follow_calls(spirv_checker *checker, usage *walk, const spirv_entry_point *entries,
                         uint32_t count)
{
    walk->queue.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = number_map_get(&checker->calls.nodes, entries[i].function);
        if (node != NO_INDEX)
            reach(checker, walk, node, UINT64_C(1) << i);
    }
    for (uint32_t i = 0; i < walk->queue.count; i++) {
        uint32_t node = walk->queue.items[i];
        bitset_remove(walk->is_queued, node);
        for_each_neighbour (callee, checker->calls.callees, node)
            reach(checker, walk, callee, walk->reaching[node]);
    }
}

typedef struct batch {
    const spirv_entry_point *entries;
    number_map places; /* of a variable's mask */
    VECTOR(uint64_t) listing_entries;
    spirv_id push_constants[BATCH];
} batch;

static uint64_t *entries_listing(spirv_checker *checker, batch *of, spirv_id variable)
{
    uint32_t *place = number_map_at(&checker->memory, &of->places, variable);
    if (*place == NO_INDEX) {
        *place = of->listing_entries.count;
        vector_push(&checker->memory, &of->listing_entries, 0);
    }
    return &of->listing_entries.items[*place];
}

static void check_use(spirv_checker *checker, batch *of, const spirv_instruction *variable,
                      uint64_t users)
{
    uint32_t storage = variable->operands[0];
    look_at(checker, variable);
    if (checker->minor_version >= 4 || is_input_or_output(storage)) {
        uint64_t lacking = users & ~*entries_listing(checker, of, variable->result);
        require(!lacking, "the entry point %s uses it, but does not list it in its interface%s",
                NAME(of->entries[lowest_bit(lacking)].function),
                is_input_or_output(storage) ? "" : ", as it must from SPIR-V 1.4 on");
    }
    if (storage != SpvStorageClassPushConstant || !checker->is_vulkan || HAS(PushConstantBanksNV))
        return;
    for_each_bit (i, users) {
        require_as("OpEntryPoint-06674",
                   !of->push_constants[i] || of->push_constants[i] == variable->result,
                   "the entry point %s uses another variable in PushConstant, %s",
                   NAME(of->entries[i].function), NAME(of->push_constants[i]));
        of->push_constants[i] = variable->result;
    }
}

static void check_batch(spirv_checker *checker, usage *walk, const spirv_entry_point *entries,
                        uint32_t count)
{
    batch of = {entries, .push_constants = {0}};
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < entries[i].interface_count; k++)
            *entries_listing(checker, &of, entries[i].interface[k]) |= UINT64_C(1) << i;
    }
    follow_calls(checker, walk, entries, count);
    for (uint32_t i = 0; i < walk->queue.count; i++) {
        uint32_t node = walk->queue.items[i];
        if (!walk->reaching[node])
            continue;
        for_each_neighbour (use, walk->uses, node)
            check_use(checker, &of, checker->global_uses.items[use].variable, walk->reaching[node]);
        walk->reaching[node] = 0;
    }
}

void spirv_check_interfaces(spirv_checker *checker)
{
    const spirv_entry_point *entries = checker->entry_points.items;
    uint32_t count = checker->entry_points.count, function_count = checker->module->functions.count;
    for (uint32_t i = 0; i < count; i++) {
        check_listing(checker, &entries[i]);
        arena_reset(&checker->memory);
    }

    pair_vector pairs = {0};
    for (uint32_t i = 0; i < checker->global_uses.count; i++)
        vector_push(checker->lasting, &pairs, (index_pair){checker->global_uses.items[i].node, i});
    usage walk = {adjacency_from_pairs(checker->lasting, function_count, &pairs),
                  arena_zeroed(checker->lasting, uint64_t, function_count),
                  .is_queued = bitset_new(checker->lasting, function_count)};
    for (uint32_t first = 0; pairs.count && first < count; first += BATCH) {
        check_batch(checker, &walk, entries + first, MIN(count - first, BATCH));
        arena_reset(&checker->memory);
    }
}
