/* RegExp objects, and running them: what regexp_match.c offers to RegExp and to String. */
#pragma once

#include "js/builtins/builtins.h"
#include "js/regexp/regexp.h"

/* Its first slot is `lastIndex`, which cannot be deleted. */
typedef struct js_regexp {
    js_instance instance;
    js_string *source;
    struct js_pattern *pattern;
    uint32_t flags;
} js_regexp;

extern const js_class js_regexp_class;

static inline js_regexp *js_as_regexp(js_value value)
{
    return js_has_class(value, &js_regexp_class) ? (js_regexp *)js_as_object(value) : NULL;
}

/* Where each group of a match starts and ends. */
typedef struct js_match {
    js_string *subject;
    uint32_t *bounds; /* from js_allocate_bytes; NO_INDEX for a group that took no part */
    uint32_t group_count;
} js_match;

void js_install_regexp_state(js_vm *vm);

/* Throws a SyntaxError. */
js_regexp *js_regexp_new(js_vm *vm, js_object *prototype, js_string *source, uint32_t flags);
void js_regexp_set_pattern(js_vm *vm, js_regexp *regexp, js_string *source, uint32_t flags);
void js_regexp_set_last_index(js_vm *vm, js_regexp *regexp, uint32_t index);

/* The engine's latest match, which the next one overwrites. It has no groups before the first. */
const js_match *js_latest_match(const js_vm *vm);

/* Each gives the latest match, or NULL if it finds none. The first searches from `start` and leaves
 * `lastIndex` alone; the second is RegExpBuiltinExec. */
const js_match *js_regexp_search(js_vm *vm, const js_regexp *regexp, js_string *subject,
                                 uint32_t start);
const js_match *js_regexp_advance(js_vm *vm, js_regexp *regexp, js_string *subject);

/* A string, or undefined. */
js_value js_match_group(js_vm *vm, const js_match *match, uint32_t group);

/* What `exec` returns: null for NULL. */
js_value js_match_array(js_vm *vm, const js_match *match);
