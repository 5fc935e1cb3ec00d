/* The passes that guess, what they ask of the runtime, and what they leave for it. */
#pragma once

#include "ir/counters.h"
#include "weft/speculate.h"

/* Why a call was inlined, and from TOO_LARGE on, why it was not. */
#define VERDICTS(X)                                                \
    X(BUILT_IN, "the front end built it in")                       \
    X(TINY, "it is tiny")                                          \
    X(HOT, "the call is frequent for its size")                    \
    X(REQUESTED, "the front end asked for it")                     \
    X(STRESSED, "stress inlines all that it can")                  \
    X(TOO_LARGE, "it is too large")                                \
    X(TOO_RARE, "the call is too rare for its size")               \
    X(COLD, "the call is in a cold block")                         \
    X(OVER_BUDGET, "the caller has grown enough")                  \
    X(TOO_DEEP, "it is nested too deep")                           \
    X(RECURSIVE, "it is recursive")                                \
    X(TOO_MANY_TARGETS, "the call has too many other targets")     \
    X(NO_STATE, "it has checks, and the caller cannot deoptimize") \
    X(NOT_THREAD_SAFE, "its callback cannot run on this thread")   \
    X(OTHER_TYPES, "it has another type system")                   \
    X(NOT_BUILT, "its callback failed")

typedef enum verdict {
#define VERDICT_ENUMERATOR(name, text) VERDICT_##name,
    VERDICTS(VERDICT_ENUMERATOR)
#undef VERDICT_ENUMERATOR
} verdict;

static inline const char *verdict_text(verdict given)
{
#define VERDICT_TEXT(name, text) text,
    static const char *const texts[] = {VERDICTS(VERDICT_TEXT)};
#undef VERDICT_TEXT
    return texts[given];
}

enum { LONGEST_CHAIN = 4, LARGEST_INLINED = 400 };

typedef struct guess {
    weft_function *target;
    float share; /* of the calls */
} guess;

/* A function as its callback builds it, with the probabilities that are known. */
typedef struct profiled_body {
    function *fn;           /* NULL if it cannot be had, and then: */
    verdict refusal;        /* why */
    const counters *counts; /* that its count_targets name, or NULL */
} profiled_body;

typedef struct call_site {
    value_id call;
    block_id block;
    value_id counter; /* its count_target, or NO_VALUE */
    value_id lookup;  /* that leads to it, or NO_VALUE */
    float frequency;  /* for each run of the body that it is in */
    bool has_state;
    bool is_requested; /* the front end wants it inlined */
    const call_advice *advice;
    uint32_t advice_count;
} call_site;

typedef struct speculation speculation;

struct speculation {
    bool is_stressed;
    bool is_in_batch; /* the function is one of many, and may never run */
    bool is_hot;      /* by the front end's word, or a saved profile's */
    bool can_deoptimize;
    bool has_sentinels;
    bool reports;           /* on the calls that stay calls */
    const counters *counts; /* of the function itself, or NULL */
    profiled_body (*body_of)(speculation *self, weft_function *callee);

    /* The likeliest first. `site` is an indirect call in `body`. */
    uint32_t (*guess_targets)(speculation *self, const profiled_body *body, const call_site *site,
                              guess guesses[LONGEST_CHAIN]);
    runtime_hook on_failed_guess; /* takes nothing */
    runtime_hook on_failed_check; /* takes the buffer and the context */
    runtime_hook on_stress;       /* takes nothing, and says whether a check is to fail */

    /* Calls that stay calls, in the form of the frames that they would have been. */
    VECTOR(inlined_frame) refusals;
    VECTOR(source_position) failure_sites;
};

/* What inlining takes for a function's size. */
uint32_t body_size(const function *fn);

/* These two work in place, on a function that has not been copied since it was built. */
void inline_calls(speculation *feedback, function *fn);
uint32_t split_guards(function *fn); /* returns how many blocks it has copied */

/* Gives checks their finisher, and failed guards their counters. Comes last. */
void lower_speculation(speculation *outcome, function *fn);
