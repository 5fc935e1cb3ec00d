/* Calls through a table of methods that can only be one of a few.
 *
 * Compilers of classes give each object a field that leads to a constant struct of functions, and
 * make a virtual call of `struct.get` and `call_ref`. Where a module makes only one or two structs
 * of that type, the call becomes a chain of class tests, which compare the struct with each:
 *
 *     if table is $circle_methods      call $circle_area
 *     else if table is $square_methods call $square_area
 *     else                             call_ref (struct.get table)     ; cold
 *
 * This needs no profile, and spares three loads in a row. A second call on the same object makes
 * the same tests, which the pass `split` then removes. The last link serves a struct that another
 * module or the host has made. Any other call_ref is left to the inliner; see lookups.c. */
#include "wasm/translate/objects.h"
#include "weft/speculate.h"

/* ---- Finding the tables ---- */

enum { ANY_NUMBER = MOST_KNOWN_INSTANCES + 1 };

/* Counts structs that may have the type or any of its supertypes. `global` holds it, if any does.
 */
static void add_instances(weft_wasm_module *module, uint32_t number, uint32_t count,
                          uint32_t global)
{
    for (; number != NO_INDEX; number = module->types.items[number].supertype) {
        known_instances *known = &module->types.items[number].instances;
        known->count = (uint8_t)MIN(known->count + count, MOST_KNOWN_INSTANCES + 1U);
        known->is_made_by_code |= count == ANY_NUMBER;
        known->is_made_by_constants |= count == 1;
        if (global != NO_INDEX && known->global_count < MOST_KNOWN_INSTANCES)
            known->globals[known->global_count++] = global;
    }
}

/* The steps of a constant global that is a struct.new with a step for each field; else NULL. */
static const constant_step *fields_of_global(const weft_wasm_module *module, uint32_t index)
{
    const module_global *global = &module->globals.items[index];
    if (global->is_mutable || global->initial.count == 0)
        return NULL;
    const constant_step *steps = &module->constant_steps.items[global->initial.first];
    constant_step last = steps[global->initial.count - 1];
    bool is_plain = last.opcode->form == FORM_STRUCT_NEW &&
                    module->types.items[last.operand].fields.count == global->initial.count - 1;
    return is_plain ? steps : NULL;
}

void wasm_find_method_tables(weft_wasm_module *module)
{
    for (uint32_t number = 0; number < module->types.count; number++) {
        if (module->notes.types[number] & NOTE_MADE)
            add_instances(module, number, ANY_NUMBER, NO_INDEX);
    }
    for (uint32_t i = 0; i < module->constant_steps.count; i++) {
        constant_step step = module->constant_steps.items[i];
        if (step.opcode->form == FORM_STRUCT_NEW)
            add_instances(module, (uint32_t)step.operand, 1, NO_INDEX);
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const constant_step *steps = fields_of_global(module, i);
        if (steps)
            add_instances(
                module, (uint32_t)steps[module->globals.items[i].initial.count - 1].operand, 0, i);
    }
    wasm_find_holders(module);
}

/* ---- Calling ---- */

/* NULL unless the field of that global is a function of this module. */
static weft_function *method_of(const weft_wasm_module *module, uint32_t global, uint32_t field)
{
    constant_step step = fields_of_global(module, global)[field];
    if (step.opcode->form != FORM_REF_FUNC ||
        is_imported(module, WEFT_WASM_FUNCTION, (uint32_t)step.operand))
        return NULL;
    return module->functions.items[step.operand].code;
}

static bool knows_methods(const weft_wasm_module *module, const defined_type *type, uint32_t field)
{
    const known_instances *known = &type->instances;
    bool knows = known->count > 0 && known->count == known->global_count &&
                 !(type->fields.types[field] & TYPE_MUTABLE);
    for (uint32_t i = 0; i < known->global_count && knows; i++)
        knows = method_of(module, known->globals[i], field) != NULL;
    return knows;
}

/* Leaves the builder in the cold block at the end of the chain. */
static void test_classes(translator *t, const defined_type *type, uint32_t field,
                         const function_type *callee, weft_block join)
{
    const known_instances *known = &type->instances;
    weft_value table = *top(t, 1);
    const weft_value *arguments = top(t, callee->parameters.count + 1);
    wasm_set_handler(t);
    for (uint32_t i = 0; i < known->count; i++) {
        ir_place global = context_place(t, t->module->globals.items[known->globals[i]].slot);
        weft_value expected =
            load_field(t, WEFT_REF, global, FIELD(weft_wasm_global, value), ACCESS_FIXED);
        weft_block otherwise = plain_block(t);
        if (i + 1 == known->count)
            weft_block_set_cold(t->builder, otherwise);
        weft_call_guarded(t->builder, WEFT_GUARD_CLASS, binary(t, WEFT_OP_EQ, table, expected),
                          method_of(t->module, known->globals[i], field), arguments, join,
                          otherwise);
        weft_begin(t->builder, otherwise);
    }
    weft_clear_handler(t->builder);
}

bool wasm_translate_virtual_call(translator *t, const defined_type *type, uint32_t field)
{
    wasm_reader ahead = t->reader;
    uint32_t position = reader_offset(&ahead);
    if (!knows_methods(t->module, type, field) || read_opcode(&ahead)->form != FORM_CALL_REF)
        return false;
    const function_type *callee = &wasm_read_type_index(t->module, &ahead, HEAP_FUNC)->function;
    weft_block join = wasm_block_taking(t, callee->results);

    weft_set_position(t->builder, position);
    test_classes(t, type, field, callee, join);
    wasm_push_field(t, type, field, WEFT_OP_LOAD);
    wasm_translate_call(t, read_opcode(&t->reader)->form);
    weft_jump(t->builder, join, top(t, callee->results.count));
    t->operands.count -= callee->results.count;
    wasm_begin_taking(t, join, callee->results);
    return true;
}
