/* Lua's library reads a pattern anew for each character of the subject. Here it is parsed once,
 * into steps with sets of bytes. */
#pragma once

#include <lua.h>

#include <stdbool.h>
#include <stdint.h>

enum { MOST_CAPTURES = 12 };

typedef struct pattern pattern;
typedef struct pattern_cache pattern_cache;

typedef struct capture {
    const char *start;
    const char *end; /* NULL if it captures a position */
} capture;

typedef struct search {
    const char *subject, *end;
    const char *start; /* of the match; if there is none, the last position that was tried */
    int capture_count;
    capture captures[MOST_CAPTURES];
} search;

/* The text has no anchor at its start. Gives NULL for a pattern that is malformed, long or refers
 * back to a capture, which is left to the library. The result lasts until the next call. */
const pattern *find_pattern(lua_State *L, const char *text, size_t length);
void pattern_cache_free(pattern_cache *cache);

/* Gives the end of the first match from `start` on, or NULL. */
const char *search_from(const pattern *wanted, search *state, const char *start, bool is_anchored);
