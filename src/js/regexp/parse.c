/* Patterns to trees. Open groups wait on a stack of our own. */
#include "js/regexp/parser.h"
#include "js/text/number.h"

enum { MAX_PATTERN_LENGTH = 1 << 18, MAX_HELD_BYTES = 1 << 28, BYTES_PER_NODE = 256 };

static bool is_backward(const regexp_parser *p)
{
    return vector_last(&p->open).is_backward;
}

/* ---- Nodes ---- */

static uint32_t add_node(regexp_parser *p, regexp_node_kind kind, uint32_t value,
                         uint32_t last_child)
{
    regexp_spend(p->work, BYTES_PER_NODE);
    if (p->work->held > MAX_HELD_BYTES)
        fail(p, "the pattern's classes are too large");
    regexp_node node = {
        kind, value, last_child, NO_INDEX, .rule = rule_in_force(p), .is_backward = is_backward(p)};
    vector_push(p->work->memory, &p->tree->nodes, node);
    return p->tree->nodes.count - 1;
}

static uint32_t add_leaf(regexp_parser *p, regexp_node_kind kind, uint32_t value)
{
    return add_node(p, kind, value, NO_INDEX);
}

static void append(regexp_parser *p, uint32_t *last, uint32_t node)
{
    p->tree->nodes.items[node].previous = *last;
    *last = node;
}

/* A lone child stands for itself. In a lookbehind, a sequence is matched from its end. */
static uint32_t add_parent(regexp_parser *p, regexp_node_kind kind, uint32_t last_child)
{
    if (last_child != NO_INDEX && p->tree->nodes.items[last_child].previous == NO_INDEX)
        return last_child;
    if (kind != NODE_SEQUENCE || !is_backward(p))
        return add_node(p, kind, 0, last_child);
    uint32_t reversed = NO_INDEX;
    while (last_child != NO_INDEX) {
        uint32_t child = last_child;
        last_child = p->tree->nodes.items[child].previous;
        append(p, &reversed, child);
    }
    return add_node(p, kind, 0, reversed);
}

/* Returns the index of a class of the set's characters. */
static uint32_t make_class(regexp_parser *p, character_set *set)
{
    set_tidy(set);
    regexp_tree *tree = p->tree;
    regexp_class class = {.first_range = tree->ranges.count, .range_count = set->ranges.count};
    for (uint32_t i = 0; i < set->ranges.count; i++) {
        code_range range = set->ranges.items[i];
        for (uint32_t unit = range.first; unit <= MIN(range.last, (uint32_t)MAX_LATIN1); unit++)
            filter_add(&class.filter, unit);
        if (range.last > MAX_LATIN1)
            filter_add(&class.filter, AHEAD_WIDE);
        class.reads_pairs |= is_unicode(p) && range.last >= FIRST_LEAD_SURROGATE &&
                             (range.first < FIRST_LEAD_SURROGATE || is_surrogate(range.first) ||
                              range.last >= FIRST_SUPPLEMENTARY);
    }
    regexp_spend(p->work, 2 * sizeof(code_range) * set->ranges.count);
    vector_append(p->work->memory, &tree->ranges, set->ranges.items, set->ranges.count);
    vector_push(p->work->memory, &tree->classes, class);
    return tree->classes.count - 1;
}

static uint32_t class_of_character(regexp_parser *p, uint32_t character, case_rule rule)
{
    character_set set = {0};
    set_add_range(p->work, &set, character, character);
    set_add_cases(p->work, &set, rule);
    return make_class(p, &set);
}

/* A unit's node takes either case of an ASCII letter, and reads forwards. */
static uint32_t add_character(regexp_parser *p, uint32_t character)
{
    case_rule rule = rule_in_force(p);
    uint32_t other = next_in_orbit(character, rule);
    bool has_simple_case = other == character || ((character | other) <= MAX_ASCII &&
                                                  next_in_orbit(other, rule) == character);
    bool is_whole_unit = !is_unicode(p) || (character <= UINT16_MAX && !is_surrogate(character));
    if (has_simple_case && is_whole_unit && !is_backward(p))
        return add_leaf(p, NODE_UNIT, character);
    return add_leaf(p, NODE_CLASS, class_of_character(p, character, rule));
}

static uint32_t add_string(regexp_parser *p, code_string string)
{
    uint32_t last = NO_INDEX;
    for (uint32_t i = 0; i < string.length; i++)
        append(p, &last, add_character(p, string.characters[i]));
    return add_parent(p, NODE_SEQUENCE, last);
}

/* The strings of a set are tried from the longest down, after one look at whether any can begin. */
static uint32_t add_strings(regexp_parser *p, const code_string *strings, uint32_t count)
{
    character_set starts = {0};
    uint32_t alternatives = NO_INDEX;
    for (uint32_t i = 0; i < count && !p->error; i++) {
        uint32_t start = strings[i].characters[is_backward(p) ? strings[i].length - 1 : 0];
        set_add_range(p->work, &starts, start, start);
        append(p, &alternatives, add_string(p, strings[i]));
    }
    set_add_cases(p->work, &starts, rule_in_force(p));
    uint32_t look = add_node(p, NODE_LOOK, 0, add_leaf(p, NODE_CLASS, make_class(p, &starts)));
    uint32_t choice = add_parent(p, NODE_ALTERNATION, alternatives);
    append(p, &look, choice);
    return add_node(p, NODE_SEQUENCE, 0, choice);
}

static uint32_t add_set(regexp_parser *p, character_set set)
{
    uint32_t class = make_class(p, &set);
    bool has_empty = set.strings.count > 0 && vector_last(&set.strings).length == 0;
    uint32_t last = NO_INDEX;
    if (set.strings.count > has_empty)
        append(p, &last, add_strings(p, set.strings.items, set.strings.count - has_empty));
    append(p, &last, add_leaf(p, NODE_CLASS, class));
    if (has_empty)
        append(p, &last, add_leaf(p, NODE_SEQUENCE, 0));
    return add_parent(p, NODE_ALTERNATION, last);
}

/* Groups of one name exclude each other, and a reference to one that is not set matches nothing. So
 * a reference by name is one to each of them in turn. */
static uint32_t add_references(regexp_parser *p, uint32_t group, uint32_t name)
{
    uint32_t last = NO_INDEX;
    if (name == NO_INDEX)
        append(p, &last, add_leaf(p, NODE_REFERENCE, group));
    for (; name != NO_INDEX && !p->error; name = p->first_pass->tree->names.items[name].namesake)
        append(p, &last, add_leaf(p, NODE_REFERENCE, p->first_pass->tree->names.items[name].group));
    if (is_unicode(p))
        append(p, &last, add_leaf(p, NODE_ASSERTION, RE_BETWEEN_CHARACTERS));
    return last == NO_INDEX || p->tree->nodes.items[last].previous != NO_INDEX
               ? add_node(p, NODE_SEQUENCE, 0, last)
               : last;
}

/* ---- Terms ---- */

static bool parse_count(regexp_parser *p, uint32_t *count)
{
    double value = 0;
    text_span rest = span_slice(p->pattern, p->position, p->pattern.length);
    uint32_t length = number_scan_integer(rest, 10, &value);
    p->position += length;
    *count = value < REGEXP_UNBOUNDED ? (uint32_t)value : REGEXP_UNBOUNDED;
    return length > 0;
}

/* After `\k`. */
static uint32_t parse_named_reference(regexp_parser *p)
{
    p->has_references = true;
    if (!accept(p, '<'))
        fail(p, "`\\k` needs the name of a group, in angle brackets");
    text_span name = regexp_parse_name(p);
    uint32_t found = NO_INDEX;
    if (p->first_pass) {
        found = string_map_get(&p->first_pass->names, (const char *)name.wide, 2 * name.length);
        if (found == NO_INDEX)
            fail(p, "a reference names no group");
    }
    return add_references(p, 0, found);
}

static uint32_t parse_escape(regexp_parser *p)
{
    character_set set = {0};
    if (regexp_parse_class_escape(p, &set, &(bool){false}))
        return add_set(p, set);
    if ((is_unicode(p) || (p->first_pass && p->first_pass->names.count > 0)) && accept(p, 'k'))
        return parse_named_reference(p);
    uint32_t start = p->position;
    uint32_t group;
    if (peek(p, 0) != '0' && parse_count(p, &group)) {
        p->has_references |= group >= p->tree->group_count;
        if (!p->first_pass || group < p->first_pass->tree->group_count)
            return add_references(p, group, NO_INDEX);
        p->position = start;
        if (is_unicode(p))
            fail(p, "a reference names no group");
    }
    return add_character(p, regexp_parse_character_escape(p, false));
}

/* Takes nothing if there is no quantifier: a brace may stand for itself. */
static bool parse_quantifier(regexp_parser *p, uint32_t *min, uint32_t *max)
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

static uint32_t parse_atom(regexp_parser *p)
{
    uint32_t min;
    uint32_t max;
    if (parse_quantifier(p, &min, &max))
        fail(p, "there is nothing to repeat");
    if (is_unicode(p) && is_one_of(peek(p, 0), "{}]"))
        fail(p, "with the flag u or v, a lone bracket needs a backslash");
    if (accept(p, '['))
        return add_set(p, regexp_parse_class(p));
    if (accept(p, '\\'))
        return parse_escape(p);
    if (accept(p, '.'))
        return add_set(p, regexp_dot(p));
    return add_character(p, p->error ? 0 : regexp_take_character(p));
}

/* A run reads forwards, and counts units. */
static bool can_be_run(const regexp_parser *p, const regexp_node *atom, uint32_t min, uint32_t max)
{
    if (atom->kind != NODE_CLASS || atom->is_backward)
        return atom->kind == NODE_UNIT;
    return !p->tree->classes.items[atom->value].reads_pairs ||
           (min <= 1 && max == REGEXP_UNBOUNDED);
}

/* Wraps `atom` in its quantifier, if one follows. */
static uint32_t parse_repeat(regexp_parser *p, uint32_t atom, uint32_t first_group)
{
    uint32_t min;
    uint32_t max;
    if (!parse_quantifier(p, &min, &max))
        return atom;
    if (min > max)
        fail(p, "the numbers of a quantifier are out of order");

    regexp_node *node = &p->tree->nodes.items[atom];
    if (can_be_run(p, node, min, max)) {
        if (node->kind == NODE_UNIT)
            node->value = class_of_character(p, node->value, node->rule);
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

static uint32_t parse_term(regexp_parser *p)
{
    bool by_line = flags_in_force(p) & REGEXP_MULTILINE;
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

/* ---- Groups ---- */

static uint32_t flag_of(uint32_t letter)
{
    static const char letters[] = REGEXP_FLAG_LETTERS;
    return is_one_of(letter, letters) ? UINT32_C(1) << (strchr(letters, (int)letter) - letters) : 0;
}

/* Between `(?` and `:`, as in `(?i-m:`. Returns the flags that result. */
static uint32_t parse_modifiers(regexp_parser *p)
{
    uint32_t flags = flags_in_force(p);
    uint32_t named = 0;
    bool removes = false;
    while (is_one_of(peek(p, 0), removes ? "ims" : "ims-")) {
        uint32_t flag = flag_of(take(p));
        if (named & flag)
            fail(p, "a modifier is given twice");
        named |= flag;
        removes |= !flag;
        flags = removes ? flags & ~flag : flags | flag;
    }
    if (!accept(p, ':') || (removes && !named))
        fail(p, "a group is of no known kind");
    return flags;
}

/* Whether one match could go through an earlier group and through this place. */
static bool may_precede(const regexp_parser *p, uint32_t group)
{
    uint32_t low = 0;
    for (uint32_t high = p->open.count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(p->open.items[middle].first_inner_group <= group ? &low : &high) = middle;
    }
    return group >= p->open.items[low].first_group_of_alternative;
}

static void name_next_group(regexp_parser *p)
{
    text_span name = regexp_parse_name(p);
    uint32_t *last =
        string_map_at(p->work->memory, &p->names, (const char *)name.wide, 2 * name.length);
    if (*last != NO_INDEX && may_precede(p, p->tree->names.items[*last].group))
        fail(p, "two groups have the same name");
    vector_push(p->work->memory, &p->tree->names, (group_name){name, p->tree->group_count, *last});
    *last = p->tree->names.count - 1;
}

static void push_group(regexp_parser *p, open_group group)
{
    group.first_group = p->tree->group_count;
    p->tree->group_count += group.kind == NODE_GROUP;
    group.first_inner_group = group.first_group_of_alternative = p->tree->group_count;
    group.last_alternative = group.last_term = NO_INDEX;
    vector_push(p->work->memory, &p->open, group);
}

/* After its `(`. */
static void begin_group(regexp_parser *p)
{
    open_group group = {NODE_GROUP, .flags = flags_in_force(p), .is_backward = is_backward(p)};
    if (accept(p, '?')) {
        bool has_angle = accept(p, '<');
        if (is_one_of(peek(p, 0), "=!")) {
            group.kind = take(p) == '=' ? NODE_LOOK : NODE_NEGATIVE_LOOK;
            group.is_backward = group.is_lookbehind = has_angle;
        } else if (has_angle) {
            name_next_group(p);
        } else {
            group.kind = NODE_SEQUENCE;
            group.flags = parse_modifiers(p);
        }
    }
    push_group(p, group);
}

static void end_alternative(regexp_parser *p)
{
    open_group *group = &vector_last(&p->open);
    append(p, &group->last_alternative, add_parent(p, NODE_SEQUENCE, group->last_term));
    group->last_term = NO_INDEX;
    group->first_group_of_alternative = p->tree->group_count;
}

static uint32_t end_alternatives(regexp_parser *p)
{
    end_alternative(p);
    return add_parent(p, NODE_ALTERNATION, vector_last(&p->open).last_alternative);
}

static uint32_t end_group(regexp_parser *p)
{
    uint32_t node = end_alternatives(p);
    open_group group = vector_pop(&p->open);
    if (group.kind != NODE_SEQUENCE)
        node = add_node(p, group.kind, group.first_group, node);
    bool looks = group.kind == NODE_LOOK || group.kind == NODE_NEGATIVE_LOOK;
    if (looks && (group.is_lookbehind || is_unicode(p)))
        return node;
    return parse_repeat(p, node, group.first_group);
}

static void parse_pattern(regexp_parser *p)
{
    push_group(p, (open_group){NODE_SEQUENCE, .flags = p->tree->flags});
    uint32_t start = is_unicode(p) ? add_leaf(p, NODE_ASSERTION, RE_BETWEEN_CHARACTERS) : NO_INDEX;
    while (p->position < p->pattern.length) {
        if (accept(p, '|')) {
            end_alternative(p);
        } else if (accept(p, '(')) {
            begin_group(p);
        } else if (peek(p, 0) == ')' && p->open.count == 1) {
            fail(p, "a ')' closes no group");
        } else {
            uint32_t term = accept(p, ')') ? end_group(p) : parse_term(p);
            append(p, &vector_last(&p->open).last_term, term);
        }
    }
    if (p->open.count > 1)
        fail(p, "a group is not closed");
    append(p, &start, end_alternatives(p));
    add_parent(p, NODE_SEQUENCE, start);
}

const char *regexp_parse(regexp_work *work, text_span pattern, uint32_t flags, regexp_tree *tree)
{
    if (pattern.length > MAX_PATTERN_LENGTH)
        return "the pattern is longer than 262,144 characters";
    regexp_tree first_tree = {.group_count = 1, .flags = flags};
    regexp_parser first = {work, &first_tree, .pattern = pattern};
    parse_pattern(&first);
    *tree = first_tree;
    if (first.error || !first.has_references)
        return first.error;
    *tree = (regexp_tree){.group_count = 1, .flags = flags};
    regexp_parser second = {work, tree, pattern, .first_pass = &first};
    parse_pattern(&second);
    return second.error;
}

const char *regexp_parse_flags(text_span text, uint32_t *flags)
{
    *flags = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        uint32_t flag = flag_of(span_at(text, i));
        if (!flag)
            return "a flag is unknown";
        if (*flags & flag)
            return "a flag is given twice";
        *flags |= flag;
    }
    bool has_both = (*flags & REGEXP_BY_CODE_POINT) == REGEXP_BY_CODE_POINT;
    return has_both ? "the flags u and v exclude each other" : NULL;
}

const char *regexp_check(arena *memory, text_span pattern, text_span flags)
{
    uint32_t bits;
    regexp_tree tree;
    const char *error = regexp_parse_flags(flags, &bits);
    return error ? error : regexp_parse(&(regexp_work){.memory = memory}, pattern, bits, &tree);
}
