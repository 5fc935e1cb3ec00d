/* What generated tests share; above all, values at which arithmetic tends to go wrong. */
#pragma once

#include "base/random.h"
#include "ir/operation.h"

/* The edge cases of a scalar type. */
uint32_t edge_count(weft_type type);
weft_datum edge_at(weft_type type, uint32_t index);

/* An edge case, a small number or any bits; a vector has such lanes, of one shape. */
weft_datum sample(random_source *random, weft_type type);

/* The same for any type. The halves of a v256 are often equal. */
wide_datum sample_wide(random_source *random, weft_type type);

/* An integer of the kind that rules of folding and selection look for. */
weft_datum sample_idiom(random_source *random, weft_type type);

/* The control of a shuffle, most often of a kind that has an instruction of its own. */
weft_datum sample_shuffle(random_source *random);

/* The type of the lanes in which an operation is free to choose a NaN, or 0 if there are none. */
weft_type free_nan_lanes(weft_op op, weft_type result);

/* False if `lanes` is 0. */
bool has_nan(weft_type type, weft_type lanes, weft_datum value);

/* Whether two values have the same bits, if all NaNs in lanes of type `nan_lanes` count as one. */
bool data_agree(weft_type type, weft_type nan_lanes, weft_datum a, weft_datum b);

/* The seeds that WEFT_SEEDS names, as FIRST-LAST or as one; without it, from 1 to `count`. */
typedef struct seed_range {
    uint64_t first;
    uint64_t last;
} seed_range;

seed_range chosen_seeds(uint64_t count);

weft_value build_sample(weft_builder *b, weft_type type, weft_datum datum);
weft_value build_wide_sample(weft_builder *b, weft_type type, const wide_datum *datum);

/* Any IS_ARITHMETIC operation, through the public builder. */
weft_value build_arithmetic(weft_builder *b, weft_op op, const weft_value operands[3],
                            uint32_t lane);

/* Those that go with a first operand of this type, unless the operation fixes that too. */
void operand_types(weft_op op, weft_type first, uint8_t types[3]);

/* As IR text, without folding. */
void print_bodies(weft_function *const *functions, uint32_t count);
