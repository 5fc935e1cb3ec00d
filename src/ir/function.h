/* A function's body: a control-flow graph in SSA form, with block parameters.
 *
 * All instructions are in one array, and a value is the index of the one that makes it. A block's
 * code is a range of that array. Floating instructions (constants, parameters, ...) may lie
 * anywhere, and are no part of a range that they happen to be in.
 *
 * Only a jump passes arguments, so a block with parameters is entered by jumps alone. Nothing
 * enters the entry block, whose parameters are the function's. A branch or switch has each
 * successor once. Blocks that the entry does not reach may be empty, and mean nothing.
 *
 * The builder makes functions. A pass that reshapes one copies it through the builder. */
#pragma once

#include "base/vector.h"
#include "graph/graph.h"
#include "ir/declaration.h"
#include "ir/operation.h"
#include "weft/speculate.h"

typedef uint32_t value_id;
typedef uint32_t block_id;
typedef uint32_t variable_id;

enum { NO_VALUE = 0, ENTRY_BLOCK = 0 };
#define NO_BLOCK NO_INDEX

/* Where a branch goes when it is a guard, and that guard fails. */
typedef enum failure_side { NOT_A_GUARD, FAILS_IF_TRUE, FAILS_IF_FALSE } failure_side;

typedef struct pool_list {
    uint32_t start;
    uint32_t count;
} pool_list;

/* An operation's fixed operands come first in `operands`. Words that it does not use are zero.
 *
 *   operation            fields
 *   parameter            `block`, and its place there in `immediate`
 *   const                `bits`, zero-extended; of a vector, `immediate` is where the pool has it
 *   symbol, function     `immediate` indexes `symbols`
 *   slot                 `immediate` indexes `slot_sizes`
 *   get, set             `immediate` is the variable
 *   loads, stores        `access`; `offset` is added to the address
 *   atomics, masked      `access`
 *   box                  `representation`
 *   apply                `dynamic_operation`
 *   lanes                `lane`
 *   trap, trap_if        `immediate` is the code
 *   jump, return         `list`
 *   branch               `failure_side`; the successors are for true, then for false
 *   switch               `list` gives for each index, and last for all others, which of the block's
 *                        successors is taken (by its place among them; these are not values)
 *   call, tail_call      `symbol` has the callee; `list` is the arguments; a call has `guard`
 *   ..._indirect         `symbol` has the signature; `list` is the target, context and arguments
 *   call_c               `symbol` has the signature; `list` is the target and the arguments;
 *                        `access` is the alias class that it writes
 *   result               `immediate` says which; a call is followed at once by all of its results
 *   catch                follows a call's results; goes on at the first successor, or at the second
 *                        if that call threw
 *   frame_state          `tag`; `list` is the parent if `has_parent`, and then the values
 *   check                deoptimizes to its state if its condition is zero; lowering adds those
 *                        that have `is_stress`
 *   call_state           stands just before a call, and gives the caller's state during it
 *   lookup               `immediate` is the front end's number; only in a body with counters
 *   assume               `bits` is the address of a byte that is 1 while the assumption holds
 *   count, count_target, `immediate` is the counter's offset, as in ir/counters.h; one that
 *   tick                 `counts_failures` of guards has no counter until it is lowered
 */
typedef struct instruction {
    uint16_t op;  /* a weft_op */
    uint8_t type; /* a weft_type, or TYPE_NONE */
    union {
        uint8_t access; /* a weft_access */
        uint8_t lane;
        uint8_t representation;
        uint8_t dynamic_operation;
        uint8_t has_parent;
        uint8_t counts_failures;
        uint8_t is_stress;
        uint8_t failure_side; /* a failure_side; a copy of the function forgets it */
        uint8_t guard;        /* the weft_guard in front of the call; likewise */
    };
    union {
        value_id operands[3];
        struct {
            union {
                uint32_t symbol;
                uint32_t tag;
                block_id block;
            };
            pool_list list;
        };
        struct {
            uint32_t bits[2];
            union {
                uint32_t immediate;
                int32_t offset;
            };
        };
    };
} instruction;

_Static_assert(sizeof(instruction) == 16, "four instructions share a cache line");

/* The busiest paths move an instruction as two words. A load that spans several recent stores must
 * wait until they reach the cache, as it would after an initializer or a change of one field. */
typedef struct __attribute__((packed, aligned(4), may_alias)) instruction_words {
    uint64_t low;
    uint64_t high;
} instruction_words;

static inline instruction_words words_of(instruction ins)
{
    const instruction_words *words = (const instruction_words *)&ins;
    return (instruction_words){words->low, words->high};
}

_Static_assert(offsetof(instruction, type) == 2 && offsetof(instruction, operands) == 4 &&
                   __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "instruction_new knows where the fields lie");

static inline instruction instruction_new(uint32_t op, uint32_t type, uint32_t access_or_lane,
                                          uint32_t first, uint32_t second, uint32_t third)
{
    instruction ins;
    instruction_words *words = (instruction_words *)&ins;
    words->low = op | type << 16 | access_or_lane << 24 | (uint64_t)first << 32;
    words->high = second | (uint64_t)third << 32;
    return ins;
}

/* The same instruction with other words for operands. */
static inline instruction with_operands(const instruction *ins, uint32_t first, uint32_t second,
                                        uint32_t third)
{
    instruction changed;
    instruction_words *words = (instruction_words *)&changed;
    words->low = (uint32_t)((const instruction_words *)ins)->low | (uint64_t)first << 32;
    words->high = second | (uint64_t)third << 32;
    return changed;
}

#define UNKNOWN_PROBABILITY (-1.0F)

typedef struct edge {
    block_id target;
    float probability; /* given that its source runs */
} edge;

typedef struct block {
    value_id first; /* the code, from `first` up to `end`; the last is the terminator */
    value_id end;
    pool_list parameters;
    uint32_t first_edge;
    uint32_t edge_count;
    float frequency; /* runs for each run of the entry; set by the analysis */
    bool is_cold;
} block;

/* Something outside the function. */
typedef struct symbol {
    const char *name;
    uintptr_t address;
    weft_function *function;
    const weft_signature *signature;
} symbol;

/* `frame` indexes `inlined_frames`; frame 0 is the function itself. */
typedef struct source_position {
    uint32_t offset;
    uint32_t frame;
} source_position;

typedef struct inlined_frame {
    weft_function *function;
    source_position call_site;
    uint8_t guard;   /* a weft_guard */
    uint8_t verdict; /* why it was inlined, as opt/speculation.h numbers the reasons */
} inlined_frame;

/* What the front end has said of a call: that it went to `target` so often, or that it wants it
 * inlined. A call may have several of these. */
typedef struct call_advice {
    value_id call;
    bool asks_to_inline;
    weft_function *target; /* NULL for all others */
    uint64_t count;
} call_advice;

typedef struct function {
    arena *memory;
    weft_function *declaration;
    VECTOR(instruction) code;
    VECTOR(source_position) positions; /* one for each instruction */
    VECTOR(block) blocks;
    VECTOR(edge) edges;
    index_vector pool;
    VECTOR(symbol) symbols;
    byte_vector variable_types;
    index_vector slot_sizes;
    VECTOR(inlined_frame) inlined_frames;
    VECTOR(call_advice) advice;        /* by rising call; a copy of the function forgets it */
    weft_class_callback *find_classes; /* for its lookups, as it was built */
    block_id finisher;                 /* once lowered: where its failed checks go on, or 0 */
    uint32_t size;                     /* as inlining reckons it, when it was built */
    uint64_t entry_count;              /* as the front end has counted, or 0; likewise */
    const struct analysis *facts;      /* kept by known_facts; clear it on changing the graph */
    bool is_numbered;         /* it comes from the copier, which numbers values across blocks */
    bool has_frequencies;     /* that copy has kept them, so its first analysis need not */
    bool tells_offsets_apart; /* so its builder looks for a load beyond stores to other bytes */
    bool sinks_allocations;   /* so `scalarize` also takes objects that seldom escape */
    bool tests_ranges;        /* as it runs: all that is inferred of its integers */
    bool needs_specializing;  /* it has a type system, whose operations are not yet lowered */
    weft_error *error;        /* set by a pass in which a callback of the embedder has failed */
} function;

static inline bool boxes_references(const function *fn)
{
    return fn->declaration->flags & WEFT_FUNCTION_BOXES_REFERENCES;
}

static inline instruction *instruction_at(const function *fn, value_id value)
{
    assert(value < fn->code.count);
    return &fn->code.items[value];
}

static inline uint8_t type_of(const function *fn, value_id value)
{
    return instruction_at(fn, value)->type;
}

static inline block *block_at(const function *fn, block_id id)
{
    assert(id < fn->blocks.count);
    return &fn->blocks.items[id];
}

static inline uint32_t *pool_items(const function *fn, pool_list list)
{
    return fn->pool.items + list.start;
}

static inline value_id *block_parameters(const function *fn, block_id id)
{
    return pool_items(fn, block_at(fn, id)->parameters);
}

static inline edge *block_edges(const function *fn, block_id id)
{
    return fn->edges.items + block_at(fn, id)->first_edge;
}

static inline instruction *block_terminator(const function *fn, block_id id)
{
    return instruction_at(fn, block_at(fn, id)->end - 1);
}

static inline const symbol *call_symbol(const function *fn, const instruction *call)
{
    return &fn->symbols.items[call->symbol];
}

/* How many operands of a call stand before its arguments. */
static inline uint32_t call_prefix(uint32_t op)
{
    if (op == WEFT_OP_CALL_INDIRECT || op == WEFT_OP_TAIL_CALL_INDIRECT)
        return 2;
    return op == WEFT_OP_CALL_C;
}

static inline bool is_tail_call(uint32_t op)
{
    return op == WEFT_OP_TAIL_CALL || op == WEFT_OP_TAIL_CALL_INDIRECT;
}

static inline bool is_scalar_constant(const instruction *ins)
{
    return ins->op == WEFT_OP_CONST && !is_vector_type(ins->type);
}

static inline uint64_t constant_bits(const instruction *constant)
{
    return (uint64_t)constant->bits[1] << 32 | constant->bits[0];
}

static inline int64_t constant_signed(const instruction *constant)
{
    return constant->type == WEFT_I32 ? (int32_t)constant->bits[0]
                                      : (int64_t)constant_bits(constant);
}

/* A constant of any type; the bytes beyond its size are zero. A weft_datum has the low half of a
 * v256. */
wide_datum constant_wide(const function *fn, const instruction *constant);

static inline weft_datum constant_datum(const function *fn, const instruction *constant)
{
    return constant_wide(fn, constant).halves[0];
}

/* Whether the value is a vector constant with this byte throughout. */
bool is_filled_with(const function *fn, value_id value, uint8_t byte);

/* Whether the instruction stays even if its value is unused. */
static inline bool has_effect(const instruction *ins)
{
    return op_is(ins->op, IS_EFFECT | (ins->access & WEFT_MAY_FAULT ? IS_LOAD : 0));
}

/* What it means if an access with WEFT_MAY_FAULT does. */
static inline uint32_t fault_trap(const function *fn, const instruction *access)
{
    return type_of(fn, access->operands[0]) == WEFT_REF ? WEFT_TRAP_NULL_REFERENCE
                                                        : WEFT_TRAP_MEMORY_BOUNDS;
}

enum { SMALLEST_PAGE = 4096 };

/* Whether a load or store is sure to fault if its reference is null, as no system maps that page.
 */
static inline bool rules_out_null(const function *fn, const instruction *access)
{
    return type_of(fn, access->operands[0]) == WEFT_REF && access->immediate < SMALLEST_PAGE;
}

static inline bool is_fault_trap(uint32_t code)
{
    return code == WEFT_TRAP_MEMORY_BOUNDS || code == WEFT_TRAP_NULL_REFERENCE;
}

typedef struct value_span {
    const value_id *items;
    uint32_t count;
} value_span;

static inline value_span operands_of(const function *fn, const instruction *ins)
{
    if (op_is(ins->op, HAS_LIST))
        return (value_span){pool_items(fn, ins->list), ins->list.count};
    return (value_span){ins->operands, operations[ins->op].operand_count};
}

/* NO_VALUE for an outermost frame state. */
static inline value_id parent_of_state(const function *fn, const instruction *state)
{
    return state->has_parent ? pool_items(fn, state->list)[0] : NO_VALUE;
}

static inline value_span values_of_state(const function *fn, const instruction *state)
{
    return (value_span){pool_items(fn, state->list) + state->has_parent,
                        state->list.count - state->has_parent};
}

/* NO_VALUE past the last, and for an instruction whose operands are a list. */
static inline value_id fixed_operand_or_none(const instruction *ins, uint32_t place)
{
    return ins->operands[place] * (place < operations[ins->op].operand_count);
}

/* Declares `operand`, and runs through the values that an instruction uses. */
#define for_each_operand(operand, fn, ins)                                       \
    for (value_span operand##_span = operands_of(fn, ins); operand##_span.count; \
         operand##_span.count = 0)                                               \
        for (uint32_t operand##_at = 0, operand = 0;                             \
             operand##_at < operand##_span.count &&                              \
             (operand = operand##_span.items[operand##_at], 1);                  \
             operand##_at++)

/* Declares `value`, and runs through a block's code, the terminator included. */
#define for_each_instruction(value, fn, id)                                             \
    for (value_id value = block_at(fn, id)->first, value##_end = block_at(fn, id)->end; \
         value < value##_end; value++)                                                  \
        if (!op_is((fn)->code.items[value].op, IS_FLOATING))

/* The control-flow graph, whose nodes are block ids, with successors in the order of the edges. */
graph function_graph(arena *memory, const function *fn);

/* Makes `fn` what a pass has made of it in another arena, by copying the tables that have moved. */
void function_take_over(function *fn, const function *made);
