/* The state of turning one module's text into a binary, and the parts that do it. module.c has the
 * method. Each `wat_read_` function leaves the lexer behind what it read. */
#pragma once

#include "base/map.h"
#include "wasm/text/read/fragment.h"
#include "wasm/text/read/read.h"
#include "wasm/text/spelling.h"

/* One index space. */
typedef struct wat_scope {
    uint32_t count;
    string_map ids;
    wat_fragment names; /* for the name section */
} wat_scope;

typedef struct wat_value_type {
    uint8_t code; /* for any reference, WAT_REF or WAT_REF_NULL */
    int64_t heap; /* an index, or the code of an abstract type as signed LEB128 reads it */
} wat_value_type;

typedef struct wat_defined_type {
    byte_vector signature; /* as it is encoded; empty unless it is a function's type */
    uint32_t parameter_count;
    wat_scope *fields; /* NULL unless it is a struct */
} wat_defined_type;

/* A custom section stands before or after one of the others, or else last of all. */
enum { WAT_LAST_GAP = 2 * WAT_SECTION_COUNT + 1 };

typedef struct wat_assembler {
    wat_lexer *lexer;
    arena *memory;
    string_map opcodes;
    wat_scope scopes[SPACE_COUNT]; /* that of the locals is the current function's */

    VECTOR(wat_defined_type) types;
    string_map signatures;   /* to the first type that a signature alone can stand for */
    bool has_all_types;      /* also those that signatures add */
    bool awaits_later_types; /* some use of a type came before it was added */

    wat_fragment sections[WAT_SECTION_COUNT];
    wat_fragment customs[WAT_LAST_GAP + 1];
    wat_fragment local_names;
    uint32_t defined[SPACE_TAG + 1]; /* how many have been read so far, with the imports */
    bool needs_data_count;

    /* The instructions that are open. */
    VECTOR(struct wat_frame) frames;
    wat_fragment deferred; /* folded ones, until their operands have been emitted */
    uint32_t label_depth;

    /* Room that is used again and again. */
    wat_fragment body, list, signature, type_list;
} wat_assembler;

static inline wat_fragment new_fragment(const wat_assembler *a)
{
    return (wat_fragment){.memory = a->memory};
}

/* ---- scopes.c ---- */

/* Adds an item to the scope, under the identifier and the @name that may come next. */
void wat_bind(wat_assembler *a, wat_scope *scope, wat_space space);

static inline bool wat_at_binding(const wat_lexer *lexer)
{
    return lexer->token.kind == WAT_ID || wat_is(lexer, WAT_OPEN, "@name");
}

static inline bool wat_at_index(const wat_lexer *lexer)
{
    return lexer->token.kind == WAT_ID || wat_at_unsigned(lexer);
}

/* A number is not checked. For a field, use the second. */
uint32_t wat_read_index(wat_assembler *a, wat_space space);
uint32_t wat_read_field_index(wat_assembler *a, uint32_t type);

/* Adds the names of a scope, if it has any, to a vector of those of functions or types. */
void wat_emit_inner_names(wat_fragment *to, uint32_t owner, const wat_scope *scope);

/* The content of the name section, after its own name. */
wat_fragment wat_name_section(wat_assembler *a, weft_wasm_name module_name);

/* ---- types.c ---- */

bool wat_at_reference_type(const wat_lexer *lexer);
int64_t wat_read_heap_type(wat_assembler *a);
wat_value_type wat_read_reference_type(wat_assembler *a);
wat_value_type wat_read_value_type(wat_assembler *a);
void wat_emit_value_type(wat_fragment *to, wat_value_type type);

/* Of a global, or, if it may be packed, of a field. */
void wat_read_mutable_type(wat_assembler *a, wat_fragment *to, bool may_be_packed);

/* Reads all the lists that start with `keyword`, and gives their types, until the next call. They
 * are bound in `locals`; if that is NULL, they may have no names. */
wat_fragment *wat_read_type_lists(wat_assembler *a, const char *keyword, wat_scope *locals);

/* A type by its index, its signature or both. The parameters are bound as above. */
uint32_t wat_read_type_use(wat_assembler *a, wat_scope *locals);
void wat_read_block_type(wat_assembler *a, wat_fragment *to);

/* ---- Fields ----
 *
 * The lexer stands behind `open`, and stops at the parenthesis that closes it. */

typedef void wat_field_reader(wat_assembler *a, wat_token open);

wat_field_reader wat_read_type_field; /* or a recursion group */
wat_field_reader wat_read_import;
wat_field_reader wat_read_definition; /* of anything that could also be imported */
wat_field_reader wat_read_export;
wat_field_reader wat_read_start;
wat_field_reader wat_read_element_segment;
wat_field_reader wat_read_data_segment;

/* Opens `(func`, `(table`, `(memory`, `(global` or `(tag`. */
wat_space wat_read_kind(wat_lexer *lexer);

/* SPACE_COUNT if the token is none of those. */
wat_space wat_kind_of(wat_token token);

/* A segment within a table or a memory. These give the number of elements or bytes. */
uint32_t wat_read_inline_elements(wat_assembler *a, uint32_t table, bool is_wide,
                                  wat_value_type type);
uint32_t wat_read_inline_data(wat_assembler *a, uint32_t memory, bool is_wide);

/* ---- Instructions ---- */

/* Instructions up to a closing parenthesis, or one folded instruction. Either gets its `end`. */
void wat_read_expression(wat_assembler *a, wat_fragment *to);
void wat_read_folded_expression(wat_assembler *a, wat_fragment *to);

void wat_list_opcodes(wat_assembler *a);

/* Reads the name of an instruction, with or without a parenthesis. */
const wasm_opcode *wat_read_opcode(wat_assembler *a);

/* Reads the immediates, and emits the whole instruction. */
void wat_read_immediates(wat_assembler *a, wat_fragment *to, const wasm_opcode *opcode);

/* The instructions that the text implies. */
enum {
    WAT_END_OPCODE = 0x0b,
    WAT_I32_CONST_OPCODE = 0x41,
    WAT_I64_CONST_OPCODE = 0x42,
    WAT_REF_FUNC_OPCODE = 0xd2,
};
