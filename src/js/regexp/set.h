/* Sets of characters and strings: what a class is while it is being parsed. */
#pragma once

#include "base/vector.h"
#include "js/regexp/regexp.h"
#include "js/text/case.h"

/* The memory of one compilation, and how much of it the sets have taken. */
typedef struct regexp_work {
    arena *memory;
    const regexp_host *host; /* NULL if the pattern is only checked; all sets then stay empty */
    size_t held;
} regexp_work;

/* Counts more bytes as held, and lets the host end the compilation. */
void regexp_spend(regexp_work *work, size_t bytes);

typedef struct code_string {
    const uint32_t *characters;
    uint32_t length; /* not 1 */
} code_string;

typedef VECTOR(code_range) range_vector;

/* All zeros is empty. It is tidy when the ranges ascend and are apart, and the strings are distinct
 * with the longest first. */
typedef struct character_set {
    range_vector ranges;
    VECTOR(code_string) strings;
} character_set;

void set_add_ranges(regexp_work *work, character_set *set, const code_range *ranges,
                    uint32_t count);
void set_add_range(regexp_work *work, character_set *set, uint32_t first, uint32_t last);

/* Keeps the least of each character's orbit, so that equal strings are spelled alike. */
void set_add_string(regexp_work *work, character_set *set, const uint32_t *characters,
                    uint32_t length, case_rule rule);
void set_add_all(regexp_work *work, character_set *set, const character_set *other);

/* The rest leave the set tidy. */
void set_tidy(character_set *set);

/* Adds the orbit of each member. */
void set_add_cases(regexp_work *work, character_set *set, case_rule rule);

/* Takes the characters up to `last` that it lacks, for those that it has. */
void set_invert(regexp_work *work, character_set *set, uint32_t last);
void set_intersect(regexp_work *work, character_set *set, character_set *other);
void set_subtract(regexp_work *work, character_set *set, character_set *other);

typedef enum property_kind { NO_PROPERTY, OF_CHARACTERS, OF_STRINGS } property_kind;

/* Adds the members of what stands between the braces of `\p{}`. In property.c. */
property_kind set_add_property(regexp_work *work, character_set *set, text_span expression,
                               case_rule rule);
