#include "js/regexp/set.h"

#include <stdlib.h>

void regexp_spend(regexp_work *work, size_t bytes)
{
    work->held += bytes;
    if (work->host)
        work->host->poll(work->host->context, work->held);
}

void set_add_ranges(regexp_work *work, character_set *set, const code_range *ranges, uint32_t count)
{
    if (!work->host)
        return;
    uint32_t capacity = set->ranges.capacity;
    vector_append(work->memory, &set->ranges, ranges, count);
    if (set->ranges.capacity != capacity)
        regexp_spend(work, set->ranges.capacity * sizeof *ranges);
}

void set_add_range(regexp_work *work, character_set *set, uint32_t first, uint32_t last)
{
    if (set->ranges.count > 0 && vector_last(&set->ranges).last + 1 == first)
        vector_last(&set->ranges).last = last;
    else
        set_add_ranges(work, set, &(code_range){first, last}, 1);
}

void set_add_string(regexp_work *work, character_set *set, const uint32_t *characters,
                    uint32_t length, case_rule rule)
{
    if (length == 1) {
        set_add_range(work, set, characters[0], characters[0]);
    } else if (work->host) {
        regexp_spend(work, 2 * sizeof(code_string) + length * sizeof *characters);
        uint32_t *copy = arena_array(work->memory, uint32_t, length);
        for (uint32_t i = 0; i < length; i++)
            copy[i] = least_in_orbit(characters[i], rule);
        vector_push(work->memory, &set->strings, (code_string){copy, length});
    }
}

void set_add_all(regexp_work *work, character_set *set, const character_set *other)
{
    set_add_ranges(work, set, other->ranges.items, other->ranges.count);
    regexp_spend(work, other->strings.count * sizeof(code_string));
    vector_append(work->memory, &set->strings, other->strings.items, other->strings.count);
}

static int compare_ranges(const void *a, const void *b)
{
    return (int)((const code_range *)a)->first - (int)((const code_range *)b)->first;
}

static int compare_strings(const void *first, const void *second)
{
    const code_string *a = first;
    const code_string *b = second;
    if (a->length != b->length || a->length == 0)
        return (int)b->length - (int)a->length;
    return memcmp(a->characters, b->characters, a->length * sizeof *a->characters);
}

static void tidy_ranges(range_vector *ranges)
{
    uint32_t in_order = 1;
    while (in_order < ranges->count &&
           ranges->items[in_order - 1].first <= ranges->items[in_order].first)
        in_order++;
    if (in_order < ranges->count)
        qsort(ranges->items, ranges->count, sizeof(code_range), compare_ranges);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < ranges->count; i++) {
        if (kept > 0 && ranges->items[i].first <= ranges->items[kept - 1].last + 1)
            ranges->items[kept - 1].last = MAX(ranges->items[kept - 1].last, ranges->items[i].last);
        else
            ranges->items[kept++] = ranges->items[i];
    }
    ranges->count = kept;
}

void set_tidy(character_set *set)
{
    tidy_ranges(&set->ranges);
    if (set->strings.count < 2)
        return;
    code_string *strings = set->strings.items;
    qsort(strings, set->strings.count, sizeof *strings, compare_strings);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < set->strings.count; i++)
        if (compare_strings(&strings[kept - 1], &strings[i]) != 0)
            strings[kept++] = strings[i];
    set->strings.count = kept;
}

void set_add_cases(regexp_work *work, character_set *set, case_rule rule)
{
    set_tidy(set);
    if (rule == CASE_MATTERS)
        return;
    for (uint32_t i = 0, count = set->ranges.count; i < count; i++) {
        code_range range = set->ranges.items[i];
        for (uint32_t member = find_orbit(range.first, rule); member <= range.last;
             member = find_orbit(member + 1, rule)) {
            /* Where the orbit comes back into the range, that member carries on. */
            for (uint32_t other = next_in_orbit(member, rule);
                 other < range.first || other > range.last; other = next_in_orbit(other, rule))
                set_add_range(work, set, other, other);
        }
        regexp_spend(work, 0);
    }
    tidy_ranges(&set->ranges);
}

void set_invert(regexp_work *work, character_set *set, uint32_t last)
{
    tidy_ranges(&set->ranges);
    uint32_t next = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->ranges.count; i++) {
        code_range range = set->ranges.items[i];
        if (range.first > next)
            set->ranges.items[kept++] = (code_range){next, range.first - 1};
        next = range.last + 1;
    }
    set->ranges.count = kept;
    if (next <= last)
        set_add_range(work, set, next, last);
}

/* Keeps the strings that the other has, or those that it lacks. */
static void filter_strings(character_set *set, character_set *other, bool keeps_common)
{
    set_tidy(set);
    set_tidy(other);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->strings.count; i++) {
        bool is_common = other->strings.count > 0 &&
                         bsearch(&set->strings.items[i], other->strings.items, other->strings.count,
                                 sizeof(code_string), compare_strings);
        if (is_common == keeps_common)
            set->strings.items[kept++] = set->strings.items[i];
    }
    set->strings.count = kept;
}

static void subtract_ranges(regexp_work *work, character_set *set, const character_set *other)
{
    set_invert(work, set, MAX_CODE_POINT);
    set_add_ranges(work, set, other->ranges.items, other->ranges.count);
    set_invert(work, set, MAX_CODE_POINT);
}

void set_intersect(regexp_work *work, character_set *set, character_set *other)
{
    filter_strings(set, other, true);
    set_invert(work, other, MAX_CODE_POINT);
    subtract_ranges(work, set, other);
}

void set_subtract(regexp_work *work, character_set *set, character_set *other)
{
    filter_strings(set, other, false);
    subtract_ranges(work, set, other);
}
