/* The operands and the result of the instruction at hand.
 *
 * A barrier resumes in the middle of the function, where no definition dominates. So in a shader
 * with barriers a value travels from its segment to any other in cells. */
#include "spirv/compute/translator.h"

void require_storable(translator *t, const data_type *type)
{
    if (type->form == FORM_POINTER)
        refuse(t, "variable pointers");
    require(t, type->form != FORM_OTHER && !type->is_unsized, "a value cannot have this type");
    if (type->scalar_count > MOST_SCALARS)
        past_limit(t, "the number of scalars in one value", MOST_SCALARS);
}

weft_value *scalars_new(translator *t, const data_type *type)
{
    require_storable(t, type);
    spend(t, type->scalar_count);
    return arena_array(t->memory, weft_value, type->scalar_count);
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
    if (found.first_cell == NO_INDEX || found.segment == t->segment)
        return found;
    uint32_t count = found.type->scalar_count;
    spend(t, count);
    weft_value *scalars = arena_copy(t->memory, found.scalars, count * sizeof *scalars);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits;
        if (!weft_is_constant(t->b, scalars[i], &bits))
            scalars[i] = cell_get(t, found.first_cell + i);
    }
    found.scalars = scalars;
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

weft_value scalar_operand(translator *t, uint32_t index)
{
    return operand(t, index).scalars[0];
}

static void publish(translator *t, value *result)
{
    result->segment = t->segment;
    result->first_cell = t->cells.count;
    for (uint32_t i = 0; i < result->type->scalar_count; i++) {
        uint32_t index = cell_new(t, weft_type_of(t->b, result->scalars[i]));
        uint64_t bits;
        if (!weft_is_constant(t->b, result->scalars[i], &bits))
            cell_set(t, index, result->scalars[i]);
    }
}

void define_value(translator *t, value result)
{
    result.first_cell = NO_INDEX;
    if (!t->activation) {
        t->ids[t->at->result].global = keep(t, result);
        return;
    }
    if (t->has_barriers)
        publish(t, &result);
    t->activation->values[t->ids[t->at->result].local] = result;
}

void define(translator *t, const weft_value *scalars)
{
    define_value(t, (value){result_type(t), .scalars = scalars});
}

void define_scalar(translator *t, weft_value scalar)
{
    define(t, arena_copy(t->memory, &scalar, sizeof scalar));
}
