/* The methods through which strings use a regular expression, but for replacing: Symbol.match,
 * matchAll, search and split.
 *
 * The standard has each of them read `flags` and call `exec`, which a script may have replaced. A
 * pristine RegExp skips those steps, and no script can tell. */
#include "js/builtins/array_like.h"
#include "js/builtins/iterator.h"
#include "js/builtins/regexp.h"
#include "js/text/unicode.h"

/* ---- The general steps ---- */

js_value js_regexp_exec(js_vm *vm, js_object *regexp, js_string *subject)
{
    js_value exec = js_get(vm, regexp, vm->names.exec);
    js_regexp *real = js_as_regexp(js_object_value(regexp));
    if (real && (js_is_native(exec, js_regexp_own_exec) || !js_is_callable(exec)))
        return js_match_array(vm, js_regexp_advance(vm, real, subject));
    js_value result =
        js_call(vm, exec, js_object_value(regexp), (js_value[]){js_string_value(subject)}, 1);
    if (!js_is_object(result) && !js_is_null(result))
        js_throw_type_error(vm, "exec must return an object or null, not %s",
                            js_describe(vm, result));
    return result;
}

js_string *js_flag_letters(js_vm *vm, js_object *regexp)
{
    return js_to_string(vm, js_get(vm, regexp, vm->names.flags));
}

uint32_t js_flags_among(const js_string *letters)
{
    uint32_t flags = 0;
    for (uint32_t i = 0; REGEXP_FLAG_LETTERS[i]; i++)
        if (span_find(js_span(letters), span_of_latin1(&REGEXP_FLAG_LETTERS[i], 1), 0) != NO_INDEX)
            flags |= UINT32_C(1) << i;
    return flags;
}

uint64_t js_next_character(const js_string *subject, uint64_t index, uint32_t flags)
{
    bool is_pair = flags & REGEXP_BY_CODE_POINT && index < js_string_length(subject) &&
                   span_splits_pair(js_span(subject), (uint32_t)index + 1);
    return index + 1 + is_pair;
}

static uint64_t get_last_index(js_vm *vm, js_object *regexp)
{
    return js_to_length(vm, js_get(vm, regexp, vm->names.lastIndex));
}

static void set_last_index(js_vm *vm, js_object *regexp, uint64_t index)
{
    js_set(vm, regexp, vm->names.lastIndex, js_integer((int64_t)index));
}

js_string *js_pass_match(js_vm *vm, js_object *regexp, const js_string *subject, js_value result,
                         uint32_t flags)
{
    js_string *matched = js_to_string(vm, js_element(vm, js_as_object(result), 0));
    if (js_string_length(matched) == 0)
        set_last_index(vm, regexp, js_next_character(subject, get_last_index(vm, regexp), flags));
    return matched;
}

const js_match *js_next_match(js_vm *vm, const js_regexp *regexp, const js_match *match)
{
    uint64_t start = match->bounds[1];
    if (match->bounds[0] == start)
        start = js_next_character(match->subject, start, regexp->flags);
    return start <= js_string_length(match->subject)
               ? js_regexp_search(vm, regexp, match->subject, (uint32_t)start)
               : NULL;
}

static js_object *construct_copy(js_vm *vm, js_value species, js_object *regexp, js_string *letters)
{
    if (js_is_undefined(species))
        species = js_object_value(vm->intrinsics[JS_REGEXP_CONSTRUCTOR]);
    return js_construct(vm, species,
                        (js_value[]){js_object_value(regexp), js_string_value(letters)}, 2, NULL);
}

/* ---- match and search ---- */

static js_value match_pristine(js_vm *vm, js_regexp *regexp, js_string *subject)
{
    if (!(regexp->flags & REGEXP_GLOBAL))
        return js_match_array(vm, js_regexp_advance(vm, regexp, subject));
    js_regexp_set_last_index(vm, regexp, 0);
    const js_match *match = js_regexp_search(vm, regexp, subject, 0);
    if (!match)
        return JS_NULL;
    js_object *texts = js_array_new(vm);
    for (; match; match = js_next_match(vm, regexp, match))
        js_array_push(vm, texts, js_match_group(vm, match, 0));
    return js_object_value(texts);
}

js_value js_regexp_match(js_vm *vm, const js_arguments *arguments)
{
    js_object *regexp = js_this_object(vm, arguments);
    js_string *subject = js_string_argument(vm, arguments, 0);
    if (js_is_pristine(vm, regexp))
        return match_pristine(vm, (js_regexp *)regexp, subject);
    uint32_t flags = js_flags_among(js_flag_letters(vm, regexp));
    if (!(flags & REGEXP_GLOBAL))
        return js_regexp_exec(vm, regexp, subject);
    set_last_index(vm, regexp, 0);
    js_object *texts = js_array_new(vm);
    for (js_value result; !js_is_null(result = js_regexp_exec(vm, regexp, subject));)
        js_array_push(vm, texts,
                      js_string_value(js_pass_match(vm, regexp, subject, result, flags)));
    return texts->array_length > 0 ? js_object_value(texts) : JS_NULL;
}

/* Returns what it was. */
static js_value change_last_index(js_vm *vm, js_object *regexp, js_value index)
{
    js_value old = js_get(vm, regexp, vm->names.lastIndex);
    if (!js_same_value(vm, old, index))
        js_set(vm, regexp, vm->names.lastIndex, index);
    return old;
}

js_value js_regexp_find(js_vm *vm, const js_arguments *arguments)
{
    js_object *regexp = js_this_object(vm, arguments);
    js_string *subject = js_string_argument(vm, arguments, 0);
    if (js_is_pristine(vm, regexp)) {
        const js_match *match = js_regexp_search(vm, (js_regexp *)regexp, subject, 0);
        return js_int32(match ? (int32_t)match->bounds[0] : -1);
    }
    js_value last_index = change_last_index(vm, regexp, js_int32(0));
    js_value result = js_regexp_exec(vm, regexp, subject);
    change_last_index(vm, regexp, last_index);
    return js_is_null(result) ? js_int32(-1) : js_get_of_value(vm, result, vm->names.index);
}

/* ---- matchAll ---- */

typedef struct match_iterator {
    js_instance instance;
    js_object *regexp; /* NULL once it has ended */
    js_string *subject;
    uint32_t flags;
} match_iterator;

static void mark_iterator(js_vm *vm, js_object *object)
{
    js_mark_cell(vm, ((match_iterator *)object)->regexp);
    js_mark_cell(vm, ((match_iterator *)object)->subject);
}

static const js_class iterator_class = {"RegExp String Iterator", sizeof(match_iterator),
                                        mark_iterator, NULL};

js_value js_regexp_match_all(js_vm *vm, const js_arguments *arguments)
{
    js_object *regexp = js_this_object(vm, arguments);
    js_string *subject = js_string_argument(vm, arguments, 0);
    js_value species = js_species_of(vm, regexp);
    js_string *letters = js_flag_letters(vm, regexp);
    js_object *copy = construct_copy(vm, species, regexp, letters);
    set_last_index(vm, copy, get_last_index(vm, regexp));
    match_iterator *iterator = (match_iterator *)js_instance_new(
        vm, &iterator_class, vm->intrinsics[JS_MATCH_ITERATOR_PROTOTYPE]);
    iterator->regexp = copy;
    iterator->subject = subject;
    iterator->flags = js_flags_among(letters);
    return js_object_value(&iterator->instance.object);
}

static js_value iterator_next(js_vm *vm, const js_arguments *arguments)
{
    match_iterator *iterator = (match_iterator *)js_this_instance(vm, arguments, &iterator_class);
    js_object *regexp = iterator->regexp;
    js_value result = regexp ? js_regexp_exec(vm, regexp, iterator->subject) : JS_NULL;
    if (js_is_null(result) || !(iterator->flags & REGEXP_GLOBAL))
        iterator->regexp = NULL;
    else
        js_pass_match(vm, regexp, iterator->subject, result, iterator->flags);
    return js_iterator_result(vm, js_is_null(result) ? JS_UNDEFINED : result, js_is_null(result));
}

/* ---- split ---- */

js_splitting js_begin_splitting(js_vm *vm, js_string *subject, js_value limit)
{
    return (js_splitting){subject, js_array_new(vm),
                          js_is_undefined(limit) ? UINT32_MAX : js_to_uint32(vm, limit)};
}

void js_add_piece(js_vm *vm, const js_splitting *s, uint32_t start, uint32_t end)
{
    js_poll(vm);
    if (js_has_room(s))
        js_array_push(vm, s->pieces, js_string_value(js_substring(vm, s->subject, start, end)));
}

static void split_pristine(js_vm *vm, const js_splitting *s, const js_regexp *regexp)
{
    if (regexp->flags & REGEXP_STICKY)
        regexp = js_regexp_new(vm, NULL, regexp->source, regexp->flags ^ REGEXP_STICKY);
    uint32_t length = js_string_length(s->subject);
    if (length == 0 && js_regexp_search(vm, regexp, s->subject, 0))
        return;
    uint32_t start = 0;
    for (uint32_t from = 0; from < length && js_has_room(s);) {
        const js_match *match = js_regexp_search(vm, regexp, s->subject, from);
        if (!match || match->bounds[0] == length)
            break;
        if (match->bounds[1] == start) {
            from = (uint32_t)js_next_character(s->subject, from, regexp->flags);
            continue;
        }
        js_add_piece(vm, s, start, match->bounds[0]);
        for (uint32_t group = 1; group < match->group_count && js_has_room(s); group++)
            js_array_push(vm, s->pieces, js_match_group(vm, match, group));
        start = from = match->bounds[1];
    }
    js_add_piece(vm, s, start, length);
}

/* `splitter` is sticky, and is tried at one place after another. */
static void split_by_exec(js_vm *vm, const js_splitting *s, js_object *splitter, uint32_t flags)
{
    uint32_t length = js_string_length(s->subject);
    if (!js_has_room(s) || (length == 0 && !js_is_null(js_regexp_exec(vm, splitter, s->subject))))
        return;
    uint32_t start = 0;
    for (uint32_t at = 0; at < length && js_has_room(s);) {
        js_poll(vm);
        set_last_index(vm, splitter, at);
        js_value result = js_regexp_exec(vm, splitter, s->subject);
        uint64_t end = js_is_null(result) ? start : get_last_index(vm, splitter);
        if (MIN(end, length) == start) {
            at = (uint32_t)js_next_character(s->subject, at, flags);
            continue;
        }
        js_add_piece(vm, s, start, at);
        uint64_t count = js_has_room(s) ? js_length_of(vm, js_as_object(result)) : 0;
        for (uint64_t group = 1; group < count && js_has_room(s); group++)
            js_array_push(vm, s->pieces, js_element(vm, js_as_object(result), group));
        start = at = (uint32_t)MIN(end, length);
    }
    js_add_piece(vm, s, start, length);
}

js_value js_regexp_split(js_vm *vm, const js_arguments *arguments)
{
    js_object *regexp = js_this_object(vm, arguments);
    js_string *subject = js_string_argument(vm, arguments, 0);
    js_value limit = js_argument(arguments, 1);
    js_value species = js_species_of(vm, regexp);
    if (js_identical(species, js_object_value(vm->intrinsics[JS_REGEXP_CONSTRUCTOR])) &&
        js_is_pristine(vm, regexp) && !js_is_object(limit)) {
        js_splitting s = js_begin_splitting(vm, subject, limit);
        split_pristine(vm, &s, (js_regexp *)regexp);
        return js_object_value(s.pieces);
    }
    js_string *letters = js_flag_letters(vm, regexp);
    uint32_t flags = js_flags_among(letters);
    if (!(flags & REGEXP_STICKY))
        letters = js_concatenate(vm, letters, js_string_from_unit(vm, 'y'));
    js_object *splitter = construct_copy(vm, species, regexp, letters);
    js_splitting s = js_begin_splitting(vm, subject, limit);
    split_by_exec(vm, &s, splitter, flags);
    return js_object_value(s.pieces);
}

static const js_native_entry methods[] = {
    METHOD("[Symbol.match]", js_regexp_match, 1),
    METHOD("[Symbol.matchAll]", js_regexp_match_all, 1),
    METHOD("[Symbol.replace]", js_regexp_replace, 2),
    METHOD("[Symbol.search]", js_regexp_find, 1),
    METHOD("[Symbol.split]", js_regexp_split, 2),
};

void js_install_regexp_protocol(js_vm *vm)
{
    DEFINE_NATIVES(vm, vm->intrinsics[JS_REGEXP_PROTOTYPE], methods);
    js_define_iterator_prototype(vm, JS_MATCH_ITERATOR_PROTOTYPE, &iterator_class, iterator_next,
                                 0);
}
