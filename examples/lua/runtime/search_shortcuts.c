/* Shortcuts for string.find and string.match. */
#include "runtime/patterns.h"
#include "runtime/shortcuts.h"

/* The captures are made above the arguments, so that the subject stays alive. */
static int give_captures(lua_State *L, StkId function, int first, const search *found)
{
    StkId made = L->top;
    for (int i = 0; i < found->capture_count; i++, L->top++) {
        capture each = found->captures[i];
        if (each.end) {
            give_string(L, L->top, each.start, (size_t)(each.end - each.start));
        } else {
            setivalue(s2v(L->top), each.start - found->subject + 1);
        }
    }
    for (int i = 0; i < found->capture_count; i++)
        setobjs2s(L, function + first + i, made + i);
    return first + found->capture_count;
}

static bool is_plain_text(const char *text, size_t length)
{
    static const bool is_special[UINT8_MAX + 1] = {
        ['^'] = 1, ['$'] = 1, ['*'] = 1, ['+'] = 1, ['?'] = 1,
        ['.'] = 1, ['('] = 1, ['['] = 1, ['%'] = 1, ['-'] = 1};
    for (size_t i = 0; i < length; i++)
        if (is_special[(uint8_t)text[i]])
            return false;
    return true;
}

static int search_string(lua_State *L, StkId function, int count, bool wants_positions)
{
    lua_Integer position = 1;
    if (count < 2 || !ttisstring(argument_at(function, 0)) ||
        !ttisstring(argument_at(function, 1)) || !read_optional(function, count, 2, &position) ||
        position < 1 || (size_t)position - 1 > vslen(argument_at(function, 0)))
        return DECLINED;
    const char *text = svalue(argument_at(function, 1));
    size_t length = vslen(argument_at(function, 1));
    search found;
    found.subject = svalue(argument_at(function, 0));
    found.end = found.subject + vslen(argument_at(function, 0));
    found.capture_count = 0;
    const char *start = found.subject + position - 1;
    const char *end;
    if (wants_positions &&
        ((count > 3 && !l_isfalse(argument_at(function, 3))) || is_plain_text(text, length))) {
        found.start = memmem(start, (size_t)(found.end - start), text, length);
        end = found.start ? found.start + length : NULL;
    } else {
        bool is_anchored = *text == '^';
        const pattern *wanted = find_pattern(L, text + is_anchored, length - is_anchored);
        if (!wanted || L->stack_last - L->top <= MOST_CAPTURES)
            return DECLINED;
        end = search_from(wanted, &found, start, is_anchored);
    }

    if (!end) {
        setnilvalue(s2v(function));
        return 1;
    }
    if (!wants_positions)
        return found.capture_count
                   ? give_captures(L, function, 0, &found)
                   : give_string(L, function, found.start, (size_t)(end - found.start));
    int result_count = give_captures(L, function, 2, &found);
    setivalue(s2v(function), found.start - found.subject + 1);
    setivalue(s2v(function + 1), end - found.subject);
    return result_count;
}

int try_find(lua_State *L, StkId function, int count)
{
    return search_string(L, function, count, true);
}

int try_match(lua_State *L, StkId function, int count)
{
    return search_string(L, function, count, false);
}
