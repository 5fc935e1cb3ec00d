#include "tools/ir_variants/language.h"

#include "tools/ir_variants/transformations.h"

static const transformation *const kinds[] = {
    &ir_move_block_down, &ir_split_block,      &ir_merge_blocks,          &ir_add_loop_preheader,
    &ir_add_dead_edge,   &ir_toggle_cold,      &ir_swap_branch_operands,  &ir_set_branch_weights,
    &ir_swap_parameters, &ir_select_to_branch, &ir_pass_through_variable, &ir_pass_through_slot,
};

static const fuzz_catalogue catalogue = {kinds, COUNT_OF(kinds), NULL};

/* The transformations would part a call from its `catch`, and put frame states into variables. */
static weft_error *refuse_speculation(const text_module *module)
{
    for (uint32_t i = 0; i < module->count; i++) {
        const function *fn = module->items[i]->body;
        for (value_id value = 0; fn && value < fn->code.count; value++) {
            uint32_t op = instruction_at(fn, value)->op;
            if (op == WEFT_OP_CATCH || op == WEFT_OP_FRAME_STATE)
                return weft_error_set_place(
                    weft_error_new(WEFT_UNSUPPORTED, "a function with %s cannot be transformed",
                                   operations[op].name),
                    "%u", fn->positions.items[value].offset);
        }
    }
    return NULL;
}

static weft_error *open_file(arena *memory, fuzz_file original, fuzz_subject *subject)
{
    text_module module;
    weft_error *error = read_text(memory, (const char *)original.bytes, original.size, &module);
    subject_open(subject, memory, &module);
    if (!error && subject->entries.count == 0)
        return weft_error_new(WEFT_INVALID, "the file has no function to transform");
    return error ? error : refuse_speculation(&module);
}

static weft_error *close_file(fuzz_subject *subject, weft_error *error, fuzz_file *variant)
{
    arena_free(&subject->scratch);
    text_buffer text = {0};
    if (!error)
        error = subject_print(subject, &text);
    *variant = (fuzz_file){(const uint8_t *)text.items, text.count};
    return error;
}

static weft_error *generate(arena *memory, fuzz_file original, const fuzz_plan *plan,
                            text_buffer *log, fuzz_file *variant)
{
    fuzz_subject subject;
    weft_error *error = open_file(memory, original, &subject);
    if (!error)
        error = fuzz_generate(memory, catalogue, &subject, plan, log);
    return close_file(&subject, error, variant);
}

static weft_error *replay(arena *memory, fuzz_file original, const char *log, size_t size,
                          skip_listener listener, fuzz_file *variant)
{
    fuzz_subject subject;
    weft_error *error = open_file(memory, original, &subject);
    if (!error)
        error = fuzz_replay(memory, catalogue, &subject, log, size, listener);
    return close_file(&subject, error, variant);
}

const fuzz_language ir_fuzz_language = {generate, replay};
