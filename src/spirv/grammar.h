/* What instructions and operands there are. grammar/generate.py makes the tables at build time.
 *
 * names.h spells opcodes and enumerants as Khronos's headers do: SpvOpLabel, SpvStorageClassInput,
 * SpvLoopControlUnrollMask, GLSLstd450Sin. It also numbers the kinds: SPIRV_KIND_StorageClass. The
 * opcodes are a kind too, SPIRV_KIND_Op, and so is each extended instruction set. */
#pragma once

#include "base/common.h"
#include "spirv-grammar/names.h"

typedef enum spirv_category {
    SPIRV_ID,
    SPIRV_INTEGER,
    SPIRV_FLOAT,
    SPIRV_NUMBER, /* of the type of the constant, or of the switch's selector */
    SPIRV_STRING,
    SPIRV_ENUMERATION,
    SPIRV_MASK,
    SPIRV_PAIR,     /* stands for the operands of its one entry */
    SPIRV_EXTENDED, /* an instruction of the set that the operand before it names */
    SPIRV_OPCODE,   /* the operation of an OpSpecConstantOp */
    SPIRV_SET,      /* no operand, but an extended instruction set */
} spirv_category;

typedef enum spirv_family {
    SPIRV_FAMILY_OTHER,
    SPIRV_FAMILY_TYPE,
    SPIRV_FAMILY_CONSTANT,
    SPIRV_FAMILY_ANNOTATION,
    SPIRV_FAMILY_ATOMIC,
    SPIRV_FAMILY_BARRIER,
    SPIRV_FAMILY_DERIVATIVE,
    SPIRV_FAMILY_GROUP,
    SPIRV_FAMILY_IMAGE,
    SPIRV_FAMILY_NON_UNIFORM,
} spirv_family;

typedef enum spirv_quantity { SPIRV_END, SPIRV_ONE, SPIRV_OPTIONAL, SPIRV_ANY } spirv_quantity;

/* An expected operand. */
typedef struct spirv_form {
    uint8_t kind;
    uint8_t quantity;
    uint32_t name;
} spirv_form;

/* An instruction or an enumerant. Offsets stand for pointers, which would slow every start-up. */
typedef struct spirv_entry {
    uint32_t value;
    uint32_t name;
    uint16_t forms;        /* of its operands, other than the result and its type */
    uint16_t capabilities; /* a list: those that enable it, or that a capability implies */
    uint16_t extensions;   /* a list: the names of those that enable it in any version */
    uint8_t first_version; /* the minor versions of SPIR-V that have it, or SPIRV_NO_VERSION */
    uint8_t last_version;
    uint8_t family;
    bool has_type : 1;
    bool has_result : 1;
    bool has_enumerants : 1;
} spirv_entry;

typedef struct spirv_kind {
    uint32_t name;
    uint16_t first; /* its entries are in order of value */
    uint16_t count;
    uint8_t category;
} spirv_kind;

enum { SPIRV_COMMON_OPCODES = 512, SPIRV_FIRST_EXTENSION_OPCODE = 4096, SPIRV_NO_VERSION = 255 };

extern const char spirv_names[];
extern const spirv_form spirv_forms[];
extern const spirv_entry spirv_entries[];
extern const uint16_t spirv_entries_by_name[];
extern const uint16_t spirv_entries_by_opcode[SPIRV_COMMON_OPCODES]; /* counting from 1 */
extern const spirv_kind spirv_kinds[];
extern const uint32_t spirv_lists[]; /* each list ends in NO_INDEX */

/* Both give NULL if there is none. */
const spirv_entry *spirv_entry_of(uint32_t kind, uint32_t value);
const spirv_entry *spirv_entry_named(uint32_t kind, const char *name, size_t length);

/* "?" if there is none. */
const char *spirv_name_of(uint32_t kind, uint32_t value);

/* The kind of the instruction set imported by this name, or NO_INDEX. */
uint32_t spirv_set_named(const char *name);

/* Such a set may be unknown: its instructions take only ids, and change nothing. */
bool spirv_set_is_non_semantic(const char *name);

/* One of the three sets of debug information, of which one is non-semantic too. */
bool spirv_set_is_debug_info(const char *name);

static inline const spirv_entry *spirv_opcode_entry(uint32_t opcode)
{
    if (opcode < SPIRV_COMMON_OPCODES && spirv_entries_by_opcode[opcode])
        return &spirv_entries[spirv_entries_by_opcode[opcode] - 1];
    return spirv_entry_of(SPIRV_KIND_Op, opcode);
}

static inline const char *spirv_opcode_name(uint32_t opcode)
{
    return spirv_name_of(SPIRV_KIND_Op, opcode);
}

static inline const char *spirv_kind_name(uint32_t kind)
{
    return spirv_names + spirv_kinds[kind].name;
}

/* The opcode must exist. */
static inline spirv_family spirv_family_of(uint32_t opcode)
{
    return (spirv_family)spirv_opcode_entry(opcode)->family;
}

/* Whether to declare the one is to declare the other. The first must exist. */
bool spirv_capability_implies(uint32_t declared, uint32_t capability);

bool spirv_is_terminator(uint32_t opcode);

/* Whether an OpSpecConstantOp may have this as its operation, under any capability. */
bool spirv_is_constant_operation(uint32_t opcode);

/* The operands still expected of an instruction. An enumerant puts its own before the rest, so this
 * is a stack of lists: one for each bit of a mask, at most, above a few that enclose it. */
typedef struct spirv_pattern {
    const spirv_form *lists[48];
    uint32_t depth;
} spirv_pattern;

static inline void spirv_pattern_push(spirv_pattern *pattern, const spirv_entry *entry)
{
    assert(pattern->depth < COUNT_OF(pattern->lists));
    pattern->lists[pattern->depth++] = &spirv_forms[entry->forms];
}

/* Replaces all that was expected with the operands of `entry`. */
static inline void spirv_pattern_start(spirv_pattern *pattern, const spirv_entry *entry)
{
    pattern->depth = 0;
    spirv_pattern_push(pattern, entry);
}

/* Expects the operands of each bit of a mask. False if a bit is unknown. */
bool spirv_pattern_push_mask(spirv_pattern *pattern, uint32_t kind, uint32_t mask);

/* The next operand, whose quantity is SPIRV_END if there can be no more. */
static inline spirv_form spirv_pattern_peek(spirv_pattern *pattern)
{
    while (pattern->depth > 1 && pattern->lists[pattern->depth - 1]->quantity == SPIRV_END)
        pattern->depth--;
    return *pattern->lists[pattern->depth - 1];
}

/* Moves past the operand that was just peeked at, and gives its kind, which is never a pair. */
static inline uint32_t spirv_pattern_take(spirv_pattern *pattern)
{
    const spirv_form *form = pattern->lists[pattern->depth - 1];
    if (form->quantity != SPIRV_ANY)
        pattern->lists[pattern->depth - 1]++;
    if (spirv_kinds[form->kind].category != SPIRV_PAIR)
        return form->kind;
    spirv_pattern_push(pattern, &spirv_entries[spirv_kinds[form->kind].first]);
    return (pattern->lists[pattern->depth - 1]++)->kind;
}
