/* The order of translation, its failures, and the choice of who translates an instruction. */
#include "spirv/compute/translate/translator.h"

#include "base/text.h"

void refuse(translator *t, const char *needs)
{
    spirv_fail_at(&t->p->failure, WEFT_UNSUPPORTED, t->at->place,
                  "the shader needs %s, which weft does not support", needs);
}

void refuse_named(translator *t, const char *group, const char *name)
{
    text_buffer text = {0};
    text_print(t->memory, &text, "%s (%s)", group, name);
    refuse(t, text.items);
}

void past_limit(translator *t, const char *what, uint32_t limit)
{
    t->p->place = t->at->place;
    program_past_limit(t->p, what, limit);
}

void ill_typed(translator *t, const char *complaint)
{
    spirv_fail(&t->p->failure, t->at, "%s: %s", spirv_opcode_name(t->at->opcode), complaint);
}

void spend(translator *t, uint64_t work)
{
    program_spend(t->p, work);
}

void look_at(translator *t, const spirv_instruction *instruction)
{
    t->at = instruction;
    t->opcode = instruction->opcode;
    t->operands = instruction->operands;
    t->operand_count = instruction->count;
    t->p->place = instruction->place;
    spend(t, 1);
}

/* The last of them becomes the opcode. */
void skip_operands(translator *t, uint32_t count)
{
    t->opcode = literal(t, count - 1);
    t->operands += count;
    t->operand_count -= count;
}

static _Noreturn void refuse_instruction(translator *t)
{
    const char *name = spirv_opcode_name(t->opcode);
    spirv_family family = spirv_family_of(t->opcode);
    if (family == SPIRV_FAMILY_IMAGE)
        refuse_named(t, "another operation on images", name);
    if (family == SPIRV_FAMILY_DERIVATIVE)
        refuse_named(t, "derivatives", name);
    if (family == SPIRV_FAMILY_GROUP || family == SPIRV_FAMILY_NON_UNIFORM)
        refuse_named(t, "another group operation", name);
    refuse(t, name);
}

static void translate_extended(translator *t)
{
    if (spirv_is_debug_info(t->module, t->at))
        return;
    const char *set = spirv_set_of(t->module, t->at);
    if (strcmp(set, "GLSL.std.450") != 0)
        refuse_named(t, "another set of extended instructions", set);
    skip_operands(t, 2);
    if (!translate_glsl(t) && !translate_geometry(t) && !translate_packing(t))
        refuse(t, spirv_name_of(SPIRV_KIND_GLSLstd450, t->opcode));
}

bool translate_by(translator *t, const handler *handlers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (handlers[i].opcode == t->opcode) {
            handlers[i].translate(t);
            return true;
        }
    }
    return false;
}

bool translate_computation(translator *t)
{
    return translate_arithmetic(t) || translate_composite(t) || translate_algebra(t) ||
           translate_dot(t);
}

void translate_instruction(translator *t)
{
    if (t->opcode == SpvOpExtInst)
        translate_extended(t);
    else if (!translate_needless_copy(t) && !translate_memory(t) && !translate_pointer(t) &&
             !translate_computation(t) && !translate_image(t) && !translate_atomic(t) &&
             !translate_subgroup(t))
        refuse_instruction(t);
}

/* Variables wait for their first use, since those of other entry points must not count. */
static void translate_globals(translator *t)
{
    for_each_in_list (global, &t->module->sections[SPIRV_GLOBALS]) {
        look_at(t, global);
        spirv_family family = spirv_family_of(global->opcode);
        if (family == SPIRV_FAMILY_CONSTANT || global->opcode == SpvOpUndef)
            translate_constant(t);
        else if (global->result && !global->type)
            translate_type(t);
    }
}

void translate_shader(program *p)
{
    translator t = {p->memory, p, p->source, p->failure.module, .interface = p->interface};
    p->block = program_block(p, NO_INDEX);
    survey(&t);
    translate_globals(&t);
    find_needless_copies(&t);
    translate_invocation(&t);
}
