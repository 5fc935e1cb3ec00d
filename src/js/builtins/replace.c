/* Replacing what a text or a regular expression matches. */
#include "js/builtins/array_like.h"
#include "js/builtins/regexp.h"

enum { FEW_ARGUMENTS = 12, DECIMAL = 10 };

typedef struct replacement {
    js_string *subject;
    js_value function; /* or undefined, and then there is a template */
    js_string *template;
    bool has_dollar;
    js_builder text;
    uint32_t copied; /* how much of the subject is dealt with */
    bool has_found;
} replacement;

/* A match of our own, or else what a script's `exec` has called one. */
typedef struct finding {
    uint32_t start;
    uint32_t end; /* at most the subject's length */
    uint32_t group_count;
    const js_match *match;
    const js_value *groups; /* strings or undefined */
    js_value named;         /* the object of named groups, or undefined */
} finding;

static js_value group_of(js_vm *vm, const finding *found, uint32_t group)
{
    return found->match ? js_match_group(vm, found->match, group) : found->groups[group];
}

static void append_unless_undefined(js_vm *vm, replacement *r, js_value value)
{
    if (!js_is_undefined(value))
        js_append_string(vm, &r->text, js_to_string(vm, value));
}

static void append_group(js_vm *vm, replacement *r, const finding *found, uint32_t group)
{
    const uint32_t *bounds = found->match ? found->match->bounds + 2 * (size_t)group : NULL;
    if (!bounds)
        append_unless_undefined(vm, r, found->groups[group]);
    else if (bounds[1] != NO_INDEX)
        js_append_substring(vm, &r->text, r->subject, bounds[0], bounds[1]);
}

/* Appends what the `$` before `index` in the template stands for; returns where the rest begins. */
static uint32_t substitute(js_vm *vm, replacement *r, const finding *found, uint32_t index)
{
    text_span template = js_span(r->template);
    uint32_t sign = index < template.length ? span_at(template, index) : 0;
    if (sign == '`' || sign == '\'') {
        js_append_substring(vm, &r->text, r->subject, sign == '`' ? 0 : found->end,
                            sign == '`' ? found->start : js_string_length(r->subject));
        return index + 1;
    }
    uint32_t name_end = sign == '<' && !js_is_undefined(found->named)
                            ? span_find(template, span_of_latin1(">", 1), index)
                            : NO_INDEX;
    if (name_end != NO_INDEX) {
        js_key name = js_key_from_string(vm, js_substring(vm, r->template, index + 1, name_end));
        append_unless_undefined(vm, r, js_get_of_value(vm, found->named, name));
        return name_end + 1;
    }
    uint32_t group = sign == '&' ? 0 : sign - '0';
    uint32_t second =
        index + 1 < template.length ? (uint32_t)span_at(template, index + 1) - '0' : DECIMAL;
    bool has_two_digits =
        sign - '0' < DECIMAL && second < DECIMAL && group * DECIMAL + second < found->group_count;
    if (has_two_digits)
        group = group * DECIMAL + second;
    if (sign != '&' && (sign - '0' >= DECIMAL || group == 0 || group >= found->group_count)) {
        js_append_unit(vm, &r->text, '$');
        return index + (sign == '$');
    }
    append_group(vm, r, found, group);
    return index + 1 + has_two_digits;
}

static void append_template(js_vm *vm, replacement *r, const finding *found)
{
    for (uint32_t i = 0; i < js_string_length(r->template);) {
        uint16_t unit = js_string_at(r->template, i++);
        if (unit == '$')
            i = substitute(vm, r, found, i);
        else
            js_append_unit(vm, &r->text, unit);
    }
}

static js_string *call_replacer(js_vm *vm, const replacement *r, const finding *found)
{
    uint32_t count = found->group_count;
    if (count + 3 > JS_MAX_ARGUMENTS)
        js_throw_range_error(vm, "a call cannot have more than %u arguments", JS_MAX_ARGUMENTS);
    js_value few[FEW_ARGUMENTS];
    js_value *values = count + 3 <= FEW_ARGUMENTS ? few : js_allocate_values(vm, count + 3);
    for (uint32_t group = 0; group < count; group++)
        values[group] = group_of(vm, found, group);
    values[count++] = js_integer(found->start);
    values[count++] = js_string_value(r->subject);
    if (!js_is_undefined(found->named))
        values[count++] = found->named;
    return js_to_string(vm, js_call(vm, r->function, JS_UNDEFINED, values, count));
}

static void append_replacement(js_vm *vm, replacement *r, const finding *found)
{
    if (!js_is_undefined(r->function))
        js_append_string(vm, &r->text, call_replacer(vm, r, found));
    else if (r->has_dollar)
        append_template(vm, r, found);
    else
        js_append_string(vm, &r->text, r->template);
}

static void replace_finding(js_vm *vm, replacement *r, const finding *found)
{
    js_poll(vm);
    if (r->copied == 0 && found->start > 0)
        js_builder_expect(vm, &r->text, r->subject);
    js_append_substring(vm, &r->text, r->subject, r->copied, found->start);
    r->copied = found->end;
    r->has_found = true;
    append_replacement(vm, r, found);
}

/* It is done with the match before a function can overwrite that. */
static void replace_match(js_vm *vm, replacement *r, const js_match *match)
{
    bool needs_names = match->names && (r->has_dollar || !js_is_undefined(r->function));
    replace_finding(
        vm, r,
        &(finding){match->bounds[0], match->bounds[1], match->group_count, match,
                   .named = needs_names ? js_match_named_groups(vm, match) : JS_UNDEFINED});
}

static replacement begin_replacing(js_vm *vm, js_string *subject, js_value with)
{
    if (js_is_callable(with))
        return (replacement){subject, .function = with};
    js_string *template = js_to_string(vm, with);
    return (replacement){subject, JS_UNDEFINED, template,
                         .has_dollar =
                             span_find(js_span(template), span_of_latin1("$", 1), 0) != NO_INDEX};
}

static js_value end_replacing(js_vm *vm, replacement *r)
{
    if (!r->has_found)
        return js_string_value(r->subject);
    if (r->text.length == 0) /* a tokenizer that eats its input gets a slice of it */
        return js_string_value(
            js_substring(vm, r->subject, r->copied, js_string_length(r->subject)));
    js_append_substring(vm, &r->text, r->subject, r->copied, js_string_length(r->subject));
    return js_string_value(js_builder_finish(vm, &r->text));
}

/* ---- A text ---- */

js_value js_replace_text(js_vm *vm, js_string *subject, const js_string *part, js_value with,
                         bool replaces_all)
{
    replacement r = begin_replacing(vm, subject, with);
    uint32_t bounds[2];
    js_match match = {subject, bounds, 1, NULL, false};
    for (uint32_t start = 0;
         (bounds[0] = span_find(js_span(subject), js_span(part), start)) != NO_INDEX;) {
        bounds[1] = bounds[0] + js_string_length(part);
        start = MAX(bounds[1], bounds[0] + 1);
        replace_match(vm, &r, &match);
        if (!replaces_all)
            break;
    }
    return end_replacing(vm, &r);
}

/* ---- A regular expression ---- */

/* All matches are found before the function first runs, and can do anything to the pattern. */
static void replace_all_by_function(js_vm *vm, replacement *r, const js_regexp *regexp,
                                    const js_match *match)
{
    js_match each = *match;
    size_t stride = 2 * (size_t)match->group_count;
    uint32_t few[64];
    uint32_t *all = few;
    size_t capacity = COUNT_OF(few);
    size_t used = 0;
    for (; match; match = js_next_match(vm, regexp, match), used += stride) {
        if (used + stride > capacity) {
            capacity = 2 * (used + stride);
            all = memcpy(js_allocate_bytes(vm, capacity * sizeof *all), all, used * sizeof *all);
        }
        memcpy(all + used, match->bounds, stride * sizeof *all);
    }
    for (each.bounds = all; each.bounds < all + used; each.bounds += stride)
        replace_match(vm, r, &each);
}

static void replace_pristine(js_vm *vm, replacement *r, js_regexp *regexp)
{
    if (!(regexp->flags & REGEXP_GLOBAL)) {
        const js_match *match = js_regexp_advance(vm, regexp, r->subject);
        if (match)
            replace_match(vm, r, match);
        return;
    }
    js_regexp_set_last_index(vm, regexp, 0);
    const js_match *match = js_regexp_search(vm, regexp, r->subject, 0);
    if (match && !js_is_undefined(r->function))
        replace_all_by_function(vm, r, regexp, match);
    else
        for (; match; match = js_next_match(vm, regexp, match))
            replace_match(vm, r, match);
}

static void replace_result(js_vm *vm, replacement *r, js_object *result)
{
    uint64_t count = js_length_of(vm, result);
    js_list groups = {0};
    js_string *matched = js_to_string(vm, js_element(vm, result, 0));
    js_list_push(vm, &groups, js_string_value(matched));
    uint32_t length = js_string_length(r->subject);
    uint64_t index = js_to_length(vm, js_get(vm, result, vm->names.index));
    for (uint64_t i = 1; i < count; i++) {
        js_value group = js_element(vm, result, i);
        js_list_push(vm, &groups,
                     js_is_undefined(group) ? group : js_string_value(js_to_string(vm, group)));
    }
    finding found = {(uint32_t)MIN(index, length),
                     (uint32_t)MIN(index + js_string_length(matched), length), groups.count,
                     .groups = groups.items, .named = js_get(vm, result, vm->names.groups)};
    if (js_is_undefined(r->function) && !js_is_undefined(found.named))
        found.named = js_object_value(js_to_object(vm, found.named));
    if (found.start >= r->copied) {
        replace_finding(vm, r, &found);
        return;
    }
    /* One that goes back is worked out all the same, and dropped. */
    uint32_t kept = r->text.length;
    append_replacement(vm, r, &found);
    r->text.length = kept;
}

static void replace_by_exec(js_vm *vm, replacement *r, js_object *regexp)
{
    uint32_t flags = js_flags_among(js_flag_letters(vm, regexp));
    if (flags & REGEXP_GLOBAL)
        js_set(vm, regexp, vm->names.lastIndex, js_int32(0));
    js_list results = {0};
    for (js_value result; !js_is_null(result = js_regexp_exec(vm, regexp, r->subject));) {
        js_list_push(vm, &results, result);
        if (!(flags & REGEXP_GLOBAL))
            break;
        js_pass_match(vm, regexp, r->subject, result, flags);
    }
    for (uint32_t i = 0; i < results.count; i++)
        replace_result(vm, r, js_as_object(results.items[i]));
}

js_value js_regexp_replace(js_vm *vm, const js_arguments *arguments)
{
    js_object *regexp = js_this_object(vm, arguments);
    replacement r =
        begin_replacing(vm, js_string_argument(vm, arguments, 0), js_argument(arguments, 1));
    if (js_is_pristine(vm, regexp))
        replace_pristine(vm, &r, (js_regexp *)regexp);
    else
        replace_by_exec(vm, &r, regexp);
    return end_replacing(vm, &r);
}
