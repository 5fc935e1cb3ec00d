/* RegExp objects, and running them: what the files of RegExp and of String share. */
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
    const js_value *names; /* the key and the number of each named group; NULL if there is none */
    bool has_indices;
} js_match;

/* ---- regexp_match.c ---- */

/* Comes after the prototype's properties, which it notes. */
void js_install_regexp_state(js_vm *vm);

/* Whether it is a RegExp that is as the library made it, and so is its prototype, with a whole
 * number in `lastIndex`. */
bool js_is_pristine(const js_vm *vm, const js_object *object);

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
js_value js_match_named_groups(js_vm *vm, const js_match *match);

/* ---- regexp.c ---- */

bool js_is_regexp(js_vm *vm, js_value value); /* IsRegExp, which asks for Symbol.match */
js_string *js_regexp_literal(js_vm *vm, const js_regexp *regexp);
js_native_function js_regexp_own_exec;

/* ---- regexp_protocol.c, whose `regexp` may be any object ---- */

void js_install_regexp_protocol(js_vm *vm);
js_native_function js_regexp_match, js_regexp_match_all, js_regexp_find, js_regexp_split;

js_value js_regexp_exec(js_vm *vm, js_object *regexp, js_string *subject);
js_string *js_flag_letters(js_vm *vm, js_object *regexp);
uint32_t js_flags_among(const js_string *letters);
uint64_t js_next_character(const js_string *subject, uint64_t index, uint32_t flags);

/* The two ways for a global search to go on. The first returns the text of the result, and moves
 * `lastIndex` if that is empty. */
js_string *js_pass_match(js_vm *vm, js_object *regexp, const js_string *subject, js_value result,
                         uint32_t flags);
const js_match *js_next_match(js_vm *vm, const js_regexp *regexp, const js_match *match);

typedef struct js_splitting {
    js_string *subject;
    js_object *pieces;
    uint32_t limit;
} js_splitting;

static inline bool js_has_room(const js_splitting *s)
{
    return s->pieces->array_length < s->limit;
}

js_splitting js_begin_splitting(js_vm *vm, js_string *subject, js_value limit);
void js_add_piece(js_vm *vm, const js_splitting *s, uint32_t start, uint32_t end);

/* ---- replace.c ---- */

js_native_function js_regexp_replace;
js_value js_replace_text(js_vm *vm, js_string *subject, const js_string *part, js_value with,
                         bool replaces_all);
