/* A piece of a binary module, which knows where in the text its bytes were written. */
#pragma once

#include "wasm/text/lexer.h"
#include "weft/wasm_text.h"

typedef struct wat_fragment {
    arena *memory;
    byte_vector bytes;
    VECTOR(weft_wasm_place) places;
    uint32_t item_count; /* if it is the content of a vector */
} wat_fragment;

static inline void emit_byte(wat_fragment *to, uint32_t byte)
{
    vector_push(to->memory, &to->bytes, (uint8_t)byte);
}

static inline void emit_bytes(wat_fragment *to, const void *bytes, size_t size)
{
    vector_append(to->memory, &to->bytes, bytes, size);
}

/* What is emitted next comes from this token. */
static inline void emit_place(wat_fragment *to, wat_token token)
{
    vector_push(to->memory, &to->places,
                (weft_wasm_place){to->bytes.count, token.line, token.column});
}

static inline wat_fragment *begin_item(wat_fragment *vector, wat_token token)
{
    emit_place(vector, token);
    vector->item_count++;
    return vector;
}

static inline wat_fragment *cleared(wat_fragment *fragment)
{
    fragment->bytes.count = fragment->places.count = fragment->item_count = 0;
    return fragment;
}

void wat_emit_unsigned(wat_fragment *to, uint64_t value);
void wat_emit_signed(wat_fragment *to, int64_t value);
void wat_emit_name(wat_fragment *to, weft_wasm_name name);

/* As it is; after the number of its items; after its size. */
void wat_emit_fragment(wat_fragment *to, const wat_fragment *piece);
void wat_emit_vector(wat_fragment *to, const wat_fragment *items);
void wat_emit_sized(wat_fragment *to, const wat_fragment *piece);
