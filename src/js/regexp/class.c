/* Character classes: sorted ranges, and a bit for each Latin-1 unit. */
#include "js/regexp/tree.h"

#include <stdlib.h>

static const unit_range digits[] = {{'0', '9'}};
static const unit_range word_units[] = {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
static const unit_range line_terminators[] = {{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}};

static int compare_ranges(const void *a, const void *b)
{
    return ((const unit_range *)a)->first - ((const unit_range *)b)->first;
}

/* Sorts and joins the ranges from `start` on. */
static void normalize(range_vector *ranges, uint32_t start)
{
    if (ranges->count - start < 2)
        return;
    qsort(ranges->items + start, ranges->count - start, sizeof(unit_range), compare_ranges);
    uint32_t kept = start;
    for (uint32_t i = start + 1; i < ranges->count; i++) {
        unit_range *last = &ranges->items[kept];
        if (ranges->items[i].first <= last->last + 1)
            last->last = MAX(last->last, ranges->items[i].last);
        else
            ranges->items[++kept] = ranges->items[i];
    }
    ranges->count = kept + 1;
}

/* Replaces the ranges from `start` on, which touch neither end of the units, by their gaps. */
static void complement(arena *memory, range_vector *ranges, uint32_t start)
{
    normalize(ranges, start);
    uint16_t next = 0;
    for (uint32_t i = start; i < ranges->count; i++) {
        unit_range range = ranges->items[i];
        ranges->items[i] = (unit_range){next, (uint16_t)(range.first - 1)};
        next = (uint16_t)(range.last + 1);
    }
    vector_push(memory, ranges, (unit_range){next, UINT16_MAX});
}

/* Under the flag `i`, each member brings its canonical case along. */
void class_add_range(arena *memory, regexp_tree *tree, uint16_t first, uint16_t last)
{
    vector_push(memory, &tree->ranges, (unit_range){first, last});
    if (!(tree->flags & REGEXP_IGNORE_CASE))
        return;
    for (uint32_t unit = first; unit <= last; unit++) {
        uint16_t canonical = canonical_case((uint16_t)unit);
        if (canonical >= first && canonical <= last)
            continue;
        if (vector_last(&tree->ranges).last + 1 == canonical)
            vector_last(&tree->ranges).last = canonical;
        else
            vector_push(memory, &tree->ranges, (unit_range){canonical, canonical});
    }
}

/* All of these hold both cases of each of their letters already. */
void class_add_escape(arena *memory, regexp_tree *tree, uint32_t letter)
{
    range_vector *ranges = &tree->ranges;
    uint32_t start = ranges->count;
    if (letter == 'd' || letter == 'D')
        vector_append(memory, ranges, digits, COUNT_OF(digits));
    else if (letter == 'w' || letter == 'W')
        vector_append(memory, ranges, word_units, COUNT_OF(word_units));
    else
        vector_append(memory, ranges, line_terminators, COUNT_OF(line_terminators));
    if (letter == 's' || letter == 'S')
        vector_append(memory, ranges, white_space_ranges, COUNT_OF(white_space_ranges));
    if (letter == 'D' || letter == 'W' || letter == 'S')
        complement(memory, ranges, start);
}

bool class_ranges_have(const regexp_class *class, const unit_range *ranges, uint16_t unit)
{
    if (class->is_folded)
        unit = canonical_case(unit);
    uint32_t low = class->first_range;
    uint32_t high = low + class->range_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (unit < ranges[middle].first)
            high = middle;
        else if (unit > ranges[middle].last)
            low = middle + 1;
        else
            return !class->is_inverted;
    }
    return class->is_inverted;
}

static void fill_filter(regexp_class *class, const unit_range *ranges)
{
    uint32_t highest = 0;
    for (uint32_t i = 0; i < class->range_count; i++) {
        unit_range range = ranges[class->first_range + i];
        for (uint32_t unit = range.first; unit <= range.last && unit <= MAX_LATIN1; unit++)
            filter_add(&class->filter, unit);
        highest = range.last;
    }
    /* No unit beyond ASCII has its canonical case within it, nor the other way round. */
    uint32_t last_cased = highest > MAX_ASCII ? MAX_LATIN1 : 'z';
    for (uint16_t unit = 'a'; class->is_folded && unit <= last_cased; unit++) {
        if (class_ranges_have(class, ranges, unit))
            filter_add(&class->filter, unit);
    }
    if (highest > (class->is_folded ? MAX_ASCII : MAX_LATIN1))
        filter_add(&class->filter, AHEAD_WIDE);
}

uint32_t class_finish(arena *memory, regexp_tree *tree, uint32_t first_range, bool is_inverted)
{
    normalize(&tree->ranges, first_range);
    regexp_class class = {
        .first_range = first_range,
        .range_count = tree->ranges.count - first_range,
        .is_folded = tree->flags & REGEXP_IGNORE_CASE,
    };
    fill_filter(&class, tree->ranges.items);
    if (is_inverted) {
        class.is_inverted = true;
        for (uint32_t i = 0; i < AHEAD_WIDE / 64; i++)
            class.filter.words[i] = ~class.filter.words[i];
        filter_add(&class.filter, AHEAD_WIDE);
    }
    vector_push(memory, &tree->classes, class);
    return tree->classes.count - 1;
}
