/* A parsed pattern. Every node is stored after its children and the root is last, so a loop over
 * the nodes works upwards, and the same loop in reverse works downwards. */
#pragma once

#include "js/regexp/program.h"
#include "js/regexp/set.h"

typedef enum regexp_node_kind {
    NODE_UNIT,        /* `value` */
    NODE_CLASS,       /* `value` */
    NODE_ASSERTION,   /* `value` is its opcode */
    NODE_REFERENCE,   /* to group `value` */
    NODE_SEQUENCE,    /* of any number of children */
    NODE_ALTERNATION, /* of at least two */
    NODE_GROUP,       /* number `value` */
    NODE_LOOK,        /* ahead or behind, as its children read */
    NODE_NEGATIVE_LOOK,
    NODE_REPEAT,
    NODE_RUN, /* a repeat of class `value`, without a child */
} regexp_node_kind;

typedef struct regexp_node {
    regexp_node_kind kind;
    uint32_t value;
    uint32_t last_child; /* or NO_INDEX */
    uint32_t previous;   /* sibling, or NO_INDEX */
    case_rule rule;
    bool is_backward; /* in a lookbehind */
    /* Of repeats and runs. */
    bool is_lazy;
    uint32_t min;
    uint32_t max;
    uint32_t first_group; /* those inside it */
    uint32_t end_group;
} regexp_node;

typedef struct group_name {
    text_span text; /* wide */
    uint32_t group;
    uint32_t namesake; /* the one before of the same text, or NO_INDEX */
} group_name;

typedef struct regexp_tree {
    VECTOR(regexp_node) nodes;
    VECTOR(regexp_class) classes;
    range_vector ranges;
    VECTOR(group_name) names;
    uint32_t group_count;
    uint32_t flags;
} regexp_tree;

/* Returns NULL or a message. */
const char *regexp_parse(regexp_work *work, text_span pattern, uint32_t flags, regexp_tree *tree);
