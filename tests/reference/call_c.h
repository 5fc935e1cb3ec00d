/* Calls a C function whose signature is known only at run time. */
#pragma once

#include "ir/declaration.h"

/* The function may be variadic. Fails only if the arguments take more than 2 KB of stack. */
weft_error *call_c(uintptr_t address, const weft_signature *signature, const weft_datum *arguments,
                   weft_datum *result);
