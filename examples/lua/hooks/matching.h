/* Goes into lstrlib.c, whose loops try a pattern at one position after another. */
#pragma once

#include "runtime/patterns.h"

/* Does what `match` does, but may first move `*start` past positions at which that would fail. The
 * text that it skips is added to `copy`, if there is one. */
static const char *jit_match(MatchState *state, const char **start, const char *text,
                             bool is_anchored, luaL_Buffer *copy)
{
    const pattern *compiled = find_pattern(state->L, text, (size_t)(state->p_end - text));
    if (!compiled)
        return match(state, *start, text);
    search found;
    found.subject = state->src_init;
    found.end = state->src_end;
    const char *end = search_from(compiled, &found, *start, is_anchored);
    if (copy && found.start > *start)
        luaL_addlstring(copy, *start, (size_t)(found.start - *start));
    *start = found.start;
    for (; end && state->level < found.capture_count; state->level++) {
        capture each = found.captures[state->level];
        state->capture[state->level].init = each.start;
        state->capture[state->level].len = each.end ? each.end - each.start : CAP_POSITION;
    }
    return end;
}
