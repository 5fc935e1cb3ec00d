/* Element segments. */
#include "wasm/decode/decoder.h"

static module_element read_function_element(decoder *d, value_type type, bool is_expression)
{
    weft_wasm_module *module = d->module;
    if (!is_expression) {
        uint32_t index = read_index(d->reader, module->functions.count, "function");
        module->functions.items[index].is_referenced = true;
        return index;
    }

    /* No constant instruction makes a function of anything, so the expression is a single step. */
    wasm_decode_constant(d, type);
    constant_step step = vector_pop(&module->constant_steps);
    if (step.opcode->form == FORM_REF_NULL)
        return ELEMENT_NULL;
    return (uint32_t)step.operand + (step.opcode->form == FORM_GLOBAL_GET ? ELEMENT_GLOBAL : 0);
}

static void read_elements(decoder *d, element_segment *segment, bool are_expressions)
{
    segment->count = wasm_read_count(d->reader, WASM_MAX_TABLE_ELEMENTS, "elements in a segment");
    if (is_managed(segment->type)) {
        segment->expressions = arena_array(d->memory, module_constant, segment->count);
        for (uint32_t i = 0; i < segment->count; i++)
            segment->expressions[i] = wasm_decode_constant(d, segment->type);
        return;
    }
    segment->elements = arena_array(d->memory, module_element, segment->count);
    for (uint32_t i = 0; i < segment->count; i++)
        segment->elements[i] = read_function_element(d, segment->type, are_expressions);
}

static void attach_to_table(decoder *d, const element_segment *segment)
{
    module_table *table = &d->module->tables.items[segment->table];
    if (!matches(d->module, segment->type, table->type))
        reader_invalid(d->reader, "type mismatch: %s elements for a table of %s",
                       describe_type(d, segment->type), describe_type(d, table->type));
    if (is_managed(segment->type))
        return;

    for (uint32_t i = 0; i < segment->count; i++) {
        module_element element = segment->elements[i];
        if (element != ELEMENT_NULL &&
            (element >= ELEMENT_GLOBAL || is_imported(d->module, WEFT_WASM_FUNCTION, element)))
            table->may_hold_foreign = true;
    }
}

void wasm_decode_element_segment(decoder *d)
{
    enum { INACTIVE = 1, NAMES_TABLE = 2, DECLARATIVE = 2, EXPRESSIONS = 4 };
    uint32_t flags = read_u32(d->reader);
    if (flags >= 2 * EXPRESSIONS)
        reader_invalid(d->reader, "malformed elements segment kind %u", flags);

    element_segment segment = {.mode = SEGMENT_ACTIVE,
                               .type = HEAP_FUNC | (flags & EXPRESSIONS ? 0 : TYPE_NOT_NULL)};
    if (flags & INACTIVE) {
        segment.mode = flags & DECLARATIVE ? SEGMENT_DECLARATIVE : SEGMENT_PASSIVE;
    } else {
        segment.table = flags & NAMES_TABLE ? read_u32(d->reader) : 0;
        if (segment.table >= d->module->tables.count)
            reader_invalid(d->reader, "unknown table %u", segment.table);
        segment.offset =
            wasm_decode_constant(d, address_type(d->module->tables.items[segment.table].limits));
    }
    if (flags & (INACTIVE | NAMES_TABLE)) {
        if (flags & EXPRESSIONS)
            segment.type = wasm_decode_reference_type(d);
        else if (read_byte(d->reader) != 0)
            reader_invalid(d->reader, "malformed element kind");
    }

    read_elements(d, &segment, flags & EXPRESSIONS);
    if (segment.mode == SEGMENT_ACTIVE)
        attach_to_table(d, &segment);
    vector_push(d->memory, &d->module->element_segments, segment);
}
