/* Decides which calls to inline, and leaves a tree of the bodies that go into a function. */
#pragma once

#include "opt/speculation.h"

/* A function's body, built once however often it is inlined. */
typedef struct inline_body {
    profiled_body source;
    VECTOR(call_site) calls; /* those to C too; within a block, in their order */
    uint32_t size;
    bool has_checks;
} inline_body;

typedef struct inline_node inline_node;

/* A target that was considered for a call. */
typedef struct inline_link {
    guess callee;
    verdict outcome;
    inline_node *inlined; /* or NULL */
    bool has_guard;       /* in the chain of an indirect call, even if it is not inlined */
    uint32_t class_count; /* if not 0, that guard is a class test */
    weft_class classes[WEFT_MAX_CLASSES];
} inline_link;

typedef struct inline_chain {
    inline_link *links;
    uint32_t count;
} inline_chain;

struct inline_node {
    const inline_body *body;
    const inline_node *caller;
    inline_chain *chains; /* by call */
    float frequency;      /* for each run of the outermost function */
    bool has_state;       /* so that its checks can rebuild all of its callers */
};

/* NULL if the function has no call that is worth a look. */
inline_node *plan_inlining(speculation *feedback, function *fn);
