/* What the reader and the printer both know: how the text spells each code of the binary format. */
#pragma once

#include "wasm/opcodes.h"

#define WAT_HEADER "\0asm\1\0\0\0"

enum { WAT_HEADER_SIZE = sizeof WAT_HEADER - 1 };

/* ---- Sections ---- */

/* In the order in which they stand in a module. */
typedef enum wat_section {
    WAT_TYPES,
    WAT_IMPORTS,
    WAT_FUNCTIONS,
    WAT_TABLES,
    WAT_MEMORIES,
    WAT_TAGS,
    WAT_GLOBALS,
    WAT_EXPORTS,
    WAT_START,
    WAT_ELEMENTS,
    WAT_DATA_COUNT,
    WAT_CODE,
    WAT_DATA,
    WAT_SECTION_COUNT
} wat_section;

typedef struct wat_section_spelling {
    const char *keyword; /* in the placement of a custom section */
    uint8_t id;
    bool is_vector;
} wat_section_spelling;

extern const wat_section_spelling wat_sections[WAT_SECTION_COUNT];

enum { WAT_CUSTOM_ID = 0, WAT_MODULE_NAME_ID = 0, WAT_LAST_NAME_ID = 11 };

/* ---- Index spaces ---- */

/* Those up to SPACE_TAG are numbered as the kinds of imports and exports are. */
typedef enum wat_space {
    SPACE_FUNCTION,
    SPACE_TABLE,
    SPACE_MEMORY,
    SPACE_GLOBAL,
    SPACE_TAG,
    SPACE_TYPE,
    SPACE_ELEMENT,
    SPACE_DATA,
    SPACE_LOCAL, /* one for each function */
    SPACE_FIELD, /* one for each struct type */
    SPACE_LABEL,
    SPACE_NUMBER, /* no index, and never named */
    SPACE_COUNT
} wat_space;

typedef struct wat_space_spelling {
    const char *keyword;
    const char *noun;
    uint8_t name_id;     /* of its part of the name section; 0 if its names are not kept */
    wat_section section; /* that defines its items, if they can be imported */
} wat_space_spelling;

extern const wat_space_spelling wat_spaces[SPACE_COUNT];

/* Immediates that are only indices, in the order of the binary format. The text puts a table or a
 * memory first, and may leave it out if it is 0. */
typedef struct wat_index_list {
    uint8_t count;
    uint8_t spaces[2];
} wat_index_list;

/* Has a count of 0 for any other immediates. */
wat_index_list wat_index_list_of(wasm_immediates immediates);

static inline bool wat_may_be_left_out(wat_space space)
{
    return space == SPACE_TABLE || space == SPACE_MEMORY;
}

/* ---- Types ---- */

enum {
    WAT_EMPTY_BLOCK = 0x40,
    WAT_TABLE_WITH_INITIALIZER = 0x40,
    WAT_REC = 0x4e,
    WAT_SUB_FINAL = 0x4f,
    WAT_SUB = 0x50,
    WAT_ARRAY = 0x5e,
    WAT_STRUCT = 0x5f,
    WAT_FUNC = 0x60,
    WAT_REF_NULL = 0x63,
    WAT_REF = 0x64,
    WAT_FUNCREF = 0x70,
    WAT_I16 = 0x77,
    WAT_I8 = 0x78,
};

/* A type of one byte. */
typedef struct wat_type_spelling {
    uint8_t code;
    const char *keyword;
    const char *heap; /* the heap type of the same code, if it is a reference */
} wat_type_spelling;

/* Ends with a row of zeros. */
extern const wat_type_spelling wat_types[];

/* ---- Blocks ---- */

static inline bool wat_opens_block(wasm_form form)
{
    return form == FORM_BLOCK || form == FORM_LOOP || form == FORM_IF || form == FORM_TRY ||
           form == FORM_TRY_TABLE;
}

static inline bool wat_ends_block(wasm_form form)
{
    return form == FORM_END || form == FORM_DELEGATE;
}

/* Whether it ends a block, or one part of it. */
static inline bool wat_parts_block(wasm_form form)
{
    return form == FORM_ELSE || form == FORM_CATCH || form == FORM_CATCH_ALL ||
           wat_ends_block(form);
}

static inline bool wat_may_follow(wasm_form earlier, wasm_form form)
{
    if (form == FORM_CATCH || form == FORM_CATCH_ALL)
        return earlier == FORM_TRY || earlier == FORM_CATCH;
    return form == FORM_END || earlier == (form == FORM_ELSE ? FORM_IF : FORM_TRY);
}

/* ---- Flags ---- */

enum { WAT_HAS_MAXIMUM = 1, WAT_SHARED = 2, WAT_WIDE = 4 };

/* Of a segment. With WAT_INACTIVE, WAT_NAMES_TARGET means that it is declarative. */
enum { WAT_INACTIVE = 1, WAT_NAMES_TARGET = 2, WAT_EXPRESSIONS = 4 };

extern const char *const wat_catch_keywords[CATCH_ALL_REF + 1];
