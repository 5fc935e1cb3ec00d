/* What the public functions of weft/spirv.h share. */
#pragma once

#include "spirv/module.h"
#include "weft/spirv.h"

struct weft_spirv_module {
    arena memory;
    spirv_module *module;
    bool is_known_valid;
};

/* `scratch` is freed when the job ends. */
typedef weft_error *spirv_job(weft_spirv_module *handle, arena *scratch, void *context);

/* Does the job, and turns the exhaustion of either arena into an error. */
weft_error *spirv_guarded(weft_spirv_module *handle, spirv_job *job, void *context);

/* Gives the caller a copy of the bytes. */
weft_error *spirv_give(weft_spirv_output *output, const void *bytes, size_t size);
