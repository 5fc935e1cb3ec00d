/* As Unicode's Annex 15 has it. Hangul syllables need no table: they number their parts. */
#include "js/text/normalize.h"

#include "js/text/unicode_data.h"

enum {
    FIRST_SYLLABLE = 0xac00,
    FIRST_LEADING = 0x1100,
    FIRST_VOWEL = 0x1161,
    NO_TRAILING = 0x11a7,
    LEADINGS = 19,
    VOWELS = 21,
    TRAILINGS = 28, /* with none as the first */
    SYLLABLES = LEADINGS * VOWELS * TRAILINGS,
};

enum { CLASS_BITS = 8, CLASS_COUNT = 1 << CLASS_BITS, FEW_MARKS = 32 };

uint32_t combining_class(uint32_t code_point)
{
    if (code_point < FIRST_COMBINING)
        return 0;
    const unicode_set *classes = &unicode_combining_classes;
    uint32_t rank = unicode_set_rank(classes, code_point << CLASS_BITS | (CLASS_COUNT - 1));
    return classes->edges[rank - 1] % CLASS_COUNT;
}

uint32_t decompose(uint32_t code_point, bool for_compatibility, uint32_t *parts)
{
    uint32_t syllable = code_point - FIRST_SYLLABLE;
    if (syllable < SYLLABLES) {
        parts[0] = FIRST_LEADING + syllable / (VOWELS * TRAILINGS);
        parts[1] = FIRST_VOWEL + syllable / TRAILINGS % VOWELS;
        if (syllable % TRAILINGS == 0)
            return 2;
        parts[2] = NO_TRAILING + syllable % TRAILINGS;
        return 3;
    }
    uint32_t step[MAX_MAPPED_NUMBERS];
    uint32_t count = unicode_map_find(&unicode_canonical_parts, code_point, step);
    if (count == 0 && for_compatibility)
        count = unicode_map_find(&unicode_compatible_parts, code_point, step);
    parts[0] = code_point;
    uint32_t length = 0;
    for (uint32_t i = 0; i < count; i++)
        length += decompose(step[i], for_compatibility, parts + length);
    return MAX(length, 1);
}

static void sort_marks(uint32_t *marks, size_t count, uint32_t *spare)
{
    if (count <= FEW_MARKS) {
        for (size_t i = 1; i < count; i++)
            for (size_t at = i;
                 at > 0 && combining_class(marks[at]) < combining_class(marks[at - 1]); at--)
                SWAP(marks[at], marks[at - 1]);
        return;
    }
    size_t starts[CLASS_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[combining_class(marks[i]) + 1]++;
    for (uint32_t i = 1; i < CLASS_COUNT; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        spare[starts[combining_class(marks[i])]++] = marks[i];
    memcpy(marks, spare, count * sizeof *marks);
}

void order_marks(uint32_t *text, size_t length, uint32_t *spare)
{
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && combining_class(text[end]))
            end++;
        sort_marks(text + start, end - start, spare);
    }
}

/* 0 if there is none. */
static uint32_t composite_of(uint32_t first, uint32_t second)
{
    if (second < FIRST_COMBINING)
        return 0;
    if (first - FIRST_LEADING < LEADINGS && second - FIRST_VOWEL < VOWELS)
        return FIRST_SYLLABLE +
               ((first - FIRST_LEADING) * VOWELS + second - FIRST_VOWEL) * TRAILINGS;
    uint32_t syllable = first - FIRST_SYLLABLE;
    if (syllable < SYLLABLES)
        return syllable % TRAILINGS == 0 && second - NO_TRAILING - 1 < TRAILINGS - 1
                   ? first + second - NO_TRAILING
                   : 0;
    uint32_t pairs[MAX_MAPPED_NUMBERS];
    uint32_t count = unicode_map_find(&unicode_composites, first, pairs);
    for (uint32_t i = 0; i < count; i += 2)
        if (pairs[i] == second)
            return pairs[i + 1];
    return 0;
}

size_t compose(uint32_t *text, size_t length)
{
    size_t kept = 0;
    uint32_t *starter = NULL;
    uint32_t last_class = 0; /* of what was last kept */
    for (size_t i = 0; i < length; i++) {
        uint32_t class = combining_class(text[i]);
        bool is_blocked = !starter || (last_class != 0 && last_class >= class);
        uint32_t composite = is_blocked ? 0 : composite_of(*starter, text[i]);
        if (composite) {
            *starter = composite;
            continue;
        }
        if (class == 0)
            starter = &text[kept];
        last_class = class;
        text[kept++] = text[i];
    }
    return kept;
}
