/* The methods of strings that take a pattern: match, search, replace and split. Without the
 * well-known symbols of those names, they run a regular expression directly, as ES5 has it. */
#include "js/builtins/regexp.h"

enum { FEW_ARGUMENTS = 12, DECIMAL = 10 };

static js_regexp *regexp_argument(js_vm *vm, const js_arguments *arguments)
{
    js_value pattern = js_argument(arguments, 0);
    if (js_as_regexp(pattern))
        return js_as_regexp(pattern);
    js_string *source = js_is_undefined(pattern) ? js_empty_string(vm) : js_to_string(vm, pattern);
    return js_regexp_new(vm, vm->intrinsics[JS_REGEXP_PROTOTYPE], source, 0);
}

/* Where a global search goes on. */
static uint32_t after(const js_match *match)
{
    return match->bounds[1] + (match->bounds[0] == match->bounds[1]);
}

static const js_match *search_within(js_vm *vm, const js_regexp *regexp, js_string *subject,
                                     uint32_t start)
{
    return start <= js_string_length(subject) ? js_regexp_search(vm, regexp, subject, start) : NULL;
}

static js_value string_match(js_vm *vm, const js_arguments *arguments)
{
    js_string *subject = js_this_string(vm, arguments);
    js_regexp *regexp = regexp_argument(vm, arguments);
    if (!(regexp->flags & REGEXP_GLOBAL))
        return js_match_array(vm, js_regexp_advance(vm, regexp, subject));
    js_regexp_set_last_index(vm, regexp, 0);
    const js_match *match = js_regexp_search(vm, regexp, subject, 0);
    if (!match)
        return JS_NULL;
    js_object *texts = js_array_new(vm);
    for (; match; match = search_within(vm, regexp, subject, after(match)))
        js_array_push(vm, texts, js_match_group(vm, match, 0));
    return js_object_value(texts);
}

static js_value string_search(js_vm *vm, const js_arguments *arguments)
{
    js_string *subject = js_this_string(vm, arguments);
    const js_match *match = js_regexp_search(vm, regexp_argument(vm, arguments), subject, 0);
    return js_int32(match ? (int32_t)match->bounds[0] : -1);
}

typedef struct replacement {
    js_string *subject;
    js_value function; /* or undefined, and then there is a template */
    js_string *template;
    bool has_dollar;
    js_builder text;
    uint32_t copied; /* how much of the subject is dealt with */
} replacement;

/* Appends what the `$` before `index` in the template stands for; returns where the rest begins. */
static uint32_t substitute(js_vm *vm, replacement *r, const js_match *match, uint32_t index)
{
    uint32_t length = js_string_length(r->template);
    uint32_t sign = index < length ? js_string_at(r->template, index) : 0;
    if (sign == '&' || sign == '`' || sign == '\'') {
        uint32_t start = sign == '`' ? 0 : match->bounds[sign == '\''];
        uint32_t end = sign == '\'' ? js_string_length(r->subject) : match->bounds[sign == '&'];
        js_append_substring(vm, &r->text, r->subject, start, end);
        return index + 1;
    }
    uint32_t group = sign - '0';
    uint32_t second =
        index + 1 < length ? (uint32_t)js_string_at(r->template, index + 1) - '0' : DECIMAL;
    bool has_two_digits =
        group < DECIMAL && second < DECIMAL && group * DECIMAL + second < match->group_count;
    if (has_two_digits)
        group = group * DECIMAL + second;
    if (sign - '0' >= DECIMAL || group == 0 || group >= match->group_count) {
        js_append_unit(vm, &r->text, '$');
        return index + (sign == '$');
    }
    const uint32_t *bounds = match->bounds + 2 * (size_t)group;
    if (bounds[1] != NO_INDEX)
        js_append_substring(vm, &r->text, r->subject, bounds[0], bounds[1]);
    return index + 1 + has_two_digits;
}

static void append_template(js_vm *vm, replacement *r, const js_match *match)
{
    for (uint32_t i = 0; i < js_string_length(r->template);) {
        uint16_t unit = js_string_at(r->template, i++);
        if (unit == '$')
            i = substitute(vm, r, match, i);
        else
            js_append_unit(vm, &r->text, unit);
    }
}

static js_string *call_replacer(js_vm *vm, const replacement *r, const js_match *match)
{
    uint32_t count = match->group_count + 2;
    js_value few[FEW_ARGUMENTS];
    js_value *values = count <= FEW_ARGUMENTS ? few : js_allocate_values(vm, count);
    for (uint32_t group = 0; group < match->group_count; group++)
        values[group] = js_match_group(vm, match, group);
    values[count - 2] = js_integer(match->bounds[0]);
    values[count - 1] = js_string_value(r->subject);
    return js_to_string(vm, js_call(vm, r->function, JS_UNDEFINED, values, count));
}

/* A function may overwrite the latest match. */
static void replace_match(js_vm *vm, replacement *r, const js_match *match)
{
    js_poll(vm);
    if (r->copied == 0 && match->bounds[0] > 0)
        js_builder_expect(vm, &r->text, r->subject);
    js_append_substring(vm, &r->text, r->subject, r->copied, match->bounds[0]);
    r->copied = match->bounds[1];
    if (!js_is_undefined(r->function))
        js_append_string(vm, &r->text, call_replacer(vm, r, match));
    else if (r->has_dollar)
        append_template(vm, r, match);
    else
        js_append_string(vm, &r->text, r->template);
}

/* These two say whether they found anything. */
static bool replace_regexp(js_vm *vm, replacement *r, js_regexp *regexp)
{
    if (!(regexp->flags & REGEXP_GLOBAL)) {
        const js_match *match = js_regexp_advance(vm, regexp, r->subject);
        if (match)
            replace_match(vm, r, match);
        return match != NULL;
    }
    js_regexp_set_last_index(vm, regexp, 0);
    const js_regexp as_given = *regexp; /* a function may compile it anew */
    uint32_t start = 0;
    for (const js_match *match; (match = search_within(vm, &as_given, r->subject, start));) {
        start = after(match);
        replace_match(vm, r, match);
    }
    return start > 0;
}

static bool replace_text(js_vm *vm, replacement *r, const js_string *part, bool replaces_all)
{
    uint32_t bounds[2];
    js_match match = {r->subject, bounds, 1};
    uint32_t start = 0;
    do {
        bounds[0] = span_find(js_span(r->subject), js_span(part), start);
        if (bounds[0] == NO_INDEX)
            break;
        bounds[1] = bounds[0] + js_string_length(part);
        start = after(&match);
        replace_match(vm, r, &match);
    } while (replaces_all && start <= js_string_length(r->subject));
    return start > 0;
}

/* The variant says whether it is `replaceAll`. */
static js_value string_replace(js_vm *vm, const js_arguments *arguments)
{
    replacement r = {.subject = js_this_string(vm, arguments),
                     .function = js_argument(arguments, 1)};
    js_regexp *regexp = js_as_regexp(js_argument(arguments, 0));
    if (regexp && arguments->variant && !(regexp->flags & REGEXP_GLOBAL))
        js_throw_type_error(vm, "replaceAll needs a regular expression with the flag g");
    js_string *part = regexp ? NULL : js_string_argument(vm, arguments, 0);
    if (!js_is_callable(r.function)) {
        r.template = js_to_string(vm, r.function);
        r.has_dollar = span_find(js_span(r.template), span_of_latin1("$", 1), 0) != NO_INDEX;
        r.function = JS_UNDEFINED;
    }
    if (!(regexp ? replace_regexp(vm, &r, regexp) : replace_text(vm, &r, part, arguments->variant)))
        return js_string_value(r.subject);
    if (r.text.length == 0) /* a tokenizer that eats its input gets a slice of it */
        return js_string_value(js_substring(vm, r.subject, r.copied, js_string_length(r.subject)));
    js_append_substring(vm, &r.text, r.subject, r.copied, js_string_length(r.subject));
    return js_string_value(js_builder_finish(vm, &r.text));
}

typedef struct splitting {
    js_string *subject;
    js_object *pieces;
    uint32_t limit;
} splitting;

static bool has_room(const splitting *s)
{
    return s->pieces->array_length < s->limit;
}

static void add_piece(js_vm *vm, const splitting *s, uint32_t start, uint32_t end)
{
    js_poll(vm);
    if (has_room(s))
        js_array_push(vm, s->pieces, js_string_value(js_substring(vm, s->subject, start, end)));
}

static void split_at_text(js_vm *vm, const splitting *s, const js_string *separator)
{
    uint32_t length = js_string_length(s->subject);
    if (js_string_length(separator) == 0) {
        for (uint32_t i = 0; i < MIN(length, s->limit); i++)
            add_piece(vm, s, i, i + 1);
        return;
    }
    uint32_t start = 0;
    for (uint32_t end; has_room(s) && (end = span_find(js_span(s->subject), js_span(separator),
                                                       start)) != NO_INDEX;) {
        add_piece(vm, s, start, end);
        start = end + js_string_length(separator);
    }
    add_piece(vm, s, start, length);
}

static void split_at_regexp(js_vm *vm, const splitting *s, const js_regexp *regexp)
{
    if (regexp->flags & REGEXP_STICKY)
        regexp = js_regexp_new(vm, NULL, regexp->source, regexp->flags ^ REGEXP_STICKY);
    uint32_t length = js_string_length(s->subject);
    if (length == 0 && js_regexp_search(vm, regexp, s->subject, 0))
        return;
    uint32_t start = 0;
    for (uint32_t from = 0; from < length && has_room(s);) {
        const js_match *match = js_regexp_search(vm, regexp, s->subject, from);
        if (!match || match->bounds[0] == length)
            break;
        if (match->bounds[1] == start) {
            from++;
            continue;
        }
        add_piece(vm, s, start, match->bounds[0]);
        for (uint32_t group = 1; group < match->group_count && has_room(s); group++)
            js_array_push(vm, s->pieces, js_match_group(vm, match, group));
        start = from = match->bounds[1];
    }
    add_piece(vm, s, start, length);
}

static js_value string_split(js_vm *vm, const js_arguments *arguments)
{
    splitting s = {js_this_string(vm, arguments), js_array_new(vm), UINT32_MAX};
    if (!js_is_undefined(js_argument(arguments, 1)))
        s.limit = js_to_uint32(vm, arguments->values[1]);
    js_value separator = js_argument(arguments, 0);
    if (js_as_regexp(separator))
        split_at_regexp(vm, &s, js_as_regexp(separator));
    else if (js_is_undefined(separator))
        add_piece(vm, &s, 0, js_string_length(s.subject));
    else
        split_at_text(vm, &s, js_to_string(vm, separator));
    return js_object_value(s.pieces);
}

static const js_native_entry methods[] = {
    METHOD("match", string_match, 1),
    VARIANT("replace", string_replace, 2, false),
    VARIANT("replaceAll", string_replace, 2, true),
    METHOD("search", string_search, 1),
    METHOD("split", string_split, 2),
};

void js_install_string_patterns(js_vm *vm)
{
    DEFINE_NATIVES(vm, vm->intrinsics[JS_STRING_PROTOTYPE], methods);
}
