/* Vulkan's locations: every input and output of a graphics stage has them, and no two share a
 * component of one. */

#include "spirv/check/terms.h"

/* No device has more. Those beyond are not compared. */
enum { MOST_LOCATIONS = 4096, COMPONENTS = 4 };

/* Inputs and outputs have locations of their own, and so have a patch, an Index and a Stream. */
enum { OUTPUT_SPACE = 1, SECOND_SPACE = 2, STREAMS = 4, SPACES = STREAMS * SECOND_SPACE };

typedef struct assignment {
    spirv_checker *checker;
    const uint32_t
        *counts; /* of each type's locations, by its index; NO_INDEX if it can have none */
    const spirv_entry_point *entry;
    uint32_t
        *takers[SPACES]; /* by location and component: one more than the last entry point's place */
    uint32_t space;
} assignment;

static uint32_t count_of(const uint32_t *counts, const spirv_type *type)
{
    uint64_t count = 0;
    if (spirv_fits(type, ANY_CLASS))
        return type->width == 64 && type->length > 2 ? 2 : 1;
    if (type->storage == SpvStorageClassPhysicalStorageBuffer)
        return 1;
    if (!type->members && type->shape != MAT && type->opcode != SpvOpTypeArray)
        return NO_INDEX;
    for (uint32_t i = 0; i < (type->members ? type->length : 1); i++) {
        const spirv_type *inner = spirv_part_type(type, i);
        uint32_t part = spirv_is_pointer(inner) ? count_of(counts, inner)
                                                : counts[inner->index]; /* it may come later */
        if (part == NO_INDEX)
            return NO_INDEX;
        count += (uint64_t)part * (type->members ? 1 : MAX(type->length, 1));
    }
    return (uint32_t)MIN(count, MOST_LOCATIONS);
}

static void take(const assignment *all, uint64_t first, uint64_t count)
{
    spirv_checker *checker = all->checker;
    uint32_t taker = (uint32_t)(all->entry - checker->entry_points.items) + 1;
    uint32_t *takers = all->takers[all->space];
    bool is_output = all->space & OUTPUT_SPACE;
    for (uint64_t i = first; i < MIN(first + count, MOST_LOCATIONS * COMPONENTS); i++) {
        require_as(is_output ? "OpEntryPoint-08722" : "OpEntryPoint-08721", takers[i] != taker,
                   "another %s of %s has the component %u of the location %u",
                   is_output ? "output" : "input", NAME(all->entry->function),
                   (uint32_t)i % COMPONENTS, (uint32_t)i / COMPONENTS);
        takers[i] = taker;
    }
}

/* `member` is SPIRV_NO_MEMBER for a variable. */
static void assign(const assignment *all, spirv_id id, uint32_t member, const spirv_type *type)
{
    spirv_checker *checker = all->checker;
    const spirv_facts *facts = &checker->facts;
    uint64_t location =
        spirv_member_decoration(facts, id, member, SpvDecorationLocation)->operands[0];
    const spirv_decoration *component =
        spirv_member_decoration(facts, id, member, SpvDecorationComponent);
    const spirv_type *single = type->unarrayed;
    uint32_t count = all->counts[type->index];
    require(count != NO_INDEX, "%s cannot have a location", TYPE(type));
    if (!spirv_fits(single, ANY_CLASS)) {
        take(all, location * COMPONENTS, (uint64_t)count * COMPONENTS);
        return;
    }
    for (uint32_t i = 0; i < count && location + i < MOST_LOCATIONS;
         i += all->counts[single->index])
        take(all, (location + i) * COMPONENTS + (component ? component->operands[0] : 0),
             (uint64_t)single->length * (single->width == 64 ? 2 : 1));
}

/* Whether the variable has an element for each vertex, which take the same locations. */
static bool is_per_vertex(const spirv_checker *checker, uint32_t stage, spirv_id id, bool is_input)
{
    if (stage & IN_TESSELLATION)
        return !is_decorated(checker, id, SpvDecorationPatch) &&
               (is_input || stage == IN_TESSELLATION_CONTROL);
    return is_input &&
           (stage == IN_GEOMETRY || is_decorated(checker, id, SpvDecorationPerVertexKHR));
}

static void assign_members(const assignment *all, const spirv_type *type)
{
    spirv_checker *checker = all->checker;
    for (uint32_t i = 0; i < type->length; i++) {
        require_as("Location-04919", is_member_decorated(checker, type, i, SpvDecorationLocation),
                   "it has no Location, so member %u of %s needs one", i, NAME(type->id));
        require_as("Location-04918", !(type->members[i]->holds & SPIRV_HOLDS_LOCATION),
                   "the members of member %u of %s cannot have a Location", i, NAME(type->id));
        assign(all, type->id, i, type->members[i]);
    }
}

static void check_variable(assignment *all, const spirv_instruction *variable)
{
    spirv_checker *checker = all->checker;
    spirv_id id = variable->result;
    bool is_input = variable->operands[0] == SpvStorageClassInput;
    const spirv_type *type = spirv_variable_type(&checker->facts, variable);
    const spirv_decoration *index = spirv_decoration_of(&checker->facts, id, SpvDecorationIndex);
    look_at(checker, variable);
    if (is_decorated(checker, id, SpvDecorationBuiltIn))
        return;
    require(!index || all->entry->stage == IN_FRAGMENT,
            "Index is only for an output of a fragment shader");
    if (spirv_is_array(type) && is_per_vertex(checker, all->entry->stage, id, is_input))
        type = type->element;
    if (type->members && (type->holds & SPIRV_HOLDS_BUILT_IN))
        return;

    bool has_location = is_decorated(checker, id, SpvDecorationLocation);
    require_as(type->members ? "Location-04917" : "Location-04916",
               has_location || is_decorated(checker, type->id, SpvDecorationBlock),
               "it needs a Location");
    bool is_second =
        is_decorated(checker, id, SpvDecorationPatch) || (index && index->operands[0] == 1);
    const spirv_decoration *stream = spirv_decoration_of(&checker->facts, id, SpvDecorationStream);
    uint32_t layer = stream && !is_input ? stream->operands[0] % STREAMS : is_second;
    all->space = (is_input ? 0 : OUTPUT_SPACE) + layer * SECOND_SPACE;
    if (!all->takers[all->space])
        all->takers[all->space] =
            arena_zeroed(&checker->memory, uint32_t, MOST_LOCATIONS * COMPONENTS);
    require_as("Location-04918",
               !has_location || !type->members || !(type->holds & SPIRV_HOLDS_LOCATION),
               "it has a Location, so the members of %s cannot", NAME(type->id));
    if (has_location)
        assign(all, id, SPIRV_NO_MEMBER, type);
    else
        assign_members(all, type);
}

static void check_entry_point(assignment *all)
{
    spirv_checker *checker = all->checker;
    number_map seen = {0}; /* before SPIR-V 1.4 an interface may repeat itself */
    for (uint32_t i = 0; i < all->entry->interface_count; i++) {
        const spirv_instruction *variable =
            spirv_definition(checker->module, all->entry->interface[i]);
        uint32_t *mark = number_map_at(&checker->memory, &seen, variable->result);
        if (*mark == NO_INDEX &&
            is_one_of(variable->operands[0], SpvStorageClassInput, SpvStorageClassOutput))
            check_variable(all, variable);
        *mark = 0;
    }
}

void spirv_check_locations(spirv_checker *checker)
{
    uint32_t *counts = arena_array(&checker->memory, uint32_t, checker->facts.types.count);
    for (uint32_t i = 0; i < checker->facts.types.count; i++)
        counts[i] = count_of(counts, checker->facts.types.items[i]);

    assignment all = {checker, counts, .space = 0};
    for (uint32_t i = 0; i < checker->entry_points.count; i++) {
        all.entry = &checker->entry_points.items[i];
        if (!(all.entry->stage & (IN_VERTEX | IN_TESSELLATION | IN_GEOMETRY | IN_FRAGMENT)))
            continue;
        check_entry_point(&all);
    }
}
