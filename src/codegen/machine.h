/* A function as machine instructions, in terms that hold for any CPU.
 *
 * Before register allocation, operands are virtual registers in SSA form, and blocks have
 * parameters. The allocator makes a second function with the same blocks, whose operands are
 * locations. Blocks are numbered in reverse postorder, and all are reachable. */
#pragma once

#include "codegen/cpu.h"
#include "codegen/exits.h"
#include "ir/function.h"

typedef uint32_t virtual_register;
typedef uint64_t register_set;

enum { NO_OPERAND = 0, NO_REGISTER = 0xff, REGISTER_LIMIT = 2 * LARGEST_CLASS };

#define REGISTER_BIT(physical) ((register_set)1 << (physical))
#define EVERY_REGISTER (~(register_set)0)

/* The set of one register; it is empty for a number that no register has. */
static inline register_set only(uint32_t physical)
{
    return (register_set)(physical < REGISTER_LIMIT) << physical % 64;
}

static inline uint32_t register_count(register_set registers)
{
    return (uint32_t)__builtin_popcountll(registers);
}

/* A kind in the low two bits, and a number above them. */
typedef uint32_t location;

typedef enum location_kind {
    LOCATION_NONE,
    LOCATION_REGISTER,
    LOCATION_SLOT,     /* a byte offset in the spill area; slots that differ never overlap */
    LOCATION_CONSTANT, /* a virtual register that is a constant; can only be read */
} location_kind;

static inline location location_new(location_kind kind, uint32_t number)
{
    return number << 2 | kind;
}

static inline location_kind location_kind_of(location place)
{
    return (location_kind)(place & 3);
}

static inline uint32_t location_number(location place)
{
    return place >> 2;
}

typedef enum register_kind {
    VIRTUAL_VALUE,    /* defined by one instruction, or a parameter of one block */
    VIRTUAL_CONSTANT, /* has no definition, and is made again wherever it is needed */
    VIRTUAL_CONTEXT,  /* has no definition, and is always in the target's context register */
} register_kind;

typedef struct register_info {
    uint8_t type;      /* a weft_type */
    uint8_t kind;      /* a register_kind */
    uint32_t constant; /* indexes `constants` */
} register_info;

/* What code can name whose address is not known until it is installed. */
typedef enum reference_kind {
    REFERENCE_NONE,
    REFERENCE_SYMBOL,   /* one of the IR's symbols; for a function, its cell */
    REFERENCE_COUNTERS, /* a byte offset in the function's counters */
    REFERENCE_ROUTINE,  /* a runtime_routine */
    REFERENCE_CODE,     /* a byte offset in this same code */
    REFERENCE_THREAD,   /* a byte offset in the thread_words */
} reference_kind;

typedef struct machine_constant {
    wide_datum bits;
    uint8_t size;             /* as a literal behind the code */
    reference_kind reference; /* if not NONE, the constant is the address of `index` there */
    uint32_t index;
} machine_constant;

typedef enum machine_opcode {
    MACHINE_NOP,
    MACHINE_MOVE,  /* made by the allocator alone: `def` from `uses[0]`, `size` bytes of it */
    MACHINE_ENTER, /* opens the entry block: builds the frame, and outputs the parameters */
    MACHINE_CALL,
    MACHINE_TRAP_IF, /* on `condition`; `immediate` is the code */

    /* Exits, which go on in the function's `finisher`. */
    MACHINE_EXIT,            /* only a trap follows it */
    MACHINE_EXIT_IF,         /* on `condition` */
    MACHINE_EXIT_IF_PATCHED, /* `immediate` is the IR's `assume` */

    /* Terminators. A block without one falls into its only successor, if it has any. */
    MACHINE_JUMP,   /* until allocation, passes the block's `arguments` */
    MACHINE_BRANCH, /* to the first successor on `condition`, else to the second */
    MACHINE_SWITCH, /* as in the IR; `displacement` and `immediate` are its list in the IR's pool */
    MACHINE_CATCH,  /* to the first successor; the second handles the call just before it */
    MACHINE_PATCH_POINT, /* to the first successor, until patched to go to the second */
    MACHINE_OPEN_EXITS,  /* to the first successor; the second is the `finisher` */
    MACHINE_RETURN,      /* pops `immediate` bytes of arguments */
    MACHINE_TAIL_CALL,
    MACHINE_TRAP,

    MACHINE_FIRST_TARGET_OPCODE,
} machine_opcode;

typedef enum machine_flag {
    /* `def` may share a register with no use but the first (and so with others of that same
     * register). Without this or EARLY_DEF, it may share with any. */
    TWO_ADDRESS = 1 << 0,
    COMMUTES = 1 << 1,         /* with TWO_ADDRESS: or with the second */
    EARLY_DEF = 1 << 2,        /* `def` shares with no use */
    SECOND_IN_MEMORY = 1 << 3, /* the second use may be a slot or a constant */
    HAS_FIXED = 1 << 4,        /* its operands are `fixed`, and it has no others */
    READS_FLAGS = 1 << 5,      /* the CPU's condition flags are live before it */
    MAY_FAULT = 1 << 6,
    TEARS_DOWN_FRAME = 1 << 7, /* of a return */

    /* Of a call or a tail call, whose `immediate` is how many bytes of arguments are on the stack.
     * Without CALL_THROUGH_TARGET, the callee is the symbol that `displacement` names. */
    CALL_THROUGH_TARGET = 1 << 8, /* the convention's `call_target` has the cell, or the C code */
    CALL_SETS_CONTEXT = 1 << 9,   /* from the convention's `new_context` */
    CALL_RESTORES_CONTEXT = 1 << 10,
    CALL_TO_C = 1 << 11, /* `scale` is how many vector registers have arguments */

    FIRST_TARGET_FLAG = 1 << 14,
} machine_flag;

/* What the `displacement` of an access is added to. */
typedef enum machine_addressing {
    ADDRESS_NONE,
    ADDRESS_REGISTERS, /* base + (index << scale), as far as the CPU has that */
    ADDRESS_OUTGOING,  /* an area of the frame, and perhaps the index */
    ADDRESS_LOCALS,
    ADDRESS_SPILLS,
    ADDRESS_INCOMING,
    ADDRESS_THREAD,   /* the thread_words */
    ADDRESS_COUNTERS, /* the function's counters */
} machine_addressing;

enum { USE_FIRST, USE_SECOND, USE_BASE, USE_INDEX, USE_COUNT };

typedef struct machine_instruction {
    uint16_t opcode;
    uint16_t flags;
    uint8_t size;       /* of the operands, in bytes */
    uint8_t condition;  /* the target's; flipping the low bit negates it */
    uint8_t addressing; /* a machine_addressing */
    uint8_t scale;
    uint32_t def; /* operands are virtual registers, then locations; NO_OPERAND if absent */
    uint32_t uses[USE_COUNT];
    int32_t displacement;
    int32_t immediate;
    union {
        uint32_t fixed; /* indexes `constraints` */
        uint32_t exit;  /* of an exit: its number */
    };
    value_id source; /* the IR instruction, for its position */
} machine_instruction;

typedef struct fixed_operand {
    virtual_register value;
    uint32_t physical;
} fixed_operand;

/* Inputs are read, then `clobbers` are destroyed, then outputs are written. Only registers in
 * `clobbers` are inputs or outputs. */
typedef struct constraint {
    uint32_t first; /* in `fixed_operands`: the inputs, then the outputs */
    uint16_t input_count;
    uint16_t output_count;
    register_set clobbers;
} constraint;

typedef struct machine_block {
    uint32_t first; /* the code, from `first` up to `end` */
    uint32_t end;
    uint32_t first_edge; /* in `edges`; after jump threading, targets may repeat */
    uint32_t edge_count;
    pool_list parameters; /* virtual registers, in `pool` */
    pool_list arguments;  /* of its jump, likewise */
    block_id origin;      /* in the IR; NO_BLOCK if it splits an edge of the nearest block before */
    float frequency;
    bool is_cold;
    block_id loop;       /* the header of the innermost loop that holds it, or NO_BLOCK */
    block_id outer_loop; /* of a header: that of the enclosing loop, or NO_BLOCK */

    /* Set by apply_forwarding. */
    bool is_skipped; /* emits no bytes */
    uint32_t number; /* how many emitting blocks come before it in the layout */
} machine_block;

/* A call, during which a collector may look at the frame. */
typedef struct safepoint {
    uint32_t call;      /* the instruction */
    register_set held;  /* the registers whose values outlast it */
    register_set stale; /* those that are zeroed before it */
    pool_list map;      /* in `stack_maps`: the slots of the references that outlast it */
} safepoint;

/* The areas of a frame in bytes, from the stack pointer up. Saved registers lie above them. */
typedef struct machine_frame {
    uint32_t outgoing_size; /* arguments and results of calls */
    uint32_t locals_size;   /* the IR's slots and variables */
    uint32_t spill_size;
    register_set used_registers;
    register_set frame_pointer; /* empty, unless it links the frames and so holds no values */
    bool makes_calls;
    bool has_floats; /* or vectors */
    bool has_wide_vectors;
    index_vector reference_locals; /* the offsets in each area that hold managed references */
    index_vector reference_spills;

    /* Without stack maps, all of those slots are zeroed on entry, and count as live throughout. */
    bool has_stack_maps;
    VECTOR(safepoint) safepoints; /* in order; none unless the function has references */
    index_vector stack_maps;
} machine_frame;

typedef struct machine_function {
    arena *memory;
    const function *source;
    VECTOR(machine_instruction) code;
    VECTOR(machine_block) blocks;
    VECTOR(edge) edges; /* each with its probability */
    index_vector pool;
    VECTOR(register_info) registers; /* by virtual register */
    VECTOR(machine_constant) constants;
    VECTOR(constraint) constraints;
    VECTOR(fixed_operand) fixed_operands;
    machine_frame frame;
    exit_tables exits;
    block_id finisher; /* where they lead, with nothing live; 0 if the function has none */
    block_id *layout;  /* every block once, the entry first */
} machine_function;

static inline edge *machine_edges(const machine_function *fn, block_id id)
{
    return fn->edges.items ? fn->edges.items + fn->blocks.items[id].first_edge : NULL;
}

static inline const fixed_operand *fixed_inputs(const machine_function *fn, const constraint *rule)
{
    return fn->fixed_operands.items + rule->first;
}

static inline const fixed_operand *fixed_outputs(const machine_function *fn, const constraint *rule)
{
    return fixed_inputs(fn, rule) + rule->input_count;
}

static inline bool is_exit(uint32_t opcode)
{
    return opcode >= MACHINE_EXIT && opcode <= MACHINE_EXIT_IF_PATCHED;
}

static inline bool is_machine_terminator(uint32_t opcode)
{
    return opcode >= MACHINE_JUMP && opcode < MACHINE_FIRST_TARGET_OPCODE;
}

/* The control-flow graph, with successors in the order of the edges. */
graph machine_graph(arena *memory, const machine_function *fn);
