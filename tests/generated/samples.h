/* Values at which arithmetic tends to go wrong. */
#pragma once

#include "base/random.h"
#include "ir/operation.h"

/* The edge cases of a scalar type. */
uint32_t edge_count(weft_type type);
weft_datum edge_at(weft_type type, uint32_t index);

/* An edge case, a small number or any bits; a vector has such lanes, of one shape. */
weft_datum sample(random_source *random, weft_type type);

/* The control of a shuffle, most often of a kind that has an instruction of its own. */
weft_datum sample_shuffle(random_source *random);

/* The type of the lanes in which an operation is free to choose a NaN, or 0 if there are none. */
weft_type free_nan_lanes(weft_op op, weft_type result);

/* Whether two values have the same bits, if all NaNs in lanes of type `nan_lanes` count as one. */
bool data_agree(weft_type type, weft_type nan_lanes, weft_datum a, weft_datum b);

weft_value build_sample(weft_builder *b, weft_type type, weft_datum datum);

/* Any IS_ARITHMETIC operation, through the public builder. */
weft_value build_arithmetic(weft_builder *b, weft_op op, const weft_value operands[3],
                            uint32_t lane);
