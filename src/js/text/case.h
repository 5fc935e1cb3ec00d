/* Upper and lower case, and which characters a regular expression takes for the same. */
#pragma once

#include "js/text/unicode.h"

enum { MAX_CASE_LENGTH = 3 };

/* The full mapping of the character at `index`, for no locale. Each returns its length. */
uint32_t upper_case_at(text_span text, uint32_t index, uint32_t mapped[MAX_CASE_LENGTH]);
uint32_t lower_case_at(text_span text, uint32_t index, uint32_t mapped[MAX_CASE_LENGTH]);

uint32_t simple_lower_case(uint32_t code_point);

/* The flag `i` compares upper cases, or with `u` or `v` simple case foldings. The characters that
 * are then equal form an orbit, in which each leads to the next. */
typedef enum case_rule { CASE_MATTERS, CASE_BY_UPPER, CASE_BY_FOLDING } case_rule;

uint32_t next_in_orbit(uint32_t code_point, case_rule rule);
uint32_t least_in_orbit(uint32_t code_point, case_rule rule);

/* The first code point from `from` on that may have others in its orbit, or NO_INDEX. */
uint32_t find_orbit(uint32_t from, case_rule rule);
