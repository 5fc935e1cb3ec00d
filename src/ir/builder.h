/* Makes functions, folding constants and numbering values on the way.
 *
 * These calls trust their arguments, and unwind when memory runs out. The public ones, in
 * public_*.c, check first and then come here. */
#pragma once

#include "base/map.h"
#include "ir/value_table.h"

enum { ALIAS_CLASS_COUNT = WEFT_ALIAS_MASK + 1 };

/* Names the state of each class of memory: two loads at the same version read the same. */
typedef struct memory_versions {
    uint32_t of_class[ALIAS_CLASS_COUNT];
} memory_versions;

/* The store that has made a version of memory, and the versions that it replaced. */
typedef struct version_origin {
    value_id store; /* NO_VALUE if the version has another origin */
    uint32_t of_own_class;
    uint32_t of_any_class;
} version_origin;

typedef struct variable_state {
    block_id block; /* in which the other two hold */
    value_id value;
    value_id last_set;
} variable_state;

/* Which callback of a type policy is building. */
typedef struct policy_callback {
    const char *owner; /* the name of its representation, policy or operation; may be NULL */
    const char *role;
    weft_type result;
    uint32_t operand_count;
} policy_callback;

typedef struct counted_edge {
    block_id target;
    uint64_t count;
} counted_edge;

struct weft_builder {
    function *fn;
    arena *memory;
    block_id current; /* NO_BLOCK after a terminator */
    source_position position;
    bool is_literal;  /* builds just what it is told, with no folding or sharing */
    bool is_counting; /* opens each block with a nop, and counts the targets of indirect calls */

    value_table values;
    value_table floating;
    memory_versions versions;
    uint32_t last_version;
    VECTOR(version_origin) origins; /* by version, if the function tells offsets apart */
    VECTOR(variable_state) variables;
    index_vector successor_places; /* by block, while a switch is built */
    number_map symbol_indices;

    uint8_t call_alias; /* all that the next call writes, which is one of C */
    block_id handler;   /* where the public calls go when they throw, or NO_BLOCK */
    block_id dropped;   /* takes the code between a terminator and the next block */
    value_id call_state;
    value_id fatal_guard;             /* the latest check or trap_if that is known to fail */
    value_id lookup;                  /* the latest */
    VECTOR(call_advice) next_advice;  /* the front end's, for its next call */
    VECTOR(counted_edge) next_counts; /* likewise, for its next branch or switch */
    policy_callback policy_callback;
    weft_error *error;
    jmp_buf entry; /* of the public call in progress */
};

/* Starts an empty function in its entry block, which has the declaration's parameters. */
weft_builder *builder_new(arena *memory, weft_function *declaration);

/* A literal builder that adds blocks to a finished function. */
weft_builder *builder_resume(function *fn);

/* Runs the callback of a new builder's declaration. */
weft_error *builder_run(weft_builder *b);

/* Runs the declaration's callback. On success `*result` has every reachable block terminated. */
weft_error *build_function(arena *memory, weft_function *declaration, bool is_literal,
                           function **result);

block_id build_block(weft_builder *b, const uint8_t *parameter_types, uint32_t parameter_count);

/* Begins a block of whose predecessors nothing is known, so that it shares nothing with others. */
void build_begin(weft_builder *b, block_id id);

/* From here on, shares the values of the dominators of the block at `scope`. The caller sets
 * `b->versions`. */
void build_enter_scope(weft_builder *b, dominance scope);

/* Begins a block in the current scope. */
void build_begin_alongside(weft_builder *b, block_id id);

/* Gives new versions to a set of alias classes, as a store of each would. */
void build_clobber(weft_builder *b, uint32_t classes);

/* Records that a condition is, or is not, zero from here on and in the blocks that this dominates.
 */
void build_fact(weft_builder *b, value_id condition, bool holds);

/* Whether the reference is that of a new object, or an access has gone through it before here. */
bool is_never_null(const weft_builder *b, value_id reference);

value_id build_constant(weft_builder *b, uint32_t type, uint64_t bits);
value_id build_datum(weft_builder *b, uint32_t type, weft_datum datum);
value_id build_wide_datum(weft_builder *b, uint32_t type, const wide_datum *datum);

/* Builds a constant of `from` again. */
value_id build_constant_of(weft_builder *b, const function *from, const instruction *constant);
value_id build_context(weft_builder *b);
value_id build_slot(weft_builder *b, uint32_t size);
value_id build_symbol(weft_builder *b, const char *name, uintptr_t address);
value_id build_function_address(weft_builder *b, weft_function *callee);

/* The symbol's place in the function's table, to which it is added if need be. */
uint32_t intern_symbol(weft_builder *b, symbol wanted);

variable_id build_variable(weft_builder *b, uint32_t type);
value_id build_get(weft_builder *b, variable_id variable);
void build_set(weft_builder *b, variable_id variable, value_id value);

/* Adds any instruction of fixed operands that is no terminator, or finds a value equal to it. */
value_id build_instruction(weft_builder *b, instruction ins);
value_id build_unary(weft_builder *b, weft_op op, value_id x);
value_id build_binary(weft_builder *b, weft_op op, value_id x, value_id y);
value_id build_load(weft_builder *b, uint32_t type, value_id address, int32_t offset,
                    uint32_t access);
void build_store(weft_builder *b, value_id address, int32_t offset, value_id value,
                 uint32_t access);

/* Any call, a tail call too; `callee` is NULL unless it is direct. Result i is the returned value
 * plus 1 + i. */
value_id build_call(weft_builder *b, weft_op op, weft_function *callee,
                    const weft_signature *signature, value_span operands);

/* The target of an indirect call as a guard compares it: zero if it runs in another context, where
 * it cannot be inlined. */
value_id build_inlinable_target(weft_builder *b, value_id target, value_id context);

/* `parent` is NO_VALUE for the outermost frame; `tag` is the embedder's. */
value_id build_frame_state(weft_builder *b, uint32_t tag, value_id parent, value_span values);

void build_jump(weft_builder *b, block_id target, const value_id *arguments);
void build_branch(weft_builder *b, value_id condition, edge if_true, edge if_false);

/* The last of the `count` targets is the default. Edges come out with unknown probabilities. */
void build_switch(weft_builder *b, value_id index, const block_id *targets, uint32_t count);
void build_return(weft_builder *b, const value_id *results);
void build_trap(weft_builder *b, uint32_t code);
void build_catch(weft_builder *b, block_id next, block_id handler);

/* Notes that the branch which ends `source`, unless it has been decided, is a guard. */
void mark_guard(const function *fn, block_id source, block_id failure);

/* The alias classes, as a bit mask, whose contents an instruction may change. */
uint32_t classes_written(const instruction *ins);
