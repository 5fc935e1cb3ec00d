/* Single characters as a pattern spells them, and the names of groups. Without the flag `u` or `v`,
 * an escape that is malformed stands for its letter, as Annex B has it. */
#include "js/regexp/parser.h"
#include "js/text/number.h"

enum { UNIT_DIGITS = 4, BYTE_DIGITS = 2, HEXADECIMAL = 16, CONTROL_COUNT = 32 };

static uint32_t take_code_point(regexp_parser *p)
{
    uint32_t unit = take(p);
    bool is_pair = is_lead_surrogate(unit) && is_trail_surrogate(peek(p, 0));
    return is_pair ? join_surrogates(unit, take(p)) : unit;
}

uint32_t regexp_take_character(regexp_parser *p)
{
    return is_unicode(p) ? take_code_point(p) : take(p);
}

static uint32_t parse_octal(regexp_parser *p, uint32_t value)
{
    for (uint32_t more = value < 4 ? 2 : 1; more > 0 && digit_value(peek(p, 0)) < 8; more--)
        value = value * 8 + digit_value(take(p));
    return value;
}

/* These give NO_INDEX for what is malformed. */
static uint32_t parse_hex(regexp_parser *p, uint32_t digits)
{
    uint32_t value = number_scan_hex(p->pattern, p->position, digits);
    p->position += value == NO_INDEX ? 0 : digits;
    return value;
}

/* After `\u`. */
static uint32_t parse_code_point(regexp_parser *p)
{
    if (accept(p, '{')) {
        double value = 0;
        text_span rest = span_slice(p->pattern, p->position, p->pattern.length);
        uint32_t length = number_scan_integer(rest, HEXADECIMAL, &value);
        p->position += length;
        return length > 0 && value <= MAX_CODE_POINT && accept(p, '}') ? (uint32_t)value : NO_INDEX;
    }
    uint32_t unit = parse_hex(p, UNIT_DIGITS);
    if (!is_lead_surrogate(unit) || peek(p, 0) != '\\' || peek(p, 1) != 'u')
        return unit;
    uint32_t trail = number_scan_hex(p->pattern, p->position + 2, UNIT_DIGITS);
    if (!is_trail_surrogate(trail))
        return unit;
    p->position += 2 + UNIT_DIGITS;
    return join_surrogates(unit, trail);
}

static uint32_t parse_control(regexp_parser *p, bool in_class)
{
    uint32_t digit = digit_value(peek(p, 0));
    bool is_letter = digit >= 10 && digit != NOT_A_DIGIT;
    if (is_letter || (in_class && !is_unicode(p) && (digit < 10 || peek(p, 0) == '_')))
        return take(p) % CONTROL_COUNT;
    return NO_INDEX;
}

static bool may_be_escaped(const regexp_parser *p, uint32_t unit, bool in_class)
{
    if (!is_unicode(p))
        return unit != 'k' || !p->first_pass || p->first_pass->names.count == 0;
    const char *in_sets = p->tree->flags & REGEXP_UNICODE_SETS ? "&-!#%,:;<=>@`~" : "-";
    return is_one_of(unit, "^$\\.*+?()[]{}|/") || (in_class && is_one_of(unit, in_sets));
}

uint32_t regexp_parse_character_escape(regexp_parser *p, bool in_class)
{
    static const char letters[] = "btnvfr"; /* of the controls from '\b' on */
    uint32_t unit = take(p);
    if (unit == END_OF_PATTERN)
        fail(p, "a backslash ends the pattern");
    if (is_one_of(unit, letters))
        return '\b' + (uint32_t)(strchr(letters, (int)unit) - letters);
    if (is_unicode(p) ? unit == '0' && digit_value(peek(p, 0)) >= 10 : digit_value(unit) < 8)
        return parse_octal(p, digit_value(unit));

    uint32_t value = NO_INDEX;
    if (unit == 'c')
        value = parse_control(p, in_class);
    else if (unit == 'x')
        value = parse_hex(p, BYTE_DIGITS);
    else if (unit == 'u')
        value = is_unicode(p) ? parse_code_point(p) : parse_hex(p, UNIT_DIGITS);
    if (value != NO_INDEX)
        return value;

    p->has_references |= unit == 'k';
    if (!may_be_escaped(p, unit, in_class))
        fail(p, "an escape is not valid");
    if (unit != 'c' || p->error)
        return p->error ? 0 : unit;
    p->position--;
    return '\\';
}

text_span regexp_parse_name(regexp_parser *p)
{
    VECTOR(uint16_t) name = {0};
    do {
        uint32_t character = take_code_point(p);
        if (character == '\\')
            character = accept(p, 'u') ? parse_code_point(p) : NO_INDEX;
        if (!(name.count == 0 ? is_identifier_start : is_identifier_part)(character)) {
            fail(p, "the name of a group is not valid");
            character = '_';
        }
        vector_reserve(p->work->memory, &name, 2);
        name.count += encode_utf16(character, name.items + name.count);
    } while (!p->error && !accept(p, '>'));
    return span_of_units(name.items, name.count);
}
