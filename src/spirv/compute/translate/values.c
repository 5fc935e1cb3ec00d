/* The operands and the result of the instruction at hand. */
#include "spirv/compute/translate/translator.h"

void require_storable(translator *t, const data_type *type)
{
    if (type->form == FORM_POINTER && !type->kind)
        refuse_named(t, "variable pointers into another storage class",
                     spirv_name_of(SPIRV_KIND_StorageClass, type->storage_class));
    if (type->form == FORM_IMAGE)
        refuse(t, "images that are chosen as it runs");
    require(t, type->form != FORM_OTHER && !type->is_unsized, "a value cannot have this type");
    if (type->scalar_count > MOST_SCALARS)
        past_limit(t, "the number of scalars in one value", MOST_SCALARS);
}

scalar_id *scalars_new(translator *t, const data_type *type)
{
    require_storable(t, type);
    spend(t, type->scalar_count);
    return arena_array(t->memory, scalar_id, type->scalar_count);
}

static value *keep(translator *t, value kept)
{
    return arena_copy(t->memory, &kept, sizeof kept);
}

static value *global_named(translator *t, const spirv_instruction *definition)
{
    id_facts *facts = &t->ids[definition->result];
    if (facts->needs)
        refuse(t, facts->needs);
    if (!facts->global && definition->opcode == SpvOpVariable && t->activation)
        facts->global = keep(t, declare_variable(t, definition));
    return facts->global;
}

value *value_named(translator *t, spirv_id id)
{
    const spirv_instruction *definition = spirv_definition(t->module, id);
    value *found = NULL;
    if (definition && !definition->list->function)
        found = global_named(t, definition);
    else if (definition && definition->type && definition->opcode != SpvOpFunction &&
             t->activation && definition->list->function == t->activation->routine->function)
        found = &t->activation->values[t->ids[id].local];
    require(t, found && found->type && found->type->form != FORM_VOID, "an operand is not a value");
    return found;
}

value read_value(translator *t, spirv_id id)
{
    value found = *value_named(t, id);
    if (found.location) {
        scalar_id *encoded = scalars_new(t, found.type);
        *encoded = encoded_pointer(t, found);
        found = (value){found.type, .scalars = encoded};
    }
    return found;
}

uint32_t literal(translator *t, uint32_t index)
{
    require(t, index < t->operand_count, "an operand is missing");
    return t->operands[index];
}

value operand(translator *t, uint32_t index)
{
    return read_value(t, literal(t, index));
}

scalar_id scalar_operand(translator *t, uint32_t index)
{
    return operand(t, index).scalars[0];
}

void define_value(translator *t, value result)
{
    if (t->activation)
        t->activation->values[t->ids[t->at->result].local] = result;
    else
        t->ids[t->at->result].global = keep(t, result);
}

void define(translator *t, const scalar_id *scalars)
{
    define_value(t, (value){result_type(t), .scalars = scalars});
}

void define_scalar(translator *t, scalar_id scalar)
{
    define(t, arena_copy(t->memory, &scalar, sizeof scalar));
}

uint32_t cells_new(translator *t, const data_type *type)
{
    uint32_t first = t->p->cells.count;
    const scalar_place *places = scalars_of_type(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        program_cell(t->p, machine_type(places[i].kind));
    return first;
}
