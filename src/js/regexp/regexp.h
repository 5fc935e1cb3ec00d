/* ECMAScript's regular expressions, with the syntax of its Annex B. Knows nothing of the VM.
 *
 * A pattern is parsed to a tree (parse.c) and compiled to a program (compile.c), which a
 * backtracking interpreter runs (match.c) until it has earned machine code (search.c, native.c).
 * None of them recurses. */
#pragma once

#include "base/arena.h"
#include "js/text/span.h"
#include "weft/weft.h"

typedef enum regexp_flag {
    REGEXP_HAS_INDICES = 1 << 0,
    REGEXP_GLOBAL = 1 << 1,
    REGEXP_IGNORE_CASE = 1 << 2,
    REGEXP_MULTILINE = 1 << 3,
    REGEXP_DOT_ALL = 1 << 4,
    REGEXP_UNICODE = 1 << 5,
    REGEXP_UNICODE_SETS = 1 << 6,
    REGEXP_STICKY = 1 << 7,
    REGEXP_BY_CODE_POINT = REGEXP_UNICODE | REGEXP_UNICODE_SETS,
} regexp_flag;

/* The letter of each flag, from the lowest bit up. */
#define REGEXP_FLAG_LETTERS "dgimsuvy"

/* One block of `regexp_size` bytes without pointers, so it can be copied anywhere. */
typedef struct regexp_program regexp_program;

/* Compiling calls `poll` all along, with about how many bytes it holds. That may end it by
 * unwinding. */
typedef struct regexp_host {
    void (*poll)(void *context, size_t held);
    void *context;
} regexp_host;

/* These return NULL, or a constant message that says what is wrong. */
const char *regexp_parse_flags(text_span text, uint32_t *flags);
const char *regexp_compile(arena *memory, const regexp_host *host, text_span pattern,
                           uint32_t flags, const regexp_program **program);

/* Only checks a literal, for the parser's early errors. */
const char *regexp_check(arena *memory, text_span pattern, text_span flags);

size_t regexp_size(const regexp_program *program);

/* The whole match counts as group 0. */
uint32_t regexp_group_count(const regexp_program *program);

/* The groups that have names, in their order. Several may have one name. */
typedef struct regexp_name {
    text_span text;
    uint32_t group;
} regexp_name;

uint32_t regexp_name_count(const regexp_program *program);
regexp_name regexp_name_at(const regexp_program *program, uint32_t index);

/* The matcher's memory and limits, to be used for one match after another. */
typedef struct regexp_matcher {
    /* After a match, the start and end of each group; NO_INDEX where it took no part. */
    uint32_t *registers;
    uint32_t register_capacity;
    struct regexp_choice *stack;
    struct regexp_choice *stack_end;
    uint64_t steps; /* that the interpreter last took */

    weft_engine *engine;                /* or NULL, for no machine code */
    weft_thread *thread;                /* for that code, or NULL */
    bool is_eager;                      /* makes machine code at once */
    const _Atomic uintptr_t *interrupt; /* all ones when it is time to poll */

    size_t memory_limit; /* for the stack, in bytes */
    /* Called now and then during a long match. It may end the match by unwinding. */
    void (*poll)(void *context);
    void *context;
    bool is_past_limit; /* after REGEXP_OUT_OF_MEMORY: for `memory_limit`, not for the system */
} regexp_matcher;

typedef enum regexp_outcome {
    REGEXP_NO_MATCH,
    REGEXP_MATCH,
    REGEXP_OUT_OF_MEMORY,
    REGEXP_UNDECIDED, /* only from machine code */
} regexp_outcome;

typedef struct regexp_code {
    const regexp_program *program; /* NULL until it has been tried */
    bool is_wide;
    const weft_signature *class_signature;
    weft_function *function;
    weft_c_function *pointer; /* to it, or NULL */
    bool is_ready;
    bool has_failed;
} regexp_code;

/* A program, and what running it has made. It starts as zeros but for the program, and must stay in
 * place. */
typedef struct regexp_pattern {
    const regexp_program *program;
    uint64_t steps;
    regexp_code codes[2]; /* for narrow and for wide text */
} regexp_pattern;

void regexp_pattern_free(regexp_pattern *pattern);

/* Finds the first match that begins at or after `start`; with REGEXP_STICKY, only at `start`. */
regexp_outcome regexp_match(regexp_matcher *matcher, regexp_pattern *pattern, text_span text,
                            uint32_t start);
void regexp_matcher_free(regexp_matcher *matcher);
