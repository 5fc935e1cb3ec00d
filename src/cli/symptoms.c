#include "cli/symptoms.h"

#include <ctype.h>
#include <signal.h>

enum { LONGEST_MESSAGE = 300 };

const char *symptom_message(arena *memory, const char *errors, const char *folder)
{
    text_buffer message = {0};
    text_append(memory, &message, "", 0);
    size_t length = strlen(folder);
    for (const char *at = errors + strspn(errors, " \t\r\n");
         *at && *at != '\r' && *at != '\n' && message.count < LONGEST_MESSAGE; at++) {
        if (strncmp(at, folder, length) == 0 && at[length] == '/')
            at += length;
        else
            text_append(memory, &message, iscntrl((unsigned char)*at) ? " " : at, 1);
    }
    return message.items;
}

static bool is_in_name(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* A digit or a % starts a word that is left out, such as 12, 0x7f3a or %main. */
static void append_shape(arena *memory, text_buffer *shape, const char *message)
{
    for (const char *at = message; *at; at++) {
        if (*at != '%' && !isdigit((unsigned char)*at))
            text_append(memory, shape, at, 1);
        else
            while (is_in_name(at[1]))
                at++;
    }
}

/* A shell's "Segmentation fault" tells one crash from another no better than silence does. */
static bool says_something(const char *message)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (uint32_t i = 0; i < COUNT_OF(crashes); i++)
        if (strstr(message, strsignal(crashes[i])) == message)
            return false;
    return *message != 0;
}

fuzz_verdict symptom_verdict(arena *memory, symptom_table *table, const char *what,
                             const char *message)
{
    text_buffer key = {0};
    text_print(memory, &key, "%s\n", what);
    append_shape(memory, &key, message);
    uint32_t *number = string_map_at(memory, &table->numbers, key.items, key.count);
    if (*number == NO_INDEX) {
        *number = table->known.count;
        const char *text =
            text_format(memory, "%s%s%s", what, *what && *message ? ": " : "", message);
        vector_push(memory, &table->known, (symptom){text, says_something(message)});
    }
    return VERDICT_FAULT + *number;
}
