/* What the jobs on SPIR-V, binary or text, share. */
#pragma once

#include "cli/kind.h"
#include "weft/spirv.h"

/* The value of --target-env, which must be known, or NULL. */
const char *spirv_target(const command_line *line);

/* Reads and checks a module. Ids that a text gives as numbers stay those numbers. */
weft_error *spirv_open(const command_line *line, const input_file *input,
                       weft_spirv_module **module);

/* Whether the path ends in .spvasm. */
bool spirv_names_text(const char *path);

/* Writes text if the path names text, and else a binary. */
weft_error *spirv_save(const command_line *line, weft_spirv_module *module, const char *path);

/* Writes the output, if there is no error in making it, and frees it. */
weft_error *spirv_deliver(const command_line *line, weft_error *error, weft_spirv_output *output,
                          const char *path);

kind_handler spirv_opt_job, spirv_vary_job;

/* The jobs of spirv_run.c. */
kind_handler spirv_run;
kind_handler spirv_compile;
