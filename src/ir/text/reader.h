/* The stages of reading text. Parsing makes drafts, in which a name may be used before it is
 * defined; resolving makes them functions; the verifier then does all checking of types. */
#pragma once

#include "base/map.h"
#include "ir/text/lexer.h"

typedef struct label {
    token name;
    block_id block; /* NO_BLOCK until it is defined */
    uint32_t edge;  /* the latest that leads to it, or NO_INDEX */
} label;

/* A value that is used before it is defined stands in as a nop. */
typedef struct forward_use {
    token name;
    value_id stand_in;
} forward_use;

/* In a draft an edge's target indexes `labels`, a result may lack its type, and a call that is not
 * direct has no signature. */
typedef struct draft {
    text_function *owner;
    function *fn;
    string_map values;
    string_map variables;
    string_map label_indices;
    VECTOR(label) labels;
    VECTOR(forward_use) forward_uses;
    VECTOR(text_place) places;       /* by value */
    VECTOR(text_place) block_places; /* by block */
} draft;

typedef struct reader {
    lexer input;
    arena *memory;
    string_map operations;
    string_map function_indices;
    text_module mentioned; /* one without a signature is not defined yet */
    text_module defined;
    VECTOR(draft) drafts;
    draft *current;
    index_vector list; /* of the instruction being parsed */
    VECTOR(token) result_names;
    byte_vector result_types;
} reader;

/* Of parse_function.c: the whole file, into `defined` and `drafts`. */
void parse_file(reader *r);
text_function *mention_function(reader *r, token name);
uint32_t mention_label(reader *r, token name);

/* Of parse_instruction.c. `mnemonic` has been taken, and so have the results before it. */
void parse_instruction(reader *r, token mnemonic);
value_id add_instruction(reader *r, instruction ins, text_place place);
void define_named_value(reader *r, token name, value_id value);

/* Of resolve.c. */
void resolve_draft(reader *r, draft *body);

/* Of replay.c: the callback of a text_function. */
void replay_text_function(weft_builder *builder, void *data);
