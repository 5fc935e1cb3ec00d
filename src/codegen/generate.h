/* The back end, from IR to bytes in the function's arena. */
#pragma once

#include "codegen/target.h"
#include "ir/compilation.h"

/* Fails only if the job is checking, and the allocation is wrong. */
weft_error *generate_code(compilation *job, function *fn, machine_code *code);
