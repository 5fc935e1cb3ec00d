/* Unicode's data, as scripts/unicode-tables.py packs it into unicode_data.c.
 *
 * What a hot loop asks is an array to be searched. The rest is packed text: a number is written
 * five bits to a character, the lowest first, each as '0' plus its value, and the last as 32 more.
 */
#pragma once

#include "base/common.h"

static inline uint32_t unpack_number(const char **packed)
{
    enum { DIGIT_BITS = 5, LAST_DIGIT = 1 << DIGIT_BITS };
    uint32_t number = 0;
    for (uint32_t shift = 0;; shift += DIGIT_BITS) {
        uint32_t digit = (uint32_t)(*(*packed)++ - '0');
        number |= digit % LAST_DIGIT << shift;
        if (digit >= LAST_DIGIT)
            return number;
    }
}

/* The code points at which membership changes, ascending. */
typedef struct unicode_set {
    const uint32_t *edges;
    uint32_t count;
} unicode_set;

/* How many edges are not above `key`. */
uint32_t unicode_set_rank(const unicode_set *set, uint32_t key);

static inline bool unicode_set_has(const unicode_set *set, uint32_t code_point)
{
    return unicode_set_rank(set, code_point) % 2;
}

extern const unicode_set unicode_id_start, unicode_id_continue;
extern const unicode_set unicode_cased, unicode_case_ignorable;

/* Each edge is a code point shifted left by 8, plus the combining class from there on. */
extern const unicode_set unicode_combining_classes;

/* Of `length` code points from `first`, every `step`th maps to itself plus `delta`. With a step of
 * 0, they come in pairs that map to each other. */
typedef struct case_run {
    uint32_t first;
    uint16_t length;
    uint16_t step;
    int32_t delta;
} case_run;

typedef struct case_table {
    const case_run *runs;
    uint32_t count;
} case_table;

extern const case_table unicode_upper, unicode_lower;

/* These lead round the code points that have one upper case, and one simple case folding. */
extern const case_table unicode_upper_orbits, unicode_folding_orbits;

/* A map from code points to short lists of numbers, in blocks. An entry is its distance from the
 * one before, its length, and for each number how it differs from the latest in that position of
 * the block, with the sign in the lowest bit. */
typedef struct unicode_block {
    uint32_t first;
    uint32_t offset;
} unicode_block;

typedef struct unicode_map {
    const unicode_block *blocks;
    uint32_t block_count;
    const char *packed;
} unicode_map;

enum { UNICODE_MAP_BLOCK = 16, MAX_MAPPED_NUMBERS = 48 };

/* Returns how many numbers the entry has, or 0 if there is none. */
uint32_t unicode_map_find(const unicode_map *map, uint32_t code_point,
                          uint32_t numbers[MAX_MAPPED_NUMBERS]);

extern const unicode_map unicode_long_upper;
extern const unicode_map unicode_canonical_parts, unicode_compatible_parts; /* one step of each */
extern const unicode_map unicode_composites; /* pairs of what may follow, and the result */

/* A collation element is 16 bits of primary weight, 9 of secondary and 5 of tertiary. A contraction
 * is its second code point, and then its elements. */
extern const uint32_t unicode_ascii_elements[128];
extern const unicode_map unicode_collation_elements, unicode_contractions;

/* Rows of lists that end in zeros. The members are the distances between a set's edges; for emoji
 * they are strings, each as the length that it shares with the one before, its own, and the rest.
 */
typedef struct unicode_property {
    const char *names; /* with spaces between them */
    const char *members;
} unicode_property;

extern const unicode_property unicode_categories[], unicode_binary_properties[];
extern const unicode_property unicode_scripts[], unicode_emoji_properties[];
extern const unicode_property unicode_script_extensions[]; /* where they differ from the script */
