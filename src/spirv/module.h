/* A SPIR-V module, made to be edited.
 *
 * Every instruction is in one doubly linked list: a section, a block, or one of the few around a
 * function's blocks. Pointers to instructions, blocks and functions stay good through every edit,
 * and each edit here takes constant time. All of it lives in the module's arena. */
#pragma once

#include "base/vector.h"
#include "spirv/grammar.h"

typedef uint32_t spirv_id; /* 0 is none */

enum {
    SPIRV_MAGIC = 0x07230203,
    SPIRV_HEADER_WORDS = 5,
    SPIRV_MOST_WORDS = 0xffff,   /* of one instruction */
    SPIRV_MOST_BOUND = 0x3fffff, /* the universal limit on the id bound */
};

#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)
#define SPIRV_MINOR_VERSION(version) ((version) >> 8 & 0xff)

typedef struct spirv_instruction spirv_instruction;
typedef struct spirv_block spirv_block;
typedef struct spirv_function spirv_function;

typedef struct spirv_list {
    spirv_instruction *first;
    spirv_instruction *last;
    spirv_block *block;       /* whose body it is, if any */
    spirv_function *function; /* that it lies in, if any */
} spirv_list;

struct spirv_instruction {
    spirv_instruction *previous;
    spirv_instruction *next;
    spirv_list *list;
    uint32_t *operands; /* the words after the result and its type; may be changed in place */
    spirv_id type;
    spirv_id result;
    uint32_t place; /* its word offset or line in the input; 0 if it was made later */
    uint16_t opcode;
    uint16_t count; /* of `operands` */
};

struct spirv_block {
    spirv_block *previous;
    spirv_block *next;
    spirv_list leading; /* debug lines between the last block's terminator and this one's label */
    spirv_list body;    /* from its OpLabel to its terminator */
    spirv_id id;
    uint32_t index; /* its node in the last spirv_cfg made of its function */
};

struct spirv_function {
    spirv_list header;  /* OpFunction, then its parameters, with any debug lines */
    spirv_block *first; /* the entry; NULL in a declaration */
    spirv_block *last;
    spirv_list
        footer; /* OpFunctionEnd, with debug lines before it and all up to the next function */
    uint32_t block_count;
};

/* In their order in a module. */
typedef enum spirv_section {
    SPIRV_CAPABILITIES,
    SPIRV_EXTENSIONS,
    SPIRV_IMPORTS,
    SPIRV_MEMORY_MODEL,
    SPIRV_ADDRESSING_MODE,
    SPIRV_ENTRY_POINTS,
    SPIRV_EXECUTION_MODES,
    SPIRV_SOURCES,
    SPIRV_NAMES,
    SPIRV_PROCESSES,
    SPIRV_ANNOTATIONS,
    SPIRV_GLOBALS, /* types, constants and variables */
    SPIRV_SECTION_COUNT,
} spirv_section;

typedef struct spirv_module {
    arena *memory;
    uint32_t version;
    uint32_t generator;
    uint32_t bound;
    uint32_t schema;
    bool is_from_text; /* then places are lines */
    uint32_t features; /* of weft_spirv_feature: what the check may take the device to have */
    spirv_list sections[SPIRV_SECTION_COUNT];
    VECTOR(spirv_function *) functions;
    spirv_list graphs;                       /* of SPV_ARM_graph, which follow the functions */
    VECTOR(spirv_instruction *) definitions; /* by id, up to the highest that is defined */
    VECTOR(const char *) spellings;          /* by id, as the text had them */
} spirv_module;

/* ---- Looking --------------------------------------------------------------------------------- */

/* These declare their first argument. The body may remove or move that one, but not the next. */
#define for_each_in_list(each, list)                                   \
    for (spirv_instruction *each = (list)->first, *each##_next = NULL; \
         each && (each##_next = each->next, 1); each = each##_next)
#define for_each_block(each, function)                               \
    for (spirv_block *each = (function)->first, *each##_next = NULL; \
         each && (each##_next = each->next, 1); each = each##_next)

/* Calls `visit` for every instruction, in the module's order. */
typedef void spirv_visitor(void *context, spirv_instruction *instruction);
void spirv_visit(const spirv_module *module, spirv_visitor *visit, void *context);

/* `id` may be any number. NULL if nothing defines it. */
static inline spirv_instruction *spirv_definition(const spirv_module *module, spirv_id id)
{
    return id < module->definitions.count ? module->definitions.items[id] : NULL;
}

/* The definition of `id` if it has this opcode, else NULL. */
static inline spirv_instruction *spirv_definition_as(const spirv_module *module, spirv_id id,
                                                     uint32_t opcode)
{
    spirv_instruction *definition = spirv_definition(module, id);
    return definition && definition->opcode == opcode ? definition : NULL;
}

/* The definition of the type of the value `id`, or NULL. */
static inline spirv_instruction *spirv_type_of(const spirv_module *module, spirv_id id)
{
    const spirv_instruction *definition = spirv_definition(module, id);
    return definition ? spirv_definition(module, definition->type) : NULL;
}

/* NULL unless `id` is a label. */
static inline spirv_block *spirv_block_of(const spirv_module *module, spirv_id id)
{
    const spirv_instruction *label = spirv_definition_as(module, id, SpvOpLabel);
    return label ? label->list->block : NULL;
}

static inline spirv_instruction *spirv_terminator(const spirv_block *block)
{
    return block->body.last;
}

/* The block's OpSelectionMerge or OpLoopMerge, or NULL. Its operands are the merge block and then,
 * for a loop, the continue target. */
static inline spirv_instruction *spirv_merge(const spirv_block *block)
{
    spirv_instruction *merge = block->body.last->previous;
    bool is_merge =
        merge && (merge->opcode == SpvOpSelectionMerge || merge->opcode == SpvOpLoopMerge);
    return is_merge ? merge : NULL;
}

/* The operands of a terminator that are labels, repeats included: the true arm before the false,
 * and the default before the cases. Target i is `first[i * stride]`. */
typedef struct spirv_targets {
    spirv_id *first;
    uint32_t count;
    uint32_t stride;
} spirv_targets;

spirv_targets spirv_targets_of(const spirv_module *module, const spirv_instruction *terminator);

/* The literal string that starts at this operand. */
static inline const char *spirv_string(const spirv_instruction *instruction, uint32_t operand)
{
    return (const char *)(instruction->operands + operand);
}

/* Whether an OpCapability names it, or one that implies it. */
bool spirv_declares(const spirv_module *module, uint32_t capability);

static inline bool spirv_is_line(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpLine || instruction->opcode == SpvOpNoLine;
}

static inline bool spirv_is_variable(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpVariable || instruction->opcode == SpvOpUntypedVariableKHR;
}

/* For an OpExtInst, the name by which its set was imported; else NULL. */
const char *spirv_set_of(const spirv_module *module, const spirv_instruction *instruction);

/* Whether it is an OpExtInst of a non-semantic set, or of a set of debug information. */
bool spirv_is_debug_info(const spirv_module *module, const spirv_instruction *instruction);

/* ---- Editing --------------------------------------------------------------------------------- */

/* An instruction in no list yet, with a copy of the operands. A result must be undefined and below
 * SPIRV_MOST_BOUND; the module's bound grows to hold it. */
spirv_instruction *spirv_instruction_new(spirv_module *module, uint32_t opcode, spirv_id type,
                                         spirv_id result, const uint32_t *operands, uint32_t count);

/* The same with its operands, at least one, spelled out. */
#define SPIRV_NEW(module, opcode, type, result, ...)                                     \
    spirv_instruction_new(module, opcode, type, result, (const uint32_t[]){__VA_ARGS__}, \
                          COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

/* Gives it a copy of other operands. */
void spirv_set_operands(spirv_module *module, spirv_instruction *instruction,
                        const uint32_t *operands, uint32_t count);

/* Makes `instruction` the definition of its result. */
void spirv_define(spirv_module *module, spirv_instruction *instruction);

/* These three take the instruction out of the list that it was in, if any. */
void spirv_append(spirv_list *list, spirv_instruction *instruction);
void spirv_insert_before(spirv_instruction *next, spirv_instruction *instruction);
void spirv_insert_after(spirv_instruction *previous, spirv_instruction *instruction);

/* Takes it out of its list and leaves its result undefined. Its uses are the caller's concern, and
 * names and decorations are uses. */
void spirv_delete(spirv_module *module, spirv_instruction *instruction);

/* A block that holds only `label`, placed after `previous`, or first if that is NULL. */
spirv_block *spirv_block_new(spirv_module *module, spirv_function *function, spirv_block *previous,
                             spirv_instruction *label);

void spirv_block_move_after(spirv_block *previous, spirv_block *block);

/* Deletes its instructions too. */
void spirv_block_delete(spirv_module *module, spirv_block *block);
