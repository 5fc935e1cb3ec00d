/* The parts of a message. They are made in the module's arena, and only when a rule is broken. */

#include "base/text.h"
#include "spirv/check/terms.h"

static const char *compose(const spirv_checker *checker, const char *vuid, const char *format,
                           va_list arguments) WEFT_PRINTF(3, 0);

static const char *compose(const spirv_checker *checker, const char *vuid, const char *format,
                           va_list arguments)
{
    arena *memory = checker->module->memory;
    const spirv_instruction *at = checker->at;
    text_buffer text = {0};
    text_print(memory, &text, "%s", spirv_opcode_name(at->opcode));
    if (checker->operands != at->operands)
        text_print(memory, &text, " %s", spirv_names + checker->entry->name);
    if (at->result)
        text_print(memory, &text, " %s", NAME(at->result));
    text_print(memory, &text, ": ");
    text_print_list(memory, &text, format, arguments);
    if (vuid && checker->is_vulkan)
        text_print(memory, &text, " [%s%s]",
                   strncmp(vuid, "VUID-", strlen("VUID-")) == 0 ? "" : "VUID-StandaloneSpirv-",
                   vuid);
    return text.items;
}

void spirv_break_rule(spirv_checker *checker, const char *vuid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = compose(checker, vuid, format, arguments);
    va_end(arguments);
    reject(checker, checker->at, "%s", message);
}

void spirv_defer(spirv_checker *checker, const char *vuid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    checker->deferred = compose(checker, vuid, format, arguments);
    checker->deferred_place = checker->at->place;
    va_end(arguments);
}

/* Appends the words whose bits are in `mask`, as "a, b or c". `words` start at the bit `first`. */
static void append_choice(arena *memory, text_buffer *text, uint32_t mask, uint32_t first,
                          const char *const *words)
{
    for_each_bit (bit, mask) {
        uint64_t rest = mask >> bit >> 1;
        text_print(memory, text, "%s%s", words[bit - lowest_bit(first)],
                   !rest                   ? ""
                   : is_power_of_two(rest) ? " or "
                                           : ", ");
    }
}

const char *spirv_stages_text(const spirv_checker *checker, uint32_t stages)
{
    static const char *const models[] = {
        "Vertex",
        "TessellationControl",
        "TessellationEvaluation",
        "Geometry",
        "Fragment",
        "GLCompute",
        "Kernel",
        "TaskNV",
        "MeshNV",
        "RayGenerationKHR",
        "IntersectionKHR",
        "AnyHitKHR",
        "ClosestHitKHR",
        "MissKHR",
        "CallableKHR",
        "TaskEXT",
        "MeshEXT",
    };
    text_buffer text = {0};
    append_choice(checker->module->memory, &text, stages & IN_ANY_STAGE, IN_VERTEX, models);
    return text.items;
}

static const char *class_text(uint32_t classes)
{
    if (classes & BOOL)
        return classes == BOOL   ? "Boolean"
               : classes & FLOAT ? "Boolean or numerical"
                                 : "Boolean or integer";
    if (classes & ANY_FLOAT)
        return classes & INT ? "integer or float" : "float";
    return classes == INT ? "integer" : classes == UINT ? "unsigned integer" : "signed integer";
}

static const char *with_article(arena *memory, const char *noun)
{
    return text_format(memory, "%s %s", strchr("aeiouO8", noun[0]) ? "an" : "a", noun);
}

const char *spirv_term_text(const spirv_checker *checker, spirv_term term)
{
    static const char *const widths[] = {"8-", "16-", "32-", "64-"};
    static const char *const shapes[] = {"scalar", "vector", "matrix", "cooperative matrix"};
    static const char *const lengths[] = {"2", "3", "4", "8 or 16"};
    arena *memory = checker->module->memory;
    text_buffer text = {0};
    append_choice(memory, &text, term & ANY_WIDTH, BITS8, widths);
    text_print(memory, &text, "%s", term & ANY_WIDTH ? "bit " : "");
    if (term & ANY_CLASS)
        text_print(memory, &text, "%s ", class_text(term & ANY_CLASS));
    append_choice(memory, &text, spirv_shapes_of(term), SCALAR, shapes);
    if (term & ANY_LENGTH) {
        text_print(memory, &text, " of ");
        append_choice(memory, &text, term & ANY_LENGTH, OF2, lengths);
        text_print(memory, &text, term & MAT ? " columns" : " components");
    }
    return with_article(memory, text.items);
}

static const char *meaning_of(const spirv_checker *checker, const spirv_type *type)
{
    arena *memory = checker->module->memory;
    if (spirv_is_pointer(type) && type->element->id)
        return text_format(memory, "a pointer to %s in %s", NAME(type->element->id),
                           ENUMERANT(StorageClass, type->storage));
    if (!type->scalar_class || type->shape == COOP)
        return with_article(memory, spirv_opcode_name(type->opcode));
    const char *name = type->scalar_class != SPIRV_ENCODED_FLOAT
                           ? class_text(type->scalar_class)
                           : ENUMERANT(FPEncoding, type->scalar->operands[1]);
    const char *scalar = type->width ? text_format(memory, "%u-bit %s", type->width, name) : name;
    if (type->shape == MAT)
        return text_format(memory, "a matrix of %u columns of %u %ss", type->length,
                           type->element->length, scalar);
    if (type->shape == VEC && type->length)
        return text_format(memory, "a vector of %u %ss", type->length, scalar);
    return type->shape == VEC ? text_format(memory, "a vector of %ss", scalar)
                              : with_article(memory, scalar);
}

const char *spirv_type_text(const spirv_checker *checker, const spirv_type *type)
{
    return type->id ? text_format(checker->module->memory, "%s (%s)", NAME(type->id),
                                  meaning_of(checker, type))
                    : "no type";
}

const char *spirv_operand_name(const spirv_entry *entry, uint32_t index)
{
    const spirv_form *form = &spirv_forms[entry->forms];
    for (; index > 0 && form->quantity != SPIRV_END && form->quantity != SPIRV_ANY; index--)
        form++;
    return form->quantity == SPIRV_END ? "operand" : spirv_names + form->name;
}

const char *spirv_operand_text(const spirv_checker *checker, uint32_t index)
{
    if (index == RESULT)
        return "the result";
    return text_format(checker->module->memory, "its %s %s",
                       checker->role ? checker->role : spirv_operand_name(checker->entry, index),
                       NAME(operand(checker, index)));
}
