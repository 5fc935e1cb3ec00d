/* Character classes, to sets.
 *
 * Under the flag `i` a set is given every case of its members, so matching needs no folding. That
 * is done before a class is inverted; with the flag `v`, to each operand too. */
#include "js/regexp/parser.h"

static const code_range digits[] = {{'0', '9'}};
static const code_range word_characters[] = {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
static const code_range line_terminators[] = {{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}};

static bool has_set_operations(const regexp_parser *p)
{
    return p->tree->flags & REGEXP_UNICODE_SETS;
}

static void invert(regexp_parser *p, character_set *set)
{
    set_invert(p->work, set, is_unicode(p) ? MAX_CODE_POINT : UINT16_MAX);
}

character_set regexp_dot(regexp_parser *p)
{
    character_set set = {0};
    if (!(flags_in_force(p) & REGEXP_DOT_ALL))
        set_add_ranges(p->work, &set, line_terminators, COUNT_OF(line_terminators));
    invert(p, &set);
    return set;
}

/* After `\p` or `\P`. Says whether it is a property of strings. */
static bool parse_property(regexp_parser *p, character_set *set, bool is_inverted)
{
    uint32_t end = span_find(p->pattern, span_of_latin1("}", 1), p->position);
    property_kind kind = NO_PROPERTY;
    if (accept(p, '{') && end != NO_INDEX) {
        kind = set_add_property(p->work, set, span_slice(p->pattern, p->position, end),
                                rule_in_force(p));
        p->position = end + 1;
    }
    if (kind == NO_PROPERTY)
        fail(p, "`\\p` needs the name of a Unicode property, in braces");
    if (kind == OF_STRINGS && (is_inverted || !has_set_operations(p)))
        fail(p, "a property of strings needs the flag v, and cannot be inverted");
    if (is_inverted && !has_set_operations(p))
        invert(p, set);
    set_add_cases(p->work, set, rule_in_force(p));
    if (is_inverted && has_set_operations(p))
        invert(p, set);
    return kind == OF_STRINGS;
}

bool regexp_parse_class_escape(regexp_parser *p, character_set *set, bool *may_hold_strings)
{
    *may_hold_strings = false;
    if (!is_one_of(peek(p, 0), is_unicode(p) ? "dDsSwWpP" : "dDsSwW"))
        return false;
    uint32_t letter = take(p);
    bool is_inverted = letter < 'a';
    if (is_one_of(letter, "pP")) {
        *may_hold_strings = parse_property(p, set, is_inverted);
        return true;
    }
    if (is_one_of(letter, "dD")) {
        set_add_ranges(p->work, set, digits, COUNT_OF(digits));
    } else if (is_one_of(letter, "sS")) {
        set_add_ranges(p->work, set, line_terminators, COUNT_OF(line_terminators));
        set_add_ranges(p->work, set, white_space_ranges, COUNT_OF(white_space_ranges));
    } else {
        set_add_ranges(p->work, set, word_characters, COUNT_OF(word_characters));
        if (rule_in_force(p) == CASE_BY_FOLDING)
            set_add_cases(p->work, set, CASE_BY_FOLDING);
    }
    if (is_inverted)
        invert(p, set);
    return true;
}

static void add_range(regexp_parser *p, character_set *set, uint32_t first, uint32_t last)
{
    if (first > last)
        fail(p, "a range in a character class is out of order");
    else
        set_add_range(p->work, set, first, last);
}

/* ---- Without the flag v ---- */

/* Returns a character, or NO_INDEX after adding a whole set such as `\d` to `escapes`. */
static uint32_t parse_class_atom(regexp_parser *p, character_set *escapes)
{
    if (!accept(p, '\\'))
        return regexp_take_character(p);
    character_set named = {0};
    if (!regexp_parse_class_escape(p, &named, &(bool){false}))
        return regexp_parse_character_escape(p, true);
    set_add_all(p->work, escapes, &named);
    return NO_INDEX;
}

static void parse_class_range(regexp_parser *p, character_set *set, character_set *escapes)
{
    uint32_t members[] = {parse_class_atom(p, escapes), NO_INDEX, NO_INDEX};
    if (peek(p, 0) == '-' && peek(p, 1) != ']' && peek(p, 1) != END_OF_PATTERN) {
        members[1] = take(p);
        members[2] = parse_class_atom(p, escapes);
        if (members[0] != NO_INDEX && members[2] != NO_INDEX) {
            add_range(p, set, members[0], members[2]);
            return;
        }
        if (is_unicode(p))
            fail(p, "a range in a character class needs a character at each end");
    }
    for (uint32_t i = 0; i < COUNT_OF(members); i++)
        if (members[i] != NO_INDEX)
            add_range(p, set, members[i], members[i]);
}

static character_set parse_plain_class(regexp_parser *p)
{
    character_set set = {0};
    character_set escapes = {0};
    bool is_inverted = accept(p, '^');
    while (peek(p, 0) != ']' && peek(p, 0) != END_OF_PATTERN)
        parse_class_range(p, &set, &escapes);
    if (!accept(p, ']'))
        fail(p, "a character class is not closed");
    set_add_cases(p->work, &set, rule_in_force(p));
    set_add_all(p->work, &set, &escapes);
    if (is_inverted)
        invert(p, &set);
    return set;
}

/* ---- With the flag v: classes nest, and are joined by union, `&&` or `--` ---- */

typedef enum set_operator { UNION, INTERSECTION = '&', SUBTRACTION = '-' } set_operator;

typedef struct operand {
    character_set set;
    bool may_hold_strings;
    bool is_range;
} operand;

typedef struct open_class {
    operand result;
    uint32_t operand_count;
    set_operator joiner;
    bool is_inverted;
} open_class;

static uint32_t parse_set_character(regexp_parser *p)
{
    if (accept(p, '\\'))
        return regexp_parse_character_escape(p, true);
    if (peek(p, 0) == END_OF_PATTERN)
        fail(p, "a character class is not closed");
    if (is_one_of(peek(p, 0), "()[]{}/-|") ||
        (peek(p, 0) == peek(p, 1) && is_one_of(peek(p, 0), "&!#$%*+,.:;<=>?@^`~")))
        fail(p, "with the flag v, this sign in a character class needs a backslash");
    return p->error ? 0 : regexp_take_character(p);
}

/* After `\q{`. */
static void parse_strings(regexp_parser *p, operand *result)
{
    index_vector string = {0};
    do {
        string.count = 0;
        while (!p->error && !is_one_of(peek(p, 0), "|}"))
            vector_push(p->work->memory, &string, parse_set_character(p));
        result->may_hold_strings |= string.count != 1;
        set_add_string(p->work, &result->set, string.items, string.count, rule_in_force(p));
    } while (take(p) == '|');
}

static operand parse_operand(regexp_parser *p)
{
    operand result = {0};
    uint32_t start = p->position;
    bool is_escape = accept(p, '\\');
    if (is_escape && regexp_parse_class_escape(p, &result.set, &result.may_hold_strings))
        return result;
    if (is_escape && accept(p, 'q') && accept(p, '{')) {
        parse_strings(p, &result);
    } else {
        p->position = start;
        uint32_t first = parse_set_character(p);
        result.is_range = peek(p, 1) != '-' && accept(p, '-');
        add_range(p, &result.set, first, result.is_range ? parse_set_character(p) : first);
    }
    set_add_cases(p->work, &result.set, rule_in_force(p));
    return result;
}

/* Reads what stands before an operand. */
static void parse_joiner(regexp_parser *p, open_class *class)
{
    if (class->operand_count == 0)
        return;
    set_operator joiner = UNION;
    if (peek(p, 0) == peek(p, 1) && is_one_of(peek(p, 0), "&-")) {
        take(p);
        joiner = (set_operator)take(p);
    }
    if ((class->operand_count > 1 && joiner != class->joiner) ||
        (joiner == INTERSECTION && peek(p, 0) == '&'))
        fail(p, "a character class cannot mix `&&`, `--` and union without brackets");
    class->joiner = joiner;
}

static void join(regexp_parser *p, open_class *class, operand next)
{
    operand *result = &class->result;
    if (class->operand_count++ == 0) {
        *result = next;
        return;
    }
    if (class->joiner == UNION) {
        set_add_all(p->work, &result->set, &next.set);
        result->may_hold_strings |= next.may_hold_strings;
        return;
    }
    if (result->is_range || next.is_range)
        fail(p, "a range beside `&&` or `--` needs brackets");
    if (class->joiner == INTERSECTION)
        result->may_hold_strings &= next.may_hold_strings;
    (class->joiner == INTERSECTION ? set_intersect : set_subtract)(p->work, &result->set,
                                                                   &next.set);
}

static operand close_class(regexp_parser *p, open_class class)
{
    if (class.is_inverted && class.result.may_hold_strings)
        fail(p, "a character class that may hold strings cannot be inverted");
    if (class.is_inverted)
        invert(p, &class.result.set);
    class.result.is_range = false;
    return class.result;
}

static character_set parse_nested_classes(regexp_parser *p)
{
    VECTOR(open_class) open = {0};
    vector_push(p->work->memory, &open, (open_class){.is_inverted = accept(p, '^')});
    while (!p->error) {
        if (accept(p, ']')) {
            operand closed = close_class(p, vector_pop(&open));
            if (open.count == 0)
                return closed.set;
            join(p, &vector_last(&open), closed);
            continue;
        }
        parse_joiner(p, &vector_last(&open));
        if (accept(p, '['))
            vector_push(p->work->memory, &open, (open_class){.is_inverted = accept(p, '^')});
        else
            join(p, &vector_last(&open), parse_operand(p));
    }
    return (character_set){0};
}

character_set regexp_parse_class(regexp_parser *p)
{
    return has_set_operations(p) ? parse_nested_classes(p) : parse_plain_class(p);
}
