#include "test.h"

#include "base/text.h"
#include "sketch.h"

#include <ctype.h>
#include <stdlib.h>

#define REGISTER(number) ((number) << 2 | LOCATION_REGISTER)

static const struct {
    const char *word;
    machine_instruction ins;
} vocabulary[] = {
    {"nop", {.opcode = MACHINE_NOP}},
    {"self", {.opcode = MACHINE_MOVE, .def = REGISTER(13), .uses = {REGISTER(13)}}},
    {"move", {.opcode = MACHINE_MOVE, .def = REGISTER(13), .uses = {REGISTER(11)}}},
    {"constant", {.opcode = MACHINE_MOVE, .def = REGISTER(11), .uses = {LOCATION_CONSTANT}}},
    {"enter", {.opcode = MACHINE_ENTER}},
    {"work", {.opcode = MACHINE_FIRST_TARGET_OPCODE}},
    {"jump", {.opcode = MACHINE_JUMP}},
    {"branch", {.opcode = MACHINE_BRANCH}},
    {"switch", {.opcode = MACHINE_SWITCH}},
    {"catch", {.opcode = MACHINE_CATCH}},
    {"patch", {.opcode = MACHINE_PATCH_POINT}},
    {"trap", {.opcode = MACHINE_TRAP}},
    {"return", {.opcode = MACHINE_RETURN}},
    {"leave", {.opcode = MACHINE_RETURN, .flags = TEARS_DOWN_FRAME}},
    {"pop", {.opcode = MACHINE_RETURN, .immediate = 16}},
};

static machine_instruction instruction_named(const char *word)
{
    for (uint32_t i = 0; i < COUNT_OF(vocabulary); i++)
        if (strcmp(vocabulary[i].word, word) == 0)
            return vocabulary[i].ins;
    fail_msg("unknown word '%s'", word);
    return (machine_instruction){0};
}

static void add_word(machine_function *fn, machine_block *current, const char *word)
{
    if (isdigit(word[0])) {
        char *rest;
        block_id target = (block_id)strtoul(word, &rest, 10);
        vector_push(fn->memory, &fn->edges, (edge){target, *rest ? strtof(rest + 1, NULL) : 1});
        current->edge_count++;
    } else if (word[0] == 'x') {
        current->frequency = strtof(word + 1, NULL);
    } else if (strcmp(word, "cold") == 0) {
        current->is_cold = true;
    } else {
        vector_push(fn->memory, &fn->code, instruction_named(word));
    }
}

machine_function *sketch(arena *memory, const char *text)
{
    machine_function *fn = arena_zeroed(memory, machine_function, 1);
    fn->memory = memory;
    for (char *rest = arena_string(memory, text, strlen(text)); rest;) {
        machine_block added = {.first = fn->code.count, .first_edge = fn->edges.count};
        added.frequency = 1;
        for (char *words = strsep(&rest, "|"); words;) {
            const char *word = strsep(&words, " ");
            if (word[0])
                add_word(fn, &added, word);
        }
        added.end = fn->code.count;
        vector_push(memory, &fn->blocks, added);
    }
    return fn;
}

const char *spell_numbers(arena *memory, const uint32_t *numbers, uint32_t count)
{
    text_buffer text = {0};
    text_append(memory, &text, "", 0);
    for (uint32_t i = 0; i < count; i++)
        text_print(memory, &text, i ? " %u" : "%u", numbers[i]);
    return text.items;
}
