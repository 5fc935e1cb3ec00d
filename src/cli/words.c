/* Lists of words in one string, and the nearest word to a mistyped one. */

#include "cli/words.h"

#include <strings.h>

enum { LONGEST_WORD = 64 };

uint32_t words_find(const char *list, const char *word)
{
    size_t wanted = strlen(word);
    for (uint32_t position = 0; *list; position++) {
        size_t length = strcspn(list, " |");
        if (length == wanted && strncasecmp(list, word, length) == 0)
            return position;
        list += length + (list[length] != '\0');
    }
    return NO_INDEX;
}

/* Levenshtein's distance, a row at a time. */
static uint32_t edit_distance(const char *typed, const char *known, uint32_t known_length)
{
    uint32_t row[LONGEST_WORD + 1];
    for (uint32_t j = 0; j <= known_length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        uint32_t diagonal = row[0]++;
        for (uint32_t j = 1; j <= known_length; j++) {
            uint32_t replaced = diagonal + (*typed != known[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[known_length];
}

void suggestion_offer(suggestion *nearest, const char *known)
{
    uint32_t length = (uint32_t)strnlen(known, LONGEST_WORD);
    bool is_start = *nearest->typed && strncmp(nearest->typed, known, strlen(nearest->typed)) == 0;
    uint32_t distance = is_start ? 1 : edit_distance(nearest->typed, known, length);
    bool is_near = distance <= MAX(2, length / 2) && distance < length;
    if (is_near && (!nearest->best || distance < nearest->distance)) {
        nearest->best = known;
        nearest->distance = distance;
    }
}
