#include "js/text/case.h"

#include "js/text/unicode_data.h"

enum {
    CAPITAL_I_WITH_DOT = 0x130,
    COMBINING_DOT_ABOVE = 0x307,
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
};

/* The first run that ends after the code point, or NULL. */
static const case_run *find_run(const case_table *table, uint32_t code_point)
{
    uint32_t low = 0;
    for (uint32_t high = table->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (table->runs[middle].first + table->runs[middle].length <= code_point)
            low = middle + 1;
        else
            high = middle;
    }
    return low < table->count ? &table->runs[low] : NULL;
}

static uint32_t map_simply(const case_table *table, uint32_t code_point)
{
    const case_run *run = find_run(table, code_point);
    if (!run || code_point < run->first)
        return code_point;
    uint32_t offset = code_point - run->first;
    if (run->step == 0)
        return run->first + (offset ^ 1);
    return run->step == 2 && offset % 2 ? code_point : code_point + (uint32_t)run->delta;
}

uint32_t upper_case_at(text_span text, uint32_t index, uint32_t mapped[MAX_CASE_LENGTH])
{
    uint32_t code_point = span_code_point_at(text, index);
    mapped[0] = map_simply(&unicode_upper, code_point);
    if (mapped[0] != code_point || code_point <= MAX_ASCII ||
        !unicode_set_has(&unicode_cased, code_point))
        return 1;
    uint32_t letters[MAX_MAPPED_NUMBERS];
    uint32_t count = unicode_map_find(&unicode_long_upper, code_point, letters);
    for (uint32_t i = 0; i < MIN(count, (uint32_t)MAX_CASE_LENGTH); i++)
        mapped[i] = letters[i];
    return MAX(count, 1);
}

static bool follows_cased(text_span text, uint32_t index)
{
    while (index > 0) {
        uint32_t code_point = span_code_point_before(text, index);
        if (!unicode_set_has(&unicode_case_ignorable, code_point))
            return unicode_set_has(&unicode_cased, code_point);
        index -= utf16_length(code_point);
    }
    return false;
}

static bool precedes_cased(text_span text, uint32_t index)
{
    while (index < text.length) {
        uint32_t code_point = span_code_point_at(text, index);
        if (!unicode_set_has(&unicode_case_ignorable, code_point))
            return unicode_set_has(&unicode_cased, code_point);
        index += utf16_length(code_point);
    }
    return false;
}

uint32_t simple_lower_case(uint32_t code_point)
{
    return map_simply(&unicode_lower, code_point);
}

uint32_t lower_case_at(text_span text, uint32_t index, uint32_t mapped[MAX_CASE_LENGTH])
{
    uint32_t code_point = span_code_point_at(text, index);
    bool is_final_sigma = code_point == CAPITAL_SIGMA && follows_cased(text, index) &&
                          !precedes_cased(text, index + 1);
    mapped[0] = is_final_sigma ? FINAL_SIGMA : simple_lower_case(code_point);
    mapped[1] = COMBINING_DOT_ABOVE;
    return code_point == CAPITAL_I_WITH_DOT ? 2 : 1;
}

static const case_table *orbits_by(case_rule rule)
{
    return rule == CASE_BY_UPPER ? &unicode_upper_orbits : &unicode_folding_orbits;
}

uint32_t next_in_orbit(uint32_t code_point, case_rule rule)
{
    return rule == CASE_MATTERS ? code_point : map_simply(orbits_by(rule), code_point);
}

uint32_t least_in_orbit(uint32_t code_point, case_rule rule)
{
    uint32_t next;
    while ((next = next_in_orbit(code_point, rule)) > code_point)
        code_point = next;
    return next;
}

uint32_t find_orbit(uint32_t from, case_rule rule)
{
    const case_run *run = rule == CASE_MATTERS ? NULL : find_run(orbits_by(rule), from);
    return run ? MAX(run->first, from) : NO_INDEX;
}
