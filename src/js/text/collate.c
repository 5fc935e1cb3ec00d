/* Unicode's collation algorithm: texts are compared by their letters, then by their accents, and
 * then by case.
 *
 * The tables hold the root order of Latin, Greek and Cyrillic, and of the usual signs. Any other
 * character goes by its code point: a letter after all of those, and a sign before currencies. */
#include "js/text/collate.h"

#include "js/text/case.h"
#include "js/text/normalize.h"
#include "js/text/unicode_data.h"

typedef enum level { BY_LETTER, BY_ACCENT, BY_CASE, LEVEL_COUNT } level;

enum {
    PRIMARY_SHIFT = 14,
    SECONDARY_SHIFT = 5,
    UNACCENTED = 0x20 << SECONDARY_SHIFT,
    LAST_SECONDARY = 0x1ff << SECONDARY_SHIFT,
    LOWER_CASE = 2,
    UPPER_CASE = 8,
    LAST_PRIMARY = 0xffff,
};

typedef struct reader {
    text_span text;
    uint32_t index;
    uint32_t next; /* of the elements of the latest character */
    uint32_t count;
    uint32_t elements[MAX_MAPPED_NUMBERS];
} reader;

/* The first element says what sort of character it is, and the second which. */
static uint32_t derive_elements(uint32_t code_point, uint32_t *elements)
{
    enum { LOW_BITS = 15, FIRST_CURRENCY = 0xa4 };
    if (combining_class(code_point)) {
        elements[0] = LAST_SECONDARY | LOWER_CASE;
        elements[1] = (code_point << SECONDARY_SHIFT & LAST_SECONDARY) | LOWER_CASE;
        return 2;
    }
    uint32_t lower = simple_lower_case(code_point);
    uint32_t sort = LAST_PRIMARY;
    if (!is_identifier_part(code_point) &&
        unicode_map_find(&unicode_collation_elements, FIRST_CURRENCY, elements))
        sort = (elements[0] >> PRIMARY_SHIFT) - 1;
    elements[0] =
        sort << PRIMARY_SHIFT | UNACCENTED | (lower == code_point ? LOWER_CASE : UPPER_CASE);
    elements[1] = (1 + (lower >> LOW_BITS)) << PRIMARY_SHIFT;
    elements[2] = (1 + lower % (1 << LOW_BITS)) << PRIMARY_SHIFT;
    return 3;
}

static void read_character(reader *r)
{
    uint32_t code_point = span_code_point_at(r->text, r->index);
    r->index += utf16_length(code_point);
    uint32_t following = r->index < r->text.length ? span_at(r->text, r->index) : 0;
    r->next = 0;
    if (following > MAX_ASCII &&
        (r->count = unicode_map_find(&unicode_contractions, code_point, r->elements)) &&
        r->elements[0] == following) {
        r->index++;
        r->next = 1;
    } else if (code_point <= MAX_ASCII) {
        r->elements[0] = unicode_ascii_elements[code_point];
        r->count = 1;
    } else if (!(r->count =
                     unicode_map_find(&unicode_collation_elements, code_point, r->elements))) {
        r->count = derive_elements(code_point, r->elements);
    }
}

/* 0 at the end. */
static inline uint32_t next_weight(reader *r, level by)
{
    static const uint32_t masks[] = {[BY_LETTER] = (uint32_t)LAST_PRIMARY << PRIMARY_SHIFT,
                                     [BY_ACCENT] = LAST_SECONDARY,
                                     [BY_CASE] = (1 << SECONDARY_SHIFT) - 1};
    uint32_t weight = 0;
    while (weight == 0 && (r->next < r->count || r->index < r->text.length)) {
        if (r->next == r->count)
            read_character(r);
        weight = r->elements[r->next++] & masks[by];
    }
    return weight;
}

static void start_reading(reader *r, text_span text, uint32_t index)
{
    r->text = text;
    r->index = index;
    r->next = r->count = 0;
}

/* The weight by letter of an ASCII character that begins no contraction; else 0. */
static uint32_t letter_at(text_span text, uint32_t index)
{
    if (index == text.length || span_at(text, index) > MAX_ASCII ||
        (index + 1 < text.length && span_at(text, index + 1) > MAX_ASCII))
        return 0;
    return unicode_ascii_elements[span_at(text, index)] >> PRIMARY_SHIFT;
}

int collate(text_span a, text_span b)
{
    uint32_t common = 0;
    while (common < MIN(a.length, b.length) && span_at(a, common) == span_at(b, common))
        common++;
    uint32_t first = letter_at(a, common);
    uint32_t second = letter_at(b, common);
    if (first && second && first != second)
        return first < second ? -1 : 1;
    /* The last common character may begin a pair of surrogates or a contraction. */
    common -= common > 0;
    while (common > 0 && span_at(a, common) > MAX_ASCII)
        common--;

    for (level by = BY_LETTER; by < LEVEL_COUNT; by++) {
        reader of_a;
        reader of_b;
        start_reading(&of_a, a, common);
        start_reading(&of_b, b, common);
        for (uint32_t weight = 1; weight != 0;) {
            weight = next_weight(&of_a, by);
            uint32_t other = next_weight(&of_b, by);
            if (weight != other)
                return weight < other ? -1 : 1;
        }
    }
    return 0;
}
