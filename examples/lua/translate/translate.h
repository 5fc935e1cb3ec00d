/* From bytecode to weft's IR. translator.h describes the method. */
#pragma once

#include "jit.h"

/* Makes the signature of compiled code, and the function that leads to the interpreter. */
bool declare_convention(jit *self);

/* Gives the unit its weft_function, which is built when it is compiled. */
bool declare_unit(unit *declared);
