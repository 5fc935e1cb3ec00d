/* The stages of reading text. Parsing makes drafts, in which a name may be used before it is
 * defined; resolving makes them functions; the verifier then does all checking of types. */
#pragma once

#include "base/map.h"
#include "ir/text/spelling.h"
#include "tools/ir_reader/lexer.h"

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
    uint32_t frame;                  /* among the inlined ones, for the instruction in hand */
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
    weft_extended_types *types; /* NULL unless the file has declared them */
    string_map representations;
    string_map dynamic_operations;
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
value_id parse_operand(reader *r);
void parse_arguments(reader *r); /* adds them to `list` */

/* Takes the next token if it is one of the words, and gives its number; else gives 0. */
uint32_t accept_spelling(reader *r, const spelling *spellings, uint32_t count);

/* Of parse_speculation.c: what follows the names of these operations. */
void parse_frame_state(reader *r, instruction *state);
void parse_assume(reader *r, instruction *assume);
void parse_counter(reader *r, instruction *counter);
void parse_box(reader *r, instruction *box);
void parse_apply(reader *r, instruction *apply);

/* Of parse_types.c. The first follows the word `types`, and the others take one name. */
void parse_type_system(reader *r);
uint32_t parse_representation(reader *r);
uint32_t parse_dynamic_operation(reader *r);

/* Of stand_ins.c: what takes the place of the callbacks and addresses that text cannot hold. */
weft_conversion stand_in_conversion, stand_in_unbox;
weft_lowering stand_in_lowering;
uintptr_t stand_in_address(const char *name);

/* Of resolve.c. */
void resolve_draft(reader *r, draft *body);

/* Of replay.c: the callback of a text_function. */
void replay_text_function(weft_builder *builder, void *data);
