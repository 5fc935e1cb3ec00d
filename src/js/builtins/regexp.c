/* RegExp. */
#include "js/builtins/regexp.h"

#include "js/text/number.h"
#include "js/text/unicode.h"

#include <stdio.h>

static uint32_t parse_flags(js_vm *vm, js_string *letters)
{
    uint32_t flags;
    const char *problem = regexp_parse_flags(js_span(js_flatten(vm, letters)), &flags);
    if (problem)
        js_throw_error(vm, JS_SYNTAX_ERROR, "invalid regular expression flags '%.20s': %s",
                       js_string_to_utf8(vm, letters, NULL), problem);
    return flags;
}

js_object *js_regexp_compile(js_vm *vm, js_string *pattern, js_string *flags)
{
    js_need_part(vm, JS_PART_REGEXP);
    js_object *prototype = vm->intrinsics[JS_REGEXP_PROTOTYPE];
    return &js_regexp_new(vm, prototype, pattern, parse_flags(vm, flags))->instance.object;
}

bool js_is_regexp(js_vm *vm, js_value value)
{
    if (!js_is_object(value))
        return false;
    js_value matcher = js_get(vm, js_as_object(value), vm->symbols.match);
    return js_is_undefined(matcher) ? js_as_regexp(value) != NULL : js_to_boolean(matcher);
}

/* A source and flags that are yet to be converted. Without `letters`, the flags are `given_flags`.
 */
typedef struct recipe {
    js_value source;
    js_value letters;
    uint32_t given_flags;
} recipe;

static recipe read_recipe(js_vm *vm, const js_arguments *arguments, bool is_like_regexp)
{
    js_value pattern = js_argument(arguments, 0);
    recipe r = {pattern, js_argument(arguments, 1), 0};
    const js_regexp *model = js_as_regexp(pattern);
    if (model)
        return (recipe){js_string_value(model->source), r.letters, model->flags};
    if (is_like_regexp)
        r.source = js_get_of_value(vm, pattern, vm->names.source);
    if (is_like_regexp && js_is_undefined(r.letters))
        r.letters = js_get_of_value(vm, pattern, vm->names.flags);
    return r;
}

static js_string *source_of(js_vm *vm, recipe r)
{
    return js_is_undefined(r.source) ? js_empty_string(vm) : js_to_string(vm, r.source);
}

static uint32_t flags_of(js_vm *vm, recipe r)
{
    return js_is_undefined(r.letters) ? r.given_flags
                                      : parse_flags(vm, js_to_string(vm, r.letters));
}

static js_value regexp_construct(js_vm *vm, const js_arguments *arguments)
{
    js_value pattern = js_argument(arguments, 0);
    bool is_like_regexp = js_is_regexp(vm, pattern);
    if (!arguments->new_target && is_like_regexp && js_is_undefined(js_argument(arguments, 1)) &&
        js_identical(js_get_of_value(vm, pattern, vm->names.constructor),
                     js_object_value(&arguments->callee->object)))
        return pattern;
    recipe r = read_recipe(vm, arguments, is_like_regexp);
    js_object *prototype = js_new_prototype(vm, arguments, JS_REGEXP_PROTOTYPE);
    js_string *source = source_of(vm, r);
    return js_object_value(&js_regexp_new(vm, prototype, source, flags_of(vm, r))->instance.object);
}

static void append_escaped(js_vm *vm, js_builder *text, uint32_t character, bool is_first)
{
    static const char controls[] = "tnvfr"; /* from '\t' on */
    bool is_ascii = character > 0 && character <= MAX_ASCII;
    char escape[sizeof "\\uffff"] = "";
    if (is_ascii && strchr("^$\\.*+?()[]{}|/", (int)character))
        snprintf(escape, sizeof escape, "\\%c", character);
    else if (character >= '\t' && character <= '\r')
        snprintf(escape, sizeof escape, "\\%c", controls[character - '\t']);
    else if ((is_ascii && strchr(",-=<>#&!%:;@~'`\"", (int)character)) ||
             (is_first && digit_value(character) != NOT_A_DIGIT) || is_white_space(character) ||
             is_line_terminator(character) || is_surrogate(character))
        snprintf(escape, sizeof escape, character <= MAX_LATIN1 ? "\\x%02x" : "\\u%04x",
                 (uint16_t)character);
    else
        js_append_code_point(vm, text, character);
    js_append_ascii(vm, text, escape);
}

static js_value regexp_escape(js_vm *vm, const js_arguments *arguments)
{
    if (!js_is_string(js_argument(arguments, 0)))
        js_throw_type_error(vm, "escape needs a string, not %s",
                            js_describe(vm, js_argument(arguments, 0)));
    js_string *string = js_string_argument(vm, arguments, 0);
    js_builder text = {0};
    for (uint32_t i = 0, character; i < js_string_length(string); i += utf16_length(character)) {
        js_poll(vm);
        character = span_code_point_at(js_span(string), i);
        append_escaped(vm, &text, character, i == 0);
    }
    return js_string_value(js_builder_finish(vm, &text));
}

static js_regexp *this_regexp(js_vm *vm, const js_arguments *arguments)
{
    js_regexp *regexp = js_as_regexp(arguments->this_value);
    if (!regexp)
        js_throw_wrong_this(vm, arguments, "a regular expression");
    return regexp;
}

static js_value regexp_recompile(js_vm *vm, const js_arguments *arguments)
{
    js_regexp *regexp = this_regexp(vm, arguments);
    if (js_as_regexp(js_argument(arguments, 0)) && !js_is_undefined(js_argument(arguments, 1)))
        js_throw_type_error(vm, "compile takes no flags with a regular expression");
    recipe r = read_recipe(vm, arguments, false);
    js_string *source = source_of(vm, r);
    js_regexp_set_pattern(vm, regexp, source, flags_of(vm, r));
    js_regexp_set_last_index(vm, regexp, 0);
    return arguments->this_value;
}

js_value js_regexp_own_exec(js_vm *vm, const js_arguments *arguments)
{
    js_regexp *regexp = this_regexp(vm, arguments);
    return js_match_array(vm, js_regexp_advance(vm, regexp, js_string_argument(vm, arguments, 0)));
}

static js_value regexp_test(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_this_object(vm, arguments);
    js_string *subject = js_string_argument(vm, arguments, 0);
    if (js_is_pristine(vm, object))
        return js_boolean(js_regexp_advance(vm, (js_regexp *)object, subject) != NULL);
    return js_boolean(!js_is_null(js_regexp_exec(vm, object, subject)));
}

static bool this_is_prototype(const js_vm *vm, const js_arguments *arguments)
{
    return js_identical(arguments->this_value,
                        js_object_value(vm->intrinsics[JS_REGEXP_PROTOTYPE]));
}

static js_value regexp_has_flag(js_vm *vm, const js_arguments *arguments)
{
    if (this_is_prototype(vm, arguments))
        return JS_UNDEFINED;
    return js_boolean(this_regexp(vm, arguments)->flags & (uint32_t)arguments->variant);
}

/* In the order of REGEXP_FLAG_LETTERS. */
static const js_native_entry flag_getters[] = {
    GETTER("hasIndices", regexp_has_flag, REGEXP_HAS_INDICES),
    GETTER("global", regexp_has_flag, REGEXP_GLOBAL),
    GETTER("ignoreCase", regexp_has_flag, REGEXP_IGNORE_CASE),
    GETTER("multiline", regexp_has_flag, REGEXP_MULTILINE),
    GETTER("dotAll", regexp_has_flag, REGEXP_DOT_ALL),
    GETTER("unicode", regexp_has_flag, REGEXP_UNICODE),
    GETTER("unicodeSets", regexp_has_flag, REGEXP_UNICODE_SETS),
    GETTER("sticky", regexp_has_flag, REGEXP_STICKY),
};

static js_value regexp_flags(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_this_object(vm, arguments);
    bool is_pristine = js_is_pristine(vm, object);
    js_builder letters = {0};
    for (uint32_t i = 0; i < COUNT_OF(flag_getters); i++) {
        if (is_pristine ? ((js_regexp *)object)->flags >> i & 1
                        : js_to_boolean(js_get_named(vm, object, flag_getters[i].name)))
            js_append_unit(vm, &letters, (uint16_t)REGEXP_FLAG_LETTERS[i]);
    }
    return js_string_value(js_builder_finish(vm, &letters));
}

static const char *spell_line_terminator(uint16_t unit)
{
    return unit == '\n' ? "n" : unit == '\r' ? "r" : unit % 2 ? "u2029" : "u2028";
}

/* The pattern as it could stand between slashes. */
static js_string *escape_source(js_vm *vm, js_string *source)
{
    if (js_string_length(source) == 0)
        return js_string_from_text(vm, "(?:)");
    js_builder text = {0};
    bool is_escaped = false;
    bool in_class = false;
    for (uint32_t i = 0; i < js_string_length(source); i++) {
        uint16_t unit = js_string_at(source, i);
        if (!is_escaped && (is_line_terminator(unit) || (unit == '/' && !in_class)))
            js_append_unit(vm, &text, '\\');
        if (is_line_terminator(unit))
            js_append_ascii(vm, &text, spell_line_terminator(unit));
        else
            js_append_unit(vm, &text, unit);
        if (!is_escaped && (unit == '[' || unit == ']'))
            in_class = unit == '[';
        is_escaped = !is_escaped && unit == '\\';
    }
    return js_builder_finish(vm, &text);
}

static js_value regexp_source(js_vm *vm, const js_arguments *arguments)
{
    return js_string_value(escape_source(vm, this_is_prototype(vm, arguments)
                                                 ? js_empty_string(vm)
                                                 : this_regexp(vm, arguments)->source));
}

js_string *js_regexp_literal(js_vm *vm, const js_regexp *regexp)
{
    js_builder text = {0};
    js_append_unit(vm, &text, '/');
    js_append_string(vm, &text, escape_source(vm, regexp->source));
    js_append_unit(vm, &text, '/');
    for_each_bit (flag, regexp->flags)
        js_append_unit(vm, &text, (uint16_t)REGEXP_FLAG_LETTERS[flag]);
    return js_builder_finish(vm, &text);
}

static js_value regexp_to_string(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_this_object(vm, arguments);
    const js_key parts[] = {vm->names.source, vm->names.flags};
    js_builder text = {0};
    for (uint32_t i = 0; i < COUNT_OF(parts); i++) {
        js_append_unit(vm, &text, '/');
        js_append_string(vm, &text, js_to_string(vm, js_get(vm, object, parts[i])));
    }
    return js_string_value(js_builder_finish(vm, &text));
}

/* Beside the numbers of groups. */
enum { SUBJECT = -1, BEFORE = -2, AFTER = -3, LAST_GROUP = -4 };

/* `RegExp.$1` and its kin, which no standard has and older programs use. */
static js_value regexp_latest(js_vm *vm, const js_arguments *arguments)
{
    const js_match *match = js_latest_match(vm);
    js_value nothing = js_string_value(js_empty_string(vm));
    int32_t part = arguments->variant;
    if (part == LAST_GROUP)
        part = MAX((int32_t)match->group_count - 1, 1);
    if (match->group_count == 0 || part >= (int32_t)match->group_count)
        return nothing;
    if (part >= 0) {
        js_value group = js_match_group(vm, match, (uint32_t)part);
        return js_is_undefined(group) ? nothing : group;
    }
    uint32_t start = part == AFTER ? match->bounds[1] : 0;
    uint32_t end = part == BEFORE ? match->bounds[0] : js_string_length(match->subject);
    return js_string_value(js_substring(vm, match->subject, start, end));
}

static const js_native_entry latest_getters[] = {
    GETTER("$1", regexp_latest, 1),
    GETTER("$2", regexp_latest, 2),
    GETTER("$3", regexp_latest, 3),
    GETTER("$4", regexp_latest, 4),
    GETTER("$5", regexp_latest, 5),
    GETTER("$6", regexp_latest, 6),
    GETTER("$7", regexp_latest, 7),
    GETTER("$8", regexp_latest, 8),
    GETTER("$9", regexp_latest, 9),
    GETTER("input", regexp_latest, SUBJECT),
    GETTER("lastMatch", regexp_latest, 0),
    GETTER("lastParen", regexp_latest, LAST_GROUP),
    GETTER("leftContext", regexp_latest, BEFORE),
    GETTER("rightContext", regexp_latest, AFTER),
    GETTER("$_", regexp_latest, SUBJECT),
    GETTER("$&", regexp_latest, 0),
    GETTER("$+", regexp_latest, LAST_GROUP),
    GETTER("$`", regexp_latest, BEFORE),
    GETTER("$'", regexp_latest, AFTER),
};

static const js_native_entry methods[] = {
    METHOD("compile", regexp_recompile, 2), METHOD("exec", js_regexp_own_exec, 1),
    GETTER("flags", regexp_flags, 0),       GETTER("source", regexp_source, 0),
    METHOD("test", regexp_test, 1),         METHOD("toString", regexp_to_string, 0),
};

void js_install_regexp(js_vm *vm)
{
    static const js_native_entry functions[] = {METHOD("escape", regexp_escape, 1)};
    js_object *prototype = js_new_intrinsic(vm, JS_REGEXP_PROTOTYPE);
    js_object *constructor = js_define_constructor(vm, "RegExp", regexp_construct, 2, 0, prototype);
    vm->intrinsics[JS_REGEXP_CONSTRUCTOR] = constructor;
    DEFINE_NATIVES(vm, constructor, functions);
    js_define_species(vm, constructor);
    DEFINE_NATIVES(vm, constructor, latest_getters);
    DEFINE_NATIVES(vm, prototype, methods);
    DEFINE_NATIVES(vm, prototype, flag_getters);
    js_install_regexp_protocol(vm);
    js_install_regexp_state(vm);
}
