#include "spirv/failure.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>

enum { MOST_SHOWN = 80 }; /* bytes of the input that a message repeats */

void spirv_fail_at(spirv_failure *failure, weft_status status, uint32_t place, const char *format,
                   ...)
{
    va_list arguments;
    va_start(arguments, format);
    weft_error *error = error_from_list(status, format, arguments);
    va_end(arguments);
    failure->error =
        weft_error_set_place(error, failure->module->is_from_text ? "%u" : "word %u", place);
    longjmp(failure->target, 1);
}

static bool continues_character(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

const char *spirv_excerpt(const spirv_module *module, const char *text, size_t length)
{
    size_t kept = MIN(length, MOST_SHOWN);
    while (kept > 0 && kept < length && continues_character(text[kept]))
        kept--;
    text_buffer shown = {0};
    for (size_t i = 0; i < kept; i++) {
        if (iscntrl((uint8_t)text[i]))
            text_print(module->memory, &shown, "\\x%02x", (uint8_t)text[i]);
        else
            text_append(module->memory, &shown, &text[i], 1);
    }
    text_print(module->memory, &shown, "%s", kept < length ? "..." : "");
    return shown.items;
}

static const char *given_name(const spirv_module *module, spirv_id id)
{
    const char *name = NULL;
    for_each_in_list (naming, &module->sections[SPIRV_NAMES]) {
        if (naming->opcode == SpvOpName && naming->operands[0] == id && *spirv_string(naming, 1))
            name = spirv_string(naming, 1);
    }
    return name;
}

static bool names_another(const spirv_module *module, const char *name, spirv_id id)
{
    for_each_in_list (naming, &module->sections[SPIRV_NAMES]) {
        if (naming->opcode == SpvOpName && naming->operands[0] != id &&
            strncmp(spirv_string(naming, 1), name, MOST_SHOWN) == 0)
            return true;
    }
    return false;
}

static const char *as_id(const spirv_module *module, const char *name)
{
    return text_format(module->memory, "%%%s", spirv_excerpt(module, name, strlen(name)));
}

const char *spirv_id_name(const spirv_module *module, spirv_id id)
{
    const char *spelling = id < module->spellings.count ? module->spellings.items[id] : NULL;
    const char *own = spelling ? as_id(module, spelling) : text_format(module->memory, "%%%u", id);
    const char *name = given_name(module, id);
    if (!name)
        return own;
    if (names_another(module, name, id))
        return text_format(module->memory, "%s (%s)", as_id(module, name), own);
    return as_id(module, name);
}
