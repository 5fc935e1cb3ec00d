#include "spirv/failure.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>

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

const char *spirv_id_name(const spirv_module *module, spirv_id id)
{
    const char *name = id < module->spellings.count ? module->spellings.items[id] : NULL;
    for_each_in_list (naming, &module->sections[SPIRV_NAMES]) {
        if (naming->opcode == SpvOpName && naming->operands[0] == id && *spirv_string(naming, 1))
            name = spirv_string(naming, 1);
    }
    text_buffer text = {0};
    if (name)
        text_print(module->memory, &text, "%%%s", name);
    else
        text_print(module->memory, &text, "%%%u", id);
    for (uint32_t i = 0; i < text.count; i++) {
        if (iscntrl((unsigned char)text.items[i]))
            text.items[i] = '_';
    }
    return text.items;
}
