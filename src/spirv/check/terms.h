/* The language of the tables of type rules.
 *
 * A rule has a term for the result and one for each operand. A term joins, with `|`, what must hold
 * of the type. So this row says that a comparison yields Booleans, that its first operand has as
 * many floats, and that the second is of the first one's type:
 *
 *     {SpvOpFOrdEqual, {BOOL, FLOAT | SAME_LENGTH, SAME | AS_FIRST}},
 *
 * What a row cannot say is left to a function, which runs once the terms have passed. */
#pragma once

#include "spirv/check/checker.h"

/* A row leaves out the fields that it does not need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

typedef uint32_t spirv_term;

enum {
    NONE = 0, /* no result, a literal, or an id that is left to the function */

    /* In each of the next four groups any one bit will do, and none asks nothing. */
    BOOL = SPIRV_BOOLEAN,
    UINT = SPIRV_UNSIGNED,
    INT = SPIRV_SIGNED | SPIRV_UNSIGNED,
    FLOAT = SPIRV_IEEE_FLOAT,
    ANY_FLOAT = SPIRV_IEEE_FLOAT | SPIRV_ENCODED_FLOAT,
    NUMBER = INT | ANY_FLOAT,
    ANY_CLASS = BOOL | NUMBER,

    /* A term with a class and no shape means a scalar or a vector. */
    SCALAR = SPIRV_SCALAR,
    VEC = SPIRV_VECTOR,
    MAT = SPIRV_MATRIX,
    COOP = SPIRV_COOPERATIVE_MATRIX,
    OR_COOP = SCALAR | VEC | COOP,
    ANY_SHAPE = SCALAR | VEC | MAT | COOP,

    BITS8 = 1 << 9,
    BITS16 = 1 << 10,
    BITS32 = 1 << 11,
    BITS64 = 1 << 12,
    ANY_WIDTH = BITS8 | BITS16 | BITS32 | BITS64,

    /* The components of a vector, or the columns of a matrix. */
    OF2 = 1 << 13,
    OF3 = 1 << 14,
    OF4 = 1 << 15,
    OF8_OR_16 = 1 << 16,
    ANY_LENGTH = OF2 | OF3 | OF4 | OF8_OR_16,

    /* Each of these compares it with the result, or under AS_FIRST with the first operand. */
    SAME = 1 << 17,
    SAME_LENGTH = 1 << 18,
    SAME_WIDTH = 1 << 19,
    SAME_SCALAR = 1 << 20,
    OTHER_WIDTH = 1 << 21,
    AS_FIRST = 1 << 22,

    CONSTANT = 1 << 23,   /* it comes from a constant instruction */
    POINTER_TO = 1 << 24, /* it is a pointer, and the rest is said of the pointee if it has one */
    VALUE = 1 << 25,      /* asks only that it have a type */

    /* A term may be one of these, which are numbers and not bits. */
    FIRST_SPECIAL = 1 << 26,
    EXECUTION_SCOPE = FIRST_SPECIAL,
    MEMORY_SCOPE = 2 * FIRST_SPECIAL,
    SEMANTICS = 3 * FIRST_SPECIAL,
    A_TYPE = 4 * FIRST_SPECIAL,
    VOID = 5 * FIRST_SPECIAL,
    IMAGE = 6 * FIRST_SPECIAL,
    SAMPLER = 7 * FIRST_SPECIAL,
    SAMPLED_IMAGE = 8 * FIRST_SPECIAL,
    ARRAY = 9 * FIRST_SPECIAL,
    STRUCT = 10 * FIRST_SPECIAL,
    EVENT = 11 * FIRST_SPECIAL,
    PIPE = 12 * FIRST_SPECIAL,
    PIPE_STORAGE = 13 * FIRST_SPECIAL,
    RESERVE_ID = 14 * FIRST_SPECIAL,
    NAMED_BARRIER = 15 * FIRST_SPECIAL,
    ACCELERATION_STRUCTURE = 16 * FIRST_SPECIAL,
    RAY_QUERY = 17 * FIRST_SPECIAL,
    HIT_OBJECT_NV = 18 * FIRST_SPECIAL,
    HIT_OBJECT_EXT = 19 * FIRST_SPECIAL,
    TENSOR = 20 * FIRST_SPECIAL,
    TENSOR_LAYOUT = 21 * FIRST_SPECIAL,
    TENSOR_VIEW = 22 * FIRST_SPECIAL,
    GRAPH = 23 * FIRST_SPECIAL,

    /* Common ones. */
    POINTER = POINTER_TO,
    ONE_BOOL = BOOL | SCALAR,
    ONE_INT = INT | SCALAR,
    ONE_UINT = UINT | SCALAR,
    ONE_FLOAT = FLOAT | SCALAR,
    INT32 = ONE_INT | BITS32,
    UINT32 = ONE_UINT | BITS32,
    FLOAT32 = ONE_FLOAT | BITS32,
    INT32_VEC = INT | BITS32 | VEC,
    FLOAT32_VEC = FLOAT | BITS32 | VEC,
};

#define RESULT NO_INDEX /* stands for an operand's index */

struct spirv_rule {
    uint32_t opcode;
    spirv_term terms[15];
    void (*check)(spirv_checker *checker);
    uint32_t stages; /* the only ones that may use it; 0 for all */
};

typedef struct spirv_rule_table {
    const spirv_rule *rules;
    uint32_t count;
} spirv_rule_table;

#define RULE_TABLE(name, rules) const spirv_rule_table name = {rules, COUNT_OF(rules)}

/* ---- For the functions. An operand that is absent is 0, has no type and meets every term. ---- */

static inline uint32_t operand(const spirv_checker *checker, uint32_t index)
{
    return index < checker->count ? checker->operands[index] : 0;
}

/* The type of the value that is this operand. */
static inline const spirv_type *type_at(const spirv_checker *checker, uint32_t index)
{
    return index == RESULT ? checker->result
                           : spirv_value_type(&checker->facts, operand(checker, index));
}

/* The type that this operand names. */
static inline const spirv_type *type_named_at(const spirv_checker *checker, uint32_t index)
{
    return spirv_type_named(&checker->facts, operand(checker, index));
}

static inline bool is_constant_at(const spirv_checker *checker, uint32_t index)
{
    return spirv_is_constant(&checker->facts, operand(checker, index));
}

static inline bool is_known_at(const spirv_checker *checker, uint32_t index, uint64_t *value)
{
    return spirv_integer_value(&checker->facts, operand(checker, index), value);
}

/* Whether the two ids are integers that are known to differ. */
bool spirv_values_differ(const spirv_checker *checker, spirv_id first, spirv_id second);

/* Lengths that are not known yet may be the same. */
static inline bool lengths_agree(uint32_t first, uint32_t second)
{
    return first == second || !first || !second;
}

static inline uint32_t spirv_shapes_of(spirv_term term)
{
    return term & ANY_SHAPE ? term & ANY_SHAPE : SCALAR | VEC;
}

/* Whether the type meets the term's class, shape, width and length. */
bool spirv_fits(const spirv_type *type, spirv_term term);
const char *spirv_term_text(const spirv_checker *checker, spirv_term term);
const char *spirv_operand_name(const spirv_entry *entry, uint32_t index);

void spirv_require_term(spirv_checker *checker, uint32_t index, spirv_term term);

/* `why` tells where the type comes from, as in "what the pointer points to". */
void spirv_require_type(spirv_checker *checker, uint32_t index, const spirv_type *type,
                        const char *why);

/* For a type that is no operand's own, which `what` names. Only spirv_fits' part of the term
 * counts. */
void spirv_require_fit(spirv_checker *checker, const char *what, const spirv_type *type,
                       spirv_term term);

void spirv_apply_rule(spirv_checker *checker, const spirv_rule *rule);

/* Takes what follows the first `skipped` operands for an instruction with this entry. */
static inline void look_within(spirv_checker *checker, const spirv_entry *entry, uint32_t skipped)
{
    checker->entry = entry;
    checker->opcode = entry->value;
    checker->operands += skipped;
    checker->count -= skipped;
}
