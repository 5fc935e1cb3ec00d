/* The properties of Unicode that `\p` names. */
#include "js/regexp/set.h"
#include "js/text/unicode_data.h"

static bool is_among(text_span name, const char *names)
{
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (length == name.length && span_matches_at(name, 0, span_of_latin1(names, name.length)))
            return true;
    }
    return false;
}

static const unicode_property *find(const unicode_property *row, text_span name)
{
    while (row->names && !is_among(name, row->names))
        row++;
    return row->names ? row : NULL;
}

static const unicode_property *find_value(text_span name, text_span value)
{
    if (is_among(name, "gc General_Category"))
        return find(unicode_categories, value);
    bool is_extended = is_among(name, "scx Script_Extensions");
    const unicode_property *extended = is_extended ? find(unicode_script_extensions, value) : NULL;
    if (extended || !(is_extended || is_among(name, "sc Script")))
        return extended;
    return find(unicode_scripts, value);
}

static void add_characters(regexp_work *work, character_set *set, const char *members)
{
    for (uint32_t edge = 0; *members;) {
        uint32_t first = edge + unpack_number(&members);
        edge = first + unpack_number(&members);
        set_add_range(work, set, first, edge - 1);
    }
}

static void add_strings(regexp_work *work, character_set *set, const char *members, case_rule rule)
{
    uint32_t string[MAX_MAPPED_NUMBERS];
    while (*members) {
        uint32_t shared = unpack_number(&members);
        uint32_t length = unpack_number(&members);
        for (uint32_t i = shared; i < length; i++)
            string[i] = unpack_number(&members);
        set_add_string(work, set, string, length, rule);
    }
}

property_kind set_add_property(regexp_work *work, character_set *set, text_span expression,
                               case_rule rule)
{
    uint32_t equals = span_find(expression, span_of_latin1("=", 1), 0);
    const unicode_property *row;
    if (equals != NO_INDEX)
        row = find_value(span_slice(expression, 0, equals),
                         span_slice(expression, equals + 1, expression.length));
    else if (!(row = find(unicode_categories, expression)))
        row = find(unicode_binary_properties, expression);
    if (row && work->host)
        add_characters(work, set, row->members);
    if (row)
        return OF_CHARACTERS;

    property_kind kind = NO_PROPERTY;
    for (row = unicode_emoji_properties; (row = find(row, expression)); row++) {
        kind = OF_STRINGS;
        if (work->host)
            add_strings(work, set, row->members, rule);
    }
    return kind;
}
