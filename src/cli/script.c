#include "cli/script.h"

#include "base/text.h"

/* What is open at some point of a command, innermost last: ', ", ` or (. */
typedef VECTOR(char) nesting;

static char innermost(const nesting *open)
{
    return open->count ? vector_last(open) : '(';
}

static void follow(arena *memory, nesting *open, char previous, char character)
{
    char inner = innermost(open);
    if (open->count && character == (inner == '(' ? ')' : inner))
        open->count--;
    else if (inner == '"' ? character == '`' || (character == '(' && previous == '$')
                          : inner != '\'' && strchr("'\"`(", character))
        vector_push(memory, open, character);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool script_names_output(const char *command_text)
{
    return strstr(command_text, "{out}");
}

const char *script_of(arena *memory, const char *command_text, bool has_output)
{
    text_buffer script = {0};
    nesting open = {0};
    char previous = 0;
    for (const char *at = command_text; *at; previous = *at++) {
        char inner = innermost(&open);
        bool is_output = has_output && starts_with(at, "{out}") && previous != '$';
        if (is_output || starts_with(at, "{}")) {
            int is_quoted = inner == '\'' || inner == '"';
            text_print(memory, &script, "%.*s\"${%s}\"%.*s", is_quoted, &inner,
                       is_output ? SCRIPT_OUTPUT : SCRIPT_VARIANT, is_quoted, &inner);
            at = strchr(at, '}');
            continue;
        }
        if (*at == '\\' && inner != '\'' && at[1])
            text_append(memory, &script, at++, 1);
        else
            follow(memory, &open, previous, *at);
        text_append(memory, &script, at, 1);
    }
    text_print(memory, &script, "%s", strstr(command_text, "{}") ? "" : " \"$" SCRIPT_VARIANT "\"");
    return script.items;
}
