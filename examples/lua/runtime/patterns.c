#include "runtime/patterns.h"

#include "jit.h"

#include <ctype.h>

enum { LONGEST_PATTERN = 120, CACHE_BITS = 8, LETTERS = 26 };

typedef struct byte_set {
    uint64_t words[4];
} byte_set;

/* The first five take bytes of a set: one, or as its suffix ?, *, + or - says. */
typedef enum action {
    ONE,
    OPTIONAL,
    MOST,
    SOME,
    FEWEST,
    OPEN,
    CLOSE,
    POSITION,
    BALANCED,
    FRONTIER,
    AT_END,
    ACCEPT
} action;

typedef struct step {
    uint8_t action;
    uint8_t capture;
    char opening, closing;
    byte_set bytes;
} step;

struct pattern {
    size_t length;
    char text[LONGEST_PATTERN];
    bool is_usable;
    int capture_count;
    const byte_set *first; /* what every match begins with, if that is known */
    step steps[];
};

struct pattern_cache {
    const unsigned short *locale; /* the table of character classes from which all this was made */
    byte_set classes[LETTERS];
    pattern *patterns[1 << CACHE_BITS];
};

static inline bool has_byte(const byte_set *set, char byte)
{
    return set->words[(uint8_t)byte / 64] >> (uint8_t)byte % 64 & 1;
}

static void add_bytes(byte_set *set, int first, int last)
{
    for (int byte = first; byte <= last; byte++)
        set->words[byte / 64] |= UINT64_C(1) << byte % 64;
}

static void add_set(byte_set *set, const byte_set *more, bool is_complement)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] |= is_complement ? ~more->words[i] : more->words[i];
}

/* ---- Parsing ---- */

typedef struct parser {
    const pattern_cache *cache;
    const char *at, *end;
    int capture_count;
    int open_count;
    uint8_t open[MOST_CAPTURES];
} parser;

static int is_zero(int byte)
{
    return byte == 0;
}

static int (*const class_tests[LETTERS])(int) = {
    ['a' - 'a'] = isalpha, ['c' - 'a'] = iscntrl,  ['d' - 'a'] = isdigit, ['g' - 'a'] = isgraph,
    ['l' - 'a'] = islower, ['p' - 'a'] = ispunct,  ['s' - 'a'] = isspace, ['u' - 'a'] = isupper,
    ['w' - 'a'] = isalnum, ['x' - 'a'] = isxdigit, ['z' - 'a'] = is_zero,
};

static void add_escaped(const parser *p, byte_set *set, uint8_t name)
{
    uint32_t letter = (uint32_t)(name | ('a' - 'A')) - 'a';
    if (letter < LETTERS && class_tests[letter])
        add_set(set, &p->cache->classes[letter], name < 'a');
    else
        add_bytes(set, name, name);
}

/* Starts behind the bracket. Its first member may be a closing one. */
static bool parse_brackets(parser *p, byte_set *set)
{
    bool is_complement = p->at < p->end && *p->at == '^';
    byte_set members = {0};
    for (const char *first = p->at += is_complement;
         p->end - p->at >= 2 && (*p->at != ']' || p->at == first);) {
        uint8_t byte = (uint8_t)*p->at++;
        if (byte == '%') {
            add_escaped(p, &members, (uint8_t)*p->at++);
        } else if (*p->at != '-' || p->end - p->at < 2 || p->at[1] == ']') {
            add_bytes(&members, byte, byte);
        } else if (p->at[1] == '%') {
            return false; /* the manual gives that no meaning */
        } else {
            add_bytes(&members, byte, (uint8_t)p->at[1]);
            p->at += 2;
        }
        if (p->at < p->end && *p->at == ']') {
            p->at++;
            add_set(set, &members, is_complement);
            return true;
        }
    }
    return false;
}

static bool parse_repetition(parser *p, step *parsed, char first)
{
    static const char suffixes[] = {[OPTIONAL] = '?', [MOST] = '*', [SOME] = '+', [FEWEST] = '-'};
    if (first == '.')
        add_set(&parsed->bytes, &(byte_set){0}, true);
    else if (first == '%')
        add_escaped(p, &parsed->bytes, (uint8_t)*p->at++);
    else if (first != '[')
        add_bytes(&parsed->bytes, (uint8_t)first, (uint8_t)first);
    else if (!parse_brackets(p, &parsed->bytes))
        return false;
    for (uint8_t suffix = OPTIONAL; p->at < p->end && suffix <= FEWEST; suffix++)
        if (*p->at == suffixes[suffix])
            parsed->action = suffix;
    p->at += parsed->action != ONE;
    return true;
}

static bool parse_step(parser *p, step *parsed)
{
    char first = *p->at++;
    ptrdiff_t rest = p->end - p->at;
    *parsed = (step){.action = ONE};
    if (first == '(' && p->capture_count < MOST_CAPTURES) {
        parsed->capture = (uint8_t)p->capture_count++;
        parsed->action = rest > 0 && *p->at == ')' ? POSITION : OPEN;
        if (parsed->action == POSITION)
            p->at++;
        else
            p->open[p->open_count++] = parsed->capture;
    } else if (first == ')' && p->open_count > 0) {
        *parsed = (step){.action = CLOSE, .capture = p->open[--p->open_count]};
    } else if (first == '$' && rest == 0) {
        parsed->action = AT_END;
    } else if (first == '%' && rest >= 3 && *p->at == 'b') {
        *parsed = (step){.action = BALANCED, .opening = p->at[1], .closing = p->at[2]};
        p->at += 3;
    } else if (first == '%' && rest >= 2 && *p->at == 'f' && p->at[1] == '[') {
        parsed->action = FRONTIER;
        p->at += 2;
        return parse_brackets(p, &parsed->bytes);
    } else {
        bool is_refused = first == '(' || first == ')' ||
                          (first == '%' && (rest == 0 || strchr("bf0123456789", *p->at)));
        return !is_refused && parse_repetition(p, parsed, first);
    }
    return true;
}

static pattern *parse(const pattern_cache *cache, const char *text, size_t length)
{
    step steps[LONGEST_PATTERN + 1];
    parser p = {.cache = cache, .at = text, .end = text + length};
    size_t count = 0;
    bool is_usable = true;
    while (is_usable && p.at < p.end)
        is_usable = parse_step(&p, &steps[count++]);
    steps[count++] = (step){.action = ACCEPT};

    pattern *parsed = malloc(sizeof *parsed + count * sizeof(step));
    if (!parsed)
        return NULL;
    *parsed = (pattern){.length = length,
                        .is_usable = is_usable && p.open_count == 0,
                        .capture_count = p.capture_count};
    memcpy(parsed->text, text, length);
    memcpy(parsed->steps, steps, count * sizeof(step));
    const step *first = parsed->steps;
    while (first->action == OPEN || first->action == POSITION)
        first++;
    parsed->first = first->action == ONE || first->action == SOME ? &first->bytes : NULL;
    return parsed;
}

/* ---- The cache ---- */

void pattern_cache_free(pattern_cache *cache)
{
    for (size_t i = 0; cache && i < COUNT_OF(cache->patterns); i++)
        free(cache->patterns[i]);
    free(cache);
}

static pattern_cache *new_cache(void)
{
    pattern_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->locale = *__ctype_b_loc();
    for (int letter = 0; letter < LETTERS; letter++)
        for (int byte = 0; class_tests[letter] && byte <= UINT8_MAX; byte++)
            if (class_tests[letter](byte))
                add_bytes(&cache->classes[letter], byte, byte);
    return cache;
}

const pattern *find_pattern(lua_State *L, const char *text, size_t length)
{
    jit *self = G(L)->jit;
    if (!self || length > LONGEST_PATTERN)
        return NULL;
    if (!self->patterns || self->patterns->locale != *__ctype_b_loc()) {
        pattern_cache_free(self->patterns);
        self->patterns = new_cache();
        if (!self->patterns)
            return NULL;
    }
    uint64_t hash = (uintptr_t)text * UINT64_C(0x9e3779b97f4a7c15);
    pattern **known = &self->patterns->patterns[hash >> (64 - CACHE_BITS)];
    if (!*known || (*known)->length != length || memcmp((*known)->text, text, length) != 0) {
        free(*known);
        *known = parse(self->patterns, text, length);
    }
    return *known && (*known)->is_usable ? *known : NULL;
}

/* ---- Matching ---- */

static const char *skip_balanced(const step *brackets, const char *at, const char *end)
{
    if (at == end || *at != brackets->opening)
        return NULL;
    for (size_t depth = 1; ++at < end;) {
        depth = *at == brackets->closing ? depth - 1 : depth + (*at == brackets->opening);
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

static const char *follow(const step *next, search *s, const char *at);

/* Tries the rest of the pattern behind each possible run of bytes, the longest first. */
static const char *follow_longest(const step *run, search *s, const char *least, const char *limit)
{
    const char *at = least;
    while (at < limit && has_byte(&run->bytes, *at))
        at++;
    for (;; at--) {
        const char *end = run[1].action == ACCEPT ? at : follow(run + 1, s, at);
        if (end || at == least)
            return end;
    }
}

static const char *follow_shortest(const step *run, search *s, const char *at)
{
    for (;; at++) {
        const char *end = follow(run + 1, s, at);
        if (end || at == s->end || !has_byte(&run->bytes, *at))
            return end;
    }
}

/* Every match passes each step once, so a capture that a failed attempt has set is set again. */
static const char *follow(const step *next, search *s, const char *at)
{
    for (; at; next++) {
        switch ((action)next->action) {
        case ONE:
        case SOME:
            if (at == s->end || !has_byte(&next->bytes, *at++))
                return NULL;
            if (next->action == SOME)
                return follow_longest(next, s, at, s->end);
            break;
        case OPTIONAL:
            return follow_longest(next, s, at, at + (at < s->end));
        case MOST:
            return follow_longest(next, s, at, s->end);
        case FEWEST:
            return follow_shortest(next, s, at);
        case OPEN:
        case POSITION:
            s->captures[next->capture] = (capture){at, NULL};
            break;
        case CLOSE:
            s->captures[next->capture].end = at;
            break;
        case BALANCED:
            at = skip_balanced(next, at, s->end);
            break;
        case FRONTIER: /* a string of Lua's has a zero behind it */
            if (has_byte(&next->bytes, at == s->subject ? 0 : at[-1]) ||
                !has_byte(&next->bytes, *at))
                return NULL;
            break;
        case AT_END:
            return at == s->end ? at : NULL;
        case ACCEPT:
            return at;
        }
    }
    return NULL;
}

const char *search_from(const pattern *wanted, search *state, const char *start, bool is_anchored)
{
    state->capture_count = wanted->capture_count;
    for (;; start++) {
        while (wanted->first && !is_anchored && start < state->end &&
               !has_byte(wanted->first, *start))
            start++;
        const char *end = follow(wanted->steps, state, start);
        if (end || is_anchored || start == state->end) {
            state->start = start;
            return end;
        }
    }
}
