/* Gives each variable its storage.
 *
 * A small one without arrays lives in cells, and so in registers. An array that only ever holds a
 * constant is a table that all invocations share. Everything starts as zero. */
#include "spirv/compute/translator.h"

enum { MOST_CELLS = 64, ALIGNMENT = 16 };

static uint32_t reserve(translator *t, uint32_t *used, uint64_t size, uint32_t copies)
{
    uint64_t start = align_up(*used, size < ALIGNMENT ? sizeof(uint64_t) : ALIGNMENT);
    uint64_t end = align_up(start + size, sizeof(uint64_t));
    if (end * copies > MOST_BYTES)
        past_limit(t, "the size of a workgroup's variables, in bytes,", MOST_BYTES);
    *used = (uint32_t)end;
    return (uint32_t)start;
}

uint32_t reserve_in_frame(translator *t, uint64_t size)
{
    return reserve(t, &t->interface->frame_size, size, t->interface->invocation_count);
}

static void place_in_memory(translator *t, object *storage, home where)
{
    storage->home = where;
    storage->unit = size_of_kind(storage->type->kinds);
    storage->access = FIRST_FREE_CLASS + t->object_count++ % (WEFT_ALIAS_MASK - BUFFER_CLASS);
    uint64_t size = (uint64_t)storage->type->scalar_count * storage->unit;
    storage->start = where == IN_FRAME ? reserve_in_frame(t, size)
                                       : reserve(t, &t->interface->variables_size, size, 1);
}

static void place_in_constants(translator *t, object *storage, spirv_id contents)
{
    const weft_value *scalars = read_value(t, contents).scalars;
    byte_vector *bytes = &t->interface->constants;
    uint32_t *table = &t->ids[contents].table;
    storage->home = IN_CONSTANTS;
    storage->unit = size_of_kind(storage->type->kinds);
    storage->access = FIXED_CLASS | WEFT_INVARIANT;
    if (!*table) {
        *table = bytes->count + 1;
        for (uint32_t i = 0; i < storage->type->scalar_count; i++) {
            uint64_t bits;
            require(t, weft_is_constant(t->b, scalars[i], &bits), "a constant is expected");
            vector_append(t->memory, bytes, &bits, storage->unit);
        }
    }
    storage->start = *table - 1;
}

/* Without barriers each invocation ends before the next begins, and all can use the same memory. */
static void place_privately(translator *t, object *storage)
{
    const data_type *type = storage->type;
    spirv_id contents = t->ids[storage->variable->result].contents;
    if (!type->has_array && type->scalar_count <= MOST_CELLS)
        storage->start = cells_new(t, type);
    else if (contents && !t->ids[contents].needs)
        place_in_constants(t, storage, contents);
    else
        place_in_memory(t, storage, t->has_barriers ? IN_FRAME : IN_WORKSPACE);
}

static void place_in_buffer(translator *t, object *storage, uint32_t storage_class)
{
    spirv_id id = storage->variable->result;
    if (storage->type->form == FORM_ARRAY)
        refuse(t, "arrays of buffers");
    require(t, storage->type->form == FORM_STRUCT, "a buffer is not a struct");
    buffer_use use = {id, PUSH_CONSTANT_SET, 0};
    if (storage_class != SpvStorageClassPushConstant) {
        use.set = decoration(t, id, SpvDecorationDescriptorSet);
        use.binding = decoration(t, id, SpvDecorationBinding);
        require(t, use.set != NO_INDEX && use.binding != NO_INDEX,
                "a buffer has no DescriptorSet or no Binding");
    }
    if (t->interface->buffers.count == MOST_BUFFERS)
        past_limit(t, "the number of buffers", MOST_BUFFERS);

    storage->home = IN_BUFFER;
    storage->start = t->interface->buffers.count;
    storage->is_read_only =
        storage_class != SpvStorageClassStorageBuffer &&
        (storage_class == SpvStorageClassPushConstant ||
         !spirv_decoration_of(&t->facts, storage->type->id, SpvDecorationBufferBlock));
    storage->access = storage->is_read_only ? FIXED_CLASS | WEFT_INVARIANT : BUFFER_CLASS;
    vector_push(t->memory, &t->interface->buffers, use);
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
        place_in_memory(t, storage, IN_WORKSPACE);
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

static value pointer_to(translator *t, const object *storage)
{
    const spirv_instruction *variable = storage->variable;
    location whole = {storage, storage->type, .matrix_stride = NO_INDEX};
    whole.is_volatile = spirv_decoration_of(&t->facts, variable->result, SpvDecorationVolatile);
    weft_value zero = weft_i64(t->b, 0);
    return (value){type_named(t, variable->type), arena_copy(t->memory, &zero, sizeof zero),
                   arena_copy(t->memory, &whole, sizeof whole), .first_cell = NO_INDEX};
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
    return pointer_to(t, storage);
}

void initialize_variable(translator *t, const object *storage)
{
    const spirv_instruction *variable = storage->variable;
    if (storage->home == IN_CONSTANTS)
        return;
    if (has_initializer(t, variable))
        store_through(t, pointer_to(t, storage), read_value(t, variable->operands[1]).scalars);
    else if (storage->home == IN_CELLS)
        store_through(t, pointer_to(t, storage), zero_value(t, storage->type).scalars);
    else
        clear_object(t, storage);
}
