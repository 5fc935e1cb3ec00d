/* What the parts of the parser share: parse.c reads groups and terms, parse_class.c classes, and
 * parse_escape.c the escapes that stand for one character. */
#pragma once

#include "base/map.h"
#include "js/regexp/tree.h"

enum { END_OF_PATTERN = MAX_CODE_POINT + 1 };

typedef struct open_group {
    regexp_node_kind kind; /* NODE_SEQUENCE if it only brackets */
    uint32_t first_group;  /* its own number, if it captures */
    uint32_t last_alternative;
    uint32_t last_term;
    uint32_t first_inner_group;
    uint32_t first_group_of_alternative;
    uint32_t flags; /* with its modifiers */
    bool is_backward;
    bool is_lookbehind;
} open_group;

typedef struct regexp_parser {
    regexp_work *work;
    regexp_tree *tree;
    text_span pattern;
    uint32_t position;
    VECTOR(open_group) open;
    string_map names; /* to the last of each among the tree's */
    /* What `\3` and `\k` mean depends on groups that may come later, so a pattern that has them is
     * parsed twice. This is NULL the first time. */
    const struct regexp_parser *first_pass;
    bool has_references;
    const char *error;
} regexp_parser;

static inline uint32_t peek(const regexp_parser *p, uint32_t distance)
{
    uint32_t index = p->position + distance;
    return index < p->pattern.length ? span_at(p->pattern, index) : END_OF_PATTERN;
}

static inline uint32_t take(regexp_parser *p)
{
    uint32_t unit = peek(p, 0);
    p->position += unit != END_OF_PATTERN;
    return unit;
}

static inline bool accept(regexp_parser *p, uint32_t unit)
{
    bool is_there = peek(p, 0) == unit;
    p->position += is_there;
    return is_there;
}

/* The first error stands, and the parser then sees the end of the pattern. */
static inline void fail(regexp_parser *p, const char *message)
{
    if (!p->error)
        p->error = message;
    p->position = p->pattern.length;
}

static inline bool is_one_of(uint32_t unit, const char *characters)
{
    return unit != 0 && unit <= MAX_ASCII && strchr(characters, (int)unit);
}

static inline bool is_unicode(const regexp_parser *p)
{
    return p->tree->flags & REGEXP_BY_CODE_POINT;
}

static inline uint32_t flags_in_force(const regexp_parser *p)
{
    return vector_last(&p->open).flags;
}

static inline case_rule rule_in_force(const regexp_parser *p)
{
    if (!(flags_in_force(p) & REGEXP_IGNORE_CASE))
        return CASE_MATTERS;
    return is_unicode(p) ? CASE_BY_FOLDING : CASE_BY_UPPER;
}

/* A unit, or with the flag `u` or `v` a code point. */
uint32_t regexp_take_character(regexp_parser *p);

/* These two follow a backslash. The second also gives false if no class is named. */
uint32_t regexp_parse_character_escape(regexp_parser *p, bool in_class);
bool regexp_parse_class_escape(regexp_parser *p, character_set *set, bool *may_hold_strings);

/* After its `<`. */
text_span regexp_parse_name(regexp_parser *p);

/* After its `[`. The set has all cases of its members. */
character_set regexp_parse_class(regexp_parser *p);
character_set regexp_dot(regexp_parser *p);
