/* Binary SPIR-V as a language for `weft fuzz` and `weft reduce`. */
#pragma once

#include "fuzz/language.h"

struct spirv_module;

extern const fuzz_language spirv_fuzz_language;

/* As fuzz_generate and fuzz_replay do, on a valid module. The log grows in the module's arena. */
weft_error *spirv_generate(struct spirv_module *module, const fuzz_plan *plan, text_buffer *log);
weft_error *spirv_replay(struct spirv_module *module, const char *log, size_t size,
                         skip_listener listener);

fuzz_file spirv_file_of(arena *memory, const struct spirv_module *module);
