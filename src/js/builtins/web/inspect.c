/* Showing a value with its contents, as node's console does. It calls no trap, and no getter but
 * that of Symbol.toStringTag. */
#include "js/builtins/collection.h"
#include "js/builtins/date.h"
#include "js/builtins/proxy.h"
#include "js/builtins/regexp.h"
#include "js/builtins/symbol.h"
#include "js/builtins/typed_array.h"
#include "js/builtins/web/layout.h"
#include "js/builtins/web/web.h"
#include "js/objects/promise.h"
#include "js/text/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_ITEMS = 100, MAX_CHARACTERS = 10000, STEP = 2, LEVELS_ON_A_LINE = 3 };

typedef struct inspection {
    js_vm *vm;
    uint32_t max_depth;
    uint32_t latest_depth; /* of the object that was last opened and had entries */
    js_list open;          /* the objects that are being shown, from the outermost */
    js_list circular;      /* those that have been met within themselves */
} inspection;

/* One object on its way to being shown. */
typedef struct subject {
    js_object *object;
    js_string *class_name; /* NULL if it has no prototype */
    js_string *tag;        /* NULL unless it says more than the class */
    js_listing listing;
} subject;

static js_string *show(inspection *in, js_value value);

static uint32_t indent_of(const inspection *in)
{
    return STEP * in->open.count;
}

static WEFT_PRINTF(2, 3) js_string *printed(js_vm *vm, const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return js_string_from_text(vm, text);
}

static js_string *enclosed(js_vm *vm, const char *before, js_string *text, const char *after)
{
    return js_concatenate(vm, js_concatenate(vm, js_string_from_text(vm, before), text),
                          js_string_from_text(vm, after));
}

static js_string *counted(js_vm *vm, const char *before, uint64_t count, const char *noun,
                          const char *after)
{
    return printed(vm, "%s%" PRIu64 " %s%s%s", before, count, noun, count == 1 ? "" : "s", after);
}

static bool spells(js_vm *vm, js_string *string, const char *text)
{
    return string && js_string_equals(vm, string, js_string_from_text(vm, text));
}

static uint32_t find_in(const js_list *list, js_value value)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (js_identical(list->items[i], value))
            return i;
    return NO_INDEX;
}

static js_string *show_primitive(js_vm *vm, js_value value, uint32_t indent)
{
    if (js_is_symbol(value))
        return js_symbol_to_string(vm, js_as_symbol(value));
    if (js_is_number(value) && js_as_number(value) == 0 && signbit(js_as_number(value)))
        return js_string_from_text(vm, "-0");
    js_string *text = js_to_string(vm, value);
    if (!js_is_string(value))
        return js_is_bigint(value) ? enclosed(vm, "", text, "n") : text;
    uint32_t shown = MIN(js_string_length(text), (uint32_t)MAX_CHARACTERS);
    js_string *quoted = js_quote(vm, js_substring(vm, text, 0, shown), indent);
    uint32_t rest = js_string_length(text) - shown;
    return rest ? js_concatenate(vm, quoted, counted(vm, "... ", rest, "more character", ""))
                : quoted;
}

/* ---- Names ---- */

/* Undefined unless it is data. */
static js_value own_data(js_vm *vm, js_object *object, js_key key)
{
    js_descriptor descriptor;
    return !js_is_exotic(object) && js_get_own_property(vm, object, key, &descriptor)
               ? descriptor.value
               : JS_UNDEFINED;
}

/* NULL if it has none. */
static js_string *name_of(js_vm *vm, js_value function)
{
    js_value name = js_is_callable(function) ? own_data(vm, js_as_object(function), vm->names.name)
                                             : JS_UNDEFINED;
    return js_is_string(name) && js_to_boolean(name) ? js_flatten(vm, js_as_string(name)) : NULL;
}

static js_string *class_name_of(js_vm *vm, const js_object *object)
{
    js_object *link = js_stored_prototype(object);
    if (!link)
        return NULL;
    for (; link; link = js_stored_prototype(link)) {
        js_string *name = name_of(vm, own_data(vm, link, vm->names.constructor));
        if (name)
            return name;
    }
    return js_string_from_text(vm, "Object");
}

static js_string *tag_of(js_vm *vm, const subject *s)
{
    js_descriptor own;
    if (!js_is_exotic(s->object) &&
        js_get_own_property(vm, s->object, vm->symbols.toStringTag, &own) &&
        own.attributes & JS_ENUMERABLE)
        return NULL;
    js_value tag = js_get(vm, s->object, vm->symbols.toStringTag);
    bool says_more = js_is_string(tag) && js_to_boolean(tag) &&
                     !(s->class_name && js_string_equals(vm, s->class_name, js_as_string(tag)));
    return says_more ? js_as_string(tag) : NULL;
}

static void append(js_vm *vm, subject *s, const char *before, js_string *text, const char *after)
{
    js_append_string(vm, &s->listing.heading, enclosed(vm, before, text, after));
}

/* Such as `Map(2)`, `Point [tag]` or `[Object: null prototype]`. */
static void write_class(js_vm *vm, subject *s, const char *fallback, uint32_t size)
{
    js_string *name = s->class_name ? s->class_name : js_string_from_text(vm, fallback);
    if (size != NO_INDEX)
        name = js_concatenate(vm, name, printed(vm, "(%u)", size));
    append(vm, s, s->class_name ? "" : "[", name, s->class_name ? "" : ": null prototype]");
    if (s->tag && (s->class_name || !spells(vm, s->tag, fallback)))
        append(vm, s, " [", s->tag, "]");
}

static bool is_of_class(js_vm *vm, const subject *s, const char *name)
{
    return !s->tag && spells(vm, s->class_name, name);
}

/* ---- Entries ---- */

static void add(inspection *in, subject *s, js_string *entry)
{
    js_list_push(in->vm, &s->listing.entries, js_string_value(entry));
}

static void add_named(inspection *in, subject *s, const char *label, js_value value)
{
    add(in, s, enclosed(in->vm, label, show(in, value), ""));
}

static void add_rest(inspection *in, subject *s, uint64_t count)
{
    if (count > 0)
        add(in, s, counted(in->vm, "... ", count, "more item", ""));
}

static js_string *show_key(js_vm *vm, js_key key)
{
    js_value name = js_key_to_value(vm, key);
    if (js_is_symbol(name))
        return js_symbol_to_string(vm, js_as_symbol(name));
    js_string *text = js_as_string(name);
    bool is_plain = js_string_length(text) > 0 && digit_value(js_string_at(text, 0)) >= 10;
    for (uint32_t i = 0; i < js_string_length(text) && is_plain; i++)
        is_plain =
            js_string_at(text, i) == '_' || digit_value(js_string_at(text, i)) != NOT_A_DIGIT;
    return is_plain ? text : js_quote(vm, text, NO_INDEX);
}

static js_string *show_property(inspection *in, js_object *object, js_key key)
{
    js_descriptor found;
    if (!js_get_own_property(in->vm, object, key, &found))
        return show(in, JS_UNDEFINED);
    bool gets = !js_is_undefined(found.getter);
    bool sets = !js_is_undefined(found.setter);
    if (!gets && !sets)
        return show(in, found.value);
    return js_string_from_text(in->vm, !sets ? "[Getter]" : !gets ? "[Setter]" : "[Getter/Setter]");
}

/* An array's indices are the first of its keys. A typed array has all of its own. */
static void add_elements(inspection *in, subject *s, uint32_t length, js_key_list keys)
{
    js_listing *listing = &s->listing;
    listing->is_numeric = true;
    uint32_t at = 0;
    for (uint32_t shown = 0; at < length && listing->entries.count < MAX_ITEMS;) {
        uint32_t next = at;
        if (js_kind_of(s->object) == JS_KIND_ARRAY)
            next = shown < keys.count && js_key_is_index(keys.items[shown])
                       ? js_key_index(keys.items[shown])
                       : length;
        js_value element = own_data(in->vm, s->object, js_index_key(at));
        listing->is_numeric &= js_is_number(element) || js_is_bigint(element);
        if (next > at) {
            add(in, s, counted(in->vm, "<", next - at, "empty item", ">"));
            at = next;
        } else {
            add(in, s, show_property(in, s->object, js_index_key(at++)));
            shown++;
        }
    }
    listing->column_count = listing->entries.count;
    add_rest(in, s, length - at);
}

static void add_members(inspection *in, subject *s, bool is_map)
{
    const js_ordered_table *table = &((js_collection *)s->object)->table;
    js_cursor cursor = {0};
    uint32_t size = table->size;
    for (const js_entry *next; s->listing.entries.count < MIN(size, MAX_ITEMS) &&
                               (next = js_ordered_next(table, &cursor));) {
        js_entry entry = *next;
        js_string *key = show(in, entry.key);
        add(in, s,
            is_map
                ? js_concatenate(in->vm, key, enclosed(in->vm, " => ", show(in, entry.value), ""))
                : key);
    }
    add_rest(in, s, size - s->listing.entries.count);
}

static void add_bytes(inspection *in, subject *s, const js_array_buffer *buffer)
{
    js_vm *vm = in->vm;
    js_builder bytes = {0};
    for (uint32_t i = 0; i < MIN(buffer->size, MAX_ITEMS); i++)
        js_append_string(vm, &bytes, printed(vm, "%s%02x", i ? " " : "", buffer->bytes[i]));
    if (buffer->size > MAX_ITEMS)
        js_append_string(vm, &bytes,
                         counted(vm, " ... ", buffer->size - MAX_ITEMS, "more byte", ""));
    add(in, s,
        buffer->is_detached
            ? printed(vm, "(detached)")
            : enclosed(vm, "[Uint8Contents]: <", js_builder_finish(vm, &bytes), ">"));
    add_named(in, s, "[byteLength]: ", js_integer(buffer->size));
}

static void add_outcome(inspection *in, subject *s, const js_promise *promise)
{
    if (promise->state == JS_PENDING)
        add(in, s, printed(in->vm, "<pending>"));
    else
        add_named(in, s, promise->state == JS_REJECTED ? "<rejected> " : "", promise->result);
}

/* What the object holds besides its properties. */
static void add_contents(inspection *in, subject *s, js_key_list keys)
{
    js_value value = js_object_value(s->object);
    const js_view *view = js_view_of(value);
    if (js_kind_of(s->object) == JS_KIND_ARRAY) {
        add_elements(in, s, s->object->array_length, keys);
    } else if (js_as_typed_array(value)) {
        add_elements(in, s, js_typed_length(js_as_typed_array(value)), keys);
    } else if (view) {
        add_named(in, s, "[byteLength]: ", js_integer(js_view_size(view)));
        add_named(in, s, "[byteOffset]: ", js_integer(view->offset));
        add_named(in, s, "[buffer]: ", js_object_value(&view->buffer->object));
    } else if (js_as_buffer(value)) {
        add_bytes(in, s, js_as_buffer(value));
    } else if (js_has_class(value, &js_promise_class)) {
        add_outcome(in, s, js_as_promise(value));
    } else if (js_family_of(value) <= JS_SET) {
        add_members(in, s, js_family_of(value) == JS_MAP);
    } else if (js_family_of(value) < JS_FAMILY_COUNT) {
        add(in, s, printed(in->vm, "<items unknown>"));
    }
}

static bool has_elements(const js_object *object)
{
    js_kind kind = js_kind_of(object);
    return kind == JS_KIND_ARRAY || js_kind_is_typed_array(kind);
}

static void add_properties(inspection *in, subject *s, js_key_list keys)
{
    js_vm *vm = in->vm;
    bool is_error = js_kind_of(s->object) == JS_KIND_ERROR;
    for (uint32_t i = 0; i < keys.count; i++) {
        js_key key = keys.items[i];
        if (js_key_is_index(key) &&
            (has_elements(s->object) || js_kind_of(s->object) == JS_KIND_STRING_WRAPPER))
            continue;
        if (is_error &&
            (js_key_equals(key, vm->names.name) || js_key_equals(key, vm->names.message) ||
             js_key_equals(key, vm->names.stack)))
            continue;
        add(in, s,
            js_concatenate(vm, show_key(vm, key),
                           enclosed(vm, ": ", show_property(in, s->object, key), "")));
    }
    const js_key hidden[] = {vm->names.cause, vm->names.errors};
    for (uint32_t i = 0; is_error && i < COUNT_OF(hidden); i++) {
        js_descriptor found;
        if (js_get_own_property(vm, s->object, hidden[i], &found) &&
            !(found.attributes & JS_ENUMERABLE))
            add(in, s,
                js_concatenate(vm, enclosed(vm, "[", show_key(vm, hidden[i]), "]: "),
                               show_property(in, s->object, hidden[i])));
    }
}

/* ---- Headings ---- */

static void head_function(js_vm *vm, subject *s)
{
    js_string *name = name_of(vm, js_object_value(s->object));
    text_span source = js_span(js_function_source(vm, s->object));
    if (js_is_constructor(js_object_value(s->object)) &&
        span_matches_at(source, 0, span_of_latin1("class", sizeof "class" - 1))) {
        js_object *parent = js_stored_prototype(s->object);
        js_string *parent_name = parent ? name_of(vm, js_object_value(parent)) : NULL;
        append(vm, s, "[class ", name ? name : printed(vm, "(anonymous)"), "");
        append(vm, s, parent_name ? " extends " : "",
               parent_name ? parent_name : js_empty_string(vm), "]");
        return;
    }
    append(vm, s, "[", s->class_name ? s->class_name : printed(vm, "Function"), name ? ": " : " ");
    append(vm, s, "", name ? name : printed(vm, "(anonymous)"), "]");
}

/* Its stack, under the name and the message that it has now. */
static void head_error(js_vm *vm, subject *s, uint32_t indent)
{
    static const char frame_start[] = "\n    at ";
    js_string *stack = js_flatten(vm, js_inherited_text(vm, s->object, vm->names.stack, ""));
    uint32_t frames =
        span_find(js_span(stack), span_of_latin1(frame_start, sizeof frame_start - 1), 0);
    js_string *name = js_inherited_text(vm, s->object, vm->names.name, "Error");
    js_string *message = js_inherited_text(vm, s->object, vm->names.message, "");
    js_string *text = spells(vm, name, "Error") && s->class_name ? s->class_name : name;
    if (js_string_length(message) > 0)
        text = js_concatenate(vm, text, enclosed(vm, ": ", message, ""));
    text = frames == NO_INDEX
               ? enclosed(vm, "[", text, "]")
               : js_concatenate(vm, text, js_substring(vm, stack, frames, js_string_length(stack)));
    append(vm, s, "", js_indent(vm, text, indent), "");
}

/* For the objects that may be shown without brackets. False for any other. */
static bool head_in_full(js_vm *vm, subject *s, uint32_t indent)
{
    static const char *const wrapped[] = {
        "[Boolean: ", "[Number: ", "[String: ", "[BigInt: ", "[Symbol: "};
    js_value value = js_object_value(s->object);
    js_kind kind = js_kind_of(s->object);
    if (js_is_callable(value))
        head_function(vm, s);
    else if (kind == JS_KIND_ERROR)
        head_error(vm, s, indent);
    else if (kind >= JS_KIND_BOOLEAN_WRAPPER && kind <= JS_KIND_SYMBOL_WRAPPER)
        append(vm, s, wrapped[kind - JS_KIND_BOOLEAN_WRAPPER],
               show_primitive(vm, ((js_wrapper *)s->object)->primitive, NO_INDEX), "]");
    else if (js_as_regexp(value))
        append(vm, s, "", js_regexp_literal(vm, js_as_regexp(value)), "");
    else if (js_has_class(value, &js_date_class))
        append(vm, s, "", js_date_to_iso(vm, ((js_date *)s->object)->time), "");
    else
        return false;
    return true;
}

static void head_container(js_vm *vm, subject *s)
{
    js_value value = js_object_value(s->object);
    js_kind kind = js_kind_of(s->object);
    if (kind == JS_KIND_ARGUMENTS)
        append(vm, s, "[Arguments]", js_empty_string(vm), "");
    else if (kind == JS_KIND_ARRAY && !is_of_class(vm, s, "Array"))
        write_class(vm, s, "Array", s->object->array_length);
    else if (js_as_typed_array(value))
        write_class(vm, s, js_typed_array_name(kind), js_typed_length(js_as_typed_array(value)));
    else if (js_family_of(value) <= JS_SET)
        write_class(vm, s, js_collection_classes[js_family_of(value)].name,
                    ((js_collection *)s->object)->table.size);
    else if (kind != JS_KIND_ARRAY && !is_of_class(vm, s, "Object"))
        write_class(vm, s, js_is_exotic(s->object) ? "Module" : "Object", NO_INDEX);
}

/* ---- Objects ---- */

/* The enumerable ones, but for the indices of a typed array, which may be very many. */
static js_key_list keys_of(js_vm *vm, js_object *object)
{
    uint32_t which = JS_STRING_KEYS | JS_SYMBOL_KEYS | JS_ONLY_ENUMERABLE;
    return js_own_keys(vm, object,
                       which | (js_kind_is_typed_array(js_kind_of(object)) ? JS_NO_INDICES : 0));
}

static bool has_contents(js_value value)
{
    if (js_has_kind(value, JS_KIND_ARRAY))
        return js_as_object(value)->array_length > 0;
    if (js_as_typed_array(value))
        return js_typed_length(js_as_typed_array(value)) > 0;
    if (js_family_of(value) <= JS_SET)
        return ((js_collection *)js_as_object(value))->table.size > 0;
    return js_family_of(value) < JS_FAMILY_COUNT || js_as_buffer(value) || js_view_of(value) ||
           js_has_class(value, &js_promise_class);
}

static js_string *show_object(inspection *in, js_object *object)
{
    js_vm *vm = in->vm;
    js_value value = js_object_value(object);
    uint32_t indent = indent_of(in);
    subject s = {object, class_name_of(vm, object),
                 .listing = {.brackets = has_elements(object) ? "[]" : "{}"}};
    s.tag = tag_of(vm, &s);
    js_key_list keys = keys_of(vm, object);
    if (in->open.count > in->max_depth && (keys.count > 0 || has_contents(value))) {
        write_class(vm, &s, has_elements(object) ? "Array" : "Object", NO_INDEX);
        js_string *class = js_builder_finish(vm, &s.listing.heading);
        return s.class_name ? enclosed(vm, "[", class, "]") : class;
    }
    bool needs_no_brackets = head_in_full(vm, &s, indent);
    if (!needs_no_brackets)
        head_container(vm, &s);

    if (keys.count > 0 || has_contents(value))
        in->latest_depth = in->open.count;
    js_list_push(vm, &in->open, value);
    if (in->open.count <= in->max_depth + 1) {
        add_contents(in, &s, keys);
        uint32_t element_count = s.listing.entries.count;
        add_properties(in, &s, keys);
        if (has_elements(object) && s.listing.column_count == element_count &&
            s.listing.entries.count > element_count) {
            s.listing.column_count = MIN(s.listing.entries.count, (uint32_t)MAX_ITEMS);
            s.listing.is_numeric = false;
        }
    }
    in->open.count--;
    s.listing.is_deep =
        s.listing.entries.count > 0 && in->latest_depth >= in->open.count + LEVELS_ON_A_LINE;

    js_string *text = needs_no_brackets && s.listing.entries.count == 0
                          ? js_builder_finish(vm, &s.listing.heading)
                          : js_lay_out(vm, &s.listing, indent);
    uint32_t reference = find_in(&in->circular, value);
    return reference == NO_INDEX
               ? text
               : js_concatenate(vm, printed(vm, "<ref *%u> ", reference + 1), text);
}

static js_string *show(inspection *in, js_value value)
{
    js_vm *vm = in->vm;
    js_poll(vm);
    const js_proxy *proxy = js_as_proxy(value);
    if (proxy)
        return proxy->target ? enclosed(vm, "Proxy(", show(in, js_object_value(proxy->target)), ")")
                             : printed(vm, "<Revoked Proxy>");
    if (!js_is_object(value))
        return show_primitive(vm, value, indent_of(in));
    if (find_in(&in->open, value) == NO_INDEX)
        return show_object(in, js_as_object(value));
    if (find_in(&in->circular, value) == NO_INDEX)
        js_list_push(vm, &in->circular, value);
    return printed(vm, "[Circular *%u]", find_in(&in->circular, value) + 1);
}

js_string *js_inspect(js_vm *vm, js_value value, uint32_t depth)
{
    return js_flatten(vm, show(&(inspection){vm, .max_depth = depth}, value));
}
