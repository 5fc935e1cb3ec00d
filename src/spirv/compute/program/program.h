/* What one invocation does: a graph of blocks whose nodes work on scalars.
 *
 * Most nodes are the core's scalar operations, with their meaning. A program does not say how many
 * invocations run at once, so the meaning of each SPIR-V instruction is written once, in these
 * terms, and the emitter needs to know only the operations. */
#pragma once

#include "graph/dominators.h"
#include "spirv/compute/shader.h"
#include "spirv/failure.h"

typedef uint32_t block_id;

/* The value of a node. 0 is none. */
typedef struct scalar_id {
    uint32_t id;
} scalar_id;

#define NO_SCALAR ((scalar_id){0})

/* Alias classes. The variables that are in memory share out the rest. */
enum {
    FIXED_CLASS = 1, /* what no invocation writes */
    SAVED_CLASS,     /* cells in frames, and what a trap reports */
    LANES_CLASS,     /* what is done lane by lane, and which lanes have retired */
    ERRNO_CLASS,     /* all that a mathematical function writes */
    BUFFER_CLASS,    /* one for all, since two bindings may be the same memory */
    FIRST_FREE_CLASS,
};

/* These continue weft_op. Their operands are in brackets. */
typedef enum node_op {
    /* In no block, and made anew for each use. */
    NODE_CONSTANT = 1 << 12,
    NODE_INVOCATION, /* the local index */
    NODE_FIELD,      /* of the workspace, at the offset `bits` */
    NODE_FIXED_LOAD, /* one part, at a known place in a read-only buffer */

    /* Without effects. */
    NODE_GET,     /* the cell `bits` */
    NODE_PHI,     /* (one for each predecessor) */
    NODE_KEPT,    /* (x) what x last was in each lane, for uses after the loop `bits` */
    NODE_PART,    /* (load) the part `bits` */
    NODE_CALL,    /* (is needed, result otherwise, arguments...) a mathematical function */
    NODE_ACTIVE,  /* true, where other lanes can see it, in those that take part */
    NODE_BALLOT,  /* (truth) the set of the active lanes in which it holds */
    NODE_SHUFFLE, /* (x, lane) x in another lane, whether that is active or not */

    NODE_SET,     /* (x) the cell `bits` */
    NODE_LOAD,    /* (view, indices...) a NODE_PART for each part follows */
    NODE_STORE,   /* (view, indices..., parts...) */
    NODE_ATOMIC,  /* (view, indices..., given, expected) gives the old contents */
    NODE_CLEAR,   /* a whole private variable */
    NODE_FENCE,   /* orders the accesses to buffers */
    NODE_MEETING, /* comes before what needs the other lanes */
    NODE_CHECK,   /* (truth) traps with the code `bits` if it holds */
} node_op;

/* It moves neighbouring parts of one type, whose length is 1, 2 or a number of words. Their place
 * is the span's, plus each unsigned index times its stride, and no such sum wraps around. */
typedef struct access {
    span span;
    spirv_id variable;
    uint32_t alias;
    bool is_safe; /* it is known to lie within its buffer */
    weft_type type;
    uint32_t part_size;
    uint32_t index_count;
    const uint32_t *strides;

    /* For an atomic: an operation that gives the new contents, a comparison that says to keep the
     * old, or one of the core's atomics. */
    weft_op update;
} access;

typedef struct c_callee {
    const char *name;
    weft_c_function *address;
    weft_type result;
} c_callee;

typedef struct node {
    uint16_t op;
    uint8_t type;   /* a weft_type; 0 if it has no value */
    bool is_used;   /* as prune_program finds */
    bool is_shared; /* with other blocks, likewise */
    block_id block;
    uint32_t place;
    uint32_t operand_count;
    scalar_id *operands;
    union {
        uint64_t bits;
        const access *access;
        const c_callee *callee;
    };
} node;

typedef enum ending {
    END_OF_SHADER,
    END_JUMP,
    END_BARRIER, /* and then a jump */
    END_BRANCH,  /* by the first edge if the selector is true */
    END_SWITCH,  /* by the first edge if no case has the selector */
} ending;

typedef struct edge {
    block_id target;
    uint32_t input; /* its place among the target's predecessors */
} edge;

typedef struct switch_case {
    uint64_t key;
    uint32_t choice; /* an edge of its block, or while it is being built, a block */
} switch_case;

typedef struct block {
    index_vector phis;
    index_vector nodes;
    ending ending;
    uint32_t place; /* of its ending */
    scalar_id selector;
    float probability;  /* that a branch's selector is true; negative if it is not known */
    VECTOR(edge) edges; /* whose targets differ */
    VECTOR(switch_case) cases;
    bool is_targeted;    /* by some edge */
    bool asks_to_unroll; /* its loop */
    block_id next;       /* in the structured order, until the blocks are arranged */

    /* Once they are. A loop is named by its header, and is all from there to its latch. */
    index_vector predecessors;
    block_id loop;  /* the innermost that holds it, or NO_INDEX */
    block_id latch; /* of a header; else NO_INDEX */
    block_id outer; /* of a header: the loop around its own */
} block;

/* A variable that holds one scalar, and starts as zero. */
typedef struct cell {
    weft_type type;
    scalar_id contents;
    block_id known_in;
    bool stays; /* even in SSA form, which else has no NODE_GET or NODE_SET */
} cell;

typedef struct program {
    arena *memory;
    weft_builder *b; /* which also evaluates operations on constants */
    const shader_source *source;
    shader_interface *interface;
    spirv_failure failure;
    uint64_t work;

    VECTOR(node) nodes;
    VECTOR(block) blocks; /* the first is the entry */
    VECTOR(cell) cells;
    number_map constants[WEFT_F64 + 1];
    dominator_tree dominators;
    uint32_t private_size; /* of one invocation's variables in memory */
    bool has_barriers;
    bool has_meetings;
    bool has_staying_cells;

    block_id block; /* that is being filled */
    uint32_t place;
} program;

static inline node *node_of(const program *p, scalar_id x)
{
    return &p->nodes.items[x.id];
}

static inline bool is_floating(const node *n)
{
    return n->op >= NODE_CONSTANT && n->op <= NODE_FIXED_LOAD;
}

static inline bool has_effect(const node *n)
{
    return n->op >= NODE_SET;
}

static inline bool is_comparison(uint32_t op)
{
    return op == WEFT_OP_EQ || op == WEFT_OP_NE || op == WEFT_OP_LT_S || op == WEFT_OP_LE_S ||
           op == WEFT_OP_GT_S || op == WEFT_OP_GE_S || op == WEFT_OP_LT_U || op == WEFT_OP_LE_U ||
           op == WEFT_OP_GT_U || op == WEFT_OP_GE_U || op == WEFT_OP_FEQ || op == WEFT_OP_FNE ||
           op == WEFT_OP_FLT || op == WEFT_OP_FLE || op == WEFT_OP_FGT || op == WEFT_OP_FGE;
}

static inline bool is_wide(weft_type type)
{
    return type == WEFT_I64 || type == WEFT_F64;
}

static inline uint32_t part_count(const access *what)
{
    return what->span.length / what->part_size;
}

static inline bool loop_holds(const program *p, block_id header, block_id id)
{
    return id >= header && id <= p->blocks.items[header].latch;
}

/* ---- Building: program.c ---- */

_Noreturn void program_past_limit(program *p, const char *what, uint32_t limit);
void program_spend(program *p, uint64_t work);

/* Copies the operands. It goes to the end of the current block, unless it floats. */
scalar_id program_add(program *p, node made);
scalar_id program_constant(program *p, weft_type type, uint64_t bits);
bool program_is_constant(const program *p, scalar_id x, uint64_t *bits);

/* One of the core's operations, folded if it can be. Unused operands are none. */
scalar_id program_apply(program *p, weft_op op, scalar_id x, scalar_id y, scalar_id z);

/* May rewrite the node. Gives another scalar that equals it, or none. */
scalar_id program_fold(program *p, node *n);

uint32_t program_cell(program *p, weft_type type);
scalar_id program_get(program *p, uint32_t index);
void program_set(program *p, uint32_t index, scalar_id x);

/* The structured order is a topological order but for back edges, in which a construct comes
 * before its merge block. A loop has one back edge, which is a plain jump; its header
 * is entered only from the block before. `previous` is NO_INDEX for a block that is placed later.
 */
block_id program_block(program *p, block_id previous);
void program_place_block(program *p, block_id previous, block_id id);
void program_end(program *p, ending how, block_id target);
void program_branch(program *p, scalar_id condition, block_id if_true, block_id if_false,
                    float probability);
void program_switch(program *p, scalar_id selector, const switch_case *cases, uint32_t count,
                    block_id otherwise);

/* The edge that such a block would always take with this selector, or NO_INDEX. */
uint32_t program_known_edge(const program *p, const block *self, scalar_id selector);

/* Forgets the nodes, blocks and cells, which stay in the arena. */
void program_clear(program *p);

/* ---- The passes, in their order ---- */

void translate_shader(program *p);
void arrange_blocks(program *p);
void promote_arrays(program *p);
void build_ssa(program *p);
void prune_program(program *p);
bool unroll_loops(program *p); /* says whether it has; then the four before must run again */
