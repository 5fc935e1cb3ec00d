/* Explicit layouts: that what lies in a buffer has offsets and strides, that these keep to Vulkan's
 * alignments, and that nothing else has them.
 *
 * A walk through each buffer's type would take exponential time, since types share their parts. So
 * the types that need a layout are marked first, from the last to the first, and then each is
 * measured and checked once for each set of rules, from the first to the last.
 *
 * Two things depend on what encloses a type. A matrix takes its stride from the member that it is
 * in, through any arrays: so an array keeps only what it adds to its innermost element, and the
 * member is checked. And whether a vector straddles 16 bytes depends on its offset in the whole
 * buffer: so a type keeps the set of offsets, modulo 16, at which one of its vectors would. */

#include "base/text.h"
#include "spirv/check/instructions/instructions.h"

#include <stdlib.h>

typedef enum rule_set { BASE, EXTENDED, SCALAR_RULES, RULE_SET_COUNT } rule_set;

enum { LINE = 16 }; /* the bytes that a vector may not straddle */

#define MOST_BYTES (UINT64_C(1) << 48) /* stands for any more */

typedef struct extent {
    uint64_t size;
    uint32_t alignment;
    uint16_t straddling; /* a bit for each offset modulo LINE */
} extent;

typedef struct layout {
    const spirv_instruction *user; /* the first that needs it; NULL if none does */
    uint32_t storage;
    bool is_outermost; /* in some buffer, so that it starts at the offset 0 */
    extent whole;      /* of a struct */

    /* Of an array, and of the arrays that are directly in it. */
    uint64_t added_size; /* up to the last innermost element */
    int64_t room;        /* the most that an innermost element may take */
    uint32_t stride_bits;
    uint16_t starts; /* of the innermost elements, a bit for each offset modulo LINE */
    bool is_sized;
} layout;

typedef struct surveyor {
    spirv_checker *checker;
    layout *layouts[RULE_SET_COUNT]; /* by the index of a type; NULL while none is marked */
    rule_set rules;
    bool is_relaxed;
    const layout *current;
} surveyor;

/* ---- Marking ---- */

static rule_set rules_for(const spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    if (has_feature(checker, storage == SpvStorageClassWorkgroup
                                 ? WEFT_SPIRV_WORKGROUP_SCALAR_BLOCK_LAYOUT
                                 : WEFT_SPIRV_SCALAR_BLOCK_LAYOUT))
        return SCALAR_RULES;
    return storage == SpvStorageClassUniform &&
                   !is_decorated(checker, type->id, SpvDecorationBufferBlock) &&
                   !has_feature(checker, WEFT_SPIRV_UNIFORM_BUFFER_STANDARD_LAYOUT)
               ? EXTENDED
               : BASE;
}

static void mark(surveyor *all, const spirv_type *type, uint32_t storage)
{
    spirv_checker *checker = all->checker;
    if (type->unarrayed->is_block && storage != SpvStorageClassPhysicalStorageBuffer)
        type = type->unarrayed; /* an array of descriptors */
    if (!type->members && !spirv_is_array(type))
        return;
    layout **layouts = &all->layouts[rules_for(checker, storage, type)];
    if (!*layouts)
        *layouts = arena_zeroed(&checker->memory, layout, checker->facts.types.count);
    if (!(*layouts)[type->index].user)
        (*layouts)[type->index] = (layout){checker->at, .storage = storage, true};
}

static void require_no_layout(spirv_checker *checker, const spirv_type *type, uint32_t storage)
{
    bool may_have_one =
        is_one_of(storage, SpvStorageClassFunction, SpvStorageClassPrivate)
            ? checker->minor_version <= 4
            : !is_one_of(storage, SpvStorageClassWorkgroup, SpvStorageClassUniformConstant);
    require_in_vulkan("None-10684",
                      may_have_one || !(type->holds & (SPIRV_HOLDS_LAYOUT | SPIRV_HOLDS_BLOCK)),
                      "in %s, %s cannot have an explicit layout: no Block, offset or stride",
                      ENUMERANT(StorageClass, storage), NAME(type->id));
}

static void mark_variable(surveyor *all)
{
    spirv_checker *checker = all->checker;
    const spirv_type *type = spirv_variable_type(&checker->facts, checker->at);
    uint32_t storage = operand(checker, 0);
    bool is_laid_out = storage == SpvStorageClassShaderRecordBufferKHR ||
                       spirv_has_explicit_layout(checker, storage);
    if (is_laid_out && type->unarrayed->is_block)
        mark(all, type, storage);
    else
        require_no_layout(checker, type, storage);
}

static void mark_untyped(surveyor *all, const spirv_type *type, uint32_t pointer_index)
{
    const spirv_type *pointer = type_at(all->checker, pointer_index);
    bool is_in_heap =
        pointer->storage == SpvStorageClassUniformConstant &&
        is_decorated(all->checker,
                     spirv_root_of(all->checker, operand(all->checker, pointer_index)),
                     SpvDecorationBuiltIn);
    if (pointer->opcode == SpvOpTypeUntypedPointerKHR &&
        (is_in_heap || spirv_has_explicit_layout(all->checker, pointer->storage)))
        mark(all, type, pointer->storage);
}

static void mark_instruction(void *context, spirv_instruction *instruction)
{
    surveyor *all = context;
    spirv_checker *checker = all->checker;
    look_at(checker, instruction);
    if (checker->result->storage == SpvStorageClassPhysicalStorageBuffer ||
        instruction->opcode == SpvOpBufferPointerEXT)
        mark(all, checker->result->element, checker->result->storage);
    switch (instruction->opcode) {
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        mark_variable(all);
        break;
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
    case SpvOpUntypedArrayLengthKHR:
        mark_untyped(all, type_named_at(checker, 0), 1);
        break;
    case SpvOpLoad:
        mark_untyped(all, checker->result, 0);
        break;
    case SpvOpStore:
        mark_untyped(all, type_at(checker, 1), 0);
        break;
    default:
        break;
    }
}

static void mark_parts(const spirv_checker *checker, layout *layouts)
{
    for (uint32_t i = checker->facts.types.count; i-- > 0;) {
        const spirv_type *type = checker->facts.types.items[i];
        for (uint32_t k = 0; layouts[i].user && k < (type->members ? type->length : 1); k++) {
            const spirv_type *part = spirv_part_type(type, k);
            if ((part->members || spirv_is_array(part)) && !layouts[part->index].user)
                layouts[part->index] = (layout){layouts[i].user, .storage = layouts[i].storage};
        }
    }
}

/* ---- Measuring ---- */

static const char *context_text(const surveyor *all)
{
    static const char *const names[] = {"base", "extended", "scalar"};
    const spirv_checker *checker = all->checker;
    const spirv_instruction *user = all->current->user;
    return text_format(checker->module->memory, "in %s for %s, under %s alignment",
                       ENUMERANT(StorageClass, all->current->storage),
                       user->result ? NAME(user->result) : "an OpStore", names[all->rules]);
}

#define require_of_layout(holds, format, ...) \
    require((holds), format " (%s)", __VA_ARGS__, context_text(all))

/* A literal decoration, or the constant of its kin that takes an id. False if neither is there. A
 * value that only specialization will tell is NO_INDEX. */
static bool read_place(const spirv_checker *checker, spirv_id id, uint32_t member, uint32_t kind,
                       uint32_t kind_by_id, uint32_t *value)
{
    const spirv_decoration *literal = spirv_member_decoration(&checker->facts, id, member, kind);
    const spirv_decoration *by_id =
        spirv_member_decoration(&checker->facts, id, member, kind_by_id);
    uint64_t known;
    *value = by_id && spirv_integer_value(&checker->facts, by_id->operands[0], &known)
                 ? (uint32_t)known
             : literal ? literal->operands[0]
                       : NO_INDEX;
    return literal || by_id;
}

static uint16_t rotated(uint16_t offsets, uint32_t by)
{
    return (uint16_t)(offsets << by % LINE | offsets >> (LINE - by % LINE));
}

static extent vector_extent(const surveyor *all, const spirv_type *scalar, uint32_t length)
{
    uint32_t bytes = MAX(scalar->width / 8, 1);
    extent vector = {(uint64_t)bytes * length,
                     bytes * (all->rules == SCALAR_RULES || length == 1 ? 1
                              : length == 2                             ? 2
                                                                        : 4),
                     0};
    for (uint32_t at = 1; all->is_relaxed && length > 1 && at < LINE; at++)
        vector.straddling |= (uint16_t)((at + vector.size > LINE) << at);
    return vector;
}

static uint32_t aggregate_alignment(const surveyor *all, uint32_t alignment)
{
    return all->rules == EXTENDED ? MAX(alignment, LINE) : alignment;
}

static extent matrix_extent(const surveyor *all, const spirv_type *matrix, const spirv_type *holder,
                            uint32_t member)
{
    spirv_checker *checker = all->checker;
    if (!holder)
        return (extent){0, 1, 0};
    const spirv_decoration *stride =
        spirv_member_decoration(&checker->facts, holder->id, member, SpvDecorationMatrixStride);
    bool is_by_rows = is_member_decorated(checker, holder, member, SpvDecorationRowMajor);
    require(is_by_rows || is_member_decorated(checker, holder, member, SpvDecorationColMajor),
            "its member %u has a matrix, so it needs RowMajor or ColMajor (%s)", member,
            context_text(all));
    require(stride, "its member %u has a matrix, so it needs a MatrixStride (%s)", member,
            context_text(all));

    uint32_t rows = matrix->element->length, columns = matrix->length;
    extent line = vector_extent(all, matrix->scalar, is_by_rows ? columns : rows);
    uint32_t alignment = aggregate_alignment(all, line.alignment);
    require_of_layout(stride->operands[0] % alignment == 0,
                      "the MatrixStride of its member %u, %u, is no multiple of %u", member,
                      stride->operands[0], alignment);
    uint64_t size = is_by_rows ? (rows - UINT64_C(1)) * stride->operands[0] + line.size
                               : (uint64_t)columns * stride->operands[0];
    return (extent){MIN(size, MOST_BYTES), alignment, 0};
}

/* Of a type that is no array. A matrix needs the member that holds it. */
static extent single_extent(const surveyor *all, const spirv_type *type, const spirv_type *holder,
                            uint32_t member)
{
    const spirv_instruction *handles = all->checker->module->sections[SPIRV_ADDRESSING_MODE].first;
    if (type->members)
        return all->layouts[all->rules][type->index].whole;
    if (type->shape == MAT)
        return matrix_extent(all, type, holder, member);
    if (type->shape)
        return vector_extent(all, type->scalar, type->length);
    uint32_t bytes = spirv_is_pointer(type)                         ? 8
                     : handles && (type->holds & SPIRV_HOLDS_IMAGE) ? handles->operands[0] / 8
                                                                    : 0;
    return (extent){bytes, MAX(bytes, 1), 0};
}

static uint32_t stride_of(const spirv_checker *checker, const spirv_type *array)
{
    uint32_t stride;
    read_place(checker, array->id, SPIRV_NO_MEMBER, SpvDecorationArrayStride,
               SpvDecorationArrayStrideIdEXT, &stride);
    return stride;
}

/* Finds which of the arrays is at fault, when the sums say that one is. */
static void check_each_stride(const surveyor *all, const spirv_type *array, extent innermost)
{
    spirv_checker *checker = all->checker;
    uint32_t alignment = aggregate_alignment(all, innermost.alignment);
    for (; spirv_is_array(array); array = array->element) {
        uint32_t stride = stride_of(checker, array);
        uint64_t size = innermost.size + all->layouts[all->rules][array->element->index].added_size;
        look_at(checker, spirv_definition(checker->module, array->id));
        if (stride == NO_INDEX)
            continue;
        require_of_layout(stride % alignment == 0, "its stride, %u, is no multiple of %u", stride,
                          alignment);
        require_of_layout(stride >= size,
                          "its stride, %u, is less than the %llu bytes of an element", stride,
                          (unsigned long long)size);
    }
}

static extent extent_of(const surveyor *all, const spirv_type *type, const spirv_type *holder,
                        uint32_t member)
{
    extent innermost = single_extent(all, type->unarrayed, holder, member);
    if (!spirv_is_array(type))
        return innermost;
    const layout *array = &all->layouts[all->rules][type->index];
    extent whole = {array->is_sized ? MIN(array->added_size + innermost.size, MOST_BYTES) : 0,
                    aggregate_alignment(all, innermost.alignment), 0};
    if ((array->stride_bits % whole.alignment || (int64_t)innermost.size > array->room)) {
        const spirv_instruction *at = all->checker->at;
        check_each_stride(all, type, innermost);
        look_at(all->checker, at);
    }
    for_each_bit (start, type->unarrayed->members ? array->starts : 0)
        whole.straddling |= rotated(innermost.straddling, LINE - (uint32_t)start);
    return whole;
}

static void measure_array(const surveyor *all, const spirv_type *type, layout *array)
{
    static const layout of_single = {.room = (int64_t)MOST_BYTES, .starts = 1, .is_sized = true};
    spirv_checker *checker = all->checker;
    const layout *inner = spirv_is_array(type->element)
                              ? &all->layouts[all->rules][type->element->index]
                              : &of_single;
    uint32_t stride;
    bool has_stride = read_place(checker, type->id, SPIRV_NO_MEMBER, SpvDecorationArrayStride,
                                 SpvDecorationArrayStrideIdEXT, &stride);
    require_in_the_end(NULL,
                       has_stride || type->element->is_block ||
                           ((type->holds & SPIRV_HOLDS_DESCRIPTOR) && !array->is_outermost),
                       "it needs an ArrayStride (%s)", context_text(all));
    require_of_layout(stride != 0, "its stride cannot be %u", stride);
    bool is_known = stride != NO_INDEX;
    stride = is_known ? stride : 0;

    array->is_sized = type->length && inner->is_sized && is_known;
    array->added_size =
        array->is_sized
            ? MIN(inner->added_size + MIN((type->length - UINT64_C(1)) * stride, MOST_BYTES),
                  MOST_BYTES)
            : 0;
    array->room =
        is_known ? MIN(inner->room, (int64_t)stride - (int64_t)inner->added_size) : inner->room;
    array->stride_bits = inner->stride_bits | stride;
    for (uint32_t i = 0; i < MAX(MIN(type->length, LINE), 1); i++)
        array->starts |= rotated(inner->starts, i * (stride % LINE));
    extent_of(all, type, NULL, 0);
}

static int compare_places(const void *first, const void *second)
{
    uint64_t x = *(const uint64_t *)first, y = *(const uint64_t *)second;
    return (x > y) - (x < y);
}

/* Each member as its offset above its index, in order. One whose offset is not known comes last. */
static const uint64_t *sorted_members(const surveyor *all, const spirv_type *type)
{
    spirv_checker *checker = all->checker;
    uint64_t *places = arena_array(&checker->memory, uint64_t, type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        uint32_t offset;
        require(read_place(checker, type->id, i, SpvDecorationOffset, SpvDecorationOffsetIdEXT,
                           &offset),
                "its member %u needs an Offset (%s)", i, context_text(all));
        places[i] = (uint64_t)offset << 32 | i;
    }
    qsort(places, type->length, sizeof *places, compare_places);
    return places;
}

static void measure_struct(const surveyor *all, const spirv_type *type, layout *of)
{
    spirv_checker *checker = all->checker;
    const uint64_t *places = sorted_members(all, type);
    uint64_t free_from = 0;
    of->whole.alignment = aggregate_alignment(all, 1);
    for (uint32_t i = 0; i < type->length; i++) {
        uint32_t member = (uint32_t)places[i], offset = (uint32_t)(places[i] >> 32);
        const spirv_type *part = type->members[member];
        extent own = extent_of(all, part, type, member);
        of->whole.alignment = MAX(of->whole.alignment, own.alignment);
        if (offset == NO_INDEX)
            continue;
        uint32_t alignment =
            all->is_relaxed && part->shape == VEC ? MAX(part->width / 8, 1) : own.alignment;
        require_as("VUID-RuntimeSpirv-samplerDescriptorAlignment-11476",
                   part->opcode != SpvOpTypeSampler || offset % alignment == 0,
                   "the offset of its sampler, %u, is no multiple of %u (%s)", offset, alignment,
                   context_text(all));
        require_of_layout(offset % alignment == 0,
                          "the offset of its member %u, %u, is no multiple of %u", member, offset,
                          alignment);
        require_of_layout(
            offset >= free_from,
            "its member %u, at the offset %u, overlaps the one before, which takes up to %llu",
            member, offset, (unsigned long long)free_from);
        require_as("OpTypeRuntimeArray-04680",
                   part->opcode != SpvOpTypeRuntimeArray || i + 1 == type->length,
                   "its runtime array must have the greatest offset (%s)", context_text(all));
        require_of_layout(!of->is_outermost || !(own.straddling >> offset % LINE & 1),
                          "at the offset %u, a vector in its member %u straddles 16 bytes", offset,
                          member);
        of->whole.straddling |= rotated(own.straddling, LINE - offset % LINE);
        of->whole.size = free_from = offset + own.size;
        if (all->rules != SCALAR_RULES && (part->members || spirv_is_array(part)))
            free_from = (free_from + own.alignment - 1) / own.alignment * own.alignment;
    }
}

static void check_marked(surveyor *all)
{
    spirv_checker *checker = all->checker;
    layout *layouts = all->layouts[all->rules];
    all->is_relaxed =
        all->rules != SCALAR_RULES &&
        (checker->environment.level > 10 || has_feature(checker, WEFT_SPIRV_RELAX_BLOCK_LAYOUT));
    mark_parts(checker, layouts);
    for (uint32_t i = 0; i < checker->facts.types.count; i++) {
        const spirv_type *type = checker->facts.types.items[i];
        if (!layouts[i].user)
            continue;
        all->current = &layouts[i];
        look_at(checker, spirv_definition(checker->module, type->id));
        (type->members ? measure_struct : measure_array)(all, type, &layouts[i]);
    }
}

void spirv_check_offsets(spirv_checker *checker)
{
    if (!checker->is_vulkan || has_feature(checker, WEFT_SPIRV_SKIP_BLOCK_LAYOUT))
        return;
    surveyor all = {.checker = checker};
    spirv_visit(checker->module, mark_instruction, &all);
    for (all.rules = BASE; all.rules < RULE_SET_COUNT; all.rules++) {
        if (all.layouts[all.rules])
            check_marked(&all);
    }
}
