#include "js/text/unicode.h"

#include <stdlib.h>
#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

enum { ZERO_WIDTH_NON_JOINER = 0x200c, ZERO_WIDTH_JOINER = 0x200d, REPLACEMENT_CHARACTER = 0xfffd };

const unit_range white_space_ranges[] = {
    {'\t', '\t'},     {'\v', '\f'},     {' ', ' '},       {0xa0, 0xa0},     {0x1680, 0x1680},
    {0x2000, 0x200a}, {0x202f, 0x202f}, {0x205f, 0x205f}, {0x3000, 0x3000}, {0xfeff, 0xfeff},
};

bool is_white_space(uint32_t code_point)
{
    for (uint32_t i = 0; i < COUNT_OF(white_space_ranges); i++) {
        if (code_point <= white_space_ranges[i].last)
            return code_point >= white_space_ranges[i].first;
    }
    return false;
}

bool is_identifier_start(uint32_t code_point)
{
    return code_point == '$' || code_point == '_' || uc_is_property_id_start(code_point);
}

bool is_identifier_part(uint32_t code_point)
{
    return code_point == '$' || code_point == ZERO_WIDTH_NON_JOINER ||
           code_point == ZERO_WIDTH_JOINER || uc_is_property_id_continue(code_point);
}

uint32_t encode_utf16(uint32_t code_point, uint16_t units[2])
{
    if (code_point >= FIRST_SUPPLEMENTARY)
        return (uint32_t)u16_uctomb(units, code_point, 2);
    units[0] = (uint16_t)code_point;
    return 1;
}

uint32_t encode_utf8(uint32_t code_point, uint8_t bytes[MAX_UTF8_LENGTH])
{
    uint32_t character = is_surrogate(code_point) ? REPLACEMENT_CHARACTER : code_point;
    return (uint32_t)u8_uctomb(bytes, character, MAX_UTF8_LENGTH);
}

uint32_t decode_utf8(const uint8_t *bytes, size_t size, uint32_t *code_point)
{
    return (uint32_t)u8_mbtouc(code_point, bytes, size);
}

uint32_t decode_utf8_strictly(const uint8_t *bytes, size_t size, uint32_t *code_point)
{
    int length = u8_mbtoucr(code_point, bytes, size);
    return length < 0 ? 0 : (uint32_t)length;
}

uint16_t canonical_case(uint16_t unit)
{
    if (unit <= MAX_ASCII)
        return unit >= 'a' && unit <= 'z' ? (uint16_t)(unit - 'a' + 'A') : unit;
    /* A title-case letter is only the stand-in for an upper case of several letters. */
    uint32_t upper = uc_toupper(unit);
    if (upper == unit || upper <= MAX_ASCII || uc_is_general_category(upper, UC_CATEGORY_Lt))
        return unit;
    return (uint16_t)upper;
}

static uint16_t *map_well_formed(const uint16_t *units, size_t count, text_mapping mapping,
                                 size_t *length)
{
    static const uninorm_t forms[] = {
        [MAP_TO_NFC] = UNINORM_NFC,
        [MAP_TO_NFD] = UNINORM_NFD,
        [MAP_TO_NFKC] = UNINORM_NFKC,
        [MAP_TO_NFKD] = UNINORM_NFKD,
    };
    if (mapping == MAP_TO_LOWER)
        return u16_tolower(units, count, NULL, NULL, NULL, length);
    if (mapping == MAP_TO_UPPER)
        return u16_toupper(units, count, NULL, NULL, NULL, length);
    return u16_normalize(forms[mapping], units, count, NULL, length);
}

/* The library turns each lone surrogate into U+FFFD, and no mapping adds, drops or reorders that
 * character. So the two texts have their replacements and what was replaced in the same order. */
static void restore_lone_surrogates(text_span text, uint16_t *mapped)
{
    for (uint32_t i = 0; i < text.length; i++) {
        uint32_t code_point = span_code_point_at(text, i);
        if (code_point >= FIRST_SUPPLEMENTARY) {
            i++;
        } else if (is_surrogate(code_point) || code_point == REPLACEMENT_CHARACTER) {
            while (*mapped != REPLACEMENT_CHARACTER)
                mapped++;
            *mapped++ = (uint16_t)code_point;
        }
    }
}

/* False for all whose case mapping depends on their neighbours, or takes several units. */
static bool maps_alone(uint16_t unit, text_mapping mapping)
{
    static const unit_range special[][7] = {
        [MAP_TO_LOWER] = {{0x130, 0x130}, {0x3a3, 0x3a3}, {0xd800, 0xdfff}},
        [MAP_TO_UPPER] = {{0xdf, 0xdf},
                          {0x149, 0x1f0},
                          {0x390, 0x3b0},
                          {0x587, 0x587},
                          {0x1e96, 0x1fff},
                          {0xd800, 0xdfff},
                          {0xfb00, 0xfb17}},
    };
    for (uint32_t i = 0; i < COUNT_OF(special[0]) && unit >= special[mapping][i].first; i++)
        if (unit <= special[mapping][i].last)
            return false;
    return true;
}

static bool map_unit_by_unit(text_span text, text_mapping mapping, uint16_t *mapped)
{
    for (uint32_t i = 0; i < text.length; i++) {
        uint16_t unit = span_at(text, i);
        if (!maps_alone(unit, mapping))
            return false;
        mapped[i] = (uint16_t)(mapping == MAP_TO_LOWER ? uc_tolower(unit) : uc_toupper(unit));
    }
    return true;
}

uint16_t *unicode_map(text_span text, text_mapping mapping, size_t *length)
{
    uint16_t *units = calloc((size_t)text.length + 1, sizeof *units);
    if (!units)
        return NULL;
    *length = text.length;
    if (mapping <= MAP_TO_UPPER && map_unit_by_unit(text, mapping, units))
        return units;
    for (uint32_t i = 0; i < text.length;) {
        uint32_t code_point = span_code_point_at(text, i);
        i += encode_utf16(is_surrogate(code_point) ? REPLACEMENT_CHARACTER : code_point, units + i);
    }
    uint16_t *mapped = map_well_formed(units, text.length, mapping, length);
    free(units);
    if (mapped)
        restore_lone_surrogates(text, mapped);
    return mapped;
}
