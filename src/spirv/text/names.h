/* Distinct, readable names for ids, as spirv-dis chooses them: from OpName, from a built-in
 * decoration, or from what a type or a constant is. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "spirv/module.h"

typedef struct spirv_namer {
    const spirv_module *module;
    number_map by_id; /* to a place in `names` */
    VECTOR(const char *) names;
    string_map taken; /* to the next suffix to try when the name is wanted again */
    text_buffer draft;
} spirv_namer;

spirv_namer spirv_namer_new(const spirv_module *module, const spirv_list *instructions);

/* Appends the name, without a percent sign. An id that has none goes by its number. */
void spirv_print_name(const spirv_namer *namer, text_buffer *text, spirv_id id);
