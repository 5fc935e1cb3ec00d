/* Gives each variable its storage.
 *
 * A small one without arrays lives in cells, and so in registers. An array that only ever holds a
 * constant is a table that all invocations share. Everything starts as zero. */
#include "spirv/compute/translate/translator.h"

enum { MOST_CELLS = 64 };

static uint32_t reserve(translator *t, uint32_t *used, uint64_t size)
{
    uint64_t start = align_up(*used, size < VECTOR_SIZE ? sizeof(uint64_t) : VECTOR_SIZE);
    uint64_t end = align_up(start + size, sizeof(uint64_t));
    if (end > MOST_BYTES)
        past_limit(t, "the size of a workgroup's variables, in bytes,", MOST_BYTES);
    *used = (uint32_t)end;
    return (uint32_t)start;
}

/* A variable pointer does not know its variable, so all must be laid out alike. */
uint32_t workgroup_unit(const translator *t)
{
    if (!spirv_declares(t->module, SpvCapabilityVariablePointers))
        return 0;
    bool may_be_wide = spirv_declares(t->module, SpvCapabilityInt64) ||
                       spirv_declares(t->module, SpvCapabilityFloat64) ||
                       spirv_declares(t->module, SpvCapabilityPhysicalStorageBufferAddresses);
    return may_be_wide ? sizeof(uint64_t) : WORD_SIZE;
}

static void place_in_memory(translator *t, object *storage, home where)
{
    storage->home = where;
    storage->unit =
        MAX(size_of_kind(storage->type->kinds), where == IN_FRAME ? WORD_SIZE : workgroup_unit(t));
    storage->alias = FIRST_FREE_CLASS + t->object_count++ % (WEFT_ALIAS_MASK - BUFFER_CLASS);
    storage->start =
        reserve(t, where == IN_FRAME ? &t->p->private_size : &t->interface->variables_size,
                (uint64_t)storage->type->scalar_count * storage->unit);
}

static void place_in_constants(translator *t, object *storage, spirv_id contents)
{
    const scalar_id *scalars = read_value(t, contents).scalars;
    byte_vector *bytes = &t->interface->constants;
    uint32_t *table = &t->ids[contents].table;
    storage->home = IN_CONSTANTS;
    storage->unit = size_of_kind(storage->type->kinds);
    storage->alias = FIXED_CLASS | WEFT_INVARIANT;
    if (!*table) {
        *table = bytes->count + 1;
        for (uint32_t i = 0; i < storage->type->scalar_count; i++) {
            uint64_t bits;
            require(t, program_is_constant(t->p, scalars[i], &bits), "a constant is expected");
            vector_append(t->memory, bytes, &bits, storage->unit);
        }
    }
    storage->start = *table - 1;
}

static void place_privately(translator *t, object *storage)
{
    const data_type *type = storage->type;
    spirv_id contents = t->ids[storage->variable->result].contents;
    if (!type->has_array && type->scalar_count <= MOST_CELLS)
        storage->start = cells_new(t, type);
    else if (contents && !t->ids[contents].needs)
        place_in_constants(t, storage, contents);
    else
        place_in_memory(t, storage, IN_FRAME);
}

uint32_t add_buffer(translator *t, buffer_use use)
{
    uint32_t index = t->interface->buffers.count;
    if (index == MOST_BUFFERS)
        past_limit(t, "the number of buffers", MOST_BUFFERS);
    use.view = use.set == PUSH_CONSTANT_SET ? PUSH_CONSTANT_VIEW : FIRST_BUFFER_VIEW + index;
    vector_push(t->memory, &t->interface->buffers, use);
    return index;
}

static void place_in_buffer(translator *t, object *storage, uint32_t storage_class)
{
    spirv_id id = storage->variable->result;
    if (storage->type->form == FORM_ARRAY)
        refuse(t, "arrays of buffers");
    bool is_image = storage_class == SpvStorageClassUniformConstant;
    require(t, storage->type->form == (is_image ? FORM_IMAGE : FORM_STRUCT),
            "a buffer is not a struct");
    buffer_use use = {id, PUSH_CONSTANT_SET,
                      .texel_size = is_image ? texel_size(t, storage->type) : 0};
    if (storage_class != SpvStorageClassPushConstant) {
        use.set = decoration(t, id, SpvDecorationDescriptorSet);
        use.binding = decoration(t, id, SpvDecorationBinding);
        require(t, use.set < WORKGROUP_SET && use.binding != NO_INDEX,
                "a buffer has no DescriptorSet or no Binding");
    }
    storage->home = IN_BUFFER;
    storage->unit = 0;
    storage->start = add_buffer(t, use);
    storage->is_read_only =
        storage_class != SpvStorageClassStorageBuffer && !is_image &&
        (storage_class == SpvStorageClassPushConstant ||
         !spirv_decoration_of(&t->facts, storage->type->id, SpvDecorationBufferBlock));
    storage->alias = storage->is_read_only ? FIXED_CLASS | WEFT_INVARIANT : BUFFER_CLASS;
}

static void place_in_built_in(translator *t, object *storage)
{
    storage->home = IN_BUILT_IN;
    storage->start = decoration(t, storage->variable->result, SpvDecorationBuiltIn);
    storage->is_read_only = true;
    require(t, storage->start != NO_INDEX, "an input of a compute shader is not a built-in");
    uint32_t length = built_in_length(storage->start);
    if (!length)
        refuse_named(t, "another built-in", spirv_name_of(SPIRV_KIND_BuiltIn, storage->start));
    require(t, is_of(storage->type, KIND_I32) && storage->type->scalar_count == length,
            "a built-in has the wrong type");
}

static bool has_initializer(const translator *t, const spirv_instruction *variable)
{
    return variable->count > 1 &&
           !spirv_definition_as(t->module, variable->operands[1], SpvOpConstantNull);
}

static void place(translator *t, object *storage, uint32_t storage_class)
{
    switch (storage_class) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
        place_in_buffer(t, storage, storage_class);
        return;
    case SpvStorageClassInput:
        place_in_built_in(t, storage);
        return;
    case SpvStorageClassWorkgroup:
        if (spirv_declares(t->module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR))
            refuse(t, "an explicit layout of workgroup memory");
        require(t, !has_initializer(t, storage->variable), "workgroup memory must start as zero");
        place_in_memory(t, storage, IN_WORKGROUP);
        break;
    case SpvStorageClassPrivate:
        vector_push(t->memory, &t->privates, storage);
        /* fall through */
    case SpvStorageClassFunction:
        place_privately(t, storage);
        break;
    default:
        refuse_named(t, "another storage class",
                     spirv_name_of(SPIRV_KIND_StorageClass, storage_class));
    }
    require(t, !storage->type->is_unsized, "only a buffer can have a runtime array");
}

static location location_of(translator *t, const object *storage)
{
    const spirv_instruction *variable = storage->variable;
    location whole = {storage, storage->type, .matrix_stride = NO_INDEX};
    whole.is_volatile = spirv_decoration_of(&t->facts, variable->result, SpvDecorationVolatile);
    return whole;
}

/* Its errors have the variable's place, not that of its first use. */
value declare_variable(translator *t, const spirv_instruction *variable)
{
    const spirv_instruction *user = t->at;
    t->at = variable;
    const data_type *type = result_type(t);
    object *storage = arena_array(t->memory, object, 1);
    *storage = (object){variable, type->element, IN_CELLS, .unit = 1};
    place(t, storage, variable->operands[0]);
    t->at = user;
    location whole = location_of(t, storage);
    return (value){type, .location = arena_copy(t->memory, &whole, sizeof whole)};
}

void initialize_variable(translator *t, const object *storage)
{
    const spirv_instruction *variable = storage->variable;
    if (storage->home == IN_CONSTANTS)
        return;
    if (has_initializer(t, variable))
        store_through(t, location_of(t, storage), read_value(t, variable->operands[1]).scalars);
    else if (storage->home == IN_CELLS)
        store_through(t, location_of(t, storage), zero_value(t, storage->type).scalars);
    else
        clear_object(t, storage);
}
