/* Decodes words into instructions, and encodes them again. */

#include "spirv/binary.h"

#include "spirv/operands.h"

#include <stdio.h>

static uint32_t first_word(const uint8_t *bytes, size_t size)
{
    uint32_t word = 0;
    if (size >= sizeof word)
        memcpy(&word, bytes, sizeof word);
    return word;
}

bool spirv_has_magic(const uint8_t *bytes, size_t size)
{
    uint32_t word = first_word(bytes, size);
    return word == SPIRV_MAGIC || __builtin_bswap32(word) == SPIRV_MAGIC;
}

spirv_module *spirv_module_new(arena *memory)
{
    spirv_module *module = arena_zeroed(memory, spirv_module, 1);
    module->memory = memory;
    return module;
}

spirv_words spirv_load_words(spirv_failure *failure, const uint8_t *bytes, size_t size)
{
    if (size > INT32_MAX)
        spirv_fail_at(failure, WEFT_LIMIT, 0, "the module is larger than 2 GiB");
    uint32_t count = (uint32_t)(size / sizeof(uint32_t));
    if (count > 0 && !spirv_has_magic(bytes, size))
        spirv_fail_at(failure, WEFT_INVALID, 0, "the magic number is 0x%08x, not SPIR-V's 0x%08x",
                      first_word(bytes, size), SPIRV_MAGIC);
    if (count < SPIRV_HEADER_WORDS || size % sizeof(uint32_t))
        spirv_fail_at(failure, WEFT_INVALID, count, "the module is truncated: it ends in %s",
                      count < SPIRV_HEADER_WORDS ? "its header" : "the middle of a word");

    uint32_t *words = arena_copy(failure->module->memory, bytes, size);
    if (words[0] != SPIRV_MAGIC) {
        for (uint32_t i = 0; i < count; i++)
            words[i] = __builtin_bswap32(words[i]);
    }
    return (spirv_words){words, count, count};
}

static void decode_header(spirv_failure *failure, spirv_module *module, const uint32_t *words)
{
    module->version = words[SPIRV_VERSION_WORD];
    module->generator = words[SPIRV_GENERATOR_WORD];
    module->bound = words[SPIRV_BOUND_WORD];
    module->schema = words[SPIRV_SCHEMA_WORD];
    if (module->version < SPIRV_VERSION(1, 0) || module->version > SPIRV_VERSION(1, 6) ||
        (module->version & 0xff))
        spirv_fail_at(failure, WEFT_UNSUPPORTED, SPIRV_VERSION_WORD,
                      "the version is 0x%08x, and weft reads SPIR-V 1.0 to 1.6", module->version);
    if (module->bound > SPIRV_MOST_BOUND)
        spirv_fail_at(failure, WEFT_LIMIT, module->is_from_text ? 1 : SPIRV_BOUND_WORD,
                      "the id bound is %u, and the limit is %u", module->bound, SPIRV_MOST_BOUND);
}

static void require_id(spirv_failure *failure, const spirv_instruction *instruction, spirv_id id)
{
    if (UNLIKELY(id == 0 || id >= failure->module->bound))
        spirv_fail(failure, instruction,
                   "%s has the id %u, but ids are above 0 and below the bound, %u",
                   spirv_opcode_name(instruction->opcode), id, failure->module->bound);
}

static spirv_id take_id(spirv_failure *failure, spirv_instruction *instruction)
{
    if (instruction->count == 0)
        spirv_fail(failure, instruction, "%s lacks its result",
                   spirv_opcode_name(instruction->opcode));
    require_id(failure, instruction, instruction->operands[0]);
    instruction->count--;
    return *instruction->operands++;
}

static void decode_operands(spirv_failure *failure, const spirv_instruction *instruction)
{
    spirv_cursor cursor;
    spirv_cursor_start(&cursor, failure->module, instruction);
    for (const spirv_id *id; (id = spirv_next_id(&cursor)) != NULL;)
        require_id(failure, instruction, *id);
    if (cursor.fault) {
        char fault[160];
        snprintf(fault, sizeof fault, cursor.fault, spirv_kind_name(cursor.kind),
                 cursor.count ? cursor.words[0] : 0);
        spirv_fail(failure, instruction, "%s %s", spirv_opcode_name(instruction->opcode), fault);
    }
    if (instruction->opcode == SpvOpExtInstImport) {
        const char *name = spirv_string(instruction, 0);
        if (spirv_set_named(name) == NO_INDEX && !spirv_set_is_non_semantic(name))
            spirv_fail(failure, instruction, "the extended instruction set \"%s\" is unknown",
                       spirv_excerpt(failure->module, name, strlen(name)));
    }
}

static spirv_instruction *decode_instruction(spirv_failure *failure, spirv_module *module,
                                             uint32_t *words, uint32_t left, uint32_t place)
{
    uint32_t length = words[0] >> 16;
    spirv_instruction *instruction = arena_array(module->memory, spirv_instruction, 1);
    *instruction = (spirv_instruction){.opcode = (uint16_t)words[0],
                                       .operands = words + 1,
                                       .count = (uint16_t)(length - 1),
                                       .place = place};
    const spirv_entry *entry = spirv_opcode_entry(instruction->opcode);
    if (length == 0)
        spirv_fail(failure, instruction, "an instruction has a word count of 0");
    if (!entry)
        spirv_fail(failure, instruction, "unknown opcode %u", instruction->opcode);
    if (length > left)
        spirv_fail(failure, instruction, "the module is truncated: %s has %u of its %u words",
                   spirv_opcode_name(instruction->opcode), left, length);

    if (entry->has_type)
        instruction->type = take_id(failure, instruction);
    if (entry->has_result)
        instruction->result = take_id(failure, instruction);
    decode_operands(failure, instruction);
    if (spirv_definition(module, instruction->result))
        spirv_fail(failure, instruction, "%s is defined more than once",
                   spirv_id_name(module, instruction->result));
    if (instruction->result)
        spirv_define(module, instruction);
    return instruction;
}

void spirv_decode(spirv_failure *failure, spirv_module *module, spirv_words words,
                  const index_vector *lines, spirv_list *flat)
{
    decode_header(failure, module, words.items);
    vector_reserve(module->memory, &module->definitions, MIN(module->bound, words.count));
    uint32_t count = 0;
    for (uint32_t at = SPIRV_HEADER_WORDS; at < words.count; at += words.items[at] >> 16) {
        uint32_t place = lines ? lines->items[MIN(count, lines->count - 1)] : at;
        count++;
        spirv_append(
            flat, decode_instruction(failure, module, words.items + at, words.count - at, place));
    }
}

weft_error *spirv_read_binary(arena *memory, const uint8_t *bytes, size_t size,
                              spirv_module **module)
{
    *module = spirv_module_new(memory);
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, *module))
        return failure.error;
    spirv_list flat = {0};
    spirv_decode(&failure, *module, spirv_load_words(&failure, bytes, size), NULL, &flat);
    spirv_arrange(&failure, *module, &flat);
    return NULL;
}

typedef struct writer {
    arena *memory;
    spirv_words words;
} writer;

static void write_instruction(void *context, spirv_instruction *instruction)
{
    writer *out = context;
    uint32_t length = 1u + !!instruction->type + !!instruction->result + instruction->count;
    vector_push(out->memory, &out->words, length << 16 | instruction->opcode);
    if (instruction->type)
        vector_push(out->memory, &out->words, instruction->type);
    if (instruction->result)
        vector_push(out->memory, &out->words, instruction->result);
    vector_append(out->memory, &out->words, instruction->operands, instruction->count);
}

spirv_words spirv_write(arena *memory, const spirv_module *module)
{
    const uint32_t header[SPIRV_HEADER_WORDS] = {SPIRV_MAGIC, module->version, module->generator,
                                                 module->bound, module->schema};
    writer out = {.memory = memory};
    vector_append(memory, &out.words, header, SPIRV_HEADER_WORDS);
    spirv_visit(module, write_instruction, &out);
    return out.words;
}
