/* Bytes with labels, short and long jumps, padding, and constants behind the code.
 *
 * A jump or a padding first takes the most room that it could need. When all labels are known each
 * shrinks to what it does need, and every offset that was recorded moves with the bytes. */
#pragma once

#include "codegen/target.h"

typedef uint32_t label;

/* A padding, or an instruction that names a label and has a short and a long form. */
typedef struct gap {
    uint32_t offset;
    label goal;      /* NO_INDEX for a padding */
    uint32_t shrink; /* of this gap and all before it */
    uint32_t detail; /* the alignment of a padding; otherwise the target's */
    int32_t reach;  /* the short form serves from -reach up to below reach, counted from `origin` */
    uint8_t origin; /* in the short form */
    uint8_t room;
    uint8_t size;
    uint8_t short_size;
} gap;

typedef struct assembler {
    arena *memory;
    machine_code code; /* a site's `handler` is one more than a label until the end */
    VECTOR(gap) gaps;
    VECTOR(struct label_place) labels;
    VECTOR(struct label_use) label_uses;
} assembler;

/* Makes `count` labels with consecutive numbers. */
label new_labels(assembler *as, uint32_t count);
void bind_label(assembler *as, label name);

/* To the place of another, which is bound already. */
void bind_label_like(assembler *as, label name, label other);

static inline uint32_t code_offset(const assembler *as)
{
    return as->code.bytes.count;
}

void put_bytes(assembler *as, const uint8_t *bytes, uint32_t count);
#define PUT(as, ...) \
    put_bytes(as, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* The low `size` bytes of a number. */
void put_number(assembler *as, uint64_t number, uint32_t size);

/* Eight bytes that hold an address once the code is installed. */
void put_address(assembler *as, reference_kind reference, uint32_t index);

/* The field at `offset` gets its address when the code is installed. */
void add_relocation(assembler *as, uint32_t offset, uint32_t kind, reference_kind reference,
                    uint32_t index);

/* Adds to the four bytes at `offset`, which lie behind the last gap, their distance from a label.
 */
void add_label_use(assembler *as, uint32_t offset, label goal);

/* Takes the goal, the detail and the sizes. */
void add_gap(assembler *as, gap wanted);

/* Pads with no-ops to a multiple of `alignment`, unless that takes more than `most` bytes. */
void put_padding(assembler *as, uint32_t alignment, uint32_t most);

machine_code finish_assembly(assembler *as);

/* The target defines this. `distance` is from the start of the gap to its goal, if it has one. */
void write_gap(const gap *wanted, int32_t distance, uint8_t *at);
