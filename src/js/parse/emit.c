/* Instructions, labels, constants and caches, and the body that they are packed into. */

#include "js/parse/emit.h"

#include <stdio.h>

enum { MAX_MESSAGE_SIZE = 256, MAX_BODY_SIZE = 1 << 30 };

static uint32_t offset_here(const js_emitter *e)
{
    return e->words.count * (uint32_t)sizeof(uint32_t);
}

void js_emit(js_emitter *e, js_opcode opcode, const uint32_t *operands)
{
    uint32_t count = js_opcode_sizes[opcode] / sizeof(uint32_t);
    vector_reserve(e->memory, &e->words, count);
    uint32_t *words = e->words.items + e->words.count;
    *(js_instruction *)words = (js_instruction){.opcode = (uint16_t)opcode};
    for (uint32_t i = 1; i < count; i++)
        words[i] = operands[i - 1];
    e->last_instruction = e->words.count;
    e->words.count += count;
}

void js_emit_move(js_emitter *e, js_register to, js_register from)
{
    if (to == from)
        return;
    const uint32_t *last =
        e->last_instruction == NO_INDEX ? NULL : e->words.items + e->last_instruction;
    if (last && ((const js_instruction *)last)->opcode == OP_move && last[1] != from) {
        e->words.count = e->last_instruction;
        EMIT(e, move_two, last[1], last[2], to, from);
    } else {
        EMIT(e, move, to, from);
    }
}

js_register js_emit_constant(js_emitter *e, js_value value, js_register hint)
{
    js_register result = js_result(e, e->top, hint);
    if (js_is_int32(value))
        EMIT(e, load_int, result, (uint32_t)js_as_int32(value));
    else
        EMIT(e, load_constant, result, js_share_constant(e, value));
    return result;
}

/* The message is `before`, and the name in quotes unless it is zero. */
void js_emit_throw(js_emitter *e, js_error_type type, const char *before, js_key name)
{
    char message[MAX_MESSAGE_SIZE];
    if (name.bits)
        (void)snprintf(message, sizeof message, "%s '%s'", before, js_key_to_utf8(e->vm, name));
    js_string *text = js_string_from_text(e->vm, name.bits ? message : before);
    EMIT(e, throw_error, type, js_add_constant(e, js_string_value(text)));
}

void js_set_call_position(js_emitter *e, uint32_t position, uint32_t callee)
{
    if (e->positions.count && vector_last(&e->positions).offset >= offset_here(e))
        e->positions.count--;
    const js_position *last = e->positions.count ? &vector_last(&e->positions) : NULL;
    if (!last || last->position != position || last->callee != callee)
        vector_push(e->memory, &e->positions, (js_position){offset_here(e), position, callee});
    e->last_instruction = NO_INDEX;
}

void js_set_position(js_emitter *e, uint32_t position)
{
    js_set_call_position(e, position, NO_INDEX);
}

js_label js_label_new(js_emitter *e)
{
    vector_push(e->memory, &e->labels, NO_INDEX);
    return e->labels.count - 1;
}

void js_place_label(js_emitter *e, js_label label)
{
    e->labels.items[label] = offset_here(e);
    e->last_instruction = NO_INDEX;
}

js_label js_label_here(js_emitter *e)
{
    js_label label = js_label_new(e);
    js_place_label(e, label);
    return label;
}

uint32_t js_add_constant(js_emitter *e, js_value value)
{
    vector_push(e->memory, &e->constants, value);
    return e->constants.count - 1;
}

uint32_t js_share_constant(js_emitter *e, js_value value)
{
    uint32_t *place = number_map_at(e->memory, &e->constant_places, value.bits);
    if (*place == NO_INDEX)
        *place = js_add_constant(e, value);
    return *place;
}

uint32_t js_add_cache(js_emitter *e, js_key key)
{
    vector_push(e->memory, &e->cache_keys, key);
    return e->cache_keys.count - 1;
}

void js_catch_here(js_emitter *e, js_label start, js_label end, js_register exception)
{
    js_handler handler = {e->labels.items[start], e->labels.items[end], offset_here(e), exception,
                          false};
    vector_push(e->memory, &e->handlers, handler);
    e->last_instruction = NO_INDEX;
}

/* Turns indices into distances. */
static void link_instruction(const js_emitter *e, js_body *body, js_instruction *instruction)
{
    const char *format = js_opcode_formats[instruction->opcode];
    for (uint32_t i = 0; format[i]; i++) {
        uint32_t index = (uint32_t)instruction->operands[i];
        const void *named;
        if (format[i] == 'j')
            named = (uint8_t *)(body + 1) + e->labels.items[index];
        else if (format[i] == 'k')
            named = &body->constants[index];
        else if (format[i] == 'c')
            named = &body->caches[index];
        else
            continue;
        instruction->operands[i] = (int32_t)((const uint8_t *)named - (uint8_t *)instruction);
    }
}

static void *pack(uint8_t **end, const void *items, size_t size)
{
    void *start = *end;
    if (items && size)
        memcpy(start, items, size);
    *end += align_up(size, sizeof(js_value));
    return start;
}

/* Every function starts with `protect`, since it is not known before whether it is needed. */
static void drop_protection(js_emitter *e)
{
    e->words.items++;
    e->words.count--;
    for (uint32_t i = 0; i < e->labels.count; i++)
        e->labels.items[i] -= SIZE_OF_protect;
    for (uint32_t i = 0; i < e->positions.count; i++)
        e->positions.items[i].offset -= SIZE_OF_protect;
}

void js_finish_code(js_emitter *e)
{
    if (e->handlers.count == 0)
        drop_protection(e);
    size_t sizes[] = {e->words.count * sizeof(uint32_t), e->constants.count * sizeof(js_value),
                      e->cache_keys.count * sizeof(js_cache),
                      e->handlers.count * sizeof(js_handler),
                      e->positions.count * sizeof(js_position)};
    size_t total = sizeof(js_body);
    for (uint32_t i = 0; i < COUNT_OF(sizes); i++)
        total += align_up(sizes[i], sizeof(js_value));
    if (total > MAX_BODY_SIZE)
        js_throw_range_error(e->vm, "the function is too large");

    js_body *body =
        (js_body *)((js_cell *)js_allocate_cell(e->vm, JS_KIND_BODY, sizeof(js_cell) + total) + 1);
    uint8_t *end = (uint8_t *)(body + 1);
    js_instruction *first = pack(&end, e->words.items, sizes[0]);
    body->constants = pack(&end, e->constants.items, sizes[1]);
    body->caches = pack(&end, NULL, sizes[2]);
    body->handlers = pack(&end, e->handlers.items, sizes[3]);
    body->positions = pack(&end, e->positions.items, sizes[4]);
    body->size = offset_here(e);
    body->constant_count = e->constants.count;
    body->cache_count = e->cache_keys.count;
    body->handler_count = e->handlers.count;
    body->position_count = e->positions.count;
    for (uint32_t i = 0; i < body->cache_count; i++)
        body->caches[i].key = e->cache_keys.items[i];
    for (uint32_t at = 0; at < body->size;) {
        js_instruction *instruction = js_instruction_at(first, (int32_t)at);
        link_instruction(e, body, instruction);
        at += js_instruction_size(instruction);
    }

    js_code *code = e->tree->code;
    JS_STORE(e->vm, code->instructions, first);
    code->parameter_count = e->tree->parameter_count;
    code->frame_size = e->frame_size;
}
