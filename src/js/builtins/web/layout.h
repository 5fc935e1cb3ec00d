/* How inspect.c puts texts on lines, which is as node's console does. */
#pragma once

#include "js/builtins/builtins.h"

/* An object to be shown as `heading {entry, entry}`. */
typedef struct js_listing {
    js_builder heading; /* may be empty */
    const char *brackets;
    js_list entries;       /* strings */
    uint32_t column_count; /* how many of the first entries may stand in columns */
    bool is_numeric;       /* those are then aligned to the right */
    bool is_deep;          /* it holds too many levels for one line */
} js_listing;

/* `indent` is that of the line on which it begins. */
js_string *js_lay_out(js_vm *vm, js_listing *listing, uint32_t indent);

/* In quotes, with escapes. A long one of several lines is written as their sum, unless `indent`
 * is NO_INDEX. */
js_string *js_quote(js_vm *vm, js_string *text, uint32_t indent);

/* With that many spaces after each line end. */
js_string *js_indent(js_vm *vm, js_string *text, uint32_t indent);
