/* What the drivers share. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void require(int holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

/* All of standard input, with a zero byte after it. */
static inline char *read_input(size_t *size)
{
    char *text = NULL;
    *size = 0;
    for (size_t room = 1 << 16;; room *= 2) {
        text = realloc(text, room + 1);
        require(text != NULL, "memory for the input");
        *size += fread(text + *size, 1, room - *size, stdin);
        if (*size < room)
            break;
    }
    text[*size] = 0;
    return text;
}

static inline uint32_t checksum(uint32_t sum, const void *data, size_t size)
{
    for (const unsigned char *byte = data; size--; byte++)
        sum = (sum ^ *byte) * 16777619u;
    return sum;
}
