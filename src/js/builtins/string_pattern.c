/* The methods of strings that take a pattern. Each hands the work to an object that has a method
 * under its well-known symbol. */
#include "js/builtins/regexp.h"

/* Calls the pattern's method, if it has one; else gives JS_HOLE. `usual` is that of RegExp. */
static inline js_value hand_over(js_vm *vm, const js_arguments *arguments, js_key symbol,
                                 js_native_function *usual, uint32_t count)
{
    if (js_is_nullish(arguments->this_value))
        js_throw_wrong_this(vm, arguments, "a string");
    js_value pattern = js_argument(arguments, 0);
    if (!js_is_object(pattern))
        return JS_HOLE;
    js_value values[] = {arguments->this_value, js_argument(arguments, 1)};
    if (js_is_pristine(vm, js_as_object(pattern)))
        return usual(vm, &(js_arguments){pattern, values, count, .callee = arguments->callee});
    js_value method = js_get_method(vm, pattern, symbol);
    return js_is_undefined(method) ? JS_HOLE : js_call(vm, method, pattern, values, count);
}

static void require_global(js_vm *vm, const js_arguments *arguments)
{
    js_value pattern = js_argument(arguments, 0);
    if (js_is_nullish(arguments->this_value) || !js_is_regexp(vm, pattern))
        return;
    if (!(js_flags_among(js_flag_letters(vm, js_as_object(pattern))) & REGEXP_GLOBAL))
        js_throw_type_error(vm, "%s needs a regular expression with the flag g",
                            js_callee_name(vm, arguments));
}

/* Any other pattern is the source of a regular expression. */
static js_value apply_regexp(js_vm *vm, const js_arguments *arguments, js_key symbol,
                             js_native_function *usual, uint32_t flags)
{
    js_value result = hand_over(vm, arguments, symbol, usual, 1);
    if (!js_is_hole(result))
        return result;
    js_value subject = js_string_value(js_this_string(vm, arguments));
    js_value pattern = js_argument(arguments, 0);
    js_string *source = js_is_undefined(pattern) ? js_empty_string(vm) : js_to_string(vm, pattern);
    js_need_part(vm, JS_PART_REGEXP);
    js_object *regexp =
        &js_regexp_new(vm, vm->intrinsics[JS_REGEXP_PROTOTYPE], source, flags)->instance.object;
    return js_call(vm, js_get(vm, regexp, symbol), js_object_value(regexp), &subject, 1);
}

static js_value string_match(js_vm *vm, const js_arguments *arguments)
{
    return apply_regexp(vm, arguments, vm->symbols.match, js_regexp_match, 0);
}

static js_value string_match_all(js_vm *vm, const js_arguments *arguments)
{
    require_global(vm, arguments);
    return apply_regexp(vm, arguments, vm->symbols.matchAll, js_regexp_match_all, REGEXP_GLOBAL);
}

static js_value string_search(js_vm *vm, const js_arguments *arguments)
{
    return apply_regexp(vm, arguments, vm->symbols.search, js_regexp_find, 0);
}

/* The variant says whether it is `replaceAll`. */
static js_value string_replace(js_vm *vm, const js_arguments *arguments)
{
    if (arguments->variant)
        require_global(vm, arguments);
    js_value result = hand_over(vm, arguments, vm->symbols.replace, js_regexp_replace, 2);
    if (!js_is_hole(result))
        return result;
    js_string *subject = js_this_string(vm, arguments);
    return js_replace_text(vm, subject, js_string_argument(vm, arguments, 0),
                           js_argument(arguments, 1), arguments->variant);
}

static void split_at_text(js_vm *vm, const js_splitting *s, const js_string *separator)
{
    uint32_t length = js_string_length(s->subject);
    if (js_string_length(separator) == 0) {
        for (uint32_t i = 0; i < MIN(length, s->limit); i++)
            js_add_piece(vm, s, i, i + 1);
        return;
    }
    uint32_t start = 0;
    for (uint32_t end; js_has_room(s) && (end = span_find(js_span(s->subject), js_span(separator),
                                                          start)) != NO_INDEX;) {
        js_add_piece(vm, s, start, end);
        start = end + js_string_length(separator);
    }
    js_add_piece(vm, s, start, length);
}

static js_value string_split(js_vm *vm, const js_arguments *arguments)
{
    js_value result = hand_over(vm, arguments, vm->symbols.split, js_regexp_split, 2);
    if (!js_is_hole(result))
        return result;
    js_splitting s =
        js_begin_splitting(vm, js_this_string(vm, arguments), js_argument(arguments, 1));
    js_value separator = js_argument(arguments, 0);
    if (js_is_undefined(separator))
        js_add_piece(vm, &s, 0, js_string_length(s.subject));
    else
        split_at_text(vm, &s, js_to_string(vm, separator));
    return js_object_value(s.pieces);
}

static const js_native_entry methods[] = {
    METHOD("match", string_match, 1),
    METHOD("matchAll", string_match_all, 1),
    VARIANT("replace", string_replace, 2, false),
    VARIANT("replaceAll", string_replace, 2, true),
    METHOD("search", string_search, 1),
    METHOD("split", string_split, 2),
};

void js_install_string_patterns(js_vm *vm)
{
    DEFINE_NATIVES(vm, vm->intrinsics[JS_STRING_PROTOTYPE], methods);
}
