/* Lookups in scripts, code and layouts. */

#include "js/objects/code.h"

#define JS_OPCODE_FORMAT(name, format) format,
const char js_opcode_formats[JS_OPCODE_COUNT][8] = {JS_OPCODES(JS_OPCODE_FORMAT)};

#define JS_SIZE_ROW(name, format) SIZE_OF_##name,
const uint8_t js_opcode_sizes[JS_OPCODE_COUNT] = {JS_OPCODES(JS_SIZE_ROW)};

js_script *js_script_new(js_vm *vm, js_string *name, js_string *source)
{
    js_script *script = js_allocate_cell(vm, JS_KIND_SCRIPT, sizeof *script);
    script->name = name;
    script->source = js_flatten(vm, source);
    return script;
}

static js_value *function_entry(js_value *table, uint32_t parameters_start)
{
    uint32_t mask = js_values_of(table)->cell.length - 1;
    for (uint32_t at = js_key_hash(js_index_key(parameters_start));; at++) {
        const js_code *code = js_as_cell(table[at & mask]);
        if (!code || code->parameters_start == parameters_start)
            return &table[at & mask];
    }
}

js_code *js_script_find_function(const js_script *script, uint32_t parameters_start)
{
    if (!script->functions)
        return NULL;
    return js_as_cell(*function_entry(script->functions, parameters_start));
}

void js_script_add_function(js_vm *vm, js_script *script, js_code *code)
{
    uint32_t capacity = script->functions ? js_values_of(script->functions)->cell.length : 0;
    if (script->function_count >= capacity / 2) {
        js_value *grown = js_allocate_values(vm, MAX(capacity * 2, 4));
        for (uint32_t i = 0; i < capacity; i++) {
            const js_code *old = js_as_cell(script->functions[i]);
            if (old)
                *function_entry(grown, old->parameters_start) = script->functions[i];
        }
        JS_STORE(vm, script->functions, grown);
    }
    js_store(vm, function_entry(script->functions, code->parameters_start),
             js_internal_value(code));
    script->function_count++;
}

/* Lists the lines as far as one that starts beyond `position`. One starts beyond the end. */
static void find_lines(js_vm *vm, js_script *script, uint32_t position)
{
    text_span text = js_span(script->source);
    while (!script->line_count || script->line_starts[script->line_count - 1] <= position) {
        uint32_t count = script->line_count;
        if (count == 0 || is_power_of_two(count)) {
            uint32_t *grown = js_allocate_bytes(vm, MAX(count, 1) * sizeof *grown * 2);
            if (count)
                memcpy(grown, script->line_starts, count * sizeof *grown);
            JS_STORE(vm, script->line_starts, grown);
        }
        uint32_t end = count ? span_find_line_end(text, script->line_starts[count - 1]) : 0;
        bool is_pair =
            end + 1 < text.length && span_at(text, end) == '\r' && span_at(text, end + 1) == '\n';
        script->line_starts[script->line_count++] = count ? end + 1 + is_pair : 0;
    }
}

js_line_and_column js_locate(js_vm *vm, js_place place)
{
    js_script *script = place.script;
    find_lines(vm, script, place.position);
    uint32_t low = 0;
    uint32_t high = script->line_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (script->line_starts[middle] <= place.position)
            low = middle;
        else
            high = middle;
    }
    return (js_line_and_column){low + 1, place.position - script->line_starts[low] + 1};
}

uint32_t js_frame_offset(const js_frame *frame)
{
    return (uint32_t)((uintptr_t)frame->instruction - (uintptr_t)frame->callee->code->instructions);
}

static const js_position *find_position(const js_body *body, uint32_t offset)
{
    uint32_t low = 0;
    uint32_t high = body->position_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (body->positions[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &body->positions[low - 1] : NULL;
}

uint32_t js_position_at(const js_code *code, uint32_t offset)
{
    const js_position *found = find_position(js_body_of(code), offset);
    return found ? found->position : code->source_start;
}

js_string *js_frame_callee_name(const js_frame *frame)
{
    const js_body *body = js_body_of(frame->callee->code);
    const js_position *found = find_position(body, js_frame_offset(frame));
    return found && found->callee != NO_INDEX ? js_as_string(body->constants[found->callee]) : NULL;
}

js_place js_frame_place(const js_frame *frame)
{
    const js_code *code = frame->callee->code;
    return (js_place){code->script, js_position_at(code, js_frame_offset(frame))};
}

js_handler *js_handler_at(const js_code *code, uint32_t offset)
{
    const js_body *body = js_body_of(code);
    for (uint32_t i = 0; i < body->handler_count; i++)
        if (offset >= body->handlers[i].start && offset < body->handlers[i].end)
            return &body->handlers[i];
    return NULL;
}

js_handler *js_frame_handler(const js_frame *frame)
{
    return js_handler_at(frame->callee->code, js_frame_offset(frame));
}

static bool is_unused(const js_cache *cache)
{
    return !cache->entry.shape && !cache->is_irregular;
}

bool js_has_never_run(js_instruction *instruction)
{
    bool is_call = instruction->opcode >= OP_call && instruction->opcode <= OP_construct;
    if (instruction->feedback & (is_call ? ~(uint32_t)JS_CALL_COUNT_BITS : UINT32_MAX))
        return false;
    switch (instruction->opcode) {
    case OP_get_property:
    case OP_get_length:
        return is_unused(js_cache_operand(instruction, 2));
    case OP_set_property:
    case OP_get_global:
        return is_unused(js_cache_operand(instruction, 1));
    case OP_get_private:
    case OP_set_private:
    case OP_define_field:
        return is_unused(js_cache_operand(instruction, 3));
    case OP_call:
    case OP_call_function:
    case OP_construct:
        return js_is_hole(*js_constant_operand(instruction, 3));
    case OP_get_element:
    case OP_get_element_int:
    case OP_set_element:
    case OP_jump_if_method:
    case OP_iterator_next:
    case OP_iterator_take:
    case OP_iterator_close:
    case OP_jump_true:
    case OP_jump_false:
    case OP_new_literal:
    case OP_new_array:
        return true;
    default:
        return false;
    }
}

js_layout *js_layout_new(js_vm *vm, js_layout *parent, uint32_t count)
{
    uint32_t capacity = 2;
    while (capacity <= count + count / 3)
        capacity *= 2;
    js_layout *layout =
        js_allocate_cell(vm, JS_KIND_LAYOUT, sizeof *layout + capacity * sizeof(js_layout_entry));
    layout->cell.length = capacity;
    layout->parent = parent;
    return layout;
}

static uint32_t layout_index(const js_layout *layout, js_key name)
{
    uint32_t mask = layout->cell.length - 1;
    uint32_t at = js_key_hash(name) & mask;
    while (layout->entries[at].name.bits && !js_key_equals(layout->entries[at].name, name))
        at = (at + 1) & mask;
    return at;
}

void js_layout_add(js_layout *layout, js_layout_entry entry)
{
    layout->entries[layout_index(layout, entry.name)] = entry;
}

const js_layout_entry *js_layout_find(const js_layout *layout, js_key name)
{
    const js_layout_entry *entry = &layout->entries[layout_index(layout, name)];
    return entry->name.bits ? entry : NULL;
}
