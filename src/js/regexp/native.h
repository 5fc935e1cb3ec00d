/* Machine code for a program, on text of one width. */
#pragma once

#include "js/regexp/regexp.h"

/* Leaves the function NULL for a program that only the interpreter can run. */
void regexp_code_declare(regexp_code *code, weft_engine *engine, const regexp_program *program,
                         bool is_wide);

/* The matcher has room for the registers, and they are clear. */
regexp_outcome regexp_code_run(regexp_code *code, regexp_matcher *matcher, text_span text,
                               uint32_t start);
void regexp_code_free(regexp_code *code);
