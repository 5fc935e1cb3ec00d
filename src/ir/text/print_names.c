/* Gives each function, symbol and part of a type system a name of its own. */
#include "ir/text/printer.h"
#include "ir/text/spelling.h"

bool has_name(const name_space *names, uintptr_t thing)
{
    return number_map_get(&names->indices, thing) != NO_INDEX;
}

const char *name_in(printer *p, name_space *names, uintptr_t thing, const char *wanted)
{
    if (has_name(names, thing))
        return names->names.items[number_map_get(&names->indices, thing)];
    wanted = wanted ? wanted : "";
    const char *name = wanted;
    while (string_map_get(&names->taken, name, strlen(name)) != NO_INDEX)
        name = text_format(p->memory, "%s.%u", wanted,
                           ++*string_map_at(p->memory, &names->taken, wanted, strlen(wanted)));
    *string_map_at(p->memory, &names->taken, name, strlen(name)) = 1;
    *number_map_at(p->memory, &names->indices, thing) = names->names.count;
    vector_push(p->memory, &names->names, name);
    return name;
}

void print_name(printer *p, name_space *names, uintptr_t thing, const char *wanted)
{
    const char *name = name_in(p, names, thing, wanted);
    bool is_plain = *name;
    for (const char *at = name; *at; at++)
        is_plain = is_plain && is_word_character(*at) && strncmp(at, "->", 2) != 0;
    if (is_plain) {
        put(p, "@%s", name);
        return;
    }
    put(p, "@\"");
    for (const char *at = name; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            put(p, "\\%02x", (uint8_t)*at);
        else
            put(p, "%c", *at);
    }
    put(p, "\"");
}
