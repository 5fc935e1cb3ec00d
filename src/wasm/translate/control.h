/* What the instructions that branch have in common. */
#pragma once

#include "wasm/translate/translator.h"

static inline type_list label_of(const control_frame *frame)
{
    return label_types(frame->form, frame->type);
}

static inline control_frame *frame_of_label(const translator *t, uint32_t label)
{
    return &t->frames.items[t->frames.count - 1 - label];
}

static inline control_frame *read_label(translator *t)
{
    return frame_of_label(t, read_u32(&t->reader));
}

/* Reads a block type. */
control_frame *wasm_open_frame(translator *t, wasm_form form);

/* Both take what the frame's label carries from the top of the stack, and leave it there. */
void wasm_jump_to(translator *t, control_frame *frame);
void wasm_branch_to(translator *t, control_frame *frame, weft_value condition);

/* Builds the br_if or the if that comes next, if one does, for a test that has been built as
 * branches to these two blocks. Else reads and builds nothing, and gives false. */
bool wasm_branch_on_outcome(translator *t, weft_block if_true, weft_block if_false);

/* Ends the innermost frame, as `end` does. */
void wasm_close_frame(translator *t);

/* For the innermost frame, which is a try or a try_table about to end: builds what is still missing
 * of the code that catches. */
void wasm_finish_try(translator *t);
