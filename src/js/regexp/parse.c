/* Patterns to trees, by the grammar of Annex B. Open groups wait on a stack of our own. */
#include "js/regexp/tree.h"
#include "js/text/number.h"

enum { MAX_PATTERN_LENGTH = 1 << 18, END_OF_PATTERN = UINT16_MAX + 1 };

typedef struct open_group {
    regexp_node_kind kind; /* NODE_SEQUENCE if it only brackets */
    uint32_t first_group;  /* its own number, if it captures */
    uint32_t last_alternative;
    uint32_t last_term;
} open_group;

typedef struct parser {
    arena *memory;
    regexp_tree *tree;
    text_span pattern;
    uint32_t position;
    uint32_t total_groups;
    VECTOR(open_group) open;
    const char *error;
} parser;

static uint32_t peek(const parser *p, uint32_t distance)
{
    uint32_t index = p->position + distance;
    return index < p->pattern.length ? span_at(p->pattern, index) : END_OF_PATTERN;
}

static uint32_t take(parser *p)
{
    uint32_t unit = peek(p, 0);
    p->position += unit != END_OF_PATTERN;
    return unit;
}

static bool accept(parser *p, uint32_t unit)
{
    bool is_there = peek(p, 0) == unit;
    p->position += is_there;
    return is_there;
}

/* The first error stands, and the parser then sees the end of the pattern. */
static void fail(parser *p, const char *message)
{
    if (!p->error)
        p->error = message;
    p->position = p->pattern.length;
}

static bool is_one_of(uint32_t unit, const char *characters)
{
    return unit != 0 && unit <= MAX_ASCII && strchr(characters, (int)unit);
}

static uint32_t add_node(parser *p, regexp_node_kind kind, uint32_t value, uint32_t last_child)
{
    regexp_node node = {
        .kind = kind, .value = value, .last_child = last_child, .previous = NO_INDEX};
    vector_push(p->memory, &p->tree->nodes, node);
    return p->tree->nodes.count - 1;
}

static uint32_t add_leaf(parser *p, regexp_node_kind kind, uint32_t value)
{
    return add_node(p, kind, value, NO_INDEX);
}

/* A lone child stands for itself. */
static uint32_t add_parent(parser *p, regexp_node_kind kind, uint32_t last_child)
{
    if (last_child != NO_INDEX && p->tree->nodes.items[last_child].previous == NO_INDEX)
        return last_child;
    return add_node(p, kind, 0, last_child);
}

static void append(parser *p, uint32_t *last, uint32_t node)
{
    p->tree->nodes.items[node].previous = *last;
    *last = node;
}

/* Whether `\3` is a reference depends on groups that may come later. */
static uint32_t count_groups(text_span pattern)
{
    uint32_t count = 1;
    bool in_class = false;
    for (uint32_t i = 0; i < pattern.length; i++) {
        uint16_t unit = span_at(pattern, i);
        if (unit == '\\')
            i++;
        else if (unit == '[' || unit == ']')
            in_class = unit == '[';
        else if (unit == '(' && !in_class)
            count += i + 1 == pattern.length || span_at(pattern, i + 1) != '?';
    }
    return count;
}

static bool parse_count(parser *p, uint32_t *count)
{
    double value = 0;
    text_span rest = span_slice(p->pattern, p->position, p->pattern.length);
    uint32_t length = number_scan_integer(rest, 10, &value);
    p->position += length;
    *count = value < REGEXP_UNBOUNDED ? (uint32_t)value : REGEXP_UNBOUNDED;
    return length > 0;
}

static uint16_t parse_octal(parser *p, uint32_t value)
{
    for (uint32_t more = value < 4 ? 2 : 1; more > 0 && digit_value(peek(p, 0)) < 8; more--)
        value = value * 8 + digit_value(take(p));
    return (uint16_t)value;
}

/* The unit that an escape stands for; the backslash has been taken. */
static uint16_t parse_unit_escape(parser *p, bool in_class)
{
    static const char letters[] = "btnvfr"; /* of the controls from '\b' on */
    uint32_t unit = take(p);
    if (unit == END_OF_PATTERN)
        fail(p, "a backslash ends the pattern");
    if (is_one_of(unit, letters))
        return (uint16_t)('\b' + (strchr(letters, (int)unit) - letters));
    if (digit_value(unit) < 8)
        return parse_octal(p, digit_value(unit));
    if (unit == 'c') {
        uint32_t digit = digit_value(peek(p, 0));
        if (in_class ? digit != NOT_A_DIGIT || peek(p, 0) == '_'
                     : digit >= 10 && digit != NOT_A_DIGIT)
            return take(p) % 32;
        p->position--;
        return '\\';
    }
    if (unit == 'x' || unit == 'u') {
        uint32_t length = unit == 'x' ? 2 : 4;
        uint32_t value = number_scan_hex(p->pattern, p->position, length);
        if (value != NO_INDEX) {
            p->position += length;
            return (uint16_t)value;
        }
    }
    return (uint16_t)unit;
}

/* Returns a unit, or NO_INDEX after adding a whole set such as `\d`. */
static uint32_t parse_class_atom(parser *p)
{
    if (!accept(p, '\\'))
        return take(p);
    if (!is_one_of(peek(p, 0), "dDsSwW"))
        return parse_unit_escape(p, true);
    class_add_escape(p->memory, p->tree, take(p));
    return NO_INDEX;
}

static void add_member(parser *p, uint32_t unit)
{
    if (unit != NO_INDEX)
        class_add_range(p->memory, p->tree, (uint16_t)unit, (uint16_t)unit);
}

static void parse_class_range(parser *p)
{
    uint32_t first = parse_class_atom(p);
    if (peek(p, 0) != '-' || peek(p, 1) == ']' || peek(p, 1) == END_OF_PATTERN) {
        add_member(p, first);
        return;
    }
    take(p);
    uint32_t last = parse_class_atom(p);
    if (first == NO_INDEX || last == NO_INDEX) {
        add_member(p, first);
        add_member(p, '-');
        add_member(p, last);
    } else if (first > last) {
        fail(p, "a range in a character class is out of order");
    } else {
        class_add_range(p->memory, p->tree, (uint16_t)first, (uint16_t)last);
    }
}

static uint32_t add_class(parser *p, uint32_t first_range, bool is_inverted)
{
    return add_leaf(p, NODE_CLASS, class_finish(p->memory, p->tree, first_range, is_inverted));
}

static uint32_t parse_class(parser *p)
{
    uint32_t first_range = p->tree->ranges.count;
    bool is_inverted = accept(p, '^');
    while (peek(p, 0) != ']' && peek(p, 0) != END_OF_PATTERN)
        parse_class_range(p);
    if (!accept(p, ']'))
        fail(p, "a character class is not closed");
    return add_class(p, first_range, is_inverted);
}

static uint32_t class_of_unit(parser *p, uint32_t unit)
{
    uint32_t first_range = p->tree->ranges.count;
    add_member(p, unit);
    return class_finish(p->memory, p->tree, first_range, false);
}

static uint32_t add_unit(parser *p, uint32_t unit)
{
    if (unit > MAX_ASCII && p->tree->flags & REGEXP_IGNORE_CASE)
        return add_leaf(p, NODE_CLASS, class_of_unit(p, unit));
    return add_leaf(p, NODE_UNIT, unit);
}

static uint32_t parse_escape(parser *p)
{
    if (is_one_of(peek(p, 0), "dDsSwW")) {
        uint32_t first_range = p->tree->ranges.count;
        class_add_escape(p->memory, p->tree, take(p));
        return add_class(p, first_range, false);
    }
    uint32_t start = p->position;
    uint32_t group;
    if (peek(p, 0) != '0' && parse_count(p, &group) && group < p->total_groups)
        return add_leaf(p, NODE_REFERENCE, group);
    p->position = start;
    return add_unit(p, parse_unit_escape(p, false));
}

/* Takes nothing if there is no quantifier: a brace may stand for itself. */
static bool parse_quantifier(parser *p, uint32_t *min, uint32_t *max)
{
    uint32_t start = p->position;
    uint32_t unit = take(p);
    if (unit == '*' || unit == '+' || unit == '?') {
        *min = unit == '+';
        *max = unit == '?' ? 1 : REGEXP_UNBOUNDED;
        return true;
    }
    if (unit == '{' && parse_count(p, min)) {
        *max = *min;
        if (accept(p, ',') && !parse_count(p, max))
            *max = REGEXP_UNBOUNDED;
        if (accept(p, '}'))
            return true;
    }
    p->position = start;
    return false;
}

static uint32_t parse_atom(parser *p)
{
    uint32_t min;
    uint32_t max;
    if (parse_quantifier(p, &min, &max))
        fail(p, "there is nothing to repeat");
    uint32_t unit = take(p);
    if (unit == '[')
        return parse_class(p);
    if (unit == '\\')
        return parse_escape(p);
    if (unit != '.')
        return add_unit(p, unit);
    uint32_t first_range = p->tree->ranges.count;
    if (!(p->tree->flags & REGEXP_DOT_ALL))
        class_add_escape(p->memory, p->tree, '.');
    return add_class(p, first_range, true);
}

/* Wraps `atom` in its quantifier, if one follows. */
static uint32_t parse_repeat(parser *p, uint32_t atom, uint32_t first_group)
{
    uint32_t min;
    uint32_t max;
    if (!parse_quantifier(p, &min, &max))
        return atom;
    if (min > max)
        fail(p, "the numbers of a quantifier are out of order");

    regexp_node *node = &p->tree->nodes.items[atom];
    if (node->kind == NODE_UNIT || node->kind == NODE_CLASS) {
        node->value = node->kind == NODE_UNIT ? class_of_unit(p, node->value) : node->value;
        node->kind = NODE_RUN;
    } else {
        atom = add_node(p, NODE_REPEAT, 0, atom);
        node = &p->tree->nodes.items[atom];
    }
    node->is_lazy = accept(p, '?');
    node->min = min;
    node->max = max;
    node->first_group = first_group;
    node->end_group = p->tree->group_count;
    return atom;
}

static uint32_t parse_term(parser *p)
{
    bool by_line = p->tree->flags & REGEXP_MULTILINE;
    if (accept(p, '^'))
        return add_leaf(p, NODE_ASSERTION, by_line ? RE_LINE_START : RE_TEXT_START);
    if (accept(p, '$'))
        return add_leaf(p, NODE_ASSERTION, by_line ? RE_LINE_END : RE_TEXT_END);
    if (peek(p, 0) == '\\' && is_one_of(peek(p, 1), "bB")) {
        take(p);
        return add_leaf(p, NODE_ASSERTION, take(p) == 'b' ? RE_BOUNDARY : RE_NOT_BOUNDARY);
    }
    return parse_repeat(p, parse_atom(p), p->tree->group_count);
}

static regexp_node_kind parse_group_kind(parser *p)
{
    if (!accept(p, '?'))
        return NODE_GROUP;
    if (accept(p, '='))
        return NODE_LOOKAHEAD;
    if (accept(p, '!'))
        return NODE_NEGATIVE_LOOKAHEAD;
    if (accept(p, '<'))
        fail(p, is_one_of(peek(p, 0), "=!") ? "lookbehind is not supported yet"
                                            : "named groups are not supported yet");
    else if (!accept(p, ':'))
        fail(p, "a group is of no known kind");
    return NODE_SEQUENCE;
}

static void begin_group(parser *p, regexp_node_kind kind)
{
    vector_push(p->memory, &p->open, (open_group){kind, p->tree->group_count, NO_INDEX, NO_INDEX});
    p->tree->group_count += kind == NODE_GROUP;
}

static void end_alternative(parser *p)
{
    open_group *group = &vector_last(&p->open);
    append(p, &group->last_alternative, add_parent(p, NODE_SEQUENCE, group->last_term));
    group->last_term = NO_INDEX;
}

static uint32_t end_group(parser *p)
{
    end_alternative(p);
    open_group group = vector_pop(&p->open);
    uint32_t node = add_parent(p, NODE_ALTERNATION, group.last_alternative);
    if (group.kind != NODE_SEQUENCE)
        node = add_node(p, group.kind, group.first_group, node);
    return parse_repeat(p, node, group.first_group);
}

const char *regexp_parse(arena *memory, text_span pattern, uint32_t flags, regexp_tree *tree)
{
    if (pattern.length > MAX_PATTERN_LENGTH)
        return "the pattern is longer than 262,144 characters";
    parser p = {memory, tree, pattern, .total_groups = count_groups(pattern)};
    *tree = (regexp_tree){.group_count = 1, .flags = flags};
    begin_group(&p, NODE_SEQUENCE);
    while (p.position < pattern.length) {
        if (accept(&p, '|')) {
            end_alternative(&p);
        } else if (accept(&p, '(')) {
            begin_group(&p, parse_group_kind(&p));
        } else if (peek(&p, 0) == ')' && p.open.count == 1) {
            fail(&p, "a ')' closes no group");
        } else {
            uint32_t term = accept(&p, ')') ? end_group(&p) : parse_term(&p);
            append(&p, &vector_last(&p.open).last_term, term);
        }
    }
    if (p.open.count > 1)
        fail(&p, "a group is not closed");
    end_group(&p);
    return p.error;
}

const char *regexp_parse_flags(text_span text, uint32_t *flags)
{
    static const char letters[] = REGEXP_FLAG_LETTERS;
    *flags = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        uint16_t unit = span_at(text, i);
        if (is_one_of(unit, "duv"))
            return "the flags d, u and v are not supported yet";
        if (!is_one_of(unit, letters))
            return "a flag is unknown";
        uint32_t flag = UINT32_C(1) << (strchr(letters, unit) - letters);
        if (*flags & flag)
            return "a flag is given twice";
        *flags |= flag;
    }
    return NULL;
}

const char *regexp_check(arena *memory, text_span pattern, text_span flags)
{
    uint32_t bits;
    regexp_tree tree;
    const char *error = regexp_parse_flags(flags, &bits);
    return error ? error : regexp_parse(memory, pattern, 0, &tree);
}
