/* Lets class tests stand in for the lookup of a method.
 *
 * A call through an interface takes many steps from an object's table of methods to its target:
 *
 *     struct.get $table $interfaces   struct.get $interfaces $list   ref.cast (ref $list)
 *     struct.get $list $size          call_ref
 *
 * All of those read what never changes, and the tables are constant globals. So once the profile
 * has named a target, the same steps can be taken here, through the globals' initializers, to find
 * the tables that lead to it. One comparison with each then does for the whole lookup. */
#include "wasm/translate/objects.h"
#include "weft/speculate.h"

enum { LONGEST_LOOKUP = 8 };

/* ---- Objects that are constant expressions, each known by its last step ---- */

static uint32_t operand_count(const weft_wasm_module *module, const constant_step *step)
{
    switch (step->opcode->form) {
    case FORM_STRUCT_NEW:
        return module->types.items[step->operand].fields.count;
    case FORM_ARRAY_NEW_FIXED:
        return (uint32_t)(step->operand >> 32);
    case FORM_BINARY:
    case FORM_ARRAY_NEW:
        return 2;
    case FORM_ARRAY_NEW_DEFAULT:
    case FORM_REF_I31:
    case FORM_INTERNALIZE:
    case FORM_EXTERNALIZE:
        return 1;
    default:
        return 0;
    }
}

/* NULL unless the module itself gives the global its one value. */
static const constant_step *value_of_global(const weft_wasm_module *module, uint32_t index)
{
    const module_global *global = &module->globals.items[index];
    if (global->is_mutable || global->initial.count == 0)
        return NULL;
    return &module->constant_steps.items[global->initial.first + global->initial.count - 1];
}

static bool is_spelled_out(const constant_step *object)
{
    return object && (object->opcode->form == FORM_STRUCT_NEW ||
                      object->opcode->form == FORM_ARRAY_NEW_FIXED);
}

/* These two give NULL for what is not known, or would trap. */
static const constant_step *member_of(const weft_wasm_module *module, const constant_step *object,
                                      uint32_t index)
{
    if (!is_spelled_out(object) || index >= operand_count(module, object))
        return NULL;
    const constant_step *member = object - 1;
    for (uint32_t later = operand_count(module, object) - 1 - index; later > 0; member--)
        later += operand_count(module, member) - 1;
    if (member->opcode->form == FORM_GLOBAL_GET)
        return value_of_global(module, (uint32_t)member->operand);
    return member;
}

static const constant_step *cast_to(const weft_wasm_module *module, const constant_step *object,
                                    value_type wanted)
{
    if (!is_spelled_out(object))
        return NULL;
    value_type own = reference_to(module, &module->types.items[(uint32_t)object->operand]);
    return matches(module, own | TYPE_NOT_NULL, wanted) ? object : NULL;
}

/* ---- Lookups ---- */

static bool take_member(const weft_wasm_module *module, const defined_type *type, uint32_t index,
                        const constant_step **object)
{
    *object = member_of(module, cast_to(module, *object, reference_to(module, type)), index);
    return !(type->fields.types[type->kind == HEAP_ARRAY ? 0 : index] & TYPE_MUTABLE);
}

/* Whether the code, from the immediates of a struct.get on, is a lookup and its call. On the way,
 * replaces `object`, which may be NULL, with what that finds in it. */
static bool follow_lookup(const weft_wasm_module *module, wasm_reader code,
                          const constant_step **object)
{
    wasm_form form = FORM_STRUCT_GET;
    for (uint32_t i = 0; i < LONGEST_LOOKUP; i++, form = read_opcode(&code)->form) {
        if (form == FORM_STRUCT_GET) {
            const defined_type *type = wasm_read_type_index(module, &code, HEAP_STRUCT);
            if (!take_member(module, type, read_u32(&code), object))
                return false;
        } else if (form == FORM_INTEGER) {
            uint32_t index = (uint32_t)read_signed(&code, 64);
            if (read_opcode(&code)->form != FORM_ARRAY_GET ||
                !take_member(module, wasm_read_type_index(module, &code, HEAP_ARRAY), index,
                             object))
                return false;
        } else if (form == FORM_REF_CAST || form == FORM_REF_CAST_NULL) {
            *object = cast_to(module, *object, read_cast_type(module, &code, form));
        } else {
            return form == FORM_CALL_REF;
        }
    }
    return false;
}

static uint32_t find_classes(void *data, uint32_t lookup, const void *target_data,
                             weft_class classes[WEFT_MAX_CLASSES])
{
    const module_function *caller = data;
    const weft_wasm_module *module = caller->module;
    uintptr_t number =
        ((uintptr_t)target_data - (uintptr_t)module->functions.items) / sizeof(module_function);
    if (number >= module->functions.count)
        return 0;
    const module_function *target = &module->functions.items[number];
    if (target->holder_count > COUNT_OF(target->holders))
        return 0;

    wasm_source source = {.bytes = module->bytes}; /* the code is valid */
    wasm_span rest = {lookup, caller->body.offset + caller->body.size - lookup};
    uint32_t count = 0;
    for (uint32_t i = 0; i < target->holder_count; i++) {
        const constant_step *found = value_of_global(module, target->holders[i]);
        follow_lookup(module, reader_of_span(&source, rest), &found);
        if (!found || found->opcode->form != FORM_REF_FUNC || found->operand != number)
            continue;
        if (count == WEFT_MAX_CLASSES)
            return 0;
        context_offset slot = module->globals.items[target->holders[i]].slot;
        classes[count++] = (weft_class){slot + FIELD(weft_wasm_global, value), ACCESS_FIXED};
    }
    return count;
}

void wasm_find_holders(weft_wasm_module *module)
{
    for (uint32_t index = 0; index < module->globals.count; index++) {
        module_constant initial = module->globals.items[index].initial;
        for (uint32_t i = 0; i < initial.count; i++) {
            constant_step step = module->constant_steps.items[initial.first + i];
            if (step.opcode->form != FORM_REF_FUNC ||
                is_imported(module, WEFT_WASM_FUNCTION, (uint32_t)step.operand))
                continue;
            module_function *held = &module->functions.items[step.operand];
            uint32_t count = held->holder_count;
            if (count > COUNT_OF(held->holders) || (count > 0 && held->holders[count - 1] == index))
                continue;
            if (held->holder_count++ < COUNT_OF(held->holders))
                held->holders[count] = index;
        }
    }
}

void wasm_note_lookup(translator *t)
{
    wasm_reader ahead = t->reader;
    const known_instances *tables =
        &wasm_read_type_index(t->module, &ahead, HEAP_STRUCT)->instances;
    const constant_step *object = NULL;
    if (tables->is_made_by_constants && !tables->is_made_by_code &&
        follow_lookup(t->module, t->reader, &object))
        weft_begin_lookup(t->builder, *top(t, 1), find_classes, reader_offset(&t->reader));
}
