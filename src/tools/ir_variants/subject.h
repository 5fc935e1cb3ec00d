/* A file of IR in a form that is easy to edit: each block lists its instructions.
 *
 * A log names a block by its id. The file's blocks are numbered from 0, through all its functions,
 * and a step gives the id of each block that it makes. A position in a block counts its
 * instructions from 0, each result of a call as one. Every block stays reachable. */
#pragma once

#include "base/map.h"
#include "fuzz/steps.h"
#include "graph/dominators.h"
#include "tools/ir_reader/read.h"

typedef struct loose_block {
    uint32_t id;
    uint32_t index; /* in the subject's `blocks` */
    function *fn;   /* holds the instructions */
    index_vector parameters;
    index_vector code;
    VECTOR(edge) edges; /* the targets are indices */
    bool is_cold;
    bool is_removed;
    struct loose_block *entry;
    struct loose_block *previous; /* in the order of its function */
    struct loose_block *next;
} loose_block;

struct fuzz_subject {
    arena *memory;
    VECTOR(loose_block *) blocks;
    VECTOR(loose_block *) entries;
    number_map indices; /* by id */
    uint32_t id_bound;
    arena scratch; /* of the latest analysis */
};

void subject_open(fuzz_subject *subject, arena *memory, const text_module *module);

/* Puts the functions together again, and prints them. The subject cannot be edited afterwards. */
weft_error *subject_print(fuzz_subject *subject, text_buffer *text);

/* NULL if there is none. */
loose_block *find_block(const fuzz_subject *subject, uint32_t id);

/* Why the step's first operand is no block, or its last `fresh_count` are not new ids; or NULL. */
const char *naming_obstacle(const fuzz_subject *subject, fuzz_step step, uint32_t fresh_count);

/* Starts the operands with a random block, and gives it. */
loose_block *propose_block(fuzz_subject *subject, random_source *random, index_vector *operands);
void propose_fresh_ids(fuzz_subject *subject, uint32_t count, index_vector *operands);

loose_block *add_block_after(fuzz_subject *subject, loose_block *before, uint32_t id);
void unlink_block(loose_block *removed);
void link_block_after(loose_block *before, loose_block *added);

/* Moves the code from `position` on, and the edges, to a new block. */
loose_block *cut_block(fuzz_subject *subject, loose_block *head, uint32_t position, uint32_t id);

static inline instruction *instruction_in(const loose_block *holder, uint32_t position)
{
    return instruction_at(holder->fn, holder->code.items[position]);
}

static inline instruction *terminator_of(const loose_block *holder)
{
    return instruction_in(holder, holder->code.count - 1);
}

static inline loose_block *successor_of(const fuzz_subject *subject, const loose_block *source,
                                        uint32_t place)
{
    return subject->blocks.items[source->edges.items[place].target];
}

/* An instruction in no block. */
value_id make_value(function *fn, instruction ins);

/* `bits` is 0 for a vector. */
value_id make_constant(function *fn, uint8_t type, uint32_t bits);
value_id insert_instruction(loose_block *holder, uint32_t position, instruction ins);
value_id add_parameter(loose_block *holder, uint8_t type);
void end_with_jump(loose_block *source, const loose_block *target, value_span arguments);
void end_with_branch(loose_block *source, value_id condition, const loose_block *if_true,
                     const loose_block *if_false);

/* Of the function that holds `member`, by index. Valid until the next call. */
dominator_tree find_dominators(fuzz_subject *subject, const loose_block *member);
