/* A parsed pattern. Every node is stored after its children and the root is last, so a loop over
 * the nodes works upwards, and the same loop in reverse works downwards. */
#pragma once

#include "base/vector.h"
#include "js/regexp/program.h"

typedef enum regexp_node_kind {
    NODE_UNIT,        /* `value` */
    NODE_CLASS,       /* `value` */
    NODE_ASSERTION,   /* `value` is its opcode */
    NODE_REFERENCE,   /* to group `value` */
    NODE_SEQUENCE,    /* of any number of children */
    NODE_ALTERNATION, /* of at least two */
    NODE_GROUP,       /* number `value` */
    NODE_LOOKAHEAD,
    NODE_NEGATIVE_LOOKAHEAD,
    NODE_REPEAT,
    NODE_RUN, /* a repeat of class `value`, without a child */
} regexp_node_kind;

typedef struct regexp_node {
    regexp_node_kind kind;
    uint32_t value;
    uint32_t last_child; /* or NO_INDEX */
    uint32_t previous;   /* sibling, or NO_INDEX */
    /* Of repeats and runs. */
    bool is_lazy;
    uint32_t min;
    uint32_t max;
    uint32_t first_group; /* those inside it */
    uint32_t end_group;
} regexp_node;

typedef VECTOR(unit_range) range_vector;

typedef struct regexp_tree {
    VECTOR(regexp_node) nodes;
    VECTOR(regexp_class) classes;
    range_vector ranges;
    uint32_t group_count;
    uint32_t flags;
} regexp_tree;

/* Returns NULL or a message. */
const char *regexp_parse(arena *memory, text_span pattern, uint32_t flags, regexp_tree *tree);

/* A class is made by adding its members to the end of the tree's ranges, and then finishing it. */
void class_add_range(arena *memory, regexp_tree *tree, uint16_t first, uint16_t last);

/* Adds what `\d`, `\S` and the like stand for, or for '.' the line terminators. */
void class_add_escape(arena *memory, regexp_tree *tree, uint32_t letter);

/* Returns the index of the class made of the ranges from `first_range` on. */
uint32_t class_finish(arena *memory, regexp_tree *tree, uint32_t first_range, bool is_inverted);
