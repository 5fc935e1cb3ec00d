#include "spirv/text/print.h"

#include "spirv/binary.h"
#include "spirv/operands.h"
#include "spirv/text/names.h"
#include "spirv/text/numbers.h"

typedef struct printer {
    arena *memory;
    const spirv_module *module;
    spirv_namer namer;
    text_buffer *text;
    text_buffer result;
} printer;

static void put(const printer *out, const char *characters)
{
    text_append(out->memory, out->text, characters, strlen(characters));
}

static void print_header(const printer *out)
{
    const spirv_module *module = out->module;
    text_print(out->memory, out->text,
               "; SPIR-V\n; Version: 1.%u\n; Generator: ", SPIRV_MINOR_VERSION(module->version));
    const spirv_entry *tool = spirv_entry_of(SPIRV_KIND_Generator, module->generator >> 16);
    if (tool)
        put(out, spirv_names + tool->name);
    else
        text_print(out->memory, out->text, "Unknown(%u)", module->generator >> 16);
    text_print(out->memory, out->text, "; %u\n; Bound: %u\n; Schema: %u\n",
               module->generator & 0xffff, module->bound, module->schema);
}

static void print_id(const printer *out, spirv_id id)
{
    put(out, "%");
    spirv_print_name(&out->namer, out->text, id);
}

static void print_string(const printer *out, const char *string)
{
    put(out, "\"");
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            put(out, "\\");
        text_append(out->memory, out->text, string, 1);
    }
    put(out, "\"");
}

static void print_mask(const printer *out, uint32_t kind, uint32_t mask)
{
    if (mask == 0)
        put(out, spirv_entry_of(kind, 0) ? spirv_name_of(kind, 0) : "None");
    for_each_bit (bit, mask) {
        put(out, bit == lowest_bit(mask) ? "" : "|");
        put(out, spirv_name_of(kind, UINT32_C(1) << bit));
    }
}

static spirv_number_type number_type_of(const spirv_cursor *operand)
{
    const spirv_instruction *type = operand->number_type;
    return spirv_number_type_of(type->opcode, type->operands, type->count);
}

/* Whether the operand's usual text reads back as the same words. */
static bool has_exact_text(const spirv_cursor *operand)
{
    if (operand->category == SPIRV_STRING) {
        const uint32_t *last = &operand->words[operand->count - 1];
        return *last >> 8 * strlen((const char *)last) == 0;
    }
    if (operand->category != SPIRV_NUMBER)
        return true;
    spirv_number_type type = number_type_of(operand);
    return type.width && spirv_is_canonical(type, operand->words);
}

static void print_raw(const printer *out, const spirv_cursor *operand)
{
    for (uint32_t i = 0; i < operand->count; i++)
        text_print(out->memory, out->text, "%s!%u", i ? " " : "", operand->words[i]);
}

static void print_operand(const printer *out, const spirv_cursor *operand)
{
    switch (operand->category) {
    case SPIRV_ID:
        print_id(out, operand->words[0]);
        break;
    case SPIRV_FLOAT:
        spirv_print_number(out->memory, out->text, SPIRV_FLOAT_TYPE, operand->words);
        break;
    case SPIRV_NUMBER:
        spirv_print_number(out->memory, out->text, number_type_of(operand), operand->words);
        break;
    case SPIRV_STRING:
        print_string(out, (const char *)operand->words);
        break;
    case SPIRV_MASK:
        print_mask(out, operand->kind, operand->words[0]);
        break;
    case SPIRV_OPCODE:
        put(out, spirv_names + operand->entry->name + strlen("Op"));
        break;
    default:
        if (operand->category != SPIRV_INTEGER && operand->entry)
            put(out, spirv_names + operand->entry->name);
        else
            spirv_print_decimal(out->memory, out->text, operand->words[0]);
    }
}

/* Opcodes line up, unless a result's name is too long. */
static void print_result(printer *out, spirv_id id)
{
    static const char margin[] = "               ";
    text_buffer *result = &out->result;
    result->count = 0;
    if (id) {
        text_append(out->memory, result, "%", 1);
        spirv_print_name(&out->namer, result, id);
        text_append(out->memory, result, " = ", 3);
    }
    put(out, margin + MIN(result->count, sizeof margin - 1));
    text_append(out->memory, out->text, result->items, result->count);
}

static void print_instruction(printer *out, const spirv_instruction *instruction)
{
    print_result(out, instruction->result);
    put(out, spirv_opcode_name(instruction->opcode));
    if (instruction->type) {
        put(out, " ");
        print_id(out, instruction->type);
    }
    /* After a raw word the assembler no longer follows the grammar, so the rest is raw too. */
    bool is_raw = false;
    spirv_cursor operand;
    for (spirv_cursor_start(&operand, out->module, instruction); spirv_next_operand(&operand);) {
        put(out, " ");
        is_raw = is_raw || !has_exact_text(&operand);
        (is_raw && operand.category != SPIRV_ID ? print_raw : print_operand)(out, &operand);
    }
    put(out, "\n");
}

weft_error *spirv_disassemble(arena *memory, const uint8_t *bytes, size_t size, bool uses_names,
                              text_buffer *text)
{
    spirv_module *module = spirv_module_new(memory);
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, module))
        return failure.error;
    spirv_list flat = {0};
    spirv_decode(&failure, module, spirv_load_words(&failure, bytes, size), NULL, &flat);

    printer out = {memory, module, {.module = module}, text, {0}};
    if (uses_names)
        out.namer = spirv_namer_new(module, &flat);
    print_header(&out);
    for_each_in_list (instruction, &flat)
        print_instruction(&out, instruction);
    return NULL;
}
